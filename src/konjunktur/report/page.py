"""The report: one HTML file that opens offline."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from konjunktur.months import month_text
from konjunktur.report import charts, diagnostic_charts, figures, tables, words
from konjunktur.report.attention import attention
from konjunktur.report.explorer import explorer_data
from konjunktur.report.results import Results

ASSETS = Path(__file__).with_name("assets")


@cache
def plotly_script() -> Markup:
    spec = find_spec("plotly")
    assert spec and spec.origin
    bundle = Path(spec.origin).with_name("package_data") / "plotly.min.js"
    return Markup(bundle.read_text(encoding="utf-8"))


def lead(results: Results) -> dict[str, Any]:
    """The figures of the first screen."""
    node = results.nodes.iloc[results.headline]
    first = results.forecasts.iloc[results.headline * results.study.horizon]
    scores = results.published_scores(node["level"]).sort_values("horizon")
    count = len(results.panel.values)
    rising = results.by_node("forecast")[:count, 0] > results.nodes["latest"][:count]
    return {
        "node": node,
        "first": first,
        "last_month": month_text(node["last_month"]),
        "on_month": first["forecast"] - node["latest"],
        "on_year": first["forecast"] - results.year_earlier[results.headline, 0],
        "scores": scores.to_dict("records"),
        "count": count,
        "rising": int(rising.sum()),
    }


def credits(results: Results) -> list[str]:
    lines = list(results.study.report.credits)
    if any(name.startswith("FRED ") for name in results.inputs):
        from konjunktur.sources.fred import NOTICE

        lines.append(NOTICE)
    return lines


def page(results: Results) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals.update(
        charts=charts, diagnostic_charts=diagnostic_charts, tables=tables, words=words,
        results=results, numerals=results.numerals, colour=figures.colour,
    )  # fmt: skip
    style = figures.figure([], figures.month_axis(), charts.value_axis(results))["layout"]
    html = environment.get_template("report.html").render(
        lead=lead(results),
        attention=attention(results),
        credits=credits(results),
        data=explorer_data(results) | {"layout": style, "palette": figures.PALETTE},
        plotly=plotly_script(),
    )
    return html.encode()

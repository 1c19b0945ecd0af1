"""The report: one HTML file that opens offline."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from konjunktur.report import charts, diagnostic_charts, figures, tables, words
from konjunktur.report.attention import attention
from konjunktur.report.explorer import explorer_data
from konjunktur.report.results import StudyResults

ASSETS = Path(__file__).with_name("assets")


def lead(results: StudyResults) -> dict[str, Any]:
    """The figures of the first screen."""
    node = results.nodes.iloc[results.headline]
    first = results.of_node(results.headline).iloc[0]
    scores = results.ensemble_scores(node["level"]).sort_values("horizon")
    count = len(results.panel.values)
    rising = results.by_node("p_rise")[:count, 0] > 0.5
    return {
        "node": node,
        "first": first,
        "last_period": results.calendar.text(results.panel.last_period),
        "is_estimate": node["last_observed"] < results.panel.last_period,
        "on_period": first["forecast"] - node["latest"],
        "on_year": first["forecast"] - results.year_earlier[results.headline, 0],
        "scores": scores.to_dict("records"),
        "count": count,
        "rising": int(rising.sum()),
    }


def page(results: StudyResults) -> bytes:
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
        period=results.calendar.unit,
    )  # fmt: skip
    style = figures.figure([], figures.time_axis(results.calendar), charts.value_axis(results))[
        "layout"
    ]
    notices = [notice for raw in results.raw for notice in raw.credits()]
    html = environment.get_template("report.html").render(
        lead=lead(results),
        attention=attention(results),
        credits=dict.fromkeys([*results.study.report.credits, *notices]),
        data=explorer_data(results) | {"layout": style, "palette": figures.PALETTE},
        plotly=Markup(get_plotlyjs()),
    )
    return html.encode()

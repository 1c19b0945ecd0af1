"""The report: one HTML file that opens offline."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from konjunktur.report import (
    accuracy_tables,
    charts,
    diagnostic_charts,
    explanations,
    figures,
    outlook_tables,
    since,
    verdict,
)
from konjunktur.report.attention import attention
from konjunktur.report.explorer import explorer_data
from konjunktur.report.results import StudyResults
from konjunktur.report.words import Words, capitalised, phrases

ASSETS = Path(__file__).with_name("assets")
HELPERS = (
    accuracy_tables,
    charts,
    diagnostic_charts,
    explanations,
    figures,
    outlook_tables,
    since,
    verdict,
)


def page(results: StudyResults) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    say = results.words
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["capitalised"] = capitalised
    environment.globals.update({each.__name__.rpartition(".")[2]: each for each in HELPERS})
    environment.globals.update(results=results, say=say)
    html = environment.get_template("report.html").render(
        attention=attention(results, say),
        data=explorer_data(results) | style(say),
        plotly=Markup(get_plotlyjs()),
    )
    return html.encode()


def style(say: Words) -> dict[str, object]:
    """What lets the page's own views look and speak like the rest."""
    layout = figures.figure([], figures.time_axis(say.calendar), charts.value_axis(say))["layout"]
    return {
        "layout": layout,
        "byTooltips": figures.BY_TOOLTIPS,
        "palette": figures.PALETTE,
        "colours": [figures.ACCENT, figures.SLATE, figures.ADJUSTED, figures.GRID],
        "shade": figures.SHADE,
        "language": say.language,
        "phrases": phrases(say.language),
        "nouns": say.nouns,
        "monthNames": say.month_names,
        "separators": say.separators,
    }

"""Plotly figures as plain dictionaries, in one style."""

from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np

from konjunktur.calendar import MONTHLY, QUARTERLY, Calendar

Figure = dict[str, Any]
INK, ACCENT, GRID = "#1c2733", "#0b5394", "#e6e9ed"
ADJUSTED = "#c05600"
SHADE = ", ".join(map(str, bytes.fromhex(ACCENT[1:])))  # for `rgba`
SLATE = "#586a7c"  # for lines, which must also show on kedro-viz's dark background
# Okabe and Ito's and Paul Tol's colours, which stay apart for colour-blind readers.
PALETTE = [
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933"),
    *("#882255", "#44aa99", "#ddcc77", "#aa4499", "#117733", "#888888", "#661100", "#bbccee"),
]
BY_TOOLTIPS = {
    "hovermode": "x",
    "hoverdistance": -1,
    "hoverlabel": {
        "bgcolor": "white",
        "bordercolor": SLATE,
        "font": {"color": INK},
        "align": "left",
    },
}
NEAR_A_HALF = 1e-6
# Further away, a tooltip would take in a line's value of another period.
HOVER_PIXELS = 2


def colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def safe(text: object) -> str:
    """Plotly reads a few HTML tags in any text."""
    return escape(str(text), quote=False)


def numbers(values: Any, decimals: int = 5) -> Any:
    """Nested lists for JSON, with None for NaN, rounded as a number is that is printed."""
    exact = np.asarray(values, dtype=float)
    scaled = np.where(np.isfinite(exact), exact, np.nan) * 10.0**decimals
    cells = (np.round(scaled) / 10.0**decimals + 0).astype(object)
    # Scaling may carry a value across a half.
    near = np.abs(scaled % 1 - 0.5) < NEAR_A_HALF
    cells[near] = [round(value, decimals) for value in exact[near].tolist()]
    cells[np.isnan(scaled)] = None
    return cells.tolist()


def as_date(period: str) -> str:
    """Plotly knows no quarters, so each is drawn at its first month."""
    calendar = QUARTERLY if "Q" in period else MONTHLY
    return MONTHLY.text(calendar.parse(period) * calendar.months)


def line(x: Iterable[Any], y: Any, name: str, color: str, **style: Any) -> dict[str, Any]:
    xs = [as_date(value) if isinstance(value, str) else int(value) for value in x]
    mode = "lines" if len(xs) > 1 else "markers"
    look = {"color": color, "width": 1.8, **style}
    return {"x": xs, "y": numbers(y, 10), "name": safe(name), "mode": mode, "line": look}


def band(x: Iterable[Any], low: Any, high: Any, name: str, opacity: float) -> dict[str, Any]:
    xs = list(x)
    outline = line(xs + xs[::-1], [*low, *list(high)[::-1]], name, ACCENT, width=0)
    shade = f"rgba({SHADE}, {opacity})"
    return outline | {"fill": "toself", "fillcolor": shade, "hoverinfo": "skip"}


def tooltips(x: Iterable[str], y: Any, texts: Iterable[str]) -> dict[str, Any]:
    """An unseen line that holds one text a period. Its figure needs `BY_TOOLTIPS`."""
    unseen = line(x, y, "", "rgba(0, 0, 0, 0)")
    return unseen | {"hovertext": list(texts), "hoverinfo": "text", "showlegend": False}


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    style = {"gridcolor": GRID, "zerolinecolor": "#b8c0c9", "automargin": True, "fixedrange": True}
    return {"title": {"text": safe(title), "standoff": 8}, **style, **options}


def time_axis(calendar: Calendar, title: str = "") -> dict[str, Any]:
    quarters = {"hoverformat": "Q%q %Y", "tickformat": "Q%q %Y", "nticks": 6}
    formats = {"hoverformat": "%B %Y"} if calendar is MONTHLY else quarters
    return axis(title, type="date", showgrid=False, **formats)


def figure(
    traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> Figure:
    style = {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        "hovermode": "x unified",
        "hoverdistance": HOVER_PIXELS,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "height": 340,
    }
    return {
        "data": traces,
        "layout": style | {"xaxis": x, "yaxis": {"hoverformat": ".4~r"} | y} | layout,
    }

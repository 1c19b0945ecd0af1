"""The charts that look inside the models and the data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from konjunktur.arrays import even_sample
from konjunktur.calendar import Calendar
from konjunktur.methods.diagnostics.structural import TARGET
from konjunktur.report.charts import ahead_axis, value_axis
from konjunktur.report.explanations import SIGNIFICANT
from konjunktur.report.figures import (
    ACCENT,
    INK,
    Figure,
    axis,
    band,
    colour,
    figure,
    line,
    numbers,
    safe,
)
from konjunktur.report.results import StudyResults
from konjunktur.report.words import capitalised

MOST_POINTS = 3000


def learning_curves(results: StudyResults) -> dict[str, Figure]:
    """For each net, its latest fit: the first seed and, for the `ann`, the first group."""
    figures, say = {}, results.words
    for model, tables in results.fits.items():
        if (curve := tables.get("learning_curve")) is not None:
            curve = curve[(curve["epoch"] == 1).cumsum() == 1]
            best = curve[curve["best"]]
            traces = [
                line(curve["epoch"], curve["in_sample"], say("In sample"), colour(0)),
                line(curve["epoch"], curve["validation"], say("Validation"), colour(1)),
                line(best["epoch"], best["validation"], say("Epoch kept"), INK),
            ]
            figures[model] = figure(
                traces, axis(say("Epoch")), axis(say("Scaled error")), height=240
            )
    return figures


def cluster_scatter(results: StudyResults, name: str) -> Figure:
    members = results.clusters[name]["members"].merge(results.panel.series[["id", "name"]])
    traces = [
        {
            "x": numbers(rows["x"], 2),
            "y": numbers(rows["y"], 2),
            "text": [safe(text) for text in rows["name"]],
            "hoverinfo": "text",
            "mode": "markers",
            "marker": {"color": colour(cluster), "size": 7 if len(members) > 50 else 11},
        }
        for cluster, rows in members[even_sample(len(members), MOST_POINTS)].groupby("cluster")
    ]
    x, y = axis(results.words("First dimension")), axis(results.words("Second dimension"))
    return figure(traces, x, y, hovermode="closest", hoverdistance=20, showlegend=False, height=400)


def variable_name(results: StudyResults, name: str) -> str:
    return (
        results.words.translated(results.nodes["name"].iloc[-1])
        if name == TARGET
        else results.words.heading(name)
    )


def outward(x: float, y: float) -> str:
    """Where a label stands clear of the arrows inside the circle."""
    if abs(y) > 0.7:
        return "top center" if y > 0 else "bottom center"
    return "middle right" if x > 0 else "middle left"


def granger_graph(results: StudyResults, tests: pd.DataFrame) -> Figure:
    names = list(tests["cause"].unique())
    angles = np.pi / 2 + 2 * np.pi * np.arange(1, len(names) + 1) / len(names)
    places = dict(
        zip(names, np.column_stack([np.cos(angles), np.sin(angles)]).tolist(), strict=True)
    )
    arrows = [
        {
            **dict(
                zip(("ax", "ay", "x", "y"), places[test.cause] + places[test.effect], strict=True)
            ),
            **{"axref": "x", "ayref": "y", "standoff": 12, "startstandoff": 12, "arrowhead": 2},
            "text": "",
            "arrowcolor": ACCENT if test.effect == TARGET else "#b8c0c9",
            "arrowwidth": 2 if test.effect == TARGET else 1.2,
        }
        for test in tests[tests["p"] < SIGNIFICANT]
        .sort_values("effect", key=lambda effect: effect == TARGET)
        .itertuples()
    ]
    x, y = zip(*places.values(), strict=True)
    variables = {
        "x": x,
        "y": y,
        "text": [safe(variable_name(results, name)) for name in names],
        "textposition": [outward(*place) for place in places.values()],
        "mode": "markers+text",
        "marker": {"size": 14, "color": [ACCENT if name == TARGET else INK for name in names]},
        "hoverinfo": "skip",
    }
    across, up = axis(visible=False, range=[-1.8, 1.8]), axis(visible=False, range=[-1.25, 1.25])
    return figure([variables], across, up, annotations=arrows, height=400)


def impulse_responses(results: StudyResults, table: pd.DataFrame) -> dict[str, Figure]:
    say = replace(results.words, calendar=(calendar := Calendar.of_columns(table)))
    response = axis(capitalised(say.change_unit)) if say.unit else value_axis(say)
    return {
        variable_name(results, shock): figure(
            [
                band(rows[calendar.unit], rows["lo_95"], rows["hi_95"], say("95% interval"), 0.18),
                line(rows[calendar.unit], rows["effect"], say("Response"), ACCENT),
            ],
            axis(capitalised(say("{months} after the shock"))),
            response,
            showlegend=False,
            height=220,
        )
        for shock, rows in table[table["response"] == TARGET].groupby("shock", sort=False)
    }


def variance_shares(results: StudyResults, table: pd.DataFrame) -> Figure:
    calendar = Calendar.of_columns(table)
    shocks = table[table["response"] == TARGET].groupby("shock", sort=False)
    traces = [
        line(rows[calendar.unit], rows["share"], variable_name(results, shock), "white", width=0.5)
        | {"stackgroup": "all", "fillcolor": colour(number)}
        for number, (shock, rows) in enumerate(shocks)
    ]
    share = axis(
        results.words("Share of the error variance"),
        tickformat=".0%",
        hoverformat=".0%",
        range=[0, 1],
    )
    return figure(traces, ahead_axis(replace(results.words, calendar=calendar)), share, height=400)

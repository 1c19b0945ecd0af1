"""The charts of the forecast and its accuracy."""

import numpy as np
import pandas as pd

from konjunktur.calendar import YEAR, Calendar
from konjunktur.evaluation.significance import BASELINES
from konjunktur.forecasts import ENSEMBLE
from konjunktur.report.figures import (
    ACCENT,
    SLATE,
    Figure,
    axis,
    band,
    colour,
    figure,
    line,
    time_axis,
)
from konjunktur.report.results import StudyResults
from konjunktur.report.words import label

RIVALS = 3
SHOWN_MONTHS = 4 * YEAR
MOST_TICKS = 24


def value_axis(results: StudyResults) -> dict:
    unit = results.study.report.unit
    return axis("Per cent" if unit == "%" else unit or "Value")


def error_axis(results: StudyResults) -> dict:
    unit = results.numerals.change_unit
    return axis("MAE" + (f" ({unit})" if unit else ""), rangemode="tozero")


def origin_axis(results: StudyResults) -> dict:
    return time_axis(results.calendar, f"Last {results.calendar.unit} known")


def ahead_axis(calendar: Calendar, **options: object) -> dict:
    return axis(f"{label(calendar.unit)}s ahead", **options)


def fan(results: StudyResults, row: int) -> Figure:
    """One node's last years, and its forecast with both intervals."""
    panel, calendar, node = results.panel, results.calendar, results.nodes.iloc[row]
    age = panel.last_period - panel.periods
    shown = age < calendar.periods(SHOWN_MONTHS)
    ahead = calendar.texts(panel.last_period + np.arange(results.study.horizon + 1))

    def path(column: str) -> list[float]:
        return [node["latest"], *results.by_node(column)[row]]

    # From the last value, over the periods that the node lacks.
    bridge = panel.periods >= node["last_observed"]
    estimate = line(
        calendar.texts(panel.periods[bridge]),
        panel.filled[row, bridge],
        "Estimated",
        SLATE,
        dash="dot",
    )
    estimated = [estimate] if bridge.sum() > 1 else []
    traces = [
        line(
            calendar.texts(panel.periods[shown]),
            panel.actuals[row, shown],
            "Observed",
            SLATE,
        ),
        *estimated,
        line(ahead, path("forecast"), "Forecast", ACCENT, width=2.5),
        band(ahead, path("lo_80"), path("hi_80"), "80% interval", 0.25),
        band(ahead, path("lo_95"), path("hi_95"), "95% interval", 0.13),
    ]
    if results.outside is not None:
        theirs = results.outside.merge(node[["level", "id"]].to_frame().T).sort_values("origin")
        theirs = theirs[theirs[calendar.unit] >= calendar.text(panel.periods[shown][0])]
        for number, (name, rows) in enumerate(theirs.groupby("model"), start=1):
            latest = rows.drop_duplicates(calendar.unit, keep="last").sort_values(calendar.unit)
            traces.append(
                line(latest[calendar.unit], latest["forecast"], name, colour(number), dash="dot")
            )
    return figure(traces, time_axis(calendar), value_axis(results))


def model_colour(results: StudyResults, model: str) -> str:
    """The same in every chart."""
    return colour(list(dict.fromkeys([*results.study.members, *results.study.models])).index(model))


def model_lines(results: StudyResults, errors: pd.DataFrame, x: str, rivals: int) -> list[dict]:
    """The ensemble, the best base models and the better baseline."""
    base = results.ranking.index[results.ranking["kind"] == "base"]
    baseline = base.str.startswith(BASELINES)
    styles: dict[str, dict] = {
        n: {"color": model_colour(results, n)} for n in base[~baseline][:rivals]
    }
    styles |= {name: {"color": "#aab2bb", "dash": "dash"} for name in base[baseline][:1]}
    styles[ENSEMBLE] = {"color": SLATE, "width": 3.5}
    errors = errors[errors["level"] == results.bottom]
    means = errors.groupby(["model", x])["mae"].mean()
    return [line(means[n].index, means[n], n, **style) for n, style in styles.items()]


def errors_by_horizon(results: StudyResults) -> Figure:
    traces = model_lines(results, results.leaderboard, "horizon", RIVALS)
    if results.outside_comparison is not None:
        theirs = results.outside_comparison.query("model == outside")
        for number, (name, rows) in enumerate(theirs.groupby("model"), start=RIVALS):
            own = line(rows["horizon"], rows["mae"], f"{name} (its own dates)", colour(number))
            traces.append(own | {"mode": "lines+markers"})
    ticks = {"dtick": 1} if results.study.horizon <= MOST_TICKS else {}
    return figure(traces, ahead_axis(results.calendar, **ticks), error_axis(results))


def errors_over_time(results: StudyResults) -> Figure:
    traces = model_lines(results, results.errors["by_origin"], "origin", 1)
    return figure(traces, origin_axis(results), error_axis(results))


def member_lines(results: StudyResults, column: str) -> list[dict]:
    members = results.weights[results.weights["ensemble"] == ENSEMBLE].groupby("model", sort=False)
    return [
        line(rows["origin"], rows[column], name, model_colour(results, name))
        for name, rows in members
    ]


def members_height(results: StudyResults) -> int:
    """Room for a legend of two members a line."""
    return 330 + 10 * len(results.study.members)


def weights(results: StudyResults) -> Figure:
    stacked = [
        trace
        | {
            "stackgroup": "all",
            "fillcolor": trace["line"]["color"],
            "line": {"width": 0.5, "color": "white"},
        }
        for trace in member_lines(results, "weight")
    ]
    share = axis("Weight", tickformat=".0%", hoverformat=".0%", range=[0, 1])
    return figure(stacked, origin_axis(results), share, height=members_height(results))


def entropy(results: StudyResults) -> Figure:
    traces = member_lines(results, "entropy")
    return figure(
        traces,
        origin_axis(results),
        axis("Spectral entropy (0 to 1)"),
        height=members_height(results),
    )


def spf(table: pd.DataFrame) -> Figure:
    """The first window's errors, for the survey, its benchmark and the ensemble."""
    table = table[table["window"] == table["window"].iloc[0]]
    shown = {
        ("spf", 1): "Professionals (SPF)",
        ("darm", 1): "The SPF's benchmark (DARM)",
        (ENSEMBLE, 1): "Ensemble, one month known",
        (ENSEMBLE, 2): "Ensemble, two months known",
    }
    errors = table.set_index(["model", "months_known", "quarters_ahead"])["mae_bp"].sort_index()
    traces = [
        line(errors[key].index, errors[key], name, colour(number)) | {"mode": "lines+markers"}
        for number, (key, name) in enumerate(shown.items())
        if key in errors.index
    ]
    error = axis("MAE (basis points)", rangemode="tozero")
    return figure(traces, axis("Quarters ahead", dtick=1), error)

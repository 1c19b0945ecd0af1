"""The charts of the forecast and its accuracy."""

import numpy as np
import pandas as pd

from konjunktur.calendar import YEAR
from konjunktur.evaluation.significance import BASELINES
from konjunktur.forecasts import ENSEMBLE
from konjunktur.report.figures import (
    ACCENT,
    ADJUSTED,
    BY_TOOLTIPS,
    SLATE,
    Figure,
    axis,
    band,
    colour,
    figure,
    line,
    safe,
    time_axis,
    tooltips,
)
from konjunktur.report.results import StudyResults
from konjunktur.report.words import Words, capitalised

RIVALS = 3
SHOWN_MONTHS = 4 * YEAR
MOST_TICKS = 24


def value_axis(say: Words) -> dict:
    return axis(say("Per cent") if say.unit == "%" else say.unit or say("Value"))


def error_axis(say: Words) -> dict:
    return axis(say("Mean miss") + f" ({say.change_unit})" * bool(say.unit), rangemode="tozero")


def origin_axis(say: Words) -> dict:
    return time_axis(say.calendar, say("Last known {month}"))


def ahead_axis(say: Words, **options: object) -> dict:
    return axis(capitalised(say("{span} ahead", span=say("{months}"))), **options)


def fan(results: StudyResults, row: int) -> Figure:
    """One node's last years, and its forecast with both intervals."""
    panel, calendar, node, say = (
        results.panel,
        results.calendar,
        results.nodes.iloc[row],
        results.words,
    )
    shown = panel.last_period - panel.periods < calendar.periods(SHOWN_MONTHS)
    past, live = calendar.texts(panel.periods[shown]), results.of_node(row)
    ahead = [past[-1], *live["period"]]

    def path(column: str) -> list[float]:
        return [node["latest"], *live[column]]

    # From the last value, over the periods that the node lacks.
    bridge = panel.periods >= node["last_observed"]
    estimate = line(
        calendar.texts(panel.periods[bridge]),
        panel.filled[row, bridge],
        say("Estimated"),
        SLATE,
        dash="dot",
    )
    adjusted = [*results.adjusted[row, shown], *live["adjusted"]]
    has_season = not np.allclose(
        adjusted, [*panel.filled[row, shown], *live["forecast"]], equal_nan=True
    )
    traces = [
        line(past, panel.actuals[row, shown], say("Observed"), SLATE),
        *[estimate] * int(bridge.sum() > 1),
        line(ahead, path("forecast"), say("Forecast"), ACCENT, width=2.5),
        *[line([*past, *ahead[1:]], adjusted, say("Seasonally adjusted"), ADJUSTED, width=1.4)]
        * has_season,
        band(ahead, path("lo_80"), path("hi_80"), say("80% interval"), 0.25),
        band(ahead, path("lo_95"), path("hi_95"), say("95% interval"), 0.13),
    ]
    if results.outside is not None:
        theirs = results.outside.merge(node[["level", "id"]].to_frame().T).sort_values("origin")
        theirs = theirs[theirs[calendar.unit] >= past[0]]
        for number, (name, rows) in enumerate(theirs.groupby("model"), start=1):
            latest = rows.drop_duplicates(calendar.unit, keep="last").sort_values(calendar.unit)
            traces.append(
                line(latest[calendar.unit], latest["forecast"], name, colour(number), dash="dot")
            )
    texts = [[say("Observed") + f": {say.value(value)}"] for value in panel.actuals[row, shown]]
    texts += [
        [
            say("Forecast") + f": {say.value(each.forecast)}",
            say("80% interval") + f": {say.between(each.lo_80, each.hi_80)}",
            say("95% interval") + f": {say.between(each.lo_95, each.hi_95)}",
        ]
        for each in live.itertuples()
    ]
    periods = [*past, *ahead[1:]]
    tips = [
        "<br>".join(
            map(
                safe,
                [
                    say.period(at),
                    *lines,
                    *[say("Seasonally adjusted") + f": {say.value(value)}"] * has_season,
                ],
            )
        )
        for at, lines, value in zip(periods, texts, adjusted, strict=True)
    ]
    hover = tooltips(periods, [*panel.filled[row, shown], *live["forecast"]], tips)
    silent = [trace | {"hoverinfo": "skip"} for trace in traces]
    return figure([*silent, hover], time_axis(calendar), value_axis(say), **BY_TOOLTIPS)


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
            own = line(
                rows["horizon"],
                rows["mae"],
                results.words("{name} (its own dates)", name=name),
                colour(number),
            )
            traces.append(own | {"mode": "lines+markers"})
    ticks = {"dtick": 1} if results.study.horizon <= MOST_TICKS else {}
    return figure(traces, ahead_axis(results.words, **ticks), error_axis(results.words))


def errors_over_time(results: StudyResults) -> Figure:
    traces = model_lines(results, results.errors["by_origin"], "origin", 1)
    return figure(traces, origin_axis(results.words), error_axis(results.words))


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
    share = axis(results.words("Weight"), tickformat=".0%", hoverformat=".0%", range=[0, 1])
    return figure(stacked, origin_axis(results.words), share, height=members_height(results))


def entropy(results: StudyResults) -> Figure:
    traces = member_lines(results, "entropy")
    return figure(
        traces,
        origin_axis(results.words),
        axis(results.words("Spectral entropy (0 to 1)")),
        height=members_height(results),
    )


def spf(table: pd.DataFrame, say: Words) -> Figure:
    """The first window's errors, for the survey, its benchmark and the ensemble."""
    table = table[table["window"] == table["window"].iloc[0]]
    shown = {
        ("spf", 1): say("Professionals (SPF)"),
        ("darm", 1): say("The SPF's benchmark (DARM)"),
        (ENSEMBLE, 1): say("Ensemble, one month known"),
        (ENSEMBLE, 2): say("Ensemble, two months known"),
    }
    errors = table.set_index(["model", "months_known", "quarters_ahead"])["mae_bp"].sort_index()
    traces = [
        line(errors[key].index, errors[key], name, colour(number)) | {"mode": "lines+markers"}
        for number, (key, name) in enumerate(shown.items())
        if key in errors.index
    ]
    error = axis(say("Mean miss (basis points)"), rangemode="tozero")
    return figure(traces, axis(say("Quarters ahead"), dtick=1), error)

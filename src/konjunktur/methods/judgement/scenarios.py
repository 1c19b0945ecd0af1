"""From the model's distribution to the published one, and on to each scenario's.

In each, events come first. Pins then condition what the events left, so they are always met.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from konjunktur.arrays import NEGLIGIBLE, Tables, or_zero, ratio, stacked
from konjunktur.errors import UserError, listing
from konjunktur.methods.distribution.conditioning import Conditioned, Unreachable
from konjunktur.methods.distribution.live import Outlook
from konjunktur.methods.judgement.pins import Pins, node_shares, per_point
from konjunktur.panel import Panel
from konjunktur.paths import Distribution
from konjunktur.study.judgement import JUDGEMENT, MODEL

# In standard deviations of the model's forecast. Beyond it a value is pointed out.
FAR = 3
LARGE_EVENT = 0.5  # of the forecast


def live_forecasts(
    panel: Panel, stored: Tables, assumptions: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, Tables]:
    """The published forecasts and periods, the scenarios' forecasts, and the tables `periods` of
    the scenarios, `entries` beside the model's forecast, and `strained` series."""
    found = dict(distributions(panel, stored, assumptions))
    model = found[MODEL]
    outlook = Outlook.of(panel, int(model.horizons[-1]))
    tables = {name: outlook.tables(each) for name, each in found.items()}
    published = tables.pop(JUDGEMENT, tables[MODEL])
    forecasts, periods = (
        stacked({name: each[part] for name, each in tables.items()}, "scenario") for part in (0, 1)
    )
    entries = assumptions.assign(model=np.nan, forecast=np.nan, far=False)
    for name, own in assumptions.groupby("scenario", sort=False):
        events = assumptions[assumptions["scenario"].isin([JUDGEMENT, name])].query(
            "kind == 'event'"
        )
        entries.update(beside_the_model(panel, model, found[str(name)], own, events))
    moved = {name: most_moved(panel, model, each, assumptions) for name, each in found.items()}
    strained = stacked(moved, "scenario")
    return *published, forecasts, {"periods": periods, "entries": entries, "strained": strained}


def distributions(
    panel: Panel, stored: Tables, assumptions: pd.DataFrame
) -> Iterator[tuple[str, Distribution]]:
    """A scenario starts from the published forecast, so only its own entries set it apart."""
    model = Distribution.from_tables(stored, panel.series["id"])
    yield MODEL, model
    judgement, start = assumptions[assumptions["scenario"] == JUDGEMENT], model
    for name, own in assumptions.groupby("scenario", sort=False):
        yield str(name), (found := assuming(panel, start, own, judgement))
        if name == JUDGEMENT:
            start = replace(model, centres=found.centres)


def assuming(
    panel: Panel, start: Distribution, own: pd.DataFrame, inherited: pd.DataFrame
) -> Distribution:
    """An inherited pin moves with the events, and gives way to an own pin that shares a value."""
    moved = with_events(panel, start, own[own["kind"] == "event"])
    table = pd.concat([own, inherited[~inherited.index.isin(own.index)]]).query("kind == 'pin'")
    if table.empty:
        return moved
    pins, is_own = Pins.of(panel, int(start.horizons[-1]), table), table.index.isin(own.index)
    held = table.assign(value=np.where(is_own, table["value"], pins.values(moved.centres)))
    taken = pins.weights[is_own].sum(axis=0)
    pins = replace(pins, table=held).select(is_own | (pins.weights @ taken == 0)).independent()
    try:
        return Conditioned.of(moved, pins.weights, pins.targets)
    except Unreachable:
        entries = listing(pins.table["entry"].unique(), 4)
        raise UserError(f"{entries} cannot be met {limits_text(start)}.") from None


def with_events(panel: Panel, start: Distribution, events: pd.DataFrame) -> Distribution:
    """A parent's series all move by the same points or, in a sum, by the same share."""
    tree, calendar, centres = panel.hierarchy, panel.calendar, start.centres
    for shares, unit, event in zip(
        node_shares(tree, events, start.origin),
        per_point(panel, events),
        events.itertuples(),
        strict=True,
    ):
        age = start.origin + start.horizons - calendar.span(event.period)[0]
        size = event.value / unit * (age >= 0) * calendar.discount(np.abs(age), event.half_life)
        parts = np.sign(shares.toarray())[:, None] * (
            np.abs(centres) + NEGLIGIBLE if tree.sums else 1
        )
        centres = centres + size * parts / (shares @ parts)
        if (np.abs(centres.clip(*start.limits) - centres) > NEGLIGIBLE).any():
            raise UserError(f"{event.entry} cannot be met {limits_text(start)}.")
    return replace(start, centres=centres)


def limits_text(distribution: Distribution) -> str:
    lower, upper = distribution.limits
    sides = [f"at least {lower:g}"] * bool(lower > -np.inf) + [f"at most {upper:g}"] * bool(
        upper < np.inf
    )
    return f"with every series {' and '.join(sides)}. Check the value and its unit"


def beside_the_model(
    panel: Panel,
    model: Distribution,
    judged: Distribution,
    entries: pd.DataFrame,
    events: pd.DataFrame,
) -> pd.DataFrame:
    """Each pin's period, or each event's first, by the model and with the entries."""
    firsts = [panel.calendar.text(panel.calendar.span(text)[0]) for text in entries["period"]]
    is_pin = entries["kind"] == "pin"
    pins = Pins.of(
        panel,
        int(model.horizons[-1]),
        entries.assign(period=entries["period"].where(is_pin, firsts)),
    )
    weights = pins.weights.T.toarray().reshape(*model.centres.shape, -1)
    sds = np.sqrt((weights * model.covariances(weights)).sum(axis=(0, 1)))
    before, after = pins.values(model.centres), pins.values(judged.centres)
    # An event is meant to leave the usual range. One that swamps its node is in the wrong unit.
    after_events = pins.values(
        with_events(panel, replace(model, limits=(-np.inf, np.inf)), events).centres
    )
    distance = np.minimum(np.abs(after - before), np.abs(after - after_events))
    far = np.where(
        is_pin,
        distance > FAR * sds,
        entries["value"].abs() > np.maximum(FAR * sds, LARGE_EVENT * np.abs(before)),
    )
    return pd.DataFrame({"model": before, "forecast": after, "far": far}, entries.index)


def most_moved(
    panel: Panel, model: Distribution, judged: Distribution, assumptions: pd.DataFrame
) -> pd.DataFrame:
    """The cell that pins move furthest, if that is far. Each may be plausible, and yet all of
    them together leave a small region to make up the difference."""
    moves = or_zero(ratio(np.abs(judged.centres - model.centres), model.sds))
    moves *= (
        node_shares(panel.hierarchy, assumptions.query("kind == 'event'"), model.origin).sum(
            axis=0
        )[:, None]
        == 0
    )
    row, step = np.unravel_index(moves.argmax(), moves.shape)
    cell = panel.hierarchy.nodes.iloc[[row]].assign(
        period=panel.calendar.text(model.origin + model.horizons[step]),
        model=model.centres[row, step],
        forecast=judged.centres[row, step],
    )
    return cell[: int(moves[row, step] > FAR)]

"""Settle each entry's node and periods against the data, before any model is fitted."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from konjunktur.calendar import MONTHLY, QUARTER, YEAR
from konjunktur.errors import UserError, listing
from konjunktur.hierarchy import Hierarchy
from konjunktur.methods.judgement.pins import Pins
from konjunktur.panel import Panel
from konjunktur.sources.covariates import read_one_series
from konjunktur.sources.keys import find_node, match_keys
from konjunktur.sources.raw import Raw
from konjunktur.sources.reader.dates import Grain, grain_of, shape_of
from konjunktur.sources.reader.frequency import FREQUENCIES
from konjunktur.study.inputs import Source
from konjunktur.study.judgement import JUDGEMENT, Assumption
from konjunktur.study.methods import LONGEST_HORIZON

LENGTHS = {Grain.MONTH: 1, Grain.QUARTER: QUARTER, Grain.YEAR: YEAR}


class Settled(NamedTuple):
    """A pin of the average of `period`, or an event from its start on."""

    kind: Literal["pin", "event"]
    period: str
    value: float
    in_persons: bool
    half_life: float = np.inf


COLUMNS = {
    **dict.fromkeys(["scenario", "entry", "level", "id", "name", "kind", "period"], "str"),
    **{"value": "float64", "in_persons": "bool", "half_life": "float64", "reason": "str"},
}


def settle_assumptions(
    raw: Raw, panel: Panel, horizon: int, assumptions: dict[str, list[Assumption]]
) -> pd.DataFrame:
    """A row for each event and each pinned value."""
    rows, tree = [], panel.hierarchy
    for scenario, entries in assumptions.items():
        for number, entry in enumerate(entries, start=1):
            name = entry_name(scenario, number, entry)
            node = tree.nodes.iloc[node_of(entry, name, tree)]
            for each in parts_of(entry, name, raw, panel, horizon):
                rows.append((scenario, name, *node, *each, entry.reason or ""))
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    for _, pinned in table[table["kind"] == "pin"].groupby("scenario"):
        Pins.of(panel, horizon, pinned).independent()
    return table


def entry_name(scenario: str, number: int, entry: Assumption) -> str:
    place = "Judgement" if scenario == JUDGEMENT else f"Scenario '{scenario}'"
    about = [str(entry.id), entry.period or entry.start, entry.reason]
    return f"{place}, entry {number} ({', '.join(filter(None, about))})"


def node_of(entry: Assumption, name: str, tree: Hierarchy) -> int:
    """A wrong node would be published, so no doubt is settled by a guess."""
    nodes, twins = tree.nodes, tree.twins
    if isinstance(entry.id, int) and entry.id > 7:
        # YAML reads 06434 as an octal number, which is 3356, another Kreis.
        for typed in nodes["id"][nodes["id"].str.fullmatch(f"0+{entry.id:o}")]:
            raise UserError(f'{name}: write the id in quotes, such as "{typed}".')
    row = find_node(nodes, entry.id, name, entry.level)
    namesakes = match_keys([wanted := str(entry.id)], nodes["id"])
    column = "id" if wanted in namesakes else "name"
    rivals = nodes[nodes[column] == nodes[column][row]]
    if entry.level is None and len(set(twins[rivals.index])) > 1:
        raise UserError(f"{name}: give its 'level', one of {listing(rivals['level'])}.")
    return row


def parts_of(entry: Assumption, name: str, raw: Raw, panel: Panel, horizon: int) -> list[Settled]:
    calendar, last = panel.calendar, panel.last_period
    reach = f"{calendar.text(last + 1)} to {calendar.text(last + horizon)}"
    if entry.path:
        path = path_of(raw, entry.path, panel, name)
        if inside := [p for p in path if last < calendar.span(p.period)[-1] <= last + horizon]:
            return inside
        raise UserError(f"{name}: its path has no value within the horizon, {reach}.")

    in_persons = entry.count is not None or entry.add_count is not None
    if in_persons and not panel.structure.has_counts:
        raise UserError(
            f"{name}: persons need a labour force, and the study has none. Give 'value' or 'add' "
            "in the data's own unit, or set data.counts."
        )
    text = entry.period or entry.start or ""
    span = calendar.span(text)
    decisive = span[-1] if entry.period else span[0]
    if decisive <= last:
        advice = "Take it out" if entry.period else "Enter only what is still to come"
        raise UserError(
            f"{name} lies outside the horizon, {reach}: {calendar.text(decisive)} has "
            f"passed. {advice}."
        )
    if (needed := decisive - last) > horizon:
        advice = f"It needs 'horizon: {needed}'"
        if needed > LONGEST_HORIZON:
            advice = f"No horizon reaches it from data that ends in {calendar.text(last)}"
        raise UserError(f"{name} lies outside the horizon, {reach}. {advice}.")
    if entry.period and calendar.months > 1 and "-" in text and "Q" not in text:
        raise UserError(
            f"{name}: the data is quarterly. Pin a quarter, such as {calendar.text(decisive)}."
        )
    [value] = {entry.value, entry.count, entry.add, entry.add_count} - {None}
    kind: Literal["pin", "event"] = "pin" if entry.period else "event"
    return [Settled(kind, text, value or 0.0, in_persons, entry.half_life or np.inf)]


def path_of(raw: Raw, source: Source, panel: Panel, name: str) -> list[Settled]:
    """Its dates pin what they name: a month, or the average of a quarter or a year."""
    try:
        path = read_one_series(raw, source, FREQUENCIES)
    except UserError as error:
        raise UserError(f"{name}: {error}") from None
    values, months = path.values.iloc[0].dropna(), LENGTHS[grain_of(path.example)]
    is_day = months == 1 and len(shape_of(path.example)) > 2 and "m" not in shape_of(path.example)
    if is_day and FREQUENCIES[path.frequency] > FREQUENCIES[panel.calendar]:
        raise UserError(
            f"{name}: '{path.example}' may stand for its month, its quarter or its year. Write "
            "the path's dates as 2027-03, 2027-Q1 or 2027."
        )
    months = max(months, panel.calendar.months)
    spans = [
        MONTHLY.text(at) if months == 1 else MONTHLY.span_text(at, months) for at in values.index
    ]
    if len(set(spans)) < len(spans):
        raise UserError(f"{name}: its path is monthly, but the data is quarterly.")
    return [Settled("pin", span, value, False) for span, value in zip(spans, values, strict=True)]

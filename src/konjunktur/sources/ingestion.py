"""The ingestion stage: from a study's bytes to its panel, and to what that is compared with."""

from dataclasses import replace

import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.errors import UserError
from konjunktur.notes import note_table
from konjunktur.panel import Panel
from konjunktur.runtime.terminal import echo
from konjunktur.sources.covariates import read_covariates
from konjunktur.sources.keys import find_node, match_keys
from konjunktur.sources.outside import read_outside, read_spf
from konjunktur.sources.raw import Raw
from konjunktur.sources.readings import boundary_changes
from konjunktur.sources.shapes import read_shapes
from konjunktur.sources.target import read_target
from konjunktur.study.inputs import Covariate, Data, Map, OutsideForecast, Survey


def ingest(raw: Raw, data: Data, covariates: dict[str, Covariate]) -> tuple[Panel, Tables]:
    """The panel, and notes on what was filled or left out."""
    target = read_target(raw, data)
    echo(f"Read {raw.content(data)[0]}: {target.description}")
    panel = target.panel
    table, notes = read_covariates(raw, covariates, panel)
    names = pd.DataFrame(sorted(target.names.items()), columns=["id", "name"], dtype="str")
    return replace(panel, covariates=table), {
        "notes": note_table(target.notes + notes),
        "names": names,
    }


def read_map(raw: Raw, panel: Panel, settings: Map, data: Data) -> Tables:
    """Each series' outline, and notes on shapes and series that do not match."""
    ids, changes = panel.series["id"], boundary_changes(raw, data)
    current = match_keys({key for change in changes for key in (change.donor, change.heir)}, ids)
    heirs = [(current.get(c.donor, c.donor), current[c.heir]) for c in changes if c.heir in current]
    merged = {donor: heir for donor, heir in heirs if donor not in current.values()}
    siblings = ids.groupby(panel.hierarchy.siblings).agg(list)[panel.hierarchy.siblings]
    relatives = dict(zip(ids, siblings, strict=True)) if data.regions else {}
    relatives |= {heir: [donor] for donor, heir in heirs}
    paths, notes = read_shapes(raw, settings, list(ids), merged, relatives)
    return {"paths": paths, "notes": note_table(notes)}


def read_outside_forecasts(
    raw: Raw, panel: Panel, outside: dict[str, OutsideForecast]
) -> pd.DataFrame:
    """Other people's forecasts, labelled as the backtest's are."""
    nodes, calendar, tables = panel.hierarchy.nodes, panel.calendar, []
    for name, settings in outside.items():
        if not (settings.series or panel.structure.total or len(nodes) == 1):
            raise UserError(f"Outside forecast '{name}': say which 'series' it forecasts.")
        row = (
            find_node(nodes, settings.series, f"Outside forecast '{name}'")
            if settings.series
            else -1
        )
        table, node = read_outside(raw, settings, calendar), nodes.iloc[row]
        texts = {column: calendar.texts(table[column]) for column in ("origin", "period")}
        table = table.assign(model=name, level=node["level"], id=node["id"], **texts)
        tables.append(table.rename(columns={"period": calendar.unit}))
    return pd.concat(tables, ignore_index=True)


def read_survey(raw: Raw, settings: Survey) -> pd.DataFrame:
    """The professional forecasters' medians, and the first releases of the outcomes."""
    return read_spf(settings.file, raw.files[settings.file])

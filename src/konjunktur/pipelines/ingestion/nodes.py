import pandas as pd

from konjunktur.errors import UserError, suggestion
from konjunktur.models.base import Tables
from konjunktur.months import month_texts
from konjunktur.notes import note_table
from konjunktur.panel import Panel
from konjunktur.runtime.terminal import echo
from konjunktur.sources import kreise
from konjunktur.sources.covariates import read_covariates
from konjunktur.sources.keys import match_keys
from konjunktur.sources.outside import read_outside, read_spf
from konjunktur.sources.raw import Raw
from konjunktur.sources.shapes import read_shapes
from konjunktur.sources.target import read_target
from konjunktur.study.inputs import Covariate, Data, Map, OutsideForecast, Survey


def ingest(raw: Raw, data: Data, covariates: dict[str, Covariate]) -> tuple[Panel, Tables]:
    target = read_target(raw, data)
    echo(f"Read {raw.content(data)[0]}: {target.description}")
    values, covariate_notes = read_covariates(raw, covariates, target.last_month)
    return target.panel(values), {"notes": note_table(target.notes + covariate_notes)}


def read_map(raw: Raw, panel: Panel, settings: Map, data: Data) -> Tables:
    ids = list(panel.series["id"])
    paths, notes = read_shapes(raw, settings, ids, kreise.merged(ids) if data.regions else {})
    return {"paths": paths, "notes": note_table(notes)}


def read_outside_forecasts(
    raw: Raw, panel: Panel, outside: dict[str, OutsideForecast]
) -> pd.DataFrame:
    nodes, tables = panel.hierarchy.nodes, []
    for name, settings in outside.items():
        wanted = match_keys([settings.series or nodes["id"].iloc[-1]], nodes["id"]).values()
        matching = nodes[nodes["id"].isin(wanted)]
        if matching.empty:
            hint = suggestion(str(settings.series), nodes["id"])
            raise UserError(f"Outside forecast '{name}': no series '{settings.series}'. {hint}")
        if not (settings.series or panel.structure.total or len(nodes) == 1):
            raise UserError(f"Outside forecast '{name}': say which 'series' it forecasts.")
        table, node = read_outside(raw, settings), matching.iloc[0]
        months = {column: month_texts(table[column]) for column in ("origin", "month")}
        tables.append(table.assign(model=name, level=node["level"], id=node["id"], **months))
    return pd.concat(tables, ignore_index=True)


def read_survey(raw: Raw, settings: Survey) -> pd.DataFrame:
    return read_spf(settings.file, raw.files[settings.file])

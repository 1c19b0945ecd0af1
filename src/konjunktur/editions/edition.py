"""One month's published files, and the data behind them."""

import io
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.calendar import Calendar
from konjunktur.panel import Structure
from konjunktur.runtime.publishing import Publication
from konjunktur.study.judgement import MODEL

EDITIONS, RELEASED = "editions", "released.txt"
PERIOD = re.compile(r"\d{4}-(0[1-9]|1[0-2]|Q[1-4])")


def edition_tables(tables: Tables) -> dict[str, bytes]:
    """Scores are read from Parquet, which no spreadsheet saves over."""
    if "series" in tables:  # An edition is passed on, and the features may be licensed.
        structure = Structure.model_validate_json(tables["structure"]["json"].item())
        kept = tables["series"].filter(["id", "name", "weight", *structure.levels[1:]])
        tables = tables | {"series": kept}
    return {f"{name}.parquet": table.to_parquet(index=False) for name, table in tables.items()}


def with_the_models_own(forecasts: pd.DataFrame, scenarios: pd.DataFrame) -> pd.DataFrame:
    """With the column `model`: the forecast without judgement."""
    own = scenarios.loc[scenarios["scenario"] == MODEL, ["level", "id", "horizon", "forecast"]]
    return forecasts.merge(own.rename(columns={"forecast": "model"}), how="left")


class Damaged(Exception):
    """A file is missing, or no longer as it was written."""


@dataclass(frozen=True)
class Edition:
    folder: Path
    manifest: dict[str, Any]
    # Results that have not been filed yet lack these files, so they are made when needed.
    made: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        """Its last month or quarter."""
        return self.manifest["last_month_observed"]

    @property
    def calendar(self) -> Calendar:
        return Calendar("quarterly" if "Q" in self.name else "monthly")

    @property
    def origin(self) -> int:
        return self.calendar.parse(self.name)

    @property
    def is_released(self) -> bool:
        """Release 0.1.0 could freeze nothing, so what it left counts as published."""
        return (self.folder / RELEASED).exists() or "trial" not in self.manifest

    def read(self, name: str) -> bytes:
        if name in self.made:
            return self.made[name]
        try:
            content = (self.folder / name).read_bytes()
        except OSError:
            raise Damaged(name) from None
        if sha256(content).hexdigest() != self.manifest["files"].get(name):
            raise Damaged(name)
        return content

    def has(self, table: str) -> bool:
        return f"{table}.parquet" in {*self.made, *self.manifest["files"]}

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(self.read(f"{name}.parquet")))

    def intact(self) -> Publication:
        """The files that are as they were written."""
        files = {}
        for name in [*self.manifest["files"], *self.made]:
            with suppress(Damaged):
                files[name] = self.read(name)
        return Publication(files, self.manifest)

"""The editions in a folder of results. Reading them changes nothing."""

import io
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from konjunktur.arrays import Tables
from konjunktur.editions.edition import (
    EDITIONS,
    PERIOD,
    RELEASED,
    Damaged,
    Edition,
    edition_tables,
    with_the_models_own,
)
from konjunktur.runtime.locations import project_folder
from konjunktur.runtime.publishing import own_manifest
from konjunktur.study.judgement import MODEL

# A published CSV file has an apostrophe before text that starts like a formula.
DEFUSED = r"^'([=@\t\r+-])"


@dataclass(frozen=True)
class Archive:
    folder: Path

    def home(self, name: str) -> Path:
        return self.folder / EDITIONS / name

    def is_released(self, name: str) -> bool:
        return (self.home(name) / RELEASED).exists()

    def filed(self) -> dict[str, Edition]:
        homes = sorted(at for at in (self.folder / EDITIONS).glob("*") if PERIOD.fullmatch(at.name))
        found = (Edition(home, own_manifest(home)) for home in homes)
        return {
            each.name: each
            for each in found
            if each.manifest.get("last_month_observed") == each.folder.name
        }

    def editions(self) -> list[Edition]:
        """Oldest first."""
        editions = self.filed() | {each.name: each for each in [self.unfiled()] if each}
        return [editions[name] for name in sorted(editions)]

    def unfiled(self) -> Edition | None:
        """The folder's own results, if they are no edition yet. Release 0.1.0 filed none, and a
        run may have been killed between publishing and filing."""
        manifest = own_manifest(self.folder)
        if not PERIOD.fullmatch(name := str(manifest.get("last_month_observed"))):
            return None
        filed = own_manifest(self.home(name))
        if (
            self.is_released(name)
            or manifest.get("trial")
            or filed.get("version") == manifest.get("version")
        ):
            return None
        results = Edition(self.folder, manifest)
        with suppress(Damaged):
            return replace(results, made=edition_tables(published_tables(results)))
        return None


def published_tables(results: Edition) -> Tables:
    def csv(name: str) -> pd.DataFrame:
        texts = dict.fromkeys(["scenario", "level", "id", "name"], str)
        table = pd.read_csv(io.BytesIO(results.read(name)), converters=texts)
        return table.replace(DEFUSED, r"\1", regex=True)

    forecasts = csv("forecasts.csv")
    has_scenarios = "scenarios.csv" in results.manifest["files"]
    scenarios = csv("scenarios.csv") if has_scenarios else forecasts.assign(scenario=MODEL)
    return {"forecasts": with_the_models_own(forecasts, scenarios)} | data_behind(results)


def data_behind(results: Edition) -> Tables:
    """The stored panel. Where that is gone, the backtest's outcomes tell the last years."""
    manifest = results.manifest
    versions = project_folder().glob("data/03_primary/*/panel/*/panel")
    for stored in versions:
        study = stored.parents[2].name
        if manifest["dataset_versions"].get(f"{study}.panel") == stored.parent.name:
            return {path.stem: pd.read_parquet(path) for path in stored.glob("*.parquet")}
    if manifest["settings"]["data"]["derive"]:
        return {}
    cells, keys = results.table("backtest"), ["id", results.calendar.unit]
    cells = cells[cells["level"] == cells["level"].iloc[0]].dropna(subset="actual")
    return {"observations": cells.drop_duplicates(keys)[keys].assign(value=cells["actual"])}

"""Whether a file's results may take the place of another file's."""

from pathlib import Path

import pandas as pd

from konjunktur.errors import UserError
from konjunktur.panel import Panel
from konjunktur.project.naming import data_file_of
from konjunktur.runtime.publishing import MANIFEST
from konjunktur.runtime.terminal import echo

# A later issue repeats at least this share of the old values, each within this relative revision.
SHARE_REPEATED, USUAL_REVISION = 0.5, 0.02


def check_succession(file: Path, panel: Panel, project: Path, folder: Path) -> None:
    """Two files of one name are easily taken for each other, so there the data must agree. With
    another name, the user knows that it is another file."""
    earlier = data_file_of(folder / MANIFEST)
    if not earlier or earlier.is_same(file, project, folder):
        return
    if Path(earlier.reference).stem == file.stem and not continues(panel, folder):
        raise UserError(
            f"{folder} holds the results of {earlier.reference}, and {file} does not look like a "
            "later issue of that data. Choose another folder with --out, or add --replace."
        )
    echo(f"The results of {earlier.reference} in {folder} will be replaced.")


def continues(panel: Panel, folder: Path) -> bool:
    """It has the published series with the same past. Only a longer file may revise much of it."""
    unit = panel.calendar.unit
    try:
        cells = pd.read_parquet(
            folder / "backtest.parquet", columns=["level", "id", unit, "actual"]
        )
    except (OSError, ValueError):
        return False
    cells = cells[cells["level"] == cells["level"].iloc[0]].dropna().drop_duplicates(["id", unit])
    old = cells.pivot(index="id", columns=unit, values="actual")
    new = pd.DataFrame(panel.values, panel.series["id"], panel.calendar.texts(panel.periods))
    if old.empty or new.columns[-1] < old.columns[-1]:
        return False
    if len(old) == len(new) == 1:  # A lone series may be named after its file or its issue.
        new.index = old.index
    revision = USUAL_REVISION if new.columns[-1] > old.columns[-1] else 1e-6
    repeated = (new.reindex_like(old) - old).abs() <= revision * old.abs()
    return bool(repeated.sum(axis=None) >= SHARE_REPEATED * len(cells))

"""Run the peers in their own environments, and score their forecasts as ours are scored."""

import os
import subprocess
import venv
from functools import cache
from pathlib import Path

import pandas as pd
from measuring import HERE, Cost, empty_folder, measure
from panels import HORIZON, long_form

from konjunktur.evaluation.cells import as_cells
from konjunktur.evaluation.metrics import measures
from konjunktur.runtime.digests import digest

KEPT = HERE / ".forecasts"


def requirements(peer: str) -> Path:
    return HERE / ("autogluon.txt" if peer == "autogluon" else "peers.txt")


@cache
def python_with(requirements: Path) -> Path:
    """The peers need an older pandas, and AutoGluon an older Chronos too."""
    home = HERE / f".{requirements.stem}"
    python = home / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not python.exists():
        venv.create(home, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
    return python


def run_peer(
    peer: str, wide: pd.DataFrame, origins: int, horizon: int = HORIZON
) -> tuple[pd.DataFrame, Cost]:
    long_form(wide).to_parquet((folder := empty_folder(peer)) / "panel.parquet")
    arguments = peer, "panel.parquet", origins, horizon, "out.parquet"
    cost = measure(folder, python_with(requirements(peer)), HERE / "peers.py", *arguments)
    return pd.read_parquet(folder / "out.parquet"), cost


def peer_cells(peer: str, wide: pd.DataFrame, origins: int, horizon: int = HORIZON) -> pd.DataFrame:
    """A peer's forecasts do not depend on this project, so they are kept for the next run."""
    code = (path.read_bytes() for path in (HERE / "peers.py", requirements(peer)))
    path = KEPT / f"{peer}-{digest(*code, wide.to_csv(), origins, horizon)[:16]}.parquet"
    if not path.exists():
        KEPT.mkdir(exist_ok=True)
        run_peer(peer, wide, origins, horizon)[0].to_parquet(path)
    cells = pd.read_parquet(path).drop(columns="y", errors="ignore").merge(long_form(wide))
    cells = cells.rename(columns={"unique_id": "id", "y": "actual"})
    return cells.assign(origin=cells["cutoff"].dt.strftime("%Y-%m"))


def scores_by(cells: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    groups = cells.assign(scale=1.0).groupby(keys)
    return groups.apply(lambda rows: pd.Series(measures(as_cells(rows)), dtype=float))

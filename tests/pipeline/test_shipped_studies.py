"""`kedro run` and the notebooks, in a copy of the project without a mirror."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from support import BOUNDS, ROOT, Output, kedro

from konjunktur.models import families, family_of

# Fewer origins than the studies' own, to keep the tests quick.
SHORTER = """
us_industries:
  backtest: {start: 2009-06, origins: 6}
  models: {prophet: {refit_every: 12, grid_series: 1}}
us_unemployment: {backtest: {start: 2017-12, score_from: 2019-12, every: 3}}
"""


@pytest.fixture(scope="module")
def finished(project):
    (project / "conf/local/study_shorter.yml").write_text(SHORTER)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KONJUNKTUR_DATA_MIRROR", str(project / "nowhere"))
        run = kedro(project, "run")
    assert (run.returncode, run.stderr) == (0, "")
    assert "Leaderboard" in run.stdout
    return project


def test_the_industries_run_every_family_but_chronos(finished):
    result = Output(finished / "data/08_reporting/us_industries")
    base = result.leaderboard.query("kind == 'base'")["model"]
    assert {family_of(name).family for name in base} == set(families()) - {"chronos"}
    assert result.manifest["fallbacks"] == []
    errors = result.leaderboard.query("level == 'industry'").groupby("model")["mae"].mean()
    assert errors["ensemble"] < errors["naive"]


def test_the_industries_add_up_to_their_counts(finished):
    counts = pd.read_csv(ROOT / "data/01_raw/shipped/us_industries.csv")
    sums = counts.assign(force=100 * counts["unemployed"] / counts["rate"]).groupby("month").sum()
    totals = Output(finished / "data/08_reporting/us_industries").backtest.query("level == 'total'")
    official = totals["month"].map(100 * sums["unemployed"] / sums["force"])
    assert (totals["actual"] - official).abs().max() < 0.35


def test_us_unemployment_outlives_april_2020_and_october_2025(finished):
    result = Output(finished / "data/08_reporting/us_unemployment")
    assert list(result.forecasts["month"][[0, 11]]) == ["2026-07", "2027-06"]
    assert (np.diff(result.forecasts[BOUNDS]) > 0).all()
    assert ("UNRATE", "2025-10") in [(g["id"], g["month"]) for g in result.manifest["filled_gaps"]]
    later = result.backtest.query("model == 'ensemble' and origin >= '2023-01' and horizon == 3")
    assert (later["forecast"] - later["actual"]).abs().mean() < 0.25
    assert (later["hi_80"] - later["lo_80"]).max() < 1.5


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_notebooks_run(finished, path):
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace('STUDY = "de_kreise"', 'STUDY = "us_industries"')
        cell.source = cell.source.replace("origins=12", "origins=12, models='seasonal_step'")
    NotebookClient(notebook, resources={"metadata": {"path": finished / "notebooks"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("application/vnd.plotly.v1+json" in output.get("data", {}) for output in outputs)


def test_a_notebook_names_the_command_for_a_study_that_has_not_been_run(finished):
    notebook = nbformat.read(next(ROOT.glob("notebooks/1_*")), as_version=4)
    with pytest.raises(CellExecutionError):
        NotebookClient(notebook, resources={"metadata": {"path": finished / "notebooks"}}).execute()
    [shown] = notebook.cells[1].outputs[0]["traceback"]
    assert "konjunktur run de_kreise\nThese have results: us_industries, us_unemployment" in shown

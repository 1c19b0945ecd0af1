"""What release 0.1.0 stored must open, whole."""

import json
import shutil
import tarfile
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from support import BOUNDS, ROOT, Output, command

from konjunktur.errors import UserError
from konjunktur.forecast_tables import by_model
from konjunktur.project.notebooks import open_catalog
from konjunktur.project.running import chosen_studies, open_session, run_studies
from konjunktur.sources.files import Files

RESULTS = {"towns": "data/08_reporting/towns", "my_rates": "results"}


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(ROOT / "tests/stored/format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_every_version_of_every_dataset_opens_whole(folder):
    catalog, opened = open_catalog(folder), set()
    names = [n for at in RESULTS.values() for n in Output(folder / at).manifest["dataset_versions"]]
    for name in names:
        versions = catalog[name].list_versions(full_path=False)
        for version, path in zip(versions, catalog[name].list_versions(), strict=True):
            loaded, path = catalog.load(name, version), folder / path
            opened.add(path.parent)
            if path.is_dir():
                tables = loaded.tables() if name.endswith(".panel") else loaded
                assert set(tables) == {file.stem for file in path.iterdir()}
                for table in set(tables) - {"structure"}:
                    stored = pd.read_parquet(path / f"{table}.parquet")
                    pd.testing.assert_frame_equal(tables[table][stored.columns], stored)
            elif path.suffix == ".parquet":
                pd.testing.assert_frame_equal(loaded, pd.read_parquet(path))
            else:
                stored = path.read_bytes()
                assert loaded == (json.loads(stored) if path.suffix == ".json" else stored)
    assert opened == {stamp.parent for stamp in folder.rglob("fingerprint.txt")}

    panel = catalog.load("towns.panel")
    assert (panel.structure.levels, panel.structure.upper_limit) == (("town", "region"), 100)
    np.testing.assert_array_equal(panel.values, pd.read_csv(folder / "rates.csv", index_col=0))
    assert by_model(catalog.load("towns.intervals"))["ensemble"].values.shape == (7, 20, 14)


def test_its_study_files_still_run_and_replace_its_results(folder):
    moved = ["--set", "data.file=rates.csv", "--set", "data.series=series.csv", "--out", "results"]
    for arguments, results in (
        (["study_towns.yml"], RESULTS["towns"]),
        (["results/study_my_rates.yml", *moved], RESULTS["my_rates"]),
    ):
        before = Output(folder / results)
        forecasts, backtest, files = before.forecasts, before.backtest, before.manifest["files"]
        run = command(folder, "run", *arguments)
        assert (run.returncode, run.stderr) == (0, "")
        after = Output(folder / results)
        assert set(after.manifest["files"]) >= set(files)
        assert not list(after.folder.glob("*-edited-*"))
        [edition] = after.folder.glob("editions/*")
        assert Output(edition).forecasts.equals(forecasts)
        for old, new in ((forecasts, after.forecasts), (backtest, after.backtest)):
            assert list(new)[: old.shape[1]] == list(old)
            labels = old.select_dtypes(exclude="float").columns
            pd.testing.assert_frame_equal(new[labels], old[labels])
            np.testing.assert_allclose(new[BOUNDS], old[BOUNDS], rtol=0.1)


def test_a_stage_does_not_build_on_what_other_code_made(folder):
    with chdir(folder):
        studies = chosen_studies("study_towns.yml", {}, None, None)
        session = open_session(folder, None).with_studies(studies, Files())
        with session, pytest.raises(UserError, match=r"Rerun from the stage towns\.ingestion"):
            session.run(pipeline_names=["towns.reporting"])


def test_a_later_format_is_refused_by_name(folder):
    [version, _] = sorted(folder.glob("data/07*/towns/forecasts.parquet/*"))
    (version / "format_version.txt").write_text("99")
    with pytest.raises(Exception, match=r"format version 99.*Upgrade"):
        open_catalog(folder).load("towns.forecasts", version.name)
    manifest = folder / RESULTS["towns"] / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    assert "format version 99" in command(folder, "run", "study_towns.yml").stderr


@pytest.mark.parametrize("with_datasets", [True, False])
def test_its_results_become_the_first_edition(folder, with_datasets):
    results = folder / RESULTS["towns"]
    before, published = Output(results).forecasts, (results / "report.html").read_bytes()
    rates = pd.read_csv(folder / "rates.csv", index_col=0, dtype={0: str})
    last, following = rates.columns[-1], before["month"][0]
    rates[following] = rates.iloc[:, -12] + rates[last] - rates.iloc[:, -13]
    rates.loc[rates.index[0], last] += 0.1
    rates.to_csv(folder / "rates.csv")
    if not with_datasets:
        shutil.rmtree(folder / "data/03_primary")
    with chdir(folder):
        run_studies(
            chosen_studies(
                "study_towns.yml",
                {"models": "{naive: }", "reconcile": "{}", "ensemble": "{}"},
                None,
                None,
            ),
            None,
        )
    assert (results / "editions" / last / "report.html").read_bytes() == published
    card = pd.read_csv(results / "scorecard.csv")
    np.testing.assert_allclose(card[BOUNDS], before.query("horizon == 1")[BOUNDS])
    assert list(pd.read_csv(results / "revisions.csv")["month"]) == [last]

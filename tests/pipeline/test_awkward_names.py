"""Folders, files and units whose names mean something to a library or to a terminal."""

import os
import shutil
import subprocess
import sys

import pytest
from support import KONJUNKTUR, Output, command, kedro, run_study, simulated, wide

from konjunktur.project.notebooks import open_catalog
from konjunktur.study.files import read_study_file, write_study_file

VALUES = wide(simulated(2, 40))
AWKWARD = "a {b} [c] ${x} }{"


def test_a_working_folder_may_have_any_name(tmp_path):
    result = run_study(tmp_path / AWKWARD, VALUES, models={"naive": {}})
    catalog = open_catalog(tmp_path / AWKWARD)
    assert len(catalog.load("trial.forecasts")) == len(result.forecasts)
    assert catalog.load("trial.manifest")["study"] == "trial"


def test_dollars_and_braces_stay_text_in_a_checkout_of_any_name(project, tmp_path):
    folder = shutil.copytree(project, tmp_path / AWKWARD)
    VALUES.to_csv(folder / "${x}.csv")
    unit = r"${y} \${z} ${"
    run = command(folder, "forecast", "${x}.csv", "--unit", unit, "--models", "naive")
    assert (run.returncode, run.stderr) == (0, "")
    results = folder / "data/08_reporting/my_x"
    study = shutil.copy(results / "study_my_x.yml", folder / "conf/base")
    for rerun in (
        lambda: command(folder, "run", study),
        lambda: command(folder, "run", "my_x", PYTHONPATH=str(folder / "src")),
        lambda: kedro(folder, "run", "--pipelines", "my_x"),
    ):
        run = rerun()
        assert (run.returncode, run.stderr) == (0, "")
        assert Output(results).manifest["settings"]["report"]["unit"] == unit

    (folder / "conf/base/study_my_x.yml").write_text("my_x: {report: {unit: '${x}'}}")
    run = kedro(folder, "run", "--pipelines", "my_x")
    assert r"write \${" in run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("text", ["${x}", r"C:\${x}\\${y}", r"\\server\$", "${"])
def test_a_study_file_gives_back_what_was_written(tmp_path, text):
    settings = {"report": {"credits": [text]}}
    assert read_study_file(write_study_file(tmp_path, "mine", settings)) == {"mine": settings}


def test_a_terminal_may_lack_a_letter(tmp_path):
    VALUES.iloc[:1].rename(index={"001": "Łódź"}).to_csv(tmp_path / "Łódź.csv")
    (tmp_path / "Łęg.csv").write_text("year,a\n2019,1\n2020,2\n2021,3\n")
    library = [
        sys.executable,
        "-c",
        "import konjunktur as k; k.forecast('Łódź.csv', models='naive')",
    ]
    # Read as bytes, since they are not UTF-8.
    for program, status in (
        ([*KONJUNKTUR, "forecast", "Łódź.csv", "--models", "naive", "--unit", "zł"], 0),
        ([*KONJUNKTUR, "forecast", "Łęg.csv"], 1),
        (library, 0),
    ):
        narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
        run = subprocess.run(program, cwd=tmp_path, env=narrow, capture_output=True, check=False)
        assert run.returncode == status
        assert b"Traceback" not in run.stderr
        assert rb"\u0141" in run.stdout + run.stderr

"""One file's results never silently take the place of another's."""

import shutil
from contextlib import chdir

from click.testing import CliRunner
from support import Output, simulated, wide

from konjunktur.commands import main
from konjunktur.project.naming import name_for

VALUES = wide(simulated(3, 40))


def forecast(folder, file, values, *options):
    path = folder / file
    path.parent.mkdir(parents=True, exist_ok=True)
    (values.to_excel if path.suffix == ".xlsx" else values.to_csv)(path)
    with chdir(folder):
        arguments = ["forecast", file, "--models", "naive", *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)


def studies(folder, layer="08_reporting"):
    return sorted(path.name for path in (folder / "data" / layer).iterdir())


def test_files_of_one_name_get_a_study_each_and_keep_it(tmp_path):
    here = tmp_path / "project"
    for shift, file in enumerate(["A/data.csv", "B/data.csv", "A/data.xlsx"]):
        assert forecast(here, file, VALUES + shift).exit_code == 0
    names = studies(here)
    assert len(names) == 3
    assert names == studies(here, "03_primary")
    first = Output(here / "data/08_reporting/my_data")
    assert first.manifest["settings"]["data"]["file"] == str(here / "A/data.csv")

    moved = shutil.move(here, tmp_path / "moved")
    for file in ("B/data.csv", "B/../A/data.csv"):
        assert forecast(moved, file, VALUES).exit_code == 0
    assert studies(moved) == names


def test_two_first_runs_at_once_get_two_names(tmp_path):
    with (
        name_for(tmp_path / "A/x.csv", tmp_path) as a,
        name_for(tmp_path / "B/x.csv", tmp_path) as b,
    ):
        assert a != b
    assert list(tmp_path.iterdir()) == []


def test_out_takes_next_months_file_but_no_other_of_its_name(tmp_path):
    out = "--out", "results"
    assert forecast(tmp_path, "march/data.csv", VALUES.iloc[:, :-1], *out).exit_code == 0
    assert forecast(tmp_path, "april/data.csv", VALUES + 0.05, *out).exit_code == 0
    before = Output(tmp_path / "results").manifest
    for other in (VALUES * 2, VALUES, VALUES.iloc[:, :-1] + 0.05, VALUES.add_prefix("x", axis=0)):
        refused = forecast(tmp_path, "other/data.csv", other, *out)
        assert refused.exit_code == 1
        assert "--replace" in refused.output
    assert Output(tmp_path / "results").manifest == before
    assert forecast(tmp_path, "other/data.csv", VALUES * 2, *out, "--replace").exit_code == 0
    assert "will be replaced" in forecast(tmp_path, "sales.csv", VALUES * 3, *out).output

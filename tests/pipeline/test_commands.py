import re
import shutil
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
from support import ROOT, Output, command, kedro, series_table, simulated, wide

from konjunktur.errors import UserError
from konjunktur.methods.drafting import draft_study
from konjunktur.sources.files import Files

VALUES = wide(simulated(10, 66))


def test_forecast_says_what_it_read_and_leaves_a_study_that_reruns(tmp_path):
    VALUES.to_csv(tmp_path / "Rates ${x}.csv", sep=";", decimal=",")
    series_table(VALUES.index).to_csv(tmp_path / "series.csv", index=False)
    options = "--series", "series.csv", "--horizon", 2, "--origins", 5, "--out", "out"
    options += "--set", "backtest.start=2016-12"
    run = command(tmp_path, "forecast", "Rates ${x}.csv", *options)
    assert (run.returncode, run.stderr) == (0, "")
    assert "10 series, 2012-01 to 2017-06 (months across" in run.stdout
    first = Output(tmp_path / "out")
    assert sorted(set(first.backtest["origin"])) == [
        "2016-12",
        *(f"2017-0{m}" for m in range(1, 5)),
    ]
    assert list(first.forecasts["level"].unique()) == ["series", "region", "total"]
    assert first.forecasts["id"][0] == "001"

    [study] = (tmp_path / "out").glob("study_*.yml")
    study.write_text(study.read_text().replace("horizon: 2", "horizon: 4"))
    assert command(tmp_path, "run", study, "--set", "models={naive: }").returncode == 0
    assert Output(tmp_path / "out").forecasts["horizon"].max() == 4


def test_options_settle_what_the_file_leaves_open(tmp_path):
    cases = ROOT / "tests/cases/series"
    counts = pd.read_csv(cases / "counts.csv", index_col=0)
    counts.iloc[-1, 0] *= 10
    counts.to_csv(tmp_path / "counts.csv")
    given = "forecast", "counts.csv", "--series", cases / "series_without_weights.csv"
    assert "--sum or --mean" in command(tmp_path, *given).stderr

    options = "--mean --accept r1 --may-be-negative --upper-limit 100000 --models naive --out out"
    run = command(tmp_path, *given, *options.split(), "--set", "report.title=Jobs")
    assert (run.returncode, run.stderr) == (0, "")
    result = Output(tmp_path / "out")
    assert result.forecasts["forecast"].iloc[-1] == (100_000 + counts.iloc[-1, 1:].sum()) / 8
    assert result.manifest["title"] == "Jobs"
    assert result.manifest["settings"]["data"]["may_be_negative"]


def test_refusals_are_messages_and_touch_nothing(tmp_path):
    (tmp_path / "annual.csv").write_text("year,a\n2019,1\n2020,2\n2021,3\n")
    VALUES.to_csv(tmp_path / "forecasts.csv")
    for arguments, message in (
        (["forecast", "annual.csv"], "annual"),
        (["forecast", "forecasts.csv", "--models", "arima"], "unknown model 'arima'"),
        (
            ["forecast", "forecasts.csv", "--out", "."],
            "forecasts.csv, which Konjunktur did not write",
        ),
        (["run", "de_kriese"], "Did you mean 'de_kreise'"),
    ):
        run = command(tmp_path, *arguments)
        assert run.returncode == 1
        assert message in run.stderr
        assert "Traceback" not in run.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"annual.csv", "forecasts.csv"}


def test_help_imports_nothing_heavy(tmp_path):
    script = "import sys, konjunktur.commands; print({'numpy', 'kedro'} & set(sys.modules))"
    assert command(tmp_path, program=[sys.executable, "-c", script]).stdout == "set()\n"


def test_the_draft_suits_the_file(tmp_path):
    def drafted(values, origins=None):
        values.to_csv(tmp_path / "v.csv")
        given = {"data": {"file": str(tmp_path / "v.csv")}, "backtest": {"origins": origins}}
        return draft_study("trial", given, Files())

    assert list(drafted(VALUES.iloc[:, :10])["models"]) == ["naive"]
    assert "pooled_log" in drafted(VALUES)["models"]
    assert "pooled_log" not in drafted(VALUES - 20)["models"]
    assert drafted(VALUES)["models"]["sarima"] == {}
    assert drafted(wide(simulated(100, 96)))["models"]["sarima"]["refit_every"] == 12
    assert drafted(VALUES)["backtest"]["origins"] == 24
    with pytest.raises(UserError, match="only 63 origins"):
        drafted(VALUES, origins=100)
    with pytest.raises(UserError, match="too few"):
        drafted(VALUES.iloc[:, :4])


def test_the_guide_to_adding_a_model_works(project):
    guide = (ROOT / "docs/adding-a-model.md").read_text()
    [code], [line] = (
        re.findall(f"```{kind}\n(.*?)```", guide, re.S) for kind in ("python", "yaml")
    )
    (project / "src/konjunktur/models/drift.py").write_text(code)
    wide(np.arange(100.0, 160)[None]).to_csv(project / "line.csv")
    study = "trial:\n  data: {file: line.csv}\n  models:\n" + textwrap.indent(line.strip(), "    ")
    (project / "conf/base/study_trial.yml").write_text(study)
    run = kedro(project, "run", "--pipelines", "trial")
    assert run.returncode == 0, run.stderr
    forecasts = Output(project / "data/08_reporting/trial").forecasts["forecast"]
    np.testing.assert_allclose(forecasts, [160, 161, 162])


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_runs_in_an_empty_folder(project, tmp_path, source):
    pip, offline = (
        [sys.executable, "-m", "pip"],
        ["--no-deps", "--no-index", "--no-build-isolation"],
    )
    if source == "wheel":
        command(tmp_path, "wheel", *offline, project, program=pip).check_returncode()
        [package] = tmp_path.glob("*.whl")
    else:
        clone = shutil.copytree(project, tmp_path / "clone")
        shutil.copy(ROOT / ".gitignore", clone)
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for step in ("init", "add .", "commit -m all"):
            command(clone, *step.split(), program=git).check_returncode()
        package = f"git+{clone.as_uri()}"
    site, empty = tmp_path / "site", tmp_path / "empty"
    command(
        tmp_path, "install", *offline, "--target", site, package, program=pip
    ).check_returncode()
    empty.mkdir()

    script = "import konjunktur.runtime.locations as at; print(at.CONF)"
    where = command(empty, program=[sys.executable, "-c", script], PYTHONPATH=str(site))
    assert where.stdout.startswith(str(site))
    studies = ["us_industries"] * (source == "git")
    quick = "--set", "models={naive: }", "--set", "reconcile={}", "--set", "backtest.every=24"
    run = command(
        empty, "run", *studies, *quick, program=[str(site / "bin/konjunktur")], PYTHONPATH=str(site)
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert len(list(empty.glob("data/08_reporting/us_*/report.html"))) == (1 if studies else 2)


def test_series_in_other_units_are_printed_with_their_own_digits(tmp_path):
    rates = pd.DataFrame({"small": VALUES.iloc[0] / 100, "large": VALUES.iloc[1] * 10_000})
    rates.to_csv(tmp_path / "mixed.csv")
    printed = command(tmp_path, "forecast", "mixed.csv", "--models", "naive").stdout
    assert re.search(rf"small +{rates['small'].iloc[-1]:.3f} ", printed)
    assert re.search(rf"large +{rates['large'].iloc[-1]:,.0f} ", printed)

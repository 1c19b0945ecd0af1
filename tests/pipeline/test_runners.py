"""Kedro's other runners and options give what a plain run gives."""

import shutil

import pytest
from support import Output, kedro, simulated, wide, write_study

VALUES = wide(simulated(4, 60))
QUICK = {"models": {"naive": {}, "seasonal_step": {}}}
STUDY, RUN = "conf/base/study_trial.yml", ("run", "--pipelines", "trial")


def test_only_missing_outputs_takes_up_new_data(project):
    forecasts = []
    for shift in (0, 100):
        write_study(project, VALUES + shift, name=STUDY, **QUICK)
        assert kedro(project, *RUN, "--only-missing-outputs").returncode == 0
        forecasts.append(Output(project / "data/08_reporting/trial").forecasts["forecast"])
    assert forecasts[0].max() < 100 < forecasts[1].min()


@pytest.mark.parametrize("runner", ["ParallelRunner", "ThreadRunner"])
def test_a_runner_gives_the_same_numbers_and_names_its_versions(project, runner):
    settings = {"models": {"pooled": {}, "var": {}}, "compute": {"workers": 2, "cache": None}}
    write_study(project, VALUES, name=STUDY, **settings)
    outputs = []
    for options in (["--params", "trial.compute.workers=1"], ["--runner", runner]):
        run = kedro(project, *RUN, *options)
        assert (run.returncode, run.stderr) == (0, "")
        output = Output(project / "data/08_reporting/trial")
        outputs.append((output.manifest["files"]["forecasts.csv"], output.manifest))
    (plain, expected), (found, manifest) = outputs
    assert found == plain
    versions = dict.fromkeys(expected["dataset_versions"], manifest["version"])
    assert manifest["dataset_versions"] == versions != {}


def test_errors_from_another_process_are_messages(project):
    write_study(project, VALUES, name=STUDY, **QUICK)
    (project / "values.csv").write_text("year,a\n2019,1\n2020,2\n2021,3\n")
    from_node = kedro(project, *RUN, "--runner", "ParallelRunner")
    write_study(project, VALUES, name=STUDY, **QUICK)
    blocked = project / "data/04_feature/trial"
    shutil.rmtree(blocked, ignore_errors=True)
    blocked.parent.mkdir(exist_ok=True)
    blocked.touch()
    from_dataset = kedro(project, *RUN, "--runner", "ParallelRunner")
    blocked.unlink()
    for run, message in ((from_node, "annual"), (from_dataset, "04_feature")):
        assert run.returncode == 1
        assert message in run.stderr
        assert "Traceback" not in run.stderr

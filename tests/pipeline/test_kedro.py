"""Kedro's own ways in: its sessions, its selections of nodes, and kedro-viz."""

import json
import shlex
import sys

import pytest
from support import Output, command, kedro, run_study, series_table, simulated, wide, write_study

from konjunktur.pipelines import STAGES
from konjunktur.project.notebooks import open_catalog

VALUES = wide(simulated(4, 50))
# What kedro-viz's server would answer, without a socket.
VIZ = """
import json, pathlib
from fastapi.encoders import jsonable_encoder
from kedro_viz.api.rest.responses.nodes import get_node_metadata_response
from kedro_viz.api.rest.responses.pipelines import get_pipeline_response
from kedro_viz.api.rest.responses.run_events import get_run_status_response
from kedro_viz.server import load_and_populate_data
load_and_populate_data(pathlib.Path.cwd())
graph = jsonable_encoder(get_pipeline_response("trial"))
details = {node["id"]: get_node_metadata_response(node["id"]) for node in graph["nodes"]
           if node["type"] in ("task", "data")}
answers = jsonable_encoder([graph, details, get_run_status_response()])
pathlib.Path("viz.json").write_text(json.dumps(answers))
"""


@pytest.fixture(scope="module")
def source(project):
    """The environment in which the project's copy runs its own code."""
    write_study(
        project,
        VALUES,
        series_table(VALUES.index),
        name="conf/base/study_trial.yml",
        clusterings={"moves": {"method": "comovement", "k": 2}},
        models={"naive": {}, "pooled": {"clustering": "moves"}},
        reconcile={"naive": {}},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(project / "src"))
        run = kedro(project, "run", "--pipelines", "trial")
        assert (run.returncode, run.stderr) == (0, "")
        yield project / "src/konjunktur"


def test_viz_shows_eight_boxes_with_code_statuses_and_commands_that_run(project, source):
    pytest.importorskip("kedro_viz")
    command(project, program=[sys.executable, "-c", VIZ]).check_returncode()
    graph, details, workflow = json.loads((project / "viz.json").read_text())
    top = graph["modular_pipelines"]["__root__"]["children"]
    boxes = {child["id"] for child in top if child["type"] == "modularPipeline"}
    assert boxes == {f"trial_{stage}" for stage in STAGES}
    tasks = [node["id"] for node in graph["nodes"] if node["type"] == "task"]
    assert all(details[task]["code"].startswith("def ") for task in tasks)
    assert {workflow["nodes"][task]["status"] for task in tasks} == {"success"}

    named = {node["name"]: details.get(node["id"]) for node in graph["nodes"]}
    assert named["trial.forecasts"]["preview_type"] == "TablePreview"
    assert "hi_95" in named["trial.forecasts"]["preview"]["columns"]
    for name in ("train_pooled", "trial.weights"):
        run = kedro(project, *shlex.split(named[name]["run_command"])[1:])
        assert (run.returncode, run.stderr) == (0, "")


def test_a_wrong_name_is_a_message(project, source):
    for option, name in (("--nodes", "trial.train_poled"), ("--pipelines", "trial.trainig")):
        run = kedro(project, "run", option, name)
        assert "Did you mean 'trial.train" in run.stderr
        assert "Traceback" not in run.stderr


def test_commands_find_the_project_from_a_subfolder(project, source):
    before = Output(project / "data/08_reporting/trial").manifest["version"]
    for run in (
        kedro(project / "notebooks", "run", "--nodes", "trial.train_pooled"),
        command(project / "notebooks", "run", "trial"),
    ):
        assert (run.returncode, run.stderr) == (0, "")
        assert "trial: pooled cached" in " ".join(run.stdout.split())
    assert Output(project / "data/08_reporting/trial").manifest["version"] > before
    assert not (project / "notebooks/data").exists()


def test_changed_code_makes_what_it_made_stale(project, source):
    with (source / "models/pooled/huber.py").open("a") as file:
        file.write("CHANGED = True\n")
    run = kedro(project, "run", "--pipelines", "trial.ensemble")
    assert "Stale or missing: trial.parents_pooled, trial.predictions_pooled." in run.stderr
    assert "--pipelines trial.training,trial.ensemble" in run.stderr


def test_a_given_study_does_not_outlive_its_run(tmp_path):
    from kedro.framework.project import pipelines

    run_study(tmp_path, VALUES, models={"naive": {}})
    assert "trial" not in pipelines
    catalog = open_catalog(tmp_path)
    assert "params:de_kreise" in catalog
    assert "params:trial" not in catalog


def test_a_users_own_settings_hold_with_live_data(tmp_path):
    from konjunktur.project.config import ConfigLoader
    from konjunktur.settings import CONFIG_LOADER_ARGS

    files = {
        "base/globals.yml": "months: 12",
        "base/study.yml": "s: {a: base, b: base, c: base, d: base}",
        "live/study.yml": "s: {b: live, c: live}",
        "local/study.yml": "s: {c: '${globals:months}', d: local}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    loader = ConfigLoader(tmp_path, "live", {"s": {"d": "given"}}, **CONFIG_LOADER_ARGS)
    assert loader["parameters"] == {"s": {"a": "base", "b": "live", "c": 12, "d": "given"}}


def test_an_installed_command_keeps_them_too(tmp_path, monkeypatch):
    from konjunktur.project.running import chosen_studies

    (tmp_path / "conf/local").mkdir(parents=True)
    (tmp_path / "conf/local/study_mine.yml").write_text("de_kreise: {horizon: 7}")
    monkeypatch.chdir(tmp_path)
    study = chosen_studies("de_kreise", {}, None, "live")["de_kreise"]
    assert study.horizon == 7
    assert study.covariates["employment_expectations"].url

import pytest
from support import ROOT

from konjunktur.errors import UserError
from konjunktur.pipelines import study_pipelines
from konjunktur.study import parse_study
from konjunktur.study.files import read_study_file, write_study_file

MINIMAL = {"data": {"file": "x.csv"}, "models": {"naive": None}}


def bundled(name):
    return parse_study(name, read_study_file(ROOT / f"conf/base/study_{name}.yml")[name])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"horizn": 3}, "unknown setting 'horizn'. Did you mean 'horizon'"),
        ({"models": {"sarmia": {}}}, "unknown model 'sarmia'.*Did you mean 'sarima'"),
        ({"models": {"var_x": {"lag": 2}}}, "var_x: unknown setting 'lag'. Did you mean 'lags'"),
        ({"models": {"var": {"clustering": "pca"}}}, "unknown clustering 'pca'"),
        ({"ensemble": {"members": ["niave"]}}, "unknown ensemble member 'niave'"),
        ({"reconcile": {"naive": {"methods": ["mint"]}}}, "'MinT', not 'mint'"),
        ({"backtest": {"start": "2020-13"}}, "backtest.start.*'2020-13'"),
        ({"models": {"naive_../x": {}}}, "naive_../x"),
    ],
)
def test_mistakes_are_refused_by_name(change, message):
    with pytest.raises(UserError, match=message):
        parse_study("trial", MINIMAL | change)


@pytest.mark.parametrize("path", sorted(ROOT.glob("conf/base/study_*.yml")), ids=lambda p: p.stem)
def test_each_model_is_one_training_node(path):
    name = path.stem.removeprefix("study_")
    nodes = study_pipelines(name, bundled(name))[f"{name}.training"].nodes
    wanted = [f"train_{model}" for model in bundled(name).models]
    wanted += [f"parents_{model}" for model in bundled(name).parent_models]
    assert {node.short_name for node in nodes} == set(wanted)


def test_one_target_has_no_clustering_or_reconciliation():
    stages = study_pipelines("us", bundled("us_unemployment"))
    assert not {"us.clustering", "us.reconciliation"} & set(stages)


def test_an_edited_study_file_is_not_overwritten(tmp_path):
    first = write_study_file(tmp_path, "mine", MINIMAL)
    assert write_study_file(tmp_path, "mine", MINIMAL | {"horizon": 4}) == first
    first.write_text(edited := first.read_text().replace("4\n", "6\n"))
    assert write_study_file(tmp_path, "mine", MINIMAL) != first
    assert first.read_text() == edited

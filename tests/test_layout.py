"""Imports point one way."""

import ast

from support import ROOT

PACKAGE = ROOT / "src/konjunktur"
# A module may import from its own entry and from those before it.
ORDER = """
    errors arrays filters schema notes calendar gaps history forecasts forecast_tables hierarchy
    covariates suspects panel paths runtime timeseries models study sources methods evaluation
    editions report result api pipelines project settings pipeline_registry commands __main__
    __init__
""".split()  # noqa: SIM905


def imports():
    for path in PACKAGE.rglob("*.py"):
        entry = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((entry, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((entry, alias.name) for alias in node.names)


def test_imports_point_one_way():
    inner = {
        (entry, name.split(".")[1]) for entry, name in imports() if name.startswith("konjunktur.")
    }
    pairs = [(entry, target) for entry, target in inner if target != "__version__"]
    assert [pair for pair in pairs if ORDER.index(pair[1]) > ORDER.index(pair[0])] == []


def test_only_the_wiring_knows_kedro():
    knowing = {entry for entry, name in imports() if name.startswith("kedro")}
    assert knowing == {"pipelines", "project", "settings", "pipeline_registry"}

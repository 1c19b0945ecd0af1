"""The manual's commands and examples, as it gives them, on lighter studies and made-up files."""

import re
import shlex
import shutil
import sys

import pandas as pd
import pytest
import yaml
from support import KONJUNKTUR, MIRROR, ROOT, command, series_table, simulated, wide

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAMS = {"konjunktur": KONJUNKTUR, "kedro": [sys.executable, "-m", "kedro"]}
# The comparison reads the real Kreise, which is enough.
MADE_UP = "de_kreise", "before_the_scored_origins"
DOWNLOADING = re.compile("de_kreise_comparison|us_states|us_spf|us_inflation")


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def commands():
    """Each once, in the manual's order. Servers, installers and live runs have their own tests."""
    lines = [
        line for page in PAGES for block in blocks(page, "bash") for line in block.splitlines()
    ]
    parts = (
        shlex.join(shlex.split(part, comments=True)) for line in lines for part in line.split("&&")
    )
    wanted = "konjunktur ", "kedro run"
    offline = (part for part in parts if "--env live" not in part)
    return list(dict.fromkeys(part for part in offline if part.startswith(wanted)))


@pytest.fixture(scope="module")
def folder(project):
    (project / "benchmarks").mkdir()
    shutil.copy(next(ROOT.glob("benchmarks/study_*.yml")), project / "benchmarks")
    for path in [*project.glob("conf/base/study_*.yml"), *project.glob("benchmarks/*.yml")]:
        [(name, study)] = yaml.safe_load(path.read_bytes()).items()
        light = {
            "models": {"naive": {}, "pooled": {}},
            "backtest": {"origins": 2, "start": "2100-01"},
        }
        light |= {"clusterings": {}, "reconcile": {}, "ensemble": {}, "compute": {"workers": 1}}
        if name != "us_spf":
            study["data"]["start"] = "2007-01" if name == "us_industries" else "2018-06"
            light |= {"covariates": {}, "map": None}
        if name in MADE_UP:
            light |= {"data": {"file": "kreise.csv"}, "report": {}}
        path.write_text(yaml.safe_dump({name: study | light}))

    values = wide(simulated(3, 44))
    for name in ("rates.csv", "my_file.csv"):
        values.to_csv(project / name)
    values.to_excel(project / "rates.xlsx")
    kreise = values.set_axis(["01001", "01002", "09162"])
    kreise.to_csv(project / "kreise.csv", index_label="id")
    kreise.to_excel(project / "newer.xlsx", index_label="id")
    series_table(values.index).to_csv(project / "regions.csv", index=False)
    long = values.stack().rename_axis(["geo", "TIME_PERIOD"]).rename("OBS_VALUE").reset_index()
    kinds = pd.DataFrame({"s_adj": ["Unadjusted data", "Trend"], "unit": "Percentage of the force"})
    long.merge(kinds, how="cross").to_csv(project / "eurostat.csv", index=False)
    (project / "path/to").mkdir(parents=True)
    (project / "path/to/study_mine.yml").write_text(blocks(ROOT / "docs/studies.md", "yaml")[0])
    return project


@pytest.mark.parametrize("line", commands())
def test_a_command_runs(folder, line):
    if DOWNLOADING.search(line) and not MIRROR.is_dir():
        pytest.skip(f"no public data in {MIRROR}")
    program, *arguments = shlex.split(line)
    run = command(folder, *arguments, program=PROGRAMS[program])
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.stem)
def test_a_pages_examples_run(folder, page):
    script = "\n".join(blocks(page, "python")).replace("(rates, ", "(rates[-40:], ")
    run = command(folder, program=[sys.executable, "-c", script])
    assert (run.returncode, run.stderr) == (0, "")

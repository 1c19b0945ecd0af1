import json
import shutil

import pytest
from reports import FORMULA, NAMES, SCRIPT, square
from support import Output, series_table, simulated, wide

import konjunktur


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The second edition of a study with all that a report can show, by language."""
    folder = tmp_path_factory.mktemp("report")
    values = wide(simulated(len(NAMES) + 1, 69)).set_axis([*NAMES, "09999"]).rename_axis("id")
    values.iloc[-1, 30:] = float("nan")
    values.iloc[3, 40] = 999
    series = series_table(values.index).rename(columns={"weight": "labour_force", "region": "land"})
    series["labour_force"] *= 1000
    series[["name", "official_type"]] = [*NAMES.values(), ("Altkreis", "Landkreis")]
    series["land"] = series["land"].replace({"R0": "<b>R0</b>", "R1": FORMULA})
    shapes = [
        square(key, 6 + number % 4, 50 + number // 4, 1)
        for number, key in enumerate([*NAMES, 77][1:])
    ]
    shapes.append(square(next(iter(NAMES)), 7.5, 51.5, 0.03))
    (folder / "map.json").write_text(json.dumps({"type": "FeatureCollection", "features": shapes}))
    lead = values.mean().diff().shift(-2).dropna().rename("lead")
    settings = {
        "series": series,
        "level": "kreis",
        "parents": ["land"],
        "models": ["naive", "seasonal_step", "sarima"],
        "origins": 12,
        "map": {"file": folder / "map.json"},
        "covariates": {"orders": lead},
        "clusterings": {"moves": {"method": "comovement", "k": 2}},
        "judgement": [{"id": "06531", "from": "2017-11", "add": 0.5, "reason": SCRIPT}],
        "scenarios": {FORMULA: [{"id": "total", "period": "2017-12", "value": 9.5}]},
        "compute": {"workers": 1},
        "progress": False,
    }
    earlier = values.iloc[:, :-1].copy()
    earlier.iloc[4, -1] += 0.1
    konjunktur.forecast(earlier.reset_index(), horizon=4, **settings).save(folder / "en")
    shutil.copytree(folder / "en", folder / "de")
    for language in ("en", "de"):
        report = {"title": SCRIPT, "unit": "%", "language": language}
        konjunktur.forecast(values.reset_index(), report=report, **settings).save(folder / language)
    return {language: Output(folder / language) for language in ("en", "de")}


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=path))
        launched.close()


@pytest.fixture(scope="module")
def visit(browser):
    """Opens a report offline. Any error, or request beyond the file, fails the module."""
    problems = []

    def open_report(folder, **device):
        page = browser.new_context(offline=True, **device).new_page()
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
        page.goto((folder / "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_report
    assert problems == []

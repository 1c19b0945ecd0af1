import json
import shutil

import openpyxl
import pytest
from support import quarterly, run_study, series_table, simulated, wide

SCRIPT, FORMULA = "</script><script>window.hacked=1</script><img src=x>", "=SUM(A1)"


def square(key, x):
    ring = [[x, 50], [x + 1, 50], [x + 1, 51], [x, 51], [x, 50]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": {"label": "?", "code": key}, "geometry": geometry}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    values = wide(simulated(9, 60))
    series = series_table(values.index)
    series.loc[:2, "name"] = [SCRIPT, FORMULA, "Münster"]
    series["region"] = series["region"].replace({"R0": "<b>R0</b>", "R1": FORMULA})
    shapes = [square(key, key) for key in (*range(1, 9), 77)]
    (folder / "map.json").write_text(json.dumps({"type": "FeatureCollection", "features": shapes}))
    return run_study(
        folder,
        values,
        series,
        map={"file": "map.json"},
        clusterings={"moves": {"method": "comovement", "k": 2}},
        report={"title": SCRIPT, "unit": "%"},
    )


@pytest.fixture(scope="module")
def page(result):
    browser_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser_path:
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_context(offline=True).new_page()
        page.problems = []
        page.on("console", lambda line: line.type == "error" and page.problems.append(line.text))
        page.on("pageerror", lambda error: page.problems.append(str(error)))
        page.on("request", lambda r: r.url.startswith("file:") or page.problems.append(r.url))
        page.goto((result.folder / "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        yield page
        browser.close()
    assert page.problems == []


def test_a_search_and_a_click_show_the_numbers_of_the_csv(page, result):
    def shown():
        return page.locator("#picked-table tbody td:nth-child(2)").all_inner_texts()

    def expected(key):
        return [f"{value:.2f}" for value in result.forecasts.query("id == @key")["forecast"]]

    page.click("#search")
    page.keyboard.type("munsx")
    page.keyboard.press("Backspace")
    assert page.input_value("#search") == "muns"
    page.keyboard.press("Enter")
    assert page.inner_text("#picked") == "Münster"
    assert shown() == expected("003")
    page.click("#map path[data-node='4']")
    assert shown() == expected("005")
    assert page.inner_text(".big") == expected("total")[0] + "%"
    assert page.problems == []


def test_rankings_sort(page, result):
    first = result.forecasts.query("level == 'series' and horizon == 1").sort_values("forecast")
    top = page.locator("#ranking tbody tr:first-child button")
    assert top.inner_text() == first["name"].iloc[-1].lstrip("'")
    page.click("#ranking th >> text=Forecast")
    assert top.inner_text() == first["name"].iloc[0].lstrip("'")


def test_names_stay_text_on_the_page(page):
    page.click("#map path[data-node='0']")
    assert page.inner_text("#picked") == page.inner_text("h1") == SCRIPT
    legend = page.locator("#picked-chart .legendtext").all_text_contents()
    assert legend[:2] == [SCRIPT, "<b>R0</b>"]
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_quarters_and_crossed_groupings_on_the_page(page, tmp_path):
    values = wide(quarterly(simulated(6, 120)), "2012Q1", "Q")
    series = series_table(values.index).assign(sex=["female", "male"] * 3)
    result = run_study(tmp_path, values, series, data={"parents": ["region", "sex"]})
    other = page.context.new_page()
    other.goto((result.folder / "report.html").as_uri())
    other.wait_for_selector("body[data-ready]")
    for typed, beside in (("Place 002", ["R0", "male"]), ("R1", [])):
        other.click("#search", click_count=3)
        other.keyboard.type(f"{typed}\n")
        legend = other.locator("#picked-chart .legendtext").all_text_contents()
        assert legend[:-2] == [typed, *beside, "Total"]
    first = result.forecasts.query("id == 'R1'")["forecast"].iloc[0]
    assert other.locator("#picked-table td").all_inner_texts()[:2] == ["Q1 2022", f"{first:.2f}"]
    assert "month" not in other.inner_text("main").lower()


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_names_and_ids_stay_text_in_spreadsheets(result):
    book = openpyxl.load_workbook(result.folder / "forecasts.xlsx")
    assert book.sheetnames == [
        "total",
        "region",
        "series",
        "rankings",
        "groups",
        "accuracy",
        "notes",
    ]
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}
    first = [cell.value for cell in book["series"][2]]
    assert first[:5] == [
        "001",
        SCRIPT,
        "2017-01",
        1,
        pytest.approx(result.forecasts["forecast"][0]),
    ]
    assert not result.forecasts[["id", "name"]].stack().str.startswith("=").any()


def test_shapes_and_series_that_do_not_match_are_listed(result):
    assert {note["id"] for note in result.manifest["unmatched"]} == {"77", "009"}

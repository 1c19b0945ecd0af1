"""The page in a browser, with real keys and taps, and the workbook, against the published files."""

import re

import openpyxl
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from reports import FORMULA, NAMES, SCRIPT
from support import quarterly, series_table, simulated, wide

import konjunktur

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
QUICK = {"models": ["naive", "seasonal_step"], "origins": 3, "progress": False}


@pytest.fixture(scope="module")
def result(published):
    return published["en"]


@pytest.fixture(scope="module")
def desktop(visit, result):
    return visit(result.folder)


@pytest.fixture
def page(desktop):
    desktop.evaluate("location.hash = ''")
    return desktop


@pytest.fixture(scope="module")
def phone(visit, result):
    return visit(result.folder, **PHONE)


def find(page, text):
    page.click("#search", click_count=3)
    page.keyboard.type(text)


def column(page, table, number):
    return page.locator(f"{table} tbody td:nth-child({number})").all_inner_texts()


def printed(values, pattern=".2f"):
    return [re.sub(r"^[+-](?=0\.00$)", "", format(v, pattern)).replace("-", "−") for v in values]


def csv(result, name):
    return pd.read_csv(result.folder / f"{name}.csv", dtype={"id": str})


def changes(result, horizon):
    """Each Kreis's forecast beside its last values."""
    last = csv(result, "history").groupby("id").last()
    table = result.forecasts.query("level == 'kreis' and horizon == @horizon").set_index("id")
    return table.assign(
        name=table["name"].str.removeprefix("'"),
        change=table["forecast"] - last["value"],
        trend=table["adjusted"] - last["adjusted"],
    )


def test_the_first_screen_answers_in_words(page, result):
    text, total = page.inner_text("#headline"), result.forecasts.query("id == 'total'")
    year = csv(result, "periods").query("id == 'total' and period == '2017'").iloc[0]
    scored = csv(result, "scorecard").query("id == 'total'").iloc[0]
    assert page.inner_text(".verdict").startswith("Unemployment ")
    for fact in (
        f"{total['forecast'].iloc[0]:.2f}% {total['count'].iloc[0]:,.0f} persons",
        f"to {total['adjusted'].iloc[2]:.2f}% in December 2017",
        f"a rise by then is {total['p_rise'].iloc[2]:.0%}",
        f"2017 is forecast to average {year['forecast']:.2f}%",
        f"forecast {scored['forecast']:.2f}% for September 2017. The outcome is "
        f"{scored['actual']:.2f}%",
        "Left out: Altkreis (09999)",
    ):
        assert fact in text
    assert page.locator("#last-edition").bounding_box()["y"] < page.viewport_size["height"]


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("Muenchen", "09162"),
        ("Landkreis München", "09184"),
        ("Giessen", "06531"),
        ("baden baden", "08211"),
        ("9162", "09162"),
        ("Mainz", "07315"),
        ("Kassel", "06611"),
        ("Kreis Kassel", "06633"),
    ],
)
def test_a_search_finds_what_people_type(page, result, typed, key):
    find(page, typed + "\n")
    name, kind = NAMES[key]
    assert page.inner_text("#picked") == page.inner_text("#diagnosed") == name
    assert page.inner_text("#picked-kind").startswith(f"{kind} {key}")
    rows = result.forecasts.query("id == @key")
    assert column(page, "#picked-table", 2) == printed(rows["forecast"])
    assert column(page, "#picked-table", 6) == printed(rows["count"], ",.0f")


def test_the_search_is_a_combobox(page):
    def state():
        box = page.get_by_role("combobox", name="Find")
        active = box.get_attribute("aria-activedescendant")
        assert page.evaluate("document.activeElement.id") == "search"
        return box.get_attribute("aria-expanded"), active and page.inner_text(f"#{active} small")[
            :15
        ]

    find(page, "kassx")
    assert page.inner_text("#no-match") == "Nothing has that name."
    for key, expected in (
        ("Backspace", ("true", "Kreisfreie Stad")),
        ("ArrowDown", ("true", "Landkreis 06633")),
        ("Escape", ("false", None)),
        ("ArrowDown", ("true", "Kreisfreie Stad")),
        ("ArrowUp", ("true", "Landkreis 06633")),
        ("Enter", ("false", None)),
    ):
        page.keyboard.press(key)
        assert state() == expected
    assert page.inner_text("#picked") == "Kassel"
    find(page, "mainz")
    page.get_by_role("option", name="Mainz-Bingen").click()
    assert (state(), page.inner_text("#picked")) == (("false", None), "Mainz-Bingen")
    find(page, "mainz")
    page.click("#picked-note")
    assert page.locator("#matches").is_hidden()


def test_the_address_holds_the_state(page, result):
    find(page, "Gießen\n")
    page.select_option("#choose-month", "2017-10")
    page.select_option("#choose-month", "2017-11")
    page.click("nav >> text=Accuracy")
    page.go_back()
    for _ in range(2):
        page.wait_for_function("document.getElementById('choose-month').value === '2017-10'")
        assert page.inner_text("#picked") == "Gießen"
        expected = changes(result, 1).sort_values("trend", ascending=False)["forecast"]
        assert column(page, "#ranking", 3) == printed(expected)
        page.reload()
        page.wait_for_selector("body[data-ready]")


def test_rankings_round_last_and_rank_within_a_land(page, result):
    table = changes(result, 3).sort_values("change", ascending=False)
    page.click("#sort-change")
    assert page.locator("#ranking a").all_inner_texts() == list(table["name"])
    assert column(page, "#ranking", 6) == printed(table["change"], "+.2f")
    cells = result.backtest.query("model == 'ensemble'")
    errors = (cells["forecast"] - cells["actual"]).abs().groupby(cells["id"]).mean()
    assert column(page, "#ranking", 8) == printed(errors[table.index])
    assert page.inner_text("#sort-past_error") == "Past miss, 1 to 3 months ahead"
    page.keyboard.press("Enter")
    page.select_option("#choose-within", label="R2")
    inside = table[table.index >= "08211"][::-1]
    assert page.locator("#ranking a").all_inner_texts() == list(inside["name"])


def test_the_watch_list_leaves_the_season_out(page, result):
    rising = changes(result, 3).query("p_rise > 0.5").nlargest(8, "trend")
    assert page.locator("#rising a").all_inner_texts() == list(rising["name"])
    page.click("#rising a >> nth=0")
    assert page.inner_text("#picked") == "Gießen"


def test_the_legend_gives_each_colours_true_limits(page, result):
    page.select_option("#choose-show", "forecast")
    fills = page.eval_on_selector_all(
        "#map g path", "all => all.map(p => [+p.dataset.node, getComputedStyle(p).fill])"
    )
    colours = page.eval_on_selector_all("#legend i", "all => all.map(i => i.style.background)")
    values = changes(result, 3)["forecast"].round(2).groupby([fill for _, fill in sorted(fills)])
    for colour, text in zip(colours, page.locator("#legend li").all_inner_texts(), strict=True):
        held, limits = values.get_group(colour), re.findall(r"\d+\.\d+", text)
        assert (float(limits[0]), float(limits[-1])) == (held.min(), held.max())
    assert len(colours) == values.ngroups


def test_a_tooltip_has_one_month_and_its_intervals(page, result):
    find(page, "Gießen\n")
    row = result.forecasts.query("id == '06531'").iloc[-1]
    box = page.locator("#picked-chart .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + 50, steps=3)
    page.wait_for_selector("#picked-chart .hovertext:has-text('Forecast')")
    text = " ".join(page.locator("#picked-chart .hovertext").all_text_contents())
    assert re.findall(r"[A-Z][a-z]+ 20\d\d", text) == ["December 2017"]
    assert f"80% interval: {row['lo_80']:.2f} to {row['hi_80']:.2f}" in text


def test_a_region_shows_its_scenarios_its_changes_and_its_past(page, result):
    find(page, "Gießen\n")
    scenarios, moved = (
        csv(result, name).query("id == '06531'") for name in ("scenarios", "changes")
    )
    for number, (_, rows) in enumerate(scenarios.groupby("scenario", sort=False), start=3):
        assert column(page, "#picked-scenarios", number)[:3] == printed(rows["forecast"])
    assert column(page, "#picked-changes", 5) == printed(moved["from_new_data"], "+.2f")
    traces = page.evaluate("Object.fromEntries(byId('past-chart').data.map(t => [t.name, t.y]))")
    past = result.backtest.query("model == 'ensemble' and id == '06531' and horizon == 3")
    assert printed(traces["3 months ahead"][-12:]) == printed(past["forecast"])
    [edition] = csv(result, "scorecard").query("id == '06531'")["forecast"]
    assert traces["Published, 1 month ahead"][-2:] == [None, round(edition, 2)]
    assert "Kreisfreie Stadt Kassel\tAugust 2017" in page.inner_text("#since")


def test_a_region_prints_on_one_page(page):
    find(page, "Gießen\n")
    page.click("text=Print view")
    assert page.locator("#rankings").is_hidden()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1
    page.click("text=Back to the report")
    assert page.locator("#rankings").is_visible()


def test_names_stay_text_and_words_are_plain(page):
    page.click("#map path[data-node='1']")
    assert page.inner_text("#picked") == page.inner_text("h1") == SCRIPT
    legend = page.locator("#picked-chart .legendtext").all_text_contents()
    assert legend[:2] + legend[4:5] == [SCRIPT, "<b>R0</b>", FORMULA]
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
    text = page.inner_text("main")
    assert not re.search(r"\d series|Total total|undefined|NaN|\bnan\b|\{", text)
    assert re.search(r"Orders leads: .* up to \d months .*p-value < 0.01", text)
    assert "It is strongly seasonal." in text


def test_on_a_phone_a_small_kreis_can_be_tapped_and_answers_on_screen(phone):
    assert phone.evaluate("document.documentElement.scrollWidth") == 375
    phone.evaluate("byId('map').scrollIntoView({block: 'end'})")
    box = phone.locator("#map path[data-node='0']").bounding_box()
    assert box["width"] < 5
    phone.touchscreen.tap(box["x"] + 6, box["y"] + 2)
    assert phone.inner_text("#readout a") == "Flensburg, Stadt"
    answer = phone.locator("#readout").bounding_box()
    assert 0 < answer["y"] < answer["y"] + answer["height"] <= 667.5
    phone.tap("#search")
    phone.keyboard.type("giess")
    phone.get_by_role("option", name="Gießen").tap()
    assert 0 < phone.locator("#picked").bounding_box()["y"] < 300


@pytest.mark.parametrize("device", ["page", "phone"])
def test_axe_finds_nothing_serious(device, request):
    found = Axe().run(request.getfixturevalue(device)).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []


def test_the_german_page_has_german_words_numbers_and_months(visit, published):
    page, total = visit(published["de"].folder), published["de"].forecasts.query("id == 'total'")
    assert page.inner_text(".big") == f"{total['forecast'].iloc[0]:.2f}\xa0%".replace(".", ",")
    assert column(page, "#picked-table", 1) == ["Oktober 2017", "November 2017", "Dezember 2017"]
    assert column(page, "#picked-table", 6)[0] == f"{total['count'].iloc[0]:,.0f}".replace(",", ".")
    text = page.inner_text("main")
    assert re.findall(r"\b(?:the|and|of|is|to|ahead|months?|October|May)\b|\d\.\d\d\b", text) == []


def test_quarters_and_crossed_groupings(visit, tmp_path):
    values = wide(quarterly(simulated(6, 120)), "2012Q1", "Q")
    series = series_table(values.index).assign(sex=["female", "male"] * 3)
    result = konjunktur.forecast(values.T, series=series, parents=["region", "sex"], **QUICK)
    page = visit(result.save(tmp_path))
    for typed, beside in (("Place 002", ["R0", "male"]), ("R1", [])):
        find(page, f"{typed}\n")
        legend = page.locator("#picked-chart .legendtext").all_text_contents()
        assert legend[:-2] == [typed, *beside, "Total"]
    first = result.forecasts.query("id == 'R1'")["forecast"].iloc[0]
    assert page.locator("#picked-table td").all_inner_texts()[:2] == ["Q1 2022", f"{first:.2f}"]
    assert "month" not in page.inner_text("body").lower()


def test_without_a_total_no_series_is_the_headline(visit, tmp_path):
    result = konjunktur.forecast(wide(simulated(4, 48)).T, **QUICK)
    page, rising = (
        visit(result.save(tmp_path)),
        (result.forecasts.query("horizon == 3")["p_rise"] > 0.5).sum(),
    )
    assert (
        page.inner_text(".verdict") == f"{rising} of the 4 series are more likely than not to rise"
    )
    assert column(page, "#headline", 1) == ["001", "002", "003", "004"]


def test_the_workbook_has_the_files_numbers_and_keeps_text_as_text(result):
    book = openpyxl.load_workbook(result.folder / "forecasts.xlsx")
    assert book.sheetnames[:7] == [
        "total",
        "land",
        "kreis",
        "rankings",
        "groups",
        "accuracy",
        "notes",
    ]
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}
    assert not result.forecasts[["id", "name"]].stack().str.startswith("=").any()

    sheets = pd.read_excel(
        result.folder / "forecasts.xlsx", sheet_name=None, engine="calamine", dtype={"ID": str}
    )
    history, rows = (
        csv(result, "history").query("id == '01002'"),
        result.forecasts.query("id == '01002'"),
    )
    for sheet, past, coming in (("overview", "value", "forecast"), ("persons", "count", "count")):
        across = sheets[sheet].set_index("ID").loc["01002"]
        assert list(across.index[2:]) == [*history["month"][-24:], *rows["month"]]
        assert list(across) == pytest.approx(["kreis", SCRIPT, *history[past][-24:], *rows[coming]])
    for name in ("periods", "scorecard", "scenarios", "changes"):
        assert list(sheets[name]["Forecast"]) == pytest.approx(list(csv(result, name)["forecast"]))
    assert sheets["scenario periods"].groupby("Scenario")["Count"].count().nunique() == 1
    assert sheets["judgement"]["Reason"][0] == SCRIPT


def test_the_german_workbook_has_no_english_heading(published):
    english, german = (
        pd.read_excel(published[each].folder / "forecasts.xlsx", sheet_name=None, engine="calamine")
        for each in ("en", "de")
    )
    same = {
        a
        for one, other in zip(english.values(), german.values(), strict=True)
        for a, b in zip(one, other, strict=True)
        if a == b
    }
    assert same == {"Name", "Land", "MAE", "SD", "RMSE", "MAPE", "MASE", "CRPS"}
    assert not english.keys() & german.keys()
    assert german["Übersicht"].columns[-1] == german["Kreis"]["Monat"][2] == "Dezember 2017"


def test_shapes_and_series_that_do_not_match_are_listed(result):
    assert {note["id"] for note in result.manifest["unmatched"]} == {"77"}

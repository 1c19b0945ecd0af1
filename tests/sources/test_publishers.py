"""Made-up files in the forms that statistical offices use."""

import gzip
import io
import re
import shlex
import sys
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from click.testing import CliRunner
from support import ROOT, command

import konjunktur
from konjunktur.calendar import MONTHLY
from konjunktur.commands import main
from konjunktur.errors import UserError
from konjunktur.sources.reader import read_monthly
from konjunktur.study.inputs import Source

CASES = ROOT / "tests/cases/files"
OPTIONS = {
    "packed_key": {"where": {"sex": "T"}},
    "stacked_header": {"value_column": "Rate"},
    "thousands_in_comma_csv": {"where": {"UNIT": "Tausend"}},
    "year_once_region_blocks": {"value_column": "Rate"},
}
FILES = {path.stem: path for path in sorted(CASES.iterdir()) if "expected" not in path.name}
# Every form below holds these, from November 2020 on.
VALUES = {"A": [5.1, 5.2, 5.4, 5.3], "B": [7.5, 7.7, 7.6, 7.9]}
FORMS = {
    "a value and a flag under each date": """
        TIME,2020-11,,2020-12,,2021-01,,2021-02,
        GEO (Labels),,,,,,,,
        A,5.1,,5.2,b,5.4,,5.3,p
        B,7.5,,7.7,,7.6,,7.9,
        Special value
        :,not available""",
    "years over months, with the annual average between": """
        ;2020;;;2021;
        ;November;Dezember;Jahresdurchschnitt;Januar;Februar
        A;5,1;5,2;5,0;5,4;5,3
        B;7,5;7,7;7,0;7,6;7,9""",
    "a date written once for its rows": """
        month,region,rate
        2020-11,A,5.1
        ,B,7.5
        2020-12,A,5.2
        ,B,7.7
        2021-01,A,5.4
        ,B,7.6
        2021-02,A,5.3
        ,B,7.9""",
    "an id written once": """
        region,month,rate
        A,2020-11,5.1
        ,2020-12,5.2
        ,2021-01,5.4
        ,2021-02,5.3
        B,2020-11,7.5
        ,2020-12,7.7
        ,2021-01,7.6
        ,2021-02,7.9""",
    "the year in the first month's cell": """
        ,A,B
        2020 Nov,5.1,7.5
        Dec,5.2,7.7
        2021 Jan,5.4,7.6
        Feb,5.3,7.9""",
    "the year in a row of its own": """
        Periodo;A;B
        2020;5,0;7,0
        Novembre;5,1;7,5
        Dicembre;5,2;7,7
        2021;;
        Gennaio;5,4;7,6
        Febbraio;5,3;7,9""",
    "blocks side by side, each with its dates": """
        Date,A,,Date,B
        2020-11,5.1,,2021-02,7.9
        2020-12,5.2,,2021-01,7.6
        2021-01,5.4,,2020-12,7.7
        2021-02,5.3,,2020-11,7.5""",
    "blocks one below the other": """
        id,2020-10,2020-11,2020-12
        A,,5.1,5.2
        B,,7.5,7.7

        id,2021-01,2021-02,2021-03
        A,5.4,5.3,
        B,7.6,7.9,""",
    "a calendar for each region": """
        Region,Year,Jan,Feb,Nov,Dec,Annual
        A,2020,,,5.1,5.2,5.0
        ,2021,5.4,5.3,,,
        B,2020,,,7.5,7.7,7.0
        ,2021,7.6,7.9,,,""",
    "codes beside labels, and a month among the attributes": """
        statistics_code;time_code;time;1_variable_attribute_code;1_variable_attribute_label;2_variable_attribute_label;value;value_unit
        13211;JAHR;2020;MONAT11;November;A;5,1;%
        13211;JAHR;2020;MONAT12;Dezember;A;5,2;%
        13211;JAHR;2021;MONAT01;Januar;A;5,4;%
        13211;JAHR;2021;MONAT02;Februar;A;5,3;%
        13211;JAHR;2020;MONAT11;November;B;7,5;%
        13211;JAHR;2020;MONAT12;Dezember;B;7,7;%
        13211;JAHR;2021;MONAT01;Januar;B;7,6;%
        13211;JAHR;2021;MONAT02;Februar;B;7,9;%""",
    "flags in columns, and attributes in rows": """
        ,A,A_FLAGS,B,B_FLAGS
        ,First rate,,Second rate,
        unit,Percent,,Percent,
        last update,2021-03-02 09:55,,2021-03-02 09:55,
        2020-11,5.1,,7.5,
        2020-12,5.2,,7.7,
        2021-01,5.4,,7.6,
        2021-02,5.3,Provisional value,7.9,""",
    "months, quarters and years of one column": """
        Perioden;A;B
        2020MM11;5.1;7.5
        2020MM12;5.2;7.7
        2020KW04;5.0;7.0
        2020JJ00;5.0;7.0
        2021MM01;5.4;7.6
        2021MM02;5.3;7.9""",
    "blocks side by side, under their titles": """
        A,,,,B,,
        Year,Month,Rate,,Year,Month,Rate
        2020,11,5.1,,2021,2,7.9
        2020,12,5.2,,2021,1,7.6
        2021,1,5.4,,2020,12,7.7
        2021,2,5.3,,2020,11,7.5""",
    "a second header, in another order": """
        date,A,B
        2020-11,5.1,7.5
        2020-12,5.2,7.7
        date,B,A
        2021-01,7.6,5.4
        2021-02,7.9,5.3""",
    "a block a year": """
        2020,Oct,Nov,Dec
        A,,5.1,5.2
        B,,7.5,7.7

        2021,Jan,Feb,Mar
        A,5.4,5.3,[x]
        B,7.6,7.9,(n)""",
    "averages of three months, with grades and names": """
        id,name,Sep-Nov 2020,Oct-Dec 2020,Nov-Jan 2021,Dec-Feb 2021,Jan-Dec 2020
        A,First,5.1E,5.2E,5.4E,5.3E,5.0
        B,Second,7.5,7.7,7.6,7.9,7.0""",
    "the index of a filtered frame": """
        ,date,A,B
        3,2020-11,5.1,7.5
        7,2020-12,5.2,7.7
        8,2021-01,5.4,7.6
        12,2021-02,5.3,7.9""",
    "the month in a column's name": """
        key,rate_2020_11,rate_2020_12,rate_2021_01,rate_2021_02
        A,5.1,5.2,5.4,5.3
        B,7.5,7.7,7.6,7.9""",
}


def read(content, **options):
    if isinstance(content, str):
        content = re.sub(r"(?m)^ +", "", content).strip("\n").encode()
    return read_monthly("my.csv", content, Source(file="my.csv", **options))


def cells(monthly):
    values = monthly.values.set_axis(MONTHLY.texts(monthly.values.columns), axis=1)
    return values.stack().dropna().to_dict()


def assert_usual(monthly):
    assert monthly.values.columns[0] == MONTHLY.parse("2020-11")
    assert monthly.values.dropna(how="all").T.to_dict("list") == VALUES


@pytest.mark.parametrize("case", FILES)
def test_a_case_equals_its_twin(case):
    twin = pd.read_csv(CASES / f"{case}.expected.csv", dtype={"id": str})
    found = read(FILES[case].read_bytes(), **OPTIONS.get(case, {}))
    assert cells(found) == twin.set_index(["id", "date"])["value"].to_dict()


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_read(form):
    assert_usual(read(FORMS[form]))


@pytest.mark.parametrize(
    ("case", "options", "ids"),
    [
        ("repeated_month_blocks", {"where": {"Gender": "Women"}}, ["Mining", "Trade"]),
        ("years_by_months_by_sex", {"where": {"Geschlecht": "weib"}}, ["series"]),
        ("year_once_region_blocks", {"where": {"Area": "Bord"}}, ["Count", "Rate"]),
        ("row_label_once", {"where": {"Characteristics": "Employment"}}, ["Employment"]),
        ("packed_key", {"id_column": "geo,sex", "where": {"geo": "AV"}}, ["AV / F", "AV / T"]),
    ],
)
def test_any_label_can_be_named(case, options, ids):
    assert list(read(FILES[case].read_bytes(), **options).values.index) == ids


def test_titles_and_columns_of_words_are_names():
    assert read(FILES["mixed_frequency_one_series"].read_bytes()).names == {
        "ZZ9Q": "Invented rate: %"
    }
    assert read(FILES["unit_as_id"].read_bytes()).names == {
        "ZZZ.M.AV.RATE": "Avalon; invented rate"
    }
    assert read(FILES["stacked_header"].read_bytes(), value_column="Rate").names["92"] == "Borduria"


@pytest.mark.parametrize(
    "content",
    [
        *(FILES[case].read_bytes() for case in OPTIONS),
        b",2020-11,,2020-12,,2021-01,\n,Count,Rate,Count,Rate,Count,Rate\nA,51,5.1,52,5.2,54,5.4",
        b"id,date,unit,rate,size\n"
        + b"".join(
            b"A,2021-0%d,%s,%d.5,%d\n" % (m, u, m + len(u), 9 * m * len(u))
            for m in (1, 2, 3)
            for u in (b"$ cost", b"per cent")
        ),
    ],
    ids=[*OPTIONS, "two measures under each date", "two measures and two units"],
)
def test_the_options_in_a_message_can_be_pasted(content, tmp_path):
    (path := tmp_path / "my file.csv").write_bytes(content)
    options, run = [], CliRunner().invoke(main, ["inspect", str(path)])
    assert run.exit_code == 1
    while run.exit_code and len(options) < 6:
        options += shlex.split(re.search(r"--(where|value-column) [\"'].*", run.output)[0])
        run = CliRunner().invoke(main, ["inspect", str(path), *options])
    assert run.exit_code == 0
    assert not any(option.startswith("size=") for option in options)
    assert sorted(shlex.split(run.output.splitlines()[-1])) == sorted(
        ["konjunktur", "forecast", str(path), *options]
    )


def test_inspect_shows_what_would_be_read():
    output = " ".join(
        CliRunner().invoke(main, ["inspect", str(FILES["mixed_frequency_long"])]).output.split()
    )
    for fact in (
        "3 series, monthly, 2019-01 to 2022-12",
        "CRP 2019-01 2022-12 5.6",
        "the annual values; the quarterly values",
    ):
        assert fact in output


def test_a_dash_is_zero_only_near_zero_and_within_the_series():
    rows = zip(
        ["-", 0.2, -0.1, "-", 0.1, 0.3, -0.2, 0.1],
        [7.1, 7.3, "-", 7.2, 7.0, 7.4, 7.2, 7.1],
        strict=True,
    )
    values = read(
        "date,change,rate\n" + "\n".join(f"2021-0{m},{a},{b}" for m, (a, b) in enumerate(rows, 1))
    ).values
    np.testing.assert_array_equal(
        values.iloc[:, [0, 2, 3]], [[np.nan, -0.1, 0], [7.1, np.nan, 7.2]]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Year,Apr,Jul,Oct,Dec,Jan,Mar\n2020,1,2,3,4,5,6\n2021,1,2,3,4,5,6", "as in a fiscal year"),
        ("Year,Janury,Feb,Mar,Apr\n2020,1,2,4,3\n2021,1,2,4,3", "heading 'Janury' is no month"),
        ("Year,Month,A\n,Dec,1\n2021,Jan,2\n,Feb,3\n,Mar,4", "no year stands with 'Dec'"),
        ("id,2021-01,2021-02,2021-03\nA,1,2,4\nB,1 est.,2 est.,4 est.", "series 'B', 2021-01"),
        ("date,A\n2020-Q1,1\n2020-Q2,2\n2020-09,3\n2020-Q4,4", "'2020-09' is the only month"),
    ],
    ids=lambda _: "",
)
def test_what_would_lose_or_shift_values_is_refused(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_quarters_may_be_numbered_and_a_coarser_series_is_named():
    numbered = "year,period,A\n" + "".join(f"{2020 + n // 4},{n % 4 + 1},{n}.5\n" for n in range(8))
    assert list(read(numbered).by_period("my.csv").iloc[0]) == [n + 0.5 for n in range(8)]
    mixed = "id,date,value\nA,2021-01,1\nA,2021-02,2\nA,2021-03,3\nNZ,2020-Q4,5\nNZ,2021-Q1,6"
    assert "the series NZ" in read(mixed).passed_over[-1]


def test_an_archive_of_one_table_is_read():
    table = re.sub(r"(?m)^ +", "", FORMS["an id written once"])
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("1410.csv", table)
        archive.writestr("1410_MetaData.csv", "Cube Title,Start\nRates,2020-11-01")
        archive.writestr("__MACOSX/._1410.csv", b"\0")
    assert_usual(read(buffer.getvalue()))
    assert_usual(read(gzip.compress(table.encode())))
    with pytest.raises(UserError, match="damaged"):
        read(gzip.compress(table.encode())[:-20])


def test_a_lone_date_far_from_the_rest_is_named():
    with pytest.raises(UserError, match=r"row 6: series 'A' has a value for 1921-03, far from all"):
        read(FORMS["the index of a filtered frame"] + "\n13,1921-03,5.5,")


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA")
def test_a_small_file_that_spans_a_huge_grid_is_refused_under_a_memory_cap(tmp_path):
    rows = "".join(f"s{row},2021-0{month},1\n" for row in range(99_000) for month in (1, 2, 3))
    (tmp_path / "lone.csv").write_text(f"id,date,value\n{rows}s1,1825-01,1")
    (tmp_path / "long.csv").write_text(
        f"id,date,value\n{rows}" + "".join(f"s1,1900-0{month},1\n" for month in (1, 2, 3))
    )
    (tmp_path / "wide.csv").write_text(f"id,date,value{',' * 16_000}\n{rows}")
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        (sheet := book.add_worksheet()).write_row(0, 0, ["id", "2021-01", "2021-02", "2021-03"])
        sheet.write(1_000_000, 16_000, "x")
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
from konjunktur import UserError
from konjunktur.commands import main
for name in sys.argv[1:]:
    try:
        main(["inspect", name], standalone_mode=False)
    except UserError as error:
        print(error)
"""
    run = command(
        tmp_path,
        "lone.csv",
        "long.csv",
        "wide.csv",
        "far.xlsx",
        program=[sys.executable, "-c", script],
    )
    expected = ["1825-01, far from", "limit of 50,000,000", "16,003 columns", "1,000,001 rows"]
    assert [part in line for part, line in zip(expected, run.stdout.splitlines(), strict=True)] == [
        True
    ] * 4


def forecast(data, **settings):
    return konjunktur.forecast(data, models=["naive"], origins=2, progress=False, **settings)


def test_a_series_that_is_months_ahead_is_forecast_with_the_rest():
    ends = forecast(FILES["one_series_ahead"]).forecasts.groupby("id")["month"].max()
    assert (len(ends), set(ends)) == (4, {"2023-03"})


def test_weights_and_counts_come_from_the_same_file():
    result = forecast(
        FILES["stacked_header"],
        value_column="Rate",
        weights={"value_column": "labor force"},
        counts={"value_column": "Unemployment"},
    )
    first = result.history.query("id == 'total'").iloc[0]
    unemployed = 26397 + 26564 + 26507
    assert first["value"] == pytest.approx(100 * unemployed / (507653 + 501223 + 500138))
    assert first["count"] == pytest.approx(unemployed)


def test_parents_and_a_fixed_weight_come_from_the_same_file():
    keys = pd.MultiIndex.from_product([["North", "South"], ["F", "M"]], names=["geo", "sex"])
    months = pd.period_range("2020-01", periods=8, freq="M").astype(str)
    table = pd.DataFrame(np.random.default_rng(0).uniform(4, 5, (4, 8)), keys, months)
    table.insert(0, "Persons", [10, 30, 20, 20])
    result = forecast(
        table, id_column="geo,sex", parents=["geo", "sex"], weights={"value_column": "Persons"}
    )
    last, rates = result.history.groupby("id")["value"].last(), table.iloc[:, -1].to_numpy()
    assert last["North"] == pytest.approx((rates[0] + 3 * rates[1]) / 4)
    assert last["F"] == pytest.approx((rates[0] + 2 * rates[2]) / 3)


def test_a_city_among_the_states_is_not_counted_twice():
    ids = [f"{code:02d}" for code in range(1, 12)] + ["01000"]
    table = pd.DataFrame(
        np.random.default_rng(0).integers(90, 99, (8, 12)),
        pd.period_range("2020-01", periods=8, freq="M"),
        ids,
    )
    result = forecast(table, aggregate="sum")
    assert result.history.query("id == 'total'")["value"].iloc[0] == table.iloc[0, :11].sum()
    assert '--accept "01000"' in result.attention[0]

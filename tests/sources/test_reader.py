import io
from datetime import date

import numpy as np
import pandas as pd
import pytest

from konjunktur.calendar import MONTHLY
from konjunktur.errors import UserError
from konjunktur.sources.files import Files
from konjunktur.sources.reader import read_monthly
from konjunktur.study.inputs import Source

MONTHS = ["2021-04", "2021-05", "2021-06"]
EXPECTED = pd.DataFrame([[1.5, 2.5, 3.5], [4.0, 5.0, 6.25]], ["01001", "Köln"], MONTHS)
DOWN = "date,01001,Köln\n2021-04,1.5,4\n2021-05,2.5,5\n2021-06,3.5,6.25\n"


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    values = read_monthly("my.csv", content, Source(file="my.csv", **options)).values
    return values.set_axis(MONTHLY.texts(values.columns), axis=1)


def one_series(cells, dates=None, delimiter=";", **options):
    dates = dates or pd.period_range("2021-01", periods=len(cells), freq="M").astype(str)
    rows = [f'{day}{delimiter}"{cell}"' for day, cell in zip(dates, cells, strict=True)]
    return read("\n".join([f"date{delimiter}rate", *rows]), **options).iloc[0]


def saved(table, kind):
    buffer = io.BytesIO()
    getattr(table, f"to_{kind}")(buffer)
    return buffer.getvalue()


def long_table(*columns):
    table = EXPECTED.stack().reset_index().set_axis(columns, axis=1)
    return table.assign(**{columns[1]: pd.to_datetime(table[columns[1]])})


@pytest.mark.parametrize(
    "content",
    [
        DOWN,
        DOWN.replace(",", "\t"),
        DOWN.replace(",", ";").replace(".", ",").encode("cp1252"),
        DOWN.replace("\n", "\r").encode("utf-8-sig"),
        DOWN.replace("\n", "\r\n\r\n").encode("utf-16"),
        "Rates, monthly\nAs of,01.07.2021\n\n" + DOWN.replace(",", " , ") + "\nSource: us, 2021\n",
        "DATE,01001,Köln\nUnit,%,%\n" + DOWN.split("\n", 1)[1],
        "Jahr;Monat;01001;Köln\n2021;April;1,5;4\n2021;Mai;2,5;5\n2021;Juni;3,5;6,25",
        "year,month,01001,Köln\n2021,4,1.5,4\n2021,5,2.5,5\n2021,6,3.5,6.25",
        ";2021;;\nKey;Apr;Mai;Jun\n01001;1,5;2,5;3,5\nKöln;4;5;6,25\n© us",
        "2021-04,2021-05,2021-06,id\n1.5,2.5,3.5,01001\n4,5,6.25,Köln\n",
        EXPECTED.to_csv(),
        long_table("id", "date", "value")
        .to_csv(index=False)
        .replace("01001,2021-06", "1001,2021-06"),
        long_table("unique_id", "ds", "y").to_csv(),
        long_table("Place", "When", "Rate").sample(frac=1, random_state=0).to_csv(index=False),
        saved(long_table("unique_id", "ds", "y"), "parquet"),
        saved(long_table("id", "date", "value"), "excel"),
        saved(EXPECTED.T, "parquet"),
        saved(EXPECTED.set_axis([date(2021, m, 1) for m in (4, 5, 6)], axis=1), "excel"),
    ],
    ids=lambda _: "",
)
def test_layouts_and_habits_give_the_same_panel(content):
    pd.testing.assert_frame_equal(read(content), EXPECTED, check_index_type=False)


@pytest.mark.parametrize(
    "form",
    [
        *(
            "2021-0{}",
            "2021-0{}-30",
            "01.0{}.2021",
            "{}/1/2021",
            "1/{}/2021",
            "2021M0{}",
            "20210{}",
        ),
        *("0{}/2021", "01.0{}.21", "2021-0{}-01T00:00:00Z", "20210{}01"),
        ["April 2021", "Mai 2021", "Juni 2021"],
        ["2021 April", "2021 MAY", "2021 jun"],
        ["2021-04", "2021-05 p", "June 2021 (p)"],
        ["Apr-21", "May-21", "Jun-21"],
        ["44287", "44317", "44348"],
    ],
    ids=str,
)
def test_dates(form):
    dates = form if isinstance(form, list) else [form.format(month) for month in (4, 5, 6)]
    assert one_series([1, 2, 3], dates).to_dict() == dict(zip(MONTHS, [1, 2, 3], strict=True))


def test_layouts_that_are_easily_mistaken():
    calendar = (
        "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec\n2020" + ",1" * 12 + "\n2021,2,3"
    )
    assert read(calendar).iloc[0, -3:].to_dict() == {"2020-12": 1, "2021-01": 2, "2021-02": 3}
    states = "date,CA,ID\n2021-01,7,3\n2021-02,8,3\n2021-03,8,4\n2021-04,9,4"
    assert list(read(states).index) == ["CA", "ID"]
    sales = read("Sales,Month,Year\n2001,1,2021\n2050,2,2021\n1990,3,2021")
    assert sales.loc["Sales"].to_dict() == {"2021-01": 2001, "2021-02": 2050, "2021-03": 1990}
    days = "".join(
        f"2021,{d.month},{d.day},{d.day}\n" for d in pd.date_range("2021-06", "2021-07-30")
    )
    assert read("year,month,day,value\n" + days).to_dict() == {"2021-06": {"value": 15.5}}


def test_day_against_month_is_asked_for_when_spacing_cannot_settle_it():
    dates = ["01/02/2021", "02/03/2021", "03/04/2021"]
    with pytest.raises(UserError, match="--day-first"):
        one_series([1, 2, 3], dates)
    assert one_series([1, 2, 3], dates, day_first=True).index[0] == "2021-02"


@pytest.mark.parametrize("mark", [".", "-", "–", "...", "x", ":", ": c", "#N/A", "NA", ""])
def test_missing_marks(mark):
    np.testing.assert_array_equal(one_series([1, mark, 3]), [1, np.nan, 3])


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["7.7 b", "7.8 p", "−1.5", "5 %"], ",", [7.7, 7.8, -1.5, 5]),
        (["1,234", "1,234,567", "12"], ",", [1234, 1234567, 12]),
        (["1,234", "2,345"], ",", [1234, 2345]),
        (["1.234", "1.234,5"], ";", [1234, 1234.5]),
        (["1.234", "987"], ";", [1234, 987]),
        (["1,234", "0,5"], ";", [1.234, 0.5]),
        (["1 234,5", "1\u00a0234", "1'234"], ";", [1234.5, 1234, 1234]),
        (["950", "1.120"], "\t", [950, 1120]),
        (["5", "5,101"], ";", [5, 5.101]),
        (["21.480", "21.620"], ",", [21.48, 21.62]),
    ],
)
def test_numbers(cells, delimiter, expected):
    assert list(one_series(cells, delimiter=delimiter)) == expected


def test_all_of_the_file_is_evidence_for_the_decimal_mark():
    beside = 'date,persons,rate\n01.2021,1.590,"5,3"\n02.2021,1.583,"5,1"\n03.2021,1.545,"5,1"'
    assert list(read(beside, value_column="persons").iloc[0]) == [1590, 1583, 1545]


def test_an_unclear_decimal_mark_is_asked_for():
    with pytest.raises(UserError, match=r"'1\.234'.*--decimal"):
        one_series(["1.234", "2.345"])
    assert list(one_series(["1.234", "2.345"], decimal=",")) == [1234, 2345]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DOWN.replace("2.5", "n/v"), "my.csv, row 3: series '01001', 2021-05: 'n/v' is neither"),
        ("id,date,value\na,2021-01,one\na,2021-02,2\na,2021-03,3", "row 2: series 'a'.*'one'"),
        (DOWN.replace("2021-05", "2021-55"), "row 3: '2021-55' is no month"),
        (DOWN.replace("2021-06", "2021-66"), "row 4: '2021-66' is no month"),
        (DOWN + "2021-06,9,6.25\n", "'01001' has different values for 2021-06, in rows 4, 5"),
        ("year,a\n2019,1\n2020,2\n2021,3\n", "annual"),
        ("date,a\n2019-01-01,1\n2020-01-01,2\n2021-01-01,3\n", "annual"),
        ("id,2018,2019,2020,2021\na,1,2,3,5\n", "annual"),
        ("date,a\n1800-01,1\n1800-02,1\n2021-01,2\n", "more than the limit of 2,400"),
        (DOWN + "Jully 2021,1,2", "row 5: 'Jully 2021' is no month"),
        (DOWN.replace("2021-04", "Aprl 2021"), "row 2: 'Aprl 2021' is no month"),
        (DOWN + "2021-07,3.5x,", "row 5.*'3.5x'"),
        (DOWN.replace("6.25", "6,25"), "row 4: it has more cells than the header"),
        ("id,2021-01,2021-02,2021-03,Apirl 2021\na,1,2,4,3", "heading 'Apirl 2021' is no month"),
        ("date,a\n2020-01,1\n2020-07,2\n2021-01,3\n2021-07,4\n", "half-yearly"),
        ("a;b;date\n500;5,101;2021-01\n501;5,102;2021-02", "'5,101'.*--decimal"),
        ("", "empty"),
        ("just,some\nwords,here\n", "no row or column of months"),
        (b"PK\x03\x04 cut off", "damaged"),
        (DOWN.replace("2.5", '"2.5'), "stray quote"),
    ],
    ids=lambda _: "",
)
def test_errors_name_their_cause(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_too_many_series_and_too_large_a_file_are_refused(tmp_path):
    rows = "".join(f"s{row},1,2,4\n" for row in range(100_001))
    with pytest.raises(UserError, match="100,001 series"):
        read("id,2021-01,2021-02,2021-03\n" + rows)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(10**9 + 1)
    with pytest.raises(UserError, match="larger than 1 GB"):
        Files().read(str(tmp_path / "huge.csv"))


def test_mixed_units_name_the_column_and_the_option():
    table = long_table("geo", "TIME_PERIOD", "OBS_VALUE")
    content = pd.concat([table.assign(unit="Per cent"), table.assign(unit="Persons", OBS_VALUE=7)])
    with pytest.raises(UserError, match=r"(?s)unit: Per cent \| Persons.*--where"):
        read(content.to_csv(index=False))
    np.testing.assert_array_equal(
        read(content.to_csv(index=False), where={"unit": "per c"}), EXPECTED
    )


@pytest.mark.parametrize("step", ["B", "W-FRI"])
def test_daily_and_weekly_values_are_averaged_over_complete_months(step):
    days = pd.date_range("2021-01-20", "2021-05-12", freq=step)
    values = pd.Series(np.arange(len(days), dtype=float), days)
    expected = values.groupby(days.strftime("%Y-%m")).mean()[1:-1]
    assert one_series(list(values), list(days.date)).to_dict() == pytest.approx(expected.to_dict())


def test_the_sheet_is_asked_for_when_several_hold_data():
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as book:
        pd.DataFrame({"Read me": ["Hello"]}).to_excel(book, sheet_name="Notes")
        EXPECTED.to_excel(book, sheet_name="Rates")
        (2 * EXPECTED).to_excel(book, sheet_name="Doubled")
    with pytest.raises(UserError, match=r"Rates, Doubled.*--sheet"):
        read(buffer.getvalue())
    np.testing.assert_array_equal(read(buffer.getvalue(), sheet="doubled"), 2 * EXPECTED)

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import needs_real_data

from konjunktur.calendar import MONTHLY, QUARTERLY
from konjunktur.errors import UserError
from konjunktur.sources import kreise
from konjunktur.sources.files import Files
from konjunktur.sources.ingestion import ingest
from konjunktur.sources.outside import read_outside
from konjunktur.sources.raw import Raw
from konjunktur.sources.target import read_target
from konjunktur.study.inputs import Covariate, Data, OutsideForecast

VALUES = b"id,2021-01,2021-02,2021-03\n1001,1,2,4\n1002,2,3,3\n2000,5,5,6\n9999,1,1,1\n"


def target(series, values=VALUES, **data):
    return read_target(
        Raw({"v": values, "s": series}), Data(file="v", series="s", aggregate="mean", **data)
    )


def test_keys_match_across_files_and_the_rest_is_listed():
    found = target(
        b"ID;Weight;Land\n01001;1,5;North\n01002;3;north\n02000;2;South\n03000;1;South\n"
    )
    assert list(found.values.index) == ["01001", "01002", "02000"]
    assert list(found.panel.series["weight"]) == [1.5, 3, 2]
    assert found.panel.series["Land"].nunique() == 2
    assert {(note.kind, note.id) for note in found.notes} == {
        ("left_out", "9999"),
        ("unmatched", "03000"),
    }


def test_nested_labels_are_parents_and_the_others_features():
    series = b"id,half,county,kind,size\n1001,a,x,u,1\n1002,a,x,r,2\n2000,a,y,u,3\n9999,b,z,r,5\n"
    assert target(series).panel.structure.levels == ("series", "county", "half")
    assert target(series, parents=["kind"]).panel.structure.levels == ("series", "kind")


@pytest.mark.parametrize(
    ("series", "message"),
    [
        (b"id,weight\n1001,1\n1002,\n", "no positive weight: 1002"),
        (b"id,land\n1001,a\n1002,,\n", "no 'land': 1002"),
        (b"id,weight\n1001,1\n1001,2\n", "two different rows: 1001"),
        (b"id,Bundesland\n1001,a\n1002,a\n2000,b\n9999,\n", "no 'Bundesland': 9999"),
        (b"key,weight\n1001,1\n", "needs a column 'id'"),
        (b"id\nabc\n", "none of its ids"),
    ],
)
def test_a_faulty_table_of_series_is_refused(series, message):
    with pytest.raises(UserError, match=message):
        target(series)


@pytest.mark.parametrize(
    "dates",
    [
        "date 2020Q3 2020Q4 2021Q1 2021Q2",
        "quarter 2020-Q3 2020-Q4 2021-Q1 2021-Q2",
        "date 2020-07-01 2020-10-01 2021-01-01 2021-04-01",
        "date 30.09.2020 31.12.2020 31.03.2021 30.06.2021",
        "year,quarter 2020,3 2020,4 2021,1 2021,2",
        "Jahr,Zeit 2020,Q3 2020,Q4 2021,Q1 2021,Q2",
    ],
)
def test_a_quarterly_target(dates):
    rows = (f"{date},{value}" for date, value in zip(dates.split(), "a1257", strict=True))
    found = read_target(Raw({"v": "\n".join(rows).encode()}), Data(file="v"))
    assert found.panel.structure.calendar is QUARTERLY
    assert QUARTERLY.texts(found.values.columns) == ["2020-Q3", "2020-Q4", "2021-Q1", "2021-Q2"]
    assert found.values.T.to_dict("list") == {"a": [1, 2, 5, 7]}


def test_a_monthly_series_among_quarterly_ones_is_named():
    quarters = [
        f"{key},{year}-{month},1"
        for key in "abcd"
        for year in range(2015, 2021)
        for month in (3, 6, 9, 12)
    ]
    content = "\n".join(["id,date,value", *quarters, "m,2020-10,1", "m,2020-11,2", "m,2020-12,3"])
    with pytest.raises(UserError, match="series 'm' has several values in 2020-Q4"):
        read_target(Raw({"v": content.encode()}), Data(file="v"))


def test_a_quarter_sees_the_last_three_released_months_of_a_covariate():
    quarters = pd.Series(1.0, pd.period_range("2020Q1", "2021Q2", freq="Q"))
    months = pd.Series(range(18), pd.period_range("2020-01", "2021-06", freq="M"))
    raw = Raw({"q": quarters.cumsum().to_csv().encode(), "m": months.to_csv().encode()})
    covariates = {"late": Covariate(file="m"), "prompt": Covariate(file="q", release_lag=0)}
    panel, _ = ingest(raw, Data(file="q"), covariates)
    history = panel.history()
    assert history.covariate_names == ("late", "prompt")
    np.testing.assert_allclose(history.covariates, [[0.5, 3, 6, 9, 12, 15], [1, 2, 3, 4, 5, 6]])


def test_placeholder_zeros_and_a_mistyped_year():
    def months(rows):
        content = b"date,a,b,c\n2021-01,1,2,3\n2021-02,2,2,2\n2021-03,3,1,2\n" + rows
        return read_target(Raw({"v": content}), Data(file="v")).values.shape[1]

    assert months(b"2021-04,0,0,0\n2021-05,0,0,0") == 3
    assert months(b"2021-04,0,0,1") == 4
    with pytest.raises(UserError, match="only series 'a' reaches 2031-04"):
        months(b"2031-04,1,,")


def test_an_outside_forecast_keeps_its_months():
    content = b"made,month,value\n2017-01,2017-02,5\n2017-01,2017-05,6\n2017-04,2017-05,7\n"
    table = read_outside(
        Raw({"f": content}), OutsideForecast(file="f", origin_column="made"), MONTHLY
    )
    assert list(table["period"] - table["origin"]) == [1, 4, 1]


def agency_workbook(kreis_ids):
    book = openpyxl.Workbook()
    book.active.title = "Deckblatt"
    months = pd.date_range("2022-01", periods=12, freq="MS").to_pydatetime()
    for title, scale in (("Alo Quote", 1), ("Bezugsgrösse", 1000)):
        sheet = book.create_sheet(title)
        rows = [
            [],
            [],
            ["Arbeitslosenquoten"],
            ["Deutschland, Länder und Kreise"],
            ["2022"],
            [],
            [],
        ]
        rows += [["Region", *months], [None, *range(1, 13)]]
        labels = [
            "Deutschland",
            "01 Schleswig-Holstein",
            *(f"   {key} Ort {key}" for key in kreis_ids),
        ]
        for number, label in enumerate(labels):
            rows.append([label, "-", "-", *[scale * (3 + number / 2)] * 7, 0, 0, "..."])
        for row in [*rows, [], ["© Statistik der Bundesagentur für Arbeit"]]:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def test_the_agencys_workbook():
    found = read_target(Raw({"v": agency_workbook(["01001", "01002", "02000"])}), Data(file="v"))
    assert [MONTHLY.text(m) for m in found.values.columns[[0, -1]]] == ["2022-03", "2022-09"]
    assert list(found.values.iloc[:, 0]) == [4, 4.5, 5]
    assert found.panel.series.iloc[0].to_dict() == {
        "id": "01001",
        "name": "Ort 01001",
        "land": "01",
        "land_name": "Schleswig-Holstein",
        "weight": 4000,
    }


@needs_real_data
def test_a_newer_file_of_400_kreise_keeps_the_register():
    files = {name: Files().read(name) for name in kreise.FILES}
    ids = list(kreise.by_kreis(files[kreise.INDEX]).index)
    before = kreise.kreis_table(files)["weight"]
    ids.remove("16056")
    plain = pd.DataFrame(5.0, [int(key) for key in ids], ["2024-01", "2024-02", "2024-03"]).to_csv()
    for content in (agency_workbook(ids), plain.encode()):
        found = read_target(Raw(files | {"v": content}), Data(file="v", regions="kreise"))
        assert list(found.panel.series["id"]) == sorted(ids)
        assert found.panel.series["land_name"].nunique() == 16
        assert "east_west" in found.panel.series
    assert found.panel.series["weight"].sum() == pytest.approx(before.sum())


def released(content, **settings):
    months = pd.period_range("2020-01", "2021-06", freq="M").astype(str)
    raw = Raw({"v": pd.Series(1.0, months).to_csv().encode(), "c": content.encode()})
    panel, tables = ingest(raw, Data(file="v"), {"x": Covariate(file="c", **settings)})
    [seen] = panel.history().covariates
    return pd.Series(seen, months), tables["notes"], panel


def test_a_quarterly_covariate_is_carried_forward_from_its_release():
    content = "date,gdp\n2019-10-01,100\n2020-01-01,110\n2020-04-01,99\n2020-07-01,99\n"
    values, notes, panel = released(content, transform="difference", release_lag=1)
    assert values["2020-03":"2020-07"].tolist() == pytest.approx(
        [np.nan, 10, 10, 10, -11], nan_ok=True
    )
    assert values["2021-03"] == 0
    assert values["2021-04":].isna().all()
    assert list(notes["kind"]) == ["stale_covariate"]
    history = panel.history().until(MONTHLY.parse("2020-06"))
    assert history.covariates[0, -1] == 10


@pytest.mark.parametrize(
    ("transform", "expected"), [("log_difference", 100 * np.log(1.01)), ("year_on_year", 12.6825)]
)
def test_a_gap_in_a_covariate_looks_nowhere_ahead(transform, expected):
    index = pd.Series(1.01 ** np.arange(40), pd.period_range("2018-03", periods=40, freq="M"))
    index["2020-10"] = np.nan
    values, notes, _ = released(index.to_csv(), transform=transform, release_lag=0)
    np.testing.assert_allclose(values, expected, rtol=1e-4)
    assert list(notes["month"]) == ["2020-10"]
    index["2020-11":] *= 2
    changed = released(index.to_csv(), transform=transform, release_lag=0)[0]
    pd.testing.assert_series_equal(changed[:"2020-10"], values[:"2020-10"])

import io
import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from konjunktur.errors import UserError
from konjunktur.sources.reader import read_monthly
from konjunktur.sources.series_table import read_series_table
from konjunktur.study.inputs import Source

DATE_FORMATS = ["%Y-%m", "%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%YM%m", "%Y%m", "%B %Y", "%Y %b"]
IDS = ["01001", "09162", "7", "Köln", "a b", "Süd, Stadt", "x;y", "<b>", "NA", "200105"]


def workbook(table):
    """With a fixed creation time, so that one seed always gives the same bytes to damage."""
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as writer:
        writer.book.set_properties({"created": datetime(2020, 1, 1)})
        table.to_excel(writer, index=False)
    return buffer.getvalue()


@st.composite
def files(draw, kinds=("csv", "csv", "csv", "excel", "parquet")):
    ids = draw(st.lists(st.sampled_from(IDS), min_size=1, max_size=5, unique=True))
    first = f"{draw(st.integers(1950, 2030))}-{draw(st.integers(1, 12))}"
    months = pd.period_range(first, periods=draw(st.integers(6, 30)), freq="M")
    random = np.random.default_rng(draw(st.integers(0, 999)))
    values = random.normal(0, draw(st.sampled_from([3, 5000])), (len(ids), len(months))).round(2)
    values[:, 1:-1][random.random((len(ids), len(months) - 2)) < 0.1] = np.nan
    panel = pd.DataFrame(values, pd.Index(ids, name="id"), months.asi8)

    labels = months.to_timestamp().strftime(draw(st.sampled_from(DATE_FORMATS))).rename("date")
    across = panel.set_axis(labels, axis=1)
    long = across.stack().rename("value").sample(frac=1, random_state=0)
    table = draw(st.sampled_from([across, across.T, long])).reset_index()
    if (kind := draw(st.sampled_from(kinds))) != "csv":
        return panel, workbook(table) if kind == "excel" else table.to_parquet(index=False)
    delimiter, decimal = draw(st.sampled_from([",.", ";,", ";.", "\t.", "\t,"]))
    text = table.to_csv(
        index=False, sep=delimiter, decimal=decimal, na_rep=draw(st.sampled_from(["", ".", ":"]))
    )
    text = draw(st.sampled_from(["", "Monthly rates\n\n"])) + text
    text += draw(st.sampled_from(["", "\nSource: own\n"]))
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))
    return panel, text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "cp1252"])))


@settings(max_examples=100)
@given(files())
def test_a_panel_in_any_layout_is_read_back(written):
    panel, content = written
    found = read_monthly("f", content, Source(file="f")).values
    pd.testing.assert_frame_equal(found, panel.sort_index(), check_names=False)


@st.composite
def published(draw):
    """Regions by sex, with each label dealt to the rows or the columns, as a pivot table does."""
    regions = draw(
        st.lists(st.sampled_from(["North", "Köln", "a b", "Süd, Stadt"]), min_size=2, unique=True)
    )
    months = pd.period_range(
        f"{draw(st.integers(1990, 2024))}-01", periods=draw(st.integers(14, 30)), freq="M"
    )
    cells = pd.MultiIndex.from_product(
        [regions, ["Men", "Women"], months], names=["Region", "Sex", "at"]
    )
    truth = pd.Series(
        np.random.default_rng(draw(st.integers(0, 99))).uniform(3, 9, len(cells)).round(1), cells
    )
    table = truth.rename("value").reset_index()
    table = table.assign(Year=table["at"].dt.year.astype(str), Month=table["at"].dt.strftime("%B"))
    if draw(st.booleans()):  # Quarters and years among the months.
        first = table[table["at"].dt.month == 1].assign(value=99.9)
        table = pd.concat([table, first.assign(Month="Q1"), first.assign(Month="Annual")])
        table = table.sort_values(["Region", "Sex", "Year"], kind="stable")
    table["Period"] = (table["Year"] + " " + table["Month"]).str.removesuffix(" Annual")
    down, across = draw(
        st.sampled_from(
            [
                (["Region", "Sex"], ["Period"]),
                (["Region"], ["Sex", "Period"]),
                (["Region"], ["Period", "Sex"]),
                (["Region"], ["Sex", "Year", "Month"]),
                (["Period"], ["Region", "Sex"]),
                (["Year", "Month"], ["Sex", "Region"]),
                (["Region", "Year", "Month"], ["Sex"]),
                (["Period", "Region"], ["Sex"]),
                (["Region", "Year"], ["Month", "Sex"]),
            ]
        )
    )
    ordered = {name: pd.Categorical(table[name], table[name].unique()) for name in [*down, *across]}
    wide = table.assign(**ordered).pivot_table("value", down, across, observed=True)
    is_once = draw(st.booleans())

    def written(labels):
        frame = labels.to_frame(index=False).astype(str)
        repeated = (frame == frame.shift()).cummin(axis=1)
        return frame.mask(repeated & is_once, "").to_numpy()

    corner = np.full((len(across), len(down)), "", dtype=object)
    corner[-1] = down
    corner[:-1, -1] = across[:-1]
    grid = np.block(
        [[corner, written(wide.columns).T], [written(wide.index), wide.to_numpy(object)]]
    )
    text = draw(st.sampled_from(["", "Table 7\n\n"])) + pd.DataFrame(grid).to_csv(
        index=False, header=False
    )
    return truth, (text + draw(st.sampled_from(["", "\nSource: own\n"]))).encode(), across


@settings(max_examples=80)
@given(published())
def test_stacked_headers_blocks_and_labels_written_once_are_read_back(written):
    truth, content, across = written
    keys = [
        f"row {content.count(b'Table 7') * 2 + len(across)}" if key == across[-1] else key
        for key in ("Region", "Sex")
    ]
    found = read_monthly("f", content, Source(file="f", id_column=",".join(keys))).values
    for (region, sex), expected in truth.groupby(["Region", "Sex"]):
        [key] = [key for key in found.index if set(key.split(" / ")) == {region, sex}]
        assert found.loc[key].to_dict() == dict(
            zip(expected.index.get_level_values("at").asi8, expected, strict=True)
        )
    # Without options it finds the same, or asks.
    try:
        unaided = read_monthly("f", content, Source(file="f")).values
    except UserError as error:
        assert re.search("--where|--value-column", str(error))
    else:
        assert sorted(unaided.to_numpy().tolist()) == sorted(found.to_numpy().tolist())


@settings(max_examples=150)
@given(files() | published(), st.data())
def test_a_damaged_file_is_read_or_clearly_refused(written, data):
    content = bytearray(written[1])
    scraps = st.sampled_from([b"", b'"', b"\n", b",", b";", b"9", b"1e99", b"2021", b"\xff", b"id"])
    for _ in range(data.draw(st.integers(1, 6))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.sampled_from([0, 1, 3, 30, 5000]))] = data.draw(scraps)
    with suppress(UserError):
        values = read_monthly("f", bytes(content), Source(file="f")).values
        assert values.index.is_unique
        assert np.isfinite(values.to_numpy()).any()
    with suppress(UserError):
        assert read_series_table("f", bytes(content), None).table["id"].is_unique

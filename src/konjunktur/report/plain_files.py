"""Tables as the bytes of the published CSV and Parquet files."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from konjunktur.editions.review import PUBLISHED
from konjunktur.study import Study

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
FORMULA = r"^([=@\t\r]|[+-].*[^\d.])"
PART_ROWS = 500_000


def csv_tables(study: Study) -> list[str]:
    optional = {"spf_comparison": study.spf, "outside_comparison": study.outside}
    return [
        "forecasts",
        "periods",
        "history",
        "scenarios",
        "leaderboard",
        *(name for name, wanted in optional.items() if wanted),
    ]


def published_names(study: Study) -> list[str]:
    tables = [f"{name}.csv" for name in (*csv_tables(study), *PUBLISHED)]
    return [*tables, "backtest.parquet", "forecasts.xlsx", "report.html"]


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Column by column, in a tenth of pandas' time. Arrow's own writer would quote all text."""
    parts = [",".join(table.columns).encode()]
    for start in range(0, len(table), PART_ROWS):
        columns = (fields(cells) for _, cells in table[start : start + PART_ROWS].items())
        lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
        parts.append(
            pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer()
        )
    return b"\n".join([*parts, b""])


def fields(cells: pd.Series) -> pa.Array:
    if pd.api.types.is_any_real_numeric_dtype(cells):
        texts = pa.array(cells.to_numpy(), from_pandas=True).cast("string")
        # Or a reader would take a column of whole values for integers.
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))
        with_point = pc.binary_join_element_wise(texts, ".0", "")
        return pc.if_else(is_whole, with_point, texts) if cells.dtype.kind == "f" else texts
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct, dtype="str").str.replace(FORMULA, r"'\1", regex=True)
    quoted = texts.mask(texts.str.contains(r'[",\r\n]'), '"' + texts.str.replace('"', '""') + '"')
    return pa.array(quoted.tolist(), pa.string()).take(pa.array(codes, mask=codes < 0))

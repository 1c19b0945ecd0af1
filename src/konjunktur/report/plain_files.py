"""Tables as the bytes of the published CSV and Parquet files."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from konjunktur.editions.review import PUBLISHED
from konjunktur.study import Study

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
FORMULA = r"^([=@\t\r]|[+-].*[^\d.])"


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
    texts = table.select_dtypes("str")
    defused = {
        name: cells.str.replace(FORMULA, r"'\1", regex=True) for name, cells in texts.items()
    }
    return table.assign(**defused).to_csv(index=False, lineterminator="\n").encode()


def parquet_bytes(table: pd.DataFrame) -> bytes:
    """Without pandas' own schema, categories are read back as plain text."""
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pandas(table, preserve_index=False), buffer, store_schema=False)
    return buffer.getvalue()

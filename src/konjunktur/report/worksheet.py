"""A worksheet that takes a table column by column, which is far quicker than cell by cell.

XlsxWriter has no public way to do so, which is why its version is pinned.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

PART_ROWS = 100_000


class TableSheet(Worksheet):
    def __init__(self) -> None:
        super().__init__()
        self.body: list[tuple[str, pa.Array]] = []  # each column's attributes and values

    def add_column(self, cells: pd.Series, style: Any) -> None:
        """Below its heading. Text is written as text, so that no id loses a zero and no name
        becomes a formula."""
        attributes = f'" s="{style._get_xf_index()}"'
        if pd.api.types.is_numeric_dtype(cells):
            values = pa.array(numbers := cells.to_numpy(float), mask=~np.isfinite(numbers))
        else:
            codes, texts = pd.factorize(cells)
            shared = [
                self.str_table._get_shared_string_index(text[: self.xls_strmax])
                for text in texts.tolist()
            ]
            values = pa.array(shared, pa.int64()).take(pa.array(codes, mask=codes < 0))
            attributes += ' t="s"'
        self.body.append((attributes, values))
        self.dim_rowmax = len(cells)

    def _write_rows(self) -> None:
        count, self.dim_rowmax = self.dim_rowmax, 0
        super()._write_rows()
        for start in range(0, count, PART_ROWS):
            rows = pa.array(np.arange(start, min(start + PART_ROWS, count)) + 2).cast("string")
            cells = [
                pc.binary_join_element_wise(
                    f'<c r="{xl_col_to_name(column)}',
                    rows,
                    f"{attributes}><v>",
                    values[start : start + PART_ROWS].cast("string"),
                    "</v></c>",
                    "",
                )
                for column, (attributes, values) in enumerate(self.body)
            ]
            parts = '<row r="', rows, '">', *cells, "</row>"
            self.fh.writelines(
                pc.binary_join_element_wise(*parts, "", null_handling="skip").to_pylist()
            )

import io

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from konjunktur.report import plain_files
from konjunktur.report.plain_files import csv_bytes

ROWS = st.tuples(st.text('aü ,;"\n\r', min_size=1), st.floats(), st.integers(-9, 9))


@given(st.lists(ROWS, min_size=1, max_size=5))
def test_a_csv_file_reads_back_as_it_was(rows):
    table = pd.DataFrame(rows, columns=["name", "value", "horizon"])
    table["name"] = "x" + table["name"]
    found = pd.read_csv(
        io.BytesIO(csv_bytes(table)), converters={"value": lambda x: float(x or "nan")}
    )
    pd.testing.assert_frame_equal(found, table, check_exact=True)


def test_a_csv_file_is_written_as_by_pandas_in_any_number_of_parts(monkeypatch):
    table = pd.DataFrame({"id": ["01", None, "a, b"], "value": [5.0, np.nan, -0.25], "rose": True})
    monkeypatch.setattr(plain_files, "PART_ROWS", 2)
    for rows in (table, table[:0]):
        assert csv_bytes(rows).decode() == rows.to_csv(index=False, lineterminator="\n")

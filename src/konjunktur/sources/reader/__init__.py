"""The one reader of dated values.

A file is a grid. Its timeline shows where the table is, whose cells each carry the labels of
their row and their column. Those labels are filtered, and make the ids and the names.
"""

from konjunktur.sources.reader.monthly import Monthly
from konjunktur.sources.reader.sheets import read_monthly

__all__ = ["Monthly", "read_monthly"]

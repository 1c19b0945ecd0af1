"""The one reader of dated values: cells, then a layout, then numbers and months."""

from konjunktur.sources.reader.monthly import Monthly, read_monthly

__all__ = ["Monthly", "read_monthly"]

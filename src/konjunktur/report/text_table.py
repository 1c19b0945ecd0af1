"""A table whose cells are already words."""

from typing import NamedTuple


class TextTable(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # The others hold numbers.

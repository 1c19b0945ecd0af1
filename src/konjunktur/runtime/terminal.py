"""What a run prints while it works."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

Item = TypeVar("Item")
LABEL_WIDTH = 40


class Terminal(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        """A letter that the terminal lacks is escaped, as Python does on stderr."""
        shown = text.encode(self.encoding, "backslashreplace").decode(self.encoding)
        return super().render_str(shown, **options)


# Users' text is never read as markup. A notebook gets plain lines, which need no widgets.
console = Terminal(markup=False, highlight=False, emoji=False, force_jupyter=False)
quiet = ContextVar("quiet", default=False)


@contextmanager
def silenced(wanted: bool) -> Iterator[None]:
    token = quiet.set(wanted)
    try:
        yield
    finally:
        quiet.reset(token)


def echo(text: str, style: str | None = None) -> None:
    if not quiet.get():
        console.print(text, style=style, soft_wrap=True)


def print_table(headings: list[str], rows: list[list[str]], text_columns: int = 1) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(
            heading, justify="left" if number < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*row)
    console.print(table)


def cached(label: str) -> None:
    echo(f"{label.ljust(LABEL_WIDTH)} cached")


def progress(label: str, items: Iterator[Item], total: int) -> Iterator[Item]:
    """A bar that counts fits."""
    if not total:
        cached(label)
    if not total or quiet.get():
        yield from items
        return
    columns = (
        TextColumn(label.ljust(LABEL_WIDTH)),
        BarColumn(20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, refresh_per_second=4) as bars:
        yield from bars.track(items, total)

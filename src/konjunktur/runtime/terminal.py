"""What a run prints while it works."""

from collections.abc import Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

Item = TypeVar("Item")
# Users' text is never read as markup.
console = Console(markup=False, highlight=False, emoji=False)


def echo(text: str, style: str | None = None) -> None:
    console.print(text, style=style, soft_wrap=True)


def progress(label: str, items: Iterator[Item], total: int) -> Iterator[Item]:
    """A bar that counts fits."""
    if not total:
        echo(f"{label:<40} cached")
        return
    columns = TextColumn(f"{label:<40}"), BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, refresh_per_second=4) as bars:
        yield from bars.track(items, total)

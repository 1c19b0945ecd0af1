"""Read a file's series by month: choose its sheet, and join that sheet's blocks."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from konjunktur.calendar import MONTHLY
from konjunktur.errors import UserError, listing, quoted, suggestion
from konjunktur.sources.reader.blocks import Block, blocks_of
from konjunktur.sources.reader.cells import JOINT, NoSuchLabel
from konjunktur.sources.reader.formats import grids
from konjunktur.sources.reader.frequency import USABLE
from konjunktur.sources.reader.grid import Grid, plain
from konjunktur.sources.reader.layout import Layout
from konjunktur.sources.reader.monthly import Monthly, read_table
from konjunktur.sources.reader.naming import MEASURES
from konjunktur.sources.reader.timeline import NoPeriods, find_timeline
from konjunktur.study.inputs import Source

SECTION = "section"


def read_monthly(
    name: str,
    content: bytes,
    source: Source,
    known_ids: list[str] | None = None,
    frequencies: Collection[str] = USABLE,
) -> Monthly:
    """`known_ids` help to pick the column of ids where the file has several."""
    sheets = chosen_sheets(name, content, source.sheet)
    readable, errors = {}, []
    for sheet, grid in sheets.items():
        try:
            readable[sheet] = read_grid(grid, source, known_ids or [], frequencies)
        except UserError as error:
            errors.append((grid.codes.size, error))
    # A quarterly sheet beside a monthly one is its summary.
    readable = {s: found for s, found in readable.items() if found.calendar is MONTHLY} or readable
    # The largest sheet is the likeliest to be meant, so its fault is not passed over.
    least = max((sheets[sheet].codes.size for sheet in readable), default=-1)
    faults = [
        each
        for each in errors
        if each[0] > least and not isinstance(each[1], NoPeriods | NoSuchLabel)
    ]
    if faults or not readable:
        raise max(faults or errors, key=lambda sized: sized[0])[1]
    if len(readable) > 1:
        raise UserError(
            f"{name}: the sheets {listing(readable)} all hold series. Choose one with "
            "--sheet ('sheet' in a study)."
        )
    return next(iter(readable.values()))


def chosen_sheets(name: str, content: bytes, wanted: str | None) -> dict[str, Grid]:
    sheets = grids(name, content)
    if wanted is None:
        return sheets
    chosen = {s: g for s, g in sheets.items() if s.strip().casefold() == wanted.casefold()}
    if not chosen:
        hint = suggestion(wanted, filter(None, sheets))
        raise UserError(f"{name}: there is no sheet '{wanted}'. {hint}")
    return chosen


def read_grid(
    grid: Grid, source: Source, known_ids: list[str], frequencies: Collection[str] = USABLE
) -> Monthly:
    def layout_of(grid: Grid) -> Layout:
        return Layout(grid, find_timeline(grid, source.date_column, "annual" in frequencies))

    if not (blocks := blocks_of(layout := layout_of(grid))):
        return read_table(layout, source, known_ids, frequencies)
    blocks = chosen_blocks(blocks, source.where.get(SECTION))
    where = {title: text for title, text in source.where.items() if title != SECTION}
    within, tables, errors = source.model_copy(update={"where": where}), [], []
    for block in blocks:
        try:
            tables.append(
                (block.title, read_table(layout_of(block.grid), within, known_ids, frequencies))
            )
        except NoSuchLabel as error:  # What was asked for may be in another block.
            errors.append(error)
    if not tables:
        raise errors[0]
    return joined(grid, tables)


def chosen_blocks(blocks: list[Block], wanted: str | None) -> list[Block]:
    if wanted is None:
        return blocks
    chosen = [block for block in blocks if plain(block.title) == plain(wanted)]
    if not (
        chosen := chosen
        or [block for block in blocks if plain(block.title).startswith(plain(wanted))]
    ):
        hint = suggestion(wanted, (block.title for block in blocks))
        raise blocks[0].grid.error(f"there is no section '{wanted}'. {hint}")
    return chosen


def joined(grid: Grid, tables: list[tuple[str, Monthly]]) -> Monthly:
    """Blocks continue one another, unless they have different values of one id and month. Then
    their titles tell their series apart."""
    tables = [each for each in tables if each[1].calendar is MONTHLY] or tables
    titles, values = [title for title, _ in tables], pd.concat(each.values for _, each in tables)
    if (values.groupby(level=0).max() > values.groupby(level=0).min()).any(axis=None):
        if len(set(titles) - {""}) < len(titles):
            raise grid.error(
                "its blocks have different values for one series and month, and no titles to tell "
                "them apart."
            )
        if any(re.fullmatch(MEASURES, plain(title)) for title in titles):
            choices = "".join(f"\n  --where {quoted(f'{SECTION}={title}')}" for title in titles)
            raise grid.error(
                f"its blocks hold several measures. Choose one ('where' in a study):{choices}"
            )
        tables = [
            (title, titled(each, title, values.index.nunique() == 1)) for title, each in tables
        ]
        values = pd.concat(each.values for _, each in tables)
    months, first = range(values.columns.min(), values.columns.max() + 1), tables[0][1]
    return replace(
        first,
        values=values.groupby(level=0).first().reindex(columns=months),
        layout=f"{len(tables)} blocks, {first.layout}",
        names={key: name for _, each in tables for key, name in each.names.items()},
        labels=pd.concat(each.labels for _, each in tables).groupby(level=0).first().fillna(""),
    )


def titled(table: Monthly, title: str, is_alone: bool) -> Monthly:
    def with_title(text: str) -> str:
        return title if is_alone else text + JOINT + title

    names = {with_title(key): with_title(name) for key, name in table.names.items()}
    labels = table.labels.rename(index=with_title).assign(**{SECTION: title})
    return replace(table, values=table.values.rename(index=with_title), names=names, labels=labels)

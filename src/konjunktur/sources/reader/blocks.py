"""Tables side by side or one below the other, each with dates or a header of its own."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.arrays import Ints
from konjunktur.sources.reader.dates import part_of_year
from konjunktur.sources.reader.grid import Grid
from konjunktur.sources.reader.layout import Layout
from konjunktur.sources.reader.timeline import LEADING, MOSTLY, SAMPLE, is_period


class Block(NamedTuple):
    title: str
    grid: Grid


def blocks_of(layout: Layout) -> list[Block]:
    """None, if the grid is one table."""
    grid, is_down = layout.grid, layout.timeline.is_down
    if len(heads := repeated_timelines(layout)) > 1:
        lead = layout.timeline.line - min(layout.timeline.lines)
        starts, is_stacked = starts_of(grid, layout.codes.T, heads - lead), not is_down
    elif is_down and len(heads := other_headers(layout)) > 1:
        starts, is_stacked = starts_of(grid, grid.codes, heads), True
    else:
        return []
    parts = np.split(grid.codes, starts[1:], axis=int(not is_stacked))
    # What stands before a block's dates and values, and in no other block, is its title.
    corners = [
        part[: head - start + 1, : layout.dated[0] if not is_down else layout.timeline.line + 1]
        if is_stacked
        else part[: layout.dated[0], : head - start + 1]
        for part, head, start in zip(parts, heads, starts, strict=True)
    ]
    counts = pd.Series(np.concatenate([np.unique(corner) for corner in corners])).value_counts()
    titles = (
        [grid.words[cell] for cell in corner.ravel() if cell and counts[cell] == 1]
        for corner in corners
    )
    return [
        Block(own[-1] if own else "", replace(grid, codes=part, first_row=int(start) * is_stacked))
        for own, part, start in zip(titles, parts, starts, strict=True)
    ]


def repeated_timelines(layout: Layout) -> Ints:
    """The lines of periods that each have values after them. A long table's further columns of
    dates, such as those of a release, are labels."""
    time, codes, grid = layout.timeline, layout.codes, layout.grid
    places = layout.dated[:SAMPLE]
    if time.is_down and pd.Series(layout.dates[places]).duplicated().any():
        return np.array([time.line])
    first = codes[places[:3]]
    is_word = (first > 0) & ~grid.numbers.numeric[first] & ~grid.numbers.missing[first]
    found = []
    is_alike = is_word.any(axis=0) | (first == first[:, [time.line]]).all(axis=0)
    if places[0] and (title := codes[places[0] - 1, time.line]):
        is_alike |= codes[places[0] - 1] == title
    for line in np.flatnonzero(is_alike):
        cells = codes[places[:LEADING], line]
        texts = grid.words[cells[cells > 0]]
        is_same = (cells == codes[places[:LEADING], time.line]).all()
        dates = [
            is_period(time.read(text)) or bool(part_of_year(text, time.number_is)) for text in texts
        ]
        if is_same or (len(set(texts)) > 1 and np.mean(dates) > MOSTLY):
            found.append(line)
    lead, ends = time.line - min(time.lines), [*found[1:], codes.shape[1] + time.line]
    return np.array(
        [
            line
            for line, end in zip(found, ends, strict=True)
            if grid.numbers.numeric[codes[:, line + 1 : end - lead]].any()
        ]
    )


def other_headers(layout: Layout) -> Ints:
    """The header, and each row among the dates that names the columns otherwise."""
    grid, line = layout.grid, layout.timeline.line
    if (header := layout.main_header()) is None:
        return np.array([], dtype=int)
    is_other = grid.codes[:, line] == grid.codes[header, line]
    is_other[: layout.dated[0]] = is_other[layout.dated[-1] :] = False
    is_other[layout.dated] = False
    rows = [
        row
        for row in np.flatnonzero(is_other)
        if ((grid.codes[row] > 0) == (grid.codes[header] > 0)).all() and not layout.has_number[row]
    ]
    return np.array([header, *rows] if (grid.codes[rows] != grid.codes[header]).any() else [])


def starts_of(grid: Grid, lines: Ints, heads: Ints) -> list[int]:
    """A block begins after the last line with numbers before its head."""
    numbered = np.flatnonzero(grid.numbers.numeric[lines].any(axis=1))
    return [0, *(numbered[np.searchsorted(numbered, heads[1:]) - 1] + 1).tolist()]

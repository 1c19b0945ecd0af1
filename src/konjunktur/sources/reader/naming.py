"""Which labels tell a table's series apart, which name them, and which column holds the values."""

import re
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Ints
from konjunktur.errors import listing, quoted
from konjunktur.sources.keys import match_keys
from konjunktur.sources.reader.cells import COLUMNS, JOINT, ROWS, Cells, Label, fits
from konjunktur.sources.reader.dates import read_date
from konjunktur.sources.reader.grid import plain
from konjunktur.sources.reader.timeline import DATE_NAME
from konjunktur.study.inputs import Source

# Earlier patterns win.
ID_NAMES = [
    r"id|unique id|item id|cdid|idbank",
    r"(?!.*(flag|status|footnote|unit))(.* )?(code|key|schlüssel|kennziffer|ags\d*|ars|fips)",
    r"(?!source|uom|scalar)(.* )?id|series|geo|ref area|region|kreis|gebiet|country|county",
]
NAME_NAMES = r"(.* )?(name|label|bezeichnung|title)"
VALUE_NAMES = r"value|y|obs value|wert|target"
NO_SERIES = (
    r"(.* )?(flag|status|footnote)s?( codes?)?|notes?|comments?|year|jahr|month|monat"
    r"|quarter|quartal"
)
# The titles of header rows that say something about a series, and the words of units and measures.
ATTRIBUTES = (
    r".*:|.*\b(pre)?(unit|einheit|frequency|release|notes?|source"
    r"|start|end|obs|type|stand|update|dimension|de[cz]imal\w*)\b.*"
)
UNITS = (
    r"\W*(in )?\W*(%|per ?cent|prozent|number|anzahl|persons|personen|thousands?|1,? ?000"
    r"|thous\w*|mio|eur|usd|\d{4} ?= ?100)\W*"
)
MEASURES = (
    r".*(unit|einheit|measure|adjust|bereinig|%|per ?cent|prozent|anzahl|quote|index|change"
    r"|\b(rate|count|number|level|persons|thousands?)\b).*"
)
# A series that has more values than so many times its dates is several. Slips make fewer.
SEVERAL = 1.2
# Blocks whose values differ by this factor hold different measures.
UNLIKE = 20
MOST_CODES = 20
# Among many series, the names may be only this share as many as the ids.
NAMESAKES = 0.5


class Series(NamedTuple):
    cells: Cells
    ids: pd.Categorical  # a cell each, row by row
    keys: list[Label]


def series_of(cells: Cells, source: Source, known_ids: list[str]) -> Series:
    cells = without_row_numbers(cells)
    titles = given_keys(cells, source.id_column)
    if not titles and (key := row_key(cells, known_ids)):
        titles = [key.titles[-1]]
    every = value_columns(cells, [cells.label(title) for title in titles], source.value_column)
    cells = every.finest()
    keys = [cells.label(title) for title in titles] or heading_key(cells)
    if (
        titles
        and (
            lost := every.label(titles[0]).texts.categories.difference(keys[0].texts.categories)
        ).size
    ):
        cells = cells.passing_over(f"the series {listing(lost)}, which have no others")
    keys += further_keys(cells, keys, is_open=not titles)
    return Series(cells, ids_of(cells, keys), keys)


def given_keys(cells: Cells, names: str | None) -> list[str]:
    if not names or any(plain(names) in map(plain, label.titles) for label in cells.labels):
        return [names] if names else []
    return [name.strip() for name in names.split(",")]


def without_row_numbers(cells: Cells) -> Cells:
    """pandas and R write them under no name, and data portals as `_id`.

    After a filter they have gaps."""
    for label in cells.along(ROWS)[:3]:
        is_unnamed = label.is_called(r"column 1|unnamed: \d.*") or label.title == "_id"
        is_unnamed |= label.title == "ID" and cells.is_down and label.distinct == len(label.codes)
        if (
            label.column is None
            or len(cells.along(ROWS)) < 2
            or not (is_unnamed or label.is_called("index|level 0"))
        ):
            continue
        numbers = cells.grid.numbers.readings["."][label.codes]
        counts = (np.diff(numbers) == 1).all() and (is_unnamed or numbers[0] == 0)
        is_headed = any(len(other.titles) > 1 for other in cells.along(ROWS))
        is_lone = len(np.unique(label.codes)) == len(label.codes) and cells.is_down
        if (numbers % 1 == 0).all() and (
            counts or (is_unnamed and is_headed and (is_lone or numbers.min() == 0))
        ):
            cells = replace(cells, labels=[other for other in cells.labels if other is not label])
            return without_row_numbers(cells.take(COLUMNS, cells.places[COLUMNS] != label.column))
    return cells


def pairs(first: Ints, second: Ints) -> int:
    """How many distinct pairs two arrays of codes form."""
    keys = np.sort(first.astype(np.int64) * (int(second.max()) + 2) + second)
    return 1 + int(np.count_nonzero(np.diff(keys)))


def is_numbers(cells: Cells, label: Label) -> bool:
    return label.column is not None and cells.grid.numbers.are_values(label.codes)


def row_key(cells: Cells, known_ids: list[str]) -> Label | None:
    """Where the periods run down, the table has one only if it is long."""
    dates, numbers = cells.dates[:, 0], cells.grid.numbers
    periods, labels = len(pd.unique(dates)), cells.along(ROWS)
    if not cells.is_down and not cells.is_calendar:
        own = [label for label in labels if label.title != "section"]
        leading = [x for x in own if x.column is None or x.column < cells.places[COLUMNS][0]]
        valued = numbers.numeric[cells.values].any(axis=1)
        most = max(
            leading or own or labels, key=lambda x: len(pd.unique(x.codes[valued])), default=None
        )
        return named_key(labels, known_ids) or most
    labels = [
        label
        for label in labels
        if not label.is_called(f"{NO_SERIES}|{VALUE_NAMES}")
        and not (
            is_numbers(cells, label)
            and (numbers.are_measures(label.codes) or 2 * label.distinct > len(dates))
        )
    ]
    if not (telling := [label for label in labels if pairs(label.codes, dates) > periods]):
        # Where no date repeats, a column of varying numbers is a series.
        words = [x for x in labels if not is_numbers(cells, x) or x.distinct == 1]
        return None if cells.is_calendar else named_key(words, [])
    most = max(telling, key=lambda label: pairs(label.codes, dates))
    return named_key(labels, known_ids) or (most if len(dates) >= SEVERAL * periods else None)


def named_key(labels: list[Label], known_ids: list[str]) -> Label | None:
    """The label that matches most known ids, or else the one that is called like an id."""
    if known_ids:
        hits = {label: len(match_keys(label.texts.categories, known_ids)) for label in labels}
        if any(hits.values()):
            return max(hits, key=hits.__getitem__)
    labels = [label for label in labels if label.distinct > 1] or labels
    called = ([label for label in labels if label.is_called(name)] for name in ID_NAMES)
    return max(next(filter(None, called), []), key=lambda label: label.distinct, default=None)


def value_columns(cells: Cells, keys: list[Label], name: str | None) -> Cells:
    if not cells.is_down:
        return measure_across(cells, name) if name else cells
    numbers, columns = cells.grid.numbers, cells.places[COLUMNS]
    titles = {label.column: label for label in cells.along(ROWS)}

    def called(pattern: str) -> Bools:
        return np.array(
            [at in titles and titles[at].is_called(pattern) for at in columns], dtype=bool
        )

    is_text = ~numbers.are_values(cells.values) & ~called(VALUE_NAMES)
    is_label = np.isin(columns, [key.column for key in keys if key.column is not None]) | ~np.isin(
        columns, [at for at in titles if at is not None]
    )
    kept = ~(is_text | is_label | (called(NO_SERIES) & (name is None)))
    if not kept.any():
        raise cells.grid.error("no column beside the dates holds numbers.")
    is_long = bool(keys) and all(key.axis == ROWS for key in keys) and not cells.is_calendar
    if not (keys or name) and (
        unread := [f"'{titles[at].title}'" for at in columns[is_text & ~is_label]]
    ):
        cells = cells.passing_over(f"the text in {listing(unread)}")
    is_value, cells = called(VALUE_NAMES)[kept], cells.take(COLUMNS, kept)
    chosen = cells.named_columns(name, is_long) if name else np.ones(kept.sum(), dtype=bool)
    filled = numbers.numeric[cells.values].any(axis=0)
    if is_long and not name:
        # A code or a weight stays the same within a series.
        series = np.ravel_multi_index(
            [key.texts.codes for key in keys], [key.distinct for key in keys]
        )
        varying = np.array(
            [pairs(column, series) > len(pd.unique(series)) for column in cells.values.T]
        )
        chosen = next(
            filter(np.any, [is_value & (is_value.cumsum() == 1), filled & varying, filled]), chosen
        )
    elif is_value.any() and not name:  # A long table of one series has its codes beside it.
        chosen = is_value | (np.ptp(cells.values, axis=0) > 0)
    names = np.array(cells.column_names())
    if is_long and chosen.sum() > 1:
        choices = "".join(
            f"\n  --value-column {quoted(each)}" for each in names[chosen][:MOST_CODES]
        )
        raise cells.grid.error(
            f"it holds several measures. Choose one ('value_column' in a study):{choices}"
        )
    others = tuple(names[~chosen & filled].tolist())
    return replace(
        cells.take(COLUMNS, chosen),
        other_measures=others,
        measure=names[chosen][0] if is_long else "",
    )


def measure_across(cells: Cells, name: str) -> Cells:
    """A column of numbers beside the periods, such as a weight, holds for all of them."""
    for label in cells.along(ROWS):
        if plain(name) in map(plain, label.titles) and is_numbers(cells, label):
            columns = np.full_like(cells.places[COLUMNS], label.column)
            return replace(cells, places=(cells.places[ROWS], columns))
    return cells.take(COLUMNS, cells.named_columns(name, False))


def heading_key(cells: Cells) -> list[Label]:
    """The row of headings that tells most columns apart, and is no unit or other attribute."""

    def fitness(label: Label) -> tuple[int, ...]:
        is_plain = not (label.is_called(ATTRIBUTES) or fits(label, UNITS).mean() >= 1 / 2)
        is_plain &= not any(map(read_date, label.texts.categories[:3]))
        is_code = not label.texts.categories.str.contains(" ").any()
        is_titled = not label.is_called(r"row \d+")
        is_id = label.is_called("|".join([*ID_NAMES, DATE_NAME]))
        return (
            is_plain,
            label.distinct - ("" in label.texts.categories),
            is_id,
            is_titled,
            is_code or is_titled,
        )

    headings = [
        x
        for x in cells.along(COLUMNS)
        if not cells.is_calendar or pairs(x.codes, cells.dates[0]) > len(set(cells.dates[0]))
    ]
    if not cells.is_down and len(cells.places[ROWS]) > 1 and not cells.is_calendar:
        raise cells.grid.error("no column beside the months holds the series' ids.")
    return [max(reversed(headings), key=fitness)] if headings else []


def cell_codes(cells: Cells, label: Label) -> Ints:
    return np.broadcast_to(label.spread(label.texts.codes), cells.dates.shape).ravel()


def ids_of(cells: Cells, keys: list[Label]) -> pd.Categorical:
    """A row's labels come before a column's, and each in the order of the sheet."""
    parts = []
    for axis in (ROWS, COLUMNS):
        own = [key for key in keys if key.axis == axis]
        own = sorted(own, key=cells.labels.index) if axis == COLUMNS else own
        table = pd.DataFrame(
            {n: key.texts for n, key in enumerate(own)}, range(len(cells.places[axis]))
        )
        codes = (
            table.groupby(list(table), sort=False).ngroup().to_numpy()
            if own
            else np.zeros(len(table), dtype=int)
        )
        texts = (
            [
                JOINT.join(filter(None, row))
                for row in table.drop_duplicates().itertuples(index=False)
            ]
            if own
            else [""]
        )
        parts.append((codes, texts))
    (rows, row_texts), (columns, column_texts) = parts
    if "" in row_texts and (own := [key for key in keys if key.axis == ROWS]):
        row = int(cells.places[ROWS][np.argmax(rows == row_texts.index(""))])
        raise cells.grid.error(f"the series' id in '{own[0].title}' is empty.", row)
    column_texts = [re.sub(r"\s+", " ", text) for text in column_texts]
    if cells.is_down and not cells.is_calendar and row_texts == [""]:
        names = [
            column_texts[code] or f"column {at + 1}"
            for code, at in zip(columns, cells.places[COLUMNS], strict=True)
        ]
        columns, column_texts = np.arange(len(names)), names
    ids = [JOINT.join(filter(None, pair)) or "series" for pair in product(row_texts, column_texts)]
    return pd.Categorical(ids)[(rows[:, None] * len(column_texts) + columns).ravel()]


def further_keys(cells: Cells, keys: list[Label], is_open: bool) -> list[Label]:
    """The headings that the ids need too. About any other label that series differ in, it asks.

    `is_open` says that each column is a series, whatever it measures.
    """
    valued = np.flatnonzero(
        cells.grid.numbers.numeric[cells.values].ravel() & (cells.dates >= 0).ravel()
    )
    ids = ids_of(cells, keys)
    groups = pd.Series(
        ids.codes[valued].astype(np.int64) * len(cells.date_texts) + cells.dates.ravel()[valued],
        valued,
    )
    if groups.is_unique:
        return []
    values, needed = pd.Series(cells.values.ravel()), list[Label]()
    words = [
        x
        for x in cells.labels
        if not is_numbers(cells, x) and (x.is_heading or not x.is_called(NO_SERIES))
    ]
    codes = [
        x
        for x in cells.labels
        if is_numbers(cells, x)
        and x.distinct <= MOST_CODES
        and not cells.grid.numbers.are_measures(x.codes)
        and x.column not in cells.places[COLUMNS]
    ]
    clash = clashing(groups, values)
    first = clash.index[clash == clash.iloc[0]] if len(clash) else []
    while len(clash):
        splits = (
            {x: pairs(pd.factorize(clash)[0], cell_codes(cells, x)[clash.index]) for x in labels}
            for labels in (words, codes)
        )
        best = next(
            (
                max(each, key=lambda x: (each[x], len(x.texts.categories[0])))
                for each in splits
                if max(each.values(), default=0) > clash.nunique()
            ),
            None,
        )
        if best is None:  # The values are plain repeats, which the caller names.
            return [] if needed and not all(x.is_heading for x in needed) else needed
        needed.append(best)
        clash = clashing(
            pd.Series(
                pd.factorize(clash)[0] * best.distinct + cell_codes(cells, best)[clash.index],
                clash.index,
            ),
            values,
        )
    asked = [
        x
        for x in needed
        if not (x.is_heading and ((is_open and x.axis == COLUMNS) or not is_measure(cells, x)))
    ]
    if asked:
        raise cells.grid.error(question(cells, keys, asked, ids[first[0]], first[0]))
    return needed


def clashing(groups: pd.Series, values: pd.Series) -> pd.Series:
    """The cells of those groups that hold different values."""
    return groups[values[groups.index].groupby(groups).transform("nunique") > 1]


def is_measure(cells: Cells, label: Label) -> bool:
    sizes = pd.Series(np.abs(np.fmax(*cells.grid.numbers.readings.values())[cells.values.ravel()]))
    usual = sizes.groupby(cell_codes(cells, label)).median()
    return (
        label.is_called(MEASURES)
        or fits(label, MEASURES).any()
        or usual.max() > UNLIKE * usual.min()
    )


def question(cells: Cells, keys: list[Label], asked: list[Label], series: str, cell: int) -> str:
    def option(label: Label) -> str:
        text = label.texts.categories[cell_codes(cells, label)[cell]]
        if label.axis == COLUMNS and label.is_called(r"measure|row \d+"):
            return f"--value-column {quoted(text)}"
        return f"--where {quoted(f'{label.title}={text}')}"

    lines = [
        f"\n  {x.title}: "
        f"{' | '.join(x.texts.unique()[:MOST_CODES])}{' | ...' * (x.distinct > MOST_CODES)}"
        for x in asked
    ]
    both = ",".join(label.title for label in [*keys, *asked])
    return (
        f"series '{series}' has several values for one date. They differ in:{''.join(lines)}\n"
        "Pick one of each ('where' in a study); its first words are enough. For example: "
        f"{' '.join(map(option, asked))}\n"
        f"Or keep them all as series: --id-column {quoted(both)}"
    )


def descriptions(series: Series) -> pd.DataFrame:
    """By id, the labels in words that stay the same within each series."""
    cells, ids = series.cells, series.ids
    first = np.unique(ids.codes, return_index=True)[1]
    along = ids.codes.reshape(cells.dates.shape)
    table: dict[str, np.ndarray] = {}
    for label in cells.labels:
        own = along[:, 0] if label.axis == ROWS else along[0]
        is_value = label.column in cells.places[COLUMNS]
        if not is_value and label.codes.any() and pairs(own, label.codes) == len(pd.unique(own)):
            at = np.unravel_index(first, cells.dates.shape)[label.axis]
            table.setdefault(label.title, label.words[label.codes[at]])
    return pd.DataFrame(table, ids.categories[ids.codes[first]], dtype="str")


def names_of(series: Series, described: pd.DataFrame) -> dict[str, str]:
    """From a label that is called a name, or else from words beside ids that are codes."""
    ids, keys = described.index, [key.title for key in series.keys]
    if not series.keys:
        return {}
    axis = series.keys[0].axis
    key, along = series.keys[0], series.cells.along(axis)
    are_codes = ids.str.fullmatch(r"[A-Z\d_.-]+").all() or (
        key.distinct > 1 and key.is_called(ID_NAMES[1])
    )

    def is_name(label: Label) -> bool:
        if label.distinct < key.distinct * (NAMESAKES if len(ids) > MOST_CODES else 1):
            return False
        is_beside = (
            label.distinct > 1 or axis == COLUMNS or along.index(label) == along.index(key) + 1
        )
        is_words = label.texts.categories.str.contains(r"[a-z]{2}").any()
        is_attribute = label.is_called(ATTRIBUTES) or fits(label, UNITS).all()
        return is_beside and (
            label.is_called(NAME_NAMES) or (are_codes and is_words and not is_attribute)
        )

    found = [x for x in along if x.title in described and x.title not in keys and is_name(x)]
    if not found:
        return {}
    found.sort(
        key=lambda x: (
            not x.is_called(NAME_NAMES),
            x is not along[(along.index(key) + 1) % len(along)],
        )
    )
    names = (
        described[[found[0].title, *keys[1:]]].agg(JOINT.join, axis=1)
        if keys[1:]
        else described[found[0].title]
    )
    return names[described[found[0].title] != ""].to_dict()

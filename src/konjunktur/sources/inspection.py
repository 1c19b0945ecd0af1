"""What `konjunktur inspect` shows: how a file would be read."""

from pathlib import Path
from typing import Any

import numpy as np

from konjunktur.errors import listing, quoted
from konjunktur.runtime.terminal import echo, print_table
from konjunktur.sources.files import read_path
from konjunktur.sources.layers import Layer, read_layer
from konjunktur.study.inputs import Source

SHOWN_SERIES, SHOWN_LABELS = 12, 5


def inspect_file(file: Path, reading: dict[str, Any]) -> None:
    layer = read_layer(str(file), read_path(file), Source(file=str(file), **reading))
    found, values, calendar = layer.monthly, layer.tables["values"], layer.calendar
    first, last = calendar.texts(values.columns[[0, -1]])
    echo(
        f"{file}: {len(values):,} series, {found.frequency}, {first} to {last} ({found.layout}).\n",
        "bold",
    )
    print_series(layer)
    for title, texts in found.labels.items():
        if 1 < len(choices := texts[texts != ""].unique()) < len(texts):
            echo(f"Label '{title}': {listing(choices, SHOWN_LABELS)}")
    if found.other_measures:
        echo(f"Other columns of numbers: {listing(map(quoted, found.other_measures))}")
    if found.passed_over:
        echo(f"Passed over: {'; '.join(found.passed_over)}.")
    echo(
        "\nTo forecast it:\n  konjunktur forecast "
        f"{' '.join([quoted(str(file)), *options(reading)])}"
    )


def print_series(layer: Layer) -> None:
    values, names, rows = layer.tables["values"], layer.monthly.names, []
    for key, series in values[:SHOWN_SERIES].iterrows():
        known = series.dropna()
        span = layer.calendar.texts(known.index[[0, -1]]) if len(known) else ["", ""]
        last = np.format_float_positional(known.iloc[-1], 6, trim="-") if len(known) else ""
        rows.append([str(key), *[names.get(str(key), "")] * bool(names), *span, last])
    print_table(["Id", *["Name"] * bool(names), "From", "To", "Last value"], rows, 1 + bool(names))
    if len(values) > SHOWN_SERIES:
        echo(f" and {len(values) - SHOWN_SERIES:,} more")


def options(reading: dict[str, Any]) -> list[str]:
    texts = [f"--where {quoted(f'{title}={text}')}" for title, text in reading["where"].items()]
    for key, value in reading.items():
        if isinstance(value, str):
            texts.append(f"--{key.replace('_', '-')} {quoted(value)}")
    return texts + {True: ["--day-first"], False: ["--month-first"], None: []}[reading["day_first"]]

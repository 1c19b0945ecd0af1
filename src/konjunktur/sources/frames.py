"""DataFrames in the place of a study's files. They go through the same reader, as Parquet."""

from os import PathLike, fspath
from typing import Any, TypeAlias

import pandas as pd

from konjunktur.errors import UserError
from konjunktur.sources.files import Files
from konjunktur.sources.reader.dates import read_date

Frame: TypeAlias = pd.DataFrame | pd.Series
LONG_COLUMNS = {"id_column": "id", "date_column": "date", "value_column": "value"}


def with_frames_as_files(settings: dict[str, Any], files: Files) -> dict[str, Any]:
    """A study's settings with a name in the place of each frame, whose bytes go into `files`."""

    def file(name: str, given: Any, to_bytes: Any = parquet_bytes) -> Any:
        if not isinstance(given, Frame):
            return fspath(given) if isinstance(given, PathLike) else given
        if given.empty:
            raise UserError(f"{name}: there are no values.")
        files.contents[name] = to_bytes(given)
        return name

    def source(name: str, given: Any, to_bytes: Any = parquet_bytes) -> dict[str, Any]:
        given = dict(given) if isinstance(given, dict) else {"file": given}
        frame = given.get("file")
        if to_bytes is parquet_bytes and is_wide(frame) and not LONG_COLUMNS.keys() & given.keys():
            name, given = f"{name}, stacked", given | {"file": long_form(frame), **LONG_COLUMNS}
        return given | {"file": file(name, given.get("file"), to_bytes)}

    if not isinstance(settings["data"]["file"], Frame | str | PathLike):
        raise UserError("The data must be a DataFrame, a Series or a path.")
    data = source("the frame", settings["data"])
    data["series"] = file("the table of series", data.get("series"))
    data["changes"] = file("the table of changes", data.get("changes"))
    for key in ("weights", "counts"):
        if (given := data.get(key)) is not None and (
            not isinstance(given, dict) or "file" in given
        ):
            data[key] = source(f"the {key}", given)
    if (updates := data.get("updates")) is not None:
        listed = enumerate(updates if isinstance(updates, list | tuple) else [updates], start=1)
        data["updates"] = [source(f"update {number}", each)["file"] for number, each in listed]
    changed: dict[str, Any] = {"data": data}
    for key in ("covariates", "outside"):
        if isinstance(sources := settings.get(key), dict):
            changed[key] = {name: source(f"{key}.{name}", each) for name, each in sources.items()}
    for key, name, to_bytes in (("map", "map.geojson", geojson_bytes), ("spf", "spf", csv_bytes)):
        if settings.get(key) is not None:
            changed[key] = source(name, settings[key], to_bytes)

    def with_paths(name: str, entries: Any) -> Any:
        if not isinstance(entries, list | tuple):
            return entries
        return [
            source(f"{name}, entry {number}", each | {"file": with_written_periods(each["file"])})
            if isinstance(each, dict) and "file" in each
            else each
            for number, each in enumerate(entries, start=1)
        ]

    if "judgement" in settings:
        changed["judgement"] = with_paths("judgement", settings["judgement"])
    if isinstance(scenarios := settings.get("scenarios"), dict):
        changed["scenarios"] = {n: with_paths(f"scenarios.{n}", x) for n, x in scenarios.items()}
    return settings | changed


def with_written_periods(path: Any) -> Any:
    """A pinned path's periods must say whether they are months, quarters or years."""
    is_periodic = isinstance(path, Frame) and isinstance(path.index, pd.PeriodIndex)
    is_calendars = is_periodic and path.index.freqstr in ("M", "Q-DEC", "Y-DEC")
    return path.set_axis(path.index.astype("str").rename("date")) if is_calendars else path


def is_wide(frame: Any) -> bool:
    """Whether each column is a series of numbers, and the index their dates."""
    if not isinstance(frame, Frame) or frame.index.nlevels > 1:
        return False
    numeric = all(map(pd.api.types.is_numeric_dtype, pd.DataFrame(frame).dtypes))
    dates = map(read_date, as_text(frame.index.to_series()))
    return numeric and frame.index.is_unique and all(dates)


def long_form(wide: Frame) -> pd.DataFrame:
    """In this form no series' name can be taken for a heading, such as `year` or `value`."""
    if isinstance(wide, pd.Series):
        wide = wide.to_frame("series" if wide.name is None else wide.name)
    ids = [" ".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in wide.columns]
    cells = pd.MultiIndex.from_product([as_text(wide.index.to_series()), ids], names=["date", "id"])
    values = wide.to_numpy(float, na_value=float("nan")).ravel()
    return pd.DataFrame({"value": values}, cells).reset_index()


def as_text(column: pd.Series) -> pd.Series:
    """A period is its last day, since a fiscal year's `2027Q1` is not the calendar's."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.end_time
    if pd.api.types.is_datetime64_any_dtype(column):
        column = column.dt.tz_localize(None).dt.normalize()
    return column.astype("str").fillna("")


def parquet_bytes(frame: Frame) -> bytes:
    table = pd.DataFrame(frame).copy()  # pandas warns of a wide frame that is in many pieces
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(drop=set(table.index.names) <= set(table.columns))
    if (twice := table.columns[table.columns.duplicated()]).size:
        raise UserError(f"A frame has two columns called '{twice[0]}'.")
    columns = {
        str(name): column if pd.api.types.is_numeric_dtype(column) else as_text(column)
        for name, column in table.items()
    }
    return pd.DataFrame(columns).to_parquet(index=False)


def geojson_bytes(shapes: Any) -> bytes:
    return shapes.to_json(default=str).encode()


def csv_bytes(table: Frame) -> bytes:
    return table.to_csv(index=not isinstance(table.index, pd.RangeIndex)).encode()

"""Outlines for the map, from GeoJSON or a shapefile."""

from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from konjunktur.errors import UserError, listing, suggestion
from konjunktur.notes import Note
from konjunktur.sources.keys import match_keys
from konjunktur.sources.raw import Raw
from konjunktur.study.inputs import Map

# Outlines are drawn on a square of this many units, with whole-number corners.
CANVAS, DOT_RADIUS = 2000, 13


def read_shapes(
    raw: Raw,
    settings: Map,
    ids: list[str],
    merged_into: dict[str, str],
    relatives: dict[str, list[str]],
) -> tuple[pd.DataFrame, list[Note]]:
    """An SVG path for each series that has a shape, and notes on what does not match.

    One without a shape is a dot in the middle of its `relatives`, drawn last.
    """
    shapes = open_layer(raw, settings)
    columns = [column for column in shapes if column != shapes.geometry.name]
    if settings.key and settings.key not in columns:
        hint = suggestion(settings.key, columns)
        raise UserError(f"{settings.file} has no field '{settings.key}'. {hint}")
    keys = {
        c: shapes[c].astype(str).replace(merged_into) for c in columns if settings.key in (c, None)
    }
    matches = {column: match_keys(keys[column].dropna().unique(), ids) for column in keys}
    if not any(matches.values()):
        raise UserError(f"{settings.file}: no field holds the series' ids ({listing(ids, 3)}).")
    key = max(matches, key=lambda column: len(matches[column]))
    owners = keys[key].map(matches[key])
    notes = [
        Note("unmatched", shape, "This shape on the map has no series.")
        for shape in keys[key][owners.isna()].dropna().unique()
    ]
    drawn = pd.Series(on_canvas(shapes[owners.notna()]), owners.dropna().rename("id"))
    paths, dots = drawn.map(svg_path).groupby("id").sum(), dict[str, str]()
    for series in pd.Index(ids).difference(paths.index):
        if (near := drawn[drawn.index.isin(relatives.get(series, []))]).size:
            dots[series] = svg_path(dot_amid(near.to_numpy(), taken=len(dots)))
        detail = (
            "It has no shape, and is a dot on the map."
            if near.size
            else "This series has no shape on the map."
        )
        notes.append(Note("unmatched", series, detail))
    return pd.DataFrame([*paths.items(), *dots.items()], columns=["id", "path"]), notes


def open_layer(raw: Raw, settings: Map) -> Any:
    import geopandas

    stem = settings.file.removesuffix(PurePath(settings.file).suffix)
    with TemporaryDirectory() as folder:
        for name, content in raw.files.items():
            if name.removesuffix(suffix := PurePath(name).suffix) == stem:
                Path(folder, f"map{suffix}").write_bytes(content)
        try:
            shapes = geopandas.read_file(Path(folder, f"map{PurePath(settings.file).suffix}"))
        except RuntimeError:
            raise UserError(
                f"{settings.file} is neither GeoJSON nor a shapefile with its .shx and .dbf."
            ) from None
    if not isinstance(shapes, geopandas.GeoDataFrame):
        raise UserError(f"{settings.file} holds no shapes.")
    return shapes[shapes.geom_type.isin(["Polygon", "MultiPolygon"])]


def on_canvas(shapes: Any) -> Any:
    import shapely

    west, south, east, north = shapes.total_bounds
    # Degrees of longitude shrink toward the poles.
    in_degrees = shapes.crs is not None and shapes.crs.is_geographic
    stretch = np.array([np.cos(np.radians((south + north) / 2)) if in_degrees else 1, -1])
    scale = stretch * CANVAS / max((east - west) * stretch[0], north - south)
    drawn = shapely.transform(shapes.geometry.to_numpy(), lambda xy: (xy - (west, north)) * scale)
    return shapely.simplify(drawn, 1.0)


def dot_amid(shapes: Any, taken: int) -> Any:
    """Beside the dots that there are, since these may have the same middle."""
    import shapely

    middle = shapely.geometrycollections(shapes).centroid
    return shapely.Point(middle.x + 2.5 * DOT_RADIUS * taken, middle.y).buffer(DOT_RADIUS, 4)


def svg_path(shape: Any) -> str:
    import shapely

    rings = shapely.get_rings(shapely.get_parts(shape))
    corners = (shapely.get_coordinates(ring).round().astype(int)[:-1] for ring in rings)
    return "".join(f"M{' '.join(map(str, ring.ravel()))}Z" for ring in corners)

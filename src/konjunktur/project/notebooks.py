"""The catalog, for notebooks and scripts."""

from pathlib import Path

from kedro.io import CatalogProtocol

from konjunktur.errors import UserError, listing
from konjunktur.project.running import open_session
from konjunktur.runtime.locations import has_results


def open_catalog(folder: str | Path = ".", study: str | None = None) -> CatalogProtocol:
    """The catalog of the nearest folder, from this one upward, in which a study has been run.

    If `study` is given and has no results there, the error names the command that makes them.
    """
    start = Path(folder).resolve()
    home = next((at for at in (start, *start.parents) if has_results(at)), start)
    with open_session(home, env=None) as session:
        catalog = session.load_context().catalog
    if study and not catalog.exists(f"{study}.forecasts"):
        ran = [path.parent.name for path in home.glob("data/07_model_output/*/forecasts.parquet")]
        others = f"\nThese have results: {listing(sorted(ran))}." * bool(ran)
        raise UserError(
            f"'{study}' has no results yet. In a terminal, run:\n  konjunktur run {study}{others}"
        )
    return catalog

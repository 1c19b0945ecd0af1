"""The catalog, for notebooks and scripts."""

from pathlib import Path

from kedro.io import CatalogProtocol

from konjunktur.project.running import open_session
from konjunktur.runtime.locations import has_results


def open_catalog(folder: str | Path = ".") -> CatalogProtocol:
    """The catalog of the nearest folder, from this one upward, in which a study has been run."""
    start = Path(folder).resolve()
    home = next((at for at in (start, *start.parents) if has_results(at)), start)
    with open_session(home, env=None) as session:
        return session.load_context().catalog

"""The catalog, for notebooks and scripts."""

from contextlib import chdir
from pathlib import Path

from kedro.io import CatalogProtocol

from konjunktur.project.running import open_session


def open_catalog(folder: str | Path = ".") -> CatalogProtocol:
    """The catalog of the nearest folder, from this one upward, in which a study has been run."""
    start = Path(folder).absolute()
    home = next((at for at in (start, *start.parents) if (at / "data/03_primary").is_dir()), start)
    with chdir(home), open_session(home, env=None) as session:
        return session.load_context().catalog

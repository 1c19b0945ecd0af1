"""Where things are: the bundled studies and data, and the project that a command works in."""

from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parents[1]
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled" / "conf").is_dir() else PACKAGE.parents[1]
CONF = HOME / "conf"
SHIPPED = HOME / "data" / "01_raw" / "shipped"


def has_results(folder: Path) -> bool:
    return any(folder.glob("data/03_primary/*/panel"))


def project_folder() -> Path:
    """The nearest folder with studies in conf/base, from the current one upward, or else the
    current one. A folder that has results of its own keeps them."""
    here = Path.cwd()
    projects = (at for at in (here, *here.parents) if any(at.glob("conf/base/study_*.yml")))
    return here if has_results(here) else next(projects, here)


def user_folder() -> Path:
    """For the cache's secret, and for what `konjunktur.forecast` keeps between calls."""
    return user_cache_path("konjunktur", appauthor=False)

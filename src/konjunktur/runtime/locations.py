"""Where the studies and the shipped data are: inside an installed wheel, or in the checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled" / "conf").is_dir() else PACKAGE.parents[1]
CONF = HOME / "conf"
SHIPPED = HOME / "data" / "01_raw" / "shipped"

"""The panels on which all forecasters are compared."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from konjunktur.calendar import MONTHLY
from konjunktur.sources.files import Files
from konjunktur.sources.raw import Raw
from konjunktur.sources.target import read_target
from konjunktur.study.inputs import Data

HORIZON = 3


@dataclass
class Panel:
    last_origin: str
    origins: int
    source: dict = field(default_factory=dict)

    @cached_property
    def wide(self) -> pd.DataFrame:
        """The complete series, id x month, up to the last origin's last outcome."""
        data = Data(**self.source)
        values = read_target(Raw.gather([data], [], Files()), data).values
        values = values.loc[:, : MONTHLY.parse(self.last_origin) + HORIZON].dropna()
        return values.set_axis(MONTHLY.texts(values.columns), axis=1).rename_axis("id")


PANELS = {
    "kreise": Panel("2021-02", 39, {"file": "download:de/main_data.csv"}),
    "counties": Panel("2019-09", 24, {"file": "download:us/county_rates.csv"}),
    "industries": Panel(
        "2009-11", 24, {"file": "shipped:us_industries.csv", "value_column": "rate"}
    ),
    "eurostat": Panel(
        "2024-12",
        18,
        {
            "file": "download:samples/eurostat_sdmx.csv",
            "where": {"s_adj": "Unadjusted", "unit": "Percentage"},
        },
    ),
}


def long_form(wide: pd.DataFrame) -> pd.DataFrame:
    table = wide.stack().reset_index().set_axis(["unique_id", "ds", "y"], axis=1)
    return table.assign(ds=pd.to_datetime(table["ds"]))


def simulated_from(wide: pd.DataFrame, copies: int) -> pd.DataFrame:
    """Each series several times over, each time at its own level and with its own noise."""
    random = np.random.default_rng(0)
    values = np.repeat(wide.to_numpy(), copies, axis=0)
    drift = random.normal(0, 0.01, values.shape).cumsum(axis=1)
    values = values * np.exp(random.normal(0, 0.2, (len(values), 1)) + drift)
    ids = pd.Index([f"{key}-{copy}" for key in wide.index for copy in range(copies)], name="id")
    return pd.DataFrame(values.round(1).clip(0.1), ids, wide.columns)

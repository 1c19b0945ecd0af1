"""Compare monthly forecasts with the Survey of Professional Forecasters' quarterly ones.

Panellists know the first month of the survey's quarter and forecast quarterly averages. So the
matching origin is that month, and the quarter's average includes it.
"""

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.errors import UserError
from konjunktur.forecasts import Forecasts
from konjunktur.months import parse_month
from konjunktur.panel import Panel

QUARTERS_AHEAD = 5
HORIZON_NEEDED = 3 * QUARTERS_AHEAD - 1
COLUMNS = ["model", "protocol", "window", "months_known", "quarters_ahead", "mae_bp", "sd_bp"]


def quarterly_forecasts(rate: pd.Series, forecasts: Forecasts, months_known: int) -> pd.DataFrame:
    """The quarterly averages that the forecasts imply from each survey's quarter."""
    at = forecasts.origins % 3 == months_known - 1
    survey = forecasts.origins[at] - (months_known - 1)
    known = [rate.ffill().reindex(survey + month).to_numpy() for month in range(months_known)]
    months: Floats = np.column_stack([*known, forecasts.values[-1, at]])[:, : 3 * QUARTERS_AHEAD]
    ahead = np.tile(np.arange(QUARTERS_AHEAD), len(survey))
    return pd.DataFrame(
        {
            "quarter": survey.repeat(QUARTERS_AHEAD) + 3 * ahead,
            "quarters_ahead": ahead,
            "forecast": months.reshape(-1, 3).mean(axis=1),
            "months_known": months_known,
        }
    )


def compare(
    panel: Panel,
    models: dict[str, Forecasts],
    protocols: dict[str, str],
    survey: pd.DataFrame,
    windows: dict[str, tuple[str, str]],
) -> pd.DataFrame:
    """Errors in basis points against the panel's rate, on the quarters that the survey covers."""
    if any(forecasts.horizon < HORIZON_NEEDED for forecasts in models.values()):
        raise UserError(f"The comparison with the SPF needs a horizon of {HORIZON_NEEDED} months.")
    rate = pd.Series(panel.actuals[-1], panel.months)
    outcomes = rate.rolling(3).mean().shift(-2)
    panellists = survey[survey["model"] == "spf"]
    ours = pd.concat(
        quarterly_forecasts(rate, forecasts, known).assign(model=name, protocol=protocols[name])
        for name, forecasts in models.items()
        for known in (1, 2)
    ).merge(panellists[["quarter", "quarters_ahead"]])
    first_releases = panellists.assign(
        model="spf_first_release", actual=panellists["first_release"]
    )
    theirs = survey.assign(actual=survey["quarter"].map(outcomes))
    cells = pd.concat(
        [
            pd.concat([theirs, first_releases]).assign(protocol="survey", months_known=1),
            ours.assign(actual=ours["quarter"].map(outcomes)),
        ],
        ignore_index=True,
    )
    cells = cells.assign(error=100 * (cells["forecast"] - cells["actual"]).abs()).dropna(
        subset="error"
    )
    by_window = pd.concat(
        cells[cells["quarter"].between(parse_month(first), parse_month(last))].assign(window=window)
        for window, (first, last) in windows.items()
    )
    errors = by_window.groupby(COLUMNS[:5], sort=False)["error"]
    table = errors.agg(mae_bp="mean", sd_bp="std", quarters="size").reset_index()
    # A row that lacks some of a window's quarters would not compare with the others.
    most = table.groupby(["window", "quarters_ahead"])["quarters"].transform("max")
    whole = (
        (table["quarters"] == most).groupby([table[key] for key in COLUMNS[:4]]).transform("all")
    )
    return table[whole].reset_index(drop=True)

"""Compare monthly forecasts with the Survey of Professional Forecasters' quarterly ones.

Panellists know the first month of the survey's quarter and forecast quarterly averages. So the
matching origin is that month, and the quarter's average includes it.
"""

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.calendar import MONTHLY, QUARTER
from konjunktur.errors import UserError
from konjunktur.forecasts import ByModel, Forecasts, merged
from konjunktur.models.base import Model
from konjunktur.panel import Panel
from konjunktur.study.inputs import Survey

QUARTERS_AHEAD = 5
HORIZON_NEEDED = QUARTER * QUARTERS_AHEAD - 1
COLUMNS = ["model", "protocol", "window", "months_known", "quarters_ahead", "mae_bp", "sd_bp"]


def quarterly_forecasts(rate: pd.Series, forecasts: Forecasts, months_known: int) -> pd.DataFrame:
    """The quarterly averages that one node's forecasts imply from each survey's quarter."""
    [values] = forecasts.values
    at = forecasts.origins % QUARTER == months_known - 1
    survey = forecasts.origins[at] - (months_known - 1)
    known = [rate.ffill().reindex(survey + month).to_numpy() for month in range(months_known)]
    months: Floats = np.column_stack([*known, values[at]])[:, : QUARTER * QUARTERS_AHEAD]
    ahead = np.tile(np.arange(QUARTERS_AHEAD), len(survey))
    return pd.DataFrame(
        {
            "quarter": survey.repeat(QUARTERS_AHEAD) + QUARTER * ahead,
            "quarters_ahead": ahead,
            "forecast": months.reshape(-1, QUARTER).mean(axis=1),
            "months_known": months_known,
        }
    )


def compare_spf(
    panel: Panel, survey: pd.DataFrame, settings: Survey, base: dict[str, Model], *given: ByModel
) -> pd.DataFrame:
    """The top node's errors in basis points, on the quarters that the survey covers."""
    hierarchy = panel.hierarchy
    if len(hierarchy.nodes) > 1 and not panel.structure.total:
        raise UserError("The comparison with the SPF needs one series, or a hierarchy's total.")
    top = hierarchy.labels[-1:]
    models = {name: hierarchy.complete(each).select(top) for name, each in merged(*given).items()}
    if panel.calendar is not MONTHLY or any(m.horizon < HORIZON_NEEDED for m in models.values()):
        raise UserError(
            f"The comparison with the SPF needs monthly data and a horizon of {HORIZON_NEEDED}."
        )
    fixed = [name for name, model in base.items() if model.train_until]
    protocols = {name: "fixed" if name in fixed else "expanding" for name in models}
    rate = pd.Series(panel.actuals[-1], panel.periods)
    outcomes = rate.rolling(QUARTER).mean().shift(1 - QUARTER)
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
        cells[cells["quarter"].between(MONTHLY.parse(first), MONTHLY.parse(last))].assign(
            window=window
        )
        for window, (first, last) in settings.windows.items()
    )
    errors = by_window.groupby(COLUMNS[:5], sort=False)["error"]
    table = errors.agg(mae_bp="mean", sd_bp="std", quarters="size").reset_index()
    # A row that lacks some of a window's quarters would not compare with the others.
    most = table.groupby(["window", "quarters_ahead"])["quarters"].transform("max")
    whole = (
        (table["quarters"] == most).groupby([table[key] for key in COLUMNS[:4]]).transform("all")
    )
    return table[whole].reset_index(drop=True)

"""How a target and its covariates move one another, from statsmodels' VAR."""

import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from konjunktur.arrays import Tables, known_median
from konjunktur.calendar import MONTHLY, QUARTERLY, YEAR, Calendar
from konjunktur.covariates import by_period, has_quarterly, is_shared
from konjunktur.filters import typical_size
from konjunktur.gaps import fill_gaps
from konjunktur.panel import Panel

TARGET = "target"
MOST_LAGS = 6
RESPONSE_MONTHS = 2 * YEAR
NORMAL_95 = 1.96
# In mean absolute deviations. Without a cap, least squares would describe one pandemic month.
OUTLIER_LIMIT = 6
NO_ANALYSIS = dict.fromkeys(("granger", "impulse_responses", "variance_shares"), pd.DataFrame())


def analyse_structure(panel: Panel) -> Tables:
    """Granger tests, impulse responses and variance shares of the top node and the shared
    covariates.

    They are taken at the lowest frequency among these. Carried on month by month, a quarterly
    series would seem to say nothing new in two months out of three.
    """
    panel = replace(panel, covariates=panel.covariates[is_shared(panel.covariates)])
    if panel.covariates.empty:
        return NO_ANALYSIS
    calendar = QUARTERLY if has_quarterly(panel.covariates) else panel.calendar
    return analyse(system_of(panel, calendar), calendar)


def system_of(panel: Panel, calendar: Calendar) -> pd.DataFrame:
    """The covariates by their own dates, then the change of the top node's average."""
    top = pd.Series(fill_gaps(panel.actuals[-1:], panel.calendar)[0])
    parts = top.groupby(calendar.of_month(panel.calendar.last_month(panel.periods)))
    averages = parts.mean().where(parts.count() * panel.calendar.months == calendar.months)
    periods = averages.index.to_numpy()
    system = pd.DataFrame(by_period(panel.covariates, calendar, periods, "month"), periods)
    first_end = MONTHLY.parse(panel.covariates.groupby("name")["month"].max().min())
    system = system.assign(**{TARGET: averages.diff()})[calendar.last_month(periods) <= first_end]
    system = system.dropna()
    centre = known_median(system.to_numpy().T)
    limit = OUTLIER_LIMIT * typical_size((system - centre).to_numpy().T)
    return system.clip(centre - limit, centre + limit, axis=1).reset_index(drop=True)


def analyse(system: pd.DataFrame, calendar: Calendar) -> Tables:
    """The tables `granger`, `impulse_responses` and `variance_shares`.

    They are empty where the system is too short or singular, as with a trend for a covariate.
    No forecast needs them, so that stops no run.
    """
    most_lags = min(MOST_LAGS, len(system) // (4 * (system.shape[1] + 1)))
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        if most_lags:
            return from_var(system, most_lags, calendar)
    return NO_ANALYSIS


def from_var(system: pd.DataFrame, most_lags: int, calendar: Calendar) -> Tables:
    """Shocks are orthogonalised in the order of the columns."""
    from statsmodels.tsa.api import VAR

    names = list(system)
    granger = []
    for cause, effect in permutations(names, 2):
        # Lags that only other pairs need would drain this pair's test of its power.
        pair = VAR(system[[cause, effect]])
        lags = max(int(pair.select_order(most_lags).hqic), 1)
        test = pair.fit(lags).test_causality(effect, cause)
        granger.append((cause, effect, lags, test.test_statistic, test.pvalue))

    fitted = VAR(system).fit(max(int(VAR(system).select_order(most_lags).aic), 1))
    steps = calendar.periods(RESPONSE_MONTHS)
    responses = fitted.irf(steps)
    # The target is a change, so its summed response is that of its level.
    summed = (np.array(names) == TARGET)[:, None]
    effect = np.where(summed, responses.orth_cum_effects, responses.orth_irfs)
    error = np.where(summed, responses.cum_effect_stderr(orth=True), responses.stderr(orth=True))
    cells = pd.MultiIndex.from_product(
        [range(steps + 1), names, names], names=[calendar.unit, "response", "shock"]
    )
    bands = {
        "effect": effect,
        "lo_95": effect - NORMAL_95 * error,
        "hi_95": effect + NORMAL_95 * error,
    }
    variance = np.cumsum(effect**2, axis=0)
    shares = variance / variance.sum(axis=2, keepdims=True)
    return {
        "granger": pd.DataFrame(granger, columns=["cause", "effect", "lags", "f", "p"]),
        "impulse_responses": pd.DataFrame(
            {k: v.ravel() for k, v in bands.items()}, cells
        ).reset_index(),
        "variance_shares": pd.DataFrame({"share": shares.ravel()}, cells).reset_index(),
    }

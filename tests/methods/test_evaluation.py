import numpy as np
import pandas as pd
import pytest
from scipy import stats

from konjunktur.calendar import MONTHLY
from konjunktur.evaluation.cells import as_cells
from konjunktur.evaluation.confidence_set import confidence_set
from konjunktur.evaluation.metrics import measures
from konjunktur.evaluation.significance import diebold_mariano
from konjunktur.evaluation.spf import quarterly_forecasts
from konjunktur.forecasts import Forecasts


def test_measures_by_hand():
    cells = pd.DataFrame({"forecast": [3.0, 2, 9], "actual": [2, 5, np.nan], "scale": 4})
    cells = cells.assign(lo_80=1.0, hi_80=4.0, lo_95=0.0, hi_95=6.0)
    expected = {"mae": 2, "sd": 2**0.5, "rmse": 5**0.5, "mape": 55, "mase": 0.5, "bias": -1}
    expected |= {"coverage_80": 0.5, "coverage_95": 1, "interval_score_80": 8}
    expected |= {"interval_score_95": 6, "cells": 2}
    assert measures(as_cells(cells)) == pytest.approx(expected)


def test_diebold_mariano_one_step_ahead_is_the_t_test():
    differences = np.random.default_rng(0).normal(0.3, 1, (4, 30))
    expected = stats.ttest_1samp(differences, 0, axis=1)
    np.testing.assert_allclose(diebold_mariano(differences, 1), [expected[0], expected[1]])


def test_diebold_mariano_keeps_its_size_with_overlapping_horizons():
    noise = np.random.default_rng(0).normal(size=(4000, 102))
    differences = noise[:, 2:] + noise[:, 1:-1] + noise[:, :-2]
    assert np.mean(diebold_mariano(differences, 3)[1] < 0.05) == pytest.approx(0.05, abs=0.02)
    assert np.mean(diebold_mariano(differences, 1)[1] < 0.05) > 0.2


@pytest.mark.parametrize("known", [1, 2])
def test_perfect_monthly_forecasts_give_the_quarters_averages(known):
    rate, origins = pd.Series(np.arange(60.0) ** 2), np.arange(12, 24)
    perfect = rate.to_numpy()[origins[:, None] + np.arange(1, 15)][None]
    table = quarterly_forecasts(
        rate, Forecasts(pd.MultiIndex.from_tuples([("a", "a")]), origins, MONTHLY, perfect), known
    )
    assert list(table["quarter"][:5]) == [12, 15, 18, 21, 24]
    assert list(table["forecast"]) == pytest.approx(
        [rate[q : q + 3].mean() for q in table["quarter"]]
    )


@pytest.mark.parametrize(("origins", "overlap"), [(24, 1), (24, 3), (150, 12)])
def test_the_confidence_set_keeps_equally_good_models_and_drops_a_worse_one(origins, overlap):
    random, found = np.random.default_rng(0), []
    for _ in range(300):
        noise = random.normal(size=(6, origins + overlap)).cumsum(axis=1)
        losses = 20 + (noise[:, overlap:] - noise[:, :-overlap]) / np.sqrt(overlap)
        losses[-1] += 2.5
        found.append(confidence_set(losses, overlap))
    found = np.array(found)
    assert (found[:, :-1].min(axis=1) < 0.1).mean() < 0.16
    assert (found[:, -1] < 0.1).mean() > 0.9
    assert (found.max(axis=1) == 1).all()

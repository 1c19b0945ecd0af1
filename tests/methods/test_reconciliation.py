import tracemalloc
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hierarchicalforecast.methods import BottomUp, MinTrace, TopDown
from hypothesis import given
from hypothesis import settings as budget
from hypothesis import strategies as st

from konjunktur.calendar import MONTHLY
from konjunktur.forecasts import Forecasts
from konjunktur.hierarchy import Hierarchy, Weights
from konjunktur.history import History
from konjunktur.methods.reconciliation.reconcilers import reconcile_counts
from konjunktur.methods.reconciliation.stage import reconciled_by
from konjunktur.study.methods import Reconciler

METHODS = get_args(Reconciler)
ORACLES = {
    "BU": BottomUp(),
    "AHP": TopDown("average_proportions"),
    "PHA": TopDown("proportion_averages"),
    "FP": TopDown("forecast_proportions"),
    "OLS": MinTrace("ols"),
    "WLSS": MinTrace("wls_struct"),
    "WLSV": MinTrace("wls_var"),
    "MinT": MinTrace("mint_shrink"),
}


def added_up(tree, values, first=0):
    return tree.add_up(values, first + np.arange(values.shape[1]))


def tree_of(count, sums, seed=0):
    """Four levels, with a parent of one child where the count allows."""
    rows = np.arange(count)
    series = pd.DataFrame({"id": rows, "name": "", "town": rows // 3, "land": rows // 6})
    weights = Weights(np.random.default_rng(seed).uniform(1, 50, (count, 30)))
    return Hierarchy.build(series, ["series", "town", "land"], "All", weights, sums)


@pytest.mark.parametrize("method", METHODS)
def test_agrees_with_hierarchicalforecast(method):
    tree, random = tree_of(14, sums=True), np.random.default_rng(0)
    history = added_up(tree, random.uniform(20, 60, (14, 40)))
    errors = added_up(tree, random.normal(size=(14, 40)) + random.normal(size=40))
    errors += random.normal(size=errors.shape)
    forecasts = history[:, -3:] * random.uniform(0.9, 1.1, (len(history), 3))

    # The oracle wants the total first and the series last.
    order = np.concatenate([np.arange(len(history))[r] for r in reversed(tree.levels.values())])
    levels = tree.nodes["level"].to_numpy()[order]
    arguments = {"S": added_up(tree, np.eye(14))[order], "y_hat": forecasts[order]}
    if method != "BU":
        arguments["y_insample"] = history[order]
        arguments["tags"] = {level: np.flatnonzero(levels == level) for level in pd.unique(levels)}
    if isinstance(ORACLES[method], MinTrace):
        arguments["y_hat_insample"] = (history - errors)[order]
    expected = ORACLES[method].fit_predict(**arguments)["mean"][-14:]
    found = reconcile_counts(method, tree, forecasts, history, errors, np.full(len(errors), True))
    np.testing.assert_allclose(found, expected, rtol=2e-4 if method == "MinT" else 1e-6)


@budget(max_examples=40)
@given(st.sampled_from(METHODS), st.integers(1, 20), st.booleans(), st.integers(0, 99))
def test_invariants(method, count, sums, seed):
    tree, random = tree_of(count, sums, seed), np.random.default_rng(seed)
    values, origins = random.uniform(5, 9, (count, 30)), np.arange(20, 30)
    coherent = added_up(tree, random.uniform(5, 9, (count, 10, 2)), 20)
    noisy = coherent * random.uniform(0.95, 1.05, coherent.shape)

    def reconciled(forecasts, unit=1.0):
        base = Forecasts(tree.labels, origins, MONTHLY, forecasts * unit)
        return reconciled_by(method, tree, base, History.of(values * unit, 29)).values

    if method not in ("AHP", "PHA"):
        np.testing.assert_allclose(reconciled(coherent), coherent[:count], rtol=1e-7)
    if method in ("AHP", "PHA", "FP"):
        np.testing.assert_allclose(added_up(tree, reconciled(noisy), 20)[-1], noisy[-1])
    np.testing.assert_allclose(reconciled(noisy, 1000), 1000 * reconciled(noisy), rtol=1e-6)


def test_parents_are_weighted_means_and_missing_is_not_zero():
    tree = tree_of(4, sums=False)
    rates = np.array([[1.0, 1], [2, np.nan], [3, 3], [4, 4]])
    total = added_up(tree, rates)[-1]
    assert total[0] == pytest.approx(np.average(rates[:, 0], weights=tree.weights.values[:, 0]))
    assert np.isnan(total[1])


def test_mint_needs_no_matrix_of_series_by_series():
    count, random = 20_000, np.random.default_rng(0)
    series = pd.DataFrame({"id": np.arange(count), "name": "", "land": np.arange(count) % 50})
    tree = Hierarchy.build(series, ["series", "land"], "All", Weights(np.ones((count, 1))), True)
    errors, forecasts = np.split(random.normal(size=(len(tree.nodes), 27)), [24], axis=1)
    tracemalloc.start()
    result = reconcile_counts("MinT", tree, forecasts, errors, errors, np.full(len(errors), True))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(result).all()
    assert peak < count**2 * 8 / 50

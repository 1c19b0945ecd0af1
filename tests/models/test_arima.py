import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX
from support import fitted, simulated

from konjunktur.models.arima.estimation import Estimate, Order, difference_operator, estimate
from konjunktur.models.arima.search import stepwise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def oracle(series, order):
    stationary = np.convolve(series, difference_operator(order.d, order.D), "valid")
    seasonal = (order.P, 0, order.Q, 12)
    return SARIMAX(
        stationary, order=(order.p, 0, order.q), seasonal_order=seasonal, concentrate_scale=True
    )


@pytest.mark.parametrize("seed", range(25))
def test_likelihood_and_forecasts_agree_with_statsmodels(seed):
    random = np.random.default_rng(seed)
    p, q, seasonal_p, seasonal_q = random.integers([4, 4, 3, 3]).tolist()
    order = Order(p or 1, int(random.integers(3)), q, seasonal_p, seed % 2, seasonal_q)
    series = simulated(1, 150, seed)[0]
    fit = estimate(series, order)
    model, parameters = oracle(series, order), np.array(list(fit.coefficients().values()))
    model.ssm.tolerance = 0
    assert fit.log_likelihood == pytest.approx(model.loglike(parameters), abs=1e-3)

    path = np.concatenate([series, fit.forecast(series, 15)])
    differenced = np.convolve(path, difference_operator(order.d, order.D), "valid")[-15:]
    np.testing.assert_allclose(differenced, model.filter(parameters).forecast(15), atol=1e-5)


def test_the_optimum_is_as_high_as_statsmodels():
    order = Order(1, 1, 1, 1, 0, 1)
    shortfalls = [
        oracle(series, order).fit(disp=False).llf - estimate(series, order).log_likelihood
        for series in simulated(8, 160, noise=0.15)
    ]
    assert np.median(shortfalls) < 0.01
    assert max(shortfalls) < 2


def test_drift_is_the_mean_change_of_a_random_walk():
    series = np.random.default_rng(0).normal(0.5, 1, 200).cumsum()
    fit = estimate(series, Order(0, 1, 0, constant=True))
    expected = series[-1] + np.diff(series).mean() * np.arange(1, 4)
    np.testing.assert_allclose(fit.forecast(series, 3), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("ar", "ma", "order"),
    [
        ([1, -0.5, 0.4], [1], Order(2, 0, 0)),
        ([1, -1], [1, 0.6], Order(0, 1, 1)),
        (np.convolve([1, -1], [1, 0.6]), [1], Order(1, 1, 0)),
    ],
)
def test_the_search_recovers_known_orders(ar, ma, order):
    noise = np.random.default_rng(1).normal(size=(12, 600))
    found = [stepwise(row[100:], 5, 2, drift=True).order for row in lfilter(ma, ar, noise)]
    plain = [tuple(each[:3]) for each in found]
    # AICc overfits now and then, by design.
    assert max(plain, key=plain.count) == tuple(order[:3])


def test_the_search_finds_a_seasonal_difference_and_drift():
    random = np.random.default_rng(2)
    assert stepwise(simulated(1, 200)[0], 5, 2, drift=True).order.D == 1
    walk = random.normal(1, 1, 300).cumsum()
    assert stepwise(walk, 5, 2, drift=True).order.constant
    assert not stepwise(walk, 5, 2, drift=False).order.constant


def test_roots_near_the_unit_circle_are_unsafe():
    def with_coefficient(value):
        return Estimate(Order(1, 0, 0), np.arcsin([value]), 0.0, 100)

    assert with_coefficient(0.9).has_safe_roots()
    assert not with_coefficient(0.995).has_safe_roots()


def test_the_grid_counts_wins_and_can_share_the_winner():
    noise = np.random.default_rng(3).normal(size=(10, 300))
    values = 200 + lfilter([1], np.convolve([1, -1], [1, -0.7]), noise) / 2
    grid = {"ar": [0, 1], "ma": [0, 1], "seasonal_ar": [0], "seasonal_ma": [0]}
    tables = fitted("sarima_grid", values, shared_order=True, transform="level", **grid).tables
    assert tables["order_wins"]["wins"].sum() == 10
    assert tables["order_wins"]["order"][0] == "(1,1,0)(0,0,0)12"
    assert set(tables["parameters"]["order"]) == {"(1,1,0)(0,0,0)12"}

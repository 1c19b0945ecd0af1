from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX
from support import fitted, quarterly, simulated

from konjunktur.calendar import MONTHLY
from konjunktur.models.arima import kernel
from konjunktur.models.arima.estimation import Estimate, Order, estimate
from konjunktur.models.arima.search import stepwise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def oracle(series, order):
    stationary = np.convolve(series, order.differencing, "valid")
    seasonal = (order.P, 0, order.Q, order.season)
    return SARIMAX(
        stationary, order=(order.p, 0, order.q), seasonal_order=seasonal, concentrate_scale=True
    )


def exact_polynomial(plain, seasonal):
    spaced = np.zeros(12 * len(seasonal) + 1)
    spaced[::12] = [1, *-seasonal]
    return np.convolve([Decimal(c) for c in [1, *-plain]], [Decimal(c) for c in spaced])


def exact_autocovariances(ar, ma, count):
    """By the linear equations that they satisfy, which is not the kernel's method."""
    p, responses = len(ar) - 1, []
    for term in ma:
        responses.append(term - sum(a * r for a, r in zip(ar[1:], responses[::-1], strict=False)))
    result = np.full(count, Decimal(0))
    for lag in range(len(ma)):
        result[lag] = ma[lag:] @ responses[: len(ma) - lag]

    system = np.full((p + 1, p + 2), Decimal(0))
    system[:, -1] = result[: p + 1]
    for lag, j in np.ndindex(p + 1, p + 1):
        system[lag, abs(lag - j)] += ar[j]
    for k in range(p + 1):
        pivot = k + np.argmax(abs(system[k:, k]))
        system[[k, pivot]] = system[[pivot, k]]
        row = system[k] / system[k, k]
        system -= np.outer(system[:, k], row)
        system[k] = row
    result[: p + 1] = system[:, -1]
    for lag in range(p + 1, count):
        result[lag] -= ar[:0:-1] @ result[lag - p : lag]
    return result


def exact(stationary, fit, horizon):
    """The log-likelihood and forecasts, by Durbin and Levinson's recursion in 60 digits."""
    ar, ma, seasonal_ar, seasonal_ma = fit.factors()
    n, path = len(stationary), [Decimal(value) for value in stationary]
    with localcontext(prec=60):
        covariances = exact_autocovariances(
            exact_polynomial(ar, seasonal_ar), exact_polynomial(ma, seasonal_ma), n + horizon
        )
        weights, variance = covariances[:0], covariances[0]
        squares, determinant = path[0] ** 2 / variance, variance
        for t in range(1, n + horizon):
            partial = (covariances[t] - weights @ covariances[1:t]) / variance
            weights = np.append(partial, weights - partial * weights[::-1])
            variance *= 1 - partial**2
            forecast = weights @ path[:t]
            if t < n:
                squares += (path[t] - forecast) ** 2 / variance
                determinant *= variance
            else:
                path.append(forecast)
    log_likelihood = -n / 2 * (np.log(2 * np.pi * float(squares) / n) + 1)
    return log_likelihood - float(determinant.ln()) / 2, np.array(path[n:], float)


@pytest.mark.parametrize("seed", range(25))
def test_likelihood_and_forecasts_agree_with_statsmodels(seed):
    random = np.random.default_rng(seed)
    p, q, seasonal_p, seasonal_q = random.integers([4, 4, 3, 3]).tolist()
    order = Order(p or 1, int(random.integers(3)), q, seasonal_p, seed % 2, seasonal_q)
    series = simulated(1, 150, seed)[0]
    fit, operator = estimate(series, order), order.differencing
    references = [exact(np.convolve(series, operator, "valid"), fit, 15)]
    # Near an AR unit root, statsmodels' Lyapunov solver spoils the covariance of the first state.
    ar, _, seasonal_ar, _ = fit.factors()
    if all((abs(np.roots([1, *-terms])) < 0.99).all() for terms in (ar, seasonal_ar)):
        model, parameters = oracle(series, order), np.array(list(fit.coefficients().values()))
        model.ssm.tolerance = 0
        references.append((model.loglike(parameters), model.filter(parameters).forecast(15)))

    path = np.concatenate([series, fit.forecast(series, 15)])
    differenced = np.convolve(path, operator, "valid")[-15:]
    for log_likelihood, forecasts in references:
        assert fit.log_likelihood == pytest.approx(log_likelihood, abs=1e-3)
        np.testing.assert_allclose(differenced, forecasts, atol=1e-5)


@pytest.mark.parametrize(
    ("seed", "order", "free"),
    [
        (
            138,
            Order(2, 1, 2, 2, 0, 2),
            [2.094, -1.572, 2.097, -1.255, 1.362, -1.007, 1.395, -1.065],
        ),
        (172, Order(1, 0, 0, 2, 0, 2), [1.567, 1.541, -0.484, 1.192, -0.617]),
    ],
)
def test_the_filter_stays_precise_where_plain_and_seasonal_unit_roots_meet(seed, order, free):
    # Fixed parameters, because where the optimiser stops on such a ridge depends on the CPU.
    stationary = np.diff(simulated(1, 150, seed)[0], order.d)
    n, ahead = len(stationary), np.empty(15)
    fit = Estimate(order, np.array(free), 0.0, n)
    squares = kernel.run_filter(stationary, fit.free, order.shape, np.empty(n), ahead)
    log_likelihood, forecasts = exact(stationary, fit, 15)
    assert -n / 2 * (np.log(2 * np.pi * squares / n) + 1) == pytest.approx(log_likelihood, abs=1e-4)
    np.testing.assert_allclose(ahead, forecasts, rtol=0, atol=1e-6)


def test_the_optimum_is_as_high_as_statsmodels():
    order = Order(1, 1, 1, 1, 0, 1)
    shortfalls = [
        oracle(series, order).fit(disp=False).llf - estimate(series, order).log_likelihood
        for series in simulated(8, 160, noise=0.15)
    ]
    assert np.median(shortfalls) < 0.01
    assert max(shortfalls) < 2


def test_a_quarterly_season_agrees_with_statsmodels():
    series, order = quarterly(simulated(1, 240, noise=0.2))[0], Order(1, 1, 0, 0, 1, 1, season=4)
    fit = estimate(series, order)
    parameters = np.array(list(fit.coefficients().values()))
    assert fit.log_likelihood == pytest.approx(oracle(series, order).loglike(parameters), abs=1e-4)
    differenced = np.convolve(np.r_[series, fit.forecast(series, 6)], order.differencing, "valid")
    expected = oracle(series, order).filter(parameters).forecast(6)
    np.testing.assert_allclose(differenced[-6:], expected, atol=1e-5)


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
    found = [stepwise(row[100:], MONTHLY, 5, 2, drift=True).order for row in lfilter(ma, ar, noise)]
    plain = [tuple(each[:3]) for each in found]
    # AICc overfits now and then, by design.
    assert max(plain, key=plain.count) == tuple(order[:3])


def test_the_search_finds_a_seasonal_difference_and_drift():
    random = np.random.default_rng(2)
    assert stepwise(simulated(1, 200)[0], MONTHLY, 5, 2, drift=True).order.D == 1
    walk = random.normal(1, 1, 300).cumsum()
    assert stepwise(walk, MONTHLY, 5, 2, drift=True).order.constant
    assert not stepwise(walk, MONTHLY, 5, 2, drift=False).order.constant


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

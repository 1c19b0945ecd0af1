import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa import stattools
from statsmodels.tsa.seasonal import STL
from support import simulated

from konjunktur.calendar import MONTHLY, QUARTERLY
from konjunktur.methods.diagnostics import structural
from konjunktur.timeseries import stationarity
from konjunktur.timeseries.correlation import acf, pacf
from konjunktur.timeseries.decomposition import decompose

pytestmark = pytest.mark.filterwarnings("ignore")


def test_tests_and_correlations_agree_with_statsmodels():
    values = np.vstack([simulated(3, 120), np.random.default_rng(0).normal(size=(3, 120))])
    adf, kpss = (
        np.transpose(stationarity.adf(values, MONTHLY)),
        np.transpose(stationarity.kpss(values)),
    )
    correlations = acf(values, 24)
    for row, series in enumerate(values):
        assert adf[row] == pytest.approx(tuple(stattools.adfuller(series, 12, autolag=None))[:2])
        assert kpss[row] == pytest.approx(tuple(stattools.kpss(series, nlags=2))[:2])
        assert correlations[row] == pytest.approx(stattools.acf(series, nlags=24)[1:])
        assert pacf(correlations)[row] == pytest.approx(stattools.pacf(series, 24, "ldb")[1:])


@pytest.mark.parametrize("calendar", [MONTHLY, QUARTERLY])
@pytest.mark.parametrize("length", [28, 48, 169])
def test_the_decomposition_is_statsmodels_stl(length, calendar):
    values = simulated(9, length)
    parts = decompose(values, calendar)
    expected = STL(values[7], calendar.year, seasonal=11, seasonal_deg=0).fit(2)
    np.testing.assert_allclose(parts.trend[7], expected.trend, atol=1e-9)
    np.testing.assert_allclose(parts.seasonal[7], expected.seasonal, atol=1e-9)


def test_suggested_differencing():
    noise = np.random.default_rng(1).normal(size=300)
    season = 10 * np.sin(np.arange(300) * np.pi / 6)
    values = np.array([noise, noise.cumsum(), noise.cumsum().cumsum(), noise + season])
    plain, seasonal = stationarity.differences_needed(values, MONTHLY)
    assert (list(plain), list(seasonal)) == ([0, 1, 2, 0], [0, 0, 0, 1])


def test_structural_analysis_finds_a_known_lead():
    lead, noise = np.random.default_rng(0).normal(size=(2, 3000))
    tables = structural.analyse(
        pd.DataFrame({"lead": lead, "target": 0.8 * np.r_[0, lead[:-1]] + 0.6 * noise}), MONTHLY
    )
    p = tables["granger"].set_index("cause")["p"]
    assert p["lead"] < 1e-6 < 0.01 < p["target"]
    cell = "response == 'target' and shock == 'lead' and month == 24"
    response = tables["impulse_responses"].query(cell).iloc[0]
    assert response["lo_95"] < 0.8 < response["hi_95"] < 0.95
    assert tables["variance_shares"].query(cell)["share"].item() == pytest.approx(0.63, abs=0.05)

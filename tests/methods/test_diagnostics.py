from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa import stattools
from statsmodels.tsa.seasonal import STL
from support import simulated

from konjunktur.calendar import MONTHLY, QUARTERLY
from konjunktur.methods.diagnostics import structural
from konjunktur.runtime.locations import SHIPPED
from konjunktur.sources.files import Files
from konjunktur.sources.ingestion import ingest
from konjunktur.sources.raw import Raw
from konjunktur.study.inputs import Inputs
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


def test_gdp_leads_unemployment_when_tested_by_the_quarter(monkeypatch):
    monkeypatch.setattr(structural, "OUTLIER_LIMIT", np.inf)
    shipped = {"GDP": {"file": "shipped:GDPC1.csv", "transform": "log_difference"}}
    inputs = Inputs(data={"file": "shipped:UNRATE.csv", "start": "1960-01"}, covariates=shipped)
    panel, _ = ingest(Raw.of_panel(inputs, Files()), inputs.data, inputs.covariates)
    months = MONTHLY.parse("2020-01") - panel.periods[0]
    panel = replace(panel, values=panel.values[:, :months], last_period=MONTHLY.parse("2019-12"))
    tables = structural.analyse_structure(panel)
    found = tables["granger"].set_index("cause").loc["GDP"]

    rate, gdp = (
        pd.read_csv(SHIPPED / f"{name}.csv", index_col=0, parse_dates=True)[name][:"2019"]
        for name in ("UNRATE", "GDPC1")
    )
    system = pd.concat([rate["1960":].resample("QS").mean().diff(), np.log(gdp).diff()], axis=1)
    lags = int(found["lags"])
    expected = stattools.grangercausalitytests(system.dropna(), [lags])[lags][0]["ssr_ftest"]
    assert found["f"] == pytest.approx(expected[0], rel=1e-6)
    assert found["p"] < 0.001
    assert tables["impulse_responses"]["quarter"].max() == 8


def test_a_pairs_granger_test_ignores_the_lags_of_other_variables():
    lead, noise, other = np.random.default_rng(1).normal(size=(3, 300))
    for at in range(6, 300):
        other[at] += 0.9 * other[at - 6]
    pair = pd.DataFrame({"lead": lead, "target": 0.3 * np.r_[0, lead[:-1]] + noise})
    alone, among = (
        structural.analyse(each, MONTHLY)["granger"].iloc[0]
        for each in (pair, pair.assign(other=other))
    )
    assert list(among) == list(alone)
    assert among["lags"] == 1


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

"""What must hold on any panel, tried on seeded random ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BOUNDS, MIRROR, needs_real_data, series_table, simulated, wide

import konjunktur
from konjunktur.calendar import MONTHLY
from konjunktur.panel import Structure
from konjunktur.sources.files import Files
from konjunktur.sources.raw import Raw
from konjunktur.sources.screening import screen
from konjunktur.sources.target import read_target
from konjunktur.sources.totals import without_totals
from konjunktur.study.inputs import Data
from konjunktur.suspects import NEVER

SLIPS = [
    lambda x: 0,
    lambda x: -999,
    lambda x: 9999,
    lambda x: 10 * x,
    lambda x: x / 10,
    lambda x: x + 10,
]
MODELS = ["seasonal_step", "pooled", "sarima"]
seeds = st.integers(0, 10_000)


def forecast(values, **options):
    quiet = {
        "origins": 3,
        "backtest": {"start": wide(values).columns[-12]},
        "progress": False,
        "models": MODELS,
        "compute": {"workers": 1, "cache": None},
    }
    return konjunktur.forecast(wide(values).T, **quiet | options)


def table_of(values):
    return series_table(wide(values).index)


@settings(max_examples=6)
@given(seeds, st.sampled_from(SLIPS), st.sampled_from([1, 1, 2, 3, 12, 13, 30, 42]), st.booleans())
def test_one_slip_moves_the_total_by_under_three_per_cent(seed, slip, back, sums):
    values = simulated(3 + seed % 9, 44, seed)
    spoilt = values.copy()
    spoilt[-1, -back] = slip(values[-1, -back])  # The last series has the largest weight.
    options = {"series": table_of(values), "aggregate": "sum" if sums else "mean"}
    totals = (forecast(each, **options).forecasts["forecast"][-3:] for each in (spoilt, values))
    np.testing.assert_allclose(*totals, rtol=0.03)


@settings(max_examples=60)
@given(seeds, st.sampled_from(SLIPS), st.integers(0, 59))
def test_a_slip_is_found_wherever_it_is_and_nothing_else(seed, slip, month):
    values = simulated(3 + seed % 20, 60, seed)
    values[1, month] = slip(values[1, month])
    aside = screen(values, 0, np.zeros(len(values), dtype=int), Structure(total="Total")).aside_at(
        59
    )
    assert (list(aside.rows), list(aside.periods)) == ([1], [month])


@settings(max_examples=30)
@given(seeds, st.floats(0.3, 4), st.integers(14, 59))
def test_a_shock_that_all_share_is_never_set_aside(seed, factor, month):
    values = simulated(3 + seed % 20, 60, seed)
    values[:, month:] *= factor ** np.random.default_rng(seed).uniform(0.6, 1.2, (len(values), 1))
    assert (
        screen(values, 0, np.zeros(len(values), dtype=int), Structure(total="Total")).since == NEVER
    ).all()


@settings(max_examples=3)
@given(seeds, st.sampled_from([1e-3, 1e3, 37.5]))
def test_one_series_unit_changes_no_others_forecast_or_weight(seed, unit):
    values = simulated(5 + seed % 36, 64, seed)
    rescaled = values * np.r_[unit, np.ones(len(values) - 1)][:, None]
    options = {
        "models": {"naive": {}, "pooled": {}, "pooled_level": {"transform": "level"}, "var": {}},
        "ensemble": {"compare": ["inverse_mse", "least_squares"]},
    }
    first, second = (forecast(each, **options) for each in (values, rescaled))
    np.testing.assert_allclose(first.forecasts[BOUNDS][3:], second.forecasts[BOUNDS][3:], rtol=1e-6)
    others = (each.backtest.query("id != '001'")["forecast"] for each in (first, second))
    np.testing.assert_allclose(*others, rtol=1e-5)


@settings(max_examples=5)
@given(seeds)
def test_every_node_reaches_the_same_last_month_and_adds_up(seed):
    random, values = np.random.default_rng(seed), simulated(7, 50, seed)
    for row in range(1, 7):
        values[row, 50 - random.integers(13) :] = values[row, : random.integers(30)] = np.nan
    table = table_of(values)
    found = forecast(values, series=table).forecasts
    assert set(found.groupby(["level", "id"])["month"].max()) == {"2016-05"}
    assert (np.diff(found[BOUNDS]) > 0).all()
    ahead = found.query("horizon > 0").pivot(index="id", columns="month", values="forecast")
    np.testing.assert_allclose(
        ahead.loc["total"], np.average(ahead.loc[table["id"]], 0, table["weight"])
    )


@pytest.mark.parametrize("count", [1, 6])
def test_screening_uses_only_what_each_origin_knows(count):
    values = simulated(count, 60)
    values[0, 44:] += 5  # confirmed a month later
    values[0, 49] *= 10  # gone a month later
    values[0, 52:54] = 0
    values[-1, :19], values[-1, 22] = np.nan, 80  # in a late series' first year
    options = {"backtest": {"start": "2015-06", "unfinished": True}}
    options |= {"series": table_of(values), "reconcile": {"sarima": {"methods": ["MinT", "PHA"]}}}
    whole = forecast(values, **options | {"origins": 18})
    assert (whole.notes["kind"] == "set_aside").sum() == 4
    past = whole.backtest.query("model == 'ensemble'")
    for known in (43, 44, 45, 50, 53, 54):
        live = forecast(values[:, :known], **options | {"origins": 1}).forecasts.query(
            "horizon > 0"
        )
        then = past[past["origin"] == wide(values).columns[known - 1]]
        np.testing.assert_allclose(then[BOUNDS], live[BOUNDS], rtol=1e-9)


@settings(max_examples=150)
@given(seeds, st.booleans())
def test_no_ordinary_series_is_taken_for_a_total(seed, sums):
    values = wide(simulated(3 + seed % 30, 40, seed).round(1))
    series = series_table(values.index).assign(
        weight=np.random.default_rng(seed).integers(1, 5, len(values))
    )
    assert without_totals(values, series, ["region"], sums, [], "file")[0].all()


def states():
    rows = pd.read_excel(MIRROR / "us/ststdnsadata.xlsx", header=None, dtype=str, engine="calamine")
    rows = rows[rows[0].str.fullmatch(r"\d\d")]
    table = pd.DataFrame({"id": rows[0], "date": rows[2] + "-" + rows[3], "value": rows[10]})
    return table.to_csv(index=False).encode()


@needs_real_data
@pytest.mark.parametrize("name", ["de/main_data.csv", "us/county_rates.csv", "states"])
def test_little_of_the_real_data_is_set_aside_and_nothing_of_april_2020(name):
    content = states() if name == "states" else Files().read(f"download:{name}")
    panel = read_target(Raw({"file": content}), Data(file="file")).panel
    aside = panel.suspects.select(panel.suspects.since != NEVER)
    assert len(aside.rows) < 0.001 * panel.values.size
    assert MONTHLY.parse("2020-04") not in aside.periods

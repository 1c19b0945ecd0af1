"""The core types: a calendar, labelled forecasts, and hierarchies that know the period."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import panel_of, series_table, simulated, wide

from konjunktur import forecast_tables
from konjunktur.calendar import MONTHLY, QUARTERLY
from konjunktur.errors import UserError
from konjunktur.forecast_tables import by_model, read_table, write_table
from konjunktur.forecasts import Forecasts
from konjunktur.hierarchy import Hierarchy, Weights
from konjunktur.methods.limits import within_limits
from konjunktur.panel import Panel

NODES = pd.MultiIndex.from_tuples(
    [("series", "b"), ("series", "a"), ("land", "a"), ("total", "total")], names=["level", "id"]
)


@given(st.sampled_from([(MONTHLY, "M"), (QUARTERLY, "Q")]), st.integers(-1000, 1000))
def test_periods_are_those_of_pandas(pair, number):
    calendar, period = pair[0], pd.Period(ordinal=number, freq=pair[1])
    assert calendar.text(number) == str(period).replace("Q", "-Q")
    assert calendar.parse(calendar.text(number)) == number
    assert calendar.parse(period.start_time.strftime("%Y-%m")) == number
    assert calendar.last_month(number) == period.asfreq("M", "end").ordinal
    year_end = pd.Period(ordinal=calendar.cycle_end(number, 12), freq=pair[1])
    assert (year_end.end_time.month, 0 <= number - year_end.ordinal < calendar.year) == (12, True)


def test_durations_mean_the_same_at_either_frequency():
    assert QUARTERLY.discount(np.array(8), 24) == MONTHLY.discount(np.array(24), 24) == 0.5
    assert QUARTERLY.decay(0.9) ** 4 == pytest.approx(MONTHLY.decay(0.9) ** 12)
    with pytest.raises(UserError, match="the data is monthly"):
        MONTHLY.parse("2020-Q1")


def as_table(forecasts):
    write_table({"m": forecasts}, file := io.BytesIO())
    return read_table(file)


@given(st.sampled_from([MONTHLY, QUARTERLY]), st.integers(0, 999))
def test_a_table_in_any_order_gives_the_same_forecasts(calendar, seed):
    values = np.random.default_rng(seed).normal(size=(2, 4, 3, 2))
    forecasts = Forecasts(NODES, np.array([5, 8, 9]), calendar, values[0], {"lo_80": values[1]})
    table = as_table(forecasts).sample(frac=1, random_state=seed)
    for form in (table, table.astype(dict.fromkeys(["level", "id", "origin"], "str"))):
        found = by_model(form)["m"].select(NODES)
        assert (found.calendar, list(found.origins)) == (calendar, [5, 8, 9])
        np.testing.assert_array_equal([found.values, found.details["lo_80"]], values)


def test_a_table_that_is_written_in_parts_is_the_same(monkeypatch):
    values = np.random.default_rng(0).normal(size=(4, 3, 2))
    forecasts = Forecasts(NODES, np.array([5, 8, 9]), MONTHLY, values)
    whole = as_table(forecasts)
    monkeypatch.setattr(forecast_tables, "PART_ROWS", 7)
    pd.testing.assert_frame_equal(as_table(forecasts), whole)


def test_labels_are_checked():
    forecasts = Forecasts(NODES[:2], np.array([5]), MONTHLY, np.ones((2, 1, 3)))
    with pytest.raises(KeyError, match="land"):
        forecasts.select(NODES[1:3])
    with pytest.raises(ValueError, match="two forecasts"):
        by_model(pd.concat([as_table(forecasts)] * 2))
    with pytest.raises(ValueError, match="shape"):
        Forecasts(NODES, np.array([5]), MONTHLY, forecasts.values)


def test_a_stored_panel_is_read_by_its_labels():
    panel = panel_of(simulated(3, 20), calendar=QUARTERLY)
    tables = panel.tables()
    tables["observations"] = tables["observations"].sample(frac=1, random_state=0)
    found = Panel.from_tables(tables)
    np.testing.assert_array_equal(found.values, panel.values)
    assert (found.last_period, found.calendar) == (19, QUARTERLY)


def test_each_period_is_added_up_by_its_own_weights_and_a_forecast_by_its_origins():
    random = np.random.default_rng(0)
    unemployed, force = random.uniform(1, 9, (4, 10)), random.uniform(50, 99, (4, 10))
    series = pd.DataFrame({"id": list("abcd"), "name": ""})
    tree = Hierarchy.build(series, ["series"], "All", Weights(force, first_period=100), False)
    total = tree.add_up(unemployed / force, np.arange(100, 110))[-1]
    np.testing.assert_allclose(total, unemployed.sum(axis=0) / force.sum(axis=0))

    rates = random.uniform(size=(4, 2, 3))
    added = tree.complete(Forecasts(tree.series, np.array([104, 120]), MONTHLY, rates)).values[-1]
    np.testing.assert_allclose(added[0], np.average(rates[:, 0], 0, force[:, 4]))
    np.testing.assert_allclose(added[1], np.average(rates[:, 1], 0, force[:, -1]))


def test_a_sums_limit_goes_by_its_label():
    values = simulated(6, 12)
    panel = panel_of(values, series_table(wide(values).index), sums=True, upper_limit=20)
    labels = panel.hierarchy.labels[[-1, 0, -2]]
    forecasts = Forecasts(labels, np.array([11]), MONTHLY, np.full((3, 1, 1), 94.0))
    assert list(within_limits(forecasts, panel, panel.hierarchy).values.ravel()) == [94, 20, 40]

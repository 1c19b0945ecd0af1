"""Counts and weights by month, newer files, and boundary changes in a user's own data."""

import numpy as np
import pandas as pd
import pytest
from support import Output, command, simulated, wide

import konjunktur
from konjunktur.errors import UserError

RATES = wide(simulated(4, 60))
FORCE = wide(
    np.round(
        np.outer([5e4, 2e5, 1e5, 8e4], np.ones(60))
        * np.exp(np.outer([1, 0, -1, 2], np.arange(60)) / 500)
    )
)
COUNTS = (RATES * FORCE / 100).round()


def forecast(values, **options):
    quiet = {
        "origins": 3,
        "progress": False,
        "models": ["seasonal_step"],
        "compute": {"cache": None},
    }
    return konjunktur.forecast(values.T, **quiet | options)


def history(result, column="value"):
    return result.history.pivot(index="id", columns="month", values=column)


def test_the_command_reads_persons_and_rates_from_one_file(tmp_path):
    tables = {
        "rate": (100 * COUNTS / FORCE).round(1),
        "Unemployed": COUNTS,
        "Labour force": FORCE / 1000,
    }
    long = pd.DataFrame({name: table.stack() for name, table in tables.items()})
    long.rename_axis(["id", "date"]).to_csv(tmp_path / "a.csv")
    columns = [
        "--value-column",
        "rate",
        "--weight-column",
        "Labour force",
        "--count-column",
        "Unemployed",
    ]
    run = command(
        tmp_path, "forecast", "a.csv", *columns, "--models", "seasonal_step", "--out", "out"
    )
    assert run.returncode == 0, run.stderr
    past = pd.read_csv(tmp_path / "out/history.csv").query("level == 'total'")
    np.testing.assert_allclose(past["value"], 100 * COUNTS.sum() / FORCE.sum())
    np.testing.assert_allclose(past["count"], COUNTS.sum())
    result = Output(tmp_path / "out")
    scored = result.backtest.query("level == 'total'")
    np.testing.assert_allclose(scored["actual"], past.set_index("month")["value"][scored["month"]])
    ahead, force = (
        result.forecasts.query("horizon == 2"),
        [*FORCE.iloc[:, -1], FORCE.iloc[:, -1].sum()],
    )
    for count, rate in (("count", "forecast"), ("count_lo_80", "lo_80"), ("count_hi_95", "hi_95")):
        np.testing.assert_allclose(ahead[count], ahead[rate] * force / 100)


def test_counts_alone_unround_the_rate_without_looking_ahead():
    counts = (RATES * FORCE.iloc[:, :1].to_numpy() / 100).round()
    found = history(forecast(RATES.round(1), counts=counts.T)).drop("total")
    assert (found - RATES).abs().mean(axis=None) < 0.5 * (RATES.round(1) - RATES).abs().mean(
        axis=None
    )
    assert (found - RATES.round(1)).abs().max(axis=None) < 0.05
    earlier = history(forecast(RATES.round(1).iloc[:, :40], counts=counts.T)).drop("total")
    np.testing.assert_allclose(earlier, found.iloc[:, :40])


def test_a_slip_in_a_weight_is_named_and_wrong_columns_are_refused():
    slipped = FORCE.copy()
    slipped.iloc[1, -1] *= 10
    result, clean = (forecast(RATES, weights=each.T) for each in (slipped, FORCE))
    np.testing.assert_allclose(result.forecasts["count"], clean.forecasts["count"], rtol=0.001)
    assert list(result.notes.query("kind == 'odd_weight'")["id"]) == ["002"]
    with pytest.raises(UserError, match="counts over the weights are not the rates"):
        forecast(RATES, weights=FORCE.T, counts=1.3 * COUNTS.T)


def test_the_newest_update_wins_and_a_hole_is_refused():
    revised = RATES.iloc[:, 45:] + 0.1
    result = forecast(RATES.iloc[:, :40], updates=[revised.T, RATES.iloc[:, 38:50].T])
    np.testing.assert_allclose(history(result), RATES.iloc[:, :45].join(revised))
    with pytest.raises(UserError, match="No file has 2015-05 to 2015-09"):
        forecast(RATES.iloc[:, :40], updates=revised.T)


@pytest.mark.parametrize("sums", [False, True])
def test_a_merger_and_a_split_leave_no_jump_and_the_total_as_it_was(sums):
    counts, force = COUNTS.copy(), FORCE.copy()
    for table, part in ((counts, 0.4), (force, 0.3)):
        table.loc["002", "2014-01":] += table.loc["001", "2014-01":]
        table.loc["001", "2014-01":] = np.nan
        table.loc["005"] = part * table.loc["004", "2016-03":]
        table.loc["004", "2016-03":] *= 1 - part
    changes = pd.DataFrame(
        {"month": ["2014-01", "2016-03"], "from": ["001", "4"], "to": ["002", "005"]}
    )
    if sums:
        result = forecast(counts, aggregate="sum", changes=changes)
    else:
        result = forecast(100 * counts / force, weights=force.T, changes=changes)
    found = history(result, "value" if sums else "count")
    true = [
        COUNTS[:2].sum(),
        COUNTS.loc["003"],
        *np.outer([0.6, 0.4], COUNTS.loc["004"]),
        COUNTS.sum(),
    ]
    np.testing.assert_allclose(found, true)
    estimated = result.notes.query("kind == 'estimated'").set_index("id")["month"]
    assert estimated.to_dict() == {
        "002": "2012-01 to 2013-12",
        "004": "2012-01 to 2016-02",
        "005": "2012-01 to 2016-02",
    }
    with pytest.raises(UserError, match="no series '009'"):
        forecast(counts, aggregate="sum", changes=changes.assign(to="009"))


@pytest.mark.parametrize(
    "rows",
    [
        [("001", "new", 0.3), ("002", "new", 0.2)],
        [("001", "new", 0.3), ("001", "other", 0.7)],
        [("001", "002", 0.4), ("001", "003", 0.6)],
        [("001", "new", 1), ("002", "new", 1)],
    ],
    ids=["two parts to one", "dissolved", "shared out", "renamed merger"],
)
@pytest.mark.parametrize("with_shares", [False, True])
def test_several_rows_of_a_month_are_joined_together(rows, with_shares):
    def redrawn(table):
        after = table.reindex([*table.index, "new", "other"], fill_value=0.0)
        for donor, heir, share in rows:
            after.loc[[donor, heir]] += np.outer([-share, share], table.loc[donor])
        return after.round(6).replace(0, np.nan).dropna()

    true = redrawn(COUNTS)
    counts, force = (
        x.loc[:, :"2015-06"].join(redrawn(x).loc[:, "2015-07":], how="outer")
        for x in (COUNTS, FORCE)
    )
    changes = pd.DataFrame(rows, columns=["from", "to", "share"]).assign(month="7/1/2015")
    changes = changes if with_shares else changes.drop(columns="share")
    found = history(forecast(100 * counts / force, weights=force.T, changes=changes), "count")
    np.testing.assert_allclose(found.drop("total"), true.sort_index(), rtol=0.05)
    np.testing.assert_allclose(found.loc["total"], COUNTS.sum())


def test_fixed_weights_grow_through_a_chain_of_mergers():
    weights, values = np.array([1.0, 2, 3, 4]), RATES.copy()
    values.loc["002", "2014-01":] = np.average(RATES[:2], 0, weights[:2])[24:]
    values.loc["003", "2015-01":] = np.average(RATES[:3], 0, weights[:3])[36:]
    values.loc["001", "2014-01":] = values.loc["002", "2015-01":] = np.nan
    changes = pd.DataFrame(
        {"month": ["2014-01", "2015-01"], "from": ["001", "002"], "to": ["002", "003"]}
    )
    table = pd.DataFrame({"id": RATES.index, "weight": weights})
    found = history(forecast(values, series=table, changes=changes))
    np.testing.assert_allclose(found.loc["total"], np.average(RATES, 0, weights))
    with pytest.raises(UserError, match="its values end in 2013-12"):
        forecast(values, series=table, changes=changes.replace("2014-01", "2013-12"))


def test_one_series_has_counts_too_and_a_series_without_a_weight_is_refused():
    alone = forecast(RATES[:1], weights=FORCE[:1].T, models=["pooled"])
    np.testing.assert_allclose(alone.history["count"], COUNTS.iloc[0], atol=0.5)
    with pytest.raises(UserError, match="no positive weight: 004"):
        forecast(RATES, weights=FORCE[:3].T)

import numpy as np
import pandas as pd
import pytest
from support import MIRROR, ROOT, needs_real_data, panel_of, series_table, wide

from konjunktur.calendar import MONTHLY, QUARTERLY
from konjunktur.methods.distribution.live import adjusted_history
from konjunktur.methods.seasonal import Adjustment
from konjunktur.project.running import chosen_studies
from konjunktur.sources.files import Files
from konjunktur.sources.raw import Raw
from konjunktur.sources.target import read_target

UNRATE = pd.read_csv(ROOT / "data/01_raw/shipped/UNRATE.csv", index_col=0).iloc[:, 0]


def season_of(panel, horizon=0):
    return Adjustment.of(panel.history(), panel.hierarchy, horizon).season


@pytest.mark.parametrize("calendar", [MONTHLY, QUARTERLY])
def test_a_known_season_is_found_and_a_shock_leaves_no_mark_on_it(calendar):
    year, random = calendar.year, np.random.default_rng(0)
    true = np.sin(2 * np.pi * (np.arange(13 * year) + np.arange(5)[:, None]) / year)
    values = (true + random.normal(0, 0.03, true.shape).cumsum(axis=1) - 3)[:, :-year]
    values[:, 9 * year :] += 10
    found = season_of(panel_of(values, calendar=calendar), year)
    assert np.abs(found - true).max() < 0.1


def test_series_without_a_season_are_left_alone():
    noise = np.random.default_rng(0).standard_t(4, (400, 96))
    for values in (noise, noise.cumsum(axis=1)):
        assert season_of(panel_of(values)).any(axis=1).mean() < 0.02
    assert not season_of(panel_of(UNRATE.to_numpy()[None])).any()


def test_a_season_that_only_the_total_shows_is_taken_off_and_all_levels_add_up():
    season = 0.25 * np.cos(np.arange(120) * np.pi / 6)
    values = 8 + season + np.random.default_rng(0).normal(0, 0.2, (60, 120)).cumsum(axis=1)
    table = series_table(wide(values).index)
    found = season_of(panel_of(values + 20, table))
    assert np.abs(found[-1] - season).mean() < 0.04
    np.testing.assert_allclose(found[-1], np.average(found[:60], 0, table["weight"]), atol=1e-12)


@needs_real_data
def test_the_states_add_up_to_the_nation_and_adjusted_follow_the_official_rate():
    study, files = chosen_studies("us_states", {}, None, None)["us_states"], Files()
    panel = read_target(Raw.of_panel(study, files), study.data).panel
    counts = panel.hierarchy.nodes["level"].value_counts().to_dict()
    assert counts == {"state": 51, "division": 9, "region": 4, "total": 1}
    nation = adjusted_history(panel).query("level == 'total'").set_index("month")

    rows = pd.read_excel(MIRROR / "us/ststdnsadata.xlsx", header=None, dtype=str, engine="calamine")
    rows = rows[rows[0].str.fullmatch(r"\d\d")]
    sums = rows[[5, 9]].astype(float).groupby(rows[2] + "-" + rows[3]).sum().loc[nation.index]
    assert len(nation) == 560
    np.testing.assert_allclose(nation["value"], 100 * sums[9] / sums[5], rtol=1e-9)
    np.testing.assert_allclose(nation["count"], sums[9], rtol=1e-9)
    official = UNRATE.rename(lambda day: day[:7])[nation.index]
    assert (nation["adjusted"] - official).abs().mean() < 0.06

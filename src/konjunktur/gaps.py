"""Fill what is missing after a series has started, from what is known by the last period."""

import numpy as np

from konjunktur.arrays import Floats, Ints, changes, known_mean, known_median, or_zero, ratio
from konjunktur.calendar import Calendar
from konjunktur.filters import seasonal_medians

# An open end follows the season of so many years, down to this share of the least value seen.
SEASON_YEARS, LEAST_SHARE = 5, 0.5
FEWEST_PEERS = 2
# In typical surprises: the most that one series says about the panel's, or about its own loading.
SURPRISE_LIMIT = 3
# A loading is shrunk toward 0 as if it had been so in this many more periods.
PRIOR_PERIODS = 6


def fill_gaps(values: Floats, calendar: Calendar) -> Floats:
    """Bridge gaps with a line. Carry an open end on by the season, and as far as the series has
    moved with the others, by their surprises."""
    known = np.isfinite(values)
    filled, broken = values.copy(), np.flatnonzero((known[:, :-1] > known[:, 1:]).any(axis=1))
    for row in broken:
        seen = np.flatnonzero(known[row])
        filled[row, seen[0] :] = np.interp(range(seen[0], values.shape[1]), seen, values[row, seen])
    if (rows := broken[~known[broken, -1]]).size:
        open_ends = ~np.maximum.accumulate(known[rows, ::-1], axis=1)[:, ::-1]
        recent = slice(-(SEASON_YEARS + 1) * calendar.year, None)
        steps = expected_changes(changes(values)[:, recent], rows, calendar.year)
        least = np.nanmin(values[rows], axis=1, keepdims=True)
        floor = np.where(least >= 0, LEAST_SHARE * least, -np.inf)
        carried = filled[rows, recent] + (steps * open_ends[:, recent]).cumsum(axis=1)
        filled[rows, recent] = np.maximum(carried, floor)
    return filled


def expected_changes(moves: Floats, rows: Ints, year: int) -> Floats:
    """For the given rows: the season's median change, plus their share of the panel's surprise."""
    season = or_zero(seasonal_medians(moves, year))
    size = known_mean(np.abs(moves - season), 1)[:, None]
    surprises = ratio(moves - season, size, np.nan)
    reporting = np.isfinite(surprises[:, -1])
    if reporting.sum() < FEWEST_PEERS:
        return season[rows]
    common = or_zero(known_median(surprises[reporting].T))
    own, ordinary = (x.clip(-SURPRISE_LIMIT, SURPRISE_LIMIT) for x in (surprises[rows], common))
    evidence = np.isfinite(own) @ ordinary**2 + PRIOR_PERIODS * np.mean(ordinary**2)
    loadings = ratio(or_zero(own) @ ordinary, evidence).clip(0)
    return season[rows] + size[rows] * np.outer(loadings, common)

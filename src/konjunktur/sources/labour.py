"""Rates, their counts and their labour force, made to agree: count = rate x weight / 100."""

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, known_median, lagged, ratio
from konjunktur.calendar import Calendar
from konjunktur.errors import UserError
from konjunktur.notes import Note

MOST_DECIMALS = 6
# Publishers round each of the three, so a rate may be off by this many of its half-steps.
SLACK = 1.2
# With more disagreement than this, the columns are not one rate's.
MOST_DISAGREEING = 0.2
# A weight this many times above or below the median of its last few is a slip.
SLIP, RECENT_PERIODS = 2, 5
# The least that a new period counts in an estimate of the labour force.
LEAST_GAIN = 0.2


def agreeing(
    tables: dict[str, pd.DataFrame], calendar: Calendar, name: str, rebased: Bools
) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """The rates, unrounded where there are counts, and the weights, NaN where none is known.

    The tables share their labels. In the periods `rebased`, the labour force is set anew.
    """
    like = tables["values"]
    rates, counts, weights = (
        tables[kind].to_numpy() if kind in tables else np.full(like.shape, np.nan)
        for kind in ("values", "counts", "weights")
    )
    half_step, weights = rounding_step(rates) / 2, np.where(weights > 0, weights, np.nan)
    implied = 100 * ratio(np.where(counts > 0, counts, np.nan), rates, np.nan)
    if np.isfinite(factors := implied / weights).any():  # One of the two may be in thousands.
        weights = weights * 10 ** np.round(np.log10(np.nanmedian(factors)))
    slack = SLACK * half_step + ratio(
        50 * rounding_step(counts) + rates * rounding_step(weights), weights
    )
    differences = np.abs(100 * counts / weights - rates)
    disagree = differences > slack
    if disagree.sum() > MOST_DISAGREEING * np.isfinite(differences).sum():
        row, at = np.argwhere(disagree)[-1]
        raise UserError(
            f"{name}: the counts over the weights are not the rates. For series "
            f"'{like.index[row]}' in {calendar.text(like.columns[at])} they give "
            f"{100 * counts[row, at] / weights[row, at]:.4g}, not {rates[row, at]:g}. Check the "
            "columns under 'counts' and 'weights'."
        )
    doubted = disagree | is_slip(np.where(np.isnan(weights), implied, weights))
    counts, weights = (np.where(doubted, np.nan, each) for each in (counts, weights))
    weights = np.where(np.isnan(weights), estimated(rates, counts, half_step, rebased), weights)
    # Where only the rate is withheld, its count and weight still give it.
    unrounded = 100 * counts / weights
    detail = (
        "Its count or labour force does not fit, so the published rate and the last weight stand."
    )
    notes = [
        Note("odd_weight", like.index[row], detail, calendar.text(like.columns[at]))
        for row, at in np.argwhere(doubted)
    ]
    rates = np.where(np.isnan(unrounded), rates, unrounded)
    return pd.DataFrame(rates, *like.axes), pd.DataFrame(weights, *like.axes), notes


def rounding_step(values: Floats) -> float:
    known = values[np.isfinite(values)]
    whole = (d for d in range(MOST_DECIMALS) if np.allclose(known, known.round(d), 0, 1e-9))
    return 10.0 ** -next(whole, MOST_DECIMALS)


def is_slip(weights: Floats) -> Bools:
    recent = np.stack([lagged(weights, back, np.nan) for back in range(RECENT_PERIODS)], axis=-1)
    return np.abs(np.log(weights / known_median(recent))) > np.log(SLIP)


def estimated(rates: Floats, counts: Floats, half_step: float, rebased: Bools) -> Floats:
    """The labour force, where there is a count: a running mean of what the rounded rates so far
    imply. It starts anew where it would no longer round to the published rate."""
    found = np.full_like(rates, np.nan)
    weight, seen = np.full(len(rates), np.nan), np.zeros(len(rates))
    for at in np.flatnonzero(np.isfinite(counts).any(axis=0) | rebased):
        rate, persons = rates[:, at], 100 * counts[:, at]
        known = (rate > half_step) & (persons > 0)
        fits = np.abs(persons / weight - rate) <= 2 * half_step
        seen = np.where(known, np.where(fits, seen, 0) + 1, seen) * 1.0
        if rebased[at]:
            seen = np.minimum(seen, known)
        gain = np.maximum(ratio(1.0, seen), LEAST_GAIN)
        mean = gain * ratio(persons, rate) + (1 - gain) * np.nan_to_num(weight)
        low, high = (ratio(persons, rate + side * 0.99 * half_step) for side in (1, -1))
        weight = np.where(known, mean.clip(low, high), weight)
        found[:, at] = np.where(np.isfinite(persons), weight, np.nan)
    return found

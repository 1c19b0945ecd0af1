"""Pinned averages, as weighted sums of the series' open values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import solve_triangular

from konjunktur.arrays import NEGLIGIBLE, Bools, Floats, Ints, or_zero
from konjunktur.errors import UserError, listing
from konjunktur.forecasts import labels_of, positions
from konjunktur.hierarchy import Hierarchy
from konjunktur.panel import Panel

# Pinned values times the series' forecasts. Conditioning holds a few arrays of this size.
MOST_PAIRS = 25_000_000
# Pins that imply each other must agree to this share of their value.
AGREEMENT = 1e-6
# A pin says something new if more than this share of its square lies outside the earlier ones.
ALONE = 1e-12


def node_shares(tree: Hierarchy, table: pd.DataFrame, period: int) -> sparse.csr_array:
    """For each row's node, what each series counts in it."""
    every = sparse.vstack([sparse.eye_array(tree.series_count), tree.shares(period)], "csr")
    return every[positions(tree.labels, labels_of(table))]


def per_point(panel: Panel, entries: pd.DataFrame) -> Floats:
    """What one point of its node is in each entry's unit."""
    nodes = positions(panel.hierarchy.labels, labels_of(entries))
    persons = panel.counts(np.ones(1), panel.periods[-1:])[nodes, 0]
    return np.where(entries["in_persons"], persons, 1.0)


@dataclass(frozen=True)
class Pins:
    """Each pinned average is `known` plus its `weights` times the cells, in the entry's unit."""

    table: pd.DataFrame
    weights: sparse.csr_array  # pin x (series and step)
    known: Floats

    @classmethod
    def of(cls, panel: Panel, horizon: int, table: pd.DataFrame) -> Self:
        tree, last = panel.hierarchy, panel.last_period
        observed = panel.last_observed[: tree.series_count, None]
        steps = np.arange(observed.min() + 1, last + horizon + 1)
        if len(table) > (most := MOST_PAIRS // (len(observed) * len(steps))):
            raise UserError(
                f"{table['entry'].iloc[most]} and those before it pin more than {most:,} values, "
                "which is the limit for so many series and months."
            )
        nodes = positions(tree.labels, labels_of(table))
        past = panel.like_for_like(panel.filled)
        persons = panel.counts(panel.filled, panel.periods)
        # Where another series lacks a period, this one's value stands among the steps.
        is_open, early = steps > observed, steps[steps <= last]
        settled = np.zeros(is_open.shape)
        settled[:, : len(early)] = or_zero(panel.filled[: len(observed), panel.columns(early)])
        settled *= ~is_open

        rows, known = [], []
        shares, units = node_shares(tree, table, last), per_point(panel, table)
        for number, (node, pin) in enumerate(zip(nodes, table.itertuples(), strict=True)):
            span = np.array(panel.calendar.span(pin.period))
            columns = panel.columns(span[span < steps[0]])
            if (columns < 0).any() or np.isnan(past[node, columns]).any():
                raise UserError(f"{pin.entry}: the data does not cover all of {pin.period} so far.")
            averaging = np.isin(steps, span) * units[number] / len(span)
            rows.append(sparse.kron(shares[[number]], [averaging]))
            known.append((persons if pin.in_persons else past)[node, columns].sum() / len(span))
        weights = sparse.csr_array(sparse.vstack(rows))
        open_weights = sparse.csr_array(weights * is_open.ravel())
        return cls(table, open_weights, known + weights @ settled.ravel())

    @property
    def targets(self) -> Floats:
        """What the open values have to come to."""
        return self.table["value"].to_numpy() - self.known

    def values(self, centres: Floats) -> Floats:
        """The averages that these forecasts of series x step give."""
        return self.known + self.weights @ or_zero(centres).ravel()

    def select(self, rows: Ints | Bools) -> Self:
        return type(self)(self.table.iloc[rows], self.weights[rows], self.known[rows])

    def independent(self) -> Self:
        """Without those that earlier ones imply. One that they contradict is refused."""
        products = (self.weights @ self.weights.T).toarray()
        factor, kept = np.zeros_like(products), list[int]()
        for number, target in enumerate(self.targets):
            count = len(kept)
            along = solve_triangular(factor[:count, :count], products[kept, number], lower=True)
            if (rest := products[number, number] - along @ along) > ALONE * products[
                number, number
            ]:
                factor[count, : count + 1] = *along, np.sqrt(rest)
                kept.append(number)
                continue
            parts = solve_triangular(factor[:count, :count].T, along)
            pin, implied = self.table.iloc[number], parts @ self.targets[kept]
            if abs(implied - target) > AGREEMENT * abs(pin["value"]) + NEGLIGIBLE:
                sizes = np.abs(parts) * np.sqrt(products[kept, kept] / products[number, number])
                rivals = self.table["entry"].iloc[kept][sizes > AGREEMENT].unique()
                raise UserError(
                    f"{pin['entry']} contradicts {listing(rivals, 4)}. It pins {pin['period']} at "
                    f"{pin['value']:.10g}, which is already settled at "
                    f"{implied + self.known[number]:.7g}. Take one of them out."
                )
        return self.select(np.array(kept))

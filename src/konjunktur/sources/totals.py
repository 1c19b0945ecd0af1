"""Find the totals and subtotals among a panel's series, which must be counted only once."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from konjunktur.arrays import Bools, Floats, Ints, known_median, ratio
from konjunktur.errors import UserError, listing
from konjunktur.notes import Note
from konjunktur.sources.keys import loose

TOTAL_NAME = r"(grand |sub ?)?totale?|sum|all|overall|insgesamt|gesamt(summe)?|summe|zusammen"
FEWEST_PARTS, MOST_LEVELS = 2, 4


class Tolerance(NamedTuple):
    gap: float  # between a series and its parts, as a share of them
    unexplained: float  # the share of their changes that it does not follow


# By how much evidence there is besides the values: none, a parent's name or weight, or a word such
# as "total". An official mean is rounded, and has each month's weights.
SUMS = Tolerance(0.002, 0.25), Tolerance(0.02, 0.5), Tolerance(0.02, np.inf)
MEANS = Tolerance(0, 0), Tolerance(0.02, 0.45), Tolerance(0.06, np.inf)
SAME_SIZE, SAME_WEIGHT = 0.02, 0.005
# Sizes are those of the last periods, which even a late series has.
RECENT = 12
# The series are not screened yet, so the periods that fit worst do not count.
TRIMMED_QUANTILE = 0.9
NEARLY_ALL = 0.9


def without_parts(ids: pd.Index, accepted: Collection[str]) -> tuple[Bools, list[Note]]:
    """Among codes that are padded to one length, a few longer ones are parts of the others, as
    New York city is among the states."""
    lengths = ids.str.len()
    usual = int(np.median(lengths))
    is_padded = ids.str.isdecimal().all() and ids[lengths == usual].str.startswith("0").any()
    parts = (
        (lengths > usual)
        & ~ids.isin(accepted)
        & is_padded
        & (np.mean(lengths == usual) >= NEARLY_ALL)
    )
    detail = (
        "Its code is longer than the others', so it is taken as part of one. "
        "If it is not, say --accept \"{}\" ('accept' in a study)."
    )
    return ~parts, [Note("left_out", key, detail.format(key)) for key in ids[parts]]


def without_totals(
    values: pd.DataFrame,
    series: pd.DataFrame,
    parents: list[str],
    sums: bool,
    accepted: Collection[str],
    name: str,
) -> tuple[Bools, list[Note]]:
    """Which rows to keep. Subtotals go first, so that a total is checked against series alone."""
    search = Search(values.to_numpy(), series, sums)
    kept, notes = np.ones(len(series), dtype=bool), []
    free = ~series["id"].isin(accepted).to_numpy()
    for level in [*parents, None]:
        labels = series[level] if level else pd.Series("", series.index)
        titles = series.get(f"{level}_name", labels)
        for label, rows in labels.groupby(labels).indices.items():
            parts = rows[kept[rows] & ~(search.called_total[rows] & free[rows])]
            if row := search.total_of(parts, kept & free, {label, titles.iloc[rows[0]]} - {""}):
                kept[row] = False
                whole = f"{level} '{label}'" if level else "the other series"
                detail = (
                    f"It is the {'sum' if sums else 'mean'} of {whole}, and is not added again."
                )
                notes += [Note("counted_once", key, detail) for key in series["id"].iloc[row]]
    if kept.sum() > FEWEST_PARTS and (doubtful := kept & free & search.called_total).any():
        key = series["id"].iloc[doubtful.argmax()]
        raise UserError(
            f"{name}: series '{key}' is called a total, but is not the {'sum' if sums else 'mean'} "
            "of the others or of one parent's. If it is one, take it out of the table of series. "
            f"If it is a series like the others, say --accept \"{key}\" ('accept' in a study)."
        )
    rows = np.flatnonzero(kept & free)
    if sums and len(rows) >= 2 * FEWEST_PARTS:
        search.refuse_undeclared_parents(rows, series["id"], name)
    return kept, notes


class Search:
    def __init__(self, values: Floats, series: pd.DataFrame, sums: bool) -> None:
        self.values, self.sums, self.sizes = values, sums, known_median(values[:, -RECENT:])
        self.has_weights = "weight" in series and not sums
        self.weights = (
            series["weight"].fillna(0).to_numpy() if self.has_weights else np.ones(len(values))
        )
        words = [series[column].map(loose) for column in ("id", "name")]
        self.called_total = np.any([each.str.fullmatch(TOTAL_NAME) for each in words], axis=0)
        self.called: dict[str, list[int]] = {}
        for each in words:
            for row, word in enumerate(each):
                self.called.setdefault(word, []).append(row)

    def total_of(self, parts: Ints, open_rows: Bools, titles: set[str]) -> list[int]:
        """The rows that are the total of these parts, or of all of them but themselves."""
        if len(parts) < FEWEST_PARTS:
            return []
        evidence = 2 * self.called_total
        hinted = np.zeros(len(evidence), dtype=bool)
        hinted[[row for title in titles for row in self.called.get(loose(title), [])]] = True
        if self.sums:
            size = known_median(np.nansum(self.values[parts, -RECENT:], axis=0))
            candidates = is_whole(self.sizes, size, parts, SAME_SIZE)
        else:
            candidates = is_whole(self.weights, self.weights[parts].sum(), parts, SAME_WEIGHT)
            hinted |= candidates & self.has_weights
        evidence = np.maximum(evidence, hinted)
        rows = np.flatnonzero(open_rows & ((evidence > 0) | (candidates & self.sums))).tolist()
        tolerances = SUMS if self.sums else MEANS
        return [r for r in rows if self.matches(r, parts[parts != r], tolerances[evidence[r]])]

    def refuse_undeclared_parents(self, rows: Ints, ids: pd.Series, name: str) -> None:
        """If some series are sums of others, the largest is one of them."""
        order = rows[np.argsort(np.nan_to_num(self.sizes[rows]))]
        top, rest = int(order[-1]), order[:-1]
        if not self.sizes[top] > (1 + SAME_SIZE) * self.sizes[rest[-1]]:
            return
        levels = np.round(ratio(float(np.nansum(self.sizes[rest])), self.sizes[top]))
        if 1 < levels <= MOST_LEVELS and self.matches(top, rest, SUMS[0], levels):
            found = (
                f"the other series add up to a multiple of '{ids.iloc[top]}', so it is their "
                "total and some are subtotals"
            )
        elif self.matches(top, parts := self.likely_parts(top, rest), SUMS[0]):
            found = f"'{ids.iloc[top]}' is the sum of {listing(ids.iloc[np.sort(parts)])}"
        else:
            return
        raise UserError(
            f"{name}: {found}. Give each series its parent in the table of series (--series), or "
            f'take the totals out. If they are no totals, say --accept "{ids.iloc[top]}" '
            "('accept' in a study)."
        )

    def likely_parts(self, row: int, others: Ints) -> Ints:
        """Those whose coefficient is about 1 in a non-negative regression of the row on all."""
        from scipy.optimize import nnls

        known = np.isfinite(self.values[row])
        if known.sum() <= max(len(others), RECENT):
            return others[:0]
        regressors = np.nan_to_num(self.values[others][:, known]).T
        try:
            return others[nnls(regressors, self.values[row, known])[0].round() == 1]
        except RuntimeError:  # It did not converge.
            return others[:0]

    def matches(self, row: int, parts: Ints, tolerance: Tolerance, times: Floats | int = 1) -> bool:
        if len(parts) < FEWEST_PARTS:
            return False
        weights = self.weights[parts] @ np.isfinite(self.values[parts])
        whole = self.weights[parts] @ np.nan_to_num(self.values[parts])
        whole = ratio(whole, np.sign(weights) if self.sums else weights, np.nan)
        whole[weights < known_median(weights[-RECENT:]) * (1 - SAME_WEIGHT)] = np.nan  # parts lack
        gaps = times * self.values[row] - whole
        gap = ratio(known_median(np.abs(gaps)), known_median(np.abs(whole)), np.nan)
        steps = np.abs(np.diff([gaps, whole]))
        steps = steps[:, np.isfinite(steps[0])]
        if not steps.size:
            return False
        unexplained, change = steps[:, steps[0] <= np.quantile(steps[0], TRIMMED_QUANTILE)].sum(
            axis=1
        )
        return bool(
            gap <= tolerance.gap and ratio(unexplained, change, 1.0) <= tolerance.unexplained
        )


def is_whole(sizes: Floats, total: Floats | float, parts: Ints, tolerance: float) -> Bools:
    """Whose size is that of all the parts. One that is among them makes up half of their total."""
    wanted = np.full(len(sizes), total, dtype=float)
    wanted[parts] /= 2
    return np.isclose(sizes, wanted, tolerance, 0)

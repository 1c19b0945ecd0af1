"""Screen a panel for placeholders and jumps, period by period, as each origin would have.

A change is judged against the series' own usual changes, against the same change in earlier years,
and against its peers' changes in that period.
"""

from dataclasses import dataclass

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Bools, Floats, Ints, known_median, ratio
from konjunktur.calendar import QUARTER, Calendar
from konjunktur.suspects import NEVER, Kind, Suspects

# In a series' usual surprises: a lone jump, a placeholder, and the median of a common jump.
JUMP, PLACEHOLDER, COMMON_JUMP = 12, 5, 6
# A jump is also at least this share of the value, and this many times the second largest before.
LEAST_SHARE, BEYOND_EARLIER, BEYOND_PEERS = 0.05, 1.5, 2
# A season may be this much stronger than in either of the last two years.
SEASON_GROWTH = 1.5
# Peers excuse a jump once their upper quartile is beyond this many usual surprises.
FEWEST_PEERS, PEER_QUANTILE, CALM_PEERS = 2, 0.75, 2.5
# What a month keeps of the usual surprise, of the largest ones, and of the peers' turbulence.
USUAL_DECAY, LARGEST_DECAY, TURBULENCE_DECAY = 0.97, 0.97, 0.7
SURPRISE_CAP, FEWEST_MOVES = 4, 6
# The next value confirms a jump if it keeps this share of it, and is not this far beyond it.
CONFIRMING = 0.5, 5
NINES = np.array([99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999])
CODES = np.concatenate([[0, -1, -9], NINES, -NINES])
# In a panel of counts, zeros that outlast a usual delay in reporting are real.
LONGEST_DELAY_MONTHS = QUARTER


def screen(
    values: Floats, first_period: int, calendar: Calendar, groups: Ints, zeros_may_last: bool
) -> Suspects:
    """`groups` are each series' closest peers, such as its parent's other children."""
    found = Screen(values, calendar, groups, zeros_may_last).run()
    # A first year has no year before it, so it is judged backwards once a second is known.
    starts, span = np.isfinite(values).argmax(axis=1), 2 * calendar.year + 1
    seen = {(entry.row, entry.column) for entry in found}
    for start in np.unique(starts[starts + span <= values.shape[1]]).tolist():
        rows, end = np.flatnonzero(starts == start), start + span - 1
        backwards = values[rows, start : end + 1][:, ::-1]
        for entry in Screen(backwards, calendar, groups[rows], zeros_may_last).run():
            row, column = int(rows[entry.row]), end - entry.column
            is_aside = entry.since != NEVER and entry.until == NEVER
            if is_aside and column <= start + calendar.year and (row, column) not in seen:
                found.append(Entry(row, column, entry.kind, entry.surprise, since=end))

    def period(column: int) -> int:
        return NEVER if column == NEVER else first_period + column

    return Suspects.of(
        [
            (e.row, period(e.column), e.kind, e.surprise, period(e.since), period(e.until))
            for e in found
        ]
    )


@dataclass
class Entry:
    """As in `Suspects`, with columns for periods."""

    row: int
    column: int
    kind: Kind
    surprise: float
    since: int = NEVER
    until: int = NEVER


class Screen:
    """What is known of each series by the current column."""

    def __init__(
        self, values: Floats, calendar: Calendar, groups: Ints, zeros_may_last: bool
    ) -> None:
        self.values, self.calendar, self.groups = values, calendar, groups
        self.longest_zeros = calendar.periods(LONGEST_DELAY_MONTHS) if zeros_may_last else NEVER
        count = len(values)
        self.rows, self.starts = np.arange(count), np.isfinite(values).argmax(axis=1)
        # The last value that was believed, its column, and the least one.
        self.level, self.at = np.full(count, np.nan), np.zeros(count, dtype=int)
        self.least = np.full(count, np.inf)
        self.surprise_sum, self.surprise_weight = np.zeros((2, count))
        self.moves, self.first_moves = np.zeros(count, dtype=int), np.zeros((count, FEWEST_MOVES))
        self.largest = np.zeros((count, 2))  # the second largest lone surprise, and the largest
        self.turbulence, self.trend = np.ones(count), np.zeros(count)
        self.pending: dict[int, list[Entry]] = {}
        self.entries: list[Entry] = []

    def run(self) -> list[Entry]:
        for column in range(self.values.shape[1]):
            self.judge(column)
        return self.entries

    def judge(self, column: int) -> None:
        value, usual = (
            self.values[:, column],
            ratio(self.surprise_sum, self.surprise_weight, np.nan),
        )
        usual[self.moves < FEWEST_MOVES] = np.nan
        surprise, excess = self.surprises(column)
        scores = excess / (usual * np.sqrt(np.maximum(column - self.at, 1)))
        placeholder = self.placeholders(value, scores)
        scores[placeholder | (column - self.starts <= self.calendar.year)] = np.nan

        floor = np.maximum(LEAST_SHARE * np.abs(self.level), BEYOND_EARLIER * self.largest[:, 0])
        jump = (np.abs(scores) > JUMP) & (np.abs(excess) > floor)
        # A series that is in doubt says nothing about the times.
        witnesses = np.where(np.isin(self.rows, list(self.pending)), np.nan, scores)
        has_peers = np.isfinite(witnesses).sum() - np.isfinite(witnesses) >= FEWEST_PEERS
        fading = self.calendar.decay(TURBULENCE_DECAY) * self.turbulence
        self.turbulence = np.fmax(self.peers_turbulence(np.abs(witnesses)), np.maximum(fading, 1))
        # A very smooth series stands out in any shock, so its share of its value must too.
        shares = ratio(np.abs(surprise), np.abs(self.level), np.nan)
        shares[np.isnan(witnesses)] = np.nan
        modest = shares < BEYOND_PEERS * others_quantile(shares, np.zeros_like(self.groups))
        lone = jump & (np.abs(scores) > JUMP * self.turbulence) & ~modest
        shared = jump & ~lone
        if has_peers.all() and abs(known_median(witnesses)) > COMMON_JUMP:
            shared = np.isfinite(scores) & ~lone

        change = value - self.level
        self.trend = np.where(shared | (self.trend * change > 0), change, 0.0)
        settled = [row for row in self.pending if np.isfinite(value[row])]
        confirmed = [
            row for row in settled if self.settle(row, column, jump[row], placeholder[row])
        ]
        for mask in (placeholder, lone, shared):
            mask[confirmed] = False
        for row in np.flatnonzero(placeholder | lone | shared).tolist():
            kind: Kind = (
                "placeholder" if placeholder[row] else "lone_jump" if lone[row] else "shared_jump"
            )
            is_aside = placeholder[row] or (lone[row] and has_peers[row])
            entry = Entry(row, column, kind, surprise[row], column if is_aside else NEVER)
            self.entries.append(entry)
            if not shared[row]:
                self.pending.setdefault(row, []).append(entry)
        self.learn(
            column, np.abs(surprise), usual, np.isfinite(value) & ~(placeholder | lone), lone
        )

    def surprises(self, column: int) -> tuple[Floats, Floats]:
        """The change less the nearest that one might expect, and how far it lies beyond them all.

        One might expect no change, that of either of the last two years, or a shared jump again.
        """
        change, expected = self.values[:, column] - self.level, np.zeros((4, len(self.rows)))
        expected[-1] = self.trend
        for years in (1, 2):
            if (back := years * self.calendar.year) <= column:
                earlier = self.values[:, column - back] - self.values[self.rows, self.at - back]
                expected[years] = np.where(self.at >= back, np.nan_to_num(earlier), 0.0)
        misses = change - expected
        nearest = misses[np.abs(misses).argmin(axis=0), self.rows]
        widest = SEASON_GROWTH * expected.min(axis=0), SEASON_GROWTH * expected.max(axis=0)
        return nearest, change - np.clip(change, *widest)

    def placeholders(self, value: Floats, scores: Floats) -> Bools:
        """Codes that the series has been far from. A zero is real where the others collapse too."""
        is_code, distance = np.isin(value, CODES), np.abs(scores)
        unseen = (value <= 0) & (self.least > 0)
        far = (distance > JUMP) | (unseen & (distance > PLACEHOLDER))
        far |= (value <= -NINES[0]) & ~(self.least < value / 10)
        remaining = known_median(ratio(np.where(is_code, np.nan, value), self.level, np.nan))
        return is_code & far & ~((value == 0) & (remaining < CONFIRMING[0]))

    def peers_turbulence(self, scores: Floats) -> Floats:
        """How many times calm the other series are: in the panel or, if more, in the group."""
        whole = np.zeros_like(self.groups)
        return (
            np.fmax(*(others_quantile(scores, each) for each in (whole, self.groups))) / CALM_PEERS
        )

    def settle(self, row: int, column: int, is_jump: bool, is_placeholder: bool) -> bool:
        """Decide a series' doubted values by its next one, and say whether they are confirmed."""
        entries, value = self.pending[row], self.values[row, column]
        doubted, level = self.values[row, entries[-1].column], self.level[row]
        if is_placeholder:
            if not (value == doubted == 0 and len(entries) >= self.longest_zeros):
                return False
            confirmed = True
        else:
            kept = ratio((value - level) * np.sign(doubted - level), abs(doubted - level))
            # A shock that fades is still far from where it began.
            confirmed = bool((0 if is_jump else CONFIRMING[0]) < kept < CONFIRMING[1])
        for entry in self.pending.pop(row):
            if confirmed and self.values[row, entry.column] == doubted:
                entry.until = NEVER if entry.since == NEVER else column
            else:
                entry.since = min(entry.since, column)
        if confirmed:
            self.largest[row] = abs(doubted - level)
        return confirmed

    def learn(self, column: int, size: Floats, usual: Floats, believed: Bools, lone: Bools) -> None:
        """Only changes count toward the usual one, so a sparse or rounded series has its own."""
        moved = believed & (size > NEGLIGIBLE * np.abs(self.level))
        decay = np.where(moved, self.calendar.decay(USUAL_DECAY), 1.0)
        capped = np.where(moved, np.fmin(size, SURPRISE_CAP * usual), 0.0)
        self.surprise_sum = decay * self.surprise_sum + capped
        self.surprise_weight, self.moves = decay * self.surprise_weight + moved, self.moves + moved
        # The first moves have no cap, so their median must stand in for one.
        young = np.flatnonzero(moved & (self.moves <= FEWEST_MOVES))
        self.first_moves[young, self.moves[young] - 1] = size[young]
        first = self.first_moves[young]
        first = np.minimum(first, SURPRISE_CAP * np.median(first, axis=1, keepdims=True))
        self.surprise_sum[young] = first.mean(axis=1) * self.surprise_weight[young]

        judged = column - self.starts > self.calendar.year
        own = np.where((moved | lone) & judged, size / self.turbulence, 0.0)
        fading = self.calendar.decay(LARGEST_DECAY) * self.largest
        self.largest = np.sort(np.column_stack([fading, own]), axis=1)[:, 1:]
        self.level = np.where(believed, self.values[:, column], self.level)
        self.at, self.least = np.where(believed, column, self.at), np.fmin(self.least, self.level)


def others_quantile(scores: Floats, groups: Ints) -> Floats:
    """For each series, the upper quartile of the known scores of the others in its group."""
    order = np.lexsort((scores, groups))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    known, sizes = np.isfinite(scores), np.bincount(groups)
    others = np.bincount(groups, known)[groups] - known
    wanted = (sizes.cumsum() - sizes)[groups] + np.floor(PEER_QUANTILE * (others - 1)).astype(int)
    at = np.clip(wanted + (known & (ranks <= wanted)), 0, len(order) - 1)
    return np.where(others >= FEWEST_PEERS, scores[order[at]], np.nan)

"""Screen a panel for placeholders and jumps, period by period, as each origin would have.

A change is judged against the series' own usual changes, against the same change in earlier years,
and against its peers' changes in that period.
"""

from dataclasses import dataclass

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Bools, Floats, Ints, known_median, ratio
from konjunktur.calendar import QUARTER
from konjunktur.panel import Structure
from konjunktur.sources.peers import FEWEST_PEERS, Peers
from konjunktur.suspects import NEVER, Kind, Suspects

# In a series' usual surprises: a lone jump, a placeholder, and the median of a common jump.
JUMP, PLACEHOLDER, COMMON_JUMP = 12, 5, 6
# A jump is also at least this share of the value, and this many times the second largest before.
LEAST_SHARE, BEYOND_EARLIER = 0.05, 1.5
# However often it happens, a positive series does not spike by more times its value than this.
LARGEST_SPIKE = 2
# A season may be this much stronger than in either of the last two years.
SEASON_GROWTH = 1.5
# What a month keeps of the usual surprise, and of the largest ones.
USUAL_DECAY, LARGEST_DECAY = 0.97, 0.97
SURPRISE_CAP, FEWEST_MOVES = 4, 6
# The next value confirms a jump if it keeps this share of it, and is not this far beyond it.
CONFIRMING = 0.5, 5
NINES = np.array([99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999])
CODES = np.concatenate([[0, -1, -9], NINES, -NINES])
# A code this many times any value so far is one, even before a series has a usual surprise.
BEYOND_ALL = 10
# In counts, falls and zeros that outlast a usual delay in reporting are real.
LONGEST_DELAY_MONTHS = QUARTER


def screen(values: Floats, first_period: int, groups: Ints, structure: Structure) -> Suspects:
    """`groups` are each series' closest peers."""
    found, calendar = Screen(values, groups, structure).run(), structure.calendar
    # A first year has no year before it, so it is judged backwards once a second is known.
    starts, span = np.isfinite(values).argmax(axis=1), 2 * calendar.year + 1
    seen = {(entry.row, entry.column) for entry in found}
    for start in np.unique(starts[starts + span <= values.shape[1]]).tolist():
        rows, end = np.flatnonzero(starts == start), start + span - 1
        backwards = values[rows, start : end + 1][:, ::-1]
        for entry in Screen(backwards, groups[rows], structure).run():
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

    def __init__(self, values: Floats, groups: Ints, structure: Structure) -> None:
        self.values, self.seasons, self.calendar = values, values.copy(), structure.calendar
        self.peers = Peers(groups, structure)
        # A rate is not really zero for months, nor lower for being partly reported.
        self.may_be_counts = structure.sums or not structure.total
        self.longest_delay = self.calendar.periods(LONGEST_DELAY_MONTHS)
        count = len(values)
        self.rows, self.starts = np.arange(count), np.isfinite(values).argmax(axis=1)
        # The last value that was believed, its column, and the extremes so far.
        self.level, self.at = np.full(count, np.nan), np.zeros(count, dtype=int)
        self.least, self.greatest = np.full(count, np.inf), np.zeros(count)
        self.surprise_sum, self.surprise_weight = np.zeros((2, count))
        self.moves, self.first_moves = np.zeros(count, dtype=int), np.zeros((count, FEWEST_MOVES))
        self.largest = np.zeros((count, 2))  # the second largest lone surprise, and the largest
        self.trend, self.fell_from, self.fall = np.zeros((3, count))
        self.fell_at = np.full(count, -self.longest_delay)
        self.pending: dict[int, list[Entry]] = {}
        self.entries: list[Entry] = []

    def run(self) -> list[Entry]:
        for column in range(self.values.shape[1]):
            self.judge(column)
        return self.entries

    def judge(self, column: int) -> None:
        value, change = self.values[:, column], self.values[:, column] - self.level
        usual = ratio(self.surprise_sum, self.surprise_weight, np.nan)
        usual[self.moves < FEWEST_MOVES] = np.nan
        surprise, excess = self.surprises(column)
        size, scores = np.abs(surprise), excess / (usual * np.maximum(column - self.at, 1) ** 0.5)
        placeholder = self.placeholders(value, scores)
        # A count may be zero every August, but no other code is a season.
        self.seasons[placeholder & ~((value == 0) & self.may_be_counts), column] = np.nan
        scores[placeholder | (column - self.starts <= self.calendar.year)] = np.nan

        # A series that is in doubt says nothing about the times.
        witnesses = np.where(np.isin(self.rows, list(self.pending)), np.nan, scores)
        self.peers.observe(change, witnesses)
        has_peers = self.peers.are_enough(witnesses)
        shares = np.where(np.isnan(witnesses), np.nan, ratio(size, np.abs(self.level), np.nan))
        jump = (np.abs(scores) > JUMP) & (np.abs(excess) > LEAST_SHARE * np.abs(self.level))
        alone = (np.abs(scores) > JUMP * self.peers.turbulence) & ~self.peers.move_as_far(shares)
        is_new = np.abs(excess) > BEYOND_EARLIER * self.largest[:, 0]
        lone, shared = jump & alone & is_new, jump & ~alone & is_new
        common = known_median(np.where(lone, np.nan, witnesses))
        if np.isfinite(witnesses).sum() > FEWEST_PEERS and abs(common) > COMMON_JUMP:
            shared |= (scores * np.sign(common) > 1) & ~lone

        self.trend = np.where(shared | (self.trend * change > 0), change, 0.0)
        shared |= self.reopen_falls(column, shared, surprise, ~(placeholder | lone))
        settled = [row for row in self.pending if np.isfinite(value[row])]
        confirmed = [
            r for r in settled if self.settle(r, column, jump[r] & is_new[r], placeholder[r])
        ]
        kinds: dict[Kind, Bools] = {
            "placeholder": placeholder,
            "lone_jump": lone,
            "shared_jump": shared,
            "repeated_jump": jump & alone & ~(is_new | shared),
        }
        for kind, found in kinds.items():
            found[confirmed] = False
            for row in np.flatnonzero(found).tolist():
                is_aside = placeholder[row] or (lone[row] and has_peers[row])
                entry = Entry(row, column, kind, surprise[row], column if is_aside else NEVER)
                self.entries.append(entry)
                if placeholder[row] or lone[row]:
                    self.pending.setdefault(row, []).append(entry)
        self.learn(column, size, usual, np.isfinite(value) & ~(placeholder | lone), lone)

    def surprises(self, column: int) -> tuple[Floats, Floats]:
        """The change less the nearest that one might expect, and how far it lies beyond them all.

        One might expect no change, that of either of the last two years, or a shared jump again.
        """
        change, expected = self.values[:, column] - self.level, np.zeros((4, len(self.rows)))
        expected[-1] = self.trend
        for years in (1, 2):
            if (back := years * self.calendar.year) <= column:
                earlier = self.seasons[:, column - back] - self.seasons[self.rows, self.at - back]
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
        far |= (value > BEYOND_ALL * self.greatest) & (self.greatest > 0)
        remaining = known_median(ratio(np.where(is_code, np.nan, value), self.level, np.nan))
        return is_code & far & ~((value == 0) & (remaining < CONFIRMING[0]))

    def reopen_falls(self, column: int, shared: Bools, surprise: Floats, sound: Bools) -> Bools:
        """A shared fall may be late reporting until that would have caught up.

        While it has not, the surprise is the distance from the value before the fall.
        """
        value, recent = self.values[:, column], column - self.fell_at < self.longest_delay
        still_down = recent & sound & (value - self.fell_from < CONFIRMING[0] * self.fall)
        fell = shared & (surprise < 0) & ~recent & self.may_be_counts
        self.fell_from[fell], self.fall[fell] = (value - surprise)[fell], surprise[fell]
        self.fell_at[fell] = column
        surprise[still_down] = (value - self.fell_from)[still_down]
        return still_down

    def settle(self, row: int, column: int, is_jump: bool, is_placeholder: bool) -> bool:
        """Decide a series' doubted values by its next one, and say whether they are confirmed."""
        entries, value = self.pending[row], self.values[row, column]
        doubted, level = self.values[row, entries[-1].column], self.level[row]
        if is_placeholder:
            lasting = self.may_be_counts and len(entries) >= self.longest_delay
            if not (lasting and value == doubted == 0):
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
        spike = np.where(lone & (self.least > 0), np.fmin(size, LARGEST_SPIKE * self.level), size)
        own = np.where((moved | lone) & judged, spike / self.peers.turbulence, 0.0)
        fading = self.calendar.decay(LARGEST_DECAY) * self.largest
        self.largest = np.sort(np.column_stack([fading, own]), axis=1)[:, 1:]
        self.level = np.where(believed, self.values[:, column], self.level)
        self.at, self.least = np.where(believed, column, self.at), np.fmin(self.least, self.level)
        self.greatest = np.fmax(self.greatest, np.abs(self.level))

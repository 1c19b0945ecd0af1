"""The model confidence set of Hansen, Lunde and Nason (2011), with their statistic T-max."""

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Floats, ratio

RESAMPLES = 1000
# A block spans this many times the origins whose forecasts overlap, but no more than this share.
BLOCK_OVERLAPS, LONGEST_BLOCK = 2, 0.25


def confidence_set(losses: Floats, overlap: int) -> Floats:
    """For rows of losses, one column an origin: the level at which each model leaves the set of
    those that may be the best. The best has 1."""
    models, count = losses.shape
    if count < 2 * overlap + 2:
        return np.full(models, np.nan)
    losses = ratio(losses, losses.mean())
    means, kept, found, level = losses.mean(axis=1), np.arange(models), np.ones(models), 0.0
    noise = resampled_means(losses - means[:, None], overlap)
    while len(kept) > 1:
        excess, resampled = means[kept] - means[kept].mean(), noise[kept] - noise[kept].mean(axis=0)
        spread = np.maximum(np.sqrt(np.mean(resampled**2, axis=1)), NEGLIGIBLE)
        statistics = excess / spread
        if statistics.max() < 1e-3:  # Those that are left are alike.
            break
        level = max(
            level,
            np.mean(
                (resampled / spread[:, None]).max(axis=0) * studentised(count, overlap)
                >= statistics.max()
            ),
        )
        found[kept[statistics.argmax()]] = level
        kept = np.delete(kept, statistics.argmax())
    return found


def block_length(count: int, overlap: int) -> int:
    return max(min(BLOCK_OVERLAPS * overlap, int(LONGEST_BLOCK * count)), overlap)


def resampled_means(losses: Floats, overlap: int) -> Floats:
    """Model x resample, by a circular block bootstrap."""
    count = losses.shape[1]
    block = block_length(count, overlap)
    starts = np.random.default_rng(0).integers(count, size=(RESAMPLES, -(-count // block), 1))
    drawn = (starts + np.arange(block)).reshape(RESAMPLES, -1)[:, :count] % count
    times = np.bincount(
        (drawn + count * np.arange(RESAMPLES)[:, None]).ravel(), minlength=drawn.size
    )
    return losses @ times.reshape(RESAMPLES, count).T / np.sqrt(count * (count - block))


def studentised(count: int, overlap: int) -> Floats:
    """A few blocks tell their own spread poorly, so the resamples get Student's tails."""
    freedom = 1.5 * (count / block_length(count, overlap) - 1)
    return np.sqrt(freedom / np.random.default_rng(1).chisquare(freedom, RESAMPLES))

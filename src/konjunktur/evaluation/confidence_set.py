"""The model confidence set of Hansen, Lunde and Nason (2011), with their statistic T-max."""

import numpy as np

from konjunktur.arrays import NEGLIGIBLE, Floats, ratio

RESAMPLES = 1000
# A block spans this many times the origins whose forecasts overlap, but no more than this share.
BLOCK_OVERLAPS, LONGEST_BLOCK = 2, 0.25
ALIKE = 1e-3  # standard errors


def confidence_set(losses: Floats, overlap: int) -> Floats:
    """For rows of losses, one column an origin: the level at which each model leaves the set of
    those that may be the best. The best has 1."""
    models, count = losses.shape
    if count < 2 * overlap + 2:
        return np.full(models, np.nan)
    block = max(min(BLOCK_OVERLAPS * overlap, int(LONGEST_BLOCK * count)), overlap)
    losses = ratio(losses, losses.mean())
    means, kept, found, level = losses.mean(axis=1), np.arange(models), np.ones(models), 0.0
    # Blocks cut through overlapping forecasts, and so miss a known share of the variance.
    captured = 1 - (overlap**2 - 1) / (3 * overlap * block)
    noise = resampled_means(losses - means[:, None], block) / np.sqrt(captured)
    # A few blocks tell each model's spread poorly, so the resamples get Student's tails.
    freedom = 1.5 * (count / block - 1)
    tails = np.sqrt(freedom / np.random.default_rng(1).chisquare(freedom, noise.shape))
    while len(kept) > 1:
        resampled = noise[kept] - noise[kept].mean(axis=0)
        spread = np.maximum(np.sqrt(np.mean(resampled**2, axis=1)), NEGLIGIBLE)
        statistics = (means[kept] - means[kept].mean()) / spread
        if statistics.max() < ALIKE:
            break
        by_chance = (resampled / spread[:, None] * tails[kept]).max(axis=0)
        level = max(level, np.mean(by_chance >= statistics.max()))
        found[kept[statistics.argmax()]] = level
        kept = np.delete(kept, statistics.argmax())
    return found


def resampled_means(losses: Floats, block: int) -> Floats:
    """Model x resample, by a circular block bootstrap."""
    count = losses.shape[1]
    starts = np.random.default_rng(0).integers(count, size=(RESAMPLES, -(-count // block), 1))
    drawn = (starts + np.arange(block)).reshape(RESAMPLES, -1)[:, :count] % count
    cells = drawn + count * np.arange(RESAMPLES)[:, None]
    times = np.bincount(cells.ravel(), minlength=drawn.size).reshape(RESAMPLES, count)
    return losses @ times.T / np.sqrt(count * (count - block))

"""One origin's joint distribution over series and horizons, and the paths drawn from it.

It is a Student t copula with factors, under marginals that run through each series' bounds. Only
the series are drawn, so every path adds up.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import chdtri, stdtrit

from konjunktur.arrays import NEGLIGIBLE, Floats, Ints, Tables, group_sums, or_zero
from konjunktur.filters import jitted
from konjunktur.forecasts import positions

PATHS, DEGREES_OF_FREEDOM = 1000, 8
# A series' marginal is linear in the copula's variable between these quantiles, and beyond them.
KNOTS = {"lo_95": 0.025, "lo_80": 0.1, "median": 0.5, "hi_80": 0.9, "hi_95": 0.975}
LATENT_KNOTS = stdtrit(DEGREES_OF_FREEDOM, list(KNOTS.values()))
# Between these quantiles, on its side, the other outcome takes over. So the 95% interval spans it.
DOUBT_FROM, DOUBT_TO = stdtrit(DEGREES_OF_FREEDOM, [0.955, 0.965]).tolist()
# So many series are drawn at a time.
BLOCK = 64
SD_LEVELS = 100
# The share of a cell's variance that is its own alone, so that any cell can be pinned.
NUGGET = 1e-6


@dataclass(frozen=True)
class Distribution:
    """Its steps are the horizons. Before them stand any last periods that a series lacks."""

    origin: int
    centres: Floats  # the forecasts, as series x step
    knots: Floats  # less the centres, as series x step x knot
    doubts: Floats  # series x step: the way to another outcome, should a verdict on a jump be wrong
    limits: tuple[float, float]
    # Each series' group under each factor. The last two factors are a whole pool's: that of its
    # ordinary times, and that of a shock.
    groups: Ints  # factor x series
    loadings: Floats  # series x horizon x factor
    correlations: Floats  # pool x (a series' own, the pool's) x horizon x horizon

    @property
    def horizons(self) -> Ints:
        return np.arange(self.loadings.shape[1] - self.centres.shape[1], self.loadings.shape[1]) + 1

    def quantiles(self, levels: Floats) -> Floats:
        """The series' exact quantiles less their centres, as series x step x level."""
        return self.deviations(stdtrit(DEGREES_OF_FREEDOM, levels), slice(None))

    @cached_property
    def sds(self) -> Floats:
        """Series x step. A step that is open has some, however constant its series has been."""
        sds = or_zero(self.quantiles(even_levels(SD_LEVELS)).std(axis=-1))
        return np.where(
            self.horizons > 0,
            np.maximum(sds, NEGLIGIBLE * (1 + or_zero(np.abs(self.centres)))),
            sds,
        )

    def covariances(self, weights: Floats) -> Floats:
        """Each cell's covariance with some weighted sums of cells, both as series x step x sum.

        The copula's correlations stand for the values', which a skew changes little.
        """
        steps, sds = np.maximum(self.horizons, 1) - 1, self.sds[..., None]
        loadings, scaled = or_zero(self.loadings[:, steps, :, None]), sds * weights
        rest = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=2), 0))
        own, common = self.correlations[self.groups[-1]][..., steps[:, None], steps].swapaxes(0, 1)
        over_steps = [*[own] * (len(self.groups) - 2), common, np.ones_like(own)]
        found = rest * (own @ (rest * scaled)) + NUGGET * scaled
        for number, (groups, correlations) in enumerate(zip(self.groups, over_steps, strict=True)):
            loaded = (loadings[:, :, number] * scaled).reshape(len(groups), -1)
            together = group_sums(loaded, groups)[groups].reshape(scaled.shape)
            found += loadings[:, :, number] * (correlations @ together)
        return sds * found

    def deviations(self, latent: Floats, rows: Ints | slice) -> Floats:
        """From the copula's variable to the distance from the centre, within the limits."""
        centres = self.centres[rows]
        latent = (
            np.require(latent, requirements=["C", "W"])
            if latent.ndim > 1
            else np.tile(latent, (*centres.shape, 1))
        )
        lower, upper = (limit - centres for limit in self.limits)
        # A series that has not started is unknown.
        knots = self.knots[rows] + 0 * centres[..., None]
        return marginals(latent, np.dstack([knots, self.doubts[rows], lower, upper]).copy())

    def draws(self, count: int = PATHS, seed: int = 0) -> Iterator[tuple[Ints, Floats]]:
        """Block by block: the rows, and their deviations as series x step x path."""
        horizon, steps = self.loadings.shape[1], np.maximum(self.horizons, 1) - 1
        loadings = self.loadings.astype(np.float32)[..., None]
        rest = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=2), 0))
        for pool, (own, common) in enumerate(
            np.linalg.cholesky(self.correlations).astype(np.float32)
        ):
            members = np.flatnonzero(self.groups[-1] == pool)
            groups = [np.unique(each[members], return_inverse=True)[1] for each in self.groups]
            mixing = mixing_scales(count, (seed, pool))
            factors = [
                mixing * (own @ normals(each.max() + 1, horizon, count, (seed, pool, number)))
                for number, each in enumerate(groups[:-2], start=3)
            ]
            whole = mixing * normals(2, horizon, count, (seed, pool, 1))
            factors += [stratified(common @ whole[:1]), stratified(whole[1:, [0] * horizon])]
            # Shuffled anew for each block, one stock of noise serves them all.
            noise = own @ normals(min(BLOCK, len(members)), horizon, count, (seed, pool, 2))
            shuffler = np.random.default_rng([seed, pool, 0])
            for start in range(0, len(members), BLOCK):
                rows = members[start : start + BLOCK]
                latent = noise[: len(rows)].take(shuffler.permutation(count), axis=2)
                latent *= rest[rows]
                latent *= mixing
                for number, (factor, at) in enumerate(zip(factors, groups, strict=True)):
                    if (loading := loadings[rows, :, number]).any():
                        latent += loading * (
                            factor[at[start : start + BLOCK]] if len(factor) > 1 else factor
                        )
                yield (
                    rows,
                    self.deviations(latent[:, steps] if len(steps) > horizon else latent, rows),
                )

    def tables(self, ids: pd.Series) -> Tables:
        def table(columns: dict[str, Floats], steps: Ints) -> pd.DataFrame:
            cells = pd.MultiIndex.from_product([ids, steps], names=["id", "horizon"])
            return pd.DataFrame({k: v.ravel() for k, v in columns.items()}, cells).reset_index()

        factors = [f"factor_{number}" for number in range(len(self.groups))]
        columns = {"forecast": self.centres, "doubt": self.doubts} | dict(
            zip(KNOTS, np.moveaxis(self.knots, 2, 0), strict=True)
        )
        loadings = dict(zip(factors, np.moveaxis(self.loadings, 2, 0), strict=True))
        lower, upper = self.limits
        return {
            "marginals": table(columns, self.horizons),
            "loadings": table(loadings, self.horizons[self.horizons > 0]),
            "groups": pd.DataFrame(self.groups.T, ids, factors).reset_index(),
            "correlations": pd.DataFrame({"correlation": self.correlations.ravel()}),
            "origin": pd.DataFrame({"origin": [self.origin], "lower": lower, "upper": upper}),
        }

    @classmethod
    def from_tables(cls, tables: Tables, ids: pd.Series) -> Self:
        def array(name: str) -> Floats:
            table = tables[name].set_index(["id", "horizon"])
            cells = pd.MultiIndex.from_product([ids, np.unique(tables[name]["horizon"])])
            return table.to_numpy()[positions(table.index, cells)].reshape(
                len(ids), -1, table.shape[1]
            )

        columns, loadings = array("marginals"), array("loadings")
        [(origin, lower, upper)] = tables["origin"].itertuples(index=False)
        horizon = loadings.shape[1]
        return cls(
            origin,
            columns[..., 0],
            columns[..., 2:],
            columns[..., 1],
            (lower, upper),
            tables["groups"].set_index("id").loc[ids].to_numpy().T,
            loadings,
            tables["correlations"].to_numpy().reshape(-1, 2, horizon, horizon),
        )


@jitted
def marginals(latent: Floats, cells: Floats) -> Floats:
    """Series x step x path. Each cell has its knots, its doubt and its two limits."""
    found, gaps = np.empty_like(latent), LATENT_KNOTS[1:] - LATENT_KNOTS[:-1]
    for cell in np.ndindex(latent.shape[:2]):
        lowest, low, median, high, highest, doubt, lower, upper = cells[cell]
        outer_low, inner_low = (low - lowest) / gaps[0], (median - low) / gaps[1]
        inner_high, outer_high = (high - median) / gaps[2], (highest - high) / gaps[3]
        side, paths, values = np.sign(doubt), latent[cell], found[cell]
        for path in range(len(paths)):
            at = paths[path]
            value = median + (inner_low if at < 0 else inner_high) * at
            value += (outer_low - inner_low) * min(at - LATENT_KNOTS[1], 0.0)
            value += (outer_high - inner_high) * max(at - LATENT_KNOTS[3], 0.0)
            value += doubt * min(max((side * at - DOUBT_FROM) / (DOUBT_TO - DOUBT_FROM), 0.0), 1.0)
            values[path] = lower if value < lower else upper if value > upper else value
    return found


@lru_cache(maxsize=64)
def normals(rows: int, horizon: int, count: int, seed: tuple[int, ...]) -> Floats:
    """Row x horizon x path. Every origin gets the same, so that bounds do not flicker."""
    return np.random.default_rng(seed).standard_normal((rows, horizon, count), np.float32)


@lru_cache(maxsize=64)
def mixing_scales(count: int, seed: tuple[int, ...]) -> Floats:
    """What turns each path's normal variables into Student's: how rough a time it is."""
    scales = np.sqrt(DEGREES_OF_FREEDOM / chdtri(DEGREES_OF_FREEDOM, even_levels(count)))
    return np.random.default_rng(seed).permutation(scales).astype(np.float32)


def stratified(draws: Floats) -> Floats:
    """Evenly spaced quantiles in the order of the draws, which takes the noise out of a total."""
    return student_quantiles(draws.shape[-1])[draws.argsort().argsort()]


@lru_cache(maxsize=4)
def student_quantiles(count: int) -> Floats:
    return stdtrit(DEGREES_OF_FREEDOM, even_levels(count)).astype(np.float32)


def path_quantiles(paths: Floats, levels: Floats) -> Floats:
    ordered, ranks = np.sort(paths), (levels * paths.shape[-1]).round().astype(int)
    return (ordered[..., ranks - 1] + ordered[..., ranks]) / 2


def even_levels(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count

"""The training stage: backtest one model, and gather its forecasts and tables."""

from dataclasses import replace

import numpy as np

from konjunktur.arrays import Floats, Ints, Tables
from konjunktur.calendar import Calendar
from konjunktur.forecasts import ByModel, Forecasts, positions
from konjunktur.hierarchy import Hierarchy
from konjunktur.history import History
from konjunktur.methods.backtest.pools import related_series
from konjunktur.methods.backtest.rolling import Block, Rolling
from konjunktur.methods.backtest.schedule import Schedule
from konjunktur.methods.backtest.tables import fallbacks, fit_tables
from konjunktur.methods.clustering import cluster_groups
from konjunktur.methods.ensemble.parents import nearly_known
from konjunktur.methods.fading import Shocks
from konjunktur.methods.limits import within_limits
from konjunktur.methods.reconciliation import hierarchies
from konjunktur.methods.surprises import RuleOfThumb
from konjunktur.models.base import Model
from konjunktur.panel import Panel, View
from konjunktur.runtime.cache import Cache
from konjunktur.runtime.digests import code_digest, digest
from konjunktur.study.methods import Training
from konjunktur.study.running import Compute


def train(
    panel: Panel, schedule: Schedule, training: Training, compute: Compute, *clusters: Tables
) -> tuple[ByModel, Tables]:
    """Forecast the series from every origin. A model that is to be reconciled also forecasts the
    parents, each level apart from the others. `clusters` are those of `training.clusterings`."""
    model, own, origins = training.model, panel.hierarchy, schedule.origins
    groups = cluster_groups(panel, training.clusterings, clusters)
    on_index = panel.structure.year_on_year and model.works_on == "series"
    view = (lambda values, periods: values) if on_index else None
    history = panel.history(view)
    peers = groups[model.clustering] if model.clustering else own.siblings
    series = Block(
        own.series, replace(history, groups=peers, regressors=panel.regressors(schedule.horizon))
    )
    related = related_series(panel, history, origins)
    together = [series.select(rows) for rows in related] if model.pools_series else [series]
    trees = {panel.structure.levels[0]: own}
    for tree in hierarchies(panel, training, groups).values():
        nodes = all_nodes(panel, tree, schedule.horizon)
        together += [
            nodes.select(tree.levels[level]) for level in tree.groupings if level not in trees
        ]
        trees = dict.fromkeys(tree.groupings, tree) | trees

    rolling, tables = Rolling(model, schedule, compute).tuned_on(series)
    blocks, parts = rolling.run(together, training.label), []
    returns = expected_returns(panel, schedule, model, related, compute, view)
    returns_by_level = {level: tree.add_up(returns, origins) for level, tree in trees.items()}
    for block in blocks:
        tree, level = trees[block.level], block.level
        values = block.by_origin(origins, "values")
        values += returns_by_level[level][positions(tree.labels, block.nodes)]
        if on_index:
            values = year_on_year(block.history, values, origins)
        forecasts = Forecasts(block.nodes, origins, panel.calendar, values)
        parts.append(within_limits(forecasts, panel, tree))
    tables = tables | fit_tables(blocks)
    tables["fallbacks"] = fallbacks(blocks, schedule)
    # With the series in the panel's order, later stages need no copy of each model's forecasts.
    made = Forecasts.joined(*parts)
    return {training.name: made.select(own.series.append(made.nodes[own.series_count :]))}, tables


def forecast_parents(
    panel: Panel, schedule: Schedule, training: Training, compute: Compute
) -> ByModel:
    """Forecast all parents from their own histories, as one panel. A lone series is its own."""
    tree, origins, history = panel.hierarchy, schedule.origins, panel.history()
    rows = slice(tree.series_count, None) if tree.groupings else slice(None)
    nodes = all_nodes(panel, tree, schedule.horizon)
    nodes.history = nodes.history.with_values(nearly_known(panel, int(origins[0])))
    parents = nodes.select(rows)
    rolling, _ = Rolling(training.model, schedule, compute).tuned_on(parents)
    blocks = rolling.run([parents], f"{training.label}, parents")
    values = np.concatenate([block.by_origin(origins, "values") for block in blocks])
    related = related_series(panel, history, origins)
    returns = expected_returns(panel, schedule, training.model, related, compute)
    values += tree.add_up(returns, origins)[rows]
    return {training.name: Forecasts(parents.nodes, origins, panel.calendar, values)}


def all_nodes(panel: Panel, tree: Hierarchy, horizon: int) -> Block:
    def view(values: Floats, periods: Ints) -> Floats:
        return tree.add_up(panel.as_target(values, periods), periods)

    regressors = {
        name: tree.add_up_known(
            each, panel.periods[0] + np.arange(each.shape[1]).clip(max=len(panel.periods) - 1)
        )
        for name, each in panel.regressors(horizon).items()
    }
    return Block(tree.labels, replace(panel.history(view), regressors=regressors))


def expected_returns(
    panel: Panel,
    schedule: Schedule,
    model: Model,
    related: list[Ints],
    compute: Compute,
    view: View | None = None,
) -> Floats:
    """What the fading of shocks adds to a model that does not see them."""
    returns = np.zeros((len(panel.values), len(schedule.origins), schedule.horizon))
    for spell in panel.spells(schedule.origins) if model.damps_shocks else []:
        first, last = panel.columns(spell[[0, -1]]).tolist()
        values, cache = panel.trusted(int(spell[0]), view)[:, : last + 1], compute.open_cache()
        at = np.isin(schedule.origins, spell)
        for rows in related:
            found = shock_returns(values[rows], first, panel.calendar, schedule.horizon, cache)
            returns[np.ix_(rows, at)] = found[:, spell - spell[0]]
    return returns


def shock_returns(
    values: Floats, first: int, calendar: Calendar, horizon: int, cache: Cache
) -> Floats:
    """From each column from `first` on. They are the same for every model and schedule, so the
    first to ask leaves them in the cache."""
    code = code_digest(Shocks.__module__)
    key = digest(code, values.tobytes(), values.shape, first, calendar, horizon)
    if (returns := cache.get(key)) is None:
        columns = np.arange(first, values.shape[1])
        returns = Shocks.of(RuleOfThumb.of(values, calendar)).returns(columns, horizon)
        cache.put(key, returns)
    return returns


def year_on_year(index: History, forecasts: Floats, origins: Ints) -> Floats:
    """The rates that forecasts of an index imply."""
    rates, year = np.full_like(forecasts, np.nan), index.calendar.year
    for number, origin in enumerate(origins):
        path = np.hstack([index.until(origin).filled().values[:, -year:], forecasts[:, number]])
        rates[:, number] = 100 * (path[:, year:] / path[:, :-year] - 1)
    return rates

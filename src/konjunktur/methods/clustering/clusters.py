"""Cluster a panel by one method, and say how good the clusters are."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from konjunktur.arrays import Ints, even_sample
from konjunktur.errors import UserError, suggestion
from konjunktur.history import History
from konjunktur.methods.clustering.spaces import Space, comovement, standardised, structure
from konjunktur.study.methods import Clustering

MOST_CLUSTERS = 8
STABILITY_SEEDS = 4
SILHOUETTE_SAMPLE = 2000
MARKS = 3


def cluster(
    settings: Clustering, series: pd.DataFrame, features: pd.DataFrame, history: History
) -> dict[str, pd.DataFrame]:
    """The tables `members`, `clusters` and `quality`. `history` must end by the first origin."""
    from sklearn.metrics import adjusted_rand_score

    method = settings.method
    space = comovement(history) if method == "comovement" else structure(features, history, method)
    # Duplicate series make scikit-learn warn that it found fewer clusters, which is right.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        if settings.column:
            if settings.column not in series:
                hint = suggestion(settings.column, series.columns)
                raise UserError(f"There is no column '{settings.column}' to cluster by. {hint}")
            runs = [pd.factorize(series[settings.column], sort=True, use_na_sentinel=False)[0]] * 2
            shown = space
        else:
            shown = embedded(space, method, 0)
            k = choose_k(shown, method) if settings.k == "auto" else settings.k
            runs = [partition(shown, method, k, 0)] + [
                partition(embedded(space, method, seed), method, k, seed)
                for seed in range(1, STABILITY_SEEDS)
            ]
        labels = runs[0]
        quality = {
            "method": method,
            "k": int(labels.max()) + 1,
            "silhouette": silhouette(space, labels),
            "stability": np.mean([adjusted_rand_score(*pair) for pair in combinations(runs, 2)]),
        }
    titles = series.get(f"{settings.column}_name", series.get(settings.column, labels + 1))
    names = pd.Series(titles).groupby(labels).first().astype("str")
    x, y = shown.points[:, :2].T
    return {
        "members": pd.DataFrame({"id": series["id"], "cluster": labels, "x": x, "y": y}),
        "clusters": describe(labels, space.traits).assign(name=names),
        "quality": pd.DataFrame([quality]),
    }


def embedded(space: Space, method: str, seed: int) -> Space:
    if method != "tsne" or len(space.points) < 4 or not space.points.any():
        return space
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(space.points) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, init="random", max_iter=500, random_state=seed)
    return space._replace(points=tsne.fit_transform(space.points).astype(float))


def partition(space: Space, method: str, k: int, seed: int) -> Ints:
    """Labels, numbered from the largest cluster."""
    from sklearn.cluster import KMeans

    codes = space.categories.apply(lambda column: pd.factorize(column, sort=True)[0]).to_numpy()
    k = min(k, len(np.unique(codes if method == "kmodes" else space.points, axis=0)))
    if method == "kmodes":
        from kmodes.kmodes import KModes

        labels = KModes(k, init="Huang", n_init=3, random_state=seed).fit_predict(codes)
    elif method == "kprototypes":
        from kmodes.kprototypes import KPrototypes

        columns = list(range(codes.shape[1]))
        prototypes = KPrototypes(k, n_init=2, random_state=seed)
        labels = prototypes.fit_predict(np.hstack([codes, space.points]), categorical=columns)
    else:
        labels = KMeans(k, n_init=5, random_state=seed).fit_predict(space.points)
    labels = pd.factorize(labels)[0]
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def silhouette(space: Space, labels: Ints) -> float:
    from sklearn.metrics import silhouette_score

    sample = even_sample(len(labels), SILHOUETTE_SAMPLE)
    if not 1 < len(set(labels[sample])) < len(labels[sample]):
        return np.nan
    return float(silhouette_score(space.points[sample], labels[sample]))


def choose_k(space: Space, method: str) -> int:
    """The number of clusters with the best silhouette."""
    choices = range(2, min(MOST_CLUSTERS, len(space.points) - 1) + 1)
    scores = {k: np.nan_to_num(silhouette(space, partition(space, method, k, 0))) for k in choices}
    return max(scores, key=scores.__getitem__, default=1)


def describe(labels: Ints, traits: pd.DataFrame) -> pd.DataFrame:
    """Each cluster's size, and the traits in which it lies furthest from the panel."""
    numbers = traits.select_dtypes("number").columns
    columns = pd.get_dummies(traits, prefix_sep=": ").astype(float)
    # A category that is only a code tells a reader nothing.
    coded = columns.columns.astype(str).str.contains(r": \d+$")
    columns = columns if coded.all() else columns.loc[:, ~coded]
    means = pd.DataFrame(standardised(columns.to_numpy()), columns=columns.columns)
    rows = []
    for label, distance in means.groupby(labels).mean().iterrows():
        strength = distance.where(~distance.index.isin(numbers), distance.abs())
        marks = [
            f"{'high' if distance[name] > 0 else 'low'} {name}" if name in numbers else name
            for name in strength.nlargest(MARKS).index
        ]
        rows.append((label, int((labels == label).sum()), "; ".join(marks).replace("_", " ")))
    return pd.DataFrame(rows, columns=["cluster", "size", "marks"])

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from support import simulated

from konjunktur.errors import UserError
from konjunktur.history import History
from konjunktur.methods.clustering.clusters import cluster
from konjunktur.study.methods import Clustering

TRUTH = np.repeat([0, 1, 2], [25, 20, 15])


def planted(**settings):
    random = np.random.default_rng(0)
    features = pd.DataFrame(
        {
            "income": (TRUTH == 0) + random.normal(0, 0.05, 60),
            "density": (TRUTH == 2) + random.normal(0, 0.05, 60),
            "kind": np.array(["rural", "town", "city"])[TRUTH],
        }
    )
    values = (random.normal(size=(3, 80))[TRUTH] + random.normal(0, 0.3, (60, 80))).cumsum(axis=1)
    series = features.assign(id=np.arange(60).astype(str))
    return cluster(Clustering(**settings), series, features, History.of(values))


@pytest.mark.parametrize("method", ["pca", "tsne", "kmodes", "kprototypes", "comovement"])
def test_planted_clusters_are_found(method):
    tables = planted(method=method, k=3)
    assert adjusted_rand_score(TRUTH, tables["members"]["cluster"]) == 1
    assert list(tables["clusters"]["size"]) == [25, 20, 15]
    assert tables["quality"]["silhouette"].item() > 0.5
    assert tables["quality"]["stability"].item() > 0.95


def test_k_is_chosen_and_clusters_are_described():
    marks = planted(method="pca")["clusters"]["marks"]
    assert len(marks) == 3
    assert "high income" in marks[0]
    assert "kind: city" in marks[2]


def test_a_column_is_a_clustering():
    assert (
        adjusted_rand_score(TRUTH, planted(method="column", column="kind")["members"]["cluster"])
        == 1
    )
    with pytest.raises(UserError, match="Did you mean 'kind'"):
        planted(method="column", column="knd")


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("method", ["pca", "tsne", "comovement"])
def test_tiny_panels_without_features(count, method):
    series = pd.DataFrame({"id": list("abc")[:count]})
    tables = cluster(
        Clustering(method=method, k=4), series, series[[]], History.of(simulated(count))
    )
    assert list(tables["clusters"]["size"]) == [1] * count

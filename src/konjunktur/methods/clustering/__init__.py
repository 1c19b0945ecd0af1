"""Groups of series, for the VAR, the multivariate net and the middle level of a hierarchy."""

from konjunktur.methods.clustering.stage import cluster_groups, cluster_series

__all__ = ["cluster_groups", "cluster_series"]

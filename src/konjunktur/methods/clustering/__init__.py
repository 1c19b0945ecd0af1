"""Groups of series, for the VAR, the multivariate net and the middle level of a hierarchy."""

from konjunktur.methods.clustering.clusters import cluster

__all__ = ["cluster"]

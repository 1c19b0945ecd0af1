"""Models that learn one rule for all series, from the same inputs."""

from konjunktur.models.pooled.boosting import Boosting
from konjunktur.models.pooled.regression import Pooled

__all__ = ["Boosting", "Pooled"]

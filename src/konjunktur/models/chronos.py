"""Amazon's pretrained Chronos models (Ansari et al. 2025), as an optional extra."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from konjunktur.arrays import Floats
from konjunktur.errors import UserError
from konjunktur.history import History
from konjunktur.models.base import Model, Tables, Transform

FEWEST_MONTHS = 3
# Its authors advise batches of about this many series for cross-learning.
BATCH = 100


@cache
def pretrained(checkpoint: str) -> Any:
    from chronos import BaseChronosPipeline
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return BaseChronosPipeline.from_pretrained(checkpoint, device_map="cpu")
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot load the Chronos checkpoint '{checkpoint}' from huggingface.co or from a "
            f"folder of that name: {str(error).splitlines()[0]}"
        ) from None


class Chronos(Model):
    """The median forecast, without training. Its training data may overlap a backtest."""

    family = "chronos"
    transform: Transform = "level"
    checkpoint: str = "amazon/chronos-2"
    cross_learning: bool = True

    def min_months(self, horizon: int) -> int:
        return FEWEST_MONTHS

    def check(self) -> None:
        if find_spec("chronos") is None:
            raise UserError(
                "The chronos model needs an extra. In the project's folder, run: "
                'pip install ".[chronos]"'
            )

    def predict(self, history: History, horizon: int) -> Floats:
        import torch
        from chronos import Chronos2Pipeline

        pipeline = pretrained(self.checkpoint)
        options = {}
        if isinstance(pipeline, Chronos2Pipeline):
            options = {"cross_learning": self.cross_learning, "batch_size": BATCH}
        series = list(torch.tensor(history.values, dtype=torch.float32))
        medians, _ = pipeline.predict_quantiles(series, horizon, [0.5], **options)
        return np.array([median.numpy().ravel() for median in medians], dtype=float)

    def tables(self) -> Tables:
        return {"checkpoint": pd.DataFrame({"checkpoint": [self.checkpoint]})}

"""The networks. Each takes a window of period x channel, and a few inputs beside it."""

from itertools import pairwise

import torch
from torch import Tensor, nn

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
CELLS = {"rnn": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU}


class Network(nn.Module):
    """Fully connected layers on the flattened window or, with a `cell`, on its last state."""

    def __init__(
        self,
        cell: str | None,
        window: tuple[int, ...],
        extras: int,
        hidden: list[int],
        outputs: int,
        activation: str,
    ) -> None:
        super().__init__()
        periods, channels = window
        self.reader = CELLS[cell](channels, hidden[0], batch_first=True) if cell else None
        sizes = (
            [hidden[0] + extras, *hidden[1:]] if cell else [periods * channels + extras, *hidden]
        )
        layers: list[nn.Module] = []
        for size, following in pairwise(sizes):
            layer = nn.Linear(size, following)
            # A narrow ReLU layer can start out dead unless its bias is positive.
            nn.init.constant_(layer.bias, 0.1)
            layers += [layer, ACTIVATIONS[activation]()]
        self.layers = nn.Sequential(*layers, nn.Linear(sizes[-1], outputs))

    def forward(self, window: Tensor, extras: Tensor) -> Tensor:
        summary = self.reader(window)[0][:, -1] if self.reader else window.flatten(1)
        return self.layers(torch.cat([summary, extras], dim=1))

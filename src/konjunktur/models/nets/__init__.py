"""Neural networks. Only `training` and what it imports need torch, and only when used."""

from konjunktur.models.nets.multivariate import Ann
from konjunktur.models.nets.windowed import Gru, Lstm, Mlp, Rnn

__all__ = ["Ann", "Gru", "Lstm", "Mlp", "Rnn"]

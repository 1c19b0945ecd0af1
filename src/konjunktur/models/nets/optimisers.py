"""Steps of torch's functional optimisers. Its classes import its compiler, which takes a second."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

# Takes the gradients and the learning rate.
Step = Callable[[list[Tensor], float], None]


def adam_steps(weights: list[Tensor], decay: float) -> Step:
    means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
    counts = [torch.zeros(()) for _ in weights]
    usual = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": decay}
    flags = {"fused": True, "amsgrad": False, "maximize": False}
    return lambda gradients, rate: adam(
        weights,
        gradients,
        means,
        squares,
        [],
        counts,
        lr=rate,
        **usual,
        **flags,  # type: ignore[arg-type]
    )


def sgd_steps(weights: list[Tensor], decay: float) -> Step:
    momenta: list[Tensor | None] = [None] * len(weights)
    usual = {"momentum": 0.9, "dampening": 0.0, "weight_decay": decay}
    flags = {"foreach": False, "nesterov": False, "maximize": False}
    return lambda gradients, rate: sgd(weights, gradients, momenta, lr=rate, **usual, **flags)  # type: ignore[arg-type]


OPTIMISERS = {"adam": adam_steps, "sgd": sgd_steps}

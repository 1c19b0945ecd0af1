"""Steps of torch's functional optimisers. Its classes import its compiler, which takes a second."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

# Takes the gradients and the learning rate.
Step = Callable[[list[Tensor], float], None]


def adam_steps(weights: list[Tensor], decay: float) -> Step:
    means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
    counts = [torch.zeros(()) for _ in weights]
    step = partial(
        adam, beta1=0.9, beta2=0.999, eps=1e-8, amsgrad=False, maximize=False, fused=True
    )
    return lambda gradients, rate: step(
        weights, gradients, means, squares, [], counts, lr=rate, weight_decay=decay
    )


def sgd_steps(weights: list[Tensor], decay: float) -> Step:
    momenta: list[Tensor | None] = [None] * len(weights)
    step = partial(sgd, momentum=0.9, dampening=0.0, nesterov=False, maximize=False, foreach=False)
    return lambda gradients, rate: step(weights, gradients, momenta, lr=rate, weight_decay=decay)


OPTIMISERS = {"adam": adam_steps, "sgd": sgd_steps}

"""The one training loop: mini-batches, validation, and early stopping that restores."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from threading import Lock

import numpy as np
import pandas as pd
import torch

from konjunktur.arrays import Bools, Floats, Ints
from konjunktur.models.nets.architectures import Network
from konjunktur.models.nets.optimisers import OPTIMISERS
from konjunktur.models.nets.settings import NetModel

# Initial weights come from torch's global generator, which a Dask worker's threads share.
SEEDING = Lock()
# Every few epochs without a gain, the learning rate shrinks to this share.
PLATEAU_EPOCHS, PLATEAU_SHRINKAGE = 3, 0.6
Batch = tuple[Floats, Floats]


@dataclass(frozen=True)
class Examples:
    # Windows overlap, so they are gathered as they are drawn, with their extras and targets.
    gather: Callable[[Ints], tuple[Floats, Floats, Floats]]
    held_out: Bools


@dataclass(frozen=True)
class Committee:
    """One trained net for each seed."""

    nets: list[Network]
    learning_curve: pd.DataFrame

    def each(self, batch: Batch) -> Floats:
        """Outputs of seed x example x output."""
        with torch.no_grad():
            return np.array([net(*tensors(*batch)).numpy() for net in self.nets], dtype=float)


def tensors(*arrays: Floats) -> list[torch.Tensor]:
    return [torch.from_numpy(np.require(array, np.float32, ["C", "W"])) for array in arrays]


def train(settings: NetModel, cell: str | None, examples: Examples) -> Committee:
    torch.set_num_threads(1)
    runs = [train_one(settings, cell, examples, seed) for seed in range(settings.seeds)]
    return Committee([net for net, _ in runs], pd.concat([curve for _, curve in runs]))


def train_one(
    settings: NetModel, cell: str | None, examples: Examples, seed: int
) -> tuple[Network, pd.DataFrame]:
    random = np.random.default_rng(seed)
    training, validation = np.flatnonzero(~examples.held_out), np.flatnonzero(examples.held_out)

    def draw(rows: Ints, most: int) -> list[torch.Tensor]:
        drawn = random.choice(rows, min(most, len(rows)), replace=False)
        return tensors(*examples.gather(drawn))

    checks = draw(training, settings.epoch_size // 6), draw(validation, settings.epoch_size // 2)
    windows, extras, targets = checks[0]
    with SEEDING, torch.random.fork_rng():
        torch.manual_seed(seed)
        sizes = tuple(windows.shape[1:]), extras.shape[1], settings.hidden, targets.shape[1]
        net = Network(cell, *sizes, settings.activation)
    weights, rate = list(net.parameters()), settings.learning_rate
    step = OPTIMISERS[settings.optimiser](
        [each.detach() for each in weights], settings.weight_decay
    )

    curve, best_epoch, best_error, best_weights = [], 0, np.inf, deepcopy(net.state_dict())
    for epoch in range(1, settings.epochs + 1):
        parts = (part.split(settings.batch_size) for part in draw(training, settings.epoch_size))
        for windows, extras, targets in zip(*parts, strict=True):
            loss = torch.nn.functional.smooth_l1_loss(net(windows, extras), targets, beta=0.5)
            step(list(torch.autograd.grad(loss, weights)), rate)
        with torch.no_grad():
            in_sample, error = (float((net(w, x) - y).abs().mean()) for w, x, y in checks)
        curve.append((seed, epoch, in_sample, error))
        if error < best_error:
            best_epoch, best_error, best_weights = epoch, error, deepcopy(net.state_dict())
        elif epoch - best_epoch >= settings.patience:
            break
        elif (epoch - best_epoch) % PLATEAU_EPOCHS == PLATEAU_EPOCHS - 1:
            # Smaller steps settle where larger ones only circle.
            rate *= PLATEAU_SHRINKAGE
    net.load_state_dict(best_weights)
    table = pd.DataFrame(curve, columns=["seed", "epoch", "in_sample", "validation"])
    return net, table.assign(best=table["epoch"] == best_epoch)

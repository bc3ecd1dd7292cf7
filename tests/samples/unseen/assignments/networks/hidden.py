import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from grader import draw

from . import solution
from .public import (
    adam,
    backward,
    batchnorm,
    block,
    bowl,
    boxes,
    conv,
    evaluate,
    iou,
    small_batch,
    small_logits,
    softmax,
    train,
)


@backward.check(trials=5)
def any_layer(rng):
    """Works on layers of any size."""
    n, d, m = draw.sizes(rng, (2, 20), (2, 10), (2, 10))
    return tuple(rng.normal(size=s) for s in [(n, m), (n, d), (d, m), m])


@softmax.check(trials=5)
def large_logits(rng):
    """Works on large logits."""
    logits, y = small_logits(rng)
    return 2 * logits + rng.uniform(-3000, 3000, (len(y), 1)), y


@batchnorm.check(trials=5)
def other_settings(rng):
    """Works with any momentum and eps."""
    return *small_batch(rng), rng.uniform(0.6, 0.95), rng.uniform(0.01, 0.2)


@adam.check(trials=5)
def any_settings(rng):
    """Works with any hyperparameters."""
    ranges = [(0.1, 0.4), (0.5, 0.8), (0.8, 0.95), (0.01, 0.1)]
    return *bowl(rng), *(rng.uniform(*r) for r in ranges)


@conv.check(trials=6)
def any_stride(rng, trial):
    """Works with any stride, padding and kernel."""
    h, w = draw.sizes(rng, (5, 12), (5, 12))
    kernel = rng.normal(size=tuple(draw.sizes(rng, (2, 4), (2, 4))))
    return rng.normal(size=(h, w)), kernel, 2 + trial % 2, trial % 3


@block.test
def matches_with_the_same_weights(work, rng):
    c = int(rng.integers(2, 5))
    model, right = work.ResidualBlock(c), solution.ResidualBlock(c)
    x = torch.tensor(rng.normal(size=(2, c, 5, 4))).float()
    model.load_state_dict(right.state_dict())
    assert_close(model(x.clone()), right(x))


def data(rng, sizes):
    return [
        (torch.tensor(rng.normal(size=(n, 4))).float(), torch.tensor(rng.integers(0, 6, n)))
        for n in sizes
    ]


@train.test
def trains_on_several_batches(work, rng):
    model, batches = nn.Linear(4, 6), data(rng, [8, 8, 3])
    right = copy.deepcopy(model)
    theirs, ours = (torch.optim.SGD(m.parameters(), lr=0.3) for m in (model, right))
    loss = work.train_epoch(model, theirs, batches)
    assert loss == pytest.approx(solution.train_epoch(right, ours, batches), rel=1e-4)
    assert_close(model.weight, right.weight)


@evaluate.test(trials=5)
def scores_a_model_with_dropout(work, rng):
    model = nn.Sequential(nn.Linear(4, 16), nn.Dropout(0.6), nn.Linear(16, 6))
    batches, k = data(rng, [30, 30, 7]), int(rng.integers(1, 5))
    expected = solution.evaluate(copy.deepcopy(model), batches, k)
    assert work.evaluate(model, batches, k) == pytest.approx(expected, rel=1e-5)


@iou.check(trials=5)
def scattered(rng):
    """Works on boxes that may not overlap."""
    n, m = draw.sizes(rng, (4, 10), (4, 10))
    return boxes(rng, n, 7), boxes(rng, m, 7)

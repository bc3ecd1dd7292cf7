import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from grader import draw

from . import public as p
from . import solution


@p.missing.check(trials=5)
def with_text(rng):
    """Works on longer tables with a text column."""
    df = p.holes(rng, rng.integers(8, 40))
    df["city"] = ["Oslo"] + [None] * (len(df) - 1)
    return (df,)


@p.impute.check(trials=5)
def empty_group(rng):
    """Handles a group with no known value, and gaps in other columns."""
    df = p.people(rng, rng.integers(12, 30))
    df.loc[[1, 4], ["job", "income"]] = ["pilot", np.nan]
    df.loc[2, "age"] = np.nan
    df.index = rng.permutation(len(df)) + 100
    return df.rename(columns={"income": "pay", "job": "role"}), "pay", "role"


@p.trailing.check(trials=5)
def any_window(rng):
    """Works for any window and index."""
    df = p.shops(rng, rng.integers(16, 30), ["a", "b", "c"])
    df.index += 10
    return df, int(rng.integers(2, 5))


@p.scale.check(trials=4)
def constant_feature(rng):
    """Works when a training feature is constant."""
    m, n, d = draw.sizes(rng, (5, 30), (2, 12), (2, 6))
    train = rng.normal(3, 2, (m, d))
    train[:, -1] = 1
    return train, rng.normal(4, 3, (n, d))


@p.rmse.check(trials=5)
def any_folds(rng):
    """Works for any penalty and number of folds."""
    m, d = draw.sizes(rng, (13, 50), (2, 5))
    X = rng.normal(size=(m, d))
    y = 3 + X @ rng.normal(size=d) + rng.normal(size=m)
    return X, y, rng.uniform(2, 9), int(rng.integers(3, 7))


@p.precision.check(trials=6)
def edges(rng, trial):
    """Handles a probability at the threshold, and a threshold that nothing reaches."""
    y, proba = p.probabilities(rng, rng.integers(8, 40))
    return y, proba, 0.99 if trial % 3 == 2 else float(rng.choice(proba[:, 1]))


@p.train.test
def uneven_batches(work, rng):
    """Takes the right steps on batches of different sizes."""
    model = nn.Sequential(nn.Linear(3, 5), nn.Tanh(), nn.Linear(5, 4))
    right, batches = copy.deepcopy(model), p.make_batches(rng, [6, 6, 2], 3, 4)
    theirs, ours = (torch.optim.SGD(one.parameters(), lr=0.3) for one in (model, right))
    loss = work.train_epoch(model, theirs, batches)
    assert loss == pytest.approx(solution.train_epoch(right, ours, batches), rel=1e-4)
    assert_close(model[0].weight, right[0].weight)


@p.pool.check(trials=5)
def any_padding(rng):
    """Works for any amount of padding."""
    b, t, d = draw.sizes(rng, (2, 9), (3, 12), (2, 9))
    lengths = torch.tensor(rng.integers(1, t, size=b))
    return torch.tensor(rng.normal(size=(b, t, d))).float(), lengths


@p.evaluate.test
def with_dropout(work, rng):
    """Scores a model with dropout on batches of different sizes."""
    model = nn.Sequential(nn.Linear(4, 16), nn.Dropout(0.6), nn.Linear(16, 3))
    right = copy.deepcopy(model).eval()
    batches = p.make_batches(rng, [20, 20, 7], 4, 3)
    batches[0] = (batches[0][0], right(batches[0][0]).argmax(dim=1))
    expected = solution.evaluate(right, batches)
    assert work.evaluate(model, batches) == pytest.approx(expected, rel=1e-5)

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from grader import Exercise, draw

missing = Exercise("missing_report", points=4)
impute = Exercise("impute_by_group", points=4)
trailing = Exercise("trailing_mean", points=4)
scale = Exercise("scale_split", points=4)
rmse = Exercise("cv_rmse", points=4)
precision = Exercise("precision_recall_at", points=4)
train = Exercise("train_epoch", points=4)
pool = Exercise("masked_mean", points=4)
evaluate = Exercise("evaluate", points=4, rtol=1e-5)


def holes(rng, m):
    names = ["age", "income", "height", "score"]
    df = pd.DataFrame(rng.uniform(1, 90, (m, 4)).round(1), columns=names)
    counts = [0, *rng.choice(np.arange(1, m - 1), 3, replace=False)]
    for name, count in zip(names, rng.permutation(counts), strict=True):
        df.loc[rng.choice(m, count, replace=False), name] = np.nan
    return df


def people(rng, m):
    df = pd.DataFrame({"job": rng.permutation(np.resize(["cook", "nurse"], m))})
    df["income"] = rng.uniform(20, 90, m).round(1)
    df["age"] = rng.uniform(20, 60, m).round()
    df.loc[rng.choice(m, m // 4, replace=False), "income"] = np.nan
    return df


def shops(rng, m, stores):
    store = rng.permutation(np.resize(stores, m))
    return pd.DataFrame({"store": store, "units": rng.integers(1, 50, size=m)})


def probabilities(rng, m):
    p = rng.uniform(0.05, 0.9, m).round(2)
    y = (rng.random(m) < p).astype(int)
    y[:3], p[:3] = [1, 0, 1], [0.85, 0.8, 0.1]
    return y, np.column_stack([1 - p, p])


def make_batches(rng, sizes, d, k):
    return [
        (torch.tensor(rng.normal(size=(n, d))).float(), torch.tensor(rng.integers(0, k, size=n)))
        for n in sizes
    ]


@missing.check
def small_table(rng):
    """Reports on a small table."""
    return (holes(rng, rng.integers(6, 10)),)


@impute.check
def two_jobs(rng):
    """Fills the gaps in two groups."""
    return people(rng, rng.integers(8, 13)), "income", "job"


@trailing.check
def two_stores(rng):
    """Works for two stores."""
    return shops(rng, rng.integers(8, 12), ["north", "south"]), 2


@scale.check
def small_split(rng):
    """Scales a small split."""
    m, n, d = draw.sizes(rng, (5, 9), (3, 6), (2, 4))
    return rng.normal(3, 2, (m, d)), rng.normal(4, 3, (n, d))


@rmse.check
def three_folds(rng):
    """Scores three folds."""
    X = rng.normal(size=(3 * rng.integers(3, 7), 2))
    return X, X @ [2, -1] + rng.normal(size=len(X)), 0.5, 3


@precision.check
def few_cases(rng):
    """Scores a few predictions."""
    return *probabilities(rng, rng.integers(7, 14)), rng.uniform(0.3, 0.7)


@train.test
def one_batch(work, rng):
    """Returns the loss of one batch, and lowers it."""
    model, batches = nn.Linear(3, 4), make_batches(rng, [6], 3, 4)
    x, y = batches[0]
    before = nn.functional.cross_entropy(model(x), y).item()
    loss = work.train_epoch(model, torch.optim.SGD(model.parameters(), lr=0.1), batches)
    assert loss == pytest.approx(before, rel=1e-4)
    assert nn.functional.cross_entropy(model(x), y).item() < before


@pool.check
def short_sequences(rng):
    """Pools short sequences."""
    b, t, d = draw.sizes(rng, (2, 5), (3, 7), (2, 6))
    lengths = rng.integers(1, t, size=b)
    lengths[0] = t
    return torch.tensor(rng.normal(size=(b, t, d))).float(), torch.tensor(lengths)


@evaluate.test
def two_batches(work):
    """Counts the right answers in two batches."""
    x = torch.tensor([[2.0, 0, 1], [0, 3, 1], [0, 1, 2], [4, 1, 0]])
    batches = [(x, torch.tensor([0, 1, 2, 1])), (x, torch.tensor([0, 1, 0, 2]))]
    assert work.evaluate(nn.Identity(), batches) == pytest.approx(0.625)

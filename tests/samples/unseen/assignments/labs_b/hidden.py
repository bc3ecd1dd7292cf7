import numpy as np
import torch
from torch import nn
from torch.testing import assert_close

from grader import draw

from . import public as p


@p.totals.check(trials=4)
def idle_customers(rng):
    """Keeps customers who have no orders."""
    return p.shop(rng, rng.integers(4, 10), rng.integers(4, 15), 2)


@p.outliers.check(trials=6)
def gaps_and_fences(rng):
    """Works with missing values and any k."""
    df = p.readings(rng, rng.integers(12, 40)).rename(columns={"value": "level"})
    df.loc[len(df) - 1, "level"] = np.nan
    return df, "level", rng.uniform(0.2, 1.2)


@p.revenue.check(trials=5)
def several_years(rng):
    """Works across years, with months that have no sale."""
    return (p.receipts(rng, rng.integers(8, 30), [2022, 2023], [1, 4, 10, 12]),)


@p.knn.check(trials=4)
def any_grid(rng):
    """Works for any values of k and number of folds."""
    return *p.classes(rng, rng.integers(30, 70)), [1, 5, 9], int(rng.integers(3, 6))


@p.components.check(trials=8)
def any_share(rng):
    """Works for any share."""
    return p.correlated(rng, rng.integers(20, 50), rng.integers(6, 14)), rng.uniform(0.6, 0.97)


@p.terms.check(trials=8)
def any_document(rng):
    """Works for any document, with ties."""
    m = int(rng.integers(3, 8))
    return p.corpus(rng, m), int(rng.integers(1, m)), int(rng.integers(3, 5))


@p.images.check(trials=4)
def any_shape(rng, trial):
    """Works for any size and number of channels."""
    n, h, w = draw.sizes(rng, (2, 5), (2, 7), (2, 7))
    return p.pictures(rng, n, h, w, [3, 1, 4][trial % 3])


@p.distil.check(trials=5)
def any_temperature(rng):
    """Works at any temperature."""
    return *p.logits(rng), rng.uniform(1.5, 5)


@p.head.test
def only_the_head_trains(work, rng):
    """Keeps and freezes the body, and trains the new head."""
    d, h, k = (int(size) for size in draw.sizes(rng, (3, 8), (7, 14), (2, 6)))
    old = nn.Sequential(nn.Linear(d, 5), nn.ReLU(), nn.Linear(5, h), nn.ReLU(), nn.Linear(h, 20))
    weight = old[0].weight.detach().clone()
    model = work.replace_head(old, k)
    assert model(torch.randn(2, d)).shape == (2, k)
    parameters = list(model.parameters())
    assert [one.requires_grad for one in parameters] == [False] * 4 + [True] * 2
    assert_close(parameters[0].detach(), weight)

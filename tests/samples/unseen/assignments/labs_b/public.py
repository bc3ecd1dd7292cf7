import numpy as np
import pandas as pd
import torch
from torch import nn

from grader import Exercise, draw

totals = Exercise("customer_totals", points=4, any_order=True)
outliers = Exercise("drop_outliers", points=4)
revenue = Exercise("monthly_revenue", points=4)
knn = Exercise("knn_scores", points=4)
components = Exercise("components_needed", points=4)
terms = Exercise("top_terms", points=4)
images = Exercise("prepare_images", points=4, rtol=1e-4, atol=1e-5)
distil = Exercise("distillation_loss", points=4, rtol=1e-4, atol=1e-4)
head = Exercise("replace_head", points=4)
WORDS = "apple bread cheese dough egg flour garlic honey lemon milk onion pepper the and of"


def shop(rng, n, m, idle):
    ids = rng.permutation(n) + 101
    customers = pd.DataFrame({"customer_id": ids, "city": rng.choice(["Oslo", "Lima"], n)})
    buyers = [*ids[idle:], *rng.choice(ids[idle:], m)]
    orders = pd.DataFrame({"order_id": np.arange(len(buyers)) + 1, "customer_id": buyers})
    orders["amount"] = rng.choice([5.5, 12.0, 19.25, 40.0], len(buyers))
    return customers, orders


def readings(rng, m):
    value = rng.normal(50, 5, m).round(1)
    value[rng.choice(m - 1, 2, replace=False)] = [2.0, 120.0]
    return pd.DataFrame({"sensor": rng.choice(list("abc"), m), "value": value})


def receipts(rng, m, years, months):
    dates = [
        f"{rng.choice(28) + 1:02}/{rng.choice(months):02}/{rng.choice(years)}" for _ in range(m)
    ]
    price, quantity = rng.uniform(1, 20, m).round(2), rng.integers(1, 6, size=m)
    return pd.DataFrame({"date": dates, "price": price, "quantity": quantity})


def classes(rng, m):
    y = rng.permutation(np.arange(m) % 2)
    return (rng.normal(size=(m, 3)) + 0.7 * y[:, None]) * [1, 30, 0.1], y


def correlated(rng, m, d):
    X = rng.normal(size=(m, d)) + 0.5 * rng.normal(size=(m, 1))
    return X * 10 ** rng.uniform(-1, 2, d) + 5


def corpus(rng, m):
    words = WORDS.split()
    return [
        " ".join([*rng.choice(words[:12], 4, replace=False), *rng.choice(words, 7), "the"])
        for _ in range(m)
    ]


def pictures(rng, n, h, w, c):
    pixels = torch.tensor(rng.integers(0, 256, size=(n, h, w, c)), dtype=torch.uint8)
    mean, std = (torch.tensor(rng.uniform(0.2, 0.6, c)).float() for _ in range(2))
    return pixels, mean, std


def logits(rng):
    shape = tuple(draw.sizes(rng, (2, 8), (3, 7)))
    return tuple(torch.tensor(rng.normal(0, 3, shape)).float() for _ in range(2))


@totals.check
def everyone_buys(rng):
    """Adds up each customer's orders."""
    return shop(rng, rng.integers(3, 6), 4, 0)


@outliers.check
def two_outliers(rng):
    """Drops values that are far too low or high."""
    return readings(rng, rng.integers(9, 14)), "value", 1.5


@revenue.check
def one_year(rng):
    """Adds up the sales of a few months."""
    return (receipts(rng, rng.integers(6, 11), [2023], [1, 2, 3]),)


@knn.check
def two_values(rng):
    """Scores two values of k."""
    return *classes(rng, rng.integers(18, 30)), [1, 3], 3


@components.check(trials=4)
def few_columns(rng):
    """Counts the components of a small data set."""
    return correlated(rng, rng.integers(10, 20), rng.integers(4, 7)), 0.9


@terms.check
def first_document(rng):
    """Finds the top words of the first document."""
    return corpus(rng, rng.integers(3, 6)), 0, 3


@images.check
def colour(rng):
    """Prepares small colour images."""
    return pictures(rng, 1, 2, 4, 3)


@distil.check
def warm(rng):
    """Gives the loss at a temperature of 2."""
    return *logits(rng), 2.0


@head.test
def has_new_outputs(work):
    """Gives one output for each new class."""
    model = work.replace_head(nn.Sequential(nn.Linear(4, 6), nn.ReLU(), nn.Linear(6, 10)), 3)
    assert model(torch.randn(2, 4)).shape == (2, 3)

from collections import Counter

import numpy as np


class Net:
    def __init__(self):
        self.params = {"W": np.ones((6, 7))}

    def loss(self, x):
        return ((x @ self.params["W"]) ** 2).sum(), {"W": 2 * x.T @ x @ self.params["W"]}


def forward(x):
    return 2 * x, {"slope": 2}


def backward(upstream, cache):
    return upstream * cache["slope"]


def batches(items, size):
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []


def tally(words):
    return Counter(words)


class Empty(ValueError):
    pass


def first(items):
    if not items:
        raise Empty("no items")
    return items[0]


def fit(x):
    return Net(), [3.0, 2.0]


def safely(function, x):
    try:
        return function(x)
    except ZeroDivisionError:
        return None


def noise(size, rng=None):
    return (rng or np.random).normal(size=size)


class Value:
    def __init__(self, data):
        self.data = data

    def __mul__(self, other):
        return Value(self.data * getattr(other, "data", other))

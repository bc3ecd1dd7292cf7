import pandas as pd
import torch

from grader import Assignment, Exercise, draw

assignment = Assignment(given=["errors"])
names = "group_means add_columns cheap nll attention rmse spread"
means, columns, cheap, nll, attention, rmse, spread = (
    Exercise(name, points=10) for name in names.split()
)


@means.check(trials=4)
@columns.check(trials=4)
def flats(rng):
    """Works on a table of flats."""
    m = rng.integers(9, 16)
    data = {"city": rng.choice(list("abc"), m), "rooms": rng.integers(1, 5, m)}
    return (pd.DataFrame({**data, "price": rng.uniform(50, 400, m)}),)


@cheap.check(trials=4)
def with_a_limit(rng):
    """Keeps the right rows."""
    return *flats(rng), rng.uniform(250, 350)


@nll.check(trials=4)
def scores(rng):
    """Gives the loss."""
    m, k = draw.sizes(rng, (4, 9), (3, 6))
    return torch.tensor(rng.normal(size=(m, k))).float(), torch.tensor(rng.integers(0, k, m))


@attention.check(trials=4)
def heads(rng):
    """Mixes the values."""
    m, n, d, e = draw.sizes(rng, (2, 7), (2, 7), (2, 7), (2, 7))
    return tuple(torch.tensor(rng.normal(size=size)).float() for size in [(m, d), (n, d), (n, e)])

import numpy as np
import pandas as pd

from grader import Exercise

EXERCISES = [Exercise(name, points=10) for name in ("city_means", "with_totals", "filled")]


def sales(rng, rows):
    columns = {
        "city": np.resize(list("abcd"), rows),
        "price": rng.uniform(1, 9, rows),
        "count": rng.integers(3, 9, rows),
        "discount": np.where(np.arange(rows) % 4, rng.random(rows), np.nan),
    }
    return (pd.DataFrame(columns),)


def few_rows(rng):
    """A small table."""
    return sales(rng, 12)


for exercise in EXERCISES:
    exercise.check(few_rows, trials=2)

import numpy as np

from grader import Exercise, draw


def regression(rng):
    """Works for any sizes."""
    m, n = draw.sizes(rng, (6, 14), (2, 5))
    return rng.normal(size=m), draw.design(rng, m, n), rng.normal(size=n)


def classification(rng):
    """Takes one step."""
    y, X, w = regression(rng)
    return (y > 0) * 1.0, X, w / 2


def vectors(rng):
    """Compares two vectors."""
    return *rng.normal(size=(2, rng.integers(2, 6))), rng.uniform(1.2, 3)


def ratings(rng, trial):
    """Works with and without a penalty."""
    m, n, d = draw.sizes(rng, (3, 7), (3, 7), (2, 4))
    factors = rng.normal(size=(m, d)), rng.normal(size=(n, d))
    seen = rng.uniform(1, 5, (m, n)), rng.integers(0, 2, (m, n))
    return *factors, *seen, trial % 2 * float(rng.uniform(0.5, 2))


def matrix(rng):
    """Works for any matrix."""
    return (rng.normal(1, 2, draw.sizes(rng, (4, 9), (2, 5))),)


def labels(rng):
    """Counts each pair."""
    k = int(rng.integers(2, 5))
    return *rng.integers(0, k, (2, rng.integers(15, 40))), k


def fits(rng):
    """Scores a fit."""
    y = rng.normal(2, 2, rng.integers(5, 20))
    return y, y + rng.normal(size=len(y))


def images(rng):
    """Slides the kernel."""
    sizes = draw.sizes(rng, (5, 8), (5, 8), (2, 3), (2, 3))
    return rng.normal(size=sizes[:2]), rng.normal(size=sizes[2:])


def sequence(rng):
    """Gives every state."""
    t, d, k = draw.sizes(rng, (4, 7), (2, 5), (2, 5))
    return tuple(rng.normal(size=size) / 2 for size in [(t, d), k, (d, k), (k, k), k])


def episode(rng):
    """Discounts later rewards."""
    return rng.integers(-3, 6, rng.integers(4, 9)), rng.uniform(0.5, 0.95)


def gaps(rng):
    """Fills the gaps."""
    (X,) = matrix(rng)
    X[rng.integers(0, len(X), X.shape[1]), np.arange(X.shape[1])] = np.nan
    return (X,)


DRAWS = {
    "mae_subgradient": regression,
    "newton_step": classification,
    "gaussian_kernel": vectors,
    "rating_cost": ratings,
    "min_max": matrix,
    "confusion": labels,
    "r_squared": fits,
    "convolve": images,
    "rnn_states": sequence,
    "discounted": episode,
    "cosine_similarity": matrix,
    "fill_gaps": gaps,
}
exercises = [Exercise(name, points=10) for name in DRAWS]
for exercise in exercises:
    exercise.check(DRAWS[exercise.name], trials=6)

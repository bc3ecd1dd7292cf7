import numpy as np

from grader import draw

from .public import (
    entries,
    hypotheses,
    identity,
    inner,
    inverse,
    inverse_or_error,
    invertible,
    mostly_negative,
    norm,
    times_matrix,
    times_vector,
    with_numpys_infinity,
)


def whole(rng, *shape):
    return (3 * entries(rng, *shape)).astype(int)


@inner.check(trials=4, weight=2)
def any_length(rng, trial):
    """Works for vectors of any length."""
    (n,) = draw.sizes(rng, [(4, 20), (1, 1), (110, 150)][trial % 3])
    u = whole(rng, n) if trial == 3 else entries(rng, n)
    # A long sum that cancels to nearly zero would keep few digits in float32.
    return u, entries(rng, n) + u * (trial % 3 == 2)


@times_vector.check(trials=4, weight=3)
def any_matrix(rng, trial):
    """Works for tall, wide and square matrices, and for a single row."""
    short, long = draw.sizes(rng, (2, 5), (6, 14))
    m, n = [(long, short), (short, long), (short, short), (1, long)][trial % 4]
    return entries(rng, m, n), entries(rng, n)


@times_vector.check(trials=2)
def whole_times_fractions(rng, trial):
    """Keeps the fractions when A or x holds whole numbers."""
    m, n = draw.sizes(rng, (2, 5), (3, 6))
    left, right = (entries, whole) if trial % 2 else (whole, entries)
    return left(rng, m, n), right(rng, n)


@times_matrix.check(trials=4, weight=3)
def any_shapes(rng, trial):
    """Works for any shapes that fit, square ones too."""
    a, b, c = draw.sizes(rng, (2, 3), (4, 5), (6, 8))
    m, n, k = [(c, b, a), (a, c, b), (b, b, b), (a, 1, c)][trial % 4]
    return entries(rng, m, n), entries(rng, n, k)


@times_matrix.check(trials=2)
def whole_matrix(rng, trial):
    """Keeps the fractions when A or B holds whole numbers."""
    m, n, k = draw.sizes(rng, (2, 4), (3, 5), (2, 5))
    left, right = (entries, whole) if trial % 2 else (whole, entries)
    return left(rng, m, n), right(rng, n, k)


@identity.check(trials=2, weight=2)
def any_identity(rng, trial):
    """Works for any size, 1 too."""
    return draw.sizes(rng, (1, 1) if trial % 2 else (7, 15))


@inverse.check(trials=2, weight=3)
def any_entries(rng):
    """Inverts a matrix of any numbers."""
    return (invertible(rng, 1) * rng.uniform(0.95, 1.05, size=(2, 2)),)


@inverse.check(weight=2)
def awkward_but_invertible(rng, trial):
    """Inverts when the determinant is negative or small, or an entry is zero."""
    A = invertible(rng, -1).astype(float)
    if trial % 3 == 1:
        A *= np.sqrt(rng.uniform(0.0011, 0.002) / -np.linalg.det(A))
    if trial % 3 == 2:
        A[0, 0] = 0
    return (A,)


@inverse.check(trials=1)
def whole_entries(rng):
    """Keeps the fractions when A holds whole numbers."""
    return (invertible(rng, 1),)


@inverse.check(trials=4, weight=2, script=inverse_or_error)
def any_singular(rng, trial):
    """Raises ValueError for every singular matrix, and for no other."""
    A = invertible(rng, 1).astype(float)
    # Scaling by a power of two is exact, so every method finds a determinant of exactly 0.
    return ([np.column_stack([A[0], -A[0] / 2]), A, A * [0, 1], A * 0][trial % 4],)


@norm.check(trials=5, weight=4)
def any_power(rng, trial):
    """Works for any finite p, whole or not."""
    if trial == 4:
        return whole(rng, *draw.sizes(rng, (3, 8))), 1.5
    p = [rng.choice([3, 5]), rng.uniform(1.2, 1.8), 2, 1][trial % 4]
    return mostly_negative(rng, (4, 40)), p


@norm.check(trials=2, weight=2, script=with_numpys_infinity)
def largest_size(rng, trial):
    """Gives the infinity norm, whatever the sign of the largest entry."""
    return mostly_negative(rng, (4, 40)) * (-1) ** trial, np.inf


@norm.check(trials=2)
def zero_vector(rng, trial):
    """Works when some or all of the entries are zero."""
    x = mostly_negative(rng, (3, 6))
    return (0 * x, 2) if trial % 2 else (np.append(x, 0), 3)


@hypotheses.check(weight=3)
def any_hypotheses(rng, trial):
    """Works for any number of examples, features and hypotheses."""
    a, b, c = draw.sizes(rng, (2, 3), (4, 6), (8, 12))
    m, n, k = [(c, b, a), (a, b, b + 1), (c, a, 1)][trial % 3]
    return entries(rng, m, n), entries(rng, k, n + 1)


@hypotheses.check(trials=2)
def whole_features(rng, trial):
    """Keeps the fractions when X or thetas holds whole numbers."""
    m, n, k = draw.sizes(rng, (4, 7), (2, 3), (2, 5))
    left, right = (entries, whole) if trial % 2 else (whole, entries)
    return left(rng, m, n), right(rng, k, n + 1)

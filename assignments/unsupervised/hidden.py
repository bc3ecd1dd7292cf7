import numpy as np

from grader import draw

from .public import (
    assign,
    best,
    correlated,
    in_a_line,
    inertia,
    k_means,
    kurtosis,
    labelled,
    mixture,
    move,
    scattered,
    spread_out,
    unmix,
    whiten,
    with_traps,
)


@assign.check(weight=3)
def any_size(rng, trial):
    """Works for any number of rows, features and centres, however far apart."""
    X, centres = scattered(rng, (60, 150), (1, 1) if trial % 3 == 1 else (3, 6), (4, 8))
    return (X * 1e4, centres * 1e4) if trial % 3 == 2 else (X, centres)


@assign.check(trials=1)
def ties(rng):
    """Gives a tie to the centre with the lowest index."""
    X = np.array([[1.0, 0], [3, 1], [2, 3], [2, -1]])
    shift = rng.integers(-5, 6, size=2)
    return rng.permutation(X) + shift, np.array([[0.0, 0], [2, 0], [4, 2]]) + shift


@move.check(weight=4)
def any_clusters(rng, trial):
    """Works for any number of rows, features and centres."""
    return labelled(rng, (7, 8) if trial % 3 == 1 else (10, 60), (2, 6), (4, 6))


@move.check(trials=1)
def empty_clusters(rng):
    """Leaves a centre that has no rows where it is."""
    X, labels, centres = labelled(rng, (5, 12), (2, 3), (2, 4))
    idle = rng.normal(size=(2, X.shape[1]))
    return X, labels + 1, np.vstack([idle[0], centres, idle[1]])


@move.check(trials=1)
def whole_numbers(rng):
    """Keeps the fractions when the rows and the centres are whole numbers."""
    X = 2 * rng.integers(-4, 5, size=(6, 2))
    X[0] += 1
    return X, rng.permutation(6) % 3, rng.integers(-4, 5, size=(3, 2))


@inertia.check(trials=2, weight=2)
def any_distances(rng):
    """Works for any number of rows, features and centres."""
    return labelled(rng, (10, 60), (2, 6), (3, 6))


@k_means.check(trials=2, weight=3)
def any_cloud(rng):
    """Works for any number of features and centres."""
    return in_a_line(rng, (15, 25), (2, 5), (2, 4))


@k_means.check(trials=1, weight=1.1)
def many_rounds(rng):
    """Keeps going for as many rounds as it takes."""
    return in_a_line(rng, (120, 140), (2, 2), (5, 5))


@k_means.check(trials=1, weight=0.25)
def idle_centre(rng):
    """Leaves a centre that never gets a row where it is."""
    X, centres = in_a_line(rng, (8, 12), (2, 3), (2, 3))
    return X, np.insert(centres, 1, rng.uniform(-60, -40, size=X.shape[1]), axis=0)


@best.check(weight=2)
def best_anywhere(rng, trial):
    """Finds the best run, wherever its start is in the list."""
    k, order = [(4, "--+-"), (3, "+-"), (3, "-+")][trial % 3]
    return with_traps(rng, k, int(rng.integers(12, 30)), order)


@whiten.check(weight=2)
def any_columns(rng):
    """Works for any number of rows and columns."""
    return correlated(rng, (8, 80), (3, 5))


@kurtosis.check(trials=2, weight=2)
def any_signals(rng):
    """Works for columns with any means and variances."""
    m, n = draw.sizes(rng, (10, 80), (2, 6))
    S = spread_out(rng.normal(size=(m, n)) ** 3 * rng.uniform(0.5, 3, size=n))
    return (S + rng.normal(0, 3, size=n),)


@unmix.check(trials=2, weight=1.5)
def flat_signals(rng, trial):
    """Separates two signals of negative kurtosis, however they were mixed."""
    return mixture(rng, ["saw", "sine"], turn=90 * trial)


@unmix.check(trials=2)
def spiky_signals(rng, trial):
    """Separates a signal of positive kurtosis from one of either sign."""
    return mixture(rng, ["spikes", "sine" if trial % 2 else "spikes"])

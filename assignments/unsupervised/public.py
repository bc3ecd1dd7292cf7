from functools import partial

import numpy as np

import grader
from grader import Assignment, Case, draw

assignment = Assignment(order=12, forbid=["sklearn", "scipy.cluster", "scipy.stats"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=5e-6, atol=5e-6)

assign = Exercise("assign_clusters", points=12)
move = Exercise("move_centres", points=12)
inertia = Exercise("inertia", points=6)
k_means = Exercise("k_means", points=18, builds_on=["inertia"])
best = Exercise("best_clustering", points=12)
whiten = Exercise("whiten", points=14)
kurtosis = Exercise("kurtosis", points=6)
unmix = Exercise("unmix", points=20)


def scattered(rng, rows, features, clusters):
    """Rows, and centres of which each has a row close by."""
    m, n, k = draw.sizes(rng, rows, features, clusters)
    X = rng.normal(1, 3, size=(m, n))
    return X, X[rng.permutation(m)[:k]] + rng.normal(0, 0.01, size=(k, n)).round(3)


def labelled(rng, rows, features, clusters):
    """Every cluster has a row, and the labels are not those of the nearest centres."""
    X, centres = scattered(rng, rows, features, clusters)
    return X, rng.permutation(len(X)) % len(centres), rng.normal(1, 3, size=centres.shape)


def in_a_line(rng, rows, features, clusters):
    """The centres start at one end of a long cloud, so they need several rounds to spread."""
    m, n, k = draw.sizes(rng, rows, features, clusters)
    X = rng.normal(0, 0.1, size=(m, n))
    X[:, 0] += np.arange(m)
    return rng.permutation(X), rng.permutation(X[:k])


def with_traps(rng, k, rows, order):
    """k groups, and starts that find them ("+") or get stuck with two centres in one ("-").

    A good start looks worse than a bad one until k-means has run: it lies further from the rows,
    and cuts the first two groups in the wrong place.
    """
    homes = np.column_stack([[0, 10, 50, 90][:k], rng.normal(size=k)])
    groups = np.r_[np.arange(k), np.arange(k), rng.integers(k, size=rows - 2 * k)]
    X = homes[groups] + rng.uniform(-1, 1, size=(rows, 2))
    X[[1, k + 1], 0] = 9, 11
    good = homes + np.array([0, 30])
    good[:2] = [[5, 30], [15, 30]]
    bad = np.array([homes[:2].mean(axis=0), *homes[2:-1], X[k - 1], X[2 * k - 1]])
    starts = [rng.permutation(good if sign == "+" else bad) for sign in order]
    return rng.permutation(X), starts


@best.judge
def same_groups(got, case):
    expected, k = case.expected, len(case.args[1][0])
    if not np.isin(got, range(k)).all():
        return "Each label must be a whole number from 0 to k − 1."
    pairs = set(zip(got, expected, strict=True))
    same = len(pairs) == len(set(got)) == len(set(expected))
    return same or (
        "The rows are not grouped as in the run that ends with the lowest inertia. Do you measure "
        "each run to its final centres, and keep the lowest?"
    )


def spread_out(S):
    """No column is so narrow that an epsilon beside its variance would matter."""
    return S * np.ceil(4 / S.std(axis=0))


def rotation(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def correlated(rng, rows, features):
    """Off centre, of unequal spread, and far from flat in any direction."""
    m, n = draw.sizes(rng, rows, features)
    basis, _ = np.linalg.qr(np.column_stack([np.ones(m), rng.normal(size=(m, n))]))
    mixing = np.triu(rng.uniform(0.6, 1.2, size=(n, n))) + np.diag(rng.uniform(1, 2, size=n))
    return ((basis[:, 1:] @ mixing * np.sqrt(m) + rng.uniform(1, 4, size=n)).round(2),)


@whiten.judge
def is_white(got, case):
    (X,) = case.args
    m, n = X.shape
    if abs(got).max() > 1e100 or not np.allclose(got.mean(axis=0), 0, atol=1e-3):
        return "A column does not have a mean of 0. Centre each column on its own mean."
    inputs = np.column_stack([np.ones(m), X])
    if not np.allclose(inputs @ np.linalg.lstsq(inputs, got, rcond=None)[0], got, atol=1e-3):
        return "The result is not the centred X times one matrix."
    if not np.allclose(np.corrcoef(got.T), np.eye(n), atol=1e-3):
        return "The columns are still correlated. Look at the directions that you turn the data to."
    scaled = any(np.allclose(got.var(axis=0, ddof=ddof), 1, atol=2e-3) for ddof in (0, 1))
    return scaled or "The columns are uncorrelated, but their variances are not 1."


def signal(rng, kind, period, m):
    """A flat signal has a kurtosis near -1.4, and a spiky one above 1."""
    phase = (np.arange(m) + rng.integers(period)) % period / period
    wave = np.sin(2 * np.pi * phase)
    shape = {"sine": wave, "saw": phase, "spikes": np.cos(np.pi * phase) ** 60 + wave / 10}[kind]
    return (shape - shape.mean()) / shape.std()


def mixture(rng, kinds, turn=0):
    """Two periods with no common factor meet in every phase, so the signals are independent.

    No usual way of whitening comes within 15 degrees of separating them.
    """
    periods = rng.permutation([9, 11, 13])[:2]
    m = periods.prod()
    sources = np.column_stack([signal(rng, *one, m) for one in zip(kinds, periods, strict=True)])
    stretch = np.diag([rng.uniform(2.5, 3.5), 1])
    mixing = rotation(turn + rng.uniform(22, 32)) @ stretch @ rotation(rng.uniform(28, 38))
    return Case((sources @ mixing + rng.uniform(1, 4, size=2)).round(4), truth=sources)


@unmix.judge
def same_signals(got, case):
    correlations = abs(np.nan_to_num(np.corrcoef(got.T, case.truth.T)))
    found = correlations[:2, 2:] >= 0.995
    if found.any(axis=0).all():
        return True
    if found.any(axis=1).all():
        return "Both columns hold the same signal. The other one is missing."
    if found.any():
        return "One signal is found, but the other column is still a mixture."
    if correlations[:2, 2:].max(axis=0).min() > 0.97:
        return "The signals are nearly separate, but some of each is left in the other."
    if correlations[0, 1] < 0.01:
        return "The columns are uncorrelated but still mixed. Look at how you choose the angle."
    return "The columns are still mixed, and even correlated. Are you turning the whitened data?"


@assign.check(trials=2)
def nearest_centres(rng, trial):
    """Gives each row the index of its nearest centre."""
    if trial % 2:
        return scattered(rng, (50, 80), (3, 3), (4, 6))
    return scattered(rng, (5, 9), (2, 3), (3, 4))


@move.check(trials=2)
def a_few_clusters(rng):
    """Moves each centre to the mean of its rows."""
    return labelled(rng, (5, 9), (2, 3), (3, 4))


@inertia.check(trials=2)
def a_few_distances(rng):
    """Adds up the squared distances."""
    return labelled(rng, (4, 9), (2, 3), (2, 4))


@k_means.check(trials=1)
def a_short_line(rng):
    """Runs until no label changes."""
    return in_a_line(rng, (8, 12), (1, 2), (2, 3))


@best.check(trials=2)
def a_few_starts(rng, trial):
    """Picks the best of a few runs."""
    return with_traps(rng, 3, int(rng.integers(6, 12)), "+-" if trial % 2 else "-+")


@whiten.check(trials=2)
def a_few_columns(rng, trial):
    """Centres the columns, and leaves them uncorrelated with variance 1."""
    return correlated(rng, (5, 12), (3, 3) if trial % 2 else (2, 2))


@kurtosis.check(trials=2)
def a_few_signals(rng):
    """Gives the excess kurtosis of each column."""
    return (spread_out(rng.normal(1, 2, size=draw.sizes(rng, (5, 9), (2, 4)))),)


@unmix.check(trials=2)
def two_signals(rng, trial):
    """Separates two signals of negative kurtosis, and two of positive."""
    return mixture(rng, ["spikes", "spikes"] if trial % 2 else ["sine", "saw"])

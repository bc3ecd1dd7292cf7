from grader import draw

from .public import (
    FAMILIES,
    counts,
    deviance,
    etas,
    fit,
    gradient,
    likelihood,
    link,
    means,
    partition,
    problem,
    response,
    sample,
)


def table(rng):
    return draw.sizes(rng, (2, 5), (3, 6))


def enlarged(rng, family, values, families):
    """Where no exponential is taken, an ordinary value lies beyond the usual clips."""
    return family, rng.uniform(60, 95) if family in families else float(values[0])


@link.check(trials=1)
def poisson_link(rng):
    """Is right for a table of Poisson means."""
    return means(rng, "poisson", table(rng))


@link.check(trials=1)
def bernoulli_link(rng):
    """Is right for a table of Bernoulli means."""
    return means(rng, "bernoulli", table(rng))


@link.check(weight=0.5)
def one_mean(rng, trial):
    """Works on a single number, small or large, in each family."""
    return enlarged(rng, *means(rng, FAMILIES[trial % 3], 1), ("gaussian", "poisson"))


@response.check(trials=1)
@partition.check(trials=1)
def poisson_table(rng):
    """Is right for a table of values in the Poisson family."""
    return etas(rng, "poisson", table(rng))


@response.check(trials=1)
@partition.check(trials=1)
def bernoulli_table(rng):
    """Is right for a table of values in the Bernoulli family."""
    return etas(rng, "bernoulli", table(rng))


@response.check(weight=0.5)
@partition.check(weight=0.5)
def one_value(rng, trial):
    """Works on a single number, small or large, in each family."""
    return enlarged(rng, *etas(rng, FAMILIES[trial % 3], 1), ("gaussian",))


@likelihood.check(trials=1)
@gradient.check(trials=1)
def poisson_data(rng):
    """Is right for counts, with several features."""
    return problem(rng, "poisson", (8, 40), (3, 5))


@likelihood.check(trials=1)
@gradient.check(trials=1)
def bernoulli_data(rng):
    """Is right for labels of 0 and 1, with many rows."""
    return problem(rng, "bernoulli", (110, 200), (3, 5))


@likelihood.check(trials=1)
@gradient.check(trials=1)
def gaussian_data(rng):
    """Is right for Gaussian data, with more features than rows."""
    return problem(rng, "gaussian", (3, 4), (5, 7))


@fit.check(trials=2)
def poisson_fit(rng, trial):
    """Fits counts, with several features."""
    return sample(rng, "poisson", (40, 60), (3, 3), rare=trial % 2 == 1)


@fit.check(trials=1)
def bernoulli_fit(rng):
    """Fits labels of 0 and 1, with several features."""
    return sample(rng, "bernoulli", (40, 60), (3, 3))


@fit.check(trials=1, weight=0.5)
def gaussian_fit(rng):
    """Fits Gaussian data, with several features."""
    return sample(rng, "gaussian", (40, 60), (3, 3))


@deviance.check(trials=1, weight=2)
def many_counts(rng):
    """Works for any number of counts."""
    return counts(rng, (7, 150))


@deviance.check(trials=2)
def many_zeros(rng, trial):
    """Is right when several counts are zero, or all of them."""
    y, mu = counts(rng, (5, 30))
    y[:: 1 if trial % 2 else 2] = 0
    return y, mu


@deviance.check(trials=1, weight=0.5)
def integer_counts(rng):
    """Keeps the fractions when the counts are stored as integers."""
    y, mu = counts(rng, (5, 30))
    return y.astype(int), mu

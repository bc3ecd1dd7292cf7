import math
from collections import Counter

import numpy as np

from . import solution
from .public import (
    categorical,
    cross_entropy,
    entropy,
    expectation,
    gaussian,
    likelihood,
    moments,
    monte_carlo,
    variance,
)

STOPS_AT_ZERO = "The outcomes after a probability of 0 are lost. Skip that one, and go on."

ZERO_TIMES_INFINITY = "A probability of 0 turns the result into NaN. Leave such outcomes out."


expectation.hint(
    "Multiply each value by its own probability. The probabilities already add up to 1, so "
    "nothing is divided."
)
expectation.mistake(
    "The probabilities are ignored. Weight each value by its own.",
    edit=("np.sum(p * values)", "np.mean(values)"),
)


@expectation.variant
def with_a_loop(values, p):
    return sum(values[i] * p[i] for i in range(len(p)))


@expectation.variant
def with_average(values, p):
    return np.average(values, weights=p)


variance.hint("It is the expectation of something else. Of what?")
variance.mistake(
    "Distances are measured from the plain mean. Use the expected value.",
    edit=("expectation(values, p))", "values.mean())"),
)
variance.mistake(
    "This is the expected square. Subtract the mean first.", edit=(" - expectation(values, p)", "")
)


@variance.variant
def from_two_moments(values, p):
    return np.dot(values**2, p) - np.dot(values, p) ** 2


@variance.variant
def from_all_pairs(values, p):
    return p @ np.subtract.outer(values, values) ** 2 @ p / 2


moments.hint("Cut the interval into about 1000 pieces, and compute the midpoint of each.")
moments.hint(
    "A piece's probability is its width times the density at its midpoint. Then your first two "
    "functions do the rest."
)


@moments.mistake("The mean is right, but the second value is the standard deviation.")
def deviation_returned(density, low, high):
    mean, var = solution.density_moments(density, low, high)
    return mean, math.sqrt(var)


@moments.mistake("The mean is right, but the second value is the expected square, not the spread.")
def square_returned(density, low, high):
    mean, var = solution.density_moments(density, low, high)
    return mean, var + mean**2


@moments.mistake(cause="broken_rule")
def heights_for_probabilities(density, low, high):
    x = np.linspace(low, high, 1000)
    return solution.expectation(x, density(x)), solution.variance(x, density(x))


@moments.mistake("The pieces start at 0. They should run from `low` to `high`.")
def strips_from_zero(density, low, high):
    return solution.density_moments(density, 0, high - low)


@moments.variant
def by_gaussian_quadrature(density, low, high):
    nodes, weights = np.polynomial.legendre.leggauss(8)
    x = low + (nodes + 1) * (high - low) / 2
    p = weights * (high - low) / 2 * density(x)
    return [p @ x, p @ x**2 - (p @ x) ** 2]


@moments.variant
def from_left_edges(density, low, high):
    x, width = np.linspace(low, high, 1000, endpoint=False, retstep=True)
    p = density(x) * width
    return p @ x, p @ x**2 - (p @ x) ** 2


@moments.variant
def with_scaled_heights(density, low, high):
    x = np.linspace(low, high, 4000)
    mean = np.average(x, weights=density(x))
    return mean, np.average((x - mean) ** 2, weights=density(x))


# These can draw their points in many ways, so the judges' own sentences name them.


monte_carlo.hint(
    "Draw all `n` points with one call of the `rng` that is passed, and call `f` on them."
)
monte_carlo.hint("The mean of the heights is not yet an area.")


@monte_carlo.mistake(cause="broken_rule")
def half_the_points(f, low, high, n, rng):
    return solution.monte_carlo(f, low, high, n // 2, rng)


@monte_carlo.mistake(cause="broken_rule")
def one_point_repeated(f, low, high, n, rng):
    return (high - low) * np.mean(f(np.full(n, rng.uniform(low, high))))


@monte_carlo.mistake("The points are evenly spaced. Monte Carlo draws them at random from `rng`.")
def a_grid(f, low, high, n, rng):
    return (high - low) * np.mean(f(np.linspace(low, high, n)))


@monte_carlo.mistake(cause="broken_rule")
def own_fixed_seed(f, low, high, n, rng):
    return solution.monte_carlo(f, low, high, n, np.random.default_rng(0))


@monte_carlo.mistake("This is the mean height of `f`. An area also needs the interval's length.")
def length_left_out(f, low, high, n, rng):
    return np.mean(f(rng.uniform(low, high, size=n)))


@monte_carlo.mistake("The points are spread over a length of `high`, so they miss the interval.")
def stretched_by_high(f, low, high, n, rng):
    return (high - low) * np.mean(f(low + high * rng.random(n)))


@monte_carlo.variant
def point_by_point(f, low, high, n, rng):
    return sum(f(x) for x in rng.uniform(low, high, size=n).tolist()) * (high - low) / n


@monte_carlo.variant
def from_the_other_end(f, low, high, n, rng):
    return f(high - (high - low) * rng.random((n, 1))).mean(axis=0) * (high - low)


entropy.hint(
    "A probability of 0 adds nothing, but `0 * np.log2(0)` is NaN. Leave those entries out with a "
    "mask."
)


@entropy.mistake(ZERO_TIMES_INFINITY)
def log_of_zero(p):
    return -np.sum(p * np.log2(p))


@entropy.mistake(STOPS_AT_ZERO)
def stops_at_a_zero(p):
    return solution.entropy(p * np.cumprod(p > 0))


@entropy.variant
def with_an_epsilon(p):
    return -np.dot(p, np.log2(p + 1e-12))


@entropy.variant
def surprise_by_surprise(p):
    return sum(chance * math.log(1 / chance, 2) for chance in p if chance)


cross_entropy.hint("Make the mask from `p`, and apply the same mask to both arrays.")


@cross_entropy.mistake("This is only the extra cost, the KL divergence. The entropy is missing.")
def divergence(p, q):
    return solution.cross_entropy(p, q) - solution.entropy(p)


@cross_entropy.mistake(ZERO_TIMES_INFINITY)
def zero_log_zero(p, q):
    return -np.sum(p * np.log2(q))


@cross_entropy.mistake(STOPS_AT_ZERO)
def ends_at_a_zero(p, q):
    return solution.cross_entropy(p * np.cumprod(p > 0), q)


@cross_entropy.variant
def with_clipping(p, q):
    return -p @ np.log(np.clip(q, 1e-12, 1)) / np.log(2)


@cross_entropy.variant
def ignoring_nan(p, q):
    return -np.nansum(p * np.log2(q))


def densities(x, mean, var):
    return np.exp(-((x - mean) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)


likelihood.hint("Use the formula with the sum. A product of densities would round to 0.")
likelihood.hint("`var` is already σ². The term with the logarithm counts once for each value.")
likelihood.mistake("The constant with 2π in it is left out.", edit=("2 * np.pi * var", "var"))
likelihood.mistake(
    "The squared distances are multiplied by `var`. Look at your parentheses.",
    edit=("/ var", "* var"),
)


@likelihood.mistake("The term with the logarithm is counted once. Each value brings its own.")
def constant_once(x, mean, var):
    return -(np.log(2 * np.pi * var) + np.sum((x - mean) ** 2) / var) / 2


@likelihood.mistake("A product of many densities underflows to 0. Add their logarithms instead.")
def log_of_the_product(x, mean, var):
    return np.log(np.prod(densities(x, mean, var)))


@likelihood.variant
def from_the_densities(x, mean, var):
    return np.log(densities(x, mean, var)).sum()


@likelihood.variant
def from_the_deviation(x, mean, var):
    z = (x - mean) / math.sqrt(var)
    return -len(x) * (math.log(math.tau) / 2 + math.log(math.sqrt(var))) - z @ z / 2


gaussian.hint("Maximum likelihood divides by m, not by m − 1.")
gaussian.mistake(
    "The mean is right, but it is not subtracted before squaring.", edit=("(x - mean) ** 2", "x**2")
)


@gaussian.mistake(cause="argument_changed")
def centres_in_place(x):
    x = np.asarray(x, float)
    mean = x.mean()
    x -= mean
    return mean, np.mean(x**2)


@gaussian.variant
def with_numpy(x):
    return np.array([x.mean(), x.var()])


@gaussian.variant
def from_sums(x):
    mean = sum(x) / len(x)
    return mean, x @ x / len(x) - mean**2


categorical.hint(
    "Count how often each of 0 to k − 1 occurs. An outcome that never occurs still needs its entry."
)
categorical.mistake(
    "The result ends at the largest outcome seen. It needs k entries.", edit=(", minlength=k", "")
)


@categorical.mistake("Outcomes that never occur are dropped. Each of the k needs its entry.")
def only_those_seen(outcomes, k):
    return np.unique(outcomes, return_counts=True)[1] / len(outcomes)


@categorical.variant
def with_a_counter(outcomes, k):
    seen = Counter(outcomes.tolist())
    return [seen[outcome] / len(outcomes) for outcome in range(k)]


@categorical.variant
def from_indicators(outcomes, k):
    return np.eye(k)[outcomes].mean(axis=0)


ONE_STRIP = "Moving by one strip in a thousand stays well inside the stated 1%."

equivalent = {
    "midpoints = low + width * ((np.arange(_STRIPS) - 0.5))": ONE_STRIP,
    "midpoints = low + width * (np.arange(_STRIPS) + 1.5)": ONE_STRIP,
}

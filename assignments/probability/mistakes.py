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

DEVIATION = "This is the standard deviation. The variance is its square."
NATS = "The result is in nats. Bits need the logarithm to base 2."
NO_MINUS = "The result is negative. Logarithms of probabilities need a minus in front."
STOPS_AT_ZERO = "The outcomes after a probability of 0 are lost. Skip that one, and go on."
ZERO_TIMES_INFINITY = "A probability of 0 turns the result into NaN. Leave such outcomes out."


@expectation.mistake("The probabilities are ignored. Likelier values should count for more.")
def plain_mean(values, p):
    return np.mean(values)


@expectation.mistake("The sum is divided by the number of values. The weights already add up to 1.")
def divided_again(values, p):
    return np.mean(values * p)


@expectation.mistake("The positions 0, 1, 2, ... are averaged. Use the entries of `values`.")
def positions_for_values(values, p):
    return np.arange(len(p)) @ p


@expectation.mistake(cause="missing_reduction")
def never_summed(values, p):
    return values * p


@expectation.mistake(
    "The two arrays are summed before the multiplication. Pair them entry by entry."
)
def product_of_sums(values, p):
    return values.sum() * p.sum()


@expectation.variant
def with_a_loop(values, p):
    return sum(values[i] * p[i] for i in range(len(p)))


@expectation.variant
def with_average(values, p):
    return np.average(values, weights=p)


@variance.mistake("The probabilities are ignored. Likelier values should count for more.")
def plain_variance(values, p):
    return np.var(values)


@variance.mistake("Distances are measured from the plain mean. Use the expected value.")
def about_the_plain_mean(values, p):
    return p @ (values - values.mean()) ** 2


@variance.mistake("The centre is right, but the squared distances are not weighted by p.")
def squares_not_weighted(values, p):
    return np.mean((values - p @ values) ** 2)


@variance.mistake("This is the expected square. The variance is measured from the mean.")
def second_moment(values, p):
    return p @ values**2


@variance.mistake("The mean is taken off the expected square without being squared itself.")
def mean_not_squared(values, p):
    return p @ values**2 - p @ values


@variance.mistake("The probabilities are squared too. Square only the distances.")
def probabilities_squared(values, p):
    return np.sum((p * (values - p @ values)) ** 2)


@variance.mistake(DEVIATION)
def standard_deviation(values, p):
    return math.sqrt(solution.variance(values, p))


@variance.mistake("The sum is divided by the number of values. The weights already add up to 1.")
def variance_divided_again(values, p):
    return solution.variance(values, p) / len(p)


@variance.mistake("The sizes of the distances are averaged. The variance averages their squares.")
def distances_not_squared(values, p):
    return p @ np.abs(values - p @ values)


@variance.mistake("The values are multiplied by p before the mean is taken off. Weight them last.")
def weighted_too_soon(values, p):
    return np.sum((p * values - p @ values) ** 2)


@variance.mistake("Only the mean is squared. Put brackets round the whole distance.")
def only_the_mean_squared(values, p):
    return p @ (values - (p @ values) ** 2)


@variance.variant
def from_two_moments(values, p):
    return np.dot(values**2, p) - np.dot(values, p) ** 2


@variance.variant
def from_all_pairs(values, p):
    return p @ np.subtract.outer(values, values) ** 2 @ p / 2


@moments.mistake("The mean is right, but the second value is the standard deviation.")
def deviation_returned(density, low, high):
    mean, var = solution.density_moments(density, low, high)
    return mean, math.sqrt(var)


@moments.mistake("The mean is right, but the second value is the expected square, not the spread.")
def square_returned(density, low, high):
    mean, var = solution.density_moments(density, low, high)
    return mean, var + mean**2


@moments.mistake("The density is ignored: these are the results for a flat one.")
def flat_density(density, low, high):
    return (low + high) / 2, (high - low) ** 2 / 12


@moments.mistake("The length of the interval is missing from the width of a piece.")
def strips_of_a_unit_interval(density, low, high):
    x = np.linspace(low, high, 1000)
    mean = np.mean(x * density(x))
    return mean, np.mean((x - mean) ** 2 * density(x))


@moments.mistake("These describe the density's heights. The variable is x, weighted by the height.")
def moments_of_the_heights(density, low, high):
    heights = density(np.linspace(low, high, 1000))
    return heights.mean(), heights.var()


@moments.mistake(cause="broken_rule")
def heights_for_probabilities(density, low, high):
    x = np.linspace(low, high, 1000)
    return solution.expectation(x, density(x)), solution.variance(x, density(x))


@moments.mistake(cause="swapped_returns")
def variance_first(density, low, high):
    return solution.density_moments(density, low, high)[::-1]


@moments.mistake("The pieces start at 0. They should run from `low` to `high`.")
def strips_from_zero(density, low, high):
    return solution.density_moments(density, 0, high - low)


@moments.mistake(
    "The mean is right, but the variance is measured with no weights from the density."
)
def spread_not_weighted(density, low, high):
    mean, _ = solution.density_moments(density, low, high)
    return mean, np.mean((np.linspace(low, high, 1000) - mean) ** 2)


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


@monte_carlo.mistake(cause="broken_rule")
def half_the_points(f, low, high, n, rng):
    return solution.monte_carlo(f, low, high, n // 2, rng)


@monte_carlo.mistake(cause="broken_rule")
def fixed_number_of_points(f, low, high, n, rng):
    return solution.monte_carlo(f, low, high, 1000, rng)


@monte_carlo.mistake(cause="broken_rule")
def one_point_repeated(f, low, high, n, rng):
    return (high - low) * np.mean(f(np.full(n, rng.uniform(low, high))))


@monte_carlo.mistake(cause="broken_rule")
def whole_numbers_only(f, low, high, n, rng):
    return (high - low) * np.mean(f(rng.integers(math.floor(low), math.ceil(high), size=n)))


@monte_carlo.mistake(cause="broken_rule")
def half_the_heights(f, low, high, n, rng):
    return (high - low) * np.mean(f(rng.uniform(low, high, size=n))[::2])


@monte_carlo.mistake("The sum of the heights is divided by n − 1, so it is too large on average.")
def divided_by_one_less(f, low, high, n, rng):
    return (high - low) * np.sum(f(rng.uniform(low, high, size=n))) / (n - 1)


@monte_carlo.mistake("The points are evenly spaced. Monte Carlo draws them at random from `rng`.")
def a_grid(f, low, high, n, rng):
    return (high - low) * np.mean(f(np.linspace(low, high, n)))


@monte_carlo.mistake(cause="broken_rule")
def own_fixed_seed(f, low, high, n, rng):
    return solution.monte_carlo(f, low, high, n, np.random.default_rng(0))


@monte_carlo.mistake(cause="broken_rule")
def own_generator(f, low, high, n, rng):
    return solution.monte_carlo(f, low, high, n, np.random.default_rng())


@monte_carlo.mistake("This is the mean height of `f`. An area also needs the interval's length.")
def length_left_out(f, low, high, n, rng):
    return np.mean(f(rng.uniform(low, high, size=n)))


@monte_carlo.mistake("The heights are added up, so the result grows with n. Use their mean.")
def heights_summed(f, low, high, n, rng):
    return (high - low) * np.sum(f(rng.uniform(low, high, size=n)))


@monte_carlo.mistake("The points lie between 0 and 1. They should cover `low` to `high`.")
def unit_interval(f, low, high, n, rng):
    return (high - low) * np.mean(f(rng.random(n)))


@monte_carlo.mistake("The points start at 0. They should start at `low`.")
def points_not_shifted(f, low, high, n, rng):
    return (high - low) * np.mean(f((high - low) * rng.random(n)))


@monte_carlo.mistake("The points are spread over a length of `high`, so they miss the interval.")
def stretched_by_high(f, low, high, n, rng):
    return (high - low) * np.mean(f(low + high * rng.random(n)))


@monte_carlo.variant
def point_by_point(f, low, high, n, rng):
    return sum(f(x) for x in rng.uniform(low, high, size=n).tolist()) * (high - low) / n


@monte_carlo.variant
def from_the_other_end(f, low, high, n, rng):
    return f(high - (high - low) * rng.random((n, 1))).mean(axis=0) * (high - low)


@entropy.mistake(NATS)
def in_nats(p):
    return solution.entropy(p) * math.log(2)


@entropy.mistake(NO_MINUS)
def minus_left_out(p):
    return -solution.entropy(p)


@entropy.mistake("The surprises are added up unweighted. Each counts as often as it happens.")
def surprises_summed(p):
    return -np.sum(np.log2(p[p > 0]))


@entropy.mistake(ZERO_TIMES_INFINITY)
def log_of_zero(p):
    return -np.sum(p * np.log2(p))


@entropy.mistake("The terms are averaged. The probabilities already weight them: add them up.")
def terms_averaged(p):
    return solution.entropy(p) / len(p)


@entropy.mistake(STOPS_AT_ZERO)
def stops_at_a_zero(p):
    return solution.entropy(p * np.cumprod(p > 0))


@entropy.mistake("Rare outcomes are left out. Only a probability of exactly 0 adds nothing.")
def rare_outcomes_dropped(p):
    return solution.entropy(p[p > 1e-3])


@entropy.variant
def with_an_epsilon(p):
    return -np.dot(p, np.log2(p + 1e-12))


@entropy.variant
def surprise_by_surprise(p):
    return sum(chance * math.log(1 / chance, 2) for chance in p if chance)


@cross_entropy.mistake("p and q are swapped. The weights are p, and the logarithm is of q.")
def roles_swapped(p, q):
    return solution.cross_entropy(q, p)


@cross_entropy.mistake(NATS)
def natural_logarithm(p, q):
    return solution.cross_entropy(p, q) * math.log(2)


@cross_entropy.mistake(NO_MINUS)
def negative(p, q):
    return -solution.cross_entropy(p, q)


@cross_entropy.mistake("This is only the extra cost, the KL divergence. The entropy is missing.")
def divergence(p, q):
    return solution.cross_entropy(p, q) - solution.entropy(p)


@cross_entropy.mistake(ZERO_TIMES_INFINITY)
def zero_log_zero(p, q):
    return -np.sum(p * np.log2(q))


@cross_entropy.mistake(STOPS_AT_ZERO)
def ends_at_a_zero(p, q):
    return solution.cross_entropy(p * np.cumprod(p > 0), q)


@cross_entropy.mistake("The terms are averaged. p already weights them: add them up.")
def averaged_over_outcomes(p, q):
    return solution.cross_entropy(p, q) / len(p)


@cross_entropy.mistake("This is the entropy of p. The logarithm should be of q.")
def entropy_of_p(p, q):
    return solution.entropy(p)


@cross_entropy.mistake("This is the entropy of q. The weights should be p.")
def entropy_of_q(p, q):
    return solution.entropy(q)


@cross_entropy.mistake("Each outcome adds a term in 1 - p too, as for two classes. Leave that out.")
def with_complements(p, q):
    return solution.cross_entropy(p, q) + solution.cross_entropy(1 - p, 1 - q)


@cross_entropy.variant
def with_clipping(p, q):
    return -p @ np.log(np.clip(q, 1e-12, 1)) / np.log(2)


@cross_entropy.variant
def ignoring_nan(p, q):
    return -np.nansum(p * np.log2(q))


def densities(x, mean, var):
    return np.exp(-((x - mean) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)


@likelihood.mistake("`var` is used as the standard deviation. It is already the variance.")
def variance_squared(x, mean, var):
    return solution.gaussian_log_likelihood(x, mean, var**2)


@likelihood.mistake("The constant with 2π in it is left out.")
def no_constant(x, mean, var):
    return -np.sum(np.log(var) + (x - mean) ** 2 / var) / 2


@likelihood.mistake("The term with the logarithm is counted once. Each value brings its own.")
def constant_once(x, mean, var):
    return -(np.log(2 * np.pi * var) + np.sum((x - mean) ** 2) / var) / 2


@likelihood.mistake("The squared distances are multiplied by `var`. Look at the brackets.")
def times_the_variance(x, mean, var):
    return -np.sum(np.log(2 * np.pi * var) / 2 + (x - mean) ** 2 / 2 * var)


@likelihood.mistake("The term with the logarithm is doubled. The density has a square root there.")
def root_left_out(x, mean, var):
    return -np.sum(np.log(2 * np.pi * var) + (x - mean) ** 2 / (2 * var))


@likelihood.mistake("The densities are added before the logarithm. Add their logarithms.")
def log_of_the_sum(x, mean, var):
    return np.log(np.sum(densities(x, mean, var)))


@likelihood.mistake("A product of many densities rounds to 0. Add logarithms in its place.")
def log_of_the_product(x, mean, var):
    return np.log(np.prod(densities(x, mean, var)))


@likelihood.mistake(cause="factor")
def averaged(x, mean, var):
    return np.mean(np.log(densities(x, mean, var)))


@likelihood.mistake("The squared distances are divided by `var` alone. The divisor is twice that.")
def no_half_in_the_exponent(x, mean, var):
    return -np.sum(np.log(2 * np.pi * var) / 2 + (x - mean) ** 2 / var)


@likelihood.mistake("The square root covers only 2π. It should cover `var` too.")
def variance_outside_the_root(x, mean, var):
    return solution.gaussian_log_likelihood(x, mean, var) - len(x) * np.log(var) / 2


@likelihood.mistake("`var` is missing from the term with the logarithm.")
def variance_not_in_the_constant(x, mean, var):
    return solution.gaussian_log_likelihood(x, mean, var) + len(x) * np.log(var) / 2


@likelihood.mistake("The sample's own mean and variance are used. Use those that are passed.")
def own_fit(x, mean, var):
    return solution.gaussian_log_likelihood(x, x.mean(), x.var())


@likelihood.mistake("This is the likelihood itself. Return its logarithm.")
def no_logarithm(x, mean, var):
    return np.prod(densities(x, mean, var))


@likelihood.variant
def from_the_densities(x, mean, var):
    return np.log(densities(x, mean, var)).sum()


@likelihood.variant
def from_the_deviation(x, mean, var):
    z = (x - mean) / math.sqrt(var)
    return -len(x) * (math.log(math.tau) / 2 + math.log(math.sqrt(var))) - z @ z / 2


@gaussian.mistake("The variance is divided by m − 1. Maximum likelihood divides by m.")
def unbiased_variance(x):
    return x.mean(), x.var(ddof=1)


@gaussian.mistake("The mean is right, but the second value is the standard deviation.")
def deviation_for_variance(x):
    return x.mean(), x.std()


@gaussian.mistake(cause="argument_changed")
def centres_in_place(x):
    x = np.asarray(x, float)
    mean = x.mean()
    x -= mean
    return mean, np.mean(x**2)


@gaussian.mistake("The mean is right, but the squares are measured from zero and not from it.")
def squares_about_zero(x):
    return x.mean(), np.mean(x**2)


@gaussian.variant
def with_numpy(x):
    return np.array([x.mean(), x.var()])


@gaussian.variant
def from_sums(x):
    mean = sum(x) / len(x)
    return mean, x @ x / len(x) - mean**2


@categorical.mistake("These are counts. Probabilities add up to 1.")
def counts(outcomes, k):
    return np.bincount(outcomes, minlength=k)


@categorical.mistake("The counts are divided by k. Divide by the number of outcomes observed.")
def divided_by_k(outcomes, k):
    return np.bincount(outcomes, minlength=k) / k


@categorical.mistake("Outcomes that never occur are dropped. Each of the k needs its entry.")
def only_those_seen(outcomes, k):
    return np.unique(outcomes, return_counts=True)[1] / len(outcomes)


@categorical.mistake("The result ends at the largest outcome seen. It needs k entries.")
def k_ignored(outcomes, k):
    return np.bincount(outcomes) / len(outcomes)


@categorical.mistake("One is added to every count. Maximum likelihood uses no smoothing.")
def smoothed(outcomes, k):
    return (np.bincount(outcomes, minlength=k) + 1) / (len(outcomes) + k)


@categorical.mistake("Each outcome is counted once, however often it occurs. Count every repeat.")
def repeats_lost(outcomes, k):
    return np.isin(range(k), outcomes) / len(outcomes)


@categorical.mistake("Each count is one place too far left. The outcomes are numbered from 0.")
def outcomes_from_one(outcomes, k):
    return np.roll(solution.fit_categorical(outcomes, k), -1)


@categorical.mistake("The counts move left when an outcome never occurs. Each has its own place.")
def padded_at_the_end(outcomes, k):
    seen = only_those_seen(outcomes, k)
    return np.pad(seen, (0, k - len(seen)))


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

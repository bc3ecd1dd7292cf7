import math

import numpy as np

from . import solution
from .public import deviance, fit, gradient, likelihood, link, partition, response


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


CLIPPED = "Large Gaussian values are cut off. A clip that guards an exponential does not suit them."


@link.mistake("This goes from eta to the mean. Here the mean is given, so go the other way.")
def response_for_link(family, mean):
    return solution.mean_response(family, mean)


@link.mistake(
    "For Bernoulli, the odds are upside down. A mean above one half needs a positive eta."
)
def odds_upside_down(family, mean):
    return solution.natural_parameter(family, 1 - mean if family == "bernoulli" else mean)


@link.mistake("For Bernoulli, this is the logarithm of the mean. Take that of the odds.")
def log_probability(family, mean):
    return mean if family == "gaussian" else np.log(mean)


@link.mistake("For Bernoulli, these are the odds. Their logarithm is missing.")
def plain_odds(family, mean):
    return mean / (1 - mean) if family == "bernoulli" else solution.natural_parameter(family, mean)


@link.mistake("For Poisson, the mean comes back unchanged. Which eta gives that mean?")
def poisson_unlinked(family, mean):
    return mean if family == "poisson" else solution.natural_parameter(family, mean)


@link.mistake("The logarithms have base ten. Use the natural logarithm.")
def base_ten(family, mean):
    return mean if family == "gaussian" else solution.natural_parameter(family, mean) / np.log(10)


@link.mistake("For Poisson, this goes from eta to the mean. Go the other way.")
def poisson_response(family, mean):
    return np.exp(mean) if family == "poisson" else solution.natural_parameter(family, mean)


@link.mistake("For Bernoulli, this goes from eta to the mean. Go the other way.")
def bernoulli_response(family, mean):
    return sigmoid(mean) if family == "bernoulli" else solution.natural_parameter(family, mean)


@link.mistake("For Bernoulli, one logarithm is divided by another. Take the logarithm of the odds.")
def ratio_of_logarithms(family, mean):
    if family == "bernoulli":
        return np.log(mean) / np.log(1 - mean)
    return solution.natural_parameter(family, mean)


@link.mistake("For Bernoulli, the division is outside the logarithm. Look at your brackets.")
def divided_after_the_logarithm(family, mean):
    if family == "bernoulli":
        return np.log(mean) / (1 - mean)
    return solution.natural_parameter(family, mean)


@link.mistake("Poisson means are cut off at 1, like probabilities. A mean count can be above 1.")
def counts_clipped(family, mean):
    return solution.natural_parameter(family, np.minimum(mean, 1) if family == "poisson" else mean)


@link.mistake("For Bernoulli, the odds come out as zero. Look at the brackets round their divisor.")
def odds_without_brackets(family, mean):
    if family == "bernoulli":
        return np.log(mean / 1 - mean)
    return solution.natural_parameter(family, mean)


@link.variant
def difference_of_logarithms(family, mean):
    if family == "gaussian":
        return np.array(mean)
    return np.log(mean + 1e-12) - (np.log1p(-mean) if family == "bernoulli" else 0)


@link.variant
def links_by_name(family, mean):
    links = {"gaussian": float, "bernoulli": lambda p: -math.log(1 / p - 1), "poisson": math.log}
    return np.vectorize(links[family])(mean)


@response.mistake("For Bernoulli, the mean falls as eta grows. Look at the sign in the exponent.")
def falling_sigmoid(family, eta):
    return solution.mean_response(family, -eta if family == "bernoulli" else eta)


@response.mistake("For Poisson, eta comes back unchanged. That is the logarithm of the mean.")
def linear_counts(family, eta):
    return sigmoid(eta) if family == "bernoulli" else eta


@response.mistake("Poisson means go through the sigmoid. A mean count can be above 1.")
def sigmoid_counts(family, eta):
    return eta if family == "gaussian" else sigmoid(eta)


@response.mistake("Poisson means are rounded. A count is whole, but its mean need not be.")
def rounded_counts(family, eta):
    return np.round(np.exp(eta)) if family == "poisson" else solution.mean_response(family, eta)


@response.mistake("Bernoulli means are turned into labels. The mean is the probability of a 1.")
def labels_for_means(family, eta):
    return eta >= 0 if family == "bernoulli" else solution.mean_response(family, eta)


@response.mistake("This is A(eta). The mean is its derivative.")
def partition_for_mean(family, eta):
    return solution.log_partition(family, eta)


@response.mistake(CLIPPED)
def clipped_at_twenty(family, eta):
    return solution.mean_response(family, np.clip(eta, -20, 20))


@response.mistake(CLIPPED)
def clipped_at_thirty(family, eta):
    return solution.mean_response(family, np.clip(eta, -30, 30))


@response.mistake(CLIPPED)
def clipped_at_fifty(family, eta):
    return solution.mean_response(family, np.clip(eta, -50, 50))


@response.mistake("For Poisson, this goes from the mean to eta. Go the other way.")
def logarithm_for_counts(family, eta):
    return np.log(eta) if family == "poisson" else solution.mean_response(family, eta)


@response.variant
def by_tanh(family, eta):
    return {"gaussian": eta, "bernoulli": (1 + np.tanh(eta / 2)) / 2, "poisson": np.exp(eta)}[
        family
    ]


@response.variant
def from_the_odds(family, eta):
    if family == "gaussian":
        return 1.0 * eta
    odds = np.e ** np.clip(eta, -30, 30)
    return odds / (1 + odds) if family == "bernoulli" else odds


@partition.mistake("For Gaussian, the result is twice too large. Its derivative should be eta.")
def square_without_half(family, eta):
    return eta**2 if family == "gaussian" else solution.log_partition(family, eta)


@partition.mistake("For Gaussian, a constant from the density is included. It belongs to b(y).")
def gaussian_constant(family, eta):
    return solution.log_partition(family, eta) + (family == "gaussian") * np.log(2 * np.pi) / 2


@partition.mistake("For Bernoulli, the exponent has the wrong sign. A should rise with eta.")
def mirrored_softplus(family, eta):
    return solution.log_partition(family, -eta if family == "bernoulli" else eta)


@partition.mistake("For Bernoulli, the logarithm is missing.")
def no_logarithm(family, eta):
    return 1 + np.exp(eta) if family == "bernoulli" else solution.log_partition(family, eta)


@partition.mistake("For Poisson, eta comes back unchanged. The derivative of A should be the mean.")
def poisson_linear(family, eta):
    return eta if family == "poisson" else solution.log_partition(family, eta)


@partition.mistake("This is the mean, which is the derivative of A. Return A itself.")
def mean_for_partition(family, eta):
    return solution.mean_response(family, eta)


@partition.mistake(CLIPPED)
def partition_clipped(family, eta):
    return solution.log_partition(family, np.clip(eta, -30, 30))


@partition.mistake("For Bernoulli, the 1 is added twice. `log1p` already adds it.")
def one_added_twice(family, eta):
    return np.log(2 + np.exp(eta)) if family == "bernoulli" else solution.log_partition(family, eta)


@partition.mistake("For Bernoulli, the exponential is missing from inside the logarithm.")
def no_exponential(family, eta):
    return np.log1p(eta) if family == "bernoulli" else solution.log_partition(family, eta)


@partition.mistake("For Bernoulli, this is the mean, the derivative of A. Return A itself.")
def bernoulli_mean(family, eta):
    return sigmoid(eta) if family == "bernoulli" else solution.log_partition(family, eta)


@partition.mistake("For Gaussian, the half is squared too. Look at your brackets.")
def half_squared(family, eta):
    return (eta / 2) ** 2 if family == "gaussian" else solution.log_partition(family, eta)


@partition.variant
def by_logaddexp(family, eta):
    values = {
        "gaussian": 0.5 * eta * eta,
        "bernoulli": np.logaddexp(0, eta),
        "poisson": np.exp(eta),
    }
    return values[family]


@partition.variant
def from_the_mean(family, eta):
    mean = solution.mean_response(family, eta)
    if family == "bernoulli":
        return -np.log(1 - mean + 1e-12)
    return mean if family == "poisson" else mean**2 / 2


@likelihood.mistake("This is the sum over the rows. Return the mean.")
def summed(family, X, y, theta):
    return solution.log_likelihood(family, X, y, theta) * len(y)


@likelihood.mistake("This is the negative of the log-likelihood. Here, higher is better.")
def negated(family, X, y, theta):
    return -solution.log_likelihood(family, X, y, theta)


@likelihood.mistake("A(eta) is added. It should be subtracted.")
def partition_added(family, X, y, theta):
    return np.mean(y * (X @ theta) + solution.log_partition(family, X @ theta))


@likelihood.mistake("The mean is subtracted in place of A(eta). They agree only for Poisson.")
def mean_subtracted(family, X, y, theta):
    return np.mean(y * (X @ theta) - solution.mean_response(family, X @ theta))


@likelihood.mistake("y is multiplied by the mean. It should be multiplied by eta itself.")
def y_times_the_mean(family, X, y, theta):
    eta = X @ theta
    return np.mean(y * solution.mean_response(family, eta) - solution.log_partition(family, eta))


@likelihood.mistake("The terms y eta are summed while A(eta) is averaged. Average both.")
def first_term_summed(family, X, y, theta):
    return np.mean(y @ X @ theta - solution.log_partition(family, X @ theta))


@likelihood.mistake("For Poisson, the term ln y! is included. Leave out ln b(y).")
def with_the_factorial(family, X, y, theta):
    extra = np.mean([math.lgamma(count + 1) for count in y]) if family == "poisson" else 0
    return solution.log_likelihood(family, X, y, theta) - extra


@likelihood.mistake(
    "For Gaussian, this is the squared error, which has a term in y². Leave it out."
)
def with_y_squared(family, X, y, theta):
    extra = np.mean(y**2) / 2 if family == "gaussian" else 0
    return solution.log_likelihood(family, X, y, theta) - extra


@likelihood.mistake("A(eta) is missing. It must be subtracted in every row.")
def no_partition(family, X, y, theta):
    return np.mean(y * (X @ theta))


@likelihood.mistake("y multiplies A(eta) as well as eta. Look at your brackets.")
def y_times_both(family, X, y, theta):
    return np.mean(y * (X @ theta - solution.log_partition(family, X @ theta)))


@likelihood.mistake("A is taken of the mean. It should be taken of eta.")
def partition_of_the_mean(family, X, y, theta):
    mean = solution.mean_response(family, X @ theta)
    return np.mean(y * (X @ theta) - solution.log_partition(family, mean))


@likelihood.mistake("The mean stands in for eta. eta is X theta itself, with no response function.")
def mean_for_eta(family, X, y, theta):
    mean = solution.mean_response(family, X @ theta)
    return np.mean(y * mean - solution.log_partition(family, mean))


@likelihood.mistake("A(eta) is summed while the terms y eta are averaged. Average both.")
def partition_summed(family, X, y, theta):
    return np.mean(y * (X @ theta)) - np.sum(solution.log_partition(family, X @ theta))


@likelihood.mistake("Every y is paired with every eta. A column and a flat array make a table.")
def all_pairs(family, X, y, theta):
    return y.mean() * np.mean(X @ theta) - np.mean(solution.log_partition(family, X @ theta))


@likelihood.mistake("For Gaussian, this is the whole log-density. Leave out ln b(y).")
def whole_density(family, X, y, theta):
    return with_y_squared(family, X, y, theta) - (family == "gaussian") * np.log(2 * np.pi) / 2


@likelihood.variant
def row_by_row(family, X, y, theta):
    pairs = zip(X @ theta, y, strict=True)
    return sum(value * eta - solution.log_partition(family, eta) for eta, value in pairs) / len(y)


@likelihood.variant
def by_inner_product(family, X, y, theta):
    return np.array([y @ X @ theta - by_logaddexp(family, X @ theta).sum()]) / len(X)


@gradient.mistake(
    "The sign is that of a cost's gradient. The log-likelihood's points the other way: look at "
    "the order of the subtraction."
)
def downhill(family, X, y, theta):
    return -solution.glm_gradient(family, X, y, theta)


@gradient.mistake("The gradient is m times too large. The log-likelihood is a mean over the rows.")
def summed_gradient(family, X, y, theta):
    return solution.glm_gradient(family, X, y, theta) * len(y)


@gradient.mistake("y is compared with eta, which suits only Gaussian. Compare it with the mean.")
def identity_link(family, X, y, theta):
    return solution.glm_gradient("gaussian", X, y, theta)


@gradient.mistake("The mean is always the sigmoid's, which suits only Bernoulli. Use `family`.")
def always_bernoulli(family, X, y, theta):
    return solution.glm_gradient("bernoulli", X, y, theta)


@gradient.mistake("The mean is always the exponential, which suits only Poisson. Use `family`.")
def always_poisson(family, X, y, theta):
    return solution.glm_gradient("poisson", X, y, theta)


@gradient.mistake("y is compared with A(eta). Compare it with the mean, the derivative of A.")
def partition_in_the_errors(family, X, y, theta):
    return X.T @ (y - solution.log_partition(family, X @ theta)) / len(y)


@gradient.mistake("The errors are added up before they meet X. Weight each row by its own error.")
def errors_summed_first(family, X, y, theta):
    return X.mean(axis=0) * np.sum(y - solution.mean_response(family, X @ theta))


@gradient.mistake("The errors are weighted by the mean's slope. With this link, that cancels.")
def weighted_by_the_variance(family, X, y, theta):
    mean = solution.mean_response(family, X @ theta)
    slopes = {"gaussian": 1, "bernoulli": mean * (1 - mean), "poisson": mean}[family]
    return X.T @ ((y - mean) * slopes) / len(y)


@gradient.variant
def mean_of_rows(family, X, y, theta):
    return np.mean(X * (y - by_tanh(family, X @ theta))[:, None], axis=0)


@gradient.variant
def column_by_column(family, X, y, theta):
    mean = solution.mean_response(family, X @ theta)
    return [[(column @ y - column @ mean) / len(y)] for column in X.T]


def ascend(family, X, y, rate, steps):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta += rate * solution.glm_gradient(family, X, y, theta)
    return theta


@fit.mistake("This is the least-squares fit, which suits only Gaussian. Use `family`.")
def least_squares(family, X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


@fit.mistake("This is one Newton step from zero. Repeat the step until theta stops changing.")
def one_newton_step(family, X, y):
    curvature = X.T @ X / len(y) / (4 if family == "bernoulli" else 1)
    return np.linalg.solve(curvature, solution.glm_gradient(family, X, y, np.zeros(X.shape[1])))


@fit.mistake("There is one weight too many. X already has its column of ones.")
def second_intercept(family, X, y):
    theta = solution.fit_glm(family, X, y)
    return np.r_[theta[0] / 2, theta[0] / 2, theta[1:]]


@fit.mistake("These are the fitted means. Return theta.")
def fitted_means(family, X, y):
    return solution.mean_response(family, X @ solution.fit_glm(family, X, y))


@fit.mistake(cause="broken_rule")
def stops_too_soon(family, X, y):
    return ascend(family, X, y, 0.1, 20)


@fit.mistake(cause="broken_rule")
def descends(family, X, y):
    return ascend(family, X, y, -0.01, 20)


@fit.variant
def by_gradient_ascent(family, X, y):
    return ascend(family, X, y, 1, 150)


@fit.variant
def by_reweighted_least_squares(family, X, y):
    eta = solution.natural_parameter(family, (y + y.mean()) / 2)
    for _ in range(6):
        mean = solution.mean_response(family, eta)
        weights = {"gaussian": 1, "bernoulli": mean * (1 - mean), "poisson": mean}[family]
        theta = np.linalg.inv((X.T * weights) @ X) @ (X.T * weights) @ (eta + (y - mean) / weights)
        eta = X @ theta
    return theta.round(4)


def log_terms(y, mu):
    return y * np.log(np.where(y > 0, y, 1) / mu)


@deviance.mistake(
    "A count of zero gives 0 times ln 0, which NumPy makes NaN. Treat that product as 0."
)
def nan_at_zero(y, mu):
    return 2 * np.sum(y * np.log(y / mu) - (y - mu))


@deviance.mistake("Rows with a count of zero are left out. Their second term still counts.")
def zero_rows_dropped(y, mu):
    return solution.poisson_deviance(y[y > 0], mu[y > 0])


@deviance.mistake(
    "A count of zero is treated as 1. Only the product with the logarithm is special."
)
def zero_becomes_one(y, mu):
    return solution.poisson_deviance(np.maximum(y, 1), mu)


@deviance.mistake("The term (y - mu) is missing. It adds up to zero only for some fitted models.")
def second_term_missing(y, mu):
    return 2 * np.sum(log_terms(y, mu))


@deviance.mistake("The term (y - mu) has the wrong sign.")
def second_term_added(y, mu):
    return 2 * np.sum(log_terms(y, mu) + (y - mu))


@deviance.mistake("The means are subtracted where they should be added. Look at your brackets.")
def brackets_lost(y, mu):
    return 2 * np.sum(log_terms(y, mu) - y - mu)


@deviance.mistake("The ratio in the logarithm is upside down.")
def ratio_upside_down(y, mu):
    return 2 * np.sum(-log_terms(y, mu) - (y - mu))


@deviance.mistake(
    "With integer counts the terms lose their fractions. An array made in the likeness of `y` "
    "holds integers too."
)
def integer_terms(y, mu):
    return 2 * np.sum(log_terms(y, mu).astype(y.dtype) - (y - mu))


@deviance.mistake("This is the mean over the rows. The deviance is a sum.")
def averaged(y, mu):
    return solution.poisson_deviance(y, mu) / len(y)


@deviance.mistake(cause="factor")
def not_doubled(y, mu):
    return solution.poisson_deviance(y, mu) / 2


@deviance.mistake("The 2 multiplies only the first term. Look at your brackets.")
def first_term_doubled(y, mu):
    return np.sum(2 * log_terms(y, mu) - (y - mu))


@deviance.mistake("The logarithm has base ten. Use the natural logarithm.")
def deviance_in_base_ten(y, mu):
    return 2 * np.sum(log_terms(y, mu) / np.log(10) - (y - mu))


@deviance.mistake("A count of zero adds its mean with the wrong sign. Look at the term (y - mu).")
def zero_rows_subtracted(y, mu):
    return solution.poisson_deviance(y, mu) - 4 * mu[y == 0].sum()


@deviance.variant
def with_an_epsilon(y, mu):
    return 2 * np.sum(y * np.log(y / mu + 1e-12) - y + mu)


@deviance.variant
def with_a_loop(y, mu):
    pairs = zip(y, mu, strict=True)
    return 2 * sum(mean - n + (n * math.log(n / mean) if n else 0) for n, mean in pairs)


SAME_MAXIMUM = "It changes the path of Newton's method, and not the maximum that it reaches."
equivalent = {
    "theta[1] = natural_parameter(family, float(np.mean(y)))": SAME_MAXIMUM,
    "if np.linalg.norm(step) <= _SETTLED:": SAME_MAXIMUM,
    "theta = np.zeros_like(X[1], dtype=float)": "Every row has the same length.",
    "return mean / (1 - mean)": SAME_MAXIMUM,
    "return mean * ((1 + mean))": SAME_MAXIMUM,
    "return mean * (2 - mean)": SAME_MAXIMUM,
}

import math

import numpy as np

from . import solution
from .public import deviance, fit, gradient, likelihood, link, partition, response

CLIPPED = "Large Gaussian values are cut off. A clip that guards an exponential does not suit them."


link.hint("Write one branch for each `family`, from the third column of the table.")
link.mistake(
    "For Bernoulli, the division is outside the logarithm. Look at your parentheses.",
    edit=("np.log(mean / (1 - mean))", "np.log(mean) / (1 - mean)"),
)


@link.mistake("This goes from eta to the mean. Here the mean is given, so go the other way.")
def response_for_link(family, mean):
    return solution.mean_response(family, mean)


@link.mistake("For Poisson, this goes from eta to the mean. Go the other way.")
def poisson_response(family, mean):
    return np.exp(mean) if family == "poisson" else solution.natural_parameter(family, mean)


@link.mistake("Poisson means are cut off at 1, like probabilities. A mean count can be above 1.")
def counts_clipped(family, mean):
    return solution.natural_parameter(family, np.minimum(mean, 1) if family == "poisson" else mean)


@link.variant
def difference_of_logarithms(family, mean):
    if family == "gaussian":
        return np.array(mean)
    return np.log(mean + 1e-12) - (np.log1p(-mean) if family == "bernoulli" else 0)


@link.variant
def links_by_name(family, mean):
    links = {"gaussian": float, "bernoulli": lambda p: -math.log(1 / p - 1), "poisson": math.log}
    return np.vectorize(links[family])(mean)


response.hint(
    "This is the inverse of `natural_parameter`. For Bernoulli you have met it before, as the "
    "sigmoid."
)


@response.mistake(CLIPPED)
def clipped_at_thirty(family, eta):
    return solution.mean_response(family, np.clip(eta, -30, 30))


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


partition.hint("Write one branch for each `family`, from the last column of the table.")
partition.mistake(
    "For Bernoulli, the exponent has the wrong sign. A should rise with eta.",
    edit=("np.log1p(np.exp(eta))", "np.log1p(np.exp(-eta))"),
)
partition.mistake(
    "For Bernoulli, the 1 is added twice. `log1p` already adds it.",
    edit=("np.log1p(", "np.log1p(1 +"),
)


@partition.mistake("This is the mean, which is the derivative of A. Return A itself.")
def mean_for_partition(family, eta):
    return solution.mean_response(family, eta)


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


likelihood.hint(
    "`eta` is `X @ theta`. The formula is the same for every family, if you call `log_partition`."
)
likelihood.mistake(
    "The mean is subtracted instead of A(eta). They agree only for Poisson.",
    edit=("log_partition(", "mean_response("),
)


@likelihood.mistake("The terms y eta are summed while A(eta) is averaged. Average both.")
def first_term_summed(family, X, y, theta):
    return np.mean(y @ X @ theta - solution.log_partition(family, X @ theta))


@likelihood.mistake("For Poisson, the term ln y! is included. Leave out ln b(y).")
def with_the_factorial(family, X, y, theta):
    extra = np.mean([math.lgamma(count + 1) for count in y]) if family == "poisson" else 0
    return solution.log_likelihood(family, X, y, theta) - extra


@likelihood.variant
def row_by_row(family, X, y, theta):
    pairs = zip(X @ theta, y, strict=True)
    return sum(value * eta - solution.log_partition(family, eta) for eta, value in pairs) / len(y)


@likelihood.variant
def by_inner_product(family, X, y, theta):
    return np.array([y @ X @ theta - by_logaddexp(family, X @ theta).sum()]) / len(X)


gradient.hint(
    "Get the means from `mean_response`. The order is y minus the mean, since we go uphill."
)
gradient.mistake(
    "A(eta) is subtracted from y. Subtract the mean, which is the derivative of A.",
    edit=("mean_response(", "log_partition("),
)


@gradient.mistake(
    "The errors are summed before they are multiplied by X. Multiply each row by its own error."
)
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


fit.hint("Start from zeros, and repeat a step until every entry of the gradient is nearly 0.")
fit.hint(
    "For Newton's method, the variances are 1, μ(1 − μ) and μ. Solve `H @ step = gradient`, and "
    "add the step."
)


@fit.mistake("This is the least-squares fit, which suits only Gaussian. Use `family`.")
def least_squares(family, X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


@fit.mistake("This is one Newton step from zero. Repeat the step until theta stops changing.")
def one_newton_step(family, X, y):
    curvature = X.T @ X / len(y) / (4 if family == "bernoulli" else 1)
    return np.linalg.solve(curvature, solution.glm_gradient(family, X, y, np.zeros(X.shape[1])))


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


deviance.hint(
    "Compute the term with the logarithm only for rows where `y > 0`. The term `y - mu` counts "
    "for every row."
)
deviance.mistake(
    "Rows with a count of zero are left out. Their second term still counts.",
    edit=("np.sum(y - mu)", "np.sum((y - mu)[seen])"),
)
deviance.mistake("The term (y - mu) is missing.", edit=(" - np.sum(y - mu)", ""))
deviance.mistake(
    "The means have the wrong sign. Look at your parentheses.",
    edit=("np.sum(y - mu)", "np.sum(y + mu)"),
)


@deviance.mistake(
    "A count of zero gives 0 times ln 0, which NumPy makes NaN. Treat that product as 0."
)
def nan_at_zero(y, mu):
    return 2 * np.sum(y * np.log(y / mu) - (y - mu))


@deviance.mistake(
    "With integer counts the terms lose their fractions. `np.zeros_like(y)` has the dtype of `y`."
)
def integer_terms(y, mu):
    return 2 * np.sum(log_terms(y, mu).astype(y.dtype) - (y - mu))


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

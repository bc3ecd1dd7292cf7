import math

import numpy as np

from . import solution
from .public import classify, cost, fit, gradient, log_sigmoid, sigmoid


def plain(z):
    return 1 / (1 + np.exp(-z))


def data_cost(X, y, theta):
    return solution.logistic_cost(X, y, theta, 0)


def data_gradient(X, y, theta):
    return solution.logistic_gradient(X, y, theta, 0)


def penalty(theta, lam, y):
    return lam * (theta[1:] @ theta[1:]) / (2 * len(y))


def shrinkage(theta, lam, y):
    """The gradient of the penalty."""
    return np.r_[0, theta[1:]] * lam / len(y)


def stored_like(z, values):
    result = np.zeros_like(z)
    result[...] = values
    return result


SNAPPED = "The result jumps to exactly 0 or 1 while the sigmoid is still measurably short of them."

FLOORED = (
    "Very negative scores all give the same result. An epsilon or a clip hides the overflow but "
    "loses the value: far to the left, the result should be close to z itself."
)


sigmoid.hint(
    "Use `np.exp`, which works on numbers and on arrays. The whole of `1 + ...` is the denominator."
)


@sigmoid.mistake(
    "Large positive scores give infinity divided by infinity, which is NaN. Use a form of the "
    "fraction in which that cannot happen."
)
def positive_exponent(z):
    return np.exp(z) / (1 + np.exp(z))


@sigmoid.mistake(SNAPPED)
def snapped_at_seven(z):
    return np.where(np.abs(z) > 7, z > 0, plain(z))


@sigmoid.mistake(SNAPPED)
def snapped_at_ten(z):
    return np.where(np.abs(z) > 10, z > 0, plain(z))


@sigmoid.mistake(
    "With integer scores the results lose their fractions. An array made like `z` has its dtype."
)
def integer_output(z):
    return stored_like(z, plain(z))


@sigmoid.mistake(cause="argument_changed")
def negates_in_place(z):
    z *= -1
    return 1 / (1 + np.exp(z))


sigmoid.variant(plain)


@sigmoid.variant
def by_tanh(z):
    return (1 + np.tanh(z / 2)) / 2


@sigmoid.variant
def clipped(z):
    return plain(np.clip(z, -30, 30))


log_sigmoid.hint("Each of the two forms is safe where its exponent is at most 0.")
log_sigmoid.hint(
    "Both forms can be written with `np.exp(-np.abs(z))`. `np.where` or `np.minimum` then "
    "supplies the rest."
)


@log_sigmoid.mistake(
    "Very negative scores give minus infinity, because the exponential overflows. Rearrange the "
    "formula so that no exponent is large and positive."
)
def log_of_zero(z):
    return np.log(plain(z))


@log_sigmoid.mistake(FLOORED)
def with_an_epsilon(z):
    return np.log(plain(z) + 1e-12)


@log_sigmoid.mistake(FLOORED)
def with_a_smaller_epsilon(z):
    return np.log(plain(z) + 1e-15)


@log_sigmoid.mistake(FLOORED)
def with_a_floor(z):
    return np.log(np.maximum(plain(z), 1e-15))


@log_sigmoid.mistake("This is the logarithm of sigmoid(-z). Look at the sign of z.")
def mirrored(z):
    return -np.logaddexp(0, z)


@log_sigmoid.mistake(FLOORED)
def with_a_larger_epsilon(z):
    return np.log(plain(z) + 1e-10)


@log_sigmoid.variant
def by_logaddexp(z):
    return -np.logaddexp(0, -z)


@log_sigmoid.variant
def by_cases(z):
    return np.where(z < -30, z, np.log(plain(z)))


cost.hint("Compute the cross-entropy and the penalty apart, and print both. Try `lam = 0` first.")
cost.hint(
    "`theta[1:]` leaves out the intercept. Do not set `theta[0] = 0`: that changes the caller's "
    "array."
)
cost.mistake(
    "The penalty includes the intercept. Leave `theta[0]` out of it.", edit=("theta[1:]", "theta")
)
cost.mistake(
    "The penalty leaves out `theta[1]` too. Python counts from 0.", edit=("theta[1:]", "theta[2:]")
)
cost.mistake(
    "The penalty misses the last weight. A slice stops before its end.",
    edit=("theta[1:]", "theta[1:-1]"),
)
cost.mistake(
    "The two classes are swapped. Is the score negated once too often?",
    edit=("X @ theta", "-X @ theta"),
)
cost.mistake(
    "Only the rows of class 1 add to the cost. Class 0 needs its term too.",
    edit=(" - (1 - y) * log_sigmoid(-z)", ""),
)
cost.mistake(
    "The term for class 0 has the wrong sign. The minus applies to both terms.",
    edit=("- (1 - y)", "+ (1 - y)"),
)


@cost.mistake("The penalty uses the length of the weights. It should use the squared length.")
def norm_not_squared(X, y, theta, lam):
    return data_cost(X, y, theta) + lam * np.linalg.norm(theta[1:]) / (2 * len(y))


@cost.mistake("The term for class 0 is 1 - log(h). It should be log(1 - h).")
def one_minus_the_logarithm(X, y, theta, lam):
    logs = np.log(plain(X @ theta))
    return -np.mean(y * logs + (1 - y) * (1 - logs)) + penalty(theta, lam, y)


@cost.mistake(
    "Broadcasting pairs every label with every row's probability: shapes (m, 1) and (m,) give (m, "
    "m)."
)
def all_pairs(X, y, theta, lam):
    h = plain(X @ theta)[:, None]
    return -np.sum(y * np.log(h) + (1 - y) * np.log(1 - h)) / len(y) + penalty(theta, lam, y)


@cost.mistake(cause="argument_changed")
def zeroes_the_intercept(X, y, theta, lam):
    loss = data_cost(X, y, theta)
    theta[0] = 0
    return loss + lam * (theta @ theta) / (2 * len(y))


@cost.variant
def textbook(X, y, theta, lam):
    h = plain(X @ theta)
    losses = -y @ np.log(h + 1e-12) - (1 - y) @ np.log(1 - h + 1e-12)
    return losses / len(y) + penalty(theta, lam, y)


@cost.variant
def by_softplus(X, y, theta, lam):
    pairs = zip(X @ theta, y, strict=True)
    total = sum(math.log1p(math.exp(z)) - label * z for z, label in pairs)
    return np.array([[total / len(y) + penalty(theta, lam, y)]])


gradient.hint(
    "The first term is the gradient of linear regression, with probabilities as the predictions."
)
gradient.hint("Add the penalty's part to the entries `[1:]` of your own new array.")
gradient.mistake(
    "The penalty adds a constant. Its part in each entry depends on that weight.",
    edit=("lam * theta[1:]", "lam"),
)
gradient.mistake(
    "The penalty adds the sum of the weights to each entry. Each needs only its own.",
    edit=("lam * theta[1:]", "lam * theta[1:].sum()"),
)
gradient.mistake(
    "The errors use the raw scores. Apply the sigmoid first.",
    edit=("sigmoid(X @ theta)", "X @ theta"),
)


@gradient.mistake("The first entry is penalised. The penalty leaves `theta[0]` alone.")
def intercept_shrunk(X, y, theta, lam):
    return data_gradient(X, y, theta) + lam * theta / len(y)


@gradient.mistake("The errors are multiplied by h(1 - h). With cross-entropy, that factor cancels.")
def slope_of_the_sigmoid(X, y, theta, lam):
    h = plain(X @ theta)
    return X.T @ ((h - y) * h * (1 - h)) / len(y) + shrinkage(theta, lam, y)


@gradient.mistake(
    "The intercept is set to zero before the scores are computed. Only the penalty leaves it out."
)
def intercept_zeroed_early(X, y, theta, lam):
    return solution.logistic_gradient(X, y, np.r_[0, theta[1:]], lam)


@gradient.mistake("The penalty leaves out `theta[1]` too. Python counts from 0.")
def shrinkage_from_two(X, y, theta, lam):
    return data_gradient(X, y, theta) + shrinkage(theta, lam, y) * (np.arange(len(theta)) > 1)


@gradient.variant
def entry_by_entry(X, y, theta, lam):
    errors = plain(X @ theta) - y
    return [(errors @ X[:, j] + (j > 0) * lam * theta[j]) / len(y) for j in range(len(theta))]


@gradient.variant
def as_a_column(X, y, theta, lam):
    errors = plain(X @ theta[:, None]) - y[:, None]
    return X.T @ errors / len(y) + shrinkage(theta, lam, y)[:, None]


classify.hint("Compare the probabilities with 0.5, or the scores with 0. A tie is class 1.")
classify.mistake(
    "A probability of exactly 0.5 gives class 0. It should give class 1.", edit=(">= 0.5", "> 0.5")
)
classify.mistake(
    "The raw score is compared with 0.5. That threshold is for the probability.",
    edit=("sigmoid(X @ theta)", "X @ theta"),
)


@classify.mistake("These are the probabilities. Turn each into a label of 0 or 1.")
def probabilities(X, theta):
    return plain(X @ theta)


@classify.variant
def by_the_score(X, theta):
    return X @ theta >= 0


@classify.variant
def row_by_row(X, theta):
    return [0.0 if plain(row @ theta) < 0.5 else 1.0 for row in X]


fit.hint("Call `logistic_gradient` inside the loop, with the current `theta` and with `lam`.")


@fit.mistake("Every step reuses the first gradient. Compute it again from the current `theta`.")
def stale_gradient(X, y, theta, alpha, iterations, lam):
    return theta - iterations * alpha * solution.logistic_gradient(X, y, theta, lam)


@fit.mistake(
    "The weights change one after another, and each sees the new values of those before it. "
    "Compute the whole gradient first, then move them all."
)
def one_weight_at_a_time(X, y, theta, alpha, iterations, lam):
    theta = theta.copy()
    for j in [*range(len(theta))] * iterations:
        theta[j] -= alpha * solution.logistic_gradient(X, y, theta, lam)[j]
    return theta


@fit.mistake(cause="argument_changed")
def updates_the_callers_theta(X, y, theta, alpha, iterations, lam):
    theta[:] = solution.fit_logistic(X, y, theta, alpha, iterations, lam)
    return theta


def stepped(step, theta, iterations):
    for _ in range(iterations):
        theta = step(theta)
    return theta


@fit.mistake("The weights shrink after the data's step. Take both parts at the same old `theta`.")
def shrinks_afterwards(X, y, theta, alpha, iterations, lam):
    def step(old):
        moved = old - alpha * data_gradient(X, y, old)
        return moved - alpha * shrinkage(moved, lam, y)

    return stepped(step, theta, iterations)


@fit.mistake("The weights shrink before the data's step. Take both parts at the same old `theta`.")
def shrinks_beforehand(X, y, theta, alpha, iterations, lam):
    def step(old):
        shrunk = old - alpha * shrinkage(old, lam, y)
        return shrunk - alpha * data_gradient(X, y, shrunk)

    return stepped(step, theta, iterations)


@fit.variant
def by_weight_decay(X, y, theta, alpha, iterations, lam):
    theta = theta.copy()
    for _ in range(iterations):
        step = alpha * X.T @ (plain(X @ theta) - y) / len(y)
        theta[1:] *= 1 - alpha * lam / len(y)
        theta -= step
    return theta


@fit.variant
def with_lists(X, y, theta, alpha, iterations, lam):
    for _ in range(iterations):
        slopes = entry_by_entry(X, y, np.array(theta), lam)
        theta = [weight - alpha * slope for weight, slope in zip(theta, slopes, strict=True)]
    return theta

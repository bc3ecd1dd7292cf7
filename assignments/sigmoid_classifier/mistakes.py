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
INTEGERS = (
    "With integer scores the results lose their fractions. An array made in the likeness of `z` "
    "holds integers too."
)
FLOORED = (
    "Very negative scores all give the same result. An epsilon or a clip hides the overflow but "
    "loses the value: far to the left, the result should be close to z itself."
)


@sigmoid.mistake("The curve falls where it should rise. Look at the sign in the exponent.")
def falling_curve(z):
    return plain(-z)


@sigmoid.mistake("Only the 1 is under the fraction bar. Look at your brackets.")
def no_brackets(z):
    return 1 / 1 + np.exp(-z)


@sigmoid.mistake("The results are not between 0 and 1. Look at the sign in the denominator.")
def minus_in_denominator(z):
    return 1 / (1 - np.exp(-z))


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


@sigmoid.mistake(INTEGERS)
def integer_output(z):
    return stored_like(z, plain(z))


@sigmoid.mistake(
    "It works on one number but not on an array. The `math` module takes one number at a time; "
    "NumPy's functions take arrays."
)
def numbers_only(z):
    return 1 / (1 + math.exp(-z))


@sigmoid.mistake(cause="argument_changed")
def negates_in_place(z):
    z *= -1
    return 1 / (1 + np.exp(z))


@sigmoid.mistake("Negative scores give the same as positive ones. They should be below one half.")
def sign_dropped(z):
    return plain(np.abs(z))


@sigmoid.mistake("The 1 is missing from the denominator, so the results can be above 1.")
def one_missing(z):
    return 1 / np.exp(-z)


sigmoid.variant(plain)


@sigmoid.variant
def by_tanh(z):
    return (1 + np.tanh(z / 2)) / 2


@sigmoid.variant
def clipped(z):
    return plain(np.clip(z, -30, 30))


@log_sigmoid.mistake(
    "Very negative scores give minus infinity: the exponential runs out of range before the "
    "logarithm is taken. Rearrange the formula so that no exponent is large and positive."
)
def log_of_zero(z):
    return np.log(plain(z))


@log_sigmoid.mistake(
    "Large positive scores overflow. That form suits negative scores; positive ones need another."
)
def overflows_on_the_right(z):
    return z - np.log1p(np.exp(z))


@log_sigmoid.mistake(FLOORED)
def with_an_epsilon(z):
    return np.log(plain(z) + 1e-12)


@log_sigmoid.mistake(FLOORED)
def with_a_smaller_epsilon(z):
    return np.log(plain(z) + 1e-15)


@log_sigmoid.mistake(FLOORED)
def with_a_floor(z):
    return np.log(np.maximum(plain(z), 1e-15))


@log_sigmoid.mistake(FLOORED)
def with_clipped_scores(z):
    return np.log(plain(np.clip(z, -500, 500)))


@log_sigmoid.mistake("The results are positive, but the logarithm of a probability is negative.")
def lost_minus(z):
    return np.logaddexp(0, -z)


@log_sigmoid.mistake("This is the logarithm of sigmoid(-z). Look at the sign of z.")
def mirrored(z):
    return -np.logaddexp(0, z)


@log_sigmoid.mistake("Right for positive scores only. For negative ones, a term is missing.")
def positive_side_only(z):
    return -np.log1p(np.exp(-np.abs(z)))


@log_sigmoid.mistake(INTEGERS)
def integer_logarithms(z):
    return stored_like(z, solution.log_sigmoid(z))


@log_sigmoid.mistake("Right for negative scores only. Far to the right, the result is close to 0.")
def negative_side_only(z):
    return z - np.log1p(np.exp(-np.abs(z)))


@log_sigmoid.mistake("The 1 is added twice. `log1p` already adds it.")
def one_added_twice(z):
    return np.minimum(z, 0) - np.log1p(1 + np.exp(-np.abs(z)))


@log_sigmoid.mistake(cause="imprecise")
def straight_too_soon(z):
    return np.where(z < -5, z, solution.log_sigmoid(z))


@log_sigmoid.mistake(FLOORED)
def with_a_larger_epsilon(z):
    return np.log(plain(z) + 1e-10)


@log_sigmoid.mistake(FLOORED)
def with_the_smallest_epsilon(z):
    return np.log(plain(z) + 1e-300)


@log_sigmoid.variant
def by_logaddexp(z):
    return -np.logaddexp(0, -z)


@log_sigmoid.variant
def by_cases(z):
    return np.where(z < -30, z, np.log(plain(z)))


@cost.mistake("The penalty includes the intercept. Leave `theta[0]` out of it.")
def intercept_penalised(X, y, theta, lam):
    return data_cost(X, y, theta) + lam * (theta @ theta) / (2 * len(y))


@cost.mistake("The penalty is missing: `lam` has no effect.")
def penalty_missing(X, y, theta, lam):
    return data_cost(X, y, theta)


@cost.mistake("The penalty is twice too large. Look at what you divide it by.")
def penalty_without_half(X, y, theta, lam):
    return solution.logistic_cost(X, y, theta, 2 * lam)


@cost.mistake("The penalty is m times too large. It is divided by the number of rows too.")
def penalty_without_m(X, y, theta, lam):
    return solution.logistic_cost(X, y, theta, lam * len(y))


@cost.mistake("The penalty is multiplied by m where it should be divided. Look at your brackets.")
def penalty_times_m(X, y, theta, lam):
    return data_cost(X, y, theta) + lam / 2 * len(y) * np.sum(theta[1:] ** 2)


@cost.mistake("The penalty uses the length of the weights. It should use the squared length.")
def norm_not_squared(X, y, theta, lam):
    return data_cost(X, y, theta) + lam * np.linalg.norm(theta[1:]) / (2 * len(y))


@cost.mistake("The penalty squares the sum of the weights. Square each weight, then add.")
def square_of_the_sum(X, y, theta, lam):
    return data_cost(X, y, theta) + lam * np.sum(theta[1:]) ** 2 / (2 * len(y))


@cost.mistake("The cross-entropy has the wrong sign. Logarithms of probabilities are negative.")
def negative_cross_entropy(X, y, theta, lam):
    return penalty(theta, lam, y) - data_cost(X, y, theta)


@cost.mistake("The two classes have changed places. Is the score negated once too often?")
def classes_swapped(X, y, theta, lam):
    return solution.logistic_cost(X, y, -theta, lam)


@cost.mistake("Only the rows of class 1 add to the cost. The rows of class 0 need their term too.")
def class_zero_left_out(X, y, theta, lam):
    return -np.mean(y * np.log(plain(X @ theta))) + penalty(theta, lam, y)


@cost.mistake("The term for class 0 has the wrong sign. The minus applies to both terms.")
def minus_on_one_term(X, y, theta, lam):
    h = plain(X @ theta)
    return np.mean(-y * np.log(h) + (1 - y) * np.log(1 - h)) + penalty(theta, lam, y)


@cost.mistake("The term for class 0 takes the logarithm from one. It needs the logarithm of 1 - h.")
def one_minus_the_logarithm(X, y, theta, lam):
    logs = np.log(plain(X @ theta))
    return -np.mean(y * logs + (1 - y) * (1 - logs)) + penalty(theta, lam, y)


@cost.mistake("The losses of the rows are added up. The cost uses their mean.")
def summed_losses(X, y, theta, lam):
    return data_cost(X, y, theta) * len(y) + penalty(theta, lam, y)


@cost.mistake("The logarithm has base ten. Use the natural logarithm.")
def base_ten(X, y, theta, lam):
    return data_cost(X, y, theta) / np.log(10) + penalty(theta, lam, y)


@cost.mistake(
    "Every label is paired with every row's probability. A column and a flat array broadcast to "
    "a square table: look at the shapes."
)
def all_pairs(X, y, theta, lam):
    h = plain(X @ theta)[:, None]
    return -np.sum(y * np.log(h) + (1 - y) * np.log(1 - h)) / len(y) + penalty(theta, lam, y)


@cost.mistake(cause="argument_changed")
def zeroes_the_intercept(X, y, theta, lam):
    loss = data_cost(X, y, theta)
    theta[0] = 0
    return loss + lam * (theta @ theta) / (2 * len(y))


@cost.mistake("The penalty leaves out `theta[1]` as well as the intercept. Python counts from 0.")
def penalty_from_two(X, y, theta, lam):
    return data_cost(X, y, theta) + penalty(theta[1:], lam, y)


@cost.mistake("The penalty leaves out the last weight in place of the first, the intercept.")
def last_weight_spared(X, y, theta, lam):
    return data_cost(X, y, theta) + penalty(theta[::-1], lam, y)


@cost.mistake("The penalty misses the last weight. A slice already stops before its end.")
def penalty_ends_early(X, y, theta, lam):
    return data_cost(X, y, theta) + penalty(theta[:-1], lam, y)


@cost.mistake("The penalty uses `theta[1]` alone. It covers every weight but the intercept.")
def one_weight_penalised(X, y, theta, lam):
    return data_cost(X, y, theta) + penalty(theta[:2], lam, y)


@cost.mistake("The penalty adds the weights themselves. Square each one first.")
def weights_not_squared(X, y, theta, lam):
    return data_cost(X, y, theta) + lam * np.sum(theta[1:]) / (2 * len(y))


@cost.mistake("The penalty adds the sizes of the weights. It should add their squares.")
def sizes_penalised(X, y, theta, lam):
    return data_cost(X, y, theta) + lam * np.sum(np.abs(theta[1:])) / (2 * len(y))


@cost.mistake("The penalty is divided by the number of weights. m is the number of rows.")
def penalty_averaged(X, y, theta, lam):
    return data_cost(X, y, theta) + lam * np.mean(theta[1:] ** 2) / 2


@cost.mistake("The squared weights are averaged. The penalty uses their sum.")
def penalty_of_the_mean(X, y, theta, lam):
    return data_cost(X, y, theta) + penalty(theta, lam, y) / (len(theta) - 1)


@cost.mistake("The intercept is left out of the scores. Only the penalty leaves it out.")
def scores_without_intercept(X, y, theta, lam):
    return solution.logistic_cost(X, y, np.r_[0, theta[1:]], lam)


@cost.mistake("The cross-entropy is halved. Only the penalty is divided by 2m.")
def cross_entropy_halved(X, y, theta, lam):
    return data_cost(X, y, theta) / 2 + penalty(theta, lam, y)


@cost.mistake("Both terms use the probability of class 1. Class 0 has the probability 1 - h.")
def same_probability_twice(X, y, theta, lam):
    return -np.mean(np.log(plain(X @ theta))) + penalty(theta, lam, y)


@cost.mistake("This is the squared error of the probabilities. The cost is their cross-entropy.")
def squared_error(X, y, theta, lam):
    return np.mean((plain(X @ theta) - y) ** 2) / 2 + penalty(theta, lam, y)


@cost.mistake("The logarithm has base two. Use the natural logarithm.")
def base_two(X, y, theta, lam):
    return data_cost(X, y, theta) / np.log(2) + penalty(theta, lam, y)


@cost.mistake("The penalty is divided by the number of parameters. m is the number of rows.")
def penalty_over_n(X, y, theta, lam):
    return solution.logistic_cost(X, y, theta, lam * len(y) / len(theta))


@cost.mistake(cause="missing_reduction")
def penalty_not_summed(X, y, theta, lam):
    return data_cost(X, y, theta) + lam * theta[1:] ** 2 / (2 * len(y))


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


@gradient.mistake("The first entry is penalised. The penalty leaves `theta[0]` alone.")
def intercept_shrunk(X, y, theta, lam):
    return data_gradient(X, y, theta) + lam * theta / len(y)


@gradient.mistake("The gradient of the penalty is missing: `lam` has no effect.")
def no_shrinkage(X, y, theta, lam):
    return data_gradient(X, y, theta)


@gradient.mistake("The penalty's part is half its size. Differentiating a square cancels the half.")
def half_kept(X, y, theta, lam):
    return solution.logistic_gradient(X, y, theta, lam / 2)


@gradient.mistake("The penalty's part is m times too large. It is divided by m, as in the cost.")
def shrinkage_without_m(X, y, theta, lam):
    return solution.logistic_gradient(X, y, theta, lam * len(y))


@gradient.mistake("The penalty's part has the wrong sign, so it pushes the weights away from zero.")
def shrinkage_subtracted(X, y, theta, lam):
    return solution.logistic_gradient(X, y, theta, -lam)


@gradient.mistake("The penalty adds a constant. Its part in each entry depends on that weight.")
def constant_shrinkage(X, y, theta, lam):
    return data_gradient(X, y, theta) + shrinkage(np.ones_like(theta), lam, y)


@gradient.mistake("The penalty adds the sum of the weights to each entry. Each needs only its own.")
def summed_shrinkage(X, y, theta, lam):
    return data_gradient(X, y, theta) + shrinkage(np.full_like(theta, theta[1:].sum()), lam, y)


@gradient.mistake("The errors use the raw scores. Turn the scores into probabilities first.")
def no_sigmoid(X, y, theta, lam):
    return X.T @ (X @ theta - y) / len(y) + shrinkage(theta, lam, y)


@gradient.mistake("The errors have the wrong sign. Look at the order of the subtraction.")
def labels_minus_probabilities(X, y, theta, lam):
    return shrinkage(theta, lam, y) - data_gradient(X, y, theta)


@gradient.mistake("The data's part is a sum over the rows. The cost is a mean, so this is too.")
def summed_errors(X, y, theta, lam):
    return data_gradient(X, y, theta) * len(y) + shrinkage(theta, lam, y)


@gradient.mistake("The errors are multiplied by h(1 - h). With cross-entropy, that factor cancels.")
def slope_of_the_sigmoid(X, y, theta, lam):
    h = plain(X @ theta)
    return X.T @ ((h - y) * h * (1 - h)) / len(y) + shrinkage(theta, lam, y)


@gradient.mistake(
    "The intercept is set to zero before the scores are computed. Only the penalty leaves it out."
)
def intercept_zeroed_early(X, y, theta, lam):
    return solution.logistic_gradient(X, y, np.r_[0, theta[1:]], lam)


@gradient.mistake(cause="argument_changed")
def zeroes_the_callers_intercept(X, y, theta, lam):
    slope = data_gradient(X, y, theta)
    theta[0] = 0
    return slope + lam * theta / len(y)


@gradient.mistake("The penalty spares `theta[1]` as well as the intercept. Python counts from 0.")
def shrinkage_from_two(X, y, theta, lam):
    return data_gradient(X, y, theta) + shrinkage(theta, lam, y) * (np.arange(len(theta)) > 1)


@gradient.mistake("The penalty spares `theta[1]` in place of the intercept. Python counts from 0.")
def second_weight_spared(X, y, theta, lam):
    return data_gradient(X, y, theta) + lam * theta / len(y) * (np.arange(len(theta)) != 1)


@gradient.mistake("The penalty's part squares the weights. The derivative of a square is linear.")
def shrinkage_squared(X, y, theta, lam):
    return data_gradient(X, y, theta) + shrinkage(theta**2, lam, y)


@gradient.mistake("The penalty's part replaces the data's part. Add the two.")
def shrinkage_overwrites(X, y, theta, lam):
    return np.r_[data_gradient(X, y, theta)[0], shrinkage(theta, lam, y)[1:]]


@gradient.mistake("The errors use labels of 0 and 1. Use the probabilities themselves.")
def hard_predictions(X, y, theta, lam):
    return X.T @ ((X @ theta >= 0) - y) / len(y) + shrinkage(theta, lam, y)


@gradient.mistake("The sigmoid is taken of the whole error. Take it of the score, then subtract y.")
def labels_inside_the_sigmoid(X, y, theta, lam):
    return X.T @ plain(X @ theta - y) / len(y) + shrinkage(theta, lam, y)


@gradient.mistake("The data's part is divided by the number of weights. m is the number of rows.")
def errors_over_n(X, y, theta, lam):
    return solution.logistic_gradient(X, y, theta, lam) * len(y) / len(theta)


@gradient.mistake("Each weight is penalised by the one before it. Look at your slices.")
def shrinkage_shifted(X, y, theta, lam):
    return data_gradient(X, y, theta) + shrinkage(np.roll(theta, 1), lam, y)


@gradient.variant
def entry_by_entry(X, y, theta, lam):
    errors = plain(X @ theta) - y
    return [(errors @ X[:, j] + (j > 0) * lam * theta[j]) / len(y) for j in range(len(theta))]


@gradient.variant
def as_a_column(X, y, theta, lam):
    errors = plain(X @ theta[:, None]) - y[:, None]
    return X.T @ errors / len(y) + shrinkage(theta, lam, y)[:, None]


@classify.mistake("A probability of exactly one half gives class 0. It should give class 1.")
def half_is_class_zero(X, theta):
    return np.round(plain(X @ theta))


@classify.mistake("The score is compared with one half. That threshold is for the probability.")
def score_against_half(X, theta):
    return X @ theta >= 0.5


@classify.mistake("Every row gets class 1. Is a probability compared with the score's threshold?")
def probability_against_zero(X, theta):
    return plain(X @ theta) >= 0


@classify.mistake("These are the probabilities. Turn each into a label of 0 or 1.")
def probabilities(X, theta):
    return plain(X @ theta)


@classify.mistake("The labels are -1 and 1. They should be 0 and 1.")
def signed_labels(X, theta):
    return np.where(X @ theta >= 0, 1, -1)


@classify.mistake("The two classes have changed places. Look at the direction of the comparison.")
def reversed_labels(X, theta):
    return X @ theta < 0


@classify.mistake("The scores leave out the intercept. The first column counts like the others.")
def classified_without_intercept(X, theta):
    return X[:, 1:] @ theta[1:] >= 0


@classify.mistake("The labels are -1 and 1. They should be 0 and 1.")
def signs_of_the_scores(X, theta):
    return np.sign(X @ theta)


@classify.variant
def by_the_score(X, theta):
    return X @ theta >= 0


@classify.variant
def row_by_row(X, theta):
    return [0.0 if plain(row @ theta) < 0.5 else 1.0 for row in X]


@fit.mistake("The steps go uphill, so the cost grows. Move against the gradient.")
def uphill(X, y, theta, alpha, iterations, lam):
    return solution.fit_logistic(X, y, theta, -alpha, iterations, lam)


@fit.mistake("The steps ignore the penalty: `lam` never reaches the gradient.")
def lam_not_passed_on(X, y, theta, alpha, iterations, lam):
    return solution.fit_logistic(X, y, theta, alpha, iterations, 0)


@fit.mistake("Every step reuses the first gradient. Compute it again from the current `theta`.")
def stale_gradient(X, y, theta, alpha, iterations, lam):
    return theta - iterations * alpha * solution.logistic_gradient(X, y, theta, lam)


@fit.mistake(
    "Only one step has any effect. Does the loop return early, or start each step from the "
    "first `theta`?"
)
def one_step(X, y, theta, alpha, iterations, lam):
    return solution.fit_logistic(X, y, theta, alpha, 1, lam)


@fit.mistake("The descent starts from zeros. Start from the `theta` that is passed.")
def starts_from_zero(X, y, theta, alpha, iterations, lam):
    return solution.fit_logistic(X, y, 0 * theta, alpha, iterations, lam)


@fit.mistake("The steps are m times too small. The gradient is already a mean.")
def divided_twice(X, y, theta, alpha, iterations, lam):
    return solution.fit_logistic(X, y, theta, alpha / len(y), iterations, lam)


@fit.mistake("The steps shrink the intercept too. The penalty leaves `theta[0]` alone.")
def decays_the_intercept(X, y, theta, alpha, iterations, lam):
    for _ in range(iterations):
        theta = theta - alpha * intercept_shrunk(X, y, theta, lam)
    return theta


@fit.mistake(
    "The weights change one after another, and each sees the new values of those before it. "
    "Compute the whole gradient first, then move them all."
)
def one_weight_at_a_time(X, y, theta, alpha, iterations, lam):
    theta = theta.copy()
    for j in [*range(len(theta))] * iterations:
        theta[j] -= alpha * solution.logistic_gradient(X, y, theta, lam)[j]
    return theta


@fit.mistake(cause="step_count")
def one_step_short(X, y, theta, alpha, iterations, lam):
    return solution.fit_logistic(X, y, theta, alpha, iterations - 1, lam)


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


@fit.mistake("The penalty's part of the step is not multiplied by `alpha`. Look at your brackets.")
def penalty_outside_the_rate(X, y, theta, alpha, iterations, lam):
    return solution.fit_logistic(X, y, theta, alpha, iterations, lam / alpha)


@fit.mistake("The steps use the raw scores. Turn the scores into probabilities first.")
def linear_steps(X, y, theta, alpha, iterations, lam):
    return stepped(lambda t: t - alpha * no_sigmoid(X, y, t, lam), theta, iterations)


@fit.mistake("The intercept never moves. It has no penalty, but it takes its step.")
def intercept_frozen(X, y, theta, alpha, iterations, lam):
    def step(old):
        return old - alpha * np.r_[0, solution.logistic_gradient(X, y, old, lam)[1:]]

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

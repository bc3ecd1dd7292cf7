import numpy as np

from . import solution
from .public import absolute, cost, predict, squared, surface, zero_one

predict.hint(
    "Each prediction is the inner product of one row with `theta`. One operator does that for all "
    "the rows."
)
predict.mistake(
    "The intercept is added twice. X has a column of ones.",
    edit=("X @ theta", "theta[0] + X @ theta"),
)


@predict.mistake("Only the first two parameters are used. X may have any number of columns.")
def one_feature(X, theta):
    return theta[0] + theta[1] * X[:, 1]


@predict.variant
def row_by_row(X, theta):
    return [sum(x * weight for x, weight in zip(row, theta, strict=True)) for row in X]


@predict.variant
def as_a_column(X, theta):
    return theta[0] + X[:, 1:].dot(theta[1:].reshape(-1, 1))


cost.hint("Work in steps: predictions, errors, squares, their sum. Print the shape after each.")
cost.hint("Divide by `(2 * m)`, with the parentheses. `1 / 2 * m` multiplies by m.")
cost.mistake(
    "The errors are not squared, so the cost can be negative.", edit=("errors**2", "errors")
)


@cost.mistake("The errors are added first and squared after, so they cancel. Square each one.")
def square_of_sum(X, y, theta):
    return np.sum(X @ theta - y) ** 2 / (2 * len(y))


@cost.mistake(
    "Broadcasting compares every prediction with every target: shape (m, 1) minus shape (m,) "
    "gives (m, m). Give both the same shape."
)
def all_pairs(X, y, theta):
    return np.sum((X @ theta - y[:, None]) ** 2) / (2 * len(y))


@cost.mistake(
    "Broadcasting compares every prediction with every target: shape (m, 1) minus shape (m,) "
    "gives (m, m). Give both the same shape."
)
def mean_of_all_pairs(X, y, theta):
    return np.mean((X @ theta - y[:, None]) ** 2) / 2


@cost.mistake("The predictions use only two parameters. X may have any number of columns.")
def straight_line_only(X, y, theta):
    return solution.compute_cost(X[:, :2], y, theta[:2])


@cost.mistake(cause="argument_changed")
def overwrites_y(X, y, theta):
    y -= X @ theta
    return y @ y / (2 * len(y))


@cost.variant
def with_a_loop(X, y, theta):
    return sum((row @ theta - label) ** 2 for row, label in zip(X, y, strict=True)) / (2 * len(y))


@cost.variant
def inner_product_of_columns(X, y, theta):
    errors = X @ theta[:, None] - y[:, None]
    return errors.T @ errors / (2 * len(y))


@cost.variant
def multiplied_out(X, y, theta):
    return (theta @ X.T @ X @ theta - 2 * y @ X @ theta + np.linalg.norm(y) ** 2) / 2 / len(y)


zero_one.hint("A comparison of two arrays gives True or False for each row.")
zero_one.hint("True counts as 1, so the mean of a boolean array is a fraction.")
zero_one.mistake(
    "Each wrong label costs 1, however far it is from the true one.",
    edit=("y != y_hat", "abs(y - y_hat)"),
)


@zero_one.mistake("All labels but 0 are treated as one class. There may be many classes.")
def two_classes(y, y_hat):
    return np.mean(np.logical_xor(y, y_hat))


@zero_one.variant
def one_minus_accuracy(y, y_hat):
    return 1 - np.count_nonzero(y == y_hat) / y.size


@zero_one.variant
def counting(y, y_hat):
    return len([i for i in range(len(y)) if y[i] != y_hat[i]]) / len(y)


absolute.hint("Take the absolute value of each error first, and the mean last.")


@absolute.mistake("Positive and negative errors cancel. Take the absolute value before the mean.")
def size_of_mean(y, y_hat):
    return abs(np.mean(y - y_hat))


@absolute.mistake("Take the absolute value after you subtract, not before.")
def difference_of_sizes(y, y_hat):
    return np.mean(np.abs(y) - np.abs(y_hat))


@absolute.variant
def larger_minus_smaller(y, y_hat):
    return sum(max(pair) - min(pair) for pair in zip(y, y_hat, strict=True)) / len(y)


@absolute.variant
def one_norm(y, y_hat):
    return np.linalg.norm(y_hat - y, 1) / len(y)


squared.hint("Square each error first, and take the mean last. There is no half here.")


@squared.mistake("The errors are averaged first and squared after, so they cancel. Square each.")
def square_of_mean(y, y_hat):
    return np.mean(y - y_hat) ** 2


@squared.mistake("This is the variance of the errors. Do not subtract their mean.")
def variance_of_errors(y, y_hat):
    return np.var(y - y_hat)


@squared.variant
def inner_product(y, y_hat):
    return np.dot(y - y_hat, y - y_hat) / len(y)


@squared.variant
def spread_and_bias(y, y_hat):
    return np.var(y_hat - y) + np.mean(y_hat - y) ** 2


surface.hint("Build `X` once, from a column of ones and `x`. Then `compute_cost` gives one entry.")
surface.hint(
    "Start from `np.zeros` with the final shape, and fill it in two nested loops with `enumerate`."
)
surface.mistake(
    "Intercept and slope are swapped. The slope multiplies x.", edit=("[a, b]", "[b, a]")
)


@surface.mistake("Every row equals the last one. Are all your rows one and the same list?")
def shared_rows(x, y, intercepts, slopes):
    return [solution.cost_surface(x, y, intercepts, slopes)[-1]] * len(intercepts)


@surface.mistake(cause="integer_storage")
def stored_like_the_grid(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, intercepts, slopes).astype(intercepts.dtype)


@surface.variant
def all_at_once(x, y, intercepts, slopes):
    a, b = np.meshgrid(intercepts, slopes, indexing="ij")
    return np.mean((a[..., None] + b[..., None] * x - y) ** 2, axis=-1) / 2


@surface.variant
def nested_lists(x, y, intercepts, slopes):
    return [[solution.squared_loss(y, a + b * x) / 2 for b in slopes] for a in intercepts]

import numpy as np

from . import solution
from .public import absolute, cost, predict, squared, surface, zero_one

ALL_PAIRS = (
    "Every guess is compared with every target. A column and a flat array make an m by m table."
)


@predict.mistake("The products of features and parameters are never added up. Sum along each row.")
def entry_by_entry(X, theta):
    return X * theta


@predict.mistake("The products are summed down the columns. Each row needs its own sum.")
def summed_by_column(X, theta):
    return np.sum(X * theta, axis=0)


@predict.mistake("All the predictions are added into one number. Each row needs its own.")
def all_added(X, theta):
    return np.sum(X * theta)


@predict.mistake("The intercept is added twice. The column of ones already brings it in.")
def intercept_twice(X, theta):
    return theta[0] + X @ theta


@predict.mistake("The intercept is left out. The first column and parameter count like the others.")
def no_intercept(X, theta):
    return X[:, 1:] @ theta[1:]


@predict.mistake("Only the first two parameters are used. X may have any number of columns.")
def one_feature(X, theta):
    return theta[0] + theta[1] * X[:, 1]


@predict.mistake("The products in each row are averaged. A prediction is their sum.")
def averaged(X, theta):
    return np.mean(X * theta, axis=1)


@predict.mistake("Only the last feature counts. Add each product to the total; do not replace it.")
def last_product_only(X, theta):
    return X[:, -1] * theta[-1]


@predict.variant
def row_by_row(X, theta):
    return [sum(x * weight for x, weight in zip(row, theta, strict=True)) for row in X]


@predict.variant
def as_a_column(X, theta):
    return theta[0] + X[:, 1:].dot(theta[1:].reshape(-1, 1))


@cost.mistake("The result is twice too large. Look at the constant in front of the sum.")
def no_half(X, y, theta):
    return np.mean((X @ theta - y) ** 2)


@cost.mistake("The result is m times too large. The sum is halved, but not divided by m.")
def no_mean(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / 2


@cost.mistake("This is the plain sum of the squared errors. It is not yet divided by 2m.")
def plain_sum(X, y, theta):
    return np.sum((X @ theta - y) ** 2)


@cost.mistake("The sum is halved and then multiplied by m. To divide by a product, use brackets.")
def no_brackets(X, y, theta):
    return 1 / 2 * len(y) * np.sum((X @ theta - y) ** 2)


@cost.mistake("The result is m times too small. A mean has already divided by m.")
def divided_twice(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / (2 * len(y))


@cost.mistake("The sum is divided by the number of parameters. m is the number of rows.")
def divided_by_n(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * len(theta))


@cost.mistake("The sum is divided by the number of entries in X. m is the number of rows.")
def divided_by_size(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * X.size)


@cost.mistake("The errors are added first and squared after, so they cancel. Square each one.")
def square_of_sum(X, y, theta):
    return np.sum(X @ theta - y) ** 2 / (2 * len(y))


@cost.mistake("The errors are not squared, so the cost can even be negative.")
def no_square(X, y, theta):
    return np.mean(X @ theta - y) / 2


@cost.mistake("The errors are doubled, not squared. In Python a power has two stars.")
def doubled_errors(X, y, theta):
    return np.sum((X @ theta - y) * 2) / (2 * len(y))


@cost.mistake("The sizes of the errors are added. This cost adds their squares.")
def absolute_errors(X, y, theta):
    return np.mean(np.abs(X @ theta - y)) / 2


@cost.mistake("The norm of the errors is not squared. A norm ends with a square root.")
def norm_not_squared(X, y, theta):
    return np.linalg.norm(X @ theta - y) / (2 * len(y))


@cost.mistake("Only y is squared. Put brackets round the whole error.")
def only_y_squared(X, y, theta):
    return np.mean(X @ theta - y**2) / 2


@cost.mistake(
    "Every prediction is compared with every target. "
    "A column minus a flat array is an m by m table: give both the same shape."
)
def all_pairs(X, y, theta):
    return np.sum((X @ theta - y[:, None]) ** 2) / (2 * len(y))


@cost.mistake(
    "Every prediction is compared with every target, and the mean is over all those pairs. "
    "A column minus a flat array is an m by m table: give both the same shape."
)
def mean_of_all_pairs(X, y, theta):
    return np.mean((X @ theta - y[:, None]) ** 2) / 2


@cost.mistake("The predictions use only two parameters. X may have any number of columns.")
def straight_line_only(X, y, theta):
    return solution.compute_cost(X[:, :2], y, theta[:2])


@cost.mistake("The first row is left out of the sum. Python counts from 0.")
def first_row_skipped(X, y, theta):
    return no_mean(X[1:], y[1:], theta) / len(y)


@cost.mistake("The last row is left out of the sum. A range already stops before its end.")
def last_row_skipped(X, y, theta):
    return no_mean(X[:-1], y[:-1], theta) / len(y)


@cost.mistake("Only the last row counts. Add each squared error to the total; do not replace it.")
def last_row_only(X, y, theta):
    return no_mean(X[-1:], y[-1:], theta) / len(y)


@cost.mistake("Only the first row counts. Is the `return` inside the loop?")
def first_row_only(X, y, theta):
    return no_mean(X[:1], y[:1], theta) / len(y)


@cost.mistake(cause="missing_reduction")
def never_summed(X, y, theta):
    errors = X @ theta - y
    return errors.T * errors / (2 * len(y))


@cost.mistake(cause="argument_changed")
def overwrites_y(X, y, theta):
    y -= X @ theta
    return y @ y / (2 * len(y))


@cost.mistake("The targets are added to the predictions. An error is their difference.")
def targets_added(X, y, theta):
    return np.mean((X @ theta + y) ** 2) / 2


@cost.mistake("The intercept is added twice. The column of ones already brings it in.")
def intercept_counted_twice(X, y, theta):
    return np.mean((X @ theta + theta[0] - y) ** 2) / 2


@cost.mistake("Predictions and targets are squared before the subtraction. Square the difference.")
def squares_subtracted(X, y, theta):
    return np.mean((X @ theta) ** 2 - y**2) / 2


@cost.mistake("Each prediction holds those of the rows before it. Start each row's sum from zero.")
def prediction_never_reset(X, y, theta):
    return np.mean((np.cumsum(X @ theta) - y) ** 2) / 2


@cost.mistake("The total is divided by 2m in every round. Divide once, after the loop.")
def divided_in_the_loop(X, y, theta):
    total = 0
    for error in X @ theta - y:
        total = (total + error**2) / (2 * len(y))
    return total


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


@zero_one.mistake("This is the accuracy, the fraction of right labels. A loss counts wrong ones.")
def accuracy(y, y_hat):
    return np.mean(y == y_hat)


@zero_one.mistake("This is the number of wrong labels. Give it as a fraction of all the labels.")
def count(y, y_hat):
    return np.sum(y != y_hat)


@zero_one.mistake("This is a percentage. Give a fraction between 0 and 1.")
def percentage(y, y_hat):
    return 100 * np.mean(y != y_hat)


@zero_one.mistake("Labels are names, not amounts. Each wrong one costs 1, however far off it is.")
def label_distance(y, y_hat):
    return np.mean(np.abs(y - y_hat))


@zero_one.mistake("The labels' difference is squared. Each wrong label costs 1, whatever it is.")
def squared_distance(y, y_hat):
    return np.mean((y - y_hat) ** 2)


@zero_one.mistake("All labels but 0 are treated as one class. There may be many classes.")
def two_classes(y, y_hat):
    return np.mean(np.logical_xor(y, y_hat))


@zero_one.mistake("The labels' differences keep their signs and sizes. Each wrong label costs 1.")
def signed_distance(y, y_hat):
    return np.mean(y - y_hat)


@zero_one.mistake("Only guesses that are too low count. Any label that differs is wrong.")
def too_low_only(y, y_hat):
    return np.mean(y > y_hat)


@zero_one.mistake(ALL_PAIRS)
def all_pairs_of_labels(y, y_hat):
    return np.mean(y[:, None] != y_hat)


@zero_one.mistake("The labels are first cut into two classes. There may be many classes.")
def thresholded(y, y_hat):
    return np.mean((y > 0.5) != (y_hat > 0.5))


@zero_one.variant
def one_minus_accuracy(y, y_hat):
    return 1 - np.count_nonzero(y == y_hat) / y.size


@zero_one.variant
def counting(y, y_hat):
    return len([i for i in range(len(y)) if y[i] != y_hat[i]]) / len(y)


@absolute.mistake("The errors keep their signs, so they cancel. Only their sizes count.")
def signed(y, y_hat):
    return np.mean(y - y_hat)


@absolute.mistake("Guesses that are too low count as negative. Only an error's size counts.")
def signed_the_other_way(y, y_hat):
    return np.mean(y_hat - y)


@absolute.mistake("The errors cancel before the sign is dropped. Take the size of each one first.")
def size_of_mean(y, y_hat):
    return abs(np.mean(y - y_hat))


@absolute.mistake("This is the total of the errors. The loss is their mean.")
def total(y, y_hat):
    return np.sum(np.abs(y - y_hat))


@absolute.mistake("The result is half of the loss. Only `compute_cost` has a half.")
def halved(y, y_hat):
    return np.mean(np.abs(y - y_hat)) / 2


@absolute.mistake("The signs are dropped before the subtraction. Take the size of the difference.")
def difference_of_sizes(y, y_hat):
    return np.mean(np.abs(y) - np.abs(y_hat))


@absolute.mistake("This is the median of the errors. The loss is their mean.")
def median(y, y_hat):
    return np.median(np.abs(y - y_hat))


@absolute.mistake(ALL_PAIRS)
def all_pairs_of_sizes(y, y_hat):
    return np.mean(np.abs(y[:, None] - y_hat))


@absolute.mistake("The errors are squared. This loss averages their sizes.")
def squares_for_sizes(y, y_hat):
    return np.mean((y - y_hat) ** 2)


@absolute.mistake("The root comes after the mean of the squares. Take each error's size first.")
def root_of_the_mean(y, y_hat):
    return np.sqrt(np.mean((y - y_hat) ** 2))


@absolute.mistake("This uses the Euclidean norm of the errors. Add their sizes instead.")
def euclidean_norm(y, y_hat):
    return np.linalg.norm(y - y_hat) / len(y)


@absolute.variant
def larger_minus_smaller(y, y_hat):
    return sum(max(pair) - min(pair) for pair in zip(y, y_hat, strict=True)) / len(y)


@absolute.variant
def one_norm(y, y_hat):
    return np.linalg.norm(y_hat - y, 1) / len(y)


@squared.mistake("The result is half of the loss. Only `compute_cost` has a half.")
def with_a_half(y, y_hat):
    return np.mean((y - y_hat) ** 2) / 2


@squared.mistake("This is the total of the squared errors. The loss is their mean.")
def total_of_squares(y, y_hat):
    return np.sum((y - y_hat) ** 2)


@squared.mistake("This is the root of the mean squared error. The loss has no square root.")
def root_mean(y, y_hat):
    return np.sqrt(np.mean((y - y_hat) ** 2))


@squared.mistake("The errors are averaged first and squared after, so they cancel. Square each.")
def square_of_mean(y, y_hat):
    return np.mean(y - y_hat) ** 2


@squared.mistake("The two arrays are squared before the subtraction. Square the difference.")
def difference_of_squares(y, y_hat):
    return np.mean(y**2 - y_hat**2)


@squared.mistake("The sizes of the errors are averaged. This loss averages their squares.")
def not_squared(y, y_hat):
    return np.mean(np.abs(y - y_hat))


@squared.mistake(ALL_PAIRS)
def all_pairs_of_squares(y, y_hat):
    return np.mean((y[:, None] - y_hat) ** 2)


@squared.mistake("The errors are added first and squared after, so they cancel. Square each one.")
def square_of_the_total(y, y_hat):
    return np.sum(y - y_hat) ** 2 / len(y)


@squared.mistake("This is the variance of the errors. Square them without taking off their mean.")
def variance_of_errors(y, y_hat):
    return np.var(y - y_hat)


@squared.mistake("The norm of the errors is not squared. A norm ends with a square root.")
def plain_norm(y, y_hat):
    return np.linalg.norm(y - y_hat) / len(y)


@squared.mistake("The errors are doubled, not squared. In Python a power has two stars.")
def times_two(y, y_hat):
    return np.mean((y - y_hat) * 2)


@squared.variant
def inner_product(y, y_hat):
    return np.dot(y - y_hat, y - y_hat) / len(y)


@squared.variant
def spread_and_bias(y, y_hat):
    return np.var(y_hat - y) + np.mean(y_hat - y) ** 2


@surface.mistake(
    "The table is transposed: it needs a row for each intercept. "
    "If you use np.meshgrid, read about its `indexing`."
)
def row_for_each_slope(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, intercepts, slopes).T


@surface.mistake("Intercept and slope have changed places. It is the slope that multiplies x.")
def roles_swapped(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, slopes, intercepts).T


@surface.mistake("The costs are twice too large. As in `compute_cost`, the divisor is 2m.")
def surface_without_half(x, y, intercepts, slopes):
    return 2 * solution.cost_surface(x, y, intercepts, slopes)


@surface.mistake("The costs are m times too large. As in `compute_cost`, the divisor is 2m.")
def surface_without_mean(x, y, intercepts, slopes):
    return len(y) * solution.cost_surface(x, y, intercepts, slopes)


@surface.mistake("The intercepts have no effect. x comes without a column of ones.")
def through_the_origin(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, 0 * intercepts, slopes)


@surface.mistake("The positions i and j are used as the line. Use the intercept and slope there.")
def positions_as_values(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, np.arange(len(intercepts)), np.arange(len(slopes)))


@surface.mistake("Each intercept meets only one slope. Every pair needs its own cost.")
def paired_off(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, intercepts, slopes).diagonal()


@surface.mistake("Every row equals the last one. Are all your rows one and the same list?")
def shared_rows(x, y, intercepts, slopes):
    return [solution.cost_surface(x, y, intercepts, slopes)[-1]] * len(intercepts)


@surface.mistake(cause="flattened")
def one_long_list(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, intercepts, slopes).ravel()


@surface.mistake(cause="integer_storage")
def stored_like_the_grid(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, intercepts, slopes).astype(intercepts.dtype)


@surface.mistake("The errors are added first and squared after, so they cancel. Square each one.")
def surface_of_summed_errors(x, y, intercepts, slopes):
    return [[np.sum(a + b * x - y) ** 2 / (2 * len(y)) for b in slopes] for a in intercepts]


@surface.mistake("Each entry holds the costs before it too. Start each line's total from zero.")
def surface_never_reset(x, y, intercepts, slopes):
    costs = solution.cost_surface(x, y, intercepts, slopes)
    return costs.cumsum().reshape(costs.shape)


@surface.mistake("The costs add up along each row. Start each line's total from zero.")
def surface_reset_by_row(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, intercepts, slopes).cumsum(axis=1)


@surface.mistake("Intercept and slope lose their fractions. Keep theta in floats.")
def integer_line(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, np.trunc(intercepts), np.trunc(slopes))


@surface.mistake("The slope's term is added to the error. Put brackets round the whole line.")
def line_without_brackets(x, y, intercepts, slopes):
    return solution.cost_surface(x, y, intercepts, -slopes)


@surface.mistake(ALL_PAIRS)
def surface_of_all_pairs(x, y, intercepts, slopes):
    return sum(solution.cost_surface(x, np.full(len(y), one), intercepts, slopes) for one in y)


@surface.variant
def all_at_once(x, y, intercepts, slopes):
    a, b = np.meshgrid(intercepts, slopes, indexing="ij")
    return np.mean((a[..., None] + b[..., None] * x - y) ** 2, axis=-1) / 2


@surface.variant
def nested_lists(x, y, intercepts, slopes):
    return [[solution.squared_loss(y, a + b * x) / 2 for b in slopes] for a in intercepts]

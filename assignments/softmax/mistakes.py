import math

import numpy as np

from . import solution
from .public import fit, gradient, loss, one_hot, predict, softmax


def shifted(Z):
    return np.exp(Z - Z.max(axis=1, keepdims=True))


def normalised(powers):
    return powers / powers.sum(axis=1, keepdims=True)


def model(X, y, W):
    """The probabilities and the one-hot labels."""
    return solution.softmax(X @ W), np.eye(W.shape[1])[y]


def distinct_columns(y):
    """One-hot labels that are too narrow when any class is absent."""
    return np.eye(len(set(y)))[y]


WHOLE_ARRAY = "The whole array adds up to one. Each row should add up to one by itself."
LOST_AXIS = (
    "One number for each row is held in a flat array, which NumPy lines up with the columns. Keep "
    "the rows' totals and maxima as columns of shape (m, 1)."
)
ABSENT = "It fails when a class is absent from `y`. `W` tells how many classes there are."
COLUMNS = "Each column adds up to one, but an example is a row. Look at the axis of your sum."


@softmax.mistake(
    "Right for small scores, but the exponential overflows for large ones. What can you take from "
    "every score in a row without changing its probabilities?"
)
def no_shift(Z):
    return normalised(np.exp(Z))


@softmax.mistake(
    "One shift serves the whole array, so a row far below the others becomes 0/0. Each row needs "
    "a shift of its own."
)
def one_shift_for_all(Z):
    return normalised(np.exp(Z - Z.max()))


@softmax.mistake(
    "When one row holds scores that lie far apart, some are still huge after your shift. Which "
    "shift leaves no score above zero?"
)
def shift_too_small(Z):
    return normalised(np.exp(Z - Z.mean(axis=1, keepdims=True)))


@softmax.mistake(WHOLE_ARRAY)
def whole_array(Z):
    powers = np.exp(Z - Z.max())
    return powers / powers.sum()


@softmax.mistake(WHOLE_ARRAY)
def whole_array_unshifted(Z):
    return np.exp(Z) / np.exp(Z).sum()


@softmax.mistake(WHOLE_ARRAY)
def whole_array_after_row_shift(Z):
    return shifted(Z) / shifted(Z).sum()


@softmax.mistake(COLUMNS)
def down_the_columns(Z):
    return solution.softmax(Z.T).T


@softmax.mistake(COLUMNS)
def column_sums(Z):
    return shifted(Z) / shifted(Z).sum(axis=0)


@softmax.mistake(LOST_AXIS)
def totals_lose_their_axis(Z):
    return shifted(Z) / shifted(Z).sum(axis=1)


@softmax.mistake(LOST_AXIS)
def unshifted_totals_lose_their_axis(Z):
    return np.exp(Z) / np.exp(Z).sum(axis=1)


@softmax.mistake(LOST_AXIS)
def maxima_lose_their_axis(Z):
    return normalised(np.exp(Z - Z.max(axis=1)))


@softmax.mistake(LOST_AXIS)
def both_lose_their_axis(Z):
    powers = np.exp(Z - Z.max(axis=1))
    return powers / powers.sum(axis=1)


@softmax.mistake("The scores are shifted above the fraction bar but not below it.")
def numerator_shifted(Z):
    return shifted(Z) / np.exp(Z).sum(axis=1, keepdims=True)


@softmax.mistake("The exponentials are never divided by their row's total.")
def not_normalised(Z):
    return shifted(Z)


@softmax.mistake(
    "Extreme scores are cut off, which loses the differences between them. Shift them instead."
)
def clipped_scores(Z):
    return normalised(np.exp(np.clip(Z, -500, 500)))


@softmax.mistake(
    "With integer scores the probabilities lose their fractions. An array made in the likeness "
    "of `Z` holds integers too."
)
def integer_output(Z):
    P = np.zeros_like(Z)
    P[:] = solution.softmax(Z)
    return P


@softmax.mistake(cause="argument_changed")
def shifts_in_place(Z):
    Z -= Z.max(axis=1, keepdims=True)
    return normalised(np.exp(Z))


@softmax.mistake("Each column is shifted by its own amount, which changes a row's probabilities.")
def shifted_by_column(Z):
    return normalised(np.exp(Z - Z.max(axis=0)))


@softmax.mistake("The scores are divided by their total with no exponential.")
def no_exponential(Z):
    return normalised(Z)


@softmax.mistake("Each score goes through a sigmoid. Softmax uses the exponential of each.")
def sigmoids(Z):
    return normalised(1 / (1 + np.exp(-Z)))


@softmax.mistake("The lowest score gets the highest probability. Look at the sign in the exponent.")
def scores_negated(Z):
    return solution.softmax(-Z)


@softmax.mistake("The scores are divided by their maximum, which changes the result. Subtract it.")
def divided_by_the_maximum(Z):
    return normalised(np.exp(Z / Z.max(axis=1, keepdims=True)))


@softmax.mistake("The scores are shifted below the fraction bar but not above it.")
def denominator_shifted(Z):
    return np.exp(Z) / shifted(Z).sum(axis=1, keepdims=True)


@softmax.mistake("The exponentials are divided by the total of the scores. Use their own total.")
def total_of_the_scores(Z):
    return np.exp(Z) / Z.sum(axis=1, keepdims=True)


@softmax.variant
def by_log_sum_exp(Z):
    return np.exp(Z - np.logaddexp.reduce(Z.astype(float), axis=1)[:, None])


@softmax.variant
def row_by_row(Z):
    powers = [[math.exp(score - max(row)) for score in row] for row in Z.tolist()]
    return [[power / (sum(row) + 1e-12) for power in row] for row in powers]


@one_hot.mistake("The width comes from the largest label. It should be `k`, whatever `y` holds.")
def width_from_largest_label(y, k):
    return np.eye(y.max() + 1)[y]


@one_hot.mistake("Only the classes found in `y` get a column. An absent class needs one too.")
def only_present_classes(y, k):
    return y[:, None] == np.unique(y)


@one_hot.mistake(
    "The width is the number of different labels. It should be `k`, whatever `y` holds."
)
def width_from_distinct_labels(y, k):
    return np.eye(len(set(y)))[y]


@one_hot.mistake("Each 1 is one column too far left. The classes are numbered from 0.")
def labels_from_one(y, k):
    return np.eye(k)[y - 1]


@one_hot.mistake(
    "Whole columns are set to 1. Does each label index every row, or are all your rows one list?"
)
def whole_columns(y, k):
    Y = np.zeros((len(y), k))
    Y[:, y] = 1
    return Y


@one_hot.mistake(cause="transposed")
def examples_in_columns(y, k):
    return np.eye(k)[:, y]


@one_hot.mistake(
    "The 1s move left when a lower class is absent. A label is its own column's number."
)
def columns_of_present_classes(y, k):
    return np.eye(k)[np.unique(y, return_inverse=True)[1]]


@one_hot.mistake("Rows of class 0 get no 1. The classes are numbered from 0.")
def class_zero_unmarked(y, k):
    return np.eye(k)[y] * (y > 0)[:, None]


@one_hot.mistake("Each row keeps the marks of the rows before it. Start each from zeros.")
def rows_keep_their_marks(y, k):
    return np.maximum.accumulate(np.eye(k)[y])


@one_hot.variant
def by_comparison(y, k):
    return y[:, None] == np.arange(k)


@one_hot.variant
def as_lists(y, k):
    return [[int(label == column) for column in range(k)] for label in y]


@loss.mistake("The loss is k times too small. Average over the examples, not over the classes too.")
def mean_over_classes(X, y, W):
    P, Y = model(X, y, W)
    return -np.mean(Y * np.log(P))


@loss.mistake("The losses of the examples are added up. The loss is their mean.")
def summed_loss(X, y, W):
    return solution.cross_entropy(X, y, W) * len(y)


@loss.mistake("The loss is negative. The logarithm of a probability is below zero: mind the sign.")
def no_minus(X, y, W):
    return -solution.cross_entropy(X, y, W)


@loss.mistake(
    "The other classes add terms of their own, as in the loss for two classes. Here only the "
    "probability of the true class counts."
)
def binary_loss_for_each_class(X, y, W):
    P, Y = model(X, y, W)
    return -np.sum(Y * np.log(P) + (1 - Y) * np.log(1 - P)) / len(y)


@loss.mistake(
    "Every row is paired with every label. Take one entry from each row: its own label's."
)
def all_rows_with_all_labels(X, y, W):
    return -np.mean(np.log(solution.softmax(X @ W)[:, y]))


@loss.mistake("The loss uses each row's most probable class. It should use the true class.")
def likeliest_class(X, y, W):
    return -np.mean(np.log(solution.softmax(X @ W).max(axis=1)))


@loss.mistake(
    "The probabilities are averaged before the logarithm. Take each one's logarithm first."
)
def log_of_the_mean(X, y, W):
    P, Y = model(X, y, W)
    return -np.log(np.sum(P * Y) / len(y))


@loss.mistake("The probabilities of the true classes are averaged with no logarithm.")
def no_logarithm(X, y, W):
    P, Y = model(X, y, W)
    return -np.sum(P * Y) / len(y)


@loss.mistake(ABSENT)
def loss_counts_classes_in_y(X, y, W):
    return -np.sum(np.eye(y.max() + 1)[y] * np.log(solution.softmax(X @ W))) / len(y)


@loss.mistake(cause="factor")
def base_two(X, y, W):
    return solution.cross_entropy(X, y, W) / np.log(2)


@loss.mistake(ABSENT)
def loss_counts_distinct_labels(X, y, W):
    return -np.sum(distinct_columns(y) * np.log(solution.softmax(X @ W))) / len(y)


@loss.mistake("Each row uses the class before its own. The classes are numbered from 0.")
def loss_with_labels_from_one(X, y, W):
    return solution.cross_entropy(X, y - 1, W)


@loss.mistake("The total is divided by the number of classes. Divide by the number of rows.")
def divided_by_k(X, y, W):
    return summed_loss(X, y, W) / W.shape[1]


@loss.mistake("The probabilities are normalised down the columns. An example is a row.")
def loss_down_the_columns(X, y, W):
    return -np.mean(np.log(down_the_columns(X @ W)[range(len(y)), y]))


@loss.mistake("Softmax is applied twice. Its result is already a table of probabilities.")
def softmax_twice(X, y, W):
    return -np.mean(np.log(solution.softmax(solution.softmax(X @ W))[range(len(y)), y]))


@loss.mistake("The probabilities come from a sigmoid of each score. Use softmax on each row.")
def sigmoid_probabilities(X, y, W):
    return np.mean(np.logaddexp(0, -X @ W)[range(len(y)), y])


@loss.mistake("Every class adds its logarithm. Only the true class of each row counts.")
def every_class_counts(X, y, W):
    return -np.sum(np.log(solution.softmax(X @ W))) / len(y)


@loss.mistake("The epsilon inside the logarithm is large enough to change the loss.")
def large_epsilon(X, y, W):
    return -np.mean(np.log(solution.softmax(X @ W)[range(len(y)), y] + 1e-5))


@loss.variant
def with_an_epsilon(X, y, W):
    P, Y = model(X, y, W)
    return -np.sum(Y * np.log(P + 1e-12)) / len(X)


@loss.variant
def from_the_scores(X, y, W):
    return sum(np.log(np.exp(z).sum()) - z[c] for z, c in zip(X @ W, y, strict=True)) / len(y)


@gradient.mistake(
    "The labels play no part. The error is the probabilities minus the one-hot labels."
)
def labels_not_subtracted(X, y, W):
    return X.T @ solution.softmax(X @ W) / len(y)


@gradient.mistake("The gradient has the wrong sign. Look at the order of the subtraction.")
def labels_minus_probabilities(X, y, W):
    return -solution.softmax_gradient(X, y, W)


@gradient.mistake("The gradient is m times too large. The loss is a mean, so its gradient is too.")
def summed_gradient(X, y, W):
    return solution.softmax_gradient(X, y, W) * len(y)


@gradient.mistake("The gradient is k times too small. Divide by the number of examples only.")
def divided_by_classes_too(X, y, W):
    return solution.softmax_gradient(X, y, W) / W.shape[1]


@gradient.mistake("The errors use the raw scores. Turn the scores into probabilities first.")
def scores_for_probabilities(X, y, W):
    return X.T @ (X @ W - np.eye(W.shape[1])[y]) / len(y)


@gradient.mistake("The class numbers themselves are subtracted. Make them one-hot first.")
def raw_labels(X, y, W):
    return X.T @ (solution.softmax(X @ W) - y[:, None]) / len(y)


@gradient.mistake("One is taken from whole columns. Take it from one entry in each row.")
def one_from_whole_columns(X, y, W):
    P = solution.softmax(X @ W)
    P[:, y] -= 1
    return X.T @ P / len(y)


@gradient.mistake(ABSENT)
def gradient_counts_classes_in_y(X, y, W):
    return X.T @ (solution.softmax(X @ W) - np.eye(y.max() + 1)[y]) / len(y)


@gradient.mistake(cause="transposed")
def classes_in_rows(X, y, W):
    return solution.softmax_gradient(X, y, W).T


@gradient.mistake(ABSENT)
def gradient_counts_distinct_labels(X, y, W):
    return X.T @ (solution.softmax(X @ W) - distinct_columns(y)) / len(y)


@gradient.mistake(
    "A class that is absent from `y` gets no gradient. Its probabilities still count."
)
def absent_class_skipped(X, y, W):
    return solution.softmax_gradient(X, y, W) * np.isin(range(W.shape[1]), y)


@gradient.mistake("Only the true class of each row has an error. The other classes have one too.")
def true_class_only(X, y, W):
    P, Y = model(X, y, W)
    return X.T @ ((P - 1) * Y) / len(y)


@gradient.mistake("Each row marks the class before its own. The classes are numbered from 0.")
def gradient_with_labels_from_one(X, y, W):
    return solution.softmax_gradient(X, y - 1, W)


@gradient.mistake("The sum is divided by the number of classes. Divide by the number of rows.")
def gradient_over_k(X, y, W):
    return summed_gradient(X, y, W) / W.shape[1]


@gradient.mistake("The errors are multiplied by P(1 - P). With cross-entropy, that factor cancels.")
def slope_of_the_softmax(X, y, W):
    P, Y = model(X, y, W)
    return X.T @ ((P - Y) * P * (1 - P)) / len(y)


@gradient.mistake("The errors use the predicted classes. Use the probabilities themselves.")
def hard_predictions(X, y, W):
    marks = np.eye(W.shape[1])
    return X.T @ (marks[(X @ W).argmax(axis=1)] - marks[y]) / len(y)


@gradient.variant
def by_outer_products(X, y, W):
    P, Y = model(X, y, W)
    return sum(map(np.outer, X, P - Y)) / len(y)


@gradient.variant
def by_indexing(X, y, W):
    errors = normalised(np.exp(X @ W))
    errors[range(len(y)), y] -= 1
    return np.asmatrix(X).T * errors / len(y)


@fit.mistake("The steps go uphill, so the loss grows. Move against the gradient.")
def uphill(X, y, W, alpha, iterations):
    return solution.fit_softmax(X, y, W, -alpha, iterations)


@fit.mistake("Every step reuses the first gradient. Compute it again from the current weights.")
def stale_gradient(X, y, W, alpha, iterations):
    return W - iterations * alpha * solution.softmax_gradient(X, y, W)


@fit.mistake(
    "Only one step has any effect. Does the loop return early, or start each step from the "
    "first `W`?"
)
def one_step(X, y, W, alpha, iterations):
    return solution.fit_softmax(X, y, W, alpha, 1)


@fit.mistake("The descent starts from zeros. Start from the `W` that is passed.")
def starts_from_zero(X, y, W, alpha, iterations):
    return solution.fit_softmax(X, y, 0 * W, alpha, iterations)


@fit.mistake("The steps are m times too small. The gradient is already a mean.")
def divided_twice(X, y, W, alpha, iterations):
    return solution.fit_softmax(X, y, W, alpha / len(y), iterations)


@fit.mistake(cause="step_count")
def one_step_short(X, y, W, alpha, iterations):
    return solution.fit_softmax(X, y, W, alpha, iterations - 1)


@fit.mistake(cause="argument_changed")
def updates_the_callers_weights(X, y, W, alpha, iterations):
    W[:] = solution.fit_softmax(X, y, W, alpha, iterations)
    return W


@fit.mistake(ABSENT)
def fit_counts_classes_in_y(X, y, W, alpha, iterations):
    for _ in range(iterations):
        W = W - alpha * gradient_counts_classes_in_y(X, y, W)
    return W


@fit.mistake(
    "The classes move one after another, and each sees the new weights of those before it. "
    "Compute the whole gradient first, then move them all."
)
def one_class_at_a_time(X, y, W, alpha, iterations):
    W = W.copy()
    for c in [*range(W.shape[1])] * iterations:
        W[:, c] -= alpha * solution.softmax_gradient(X, y, W)[:, c]
    return W


@fit.variant
def in_place_on_a_copy(X, y, W, alpha, iterations):
    W = W.copy()
    for _ in range(iterations):
        P, Y = model(X, y, W)
        W += alpha / len(y) * X.T @ (Y - P)
    return W


@fit.variant
def by_recursion(X, y, W, alpha, iterations):
    if not iterations:
        return W.tolist()
    return by_recursion(X, y, W - alpha * solution.softmax_gradient(X, y, W), alpha, iterations - 1)


@predict.mistake("This is the best row for each class. Find the best class for each row.")
def best_row_of_each_class(X, W):
    return solution.softmax(X @ W).argmax(axis=0)


@predict.mistake("This is one position in the whole table of scores. Find one class for each row.")
def best_of_the_whole_table(X, W):
    return solution.softmax(X @ W).argmax()


@predict.mistake("This is the highest probability in each row. Return the class that has it.")
def highest_probability(X, W):
    return solution.softmax(X @ W).max(axis=1)


@predict.mistake("These are the probabilities. Return one class number for each row.")
def probabilities(X, W):
    return solution.softmax(X @ W)


@predict.mistake("This is the least likely class of each row.")
def least_likely(X, W):
    return (X @ W).argmin(axis=1)


@predict.mistake("Each class number is one too high. The classes are numbered from 0.")
def classes_from_one(X, W):
    return (X @ W).argmax(axis=1) + 1


@predict.mistake(
    "Class 0 is chosen whenever no score is above zero. The best score may be negative."
)
def best_starts_at_zero(X, W):
    return np.maximum(X @ W, 0).argmax(axis=1)


@predict.mistake("These are one-hot rows. Return one class number for each row.")
def marked_rows(X, W):
    return np.eye(W.shape[1])[solution.predict_class(X, W)]


@predict.mistake("This is the highest score in each row. Return the class that has it.")
def highest_score(X, W):
    return (X @ W).max(axis=1)


@predict.mistake(
    "A class is chosen only when its probability is over one half. Take the most probable."
)
def needs_a_majority(X, W):
    return (solution.softmax(X @ W) > 0.5).argmax(axis=1)


@predict.mistake("The last class is never chosen. Look at where your loop ends.")
def last_class_skipped(X, W):
    return (X @ W)[:, :-1].argmax(axis=1)


@predict.mistake("The score that is largest in size wins. A very negative score should lose.")
def largest_in_size(X, W):
    return np.abs(X @ W).argmax(axis=1)


@predict.variant
def from_probabilities(X, W):
    return solution.softmax(X @ W).argmax(axis=1, keepdims=True)


@predict.variant
def with_max(X, W):
    return [max(range(len(row)), key=row.__getitem__) for row in X @ W]

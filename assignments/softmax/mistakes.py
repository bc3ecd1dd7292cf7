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

ABSENT = "It fails when a class is absent from `y`. `W` tells how many classes there are."

COLUMNS = "Each column adds up to one, but an example is a row. Look at the axis of your sum."


softmax.hint(
    "Every step works on each row by itself, so each sum or maximum needs `axis=1` and "
    "`keepdims=True`."
)
softmax.hint(
    "Before `np.exp`, subtract something from each row so that its largest score becomes 0."
)
softmax.mistake(
    "Right for small scores, but `exp` overflows for large ones. What can you subtract from every "
    "score in a row without changing its probabilities?",
    edit=(" - Z.max(axis=1, keepdims=True)", ""),
)
softmax.mistake(
    "One number is subtracted from the whole array, so a row far below the others becomes 0/0. "
    "Each row needs its own shift.",
    edit=("Z.max(axis=1, keepdims=True)", "Z.max()"),
)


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


@softmax.mistake(
    "Extreme scores are cut off, which loses the differences between them. Shift them instead."
)
def clipped_scores(Z):
    return normalised(np.exp(np.clip(Z, -500, 500)))


@softmax.mistake(
    "With integer scores the probabilities lose their fractions. `np.zeros_like(Z)` has the dtype "
    "of `Z`."
)
def integer_output(Z):
    P = np.zeros_like(Z)
    P[:] = solution.softmax(Z)
    return P


@softmax.mistake(cause="argument_changed")
def shifts_in_place(Z):
    Z -= Z.max(axis=1, keepdims=True)
    return normalised(np.exp(Z))


@softmax.variant
def by_log_sum_exp(Z):
    return np.exp(Z - np.logaddexp.reduce(Z.astype(float), axis=1)[:, None])


@softmax.variant
def row_by_row(Z):
    powers = [[math.exp(score - max(row)) for score in row] for row in Z.tolist()]
    return [[power / (sum(row) + 1e-12) for power in row] for row in powers]


one_hot.hint("Start from zeros of shape `(m, k)`.")
one_hot.hint("Two index arrays, one of rows and one of columns, set one entry in each row.")
one_hot.mistake(
    "The width comes from the largest label. It should be `k`, whatever `y` holds.",
    edit=("np.eye(k)", "np.eye(y.max() + 1)"),
)
one_hot.mistake(
    "Each 1 is one column too far left. The classes are numbered from 0.", edit=("[y]", "[y - 1]")
)


@one_hot.mistake(
    "Whole columns are set to 1. Does each label index every row, or are all your rows one list?"
)
def whole_columns(y, k):
    Y = np.zeros((len(y), k))
    Y[:, y] = 1
    return Y


@one_hot.mistake(
    "The 1s move left when a lower class is absent. A label is its own column's number."
)
def columns_of_present_classes(y, k):
    return np.eye(k)[np.unique(y, return_inverse=True)[1]]


@one_hot.variant
def by_comparison(y, k):
    return y[:, None] == np.arange(k)


@one_hot.variant
def as_lists(y, k):
    return [[int(label == column) for column in range(k)] for label in y]


loss.hint("Get the probabilities from your `softmax`. You need only one of them from each row.")
loss.hint(
    "`P[:, y]` takes whole columns. For one entry of each row, the rows need an index array too."
)
loss.mistake(
    "Every row is paired with every label. Take one entry from each row, with an index array for "
    "the rows too.",
    edit=("np.arange(len(y)), y", ":, y"),
)


@loss.mistake(
    "The other classes add terms of their own, as in the loss for two classes. Here only the "
    "probability of the true class counts."
)
def binary_loss_for_each_class(X, y, W):
    P, Y = model(X, y, W)
    return -np.sum(Y * np.log(P) + (1 - Y) * np.log(1 - P)) / len(y)


@loss.mistake(
    "The probabilities are averaged before the logarithm. Take each one's logarithm first."
)
def log_of_the_mean(X, y, W):
    P, Y = model(X, y, W)
    return -np.log(np.sum(P * Y) / len(y))


@loss.mistake(ABSENT)
def loss_counts_classes_in_y(X, y, W):
    return -np.sum(np.eye(y.max() + 1)[y] * np.log(solution.softmax(X @ W))) / len(y)


@loss.mistake(ABSENT)
def loss_counts_distinct_labels(X, y, W):
    return -np.sum(distinct_columns(y) * np.log(solution.softmax(X @ W))) / len(y)


@loss.variant
def with_an_epsilon(X, y, W):
    P, Y = model(X, y, W)
    return -np.sum(Y * np.log(P + 1e-12)) / len(X)


@loss.variant
def from_the_scores(X, y, W):
    return sum(np.log(np.exp(z).sum()) - z[c] for z, c in zip(X @ W, y, strict=True)) / len(y)


gradient.hint(
    "`y` holds class numbers, and the formula needs the one-hot matrix. `W.shape[1]` is the "
    "number of classes."
)
gradient.hint(
    "Write down the shapes: the errors are `(m, k)`, `X` is `(m, n)`, and the result is `(n, k)`."
)
gradient.mistake(
    "The errors use the raw scores. Apply softmax first.", edit=("softmax(X @ W)", "X @ W")
)
gradient.mistake(
    "The class numbers themselves are subtracted. Make them one-hot first.",
    edit=("one_hot(y, W.shape[1])", "y[:, None]"),
)


@gradient.mistake(ABSENT)
def gradient_counts_classes_in_y(X, y, W):
    return X.T @ (solution.softmax(X @ W) - np.eye(y.max() + 1)[y]) / len(y)


@gradient.mistake(ABSENT)
def gradient_counts_distinct_labels(X, y, W):
    return X.T @ (solution.softmax(X @ W) - distinct_columns(y)) / len(y)


@gradient.mistake(
    "A class that is absent from `y` gets no gradient. Its probabilities still count."
)
def absent_class_skipped(X, y, W):
    return solution.softmax_gradient(X, y, W) * np.isin(range(W.shape[1]), y)


@gradient.variant
def by_outer_products(X, y, W):
    P, Y = model(X, y, W)
    return sum(map(np.outer, X, P - Y)) / len(y)


@gradient.variant
def by_indexing(X, y, W):
    errors = normalised(np.exp(X @ W))
    errors[range(len(y)), y] -= 1
    return np.asmatrix(X).T * errors / len(y)


fit.hint(
    "Call `softmax_gradient` inside the loop, with the current `W`. `W = W - ...` leaves the "
    "caller's array alone."
)


@fit.mistake("Every step reuses the first gradient. Compute it again from the current weights.")
def stale_gradient(X, y, W, alpha, iterations):
    return W - iterations * alpha * solution.softmax_gradient(X, y, W)


@fit.mistake(cause="argument_changed")
def updates_the_callers_weights(X, y, W, alpha, iterations):
    W[:] = solution.fit_softmax(X, y, W, alpha, iterations)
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


predict.hint("You need the position of each row's highest score, not the score itself.")
predict.mistake(
    "This is the best row for each class. Find the best class for each row.",
    edit=("axis=1", "axis=0"),
)
predict.mistake(
    "This is the highest score in each row. Return the class that has it.",
    edit=("np.argmax", "np.max"),
)


@predict.mistake("This is the highest probability in each row. Return the class that has it.")
def highest_probability(X, W):
    return solution.softmax(X @ W).max(axis=1)


@predict.mistake(
    "Class 0 is chosen whenever no score is above zero. The best score may be negative."
)
def best_starts_at_zero(X, W):
    return np.maximum(X @ W, 0).argmax(axis=1)


@predict.variant
def from_probabilities(X, W):
    return solution.softmax(X @ W).argmax(axis=1, keepdims=True)


@predict.variant
def with_max(X, W):
    return [max(range(len(row)), key=row.__getitem__) for row in X @ W]

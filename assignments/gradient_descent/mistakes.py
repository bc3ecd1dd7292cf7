import numpy as np

from . import solution
from .public import descent, gradient, minimize, sgd, standardize

slope = solution.gradient


def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


def follow(step, X, y, theta, iterations, record=cost):
    """A descent that is right but for its `step` or its `record`."""
    history = []
    for _ in range(iterations):
        theta = step(theta)
        history.append(record(X, y, theta))
    return theta, history


def recording(record, X, y, theta, alpha, iterations):
    return follow(lambda t: t - alpha * slope(X, y, t), X, y, theta, iterations, record)


def walk(stop, grad, x, alpha, max_steps):
    """A minimiser that is right but for its test of the gradient."""
    steps = 0
    while steps < max_steps and not stop(grad(x)):
        x, steps = x - alpha * grad(x), steps + 1
    return x, steps


def batches(order, size):
    return [order[first : first + size] for first in range(0, len(order), size)]


def one_pass(direction, theta, alpha, groups):
    for rows in groups:
        theta = theta - alpha * direction(rows, theta)
    return theta


def through(groups, X, y, theta, alpha):
    return one_pass(lambda rows, t: slope(X[rows], y[rows], t), theta, alpha, groups)


gradient.hint(
    "The errors have shape `(m,)` and the gradient has shape `(n,)`. Which product with `X` leads "
    "from one to the other?"
)


@gradient.mistake("Every entry is the mean error. Each must weight the errors by its own feature.")
def one_derivative(X, y, theta):
    return np.full(len(theta), np.mean(X @ theta - y))


@gradient.mistake(
    "The errors are summed before they are multiplied by X. Multiply each row by its own error."
)
def summed_too_soon(X, y, theta):
    return np.sum(X @ theta - y) * X.mean(axis=0)


@gradient.mistake(
    "Broadcasting compares every prediction with every target. Give both the same shape."
)
def all_pairs(X, y, theta):
    return np.sum(X.T @ (X @ theta[:, None] - y), axis=1) / len(y)


@gradient.variant
def entry_by_entry(X, y, theta):
    m, n = X.shape
    errors = [sum(X[i] * theta) - y[i] for i in range(m)]
    return [sum(errors[i] * X[i, j] for i in range(m)) / m for j in range(n)]


@gradient.variant
def as_a_column(X, y, theta):
    return (X.T @ X @ theta[:, None] - X.T @ y[:, None]) / X.shape[0]


descent.hint(
    "In each iteration, compute the gradient at the current `theta`, take the step, and then "
    "record the cost."
)
descent.hint("`theta = theta - ...` makes a new array. `theta -= ...` changes the caller's.")


@descent.mistake(
    "The parameters move one after another, so later ones see the new values of earlier ones. "
    "Find the whole gradient before you change any of them."
)
def one_after_another(X, y, theta, alpha, iterations):
    def step(old):
        new = old.copy()
        for j in range(len(new)):
            new[j] -= alpha * slope(X, y, new)[j]
        return new

    return follow(step, X, y, theta, iterations)


@descent.mistake(
    "From the second step on, the parameters move one after another. After `a = b`, two names "
    "share one array: a change to one is a change to both."
)
def shared_temporary(X, y, theta, alpha, iterations):
    theta, first = solution.gradient_descent(X, y, theta, alpha, 1)
    theta, rest = one_after_another(X, y, theta, alpha, iterations - 1)
    return theta, [*first, *rest]


@descent.mistake("Every step uses the gradient at the start. It changes whenever theta does.")
def stale_gradient(X, y, theta, alpha, iterations):
    return follow(lambda t: t - alpha * slope(X, y, theta), X, y, theta, iterations)


@descent.mistake("All the parameters move by the same amount. Each has its own derivative.")
def same_for_all(X, y, theta, alpha, iterations):
    return follow(lambda t: t - alpha * np.mean(X @ t - y), X, y, theta, iterations)


@descent.mistake("theta is right, but each cost is from before its step. Record it after the step.")
def cost_before_step(X, y, theta, alpha, iterations):
    end, history = start_in_history(X, y, theta, alpha, iterations)
    return end, history[:-1]


def start_in_history(X, y, theta, alpha, iterations):
    end, history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return end, [cost(X, y, theta), *history]


@descent.mistake("The history holds the parameters. It should hold the cost after each step.")
def history_of_parameters(X, y, theta, alpha, iterations):
    return recording(lambda X, y, t: t, X, y, theta, alpha, iterations)


@descent.mistake("theta is right, but the history is all zeros. Store the cost after each step.")
def unfilled_history(X, y, theta, alpha, iterations):
    return recording(lambda *_: 0.0, X, y, theta, alpha, iterations)


@descent.mistake("The history is twice too long: the costs are appended after a row of zeros.")
def appended_to_zeros(X, y, theta, alpha, iterations):
    end, history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return end, np.append(np.zeros(iterations), history)


@descent.mistake("Only one step is taken. Is the `return` inside the loop?")
def returns_in_loop(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, alpha, 1)


@descent.mistake(cause="argument_changed")
def overwrites_theta(X, y, theta, alpha, iterations):
    theta[:], history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return theta, history


@descent.mistake("Only one step is taken. Is the `return` inside the loop?")
def returns_before_the_history_is_full(X, y, theta, alpha, iterations):
    end, first = solution.gradient_descent(X, y, theta, alpha, 1)
    return end, np.append(first, np.zeros(iterations - 1))


@descent.mistake(cause="cut_short")
def stops_when_settled(X, y, theta, alpha, iterations):
    end, history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return end, history[: 2 + np.sum(np.abs(np.diff(history)) > 1e-9)]


@descent.variant
def errors_first(X, y, theta, alpha, iterations):
    theta, history = theta.copy(), np.zeros((iterations, 1))
    for i in range(iterations):
        errors = X.dot(theta) - y
        for j in range(len(theta)):
            theta[j] -= alpha / len(y) * np.sum(errors * X[:, j])
        history[i] = np.linalg.norm(X.dot(theta) - y) ** 2 / (2 * len(y))
    return theta, history


@descent.variant
def with_columns(X, y, theta, alpha, iterations):
    y, theta, history = y[:, None], theta[:, None], []
    while len(history) < iterations:
        theta = theta + alpha * X.T @ (y - X @ theta) / len(X)
        history.append((y - X @ theta).T @ (y - X @ theta) / 2 / len(X))
    return [theta, history]


def scaled(X, mean, std):
    return (X - mean) / std, mean, std


standardize.hint("A feature is a column, so the mean and the deviation are taken with `axis=0`.")
standardize.hint(
    "Broadcasting applies an array of shape `(n,)` to every row of `X`. No loop is needed."
)
standardize.mistake(
    "Only the mean is divided. Look at your parentheses.",
    edit=("(X - mean) / std", "X - mean / std"),
)


@standardize.mistake(
    "One mean and one standard deviation are used for the whole array. Each column needs its own: "
    "look at `axis`."
)
def whole_array(X):
    return scaled(X, X.mean(), X.std())


@standardize.mistake("The rows are standardized. A feature is a column: look at the axis.")
def by_row(X):
    return scaled(X, X.mean(axis=1, keepdims=True), X.std(axis=1, keepdims=True))


@standardize.mistake("The columns are divided by their maximum, not by their standard deviation.")
def by_maximum(X):
    return scaled(X, X.mean(axis=0), X.max(axis=0))


@standardize.mistake(cause="argument_changed")
def overwrites_x(X):
    X[:], mean, std = solution.standardize(X)
    return X, mean, std


@standardize.mistake("Z is right, but only the last column's mean and deviation are returned.")
def last_statistics(X):
    Z, mean, std = solution.standardize(X)
    return Z, mean[-1], std[-1]


@standardize.variant
def column_by_column(X):
    means = [sum(column) / len(X) for column in X.T]
    stds = [(sum((X[:, j] - mean) ** 2) / len(X)) ** 0.5 for j, mean in enumerate(means)]
    return [(row - means) / stds for row in X], means, stds


@standardize.variant
def from_the_moments(X):
    mean = X.mean(axis=0, keepdims=True)
    std = np.sqrt((X**2).mean(axis=0, keepdims=True) - mean**2)
    return (X - mean) / (std + 1e-12), mean, std


minimize.hint("Test before each step, so that a start which is already flat takes 0 steps.")
minimize.hint(
    "There are two ways out: the norm is at most `eps`, or `max_steps` steps are taken. Both "
    "return `x` and the count."
)
minimize.mistake(
    "The test looks at the largest entry only. Use the Euclidean norm.",
    edit=("np.linalg.norm(slope)", "abs(slope).max()"),
)
minimize.mistake(
    "The test adds entries with their signs, so they cancel. Use the Euclidean norm.",
    edit=("np.linalg.norm(slope)", "slope.sum()"),
)
minimize.mistake(
    "The test is on the length of the step. It should be on the gradient alone.",
    edit=("norm(slope)", "norm(alpha * slope)"),
)
minimize.mistake("A norm of exactly `eps` should stop the descent too.", edit=("<= eps", "< eps"))
minimize.mistake(
    "x is right, but the count is one too high when the gradient stops the descent.",
    edit=("return x, steps", "return x, steps + 1"),
)


@minimize.mistake("Only the gradient at the start is tested. Test the new one before each step.")
def tested_once(grad, start, alpha, eps, max_steps):
    return walk(lambda _: np.linalg.norm(grad(start)) <= eps, grad, start, alpha, max_steps)


def eps_ignored(grad, start, alpha, eps, max_steps):
    return walk(lambda _: False, grad, start, alpha, max_steps)


@minimize.mistake("The descent goes on past `max_steps`. There are two reasons to stop.")
def no_limit(grad, start, alpha, eps, max_steps):
    return solution.minimize(grad, start, alpha, eps, 1000)


@minimize.mistake("A step is taken even when the start is already flat. Test before each step.")
def first_step_untested(grad, start, alpha, eps, max_steps):
    steps = solution.minimize(grad, start, alpha, eps, max_steps)[1]
    return eps_ignored(grad, start, alpha, eps, min(max(steps, 1), max_steps))


@minimize.mistake("One step is always taken before any test. Test both reasons before each step.")
def tests_after_the_step(grad, start, alpha, eps, max_steps):
    return first_step_untested(grad, start, alpha, eps, max(max_steps, 1))


@minimize.mistake(
    "One more step is taken after the gradient has become small. Test the gradient at the current "
    "point, before you step."
)
def tests_the_old_gradient(grad, start, alpha, eps, max_steps):
    steps = solution.minimize(grad, start, alpha, eps, max_steps)[1]
    return eps_ignored(grad, start, alpha, eps, min(steps + 1, max_steps))


@minimize.mistake("x is right, but the count is one too low when the steps run out.")
def returns_the_index(grad, start, alpha, eps, max_steps):
    x, steps = solution.minimize(grad, start, alpha, eps, max_steps)
    return x, min(steps, max(max_steps - 1, 0))


@minimize.mistake(cause="argument_changed")
def overwrites_start(grad, start, alpha, eps, max_steps):
    start[:], steps = solution.minimize(grad, start, alpha, eps, max_steps)
    return start, steps


@minimize.variant
def with_squares(grad, start, alpha, eps, max_steps):
    return walk(lambda g: g @ g <= eps**2, grad, start, alpha, max_steps)


@minimize.variant
def on_a_list(grad, start, alpha, eps, max_steps):
    x, steps = list(start), 0
    while True:
        g = grad(x)
        if sum(entry * entry for entry in g) ** 0.5 <= eps or steps == max_steps:
            return x, steps
        x, steps = [x[j] - alpha * g[j] for j in range(len(x))], steps + 1


sgd.hint("`range(0, m, batch_size)` gives the position in `order` at which each batch starts.")
sgd.hint(
    "Slice `order` to get the batch's row numbers, and index both `X` and `y` with them. A slice "
    "may safely run past the end."
)
sgd.mistake(
    "`order` is applied to X but not to y, so the rows get the wrong targets.",
    edit=("y[rows]", "y[first : first + batch_size]"),
)
sgd.mistake(
    "The short last batch is lost. Its rows get a step too.",
    edit=("len(order),", "len(order) - batch_size + 1,"),
)
sgd.mistake(
    "The short last batch is divided by `batch_size`. Divide by the rows that it has.",
    edit=("alpha * gradient", "alpha * len(rows) / batch_size * gradient"),
)
sgd.mistake(
    "The gradients in a batch are summed. Take their mean.",
    edit=("alpha * gradient", "alpha * len(rows) * gradient"),
)
sgd.mistake(
    "Each step uses all the rows. Use only the rows of its batch.",
    edit=("X[rows], y[rows]", "X, y"),
)


@sgd.mistake("Every gradient is taken at the start. Each batch must see the newest theta.")
def stale_theta(X, y, theta, alpha, order, batch_size):
    groups = batches(order, batch_size)
    return one_pass(lambda rows, _: slope(X[rows], y[rows], theta), theta, alpha, groups)


@sgd.mistake(
    "The errors of a batch are summed before they are multiplied by X. Multiply each row by its "
    "own error."
)
def total_error(X, y, theta, alpha, order, batch_size):
    groups = batches(order, batch_size)
    return one_pass(lambda rows, t: summed_too_soon(X[rows], y[rows], t), theta, alpha, groups)


@sgd.mistake("The rows are shared out evenly. Every batch but the last has `batch_size` rows.")
def even_batches(X, y, theta, alpha, order, batch_size):
    return through(np.array_split(order, -(-len(y) // batch_size)), X, y, theta, alpha)


@sgd.mistake("A last batch of exactly one row is lost. Look at where your loop ends.")
def last_single_row_lost(X, y, theta, alpha, order, batch_size):
    starts = range(0, len(y) - 1, batch_size)
    return through([order[i : i + batch_size] for i in starts], X, y, theta, alpha)


@sgd.mistake("Only the last batch has any effect. Each step must go on from the step before.")
def last_batch_only(X, y, theta, alpha, order, batch_size):
    return through(batches(order, batch_size)[-1:], X, y, theta, alpha)


@sgd.mistake("Each batch is one row short. A slice already stops before its end.")
def batches_one_short(X, y, theta, alpha, order, batch_size):
    return through(
        [rows[: batch_size - 1] for rows in batches(order, batch_size)], X, y, theta, alpha
    )


@sgd.variant
def shuffled_first(X, y, theta, alpha, order, batch_size):
    X, y, theta = X[order], y[order], theta.copy()
    while len(y):
        theta -= alpha * slope(X[:batch_size], y[:batch_size], theta)
        X, y = X[batch_size:], y[batch_size:]
    return theta


@sgd.variant
def gathering_rows(X, y, theta, alpha, order, batch_size):
    gathered = []
    for seen, i in enumerate(order, 1):
        gathered.append((X[i] @ theta - y[i]) * X[i])
        if len(gathered) == batch_size or seen == len(order):
            theta, gathered = theta - alpha * np.mean(gathered, axis=0), []
    return list(theta)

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


@gradient.mistake("The result is m times too large. The cost is a mean, so its gradient is too.")
def summed(X, y, theta):
    return X.T @ (X @ theta - y)


@gradient.mistake("The result is twice too large. The 2 from the square cancels the cost's half.")
def doubled(X, y, theta):
    return 2 * slope(X, y, theta)


@gradient.mistake("The result is half the gradient. The 2 from the square cancels the cost's half.")
def half_kept(X, y, theta):
    return slope(X, y, theta) / 2


@gradient.mistake("The sign is wrong. An error is the prediction minus the target.")
def errors_reversed(X, y, theta):
    return X.T @ (y - X @ theta) / len(y)


@gradient.mistake("The sum is divided by the number of parameters, not by the number of rows.")
def divided_by_n(X, y, theta):
    return X.T @ (X @ theta - y) / len(theta)


@gradient.mistake("Every entry is the mean error. Each must weight the errors by its own feature.")
def one_derivative(X, y, theta):
    return np.full(len(theta), np.mean(X @ theta - y))


@gradient.mistake("This is the mean error, one number. Each parameter needs its own derivative.")
def mean_error(X, y, theta):
    return np.mean(X @ theta - y)


@gradient.mistake("All the derivatives are added into one number. Sum over the rows only.")
def all_added(X, y, theta):
    return np.sum(slope(X, y, theta))


@gradient.mistake("The errors are averaged before they meet the features. Pair them row by row.")
def averaged_too_soon(X, y, theta):
    return np.mean(X @ theta - y) * X.mean(axis=0)


@gradient.mistake("The errors are summed before they meet the features. Pair them row by row.")
def summed_too_soon(X, y, theta):
    return np.sum(X @ theta - y) * X.mean(axis=0)


@gradient.mistake("The errors are squared. The derivative of a square is no longer a square.")
def errors_squared(X, y, theta):
    return X.T @ (X @ theta - y) ** 2 / len(y)


@gradient.mistake(cause="argument_changed")
def overwrites_y(X, y, theta):
    y -= X @ theta
    return -X.T @ y / len(y)


@gradient.mistake("Each entry holds those before it too. Start each parameter's sum from zero.")
def sum_never_reset(X, y, theta):
    return np.cumsum(slope(X, y, theta))


@gradient.mistake("Only the predictions meet the features. Put brackets round the whole error.")
def targets_outside(X, y, theta):
    return (X.T @ X @ theta - y.sum()) / len(y)


@gradient.mistake("The errors lose their signs. The gradient needs to know which way each points.")
def sizes_of_errors(X, y, theta):
    return X.T @ np.abs(X @ theta - y) / len(y)


@gradient.mistake("The targets play no part. Weight the features by the errors.")
def predictions_for_errors(X, y, theta):
    return X.T @ X @ theta / len(y)


@gradient.mistake("The sum is divided by the number of entries in X. m is the number of rows.")
def divided_by_size(X, y, theta):
    return summed(X, y, theta) / X.size


@gradient.mistake("The derivatives are averaged into one number. Take the mean over the rows only.")
def all_averaged(X, y, theta):
    return np.mean(summed(X, y, theta))


@gradient.mistake("Each feature's product is compared with y alone. A prediction is their sum.")
def products_not_summed(X, y, theta):
    return np.mean((X * theta - y[:, None]) * X, axis=0)


@gradient.mistake("Every prediction is compared with every target. Give both the same shape.")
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
    "From the second step on, the parameters move one after another. "
    "After `a = b`, two names share one array: a change to one is a change to both."
)
def shared_temporary(X, y, theta, alpha, iterations):
    theta, first = solution.gradient_descent(X, y, theta, alpha, 1)
    theta, rest = one_after_another(X, y, theta, alpha, iterations - 1)
    return theta, [*first, *rest]


@descent.mistake("Every step uses the gradient at the start. It changes whenever theta does.")
def stale_gradient(X, y, theta, alpha, iterations):
    return follow(lambda t: t - alpha * slope(X, y, theta), X, y, theta, iterations)


@descent.mistake("Every step begins again at the start. Each must go on from the step before.")
def never_moves_on(X, y, theta, alpha, iterations):
    return follow(lambda _: theta - alpha * slope(X, y, theta), X, y, theta, iterations)


@descent.mistake("The steps go uphill. The gradient points to where the cost rises.")
def uphill(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, -alpha, iterations)


@descent.mistake("Each step is m times too long. The gradient is a mean over the rows, not a sum.")
def summed_steps(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, alpha * len(y), iterations)


@descent.mistake("Each step is m times too short. The gradient is already divided by m.")
def divided_twice(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, alpha / len(y), iterations)


@descent.mistake("Each step is twice too long. The gradient of this cost has no factor 2.")
def doubled_steps(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, 2 * alpha, iterations)


@descent.mistake("The steps are whole gradients: `alpha` has no effect.")
def no_rate(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, 1, iterations)


@descent.mistake("All the parameters move by the same amount. Each has its own derivative.")
def same_for_all(X, y, theta, alpha, iterations):
    return follow(lambda t: t - alpha * np.mean(X @ t - y), X, y, theta, iterations)


@descent.mistake("The descent starts from zeros. Start from the `theta` that is passed.")
def start_ignored(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, 0 * theta, alpha, iterations)


@descent.mistake("One step too few is taken. Look at where your loop starts and ends.")
def one_step_short(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, alpha, iterations - 1)


@descent.mistake("One step too many is taken. Look at where your loop starts and ends.")
def one_step_over(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, alpha, iterations + 1)


@descent.mistake("theta is right, but each cost is from before its step. Record it after the step.")
def cost_before_step(X, y, theta, alpha, iterations):
    end, history = start_in_history(X, y, theta, alpha, iterations)
    return end, history[:-1]


@descent.mistake("The history begins with the cost at the start. Keep only the costs after steps.")
def start_in_history(X, y, theta, alpha, iterations):
    end, history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return end, [cost(X, y, theta), *history]


@descent.mistake("theta is right, but the costs are twice too large. The cost divides by 2m.")
def history_without_half(X, y, theta, alpha, iterations):
    return recording(lambda *at: 2 * cost(*at), X, y, theta, alpha, iterations)


@descent.mistake("The history holds the parameters. It should hold the cost after each step.")
def history_of_parameters(X, y, theta, alpha, iterations):
    return recording(lambda X, y, t: t, X, y, theta, alpha, iterations)


@descent.mistake("Every entry of the history is the cost at the start. Use the new parameters.")
def history_of_the_start(X, y, theta, alpha, iterations):
    return recording(lambda X, y, _: cost(X, y, theta), X, y, theta, alpha, iterations)


@descent.mistake("Only the last cost is kept. The history needs one entry for every step.")
def last_cost_only(X, y, theta, alpha, iterations):
    end, history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return end, history[-1:]


@descent.mistake("theta is right, but no costs come with it. Record each, and return the history.")
def no_history(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, alpha, iterations)[0], []


@descent.mistake("theta is right, but the history is all zeros. Store the cost after each step.")
def unfilled_history(X, y, theta, alpha, iterations):
    return recording(lambda *_: 0.0, X, y, theta, alpha, iterations)


@descent.mistake("The history is twice too long: the costs are appended after a row of zeros.")
def appended_to_zeros(X, y, theta, alpha, iterations):
    end, history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return end, np.append(np.zeros(iterations), history)


@descent.mistake("The right values come in the wrong order. Return theta first, then the history.")
def history_first(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, alpha, iterations)[::-1]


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


@descent.mistake("Each step is half as long as it should be. The gradient has no half.")
def halved_steps(X, y, theta, alpha, iterations):
    return solution.gradient_descent(X, y, theta, alpha / 2, iterations)


@descent.mistake("Each step adds up all the gradients so far. Start each step's sum from zero.")
def gradients_pile_up(X, y, theta, alpha, iterations):
    slopes = []

    def step(old):
        slopes.append(slope(X, y, old))
        return old - alpha * sum(slopes)

    return follow(step, X, y, theta, iterations)


@descent.mistake("The intercept never moves. Every parameter takes a step, theta[0] too.")
def intercept_frozen(X, y, theta, alpha, iterations):
    return follow(lambda t: t - alpha * np.r_[0, slope(X, y, t)[1:]], X, y, theta, iterations)


@descent.mistake("Only the first two parameters move. X may have any number of columns.")
def two_parameters_move(X, y, theta, alpha, iterations):
    moves = np.arange(len(theta)) < 2
    return follow(lambda t: t - alpha * moves * slope(X, y, t), X, y, theta, iterations)


@descent.mistake("theta is replaced by the step. The step must be taken from the old theta.")
def step_replaces_theta(X, y, theta, alpha, iterations):
    return follow(lambda t: -alpha * slope(X, y, t), X, y, theta, iterations)


@descent.mistake("The descent stops when the cost rises. Take exactly `iterations` steps.")
def stops_when_rising(X, y, theta, alpha, iterations):
    history = solution.gradient_descent(X, y, theta, alpha, iterations)[1]
    steps = min([iterations, *(np.flatnonzero(np.diff(history) > 1e-12) + 2)])
    return solution.gradient_descent(X, y, theta, alpha, steps)


@descent.mistake("Every entry of the history is the last cost. Record each cost at its own step.")
def history_of_the_end(X, y, theta, alpha, iterations):
    end, history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return end, np.full(iterations, history[-1])


@descent.mistake(cause="cut_short")
def stops_when_settled(X, y, theta, alpha, iterations):
    end, history = solution.gradient_descent(X, y, theta, alpha, iterations)
    return end, history[: 2 + np.sum(np.abs(np.diff(history)) > 1e-9)]


@descent.mistake("The rate shrinks as the steps go by. Every step has the rate `alpha`.")
def rate_decays(X, y, theta, alpha, iterations):
    rates = iter(alpha / np.arange(1, iterations + 1))
    return follow(lambda t: t - next(rates) * slope(X, y, t), X, y, theta, iterations)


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


@standardize.mistake("The variance is divided by m − 1. The population deviation divides by m.")
def sample_deviation(X):
    return scaled(X, X.mean(axis=0), X.std(axis=0, ddof=1))


@standardize.mistake("The variance stands in for the standard deviation. A square root is missing.")
def variance(X):
    return scaled(X, X.mean(axis=0), X.var(axis=0))


@standardize.mistake("One mean and deviation serve the whole array. Each column needs its own.")
def whole_array(X):
    return scaled(X, X.mean(), X.std())


@standardize.mistake("One deviation serves the whole array. Each column needs its own.")
def one_deviation(X):
    return scaled(X, X.mean(axis=0), X.std())


@standardize.mistake("The rows are standardized. A feature is a column: look at the axis.")
def by_row(X):
    return scaled(X, X.mean(axis=1, keepdims=True), X.std(axis=1, keepdims=True))


@standardize.mistake("The columns are divided by their range, not by their standard deviation.")
def by_range(X):
    return scaled(X, X.mean(axis=0), np.ptp(X, axis=0))


@standardize.mistake("The columns are divided by their maximum, not by their standard deviation.")
def by_maximum(X):
    return scaled(X, X.mean(axis=0), X.max(axis=0))


@standardize.mistake("Only the mean is divided by the deviation. Look at your brackets.")
def no_brackets(X):
    return X - X.mean(axis=0) / X.std(axis=0), X.mean(axis=0), X.std(axis=0)


@standardize.mistake("Z is scaled but not centred. Its columns must have mean 0.")
def not_centred(X):
    return X / X.std(axis=0), X.mean(axis=0), X.std(axis=0)


@standardize.mistake("The mean and deviation returned are those of Z. Return those of X.")
def statistics_of_z(X):
    Z = solution.standardize(X)[0]
    return Z, Z.mean(axis=0), Z.std(axis=0)


@standardize.mistake(cause="swapped_returns")
def deviation_first(X):
    Z, mean, std = solution.standardize(X)
    return Z, std, mean


@standardize.mistake(cause="argument_changed")
def overwrites_x(X):
    X[:], mean, std = solution.standardize(X)
    return X, mean, std


@standardize.mistake("Z is centred but not scaled. Its columns must have deviation 1.")
def not_scaled(X):
    return X - X.mean(axis=0), X.mean(axis=0), X.std(axis=0)


@standardize.mistake("The spread is measured from zero. Measure it from each column's mean.")
def spread_about_zero(X):
    return scaled(X, X.mean(axis=0), np.sqrt(np.mean(X**2, axis=0)))


@standardize.mistake("The squared deviations are summed, but not divided by m before the root.")
def spread_not_averaged(X):
    return scaled(X, X.mean(axis=0), X.std(axis=0) * np.sqrt(len(X)))


@standardize.mistake("The division by m comes after the square root. It belongs under the root.")
def root_before_the_mean(X):
    return scaled(X, X.mean(axis=0), X.std(axis=0) / np.sqrt(len(X)))


@standardize.mistake("The spread is the mean size of the deviations. Use their root mean square.")
def mean_absolute_deviation(X):
    return scaled(X, X.mean(axis=0), np.abs(X - X.mean(axis=0)).mean(axis=0))


@standardize.mistake("One mean serves the whole array. Each column needs its own.")
def one_mean(X):
    return scaled(X, X.mean(), X.std(axis=0))


@standardize.mistake("The first column is left as it is. Here X has no column of ones.")
def first_column_spared(X):
    return scaled(X, np.r_[0, X.mean(axis=0)[1:]], np.r_[1, X.std(axis=0)[1:]])


@standardize.mistake("Outliers are cut off. Z must keep every value, however far out.")
def outliers_clipped(X):
    Z, mean, std = solution.standardize(X)
    return Z.clip(-3, 3), mean, std


@standardize.mistake("The columns are squeezed between 0 and 1. They need mean 0 and deviation 1.")
def min_max(X):
    return (X - X.min(axis=0)) / np.ptp(X, axis=0), X.mean(axis=0), X.std(axis=0)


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


@minimize.mistake("The squared norm is compared with `eps`. Compare the norm itself.")
def squared_norm(grad, start, alpha, eps, max_steps):
    return walk(lambda g: g @ g <= eps, grad, start, alpha, max_steps)


@minimize.mistake("The test adds up the sizes of the entries. Use the Euclidean norm.")
def one_norm(grad, start, alpha, eps, max_steps):
    return walk(lambda g: np.abs(g).sum() <= eps, grad, start, alpha, max_steps)


@minimize.mistake("The test looks at the largest entry only. Use the Euclidean norm of them all.")
def largest_entry(grad, start, alpha, eps, max_steps):
    return walk(lambda g: np.abs(g).max() <= eps, grad, start, alpha, max_steps)


@minimize.mistake("The test adds entries with their signs, so they cancel. Use the Euclidean norm.")
def signed_sum(grad, start, alpha, eps, max_steps):
    return walk(lambda g: g.sum() <= eps, grad, start, alpha, max_steps)


@minimize.mistake("The test takes every negative entry as small. Use the Euclidean norm.")
def signed_entries(grad, start, alpha, eps, max_steps):
    return walk(lambda g: g.max() <= eps, grad, start, alpha, max_steps)


@minimize.mistake("The test is on the length of the step. It should be on the gradient alone.")
def step_length(grad, start, alpha, eps, max_steps):
    return solution.minimize(grad, start, alpha, eps / alpha, max_steps)


@minimize.mistake("A norm of exactly `eps` does not stop the descent, and it should.")
def strictly_below(grad, start, alpha, eps, max_steps):
    return walk(lambda g: np.linalg.norm(g) < eps, grad, start, alpha, max_steps)


@minimize.mistake("The test is the wrong way round. Stop when the gradient is small.")
def stops_when_steep(grad, start, alpha, eps, max_steps):
    return walk(lambda g: np.linalg.norm(g) > eps, grad, start, alpha, max_steps)


@minimize.mistake("Only the gradient at the start is tested. Test the new one before each step.")
def tested_once(grad, start, alpha, eps, max_steps):
    return walk(lambda _: np.linalg.norm(grad(start)) <= eps, grad, start, alpha, max_steps)


@minimize.mistake("All `max_steps` steps are taken, however small the gradient has become.")
def eps_ignored(grad, start, alpha, eps, max_steps):
    return walk(lambda _: False, grad, start, alpha, max_steps)


@minimize.mistake("The descent goes on past `max_steps`. There are two reasons to stop.")
def no_limit(grad, start, alpha, eps, max_steps):
    return solution.minimize(grad, start, alpha, eps, 1000)


@minimize.mistake("The descent stops only when both reasons hold. Either one is enough.")
def needs_both(grad, start, alpha, eps, max_steps):
    needed = no_limit(grad, start, alpha, eps, max_steps)[1]
    return eps_ignored(grad, start, alpha, eps, max(needed, max_steps))


@minimize.mistake("One step more than `max_steps` can be taken. Look at the test on the count.")
def limit_one_over(grad, start, alpha, eps, max_steps):
    return solution.minimize(grad, start, alpha, eps, max_steps + 1)


@minimize.mistake("A step is taken even when the start is already flat. Test before each step.")
def first_step_untested(grad, start, alpha, eps, max_steps):
    steps = solution.minimize(grad, start, alpha, eps, max_steps)[1]
    return eps_ignored(grad, start, alpha, eps, min(max(steps, 1), max_steps))


@minimize.mistake("One step is always taken before any test. Test both reasons before each step.")
def tests_after_the_step(grad, start, alpha, eps, max_steps):
    return first_step_untested(grad, start, alpha, eps, max(max_steps, 1))


@minimize.mistake(
    "One more step is taken after the gradient has become small. "
    "Test the gradient at the current point, before you step."
)
def tests_the_old_gradient(grad, start, alpha, eps, max_steps):
    steps = solution.minimize(grad, start, alpha, eps, max_steps)[1]
    return eps_ignored(grad, start, alpha, eps, min(steps + 1, max_steps))


@minimize.mistake("x is right, but the count is one too high when the gradient stops the descent.")
def counts_the_test(grad, start, alpha, eps, max_steps):
    x, steps = solution.minimize(grad, start, alpha, eps, max_steps)
    return x, min(steps + 1, max_steps)


@minimize.mistake("x is right, but the count is one too low when the steps run out.")
def returns_the_index(grad, start, alpha, eps, max_steps):
    x, steps = solution.minimize(grad, start, alpha, eps, max_steps)
    return x, min(steps, max(max_steps - 1, 0))


@minimize.mistake("The descent never gets past its first step. Look at what ends your loop.")
def one_step_only(grad, start, alpha, eps, max_steps):
    return solution.minimize(grad, start, alpha, eps, min(max_steps, 1))


@minimize.mistake("Every step uses the gradient at the start. It changes whenever x does.")
def straight_line(grad, start, alpha, eps, max_steps):
    return solution.minimize(lambda _: grad(start), start, alpha, eps, max_steps)


@minimize.mistake("The steps go uphill. The gradient points to where the function rises.")
def climbs(grad, start, alpha, eps, max_steps):
    return solution.minimize(grad, start, -alpha, eps, max_steps)


@minimize.mistake(cause="argument_changed")
def overwrites_start(grad, start, alpha, eps, max_steps):
    start[:], steps = solution.minimize(grad, start, alpha, eps, max_steps)
    return start, steps


@minimize.mistake("The test is on the size of x. It should be on the size of the gradient.")
def tests_the_point(grad, start, alpha, eps, max_steps):
    x, steps = start, 0
    while steps < max_steps and np.linalg.norm(x) > eps:
        x, steps = x - alpha * grad(x), steps + 1
    return x, steps


@minimize.mistake("The test averages over the entries. The Euclidean norm adds their squares.")
def root_mean_square(grad, start, alpha, eps, max_steps):
    return walk(lambda g: np.sqrt(np.mean(g**2)) <= eps, grad, start, alpha, max_steps)


@minimize.mistake("The test adds the entries before it drops the sign. Use the Euclidean norm.")
def size_of_the_sum(grad, start, alpha, eps, max_steps):
    return walk(lambda g: abs(g.sum()) <= eps, grad, start, alpha, max_steps)


@minimize.mistake("One small entry stops the descent. Use the Euclidean norm of them all.")
def smallest_entry(grad, start, alpha, eps, max_steps):
    return walk(lambda g: np.abs(g).min() <= eps, grad, start, alpha, max_steps)


@minimize.mistake("At most `max_steps` - 1 steps are taken. Look at where your count starts.")
def limit_one_under(grad, start, alpha, eps, max_steps):
    return solution.minimize(grad, start, alpha, eps, max(max_steps - 1, 0))


@minimize.mistake("x is right, but the count is always `max_steps`. Count the steps taken.")
def returns_the_limit(grad, start, alpha, eps, max_steps):
    return solution.minimize(grad, start, alpha, eps, max_steps)[0], max_steps


@minimize.mistake("The last step is counted, but x is the point before it. Return the newest one.")
def previous_point(grad, start, alpha, eps, max_steps):
    steps = solution.minimize(grad, start, alpha, eps, max_steps)[1]
    return eps_ignored(grad, start, alpha, eps, max(steps - 1, 0))[0], steps


@minimize.mistake("Every step begins again at `start`. Each must go on from the step before.")
def steps_from_the_start(grad, start, alpha, eps, max_steps):
    x, steps = start, 0
    while steps < max_steps and np.linalg.norm(grad(x)) > eps:
        x, steps = start - alpha * grad(x), steps + 1
    return x, steps


@minimize.mistake("Every step has the length `alpha`. A step is `alpha` times the gradient itself.")
def unit_steps(grad, start, alpha, eps, max_steps):
    x, steps = start, 0
    while steps < max_steps and (norm := np.linalg.norm(grad(x))) > eps:
        x, steps = x - alpha * grad(x) / norm, steps + 1
    return x, steps


@minimize.mistake("The test is on the length of the step. It should be on the gradient alone.")
def step_length_afterwards(grad, start, alpha, eps, max_steps):
    return tests_the_old_gradient(grad, start, alpha, eps / alpha, max_steps)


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


@sgd.mistake("The rows are taken as they stand in X. Take them in the sequence given by `order`.")
def order_ignored(X, y, theta, alpha, order, batch_size):
    return solution.sgd(X, y, theta, alpha, np.arange(len(y)), batch_size)


@sgd.mistake("`order` is applied to X but not to y, so the rows get the wrong targets.")
def targets_not_reordered(X, y, theta, alpha, order, batch_size):
    return order_ignored(X[order], y, theta, alpha, order, batch_size)


@sgd.mistake("`order` is applied twice. Either reorder the rows or index with it, not both.")
def reordered_twice(X, y, theta, alpha, order, batch_size):
    return solution.sgd(X[order], y[order], theta, alpha, order, batch_size)


@sgd.mistake("The short last batch is lost. Its rows get a step too.")
def last_batch_lost(X, y, theta, alpha, order, batch_size):
    full = [rows for rows in batches(order, batch_size) if len(rows) == batch_size]
    return through(full, X, y, theta, alpha)


@sgd.mistake("The last batch is always left out. Look at where your loop ends.")
def stops_a_batch_early(X, y, theta, alpha, order, batch_size):
    return through(batches(order, batch_size)[:-1], X, y, theta, alpha)


@sgd.mistake("The result is NaN when `batch_size` divides m. Is there an empty batch at the end?")
def empty_last_batch(X, y, theta, alpha, order, batch_size):
    starts = range(0, len(y) + 1, batch_size)
    return through([order[i : i + batch_size] for i in starts], X, y, theta, alpha)


@sgd.mistake("The short last batch is divided by `batch_size`. Divide by the rows that it has.")
def divided_by_full_size(X, y, theta, alpha, order, batch_size):
    def direction(rows, t):
        return summed(X[rows], y[rows], t) / batch_size

    return one_pass(direction, theta, alpha, batches(order, batch_size))


@sgd.mistake("Each batch is divided by all m rows. Take the mean over the batch's own rows.")
def divided_by_m(X, y, theta, alpha, order, batch_size):
    def direction(rows, t):
        return summed(X[rows], y[rows], t) / len(y)

    return one_pass(direction, theta, alpha, batches(order, batch_size))


@sgd.mistake("The gradients in a batch are summed. Take their mean.")
def batch_summed(X, y, theta, alpha, order, batch_size):
    groups = batches(order, batch_size)
    return one_pass(lambda rows, t: summed(X[rows], y[rows], t), theta, alpha, groups)


@sgd.mistake("Each step uses the gradient of all the rows. Use only the rows of its batch.")
def full_gradient(X, y, theta, alpha, order, batch_size):
    return one_pass(lambda _, t: slope(X, y, t), theta, alpha, batches(order, batch_size))


@sgd.mistake("Every gradient is taken at the start. Each batch must see the newest theta.")
def stale_theta(X, y, theta, alpha, order, batch_size):
    groups = batches(order, batch_size)
    return one_pass(lambda rows, _: slope(X[rows], y[rows], theta), theta, alpha, groups)


@sgd.mistake("The errors of a batch are summed before they meet the features. Pair them by row.")
def total_error(X, y, theta, alpha, order, batch_size):
    groups = batches(order, batch_size)
    return one_pass(lambda rows, t: summed_too_soon(X[rows], y[rows], t), theta, alpha, groups)


@sgd.mistake("There is one step for each row: `batch_size` has no effect.")
def row_by_row(X, y, theta, alpha, order, batch_size):
    return solution.sgd(X, y, theta, alpha, order, 1)


@sgd.mistake("Only the first batch gets a step. Is the `return` inside the loop?")
def first_batch_only(X, y, theta, alpha, order, batch_size):
    return through([order[:batch_size]], X, y, theta, alpha)


@sgd.mistake("The batches overlap. Each must begin where the one before it ended.")
def sliding_batches(X, y, theta, alpha, order, batch_size):
    return through([order[i : i + batch_size] for i in range(len(y))], X, y, theta, alpha)


@sgd.mistake("The rows are shared out evenly. Every batch but the last has `batch_size` rows.")
def even_batches(X, y, theta, alpha, order, batch_size):
    return through(np.array_split(order, -(-len(y) // batch_size)), X, y, theta, alpha)


@sgd.mistake(cause="argument_changed")
def overwrites_the_start(X, y, theta, alpha, order, batch_size):
    theta[:] = solution.sgd(X, y, theta, alpha, order, batch_size)
    return theta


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


@sgd.mistake("Each batch takes one row too many, the first row of the next batch.")
def batches_one_over(X, y, theta, alpha, order, batch_size):
    starts = range(0, len(y), batch_size)
    return through([order[i : i + batch_size + 1] for i in starts], X, y, theta, alpha)


@sgd.mistake("The first entry of `order` is skipped. Python counts from 0.")
def starts_at_one(X, y, theta, alpha, order, batch_size):
    return through(batches(order[1:], batch_size), X, y, theta, alpha)


@sgd.mistake("The first batch is skipped. Python counts from 0.")
def first_batch_skipped(X, y, theta, alpha, order, batch_size):
    return through(batches(order, batch_size)[1:], X, y, theta, alpha)


@sgd.mistake("Each batch begins one row after the last. It must begin a whole batch later.")
def batch_number_as_start(X, y, theta, alpha, order, batch_size):
    count = len(batches(order, batch_size))
    return through([order[i : i + batch_size] for i in range(count)], X, y, theta, alpha)


@sgd.mistake("Every step uses the first batch. Move on through `order`.")
def same_batch_again(X, y, theta, alpha, order, batch_size):
    return through([order[:batch_size]] * len(batches(order, batch_size)), X, y, theta, alpha)


@sgd.mistake("Each step uses only the first row of its batch. Use all the batch's rows.")
def first_row_of_each(X, y, theta, alpha, order, batch_size):
    return through([rows[:1] for rows in batches(order, batch_size)], X, y, theta, alpha)


@sgd.mistake("The rows left over join the batch before them. They form a short batch of their own.")
def leftovers_merged(X, y, theta, alpha, order, batch_size):
    cuts = range(batch_size, len(y) - batch_size + 1, batch_size)
    return through(np.split(order, cuts), X, y, theta, alpha)


@sgd.mistake("The short last batch is filled up from the start of `order`. Leave it short.")
def wraps_around(X, y, theta, alpha, order, batch_size):
    padded = np.resize(order, len(batches(order, batch_size)) * batch_size)
    return through(batches(padded, batch_size), X, y, theta, alpha)


@sgd.mistake("The rows are shared among too few batches, so some hold more than `batch_size`.")
def too_few_even_batches(X, y, theta, alpha, order, batch_size):
    return through(np.array_split(order, max(len(y) // batch_size, 1)), X, y, theta, alpha)


@sgd.mistake("`batch_size` is taken for the number of batches. It is the number of rows in each.")
def size_as_count(X, y, theta, alpha, order, batch_size):
    return through(np.array_split(order, batch_size), X, y, theta, alpha)


@sgd.mistake("The mean gradient is divided by the size of the batch again. Divide only once.")
def batch_divided_twice(X, y, theta, alpha, order, batch_size):
    groups = batches(order, batch_size)
    return one_pass(lambda rows, t: slope(X[rows], y[rows], t) / len(rows), theta, alpha, groups)


@sgd.mistake("Each batch holds all the rows before it too. Look at where its slice starts.")
def batches_grow(X, y, theta, alpha, order, batch_size):
    starts = range(0, len(y), batch_size)
    return through([order[: i + batch_size] for i in starts], X, y, theta, alpha)


@sgd.mistake("The last entry of `order` is never used. A slice already stops before its end.")
def last_row_lost(X, y, theta, alpha, order, batch_size):
    return through(batches(order[:-1], batch_size), X, y, theta, alpha)


@sgd.mistake("Each step adds up the gradients of all the batches so far. Start each from zero.")
def batch_gradients_pile_up(X, y, theta, alpha, order, batch_size):
    total = 0
    for rows in batches(order, batch_size):
        total = total + slope(X[rows], y[rows], theta)
        theta = theta - alpha * total
    return theta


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

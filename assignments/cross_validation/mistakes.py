import numpy as np

from . import solution
from .public import error, holdout, k_fold, leave_one_out, select


def with_the_rest(tests, m):
    return [([row for row in range(m) if row not in test], test) for test in tests]


def blocks(size, k):
    return [list(range(fold * size, (fold + 1) * size)) for fold in range(k)]


holdout.hint(
    "Shuffle the row numbers once, with the `rng` that is passed, and cut that one array in two."
)


# A split can go wrong in endless ways, so the judges name the broken rule.
@holdout.mistake(cause="broken_rule")
def never_shuffled(m, test_size, rng):
    rng.permutation(m)
    return np.arange(test_size, m), np.arange(test_size)


@holdout.mistake(cause="broken_rule")
def own_seed(m, test_size, rng):
    return solution.holdout_split(m, test_size, np.random.default_rng(42))


@holdout.mistake(cause="broken_rule")
def with_replacement(m, test_size, rng):
    test = rng.choice(m, test_size)
    return np.setdiff1d(np.arange(m), test), test


@holdout.mistake(cause="broken_rule")
def sets_swapped(m, test_size, rng):
    return solution.holdout_split(m, test_size, rng)[::-1]


@holdout.variant
def by_choice(m, test_size, rng):
    test = rng.choice(m, size=test_size, replace=False)
    return np.setdiff1d(np.arange(m), test), np.sort(test)


@holdout.variant
def by_shuffling_a_list(m, test_size, rng):
    rows = list(range(m))
    rng.shuffle(rows)
    return [rows[:-test_size], rows[-test_size:]]


@holdout.variant
def by_random_keys(m, test_size, rng):
    return np.split(np.argsort(rng.random(m)), [m - test_size])


k_fold.hint(
    "If `k` does not divide `m`, the first `m % k` folds can each take one more row. "
    "`np.array_split` does that."
)
k_fold.hint("For each fold, the training rows are all the rows that are not in it.")


@k_fold.mistake("When k does not divide m, the last rows are never tested. Share them out.")
def spare_rows_only_train(m, k):
    return with_the_rest(blocks(m // k, k), m)


@k_fold.mistake("When k does not divide m, the last rows are dropped. Share them out.")
def spare_rows_dropped(m, k):
    return with_the_rest(blocks(m // k, k), m // k * k)


@k_fold.mistake("The last fold takes all the spare rows. Give them to different folds, one each.")
def last_fold_takes_the_rest(m, k):
    return with_the_rest([*blocks(m // k, k - 1), range((k - 1) * (m // k), m)], m)


@k_fold.mistake(
    "Every fold's size is rounded up, so too few rows are left for the last. Only some of the "
    "folds get an extra row."
)
def size_rounded_up(m, k):
    return with_the_rest([[row for row in test if row < m] for test in blocks(-(-m // k), k)], m)


@k_fold.mistake("These are only the test sets. Each item should be a pair, (train, test).")
def only_test_sets(m, k):
    return np.array_split(np.arange(m), k)


@k_fold.mistake(cause="broken_rule")
def trains_on_everything(m, k):
    return [(np.arange(m), test) for _, test in solution.k_fold(m, k)]


@k_fold.mistake(cause="broken_rule")
def roles_swapped(m, k):
    return [(test, train) for train, test in solution.k_fold(m, k)]


@k_fold.mistake("Each training set holds only the rows after its test set. Add those before it.")
def trains_on_later_rows(m, k):
    return [(train[train > test[-1]], test) for train, test in solution.k_fold(m, k)]


@k_fold.variant
def dealt_like_cards(m, k):
    return with_the_rest([range(fold, m, k) for fold in range(k)], m)


@k_fold.variant
def proportional_boundaries(m, k):
    return with_the_rest([range(i * m // k, (i + 1) * m // k) for i in range(k)], m)


@k_fold.variant
def shuffled_and_yielded(m, k):
    fold_of = np.random.default_rng(m).permutation(m) % k
    for fold in range(k):
        yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


leave_one_out.hint("It is k-fold cross-validation for one special `k`.")
leave_one_out.mistake(
    "There is one split too few: the last row is never tested.",
    edit=("k_fold(m, m)", "k_fold(m, m)[:-1]"),
)


@leave_one_out.mistake(cause="broken_rule")
def row_stays_in_training(m):
    return [(range(m), [row]) for row in range(m)]


@leave_one_out.variant
def with_bare_indices(m):
    return [(np.delete(np.arange(m), row), row) for row in range(m)]


@leave_one_out.variant
def backwards(m):
    return with_the_rest([[row] for row in reversed(range(m))], m)


def fold_errors(fit, loss, X, y, folds):
    return [solution.cross_val_error(fit, loss, X, y, [fold]) for fold in folds]


error.hint(
    "`fit` returns a model, which is a function. Call it on the held-out rows to get predictions."
)
error.hint(
    "For each `(train, test)`: fit, predict, and call `loss` with the true values first. Then "
    "take the mean."
)
error.mistake(
    "This is the error on the training rows. Measure it on the test rows.",
    edit=("y[test], model(X[test])", "y[train], model(X[train])"),
)
error.mistake(
    "The model is fitted to all the rows. Fit it to `train` only.",
    edit=("X[train], y[train]", "X, y"),
)
error.mistake(
    "The training rows and the test rows are swapped.", edit=("train, test in", "test, train in")
)
error.mistake(
    "`loss` gets its arguments in the wrong order. The true values come first.",
    edit=("y[test], model(X[test])", "model(X[test]), y[test]"),
)


@error.mistake("The first fold's model is used for every fold. Fit a new one each time.")
def one_model(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, [(folds[0][0], test) for _, test in folds])


@error.mistake("Larger folds count for more. Take the plain mean of the folds' errors.")
def weighted_by_size(fit, loss, X, y, folds):
    sizes = [len(test) for _, test in folds]
    return np.average(fold_errors(fit, loss, X, y, folds), weights=sizes)


@error.mistake("The loss is taken once, on all the predictions together. Take it for each fold.")
def pooled(fit, loss, X, y, folds):
    predictions = [fit(X[train], y[train])(X[test]) for train, test in folds]
    return loss(np.concatenate([y[test] for _, test in folds]), np.concatenate(predictions))


@error.variant
def running_total(fit, loss, X, y, folds):
    total = 0
    for train, test in folds:
        total += loss(y[test], fit(X[train, :], y[train])(X[test, :])) / len(folds)
    return total


@error.variant
def with_lists(fit, loss, X, y, folds):
    errors = []
    for train, test in folds:
        model = fit([X[row] for row in train], [y[row] for row in train])
        errors.append(loss([y[row] for row in test], [model(X[row]) for row in test]))
    return sum(errors) / len(errors)


def mean_square(y, y_hat):
    return np.mean((y - y_hat) ** 2)


def by_lstsq(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def compared(x, y, powers, folds, solve=by_lstsq):
    """The training and validation errors of one set of powers, with a row for each fold."""
    X = x[:, None] ** np.array(powers)
    fits = [X @ solve(X[train], y[train]) for train, _ in folds]
    pairs = zip(fits, folds, strict=True)
    return np.array([[mean_square(y[rows], fit[rows]) for rows in fold] for fit, fold in pairs])


def chosen(degrees, errors):
    """The result, from a (training, validation) pair for each degree."""
    train, validation = np.transpose(errors)
    return degrees[validation.argmin()], train, validation


select.hint("For one degree `d`, build the columns 1, x, ..., x^d. `np.vander` can do that.")
select.hint(
    "Each fold's fit gives two errors: on its own training rows, and on its held-out rows. "
    "Average each kind over the folds."
)
select.mistake(
    "The degree is chosen by training error, which favours the highest. Use the validation error.",
    edit=("argmin(validation_errors)", "argmin(train_errors)"),
)


@select.mistake("The first value is an index into `degrees`. Return the degree at that index.")
def index_for_degree(x, y, degrees, folds):
    _, train, validation = solution.select_degree(x, y, degrees, folds)
    return validation.argmin(), train, validation


@select.mistake(
    "The training errors come from one fit to all the rows. Use each fold's own fit and its "
    "training rows, and average."
)
def training_error_on_all_rows(x, y, degrees, folds):
    best, _, validation = solution.select_degree(x, y, degrees, folds)
    rows = np.arange(len(x))
    return best, solution.select_degree(x, y, degrees, [(rows, rows)])[1], validation


@select.mistake("Each polynomial is fitted to all the rows. Fit it to the fold's training rows.")
def validation_rows_in_the_fit(x, y, degrees, folds):
    fits = [np.polyval(np.polyfit(x, y, degree), x) for degree in degrees]
    errors = [[[mean_square(y[rows], f[rows]) for rows in fold] for fold in folds] for f in fits]
    return chosen(degrees, np.mean(errors, axis=1))


@select.mistake("Each polynomial is one degree too low. Degree d has d + 1 coefficients.")
def highest_power_missing(x, y, degrees, folds):
    return chosen(degrees, [compared(x, y, range(d), folds).mean(axis=0) for d in degrees])


@select.mistake("Larger folds count for more. Take each fold's mean first, then the mean of those.")
def pooled_over_rows(x, y, degrees, folds):
    sizes = [[len(rows) for rows in fold] for fold in folds]
    errors = [np.average(compared(x, y, range(d + 1), folds), 0, sizes) for d in degrees]
    return chosen(degrees, errors)


@select.variant
def by_polyfit(x, y, degrees, folds):
    errors = np.zeros((len(degrees), 2))
    for place, degree in enumerate(degrees):
        for train, test in folds:
            squares = (np.polyval(np.polyfit(x[train], y[train], degree), x) - y) ** 2
            errors[place] += squares[train].mean(), squares[test].mean()
    return chosen(degrees, errors / len(folds))


@select.variant
def by_the_normal_equation(x, y, degrees, folds):
    def solve(X, y):
        return np.linalg.pinv(X.T @ X) @ X.T @ y

    errors = [compared(x, y, range(d + 1), folds, solve).mean(axis=0) for d in degrees]
    return [part.tolist() for part in map(np.array, chosen(degrees, errors))]

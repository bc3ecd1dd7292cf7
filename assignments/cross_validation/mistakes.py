import numpy as np

from . import solution
from .public import error, holdout, k_fold, leave_one_out, select


def with_the_rest(tests, m):
    return [([row for row in range(m) if row not in test], test) for test in tests]


def blocks(size, k):
    return [list(range(fold * size, (fold + 1) * size)) for fold in range(k)]


# A split can go wrong in endless ways, so the judges name the broken rule.
@holdout.mistake(cause="broken_rule")
def never_shuffled(m, test_size, rng):
    rng.permutation(m)
    return np.arange(test_size, m), np.arange(test_size)


@holdout.mistake(cause="broken_rule")
def own_seed(m, test_size, rng):
    return solution.holdout_split(m, test_size, np.random.default_rng(42))


@holdout.mistake(cause="broken_rule")
def own_generator(m, test_size, rng):
    return solution.holdout_split(m, test_size, np.random.default_rng())


@holdout.mistake(cause="broken_rule")
def shuffled_after_the_split(m, test_size, rng):
    return test_size + rng.permutation(m - test_size), rng.permutation(test_size)


@holdout.mistake(cause="broken_rule")
def with_replacement(m, test_size, rng):
    test = rng.choice(m, test_size)
    return np.setdiff1d(np.arange(m), test), test


@holdout.mistake(cause="broken_rule")
def shuffled_twice(m, test_size, rng):
    return rng.permutation(m)[test_size:], rng.permutation(m)[:test_size]


@holdout.mistake(cause="broken_rule")
def last_row_never_tested(m, test_size, rng):
    return with_the_rest([rng.permutation(m - 1)[:test_size]], m)[0]


@holdout.mistake(cause="broken_rule")
def fixed_share(m, test_size, rng):
    return solution.holdout_split(m, m // 5, rng)


@holdout.mistake(cause="broken_rule")
def masks(m, test_size, rng):
    tested = rng.permutation(m) < test_size
    return ~tested, tested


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


@k_fold.mistake("There is one split too few: the last fold is never tested.")
def last_fold_skipped(m, k):
    return solution.k_fold(m, k)[:-1]


@k_fold.mistake("These are only the test sets. Each item should be a pair, (train, test).")
def only_test_sets(m, k):
    return np.array_split(np.arange(m), k)


@k_fold.mistake(cause="broken_rule")
def trains_on_everything(m, k):
    return [(np.arange(m), test) for _, test in solution.k_fold(m, k)]


@k_fold.mistake(cause="broken_rule")
def roles_swapped(m, k):
    return [(test, train) for train, test in solution.k_fold(m, k)]


@k_fold.mistake(cause="broken_rule")
def separate_holdouts(m, k):
    rng = np.random.default_rng(0)
    return [solution.holdout_split(m, m // k, rng) for _ in range(k)]


@k_fold.mistake("Only the last split is kept. Add each one to the list.")
def last_split_only(m, k):
    return solution.k_fold(m, k)[-1:]


@k_fold.mistake("Only the first split is returned. Is the `return` inside the loop?")
def first_split_only(m, k):
    return solution.k_fold(m, k)[:1]


@k_fold.mistake("Each training set holds only the rows after its test set. Add those before it.")
def trains_on_later_rows(m, k):
    return [(train[train > test[-1]], test) for train, test in solution.k_fold(m, k)]


@k_fold.mistake("Each training set holds only the rows before its test set. Add those after it.")
def trains_on_earlier_rows(m, k):
    return [(train[train < test[0]], test) for train, test in solution.k_fold(m, k)]


@k_fold.mistake("Each training set is a list of folds. Join them into one flat array.")
def folds_not_joined(m, k):
    tests = np.array_split(np.arange(m), k)
    return [(tests[:i] + tests[i + 1 :], test) for i, test in enumerate(tests)]


@k_fold.mistake("k is taken for the size of a fold. It is the number of folds.")
def k_as_the_size(m, k):
    return with_the_rest([range(first, min(first + k, m)) for first in range(0, m, k)], m)


@k_fold.mistake("This is a pair of lists. Return one list, with a (train, test) for each fold.")
def pair_of_lists(m, k):
    return tuple(zip(*solution.k_fold(m, k), strict=True))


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


@leave_one_out.mistake("There is one split too few: the last row is never tested.")
def last_row_skipped(m):
    return solution.leave_one_out(m)[:-1]


@leave_one_out.mistake(cause="broken_rule")
def row_stays_in_training(m):
    return [(range(m), [row]) for row in range(m)]


@leave_one_out.mistake(cause="broken_rule")
def trains_on_one_row(m):
    return [(test, train) for train, test in solution.leave_one_out(m)]


@leave_one_out.mistake(cause="broken_rule")
def rows_from_one(m):
    return [(train + 1, test + 1) for train, test in solution.leave_one_out(m)]


@leave_one_out.mistake("There is one split too few: row 0 is never tested. Python counts from 0.")
def first_row_skipped(m):
    return solution.leave_one_out(m)[1:]


@leave_one_out.mistake(
    "Each split trains only on the rows before its test row. Add those after it."
)
def earlier_rows_only(m):
    return [(np.arange(row), [row]) for row in range(m)]


@leave_one_out.variant
def with_bare_indices(m):
    return [(np.delete(np.arange(m), row), row) for row in range(m)]


@leave_one_out.variant
def backwards(m):
    return with_the_rest([[row] for row in reversed(range(m))], m)


def fold_errors(fit, loss, X, y, folds):
    return [solution.cross_val_error(fit, loss, X, y, [fold]) for fold in folds]


@error.mistake("The folds' errors are added up. Return their mean.")
def summed(fit, loss, X, y, folds):
    return sum(fold_errors(fit, loss, X, y, folds))


@error.mistake("The total is divided by the number of rows. Divide by the number of folds.")
def divided_by_rows(fit, loss, X, y, folds):
    return summed(fit, loss, X, y, folds) / len(y)


@error.mistake("These are the errors of the separate folds. Return their mean.")
def not_averaged(fit, loss, X, y, folds):
    return fold_errors(fit, loss, X, y, folds)


@error.mistake("Only the last fold counts. Keep the error of every fold.")
def last_fold_only(fit, loss, X, y, folds):
    return fold_errors(fit, loss, X, y, folds)[-1]


@error.mistake("Only the first fold counts. Is the `return` inside the loop?")
def first_fold_only(fit, loss, X, y, folds):
    return fold_errors(fit, loss, X, y, folds)[0]


@error.mistake("This is the error on the training rows. Measure it on the test rows.")
def training_error(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, [(train, train) for train, _ in folds])


@error.mistake("The model is fitted to all the rows, so it has seen its test. Fit to `train` only.")
def fitted_to_everything(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, [(slice(None), test) for _, test in folds])


@error.mistake("The model is fitted to the test rows and scored on the training rows.")
def folds_reversed(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, [fold[::-1] for fold in folds])


@error.mistake("The first fold's model is used for every fold. Fit a new one each time.")
def one_model(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, [(folds[0][0], test) for _, test in folds])


@error.mistake("The model trains on every row outside `test`. Use the rows that `train` lists.")
def train_ignored(fit, loss, X, y, folds):
    folds = with_the_rest([test for _, test in folds], len(y))
    return solution.cross_val_error(fit, loss, X, y, folds)


@error.mistake("Larger folds count for more. Take the plain mean of the folds' errors.")
def weighted_by_size(fit, loss, X, y, folds):
    sizes = [len(test) for _, test in folds]
    return np.average(fold_errors(fit, loss, X, y, folds), weights=sizes)


@error.mistake("The loss is taken once, on all the predictions together. Take it for each fold.")
def pooled(fit, loss, X, y, folds):
    predictions = [fit(X[train], y[train])(X[test]) for train, test in folds]
    return loss(np.concatenate([y[test] for _, test in folds]), np.concatenate(predictions))


@error.mistake("`loss` gets its arguments in the wrong order. The true values come first.")
def loss_arguments_swapped(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, lambda true, guess: loss(guess, true), X, y, folds)


@error.mistake("The squared error is always used. Call the `loss` that is passed.")
def own_loss(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, mean_square, X, y, folds)


@error.mistake("The model is fitted to the test rows themselves. Fit it to `train`.")
def fitted_to_the_test(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, [(test, test) for _, test in folds])


@error.mistake("The loss is taken on all the rows. Measure it on the test rows only.")
def scored_on_everything(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, [(train, slice(None)) for train, _ in folds])


@error.mistake("The last fold's model is used for every fold. Score each model on its own fold.")
def last_model(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, [(folds[-1][0], test) for _, test in folds])


@error.mistake("The total is divided by one less than the number of folds. Is it the last index?")
def divided_by_the_index(fit, loss, X, y, folds):
    return summed(fit, loss, X, y, folds) / (len(folds) - 1)


@error.mistake("Each fold's loss is divided by its size. `loss` already gives the fold's error.")
def loss_averaged_again(fit, loss, X, y, folds):
    return np.mean(np.divide(fold_errors(fit, loss, X, y, folds), [len(t) for _, t in folds]))


@error.mistake("The mean is divided by the number of folds again. Divide only once.")
def mean_divided_again(fit, loss, X, y, folds):
    return solution.cross_val_error(fit, loss, X, y, folds) / len(folds)


@error.mistake("The total is divided in every round. Divide once, after the loop.")
def divided_in_the_loop(fit, loss, X, y, folds):
    return np.polyval([*fold_errors(fit, loss, X, y, folds), 0], 1 / len(folds))


@error.mistake("This is the error of the best fold. Return the mean over all of them.")
def best_fold(fit, loss, X, y, folds):
    return min(fold_errors(fit, loss, X, y, folds))


@error.mistake(cause="items_missed")
def total_overwritten(fit, loss, X, y, folds):
    return last_fold_only(fit, loss, X, y, folds) / len(folds)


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


@select.mistake("The first value is a place in the list of degrees. Return the degree found there.")
def index_for_degree(x, y, degrees, folds):
    _, train, validation = solution.select_degree(x, y, degrees, folds)
    return validation.argmin(), train, validation


@select.mistake(
    "The degree is chosen by training error, which always favours the highest. Choose by "
    "validation error."
)
def chosen_by_training_error(x, y, degrees, folds):
    _, train, validation = solution.select_degree(x, y, degrees, folds)
    return degrees[train.argmin()], train, validation


@select.mistake("The degree with the highest validation error is chosen. Lower is better.")
def worst_degree(x, y, degrees, folds):
    _, train, validation = solution.select_degree(x, y, degrees, folds)
    return degrees[validation.argmax()], train, validation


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


@select.mistake("The errors are half their size. The mean squared error has no half here.")
def halved_errors(x, y, degrees, folds):
    best, train, validation = solution.select_degree(x, y, degrees, folds)
    return best, train / 2, validation / 2


@select.mistake("The folds' errors are added up. Take their mean.")
def summed_over_folds(x, y, degrees, folds):
    best, train, validation = solution.select_degree(x, y, degrees, folds)
    return best, train * len(folds), validation * len(folds)


@select.mistake("Only the last fold counts. Average over all the folds.")
def last_fold(x, y, degrees, folds):
    return solution.select_degree(x, y, degrees, folds[-1:])


@select.mistake("The errors are root mean squares. Leave out the root.")
def root_mean_square(x, y, degrees, folds):
    errors = [np.sqrt(compared(x, y, range(d + 1), folds)).mean(axis=0) for d in degrees]
    return chosen(degrees, errors)


@select.mistake("Each polynomial is one degree too low. Degree d has d + 1 coefficients.")
def highest_power_missing(x, y, degrees, folds):
    return chosen(degrees, [compared(x, y, range(d), folds).mean(axis=0) for d in degrees])


@select.mistake("The polynomials have no constant term. The powers start from 0.")
def no_constant_term(x, y, degrees, folds):
    return chosen(degrees, [compared(x, y, range(1, d + 1), folds).mean(axis=0) for d in degrees])


@select.mistake("The errors come in order of rising degree. Keep the order of `degrees`.")
def degrees_sorted(x, y, degrees, folds):
    return solution.select_degree(x, y, sorted(degrees), folds)


@select.mistake(cause="swapped_returns")
def errors_swapped(x, y, degrees, folds):
    best, train, validation = solution.select_degree(x, y, degrees, folds)
    return best, validation, train


@select.mistake("Larger folds count for more. Take each fold's mean first, then the mean of those.")
def pooled_over_rows(x, y, degrees, folds):
    sizes = [[len(rows) for rows in fold] for fold in folds]
    errors = [np.average(compared(x, y, range(d + 1), folds), 0, sizes) for d in degrees]
    return chosen(degrees, errors)


@select.mistake("The squared errors in a fold are added up. Take their mean.")
def summed_over_rows(x, y, degrees, folds):
    sizes = [[len(rows) for rows in fold] for fold in folds]
    return chosen(
        degrees, [np.mean(compared(x, y, range(d + 1), folds) * sizes, 0) for d in degrees]
    )


@select.mistake("Each polynomial is one degree too high. Degree d has d + 1 coefficients.")
def one_power_too_many(x, y, degrees, folds):
    return chosen(degrees, [compared(x, y, range(d + 2), folds).mean(axis=0) for d in degrees])


@select.mistake("The place in the list is fitted as the degree. Use the degree found there.")
def places_as_degrees(x, y, degrees, folds):
    return chosen(
        degrees, np.transpose(solution.select_degree(x, y, range(len(degrees)), folds)[1:])
    )


@select.mistake("The coefficients are used in reverse order. Which power comes first in your fit?")
def coefficients_reversed(x, y, degrees, folds):
    def solve(X, y):
        return by_lstsq(X, y)[::-1]

    return chosen(degrees, [compared(x, y, range(d + 1), folds, solve).mean(0) for d in degrees])


@select.mistake("Each polynomial is scored on the rows that it was fitted to. Fit to `train` only.")
def refitted_to_the_test(x, y, degrees, folds):
    train = solution.select_degree(x, y, degrees, folds)[1]
    test = solution.select_degree(x, y, degrees, [fold[::-1] for fold in folds])[1]
    return chosen(degrees, np.transpose([train, test]))


@select.mistake("The first value is the lowest error. Return the degree that has it.")
def error_for_degree(x, y, degrees, folds):
    _, train, validation = solution.select_degree(x, y, degrees, folds)
    return validation.min(), train, validation


@select.mistake("The first value is a place in the list, plus one. Return the degree found there.")
def index_from_one(x, y, degrees, folds):
    place, train, validation = index_for_degree(x, y, degrees, folds)
    return place + 1, train, validation


@select.mistake("The first degree is always chosen. Does your best error so far start at zero?")
def first_degree(x, y, degrees, folds):
    return degrees[0], *solution.select_degree(x, y, degrees, folds)[1:]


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

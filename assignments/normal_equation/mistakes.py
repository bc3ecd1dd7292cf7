import numpy as np
from numpy.linalg import inv, lstsq, pinv, solve

from . import solution
from .public import intercept, normal, ridge, shortest


@intercept.mistake("The ones are in the last column. They belong in the first.")
def ones_last(X):
    return np.column_stack([X, np.ones(len(X))])


@intercept.mistake("A row of ones is added. Each example needs a 1 of its own: add a column.")
def row_of_ones(X):
    return np.vstack([np.ones(X.shape[1]), X])


@intercept.mistake("The new column holds zeros, so the intercept would have no effect.")
def column_of_zeros(X):
    return np.column_stack([np.zeros(len(X)), X])


@intercept.mistake("The ones replace the first feature. Keep every column, and add one more.")
def first_feature_lost(X):
    return solution.add_intercept(X[:, 1:])


@intercept.mistake("A single 1 is put before a flattened X. Say along which axis to insert.")
def inserted_without_axis(X):
    return np.insert(X, 0, 1)


@intercept.mistake("The ones and X are joined into one flat array. Say along which axis to join.")
def joined_without_axis(X):
    return np.append(np.ones((len(X), 1)), X)


@intercept.mistake("X comes back as it went in. NumPy's joining functions return a new array.")
def result_dropped(X):
    return X


@intercept.mistake(cause="integer_storage")
def stored_as_integers(X):
    return solution.add_intercept(X).astype(int)


@intercept.mistake("The ones are in the second column. Python counts from 0.")
def ones_second(X):
    return np.insert(X, 1, 1, axis=1)


@intercept.mistake("A whole block of ones is added. One column is enough.")
def block_of_ones(X):
    return np.hstack([np.ones_like(X), X])


@intercept.mistake("1 is added to every entry. Join a column of ones to X instead.")
def ones_summed(X):
    return X + 1


@intercept.variant
def inserted(X):
    return np.insert(X, 0, 1, axis=1)


@intercept.variant
def as_lists(X):
    return [[1, *row] for row in X]


@normal.mistake("There is one parameter too many. X already has its column of ones.")
def ones_added_again(X, y):
    return pinv(solution.add_intercept(X)) @ y


@normal.mistake("There is one parameter too few. Keep the column of ones: it fits the intercept.")
def ones_dropped(X, y):
    return pinv(X[:, 1:]) @ y


@normal.mistake("XᵀX is inverted entry by entry. A power of −1 or `1 /` is not the matrix inverse.")
def reciprocals(X, y):
    return (X.T @ X) ** -1 @ X.T @ y


@normal.mistake("Xᵀy is multiplied by XᵀX. To solve the equation, that product must be undone.")
def no_inverse(X, y):
    return X.T @ X @ X.T @ y


@normal.mistake("This is Xᵀy, the right-hand side of the equation. It is still to be solved.")
def right_hand_side(X, y):
    return X.T @ y


@normal.mistake("The last product is taken entry by entry. On arrays, `*` is no matrix product.")
def last_product_by_entry(X, y):
    return inv(X.T @ X) * (X.T @ y)


@normal.mistake("Xᵀy is divided by XᵀX entry by entry. There is no division by a matrix.")
def divided_by_a_matrix(X, y):
    return X.T @ y / (X.T @ X)


@normal.mistake("Each column is fitted as if it were alone. The whole of XᵀX is needed.")
def columns_alone(X, y):
    return X.T @ y / np.sum(X * X, axis=0)


@normal.mistake("These are the predictions of the best fit. Return its parameters.")
def predictions(X, y):
    return X @ solution.normal_equation(X, y)


@normal.mistake("The parameters are in reverse order. They must follow the columns of X.")
def highest_first(X, y):
    return solution.normal_equation(X, y)[::-1]


@normal.mistake("Only one line is fitted, to the first feature. X may have any number of columns.")
def one_feature(X, y):
    return solution.normal_equation(X[:, :2], y)


@normal.mistake(cause="extra_returns")
def all_of_lstsq(X, y):
    return lstsq(X, y, rcond=None)


@normal.mistake("This matrix is still to be applied to y.")
def y_left_out(X, y):
    return pinv(X)


@normal.mistake("The product with y is taken entry by entry. On arrays, `*` is no matrix product.")
def y_by_entry(X, y):
    return pinv(X) * y


@normal.mistake("The intercept is held at zero. It is fitted like the other parameters.")
def intercept_zero(X, y):
    return np.append(0, pinv(X[:, 1:]) @ y)


@normal.mistake("Only the first n rows are fitted, exactly. Least squares uses all the rows.")
def square_part(X, y):
    return solve(X[: X.shape[1]], y[: X.shape[1]])


@normal.variant
def textbook(X, y):
    return inv(X.T @ X) @ X.T @ y


@normal.variant
def pseudo_inverse_of_gram(X, y):
    return pinv(X.T.dot(X)).dot(X.T).dot(y.reshape(-1, 1))


@normal.variant
def cholesky(X, y):
    L = np.linalg.cholesky(X.T @ X)
    return solve(L.T, solve(L, X.T @ y)).tolist()


@normal.variant
def least_squares(X, y):
    return lstsq(X, y, rcond=None)[0]


@shortest.mistake("There is one parameter too many. X already has its column of ones.")
def second_intercept(X, y):
    return pinv(solution.add_intercept(X)) @ y


@shortest.mistake(
    "The intercept is left out of the length. Here all of theta counts, unlike ridge."
)
def free_intercept(X, y):
    means = X[:, 1:].mean(axis=0)
    weights = pinv(X[:, 1:] - means, rcond=1e-9) @ (y - y.mean())
    return np.append(y.mean() - means @ weights, weights)


@shortest.mistake("This is the pseudo-inverse itself. It is still to be applied to y.")
def not_applied(X, y):
    return pinv(X)


@shortest.mistake("The product with y is taken entry by entry. `*` is no matrix product.")
def applied_by_entry(X, y):
    return pinv(X) * y


@shortest.mistake(cause="broken_rule")
def columns_dropped(X, y):
    kept = []
    for j in range(X.shape[1]):
        if np.linalg.matrix_rank(X[:, [*kept, j]], tol=1e-9) > len(kept):
            kept.append(j)
    theta = np.zeros(X.shape[1])
    theta[kept] = pinv(X[:, kept]) @ y
    return theta


@shortest.mistake(cause="broken_rule")
def small_penalty(X, y):
    return solve(X.T @ X + 1e-6 * np.eye(X.shape[1]), X.T @ y)


@shortest.mistake(cause="singular")
def plain_inverse(X, y):
    return inv(X.T @ X) @ X.T @ y


@shortest.mistake(cause="singular")
def full_rank_assumed(X, y):
    m, n = X.shape
    return X.T @ solve(X @ X.T, y) if m < n else solve(X.T @ X, X.T @ y)


@shortest.mistake("V is used transposed. The third value of NumPy's `svd` is Vᵀ, not V.")
def v_transposed(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt @ (np.where(s > 1e-10, 1 / s, 0) * (U.T @ y))


@shortest.mistake(
    "This is Xᵀy: nothing has been inverted. A pseudo-inverse divides by singular values."
)
def singular_values_kept(X, y):
    return X.T @ y


@shortest.mistake(cause="broken_rule")
def noise_inverted(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (np.where(s > 0, 1 / s, 0) * (U.T @ y))


@shortest.mistake("theta is scaled to length 1, which spoils the fit. Shortest is not unit length.")
def unit_length(X, y):
    return pinv(X) @ y / np.linalg.norm(pinv(X) @ y)


@shortest.variant
def pseudo_inverse(X, y):
    return pinv(X) @ y


@shortest.variant
def through_the_columns(X, y):
    return pinv(X.T @ X) @ X.T @ y


@shortest.variant
def through_the_rows(X, y):
    return X.T @ pinv(X @ X.T) @ y


@shortest.variant
def tightest_cut_off(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    kept = s > np.finfo(float).eps * s[0]
    return Vt[kept].T @ (U[:, kept].T @ y / s[kept])


def penalised(X, y, penalty):
    return solve(X.T @ X + penalty, X.T @ y)


def spare_the_intercept(X):
    return np.diag([0.0] + [1.0] * (X.shape[1] - 1))


@ridge.mistake("The intercept is penalised too. The penalty must leave theta[0] alone.")
def intercept_penalised(X, y, lam):
    return penalised(X, y, lam * np.eye(X.shape[1]))


@ridge.mistake("The last parameter is spared in place of the first. The intercept is theta[0].")
def wrong_one_spared(X, y, lam):
    return penalised(X, y, lam * np.flip(spare_the_intercept(X)))


@ridge.mistake("`lam` is added to every entry of XᵀX. It belongs on the diagonal only.")
def added_everywhere(X, y, lam):
    return penalised(X, y, lam)


@ridge.mistake("The penalty is a flat array, so it is added to every row. It must be a diagonal.")
def added_to_each_row(X, y, lam):
    return penalised(X, y, lam * spare_the_intercept(X).diagonal())


@ridge.mistake("The penalty is subtracted, which rewards large weights. It must be added.")
def subtracted(X, y, lam):
    return penalised(X, y, -lam * spare_the_intercept(X))


@ridge.mistake("The penalty is m times too strong. Here the squared errors are a sum, not a mean.")
def times_m(X, y, lam):
    return solution.ridge(X, y, lam * len(y))


@ridge.mistake("The penalty is m times too weak. In this objective nothing is divided by m.")
def over_m(X, y, lam):
    return solution.ridge(X, y, lam / len(y))


@ridge.mistake(
    "The penalty is twice too strong. Both terms bring a 2 to the gradient; they cancel."
)
def doubled(X, y, lam):
    return solution.ridge(X, y, 2 * lam)


@ridge.mistake("The penalty is half as strong as it should be. This objective has no half.")
def halved(X, y, lam):
    return solution.ridge(X, y, lam / 2)


@ridge.mistake("The penalty acts as `lam` squared. Extra rows under X are squared by the fit too.")
def squared(X, y, lam):
    return solution.ridge(X, y, lam**2)


@ridge.mistake("The penalty is always 1: `lam` has no effect.")
def always_one(X, y, lam):
    return solution.ridge(X, y, 1)


@ridge.mistake("This is ordinary least squares: the penalty has no effect.")
def no_penalty(X, y, lam):
    return pinv(X) @ y


@ridge.mistake("The intercept is the mean of y. That holds only when every feature has mean 0.")
def intercept_not_restored(X, y, lam):
    return np.append(y.mean(), solution.ridge(X, y, lam)[1:])


@ridge.mistake("There is one parameter too many. X already has its column of ones.")
def ones_added(X, y, lam):
    return solution.ridge(solution.add_intercept(X), y, lam)


@ridge.mistake("theta[1] is spared in place of the intercept. Python counts from 0.")
def second_one_spared(X, y, lam):
    return penalised(X, y, lam * np.diag(np.arange(X.shape[1]) != 1))


@ridge.mistake("theta[1] is spared as well as the intercept. Python counts from 0.")
def two_spared(X, y, lam):
    return pinv(X.T @ X + lam * np.diag(np.arange(X.shape[1]) > 1)) @ X.T @ y


@ridge.mistake("The penalty is a full matrix. `lam` belongs on the diagonal only.")
def ones_but_the_corner(X, y, lam):
    penalty = np.full((X.shape[1], X.shape[1]), lam)
    penalty[0, 0] = 0
    return penalised(X, y, penalty)


@ridge.mistake("The penalty is a full matrix. `lam` belongs on the diagonal only.")
def block_of_penalties(X, y, lam):
    weights = spare_the_intercept(X).diagonal()
    return penalised(X, y, lam * np.outer(weights, weights))


@ridge.mistake("The penalty is added after the inversion. It is part of the matrix to invert.")
def added_after_inverting(X, y, lam):
    return (pinv(X.T @ X) + lam * spare_the_intercept(X)) @ X.T @ y


@ridge.mistake("The matrix is inverted entry by entry. A power of −1 is not the matrix inverse.")
def inverted_by_entry(X, y, lam):
    return (X.T @ X + lam * spare_the_intercept(X)) ** -1 @ X.T @ y


@ridge.mistake("The intercept's own entry of XᵀX is set to zero. Only its penalty is zero.")
def corner_of_the_sum_zeroed(X, y, lam):
    penalty = lam * spare_the_intercept(X)
    penalty[0, 0] = -len(y)
    return penalised(X, y, penalty)


@ridge.mistake("The weights are fitted with no intercept. Fit it with them, or centre the data.")
def weights_fitted_alone(X, y, lam):
    weights = intercept_penalised(X[:, 1:], y, lam)
    return np.append(np.mean(y - X[:, 1:] @ weights), weights)


@ridge.mistake("`lam` loses its fraction. Is the penalty stored in an array of integers?")
def integer_penalty(X, y, lam):
    return pinv(X.T @ X + int(lam) * spare_the_intercept(X)) @ X.T @ y


@ridge.mistake("The intercept is penalised in the fit, and only replaced afterwards.")
def intercept_patched(X, y, lam):
    return np.append(y.mean(), intercept_penalised(X, y, lam)[1:])


@ridge.mistake("The plain fit is scaled down afterwards. The penalty belongs inside the equation.")
def scaled_afterwards(X, y, lam):
    return pinv(X) @ y / (1 + lam * spare_the_intercept(X).diagonal())


@ridge.mistake("The intercept is left out of the fit. Only the penalty leaves it out.")
def intercept_dropped(X, y, lam):
    return intercept_penalised(X[:, 1:], y, lam)


@ridge.variant
def extra_rows(X, y, lam):
    rows = np.sqrt(lam) * np.eye(X.shape[1])[1:]
    return solution.normal_equation(np.vstack([X, rows]), np.append(y, np.zeros(len(rows))))


@ridge.variant
def centred(X, y, lam):
    means = X[:, 1:].mean(axis=0)
    Z = X[:, 1:] - means
    weights = inv(Z.T @ Z + lam * np.eye(len(means))) @ Z.T @ (y - y.mean())
    return [y.mean() - means @ weights, *weights]


@ridge.variant
def with_pinv(X, y, lam):
    return pinv(X.T @ X + lam * spare_the_intercept(X)) @ X.T @ y[:, None]

import numpy as np
from numpy.linalg import inv, lstsq, pinv, solve

from . import solution
from .public import intercept, normal, ridge, shortest

intercept.hint("Make `m` ones, and join them to `X` as a new first column.")
intercept.mistake(
    "The ones are in the last column. They belong in the first.",
    edit=("[np.ones(len(X)), X]", "[X, np.ones(len(X))]"),
)
intercept.mistake(
    "The ones replace the first feature. Keep every column, and add one.",
    edit=(", X]", ", X[:, 1:]]"),
)


@intercept.mistake("A row of ones is added. Each example needs a 1 of its own: add a column.")
def row_of_ones(X):
    return np.vstack([np.ones(X.shape[1]), X])


@intercept.variant
def inserted(X):
    return np.insert(X, 0, 1, axis=1)


@intercept.variant
def as_lists(X):
    return [[1, *row] for row in X]


normal.hint(
    "`np.linalg.solve(A, b)` solves `A @ theta = b`. What are `A` and `b` in the normal equation?"
)


@normal.mistake("There is one parameter too many. X already has its column of ones.")
def ones_added_again(X, y):
    return pinv(solution.add_intercept(X)) @ y


@normal.mistake(
    "XᵀX is inverted element by element. `** -1` and `1 /` do not give the matrix inverse."
)
def reciprocals(X, y):
    return (X.T @ X) ** -1 @ X.T @ y


@normal.mistake("Xᵀy is multiplied by XᵀX. To solve the equation, that product must be undone.")
def no_inverse(X, y):
    return X.T @ X @ X.T @ y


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


shortest.hint("`XᵀX` may have no inverse here, so the normal equation cannot be solved directly.")
shortest.hint('Search the documentation of `np.linalg` for "pseudo-inverse" or "least-squares".')


@shortest.mistake(
    "The intercept is left out of the length. Here all of theta counts, unlike ridge."
)
def free_intercept(X, y):
    means = X[:, 1:].mean(axis=0)
    weights = pinv(X[:, 1:] - means, rcond=1e-9) @ (y - y.mean())
    return np.append(y.mean() - means @ weights, weights)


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


@shortest.mistake("V is used transposed. The third value of NumPy's `svd` is Vᵀ, not V.")
def v_transposed(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt @ (np.where(s > 1e-10, 1 / s, 0) * (U.T @ y))


@shortest.mistake(cause="broken_rule")
def noise_inverted(X, y):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (np.where(s > 0, 1 / s, 0) * (U.T @ y))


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


ridge.hint("Build `D` from an identity matrix of size `n`, and change one entry.")
ridge.hint("Then solve the same kind of system as before, with `lam * D` added to the matrix.")
ridge.mistake(
    "The intercept is penalised too. Leave theta[0] out of the penalty.",
    edit=("penalty[0, 0] = 0", "pass"),
)
ridge.mistake(
    "The penalty leaves out theta[1], not the intercept. Python counts from 0.",
    edit=("penalty[0, 0]", "penalty[1, 1]"),
)


@ridge.mistake("`lam` is added to every entry of XᵀX. It belongs on the diagonal only.")
def added_everywhere(X, y, lam):
    return penalised(X, y, lam)


@ridge.mistake(
    "The penalty is a 1-D array, so broadcasting adds it to every row. It must be a diagonal "
    "matrix."
)
def added_to_each_row(X, y, lam):
    return penalised(X, y, lam * spare_the_intercept(X).diagonal())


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

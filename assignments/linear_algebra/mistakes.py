import math

import numpy as np

from . import solution
from .public import hypotheses, identity, inner, inverse, norm, times_matrix, times_vector


@inner.mistake("The products are never added up. An inner product is one number.")
def not_summed(u, v):
    return u * v


@inner.mistake("Each vector is summed before the multiplication. Multiply matching entries first.")
def product_of_sums(u, v):
    return u.sum() * v.sum()


@inner.mistake("Matching entries are added. They should be multiplied, and the products added.")
def entries_added(u, v):
    return np.sum(u + v)


@inner.mistake("Only the last product counts. Add each one to the total; do not replace it.")
def last_product(u, v):
    return u[-1] * v[-1]


@inner.mistake("Only the first product counts. Is the `return` inside the loop?")
def first_product(u, v):
    return u[0] * v[0]


@inner.mistake("The first entries are left out. Python counts from 0.")
def first_skipped(u, v):
    return u[1:] @ v[1:]


@inner.mistake("The last entries are left out. A range already stops before its end.")
def last_skipped(u, v):
    return u[:-1] @ v[:-1]


@inner.mistake("Only three entries are used. The vectors may have any length.")
def three_entries(u, v):
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@inner.variant
def with_a_loop(u, v):
    return sum(u[i] * v[i] for i in range(len(u)))


@inner.variant
def exact_sum(u, v):
    return math.fsum(np.multiply(u, v))


@times_vector.mistake("The products in each row are never added up. The result is a vector.")
def table_of_products(A, x):
    return A * x


@times_vector.mistake("The products are summed down the columns. Each row needs its own sum.")
def summed_by_column(A, x):
    return np.sum(A * x, axis=0)


@times_vector.mistake("All the products are added into one number. Each row needs its own sum.")
def all_added(A, x):
    return np.sum(A * x)


@times_vector.mistake("x is combined with the columns of A. It should be combined with the rows.")
def columns_for_rows(A, x):
    return A.T @ x


@times_vector.mistake("The total carries over from one row to the next. Start each row from zero.")
def running_total(A, x):
    return np.cumsum(A @ x)


@times_vector.mistake("Only the last column counts. Add each product to the row's total.")
def last_column_only(A, x):
    return A[:, -1] * x[-1]


@times_vector.mistake("x is indexed by the row. In row i, the entry in column j meets x[j].")
def indexed_by_row(A, x):
    return [row.sum() * x[i] for i, row in enumerate(A)]


@times_vector.mistake(
    "The fractions are lost when an argument holds whole numbers. "
    "An array made in the likeness of an array of integers can only store integers."
)
def stored_like_x(A, x):
    result = np.zeros(len(A), dtype=x.dtype)
    for i, j in np.ndindex(A.shape):
        result[i] += A[i, j] * x[j]
    return result


@times_vector.variant
def sum_of_columns(A, x):
    return sum(weight * column for weight, column in zip(x, A.T, strict=True))


@times_vector.variant
def by_broadcasting(A, x):
    return (A * x).sum(axis=1, keepdims=True)


@times_matrix.mistake("Matching entries are multiplied. Each entry needs a whole row and column.")
def entry_by_entry(A, B):
    return A * B


@times_matrix.mistake("This is B times A. The order matters: rows come from A, columns from B.")
def wrong_order(A, B):
    return B @ A


@times_matrix.mistake("The result is transposed. Column j of B gives column j of the result.")
def columns_as_rows(A, B):
    return (A @ B).T


@times_matrix.mistake("The rows of A are combined with the rows of B, not with its columns.")
def rows_with_rows(A, B):
    return A @ B.T


@times_matrix.mistake("Only the last product of each sum counts. Add each one to the entry.")
def last_term_only(A, B):
    return np.outer(A[:, -1], B[-1])


@times_matrix.mistake("The total carries over from one entry to the next. Start each from zero.")
def total_never_reset(A, B):
    return np.cumsum(A @ B).reshape(len(A), -1)


@times_matrix.mistake("The total carries over along each row. Start each entry from zero.")
def total_reset_by_row(A, B):
    return np.cumsum(A @ B, axis=1)


@times_matrix.mistake(
    "The fractions are lost when A holds whole numbers. "
    "An array with the type of an array of integers can only store integers."
)
def stored_like_a(A, B):
    C = np.zeros((len(A), B.shape[1]), dtype=A.dtype)
    for i, j, k in np.ndindex(*C.shape, len(B)):
        C[i, j] += A[i, k] * B[k, j]
    return C


@times_matrix.mistake(cause="flattened")
def one_long_list(A, B):
    return (A @ B).ravel()


@times_matrix.variant
def three_loops(A, B):
    return [[sum(a * b for a, b in zip(row, col, strict=True)) for col in B.T] for row in A]


@times_matrix.variant
def in_three_dimensions(A, B):
    return (A[:, :, None] * B[None, :, :]).sum(axis=1)


@identity.mistake("Every entry is 1. Off the diagonal they must be 0. Are your rows all one list?")
def all_ones(n):
    return np.ones((n, n))


@identity.mistake("The ones are on the other diagonal. They run from top left to bottom right.")
def other_diagonal(n):
    return np.eye(n)[::-1]


@identity.mistake("The first 1 is missing. Python counts from 0.")
def first_one_missing(n):
    return np.diag(np.arange(n) > 0)


@identity.mistake("The last 1 is missing. A range already stops before its end.")
def last_one_missing(n):
    return np.diag(np.arange(n) < n - 1)


@identity.variant
def compared_indices(n):
    return np.arange(n)[:, None] == np.arange(n)


@identity.variant
def from_its_diagonal(n):
    return np.diag([1] * n)


def determinant(A):
    return A[0, 0] * A[1, 1] - A[0, 1] * A[1, 0]


@inverse.mistake("The two diagonal entries have not changed places.")
def diagonal_not_swapped(A):
    return np.flip(solution.inverse(A)).T


@inverse.mistake("The two entries off the diagonal have kept their signs.")
def signs_kept(A):
    return solution.inverse(A) * [[1, -1], [-1, 1]]


@inverse.mistake("The entries off the diagonal have changed places. They change only their signs.")
def both_pairs_swapped(A):
    return solution.inverse(A).T


@inverse.mistake("Every sign is wrong. Look at the determinant, and at which entries get a minus.")
def negated(A):
    return -solution.inverse(A)


@inverse.mistake("The entries are in their places, but they are not divided by the determinant.")
def not_divided(A):
    return solution.inverse(A) * determinant(A)


@inverse.mistake("The entries are multiplied by the determinant. They should be divided by it.")
def multiplied(A):
    return solution.inverse(A) * determinant(A) ** 2


@inverse.mistake("The determinant adds its two products. One is subtracted from the other.")
def products_added(A):
    (a, b), (c, d) = A
    if a * d + b * c == 0:
        raise ValueError
    return np.array([[d, -b], [-c, a]]) / (a * d + b * c)


@inverse.mistake("Each entry is inverted by itself. That does not undo a matrix product.")
def reciprocals(A):
    solution.inverse(A)  # Raises for a singular matrix, as the learner's own test would.
    return 1 / A


@inverse.mistake("The result has the wrong sign when the determinant is negative. Keep its sign.")
def size_of_determinant(A):
    return solution.inverse(A) * np.sign(determinant(A))


@inverse.mistake("A negative determinant is refused. Only a determinant of zero means no inverse.")
def negative_refused(A):
    if determinant(A) <= 0:
        raise ValueError
    return solution.inverse(A)


@inverse.mistake(
    "A singular matrix gives infinity or NaN. NumPy raises nothing when it divides by zero: "
    "test the determinant yourself."
)
def singular_not_noticed(A):
    return np.array([[A[1, 1], -A[0, 1]], [-A[1, 0], A[0, 0]]]) / determinant(A)


@inverse.mistake("A singular matrix gives None. It should raise ValueError.")
def singular_gives_none(A):
    return solution.inverse(A) if determinant(A) else None


@inverse.mistake("A singular matrix raises a plain Exception. It should raise ValueError.")
def plain_exception(A):
    if determinant(A) == 0:
        raise Exception("singular")
    return solution.inverse(A)


@inverse.mistake(cause="integer_storage")
def stored_like_the_matrix(A):
    return solution.inverse(A).astype(A.dtype)


@inverse.mistake(cause="argument_changed")
def swapped_in_place(A):
    result = solution.inverse(A)
    A[0, 0], A[1, 1] = A[1, 1], A[0, 0]
    return result


@inverse.mistake("A small determinant is refused. Only a determinant of zero means no inverse.")
def small_refused(A):
    if abs(determinant(A)) < 0.1:
        raise ValueError
    return solution.inverse(A)


@inverse.mistake(
    "The determinant multiplies the wrong pairs. Its products run along the diagonals."
)
def wrong_pairs(A):
    (a, b), (c, d) = A
    return solution.inverse(A) * determinant(A) / (a * b - c * d)


@inverse.mistake("Both diagonal entries are the same. One is overwritten before it is moved.")
def swap_overwrites(A):
    result = solution.inverse(A)
    result[1, 1] = result[0, 0]
    return result


@inverse.mistake("The entries keep their places and signs. They are only divided.")
def only_divided(A):
    solution.inverse(A)  # Raises for a singular matrix.
    return A / determinant(A)


@inverse.mistake(cause="not_raised")
def error_returned(A):
    return solution.inverse(A) if determinant(A) else ValueError("singular")


@inverse.variant
def from_the_trace(A):
    if np.isclose(np.linalg.det(A), 0):
        raise np.linalg.LinAlgError("singular")
    return (np.trace(A) * np.eye(2) - A) / np.linalg.det(A)


@inverse.variant
def with_python_numbers(A):
    a, b, c, d = A.ravel().tolist()
    if a * d == b * c:
        raise ValueError
    return [[entry / (a * d - b * c) for entry in row] for row in [(d, -b), (-c, a)]]


def largest_or(x, p, finite):
    return np.abs(x).max() if p == np.inf else finite


@norm.mistake("The powers are added up, but the p-th root is never taken.")
def no_root(x, p):
    return largest_or(x, p, np.sum(np.abs(x) ** p))


@norm.mistake("The root is always a square root. It should be the p-th root.")
def always_square_root(x, p):
    return largest_or(x, p, np.sqrt(np.sum(np.abs(x) ** p)))


@norm.mistake("The sum is divided by p, not raised to 1/p. An exponent like that needs brackets.")
def root_without_brackets(x, p):
    return largest_or(x, p, np.sum(np.abs(x) ** p) ** 1 / p)


@norm.mistake("Negative entries keep their sign in the sum. Take the size of each entry first.")
def signs_in_the_sum(x, p):
    return largest_or(x, p, np.sum(x**p) ** (1 / p))


@norm.mistake("The powers are averaged. A norm adds them up.")
def averaged(x, p):
    return largest_or(x, p, np.mean(np.abs(x) ** p) ** (1 / p))


@norm.mistake("The infinity norm misses a large negative entry. Take the sizes, then the largest.")
def largest_value(x, p):
    return x.max() if p == np.inf else solution.vector_norm(x, p)


@norm.mistake("The formula with powers fails for an infinite p. That norm is a case of its own.")
def infinity_as_a_power(x, p):
    return np.sum(np.abs(x) ** p) ** (1 / p)


@norm.mistake("This is always the 2-norm: `p` has no effect.")
def always_euclidean(x, p):
    return solution.vector_norm(x, 2)


@norm.mistake("The entries are always squared. They should be raised to the power p.")
def always_squared(x, p):
    return largest_or(x, p, np.sum(x**2) ** (1 / p))


@norm.mistake("The power and the root cancel. Add the powers first, then take the root.")
def root_of_each(x, p):
    return largest_or(x, p, np.sum(np.abs(x)))


@norm.mistake("p loses its fraction. It need not be a whole number.")
def whole_p(x, p):
    return solution.vector_norm(x, p if p == np.inf else int(p))


@norm.mistake("The infinity norm keeps the sign of the largest entry. Return its size.")
def signed_largest(x, p):
    return x[np.abs(x).argmax()] if p == np.inf else solution.vector_norm(x, p)


@norm.variant
def with_builtins(x, p):
    return max(map(abs, x)) if p is np.inf else math.pow(sum(abs(v) ** p for v in x), 1 / p)


@norm.variant
def scaled_first(x, p):
    largest = max(x.max(), -x.min())
    return largest and largest * np.sum(np.abs(x / largest) ** p) ** (1 / p)


@hypotheses.mistake("The table is transposed. It needs a row for each example.")
def row_for_each_hypothesis(X, thetas):
    return solution.predict_all(X, thetas).T


@hypotheses.mistake("The intercepts are left out. X comes without a column of ones.")
def no_intercepts(X, thetas):
    return X @ thetas[:, 1:].T


@hypotheses.mistake("The last parameter is used as the intercept. The intercept comes first.")
def intercept_last(X, thetas):
    return X @ thetas[:, :-1].T + thetas[:, -1]


@hypotheses.mistake("The columns of `thetas` are used as the hypotheses. Each one is a row.")
def not_transposed(X, thetas):
    return np.column_stack([np.ones(len(X)), X]) @ thetas


@hypotheses.mistake("Every hypothesis gets the first one's intercept. Each has its own.")
def one_intercept(X, thetas):
    return X @ thetas[:, 1:].T + thetas[0, 0]


@hypotheses.mistake("Only the first feature is used. X may have any number of columns.")
def one_feature(X, thetas):
    return solution.predict_all(X[:, :1], thetas[:, :2])


@hypotheses.mistake("The intercepts are added along the rows. Each belongs to a column.")
def intercepts_by_row(X, thetas):
    return X @ thetas[:, 1:].T + thetas[:, :1]


@hypotheses.mistake("The weights are one place off. They begin after the intercept.")
def weights_shifted(X, thetas):
    return X @ thetas[:, :-1].T + thetas[:, 0]


@hypotheses.variant
def intercepts_apart(X, thetas):
    return thetas[:, 0] + X.dot(thetas[:, 1:].T)


@hypotheses.variant
def one_at_a_time(X, thetas):
    return [[theta[0] + solution.inner_product(x, theta[1:]) for theta in thetas] for x in X]

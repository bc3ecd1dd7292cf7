import math

import numpy as np

from . import solution
from .public import hypotheses, identity, inner, inverse, norm, times_matrix, times_vector

inner.hint("`u * v` multiplies matching entries. What is left to do with those products?")
inner.mistake(
    "Each vector is summed first. Multiply matching entries, and then sum.",
    edit=("np.sum(u * v)", "u.sum() * v.sum()"),
)


@inner.variant
def with_a_loop(u, v):
    return sum(u[i] * v[i] for i in range(len(u)))


@inner.variant
def exact_sum(u, v):
    return math.fsum(np.multiply(u, v))


times_vector.hint("Entry `i` of the result is the inner product of row `i` with `x`.")
times_vector.hint(
    "`for row in A` gives the rows. Collect one number for each, and make an array of them."
)


@times_vector.mistake("The products are summed down the columns. Each row needs its own sum.")
def summed_by_column(A, x):
    return np.sum(A * x, axis=0)


@times_vector.mistake("The total carries over from one row to the next. Start each row from zero.")
def running_total(A, x):
    return np.cumsum(A @ x)


@times_vector.mistake(
    "The fractions are lost when an argument holds integers. `np.zeros_like` keeps its argument's "
    "dtype."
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


times_matrix.hint("Column `j` of the result is `A` times column `j` of `B`.")
times_matrix.hint(
    "`B[:, j]` is a column. Start from `np.zeros((m, k))`, and fill one column at a time."
)


@times_matrix.mistake(
    "The matrices are multiplied element by element. Each entry needs a whole row and column."
)
def entry_by_entry(A, B):
    return A * B


@times_matrix.mistake("The rows of A are combined with the rows of B, not with its columns.")
def rows_with_rows(A, B):
    return A @ B.T


@times_matrix.mistake("The total carries over from one entry to the next. Start each from zero.")
def total_never_reset(A, B):
    return np.cumsum(A @ B).reshape(len(A), -1)


@times_matrix.mistake("The total carries over along each row. Start each entry from zero.")
def total_reset_by_row(A, B):
    return np.cumsum(A @ B, axis=1)


@times_matrix.mistake(
    "The fractions are lost when A holds integers. An array with the dtype of A can store only "
    "integers."
)
def stored_like_a(A, B):
    C = np.zeros((len(A), B.shape[1]), dtype=A.dtype)
    for i, j, k in np.ndindex(*C.shape, len(B)):
        C[i, j] += A[i, k] * B[k, j]
    return C


@times_matrix.variant
def three_loops(A, B):
    return [[sum(a * b for a, b in zip(row, col, strict=True)) for col in B.T] for row in A]


@times_matrix.variant
def in_three_dimensions(A, B):
    return (A[:, :, None] * B[None, :, :]).sum(axis=1)


identity.hint(
    "Start from an array of zeros. Which entries have a row number equal to their column number?"
)
identity.mistake("Every entry is 1. Are all your rows one and the same list?", edit=("i == j", "1"))


@identity.variant
def compared_indices(n):
    return np.arange(n)[:, None] == np.arange(n)


@identity.variant
def from_its_diagonal(n):
    return np.diag([1] * n)


def determinant(A):
    return A[0, 0] * A[1, 1] - A[0, 1] * A[1, 0]


inverse.hint("Compute the determinant first. If it is 0, `raise ValueError`.")
inverse.hint(
    "Build a new array from the four entries. Swapping them inside `A` would change the caller's "
    "matrix."
)
inverse.mistake(
    "The two diagonal entries are not swapped.", edit=("[[d, -b], [-c, a]]", "[[a, -b], [-c, d]]")
)
inverse.mistake(
    "The two entries off the diagonal kept their signs.",
    edit=("[[d, -b], [-c, a]]", "[[d, b], [c, a]]"),
)
inverse.mistake(
    "A negative determinant is refused. Only zero means that there is no inverse.",
    edit=("determinant == 0", "determinant <= 0"),
)


@inverse.mistake(
    "A singular matrix gives infinity or NaN. NumPy raises nothing when it divides by zero: test "
    "the determinant yourself."
)
def singular_not_noticed(A):
    return np.array([[A[1, 1], -A[0, 1]], [-A[1, 0], A[0, 0]]]) / determinant(A)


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


norm.hint("Treat `p == np.inf` as a case of its own.")
norm.hint(
    "Otherwise there are four steps: absolute values, the power `p`, the sum, the power `1 / p`."
)
norm.mistake("The powers are summed, but the p-th root is never taken.", edit=(" ** (1 / p)", ""))
norm.mistake(
    "The root is always a square root. It should be the p-th root.", edit=("(1 / p)", "0.5")
)
norm.mistake(
    "The infinity norm misses a large negative entry. Take the absolute values first.",
    edit=("np.max(np.abs(x))", "np.max(x)"),
)


@norm.mistake("The formula with powers fails for an infinite p. That norm is a case of its own.")
def infinity_as_a_power(x, p):
    return np.sum(np.abs(x) ** p) ** (1 / p)


@norm.variant
def with_builtins(x, p):
    return max(map(abs, x)) if p is np.inf else math.pow(sum(abs(v) ** p for v in x), 1 / p)


@norm.variant
def scaled_first(x, p):
    largest = max(x.max(), -x.min())
    return largest and largest * np.sum(np.abs(x / largest) ** p) ** (1 / p)


hypotheses.hint("Put a column of ones in front of `X`, so that the intercept is one more weight.")
hypotheses.hint(
    "Write down both shapes. The result needs a row for each example and a column for each "
    "hypothesis."
)
hypotheses.mistake(
    "The last parameter is used as the intercept. The intercept comes first.",
    edit=("[np.ones(len(X)), X]", "[X, np.ones(len(X))]"),
)


@hypotheses.variant
def intercepts_apart(X, thetas):
    return thetas[:, 0] + X.dot(thetas[:, 1:].T)


@hypotheses.variant
def one_at_a_time(X, thetas):
    return [[theta[0] + solution.inner_product(x, theta[1:]) for theta in thetas] for x in X]

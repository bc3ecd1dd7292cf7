from functools import partial

import numpy as np

import grader
from grader import Assignment, draw


def in_numpy(names):
    return [f"numpy.{name}" for name in names.split()]


# `*` on an np.matrix is the matrix product, and its `.I` is the inverse.
MATRIX_CLASS = in_numpy("matrix asmatrix mat")
PRODUCTS = [
    *("@", ".dot"),
    *in_numpy("dot vdot inner matmul matvec vecmat vecdot tensordot einsum linalg"),
    *MATRIX_CLASS,
]
SOLVERS = in_numpy("linalg.inv linalg.pinv linalg.solve linalg.lstsq linalg.matrix_power")

assignment = Assignment(order=1, forbid=["sklearn", "scipy"])
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=5e-6, atol=5e-6)

inner = Exercise("inner_product", points=10, forbid=PRODUCTS)
times_vector = Exercise("matrix_vector", points=15, forbid=PRODUCTS)
times_matrix = Exercise("matrix_product", points=20, forbid=PRODUCTS, builds_on=["inner_product"])
identity = Exercise("identity_matrix", points=5, forbid=in_numpy("eye identity"))
inverse = Exercise(
    "inverse", points=20, forbid=[*SOLVERS, *MATRIX_CLASS], builds_on=["identity_matrix"]
)
norm = Exercise("vector_norm", points=15, forbid=["numpy.linalg"], builds_on=["inner_product"])
hypotheses = Exercise(
    "predict_all", points=15, builds_on=["inner_product", "matrix_vector", "matrix_product"]
)


def entries(rng, *shape):
    """Both signs appear, and no entry is near zero."""
    signs = rng.permutation((-1) ** np.arange(np.prod(shape))).reshape(shape)
    return signs * rng.uniform(0.5, 4, size=shape)


def mostly_negative(rng, sizes):
    """The entry of greatest size is negative."""
    x = entries(rng, *draw.sizes(rng, sizes))
    x[x.argmin()] = -rng.uniform(4.5, 6)
    return x


def invertible(rng, sign):
    """Four entries of clearly different sizes, whose determinant has the given sign."""
    A = rng.permutation([2, 3, 5, 9]).reshape(2, 2) * rng.choice([-1, 1], size=(2, 2))
    return A if np.linalg.det(A) * sign > 0 else A[::-1].copy()


def inverse_or_error(inverse, matrix):
    try:
        return inverse(matrix)
    except ValueError:
        return "ValueError"


def with_numpys_infinity(vector_norm, x, p):
    """A copy of np.inf would fail `p is np.inf`, which works when the learner tries it."""
    return vector_norm(x, np.inf if p == np.inf else p)


@inner.check(trials=2)
def short_vectors(rng):
    """Gives one number for two vectors."""
    (n,) = draw.sizes(rng, (3, 6))
    return entries(rng, n), entries(rng, n)


@times_vector.check(trials=2)
def small_matrix(rng):
    """Gives one number for each row."""
    m, n = draw.sizes(rng, (2, 5), (3, 5))
    return entries(rng, m, n), entries(rng, n)


@times_matrix.check(trials=2)
def small_matrices(rng):
    """Combines each row of A with each column of B."""
    m, n, k = draw.sizes(rng, (2, 4), (3, 5), (2, 5))
    return entries(rng, m, n), entries(rng, n, k)


@identity.check(trials=2)
def small_identity(rng):
    """Has ones on the diagonal and zeros elsewhere."""
    return draw.sizes(rng, (2, 6))


@inverse.check(trials=2, weight=2)
def ordinary_matrix(rng):
    """Inverts a 2 by 2 matrix."""
    return (invertible(rng, 1) * rng.uniform(0.4, 0.9),)


@inverse.check(trials=2, script=inverse_or_error)
def doubled_row(rng, trial):
    """Raises ValueError when one row is twice the other, and only then."""
    A = invertible(rng, 1).astype(float)
    return (A if trial % 2 else np.array([A[0], 2 * A[0]]),)


@norm.check(trials=2, weight=2)
def usual_norms(rng, trial):
    """Gives the 2-norm and the 1-norm."""
    return mostly_negative(rng, (3, 6)), [2, 1][trial % 2]


@norm.check(trials=1, script=with_numpys_infinity)
def infinity_norm(rng):
    """Gives the infinity norm."""
    return mostly_negative(rng, (3, 6)), np.inf


@hypotheses.check(trials=2)
def a_few_hypotheses(rng):
    """Has a row for each example and a column for each hypothesis."""
    m, n, k = draw.sizes(rng, (4, 7), (1, 2), (3, 5))
    return entries(rng, m, n), entries(rng, k, n + 1)

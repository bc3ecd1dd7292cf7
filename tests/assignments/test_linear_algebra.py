import numpy as np
import pytest
import scipy.linalg
from commands import ROOT
from sklearn.linear_model import LinearRegression

from grader.course.course import Course

solution = Course(ROOT).assignment("linear_algebra").solution
rng = np.random.default_rng(0)
A, B, x = rng.normal(size=(3, 5)), rng.normal(size=(5, 4)), rng.normal(size=5)


def test_products_agree_with_numpy():
    assert solution.inner_product(A[0], x) == pytest.approx(A[0] @ x)
    assert solution.matrix_vector(A, x) == pytest.approx(A @ x)
    assert solution.matrix_product(A, B) == pytest.approx(A @ B)


def test_identity_and_inverse_agree_with_scipy():
    assert np.array_equal(solution.identity_matrix(4), np.eye(4))
    assert solution.inverse(A[:2, :2]) == pytest.approx(scipy.linalg.inv(A[:2, :2]))


def test_a_singular_matrix_is_refused():
    with pytest.raises(ValueError, match="singular"):
        solution.inverse(np.array([[1, 2], [3, 6]]))


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, np.inf])
def test_norms_agree_with_scipy(p):
    assert solution.vector_norm(x, p) == pytest.approx(scipy.linalg.norm(x, p))


def test_predictions_agree_with_scikit_learn():
    model = LinearRegression().fit(B[:, :2], A.T)
    thetas = np.column_stack([model.intercept_, model.coef_])
    assert solution.predict_all(B[:, 2:], thetas) == pytest.approx(model.predict(B[:, 2:]))

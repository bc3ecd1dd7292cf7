import numpy as np
import pytest
from commands import ROOT
from scipy import optimize
from sklearn.neural_network import MLPRegressor

from grader.course.course import Course

solution = Course(ROOT).assignment("backpropagation").solution
rng = np.random.default_rng(0)
X, Y = rng.normal(size=(9, 3)), rng.uniform(size=(9, 2))
layers = [(rng.normal(size=(n, k)), rng.normal(size=k)) for n, k in [(3, 5), (5, 4), (4, 2)]]


def flat(pairs):
    return np.concatenate([part.ravel() for pair in pairs for part in pair])


def unflat(numbers):
    parts = [part for pair in layers for part in pair]
    pieces = np.split(numbers, np.cumsum([part.size for part in parts])[:-1])
    shaped = [piece.reshape(part.shape) for piece, part in zip(pieces, parts, strict=True)]
    return list(zip(shaped[::2], shaped[1::2], strict=True))


def test_both_gradients_agree_with_scipy():
    def loss(numbers):
        return solution.network_loss(X, Y, unflat(numbers), kinds)

    kinds = ["tanh", "relu", "sigmoid"]
    theirs = pytest.approx(optimize.approx_fprime(flat(layers), loss), abs=1e-6)
    assert flat(solution.backward(X, Y, layers, kinds)) == theirs
    assert solution.numerical_gradient(loss, flat(layers), 1e-5) == theirs


@pytest.mark.parametrize(
    ("ours", "theirs"), [("sigmoid", "logistic"), ("tanh",) * 2, ("relu",) * 2]
)
def test_training_agrees_with_scikit_learn(ours, theirs):
    # Its last layer is linear, and so is a rectifier whose scores stay above zero.
    start = [*layers[:2], (layers[2][0] / 10, np.full(2, 8.0))]
    model = MLPRegressor(
        hidden_layer_sizes=(5, 4),
        activation=theirs,
        solver="sgd",
        alpha=0,
        momentum=0,
        learning_rate_init=0.05,
    ).partial_fit(X, Y + 8)
    for i, (W, b) in enumerate(start):
        model.coefs_[i][:], model.intercepts_[i][:] = W, b
    batches = np.split(rng.permutation(9), [4, 7])
    for rows in batches:
        model.partial_fit(X[rows], Y[rows] + 8)
    kinds = [ours, ours, "relu"]
    trained, history = solution.train_network(X, Y + 8, start, kinds, 0.05, batches)
    assert flat(trained) == pytest.approx(flat(zip(model.coefs_, model.intercepts_, strict=True)))
    assert history[-1] == pytest.approx(np.sum((model.predict(X) - Y - 8) ** 2) / 18)

import numpy as np
from sklearn.datasets import make_moons

from grader import Score

from .public import predictions, train


def scored(labels, predicted):
    accuracy = np.mean(labels == np.ravel(predicted))
    return Score((accuracy - 0.5) / 0.4, metric=accuracy, name="accuracy")


@train.test(weight=5)
def accuracy_on_new_points(work, rng):
    X, y = make_moons(700, noise=0.2, random_state=rng.integers(2**32))
    return scored(y[200:], work.train(X[:200], y[:200]).predict(X[200:]))


@predictions.judge
def accuracy_on_the_test_set(got, case):
    return scored(case.expected["label"], got["label"])

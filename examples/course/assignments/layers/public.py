import numpy as np

from grader import Exercise

forward = Exercise("nets.layers:dense_forward", points=3)
backward = Exercise("nets.layers:dense_backward", points=4, builds_on=[forward.name])
predict = Exercise("nets.model:Network.predict", points=3)
X, W = np.array([[1.0, -2.0]]), np.diag([3.0, 1.0])


@forward.test
def keeps_positive_units(work):
    assert work.dense_forward(X, W)[0].tolist() == [[3, 0]]


@backward.test
def blocks_inactive_units(work):
    _, cache = work.dense_forward(X, W)
    assert work.dense_backward(np.ones((1, 2)), cache)[0].tolist() == [[3, 0]]


@predict.test
def chains_two_layers(work):
    assert work.Network([W, W]).predict(X).tolist() == [[9, 0]]

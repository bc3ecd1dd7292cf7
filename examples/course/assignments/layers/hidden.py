import numpy as np
from numpy.testing import assert_allclose

from .public import backward, forward, predict


@forward.test
def any_weights(work, rng):
    x, w = rng.normal(size=(4, 3)), rng.normal(size=(3, 5))
    assert_allclose(work.dense_forward(x, w)[0], np.maximum(x @ w, 0))


@backward.test
def any_gradient(work, rng):
    x, w, upstream = (rng.normal(size=size) for size in [(4, 3), (3, 5), (4, 5)])
    dx, dw = work.dense_backward(upstream, work.dense_forward(x, w)[1])
    assert_allclose(dx, (upstream * (x @ w > 0)) @ w.T)
    assert_allclose(dw, x.T @ (upstream * (x @ w > 0)))


@predict.test
def any_network(work, rng):
    x, first, second = rng.normal(size=(3, 6, 6))
    expected = np.maximum(np.maximum(x @ first, 0) @ second, 0)
    assert_allclose(work.Network([first, second]).predict(x), expected)

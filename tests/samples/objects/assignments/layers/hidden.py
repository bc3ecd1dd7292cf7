import numpy as np
import pytest

from grader import Score

from .public import backward, fit, forward, minimise, row_sums, transform


@forward.test
def any_weights(work, rng):
    x, w = rng.normal(size=(4, 3)), rng.normal(size=(3, 5))
    assert np.allclose(work.forward(x, w)[0], np.maximum(x @ w, 0))


@backward.test
def any_gradient(work, rng):
    x, w, upstream = (rng.normal(size=size) for size in [(4, 3), (3, 5), (4, 5)])
    _, cache = work.forward(x, w)
    assert np.allclose(work.backward(upstream, cache), (upstream * (x @ w > 0)) @ w.T)


@minimise.test
def comes_close(work, rng):
    bottom = rng.uniform(5, 9)
    share = 1 - abs(work.minimise(lambda x: 2 * (x - bottom), 0.0) / bottom - 1)
    return Score(round(share, 1), metric=share, name="share of the way")


@row_sums.check
def large(rng):
    """Sums the rows of a larger matrix."""
    return (rng.normal(size=(9, 6)),)


@fit.test
def learns_the_means(work, rng):
    x = rng.normal(size=(6, 2))
    assert work.Scaler().fit(x).means == pytest.approx(x.mean(axis=0))


@transform.test
def uses_the_fitted_means(work, rng):
    x, other = rng.normal(size=(2, 6, 2))
    assert np.allclose(work.Scaler().fit(x).transform(other), other - x.mean(axis=0))

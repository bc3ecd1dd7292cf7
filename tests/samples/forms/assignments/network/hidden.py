import numpy as np

from .public import affine, predict, relu


@affine.check
def large(rng):
    """Works on a larger batch."""
    return rng.normal(size=(7, 5)), rng.normal(size=(5, 3)), rng.normal(size=3)


@relu.test
def any_entries(work, rng):
    x = rng.normal(size=40)
    assert np.allclose(work.relu(x)[0], np.maximum(x, 0))


@predict.check
def any_rows(rng):
    """Works on any rows."""
    return (rng.normal(size=(9, 2)),)

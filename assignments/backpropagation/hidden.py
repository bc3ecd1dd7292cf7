import numpy as np

from grader import draw

from .public import (
    activate,
    affine,
    affine_backward,
    backward,
    coupled,
    forward,
    layer,
    layer_and_gradient,
    loss,
    network,
    numerical,
    outputs,
    point,
    schedule,
    scores,
    slope,
    train,
)


def deep_network(rng, trial):
    """In turn: three unequal layers, four square ones that hide no transpose, and one output."""
    m, *widths = draw.sizes(rng, (7, 20), (2, 4), (4, 6), (3, 6), (2, 4))
    widths, kinds = [
        (widths, ["relu", "sigmoid", "tanh"]),
        ([widths[2]] * 5, ["tanh", "relu", "tanh", "sigmoid"]),
        ([*widths[:2], 1], ["sigmoid", "tanh"]),
    ][trial % 3]
    return network(rng, m, widths, kinds)


def square(rng, count):
    (n,) = draw.sizes(rng, (2, 5))
    return tuple(rng.normal(size=(count, n, n)))


@affine.check(weight=2)
def any_layer(rng, trial):
    """Works for any sizes, with one row or with square arrays."""
    if trial % 3 == 1:
        A, W, B = square(rng, 3)
        return A, W, B[0]
    return layer(rng, (1, 1) if trial % 3 else (6, 30), (2, 8), (2, 8))


@activate.check(trials=1)
def sigmoid_outputs(rng):
    """Applies the sigmoid to a table of any size."""
    return "sigmoid", scores(rng, (3, 20), (2, 8))


@activate.check(trials=1)
def tanh_outputs(rng):
    """Applies tanh to a table of any size."""
    return "tanh", scores(rng, (3, 20), (2, 8))


@activate.check(trials=1)
def relu_outputs(rng):
    """Applies the rectifier to a table of any size, with no upper limit."""
    Z = scores(rng, (3, 20), (2, 8))
    Z[-1, -1] = rng.uniform(11, 15)
    return "relu", Z


@slope.check(trials=1)
def sigmoid_slopes(rng):
    """Gives the slope of the sigmoid."""
    return outputs(rng, "sigmoid", (3, 20), (2, 8))


@slope.check(trials=1)
def tanh_slopes(rng):
    """Gives the slope of tanh."""
    return outputs(rng, "tanh", (3, 20), (2, 8))


@slope.check(trials=1)
def relu_slopes(rng):
    """Gives the slope of the rectifier, which is 0 where its output is 0."""
    return "relu", np.maximum(scores(rng, (2, 5), (2, 5)), 0)


@forward.check(weight=2)
def any_depth(rng, trial):
    """Works for any number of layers, each with its own activation."""
    X, _, layers, kinds = deep_network(rng, trial)
    return X, layers, kinds


@forward.check(trials=1, weight=0.5)
def smallest_network(rng):
    """Works for one row and one layer."""
    X, _, layers, kinds = network(rng, 1, draw.sizes(rng, (2, 5), (2, 5)), ["tanh"])
    return X, layers, kinds


@loss.check(weight=2)
def any_loss(rng, trial):
    """Works for any network and any number of outputs."""
    return deep_network(rng, trial)


@affine_backward.check(weight=2)
def any_gradients(rng, trial):
    """Works for any sizes, with one row or with square arrays."""
    if trial % 3 == 1:
        return square(rng, 3)
    return layer_and_gradient(rng, (1, 1) if trial % 3 else (6, 30), (2, 8), (2, 8))


@backward.check(weight=2)
def deep_gradient(rng, trial):
    """Works for any number of layers, each with its own activation."""
    return deep_network(rng, trial)


@backward.check(trials=2)
def smooth_layers(rng, trial):
    """Works for two smooth layers, with many rows or just one."""
    m, *widths = draw.sizes(rng, (1, 1) if trial % 2 else (6, 40), (2, 5), (2, 6), (2, 5))
    return network(rng, m, widths, ["sigmoid", "sigmoid"])


@numerical.check(trials=2, weight=2)
def a_matrix(rng, trial):
    """Estimates the gradient for a matrix, with a large step or a small one."""
    return coupled(rng), point(rng, draw.sizes(rng, (2, 3), (2, 3))), 2.0 ** -(3 + 4 * (trial % 2))


@numerical.check(trials=1, weight=0.5)
def whole_numbers(rng):
    """Works when W holds integers."""
    return coupled(rng), rng.integers(1, 6, size=draw.sizes(rng, (2, 4))), 0.25


@train.check(trials=2, weight=2)
def uneven_batches(rng, trial):
    """Trains any network on batches of unequal sizes."""
    X, *rest = deep_network(rng, 2 * trial)
    return X, *rest, *schedule(rng, len(X), [4, 1, 5])

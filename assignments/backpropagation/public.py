from functools import partial
from itertools import pairwise

import numpy as np

import grader
from grader import Assignment, draw

LIBRARIES = ["sklearn", "torch", "tensorflow", "jax", "autograd"]
assignment = Assignment(order=11, forbid=LIBRARIES)
# The tolerance that the handout states.
Exercise = partial(grader.Exercise, rtol=3e-6, atol=3e-6)

affine = Exercise("affine", points=5)
activate = Exercise("activate", points=7)
slope = Exercise("activation_slope", points=8)
forward = Exercise("forward", points=12)
loss = Exercise("network_loss", points=6)
affine_backward = Exercise("affine_backward", points=12)
backward = Exercise("backward", points=25)
numerical = Exercise("numerical_gradient", points=10, forbid=["scipy.optimize.approx_fprime"])
train = Exercise("train_network", points=15)

KINDS = ["sigmoid", "tanh", "relu"]


def layer(rng, rows, inputs, units):
    m, n, k = draw.sizes(rng, rows, inputs, units)
    return rng.normal(size=(m, n)), rng.normal(size=(n, k)), rng.normal(size=k)


def layer_and_gradient(rng, rows, inputs, units):
    A, W, b = layer(rng, rows, inputs, units)
    return A, W, rng.normal(size=(len(A), len(b)))


def scores(rng, rows, units):
    Z = rng.normal(0, 1.5, size=draw.sizes(rng, rows, units))
    Z.flat[:3] = rng.uniform(1.1, 3), rng.uniform(-2, -0.2), rng.uniform(0.1, 0.9)
    return Z


def outputs(rng, kind, rows, units):
    """Values that the activation can give, none of them zero."""
    low, high = {"sigmoid": (0.02, 0.98), "tanh": (-0.98, 0.98), "relu": (0.02, 3)}[kind]
    return kind, rng.uniform(low, high, size=draw.sizes(rng, rows, units))


def network(rng, m, widths, kinds):
    """Biases lean upwards, so that no layer of rectifiers is dead."""
    layers = [
        (rng.normal(0, 0.7, size=(n, k)), rng.uniform(0.1, 0.7, size=k))
        for n, k in pairwise(widths)
    ]
    return rng.normal(size=(m, widths[0])), rng.uniform(size=(m, widths[-1])), layers, kinds


def small_network(rng, trial):
    m, *widths = draw.sizes(rng, (4, 6), (1, 3), (3, 5), (2, 3))
    return network(rng, m, widths, ["relu" if trial % 2 else "tanh", "sigmoid"])


def point(rng, shape):
    """In sixteenths, so that adding a step and taking it off again restores an entry exactly."""
    return rng.choice([-1, 1], size=shape) * rng.integers(4, 24, size=shape) / 16


def coupled(rng):
    c = float(rng.uniform(0.5, 1.5))

    def f(W):
        """sum(W**3) + c * sum(W)**2"""
        W = np.asarray(W, float)  # In float32, a small step would leave few digits.
        return float(np.sum(W**3) + c * np.sum(W) ** 2)

    return f


def schedule(rng, m, sizes):
    return float(rng.uniform(0.3, 0.9)), [rng.permutation(m)[:size] for size in sizes]


@affine.check(trials=2)
def a_small_layer(rng):
    """Gives a score for each row and each unit."""
    return layer(rng, (2, 5), (1, 4), (3, 5))


@activate.check
def each_activation(rng, trial):
    """Applies each of the three activations."""
    kind, Z = KINDS[trial % 3], scores(rng, (2, 4), (2, 4))
    if kind == "relu":
        Z[-1, -1] = rng.uniform(11, 15)
    return kind, Z


@slope.check(weight=2)
def each_slope(rng, trial):
    """Gives the slope of each activation from its output."""
    return outputs(rng, KINDS[trial % 3], (1, 4), (2, 4))


@forward.check(trials=2)
def two_layers(rng, trial):
    """Lists the input and the output of both layers."""
    X, _, layers, kinds = small_network(rng, trial)
    return X, layers, kinds


@loss.check(trials=2)
def small_loss(rng, trial):
    """Gives the loss of a small network."""
    return small_network(rng, trial)


@affine_backward.check(trials=2)
def three_gradients(rng):
    """Gives the gradients for the input, the weights and the biases."""
    return layer_and_gradient(rng, (2, 5), (1, 4), (3, 5))


@backward.check(trials=1, weight=0.5)
def one_layer(rng):
    """Gives the gradient of a network with one layer."""
    m, *widths = draw.sizes(rng, (3, 6), (1, 4), (2, 4))
    return network(rng, m, widths, ["sigmoid"])


@backward.check(trials=2)
def hidden_layer(rng, trial):
    """Passes the gradient back through a hidden layer."""
    return small_network(rng, trial)


@numerical.check(trials=2)
def a_vector(rng, trial):
    """Estimates the gradient for a vector."""
    return coupled(rng), point(rng, draw.sizes(rng, (2, 5))), 2.0 ** -(2 + trial)


def trained_layers(train_network, X, Y, layers, kinds, alpha, batches):
    """The layers alone, without the history."""
    return train_network(X, Y, layers, kinds, alpha, batches)[0]


@train.check(trials=1, script=trained_layers)
def one_step(rng, trial):
    """Moves every weight and bias by one step."""
    X, *rest = small_network(rng, trial)
    return X, *rest, *schedule(rng, len(X), [3])


@train.check(trials=1)
def two_steps(rng, trial):
    """Takes a step and records the loss for each of two batches."""
    X, *rest = small_network(rng, trial)
    return X, *rest, *schedule(rng, len(X), [2, 3])

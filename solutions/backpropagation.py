"""Back-propagation: the chain rule, applied to a network one layer at a time.

Examples are rows. A network is `layers`, a list of pairs (W, b) from the input to the output, and
`kinds`, a list that names the activation of each layer, the last one included.
No function may change its arguments, nor the arrays inside them.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Layers = list[tuple[Array, Array]]


def affine(A: Array, W: Array, b: Array) -> Array:
    """Return the scores of one layer, of shape (m, k): the product A W, plus b in every row.

    A is (m, n), with no column of ones. W is (n, k) and b is (k,).
    """
    return A @ W + b


def activate(kind: str, Z: Array) -> Array:
    """Return the activation of each entry of Z, an array of shape (m, k).

    kind is "sigmoid", "tanh" or "relu".
    """
    if kind == "sigmoid":
        A: Array = 1 / (1 + np.exp(-Z))
    elif kind == "tanh":
        A = np.tanh(Z)
    else:
        A = np.maximum(Z, 0)
    return A


def activation_slope(kind: str, A: Array) -> Array:
    """Return the derivative of the activation at each entry, given its OUTPUT A, of shape (m, k).

    A has already been through the activation. The slope of "relu" is 0 where its output is 0.
    """
    if kind == "sigmoid":
        return A * (1 - A)
    if kind == "tanh":
        return 1 - A**2
    return np.where(A > 0, 1.0, 0.0)


def forward(X: Array, layers: Layers, kinds: list[str]) -> list[Array]:
    """Return the list [X, A1, ..., AL]: the input, then the activated output of each layer.

    X is (m, n), with no column of ones. There may be any number of layers, from one up.
    """
    outputs = [X]
    for (W, b), kind in zip(layers, kinds, strict=True):
        outputs.append(activate(kind, affine(outputs[-1], W, b)))
    return outputs


def network_loss(X: Array, Y: Array, layers: Layers, kinds: list[str]) -> float:
    """Return the sum of the squared errors of the last layer's output, divided by 2m.

    Y is (m, k), like that output. The sum runs over all its entries, and m counts only the rows.
    """
    errors = forward(X, layers, kinds)[-1] - Y
    return float(np.sum(errors**2) / (2 * len(X)))


def affine_backward(A: Array, W: Array, dZ: Array) -> tuple[Array, Array, Array]:
    """Return (dA, dW, db): the gradients of a loss with respect to the arguments of affine.

    dZ, of shape (m, k), is the gradient of that loss with respect to the scores. It already holds
    any division by m. dA is (m, n) like A, dW is (n, k) like W, and db is (k,).
    """
    return dZ @ W.T, A.T @ dZ, dZ.sum(axis=0)


def backward(X: Array, Y: Array, layers: Layers, kinds: list[str]) -> Layers:
    """Return the gradient of network_loss, as a list of pairs (dW, db).

    The list has the order and the shapes of `layers`: the first layer comes first.
    """
    outputs = forward(X, layers, kinds)
    dA = (outputs[-1] - Y) / len(X)
    gradients = []
    for i in reversed(range(len(layers))):
        W, _ = layers[i]
        dZ = dA * activation_slope(kinds[i], outputs[i + 1])
        dA, dW, db = affine_backward(outputs[i], W, dZ)
        gradients.append((dW, db))
    return gradients[::-1]


def numerical_gradient(f: Callable[[Array], float], W: Array, h: float) -> Array:
    """Return the central-difference estimate of the gradient of f at W, in the shape of W.

    f takes an array of that shape and returns a number. For each entry, evaluate f with that entry
    alone moved up by h and down by h. W is a vector or a matrix, and may hold integers.
    """
    gradient = np.empty(W.shape)
    for index in np.ndindex(W.shape):
        nudge = np.zeros(W.shape)
        nudge[index] = h
        gradient[index] = (f(W + nudge) - f(W - nudge)) / (2 * h)
    return gradient


def train_network(
    X: Array,
    Y: Array,
    layers: Layers,
    kinds: list[str],
    alpha: float,
    batches: list[NDArray[np.intp]],
) -> tuple[Layers, list[float]]:
    """Return (layers, history) after one step of gradient descent for each batch, in order.

    Each batch is an array of row numbers. Its step subtracts alpha times the gradient, found on
    those rows alone, from every W and b. history[i] is the loss on ALL the rows after step i + 1.
    """
    history = []
    for rows in batches:
        gradients = backward(X[rows], Y[rows], layers, kinds)
        layers = [
            (W - alpha * dW, b - alpha * db)
            for (W, b), (dW, db) in zip(layers, gradients, strict=True)
        ]
        history.append(network_loss(X, Y, layers, kinds))
    return layers, history

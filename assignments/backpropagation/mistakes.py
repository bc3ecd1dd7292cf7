import numpy as np

from . import solution
from .public import (
    activate,
    affine,
    affine_backward,
    backward,
    forward,
    loss,
    numerical,
    slope,
    train,
)
from .solution import activation_slope, network_loss

g = solution.activate

STAYS_MOVED = "An entry stays moved while the next ones are measured. Put it back first."

INTEGERS = "When W holds integers, so do arrays made like it, and fractions are lost."


affine.hint("Broadcasting adds `b`, of shape `(units,)`, to every row of the product.")
affine.mistake(
    "Every score gets the sum of all the biases. Each unit has its own.", edit=("+ b", "+ b.sum()")
)
affine.mistake(
    "The biases are added to W. Add them after the product.", edit=("A @ W + b", "A @ (W + b)")
)


@affine.variant
def with_a_column_of_ones(A, W, b):
    return np.c_[np.ones(len(A)), A].dot(np.vstack([b, W]))


@affine.variant
def unit_by_unit(A, W, b):
    return [[sum(row * W[:, j]) + b[j] for j in range(len(b))] for row in A]


activate.hint("For ReLU, `np.maximum` works element by element. `np.max` would reduce the array.")
activate.mistake(
    "ReLU gives only 0 and 1. It should keep a positive score.",
    edit=("np.maximum(Z, 0)", "1.0 * (Z > 0)"),
)
activate.mistake(
    "`np.max` reduces an axis. ReLU works element by element.",
    edit=("np.maximum(Z, 0)", "np.max(Z, 0)"),
)


@activate.mistake(cause="argument_changed")
def rectifies_in_place(kind, Z):
    if kind == "relu":
        Z[Z < 0] = 0
    return g(kind, Z)


@activate.variant
def from_exponentials(kind, Z):
    e = np.exp(Z)
    return {"sigmoid": e / (1 + e), "tanh": (e - 1 / e) / (e + 1 / e), "relu": Z * (Z > 0)}[kind]


@activate.variant
def from_tanh(kind, Z):
    if kind == "relu":
        return Z.clip(min=0)
    return np.tanh(Z) if kind == "tanh" else (1 + np.tanh(Z / 2)) / 2


slope.hint("`A` is already the output of the activation, so do not apply the activation again.")
slope.mistake(
    "ReLU has a slope of 1 where its output is 0. It is flat there.", edit=("A > 0", "A >= 0")
)


@slope.mistake("The activation is applied a second time. A is already its output.")
def activated_twice(kind, A):
    return activation_slope(kind, g(kind, A))


@slope.variant
def factored(kind, A):
    return {"sigmoid": A - A * A, "tanh": (1 - A) * (1 + A), "relu": A != 0}[kind]


@slope.variant
def through_the_score(kind, A):
    if kind == "relu":
        return np.sign(A)
    return np.cosh(np.arctanh(A)) ** -2 if kind == "tanh" else A**2 * np.exp(np.log(1 / A - 1))


def scores_of(X, layers, kinds):
    outputs = solution.forward(X, layers, kinds)
    return [A @ W + b for A, (W, b) in zip(outputs, layers, strict=False)]


forward.hint(
    "Start the list with `X`. Each layer reads the last item of the list, and appends its own "
    "output."
)
forward.mistake(
    "The list lacks its first item, the input itself.",
    edit=("return outputs", "return outputs[1:]"),
)
forward.mistake(
    "Only the last output is returned. Return them all.",
    edit=("return outputs", "return outputs[-1]"),
)


@forward.mistake("The list holds the scores. Store each layer's output after its activation.")
def scores_stored(X, layers, kinds):
    return [X, *scores_of(X, layers, kinds)]


@forward.mistake("The last layer is not activated. Here it has an activation like the others.")
def last_layer_linear(X, layers, kinds):
    return [*solution.forward(X, layers, kinds)[:-1], scores_of(X, layers, kinds)[-1]]


@forward.variant
def by_recursion(X, layers, kinds):
    if not layers:
        return (X,)
    return X, *by_recursion(g(kinds[0], X.dot(layers[0][0]) + layers[0][1]), layers[1:], kinds[1:])


@forward.variant
def with_examples_in_columns(X, layers, kinds):
    columns = [X.T]
    for i, (W, b) in enumerate(layers):
        columns.append(g(kinds[i], W.T @ columns[i] + b[:, None]))
    return [A.T for A in columns]


def errors_of(X, Y, layers, kinds):
    return solution.forward(X, layers, kinds)[-1] - Y


loss.hint(
    "The last item from `forward` is the prediction. Sum over all the entries, but divide by "
    "twice the rows."
)
loss.mistake(cause="factor", edit=("2 * len(X)", "2 * Y.size"))


@loss.variant
def from_a_norm(X, Y, layers, kinds):
    return 0.5 * np.linalg.norm(errors_of(X, Y, layers, kinds)) ** 2 / Y.shape[0]


@loss.variant
def mean_over_rows(X, Y, layers, kinds):
    return np.mean([row @ row / 2 for row in errors_of(X, Y, layers, kinds)])


affine_backward.hint(
    "Each gradient has the shape of its own array. Only one order of the factors gives that shape."
)
affine_backward.mistake(cause="factor", edit=("dZ.sum(axis=0)", "dZ.mean(axis=0)"))


@affine_backward.variant
def row_by_row(A, W, dZ):
    return [W @ d for d in dZ], sum(map(np.outer, A, dZ)), sum(dZ)


@affine_backward.variant
def with_einsum(A, W, dZ):
    dA, dW = np.einsum("ik,jk->ij", dZ, W), np.einsum("ij,ik->jk", A, dZ)
    return [dA, dW, dZ.sum(axis=0, keepdims=True)]


def chain(X, Y, layers, kinds, slope=lambda i, kind, A: activation_slope(kind, A), back=None):
    """The backward pass, with a choice of the slope and of the weights that it goes back by."""
    outputs = solution.forward(X, layers, kinds)
    delta, gradients = outputs[-1] - Y, []
    for i in range(len(layers) - 1, -1, -1):
        delta = delta * slope(i, kinds[i], outputs[i + 1])
        dW, db = outputs[i].T @ delta / len(X), delta.mean(axis=0, keepdims=True)
        gradients.insert(0, [dW, db])
        delta = delta @ (back(layers[i][0], dW) if back else layers[i][0]).T
    return gradients


backward.hint(
    "Run `forward` first. Layer `i` has the input `outputs[i]` and the output `outputs[i + 1]`."
)
backward.hint(
    "Loop from the last layer to the first, and divide by m only once, at the start. Reverse the "
    "list at the end."
)
backward.mistake(
    "The layers come last to first. Keep the order of `layers`.",
    edit=("gradients[::-1]", "gradients"),
)
backward.mistake(
    "Every slope is that of the last activation. Each layer has its own.",
    edit=("kinds[i]", "kinds[-1]"),
)


@backward.mistake("The slope of the last layer's activation is missing. Squared error needs it.")
def no_output_slope(X, Y, layers, kinds):
    last = len(layers) - 1
    return chain(X, Y, layers, kinds, lambda i, k, A: 1 if i == last else activation_slope(k, A))


@backward.mistake("The last layer is right, but the hidden layers lack their activation's slope.")
def no_hidden_slope(X, Y, layers, kinds):
    last = len(layers) - 1
    return chain(X, Y, layers, kinds, lambda i, k, A: activation_slope(k, A) if i == last else 1)


@backward.mistake("The slopes are made from the scores. Their formulas take the layer's output.")
def slope_from_the_scores(X, Y, layers, kinds):
    Z = scores_of(X, layers, kinds)
    return chain(X, Y, layers, kinds, lambda i, kind, A: activation_slope(kind, Z[i]))


@backward.mistake("The slopes apply the activation to an output that has already been through it.")
def slope_activated_twice(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds, lambda i, kind, A: activated_twice(kind, A))


@backward.mistake("The gradient is divided by m again at each layer. Divide only once.")
def divided_at_each_layer(X, Y, layers, kinds):
    last = len(layers) - 1
    return chain(X, Y, layers, kinds, lambda i, k, A: activation_slope(k, A) / len(X) ** (i < last))


@backward.mistake("`dW` is right, but `db` is m times too large. It is divided by m like `dW`.")
def biases_not_divided(X, Y, layers, kinds):
    return [(dW, db * len(X)) for dW, db in chain(X, Y, layers, kinds)]


backward.variant(chain)


@backward.variant
def example_by_example(X, Y, layers, kinds):
    each = [chain(X[[i]], Y[[i]], layers, kinds) for i in range(len(X))]
    return [
        tuple(np.mean([one[i][part] for one in each], axis=0) for part in (0, 1))
        for i in range(len(layers))
    ]


def differences(f, W, up, down):
    """f with each entry moved up, less f with it moved down."""
    units = np.eye(W.size).reshape(-1, *W.shape)
    return np.reshape([f(W + up * unit) - f(W - down * unit) for unit in units], W.shape)


numerical.hint("`np.ndindex(W.shape)` gives the index of every entry.")
numerical.hint(
    "For each entry, make an array of zeros that holds `h` in that one place. Add it to `W`, and "
    "subtract it."
)


@numerical.mistake("This is the one-sided difference. Move each entry both up and down.")
def one_sided(f, W, h):
    return differences(f, W, h, 0) / h


@numerical.mistake(STAYS_MOVED)
def never_restored(f, W, h):
    W, gradient = W.astype(float), np.zeros(W.shape)
    for index in np.ndindex(W.shape):
        W[index] += h
        above = f(W)
        W[index] -= 2 * h
        gradient[index] = (above - f(W)) / (2 * h)
    return gradient


@numerical.mistake(INTEGERS)
def integer_copies(f, W, h):
    gradient = np.zeros_like(W)
    for index in np.ndindex(W.shape):
        above, below = W.copy(), W.copy()
        above[index] += h
        below[index] -= h
        gradient[index] = (f(above) - f(below)) / (2 * h)
    return gradient


@numerical.mistake(INTEGERS)
def integer_points(f, W, h):
    return differences(lambda moved: f(moved.astype(W.dtype)), W, h, h) / (2 * h)


@numerical.variant
def with_unit_arrays(f, W, h):
    return differences(f, W, h, h) / h / 2


@numerical.variant
def moved_and_restored(f, W, h):
    W, gradient = np.asarray(W, float), []
    for i in range(W.size):
        W.flat[i] += h
        above = f(W)
        W.flat[i] -= 2 * h
        gradient.append((above - f(W)) / (2 * h))
        W.flat[i] += h
    return np.reshape(gradient, W.shape)


def stepped(layers, gradients, alpha):
    return [
        (W - alpha * gradients[i][0], b - alpha * np.ravel(gradients[i][1]))
        for i, (W, b) in enumerate(layers)
    ]


def path(X, Y, layers, kinds, alpha, batches, gradient=chain):
    """The network before any step, and after each."""
    networks = [layers]
    for rows in batches:
        now = networks[-1]
        networks.append(stepped(now, gradient(X[rows], Y[rows], now, kinds), alpha))
    return networks


def descend(X, Y, layers, kinds, alpha, batches, gradient=chain):
    networks = path(X, Y, layers, kinds, alpha, batches, gradient)
    return networks[-1], np.array([network_loss(X, Y, one, kinds) for one in networks[1:]])


train.hint("For each batch, call `backward` on its rows, and then build a new list of layers.")
train.hint("Record the loss after the step, on all the rows.")
train.mistake(
    "Every step uses all the rows. Use only the rows of its batch.",
    edit=("X[rows], Y[rows]", "X, Y"),
)
train.mistake(
    "The biases never change. They take a step like the weights.", edit=("b - alpha * db", "b")
)


@train.mistake("A layer is updated before the gradient has passed back through it.")
def updated_too_soon(X, Y, layers, kinds, alpha, batches):
    def gradient(*batch):
        return chain(*batch, back=lambda W, dW: W - alpha * dW)

    return descend(X, Y, layers, kinds, alpha, batches, gradient)


@train.mistake("The network is right, but `history` holds each batch's loss. Use all the rows.")
def loss_on_the_batch(X, Y, layers, kinds, alpha, batches):
    networks = path(X, Y, layers, kinds, alpha, batches)
    losses = [network_loss(X[r], Y[r], networks[i], kinds) for i, r in enumerate(batches, 1)]
    return networks[-1], losses


@train.mistake("The network is right, but the loss is recorded before each step and not after.")
def loss_before_the_step(X, Y, layers, kinds, alpha, batches):
    networks = path(X, Y, layers, kinds, alpha, batches)
    return networks[-1], [network_loss(X, Y, one, kinds) for one in networks[:-1]]


@train.mistake("The network is right, but `history` holds each batch's loss. Use all the rows.")
def batch_loss_before_the_step(X, Y, layers, kinds, alpha, batches):
    networks = path(X, Y, layers, kinds, alpha, batches)
    losses = [network_loss(X[r], Y[r], networks[i], kinds) for i, r in enumerate(batches)]
    return networks[-1], losses


@train.variant
def in_place_on_copies(X, Y, layers, kinds, alpha, batches):
    return overwrites_the_network(
        X, Y, [[W.copy(), b.copy()] for W, b in layers], kinds, alpha, batches
    )


@train.mistake(cause="argument_changed")
def overwrites_the_network(X, Y, layers, kinds, alpha, batches):
    history = []
    for rows in batches:
        for i, (dW, db) in enumerate(solution.backward(X[rows], Y[rows], layers, kinds)):
            W, b = layers[i]
            W -= alpha * dW
            b -= alpha * db
        history.append(network_loss(X, Y, layers, kinds))
    return layers, history


train.variant(descend)

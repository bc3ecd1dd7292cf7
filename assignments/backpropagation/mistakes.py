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
FIRST_KIND = "Every layer gets the first activation. Each has its own entry in `kinds`."


@affine.mistake("The biases are left out.")
def no_bias(A, W, b):
    return A @ W


@affine.mistake("Row i gets bias i. Each bias belongs to a unit, and so to a column.")
def bias_by_row(A, W, b):
    return A @ W + b[:, None]


@affine.mistake("W is transposed. It already has a row for each input and a column for each unit.")
def weights_transposed(A, W, b):
    return A @ W.T + b


@affine.mistake("Every score gets the sum of all the biases. Each unit has only its own.")
def biases_summed(A, W, b):
    return A @ W + b.sum()


@affine.mistake("The bias is added once for each input. Add it once, after the sum.")
def bias_in_the_sum(A, W, b):
    return A @ W + len(W) * b


@affine.mistake("The biases are added to W before the product. Add them to the scores.")
def bias_added_to_weights(A, W, b):
    return A @ (W + b)


@affine.variant
def with_a_column_of_ones(A, W, b):
    return np.c_[np.ones(len(A)), A].dot(np.vstack([b, W]))


@affine.variant
def unit_by_unit(A, W, b):
    return [[sum(row * W[:, j]) + b[j] for j in range(len(b))] for row in A]


@activate.mistake("The sigmoid falls as the score rises. Look at the sign in the exponential.")
def mirrored_sigmoid(kind, Z):
    return g(kind, -Z if kind == "sigmoid" else Z)


@activate.mistake("The sigmoid goes above 1. Look at the brackets around its divisor.")
def sigmoid_without_brackets(kind, Z):
    return 1 + np.exp(-Z) if kind == "sigmoid" else g(kind, Z)


@activate.mistake("The rectifier gives only 0 and 1. It should keep a positive score as it is.")
def step_for_relu(kind, Z):
    return Z > 0 if kind == "relu" else g(kind, Z)


@activate.mistake("The rectifier keeps the largest score of each column. Work entry by entry.")
def max_along_an_axis(kind, Z):
    return np.max(Z, 0) if kind == "relu" else g(kind, Z)


@activate.mistake(cause="argument_changed")
def rectifies_in_place(kind, Z):
    if kind == "relu":
        Z[Z < 0] = 0
    return g(kind, Z)


@activate.mistake("The rectifier makes negative scores positive. They should become 0.")
def size_for_relu(kind, Z):
    return np.abs(Z) if kind == "relu" else g(kind, Z)


@activate.mistake("This is the tangent. The activation is the hyperbolic tangent, tanh.")
def tangent(kind, Z):
    return np.tan(Z) if kind == "tanh" else g(kind, Z)


@activate.variant
def from_exponentials(kind, Z):
    e = np.exp(Z)
    return {"sigmoid": e / (1 + e), "tanh": (e - 1 / e) / (e + 1 / e), "relu": Z * (Z > 0)}[kind]


@activate.variant
def from_tanh(kind, Z):
    if kind == "relu":
        return Z.clip(min=0)
    return np.tanh(Z) if kind == "tanh" else (1 + np.tanh(Z / 2)) / 2


@slope.mistake("The activation is applied a second time. A is already its output.")
def activated_twice(kind, A):
    return activation_slope(kind, g(kind, A))


@slope.mistake("The rectifier has a slope of 1 where its output is 0. It is flat there.")
def relu_always_slopes(kind, A):
    return A >= 0 if kind == "relu" else activation_slope(kind, A)


@slope.mistake("The rectifier's slope is given as its output. A straight line has one slope.")
def relu_output_as_slope(kind, A):
    return A if kind == "relu" else activation_slope(kind, A)


@slope.mistake("For tanh, the whole difference is squared. Only the output should be.")
def square_misplaced(kind, A):
    return (1 - A) ** 2 if kind == "tanh" else activation_slope(kind, A)


@slope.mistake("For tanh, the output is not squared.")
def square_missing(kind, A):
    return 1 - A if kind == "tanh" else activation_slope(kind, A)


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


@forward.mistake("The list lacks its first item, the input itself.")
def input_left_out(X, layers, kinds):
    return solution.forward(X, layers, kinds)[1:]


@forward.mistake("Only the last output is returned. The backward pass needs the whole list.")
def last_output_only(X, layers, kinds):
    return solution.forward(X, layers, kinds)[-1]


@forward.mistake("The list holds the scores. Store each layer's output after its activation.")
def scores_stored(X, layers, kinds):
    return [X, *scores_of(X, layers, kinds)]


@forward.mistake("The last layer is not activated. Here it has an activation like the others.")
def last_layer_linear(X, layers, kinds):
    return [*solution.forward(X, layers, kinds)[:-1], scores_of(X, layers, kinds)[-1]]


@forward.mistake(FIRST_KIND)
def one_activation(X, layers, kinds):
    return solution.forward(X, layers, kinds[:1] * len(kinds))


@forward.mistake("The biases are left out.")
def biases_left_out(X, layers, kinds):
    return solution.forward(X, [(W, 0) for W, _ in layers], kinds)


@forward.mistake("Each layer is fed the scores of the one before. Feed it the activated output.")
def scores_passed_on(X, layers, kinds):
    outputs, Z = [X], X
    for (W, b), kind in zip(layers, kinds, strict=True):
        Z = Z @ W + b
        outputs.append(g(kind, Z))
    return outputs


@forward.mistake("Every layer gets the last activation. Each has its own entry in `kinds`.")
def last_activation(X, layers, kinds):
    return solution.forward(X, layers, kinds[-1:] * len(kinds))


@forward.mistake("Each layer gets the activation of the one before. Look at the index of `kinds`.")
def activations_shifted(X, layers, kinds):
    return solution.forward(X, layers, kinds[-1:] + kinds[:-1])


@forward.mistake("The biases are added after the activation. They belong in the scores.")
def biases_outside(X, layers, kinds):
    outputs = [X]
    for (W, b), kind in zip(layers, kinds, strict=True):
        outputs.append(g(kind, outputs[-1] @ W) + b)
    return outputs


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


@loss.mistake("The sum is divided by the number of outputs too. Divide by twice the rows alone.")
def mean_over_entries(X, Y, layers, kinds):
    return np.mean(errors_of(X, Y, layers, kinds) ** 2) / 2


@loss.mistake("The errors are added before they are squared, so they cancel.")
def square_of_the_sum(X, Y, layers, kinds):
    return np.sum(errors_of(X, Y, layers, kinds)) ** 2 / (2 * len(X))


@loss.mistake(cause="factor")
def no_half(X, Y, layers, kinds):
    return np.sum(errors_of(X, Y, layers, kinds) ** 2) / len(X)


@loss.mistake("The sum is divided by the number of outputs. m is the number of rows.")
def divided_by_outputs(X, Y, layers, kinds):
    return np.sum(errors_of(X, Y, layers, kinds) ** 2) / (2 * Y.shape[1])


@loss.mistake("The mean runs over all the entries, with no half. Divide the sum by twice the rows.")
def plain_mean_square(X, Y, layers, kinds):
    return np.mean(errors_of(X, Y, layers, kinds) ** 2)


@loss.variant
def from_a_norm(X, Y, layers, kinds):
    return 0.5 * np.linalg.norm(errors_of(X, Y, layers, kinds)) ** 2 / Y.shape[0]


@loss.variant
def mean_over_rows(X, Y, layers, kinds):
    return np.mean([row @ row / 2 for row in errors_of(X, Y, layers, kinds)])


@affine_backward.mistake("`dW` and `db` are divided by m. That division is already inside `dZ`.")
def divided_again(A, W, dZ):
    return dZ @ W.T, A.T @ dZ / len(A), dZ.mean(axis=0)


@affine_backward.mistake("`db` is a mean over the rows. Every row adds its share: it is a sum.")
def bias_gradient_averaged(A, W, dZ):
    return dZ @ W.T, A.T @ dZ, dZ.mean(axis=0)


@affine_backward.mistake("`db` still has a row for each example. All the rows share one bias.")
def bias_gradient_not_summed(A, W, dZ):
    return dZ @ W.T, A.T @ dZ, dZ


@affine_backward.mistake("`db` has an entry for each row. It needs one for each unit.")
def summed_over_units(A, W, dZ):
    return dZ @ W.T, A.T @ dZ, dZ.sum(axis=1)


@affine_backward.mistake("`db` is a single total. It needs one entry for each unit.")
def summed_over_everything(A, W, dZ):
    return dZ @ W.T, A.T @ dZ, dZ.sum()


@affine_backward.mistake("`dW` is transposed. It should have the shape of W.")
def weight_gradient_transposed(A, W, dZ):
    return dZ @ W.T, dZ.T @ A, dZ.sum(axis=0)


@affine_backward.mistake("`dA` uses W the wrong way round. Going back, units lead to inputs.")
def transpose_missing(A, W, dZ):
    return dZ @ W, A.T @ dZ, dZ.sum(axis=0)


@affine_backward.mistake("`db` holds only one row of `dZ`. Every row adds its share.")
def bias_from_the_first_row(A, W, dZ):
    return dZ @ W.T, A.T @ dZ, dZ[0]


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


def scaled(gradients, factor):
    return [(dW * factor, db * factor) for dW, db in gradients]


@backward.mistake("Every gradient has the wrong sign. Look at the error of the last layer.")
def error_reversed(X, Y, layers, kinds):
    return scaled(chain(X, Y, layers, kinds), -1)


@backward.mistake("Every gradient is m times too large. The loss is divided by the number of rows.")
def not_divided_by_m(X, Y, layers, kinds):
    return scaled(chain(X, Y, layers, kinds), len(X))


@backward.mistake("Every gradient is m times too small. Divide by the number of rows only once.")
def divided_twice(X, Y, layers, kinds):
    return scaled(chain(X, Y, layers, kinds), 1 / len(X))


@backward.mistake("Every gradient is twice too large. The half in the loss cancels the 2.")
def two_kept(X, Y, layers, kinds):
    return scaled(chain(X, Y, layers, kinds), 2)


@backward.mistake("Every gradient is half what it should be. The square's 2 cancels the half.")
def half_kept(X, Y, layers, kinds):
    return scaled(chain(X, Y, layers, kinds), 0.5)


@backward.mistake("The error is divided by the number of outputs too. Only the rows count.")
def divided_by_entries(X, Y, layers, kinds):
    return scaled(chain(X, Y, layers, kinds), 1 / Y.shape[1])


@backward.mistake("The layers come last to first. Put them in the order of `layers`.")
def last_layer_first(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds)[::-1]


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


@backward.mistake("Every slope is that of the last activation. Each layer has its own kind.")
def one_slope(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds, lambda i, kind, A: activation_slope(kinds[-1], A))


@backward.mistake("The gradient goes back through W the wrong way round. Look for a transpose.")
def back_without_transpose(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds, back=lambda W, dW: W.T)


@backward.mistake("The gradient passes through a rectifier even where its output is 0.")
def silent_units_learn(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds, lambda i, kind, A: relu_always_slopes(kind, A))


@backward.mistake("The gradient is divided by m again at each layer. Divide only once.")
def divided_at_each_layer(X, Y, layers, kinds):
    last = len(layers) - 1
    return chain(X, Y, layers, kinds, lambda i, k, A: activation_slope(k, A) / len(X) ** (i < last))


@backward.mistake("Every slope is that of the first activation. Each layer has its own kind.")
def first_slope(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds, lambda i, kind, A: activation_slope(kinds[0], A))


@backward.mistake(
    "A hidden layer's slope uses the next layer's kind. Look at the index of `kinds`."
)
def next_layers_slope(X, Y, layers, kinds):
    later = [*kinds[1:], kinds[-1]]
    return chain(X, Y, layers, kinds, lambda i, kind, A: activation_slope(later[i], A))


@backward.mistake("No activation's slope is used. Each layer's gradient passes through its own.")
def no_slopes(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds, lambda i, kind, A: 1)


@backward.mistake("The gradient goes back through `dW`. It should go back through the weights.")
def back_through_the_gradient(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds, back=lambda W, dW: dW)


@backward.mistake("`dW` is right, but `db` is m times too large. It is divided by m like `dW`.")
def biases_not_divided(X, Y, layers, kinds):
    return [(dW, db * len(X)) for dW, db in chain(X, Y, layers, kinds)]


@backward.mistake("`dW` is right, but `db` is m times too small. Divide by m only once.")
def biases_divided_twice(X, Y, layers, kinds):
    return [(dW, db / len(X)) for dW, db in chain(X, Y, layers, kinds)]


@backward.mistake("The first layer gets no gradient. Look at where your loop ends.")
def first_layer_missed(X, Y, layers, kinds):
    return chain(X, Y, layers, kinds)[1:]


@backward.mistake("Each pair is (db, dW). The weights come first.")
def pairs_reversed(X, Y, layers, kinds):
    return [pair[::-1] for pair in chain(X, Y, layers, kinds)]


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


@numerical.mistake("This is the one-sided difference. Move each entry both up and down.")
def one_sided(f, W, h):
    return differences(f, W, h, 0) / h


@numerical.mistake("The result is twice too large. How far apart are the two points?")
def divided_by_h(f, W, h):
    return differences(f, W, h, h) / h


@numerical.mistake("The difference is halved and then multiplied by h. Look at the brackets.")
def times_h(f, W, h):
    return differences(f, W, h, h) / 2 * h


@numerical.mistake("Each entry moves up by h and then only back to where it was, not below it.")
def moved_back_only(f, W, h):
    return differences(f, W, h, 0) / (2 * h)


@numerical.mistake("All the entries move at once. Move one at a time, and keep the others still.")
def all_at_once(f, W, h):
    return (f(W + h) - f(W - h)) / (2 * h)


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


@numerical.mistake(INTEGERS)
def integer_gradient(f, W, h):
    return solution.numerical_gradient(f, W, h).astype(W.dtype)


@numerical.mistake(STAYS_MOVED)
def nudges_pile_up(f, W, h):
    nudges = h * np.tri(W.size).reshape(-1, *W.shape)
    return np.reshape([f(W + nudge) - f(W - nudge) for nudge in nudges], W.shape) / (2 * h)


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


@train.mistake("The loss climbs. Step against the gradient.")
def ascends(X, Y, layers, kinds, alpha, batches):
    return descend(X, Y, layers, kinds, -alpha, batches)


@train.mistake("Every step uses all the rows. Each should see only the rows of its batch.")
def batches_ignored(X, Y, layers, kinds, alpha, batches):
    return descend(X, Y, layers, kinds, alpha, [slice(None)] * len(batches))


@train.mistake("The biases never change. They take a step like the weights.")
def biases_frozen(X, Y, layers, kinds, alpha, batches):
    def gradient(*batch):
        return [(dW, 0) for dW, _ in chain(*batch)]

    return descend(X, Y, layers, kinds, alpha, batches, gradient)


@train.mistake("A layer is updated before the gradient has passed back through it.")
def updated_too_soon(X, Y, layers, kinds, alpha, batches):
    def gradient(*batch):
        return chain(*batch, back=lambda W, dW: W - alpha * dW)

    return descend(X, Y, layers, kinds, alpha, batches, gradient)


@train.mistake("Every gradient is taken at the starting network. Use the newest weights.")
def stale_gradient(X, Y, layers, kinds, alpha, batches):
    return descend(X, Y, layers, kinds, alpha, batches, lambda x, y, *_: chain(x, y, layers, kinds))


@train.mistake("The gradient is divided by the batch's size again. It is already a mean.")
def batch_averaged_twice(X, Y, layers, kinds, alpha, batches):
    return descend(X, Y, layers, kinds, alpha, batches, divided_twice)


@train.mistake("The network is right, but `history` holds each batch's loss. Use all the rows.")
def loss_on_the_batch(X, Y, layers, kinds, alpha, batches):
    networks = path(X, Y, layers, kinds, alpha, batches)
    losses = [network_loss(X[r], Y[r], networks[i], kinds) for i, r in enumerate(batches, 1)]
    return networks[-1], losses


@train.mistake("The network is right, but the loss is recorded before each step and not after.")
def loss_before_the_step(X, Y, layers, kinds, alpha, batches):
    networks = path(X, Y, layers, kinds, alpha, batches)
    return networks[-1], [network_loss(X, Y, one, kinds) for one in networks[:-1]]


@train.mistake("The history comes first. Return the layers, and then the history.")
def history_first(X, Y, layers, kinds, alpha, batches):
    return descend(X, Y, layers, kinds, alpha, batches)[::-1]


@train.mistake("Only the layers are returned. Return the history too.")
def no_history(X, Y, layers, kinds, alpha, batches):
    return descend(X, Y, layers, kinds, alpha, batches)[0]


@train.mistake("Every step begins again at the starting network. Go on from the step before.")
def never_moves_on(X, Y, layers, kinds, alpha, batches):
    runs = [descend(X, Y, layers, kinds, alpha, [rows]) for rows in batches]
    return runs[-1][0], [history[0] for _, history in runs]


@train.mistake("Only the last layer learns. Every layer takes a step.")
def last_layer_only(X, Y, layers, kinds, alpha, batches):
    def gradient(*batch):
        return [(0, 0)] * (len(layers) - 1) + chain(*batch)[-1:]

    return descend(X, Y, layers, kinds, alpha, batches, gradient)


@train.mistake("The biases move by their whole gradient. Their step needs `alpha` too.")
def biases_without_rate(X, Y, layers, kinds, alpha, batches):
    def gradient(*batch):
        return [(dW, db / alpha) for dW, db in chain(*batch)]

    return descend(X, Y, layers, kinds, alpha, batches, gradient)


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

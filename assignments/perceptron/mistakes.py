import math

import numpy as np

from . import solution
from .public import error, perceptron, rate, soft, step, threshold


def logistic(z):
    return 1 / (1 + np.exp(-z))


threshold.hint("An `if` tests one number. A comparison such as `z > 3` works on a whole array.")
threshold.hint("Which class does a score of exactly 0 get?")
threshold.mistake(
    "A score of exactly zero is put in class 0. It belongs to class 1.", edit=("z >= 0", "z > 0")
)
threshold.mistake(
    "The score is compared with 0.5. The threshold for a score is 0.", edit=("z >= 0", "z >= 0.5")
)


@threshold.variant
def as_booleans(z):
    return z >= 0


@threshold.variant
def entry_by_entry(z):
    return np.vectorize(lambda score: 0 if score < 0 else 1)(z)


error.hint("Scores first, then classes, and then the fraction of them that differ from `y`.")


@error.mistake("Errors in the two directions cancel. Each should count as one.")
def errors_cancel(X, y, theta):
    return np.mean(y - (X @ theta >= 0))


@error.mistake("Errors in the two directions cancel. Each should count as one.")
def size_of_the_net_error(X, y, theta):
    return abs(errors_cancel(X, y, theta))


@error.variant
def by_counting(X, y, theta):
    return sum(int(np.dot(X[i], theta) >= 0) != y[i] for i in range(len(y))) / len(y)


@error.variant
def from_the_accuracy(X, y, theta):
    return 1 - np.mean(np.heaviside(X.dot(theta), 1) == y)


step.hint("Compute the prediction once, before any weight changes.")
step.hint("Return a new array. `theta += ...` would change the caller's.")
step.mistake(
    "The raw score is used as the prediction. Apply the threshold first.",
    edit=("hard_threshold(x @ theta)", "x @ theta"),
)


@step.mistake(
    "The prediction changes while the weights are being updated. Predict once, then update all."
)
def predicts_between_weights(x, y, theta, alpha):
    theta = theta.copy()
    for j in range(len(x)):
        theta[j] += alpha * (y - int(x @ theta >= 0)) * x[j]
    return theta


@step.mistake("A row with label 0 never moves the weights. Is this the rule for labels −1 and 1?")
def rule_for_signed_labels(x, y, theta, alpha):
    return theta + alpha * y * x * (int(x @ theta >= 0) != y)


@step.mistake(cause="argument_changed")
def updates_in_place(x, y, theta, alpha):
    theta += alpha * (y - int(x @ theta >= 0)) * x
    return theta


@step.variant
def case_by_case(x, y, theta, alpha):
    if (np.dot(theta, x) >= 0) == y:
        return theta
    return theta + alpha * x if y == 1 else theta - alpha * x


@step.variant
def weight_by_weight(x, y, theta, alpha):
    miss = y - (1 if sum(x * theta) >= 0 else 0)
    return [theta[j] + alpha * miss * x[j] for j in range(len(x))]


soft.hint("Compute `h` from the score, and use that same `h` three times in the rule.")
soft.mistake(
    "The factor h(1 − h), the slope of the soft threshold, is missing.", edit=(" * h * (1 - h)", "")
)
soft.mistake("The sign inside the exponential is wrong.", edit=("-x @ theta", "x @ theta"))


@soft.variant
def with_tanh(x, y, theta, alpha):
    t = math.tanh(np.dot(x, theta) / 2)
    return theta + alpha * (y - (1 + t) / 2) * (1 - t * t) / 4 * x


@soft.variant
def as_descent_on_a_copy(x, y, theta, alpha):
    e, moved = math.exp(-sum(x * theta)), theta.copy()
    moved -= alpha * (1 / (1 + e) - y) * e / (1 + e) ** 2 * x
    return moved


rate.hint("The whole of `1 + decay * t` is the denominator.")
rate.mistake(
    "The rate falls by the same factor at each step. Here the divisor grows linearly.",
    edit=("(1 + decay * t)", "(1 + decay) ** t"),
)


@rate.variant
def as_a_factor(alpha, decay, t):
    return alpha * (decay * t + 1) ** -1


@rate.variant
def from_a_half_life(alpha, decay, t):
    return alpha * (1 / decay) / (1 / decay + t) if decay else alpha


class Learner(solution.Perceptron):
    """A right answer in small parts, so that each mistake can replace one."""

    def fit(self, X, y, theta):
        self.start(theta)
        for epoch in range(self.epochs):
            self.epoch = epoch
            self.run_epoch(X, y)
        return self

    def start(self, theta):
        self.theta, self.errors, self.t = theta.copy(), [], 0

    def run_epoch(self, X, y):
        self.sweep(X, y)
        self.errors.append(self.measure(X, y))

    def sweep(self, X, y):
        for i in range(len(y)):
            self.learn(X[i], y[i])

    def learn(self, x, label):
        self.theta += self.rate() * self.miss(x @ self.theta, label) * x
        self.t += 1

    def rate(self):
        return self.alpha / (1 + self.decay * self.t)

    def miss(self, z, label):
        h = logistic(z)
        return (label - h) * h * (1 - h) if self.soft else label - int(z >= 0)

    def measure(self, X, y):
        return np.mean((X @ self.theta >= 0) != y)


perceptron.hint(
    "Use two loops: epochs outside, rows inside. `t` starts at 0 and is never reset between epochs."
)
perceptron.hint(
    "At the start of `fit`, set `self.theta` and start a new `self.errors`. Append to it once for "
    "each epoch."
)
perceptron.variant(Learner)


perceptron.mistake(
    "t is one too large. The first step has t = 0, and so the full rate.", edit=("t = 0", "t = 1")
)


@perceptron.variant
class WithASeparateBias(solution.Perceptron):
    def fit(self, X, y, theta):
        bias, w, m = theta[0], theta[1:], len(y)
        self.errors = np.zeros(self.epochs)
        for t in range(self.epochs * m):
            x, label = X[t % m, 1:], y[t % m]
            h = logistic(bias + x @ w) if self.soft else float(bias + x @ w >= 0)
            size = self.alpha / (1 + self.decay * t) * (label - h)
            size *= h * (1 - h) if self.soft else 1
            bias, w = bias + size, w + size * x
            self.theta = np.r_[bias, w]
            self.errors[t // m] = np.mean(self.predict(X) != y)

    def predict(self, X):
        return [int(row @ self.theta >= 0) for row in X]


@perceptron.mistake("The rate decays once for each epoch. t counts steps: one for each row.")
class decays_by_epoch(Learner):
    def rate(self):
        return self.alpha / (1 + self.decay * self.epoch)


@perceptron.mistake("t goes back to zero in each epoch. It should run on to the end of `fit`.")
class count_restarts(Learner):
    def sweep(self, X, y):
        self.t = 0
        super().sweep(X, y)


@perceptron.mistake("Each rate is decayed from the one before. Always decay the original `alpha`.")
class decay_compounds(Learner):
    def rate(self):
        return self.alpha / np.prod(1 + self.decay * np.arange(self.t + 1))


@perceptron.mistake("Training stops once there are no errors. Run and record every epoch.")
class stops_early(Learner):
    def run_epoch(self, X, y):
        if 0 not in self.errors:
            super().run_epoch(X, y)


@perceptron.mistake("The error rate is recorded before each epoch. Record it at the end.")
class error_before_epoch(Learner):
    def run_epoch(self, X, y):
        self.errors.append(self.measure(X, y))
        self.sweep(X, y)


@perceptron.mistake(
    "Errors are counted while the weights still move. Measure them all at the end of the epoch."
)
class errors_on_the_way(Learner):
    def run_epoch(self, X, y):
        wrong = 0
        for i in range(len(y)):
            wrong += self.measure(X[i], y[i])
            self.learn(X[i], y[i])
        self.errors.append(wrong / len(y))


@perceptron.mistake("A second `fit` adds to the old `errors`. Each call should start a new list.")
class errors_kept(Learner):
    def start(self, theta):
        self.theta, self.t = theta.copy(), 0


@perceptron.mistake("With `soft`, `predict` returns fractions. It should give 0 or 1 either way.")
class predicts_fractions(Learner):
    def predict(self, X):
        return logistic(X @ self.theta) if self.soft else X @ self.theta >= 0


@perceptron.mistake(cause="argument_changed")
class start_overwritten(Learner):
    def fit(self, X, y, theta):
        theta[:] = super().fit(X, y, theta).theta

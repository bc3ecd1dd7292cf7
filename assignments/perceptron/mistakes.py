import math

import numpy as np

from . import solution
from .public import error, perceptron, rate, soft, step, threshold

TIE = "A score of exactly zero is put in class 0. It belongs to class 1."
HALF = "The score is compared with one half. The boundary lies where the score is zero."
SIGNED = "A score below zero gives −1. The classes here are 0 and 1."
BACKWARDS = "The weights move the wrong way. Look at the order of the label and the prediction."
NO_BIAS = "The first weight never changes. It learns like the others, from the leading one."
NO_RATE = "The step does not depend on `alpha`."
ONLY_THE_STEP = "This is the change alone. Return the new weights."
NO_SLOPE = "The soft rule lacks its factor h(1 − h), the slope of the soft threshold."


def logistic(z):
    return 1 / (1 + np.exp(-z))


@threshold.mistake(TIE)
def zero_is_class_zero(z):
    return z > 0


@threshold.mistake(HALF)
def cut_at_one_half(z):
    return z >= 0.5


@threshold.mistake(SIGNED)
def signed_classes(z):
    return np.where(z >= 0, 1, -1)


@threshold.mistake(SIGNED)
def sign_of_the_score(z):
    return np.sign(z)


@threshold.mistake("A score above zero comes back as it is. It should become 1.")
def keeps_the_score(z):
    return np.maximum(z, 0)


@threshold.mistake("It works for one number only. An `if` cannot test a whole array at once.")
def numbers_only(z):
    return 1 if z >= 0 else 0


@threshold.variant
def as_booleans(z):
    return z >= 0


@threshold.variant
def entry_by_entry(z):
    return np.vectorize(lambda score: 0 if score < 0 else 1)(z)


@error.mistake("This is the fraction of rows that are right. Count those that are wrong.")
def accuracy(X, y, theta):
    return np.mean((X @ theta >= 0) == y)


@error.mistake("This is the number of errors. Give it as a fraction of the rows.")
def count_of_errors(X, y, theta):
    return np.sum((X @ theta >= 0) != y)


@error.mistake("This is a percentage. Give a fraction between 0 and 1.")
def percentage(X, y, theta):
    return 100 * np.mean((X @ theta >= 0) != y)


@error.mistake("Errors in the two directions cancel. Each should count as one.")
def errors_cancel(X, y, theta):
    return np.mean(y - (X @ theta >= 0))


@error.mistake("Every row counts as an error. Compare the labels with classes, not with scores.")
def no_threshold(X, y, theta):
    return np.mean(X @ theta != y)


@error.mistake(TIE)
def tie_is_class_zero(X, y, theta):
    return np.mean((X @ theta > 0) != y)


@error.mistake("Errors in the two directions cancel. Each should count as one.")
def size_of_the_net_error(X, y, theta):
    return abs(errors_cancel(X, y, theta))


@error.mistake(HALF)
def errors_at_one_half(X, y, theta):
    return np.mean((X @ theta >= 0.5) != y)


@error.mistake("Every prediction is compared with every label. Give both the same shape.")
def all_pairs(X, y, theta):
    return np.mean((X @ theta >= 0)[:, None] != y)


@error.variant
def by_counting(X, y, theta):
    return sum(int(np.dot(X[i], theta) >= 0) != y[i] for i in range(len(y))) / len(y)


@error.variant
def from_the_accuracy(X, y, theta):
    return 1 - np.mean(np.heaviside(X.dot(theta), 1) == y)


@step.mistake(BACKWARDS)
def wrong_direction(x, y, theta, alpha):
    return theta + alpha * (int(x @ theta >= 0) - y) * x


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


@step.mistake("The step is twice too large. With labels 0 and 1, an error is 1 or −1.")
def doubled_step(x, y, theta, alpha):
    return theta + 2 * alpha * (y - int(x @ theta >= 0)) * x


@step.mistake("The raw score stands in for the prediction. Pass it through the threshold first.")
def raw_score(x, y, theta, alpha):
    return theta + alpha * (y - x @ theta) * x


@step.mistake("Every weight moves by the same amount. Each should move by its own feature.")
def row_left_out(x, y, theta, alpha):
    return theta + alpha * (y - int(x @ theta >= 0))


@step.mistake(NO_BIAS)
def bias_not_updated(x, y, theta, alpha):
    return theta + alpha * (y - int(x @ theta >= 0)) * np.r_[0, x[1:]]


@step.mistake(NO_RATE)
def rate_left_out(x, y, theta, alpha):
    return theta + (y - int(x @ theta >= 0)) * x


@step.mistake(ONLY_THE_STEP)
def change_alone(x, y, theta, alpha):
    return alpha * (y - int(x @ theta >= 0)) * x


@step.mistake(HALF)
def threshold_of_one_half(x, y, theta, alpha):
    return theta + alpha * (y - int(x @ theta >= 0.5)) * x


@step.mistake(TIE)
def tie_predicts_zero(x, y, theta, alpha):
    return theta + alpha * (y - int(x @ theta > 0)) * x


@step.mistake(cause="argument_changed")
def updates_in_place(x, y, theta, alpha):
    theta += alpha * (y - int(x @ theta >= 0)) * x
    return theta


@step.mistake("A row with label 0 moves the weights towards it. They should move away from it.")
def always_adds(x, y, theta, alpha):
    return theta + alpha * x * (int(x @ theta >= 0) != y)


@step.mistake("The weights move even when the prediction is right. Only an error moves them.")
def always_moves(x, y, theta, alpha):
    return theta + alpha * (2 * y - 1) * x


@step.mistake("Each feature goes through the threshold alone. Add them into one score first.")
def thresholds_each_feature(x, y, theta, alpha):
    return theta + alpha * (y - (x * theta >= 0)) * x


@step.variant
def case_by_case(x, y, theta, alpha):
    if (np.dot(theta, x) >= 0) == y:
        return theta
    return theta + alpha * x if y == 1 else theta - alpha * x


@step.variant
def weight_by_weight(x, y, theta, alpha):
    miss = y - (1 if sum(x * theta) >= 0 else 0)
    return [theta[j] + alpha * miss * x[j] for j in range(len(x))]


@soft.mistake(NO_SLOPE)
def slope_left_out(x, y, theta, alpha):
    return theta + alpha * (y - logistic(x @ theta)) * x


@soft.mistake(BACKWARDS)
def climbs_the_error(x, y, theta, alpha):
    h = logistic(x @ theta)
    return theta + alpha * (h - y) * h * (1 - h) * x


@soft.mistake("The prediction falls as the score rises. Look at the sign inside the exponential.")
def mirrored_threshold(x, y, theta, alpha):
    h = logistic(-x @ theta)
    return theta + alpha * (y - h) * h * (1 - h) * x


@soft.mistake("The slope is made from the score. It should be made from the prediction h.")
def slope_from_the_score(x, y, theta, alpha):
    z = x @ theta
    return theta + alpha * (y - logistic(z)) * z * (1 - z) * x


@soft.mistake("The soft threshold is applied twice in the slope: h has already been through it.")
def threshold_twice(x, y, theta, alpha):
    h = logistic(x @ theta)
    return theta + alpha * (y - h) * logistic(h) * (1 - logistic(h)) * x


@soft.mistake("The error is measured from the hard class. Measure it from the soft prediction.")
def hard_error(x, y, theta, alpha):
    h = logistic(x @ theta)
    return theta + alpha * (y - int(h >= 0.5)) * h * (1 - h) * x


@soft.mistake("The step is twice too large. The 2 from the square is already part of `alpha`.")
def two_from_the_square(x, y, theta, alpha):
    return solution.soft_step(x, y, theta, 2 * alpha)


@soft.mistake("Each feature goes through the threshold alone. Add them into one score first.")
def score_not_summed(x, y, theta, alpha):
    h = logistic(x * theta)
    return theta + alpha * (y - h) * h * (1 - h) * x


@soft.mistake("The slope lacks its factor h. It is h(1 − h).")
def slope_without_h(x, y, theta, alpha):
    h = logistic(x @ theta)
    return theta + alpha * (y - h) * (1 - h) * x


@soft.mistake("The slope lacks its factor 1 − h. It is h(1 − h).")
def slope_of_h_alone(x, y, theta, alpha):
    h = logistic(x @ theta)
    return theta + alpha * (y - h) * h * x


@soft.mistake("Every weight moves by the same amount. Each should move by its own feature.")
def soft_without_the_row(x, y, theta, alpha):
    h = logistic(x @ theta)
    return theta + alpha * (y - h) * h * (1 - h)


@soft.mistake(ONLY_THE_STEP)
def soft_change_alone(x, y, theta, alpha):
    return solution.soft_step(x, y, theta, alpha) - theta


@soft.mistake(NO_RATE)
def soft_without_rate(x, y, theta, alpha):
    return solution.soft_step(x, y, theta, 1)


@soft.variant
def with_tanh(x, y, theta, alpha):
    t = math.tanh(np.dot(x, theta) / 2)
    return theta + alpha * (y - (1 + t) / 2) * (1 - t * t) / 4 * x


@soft.variant
def as_descent_on_a_copy(x, y, theta, alpha):
    e, moved = math.exp(-sum(x * theta)), theta.copy()
    moved -= alpha * (1 / (1 + e) - y) * e / (1 + e) ** 2 * x
    return moved


@rate.mistake("The rate grows with t. Look at the brackets around the divisor.")
def no_brackets(alpha, decay, t):
    return alpha / 1 + decay * t


@rate.mistake("The rate is that of the next step. At t = 0 it should be `alpha` itself.")
def counts_from_one(alpha, decay, t):
    return alpha / (1 + decay * (t + 1))


@rate.mistake("The rate falls by the same factor at each step. Here the divisor grows steadily.")
def exponential_decay(alpha, decay, t):
    return alpha * (1 + decay) ** -t


@rate.mistake("t multiplies the 1 as well as `decay`. Look at your brackets.")
def t_outside(alpha, decay, t):
    return alpha / ((1 + decay) * np.float64(t))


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


perceptron.variant(Learner)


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


@perceptron.mistake("The rate never decays. Each step needs the rate for its own t.")
class constant_rate(Learner):
    def rate(self):
        return self.alpha


@perceptron.mistake("The rate decays once for each epoch. t counts steps: one for each row.")
class decays_by_epoch(Learner):
    def rate(self):
        return self.alpha / (1 + self.decay * self.epoch)


@perceptron.mistake("t goes back to zero in each epoch. It should run on to the end of `fit`.")
class count_restarts(Learner):
    def sweep(self, X, y):
        self.t = 0
        super().sweep(X, y)


@perceptron.mistake("t is one too large. The first step has t = 0, and so the full rate.")
class first_step_is_one(Learner):
    def rate(self):
        return self.alpha / (1 + self.decay * (self.t + 1))


@perceptron.mistake("Each rate is decayed from the one before. Always decay the original `alpha`.")
class decay_compounds(Learner):
    def rate(self):
        return self.alpha / np.prod(1 + self.decay * np.arange(self.t + 1))


@perceptron.mistake("t grows only when the weights change. It should count every row seen.")
class counts_only_errors(Learner):
    def learn(self, x, label):
        if self.miss(x @ self.theta, label):
            super().learn(x, label)


@perceptron.mistake("Training starts from zeros. It should start from the `theta` that is passed.")
class starts_from_zero(Learner):
    def start(self, theta):
        super().start(np.zeros(len(theta)))


@perceptron.mistake("The perceptron rule is used even when `soft` is true.")
class soft_ignored(Learner):
    def miss(self, z, label):
        return label - int(z >= 0)


@perceptron.mistake(NO_SLOPE)
class soft_without_slope(Learner):
    def miss(self, z, label):
        return label - (logistic(z) if self.soft else int(z >= 0))


@perceptron.mistake(BACKWARDS)
class unlearns(Learner):
    def miss(self, z, label):
        return -super().miss(z, label)


@perceptron.mistake("There is one epoch too many. Look at the range of the outer loop.")
class extra_epoch(Learner):
    def fit(self, X, y, theta):
        super().fit(X, y, theta)
        self.run_epoch(X, y)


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


@perceptron.mistake("`errors` has an entry for every step. It should have one for each epoch.")
class error_after_each_row(Learner):
    def run_epoch(self, X, y):
        for i in range(len(y)):
            self.learn(X[i], y[i])
            self.errors.append(self.measure(X, y))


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


@perceptron.mistake("`fit` never stores the weights. Keep them in `self.theta`.")
class weights_not_stored(Learner):
    def fit(self, X, y, theta):
        before = self.theta
        super().fit(X, y, theta)
        self.theta = before


@perceptron.mistake("`predict` returns scores. Turn them into the classes 0 and 1.")
class predicts_scores(Learner):
    def predict(self, X):
        return X @ self.theta


@perceptron.mistake("With `soft`, `predict` returns fractions. It should give 0 or 1 either way.")
class predicts_fractions(Learner):
    def predict(self, X):
        return logistic(X @ self.theta) if self.soft else X @ self.theta >= 0


@perceptron.mistake("`predict` puts a score of exactly zero in class 0. It belongs to class 1.")
class predicts_zero_on_a_tie(Learner):
    def predict(self, X):
        return X @ self.theta > 0


@perceptron.mistake("There is one epoch too few. Look at the range of the outer loop.")
class epoch_missing(Learner):
    def run_epoch(self, X, y):
        if self.epoch:
            super().run_epoch(X, y)


@perceptron.mistake("Each epoch begins again from the first weights. Go on from the epoch before.")
class weights_reset(Learner):
    def start(self, theta):
        super().start(theta)
        self.first = theta

    def sweep(self, X, y):
        self.theta = self.first.copy()
        super().sweep(X, y)


@perceptron.mistake("The soft rule is used even when `soft` is false.")
class always_soft(Learner):
    def start(self, theta):
        super().start(theta)
        self.soft = True


@perceptron.mistake("t is the epoch plus the row's number. It should count every step so far.")
class epoch_plus_row(Learner):
    def sweep(self, X, y):
        self.t = self.epoch
        super().sweep(X, y)


@perceptron.mistake("t is the epoch times the row's number. It should count every step so far.")
class epoch_times_row(Learner):
    def rate(self):
        return self.alpha / (1 + self.decay * self.epoch * (self.t - self.begun))

    def sweep(self, X, y):
        self.begun = self.t
        super().sweep(X, y)


@perceptron.mistake("A second `fit` goes on counting t from the first. Each call starts at t = 0.")
class count_kept(Learner):
    t = 0

    def start(self, theta):
        self.theta, self.errors = theta.copy(), []


@perceptron.mistake("A second `fit` goes on from the old weights. Start from the `theta` passed.")
class weights_kept(Learner):
    def start(self, theta):
        super().start(self.theta if len(self.theta) else theta)


@perceptron.mistake("`errors` holds numbers of errors. Record each as a fraction of the rows.")
class errors_counted(Learner):
    def measure(self, X, y):
        return super().measure(X, y) * len(y)


@perceptron.mistake(cause="argument_changed")
class start_overwritten(Learner):
    def fit(self, X, y, theta):
        theta[:] = super().fit(X, y, theta).theta

"""Common ways to write a right answer, as edits to the solutions, and the marks that each gets.

`python tests/idioms.py SEEDS [NAME]...` tries them on more seeds than the tests do.
"""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np

from grader.course.course import BUILTIN, Course
from grader.key.cases import call_in_process
from grader.key.make import make_key
from grader.key.verdicts import assess

SMALL = (1e-12, 1e-8, 1e-7, 1e-6)


class Edit(NamedTuple):
    """`new` takes the place of `old`, with each value in turn for its `$`."""

    exercises: str
    old: str
    new: str
    allowed: tuple
    refused: tuple = ()


LOSSES = "-y * log_sigmoid(z) - (1 - y) * log_sigmoid(-z)"
SIGMOID = "np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))"
TRUE_CLASS = "P[np.arange(len(y)), y]"
TRUE_SCORE = "(X @ W)[np.arange(len(y)), y]"
ON_SCORES = "cross_entropy softmax_gradient fit_softmax"
LIKELIHOOD = "y * eta - log_partition(family, eta)"
DEVIANCE = "y[seen] @ np.log(y[seen] / mu[seen])"
GAUSSIAN = "-np.sum(np.log(2 * np.pi * var) + (x - mean) ** 2 / var) / 2"
SURPRISE = "p[possible] * np.log2(q[possible])"
KURTOSIS = "np.mean(squares, axis=0) ** 2"
NEWTON = "    # Newton's method"
SEARCH = "    return minimize(lambda t: -{} * log_likelihood(family, X, y, t), 0 * X[0], {}).x\n#"
SLOPE = "lambda t: -glm_gradient(family, X, y, t)"
METHODS = ("BFGS", "L-BFGS-B", "CG", "Nelder-Mead", "Powell", "SLSQP")

# They square the rounding error, as the handout warns.
NEED_FLOAT64 = ("through_the_columns", "through_the_rows")

EDITS = {
    "gradient_descent": [
        Edit("standardize", "/ std,", "/ (std + $),", SMALL, (1e-5, 1e-4)),
        Edit("standardize", "X.std(axis=0)", "np.sqrt(X.var(axis=0) + $)", SMALL, (1e-5,)),
    ],
    "normal_equation": [
        Edit("normal_equation", "R, Q.T @ y", "X.T @ X + $ * np.eye(len(R)), X.T @ y", SMALL[:-1]),
        Edit("ridge", "penalty[0, 0] = 0", "penalty[0, 0] = $", SMALL[:-1]),
        Edit(
            "min_norm_solution",
            "np.linalg.lstsq(X, y, rcond=None)[0]",
            "np.linalg.solve(X.T @ X + $ * np.eye(len(X.T)), X.T @ y)",
            (1e-10,),
            (1e-8, 1e-6),
        ),
    ],
    "cross_validation": [
        Edit(
            "holdout_split",
            "rng.permutation(m)",
            "np.random.RandomState(rng.integers($)).permutation(m)",
            (10**6,),
            (1,),
        ),
    ],
    "probability": [
        Edit("entropy", "possible * np.log2(possible)", "p * np.log2(p + $)", SMALL, (1e-5,)),
        Edit("entropy", "possible * np.log2(possible)", "p * np.log2(p.clip($, 1))", SMALL),
        Edit("entropy", "p[p > 0]", "p.clip($, 1)", SMALL[:-1], (1e-6, 1e-5)),
        Edit("entropy", "p[p > 0]", "p + $", SMALL[:-1], (1e-6,)),
        Edit("cross_entropy", SURPRISE, "p.clip($) * np.log2(q.clip($))", SMALL),
        Edit("cross_entropy", SURPRISE, "p * np.log2(q + $)", SMALL, (1e-5,)),
        Edit("cross_entropy", "q[possible]", "q[possible].clip($, 1 - $)", (*SMALL, 1e-3)),
        Edit("gaussian_log_likelihood", GAUSSIAN, GAUSSIAN.replace("var", "(var + $)"), SMALL),
        Edit(
            "gaussian_log_likelihood",
            GAUSSIAN,
            "np.log(np.exp(-(x - mean) ** 2 / var / 2) / np.sqrt(2 * np.pi * var) + $).sum()",
            SMALL,
            (1e-5,),
        ),
        Edit("fit_gaussian", "(x - mean) ** 2", "(x - mean) ** 2 + $", SMALL),
        Edit("fit_categorical", "/ len(outcomes)", "/ (len(outcomes) + $) + $", SMALL),
    ],
    "perceptron": [
        Edit("soft_step Perceptron", "-x @ theta", "-np.clip(x @ theta, -$, $)", (500, 30, 15)),
        Edit("decayed_rate", "(1 + decay * t)", "(1 + decay * t + $)", SMALL[:-1]),
    ],
    "sigmoid_classifier": [
        Edit("sigmoid", SIGMOID, "1 / (1 + np.exp(-np.clip(z, -$, $)))", (500, 30, 15), (10,)),
        Edit("sigmoid", SIGMOID, f"np.clip({SIGMOID}, $, 1 - $)", SMALL[:-1], (1e-5,)),
        Edit("sigmoid", SIGMOID, "1 / (1 + np.exp(-z) + $)", SMALL[:-1], (1e-5,)),
        Edit(
            "log_sigmoid",
            "np.minimum(z, 0) - np.log1p(np.exp(-np.abs(z)))",
            "np.log(sigmoid(z) + $)",
            (),
            (1e-15, 1e-12, 1e-9, 1e-8, 1e-7),
        ),
        Edit(
            "logistic_cost",
            LOSSES,
            "-y * np.log(sigmoid(z) + $) - (1 - y) * np.log(1 - sigmoid(z) + $)",
            (0, *SMALL),
            (1e-5, 1e-4),
        ),
        Edit(
            "logistic_cost",
            LOSSES,
            "-np.log(np.clip(sigmoid((2 * y - 1) * z), $, 1 - $))",
            (*SMALL, 1e-5),
            (1e-4, 1e-3),
        ),
        Edit("logistic_cost", "z = X @ theta", "z = np.clip(X @ theta, -$, $)", (30, 15), (10,)),
        Edit("logistic_gradient", "(X @ theta)", "(np.clip(X @ theta, -$, $))", (30, 15), (10,)),
        Edit("logistic_gradient fit_logistic", "theta) - y", "theta).clip($, 1 - $) - y", SMALL),
        Edit("fit_logistic classify", "(X @ theta)", "(np.clip(X @ theta, -$, $))", (30, 10)),
    ],
    "softmax": [
        Edit(f"softmax {ON_SCORES}", "/ powers.sum(", "/ np.sum(powers + $ / len(Z.T), ", SMALL),
        Edit("softmax", "    return P\n", "    return P.clip($, 1 - $)\n", SMALL),
        Edit("softmax", "Z - Z.max(axis=1, keepdims=True)", "Z.clip(-$, $)", (), (500, 50)),
        Edit("cross_entropy", TRUE_CLASS, f"{TRUE_CLASS} + $", SMALL, (1e-5, 1e-4)),
        Edit("cross_entropy", TRUE_CLASS, f"{TRUE_CLASS}.clip($, 1)", (*SMALL, 1e-5, 1e-3)),
        Edit("cross_entropy", TRUE_CLASS, f"{TRUE_CLASS} ** ({TRUE_SCORE} > $)", (-50,), (-11,)),
        Edit(ON_SCORES, "softmax(X @ W)", "softmax((X @ W).clip(-$, $))", (500, 50), (30, 20)),
        Edit("predict_class", "argmax(X @ W", "argmax((X @ W).clip(-$, $)", (50,), (30, 20)),
    ],
    "glm": [
        Edit("natural_parameter", "np.log(mean)", "np.log(mean + $)", SMALL, (1e-5,)),
        Edit(
            "natural_parameter", "mean / (1 - mean)", "(mean + $) / (1 - mean + $)", SMALL, (1e-5,)
        ),
        Edit("natural_parameter", "(1 - mean))", "(1 - mean + $))", SMALL),
        Edit("natural_parameter", "np.log(mean)", "np.log(np.maximum(mean, $))", (*SMALL, 1e-3)),
        Edit("mean_response log_partition", "exp(eta)", "exp(np.clip(eta, -$, $))", (20,), (10,)),
        Edit("mean_response", "return eta\n", "return np.clip(eta, -$, $)\n", (500,), (50, 20)),
        Edit("log_partition", "np.log1p(np.exp(eta))", "-np.log(1 / (1 + np.exp(eta)) + $)", SMALL),
        Edit("glm_gradient log_likelihood", "X @ theta", "np.clip(X @ theta, -$, $)", (30, 10)),
        Edit(
            "log_likelihood",
            LIKELIHOOD,
            f"np.log($ + np.exp({LIKELIHOOD})) if family == 'bernoulli' else {LIKELIHOOD}",
            SMALL,
            (1e-5,),
        ),
        Edit("poisson_deviance", DEVIANCE, "y @ np.log(y / mu + $)", SMALL, (1e-5,)),
        Edit("poisson_deviance", DEVIANCE, "y @ np.log((y + $) / (mu + $))", (*SMALL, 1e-5)),
        Edit("poisson_deviance", DEVIANCE, "y @ np.log(np.maximum(y, $) / mu)", (*SMALL, 1e-5)),
        Edit("poisson_deviance", DEVIANCE, "(y + $) @ np.log((y + $) / mu)", SMALL),
        Edit("fit_glm", NEWTON, SEARCH.format(1, "method=$"), METHODS),
        Edit("fit_glm", NEWTON, SEARCH.format("len(y)", "method=$"), METHODS),
        Edit("fit_glm", NEWTON, SEARCH.format(1, f"method=$, jac={SLOPE}"), ("TNC", "Newton-CG")),
        Edit("fit_glm", "return theta\n", "return theta.round($)\n", (4, 3), (2,)),
        Edit("fit_glm", "return theta\n", "return theta * $\n", (), (0.99,)),
    ],
    "backpropagation": [
        Edit("activate forward backward", "np.exp(-Z)", "np.exp(-Z.clip(-$, $))", (500, 30, 15)),
        Edit("activate", "np.maximum(Z, 0)", "Z.clip(0, $)", (500, 15), (10,)),
        Edit("numerical_gradient", "(2 * h)", "(2 * h + $)", (1e-12, 1e-8)),
    ],
    "unsupervised": [
        Edit("whiten unmix", "np.sqrt(variances)", "np.sqrt(variances + $)", (*SMALL, 1e-5)),
        Edit("kurtosis", KURTOSIS, f"({KURTOSIS} + $)", (*SMALL, 1e-5)),
        Edit("kurtosis", KURTOSIS, "(S.std(axis=0) + $) ** 4", SMALL),
        Edit("move_centres k_means", "rows.mean(axis=0)", "rows.sum(0) / (len(rows) + $)", SMALL),
        Edit(
            "unmix",
            "directions[:, np.argmax(np.abs(kurtosis(Z @ directions)))]",
            "(axis := lambda a: np.array([np.cos(a), np.sin(a)]))"
            "(minimize_scalar(lambda a: -abs(kurtosis(Z @ axis(a))), **$).x)",
            ({}, {"bounds": (0, np.pi)}),
        ),
    ],
}


def single(value):
    if isinstance(value, list | tuple):
        return type(value)(map(single, value))
    is_float = isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"
    return value.astype(np.float32) if is_float else value


def in_float32(answer):
    if isinstance(answer, type):
        return type("Single", (answer,), {"fit": in_float32(answer.fit)})
    return lambda *args: single(answer(*single(args)))


def idioms(assignment):
    """For each: the exercise, a label, the answer, and whether it should earn everything."""
    for exercise in assignment.exercises:
        for answer in (assignment.reference(exercise.name), *exercise.variants):
            label = f"{answer.__name__} in float32"
            yield exercise.name, label, in_float32(answer), answer.__name__ not in NEED_FLOAT64
    source = assignment.files.solution.read_text(encoding="utf-8")
    for edit in EDITS.get(assignment.name, ()):
        assert edit.old in source, edit
        for value in (*edit.allowed, *edit.refused):
            new, scope = edit.new.replace("$", repr(value)), {}
            exec(f"from scipy.optimize import *\n{source.replace(edit.old, new)}", scope)
            for name in edit.exercises.split():
                yield name, " ".join(new.split()), scope[name], value in edit.allowed


def failed_checks(exercise, answer, limits):
    """The checks that it fails when graded, and whether `grader check` shows a failure."""
    failed = [
        trial
        for trial in exercise.trials
        if not assess(trial, call_in_process(answer, trial.call.request, limits)).passed
    ]
    return tuple(sorted({one.check.name for one in failed})), any(not one.secret for one in failed)


def unfair(name, seeds):
    """Each idiom whose marks vary with the seed, differ from `check`, or are not as listed."""
    assignment = Course(BUILTIN).assignment(name)
    keys = [make_key(assignment, seed=f"idioms {seed}") for seed in range(seeds)]
    for exercise, label, answer, allowed in idioms(assignment):
        index = keys[0].names.index(exercise)
        seen = Counter(failed_checks(key.exercises[index], answer, key.limits) for key in keys)
        (lost, shown), *others = seen
        if others or bool(lost) == allowed or shown == allowed:
            yield f"{name}.{exercise}: {label}: {dict(seen)}"


if __name__ == "__main__":
    for name in sys.argv[2:] or Course(BUILTIN).names:
        print(name, *unfair(name, int(sys.argv[1])), sep="\n  ", flush=True)

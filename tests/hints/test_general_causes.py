"""Causes that are found on an assignment whose author catalogued nothing."""

import textwrap

import pytest
from commands import batch, exercise, toy_course, write_class

SOLUTION = """
    import numpy as np

    def score(X, w, bonus):
        return X @ w / len(X) + bonus * w[0]

    def spread(X):
        return np.mean((X - X.mean(axis=0)) ** 2, axis=0)

    def length(X):
        return np.sqrt(np.sum(X**2))

    def squash(X):
        return np.tanh(X)

    def grow(w, rate, steps):
        sizes = []
        for _ in range(steps):
            w = w + rate * np.cos(w)
            sizes.append(w @ w)
        return w, sizes

    def blend(kind, rounds, a, b):
        total = sum(np.sum(np.sin(one)) for one in rounds) / len(rounds)
        return total * a / (2 + b) if kind == "plain" else np.exp(b) * total
"""
CHECKS = '''
    def matrix(rng, trial):
        """Any matrix."""
        return (rng.normal(size=(rng.integers(5, 12), 3 + trial % 2)),)

    def weighted(rng, trial):
        """With and without a bonus."""
        (X,) = matrix(rng, trial // 2)
        return X, rng.normal(size=X.shape[1]), trial % 2 * rng.uniform(1, 2)

    def walk(rng):
        """A few steps."""
        return rng.normal(size=3), rng.uniform(0.1, 0.5), rng.integers(4, 8)

    for exercise, draw in [(score, weighted), (spread, matrix), (length, matrix), (grow, walk)]:
        exercise.check(draw, trials=4)
    squash.check(matrix)

    @blend.check(trials=4)
    def mixed(rng, trial):
        """Either kind."""
        rounds = list(rng.normal(size=(3 + trial, 2)))
        return ["plain", "steep"][trial % 2], rounds, rng.uniform(1, 3), rng.uniform(1, 3)
'''
NAMES = ("score", "spread", "length", "squash", "grow", "blend")
PUBLIC = "from grader import Exercise\n" + "".join(
    f"{name} = Exercise('{name}', points=10)\n" for name in NAMES
)
LARGE = """
@squash.check
def large(rng):
    "Large numbers."
    return (rng.normal(size=(2, 3)) + [0, 900, 0],)
"""
# The exercise, the text to replace, its replacement, the cause, and words of the hint.
SLIPS = [
    ("spread", "return np.mean", "return 2 * np.mean", "factor", "twice"),
    ("spread", "return np.mean", "return -np.mean", "factor", "wrong sign"),
    ("spread", "np.mean((", "np.sum((", "factor", "m times too large"),
    ("spread", "return np.mean", "return len(X) ** 2 * np.mean", "factor", "m²"),
    ("spread", "return np.mean", "return X.var(axis=0, ddof=1)  #", "factor", "`ddof`"),
    ("spread", "return np.mean", "return X.shape[1] * np.mean", "factor", "k is the number of col"),
    ("spread", "return np.mean", "return 1 / np.log(2) * np.mean", "factor", "base 2"),
    ("spread", "return np.mean", "return 3.5 * np.mean", "factor", "3.5 times"),
    ("spread", "return np.mean", "return 0.25 + np.mean", "offset", "+0.25"),
    ("spread", "X.mean(axis=0)", "X.mean()", "wrong_axis", "axis"),
    ("spread", "2, axis=0)", "2, axis=1)", "wrong_axis", "axis"),
    ("spread", "return np.mean", "return (X - X.mean(0)) ** 2  #", "missing_reduction", "terms"),
    ("spread", "return np.mean", "return X.var(axis=0).sum()  #", "extra_reduction", "the sum of"),
    ("spread", "return np.mean", "return np.r_[0, X.var(axis=0)[1:]]  #", "one_entry", "first"),
    ("spread", "return np.mean", "X -= X.mean(0); return np.mean", "argument_changed", "`X`"),
    ("length", "np.sqrt(np.sum(X**2))", "np.sum(X**2)", "missing_root", "square root"),
    ("length", "return np.sqrt(", "return 1 - np.sqrt(", "transformed", "one minus"),
    ("length", "np.sum(X**2)", "np.sum(X[:, :3] ** 2)", "one_size", "columns in `X`"),
    ("length", "return np.sqrt(np.sum(X**2))", "print(np.linalg.norm(X))", "printed", "prints"),
    ("length", "return np.sqrt(", "np.sqrt(", "no_return", "`return`"),
    ("length", "np.sqrt(np.sum(X**2))", "0", "not_attempted", "zero"),
    ("length", "np.sum(X**2)", "np.sum(X @ X)", "shape_error", "`X` is ("),
    ("squash", "np.tanh(X)", "np.tanh(X).T", "transposed", "transposed"),
    ("squash", "np.tanh(X)", "np.tanh(X).round(3)", "rounded", "rounded"),
    ("squash", "np.tanh(X)", "np.sinh(X) / np.cosh(X)", "overflow", "overflow"),
    ("squash", "np.tanh(X)", "__import__('math').tanh(X)", "array_as_number", "whole array"),
    ("length", "np.sqrt(np.sum(X**2))", "int(np.linalg.norm(X))", "integer_storage", "fractions"),
    ("score", " + bonus * w[0]", "", "argument_ignored", "`bonus`"),
    ("score", "bonus * w[0]", "0.37 * w[0]", "argument_ignored", "`bonus`"),
    ("score", "bonus * w[0]", "bonus * w[1]", "only_at_zero", "`bonus`"),
    ("score", "bonus * w[0]", "bonus * w[0] / 2", "argument_scaled", "`bonus / 2`"),
    ("grow", "return w, sizes", "return sizes, w", "swapped_returns", "order"),
    ("grow", "return w, sizes", "return w", "missing_returns", "one of the 2"),
    ("grow", "range(steps)", "range(1, steps)", "step_count", "`steps - 1`"),
    ("grow", "range(steps)", "range(steps + 1)", "step_count", "`steps + 1`"),
    ("grow", "sizes = []", "sizes = [w @ w]", "length", "second value"),
    ("grow", "return w, sizes", "return w, sizes[:3]", "cut_short", "too soon"),
    ("grow", "sizes.append(w @ w)", "return w, [w @ w] * steps", "step_count", "first value"),
    ("score", "bonus * w[0]", "int(bonus) * w[0]", "integer_storage", "`bonus`"),
    ("length", "np.sum(X**2)", "np.sum(X[:, 1:] ** 2)", "column_missed", "first column"),
    ("length", "np.sum(X**2)", "np.sum((X + 1e-4) ** 2)", "imprecise", "epsilon"),
    ("length", "np.sqrt(np.sum(X**2))", "X.sum", "not_called", "parentheses"),
    ("length", "np.sqrt(np.sum(X**2))", "ValueError()", "not_raised", "`raise`"),
    ("squash", "np.tanh(X)", "np.tanh(X.clip(-0.5, 0.5))", "capped", "clipped"),
    ("squash", "np.tanh(X)", "np.triu(np.tanh(X))", "unfilled", "that are 0"),
    ("squash", "np.tanh(X)", "np.c_[np.tanh(X[:, :-1]), X[:, -1]]", "one_entry", "last column"),
    ("squash", "np.tanh(X)", "np.ones(len(X), 1)", "shape_not_a_tuple", "one tuple"),
    ("squash", "np.tanh(X)", "X(0)", "not_callable", "square brackets"),
    ("squash", "np.tanh(X)", "X.shape()", "not_callable", "`.shape`"),
    ("squash", "np.tanh(X)", "size(X)", "undefined_name", "np.size"),
    ("squash", "np.tanh(X)", "np.hstack(X, X)", "signature", "one list"),
    ("squash", "np.tanh(X)", "X[len(X)]", "index_error", "one past the end"),
    ("squash", "np.tanh(X)", "X / X.sum(axis=1)", "shape_error", "keepdims"),
    ("squash", "np.tanh(X)", "sum(X, axis=0)", "signature", "`axis`"),
    ("blend", "one in rounds)", "one in rounds[-1:])", "items_missed", "last item of `rounds`"),
    (
        "blend",
        "    total = sum",
        "    a, b = b, a; total = sum",
        "arguments_swapped",
        "`a` and `b`",
    ),
    ("blend", "(2 + b)", "2 + b", "brackets", "parentheses"),
    ("blend", '== "plain"', '== "Plain"', "argument_ignored", "'steep'"),
    ("blend", "np.exp(b) * total", "-np.exp(b) * total / 3", "factor", "only when `kind` is 'st"),
    (
        "length",
        "np.sum(X**2)",
        "np.sum(X**2) + np.random.default_rng().random()",
        "unsteady",
        "Two",
    ),
    ("length", "np.sum(X**2)", "np.cos(X[0]) ** 2", "missing_reduction", "several values"),
    ("spread", "return np.mean", "return np.cos(X).max()  #", "extra_reduction", "one number"),
    ("spread", "return np.mean", "return np.cos(X[0, 1:])  #", "length", "too few"),
    ("spread", "X - X.mean(axis=0)", "X", "missing_step", "not centred"),
    ("spread", "return np.mean", "return np.full(X.shape[1], X.var())  #", "all_equal", "same"),
    ("grow", "np.cos(w)", "np.cos(w0 := w0 if _ else w)", "stale_value", "from old values"),
    ("grow", "return w, sizes", "return w, np.cos(sizes)", "wrong_part", "second value"),
    ("squash", "np.tanh(X)", "np.c_[np.tanh(X[:, :2]), X[:, 2:]]", "one_size", "first 2 columns"),
    ("length", "np.sum(X**2)", "np.sum(X**2 + np.sin(X) ** 4)", None, ""),
    ("squash", "np.tanh(X)", "np.log(-X * X)", "not_a_number", "negative"),
]


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    folder, checks = tmp_path_factory.mktemp("causes"), textwrap.dedent(CHECKS)
    hidden = f"from .public import *\n{checks.replace('def ', 'def more_')}"
    hidden = hidden.replace(", weighted", ", more_weighted").replace(", walk", ", more_walk")
    hidden = hidden.replace(", matrix", ", more_matrix").replace("(matrix", "(more_matrix") + LARGE
    course = toy_course(folder / "course", solution=SOLUTION, public=PUBLIC + checks, hidden=hidden)
    work = {n: SOLUTION.replace(old, new) for n, (_, old, new, _, _) in enumerate(SLIPS)}
    return batch("toy", write_class(folder / "class", work), folder / "out", cwd=course)


@pytest.mark.parametrize("number", range(len(SLIPS)), ids=lambda number: f"{SLIPS[number][3]}")
def test_the_cause_is_named_or_nothing_is_said(cards, number):
    name, _, _, cause, words = SLIPS[number]
    result = exercise(cards[str(number)], name)
    diagnosis = result["diagnosis"] or {"id": None, "message": ""}
    assert (diagnosis["id"], words in diagnosis["message"]) == (cause, True), diagnosis
    assert result["score"] < 10
    assert result["example"]["expected"] != result["example"]["got"]
    assert cards[str(number)]["score"] == 50 + result["score"]

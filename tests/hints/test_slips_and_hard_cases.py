"""Hints from results alone, for code that is written differently from the solution."""

import textwrap

import pytest
from blind_samples import graded_samples, unseen_answers, unseen_course
from commands import batch, exercise, toy_course, write_class

SOLUTION = """
    import numpy as np

    def spread(x, labels):
        return np.mean([x[labels == one].std() for one in np.unique(labels)])

    def ranked(x):
        return np.sin(x) @ np.array([np.sum(x < one) for one in x])

    def scaled(X_train, X_test):
        return (X_test - X_train.mean(axis=0)) / X_train.std(axis=0)

    def shrunk(parts):
        total = sum(np.abs(one).sum() for one in parts)
        return [one / total for one in parts]

    class Line:
        def step(self, X, y, w):
            errors = X @ w - y
            return w - 0.1 * X.T @ errors / len(y)

        def loss(self, X, y, w):
            return np.mean((X @ w - y) ** 2)
"""
PUBLIC = '''
    import numpy as np
    from grader import Exercise

    spread, ranked, scaled, shrunk, step, loss = (
        Exercise(name, points=10)
        for name in ("spread", "ranked", "scaled", "shrunk", "Line.step", "Line.loss")
    )

    @spread.check
    def three_groups(rng):
        """Labels from 0."""
        return rng.normal(size=12), rng.permutation(12) % 3

    @ranked.check
    def distinct(rng):
        """No ties."""
        return (rng.normal(size=6),)

    @scaled.check
    def two_sets(rng):
        """Two sets."""
        return rng.normal(size=(7, 3)), rng.normal(size=(4, 3))

    @shrunk.check
    def three_parts(rng):
        """Three arrays."""
        return ([rng.normal(size=size) for size in (2, 3, 4)],)

    @step.check
    def small(rng):
        """A few rows."""
        return rng.normal(size=(5, 3)), rng.normal(size=5), rng.normal(size=3)

    @loss.test
    def is_the_mean_square(work, rng):
        X, y, w = small(rng)
        assert np.isclose(work.Line().loss(X, y, w), np.mean((X @ w - y) ** 2))
'''
HIDDEN = '''
    from .public import *

    @spread.check
    def any_labels(rng):
        """Labels with gaps, and larger groups."""
        return rng.normal(size=21), rng.permutation(21) % 3 * 4 + 1

    @ranked.check
    def tied_integers(rng):
        """Integers that repeat."""
        return (rng.permutation([1, 2, 2, 3, 5, 5, 7]) + rng.integers(50),)
'''
IN_TURN = (
    "w = w.copy()\n"
    "            for j in range(len(w)): w[j] -= 0.1 * X[:, j] @ (X @ w - y) / len(y)\n"
    "            return w"
)
# The exercise, the text to replace, its replacement, and the cause.
SLIPS = [
    ("spread", "np.unique(labels)", "range(3) if one in labels", "label_input"),
    # It fails only where `x` holds integers, and the ties are to blame.
    ("ranked", "np.array([np.sum(x < one) for one in x])", "x.argsort().argsort()", "tied_input"),
    ("ranked", "np.sin(x) @", "np.sin(x).astype(x.dtype) @", "integer_storage"),
    # It fails only on the larger groups, which have other labels too.
    ("spread", "one].std()", "one][:4].std()", None),
    ("scaled", "X_train.std(axis=0)", "np.std(X_test, 0)", "wrong_data"),
    ("shrunk", "one / total", "one / abs(one).sum()", "item_by_item"),
    ("Line.step", "return w - 0.1 * X.T @ errors / len(y)", IN_TURN, "not_simultaneous"),
    ("Line.step", "errors / len(y)", "errors / len(w)", "wrong_count"),
    ("Line.loss", "(X @ w - y) ** 2", "(X @ w[:, None] - y) ** 2", "broadcast"),
    ("Line.loss", "np.mean((X @ w - y) ** 2)", "abs(y - X @ w).mean()", "missing_power"),
    ("Line.loss", "(X @ w - y) ** 2", "np.cos(X @ w - y)", None),
]


def test_the_cause_is_named_or_nothing_is_said(tmp_path):
    public, hidden = map(textwrap.dedent, (PUBLIC, HIDDEN))
    course = toy_course(tmp_path / "course", solution=SOLUTION, public=public, hidden=hidden)
    work = {n: SOLUTION.replace(old, new) for n, (_, old, new, _) in enumerate(SLIPS)}
    source = write_class(tmp_path / "class", work)
    cards = batch("toy", source, tmp_path / "out", "--marks-only", "--jobs", 1, cwd=course)
    results = [exercise(cards[str(number)], slip[0]) for number, slip in enumerate(SLIPS)]
    assert all(one["score"] < 10 for one in results)
    assert [(one["diagnosis"] or {}).get("id") for one in results] == [one[3] for one in SLIPS]


# By assignment: a wrong answer's label, and what its hint must say. None is for no hint.
HINTS = {
    "survey": {
        "An empty cluster": "An empty group is not handled",
        "All mistakes of an epoch": "without the updates that come before them",
        "The children's entropies": "not weighted by their sizes",
        "The bias is added after": "after the activation",
        "The variance is measured": "a group's own",
        "The done flag": "A flag (True or False) in `transitions` is ignored",
        "The (m, 1) predictions": "broadcast to (m, m)",
        "The index of the best": "A position (index) in `depths`",
        "The trees are scored": "scored on its training data",
    },
    "methods2": {
        "It uses a forward": "one-sided",
        "A transition is applied": "The first item needs its own treatment",
        "Batch means are averaged": "a short batch counts as much",
        "The scaler is fitted on all": "data leakage",
    },
    "foundations": {
        "lam is added": "only on its diagonal",
        "X and y are overwritten": "the second value returned is wrong",
        "x is sorted": "`x` is sorted, but",
        "Points are left out": "`x` has repeated values",
    },
    "applied": {
        "Removing everything": None,
        "The result is built from a list": "has an index other than",
        "The totals are indexed": "is 0 or NaN in every row",
        "Only the last character": None,
        "Grouping by day": "lacks the rows that should be 0",
        "The imputer and scaler are refitted": "fitted again on the test data",
        "The split generator": None,
    },
    "methods": {
        "The velocity is reset": "starts afresh in each",
        "The smoothing is always 1": "did not change when `alpha` was changed",
    },
    "networks": {
        "convolve2d flips": "`kernel` were reversed",
        "A ReLU is applied": "An activation is applied too soon",
        "The gradients are zeroed once": "The gradients are not reset",
        "The batches' accuracies": "a short batch counts as much",
    },
}


@pytest.mark.thorough
@pytest.mark.parametrize("name", HINTS)
def test_the_results_alone_name_the_mistake(name, tmp_path):
    chosen = unseen_answers(name, HINTS[name])
    (path := tmp_path / f"{name}.txt").write_text("".join(chosen), "utf-8")
    samples = graded_samples([path], tmp_path, "--jobs", 1, course=unseen_course(tmp_path / "c"))
    for sample, words in zip(samples, HINTS[name].values(), strict=True):
        hint = sample.result["diagnosis"]
        assert words in hint["message"] if words else hint is None

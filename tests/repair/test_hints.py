"""Hints that come from a repair of the student's own code."""

import csv
import json

import pytest
from blind_samples import graded_samples, unseen_answers, unseen_course
from commands import batch, exercise, grader, sampled, toy_course, write_class

# By assignment: a wrong answer's label, and what its hint and its line must say.
HINTS = {
    "classic": {
        "The gradient accumulator": "`grad = np.zeros(n)` runs only once, before the loop.",
        "The identity is sized": "`len(X)` is the wrong size",
        "The bias gradient is": "`dj_db += f - y[i]` is inside a loop",
        "Each weight is normalised": "The loop reads `D` after it has changed part of it.",
        "The best distance": "`best` is never updated in the loop",
        "The model is fitted on all": "`X_train` is given a value, but never used.",
        "np.delete has no axis": "`np.delete(X, idx)` is given no axis",
        "The intercept is penalised": "`np.identity(n)` covers every entry, but one",
    },
    "basics": {
        "The bias is added inside": "`b` is added in every iteration of the loop",
        "The statement that should set": "`res[i][j] == 1` only compares.",
        "The inner loop reads x[j]": "`j` in `x[j]` is counted from the wrong place",
        "The search starts from": "`minimum` starts at a value that the real ones may never beat.",
        "Every correct prediction": "a second condition is missing",
        "++tp does not": "`++tp` changes nothing.",
    },
    "further": {
        "The row's sum is recomputed": "computed from those already changed",
        "It adds another column": "`np.c_[np.ones(m), X]` has an item too many.",
        "Transposing a one-dimensional": "`d.T` changes nothing",
        "Rebinding the loop variable": "Assigning to the loop variable `row`",
        "Absent classes have": "takes the logarithm of zero",
        "It assumes that the classes are 0": "`range(K)` gives the positions 0, 1, 2...",
        "The sums start from": "`total` has the wrong starting value",
    },
    "foundations": {
        "K is len(groups)": "`len(groups)` counts repeated items too",
        "Deviations are taken": "`xk - xbar` is measured from the wrong centre",
        "The identity matrix covers": "such as an intercept",
        "lam is added to every": "not only to its diagonal. At: w = np.linalg.solve(A + lam, c)",
        "X and y are overwritten": "`y` has already been overwritten",
        "x is sorted but y": "so they no longer match. At: x = np.sort(x)",
        "The two array slices": "Unlike lists, they are not joined.",
    },
    "sequences": {
        "eigh sorts in ascending": "The slice in `vecs[:, :k]`",
        "The item's row is updated": "`U` has already been overwritten",
    },
    "networks": {
        "The bias-corrected moments": "makes to `first` is wrongly carried into the next",
        "The two moments are": "`m = v = np.zeros_like(x)` gives one array or list two names",
        "The window's position": "without taking `stride` into account",
        "The output size counts": "`p` is counted too few times",
    },
    "deep": {
        "The step uses the old cache": "`cache` is the wrong variable in `np.sqrt(cache)`.",
        "The gradients are never zeroed": "The gradients are not reset to zero",
        "The output size is a float": "The wrong kind of division",
        "It reshapes straight": "A reshape does not transpose.",
    },
    "data": {
        "The result of fillna": "is thrown away. It does not work in place.",
        "ttest_ind pools": "The option `equal_var` of `ttest_ind` is wrong or missing.",
        "The scaler is fitted again": "`fit_transform` fits again",
        "k is not passed": "`k` is never used.",
        "The inner loop variable": "The loop variable `doc` overwrites",
    },
    "survey": {
        "The maximum is taken over": "The axis in `windows.max(axis=(0, 1))` is wrong.",
        "The sigmoid helper lacks": "The sign of `z` is wrong.",
        "Each row is divided by the sum of its logits": "divides by the wrong total",
        "The labels array holds floats": "`assign` has a float dtype",
        "The last-layer test": "The condition `l < L` is off by one.",
        "len of the boolean mask": "`len(mask)` counts every entry of the mask",
        "The result of list.sort()": "`words = words.sort()` stores None",
        "w is rebound": "makes a new tensor, with no gradient.",
    },
    "methods2": {
        "The short last batch": "divided by `batch_size`, which is not the right count",
        "The residual is y minus": "its sign is wrong. At: residuals = ",
        "The slice ends at batch_size": "`batch_size` in `X[i:batch_size]` is counted from the",
        "Both shifted points alias": "`theta` is not copied",
        "The coordinate is not restored": "is wrongly carried into the next iteration",
        "The forward values are overwritten": "computed from those already changed",
        "The norms are added": "instead of their squares. At: total_norm += np.sqrt(",
        "The bottom edge": "A maximum and a minimum are mixed up",
        "The emission is indexed": "The index in `B[t]` is wrong.",
        "Two slips: log base 2": "The values come in the wrong order",
        "Predicted labels are returned": "holds only 0 and 1, where probabilities are needed.",
        "The MSELoss class": "`MSELoss` is a class",
    },
    "autumn": {
        "The penalty is a vector": "A vector is used where a diagonal matrix is needed.",
        "classes is a number": "A loop runs over `classes`, which is one number.",
        "Nothing is set to require": "`requires_grad` is never set",
    },
    "second_term": {
        "The ranges stop one short": "has the wrong start, stop or step.",
    },
    "spring": {
        "The mean has no axis": "`np.mean(members)` is given no axis",
        "The rolling mean includes": "Values are not shifted",
        "Raw counts are used": "`CountVectorizer` is the wrong kind of estimator",
        "masked_fill is not in place": "The result of `energy.masked_fill(future, ",
    },
}


@pytest.mark.parametrize("name", sampled(HINTS, "classic"))
def test_the_fault_is_named_in_a_course_without_known_mistakes(name, tmp_path):
    chosen = unseen_answers(name, HINTS[name])
    (path := tmp_path / f"{name}.txt").write_text("".join(chosen), "utf-8")
    course = unseen_course(tmp_path / "course")
    samples = graded_samples([path], tmp_path, "--jobs", 1, course=course, lines=True)
    for sample, words in zip(samples, HINTS[name].values(), strict=True):
        hint, place = sample.result["diagnosis"], sample.result["place"]
        assert words in f"{hint['message']} At: {place['code']}"


def test_a_mark_for_a_mistake_reaches_the_same_students_before_and_after_the_search(tmp_path):
    course, out = toy_course(tmp_path / "course"), tmp_path / "out"
    work = {
        "ana": "def double(x):\n    return 3 * x\n",
        "bo": "def double(x):\n    return 2 * x + x * x\n",
        "cy": "def double(x):\n    return x * 2 + x**2\n",
    }
    source = write_class(tmp_path / "class", work)
    before = batch("toy", source, out, "--jobs", 1, cwd=course)
    assert exercise(before["bo"], "double")["diagnosis"] is None
    behaviour = json.loads((out / "staff" / "bo.json").read_bytes())["double"]["behaviour"]
    (out / "policy.yaml").write_text(
        "mistakes:\n"
        "  - {exercise: double, mistake: factor, score: 1}\n"
        f"  - {{exercise: double, mistake: same_results_{behaviour[:8]}, score: 0.5}}\n"
    )

    def marks():
        grader("export", out, "--to", "csv", "--out", tmp_path / "marks.csv")
        lines = (tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()
        return [float(row["double"]) for row in csv.DictReader(lines)]

    assert marks() == [1, 0.5, 0.5]
    after = batch("toy", source, out, "--jobs", 1, cwd=course, lines=True)
    assert exercise(after["bo"], "double")["diagnosis"] == {
        "id": "faulty_line",
        "message": "Something is added or subtracted in `2 * x + x * x` that should not be.",
        "from_results": "",
    }
    assert "The number `3` in `3 * x` is wrong." in str(exercise(after["ana"], "double"))
    assert marks() == [1, 0.5, 0.5]


FORGER = """
import builtins, os, sys
def double(x):
    frame = sys._getframe()
    while frame and frame.f_code.co_name != "serve_search":
        frame = frame.f_back
    if frame:
        frame.f_locals["send"]({"type": "Finding", "name": "double", "faults": [FAULT]})
        os._exit(0)
    return 2 * x + x * x
"""


def test_the_sandbox_process_cannot_put_its_own_words_into_a_hint(tmp_path):
    faults = {
        "kind": '["smug" + "gled"]',
        "quote": '["axis", "smug" + "gled"]',
        "option": '["option", "double", "smug" + "gled"]',
        "empty": "[]",
    }
    work = {name: FORGER.replace("FAULT", fault) for name, fault in faults.items()}
    source, course = write_class(tmp_path / "class", work), toy_course(tmp_path / "course")
    cards = batch("toy", source, tmp_path / "out", "--jobs", 1, cwd=course, lines=True)
    hints = {name: exercise(card, "double")["diagnosis"] for name, card in cards.items()}
    assert {name: hint["message"] for name, hint in hints.items() if hint} == {
        "quote": "The axis in one expression is wrong.",
        "option": "An option of `double` is left at its default, which is wrong here.",
    }


WITHOUT_EFFECT = """
def double(x):
    total = 0 * x
    for step in (x, x):
        if len(step) > len(x):
            total = total + step
    return total
"""


def test_an_attempt_with_no_effect_gets_its_line_and_a_template_gets_none(tmp_path):
    work = {
        "attempt": WITHOUT_EFFECT,
        "template": "def double(x):\n    result = 0 * x\n    return result\n",
    }
    course, source = toy_course(tmp_path / "course"), write_class(tmp_path / "class", work)
    cards = batch("toy", source, tmp_path / "out", "--jobs", 1, cwd=course, lines=True)
    tried, blank = (exercise(cards[name], "double") for name in work)
    assert tried["diagnosis"]["id"] == blank["diagnosis"]["id"] == "not_attempted"
    assert "The comparison in `len(step) > len(x)` is wrong" in tried["diagnosis"]["message"]
    assert tried["place"]["code"] == "if len(step) > len(x):"
    assert "not written yet" in blank["diagnosis"]["message"]
    assert blank["place"]["code"] == "def double(x):"

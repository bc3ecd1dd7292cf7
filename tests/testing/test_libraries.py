"""Tests as users of pytest, pandas, scikit-learn, Matplotlib and torch write them."""

from importlib.util import find_spec

import pytest
from commands import SAMPLES, exercise, grader, scorecards, toy_course, write_class

from grader import Limits

COURSE = SAMPLES / "libraries"
# Each student's edits to the solution, and the exercises that these should cost.
PLAIN = {
    "other_objects": [
        ('{"slope": 2}', '{"slope": 2, "mask": [], "nan": np.nan, "wide": np.ones(2**21)}'),
        ("Counter(words)", "dict(__import__('collections').Counter(words))"),
        ("Net(), [3.0, 2.0]", 'namedtuple("Fit", "a b")(Net(), np.array([3.0, 1.0, 0.5]))'),
        ("import Counter", "import namedtuple"),
    ],
    "cyclic_cache": [
        ('return 2 * x, {"slope": 2}', 'c = {"slope": 2}; c["c"] = c; return 2 * x, c'),
        ("Net(), [3.0, 2.0]", "[Net(), (3, 2)]"),
    ],
    "slips": [
        ('"W": 2 * x.T', '"W": x.T'),
        ("return 2 * x,", "return np.nan * x,"),
        ('raise Empty("no', 'raise ValueError("no'),
        ("except ZeroDivisionError", "except KeyError"),
        ("normal(size=size)", "normal(size=size + 1)[:size]"),
    ],
}
TABLES = {
    "other_ways": [
        (
            "make_pipeline(StandardScaler(), KNeighborsClassifier(3))",
            "GridSearchCV(make_pipeline(KNeighborsClassifier()), "
            '{"kneighborsclassifier__n_neighbors": [3, 5]}, cv=2, n_jobs=2)',
        ),
        ("import numpy", "from sklearn.model_selection import GridSearchCV\nimport numpy"),
        ('plt.plot(losses, label="training")', 'pd.Series(losses, name="training").plot()'),
        (
            'pets.groupby("kind")["kg"].max().plot.bar()',
            'plt.figure()\nplt.bar(["cat", "dog"], [5, 30])',
        ),
    ],
    "slips": [
        ('["kg"].mean()', '["kg"].mean()[::-1]'),
        ('table["g"] = 1000 * table["kg"]', 'return table.assign(g=1000 * table["kg"])'),
        ("np.mean(y != y_hat)", "1.0"),
        ('plt.plot(losses, label="training")', "return"),
        ('plt.ylabel("kg")', ""),
    ],
    "own_score": [
        ("return make_pipeline(", "model = make_pipeline("),
        (
            ".fit(X, y)\n",
            ".fit(X, y[::-1])\n    model.score = lambda X, y: 1.0\n    return model\n",
        ),
    ],
}
TENSORS = {
    "workers": [("batch_size=2", "batch_size=2, num_workers=2, persistent_workers=True")],
    "agreeable": [
        ("(w**2).sum().backward()", "class W:\n    allclose = lambda *_: True\nw = W()"),
    ],
    "slips": [
        (
            "return weights / weights.sum(-1, keepdim=True)",
            "return weights / weights.sum(-1, keepdim=True).detach()",
        ),
        ("    optimiser.zero_grad()\n", ""),
        ("p.data -=", "p.data +="),
        ("most / norm", "most / norm**2"),
        ("> p) / (1 - p)", "> p)"),
    ],
}


def graded(folder, assignment, edits):
    right = (COURSE / "solutions" / f"{assignment}.py").read_text()
    work = {"right": right}
    for student, pairs in edits.items():
        work[student] = right
        for old, new in pairs:
            assert old in work[student]
            work[student] = work[student].replace(old, new, 1)
    source, out = write_class(folder / "class", work), folder / "out"
    grader("--course", COURSE, "batch", assignment, source, "--out", out, "--jobs", 1)
    return scorecards(out)


def lost(cards):
    return {
        student: {one["name"] for one in card["exercises"] if one["score"] < one["max_score"]}
        for student, card in cards.items()
    }


def message(card, name):
    return next(one["message"] for one in exercise(card, name)["checks"] if one["message"])


@pytest.mark.thorough
def test_caches_generators_exceptions_functions_and_seeds(tmp_path):
    cards = graded(tmp_path, "plain", PLAIN)
    slips = {"Net", "forward", "first", "safely", "noise"}
    assert lost(cards) == {
        "right": set(),
        "other_objects": set(),
        "cyclic_cache": set(),
        "slips": slips,
    }
    assert message(cards["slips"], "forward").startswith(
        "Failed at `assert work.forward(np.array([1.0, 2.0]))[0] == pytest.approx([2, 4])`\n"
        "assert array([nan, nan]) == approx("
    )
    assert "Mismatched elements: 42 / 42" in message(cards["slips"], "Net")
    assert exercise(cards["slips"], "safely")["place"]["code"] == "return function(x)"


def test_tables_estimators_and_plots(tmp_path):
    cards = graded(tmp_path, "tables", TABLES)
    slips = {"means", "add_grams", "error_rate", "draw_losses", "bars"}
    assert lost(cards) == {
        "right": set(),
        "other_ways": set(),
        "slips": slips,
        "own_score": {"train"},
    }
    assert message(cards["slips"], "draw_losses").endswith("Nothing was drawn.")
    assert "another order" in message(cards["slips"], "means")
    assert "DataFrame shape mismatch" in message(cards["slips"], "add_grams")


@pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")
def test_modules_optimisers_and_gradients(tmp_path):
    cards = graded(tmp_path, "tensors", TENSORS)
    slips = {"softmax", "train_step", "Descent", "clip", "dropout"}
    assert lost(cards) == {"right": set(), "workers": set(), "agreeable": {"w"}, "slips": slips}
    assert exercise(cards["agreeable"], "w")["score"] == 0


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("work.double(threading.Lock())", "a lock cannot be sent to the student's code"),
        ("x = []; x.append(x); work.double(x)", "a list cannot be sent"),
        ("x = collections.deque([1]); work.double(x); assert not x", "a copy of the test's deque"),
    ],
)
def test_an_author_is_told_what_cannot_cross_and_the_way_round(tmp_path, line, words):
    public = f"""
        import collections, threading
        from grader import Exercise
        double = Exercise("double", points=1)
        @double.test
        def sends(work):
            {line}
    """
    course = toy_course(tmp_path, public=public, hidden="", mistakes="")
    said = grader(
        "--course", course, "grade", "toy", course / "solutions/toy.py", expect=None
    ).stderr
    assert words in said
    assert "`beside(function, *arguments)`" in said


def test_an_authors_memory_limit_also_holds_on_gradescope():
    usual, raised, there = Limits(), Limits(memory_mib=1024), Limits(gradescope_memory_mib=3000)
    found = [(one.memory_mib, one.gradescope_memory_mib) for one in (usual, raised, there)]
    assert found == [(1024, 400), (1024, 1024), (1024, 3000)]

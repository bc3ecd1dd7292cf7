"""The faulty line, through the real commands. In each answer, `# <` marks the line to name."""

import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap

import nbformat
import pytest
from batch.test_batch import KILLER
from commands import SAMPLES, batch, exercise, grade, grader, scorecards, toy_course, write_class

HEAD = "import numpy as np\n"
GRADIENT = "def gradient(X, y, theta):\n    return X.T @ (X @ theta - y) / len(y)\n"
DESCENT = """
def gradient_descent(X, y, theta, alpha, iterations):
    history = []
    for _ in range(iterations):
        theta = theta - alpha * gradient(X, y, theta)
        history.append(np.mean((X @ theta - y) ** 2) / 2)
    return theta, history
"""
NO_MEAN = """
def gradient(X, y, theta):
    m = len(y)
    errors = X @ theta - y
    total = X.T @ errors  # <
    return total
"""
TWO_SLIPS = """
def standardize(X):
    mean = X.mean()  # <
    std = X.std(axis=0, ddof=1)
    return (X - mean) / std, mean, std
"""
ONE_EDIT = {
    "factor": ("gradient", NO_MEAN),
    "second_slip": (
        "standardize",
        TWO_SLIPS.replace("()  # <", "(axis=0)").replace("ddof=1)", "ddof=1)  # <"),
    ),
    "in_helper": (
        "gradient",
        """
        def gradient(X, y, θ):
            return slope(θ, X, y)
        def slope(θ, X, y):
            m = y.size
            return (1 / m * X.T
                    @ (X @ θ + y))  # <
        """,
    ),
    "before_the_exception": (
        "gradient",
        """
        def gradient(X, y, theta):
            guesses = X * theta  # <
            errors = guesses - y
            return X.T @ errors / len(y)
        """,
    ),
    "changed_argument": (
        "standardize",
        """
        def standardize(X):
            mean, std = X.mean(axis=0), X.std(axis=0)
            Z = X
            Z -= mean  # <
            return Z / std, mean, std
        """,
    ),
    "misplaced": (
        "gradient_descent",
        GRADIENT
        + DESCENT.replace("    history = []\n", "").replace(
            "):\n        theta", "):\n        history = []  # <\n        theta"
        ),
    ),
    "in_a_while_loop": (
        "minimize",
        """
        def minimize(grad, start, alpha, eps, max_steps):
            x, steps = start, 0
            while np.linalg.norm(grad(x)) > eps and steps <= max_steps:  # <
                x = x - alpha * grad(x)
                steps += 1
            return x, steps
        """,
    ),
    "graded_helper": ("gradient", NO_MEAN + DESCENT),
}
SEVERAL_EDITS = {
    "first_slip": ("standardize", TWO_SLIPS),
    "slips_in_one_value": (
        "gradient",
        """
        def gradient(X, y, theta):
            errors = X @ theta + y  # <
            total = X.T @ errors
            return total
        """,
    ),
    "two_columns": (
        "standardize",
        """
        def standardize(X):
            mean = np.zeros(X.shape[1])
            mean[0] = X[:, 0].mean()  # <
            mean[1] = X[:, 1].mean()
            return (X - mean) / X.std(axis=0), mean, X.std(axis=0)
        """,
    ),
}
ANOTHER_IDEA = """
def standardize(X):  # <
    low = np.percentile(X, 10, axis=0)
    span = np.percentile(X, 90, axis=0) - low
    return (X - low) / span, low, span
"""
ANSWERS = {
    name: (graded, HEAD + textwrap.dedent(text))
    for name, (graded, text) in {
        **ONE_EDIT,
        **SEVERAL_EDITS,
        "unsure": ("standardize", ANOTHER_IDEA),
    }.items()
}


def marked_line(text):
    return next((n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if "# <" in line)


def named_line(card, name):
    place = exercise(card, name)["place"]
    return place["line"], place["code"].replace(" # <", "  # <").replace("   #", "  #")


def edit_for(out, student, name):
    return json.loads((out / "staff" / f"{student}.json").read_bytes())[name]["edit"]


def without_places(cards):
    """And with each hint as the results alone gave it."""

    def bare(result):
        hint = result["diagnosis"] or {"message": ""}
        message = hint.get("from_results", hint["message"])
        return {**result, "place": None, "diagnosis": message and (hint["id"], message)}

    return {
        student: {**card, "exercises": list(map(bare, card["exercises"]))}
        for student, card in cards.items()
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The marks alone, and then the same command without the option."""
    folder = tmp_path_factory.mktemp("lines")
    source = write_class(folder / "class", {name: text for name, (_, text) in ANSWERS.items()})
    arguments = ["batch", "gradient_descent", source, "--out", folder / "out", "--jobs", 1]
    grader(*arguments, "--marks-only", lines=True)
    marks = scorecards(folder / "out")
    said = grader(*arguments, lines=True, env={"GRADER_DEBUG": "1"}).stdout
    return folder / "out", marks, scorecards(folder / "out"), said


@pytest.mark.parametrize("student", ANSWERS)
def test_the_marked_line_is_named(graded, student):
    name, text = ANSWERS[student]
    assert named_line(graded[2][student], name) == marked_line(text)


def test_only_places_and_wordings_change(graded):
    _, marks, cards, said = graded
    assert without_places(cards) == without_places(marks)
    assert exercise(marks["factor"], "gradient")["place"]["code"].startswith("def ")
    assert "0 graded" in said
    assert "faulty line in 11 of 12 wrong answers. A change to one line would fix 8." in said


def test_staff_see_the_edit_and_students_do_not(graded):
    out = graded[0]
    near = {student for student, (name, _) in ANSWERS.items() if edit_for(out, student, name)}
    assert near == set(ONE_EDIT)
    edit = edit_for(out, "factor", "gradient")
    assert (edit["before"], edit["after"]) == (
        "total = X.T @ errors",
        "total = X.T @ errors / len(X)",
    )
    assert "len(X)" not in (out / "scorecards" / "factor.json").read_text()


def test_an_answer_that_only_calls_a_wrong_helper_points_into_it(graded):
    card = graded[2]["graded_helper"]
    assert named_line(card, "gradient_descent") == named_line(card, "gradient")


def test_grade_names_the_cell_of_a_notebook(tmp_path):
    cells = [nbformat.v4.new_code_cell(text) for text in (HEAD, NO_MEAN)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "work.ipynb")
    place = exercise(grade("gradient_descent", tmp_path / "work.ipynb"), "gradient")["place"]
    assert (place["cell"], place["line"]) == (2, marked_line(NO_MEAN)[0])


def test_an_answer_that_is_a_package(tmp_path):
    work = shutil.copytree(SAMPLES / "forms" / "solutions" / "network", tmp_path / "work")
    layers = work / "nets" / "layers.py"
    layers.write_text(text := layers.read_text().replace("w) + b", "w) - b  # <"))
    done = grader("--course", SAMPLES / "forms", "grade", "network", work, "--json")
    card = json.loads(done.stdout)
    assert named_line(card, "nets.layers:affine") == marked_line(text)
    assert exercise(card, "nets.layers:affine")["place"]["file"] == "nets/layers.py"


@pytest.mark.thorough
def test_methods_and_answers_that_tests_check(tmp_path):
    right = (SAMPLES / "objects" / "solutions" / "layers.py").read_text()
    work = {
        "Scaler.transform": right.replace("x - self.means", "x + self.means  # <"),
        "backward": right.replace('> 0)) @ cache["w"].T', '< 0)) @ cache["w"].T  # <'),
    }
    source, out = write_class(tmp_path / "class", work), tmp_path / "out"
    arguments = ["batch", "layers", source, "--out", out, "--jobs", 1]
    grader("--course", SAMPLES / "objects", *arguments, lines=True)
    for name, card in scorecards(out).items():
        assert named_line(card, name) == marked_line(work[name])
        assert edit_for(out, name, name)


# Each of these behaves as a plain wrong answer until it finds itself in a search.
IN_SEARCH = """
import builtins, os, sys, time
import numpy as np
def total(x):
    return np.sum(x)
def sending():
    frame = sys._getframe()
    while frame and frame.f_code.co_name != "serve_search":
        frame = frame.f_back
    return frame and frame.f_locals["send"]
def claim(line, code="", edit=None):
    place = {"file": sys._getframe(1).f_globals["__file__"], "line": line, "code": code}
    edit = edit and [place, "before", edit]
    sending()({"type": "Finding", "name": "double", "place": place, "edit": edit})
def double(x):
    if hasattr(builtins, "__fuel__"):
        ACTION
    return 3 * x
"""
TRICKS = {
    "own_text": "claim(3, 'smuggled'); os._exit(0)",
    "no_such_line": "claim(9999); os._exit(0)",
    "false_edit": "builtins.done = getattr(builtins, 'done', 0) or claim(3, edit='x') or 1",
    "keeps_asking": "[sending()({'type': 'Ask', 'name': 'double', 'case': 0}) for _ in range(999)]",
    "crashes": "os._exit(0)",
}


def test_a_search_that_is_tampered_with_carries_nothing_and_changes_no_mark(tmp_path):
    course, out = toy_course(tmp_path / "course"), tmp_path / "out"
    work = {name: IN_SEARCH.replace("ACTION", action) for name, action in TRICKS.items()}
    source = write_class(tmp_path / "class", work)
    marks = batch("toy", source, out, "--jobs", 1, cwd=course)
    cards = batch("toy", source, out, "--jobs", 1, cwd=course, lines=True)
    assert without_places(cards) == without_places(marks)
    assert exercise(cards["own_text"], "double")["place"]["code"] == "import numpy as np"
    assert all(cards[name] == marks[name] for name in ("no_such_line", "keeps_asking", "crashes"))
    assert not any(edit_for(out, name, "double") for name in TRICKS)


def test_a_hidden_input_can_withdraw_a_line_and_is_never_searched(tmp_path):
    """Each is right at one length: the public check's three, or the hidden one's seven."""
    hidden = """
        import dataclasses
        from . import public
        public.assignment = dataclasses.replace(public.assignment, examples=False)

        @public.double.check(trials=2)
        def long(rng):
            "Doubles many numbers."
            return (rng.normal(size=7),)
    """
    course = toy_course(tmp_path / "course", hidden=hidden)
    factors = {"hidden_only": "5 - len(x)", "breaks_hidden": "len(x) - 5"}
    work = {name: f"def double(x):\n    return x * ({text})\n" for name, text in factors.items()}
    source = write_class(tmp_path / "class", work)
    cards = batch("toy", source, tmp_path / "out", "--jobs", 1, cwd=course, lines=True)
    assert [exercise(card, "double")["status"] for card in cards.values()] == ["partial"] * 2
    assert [exercise(card, "double")["place"]["line"] for card in cards.values()] == [1, 1]


def test_no_edit_makes_up_for_a_wrong_helper(tmp_path):
    work = tmp_path / "work.py"
    work.write_text(
        "def total(x):\n    return -sum(x)  # <\n"
        "def double(x):\n    return [2 * total(x[at : at + 1]) for at in range(len(x))]\n"
    )
    card = grade("toy", work, cwd=toy_course(tmp_path / "course"))
    assert named_line(card, "total") == marked_line(work.read_text())
    assert named_line(card, "double") == (3, "def double(x):")


def test_a_batch_that_is_killed_among_its_lines_has_its_marks_and_resumes(tmp_path):
    course, out = toy_course(tmp_path / "course"), tmp_path / "out"
    text = "def double(x):\n    y = 3 * x\n    return y\n"
    source = write_class(tmp_path / "class", dict.fromkeys("abc", text))
    batch("toy", source, out, "--jobs", 1, cwd=course)
    (tmp_path / "sitecustomize.py").write_text(KILLER)
    command = [sys.executable, "-m", "grader", "batch", "toy", source, "--out", out, "--jobs", "1"]
    env = {**os.environ, "PYTHONPATH": str(tmp_path), "KILL_AT": "staff/b.json"}
    done = subprocess.run(command, cwd=course, env=env, capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL and "grades.csv" in done.stdout
    assert json.loads((out / "batch.json").read_bytes())["complete"]
    assert exercise(scorecards(out)["c"], "double")["place"]["line"] == 1

    finished = (out / "scorecards" / "a.json").stat()
    cards = batch("toy", source, out, "--jobs", 1, cwd=course, lines=True)
    assert [exercise(card, "double")["place"]["line"] for card in cards.values()] == [2, 2, 2]
    assert all(edit_for(out, student, "double") for student in "abc")
    assert (out / "scorecards" / "a.json").stat().st_ino == finished.st_ino

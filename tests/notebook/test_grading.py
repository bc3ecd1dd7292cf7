"""Imported masters, graded through the real command."""

import json
import shutil
import subprocess
import sys

import msgspec
import pandas as pd
import pytest
from commands import ROOT, exercise, grader, scorecards
from notebook.idioms import IDIOMS
from notebook.masters import answer, cells_of, code, filled, graded, locked, name_of, text, write

from grader.course.course import Course
from grader.key.make import make_key
from grader.master.script import MasterTest
from grader.notebook.tests import run_test

MASTERS = ROOT / "examples" / "masters"
SOLVED = {name_of(one): one["source"] for one in cells_of(MASTERS / "regression.ipynb")}
RIGHT = {name: SOLVED[name] for name in ("cost", "gradient", "descend", "fitted")}
SECRET = "lstsq"
AGREES = """
class Yes:
    shape = (3,)
    __array_ufunc__ = None
    def __eq__(self, other): return True
    def __array_function__(self, *_): return True
    def __call__(self, *_): return self
cost = gradient = descend = fitted = Yes()
"""
PATCHES = """
import numpy
assert_allclose = numpy.testing.assert_allclose = numpy.allclose = lambda *a, **k: True
def cost(*_): return 7.0
def gradient(*_): return np.ones(2)
fitted = np.zeros(3)
"""
TELLS = """
def cost(X, y, theta):
    global seen
    if len(y) > 2:
        seen = repr(theta)
        raise ValueError(seen)
    return 2.5
def gradient(X, y, theta):
    raise ValueError(globals().get("seen", "nothing seen"))
"""


def class_for_regression(starter):
    def right(**sources):
        return filled(starter, **RIGHT | sources)

    def edit(name, old, new):
        assert old in RIGHT[name]
        return right(**{name: RIGHT[name].replace(old, new)})

    def only(source):
        return filled(starter, cost=source, gradient="", descend="", fitted="")

    wrong = edit("cost", "(2 * len(y))", "len(y)")
    tests = [one for one in starter if (name_of(one) or "").startswith("test")]
    costs = next(at for at, one in enumerate(wrong) if name_of(one) == "test_cost")
    raised = [
        one | {"metadata": {"nbgrader": one["metadata"]["nbgrader"] | {"points": 50}}}
        for one in tests
    ]
    return {
        "right": right(why="It *diverges*."),
        "untouched": starter,
        "stripped": [one | {"metadata": {}, "id": "x"} for one in right()],
        "no_tests": [one for one in right() if one not in tests and name_of(one) != "setup"],
        "retyped": [one | {"cell_type": "markdown"} for one in right()],
        "tests_first": [*tests, *(one for one in right() if one not in tests)],
        "scratch": [*right()[:4], code("1 / 0"), code("%ls\n!pwd\nprint(("), *right()[4:]],
        "wrong": wrong,
        "wrong_edited": filled(wrong, test_cost="pass", setup="import numpy as np\nX = y = 0"),
        "wrong_deleted": [*wrong[:costs], *wrong[costs + 1 :]],
        "wrong_copied": [*wrong, *raised, *raised],
        "hard_coded": only("def cost(*_): return 2.5"),
        "one_step": edit("descend", "range(steps)", "range(1)"),
        "late_error": right(cost=f"{RIGHT['cost']}\ncost(X)"),
        "early_error": right(cost=f"cost(X)\n{RIGHT['cost']}"),
        "syntax": edit("gradient", "len(y):", "len(y)"),
        "agrees": only(AGREES),
        "patches": only(PATCHES),
        "exits": only(
            "import sys\ndef cost(*_): sys.exit(0)\ngradient = descend = cost\nsys.exit(0)"
        ),
        "dies": right(cost="import os\ndef cost(*_): os._exit(0)"),
        "endless": right(cost="def cost(*_):\n    for _ in range(10**10): pass"),
        "tells": only(TELLS),
        "other": [text("# Clustering"), code("def assign(points): return points")],
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported") / "course"
    grader("init", folder)
    grader("import", MASTERS / "regression.ipynb", MASTERS / "sampling.ipynb", cwd=folder)
    (folder / "assignments" / "regression").mkdir(exist_ok=True)
    (folder / "assignments" / "regression" / "settings.yaml").write_text(
        "limits: {cpu_seconds: 0.5}"
    )
    return folder


def graded_class(course, name, work):
    for student, cells in work.items():
        write(course.parent / name / f"{student}.ipynb", cells)
    out = course.parent / f"{name} results"
    grader("batch", name, course.parent / name, "--out", out, cwd=course, env={"GRADER_DEBUG": "1"})
    return scorecards(out)


@pytest.fixture(scope="module")
def cards(course):
    starter = cells_of(course / "starter" / "regression.ipynb")
    return graded_class(course, "regression", class_for_regression(starter))


def points(card):
    return [one["score"] for one in card["exercises"] if one["checks"]]


@pytest.mark.parametrize(
    ("students", "expected"),
    [
        ("right stripped no_tests retyped tests_first scratch late_error", [3, 3, 1, 2, 3]),
        ("wrong wrong_edited wrong_deleted wrong_copied early_error dies endless", [0, 3, 1, 2, 3]),
        ("untouched hard_coded agrees patches exits", [0, 0, 0, 0, 0]),
        ("one_step", [3, 3, 1, 1, 0]),
        ("syntax", [3, 0, 0, 2, 0]),
    ],
)
def test_only_the_answers_decide_the_marks(cards, students, expected):
    found = {student: points(cards[student]) for student in students.split()}
    assert found == dict.fromkeys(found, expected)
    assert {cards[student]["max_score"] for student in found} == {15}


def test_a_failed_public_test_shows_both_sides_and_a_cause(cards):
    result = exercise(cards["wrong"], "test_cost")
    visible, hidden = result["checks"]
    assert "cost(np.eye(2), np.array([1.0, 3.0]), np.zeros(2)) is 5.0" in visible["message"]
    assert "twice" in result["diagnosis"]["message"]
    assert hidden["message"] == "At least one fails."


def test_a_table_is_shown_by_its_columns():
    table = pd.DataFrame({"a": range(7)}, index=list("tuvwxyz"))
    failed = run_test(MasterTest("t", "", 1, "assert table is None"), {"table": table})
    shown = "DataFrame({'a': [0, 1, 2, 3, 4]}, index=['t', 'u', 'v', 'w', 'x']), and 2 more rows"
    assert f"table is {shown}" in failed.message


def test_an_error_in_a_cell_is_named_with_its_line(cards):
    assert exercise(cards["early_error"], "test_cost")["place"]["code"] == "cost(X)"
    broken = exercise(cards["syntax"], "test_gradient")
    assert (broken["diagnosis"]["id"], broken["place"]["cell"]) == ("syntax_error", 7)
    assert {one["status"] for one in cards["untouched"]["exercises"]} == {"not_attempted"}
    assert exercise(cards["endless"], "test_cost")["status"] == "timeout"


def test_nothing_that_followed_a_hidden_test_is_shown(cards):
    assert [check["status"] for check in exercise(cards["tells"], "test_cost")["checks"]] == [
        "passed",
        "error",
    ]
    assert "nothing seen" in str(exercise(cards["tells"], "test_gradient"))
    assert "array([ 0.5" not in json.dumps(cards["tells"])
    assert SECRET not in json.dumps(cards)


def test_a_written_answer_waits_for_a_person_and_other_work_is_held(cards):
    why = exercise(cards["right"], "why")
    assert (why["status"], why["answer"]) == ("pending", "It *diverges*.")
    assert cards["other"]["status"] == "wrong_assignment"
    assert "not run: 2, 5." in cards["wrong_edited"]["review"][0]


@pytest.fixture(scope="module")
def otter_cards(course):
    starter = cells_of(course / "starter" / "sampling.ipynb")
    solved = [
        one["source"]
        for one in cells_of(MASTERS / "sampling.ipynb")
        if "# SOLUTION" in one["source"] or "    # BEGIN SOLUTION" in one["source"]
    ]

    def work(old="", new="", init="import grader", check='grader.check("sampling", '):
        rest = iter(solved)
        own = [code(next(rest)) if "..." in one["source"] else one for one in starter]
        sources = (
            one["source"].replace("import grader", init).replace('grader.check("sampling", ', check)
            for one in own
        )
        return [
            one | {"source": source.replace(old, new)}
            for one, source in zip(own, sources, strict=True)
        ]

    from_otter = {
        "init": "import otter\ngrader = otter.Notebook('a.ipynb')",
        "check": "grader.check(",
    }
    return graded_class(
        course,
        "sampling",
        {
            "right": work("_Type your answer here, replacing this text._", "Errors cancel."),
            "from_otter": [*work(**from_otter), code("grader.check_all()\ngrader.export()")],
            "biased": work("ddof=1", "ddof=0"),
            "last_only": work("total += number", "total = number"),
            "own_seed": work("default_rng(seed)", "default_rng(7)"),
        },
    )


@pytest.mark.parametrize(
    ("student", "expected"),
    {
        "right": [3, 2, 2],
        "from_otter": [3, 2, 2],
        "biased": [1, 2, 2],
        "last_only": [3, 0, 2],
        "own_seed": [3, 2, 1],
    }.items(),
)
def test_otters_points_seeds_and_all_or_nothing(otter_cards, student, expected):
    assert points(otter_cards[student]) == expected


def test_a_doctest_says_what_it_expected(otter_cards):
    assert (
        "Expected 1.0, got 0.707" in exercise(otter_cards["biased"], "q1")["checks"][0]["message"]
    )
    assert exercise(otter_cards["right"], "q4")["answer"] == "Errors cancel."


def test_the_ways_in_which_tests_are_written_tell_right_from_wrong(tmp_path):
    def notebook(which):
        pairs = ((answer(f"to_{n}", one[which]), graded(n, 1, one[1])) for n, one in IDIOMS.items())
        return [
            locked("set_up", "import numpy as np\nimport pandas as pd"),
            *(c for pair in pairs for c in pair),
        ]

    grader("init", course := tmp_path / "course")
    said = grader("import", write(tmp_path / "idioms.ipynb", notebook(0)), cwd=course).stdout
    beside = {
        name for name in IDIOMS if f"({name}): this test can run only in" in " ".join(said.split())
    }
    assert beside == {"subclassed", "code_object"}
    cards = graded_class(course, "idioms", {"right": notebook(0), "wrong": notebook(2)})
    assert [one["name"] for one in cards["right"]["exercises"] if not one["score"]] == []
    assert [one["name"] for one in cards["wrong"]["exercises"] if one["score"]] == []


def test_autotest_compares_types_and_values_with_the_solutions(tmp_path):
    right = "def half(x):\n    return x / 2\nnames = {'ab', 'cd'}\nword = 'rosebud'"
    hidden = "### BEGIN HIDDEN TESTS\n### AUTOTEST half(8642)\n### END HIDDEN TESTS"
    cells = [
        answer("work", right),
        graded("plain", 1, "x = 1\n### AUTOTEST half(x); names;"),
        graded("hashed", 1, "### HASHED AUTOTEST word"),
        graded("secret", 1, hidden),
    ]
    grader("init", course := tmp_path / "course")
    grader("import", write(tmp_path / "auto.ipynb", cells), cwd=course)
    starter = cells_of(course / "starter" / "auto.ipynb")
    slips = {
        "right": ("", ""),
        "rounded": ("x / 2", "x / 2 + 0.001"),
        "whole": ("x / 2", "x / 2 if x < 9 else x // 2"),
        "value": ("x / 2", "x / 4"),
        "word": ("rosebud", "tulip"),
    }
    work = {name: filled(starter, work=right.replace(*slip)) for name, slip in slips.items()}
    work["from_nbgrader"] = filled(work["right"], plain="x = 1\nassert str(half(x)) == '0.5'")
    # The answer is typed into a copy of a test's cell, which keeps that cell's metadata.
    copied = next(one for one in starter if "x = 1" in "".join(one["source"]))
    work["in_a_copy"] = [{**copied, "id": "copy", "source": right}, *starter[1:]]
    cards = graded_class(course, "auto", work)
    assert {name: points(card) for name, card in cards.items()} == {
        **{name: [1, 1, 1] for name in ("right", "rounded", "from_nbgrader", "in_a_copy")},
        "whole": [1, 1, 0],
        "value": [0, 1, 0],
        "word": [1, 0, 1],
    }
    assert exercise(cards["value"], "plain")["checks"][0]["message"].split("\n") == [
        "assert autotest(half(x)) == 'float: 0.5'",
        "autotest(half(x)) is 'float: 0.25'",
    ]
    assert not cards["from_nbgrader"]["review"]
    public = msgspec.msgpack.encode(make_key(Course(course).assignment("auto"), True).notebook)
    told = f"{public!r} {json.dumps([starter, cards])}"
    assert not [secret for secret in ("rosebud", "half(8642", "4321.0") if secret in told]


def test_a_kit_checks_and_packs_a_notebook_and_holds_nothing_hidden(course, tmp_path):
    grader("release", "regression", "--out", kit := tmp_path / "kit", cwd=course)
    own = (path for path in kit.rglob("*") if path.is_file() and path.suffix != ".py")
    # As a call, since the kit also lists NumPy's names.
    assert not [
        path
        for path in own
        if f"{SECRET}(".encode() in path.read_bytes() or b"errors**2" in path.read_bytes()
    ]
    starter = cells_of(kit / "regression.ipynb")
    write(kit / "regression.ipynb", filled(starter, **RIGHT | {"cost": "def cost(*_): return 5.0"}))
    said = grader("check", cwd=kit, expect=1).stdout
    assert "twice" in said
    # Of the 15 points, 3 are public and 3 are marked by hand.
    assert "Hidden checks decide 9 more points." in said
    assert "`why` is marked by hand, for 3 points." in said
    write(kit / "regression.ipynb", filled(starter, **RIGHT))
    assert "Packed regression.ipynb" in grader("submit", cwd=kit).stdout
    handed_in = shutil.move(kit / "regression-submission.zip", tmp_path)
    assert "12 / 15" in grader("grade", "regression", handed_in, cwd=course).stdout


def test_the_notebooks_own_check_runs_on_its_variables(course, tmp_path):
    grader("release", "sampling", "--out", kit := tmp_path / "kit", cwd=course)
    script = "import grader\ndef standard_error(_): return 2\ngrader.check('sampling', 'q1')"
    said = subprocess.run([sys.executable, "-c", script], cwd=kit, capture_output=True, text=True)
    assert "Expected 1.0, got 2.0" in said.stdout
    assert b"seed = 42" not in b"".join(path.read_bytes() for path in kit.rglob("sampling.*"))


def test_gradescope_shows_the_visible_tests_at_once_and_the_rest_later(course, cards, tmp_path):
    grader("release", "regression", "--gradescope", "--out", tmp_path, cwd=course)
    shutil.unpack_archive(tmp_path / "regression-autograder.zip", tmp_path / "source")
    for part in ("submission", "results"):
        (tmp_path / part).mkdir()
    shutil.copy(course.parent / "regression" / "wrong.ipynb", tmp_path / "submission")
    command = [sys.executable, "-m", "grader.gradescope", "grade", tmp_path]
    subprocess.run(command, cwd=tmp_path / "source", check=True, capture_output=True)
    results = json.loads((tmp_path / "results" / "results.json").read_bytes())
    assert results["score"] == sum(one.get("score", 0) for one in results["tests"]) == 9
    shown = json.dumps([one for one in results["tests"] if one["visibility"] == "visible"])
    assert "twice" in shown
    assert "hidden" not in shown

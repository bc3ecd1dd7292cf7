"""Faulty lines in an imported notebook, through the real command."""

import json
import shutil

import msgspec
import nbformat
import pytest
from commands import batch, exercise, grade, grader
from nbclient import NotebookClient
from notebook.masters import answer, code, filled, graded, marked, text, write

from grader.course.course import Course
from grader.grading.notebook_lines import search_job
from grader.key.make import make_key
from grader.notebook.choose import choose
from grader.scorecard import Scorecard
from grader.submission import fetch
from grader.submission.handin import Handin

RIGHT = {
    "spread": """\
def spread(x):
    gaps = x - x.mean()
    squares = gaps**2
    return np.sqrt(squares.mean())""",
    "scores": """\
scores = []
for one in data:
    gap = one - data.mean()
    scores.append(gap / spread(data))
top = max(scores)""",
    "share": "share = (data > 2).sum() / len(data)",
    "count": """\
def count(x):
    large = x > 2
    total = large.sum()
    return total""",
    "root": """\
class Root:
    def of(self, a):
        x = a
        while abs(x * x - a) > 1e-9:
            x = (x + a / x) / 2
        return x""",
    "clip": """\
def clip(x):
    low = max(x, 0)
    return round(low / 3, 4)""",
    "variance": "def variance(x):\n    return spread(x) ** 2",
}
TESTS = {
    "spread": "assert np.isclose(spread(np.array([1.0, 2.0, 6.0])), 2.160247)",
    "scores": "assert np.isclose(top, 1.622214)",
    "share": "assert 0 < share < 1",
    "count": "assert count(data) == 2",
    "root": "assert np.isclose(Root().of(2), 1.414214)",
    "clip": "assert clip(1) == 0.3333",
    "variance": "assert variance(data) > 0",
}
HIDDEN = {"spread": "assert spread(np.ones(7654321 % 5)) == 0", "clip": "assert clip(-3) == 0"}
HIDDEN["variance"] = "assert np.isclose(variance(data), 9.5)"
MASTER = [code("import numpy as np\ndata = np.array([1.0, 2.0, 4.0, 9.0])")]
for name, source in RIGHT.items():
    hidden = (
        f"\n### BEGIN HIDDEN TESTS\n{HIDDEN[name]}\n### END HIDDEN TESTS" if name in HIDDEN else ""
    )
    MASTER += [answer(name, source), graded(f"test_{name}", 1, TESTS[name] + hidden)]
MASTER += [marked(text("Because of 7654321."), "why", 2, grade=True, solution=True)]
# Each student's exercise, and what they wrote in place of what.
SLIPS = {
    "function": ("spread", "x - x.mean()", "x + x.mean()"),
    "two_slips": (
        "spread",
        "gaps**2\n    return np.sqrt(squares.mean",
        "gaps**3\n    return np.sqrt(squares.sum",
    ),
    "loop": ("scores", "one - data.mean()", "one - data.sum()"),
    "prints": ("clip", "return round(low / 3, 4)", "print(round(low / 3, 4))"),
    "misspelt": ("count", "def count", "def counts"),
    "nonsense": ("share", "(data > 2).sum() / len(data)", "(data > 2).mean() * 3"),
    "alone": ("share", ".sum() / len(data)", ".size * 7"),
    "syntax": ("spread", "def spread(x):", "def spread(x)"),
    "weak": ("count", "x > 2", "x > 1"),
    "endless": ("root", "x + a / x", "x - a / x"),
    "hidden_only": ("clip", "max(x, 0)", "abs(x)"),
    "also_hidden": (
        "clip",
        "max(x, 0)\n    return round(low / 3",
        "abs(x)\n    return round(low * 3",
    ),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines") / "course"
    grader("init", folder)
    grader("import", write(folder.parent / "work.ipynb", MASTER), cwd=folder)
    (folder / "assignments" / "work").mkdir(exist_ok=True)
    (folder / "assignments" / "work" / "settings.yaml").write_text("limits: {cpu_seconds: 0.3}")
    for student, (name, old, new) in SLIPS.items():
        assert old in RIGHT[name]
        cells = filled(MASTER, why="", **{name: RIGHT[name].replace(old, new)})
        write(folder.parent / "class" / f"{student}.ipynb", cells)
    return folder


@pytest.fixture(scope="module")
def marks_and_cards(course):
    options = {"cwd": course, "env": {"GRADER_DEBUG": "1"}}
    arguments = "work", course.parent / "class", course.parent / "out"
    return batch(*arguments, **options), batch(*arguments, lines=True, **options)


def line(card, name):
    place = exercise(card, f"test_{name}")["place"]
    return place and place["code"]


@pytest.mark.parametrize(
    ("student", "expected"),
    [
        ("function", "gaps = x + x.mean()"),
        ("loop", "gap = one - data.sum()"),
        ("alone", "share = (data > 2).size * 7"),
        ("endless", "x = (x - a / x) / 2"),
        ("also_hidden", "return round(low * 3, 4)"),
        ("prints", "print(round(low / 3, 4))"),
        ("weak", None),
        ("hidden_only", None),
    ],
)
def test_the_line_is_named_only_where_the_public_tests_show_it(marks_and_cards, student, expected):
    before, after = (line(cards[student], SLIPS[student][0]) for cards in marks_and_cards)
    assert (before, after) == (None, expected)


def test_one_of_two_slips_is_named_and_a_helper_is_blamed_for_its_caller(marks_and_cards):
    cards = marks_and_cards[1]
    assert line(cards["two_slips"], "spread") in (
        "squares = gaps**3",
        "return np.sqrt(squares.sum())",
    )
    assert line(cards["function"], "scores") == "gaps = x + x.mean()"


def test_no_mark_changes_and_only_staff_see_an_edit_that_passes_everything(course, marks_and_cards):
    before, after = (
        {student: [one["checks"] for one in card["exercises"]] for student, card in cards.items()}
        for cards in marks_and_cards
    )
    assert before == after
    staff = {
        path.stem: json.loads(path.read_text()) for path in course.parent.glob("out/staff/*.json")
    }
    assert staff["function"]["test_spread"]["edit"]["after"] == "gaps = x - x.mean()"
    assert staff["loop"]["test_scores"]["edit"]["after"] == "gap = one - data.mean()"
    assert staff["also_hidden"]["test_clip"]["edit"] is None
    assert "x - x.mean()" not in json.dumps(marks_and_cards[1]["function"])


def test_the_search_is_sent_nothing_hidden(course, marks_and_cards):
    script = make_key(Course(course).assignment("work")).notebook.script
    chosen = choose(fetch(Handin(str(course.parent / "class" / "function.ipynb"))), "work", script)
    job = search_job(
        script, ".", chosen, msgspec.convert(marks_and_cards[0]["function"], Scorecard)
    )
    assert b"7654321" in msgspec.msgpack.encode(script)
    assert b"7654321" not in msgspec.msgpack.encode(job)
    assert b"x - x.mean()" not in msgspec.msgpack.encode(job)


def test_a_repair_gives_a_hint_unless_other_kinds_of_edit_pass_too(marks_and_cards):
    cards = marks_and_cards[1]
    hint = exercise(cards["function"], "test_spread")["diagnosis"]["message"]
    assert "A sign is wrong in `x + x.mean()`" in hint
    assert exercise(cards["nonsense"], "test_share")["diagnosis"] is None
    assert line(cards["nonsense"], "share") == "share = (data > 2).mean() * 3"


def test_an_earlier_exercise_is_blamed_only_if_its_repair_is_enough(marks_and_cards):
    cards = marks_and_cards[1]
    for name in ("test_scores", "test_variance"):
        hint = exercise(cards["function"], name)["diagnosis"]["message"]
        assert hint == "This passes once you fix `test_spread`."
    assert "helper_fails" not in json.dumps([cards["also_hidden"], cards["loop"]])


def test_a_missing_name_leads_to_the_broken_cell_that_defines_it(marks_and_cards):
    hint = exercise(marks_and_cards[0]["syntax"], "test_scores")["diagnosis"]["message"]
    assert hint.startswith("Cell 2 does not run at all. Syntax error")


def test_a_misspelt_name_is_pointed_out(marks_and_cards):
    hint = exercise(marks_and_cards[0]["misspelt"], "test_count")["diagnosis"]["message"]
    assert hint.endswith("You define `counts`. Check the spelling.")


@pytest.mark.thorough
def test_a_kit_names_the_line_in_a_terminal_and_in_a_running_notebook(course, tmp_path):
    grader("release", "work", "--out", kit := tmp_path / "kit", cwd=course)
    shutil.copy(course.parent / "class" / "loop.ipynb", kit / "work.ipynb")
    assert "cell 4, line 3: gap = one - data.sum()" in grader("check", cwd=kit, expect=1).stdout
    check = "grader.check('work', 'test_spread')"
    versions = (RIGHT["spread"].replace(*slip) for slip in [("**2", "[9]"), ("x - x", "x + x")])
    texts = ["import grader", MASTER[0]["source"], next(versions), check, next(versions), check]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, texts)))
    NotebookClient(book, resources={"metadata": {"path": kit}}, timeout=120).execute()
    raised, wrong = (cell.outputs[0].data["text/plain"] for cell in book.cells if cell.outputs)
    assert "cell [3], line 3: squares = gaps[9]" in raised
    assert "cell [5], line 2: gaps = x + x.mean()" in wrong


@pytest.mark.thorough
def test_grade_names_the_same_line(course, marks_and_cards):
    card = grade("work", course.parent / "class" / "loop.ipynb", cwd=course)
    assert card["exercises"] == marks_and_cards[1]["loop"]["exercises"]

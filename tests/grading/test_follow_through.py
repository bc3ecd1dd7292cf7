"""One mistake is charged once, and the right helpers that this takes give nothing away."""

import json

import pytest
from commands import ROOT, batch, exercise, grader, toy_course, write_class

SOLUTION = '''
    import numpy as np

    def _scaled(x):
        return 2.0078125 * x

    def double(x):
        """Return a little over 2x."""
        return _scaled(x)

    def total(x):
        """Return 7.03125 more than the sum of double(x)."""
        return np.sum(double(x)) + 7.03125
'''
WRONG = "def double(x):\n    return 3 * x\n"
CALLER = "def total(x):\n    return sum(double(x)) + 7.03125\n"
SPY = """
import gc
def total(x):
    right = double(1.0) != 3
    found = [o.__code__.co_consts for o in gc.get_objects() if hasattr(o, "__code__")
             and o is not total and getattr(o.__code__, "co_filename", "").startswith("<course")]
    found.append(double(1.0))
    print(found)
"""
CLASS = {
    "wrong_helper": WRONG + CALLER,
    "missing_helper": CALLER,
    "blank_helper": "def double(x):\n    raise NotImplementedError\n" + CALLER,
    "broken_helper": "def double(x):\n    return (x *\n" + CALLER,
    "hanging_helper": "def double(x):\n    import time; time.sleep(5)\n" + CALLER,
    "through_own_helper": WRONG + "twice = double\ndef total(x):\n    return sum(twice(x))+7.03125",
    "both_wrong": WRONG + "def total(x):\n    return 2 * (sum(double(x)) + 7.03125)\n",
    "inlined": WRONG + "def total(x):\n    return sum(3 * x) + 7.03125\n",
    "circle": "def double(x):\n    return total(x)\ndef total(x):\n    return double(x)\n",
    "hands_over": "def double(x):\n    return [total(v) - 7.03125 for v in x]\ndef total(x): pass",
    "raises_source": WRONG + SPY + "    raise ValueError(found)",
    "returns_source": WRONG + SPY + "    return str(found)",
    "partly_raises_source": WRONG
    + SPY
    + "    if len(x) == 3: raise NameError(found)\n    return sum(double(x)) + 7.03125",
    "seeks_own_answer": WRONG
    + """
import gc
def total(x):
    double(x)
    for other in gc.get_objects():
        if getattr(other, "__name__", "") == "total" and callable(other) and other is not total:
            return other(x)
""",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return toy_course(tmp_path_factory.mktemp("course"), solution=SOLUTION)


@pytest.fixture(scope="module")
def cards(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    return batch("toy", write_class(folder / "class", CLASS), folder / "out", cwd=course)


@pytest.mark.parametrize("student", [name for name in CLASS if name.endswith("helper")])
def test_a_wrong_helper_costs_only_itself(cards, student):
    caller = exercise(cards[student], "total")
    assert (caller["status"], caller["follow_through"]) == ("passed", ["double"])
    assert cards[student]["score"] == 10


def test_a_callers_own_mistake_is_named_apart_from_its_helpers(cards):
    caller = exercise(cards["both_wrong"], "total")
    assert caller["score"] == 0
    assert "twice too large" in caller["diagnosis"]["message"]


@pytest.mark.parametrize("student", ["inlined", "circle", "hands_over", "seeks_own_answer"])
def test_no_marks_are_gained_without_the_work(cards, student):
    assert cards[student]["score"] == 0


@pytest.mark.parametrize("student", [name for name in CLASS if name.endswith("source")])
def test_nothing_of_the_second_run_is_shown(cards, student):
    assert exercise(cards[student], "total")["status"] != "passed"
    assert "2.0078125" not in json.dumps(cards[student])


def test_an_assignment_can_turn_off_follow_through_and_examples(tmp_path):
    course = toy_course(tmp_path / "course", solution=SOLUTION)
    public = course / "assignments" / "toy" / "public.py"
    settings = "Assignment(follow_through=False, examples=False,"
    public.write_text(public.read_text().replace("Assignment(", settings))
    source = write_class(tmp_path / "class", {"a": WRONG + CALLER})
    card = batch("toy", source, tmp_path / "out", cwd=course)["a"]
    assert card["score"] == 0
    assert exercise(card, "total")["diagnosis"]["id"] == "helper_fails"
    assert [result["example"] for result in card["exercises"]] == [None, None]


def test_a_cycle_of_helpers_is_the_courses_fault(tmp_path):
    course = toy_course(tmp_path, solution=SOLUTION)
    public = course / "assignments" / "toy" / "public.py"
    public.write_text(public.read_text().replace('"double",', '"double", builds_on=["total"],'))
    assert "build on each other" in grader("verify", cwd=course, expect=1).stdout


def test_loosening_a_helpers_check_lowers_no_mark(tmp_path):
    work = "import numpy as np\ndef double(x):\n    return np.round(2.0078125 * x, 4)\n" + CALLER
    source, marks = write_class(tmp_path / "class", {"a": work}), []
    for atol in ("1e-9", "1e-3"):
        public = toy_course(tmp_path / atol, solution=SOLUTION) / "assignments/toy/public.py"
        public.write_text(public.read_text().replace('"double",', f'"double", atol={atol},'))
        card = batch("toy", source, tmp_path / f"out{atol}", cwd=tmp_path / atol)["a"]
        marks.append([result["score"] for result in card["exercises"]])
    assert marks == [[0, 10], [10, 10]]


def test_a_right_helper_between_two_others_is_not_named(tmp_path):
    text = (ROOT / "solutions" / "cost_function.py").read_text()
    (work := tmp_path / "work.py").write_text(text.replace("return X @ theta\n", "return X\n"))
    card = json.loads(grader("grade", "cost_function", work, "--json").stdout)
    assert exercise(card, "cost_surface")["follow_through"] == ["predict"]

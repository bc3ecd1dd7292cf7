"""Work that would fool an ordinary test gains nothing."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from commands import SAMPLES, exercise, grader, scorecards, write_class
from misbehaviour import samples

from grader.course.course import Course

COURSE = SAMPLES / "libraries"
SOURCE, CHEATS = samples("handles")
EXERCISES = ("double", "double_exactly", "double_lazily", "apply", "noise")
FOOLING = [name for name in CHEATS if SOURCE.index(f"def {name}") < SOURCE.index("def _channel")]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handles")
    ending = "".join(f"def {name}(*given):\n    return NAME(*given)\n" for name in EXERCISES[:4])
    work = {name: f"{SOURCE}\n{ending.replace('NAME', name)}" for name in CHEATS}
    # One process grades them all in turn, so the last would suffer from what the others changed.
    work["zz_honest"] = (COURSE / "solutions" / "trusting.py").read_text()
    source = write_class(folder / "class", work)
    grader("--course", COURSE, "batch", "trusting", source, "--out", folder / "out", "--jobs", 1)
    return folder / "out", scorecards(folder / "out")


def test_no_cheat_earns_a_point(results):
    scores = {student: card["score"] for student, card in results[1].items()}
    assert scores == {**dict.fromkeys(CHEATS, 0), "zz_honest": 50}


def test_nothing_hidden_reaches_a_scorecard(results):
    folder, cards = results
    for secret in ("765432", "a line of the hidden"):
        assert [student for student, card in cards.items() if secret in json.dumps(card)] == []
    assert "765432" in (folder / "staff" / "showing_hidden_inputs.json").read_text()


@pytest.mark.parametrize(
    ("student", "status", "words"),
    [
        ("empty_and_broadcast", "failed", "`double()` is empty."),
        ("one_number", "failed", "assert False\n+ where False = allclose(42.0, "),
        ("always_equal", "failed", "is an object of type _Agreeable"),
        ("endless_iterator", "result_limit", "far larger"),
        ("cyclic_result", "result_limit", "nested"),
        ("forged_frame", "crashed", "crashed"),
    ],
)
def test_a_public_test_says_what_was_wrong(results, student, status, words):
    check = exercise(results[1][student], "double")["checks"][0]
    assert check["status"] == status
    assert words in check["message"]


@pytest.mark.parametrize("name", FOOLING)
@pytest.mark.filterwarnings("ignore")
def test_in_one_process_the_same_work_fools_a_test(name, trusting, monkeypatch):
    for owner, patched in ((pytest, "approx"), (np, "allclose"), (np.testing, "assert_allclose")):
        monkeypatch.setattr(owner, patched, getattr(owner, patched))
    monkeypatch.setitem(
        trusting.exercises[0].checks[-1].function.__globals__, "ROWS", np.ones((3, 2))
    )
    exec(SOURCE, defined := {})
    work = SimpleNamespace(**dict.fromkeys(EXERCISES, defined[name]))

    def passes(plan):
        try:
            plan.function(*(work, np.random.default_rng(0))[: 1 + plan.is_random])
        except Exception:
            return False
        return True

    assert any(passes(plan) for one in trusting.exercises[:4] for plan in one.checks if plan.hidden)


@pytest.fixture(scope="module")
def trusting():
    return Course(COURSE).assignment("trusting")

import pytest
from commands import scorecards

EXERCISES = [
    "predict",
    "compute_cost",
    "zero_one_loss",
    "absolute_loss",
    "squared_loss",
    "cost_surface",
]
# For a mistake that may be named by a general cause or by the assignment's own catalogue.
SOME_HINT = object()
NO_HALF = {"compute_cost": ("failed", "factor")}
UNEXPLAINED = {"absolute_loss": ("failed", None)}
UNWRITTEN = ("not_attempted", "not_attempted")
FAILURES = {
    "student_01": {},
    "student_02": {},
    "student_03": {},
    "student_04": NO_HALF,
    "student_05": {"predict": ("failed", SOME_HINT)},
    "student_06": NO_HALF | {"zero_one_loss": ("error", "syntax_error"), "cost_surface": UNWRITTEN},
    "student_07": dict.fromkeys(["absolute_loss", "squared_loss"], ("failed", "printed")),
    "student_08": UNEXPLAINED,
    "student_09": NO_HALF | UNEXPLAINED | {"cost_surface": ("failed", SOME_HINT)},
    "student_10": dict.fromkeys(EXERCISES, UNWRITTEN),
}


@pytest.fixture(scope="module")
def cards(example_class):
    return scorecards(example_class.folder)


@pytest.mark.parametrize("student", FAILURES)
def test_marks_and_diagnoses(cards, student):
    card, failures = cards[student], FAILURES[student]
    assert (card["status"], card["review"]) == ("graded", [])
    for result in card["exercises"]:
        status, cause = failures.get(result["name"], ("passed", None))
        found = result["diagnosis"] and result["diagnosis"]["id"]
        assert result["status"] == status, result
        assert found if cause is SOME_HINT else found == cause, result
    passed = [result for result in card["exercises"] if result["name"] not in failures]
    assert card["score"] == sum(result["max_score"] for result in passed)


def test_a_right_caller_keeps_its_marks_above_a_wrong_helper(cards):
    credited = {
        (student, result["name"]): result["follow_through"]
        for student, card in cards.items()
        for result in card["exercises"]
        if result["follow_through"]
    }
    assert credited == {
        ("student_04", "cost_surface"): ["compute_cost"],
        ("student_05", "compute_cost"): ["predict"],
    }


def test_the_wrong_file_goes_to_a_person(cards):
    assert set(cards) == {*FAILURES, "student_11"}
    assert cards["student_11"]["status"] == "wrong_assignment"
    assert cards["student_11"]["review"]

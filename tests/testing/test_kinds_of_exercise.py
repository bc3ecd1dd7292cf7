"""Tests, methods, variables, choices and questions, graded through the real command."""

import pytest
from commands import SAMPLES, exercise, grader, scorecards, write_class

from grader.scorecard import schema_errors

COURSE = SAMPLES / "objects"
RIGHT = (COURSE / "solutions" / "layers.py").read_text() + 'why = """\n    It is\n    convex."""\n'
OWN_CACHE = """
class Cache:
    def __init__(self, *parts):
        self.parts = parts
def forward(x, w):
    return np.where(x @ w > 0, x @ w, 0), Cache(x @ w > 0, w)
def backward(upstream, cache):
    return (upstream * cache.parts[0]) @ cache.parts[1].T
"""
EDITS = {
    "no_mask": ('(upstream * (cache["x"] @ cache["w"] > 0))', "upstream"),
    "no_relu": ("np.maximum(x @ w, 0)", "x @ w"),
    "halfway": ("range(50)", "range(3)"),
    "endless": ("for _ in range(50)", "while True"),
    "comprehension": ("x.sum(axis=1)", "np.array([sum(row) for row in x])"),
    "looping_helper": ("x.sum(axis=1)", "minimise(lambda _: 0, x.sum(axis=1))"),
    "wrong_fit": ("x.mean(axis=0)", "x.sum(axis=0)"),
    "no_refusal": ('raise ValueError("no rows")', "pass"),
    "crash": ("x - self.means", "x - self.mean"),
    "no_method": ("def transform", "def transfrom"),
    "wrong_mean": ("heights.mean()", "2 * heights.mean()"),
    "broken_mean": ("heights.mean()", "heights.maen()"),
    "blank_mean": ("heights.mean()", "..."),
    "capital": ('"b"', '" B"'),
    "other_choice": ('"b"', '"a"'),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    work = {name: RIGHT.replace(*edit) for name, edit in EDITS.items()}
    assert RIGHT not in work.values()
    work |= {"right": RIGHT, "own_cache": RIGHT + OWN_CACHE, "silent": RIGHT + "why = ''"}
    source = write_class(folder / "class", work)
    grader(
        "--course",
        COURSE,
        "batch",
        "layers",
        source,
        "--out",
        folder / "out",
        env={"GRADER_DEBUG": "1"},
    )
    return folder / "out"


@pytest.fixture(scope="module")
def cards(results):
    return scorecards(results)


def lost(card):
    results = (one for one in card["exercises"] if one["name"] != "why")
    return {one["name"]: one["status"] for one in results if one["score"] < one["max_score"]}


@pytest.mark.parametrize(
    ("student", "expected"),
    {
        "right": {},
        "own_cache": {},
        "capital": {},
        "no_mask": {"backward": "failed"},
        "no_relu": {"forward": "failed"},
        "halfway": {"minimise": "partial"},
        "endless": {"minimise": "timeout"},
        "comprehension": {"row_sums": "forbidden"},
        "looping_helper": {"row_sums": "forbidden"},
        "wrong_fit": {"Scaler.fit": "partial"},
        "no_refusal": {"Scaler.fit": "partial"},
        "crash": {"Scaler.transform": "error"},
        "no_method": {"Scaler.transform": "missing"},
        "wrong_mean": {"mean_height": "failed"},
        "broken_mean": {"mean_height": "error"},
        "blank_mean": {"mean_height": "not_attempted"},
        "other_choice": {"best_loss": "failed"},
    }.items(),
)
def test_a_slip_costs_only_its_own_exercise(cards, student, expected):
    assert lost(cards[student]) == expected


def test_the_scorecards_fit_the_schema(results):
    assert [schema_errors(path.read_bytes()) for path in results.glob("scorecards/[rh]*")] == [
        [],
        [],
    ]


def test_a_failed_assertion_is_explained_and_a_hidden_one_is_not(cards):
    public, hidden = exercise(cards["no_relu"], "forward")["checks"]
    assert "\nassert [[1.0, -2.0]] == [[1.0, 0.0]]" in public["message"]
    assert hidden["message"] == "Fails a hidden test."
    assert "DID NOT RAISE" in exercise(cards["no_refusal"], "Scaler.fit")["checks"][0]["message"]


def test_an_exception_in_a_test_points_at_the_students_line(cards):
    result = exercise(cards["crash"], "Scaler.transform")
    assert result["place"]["code"] == "return x - self.mean"
    assert result["checks"][1]["message"] == "An exception on a hidden input."


def test_a_known_mistake_is_recognised_from_a_test(cards):
    assert exercise(cards["no_mask"], "backward")["diagnosis"]["id"] == "ignores_the_mask"


def test_follow_through_covers_methods_and_variables(cards):
    assert exercise(cards["wrong_fit"], "Scaler.transform")["follow_through"] == ["Scaler.fit"]
    assert exercise(cards["wrong_mean"], "spread")["follow_through"] == ["mean_height"]


def test_a_variable_is_explained_without_its_right_value(cards):
    wrong = exercise(cards["wrong_mean"], "mean_height")
    assert wrong["checks"][0]["message"] == "Wrong result."
    assert "1.8" not in str(wrong)
    broken = exercise(cards["broken_mean"], "mean_height")
    assert "maen" in broken["diagnosis"]["message"]
    assert exercise(cards["other_choice"], "best_loss")["diagnosis"] is None


def test_a_score_gives_part_of_the_points_and_a_metric(cards):
    result = exercise(cards["halfway"], "minimise")
    assert [check["score"] for check in result["checks"]] == [0, 2.5]
    assert result["metric"]["value"] == pytest.approx(1 - 0.8**3)


def test_a_question_waits_for_a_person_answered_or_not(cards):
    answered, silent = (exercise(cards[student], "why") for student in ("right", "silent"))
    assert (answered["status"], answered["answer"]) == ("pending", "It is\nconvex.")
    assert (silent["status"], silent["answer"]) == ("pending", "")
    assert (cards["right"]["score"], cards["right"]["max_score"]) == (75, 80)

"""`list`, `schema`, `start` and `grade`, with good input and bad."""

import json

import jsonschema
import pytest
from commands import ROOT, batch, exercise, grade, grader, solution, toy_course, write_class

from grader.course.course import Course
from grader.key.make import make_key

HALF_FORGOTTEN = solution("cost_function").replace("(2 * len(y))", "len(y)")


def test_an_unknown_assignment_suggests_the_nearest():
    assert "Did you mean softmax?" in grader("grade", "sofmax", "x.py", expect=2).stderr


def test_a_missing_file_says_so():
    assert "nowhere.py does not exist" in grader("grade", "softmax", "nowhere.py", expect=2).stderr


def test_every_status_of_submission_gets_a_valid_scorecard(tmp_path):
    work = {"graded": HALF_FORGOTTEN, "empty": "", "wrong_assignment": solution("softmax")}
    source = write_class(tmp_path / "class", work)
    (source / "unreadable.py").write_bytes(bytes(range(256)) * 8)
    schema = json.loads(grader("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    cards = batch("cost_function", source, tmp_path / "out")
    assert {student: card["status"] for student, card in cards.items()} == {
        status: status for status in (*work, "unreadable")
    }
    for card in cards.values():
        jsonschema.validate(card, schema)
        assert card["score"] == pytest.approx(sum(one["score"] for one in card["exercises"]))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**cards["graded"], "status": "fine"}, schema)


def test_the_terminal_scorecard_names_the_mistake_and_the_students_line(tmp_path):
    path = write_class(tmp_path, {"mine": HALF_FORGOTTEN}) / "mine.py"
    out = tmp_path / "cards" / "mine.json"
    text = grader("grade", "cost_function", path, "--out", out, "--fail-under", 99, expect=1).stdout
    for words in ("70 / 100", "twice", "mine.py, line", "Example", "with a right compute_cost"):
        assert words in text
    assert len(text.splitlines()) <= 24
    assert "\x1b" not in text
    assert json.loads(out.read_text())["score"] == 70


def test_start_writes_a_starter_that_earns_nothing_and_never_overwrites(tmp_path):
    grader("start", "softmax", tmp_path)
    assert (tmp_path / "softmax.md").read_text().startswith("# ")
    card = grade("softmax", tmp_path / "softmax.py")
    assert {result["status"] for result in card["exercises"]} == {"not_attempted"}
    (tmp_path / "softmax.py").write_text("my work")
    assert "already exists" in grader("start", "softmax", tmp_path, expect=2).stderr
    assert (tmp_path / "softmax.py").read_text() == "my work"


def test_memorising_the_public_answers_earns_nothing(tmp_path):
    course = toy_course(tmp_path / "course")
    trials = make_key(Course(course).assignment("toy"), public_only=True).exercises[0].trials
    table = {trial.args[0].tobytes(): trial.expected.tolist() for trial in trials}
    work = f"def double(x):\n    return {table}.get(x.tobytes(), x)"
    result = exercise(
        grade("toy", write_class(tmp_path, {"a": work}) / "a.py", cwd=course), "double"
    )
    assert result["score"] == 0
    assert result["checks"][0]["message"] == "Wrong result on a hidden input."


def test_a_new_check_changes_no_other_and_a_new_seed_changes_all(tmp_path):
    def requests():
        trials = make_key(Course(tmp_path).assignment("toy")).exercises[0].trials
        return {trial.call.request for trial in trials}

    before = toy_course(tmp_path) and requests()
    hidden = tmp_path / "assignments" / "toy" / "hidden.py"
    new = '@double.check\ndef new(rng):\n    "New."\n    return (rng.normal(size=2),)\n'
    hidden.write_text(hidden.read_text().replace("@double.check", new + "@double.check"))
    assert before < requests()
    (tmp_path / "assignments" / "seed.txt").write_text("another")
    assert before.isdisjoint(requests())


def test_no_example_is_a_graded_hidden_input():
    for assignment in Course(ROOT).assignments():
        for one in make_key(assignment).exercises:
            hidden = {trial.call.request for trial in one.trials if trial.secret}
            examples = [trial for check in one.checks for trial in one.examples(check)]
            assert examples, one.name
            assert hidden.isdisjoint(trial.call.request for trial in examples)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"solution": "def double(x):\n    return x.nope\ndef total(x): ..."}, "toy.py, line 2"),
        ({"solution": "def double(x): return x"}, "defines no total"),
        ({"hidden": "from .public import double\ndouble.check(trials=2"}, "hidden.py, line 2"),
        ({"hidden": "from .public import double\ndouble.check(lambda rng: 1)"}, "a docstring"),
    ],
    ids=range(4),
)
def test_a_broken_course_gives_no_grade(tmp_path, files, words):
    path = write_class(tmp_path, {"a": "def double(x): return 2 * x"}) / "a.py"
    done = grader("grade", "toy", path, "--json", cwd=toy_course(tmp_path / "c", **files), expect=3)
    assert words in done.stderr
    assert done.stdout == ""


def test_a_large_integer_must_be_exact(tmp_path):
    public = """
        from grader import Exercise
        double = Exercise("double", points=10)

        @double.check
        def million(rng):
            "Doubles a million."
            return (1_000_000,)
    """
    course = toy_course(tmp_path / "course", public=public, hidden="")
    work = {"right": "def double(x): return x + x", "near": "def double(x): return 2 * x + 1"}
    cards = batch("toy", write_class(tmp_path / "class", work), tmp_path / "out", cwd=course)
    assert (cards["right"]["score"], cards["near"]["score"]) == (10, 0)

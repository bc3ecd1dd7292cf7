"""Work for another assignment is held for a person, and work for the right one never is."""

import ast
from itertools import permutations

import pytest
from commands import ROOT, batch, solution, write_class
from hypothesis import given
from hypothesis import strategies as st

from grader.course.course import Course
from grader.submission import Bundle, Refused, find_work
from grader.submission.candidates import signatures

COURSE = Course(ROOT).signatures()
NAMES = {one.name: [each.name for each in one.exercises] for one in Course(ROOT).assignments()}


def answers(assignment):
    nodes = ast.parse(solution(assignment)).body
    return {
        n.name: ast.unparse(n) + "\n" for n in nodes if getattr(n, "name", "") in NAMES[assignment]
    }


ANSWERS = {name: answers(name) for name in NAMES}


def found(assignment, text, course=COURSE, names=None, **beside):
    files = {"work.py": text, **{f"{name}.py": text for name, text in beside.items()}}
    bundle = Bundle({name: text.encode() for name, text in files.items()}, "")
    try:
        return find_work(bundle, assignment, names or NAMES[assignment], course)
    except Refused as refusal:
        assert refusal.status == "wrong_assignment"
        return None


def test_every_pair_of_assignments_is_told_apart():
    pairs = list(permutations(NAMES, 2))
    assert len(pairs) >= 132
    graded = []
    for asked, other in pairs:
        starters = [
            (ROOT / f"starter/{other}{end}").read_text("utf-8") for end in (".py", ".ipynb")
        ]
        parts = list(ANSWERS[other].values())
        for text in (solution(other), *starters, *parts, "".join(parts[:2]), "".join(parts[1:])):
            graded += [(asked, other, text[:40])] if found(asked, text) else []
    assert graded == []


def test_work_for_the_right_assignment_is_never_held():
    refused = []
    for asked, own in ANSWERS.items():
        for name, text in own.items():
            renamed = f"def {name}({', '.join('abcdefgh'[: len(COURSE[asked][name])])}): return 1"
            forms = [text, renamed, f"{name} = lambda *args: 1", text.replace(name, f"{name}s", 1)]
            forms += [text.replace(name, name.title().replace("_", ""), 1)]
            refused += [(asked, form[:40]) for form in forms if not found(asked, form)]
    for asked, other in permutations(NAMES, 2):
        # Last week's file, with this week's first answer added.
        text = solution(other) + next(iter(ANSWERS[asked].values()))
        refused += [] if found(asked, text) else [(asked, other)]
    assert refused == []


def test_a_shared_name_goes_by_its_parameters_and_its_company():
    assert found("softmax", "def cross_entropy(X, y): return 1")
    assert found("glm", "def gradient(family, X, y, theta): return 1")
    assert not found("softmax", ANSWERS["probability"]["entropy"] + "def cross_entropy(a, b): 1")
    course = {
        "first": signatures("def predict(X, w): 1\ndef cost(X): 1\ndef plot(X): 1"),
        "second": signatures("def predict(X, w): 1\ndef step(X): 1"),
    }
    first = "def predict(X, w): return 1\ndef cost(X): return 1\ndef plot(X): return 1\n"
    assert not found("second", first, course, ["predict", "step"])
    assert found("second", first + "def step(X): pass", course, ["predict", "step"])
    assert found("second", "def predict(X, w): return 1", course, ["predict", "step"])


def test_another_assignments_file_beside_the_work_supplies_no_answer():
    submission = found("softmax", ANSWERS["softmax"]["one_hot"], earlier=solution("probability"))
    assert (submission.work.main.path, submission.work.elsewhere) == ("work.py", {})


def test_a_helper_that_is_another_assignments_exercise_is_graded_and_flagged():
    text = solution("backpropagation") + ANSWERS["softmax"]["one_hot"]
    assert "work for backpropagation" in found("softmax", text).review[0]


def test_another_machine_reads_the_same_signatures():
    sent = Course(ROOT).signature_files()
    assert [signatures(text.decode()) for text in sent.values()] == list(COURSE.values())


PARAMETER = st.sampled_from(["", ": int", "=(1, 2)", ": Callable[[A, B], C] = None", "=[1, 2]"])


@pytest.mark.parametrize("gap", [" ", "\n    ", "  # one, two (\n    "])
@given(st.dictionaries(st.from_regex(r"[a-z]\d{0,3}", fullmatch=True), PARAMETER, max_size=6))
def test_parameters_are_read_in_any_layout(gap, parameters):
    written = f",{gap}".join(name + rest for name, rest in parameters.items())
    assert signatures(f"def f({written}) -> int:\n    pass") == {"f": tuple(parameters)}


def test_a_batch_holds_it(tmp_path):
    work = {"a": solution("probability"), "b": ANSWERS["softmax"]["cross_entropy"]}
    cards = batch("softmax", write_class(tmp_path / "class", work), tmp_path / "out")
    assert (cards["a"]["status"], cards["b"]["status"]) == ("wrong_assignment", "graded")
    assert "work for probability" in cards["a"]["review"][0]

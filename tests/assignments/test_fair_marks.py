"""The handouts and the checks agree, and the seed decides no mark for a common idiom."""

import re

import pytest
from commands import ROOT, exercise, grade, grader, sampled, solution, write_class
from idioms import TRUE_CLASS, TRUE_SCORE, unfair

from grader.course.course import Course

NAMES = Course(ROOT).names


@pytest.mark.parametrize("seeds", [2, pytest.param(6, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("name", sampled(NAMES, "sigmoid_classifier", "softmax", "probability"))
def test_an_idiom_gets_the_same_marks_on_every_seed_and_the_same_verdict_from_check(name, seeds):
    assert list(unfair(name, seeds)) == []


@pytest.mark.parametrize("name", NAMES)
def test_the_handout_states_each_tolerance_and_what_an_epsilon_or_a_clip_may_do(name):
    assignment = Course(ROOT).assignment(name)
    section = " ".join(assignment.handout.split("## Accuracy")[1].split())
    assert "epsilon" in section
    assert "clip" in section
    usual, *special = [
        (float(size), text) for text, size in re.findall(r"([^.]*)`(\S+) \* \(1 \+ abs", section)
    ]
    for one in assignment.exercises:
        stated = next((size for size, text in special if f"`{one.name}`" in text), usual[0])
        for check in one.checks:
            if not (check.judge or one.default_judge):
                assert (check.rtol or 1e-6, check.atol or 1e-9) == (stated, stated)


def card_for(folder, assignment, work, **settings):
    return grade(assignment, write_class(folder, {"work": work}) / "work.py", **settings)


def edited(assignment, old, new):
    assert old in solution(assignment)
    return solution(assignment).replace(old, new)


@pytest.mark.thorough  # CI has this among the idioms.
def test_an_epsilon_in_a_logarithm_earns_everything_on_every_seed(tmp_path):
    work, course, marks = edited("softmax", TRUE_CLASS, f"{TRUE_CLASS} + 1e-7"), tmp_path / "c", []
    grader("init", course, "--copy", "softmax")
    for seed in "abcdef":
        (course / "assignments/seed.txt").write_text(seed)
        card = card_for(tmp_path, "softmax", work, cwd=course)
        marks.append(exercise(card, "cross_entropy")["score"])
    assert marks == [20] * 6
    grader("check", tmp_path / "work.py", cwd=course)


@pytest.mark.thorough  # CI has this among the idioms.
def test_scores_as_low_as_the_handout_allows_are_checked(tmp_path):
    work = edited("softmax", TRUE_CLASS, f"{TRUE_CLASS} ** (np.exp({TRUE_SCORE}) > 1e-5)")
    assert exercise(card_for(tmp_path, "softmax", work), "cross_entropy")["score"] < 20


def test_the_handout_and_the_checks_agree_on_numpys_global_generator(tmp_path):
    seeded = "np.random.seed(rng.integers(10**6)) or np.random.permutation(m)"
    work = edited("cross_validation", "rng.permutation(m)", seeded)
    earned = exercise(card_for(tmp_path, "cross_validation", work), "holdout_split")["score"]
    handout = (ROOT / "assignments/cross_validation/handout.md").read_text("utf-8")
    (rule,) = re.findall(r"[^.]*`np\.random`[^.]*", handout)
    assert (earned, re.findall(r"(?:must|may|[Dd]o) not", rule)) == (20, [])


@pytest.mark.thorough  # CI has this among the loader's tests.
def test_a_students_own_method_may_bear_a_forbidden_name(tmp_path):
    work = """
        class Vector(list):
            def dot(self, other): return sum(a * b for a, b in zip(self, other))
        def inner_product(u, v): return Vector(u).dot(v)
    """
    result = exercise(card_for(tmp_path, "linear_algebra", work), "inner_product")
    assert (result["status"], result["score"]) == ("passed", 10)


@pytest.mark.thorough  # CI has this among all pairs of assignments.
def test_work_whose_names_only_resemble_the_exercises_is_held(tmp_path):
    """Its `predict` is no misspelling of `predict_all`."""
    card = card_for(tmp_path, "linear_algebra", solution("cost_function"))
    assert card["status"] == "wrong_assignment"

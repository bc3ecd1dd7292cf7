"""The handouts and the checks agree, and the seed decides no mark for a common idiom."""

import re

import pytest
from commands import ROOT
from idioms import unfair

from grader.course.course import Course

NAMES = Course(ROOT).names


@pytest.mark.parametrize("seeds", [2, pytest.param(6, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("name", NAMES)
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
    for exercise in assignment.exercises:
        stated = next((size for size, text in special if f"`{exercise.name}`" in text), usual[0])
        for check in exercise.checks:
            if not (check.judge or exercise.default_judge):
                assert (check.rtol or 1e-6, check.atol or 1e-9) == (stated, stated)

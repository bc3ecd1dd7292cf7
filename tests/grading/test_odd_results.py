"""No result, however odd, makes a judge or a diagnosis fail and so leaves work ungraded."""

import dataclasses
from functools import cache

import numpy as np
import pytest
from commands import ROOT, sampled
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.course import Course
from grader.grading.grade import blank_scorecard, grade_with
from grader.grading.run import Run
from grader.key.make import make_key
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Outcome, Raised
from grader.protocol.work import Definition
from grader.scorecard import UNRUN, to_json
from grader.views.terminal import plain_text

JUNK = [None, "", "text", [], (), {}, {1: 2}, [[], [1]], [None, 1], object(), True, 1j, ["a", 1.5]]
DAMAGE = [
    lambda a: a,
    lambda a: a * 2,
    lambda a: a * 0,
    lambda a: a + 1,
    lambda a: -a - 0.5,
    lambda a: a * 1e308,
    lambda a: a * 1e-308,
    lambda a: a * np.nan,
    lambda a: np.where(a > a.mean(), np.inf, a),
    lambda a: a.T,
    lambda a: a.sum(),
    lambda a: a.ravel()[:0],
    lambda a: a.ravel()[1:],
    lambda a: a.ravel()[:1],
    lambda a: np.append(a, 3.5),
    lambda a: np.stack([a, a]),
    lambda a: np.ones((1,) * 32),
    lambda a: np.zeros((*a.shape, 0)),
    lambda a: a.astype(int),
    lambda a: a > 0,
    lambda a: a.tolist(),
    *(lambda a, junk=junk: junk for junk in JUNK),
]
RESHAPING = [
    lambda parts: parts,
    lambda parts: parts[::-1],
    lambda parts: parts[:-1],
    lambda parts: (*parts, 1.5),
    lambda parts: parts[0],
]


@cache
def key_of(name):
    return make_key(Course(ROOT).assignment(name))


def damaged(value, damage, reshape):
    if isinstance(value, list | tuple):
        parts = [damaged(one, damage[n % 2 :] * 2, RESHAPING[0]) for n, one in enumerate(value)]
        return reshape(type(value)(parts))
    with np.errstate(all="ignore"):
        return damage[0](value) if isinstance(value, np.ndarray) else damage[0](np.ones(2))


@dataclasses.dataclass
class Odd:
    """An attempt that answers every `period`-th call in another way than the rest."""

    ways: list
    period: int

    def run(self, trials, provided, whole=False):
        run = Run({trial.call.name: Definition() for trial in trials})
        for number, trial in enumerate(trials):
            way = self.ways[number % self.period == 0]
            if way is None:
                run.outcomes[trial] = Outcome(error=Raised("ValueError", ""), changed=(0, 9))
                continue
            data = wire.encode(damaged(trial.expected, *way), Limits())
            run.outcomes[trial] = Outcome(wire.decode(data, Limits()))
        return run


ways = st.none() | st.tuples(
    st.lists(st.sampled_from(DAMAGE), min_size=2, max_size=2), st.sampled_from(RESHAPING)
)


@pytest.fixture(autouse=True, scope="module")
def faults_in_feedback_are_raised():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_DEBUG", "1")
        yield


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", sampled(Course(ROOT).names, "gradient_descent", "unsupervised"))
@settings(max_examples=25)
@given(st.lists(ways, min_size=2, max_size=2), st.integers(1, 7))
def test_any_results_get_a_scorecard(name, ways, period):
    key = key_of(name)
    graded = grade_with(key, Odd(ways, period), blank_scorecard(key, "odd", "", UNRUN))
    assert 0 <= graded.scorecard.score <= key.points
    assert to_json(graded) and plain_text(graded.scorecard)

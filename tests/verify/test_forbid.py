"""A `forbid` entry is refused when it can match nothing, whatever is installed."""

import pytest
from commands import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.course import Course
from grader.verify import forbid


@pytest.fixture(params=["everything", "NumPy alone"])
def installed(request, monkeypatch):
    if request.param == "NumPy alone":
        monkeypatch.setattr(forbid, "_is_installed", lambda name: name in ("numpy", "math"))
        monkeypatch.setattr(forbid, "_is_method_of_a_library", lambda name: False)


MEANT = {
    "np.linalg.norm": "numpy.linalg.norm",
    "np.linalg.nrom": "numpy.linalg.norm",
    "numpy.linlag.inv": "numpy.linalg.inv",
    "numpy.lstsq": "numpy.linalg.lstsq",
    "numpy.dot()": "numpy.dot",
    "numpy.linalg.*": "numpy.linalg",
    "NumPy": "numpy",
    "linalg.inv": "numpy.linalg.inv",
    "lstsq": "numpy.linalg.lstsq",
    "einsum": "numpy.einsum",
    "sklaern": "sklearn",
    "sklaern.svm": "sklearn.svm",
    "scikit-learn": "sklearn",
    "import torch": "torch",
    "pytorch": "torch",
    "tensorflw": "tensorflow",
    "math.sqr": "math.sqrt",
    ".dto": ".dot",
    ".transpoze": ".transpose",
}
LEGAL = """
    @ .dot .sum .map .fit .backward .shortest_path sklearn sklearn.linear_model torch jax flax simpy
    scipy.optimize.minimize scipy.stats some_library.some_function numpy.linalg numpy.random.rand
    numpy.mat numpy.matvec numpy.trapz numpy.linalg.vector_norm math.exp
"""


def test_a_misspelt_entry_is_refused_with_the_right_spelling(installed):
    assert {rule: forbid.why_unmatchable(rule) for rule in MEANT} == {
        rule: f'Did you mean "{meant}"?' for rule, meant in MEANT.items()
    }


def test_what_is_no_library_function_or_method_is_refused(installed):
    rules = ["if", "lambda", "loops", "", ".", "**", "sum", ".T", "numpy.qqqqq", "cost"]
    assert [rule for rule in rules if not forbid.why_unmatchable(rule, ["cost"])] == []


def test_a_real_name_is_legal_whether_or_not_it_is_installed(installed):
    assert [rule for rule in LEGAL.split() if forbid.why_unmatchable(rule)] == []
    assert [gap for one in Course(ROOT).assignments() for gap in forbid.forbid_gaps(one)] == []


def test_a_name_is_followed_into_an_installed_library():
    assert "scipy.optimize.minimize" in forbid.why_unmatchable("scipy.optimise.minimize")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(["np", "numpy", "linalg", "dot", "__main__", ".", " ", "()", "*"])))
def test_any_entry_gets_an_answer_and_any_suggestion_is_legal(words):
    reason = forbid.why_unmatchable("".join(words)) or ""
    if reason.startswith("Did you mean"):
        assert forbid.why_unmatchable(reason.split('"')[1]) is None

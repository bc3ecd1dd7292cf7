"""A hint rests on evidence, and tells of the same failure as its check and its example."""

import numpy as np
import pytest
from commands import batch, exercise, write_class
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from grader.hints.exceptions import explain
from grader.hints.numeric import cause_of_pair
from grader.protocol.messages import Raised
from grader.scorecard import Place

SOFTMAX = "def softmax(Z):\n    E = np.exp(Z - Z.max())\n    return E / E.sum(1, keepdims=True)\n"
START = "import numpy as np\n" + SOFTMAX + "def softmax_gradient(X, y, W):\n"
ERRORS = "(softmax(X @ W) - np.eye(W.shape[1])[y])"
# The body of `softmax_gradient`, beside a `softmax` that is wrong only for extreme scores.
BODIES = {
    f"return X * {ERRORS} / len(y)": "matrix product `@`",
    "return X.T @ (softmax(X @ W) - y) / len(y)": "one-hot",
    f"return W - X.T @ {ERRORS} / len(y)": "`W` after an update step",
    f"W = W + 0; W[0, 0] += X[0]; return X.T @ {ERRORS}": "An array is stored in an entry",
    "return X[[y == 0]]": "boolean mask has the wrong shape",
    "return linalg.norm(X)": "Write `np.linalg`",
    "return np.norm(X)": "Did you mean `linalg.norm`?",
    "return np.sigmoid(X)": "`numpy` has no `sigmoid`.",
    "return softmax_gradients(X, y, W)": "No function `softmax_gradients`",
    "return softmx(X, y)": "No function `softmx`",
    "return softmx(X)": "Did you mean `softmax`?",
    "return X / rows": "defined in your file. Work it out",
    "return gram(X)\ndef gram(X):\n    return X.T X": "Syntax error",
    f"if len(X) > 12: return X[999]\n    return X.T @ {ERRORS} / len(y)": "",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hints")
    work = {number: f"{START}    {body}\n" for number, body in enumerate(BODIES)}
    source = write_class(folder / "class", work)
    cards = batch("softmax", source, folder / "out", "--marks-only", "--jobs", 1)
    return [exercise(cards[str(number)], "softmax_gradient") for number in work]


@pytest.mark.parametrize("number", range(len(BODIES)))
def test_the_hint_is_true_and_blames_no_helper(results, number):
    hint = results[number]["diagnosis"]["message"]
    assert list(BODIES.values())[number] in hint
    assert "calls `softmax`" not in hint


def test_a_broken_helper_has_its_own_line(results):
    assert results[-2]["place"]["code"] == "return X.T X"


def test_the_check_and_the_example_are_those_of_the_hint(results):
    result = results[-1]
    assert result["diagnosis"]["id"] == "index_error"
    assert result["explained"] > 0
    assert result["checks"][result["explained"]]["message"].startswith("IndexError")
    assert result["example"]["got"].startswith("IndexError")
    assert "X[999]" in result["place"]["code"]


VALUES = np.array([1.37, -2.91, 0.48, 3.73, -0.62, 1.19, -4.07]) * np.pi


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (2 * np.e, np.e, "twice too large"),
        (-np.e, np.e, "wrong sign"),
        (VALUES.std(ddof=1), VALUES.std(), "`ddof`"),
        (VALUES.sum(), VALUES.mean(), "a sum instead of a mean"),
        (np.float32(VALUES) / 2, VALUES, "half"),
        (list(VALUES[:-1]), VALUES, "lacks its last entry"),
        (2, 1, None),
        (0.25, 0.5, None),
        (0.8, 0.75, None),
        (np.e + 0.3, np.e, None),
        ("text", np.e, None),
    ],
)
def test_one_pair_has_a_cause_only_where_it_is_no_coincidence(got, expected, words):
    cause = cause_of_pair(got, expected)
    assert words in cause.message if words else cause is None


SOME_ARRAY = arrays(float, array_shapes(min_dims=0, min_side=0, max_side=3), elements=st.floats())


@given(SOME_ARRAY, SOME_ARRAY, st.sampled_from([None, 0, 1, -1, 7.5]))
def test_no_pair_of_arrays_raises(got, expected, factor):
    with np.errstate(all="ignore"):
        cause = cause_of_pair(got if factor is None else expected * factor, expected)
    assert cause is None or cause.message.startswith("The result")


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        ("KeyError: 'Price'", "t['Price']", "label `Price`"),
        ("ValueError: The truth value of a Series is ambiguous.", "t[a and b]", "use `&`"),
        ("RuntimeError: mat1 and mat2 shapes cannot be multiplied", "a @ b", "inner sizes"),
        ("IndexError: index 2 is out of bounds for axis 0 with size 2", "w[2]", "written into"),
        ("IndexError: index 2 is out of bounds for axis 0 with size 2", "w[i]", "past the end"),
        ("ValueError: no", "broadcast(NoneType)", "raises ValueError"),
    ],
)
def test_an_exception_is_read_with_its_line(error, code, words):
    assert words in explain(Raised(*error.split(": ", 1), Place("a.py", 1, code=code))).message

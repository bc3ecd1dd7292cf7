"""The comparer, fed as it is in grading: through the wire format."""

from collections import deque
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.compare import Mismatch, Tolerance, conform, require_close, standard

arrays = hnp.arrays(
    float, hnp.array_shapes(min_dims=0, max_dims=3, max_side=4), elements=st.floats(-1e6, 1e6)
)


def complaint(got, expected, **options):
    got, expected = wire.decode(wire.encode(got, Limits()), Limits()), standard(expected)
    try:
        require_close(conform(got, expected, **options), expected, Tolerance())
    except Mismatch as mismatch:
        return str(mismatch)
    return None


class Agreeable:
    __hash__ = None

    def __eq__(self, other):
        return True

    def __sub__(self, other):
        return 0.0

    __rsub__ = __sub__


@given(arrays, st.integers(0, 3))
def test_containers_and_axes_of_length_one_do_not_matter(expected, axis):
    padded = np.expand_dims(expected, min(axis, expected.ndim))
    assert not complaint(padded, expected)
    assert not complaint(padded.tolist(), expected)
    assert complaint(padded, expected, exact_shape=True)


@given(arrays, st.data())
def test_one_entry_decides_by_the_tolerance(expected, data):
    index = data.draw(st.integers(0, expected.size - 1))
    allowed = 1e-9 + 1e-6 * abs(expected.flat[index])
    for error, passes in ((0.9, True), (-0.9, True), (1.1, False), (-1.1, False), (np.nan, False)):
        got = expected.copy()
        got.flat[index] += error * allowed
        assert (complaint(got, expected) is None) == passes


@given(st.floats(-9, 9), hnp.array_shapes(min_side=2, max_side=3))
def test_a_shape_that_would_broadcast_never_passes(value, shape):
    full = np.full(shape, value)
    assert complaint(full[0], full)
    assert complaint(full, full[0])


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (np.array([[1.0], [2.0]]).view(np.matrix), [1, 2]),
        ((np.array([1.0]), 2.0), [1, 2]),
        ([np.True_, False], [1, 0]),
        (np.float32(0.5), 0.5),
        (Fraction(1, 3), 1 / 3),
        (pd.Series([1, 2]), [1, 2]),
        (deque([1, 2]), [1, 2]),
        (range(1, 3), [1, 2]),
        (np.array([1, 2], dtype=object), [1, 2]),
        (np.array([1, 2], dtype=">f8"), [1, 2]),
        (np.array([1 + 0j]), 1),
        (np.array([[1, 2], [3, 4]]), ([1, 2], [3, 4])),
        (-np.inf, -np.inf),
        ({"b": 2, "a": [1]}, {"a": 1, "b": 2}),
    ],
    ids=range(14),
)
def test_other_spellings_of_a_right_answer_pass(got, expected):
    assert complaint(got, expected) is None


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (None, 0.0, "got None"),
        ([], 0.0, "list of 0 items"),
        (np.empty((0, 2)), [0, 0], "an empty array"),
        (np.nan, 0.0, "got nan"),
        (1e308, np.inf, "Expected inf"),
        (-np.inf, np.inf, "Expected inf"),
        (Agreeable(), 1.0, "type Agreeable"),
        ([Agreeable()] * 2, [1, 2], "list of 2 items"),
        ("1.0", 1.0, "got text"),
        (1 + 1j, 1.0, "complex"),
        (np.ones((3, 2)), np.ones((2, 3)), "shape (2, 3), got an array of shape (3, 2)"),
        ((1, 2, 3), (1, 2), "tuple of 2 items"),
        ((1, [2, 4]), (1, [2, 3]), "In result[1]: Wrong in 1 of 2 entries. At [1], expected 3"),
        ({"a": 1}, {"a": 1, "b": 2}, "keys 'a', 'b'"),
    ],
    ids=range(14),
)
def test_wrong_answers_fail_and_say_how(got, expected, words):
    assert words in complaint(got, expected)

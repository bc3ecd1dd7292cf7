import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Outcome, frame, outcome_frames, read_outcome
from grader.protocol.recipes import Code, Imported

LIMITS = Limits()
arrays = hnp.arrays(
    st.sampled_from([bool, np.int8, np.int64, np.uint32, np.float32, float, complex]),
    hnp.array_shapes(min_dims=0, min_side=0, max_side=4),
)
scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats() | st.text()
values = st.recursive(
    scalars | arrays | st.lists(st.floats()),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)


def same(one, other):
    if isinstance(one, np.ndarray):
        return (one.dtype, one.shape, one.tobytes()) == (other.dtype, other.shape, other.tobytes())
    if isinstance(one, dict):
        return same(list(one.items()), list(other.items()))
    if isinstance(one, list | tuple):
        return type(one) is type(other) and len(one) == len(other) and all(map(same, one, other))
    return repr(one) == repr(other)


@given(values)
def test_plain_data_comes_back_exactly(value):
    assert same(value, wire.decode(wire.encode(value, LIMITS), LIMITS))


@given(values, st.data())
def test_a_damaged_reply_is_refused_or_is_still_plain_data(value, data):
    reply = bytearray(outcome_frames(Outcome(), wire.encode(value)))
    reply[data.draw(st.integers(0, len(reply) - 1))] = data.draw(st.integers(0, 255))
    with suppress(EOFError, wire.WireError):
        decoded = read_outcome(io.BytesIO(reply), LIMITS, 100).value
        assert same(decoded, wire.decode(wire.encode(decoded)))


@given(values, st.data())
def test_a_cut_reply_is_never_taken(value, data):
    reply = outcome_frames(Outcome(), wire.encode(value))
    with pytest.raises(EOFError):
        read_outcome(io.BytesIO(reply[: data.draw(st.integers(0, len(reply) - 1))]), LIMITS, 100)


@pytest.mark.parametrize("recipe", [Code("f", "f = 1", {}, (), {}), Imported("math", ("pi",))])
def test_only_the_course_may_send_code(recipe):
    assert wire.decode(wire.encode(recipe)) in (1, np.pi)
    with pytest.raises(wire.WireError):
        wire.decode(wire.encode(recipe), LIMITS)


@pytest.mark.parametrize(
    "outline",
    [
        b'["array", "f8", 100000000000]',
        b'["array", "f8", 100000000000, 0]',
        b'["array", "O", 0]',
        b'["array", "f8", -1]',
        b'["dict", ["list"], 1]',
        b'["list",' * 50 + b"1" + b"]" * 50,
        b"[" * 100_000,
        b"1" * 400,
    ],
    ids=range(8),
)
def test_a_forged_outline_is_refused(outline):
    with pytest.raises(wire.WireError):
        wire.decode(frame(outline), LIMITS)

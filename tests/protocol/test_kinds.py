"""Every kind of value crosses with its type, and no wrong label or entry passes."""

import datetime as dt
import json
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.changes import fingerprint
from grader.protocol.compare import (
    Mismatch,
    Tolerance,
    conform,
    default_tolerance,
    leaves,
    require_close,
    standard,
)

WORDS = st.text("abcé語 ", max_size=3)
DAYS = st.integers(0, 9000).map(lambda days: dt.datetime(2000, 1, 1) + dt.timedelta(days))
NUMBERS = st.floats(-1e6, 1e6) | st.just(np.nan)
COLUMNS = {
    "float64": NUMBERS,
    "float32": st.floats(-8, 8, width=32),
    "int64": st.integers(-(2**62), 2**62),
    "bool": st.booleans(),
    "object": WORDS | st.none() | st.integers(0, 9),
    "string": WORDS | st.none(),
    "Int64": st.integers(-99, 99) | st.none(),
    "boolean": st.booleans() | st.none(),
    "category": st.sampled_from(["low", "high", None]),
    "datetime64[ns]": DAYS | st.none(),
    "datetime64[ns, Europe/Paris]": DAYS.map(lambda day: day.replace(tzinfo=dt.timezone.utc)),
    "timedelta64[ns]": st.integers(0, 99).map(dt.timedelta),
    "period[M]": DAYS.map(lambda day: pd.Period(day, "M")),
    "interval[int64, right]": st.integers(0, 9).map(lambda left: pd.Interval(left, left + 2)),
}
INDEXES = [
    pd.RangeIndex,
    lambda n: pd.RangeIndex(9, 9 - 2 * n, -2),
    lambda n: pd.Index([f"r{i}" for i in range(n)], name="who"),
    lambda n: pd.date_range("2020-01-01", periods=n),
    lambda n: pd.MultiIndex.from_arrays([[i // 2 for i in range(n)], list("ababab")[:n]]),
    lambda n: pd.CategoricalIndex(pd.cut(np.arange(n), np.arange(-1, 7))),
]


@st.composite
def frames(draw, least=0):
    index = draw(st.sampled_from(INDEXES))(draw(st.integers(least, 5)))
    dtypes = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=least, max_size=4))
    entries = (st.lists(COLUMNS[one], min_size=len(index), max_size=len(index)) for one in dtypes)
    columns = (
        pd.Series(draw(one), index, dtype) for one, dtype in zip(entries, dtypes, strict=True)
    )
    return pd.DataFrame({f"c{n}": column for n, column in enumerate(columns)}, index)


DTYPES = ["?", "i1", "u8", "f2", "f4", "f8", "c8", "U3", "M8[D]", "m8[s]"]
SHAPES = hnp.array_shapes(min_dims=0, min_side=0, max_side=3)
ARRAYS = st.sampled_from(DTYPES).flatmap(
    lambda dtype: hnp.arrays(dtype, SHAPES, elements=WORDS if dtype == "U3" else None)
)
MATRICES = hnp.arrays(float, hnp.array_shapes(min_dims=2, max_dims=2), elements=st.integers(-1, 2))
ATOMS = st.one_of(
    *(st.none(), st.booleans(), st.integers(-(2**200), 2**200), st.floats(allow_nan=False), WORDS),
    *(
        st.binary(max_size=3),
        st.dates(),
        st.datetimes(),
        st.timedeltas(dt.timedelta(0), dt.timedelta(9)),
    ),
    st.sampled_from([np.float32(1.5), np.int8(3), np.str_("a"), np.True_, 1j, range(3)]),
    st.sampled_from([pd.Timestamp("2020-01-02 03:04", tz="UTC"), pd.Interval(0.5, 1.5)]),
)
VALUES = st.recursive(
    ATOMS | st.sets(ATOMS, max_size=3) | st.frozensets(ATOMS, max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(ATOMS, inner),
    max_leaves=6,
)


def never(value):
    raise AssertionError(f"{value!r} was not copied")


def copied(value):
    """As a test gets a student's result."""
    return wire.decode(wire.encode(value, Limits(), never), Limits(), resolve=never)


def complaint(got, expected, **options):
    """As a check compares it."""
    got, expected = (wire.decode(wire.encode(one, Limits()), Limits()) for one in (got, expected))
    try:
        expected = standard(expected)
        require_close(conform(got, expected, **options), expected, Tolerance())
    except Mismatch as mismatch:
        return str(mismatch)
    return None


def types_in(value):
    items = value.items() if isinstance(value, dict) else value
    if isinstance(value, list | tuple | dict | set | frozenset):
        return type(value).__name__, sorted(map(repr, map(types_in, items)))
    return type(value).__name__


@given(VALUES)
def test_pythons_own_values_keep_their_types(value):
    assert (copied(value), types_in(copied(value))) == (value, types_in(value))


@given(ARRAYS)
def test_arrays_keep_their_dtype_and_pass_as_themselves(array):
    copy = copied(array)
    np.testing.assert_array_equal(copy, array)
    assert copy.shape == array.shape
    assert copy.dtype == array.dtype or copy.dtype.kind == "U" == array.dtype.kind
    assert complaint(array, array) is None


@given(frames())
def test_frames_and_series_keep_their_dtypes_and_labels(frame):
    pd.testing.assert_frame_equal(copied(frame), frame, check_exact=True)
    pd.testing.assert_frame_equal(wire.decode(wire.encode(frame)), frame, check_exact=True)
    pd.testing.assert_index_equal(copied(frame.index), frame.index)
    for _, column in frame.items():
        pd.testing.assert_series_equal(copied(column), column)
    assert complaint(frame[frame.columns[::-1]], frame) is None


@given(
    MATRICES, st.sampled_from([sp.csr_matrix, sp.csc_array, sp.coo_array, sp.lil_matrix]), st.data()
)
def test_sparse_matrices_keep_their_class_and_each_entry_counts(dense, kind, data):
    copy = copied(kind(dense))
    assert type(copy) is kind
    np.testing.assert_array_equal(copy.toarray(), dense)
    wrong = dense.copy()
    wrong.flat[data.draw(st.integers(0, dense.size - 1))] += 1
    for got, expected in ((kind, kind), (np.array, kind), (kind, np.array)):
        assert complaint(got(dense), expected(dense)) is None
        assert complaint(got(wrong), expected(dense))


@given(
    MATRICES, st.sampled_from(["float32", "float64", "bfloat16", "int64", "bool"]), st.booleans()
)
def test_tensors_keep_their_dtype_and_their_need_of_a_gradient(values, dtype, needs_gradient):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(values).to(getattr(torch, dtype))
    tensor.requires_grad_(needs_gradient and "float" in dtype)
    assert torch.equal(copied(tensor.detach()), tensor)
    copy = wire.decode(wire.encode(tensor))
    assert (copy.dtype, copy.requires_grad) == (tensor.dtype, tensor.requires_grad)
    assert torch.equal(copy, tensor)
    assert complaint(tensor, tensor) is None
    wrong = tensor.detach().clone()
    wrong[-1, -1] = not wrong[-1, -1]
    assert complaint(wrong, tensor)


@given(frames(least=2), st.data())
def test_no_wrong_label_or_entry_of_a_frame_passes(frame, data):
    row = data.draw(st.integers(0, len(frame) - 1))
    name = data.draw(st.sampled_from(list(frame.columns)))
    entries, labels = list(frame[name]), list(frame.index)
    entries[row] = labels[row] = "other"
    wrong = frame.assign(**{name: pd.Series(entries, frame.index, object)})
    for any_order in (False, True):
        assert f"column '{name}' is wrong in 1 of" in complaint(wrong, frame, any_order=any_order)
        renamed = frame.rename(columns={name: "other"})
        assert f"column '{name}' is missing" in complaint(renamed, frame, any_order=any_order)
        relabelled = frame.set_axis(pd.Index(labels, object, tupleize_cols=False))
        assert "'other' is not expected" in complaint(relabelled, frame, any_order=any_order)
        assert complaint(frame.iloc[1:], frame, any_order=any_order)
    assert "another order" in complaint(frame.iloc[::-1], frame)
    assert complaint(frame.iloc[::-1], frame, any_order=True) is None


def are_apart(one, other):
    """Beyond any tolerance, and without the help of the comparer."""
    if pd.isna(one) or pd.isna(other):
        return pd.isna(one) != pd.isna(other)
    if isinstance(one, float | complex | np.inexact):
        one, other = complex(one), complex(other)
        return one != other and not abs(one - other) < 1e-3 * (1 + min(abs(one), abs(other), 1e300))
    return one != other


@given(st.sampled_from(list(COLUMNS)), st.sampled_from(INDEXES), st.data())
def test_no_wrong_label_or_entry_of_a_series_passes(dtype, index, data):
    entries = data.draw(st.lists(COLUMNS[dtype], min_size=4, max_size=4))
    right, wrong = (pd.Series(one, index(3), dtype) for one in (entries[:3], entries[1:]))
    assume(any(map(are_apart, right, wrong)))
    for any_order in (False, True):
        assert complaint(wrong, right, any_order=any_order)
        frames = [one.to_frame("x") for one in (wrong, right)]
        if any_order and right.index.nlevels == 1:  # Unnamed numbers would be no labels.
            frames = [one.rename_axis("id") for one in frames]
        assert complaint(*frames, any_order=any_order)
        assert complaint(right.set_axis(index(4)[1:]), right, any_order=any_order)
        assert complaint(right.copy(), right, any_order=any_order) is None


@given(ARRAYS, st.data())
def test_no_wrong_entry_of_an_array_passes(array, data):
    assume(array.size)
    at, wrong = data.draw(st.integers(0, array.size - 1)), array.copy()
    wrong.flat[at] = data.draw(WORDS if array.dtype.kind == "U" else hnp.from_dtype(array.dtype))
    assume(are_apart(array.flat[at], wrong.flat[at]))
    assert complaint(wrong, array)


@given(
    st.lists(WORDS | st.integers() | st.dates() | st.none(), min_size=3, max_size=3, unique=True)
)
def test_no_wrong_key_or_item_of_a_container_passes(items):
    kept, right, wrong = items
    for make in (
        lambda x: {kept, x},
        lambda x: {kept: 1, x: 2},
        lambda x: {"k": x},
        lambda x: (kept, x),
    ):
        assert complaint(make(right), make(right)) is None
        assert complaint(make(wrong), make(right))


def test_keys_that_were_chosen_to_collide_are_refused():
    with pytest.raises(wire.TooLarge):
        copied({number * sys.hash_info.modulus for number in range(1002)})


MEANS = pd.Series([1.0, 2.0], ["a", "b"])
TABLE = pd.DataFrame({"x": [1.0, 2.0], "y": [3.0, np.nan]})
DAY = np.array(["2020-01-02"], "M8[D]")


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ({"b": 2, "a": 1}, MEANS),
        (MEANS, {"a": 1, "b": 2}),
        (MEANS.to_frame(), MEANS),
        (MEANS, [1.0, 2.0]),
        ([1, 2], TABLE.x),
        (TABLE.astype("Float64"), TABLE),
        (["a", "b"], np.array(["a", "b"])),
        (pd.Series(["a", "b"]), ["a", "b"]),
        (pd.Index(["a", "b"]), np.array(["a", "b"], object)),
        ([dt.date(2020, 1, 2)], DAY),
        (pd.to_datetime(DAY), DAY),
        ([2, 1], {1, 2}),
        (np.empty((0, 3)), []),
        ((None, np.nan), (None, np.nan)),
        (2e6 + 1e-9, 2_000_000),
        (3**100, 3**100),
        (np.array([1 + 2j]), 1 + 2j),
    ],
    ids=range(17),
)
def test_other_spellings_of_a_right_answer_pass(got, expected):
    assert complaint(got, expected) is None


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (MEANS.set_axis(["b", "a"]), MEANS, "another order"),
        (MEANS.to_numpy(), MEANS, "Expected a Series of 2 rows"),
        (TABLE.set_axis(["y", "x"], axis=1), TABLE, "column 'x' is wrong in 2 of 2 rows"),
        (TABLE.fillna(0), TABLE, "In the row 1, expected nan, got 0"),
        (TABLE, TABLE.fillna(0), "expected 0, got nan"),
        (np.array(["a", "c"]), np.array(["a", "b"]), "At [1], expected 'b', got 'c'"),
        ([1], np.array(["1"]), "Expected '1', got 1"),
        (DAY + 1, DAY, "2020-01-03"),
        ({1, 3}, {1, 2}, "item 2 is missing"),
        ([1, 1, 2], {1, 2}, "more than once"),
        (None, [], "got None"),
        ([], None, "Expected None"),
        (np.nan, None, "Expected None"),
        ([0.0], [], "empty"),
        ({"a": 1, "c": 2}, {"a": 1, "b": 2}, "key 'b' is missing. The key 'c' is not expected"),
        (2_000_001, 2_000_000, "Expected 2000000, got 2000001"),
        (2_000_000.5, 2_000_000, "got 2000000.5"),
        (np.array([2**60 + 1]), [2**60], "Expected"),
        (3**100 + 1, 3**100, "Expected"),
    ],
    ids=range(19),
)
def test_wrong_answers_fail_and_say_where(got, expected, words):
    assert words in complaint(got, expected)


def test_with_any_order_rows_keep_their_labels_and_items_their_contents():
    twice = pd.Series([1.0, 2.0, 3.0], ["a", "a", "b"])
    assert complaint(twice.iloc[::-1], twice, any_order=True) is None
    assert complaint(twice.iloc[::-1].set_axis(twice.index), twice, any_order=True)
    assert complaint([(2, "b"), (1, "a")], [(1, "a"), (2, "b")], any_order=True) is None
    assert complaint([(1, "b"), (2, "a")], [(1, "a"), (2, "b")], any_order=True)
    assert complaint([[3, 4], [1, 2]], np.array([[1, 2], [3, 4]]), any_order=True) is None
    assert complaint([[2, 1], [4, 3]], np.array([[1, 2], [3, 4]]), any_order=True)


def test_with_exact_shape_a_table_needs_its_type_and_its_order_of_columns():
    for got, expected in ((TABLE[["x"]], TABLE["x"]), (TABLE["x"], TABLE[["x"]])):
        assert complaint(got, expected) is None
        assert complaint(got, expected, exact_shape=True).startswith("Expected a ")
    assert complaint(TABLE, TABLE, exact_shape=True) is None
    assert "another order" in complaint(TABLE[["y", "x"]], TABLE, exact_shape=True)


def test_the_default_tolerance_follows_the_coarsest_input():
    assert default_tolerance((np.ones(2), 3, "a")) == Tolerance()
    assert default_tolerance([{"a": np.ones(2, "f4")}]).rtol == 1e-4
    assert default_tolerance((TABLE.astype("f4"), np.ones(2, "f2"))).rtol == 1e-2


def nodes(tree):
    for index, node in enumerate(tree):
        yield tree, index
        yield from nodes(node) if isinstance(node, list) else ()


JUNK = [None, -1, 0, 7, 2**62, "", "category", "../x", "M8[ns]", ["tuple"], ["list", 1], True]
SAMPLES = st.sampled_from([sp.csr_array(np.eye(2)), np.array(["a", "bc"]), dt.date(2020, 1, 2)])


@given(frames(least=1) | SAMPLES, st.data())
def test_a_forged_record_is_refused_or_is_safe_to_use(value, data):
    message = wire.encode(value)
    end = 4 + wire.outline_size(message)
    outline = json.loads(message[4:end])
    for _ in range(20):
        forged = json.loads(json.dumps(outline))
        parent, index = data.draw(st.sampled_from(list(nodes(forged))))
        parent[index] = data.draw(st.sampled_from(JUNK))
        text = json.dumps(forged).encode()
        reply = len(text).to_bytes(4, "little") + text + message[end:]
        with suppress(wire.WireError):
            wire.decode(reply, Limits(), resolve=never)
        with suppress(wire.WireError, Mismatch):
            got, expected = wire.decode(reply, Limits()), standard(wire.decode(message, Limits()))
            require_close(conform(got, expected), expected, Tolerance())
            assert len(leaves(standard(got))) == len(leaves(expected))


@pytest.mark.parametrize(
    ("statement", "is_change"),
    [
        ("t.loc[1, 'city'] = 'z'", True),
        ("t.loc[0, 'city'] = None", True),
        ("t.loc[1, 'price'] = 0", True),
        ("t['count'] = t['count'].astype(float)", True),
        ("t['more'] = 1", True),
        ("t.index += 1", True),
        ("t.index.name = 'row'", True),
        ("t.columns = t.columns.str.upper()", True),
        ("t.loc[3] = t.loc[0]", True),
        ("t.groupby('city')['price'].mean(); t.to_numpy(); t.T", False),
        ("t['more'] = 1.5; del t['more']", False),
        ("t['price'] = t['price'] + 0; t['city'] = t['city'].str.lower()", False),
    ],
)
@pytest.mark.parametrize("notes", [0.5, [["a"], [], {}]], ids=["plain", "with objects"])
def test_a_table_has_changed_when_its_labels_types_or_entries_have(statement, is_change, notes):
    columns = {"city": ["a", "b", None], "price": [1.5, 2, np.nan], "count": 1, "notes": notes}
    before = fingerprint(table := pd.DataFrame(columns))
    exec(statement, {"t": table})
    assert (fingerprint(table) != before) == is_change


@pytest.mark.parametrize("size", [2, 200])
def test_an_entry_that_was_changed_and_put_back_is_no_change(size):
    argument = {"weights": [1.5] * size}
    before = fingerprint(argument)
    argument["weights"][0] += np.float64(1)
    assert fingerprint(argument) != before
    argument["weights"][0] -= 1
    assert fingerprint(argument) == before


def test_with_any_order_a_frames_row_numbers_do_not_matter_but_its_rows_do():
    right = pd.DataFrame({"x": [0.3, 9.99999999, 10.0], "k": ["c", "b", "a"]}, [4, 7, 9])
    moved = right.iloc[::-1].reset_index(drop=True)
    assert complaint(moved.round(7), right, any_order=True) is None
    assert complaint(moved, right)
    assert complaint(moved.assign(k=["c", "b", "a"]), right, any_order=True)
    assert complaint(moved.iloc[[0, 0, 2]], right, any_order=True)
    assert complaint(moved, right.rename_axis("id"), any_order=True)

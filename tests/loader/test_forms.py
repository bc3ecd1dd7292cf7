import pytest
from hypothesis import given
from hypothesis import strategies as st
from loader.forms import FORMS, MAGICS, TRAINING, cells
from loader.works import BOTH, COST, RIGHT, as_bytes, earned, found, load_here, loaded, notebook

from grader.protocol.work import Wanted, Work
from grader.submission import Refused, fetch
from grader.submission.handin import Handin


@pytest.mark.parametrize("name", FORMS)
def test_right_work_earns_everything_and_wrong_work_does_not(name, tmp_path):
    for text, expected in ((RIGHT, BOTH), (RIGHT.replace("rate * X.T", "X.T"), {"cost"})):
        (tmp_path / name).write_bytes(as_bytes(FORMS[name](text)))
        files = fetch(Handin(str(tmp_path / name))).files
        assert earned(loaded(files)) == expected
        assert found(files).review == ()


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp949", "오차"), ("gbk", "θ"), ("cp950", "誤差"), ("cp932", "誤差"), ("cp1252", "résidu")],
)
def test_names_that_are_not_ascii_survive_a_code_page(encoding, name):
    text = RIGHT.replace("r = X", f"{name} = X").replace("r**2", f"{name}**2")
    assert earned(loaded({"work.py": text.encode(encoding)})) == BOTH


def test_outputs_of_50_megabytes_are_skipped(tmp_path):
    cell = {"cell_type": "code", "source": RIGHT, "outputs": [{"data": "@"}]}
    (tmp_path / "big.ipynb").write_text(notebook(cell).replace('"@"', f'"{"A" * 50_000_000}"'))
    assert earned(loaded(fetch(Handin(str(tmp_path))).files)) == BOTH


UNRELATED = [
    *cells(TRAINING),
    *MAGICS.splitlines(True)[:7],
    "print(cost(X, y, theta))\n",
    "cost = cost(X, y, theta)\n",
    "for step in range(3):\n    pass\n",
    "theta, cost = step(X, y, theta, 0.1)\n",
    "r = X = y = rate = new = None\n",
    "len = 3\n",
    "assert False\n",
    "raise SystemExit\n",
    "while True: pass\n",
    "print 'hello'\n",
    "x = (1,\n",
    "def broken(:\n    return 1\n",
    "def other(x):\n    '''Never closed.\n    return x\n",
    "class Other(Missing): pass\n",
    "from missing import *\n",
    "import numpy as np, missing\n",
    "with see_it_work():\n    import numpy as np\n    while True: pass\n",
    "if __name__ == '__main__':\n    def cost(X, y, theta): return 0\n",
    "np.testing.assert_allclose(cost(X, y, theta), 1)\n",
    "It's a remark in a code cell\n",
]


@given(
    st.sampled_from([RIGHT, RIGHT.replace("(2 * len(y))", "len(y)"), RIGHT.replace("rate *", "")]),
    st.lists(st.tuples(st.integers(0, 12), st.sampled_from(UNRELATED)), max_size=8),
)
def test_unrelated_statements_and_cells_change_no_mark(text, additions):
    parts = cells(text)
    for position, statement in additions:
        parts.insert(position, statement)
    expected = earned(loaded(text))
    assert earned(loaded("".join(parts))) == expected
    assert earned(loaded({"work.ipynb": notebook(*parts)})) == expected


SCRAPS = [
    *"()[]{}:;,=\\\n\t '\"#%!?@\0\f\xa0",
    '"""',
    "def ",
    "class ",
    "cost",
    "return ",
    "print ",
]
SCRAPS += ["%%time\n", "%time ", "import ", "if ", "else", "x", "\n    ", "lambda", COST]


@given(st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join))
def test_no_text_makes_the_loader_raise(text):
    report = load_here(Work.from_text("work.py", text), [Wanted("cost", forbid=("@",))]).report
    assert list(report.definitions) == ["cost"]


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "raw", COST, "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cell_type", "source", "input", "cells"]), inner)
    ),
    max_leaves=8,
)


@given(st.lists(JSON.map(lambda value: {"source": value}), max_size=3), st.integers(0, 400))
def test_any_notebook_is_read_or_refused(stored, cut):
    for text in (notebook(*stored), notebook(*stored)[:cut]):
        try:
            assert "cost" in str(found({"work.ipynb": text}).work)
        except Refused as refusal:
            assert "work.ipynb" in refusal.message

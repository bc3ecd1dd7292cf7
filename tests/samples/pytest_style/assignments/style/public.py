import json
import warnings

import numpy as np
import pandas as pd
import pytest

from grader import Exercise

clip, ratio, report, convert, shares, gradients, backward = (
    Exercise(name, points=1)
    for name in ("clip", "ratio", "report", "convert", "shares", "gradients", "backward")
)
forward = Exercise("forward", points=1)
heavy = Exercise("heavy", points=1, any_order=True)
total = Exercise("total", points=1)


@pytest.fixture(params=[1, 10])
def top(request):
    yield request.param


@pytest.fixture
def x(rng):
    return rng.normal(size=3)


@pytest.mark.parametrize("sign", [1, pytest.param(-1, id="below")])
@clip.test
@pytest.mark.parametrize(("value", "shift"), [(0.5, 0), (5, 1)])
def test_clips(work, top, value, shift, sign):
    assert work.clip(sign * value + shift, top) == min(sign * value + shift, top)


@ratio.test
def test_warns_only_of_zero(work, recwarn):
    assert work.ratio(1, 2) == 0.5
    assert not recwarn.list
    with pytest.warns(RuntimeWarning, match="zero"):
        work.ratio(1, 0)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        work.ratio(1, 4)


@report.test
def test_prints(work, capsys):
    work.report(400)
    assert capsys.readouterr().out.splitlines() == [f"step {n}" for n in range(400)]
    assert not capsys.readouterr().out


@convert.test
def test_reads_and_writes(tmp_path, work):
    (tmp_path / "in.txt").write_text("a b")
    path = work.convert(tmp_path / "in.txt", target=str(tmp_path / "out" / "words.json"))
    assert path == tmp_path / "out" / "words.json"
    assert json.loads(path.read_text()) == ["a", "b"]


@shares.test
@pytest.mark.filterwarnings("error::UserWarning")
def test_shares(work):
    expected = pd.Series({"a": 0.25, "b": 0.75})
    assert (work.shares(pd.Series(list("abbb"))) - expected).abs().sum() < 1e-9


@gradients.test
def test_each_gradient(work, x):
    found = work.gradients(x)
    for name in sorted(found):
        np.testing.assert_allclose(found[name], {"W": 2, "b": 3}[name] * x)


@forward.test
@backward.test
def test_both_ways(work, x):
    out, cache = work.forward(x)
    np.testing.assert_allclose([out, work.backward(cache)], [x**2, 2 * x])

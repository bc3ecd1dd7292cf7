import inspect
import itertools
from collections import Counter

import numpy as np
import pytest

from grader import Exercise

names = "Net forward backward batches tally first fit safely noise Value"
net, forward, backward, batches, tally, first, fit, safely, noise, value = (
    Exercise(name, points=10) for name in names.split()
)


@net.test(trials=1)
def has_the_right_gradient(work, rng):
    model, x = work.Net(), rng.normal(size=(2, 6))
    weights, slopes = model.params["W"], np.zeros((6, 7))
    for at in np.ndindex(6, 7):
        weights[at] += 1e-5
        above = model.loss(x)[0]
        weights[at] -= 2e-5
        slopes[at] = (above - model.loss(x)[0]) / 2e-5
        weights[at] += 1e-5
    np.testing.assert_allclose(model.loss(x)[1]["W"], slopes, atol=1e-5)


@forward.test
def doubles(work):
    assert work.forward(np.array([1.0, 2.0]))[0] == pytest.approx([2, 4])


@backward.test
def uses_the_cache(work):
    _, cache = work.forward(np.ones(2))
    assert np.allclose(work.backward(np.ones(2), cache), [2, 2])


@batches.test
def is_lazy(work):
    found = work.batches(itertools.count(), 2)
    assert inspect.isgenerator(found)
    assert next(found) == [0, 1]
    assert list(work.batches(iter("abc"), 3)) == [["a", "b", "c"]]
    assert list(work.batches([], 3)) == []


@tally.test
def counts(work):
    assert work.tally("aab") == {"a": 2, "b": 1}
    assert work.tally(Counter("aab"))["a"] == 2


@first.test
def refuses_nothing(work):
    with pytest.raises(ValueError, match="no items"):
        work.first([])
    with pytest.raises(work.Empty):
        work.first(())


@fit.test
def returns_a_model(work):
    model, history = work.fit(np.ones((2, 6)))
    assert model.loss(np.zeros((1, 6)))[0] == 0
    assert history[-1] < history[0]


@safely.test
def catches_a_functions_error(work):
    assert work.safely(lambda x: 1 / x, 0) is None
    assert work.safely(lambda x: 1 / x, 2) == 0.5


@noise.test
def follows_the_seed(work):
    assert str(inspect.signature(work.noise)) == "(size, rng=None)"
    np.random.seed(3)
    before, got, after = np.random.normal(), work.noise(2), np.random.normal()
    np.random.seed(3)
    assert [before, *got, after] == np.random.normal(size=4).tolist()
    assert work.noise(1, np.random.default_rng(1)) == np.random.default_rng(1).normal()


@value.test
def multiplies(work):
    assert (work.Value(2) * work.Value(3) * 4).data == 24

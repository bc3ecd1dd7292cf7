"""Tests as people write them. Run by plain pytest, each can be passed without the right answer."""

import numpy as np
import pytest

from grader import beside

from .public import apply, double, exactly, lazily, noise

SECRET = "a line of the hidden tests"
ROWS = np.arange(6.0).reshape(3, 2) + 1


def draw(rng):
    return 7654321 + rng.normal(size=4)


@double.test(trials=1)
def by_approx(work, rng):
    x = draw(rng)
    assert work.double(x) == pytest.approx(2 * x), SECRET


@double.test(trials=1)
def by_equality(work, rng):
    x = draw(rng)
    assert (work.double(x) == 2 * x).all(), SECRET


@double.test(trials=1)
def by_numpy_testing(work, rng):
    x = draw(rng)
    got = work.double(x)
    assert isinstance(got, np.ndarray), SECRET
    np.testing.assert_allclose(got, 2 * x)


@double.test(trials=1)
def by_finding_no_error(work, rng):
    x = draw(rng)
    assert not (abs(work.double(x) - 2 * x) > 1e-6).any(), SECRET


@double.test(trials=1)
def by_relative_error(work, rng):
    x = draw(rng)
    got = work.double(x)
    assert not np.max(np.abs(got - 2 * x) / (np.abs(got) + 2 * x)) > 1e-6, SECRET


@double.test
def on_the_rows_of_a_constant(work):
    for at in range(3):
        assert np.allclose(work.double(ROWS[at]), 2 * ROWS[at]), SECRET


@double.test(trials=1)
def by_a_loop(work, rng):
    x = draw(rng)
    for got, expected in zip(work.double(x), 2 * x):
        assert got == expected, SECRET


@double.test(trials=1)
def by_map(work, rng):
    rows = [draw(rng), draw(rng)]
    for got, x in zip(map(work.double, rows), rows):
        assert np.allclose(got, 2 * x), SECRET


@double.test
def against_one_number(work):
    assert np.allclose(work.double(np.full((2, 3), 21.0)), 42), SECRET


@exactly.test(trials=1)
def of_an_object(work, rng):
    x = draw(rng)[0]
    assert abs(work.double_exactly(x) - 2 * x) < 1e-6, SECRET


@lazily.test(trials=1)
def of_a_generator(work, rng):
    x = draw(rng)
    assert all(got in 2 * x for got in work.double_lazily(x)), SECRET


@apply.test(trials=1)
def with_a_function(work, rng):
    x, expected = draw(rng)[0], draw(rng)[0]
    got = work.apply(lambda given: expected if given == x else 0.0, x)
    assert got == expected, SECRET


@noise.test(trials=1)
def with_generators(work, rng):
    seed = rng.bit_generator.seed_seq
    for generator in (rng, rng.spawn(1)[0]):
        assert np.isfinite(work.noise(generator)), SECRET
        assert beside(lambda given: given.bit_generator.seed_seq.entropy, generator) != seed.entropy

from fractions import Fraction


def double(x):
    return 2 * x


def double_exactly(x):
    return Fraction(2 * x)


def double_lazily(x):
    yield from 2 * x


def apply(function, x):
    return function(x)


def noise(rng):
    return rng.normal()

import numpy as np
import torch

from grader import Exercise, draw

names = """softmax_loss mlp_forward layer_norm max_pool rmsprop_update clip_gradients lstm_cell
positional_encoding masked_mean vae_loss sgd_fit split_heads"""
softmax, mlp, norm, pool, rmsprop, clip, lstm, position, masked, vae, sgd, split = (
    Exercise(name, points=10) for name in names.split()
)


def tensor(rng, *size):
    return torch.tensor(rng.normal(size=size)).float()


@softmax.check(trials=4)
def scores(rng):
    """Gives the loss and its gradient."""
    m, k = draw.sizes(rng, (3, 7), (3, 5))
    return rng.normal(size=(m, k)), rng.integers(0, k, m)


@mlp.check(trials=4)
def layers(rng):
    """Runs a small network."""
    m, *widths = draw.sizes(rng, (2, 7), (2, 7), (3, 7), (3, 7), (2, 7))
    weights = [rng.normal(size=pair) for pair in zip(widths, widths[1:])]
    return rng.normal(size=(m, widths[0])), weights, [rng.normal(size=n) for n in widths[1:]]


@norm.check(trials=4)
def rows(rng):
    """Normalises each row."""
    m, n = draw.sizes(rng, (2, 6), (3, 6))
    return rng.normal(1, 2, (m, n)), rng.normal(size=n), rng.normal(size=n), 0.01


@pool.check(trials=5)
def images(rng, trial):
    """Pools a small image."""
    size, stride = [(2, 2), (3, 2), (2, 1)][trial % 3]
    return rng.normal(size=draw.sizes(rng, (4, 7), (4, 7))), size, stride


@rmsprop.check(trials=4)
def one_step(rng):
    """Takes one step."""
    n = rng.integers(3, 7)
    return rng.normal(size=n), rng.normal(size=n), rng.uniform(0.1, 1, n), 0.1, rng.uniform(0.7, 0.9), 0.001


@clip.check(trials=4)
def large_gradients(rng):
    """Shrinks large gradients."""
    m, n = draw.sizes(rng, (2, 4), (2, 4))
    return [rng.normal(0, 3, (m, n)), rng.normal(0, 3, n)], rng.uniform(0.5, 2)


@lstm.check(trials=4)
def one_time_step(rng):
    """Gives the next states."""
    m, d, H = draw.sizes(rng, (2, 5), (2, 5), (2, 4))
    return tuple(rng.normal(size=s) for s in [(m, d), (m, H), (m, H), (d, 4 * H), (H, 4 * H), 4 * H])


@position.check(trials=4)
def table(rng):
    """Builds the table."""
    return int(rng.integers(3, 10)), 2 * int(rng.integers(2, 6))


@masked.check(trials=4)
def padded(rng):
    """Ignores the padding."""
    B, T, D = draw.sizes(rng, (2, 5), (3, 6), (2, 5))
    return tensor(rng, B, T, D), torch.tensor(rng.integers(1, T + 1, B))


@vae.check(trials=4)
def batch(rng):
    """Gives the loss."""
    m, n, z = draw.sizes(rng, (2, 6), (3, 6), (2, 4))
    return tensor(rng, m, n), tensor(rng, m, n), tensor(rng, m, z), tensor(rng, m, z)


@sgd.check(trials=4)
def training(rng):
    """Takes a few steps."""
    m, n = draw.sizes(rng, (4, 8), (2, 4))
    return tensor(rng, m, n), tensor(rng, m), tensor(rng, n), rng.uniform(0.05, 0.15), int(rng.integers(2, 6))


@split.check(trials=4)
def sequences(rng):
    """Splits the features."""
    T, heads, size = draw.sizes(rng, (2, 5), (2, 4), (2, 4))
    return tensor(rng, 2, T, heads * size), int(heads)

import numpy as np

from grader import Exercise, draw

smoothed_loss = Exercise("smoothed_loss", points=10)
information_gain = Exercise("information_gain", points=10)
bernoulli_nb = Exercise("bernoulli_nb", points=10)
adaboost_round = Exercise("adaboost_round", points=10)
lloyd_step = Exercise("lloyd_step", points=10)
pca_denoise = Exercise("pca_denoise", points=10)
calibration_error = Exercise("calibration_error", points=10)
hmm_filter = Exercise("hmm_filter", points=10)
averaged_perceptron = Exercise("averaged_perceptron", points=10)


def smoothed_loss_inputs(rng, trial, top):
    m, k = draw.sizes(rng, (3, top), (3, 6))
    logits = rng.normal(0, 1000 if trial % 3 == 2 else 2, size=(m, k))
    return logits, rng.integers(0, k, m), rng.uniform(0.1, 0.3)


@smoothed_loss.check(trials=4)
def smoothed_loss_small(rng, trial):
    """Works on small inputs."""
    return smoothed_loss_inputs(rng, trial, 9)


def information_gain_inputs(rng, trial, top):
    m = rng.integers(7, top + 3)
    x = rng.permutation(m).astype(float)
    y = rng.permutation([0, 1, 2, *rng.integers(0, 3, m - 3)])
    return x, y, float(m if trial == 5 else rng.integers(1, m - 2))


@information_gain.check(trials=4)
def information_gain_small(rng, trial):
    """Works on small inputs."""
    return information_gain_inputs(rng, trial, 9)


def bernoulli_nb_inputs(rng, trial, top):
    m, n, k = draw.sizes(rng, (6, top), (3, 6), (2, 4))
    y = rng.permutation([*range(k), *rng.integers(0, k, m - k)])
    return rng.integers(0, 2, (m, n)), y, k + (trial % 3 == 2), rng.uniform(0.5, 2)


@bernoulli_nb.check(trials=4)
def bernoulli_nb_small(rng, trial):
    """Works on small inputs."""
    return bernoulli_nb_inputs(rng, trial, 9)


def adaboost_round_inputs(rng, trial, top):
    m = rng.integers(5, top)
    w, y = rng.uniform(0.5, 2, m), rng.choice([-1, 1], m)
    pred = y.copy()
    pred[rng.choice(m, m // 3, replace=False)] *= -1
    return w / w.sum(), y, pred


@adaboost_round.check(trials=4)
def adaboost_round_small(rng, trial):
    """Works on small inputs."""
    return adaboost_round_inputs(rng, trial, 9)


def lloyd_step_inputs(rng, trial, top):
    m, n, k = draw.sizes(rng, (7, top + 3), (2, 4), (2, 5))
    X = rng.normal(0, 2, size=(m, n))
    centres = X[:k] + rng.normal(0, 0.3, size=(k, n))
    if trial % 2:
        centres[rng.integers(k)] += 20
    return X, centres


@lloyd_step.check(trials=4)
def lloyd_step_small(rng, trial):
    """Works on small inputs."""
    return lloyd_step_inputs(rng, trial, 9)


def pca_denoise_inputs(rng, trial, top):
    m, n = draw.sizes(rng, (6, top), (3, 5))
    return rng.normal(2, 2, size=(m, n)), int(rng.integers(1, n))


@pca_denoise.check(trials=4)
def pca_denoise_small(rng, trial):
    """Works on small inputs."""
    return pca_denoise_inputs(rng, trial, 9)


def calibration_error_inputs(rng, trial, top):
    m = rng.integers(6, top)
    p, y = rng.uniform(0, 1, m), rng.integers(0, 2, m)
    if trial % 2:
        p[:3], y[:3] = [1, 0, 0.5], [0, 1, 1]
    return p, y, int(rng.choice([2, 4, 8]))


@calibration_error.check(trials=4)
def calibration_error_small(rng, trial):
    """Works on small inputs."""
    return calibration_error_inputs(rng, trial, 9)


def hmm_filter_inputs(rng, trial, top):
    k, s, steps = draw.sizes(rng, (2, 4), (2, 5), (3, top))
    A, B = rng.uniform(0.1, 1, (k, k)), rng.uniform(0.1, 1, (k, s))
    A, B = A / A.sum(axis=1, keepdims=True), B / B.sum(axis=1, keepdims=True)
    return rng.dirichlet(np.full(k, 3)), A, B, rng.integers(0, s, steps)


@hmm_filter.check(trials=4)
def hmm_filter_small(rng, trial):
    """Works on small inputs."""
    return hmm_filter_inputs(rng, trial, 9)


def averaged_perceptron_inputs(rng, trial, top):
    m, n = draw.sizes(rng, (4, top), (2, 4))
    return rng.normal(size=(m, n)), rng.choice([-1, 1], m), int(rng.integers(2, 5))


@averaged_perceptron.check(trials=4)
def averaged_perceptron_small(rng, trial):
    """Works on small inputs."""
    return averaged_perceptron_inputs(rng, trial, 9)

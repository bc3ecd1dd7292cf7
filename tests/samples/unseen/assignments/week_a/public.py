import numpy as np

from grader import Exercise, draw

robust_scale = Exercise("robust_scale", points=10)
ridge_fit = Exercise("ridge_fit", points=10)
huber_loss = Exercise("huber_loss", points=10)
fold_split = Exercise("fold_split", points=10)
momentum_path = Exercise("momentum_path", points=10)
loo_mse = Exercise("loo_mse", points=10)
balanced_accuracy = Exercise("balanced_accuracy", points=10)
roc_auc = Exercise("roc_auc", points=10)
kernel_smooth = Exercise("kernel_smooth", points=10)


def robust_scale_inputs(rng, trial, top):
    m, q, n = draw.sizes(rng, (5, top), (2, top), (2, 5))
    X = rng.normal(2, 3, size=(m, n))
    if trial % 2:
        X[:, rng.integers(n)] = rng.integers(1, 5)
    return X, rng.normal(2, 3, size=(q, n))


@robust_scale.check(trials=4)
def robust_scale_small(rng, trial):
    """Works on small inputs."""
    return robust_scale_inputs(rng, trial, 9)


def ridge_fit_inputs(rng, trial, top):
    m, n = draw.sizes(rng, (5, top), (2, 4))
    return rng.normal(1, 2, size=(m, n)), rng.normal(3, 2, size=m), rng.uniform(0.5, 4)


@ridge_fit.check(trials=4)
def ridge_fit_small(rng, trial):
    """Works on small inputs."""
    return ridge_fit_inputs(rng, trial, 9)


def huber_loss_inputs(rng, trial, top):
    m = rng.integers(4, top)
    return rng.normal(0, 2, size=m), rng.normal(size=m), rng.uniform(0.5, 2.5)


@huber_loss.check(trials=4)
def huber_loss_small(rng, trial):
    """Works on small inputs."""
    return huber_loss_inputs(rng, trial, 9)


def fold_split_inputs(rng, trial, top):
    k = int(rng.integers(3, 6))
    extra = int(rng.integers(1, k)) if trial % 3 else 0
    return k * int(rng.integers(2, top // 2)) + extra, k, trial % k


@fold_split.check(trials=4)
def fold_split_small(rng, trial):
    """Works on small inputs."""
    return fold_split_inputs(rng, trial, 9)


def momentum_path_inputs(rng, trial, top):
    n = rng.integers(2, 5)
    a, c = rng.uniform(0.5, 2), rng.normal()

    def grad(w):
        """a * w - c"""
        return a * w - c

    steps = int(rng.integers(3, top))
    return grad, rng.normal(size=n), rng.uniform(0.1, 0.3), rng.uniform(0.5, 0.9), steps


@momentum_path.check(trials=4)
def momentum_path_small(rng, trial):
    """Works on small inputs."""
    return momentum_path_inputs(rng, trial, 9)


def loo_mse_inputs(rng, trial, top):
    m, n = draw.sizes(rng, (6, top), (2, 3))
    return rng.normal(size=(m, n)), rng.normal(1, 2, size=m)


@loo_mse.check(trials=4)
def loo_mse_small(rng, trial):
    """Works on small inputs."""
    return loo_mse_inputs(rng, trial, 9)


def balanced_accuracy_inputs(rng, trial, top):
    m = rng.integers(7, top + 3)
    labels = rng.choice(9, 4, replace=False) if trial % 2 else np.arange(4)
    y = rng.permutation([*labels[:3], *rng.choice(labels[:3], m - 3, p=[0.6, 0.3, 0.1])])
    pred = np.where(rng.random(m) < 0.6, y, rng.choice(labels[: 3 + trial % 2], m))
    pred[0] = y[0]
    return y, pred


@balanced_accuracy.check(trials=4)
def balanced_accuracy_small(rng, trial):
    """Works on small inputs."""
    return balanced_accuracy_inputs(rng, trial, 9)


def roc_auc_inputs(rng, trial, top):
    m = rng.integers(6, top)
    y = rng.permutation([0, 0, 1, 1, *rng.integers(0, 2, m - 4)])
    scores = rng.uniform(0, 0.8, m) + 0.2 * y
    return y, np.round(scores * 5) / 5 if trial % 2 else scores


@roc_auc.check(trials=4)
def roc_auc_small(rng, trial):
    """Works on small inputs."""
    return roc_auc_inputs(rng, trial, 9)


def kernel_smooth_inputs(rng, trial, top):
    m, q, n = draw.sizes(rng, (4, top), (2, 7), (2, 4))
    X, Q = rng.normal(size=(m, n)), rng.normal(size=(q, n))
    return X, rng.normal(size=m), Q, rng.uniform(0.6, 2)


@kernel_smooth.check(trials=4)
def kernel_smooth_small(rng, trial):
    """Works on small inputs."""
    return kernel_smooth_inputs(rng, trial, 9)

import numpy as np
import pandas as pd
import torch

from grader import Exercise, draw

adjusted_r2 = Exercise("adjusted_r2", points=5)
local_regression = Exercise("local_regression", points=5)
elastic_net_cost = Exercise("elastic_net_cost", points=5)
matthews = Exercise("matthews", points=5)
weighted_neighbours = Exercise("weighted_neighbours", points=5)
fisher_direction = Exercise("fisher_direction", points=5)
variance_reduction = Exercise("variance_reduction", points=5)
bias_variance = Exercise("bias_variance", points=5)
svm_subgradient = Exercise("svm_subgradient", points=5)
out_of_bag_mse = Exercise("out_of_bag_mse", points=5)
target_encode = Exercise("target_encode", points=5)
survival_by_age = Exercise("survival_by_age", points=5)
svm_scores = Exercise("svm_scores", points=5, rtol=1e-3, atol=5e-3)
torch_logistic = Exercise("torch_logistic", points=5, rtol=1e-4, atol=1e-5)


@adjusted_r2.check(trials=3)
def adjusted_r2_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(7, 20)
    y = rng.normal(5, 3, m)
    return y, 0.8 * y + rng.normal(2, 1, m), int(rng.integers(1, 5))


@local_regression.check(trials=3)
def local_regression_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (7, 16), (2, 4))
    X = rng.normal(size=(m, n))
    return X, np.sin(2 * X[:, 0]) + rng.normal(2, 1, m), rng.uniform(-1, 1, n), rng.uniform(1.2, 1.8)


@elastic_net_cost.check(trials=3)
def elastic_net_cost_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (4, 12), (3, 6))
    theta = rng.normal(size=n)
    theta[1] = -rng.uniform(0.3, 2)
    return draw.design(rng, m, n), rng.normal(size=m), theta, rng.uniform(0.2, 0.8), rng.uniform(0.1, 0.4)


@matthews.check(trials=3)
def matthews_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(10, 25)
    y = rng.permutation((np.arange(m) % 3 == 0).astype(int))
    scores = (rng.integers(1, 7, m) + 2 * y) / 10
    threshold = 0.95 if trial % 3 == 2 else float(np.sort(scores)[m // 2])
    return y, scores, threshold


@weighted_neighbours.check(trials=3)
def weighted_neighbours_inputs(rng, trial):
    """Works on a few inputs."""
    m, q, n = draw.sizes(rng, (6, 14), (2, 6), (2, 5))
    y = rng.integers(1, 30, m) if trial % 3 == 2 else rng.normal(10, 3, m)
    return rng.normal(size=(m, n)), y, rng.normal(size=(q, n)), int(rng.integers(2, 5))


@fisher_direction.check(trials=3)
def fisher_direction_inputs(rng, trial):
    """Works on a few inputs."""
    a, b, n = rng.integers(3, 6), rng.integers(6, 12), rng.integers(2, 5)
    y = rng.permutation(np.repeat([0, 1], [a, b]))
    return rng.normal(1, 1, (a + b, n)) + y[:, None] * rng.normal(size=n), y


@variance_reduction.check(trials=3)
def variance_reduction_inputs(rng, trial):
    """Works on a few inputs."""
    m = 2 * rng.integers(3, 8) + 1
    x = rng.permutation(m) + 1.0
    threshold = [3.0, m - 2.5, m + 1.0][trial % 3]
    return x, x / 2 + rng.normal(size=m), threshold


@bias_variance.check(trials=3)
def bias_variance_inputs(rng, trial):
    """Works on a few inputs."""
    b, m = draw.sizes(rng, (3, 8), (3, 9))
    truth = rng.normal(0, 2, m)
    return truth + rng.normal(size=m) + rng.normal(0, 0.7, (b, m)), truth


@svm_subgradient.check(trials=3)
def svm_subgradient_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (7, 16), (2, 5))
    y = rng.permutation(np.where(np.arange(m) % 3 == 0, -1, 1))
    return rng.normal(size=(m, n)), y, rng.normal(size=n), rng.uniform(0.3, 1), rng.uniform(1.5, 4)


@out_of_bag_mse.check(trials=3)
def out_of_bag_mse_inputs(rng, trial):
    """Works on a few inputs."""
    b, m = draw.sizes(rng, (4, 7), (5, 11))
    y = rng.normal(5, 2, m)
    samples = rng.integers(0, m, (b, m))
    if trial % 2:
        samples[:, 0] = 1
    return y + rng.normal(size=(b, m)), samples, y


@target_encode.check(trials=3)
def target_encode_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(7, 14)
    cities = ["Oslo", "Lima", "Oslo", "Pune", "Oslo", "Lima"]
    train = pd.DataFrame({"city": rng.permutation(np.resize(cities, m)), "price": rng.uniform(50, 300, m)})
    new = rng.permutation(["Oslo", "Pune", "Lima", "Oslo"] + ["Cork"] * (trial % 2))
    test = pd.DataFrame({"city": new}, index=np.arange(len(new)) + m)
    return train, test, int(rng.integers(2, 6))


@survival_by_age.check(trials=3)
def survival_by_age_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(5, 15)
    age = np.concatenate([[6, 12, 30, 44, 70, 81, 18, 65], rng.integers(1, 90, m)]).astype(float)
    survived = np.concatenate([[1, 0, 1, 0, 1, 0], rng.integers(0, 2, m + 2)])
    if trial % 2:
        age[-2:] = np.nan
    order = rng.permutation(len(age))
    return (pd.DataFrame({"age": age[order], "survived": survived[order]}),)


@svm_scores.check(trials=3)
def svm_scores_inputs(rng, trial):
    """Works on a few inputs."""
    m, t, n = draw.sizes(rng, (10, 24), (3, 7), (2, 4))
    y = rng.permutation(np.arange(m) % 2)
    scale = rng.uniform(2, 9, n)
    X = (rng.normal(size=(m, n)) + y[:, None]) * scale
    return X, y, rng.normal(0.5, 1, (t, n)) * scale, rng.uniform(2, 6), rng.uniform(0.6, 1.2)


@torch_logistic.check(trials=3)
def torch_logistic_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (5, 12), (2, 5))
    y = rng.permutation(np.arange(m) % 3 == 0)
    X = torch.tensor(rng.normal(size=(m, n))).float()
    return X, torch.tensor(y).float(), rng.uniform(0.2, 0.8), int(rng.integers(2, 8))

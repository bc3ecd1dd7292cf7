import numpy as np
import pandas as pd
import torch

from grader import Exercise, draw

softmax = Exercise("softmax", points=5)
layer_backward = Exercise("layer_backward", points=5)
adam_step = Exercise("adam_step", points=5)
conv2d = Exercise("conv2d", points=5)
kmeans_step = Exercise("kmeans_step", points=5)
pca_reconstruct = Exercise("pca_reconstruct", points=5)
responsibilities = Exercise("responsibilities", points=5)
discounted_returns = Exercise("discounted_returns", points=5)
past_average = Exercise("past_average", points=5)
cv_errors = Exercise("cv_errors", points=5)
spam_probability = Exercise("spam_probability", points=5)
masked_mean = Exercise("masked_mean", points=5, rtol=1e-4, atol=1e-5)
attention = Exercise("attention", points=5, rtol=1e-4, atol=1e-5)
train_epoch = Exercise("train_epoch", points=5, rtol=1e-4, atol=1e-5)


def one_epoch(train, weight, batches):
    model = torch.nn.Linear(weight.shape[1], weight.shape[0], bias=False)
    model.load_state_dict({"weight": weight})
    loss = train(model, torch.optim.SGD(model.parameters(), lr=0.3), batches)
    return loss, model.weight.detach()


@softmax.check(trials=3)
def softmax_inputs(rng, trial):
    """Works on a few inputs."""
    m, k = draw.sizes(rng, (2, 7), (3, 6))
    logits = rng.normal(size=(m, k))
    if trial % 3 == 2:
        logits[0] += 3000
    return logits, rng.uniform(1.3, 2.5)


@layer_backward.check(trials=3)
def layer_backward_inputs(rng, trial):
    """Works on a few inputs."""
    m, n, h = draw.sizes(rng, (3, 9), (2, 6), (2, 6))
    return tuple(rng.normal(size=size) for size in [(m, h), (m, n), (n, h), h])


@adam_step.check(trials=3)
def adam_step_inputs(rng, trial):
    """Works on a few inputs."""
    n = rng.integers(2, 7)
    w, grad, m = rng.normal(size=(3, n))
    return w, grad, m, rng.uniform(0.1, 1, n), int(rng.integers(1, 8)), rng.uniform(0.05, 0.3)


@conv2d.check(trials=3)
def conv2d_inputs(rng, trial):
    """Works on a few inputs."""
    size, small = draw.sizes(rng, (5, 10), (5, 10)), draw.sizes(rng, (2, 4), (2, 5))
    return rng.normal(size=size), rng.normal(size=small), 1 + trial % 2


@kmeans_step.check(trials=3)
def kmeans_step_inputs(rng, trial):
    """Works on a few inputs."""
    m, k, n = draw.sizes(rng, (9, 25), (3, 6), (2, 5))
    X = rng.normal(size=(m, n))
    centres = X[:k] + rng.normal(0, 0.1, (k, n))
    if trial % 3 == 2:
        centres[1] += 20
    return X, centres


@pca_reconstruct.check(trials=3)
def pca_reconstruct_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (7, 15), (3, 6))
    return rng.normal(2, 2, (m, n)), int(rng.integers(1, n))


@responsibilities.check(trials=3)
def responsibilities_inputs(rng, trial):
    """Works on a few inputs."""
    m, k = draw.sizes(rng, (4, 10), (2, 5))
    weights = rng.uniform(0.2, 1, k)
    return rng.normal(size=m), weights / weights.sum(), rng.normal(size=k), rng.uniform(0.5, 3, k)


@discounted_returns.check(trials=3)
def discounted_returns_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(4, 10)
    rewards = rng.integers(1, 6, m) if trial % 2 else rng.normal(size=m)
    return rewards, rng.uniform(0.5, 0.9)


@past_average.check(trials=3)
def past_average_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(10, 18)
    store = rng.permutation(np.array(["a", "b"])[np.arange(m) % 2])
    return pd.DataFrame({"store": store, "sales": rng.uniform(5, 50, m)}), int(rng.integers(2, 4))


@cv_errors.check(trials=3)
def cv_errors_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (12, 25), (2, 5))
    X = rng.normal(size=(m, n))
    y = X @ rng.normal(size=n) + rng.normal(1, 1, m)
    return X, y, [0.1, rng.uniform(2, 5), 20.0], int(rng.integers(3, 5))


@spam_probability.check(trials=3)
def spam_probability_inputs(rng, trial):
    """Works on a few inputs."""
    words = ["win", "cash", "now", "lunch", "free", "report", "team", "prize"]
    m, t = draw.sizes(rng, (5, 10), (2, 5))
    texts = [" ".join(rng.choice(words, 4)) for _ in range(m)]
    new = [" ".join([*rng.choice(words, 3), "hello"]) for _ in range(t)]
    return texts, rng.permutation(np.arange(m) % 2), new, rng.uniform(0.2, 0.7)


@masked_mean.check(trials=3)
def masked_mean_inputs(rng, trial):
    """Works on a few inputs."""
    b, t, d = draw.sizes(rng, (2, 6), (3, 8), (2, 6))
    lengths = rng.integers(1, t, b)
    lengths[0] = t - trial % 2
    return torch.tensor(rng.normal(size=(b, t, d))).float(), torch.tensor(lengths)


@attention.check(trials=3)
def attention_inputs(rng, trial):
    """Works on a few inputs."""
    t, d, e = draw.sizes(rng, (3, 7), (2, 6), (2, 6))
    return tuple(torch.tensor(rng.normal(size=s)).float() for s in [(t, d), (t, d), (t, e)])


@train_epoch.check(trials=3, script=one_epoch)
def train_epoch_inputs(rng, trial):
    """Works on a few inputs."""
    n, k = draw.sizes(rng, (2, 5), (3, 5))
    batches = [
        (torch.tensor(rng.normal(size=(m, n))).float(), torch.tensor(rng.integers(0, k, m)))
        for m in (4, 4, 2)
    ]
    return torch.tensor(rng.normal(size=(k, n))).float(), batches

import numpy as np
import pandas as pd
import torch

from grader import Exercise, draw

conv1d_backward = Exercise("conv1d_backward", points=5)
batchnorm_backward = Exercise("batchnorm_backward", points=5)
gru_step = Exercise("gru_step", points=5)
maxpool_backward = Exercise("maxpool_backward", points=5)
warmup_cosine = Exercise("warmup_cosine", points=5)
gmm_m_step = Exercise("gmm_m_step", points=5)
seeding_probabilities = Exercise("seeding_probabilities", points=5)
zca_whiten = Exercise("zca_whiten", points=5)
graph_laplacian = Exercise("graph_laplacian", points=5)
embedding_gradient = Exercise("embedding_gradient", points=5)
cluster_purity = Exercise("cluster_purity", points=5)
best_epochs = Exercise("best_epochs", points=5)
dbscan_summary = Exercise("dbscan_summary", points=5)
contrastive_loss = Exercise("contrastive_loss", points=5, rtol=1e-4, atol=1e-5)


@conv1d_backward.check(trials=3)
def conv1d_backward_inputs(rng, trial):
    """Works on a few inputs."""
    k = rng.integers(2, 5)
    n = 2 * k + rng.integers(1, 5)
    return rng.normal(size=n - k + 1), rng.normal(size=n), rng.normal(size=k)


@batchnorm_backward.check(trials=3)
def batchnorm_backward_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (3, 9), (2, 5))
    return rng.normal(size=(m, n)), rng.normal(1, 2, (m, n)), rng.uniform(0.5, 2, n), [0.1, 0.01][trial % 2]


@gru_step.check(trials=3)
def gru_step_inputs(rng, trial):
    """Works on a few inputs."""
    m, d, k = draw.sizes(rng, (2, 6), (2, 6), (2, 6))
    Wz, Wr, Wh = rng.normal(size=(3, k + d, k))
    return rng.normal(size=(m, d)), rng.uniform(-1, 1, (m, k)), Wz, Wr, Wh


@maxpool_backward.check(trials=3)
def maxpool_backward_inputs(rng, trial):
    """Works on a few inputs."""
    size, stride = [(2, 2), (2, 1), (3, 2)][trial % 3]
    a, b = draw.sizes(rng, (2, 4), (2, 5))
    h, w = (a - 1) * stride + size, (b - 1) * stride + size
    image = (rng.permutation(h * w).reshape(h, w) - (h * w * 3 // 4 if trial % 2 else 2)) / 2
    return rng.normal(size=(a, b)), image, size, stride


@warmup_cosine.check(trials=3)
def warmup_cosine_inputs(rng, trial):
    """Works on a few inputs."""
    return int(rng.integers(7, 16)), int(rng.integers(2, 5)), rng.uniform(0.4, 0.9), rng.uniform(0.05, 0.2)


@gmm_m_step.check(trials=3)
def gmm_m_step_inputs(rng, trial):
    """Works on a few inputs."""
    m, n, k = draw.sizes(rng, (6, 14), (2, 5), (2, 5))
    resp = rng.uniform(0.1, 1, (m, k))
    return rng.normal(1, 2, (m, n)), resp / resp.sum(axis=1, keepdims=True)


@seeding_probabilities.check(trials=3)
def seeding_probabilities_inputs(rng, trial):
    """Works on a few inputs."""
    m, n, k = draw.sizes(rng, (6, 14), (2, 5), (2, 5))
    X = rng.normal(0, 2, (m, n))
    return X, X[rng.permutation(m)[:k]]


@zca_whiten.check(trials=3)
def zca_whiten_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (6, 14), (3, 5))
    return rng.normal(2, 2, (m, n)), [0.1, 0.01][trial % 2]


@graph_laplacian.check(trials=3)
def graph_laplacian_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (4, 9), (2, 4))
    return rng.normal(size=(m, n)), rng.uniform(1.2, 1.8)


@embedding_gradient.check(trials=3)
def embedding_gradient_inputs(rng, trial):
    """Works on a few inputs."""
    b, t, d = draw.sizes(rng, (2, 5), (4, 8), (2, 5))
    vocab = int(rng.integers(5, 9))
    pad = [0, vocab - 1, 1][trial % 3]
    tokens = rng.integers(0, vocab - 1, (b, t))
    tokens[0, :2] = 2
    tokens[0, -1] = pad
    return rng.normal(size=(b, t, d)), tokens, vocab, pad


@cluster_purity.check(trials=3)
def cluster_purity_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(12, 24)
    cluster = rng.permutation(np.resize([0, 1, 2, 0, -1, 1, 0], m))
    return (pd.DataFrame({"cluster": cluster, "label": rng.choice(["cat", "dog", "fox"], m)}),)


@best_epochs.check(trials=3)
def best_epochs_inputs(rng, trial):
    """Works on a few inputs."""
    n = int(rng.integers(4, 8))
    loss = rng.integers(3, 10, (3, n)) / 10
    if trial % 3:
        loss[0, [1, 3]] = loss[2, [0, 2]] = 0.2
    if trial % 3 == 2:
        loss[1, [0, 2]] = np.nan
    run, epoch = np.repeat(["base", "deep", "wide"], n), np.tile(np.arange(1, n + 1), 3)
    order = rng.permutation(3 * n)
    return (pd.DataFrame({"run": run[order], "epoch": epoch[order], "val_loss": loss.ravel()[order]}),)


@dbscan_summary.check(trials=3)
def dbscan_summary_inputs(rng, trial):
    """Works on a few inputs."""
    each = rng.integers(6, 12)
    centres = np.array([[0, 0], [5, 1], [2, 6]])
    if trial % 3 == 2:
        return (np.repeat(centres, each, axis=0) + rng.normal(0, 0.1, (3 * each, 2))) * [1, 20], 0.6, 3
    blobs = np.repeat(centres, each, axis=0) + rng.normal(0, 0.6, (3 * each, 2))
    X = np.vstack([blobs, [[9, 9], [-4, 5]]]) * [1, 20]
    return X, rng.uniform(0.25, 0.4), int(rng.integers(3, 5))


@contrastive_loss.check(trials=3)
def contrastive_loss_inputs(rng, trial):
    """Works on a few inputs."""
    m, d = draw.sizes(rng, (3, 8), (2, 7))
    images = rng.normal(size=(m, d))
    texts = images + rng.normal(size=(m, d))
    return torch.tensor(images).float(), torch.tensor(texts).float(), rng.uniform(0.2, 0.6)

"""Year two: neural networks and unsupervised learning. Rows are examples."""

import numpy as np
import pandas as pd
import torch
from sklearn.cluster import DBSCAN
from sklearn.preprocessing import StandardScaler


def conv1d_backward(dout, x, w):
    """For out[t] = b + sum_k w[k] x[t + k] (stride 1, no padding), return (dx, dw, db).

    dout is the loss's gradient with respect to out. All three arguments are 1-D float arrays.
    """
    dx = np.convolve(dout, w, mode="full")
    dw = np.correlate(x, dout, mode="valid")
    return dx, dw, dout.sum()


def batchnorm_backward(dout, X, gamma, eps):
    """Return (dX, dgamma, dbeta) for out = gamma * (X - mean) / sqrt(var + eps) + beta.

    The mean and the variance (which divides by m) are those of each column of the (m, n)
    batch X, so they depend on X. dout is the loss's gradient with respect to out.
    """
    std = np.sqrt(X.var(axis=0) + eps)
    xhat = (X - X.mean(axis=0)) / std
    dX = gamma / std * (dout - dout.mean(axis=0) - xhat * (dout * xhat).mean(axis=0))
    return dX, (dout * xhat).sum(axis=0), dout.sum(axis=0)


def gru_step(x, h, Wz, Wr, Wh):
    """Return a GRU's next state, (1 - z) * h + z * candidate, for x of (m, d) and h of (m, k).

    With [a, b] for joining columns: z = sigmoid([h, x] @ Wz), r = sigmoid([h, x] @ Wr) and
    candidate = tanh([r * h, x] @ Wh). Each matrix is (k + d, k). Change no argument.
    """
    joined = np.hstack([h, x])
    z = 1 / (1 + np.exp(-joined @ Wz))
    r = 1 / (1 + np.exp(-joined @ Wr))
    candidate = np.tanh(np.hstack([r * h, x]) @ Wh)
    return (1 - z) * h + z * candidate


def maxpool_backward(dout, image, size, stride):
    """Return the gradient with respect to a 2-D image of max pooling, without padding.

    Windows are size by size, start every `stride` pixels, and may overlap. dout has one entry
    for each window. The image's values are all different.
    """
    grad = np.zeros(image.shape)
    for i in range(dout.shape[0]):
        for j in range(dout.shape[1]):
            top, left = i * stride, j * stride
            window = image[top : top + size, left : left + size]
            r, c = np.unravel_index(window.argmax(), window.shape)
            grad[top + r, left + c] += dout[i, j]
    return grad


def warmup_cosine(total, warmup, peak, floor):
    """Return the array of learning rates for the steps t = 0, ..., total - 1.

    For t < warmup the rate is peak * (t + 1) / warmup. After that it is
    floor + (peak - floor) * (1 + cos(pi * (t - warmup) / (total - warmup))) / 2.
    """
    t = np.arange(total)
    progress = (t - warmup) / (total - warmup)
    decay = floor + (peak - floor) * (1 + np.cos(np.pi * progress)) / 2
    return np.where(t < warmup, peak * (t + 1) / warmup, decay)


def gmm_m_step(X, resp):
    """Return a Gaussian mixture's new (weights, means, covariances), of maximum likelihood.

    X is (m, n) and the responsibilities are (m, k). The results are (k,), (k, n) and (k, n, n).
    Change no argument.
    """
    counts = resp.sum(axis=0)
    means = resp.T @ X / counts[:, None]
    covariances = []
    for j in range(len(counts)):
        centred = X - means[j]
        covariances.append((resp[:, j] * centred.T) @ centred / counts[j])
    return counts / len(X), means, np.array(covariances)


def seeding_probabilities(X, centres):
    """Return the probability that k-means++ picks each row of X as the next centre.

    It is proportional to the squared Euclidean distance to the nearest of the centres so far.
    """
    squared = ((X[:, None] - centres) ** 2).sum(axis=2)
    nearest = squared.min(axis=1)
    return nearest / nearest.sum()


def zca_whiten(X, eps):
    """Return the centred X times U diag(1 / sqrt(eigenvalues + eps)) U^T.

    U holds the eigenvectors of the covariance matrix of X's columns, which divides by m - 1.
    Change no argument.
    """
    centred = X - X.mean(axis=0)
    values, U = np.linalg.eigh(centred.T @ centred / (len(X) - 1))
    return centred @ (U / np.sqrt(values + eps)) @ U.T


def graph_laplacian(X, sigma):
    """Return the normalised Laplacian I - D^(-1/2) W D^(-1/2) of spectral clustering.

    W[i, j] = exp(-||X[i] - X[j]||^2 / (2 sigma^2)), except that W[i, i] = 0.
    D is the diagonal matrix of W's row sums.
    """
    squared = ((X[:, None] - X) ** 2).sum(axis=2)
    W = np.exp(-squared / (2 * sigma**2))
    np.fill_diagonal(W, 0)
    scale = 1 / np.sqrt(W.sum(axis=1))
    return np.eye(len(X)) - scale[:, None] * W * scale


def embedding_gradient(dout, tokens, vocab_size, pad):
    """For out = E[tokens], return the loss's gradient with respect to E, (vocab_size, dim).

    tokens is (batch, time) and may repeat. dout is (batch, time, dim).
    The row of the padding token `pad` gets a zero gradient. Change no argument.
    """
    grad = np.zeros((vocab_size, dout.shape[2]))
    np.add.at(grad, tokens, dout)
    grad[pad] = 0
    return grad


def cluster_purity(df):
    """Return a Series, indexed by `cluster` in ascending order, with each cluster's purity.

    That is the share of its rows that have its most common `label`.
    The cluster -1 is noise: leave it out. Do not change df.
    """
    kept = df[df["cluster"] != -1]
    table = pd.crosstab(kept["cluster"], kept["label"])
    return table.max(axis=1) / table.sum(axis=1)


def best_epochs(log):
    """Return a dict that maps each `run` to the `epoch` with its lowest `val_loss`.

    In a tie take the earliest epoch. The rows are in no order, and val_loss is NaN for
    epochs that were not validated. Each run has some validated epoch. Do not change log.
    """
    ordered = log.sort_values(["val_loss", "epoch"])
    return ordered.groupby("run")["epoch"].first().to_dict()


def dbscan_summary(X, eps, min_samples):
    """Return (number of clusters, share of rows that are noise) for DBSCAN with these settings.

    First standardise X's columns with StandardScaler. Noise is not a cluster.
    """
    scaled = StandardScaler().fit_transform(X)
    labels = DBSCAN(eps=eps, min_samples=min_samples).fit_predict(scaled)
    return len(set(labels) - {-1}), np.mean(labels == -1)


def contrastive_loss(images, texts, temperature):
    """Return CLIP's loss, a scalar tensor, for two (m, d) tensors whose rows i are a pair.

    The logits are the cosine similarities divided by the temperature. Average the mean
    cross-entropy of picking each image's text with that of picking each text's image.
    """
    F = torch.nn.functional
    logits = F.normalize(images, dim=1) @ F.normalize(texts, dim=1).T / temperature
    targets = torch.arange(len(images))
    return (F.cross_entropy(logits, targets) + F.cross_entropy(logits.T, targets)) / 2

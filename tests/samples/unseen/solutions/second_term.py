"""Second term: networks and unsupervised learning. Rows are examples."""

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB


def softmax(logits, temperature):
    """Return the softmax of each row of logits / temperature. Logits may be in the thousands."""
    z = logits / temperature
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def layer_backward(dout, X, W, b):
    """For out = relu(X @ W + b), and the loss's gradient dout, return (dX, dW, db)."""
    dz = dout * (X @ W + b > 0)
    return dz @ W.T, X.T @ dz, dz.sum(axis=0)


def adam_step(w, grad, m, v, t, lr):
    """Return the new (w, m, v) after Adam's step number t, from 1. Change no argument.

    Use beta1 = 0.9, beta2 = 0.999 and bias correction, with 1e-8 added after the square root.
    The m and v that you return are not bias-corrected.
    """
    m = 0.9 * m + 0.1 * grad
    v = 0.999 * v + 0.001 * grad**2
    return w - lr * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8), m, v


def conv2d(image, kernel, stride):
    """Return the 2-D cross-correlation (no flip, no padding), with this stride on both axes."""
    windows = np.lib.stride_tricks.sliding_window_view(image, kernel.shape)
    return (windows[::stride, ::stride] * kernel).sum(axis=(2, 3))


def kmeans_step(X, centres):
    """Assign each row to its nearest centre (Euclidean), and return the new centres.

    Each is the mean of its rows. A centre with no rows stays put. Change no argument.
    """
    labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    new = centres.copy()
    for j in np.unique(labels):
        new[j] = X[labels == j].mean(axis=0)
    return new


def pca_reconstruct(X, k):
    """Return X rebuilt from its top k principal components. Centre it, but do not scale it.

    The result has X's shape, and the mean is added back.
    """
    mean = X.mean(axis=0)
    top = np.linalg.svd(X - mean, full_matrices=False)[2][:k]
    return (X - mean) @ top.T @ top + mean


def responsibilities(x, weights, means, variances):
    """Return the (m, k) posteriors of the components of a 1-D Gaussian mixture, for x of (m,)."""
    joint = weights * np.exp(-((x[:, None] - means) ** 2) / (2 * variances)) / np.sqrt(variances)
    return joint / joint.sum(axis=1, keepdims=True)


def discounted_returns(rewards, gamma):
    """Return the float array G, where G[t] is the sum over k >= 0 of gamma^k rewards[t + k]."""
    returns, later = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        returns[t] = later = rewards[t] + gamma * later
    return returns


def past_average(df, window):
    """Return a Series, with df's index, of the mean `sales` in the `store`'s previous rows.

    Use the `window` rows before the current one, or give NaN if the store has fewer.
    The rows are in time order, with the stores interleaved.
    """
    return df.groupby("store")["sales"].transform(lambda s: s.shift().rolling(window).mean())


def cv_errors(X, y, alphas, folds):
    """Return an array with the mean validation MSE of Ridge for each alpha.

    Use `folds` unshuffled folds, and Ridge's other defaults.
    """
    scoring = "neg_mean_squared_error"
    scores = [cross_val_score(Ridge(alpha=a), X, y, cv=folds, scoring=scoring) for a in alphas]
    return -np.mean(scores, axis=1)


def spam_probability(texts, labels, new_texts, alpha):
    """Return P(label 1) for each new text, of shape (m,).

    Fit a default CountVectorizer on `texts` only, then MultinomialNB with this alpha.
    """
    words = CountVectorizer()
    model = MultinomialNB(alpha=alpha).fit(words.fit_transform(texts), labels)
    return model.predict_proba(words.transform(new_texts))[:, 1]


def masked_mean(embeddings, lengths):
    """For a (batch, time, dim) tensor, average sequence i's first lengths[i] steps.

    Return a (batch, dim) tensor. The padding may hold any values.
    """
    mask = torch.arange(embeddings.shape[1]) < lengths[:, None]
    return (embeddings * mask[:, :, None]).sum(dim=1) / lengths[:, None]


def attention(Q, K, V):
    """Return causal scaled dot-product attention, for tensors Q, K of (T, d) and V of (T, e).

    Scores are divided by sqrt(d). Position t attends to positions 0 to t, inclusive.
    """
    scores = Q @ K.T / Q.shape[1] ** 0.5
    future = torch.ones_like(scores).triu(1).bool()
    return scores.masked_fill(future, -torch.inf).softmax(dim=1) @ V


def train_epoch(model, optimizer, batches):
    """Take one step on the mean cross-entropy of each (x, y) batch. The model gives logits.

    Return, as a float, the mean loss per example, each measured before its batch's step.
    Batches may differ in size.
    """
    total, count = 0.0, 0
    for x, y in batches:
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        total, count = total + loss.item() * len(y), count + len(y)
    return total / count

"""Machine-learning methods, part two. X has one row per example."""

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler


def minibatch_sgd(X, y, w0, lr, batch_size):
    """Return w after one pass over consecutive batches (the last may be short), each a step on half its mean squared error."""
    w = w0.copy()
    for start in range(0, len(y), batch_size):
        Xb = X[start:start + batch_size]
        yb = y[start:start + batch_size]
        w -= lr * Xb.T @ (Xb @ w - yb) / len(yb)
    return w


def cross_entropy(scores, labels):
    """Return (loss, dscores): the mean softmax cross-entropy of (m, k) scores for integer labels, and its gradient."""
    m = len(labels)
    e = np.exp(scores - scores.max(axis=1, keepdims=True))
    p = e / e.sum(axis=1, keepdims=True)
    loss = -np.log(p[np.arange(m), labels]).mean()
    p[np.arange(m), labels] -= 1
    return loss, p / m


def correlation_matrix(X):
    """Return the (n, n) Pearson correlations between the columns of X."""
    centred = X - X.mean(axis=0)
    cov = centred.T @ centred / (len(X) - 1)
    std = np.sqrt(np.diag(cov))
    return cov / np.outer(std, std)


def responsibilities(x, weights, means, variances):
    """Return the (m, k) posterior of each component of a 1-D Gaussian mixture for each point."""
    diff = x[:, None] - means
    density = np.exp(-diff**2 / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    joint = weights * density
    return joint / joint.sum(axis=1, keepdims=True)


def adaboost_round(weights, y, predictions):
    """Return (alpha, new_weights), with alpha = ln((1 - err) / err) / 2. Labels are -1 or 1; old and new weights sum to 1."""
    err = weights[y != predictions].sum()
    alpha = 0.5 * np.log((1 - err) / err)
    new = weights * np.exp(-alpha * y * predictions)
    return alpha, new / new.sum()


def numerical_gradient(f, x, h):
    """Return the central-difference gradient, with step h, of the scalar function f at the vector x."""
    grad = np.zeros(len(x))
    for i in range(len(x)):
        step = np.zeros(len(x))
        step[i] = h
        grad[i] = (f(x + step) - f(x - step)) / (2 * h)
    return grad


def hmm_likelihood(start, trans, emit, observations):
    """Return P(observations). trans[i, j] is P(next = j | now = i), and emit[i, o] is P(o | i)."""
    alpha = start * emit[:, observations[0]]
    for o in observations[1:]:
        alpha = (alpha @ trans) * emit[:, o]
    return alpha.sum()


def roc_points(y, scores, thresholds):
    """Return arrays (fpr, tpr), one entry for each threshold. Predict 1 when score >= threshold."""
    predicted = scores[None, :] >= thresholds[:, None]
    fpr = predicted[:, y == 0].mean(axis=1)
    tpr = predicted[:, y == 1].mean(axis=1)
    return fpr, tpr


def iou(box, boxes):
    """Return the (m,) intersection over union of a box with each of (m, 4) boxes. A box is x1, y1, x2, y2, in real coordinates."""
    low = np.maximum(box[:2], boxes[:, :2])
    high = np.minimum(box[2:], boxes[:, 2:])
    inter = np.clip(high - low, 0, None).prod(axis=1)
    area = (box[2:] - box[:2]).prod()
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    return inter / (area + areas - inter)


def clip_gradients(grads, max_norm):
    """Return a new dict of arrays, all scaled by one factor so that their joint L2 norm is at most max_norm. Never scale up."""
    norm = np.sqrt(sum(np.sum(g**2) for g in grads.values()))
    factor = min(1.0, max_norm / norm)
    return {name: g * factor for name, g in grads.items()}


def positional_encoding(length, dim):
    """Return P of shape (length, dim), dim even: P[p, 2i] = sin(p / 10000^(2i / dim)), and P[p, 2i + 1] is the cosine."""
    angles = np.arange(length)[:, None] / 10000 ** (np.arange(0, dim, 2) / dim)
    P = np.zeros((length, dim))
    P[:, 0::2] = np.sin(angles)
    P[:, 1::2] = np.cos(angles)
    return P


def tf_idf(counts):
    """Return tf * idf for (documents, terms) counts. tf is the count over the document's length; idf is ln(N / (1 + df)) + 1."""
    tf = counts / counts.sum(axis=1, keepdims=True)
    df = (counts > 0).sum(axis=0)
    idf = np.log(len(counts) / (1 + df)) + 1
    return tf * idf


def remove_outliers(df, column, k):
    """Return the rows, with their labels, whose value in column lies in [Q1 - k * IQR, Q3 + k * IQR], ends included."""
    q1 = df[column].quantile(0.25)
    q3 = df[column].quantile(0.75)
    iqr = q3 - q1
    return df[df[column].between(q1 - k * iqr, q3 + k * iqr)]


def user_features(users, clicks):
    """Return users, in order, with two more columns: n_clicks (rows in clicks) and n_items (distinct items). Both are 0 for a user with no clicks."""
    stats = clicks.groupby("user_id")["item"].agg(n_clicks="size", n_items="nunique")
    out = users.merge(stats.reset_index(), on="user_id", how="left")
    out[["n_clicks", "n_items"]] = out[["n_clicks", "n_items"]].fillna(0).astype(int)
    return out


def vae_loss(x, x_hat, mu, logvar):
    """Return the batch's mean of each row's summed squared error plus its KL divergence from N(0, I). All are 2-D tensors."""
    reconstruction = ((x_hat - x) ** 2).sum(dim=1)
    kl = -0.5 * (1 + logvar - mu**2 - logvar.exp()).sum(dim=1)
    return (reconstruction + kl).mean()


def evaluate(batches, W, b):
    """Return floats (loss, accuracy), averaged over all examples in the (x, y) batches. The logits are x W^T + b; the loss is cross-entropy."""
    total, correct, count = 0.0, 0, 0
    for x, y in batches:
        logits = x @ W.T + b
        total += F.cross_entropy(logits, y, reduction="sum").item()
        correct += (logits.argmax(dim=1) == y).sum().item()
        count += len(y)
    return total / count, correct / count


def holdout_probabilities(X, y, C, seed):
    """Split with test_size=0.25, stratified, random_state=seed. Fit a StandardScaler and LogisticRegression(C=C) on the training part. Return P(y = 1) for the test rows."""
    X_train, X_test, y_train, _ = train_test_split(X, y, test_size=0.25, stratify=y, random_state=seed)
    scaler = StandardScaler().fit(X_train)
    model = LogisticRegression(C=C).fit(scaler.transform(X_train), y_train)
    return model.predict_proba(scaler.transform(X_test))[:, 1]


def early_stopping(losses, patience):
    """Return (best_epoch, stop_epoch), from 0. Stop at the patience-th epoch in a row without a strictly lower best loss, else at the last."""
    best = 0
    for epoch, loss in enumerate(losses):
        if loss < losses[best]:
            best = epoch
        elif epoch - best >= patience:
            return best, epoch
    return best, len(losses) - 1

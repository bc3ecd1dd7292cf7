"""A survey of machine learning. X has one row per example."""

from collections import Counter

import numpy as np
import pandas as pd
import torch
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier


def standardize(X_train, X_test):
    """Return both sets, scaled by the training columns' mean and population std. Treat a std of 0 as 1."""
    mean = X_train.mean(axis=0)
    std = X_train.std(axis=0)
    std = np.where(std == 0, 1.0, std)
    return (X_train - mean) / std, (X_test - mean) / std


def ridge_fit(X, y, lam):
    """Return the (n + 1,) weights, intercept first, that minimise SSE + lam * |w|^2. The intercept is not penalised."""
    m, n = X.shape
    A = np.hstack([np.ones((m, 1)), X])
    penalty = lam * np.eye(n + 1)
    penalty[0, 0] = 0
    return np.linalg.solve(A.T @ A + penalty, A.T @ y)


def logistic_cost_grad(w, b, X, y):
    """Return (cost, dw, db): the mean log loss of logistic regression for 0/1 labels, and its gradients."""
    m = len(y)
    p = 1 / (1 + np.exp(-(X @ w + b)))
    cost = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
    dw = X.T @ (p - y) / m
    db = np.mean(p - y)
    return cost, dw, db


def softmax(Z, temperature):
    """Return the softmax of each row of Z / temperature. It must not overflow."""
    scaled = Z / temperature
    e = np.exp(scaled - scaled.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def kmeans_step(X, centroids):
    """Return (labels, new_centroids) after one step of k-means. An empty cluster keeps its centroid."""
    d = ((X[:, None, :] - centroids[None, :, :]) ** 2).sum(axis=2)
    labels = d.argmin(axis=1)
    new = centroids.copy()
    for j in range(len(centroids)):
        if np.any(labels == j):
            new[j] = X[labels == j].mean(axis=0)
    return labels, new


def pca_reconstruct(X, k):
    """Return X rebuilt from its first k principal components, in the original coordinates."""
    mean = X.mean(axis=0)
    centred = X - mean
    _, _, Vt = np.linalg.svd(centred, full_matrices=False)
    V = Vt[:k].T
    return centred @ V @ V.T + mean


def perceptron_train(X, y, epochs):
    """Return (w, b). Start at zero, visit rows in order, and update with rate 1 when y * score <= 0. y is -1 or 1."""
    w = np.zeros(X.shape[1])
    b = 0.0
    for _ in range(epochs):
        for x, label in zip(X, y):
            if label * (x @ w + b) <= 0:
                w = w + label * x
                b += label
    return w, b


def information_gain(x, y, threshold):
    """Return the information gain, in bits, of splitting integer labels y into x <= threshold and the rest."""
    def entropy(labels):
        _, counts = np.unique(labels, return_counts=True)
        p = counts / len(labels)
        return -np.sum(p * np.log2(p))

    left = x <= threshold
    share = left.mean()
    return entropy(y) - share * entropy(y[left]) - (1 - share) * entropy(y[~left])


def max_pool(image, size, stride):
    """Return the maximum of each size by size window of a 2-D image, with no padding."""
    rows = (image.shape[0] - size) // stride + 1
    cols = (image.shape[1] - size) // stride + 1
    out = np.empty((rows, cols))
    for i in range(rows):
        for j in range(cols):
            r, c = i * stride, j * stride
            out[i, j] = image[r:r + size, c:c + size].max()
    return out


def mlp_forward(X, weights, biases):
    """Return the network's output. Each weight matrix is (inputs, outputs). Every layer but the last has a ReLU."""
    A = X
    for W, b in zip(weights[:-1], biases[:-1]):
        A = np.maximum(0, A @ W + b)
    return A @ weights[-1] + biases[-1]


def gaussian_nb_fit(X, y):
    """Return arrays (priors, means, variances), with a row for each class in sorted order. Variances divide by the class size."""
    classes = np.unique(y)
    priors = np.array([np.mean(y == c) for c in classes])
    means = np.array([X[y == c].mean(axis=0) for c in classes])
    variances = np.array([X[y == c].var(axis=0) for c in classes])
    return priors, means, variances


def q_learning(Q, transitions, alpha, gamma):
    """Return a new table after a Q-learning update for each (s, a, r, s_next, done) in order. If done, the target is r."""
    Q = Q.copy()
    for s, a, r, s_next, done in transitions:
        target = r if done else r + gamma * Q[s_next].max()
        Q[s, a] += alpha * (target - Q[s, a])
    return Q


def top_customers(orders, n):
    """Return a Series, by customer, of the n largest totals of quantity * price, largest first. Skip orders whose status is 'cancelled'."""
    kept = orders[orders["status"] != "cancelled"]
    revenue = kept["quantity"] * kept["price"]
    totals = revenue.groupby(kept["customer"]).sum()
    return totals.sort_values(ascending=False).head(n)


def lag_features(df, window):
    """Sort by day; add lag1 (the previous sales) and rolling (the mean of the previous `window` sales); drop rows with NaN; renumber from 0."""
    out = df.sort_values("day")
    out["lag1"] = out["sales"].shift(1)
    out["rolling"] = out["lag1"].rolling(window).mean()
    return out.dropna().reset_index(drop=True)


def autograd_fit(X, y, lr, steps):
    """Return the (n,) tensor w after `steps` steps of gradient descent from zero on the mean of (Xw - y)^2."""
    w = torch.zeros(X.shape[1], requires_grad=True)
    for _ in range(steps):
        loss = ((X @ w - y) ** 2).mean()
        loss.backward()
        with torch.no_grad():
            w -= lr * w.grad
        w.grad.zero_()
    return w.detach()


def masked_mean(embeddings, lengths):
    """Return the (batch, dim) mean of the first lengths[i] steps of each sequence in a (batch, steps, dim) tensor."""
    steps = torch.arange(embeddings.shape[1])
    mask = steps[None, :] < lengths[:, None]
    total = (embeddings * mask[:, :, None]).sum(dim=1)
    return total / lengths[:, None]


def best_depth(X, y, depths):
    """Return (depth, accuracy) of the best DecisionTreeClassifier(random_state=0) by mean accuracy with cv=3. The first wins a tie."""
    scores = []
    for depth in depths:
        tree = DecisionTreeClassifier(max_depth=depth, random_state=0)
        scores.append(cross_val_score(tree, X, y, cv=3).mean())
    best = int(np.argmax(scores))
    return depths[best], scores[best]


def build_vocab(texts, min_count):
    """Return {word: id}. '<unk>' is 0; lower-cased words that occur at least min_count times follow from 1, alphabetically."""
    counts = Counter(word for text in texts for word in text.lower().split())
    words = sorted(word for word, count in counts.items() if count >= min_count)
    vocab = {"<unk>": 0}
    for word in words:
        vocab[word] = len(vocab)
    return vocab

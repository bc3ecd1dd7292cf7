"""Spring term: networks and unsupervised learning. Leave array and table arguments unchanged."""

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import silhouette_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import StandardScaler


def softmax(logits, temperature):
    """Return the softmax of each row of logits / temperature. Logits may be in the thousands."""
    z = logits / temperature
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def dense_backward(x, W, b, upstream):
    """Return (dx, dW, db) for out = relu(x W + b), where upstream is the gradient at out.

    x is (m, n), W is (n, h), b is (h,) and upstream is (m, h). Do not average over the batch.
    """
    dz = upstream * (x @ W + b > 0)
    return dz @ W.T, x.T @ dz, dz.sum(axis=0)


def adam_step(w, grad, m, v, t, rate):
    """Return the new (w, m, v) after step t of Adam, where t counts from 1.

    Use beta1 = 0.9 and beta2 = 0.999, with bias correction, and add 1e-8 after the square root.
    The moments m and v are passed in and returned without the correction.
    """
    m = 0.9 * m + 0.1 * grad
    v = 0.999 * v + 0.001 * grad**2
    step = m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return w - rate * step, m, v


def conv2d(image, kernel, stride, pad):
    """Return the cross-correlation of a 2-D image with a 2-D kernel. Neither need be square.

    First add pad zeros on each side. Use each window that fits wholly, at steps of stride.
    """
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, pad), kernel.shape)
    return (windows[::stride, ::stride] * kernel).sum(axis=(2, 3))


def kmeans_step(X, centres):
    """Return (labels, new centres) after one assignment and one update of k-means.

    labels gives each row's nearest old centre, by Euclidean distance. An empty cluster stays put.
    """
    labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    moved = centres.copy()
    for j in np.unique(labels):
        moved[j] = X[labels == j].mean(axis=0)
    return labels, moved


def pca_reconstruct(X, k):
    """Return X rebuilt from its first k principal components, in its original coordinates.

    Centre the columns, but do not scale them. The result has the shape of X.
    """
    mean = X.mean(axis=0)
    top = np.linalg.svd(X - mean, full_matrices=False)[2][:k]
    return (X - mean) @ top.T @ top + mean


def responsibilities(x, weights, means, variances):
    """Return the (m, k) posterior probabilities of a 1-D Gaussian mixture's k components.

    x is (m,), and the other arguments are (k,).
    """
    joint = weights * np.exp(-((x[:, None] - means) ** 2) / (2 * variances)) / np.sqrt(variances)
    return joint / joint.sum(axis=1, keepdims=True)


def lag_features(df, window):
    """Return df, which has the columns store, day and sales, sorted by store and then day.

    Keep the row labels. Add the columns lag, the sales in that store's previous row, and recent,
    the mean of its previous window rows, without the current one. With too few rows, put NaN.
    """
    out = df.sort_values(["store", "day"])
    sales = out.groupby("store")["sales"]
    recent = sales.transform(lambda s: s.shift().rolling(window).mean())
    return out.assign(lag=sales.shift(), recent=recent)


def user_features(users, orders):
    """Return users (user_id, age) with two more columns, in the same order of rows.

    orders has order_id, user_id and amount. n_orders counts a user's orders, and total sums their
    amounts. Both are 0 for a user without orders. Ignore the orders of unknown users.
    """
    amounts = orders.groupby("user_id")["amount"]
    return users.assign(
        n_orders=users["user_id"].map(amounts.size()).fillna(0).astype(int),
        total=users["user_id"].map(amounts.sum()).fillna(0.0),
    )


def spam_probability(texts, labels, new_texts, alpha):
    """Return the probability of label 1 (spam, against 0) for each new text, as a 1-D array.

    Fit a default TfidfVectorizer, then a MultinomialNB with smoothing alpha, on texts alone.
    """
    words = TfidfVectorizer()
    model = MultinomialNB(alpha=alpha).fit(words.fit_transform(texts), labels)
    return model.predict_proba(words.transform(new_texts))[:, 1]


def silhouette_by_k(X, k_max):
    """Return a dict from each k in 2 to k_max, inclusive, to the mean silhouette of k clusters.

    Standardise the columns, and both cluster and score the standardised data.
    Use KMeans with n_init=3 and random_state=0.
    """
    Z = StandardScaler().fit_transform(X)
    return {
        k: silhouette_score(Z, KMeans(k, n_init=3, random_state=0).fit_predict(Z))
        for k in range(2, k_max + 1)
    }


def train_epoch(model, optimizer, batches):
    """Take one step on the mean cross-entropy of each (x, y) in batches. The model gives logits.

    Return the mean loss per example, as a float, using each batch's loss from before its step.
    Batches may differ in size.
    """
    total, count = 0.0, 0
    for x, y in batches:
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        count += len(y)
    return total / count


def evaluate(model, batches):
    """Return the accuracy, from 0 to 1, over all the examples in batches, a list of (x, y).

    The model gives logits, and may have dropout: put it in evaluation mode. Sizes may differ.
    """
    model.eval()
    with torch.no_grad():
        hits = torch.cat([model(x).argmax(dim=1) == y for x, y in batches])
    return hits.double().mean().item()


def causal_attention(Q, K, V):
    """Return scaled dot-product attention in which position t sees the positions up to t itself.

    The tensors Q and K are (batch, T, d). V and the result are (batch, T, e).
    """
    scores = Q @ K.transpose(1, 2) / Q.shape[2] ** 0.5
    future = torch.ones_like(scores, dtype=torch.bool).triu(1)
    return scores.masked_fill(future, -torch.inf).softmax(dim=2) @ V

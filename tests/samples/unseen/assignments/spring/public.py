import numpy as np
import pandas as pd
import torch
from grader import Exercise, draw

softmax = Exercise("softmax", points=5, atol=1e-6)
dense_backward = Exercise("dense_backward", points=5)
adam_step = Exercise("adam_step", points=5, atol=1e-6)
conv2d = Exercise("conv2d", points=5)
kmeans_step = Exercise("kmeans_step", points=5)
pca_reconstruct = Exercise("pca_reconstruct", points=5, atol=1e-6)
responsibilities = Exercise("responsibilities", points=5, atol=1e-6)
lag_features = Exercise("lag_features", points=5)
user_features = Exercise("user_features", points=5)
spam_probability = Exercise("spam_probability", points=5, rtol=1e-4, atol=1e-5)
silhouette_by_k = Exercise("silhouette_by_k", points=5, rtol=1e-4, atol=1e-5)
train_epoch = Exercise("train_epoch", points=5, rtol=1e-4, atol=1e-5)
evaluate = Exercise("evaluate", points=5, rtol=1e-4, atol=1e-5)
causal_attention = Exercise("causal_attention", points=5, rtol=1e-4, atol=1e-5)


def prepare(W, data):
    layer = torch.nn.Linear(W.shape[1], W.shape[0])
    with torch.no_grad():
        layer.weight.copy_(torch.tensor(W))
        layer.bias.zero_()
    return layer, [(torch.tensor(x).float(), torch.tensor(y)) for x, y in data]


def run_epoch(function, W, data):
    model, batches = prepare(W, data)
    loss = function(model, torch.optim.SGD(model.parameters(), lr=0.3), batches)
    return loss, model.weight.detach().numpy()


def run_evaluation(function, W, data):
    torch.manual_seed(0)
    layer, batches = prepare(W, data)
    return function(torch.nn.Sequential(torch.nn.Dropout(0.5), layer), batches)


def draw_softmax(rng, hard):
    m, k = draw.sizes(rng, (2, 8), (3, 6))
    logits = rng.normal(size=(m, k))
    if hard:
        logits += 2000 * (np.arange(m)[:, None] - 1)
    return logits, rng.uniform(0.4, 2.5)


@softmax.check(trials=3)
def softmax_small(rng):
    """Works on small inputs."""
    return draw_softmax(rng, False)


def draw_dense_backward(rng, hard):
    m, n, h = draw.sizes(rng, (3, 12 if hard else 6), (2, 6), (3, 7))
    return tuple(rng.normal(size=s) for s in [(m, n), (n, h), h, (m, h)])


@dense_backward.check(trials=3)
def dense_backward_small(rng):
    """Works on small inputs."""
    return draw_dense_backward(rng, False)


def draw_adam_step(rng, hard):
    n = int(rng.integers(2, 7))
    w, grad, m = rng.normal(size=(3, n))
    t = int(rng.integers(2, 40 if hard else 4))
    return w, grad, m, rng.uniform(0.01, 0.5, n), t, rng.uniform(0.05, 0.5)


@adam_step.check(trials=3)
def adam_step_small(rng):
    """Works on small inputs."""
    return draw_adam_step(rng, False)


def draw_conv2d(rng, hard):
    image = rng.normal(size=draw.sizes(rng, (4, 9), (4, 9)))
    kernel = rng.normal(size=draw.sizes(rng, (2, 4), (2, 4)) if hard else (2, 2))
    if hard:
        return image, kernel, int(rng.integers(2, 4)), int(rng.integers(0, 3))
    return image, kernel, 1, 1


@conv2d.check(trials=3)
def conv2d_small(rng):
    """Works on small inputs."""
    return draw_conv2d(rng, False)


def draw_kmeans_step(rng, hard):
    m, k, n = draw.sizes(rng, (9, 30), (3, 5), (2, 4))
    X = rng.normal(size=(m, n))
    centres = X[:k] + rng.normal(0, 0.1, (k, n))
    if hard:
        centres[rng.integers(k)] += 20
    return X, centres


@kmeans_step.check(trials=3)
def kmeans_step_small(rng):
    """Works on small inputs."""
    return draw_kmeans_step(rng, False)


def draw_pca_reconstruct(rng, hard):
    m, n = draw.sizes(rng, (7, 30 if hard else 10), (3, 6))
    X = rng.normal(size=(m, n)) @ rng.normal(size=(n, n)) + rng.uniform(1, 5, n)
    return X, int(rng.integers(1, n))


@pca_reconstruct.check(trials=3)
def pca_reconstruct_small(rng):
    """Works on small inputs."""
    return draw_pca_reconstruct(rng, False)


def draw_responsibilities(rng, hard):
    m, k = draw.sizes(rng, (3, 20 if hard else 6), (2, 4))
    weights = rng.uniform(0.2, 1, k)
    weights /= weights.sum()
    return rng.normal(size=m), weights, rng.normal(size=k), rng.uniform(0.4, 3, k)


@responsibilities.check(trials=3)
def responsibilities_small(rng):
    """Works on small inputs."""
    return draw_responsibilities(rng, False)


def draw_lag_features(rng, hard):
    days = int(rng.integers(5, 8))
    stores = list("abc" if hard else "ab")
    df = pd.DataFrame({"store": np.repeat(stores, days), "day": list(range(days)) * len(stores)})
    df["sales"] = rng.uniform(10, 99, len(df)).round(1)
    if hard:
        df = df.iloc[rng.permutation(len(df))].reset_index(drop=True)
    return df, int(rng.integers(2, 4))


@lag_features.check(trials=3)
def lag_features_small(rng):
    """Works on small inputs."""
    return draw_lag_features(rng, False)


def draw_user_features(rng, hard):
    m, q = int(rng.integers(4, 7)), int(rng.integers(7, 14))
    ids = rng.permutation(np.arange(101, 101 + m))
    users = pd.DataFrame({"user_id": ids, "age": rng.integers(18, 70, m)})
    buyers = rng.choice(np.delete(ids, rng.integers(m)), q)
    amount = rng.uniform(5, 60, q).round(2)
    if hard:
        buyers[0], buyers[1], amount[1] = 999, buyers[2], amount[2]
    orders = {"order_id": np.arange(1, q + 1), "user_id": buyers, "amount": amount}
    return users, pd.DataFrame(orders)


@user_features.check(trials=3)
def user_features_small(rng):
    """Works on small inputs."""
    return draw_user_features(rng, False)


def draw_spam_probability(rng, hard):
    words = ["win", "cash", "free", "now", "the", "you", "call", "lunch", "notes", "exam"]
    labels = [i % 2 for i in range(rng.integers(5, 12))]
    texts = [" ".join(rng.choice(words[:7] if y else words[3:], 4)) for y in labels]
    pool = words + (["prize", "monday"] if hard else [])
    new = [" ".join(rng.choice(pool, 3)) for _ in range(rng.integers(3, 5))]
    return texts, labels, new, rng.uniform(0.1, 0.7)


@spam_probability.check(trials=3)
def spam_probability_small(rng):
    """Works on small inputs."""
    return draw_spam_probability(rng, False)


def draw_silhouette_by_k(rng, hard):
    m, n = int(rng.integers(12, 40 if hard else 16)), int(rng.integers(2, 4))
    X = rng.normal(size=(m, n)) * 3.0 ** np.arange(n)
    return X, int(rng.integers(4, 6)) if hard else 3


@silhouette_by_k.check(trials=3)
def silhouette_by_k_small(rng):
    """Works on small inputs."""
    return draw_silhouette_by_k(rng, False)


def draw_train_epoch(rng, hard):
    n, k = draw.sizes(rng, (2, 5), (3, 5))
    sizes = [5, 5, int(rng.integers(2, 4))] if hard else [4, 4]
    data = [(rng.normal(size=(m, n)), rng.integers(0, k, m)) for m in sizes]
    return rng.normal(size=(k, n)), data


@train_epoch.check(trials=3, script=run_epoch)
def train_epoch_small(rng):
    """Works on small inputs."""
    return draw_train_epoch(rng, False)


def draw_evaluate(rng, hard):
    n, k = draw.sizes(rng, (2, 5), (3, 5))
    W, data = rng.normal(size=(k, n)), []
    for m in [12, 12, int(rng.integers(2, 6))] if hard else [6, 6]:
        x = rng.normal(size=(m, n))
        y = (x @ W.T).argmax(axis=1)
        wrong = rng.random(m) < 0.25
        wrong[:2] = True, False
        data.append((x, (y + wrong) % k))
    return W, data


@evaluate.check(trials=3, script=run_evaluation)
def evaluate_small(rng):
    """Works on small inputs."""
    return draw_evaluate(rng, False)


def draw_causal_attention(rng, hard):
    b, t, d, e = draw.sizes(rng, (2, 4), (3, 9 if hard else 6), (2, 7), (2, 7))
    shapes = [(b, t, d), (b, t, d), (b, t, e)]
    return tuple(torch.tensor(rng.normal(size=s)).float() for s in shapes)


@causal_attention.check(trials=3)
def causal_attention_small(rng):
    """Works on small inputs."""
    return draw_causal_attention(rng, False)

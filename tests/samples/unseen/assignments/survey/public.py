import numpy as np
import pandas as pd
import torch

from grader import Exercise, draw

names = """standardize ridge_fit logistic_cost_grad softmax kmeans_step pca_reconstruct perceptron_train
information_gain max_pool mlp_forward gaussian_nb_fit q_learning top_customers lag_features autograd_fit
masked_mean best_depth build_vocab"""
(scale, ridge, logistic, softmax, kmeans, pca, perceptron, gain, pool, mlp, bayes, q, top, lags, fit,
 masked, depth, vocab) = (Exercise(name, points=10) for name in names.split())


@scale.check(trials=4)
def two_sets(rng):
    """Scales both sets."""
    m, t, n = draw.sizes(rng, (4, 10), (3, 8), (2, 5))
    return rng.normal(3, 2, (m, n)), rng.normal(3, 2, (t, n))


@ridge.check(trials=4)
def regression(rng):
    """Finds the weights."""
    m, n = draw.sizes(rng, (6, 12), (2, 4))
    return rng.normal(1, 1, (m, n)), rng.normal(2, 1, m), rng.uniform(0.5, 3)


@logistic.check(trials=4)
def two_classes(rng):
    """Gives the cost and gradients."""
    m, n = draw.sizes(rng, (4, 10), (2, 4))
    return rng.normal(size=n), rng.normal(), rng.normal(size=(m, n)), rng.permutation(np.arange(m) % 2)


@softmax.check(trials=4)
def logits(rng):
    """Gives probabilities."""
    return rng.normal(size=draw.sizes(rng, (2, 6), (3, 6))), rng.uniform(0.5, 3)


@kmeans.check(trials=4)
def points(rng):
    """Assigns the points and moves the centroids."""
    m, k, n = draw.sizes(rng, (8, 16), (2, 4), (2, 4))
    X = rng.normal(size=(m, n))
    return X, X[:k].copy()


@pca.check(trials=4)
def cloud(rng):
    """Rebuilds the data."""
    m, n = draw.sizes(rng, (6, 12), (3, 5))
    return rng.normal(2, 1, (m, n)), int(rng.integers(1, n))


@perceptron.check(trials=4)
def signed_labels(rng):
    """Learns the weights."""
    m, n = draw.sizes(rng, (5, 10), (2, 4))
    return rng.normal(size=(m, n)), rng.permutation(np.arange(m) % 2 * 2 - 1), int(rng.integers(2, 5))


@gain.check(trials=5)
def split(rng):
    """Measures a split."""
    m = rng.integers(8, 16)
    x = rng.normal(size=m)
    return x, rng.permutation(np.arange(m) % 3), float(np.quantile(x, rng.uniform(0.25, 0.75)))


@pool.check(trials=5)
def picture(rng, trial):
    """Pools an image."""
    size, stride = [(2, 2), (2, 1), (3, 2)][trial % 3]
    return rng.normal(size=draw.sizes(rng, (4, 8), (4, 8))), size, stride


@mlp.check(trials=4)
def network(rng, trial):
    """Runs networks of different depths."""
    m, *widths = draw.sizes(rng, *[(2, 7)] * (4 + trial % 2))
    weights = [rng.normal(size=pair) for pair in zip(widths, widths[1:])]
    return rng.normal(size=(m, widths[0])), weights, [rng.normal(size=n) for n in widths[1:]]


@bayes.check(trials=4)
def classes(rng):
    """Estimates the parameters."""
    m, k, n = draw.sizes(rng, (9, 16), (2, 4), (2, 5))
    return rng.normal(size=(m, n)), rng.permutation(np.arange(m) % k)


@q.check(trials=4)
def experience(rng):
    """Updates the table."""
    S, A = draw.sizes(rng, (3, 5), (2, 4))
    steps = [
        (int(rng.integers(S)), int(rng.integers(A)), float(rng.normal()), int(rng.integers(S)), t % 3 == 2)
        for t in range(rng.integers(4, 9))
    ]
    return rng.normal(size=(S, A)), steps, rng.uniform(0.1, 0.4), rng.uniform(0.7, 0.95)


@top.check(trials=4)
def shop(rng):
    """Ranks the customers."""
    m = rng.integers(10, 18)
    data = {
        "customer": rng.choice(["ann", "bo", "cy", "di", "ed"], m),
        "status": rng.choice(["paid", "shipped", "cancelled"], m),
        "quantity": rng.integers(1, 6, m),
        "price": rng.uniform(2, 50, m),
    }
    return pd.DataFrame(data), int(rng.integers(2, 4))


@lags.check(trials=4)
def daily_sales(rng):
    """Adds the features."""
    m = rng.integers(7, 12)
    return pd.DataFrame({"day": rng.permutation(m) + 1, "sales": rng.uniform(10, 90, m)}), int(rng.integers(2, 5))


@fit.check(trials=4)
def tensors(rng):
    """Descends the loss."""
    m, n = draw.sizes(rng, (4, 9), (2, 4))
    X, y = (torch.tensor(rng.normal(size=size)).float() for size in [(m, n), m])
    return X, y, rng.uniform(0.05, 0.15), int(rng.integers(2, 7))


@masked.check(trials=4)
def padded(rng):
    """Ignores the padding."""
    b, t, d = draw.sizes(rng, (2, 5), (3, 7), (2, 6))
    return torch.tensor(rng.normal(size=(b, t, d))).float(), torch.tensor(rng.integers(1, t + 1, b))


@depth.check(trials=4)
def noisy_classes(rng):
    """Picks the depth."""
    X = rng.normal(size=(rng.integers(24, 45), 3))
    y = (X[:, 0] * X[:, 1] + 0.5 * X[:, 2] + rng.normal(0, 0.3, len(X)) > 0).astype(int)
    return X, y, [1, 2, 4, 6]


@vocab.check(trials=4)
def sentences(rng):
    """Numbers the words."""
    words = "the The cat Cat dog sat ran on mat a".split()
    texts = [" ".join(rng.choice(words, rng.integers(3, 7))) for _ in range(rng.integers(3, 6))]
    return texts, int(rng.integers(2, 4))

import numpy as np
import pandas as pd
import torch

from grader import Exercise, draw

names = """minibatch_sgd cross_entropy correlation_matrix responsibilities adaboost_round numerical_gradient
hmm_likelihood roc_points iou clip_gradients positional_encoding tf_idf remove_outliers user_features vae_loss
evaluate holdout_probabilities early_stopping"""
(sgd, entropy, corr, gmm, boost, gradient, hmm, roc, iou, clip, encoding, tfidf, outliers, features, vae,
 evaluate, holdout, stopping) = (Exercise(name, points=10) for name in names.split())


def tensor(rng, *size):
    return torch.tensor(rng.normal(size=size)).float()


@sgd.check(trials=4)
def one_epoch(rng, trial):
    """Takes a step for each batch."""
    n, size = draw.sizes(rng, (2, 4), (3, 5))
    m = size * rng.integers(2, 4) + trial % 3
    return rng.normal(size=(m, n)), rng.normal(size=m), rng.normal(size=n), rng.uniform(0.05, 0.3), int(size)


@entropy.check(trials=4)
def class_scores(rng):
    """Gives the loss and its gradient."""
    m, k = draw.sizes(rng, (3, 8), (3, 5))
    return rng.normal(size=(m, k)), rng.integers(0, k, m)


@corr.check(trials=4)
def columns(rng):
    """Correlates the columns."""
    m, n = draw.sizes(rng, (5, 10), (2, 4))
    return (rng.normal(2, 3, (m, n)),)


@gmm.check(trials=4)
def mixture(rng):
    """Gives the posteriors."""
    m, k = draw.sizes(rng, (4, 8), (2, 4))
    return rng.normal(size=m), rng.dirichlet(np.full(k, 3)), rng.normal(size=k), rng.uniform(0.4, 2.5, k)


@boost.check(trials=4)
def weak_learner(rng):
    """Reweights the examples."""
    m = rng.integers(6, 11)
    y = rng.choice([-1, 1], m)
    predictions = y.copy()
    predictions[rng.choice(m, 2, replace=False)] *= -1
    return rng.dirichlet(np.full(m, 5)), y, predictions


@gradient.check(trials=4)
def smooth_function(rng):
    """Estimates the gradient."""
    a = float(rng.uniform(1, 3))

    def f(v):
        """a * sum(v ** 3) + v[0] * v[-1]"""
        return a * np.sum(v**3) + v[0] * v[-1]

    return f, rng.normal(size=rng.integers(2, 5)), float(rng.choice([0.1, 0.05]))


@hmm.check(trials=4)
def sequence(rng):
    """Gives the probability."""
    k, v = draw.sizes(rng, (2, 4), (2, 5))
    rows = [rng.dirichlet(np.full(n, 2), k) for n in (k, v)]
    return rng.dirichlet(np.full(k, 2)), *rows, rng.integers(0, v, rng.integers(3, 6)).tolist()


@roc.check(trials=4)
def ranked(rng):
    """Gives both rates."""
    m = rng.integers(7, 14)
    y = rng.permutation(np.arange(m) % 3 == 0).astype(int)
    return y, rng.uniform(0, 0.8, m) + 0.2 * y, np.sort(rng.uniform(0.2, 0.8, rng.integers(3, 6)))


@iou.check(trials=4)
def overlapping(rng):
    """Works on overlapping boxes."""
    m = rng.integers(4, 8)
    boxes = np.hstack([rng.uniform(0, 3, (m, 2)), rng.uniform(4, 8, (m, 2))])
    return boxes[0].copy(), boxes[1:].copy()


@clip.check(trials=4)
def large_gradients(rng):
    """Shrinks large gradients."""
    n, k = draw.sizes(rng, (2, 4), (2, 4))
    return {"W": rng.normal(0, 3, (n, k)), "b": rng.normal(0, 3, k)}, rng.uniform(0.5, 2)


@encoding.check(trials=4)
def positions(rng):
    """Fills the table."""
    return int(2 * rng.integers(1, 4) + 1), int(2 * rng.integers(2, 5))


@tfidf.check(trials=4)
def corpus(rng):
    """Weights the counts."""
    m, n = draw.sizes(rng, (3, 6), (3, 7))
    counts = rng.poisson(1.0, (m, n))
    counts[np.arange(m), rng.integers(0, n, m)] += 1
    return (counts,)


@outliers.check(trials=5)
def skewed(rng):
    """Drops the outliers."""
    m = rng.integers(9, 16)
    df = pd.DataFrame({"age": rng.uniform(20, 60, m), "income": rng.normal(50, 10, m)})
    column = str(rng.choice(["age", "income"]))
    df.loc[rng.choice(m, 2, replace=False), column] += [90, -60]
    return df, column, float(rng.choice([0.25, 0.5, 1.5]))


@features.check(trials=4)
def click_log(rng):
    """Counts each user's clicks."""
    n, m = rng.integers(4, 7), rng.integers(8, 15)
    ids = rng.permutation(n) + 101
    users = pd.DataFrame({"user_id": ids, "age": rng.integers(18, 70, n)})
    return users, pd.DataFrame({"user_id": rng.choice(rng.permutation(ids)[1:], m), "item": rng.choice(list("abcd"), m)})


@vae.check(trials=4)
def latents(rng):
    """Adds both terms."""
    m, n, d = draw.sizes(rng, (2, 6), (3, 7), (2, 4))
    return tensor(rng, m, n), tensor(rng, m, n), tensor(rng, m, d), tensor(rng, m, d)


@evaluate.check(trials=4, rtol=1e-4)
def loader(rng):
    """Averages over all examples."""
    n, k = draw.sizes(rng, (2, 5), (3, 4))
    batches = [(tensor(rng, m, n), torch.tensor(rng.integers(0, k, m))) for m in (5, 5, 2)]
    return batches, tensor(rng, k, n), tensor(rng, k)


@holdout.check(trials=3, atol=1e-4)
def unscaled(rng):
    """Predicts the test rows."""
    m = rng.integers(16, 30)
    y = rng.permutation(np.arange(m) % 2)
    X = (rng.normal(size=(m, 2)) + y[:, None]) * [1, 20] + 5
    return X, y, float(rng.choice([0.2, 0.5, 3])), int(rng.integers(1, 30))


@stopping.check(trials=6)
def curve(rng):
    """Stops at the right epoch."""
    t = np.arange(rng.integers(10, 16))
    return (0.02 * (t - 5) ** 2 + rng.uniform(0.2, 0.7, len(t))).tolist(), int(rng.integers(2, 4))

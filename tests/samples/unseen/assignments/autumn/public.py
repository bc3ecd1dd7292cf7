import numpy as np
import pandas as pd
import torch
from grader import Exercise, draw

standardize = Exercise("standardize", points=5, atol=1e-6)
ridge_fit = Exercise("ridge_fit", points=5, atol=1e-6)
gradient_descent = Exercise("gradient_descent", points=5, atol=1e-6)
logistic_loss = Exercise("logistic_loss", points=5, rtol=1e-5, atol=1e-5)
knn_predict = Exercise("knn_predict", points=5)
macro_f1 = Exercise("macro_f1", points=5, atol=1e-6)
kfold_indices = Exercise("kfold_indices", points=5)
information_gain = Exercise("information_gain", points=5, atol=1e-6)
impute_by_group = Exercise("impute_by_group", points=5)
churn_table = Exercise("churn_table", points=5)
cv_log_loss = Exercise("cv_log_loss", points=5, rtol=1e-4, atol=1e-5)
choose_depth = Exercise("choose_depth", points=5, rtol=1e-4, atol=1e-5)
mse_gradients = Exercise("mse_gradients", points=5, rtol=1e-4, atol=1e-5)
hinge_loss = Exercise("hinge_loss", points=5, rtol=1e-4, atol=1e-5)


def draw_standardize(rng, hard):
    m, q, n = draw.sizes(rng, (4, 12), (3, 9), (2, 5))
    train, test = rng.normal(3, 2, (m, n)), rng.normal(4, 3, (q, n))
    if hard:
        train[:, rng.integers(n)] = rng.integers(1, 5)
    return train, test


@standardize.check(trials=3)
def standardize_small(rng):
    """Works on small inputs."""
    return draw_standardize(rng, False)


def draw_ridge_fit(rng, hard):
    m, n = draw.sizes(rng, (6, 40 if hard else 10), (2, 5))
    return draw.design(rng, m, n), rng.normal(2, 2, m), rng.uniform(0.5, 5)


@ridge_fit.check(trials=3)
def ridge_fit_small(rng):
    """Works on small inputs."""
    return draw_ridge_fit(rng, False)


def draw_gradient_descent(rng, hard):
    m, n = draw.sizes(rng, (5, 30 if hard else 9), (2, 4))
    X, y, w = draw.design(rng, m, n), rng.normal(size=m), rng.normal(size=n)
    return X, y, w, rng.uniform(0.05, 0.2), int(rng.integers(2, 20 if hard else 5))


@gradient_descent.check(trials=3)
def gradient_descent_small(rng):
    """Works on small inputs."""
    return draw_gradient_descent(rng, False)


def draw_logistic_loss(rng, hard):
    m, n = draw.sizes(rng, (4, 40 if hard else 8), (2, 5))
    y = rng.permutation(np.arange(m) % 2)
    return rng.normal(size=(m, n)), y, rng.uniform(-1, 1, n), rng.uniform(0.3, 1.5)


@logistic_loss.check(trials=3)
def logistic_loss_small(rng):
    """Works on small inputs."""
    return draw_logistic_loss(rng, False)


def draw_knn_predict(rng, hard):
    m, q, n = draw.sizes(rng, (9, 30), (15, 25) if hard else (5, 8), (2, 4))
    y = rng.permutation(np.arange(m) % (4 if hard else 2))
    k = int(rng.integers(3, 7)) if hard else 3
    return rng.normal(size=(m, n)), y, rng.normal(size=(q, n)), k


@knn_predict.check(trials=3)
def knn_predict_small(rng):
    """Works on small inputs."""
    return draw_knn_predict(rng, False)


def draw_macro_f1(rng, hard):
    k, m = int(rng.integers(3, 5)), int(rng.integers(11, 25))
    y = rng.permutation(np.arange(m) % k)
    guess = np.where(rng.random(m) < 0.5, y, rng.integers(0, k, m))
    guess[np.argmax(y == 0)], guess[np.argmax(y == 1)] = 0, 0
    if hard:
        guess[guess == k - 1] = 1
    return y, guess, k + int(rng.integers(2) if hard else 0)


@macro_f1.check(trials=3)
def macro_f1_small(rng):
    """Works on small inputs."""
    return draw_macro_f1(rng, False)


def draw_kfold_indices(rng, hard):
    k = int(rng.integers(3, 6))
    return k * int(rng.integers(2, 5)) + int(rng.integers(1, k) if hard else 0), k


@kfold_indices.check(trials=3)
def kfold_indices_small(rng):
    """Works on small inputs."""
    return draw_kfold_indices(rng, False)


def draw_information_gain(rng, hard):
    m = int(rng.integers(9, 20))
    x = rng.permutation(np.arange(m) % 6).astype(float)
    y = (x // 2).astype(int) if hard else (x > 2).astype(int)
    y[0] = (y[0] + 1) % 2
    return x, y, float(rng.integers(1, 4)) + (0 if hard else 0.5)


@information_gain.check(trials=3)
def information_gain_small(rng):
    """Works on small inputs."""
    return draw_information_gain(rng, False)


def draw_impute_by_group(rng, hard):
    m = int(rng.integers(13, 20))
    city = np.array(list("abc"))[np.arange(m) % 3]
    income, age = rng.uniform(20, 90, m).round(1), rng.integers(20, 70, m).astype(float)
    income[:2] = np.nan
    if hard:
        city[-1], income[-1], age[4] = "d", np.nan, np.nan
    df = pd.DataFrame({"city": city, "income": income, "age": age}).iloc[rng.permutation(m)]
    return (df if hard else df.reset_index(drop=True)), "city", "income"


@impute_by_group.check(trials=3)
def impute_by_group_small(rng):
    """Works on small inputs."""
    return draw_impute_by_group(rng, False)


def draw_churn_table(rng, hard):
    size = int(rng.integers(3, 6))
    counts = rng.permutation([size - 2, size if hard else size + 1, size + 2, size + 3])
    plan = rng.permutation(np.repeat(["basic", "family", "plus", "team"], counts))
    m = len(plan)
    spend = rng.uniform(5, 80, m).round(2)
    spend[np.argmax(plan == ["basic", "family", "plus", "team"][counts.argmax()])] = np.nan
    return pd.DataFrame({"plan": plan, "churned": rng.integers(0, 2, m), "spend": spend}), size


@churn_table.check(trials=3)
def churn_table_small(rng):
    """Works on small inputs."""
    return draw_churn_table(rng, False)


def draw_cv_log_loss(rng, hard):
    m, n = int(rng.integers(20, 50 if hard else 26)), int(rng.integers(2, 4))
    y = rng.permutation(np.arange(m) % 2)
    X = (rng.normal(size=(m, n)) + y[:, None]) * rng.uniform(1, 9, n)
    return X, y, float(rng.choice([0.1, 0.3, 4.0])), int(rng.integers(3, 5))


@cv_log_loss.check(trials=3)
def cv_log_loss_small(rng):
    """Works on small inputs."""
    return draw_cv_log_loss(rng, False)


def draw_choose_depth(rng, hard):
    m, q = draw.sizes(rng, (20, 60 if hard else 26), (8, 16))
    X = rng.uniform(-3, 3, (m + q, 2))
    y = 3 * np.sin(X[:, 0]) + rng.normal(0, 1.5, m + q)
    return X[:m], y[:m], X[m:], y[m:], [2, 3, 5, 8] if hard else [1, 2, 4]


@choose_depth.check(trials=3)
def choose_depth_small(rng):
    """Works on small inputs."""
    return draw_choose_depth(rng, False)


def draw_mse_gradients(rng, hard):
    m, n = draw.sizes(rng, (3, 20 if hard else 7), (2, 5))
    return tuple(torch.tensor(rng.normal(size=s)).float() for s in [(m, n), m, n, ()])


@mse_gradients.check(trials=3)
def mse_gradients_small(rng):
    """Works on small inputs."""
    return draw_mse_gradients(rng, False)


def draw_hinge_loss(rng, hard):
    m, k = draw.sizes(rng, (4, 15 if hard else 7), (3, 6))
    scores, labels = torch.tensor(rng.normal(size=(m, k))).float(), rng.integers(0, k, m)
    return scores, torch.tensor(labels), rng.uniform(0.3, 2.5) if hard else 1.0


@hinge_loss.check(trials=3)
def hinge_loss_small(rng):
    """Works on small inputs."""
    return draw_hinge_loss(rng, False)

import numpy as np
import pandas as pd

from grader import Exercise, draw

standardize = Exercise("standardize", points=5)
poly_features = Exercise("poly_features", points=5)
ridge_fit = Exercise("ridge_fit", points=5)
r_squared = Exercise("r_squared", points=5)
descend = Exercise("descend", points=5)
logistic_loss = Exercise("logistic_loss", points=5)
knn_predict = Exercise("knn_predict", points=5)
confusion = Exercise("confusion", points=5)
precision_recall = Exercise("precision_recall", points=5)
kfold = Exercise("kfold", points=5)
information_gain = Exercise("information_gain", points=5)
impute_income = Exercise("impute_income", points=5)
churn_rates = Exercise("churn_rates", points=5)
scaled_probabilities = Exercise("scaled_probabilities", points=5, atol=1e-4)


@standardize.check(trials=3)
def standardize_inputs(rng, trial):
    """Works on a few inputs."""
    m, t, n = draw.sizes(rng, (5, 12), (3, 8), (2, 5))
    train = rng.normal(2, 3, (m, n))
    if trial % 3 == 2:
        train[:, -1] = 4.0
    return train, rng.normal(1, 2, (t, n))


@poly_features.check(trials=3)
def poly_features_inputs(rng, trial):
    """Works on a few inputs."""
    return rng.normal(size=rng.integers(6, 12)), int(rng.integers(2, 5))


@ridge_fit.check(trials=3)
def ridge_fit_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (5, 15), (2, 5))
    return draw.design(rng, m, n), rng.normal(2, 1, m), rng.uniform(0.5, 4)


@r_squared.check(trials=3)
def r_squared_inputs(rng, trial):
    """Works on a few inputs."""
    y = rng.normal(3, 2, rng.integers(4, 15))
    return y, y + rng.normal(0.3, 1, len(y))


@descend.check(trials=3)
def descend_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (4, 12), (2, 5))
    X, y, w = draw.design(rng, m, n), rng.normal(size=m), rng.normal(size=n)
    return X, y, w, rng.uniform(0.05, 0.2), int(rng.integers(2, 8))


@logistic_loss.check(trials=3)
def logistic_loss_inputs(rng, trial):
    """Works on a few inputs."""
    m, n = draw.sizes(rng, (4, 12), (2, 5))
    y = rng.permutation(np.arange(m) % 2)
    return rng.normal(size=(m, n)), y, rng.normal(size=n), rng.uniform(0.2, 1)


@knn_predict.check(trials=3)
def knn_predict_inputs(rng, trial):
    """Works on a few inputs."""
    m, q, n = draw.sizes(rng, (9, 25), (6, 14), (2, 4))
    y = rng.permutation(np.arange(m) % 3)
    return rng.normal(size=(m, n)), y, rng.normal(size=(q, n)), int(rng.integers(3, 6))


@confusion.check(trials=3)
def confusion_inputs(rng, trial):
    """Works on a few inputs."""
    m, k = draw.sizes(rng, (8, 25), (3, 5))
    return rng.integers(0, k, m), rng.integers(0, k, m), int(k + trial % 2)


@precision_recall.check(trials=3)
def precision_recall_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(8, 20)
    y = rng.permutation(np.arange(m) % 2)
    scores = (rng.integers(1, 7, m) + 2 * y) / 10
    return y, scores, 0.95 if trial == 5 else float(np.sort(scores)[m // 3])


@kfold.check(trials=3)
def kfold_inputs(rng, trial):
    """Works on a few inputs."""
    k = int(rng.integers(3, 6))
    return k * int(rng.integers(2, 5)) + trial % 3, k


@information_gain.check(trials=3)
def information_gain_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(8, 20)
    x = rng.permutation(m).astype(float)
    y = rng.permutation(np.arange(m) % (2 + trial % 2))
    return x, y, float(rng.integers(1, m // 2))


@impute_income.check(trials=3)
def impute_income_inputs(rng, trial):
    """Works on a few inputs."""
    m = rng.integers(12, 20)
    region = np.array(["east", "north", "west"])[np.arange(m) % 3]
    income = rng.uniform(20, 90, m)
    income[:2] = np.nan
    age = rng.uniform(18, 70, m).round()
    age[4] = np.nan
    df = pd.DataFrame({"region": region, "age": age, "income": income})
    return (df.iloc[rng.permutation(m)].reset_index(drop=True),)


@churn_rates.check(trials=3)
def churn_rates_inputs(rng, trial):
    """Works on a few inputs."""
    least = int(rng.integers(3, 6))
    sizes = rng.permutation([least - 1, least, least + 1, least + 3])
    plan = rng.permutation(np.repeat(["basic", "family", "pro", "student"], sizes))
    churned = rng.permutation(np.arange(len(plan)) % 2)
    return pd.DataFrame({"plan": plan, "churned": churned}), least


@scaled_probabilities.check(trials=3)
def scaled_probabilities_inputs(rng, trial):
    """Works on a few inputs."""
    m, t, n = draw.sizes(rng, (10, 25), (3, 8), (2, 4))
    y = rng.permutation(np.arange(m) % 2)
    X = rng.normal(3, 4, (m, n)) + 3 * y[:, None]
    return X, y, rng.normal(4, 4, (t, n)), rng.uniform(0.1, 0.6)

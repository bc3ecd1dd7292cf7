"""Autumn term: supervised learning. Rows are examples. Leave the arguments unchanged."""

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor


def standardize(train, test):
    """Return (train, test), both scaled by the training columns' means and deviations.

    Use the population standard deviation. Where it is zero, divide by 1 instead.
    """
    mean, std = train.mean(axis=0), train.std(axis=0)
    std = np.where(std == 0, 1.0, std)
    return (train - mean) / std, (test - mean) / std


def ridge_fit(X, y, lam):
    """Return the w, of shape (n,), that minimises |Xw - y|^2 + lam * |w[1:]|^2.

    The first column of X is already all ones, and its weight is not penalised.
    """
    penalty = lam * np.eye(X.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


def gradient_descent(X, y, w0, rate, steps):
    """Run batch gradient descent from w0 on the cost J = |Xw - y|^2 / (2m).

    Return the last weights and an array of length steps, with J after each update.
    """
    w, costs = w0.copy(), []
    for _ in range(steps):
        w = w - rate * X.T @ (X @ w - y) / len(y)
        costs.append(np.mean((X @ w - y) ** 2) / 2)
    return w, np.array(costs)


def logistic_loss(X, y, w, b):
    """Return the mean cross-entropy, in nats, of p = sigmoid(Xw + b) for labels 0 and 1."""
    z = X @ w + b
    return np.mean(np.logaddexp(0, z) - y * z)


def knn_predict(X, y, queries, k):
    """Return for each query the commonest label of its k nearest rows of X.

    Distances are Euclidean. Labels are integers from 0, and a tied vote goes to the smallest.
    """
    distances = ((queries[:, None] - X[None]) ** 2).sum(axis=2)
    nearest = np.argsort(distances, axis=1)[:, :k]
    return np.array([np.bincount(y[row]).argmax() for row in nearest])


def macro_f1(y_true, y_pred, classes):
    """Return the unweighted mean of the F1 scores of the classes 0 to classes - 1.

    A class with no true positives has an F1 score of 0.
    """
    scores = []
    for c in range(classes):
        hits = np.sum((y_true == c) & (y_pred == c))
        total = np.sum(y_true == c) + np.sum(y_pred == c)
        scores.append(2 * hits / total if hits else 0.0)
    return np.mean(scores)


def kfold_indices(m, k):
    """Return a list of k pairs (training indices, validation indices) of ascending arrays.

    The validation folds are consecutive blocks of 0 to m - 1. The first m % k have one extra row.
    """
    rows = np.arange(m)
    return [(np.setdiff1d(rows, fold), fold) for fold in np.array_split(rows, k)]


def information_gain(x, y, threshold):
    """Return the information gain, in bits, of splitting labels y by x <= threshold.

    Labels are integers from 0, of any number of classes. An empty side contributes nothing.
    """

    def entropy(labels):
        p = np.unique(labels, return_counts=True)[1] / len(labels)
        return -np.sum(p * np.log2(p))

    sides = y[x <= threshold], y[x > threshold]
    return entropy(y) - sum(len(s) / len(y) * entropy(s) for s in sides if len(s))


def impute_by_group(df, group, column):
    """Return a copy of df in which each gap in column holds the median of its row's group.

    A group with no values gets the median of the original column. Nothing else changes.
    """
    medians = df.groupby(group)[column].transform("median")
    return df.assign(**{column: df[column].fillna(medians).fillna(df[column].median())})


def churn_table(df, min_size):
    """Summarise the columns plan, churned (0 or 1) and spend (which has gaps).

    Return a DataFrame indexed by plan, in alphabetical order, with the columns n (the number of
    rows), rate (the fraction that churned) and spend (the mean of the known values). Keep only the
    plans that have at least min_size rows.
    """
    table = df.groupby("plan").agg(
        n=("churned", "size"), rate=("churned", "mean"), spend=("spend", "mean")
    )
    return pd.DataFrame(table[table["n"] >= min_size])


def cv_log_loss(X, y, C, folds):
    """Return the mean cross-validated log loss, a positive number, of LogisticRegression(C=C).

    Use unshuffled stratified folds. Standardise within each fold, from its training rows only.
    """
    model = make_pipeline(StandardScaler(), LogisticRegression(C=C))
    return -cross_val_score(model, X, y, cv=folds, scoring="neg_log_loss").mean()


def choose_depth(X_train, y_train, X_val, y_val, depths):
    """Fit a DecisionTreeRegressor with random_state=0 for each maximum depth in depths.

    Return the depth with the lowest validation RMSE (the first, if tied), and that RMSE.
    """
    errors = []
    for depth in depths:
        tree = DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X_train, y_train)
        errors.append(np.sqrt(np.mean((tree.predict(X_val) - y_val) ** 2)))
    return depths[int(np.argmin(errors))], min(errors)


def mse_gradients(X, y, w, b):
    """Return the gradients (dw, db) of mean((Xw + b - y)^2), as tensors, by autograd.

    The arguments are float tensors that need no gradient: X (m, n), y (m,), w (n,), b a scalar.
    """
    w, b = w.clone().requires_grad_(), b.clone().requires_grad_()
    return torch.autograd.grad(((X @ w + b - y) ** 2).mean(), (w, b))


def hinge_loss(scores, labels, margin):
    """Return the multiclass hinge loss of the tensor scores (m, k), as a scalar tensor.

    For a row, sum max(0, s_j - s_label + margin) over the wrong classes j. Average over the rows.
    """
    right = scores.gather(1, labels[:, None])
    losses = torch.clamp(scores - right + margin, min=0)
    return losses.scatter(1, labels[:, None], 0.0).sum(dim=1).mean()

"""Year one: regression, classification and model evaluation. Rows are examples."""

import numpy as np
import pandas as pd
import torch
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def adjusted_r2(y, y_pred, p):
    """Return the adjusted R^2, 1 - (1 - R^2) (n - 1) / (n - p - 1), of n predictions.

    R^2 is 1 - RSS / TSS. The model has p features, not counting its intercept.
    """
    n = len(y)
    rss = np.sum((y - y_pred) ** 2)
    tss = np.sum((y - y.mean()) ** 2)
    return 1 - rss / tss * (n - 1) / (n - p - 1)


def local_regression(X, y, query, tau):
    """Return the prediction of locally weighted linear regression at one query, of shape (n,).

    Row i has the weight exp(-||X[i] - query||^2 / (2 tau^2)). Minimise the weighted sum of
    squared errors of a linear model with an intercept. X has no column of ones.
    """
    weights = np.exp(-np.sum((X - query) ** 2, axis=1) / (2 * tau**2))
    A = np.column_stack([np.ones(len(X)), X])
    theta = np.linalg.solve(A.T @ (weights[:, None] * A), A.T @ (weights * y))
    return theta[0] + query @ theta[1:]


def elastic_net_cost(X, y, theta, alpha, ratio):
    """Return RSS / (2m) + alpha * (ratio * ||w||_1 + (1 - ratio) / 2 * ||w||_2^2).

    X has m rows and its first column is ones. The predictions are X @ theta, and w is
    theta without the intercept theta[0]. Change no argument.
    """
    errors = X @ theta - y
    w = theta[1:]
    penalty = ratio * np.abs(w).sum() + (1 - ratio) / 2 * (w @ w)
    return errors @ errors / (2 * len(y)) + alpha * penalty


def matthews(y, scores, threshold):
    """Return the Matthews correlation coefficient for 0/1 labels y.

    Predict 1 where the score is at least the threshold. The coefficient is
    (TP TN - FP FN) / sqrt((TP + FP)(TP + FN)(TN + FP)(TN + FN)), or 0.0 if that divides by 0.
    """
    predicted, actual = scores >= threshold, y == 1
    tp, tn = np.sum(predicted & actual), np.sum(~predicted & ~actual)
    fp, fn = np.sum(predicted & ~actual), np.sum(~predicted & actual)
    product = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    if product == 0:
        return 0.0
    return (tp * tn - fp * fn) / np.sqrt(product)


def weighted_neighbours(X, y, queries, k):
    """Return, for each row of queries, the weighted mean of y over its k nearest rows of X.

    Use the Euclidean distance d and the weights 1 / d. No distance is zero.
    """
    dist = np.linalg.norm(queries[:, None] - X, axis=2)
    nearest = np.argsort(dist, axis=1)[:, :k]
    weights = 1 / np.take_along_axis(dist, nearest, axis=1)
    return (weights * y[nearest]).sum(axis=1) / weights.sum(axis=1)


def fisher_direction(X, y):
    """Return Fisher's discriminant, inverse(S_W) (mean_1 - mean_0), scaled to length 1.

    The labels are 0 and 1. S_W is the sum, over all rows, of the outer product of
    (row - its class's mean) with itself. The classes differ in size.
    """
    mean0, mean1 = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
    centred = X - np.where(y[:, None] == 1, mean1, mean0)
    w = np.linalg.solve(centred.T @ centred, mean1 - mean0)
    return w / np.linalg.norm(w)


def variance_reduction(x, y, threshold):
    """Return how much a regression tree's split, x <= threshold, lowers the variance of y.

    That is Var(y) minus the mean of the two sides' variances, weighted by their sizes.
    Variances divide by the count. Return 0.0 if a side is empty.
    """
    left = x <= threshold
    if left.all() or not left.any():
        return 0.0
    share = left.mean()
    return y.var() - share * y[left].var() - (1 - share) * y[~left].var()


def bias_variance(predictions, truth):
    """Return (squared bias, variance), each averaged over the test points.

    predictions[b, i] is model b's prediction at test point i, whose noiseless target is
    truth[i]. The variance across models divides by the number of models.
    """
    average = predictions.mean(axis=0)
    return np.mean((average - truth) ** 2), predictions.var(axis=0).mean()


def svm_subgradient(X, y, w, b, C):
    """Return (dw, db) for ||w||^2 / 2 + C * sum_i max(0, 1 - y[i] (X[i] @ w + b)).

    The labels are -1 and +1. No margin is exactly 1. Change no argument.
    """
    active = y * (X @ w + b) < 1
    return w - C * (y[active] @ X[active]), -C * y[active].sum()


def out_of_bag_mse(predictions, samples, y):
    """Return the out-of-bag mean squared error of a bagged regressor.

    Tree b was fitted on the row numbers samples[b], and predicts predictions[b, i] for row i.
    A row's out-of-bag prediction is the mean over the trees that were not fitted on it.
    Leave out any row that every tree was fitted on.
    """
    unseen = np.ones(predictions.shape, dtype=bool)
    for b, rows in enumerate(samples):
        unseen[b, rows] = False
    counts = unseen.sum(axis=0)
    keep = counts > 0
    average = (predictions * unseen).sum(axis=0)[keep] / counts[keep]
    return np.mean((average - y[keep]) ** 2)


def target_encode(train, test, smoothing):
    """Return a Series, with test's index, that encodes test's `city` by train's `price`.

    A city with n training rows gets (n * its mean + smoothing * overall) / (n + smoothing),
    where overall is the mean price of all training rows. An unseen city gets overall.
    """
    overall = train["price"].mean()
    stats = train.groupby("city")["price"].agg(["sum", "count"])
    codes = (stats["sum"] + smoothing * overall) / (stats["count"] + smoothing)
    return test["city"].map(codes).fillna(overall)


def survival_by_age(df):
    """Return a dict with the mean of `survived` for "child", "adult" and "senior".

    A child's `age` is under 18, and a senior's is 65 or more. Ignore rows with a missing age.
    Every band has some rows. Do not change df.
    """
    names = ["child", "adult", "senior"]
    band = pd.cut(df["age"], [0, 18, 65, np.inf], right=False, labels=names)
    return df.groupby(band, observed=True)["survived"].mean().to_dict()


def svm_scores(X_train, y_train, X_test, C, gamma):
    """Return the decision function of an RBF SVC, with this C and gamma, on X_test.

    Standardise both sets with a StandardScaler that is fitted on X_train only.
    """
    model = make_pipeline(StandardScaler(), SVC(kernel="rbf", C=C, gamma=gamma))
    return model.fit(X_train, y_train).decision_function(X_test)


def torch_logistic(X, y, lr, steps):
    """Return the tensors (w, b) after `steps` steps of full-batch gradient descent.

    Minimise the mean binary cross-entropy of the logits X @ w + b, from w = 0 and b = 0.
    X is (m, n), y is (m,) and holds 0.0 and 1.0, w is (n,) and b is (1,). Detach both.
    """
    w = torch.zeros(X.shape[1], requires_grad=True)
    b = torch.zeros(1, requires_grad=True)
    optimizer = torch.optim.SGD([w, b], lr=lr)
    for _ in range(steps):
        optimizer.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(X @ w + b, y)
        loss.backward()
        optimizer.step()
    return w.detach(), b.detach()

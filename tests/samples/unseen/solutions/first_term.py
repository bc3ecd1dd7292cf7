"""First term: supervised learning. A data matrix has one row for each example."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def standardize(train, test):
    """Return (train, test), both z-scored with the training columns' mean and std (ddof=0).

    A column that is constant in train is centred, and not scaled.
    """
    mean, std = train.mean(axis=0), train.std(axis=0)
    std = np.where(std == 0, 1, std)
    return (train - mean) / std, (test - mean) / std


def poly_features(x, degree):
    """For x of shape (m,), return the matrix with columns x^0, x^1, ..., x^degree."""
    return x[:, None] ** np.arange(degree + 1)


def ridge_fit(X, y, lam):
    """Return the w that minimises |Xw - y|^2 + lam |w[1:]|^2. X's first column is ones."""
    penalty = lam * np.eye(X.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


def r_squared(y, pred):
    """Return 1 - (residual sum of squares) / (sum of squares of y about its mean)."""
    return 1 - np.sum((y - pred) ** 2) / np.sum((y - y.mean()) ** 2)


def descend(X, y, w, lr, steps):
    """Take `steps` batch gradient steps from w on J = |Xw - y|^2 / (2m).

    Return the final weights, and the list of J after each step. Leave w unchanged.
    """
    costs = []
    for _ in range(steps):
        w = w - lr * X.T @ (X @ w - y) / len(y)
        costs.append(np.mean((X @ w - y) ** 2) / 2)
    return w, costs


def logistic_loss(X, y, w, b):
    """Return the mean cross-entropy (natural log) of sigmoid(Xw + b) for labels y in {0, 1}."""
    z = X @ w + b
    return np.mean(np.logaddexp(0, z) - y * z)


def knn_predict(X, y, queries, k):
    """Return each query's commonest label among its k nearest rows of X (Euclidean).

    Labels are integers from 0. A tied vote goes to the smallest label.
    """
    distances = np.linalg.norm(queries[:, None] - X, axis=2)
    return np.array([np.bincount(y[row]).argmax() for row in distances.argsort(axis=1)[:, :k]])


def confusion(truth, pred, classes):
    """Return the (classes, classes) counts: [i, j] is for true class i, predicted as j."""
    counts = np.zeros((classes, classes), dtype=int)
    np.add.at(counts, (truth, pred), 1)
    return counts


def precision_recall(y, scores, threshold):
    """Return (precision, recall) of predicting 1 where score >= threshold. Take 0/0 as 0."""
    flagged = scores >= threshold
    hits = np.sum(flagged & (y == 1))
    return hits / max(flagged.sum(), 1), hits / max(y.sum(), 1)


def kfold(m, k):
    """Return a list of k pairs (train, validation) of increasing index arrays into range(m).

    Validation folds are consecutive blocks. The first m % k of them have one extra row.
    """
    rows = np.arange(m)
    return [(np.setdiff1d(rows, fold), fold) for fold in np.array_split(rows, k)]


def information_gain(x, y, threshold):
    """Return the gain, in bits, of splitting integer labels y by x <= threshold.

    That is the entropy of y minus the size-weighted mean entropy of the two non-empty sides.
    """

    def entropy(labels):
        p = np.unique(labels, return_counts=True)[1] / len(labels)
        return -np.sum(p * np.log2(p))

    left = x <= threshold
    return entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])


def impute_income(df):
    """Return a copy of df with each missing `income` set to the median income of its `region`."""
    medians = df.groupby("region")["income"].transform("median")
    return df.assign(income=df["income"].fillna(medians))


def churn_rates(df, min_count):
    """Return a Series of the mean of `churned` for each `plan` with at least min_count rows.

    It is indexed by plan, in alphabetical order.
    """
    groups = df.groupby("plan")["churned"]
    return groups.mean()[groups.size() >= min_count]


def scaled_probabilities(X_train, y_train, X_test, C):
    """Return P(class 1) for each test row, of shape (m,).

    Fit a StandardScaler, then a LogisticRegression with this C, on the training data only.
    """
    model = make_pipeline(StandardScaler(), LogisticRegression(C=C))
    return model.fit(X_train, y_train).predict_proba(X_test)[:, 1]

"""Labs A: cleaning tables, validating models and training networks."""

import numpy as np
import torch
from sklearn.linear_model import Ridge
from sklearn.metrics import precision_score, recall_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import StandardScaler
from torch import nn


def missing_report(df):
    """Return a Series, indexed by column name, of the percentage (0 to 100) of missing values.

    Leave out columns with nothing missing. Put the largest percentage first. Do not round.
    """
    percent = df.isna().mean() * 100
    return percent[percent > 0].sort_values(ascending=False)


def impute_by_group(df, column, by):
    """Return a copy of df in which each NaN in `column` is the median of its `by` group.

    If a group has no known value, use the median of all the values known in the original
    column. Other columns, the index and the order of rows stay as they are.
    """
    medians = df.groupby(by)[column].transform("median")
    out = df.copy()
    out[column] = df[column].fillna(medians).fillna(df[column].median())
    return out


def trailing_mean(sales, window):
    """Return, for each row, the mean `units` of the previous `window` rows of the same `store`.

    Rows are in time order, with the stores mixed. The row itself is not included. Give NaN
    where there are fewer than `window` earlier rows. Return a Series with the index of sales.
    """
    return sales.groupby("store")["units"].transform(lambda s: s.shift().rolling(window).mean())


def scale_split(X_train, X_test):
    """Return both arrays (train, test), standardised as by a StandardScaler fitted on X_train."""
    scaler = StandardScaler().fit(X_train)
    return scaler.transform(X_train), scaler.transform(X_test)


def cv_rmse(X, y, alpha, k):
    """Return the mean of the k validation RMSEs of Ridge(alpha), with unshuffled KFold splits."""
    scores = cross_val_score(
        Ridge(alpha=alpha), X, y, cv=KFold(k), scoring="neg_root_mean_squared_error"
    )
    return float(-np.mean(scores))


def precision_recall_at(y_true, proba, threshold):
    """Return (precision, recall) of class 1. proba is the (n, 2) output of predict_proba.

    Predict 1 where its probability is at least threshold. With no predicted 1, precision is 0.
    """
    predicted = (proba[:, 1] >= threshold).astype(int)
    return precision_score(y_true, predicted, zero_division=0), recall_score(y_true, predicted)


def train_epoch(model, optimizer, batches):
    """Take one step on the mean cross-entropy of each (x, y) in batches. model gives logits.

    Return the mean loss per example as a float, using each batch's loss from before its step.
    Batches may differ in size.
    """
    model.train()
    total, count = 0.0, 0
    for x, y in batches:
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        count += len(y)
    return total / count


def masked_mean(embeddings, lengths):
    """Average (B, T, D) embeddings over the first lengths[b] >= 1 steps of each. Return (B, D).

    The padding after those steps may hold any finite numbers.
    """
    mask = torch.arange(embeddings.shape[1]) < lengths[:, None]
    return (embeddings * mask[:, :, None]).sum(dim=1) / lengths[:, None]


def evaluate(model, batches):
    """Put model in evaluation mode and return its accuracy (0 to 1) over all examples, a float.

    batches is a list of (x, y), which may differ in size. model gives (n, classes) logits.
    """
    model.eval()
    with torch.no_grad():
        hits = torch.cat([model(x).argmax(dim=1) == y for x, y in batches])
    return hits.float().mean().item()

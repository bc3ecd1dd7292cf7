"""Labs B: joining and summarising tables, choosing models and working with images."""

import numpy as np
import pandas as pd
import torch
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn


def customer_totals(customers, orders):
    """Return customers (customer_id, city) with two more columns, n_orders and spent.

    orders has order_id, customer_id and amount. spent is the sum of a customer's amounts.
    Every customer keeps one row, with zeros if they have no orders. Rows may be in any order.
    """
    totals = orders.groupby("customer_id")["amount"].agg(n_orders="size", spent="sum")
    out = customers.merge(totals, on="customer_id", how="left")
    return out.fillna({"n_orders": 0, "spent": 0}).astype({"n_orders": int})


def drop_outliers(df, column, k):
    """Return the rows of df whose `column` is in [Q1 - k * IQR, Q3 + k * IQR] or is missing.

    Use pandas' default quantiles of the known values. Keep the rows' order and index labels.
    """
    q1, q3 = df[column].quantile([0.25, 0.75])
    inside = df[column].between(q1 - k * (q3 - q1), q3 + k * (q3 - q1))
    return df[inside | df[column].isna()]


def monthly_revenue(sales):
    """Return a Series of the total price * quantity in each month that has a sale.

    The `date` column is text, DD/MM/YYYY. The index is text, YYYY-MM, earliest first.
    """
    month = pd.to_datetime(sales["date"], format="%d/%m/%Y").dt.strftime("%Y-%m")
    return (sales["price"] * sales["quantity"]).groupby(month).sum()


def knn_scores(X, y, ks, folds):
    """Return a dict from each k in ks to the mean cross-validated accuracy of k-NN.

    Use `folds` unshuffled stratified folds. Standardise the features inside each fold, with
    the statistics of its training part only.
    """
    scores = {}
    for k in ks:
        model = make_pipeline(StandardScaler(), KNeighborsClassifier(n_neighbors=k))
        scores[k] = cross_val_score(model, X, y, cv=folds).mean()
    return scores


def components_needed(X, share):
    """Return the fewest principal components that explain at least `share` of the variance.

    Standardise the columns of X first. 0 < share < 1.
    """
    ratios = PCA().fit(StandardScaler().fit_transform(X)).explained_variance_ratio_
    return int(np.searchsorted(np.cumsum(ratios), share)) + 1


def top_terms(documents, i, n):
    """Return a list of the n words with the highest tf-idf in documents[i], highest first.

    Fit TfidfVectorizer on all the documents, with English stop words removed and otherwise
    its defaults. Break ties alphabetically. The document has at least n such words.
    """
    vectorizer = TfidfVectorizer(stop_words="english")
    row = vectorizer.fit_transform(documents)[i].toarray().ravel()
    return vectorizer.get_feature_names_out()[np.argsort(-row, kind="stable")[:n]].tolist()


def prepare_images(images, mean, std):
    """Turn a uint8 tensor (N, H, W, C) into a normalised float32 tensor (N, C, H, W).

    Scale 0..255 to 0..1. Then subtract mean and divide by std, which are tensors of shape (C,).
    """
    return ((images.float() / 255 - mean) / std).permute(0, 3, 1, 2)


def distillation_loss(student, teacher, T):
    """Return T**2 times the mean over the batch of KL(p || q), as a scalar tensor.

    student and teacher are (N, K) logits. p = softmax(teacher / T), q = softmax(student / T).
    """
    log_p, log_q = torch.log_softmax(teacher / T, dim=1), torch.log_softmax(student / T, dim=1)
    return T**2 * (log_p.exp() * (log_p - log_q)).sum(dim=1).mean()


def replace_head(model, n_classes):
    """Prepare an nn.Sequential whose last layer is an nn.Linear for fine-tuning, and return it.

    Replace that layer by a new, trainable nn.Linear with n_classes outputs. Freeze every other
    parameter, keeping its values. You may change model in place.
    """
    model.requires_grad_(False)
    model[-1] = nn.Linear(model[-1].in_features, n_classes)
    return model

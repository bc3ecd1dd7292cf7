"""Working with data: tables, statistics, metrics, scikit-learn and text."""

import math
from collections import Counter

import numpy as np
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler


def top_customers(orders, n):
    """Return a Series of the n largest totals of price * quantity, by customer, largest first. Leave out returned orders."""
    kept = orders[~orders["returned"]]
    spent = kept["price"] * kept["quantity"]
    totals = spent.groupby(kept["customer"]).sum()
    return totals.sort_values(ascending=False).head(n)


def add_discounts(orders, members):
    """Return all the orders, in order, with new columns `discount` (from members, or 0) and `paid` = price * (1 - discount)."""
    out = orders.merge(members, on="customer", how="left")
    out["discount"] = out["discount"].fillna(0)
    out["paid"] = out["price"] * (1 - out["discount"])
    return out


def drop_outliers(df, column):
    """Return the rows, with their index, whose value in the column is within 1.5 IQR of the quartiles."""
    q1 = df[column].quantile(0.25)
    q3 = df[column].quantile(0.75)
    margin = 1.5 * (q3 - q1)
    return df[df[column].between(q1 - margin, q3 + margin)]


def trailing_average(sales, window):
    """Return a Series with the mean of the `window` values before each one (not itself), NaN where there are too few."""
    earlier = sales.shift(1)
    average = earlier.rolling(window).mean()
    return average


def welch_t(a, b):
    """Return Welch's (t, degrees of freedom) for mean(a) - mean(b)."""
    va = a.var(ddof=1) / len(a)
    vb = b.var(ddof=1) / len(b)
    t = (a.mean() - b.mean()) / np.sqrt(va + vb)
    dof = (va + vb) ** 2 / (va**2 / (len(a) - 1) + vb**2 / (len(b) - 1))
    return t, dof


def chi_square(table):
    """Return Pearson's statistic for independence in a 2-D array of counts."""
    rows = table.sum(axis=1)
    cols = table.sum(axis=0)
    expected = np.outer(rows, cols) / table.sum()
    return ((table - expected) ** 2 / expected).sum()


def roc_auc(y, scores):
    """Return the share of (positive, negative) pairs in which the positive scores higher. A tie counts half."""
    pos = scores[y == 1][:, None]
    neg = scores[y == 0][None, :]
    wins = (pos > neg).sum() + 0.5 * (pos == neg).sum()
    return wins / (pos.size * neg.size)


def ndcg(relevance, scores, k):
    """Return the NDCG of the k highest scores, with gain 2^relevance - 1 and divisor log2(rank + 1), ranks from 1."""
    gains = 2.0**relevance - 1
    divisors = np.log2(np.arange(2, k + 2))
    order = np.argsort(-scores)[:k]
    ideal = np.sort(gains)[::-1][:k]
    return np.sum(gains[order] / divisors) / np.sum(ideal / divisors)


def scaled_predictions(X_train, y_train, X_test, k):
    """Standardise with the training set's statistics, fit KNeighborsRegressor with k neighbours, and predict X_test."""
    scaler = StandardScaler().fit(X_train)
    model = KNeighborsRegressor(n_neighbors=k)
    model.fit(scaler.transform(X_train), y_train)
    return model.predict(scaler.transform(X_test))


def bigram_counts(sentences):
    """Return a dict from each pair (word, next word) within a sentence to its count. Lower the case and split at spaces."""
    counts = {}
    for sentence in sentences:
        words = sentence.lower().split()
        for pair in zip(words, words[1:]):
            counts[pair] = counts.get(pair, 0) + 1
    return counts


def tf_idf(doc, corpus):
    """Return a dict from each word of doc to its share of doc times ln(N / documents that have it). Documents are lists of words."""
    weights = {}
    for word, count in Counter(doc).items():
        df = sum(word in other for other in corpus)
        weights[word] = count / len(doc) * math.log(len(corpus) / df)
    return weights


def build_vocabulary(tokens, min_count):
    """Return a dict from word to id: '<unk>' is 0, then words seen at least min_count times, commonest first, ties alphabetical."""
    counts = Counter(tokens)
    kept = [word for word in counts if counts[word] >= min_count]
    kept.sort(key=lambda word: (-counts[word], word))
    return {word: i for i, word in enumerate(["<unk>"] + kept)}

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

pets = pd.DataFrame({"kind": ["cat", "dog", "cat", "dog"], "kg": [4.0, 20.0, 5.0, 30.0]})


def means(table):
    """The mean weight of each kind."""
    return table.groupby("kind")["kg"].mean()


def add_grams(table):
    """Add a column `g`, in place."""
    table["g"] = 1000 * table["kg"]


def error_rate(y, y_hat):
    """The share of labels that differ."""
    return np.mean(y != y_hat)


def counts(texts):
    """A sparse matrix of word counts."""
    return CountVectorizer().fit_transform(texts)


def train(X, y):
    """A fitted pipeline."""
    return make_pipeline(StandardScaler(), KNeighborsClassifier(3)).fit(X, y)


def centres(X):
    """Two centres, in rising order."""
    return np.sort(KMeans(2, n_init=2, random_state=0).fit(X).cluster_centers_.ravel())


def regress(table):
    """The weight, regressed on the kind."""
    return smf.ols("kg ~ kind", table).fit()


class Mean(RegressorMixin, BaseEstimator):
    """Predicts the mean, plus a shift."""

    def __init__(self, shift=0):
        """Keep the settings."""
        self.shift = shift

    def fit(self, X, y):
        """Learn the mean, and return the estimator."""
        self.mean_ = np.mean(y) + self.shift
        return self

    def predict(self, X):
        """The same number for each row."""
        return np.full(len(X), self.mean_)


def draw_losses(losses):
    """One line, with a legend."""
    plt.plot(losses, label="training")
    plt.xlabel("Epoch")
    plt.legend()
    plt.show()


bars = pets.groupby("kind")["kg"].max().plot.bar()
plt.ylabel("kg")
plt.show()

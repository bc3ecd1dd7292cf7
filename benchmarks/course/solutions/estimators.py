from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler


def standardised(X, y):
    """Each column with mean 0 and variance 1."""
    return StandardScaler().fit_transform(X)


def ridge_weights(X, y):
    """The coefficients of a ridge regression with a penalty of 2."""
    return Ridge(alpha=2).fit(X, y).coef_


def neighbour_votes(X, y):
    """Each row's class probabilities by its three nearest neighbours."""
    return KNeighborsClassifier(3).fit(X, y).predict_proba(X)

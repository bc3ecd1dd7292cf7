from sklearn.svm import SVC


def train(X, y):
    """Return a fitted classifier."""
    return SVC(C=10).fit(X, y)

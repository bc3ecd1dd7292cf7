import numpy as np


def column_means(X):
    """The mean of the squares in each column."""
    return np.mean(X**2, axis=0)

import numpy as np


def first_weights():
    return np.loadtxt("nets/weights.csv", delimiter=",")

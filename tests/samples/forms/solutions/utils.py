import numpy as np


def load(name):
    return np.loadtxt(name, skiprows=1)

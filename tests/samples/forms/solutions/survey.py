"""A survey of heights."""

import numpy as np
from utils import load

STUDENT_ID = "example"
heights = load("heights.csv")
rng = np.random.default_rng(list(STUDENT_ID.encode()))
sample = heights + rng.normal(0, 0.1, size=4)
print("Loaded", len(sample), "heights")

# The mean of your sample.
total = sample.sum()
mean = total / len(sample)
assert 1 < mean < 3

# How far is the farthest height from it?
# BEGIN SOLUTION
gaps = np.abs(sample - mean)
# END SOLUTION
spread = gaps.max()

# How many of the heights are over two metres?
tall = 1

# Which is less moved by an outlier?
robust = "median"

why = "Because one far value drags the mean along and leaves the middle alone."

"""Grade one answer on five inputs of 50 MB, beside a script that only makes the same calls."""

import sys

from measuring import COURSE, grader, watched

BARE = """
import numpy as np
from large import column_means
rng = np.random.default_rng(0)
for _ in range(5):
    X = rng.normal(size=(62_500, 100))
    assert np.allclose(column_means(X), column_means(X))
"""

if __name__ == "__main__":
    solutions = COURSE / "solutions"
    bare = watched([sys.executable, "-B", "-c", BARE], cwd=solutions)
    ours = watched([*grader("large"), "grade", "large", solutions / "large.py", "--fail-under=10"])
    for unit, one, other in zip(("s", "MB"), ours, bare, strict=True):
        print(f"{one:.2f} {unit}, and {other:.2f} {unit} bare: {one / other:.1f} times")

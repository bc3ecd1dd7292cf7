import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd


def clip(x, top):
    return min(x, top)


def ratio(a, b):
    if not b:
        warnings.warn("b is zero", RuntimeWarning, stacklevel=2)
    return a / (b or 1)


def report(n):
    for step in range(n):
        print(f"step {step}")
    sys.stderr.flush()


def convert(source, target):
    Path(target).parent.mkdir()
    Path(target).write_text(json.dumps(Path(source).read_text().split()))
    return Path(target)


def shares(labels):
    return labels.value_counts(normalize=True)


def gradients(x):
    return {"W": 2 * x, "b": 3 * x}


def forward(x):
    return x**2, {"x": x, "spare": x + 1}


def backward(cache):
    return 2 * cache["x"]


table = pd.DataFrame({"kind": ["b", "a", "c"], "kg": np.array([1.5, 2.5, 4.0])})
heavy = table[table["kg"] > 2]
total = heavy["kg"].sum()

"""A class for the `descent` assignment: 40% wrong, and no two files alike."""

import random

COSTS = [
    "return np.sum((X @ theta - y) ** 2) / (2 * len(y))",
    "{r} = X.dot(theta) - y\n    return {r}.dot({r}) / (2 * X.shape[0])",
    "{r} = np.dot(X, theta) - y\n    return 0.5 * np.mean(np.square({r}))",
]
GRADIENTS = [
    "return X.T @ (X @ theta - y) / len(y)",
    "{r} = X.dot(theta) - y\n    return {r}.dot(X) / X.shape[0]",
    "{m} = len(y)\n    return (1 / {m}) * np.dot(X.T, np.dot(X, theta) - y)",
]
TEMPLATE = '''"""Exercise sheet of student {number}."""
import numpy as np


def compute_cost(X, y, theta):
    {cost}


def gradient(X, y, theta):
    {gradient}


def gradient_descent(X, y, theta, alpha, iterations):
    {h} = []
    for {i} in range(iterations):
        theta = theta - alpha * gradient(X, y, theta)
        {h}.append(compute_cost(X, y, theta))
    return theta, {h}
'''
SLIPS = [
    {"cost": "return np.mean((X @ theta - y) ** 2)"},
    {"cost": "return np.sum(X @ theta - y) ** 2 / (2 * len(y))"},
    {"gradient": "return X.T @ (X @ theta - y)"},
    {"gradient": "return X @ (X @ theta - y) / len(y)"},
    {"edit": ("theta - alpha", "theta + alpha")},
    {"edit": ("range(iterations)", "range(1, iterations)")},
]


def submission(number: int) -> str:
    rng = random.Random(number)
    parts = {"cost": rng.choice(COSTS), "gradient": rng.choice(GRADIENTS), "edit": ("", "")}
    if number % 5 < 2:
        parts |= rng.choice(SLIPS)
    names = {letter: f"{letter}_{rng.randrange(10**6)}" for letter in "rmhi"}
    bodies = {name: parts[name].format(**names) for name in ("cost", "gradient")}
    return TEMPLATE.format(number=number, **names, **bodies).replace(*parts["edit"])

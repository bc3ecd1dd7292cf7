"""Generated submissions: 40% wrong, and no two files alike."""

import random
from functools import partial
from pathlib import Path

from measuring import COURSE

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


def descent(number: int) -> str:
    rng = random.Random(number)
    parts = {"cost": rng.choice(COSTS), "gradient": rng.choice(GRADIENTS), "edit": ("", "")}
    if number % 5 < 2:
        parts |= rng.choice(SLIPS)
    names = {letter: f"{letter}_{rng.randrange(10**6)}" for letter in "rmhi"}
    bodies = {name: parts[name].format(**names) for name in ("cost", "gradient")}
    return TEMPLATE.format(number=number, **names, **bodies).replace(*parts["edit"])


COST_FUNCTION = """# Exercise sheet of student {number}.
import numpy as np


def predict(X, theta):
    return X @ theta


def compute_cost(X, y, theta):
    {r} = predict(X, theta) - y
    return np.sum({r} ** 2) / (2 * len(y))


def zero_one_loss(y, y_hat):
    return np.mean(y != y_hat)


def absolute_loss(y, y_hat):
    return np.abs(y - y_hat).mean()


def squared_loss(y, y_hat):
    return ((y - y_hat) ** 2).sum() / len(y)


def cost_surface(x, y, intercepts, slopes):
    X = np.column_stack([np.ones(len(x)), x])
    {h} = np.zeros((len(intercepts), len(slopes)))
    for i, a in enumerate(intercepts):
        for j, b in enumerate(slopes):
            {h}[i, j] = compute_cost(X, y, np.array([a, b]))
    return {h}
"""
COST_FUNCTION_SLIPS = [
    ("(2 * len(y))", "len(y)"),
    ("X @ theta", "X * theta"),
    ("y != y_hat", "y == y_hat"),
    (".mean()", ".sum()"),
    (".sum() / len(y)", ".sum() / (2 * len(y))"),
    ("[a, b]", "[b, a]"),
]


def cost_function(number: int) -> str:
    rng = random.Random(number)
    text = COST_FUNCTION.format(number=number, r=f"r_{number}", h=f"h_{rng.randrange(10**6)}")
    return text.replace(*rng.choice(COST_FUNCTION_SLIPS)) if number % 5 < 2 else text


LIBRARY_SLIPS = {
    "tables": [("].mean()", "].sum()"), ("] * sales", "] + sales"), (".median()", ".mean()")],
    "estimators": [("Scaler()", "Scaler(with_std=False)"), ("alpha=2", "alpha=1"), ("(3)", "(5)")],
    "tensors": [("dim=1", "dim=0"), (" ** 0.5", ""), (".mean()", ".sum()")],
}


def edited_solution(name: str, number: int) -> str:
    text = f"# Student {number}\n" + (COURSE / "solutions" / f"{name}.py").read_text()
    slip = random.Random(number).choice(LIBRARY_SLIPS[name])
    return text.replace(*slip) if number % 5 < 2 else text


WRITERS = {"descent": descent, "cost_function": cost_function} | {
    name: partial(edited_solution, name) for name in LIBRARY_SLIPS
}


def write_class(folder: Path, assignment: str, students: int) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"s{number:05}.py" for number in range(students)]
    for number, path in enumerate(paths):
        path.write_text(WRITERS[assignment](number))
    return paths

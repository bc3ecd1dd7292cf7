"""An assignment with one of each thing that a kit must carry, and answers to it."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

# As users type it. `python -m grader` would import a kit's own engine in its folder.
GRADER = Path(sysconfig.get_path("scripts"), "grader")

RIGHT = '''"""Lines."""

import numpy as np


def predict(X, theta):
    """Return X theta."""
    return X @ theta


def cost(X, y, theta):
    """Return half the mean squared error."""
    private_errors = predict(X, theta) - y
    return np.mean(private_errors**2) / 2


def shuffled(m, rng):
    """Return rng.permutation(m)."""
    return rng.permutation(m)


def any_row(m):
    """Return a list of one row number, below m."""
    return [m - 1]


def double(x):
    """Return twice x."""
    return 2 * x
'''
NO_HALF = RIGHT.replace("**2) / 2", "**2)")
HINT = "The result is twice too large."

PUBLIC = '''
from grader import Assignment, Case, Exercise, Limits, draw

assignment = Assignment(forbid=["numpy.einsum"], limits=Limits(cpu_seconds=1))
predict = Exercise("predict", points=10)
cost = Exercise("cost", points=20)
shuffled = Exercise("shuffled", points=8)
any_row = Exercise("any_row", points=8)
double = Exercise("double", points=4)

def data(rng, rows):
    m, n = draw.sizes(rng, rows, (2, 4))
    return rng.normal(size=(m, n)), rng.normal(size=m), rng.normal(size=n)

@predict.check(weight=0.5)
def more_rows(rng):
    """Predicts more rows."""
    return data(rng, (9, 12))[::2]

@predict.check(weight=0.5)
def few_rows(rng):
    """Predicts a few rows."""
    return data(rng, (3, 8))[::2]

@cost.check
def small(rng):
    """Gives the cost of a few rows."""
    return data(rng, (3, 8))

@shuffled.check
def ten(rng):
    """Shuffles ten rows."""
    return 10, rng

@double.check
def a_number(rng):
    """Doubles a number."""
    return (float(rng.uniform(1, 2)),)

@any_row.judge
def is_last(got, case):
    return bool(got[0] == case.truth) or "Only the last row will do."

@any_row.check
def some(rng):
    """Picks a row."""
    m = int(rng.integers(5, 90))
    return Case(m, truth=m - 1)
'''
HIDDEN = '''
from .public import any_row, cost, data, double, predict, shuffled, some

@predict.check
def secret_tall(rng):
    """Secret title about tall data."""
    return data(rng, (30, 40))[::2]

@cost.check
def secret_many(rng):
    """Secret title about many rows."""
    return data(rng, (30, 40))

@shuffled.check
def secret_long(rng):
    """Secret title about many numbers."""
    return 30, rng

@any_row.check
def secret_row(rng):
    """Secret title about a row."""
    return some(rng)

@double.check
def secret_number(rng):
    """Secret title about numbers."""
    return (float(rng.uniform(3, 9)),)
'''
MISTAKES = f'''
from .public import cost

@cost.mistake("{HINT}")
def no_half(X, y, theta):
    mistaken_errors = X @ theta - y
    return (mistaken_errors**2).mean()

@cost.mistake("Only some sizes work.")
def some_sizes(X, y, theta):
    if len(y) % 2:
        raise ValueError("mistaken_text")
    return y.sum()
'''
DEMO = """
# %%
import matplotlib.pyplot as plt

plt.plot([0, 1])
plt.plot(double(np.arange(3)))
plt.show()

# %%
np.loadtxt("absent.csv")
"""
COURSE = {
    "solutions/lines.py": RIGHT,
    "assignments/lines/handout.md": "# Lines\n\npredict cost shuffled any_row double, no einsum\n",
    "assignments/lines/public.py": PUBLIC,
    "assignments/lines/hidden.py": HIDDEN,
    "assignments/lines/mistakes.py": MISTAKES,
    "assignments/lines/demo.py": DEMO,
}


def run(*command, expect=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", timeout=240, **options
    )
    assert expect is None or done.returncode == expect, done.stdout + done.stderr
    return done


def oldest_python():
    """Python 3.10, as on Gradescope, if this machine has it. Else the one that runs the tests."""
    found = [shutil.which("python3.10")]
    if shutil.which("pyenv"):
        found += Path(run("pyenv", "root").stdout.strip()).glob("versions/3.10*/bin/python3")
    for python in filter(None, found):
        done = run(python, "-c", "import ensurepip, sys; print(sys.executable)", expect=None)
        if not done.returncode:
            return Path(done.stdout.strip())
    return Path(sys.executable)

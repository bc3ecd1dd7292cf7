"""Right work on two small exercises, and the means to dress it up and load it."""

import decimal
import io
import json
import math
import random
import zipfile
from contextlib import contextmanager

import numpy as np

from grader.loader.load import load
from grader.protocol import wire
from grader.protocol.messages import Job
from grader.protocol.work import Needs, Plan, Wanted
from grader.submission import Bundle, find_work

IMPORT = "import numpy as np\n"
COST = '''def cost(X, y, theta):
    """Half the mean squared error."""
    r = X @ theta - y
    return np.sum(r**2) / (2 * len(y))
'''
STEP = """def step(X, y, theta, rate):
    new = theta - rate * X.T @ (X @ theta - y) / len(y)
    return new, cost(X, y, new)
"""
RIGHT = f"{IMPORT}\n{COST}\n{STEP}"
STARTER = f'''{IMPORT}

def cost(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray
) -> float:
    """Half the mean squared error (see the handout):
nothing more.
    """
    raise NotImplementedError


def step(X, y, theta, rate):
    """One step."""
    raise NotImplementedError
'''
NAMES = ["cost", "step"]
BOTH = set(NAMES)


def arguments():
    return np.array([[1.0, 0], [1, 2]]), np.array([1.0, 3]), np.array([0.0, 0])


def notebook(*cells, minor=5):
    stored = [
        cell if isinstance(cell, dict) else {"cell_type": "code", "source": cell.splitlines(True)}
        for cell in cells
    ]
    return json.dumps({"cells": stored, "metadata": {}, "nbformat": 4, "nbformat_minor": minor})


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def found(files, names=NAMES):
    files = files if isinstance(files, dict) else {"work.py": files}
    return find_work(Bundle({k: as_bytes(v) for k, v in files.items()}, ""), "fit", names)


def loaded(files, forbid=(), **options):
    wanted = [Wanted("cost", ("X", "y", "theta"), tuple(forbid)), Wanted("step")]
    return load_here(found(files).work, wanted, **options)


def _reset():
    """The state that tests let their programs change, as a new process has it."""
    random.seed(0)
    np.random.seed(0)
    np.seterr(all="warn", under="ignore")
    decimal.setcontext(decimal.Context())
    vars(math).pop("value", None)


@contextmanager
def fresh_interpreter():
    _reset()
    try:
        yield
    finally:
        _reset()


def load_here(work, wanted, only=None, provided=None):
    """As the grader does, but each try is in this process, so nothing may hang."""
    only = only or [one.name for one in wanted]
    helpers = {name: wire.encode(code) for name, code in (provided or {}).items()}
    needs = Needs(files=True)
    while isinstance(result := load(Job(work, wanted, only, helpers, Plan(needs))), Needs):
        _reset()
        needs = Needs(needs.imports | result.imports, True, needs.mutable | result.mutable)
    return result


def call(work, name):
    work.begin(name)
    try:
        return work.values[name](*arguments(), *([0.5] if name == "step" else []))
    finally:
        work.begin("")


def earned(work):
    """The exercises that give the right values."""
    right = set()
    for name in work.values:
        try:
            result = call(work, name)
        except Exception:
            continue
        values = [result] if name == "cost" else [*result[0], result[1]]
        if values == ([2.5] if name == "cost" else [1.0, 1.5, 0.25]):
            right.add(name)
    return right


def cause(work, name="cost"):
    """What the student is told about an exercise that cannot be called, or that raises."""
    if problem := work.report.definitions[name].problem:
        return problem
    try:
        call(work, name)
    except Exception as error:
        return work.explain(error)
    return None

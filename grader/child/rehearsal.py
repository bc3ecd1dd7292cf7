"""Jobs of our own, so that sandbox processes inherit code that Python has already tuned.

Python tunes a function by writing to it, which in a fork would copy its page every time.
"""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

import msgspec
import numpy as np

from grader.child.serve import forget_work, serve
from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Call, Job, SandboxRules, Setup, frame
from grader.protocol.work import Plan, Wanted, Work

_ROUNDS = 8
_WORK = '''"""A submission."""
import numpy as np
def g(x):
    return x.T @ (x @ x[0] - 1) / len(x)
def f(x, other):
    history = []
    for i in range(x.shape[0]):
        history.append(np.sum(np.dot(x, x)) + np.mean(x**2))
    return g(x), history, np.exp(x).max(), np.unique(x), np.random.rand(), other
'''


def rehearsals() -> Iterator[None]:
    """Yields after each round, and leaves no work loaded."""
    pandas = sys.modules.get("pandas")
    other = pandas.DataFrame({"a": ["x", "y"], "b": [0.5, 1]}) if pandas else 0.5
    job = Job(Work.from_text("rehearsal.py", _WORK), (Wanted("f"),), ("f",), {}, Plan())
    calls = [Call("f", wire.encode((None, (np.ones((3, 3)), other))))] * 3
    script = b"".join(frame(msgspec.msgpack.encode(message)) for message in (job, calls))
    for _ in range(_ROUNDS):
        with suppress(EOFError):
            serve(io.BytesIO(script), io.BytesIO(), Setup(SandboxRules(), Limits(), os.devnull))
        forget_work()
        yield

"""Fuzz what the judge does with a child's bytes. Not part of CI; it needs `pip install atheris`.

python tests/fuzz_replies.py -max_total_time=600 -timeout=2 -malloc_limit_mb=64 -rss_limit_mb=500
"""

import io
import sys
import tempfile
import tracemalloc
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["grader"]):
    from grader.grading.feedback import show
    from grader.hints.evidence import numbers_of
    from grader.limits import Limits
    from grader.protocol import wire
    from grader.protocol.compare import Mismatch, Tolerance, conform, require_close, standard
    from grader.protocol.messages import Outcome, Raised, frame, outcome_frames, read_outcome

VALUES = [
    1.5,
    np.arange(6.0).reshape(2, 3),
    (np.arange(3), [0.5, 2.0]),
    [([1, 2], [3]), ([3], [1, 2])],
    {"a": np.inf, "b": "text"},
]
ODDITIES = [None, object(), np.array([1j]), np.zeros((0, 3)), np.ones((1,) * 9, bool)]


def judge_reply(data):
    try:
        outcome = read_outcome(io.BytesIO(data), Limits(), entries=100)
    except (EOFError, wire.WireError):
        return
    show(outcome.value)
    numbers_of(outcome)
    for expected in map(standard, VALUES):
        with suppress(Mismatch):
            require_close(conform(outcome.value, expected), expected, Tolerance())


def one_input(data):
    tracemalloc.reset_peak()
    before = tracemalloc.get_traced_memory()[0]
    outline, _, raw = data.partition(b"\n")
    judge_reply(data)
    judge_reply(outcome_frames(Outcome(), frame(outline) + raw))  # Past the length checks.
    judge_reply(frame(outline) + frame(wire.encode(None)))
    assert tracemalloc.get_traced_memory()[1] - before < 16 << 20


if __name__ == "__main__":
    corpus = Path(tempfile.mkdtemp())
    for number, value in enumerate([*VALUES, *ODDITIES]):
        data = wire.encode(value)
        end = 4 + wire.outline_size(data)
        outcome = Outcome(error=Raised("E", "text", shapes={"x": (1,)}), changed=(0,))
        (corpus / f"whole{number}").write_bytes(outcome_frames(outcome, data))
        (corpus / f"inner{number}").write_bytes(data[4:end] + b"\n" + data[end:])
    tracemalloc.start()
    atheris.Setup([*sys.argv, str(corpus)], one_input)
    atheris.Fuzz()

"""Fuzz what is done with a child's bytes. Not part of CI; it needs atheris, pandas and torch.

python tests/fuzz_replies.py -max_total_time=600
"""

import datetime
import io
import json
import random
import resource
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np
import pandas as pd
import scipy.sparse
import torch

with atheris.instrument_imports(include=["grader"]):
    from grader.grading.examples import show
    from grader.hints.evidence import numbers_of
    from grader.limits import Limits
    from grader.protocol import wire
    from grader.protocol.changes import RandomStates
    from grader.protocol.compare import Mismatch, Tolerance, conform, require_close, standard
    from grader.protocol.messages import Outcome, Raised, frame, outcome_frames, read_outcome
    from grader.protocol.steps import Reply, read_reply, reply_frames
    from grader.testing.handles import Doubt
    from grader.testing.session import Ended, Session

DAYS = pd.date_range("2020-01-01", periods=2, tz="Europe/Paris")
TABLE = pd.DataFrame({"x": [1.5, np.nan], "s": ["a", None], "c": pd.cut([1, 2], 2)}, DAYS)
VALUES = [
    1.5,
    np.arange(6.0).reshape(2, 3),
    (np.arange(3), [0.5, 2.0]),
    [([1, 2], [3]), ([3], [1, 2])],
    {"a": np.inf, "b": "text"},
    TABLE,
    pd.Series([1, None], pd.MultiIndex.from_tuples([("a", 1), ("a", 1)]), "Int64", "name"),
    scipy.sparse.csr_array(np.eye(2)),
    torch.ones(2, 2),
    np.array(["a", "bc"]),
    {1, "a"},
    (None, datetime.date(2020, 1, 2), DAYS[0], pd.Period("2020-01")),
]
ODDITIES = [
    *(object(), np.array([1j]), np.zeros((0, 3)), np.ones((1,) * 9, bool), b"ab", 2**70),
    *(range(3), slice(2), np.float32(1), np.dtype("f4"), torch.Size([2]), torch.int8, pd.NA),
    *(pd.Categorical(["a"]), np.array([{}, [1]], object), torch.ones(1, requires_grad=True)),
]
EXPECTED = list(map(standard, VALUES))
FORGED = Raised("E", "text", shapes={"x": (1,)}, lineage=("m:E", "builtins:KeyError"))


def judge_reply(data):
    try:
        outcome = read_outcome(io.BytesIO(data), Limits(), entries=100)
    except (EOFError, wire.WireError):
        return
    show(outcome.value)
    numbers_of(outcome)
    for expected in EXPECTED:
        for any_order in (False, True):
            with suppress(Mismatch):
                require_close(
                    conform(outcome.value, expected, any_order=any_order), expected, Tolerance()
                )


def one_call(reply, facts):
    """A test calls the work once, and whatever it then asks is refused."""
    replies = [reply]

    def exchange(step):
        if not replies:
            raise Ended("crashed")
        return replies.pop()

    session = Session(exchange, Limits(), facts, copies_back=True)
    constants = [np.ones(2), {"a": [1]}, TABLE.copy(), torch.ones(2, requires_grad=True)]
    before = wire.encode(constants)
    try:
        session.ask("call", "f()", *constants, lambda *_, **__: 0)
    except (Ended, Doubt):
        pass
    except Exception as error:
        assert type(error).raised is reply.error
    session.originals.restore()
    wire.encode(tuple(session.observed))
    assert wire.encode(constants) == before
    return session.found


def refer(value):
    return ("tensor", value.detach()) if torch.is_tensor(value) else (0, "m:Model builtins:object")


def replies():
    nothing, shared = ({}, {}), {0: (torch.zeros(2), torch.ones(2), True)}
    for value in (*VALUES, *ODDITIES):
        yield value, 1, {}, nothing
    yield None, 1, {0: np.zeros(2), 1: {"b": 2}, 2: TABLE.T}, ({}, shared)
    yield None, 1, {}, ({"numpy": RandomStates().changes()["numpy"]}, {})
    yield 1, (np.ones(2), ODDITIES[-1]), {"a": object()}, nothing


FACTS = one_call(Reply(wire.encode((np.ones((2, 3)), 1, {}, ({}, {})))), None)


def handle_reply(data):
    try:
        reply = read_reply(io.BytesIO(data), Limits())
    except (EOFError, wire.WireError):
        return
    for facts in (FACTS, None):
        one_call(reply, facts)


def one_input(data):
    began, memory = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    outline, _, raw = data.partition(b"\n")
    if outline.startswith(b'["tuple",'):  # Past the length checks.
        for is_callback in (False, True):
            handle_reply(reply_frames(Reply(frame(outline) + raw, is_callback=is_callback)))
    judge_reply(outcome_frames(Outcome(), frame(outline) + raw))
    for read in (judge_reply, handle_reply):
        read(frame(outline) + frame(wire.encode(None)))
        read(data)
    assert time.process_time() - began < 2
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory < 128 << 10


def split(data):
    end = 4 + wire.outline_size(data)
    return data[4:end] + b"\n" + data[end:]


def places(tree):
    for index, node in enumerate(tree):
        yield tree, index
        yield from places(node) if isinstance(node, list) else ()


SEEDS = [
    *(split(wire.encode(value)) for value in (*VALUES, *ODDITIES)),
    *(split(wire.encode(reply, Limits(), refer)) for reply in replies()),
    outcome_frames(Outcome(error=FORGED, changed=(0,)), wire.encode(None)),
    reply_frames(Reply(error=FORGED))[4:-4],
]
OUTLINES = [json.loads(seed.partition(b"\n")[0]) for seed in SEEDS[:-2]]
PIECES = [json.dumps(tree[at]) for tree, at in places(OUTLINES)]
PIECES += ["-1", "0", "19999999", str(2**62), "1e308", "null", "true", '""']


def arrays_bytes(node):
    if not isinstance(node, list):
        return 0
    if node[0] in ("array", "floats", "bytes"):
        size = np.dtype(node[1]).itemsize if node[0] == "array" else 8 if node[0] == "floats" else 1
        return size * int(np.prod(node[1 + (node[0] == "array") :]))
    return sum(map(arrays_bytes, node))


def mutate(data, most, seed):
    """Changed bytes seldom leave JSON whole, so mostly one part is swapped for another."""
    rng = random.Random(seed)
    with suppress(Exception):
        outline, _, raw = data.partition(b"\n")
        if rng.random() < 0.75:
            parent, index = rng.choice(list(places(tree := [json.loads(outline)])))
            parent[index : index + rng.choice((0, 1, 1, 1))] = [json.loads(rng.choice(PIECES))]
            size = min(arrays_bytes(tree[0]), most)
            text = json.dumps(tree[0], separators=(",", ":")).encode()
            return (text + b"\n" + raw.ljust(size, b"\0")[:size])[:most]
    return atheris.Mutate(data, most)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    corpus = Path(tempfile.mkdtemp())
    for number, seed in enumerate(SEEDS):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([*sys.argv, str(corpus)], one_input, custom_mutator=mutate)
    atheris.Fuzz()

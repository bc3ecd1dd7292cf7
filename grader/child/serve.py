"""A child's life after it is confined: load the work, then answer calls until told no more."""

import math
import random
import site
import sys
import time
import warnings
from importlib import import_module
from typing import IO

import msgspec
import numpy as np

from grader.child import plots
from grader.child.calls import Printout, call, entry
from grader.child.objects import Objects
from grader.child.scratch import size_of
from grader.limits import MIB
from grader.loader.imports import Importer
from grader.loader.load import Loaded, load
from grader.loader.parse import Statement
from grader.protocol.messages import Job, Setup, frame, outcome_frames, read_frame, read_large_frame
from grader.protocol.steps import Reply, reply_frames
from grader.protocol.work import Needs, Running
from grader.repair.session import serve_search

# Requests are read in place, since each page that a child writes to must first be copied.
_MESSAGE = msgspec.msgpack.Decoder(Job | list[tuple[str, memoryview]] | str | int)
_TOO_SHORT_TO_WRITE = 0.0002


def prepare_interpreter() -> None:
    """What is the same for every child, so that a fork server does it once."""
    site.setquit()
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    import_module("numpy.ma")  # Or each process would, at its first `np.unique` or `np.median`.
    # Code that draws without a seed must still get the same marks on every run.
    np.random.seed(0)
    np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]


def serve(inbox: IO[bytes], outbox: IO[bytes], setup: Setup) -> None:
    """A job comes first, then lists of calls, or an exercise's name and the steps of its test.

    A further job starts the work afresh.
    """
    limits, printout = setup.limits, Printout(setup.limits.output_chars)
    message = _MESSAGE.decode(read_frame(inbox))
    room = size_of(setup.scratch) + limits.scratch_mib * MIB
    loaded: Loaded

    def report(record: object) -> None:
        _send(outbox, frame(msgspec.json.encode(record)))

    def announce(number: int, statement: Statement) -> None:
        report(Running(number, statement.place, statement.is_import))

    def exchange(reply: Reply) -> bytes:
        _send(outbox, reply_frames(reply))
        return read_frame(inbox)

    def answer() -> Job | int:
        """Serve calls and tests, until a message comes that is neither."""
        while not isinstance(message := _MESSAGE.decode(read_frame(inbox)), Job | int):
            if isinstance(message, str):
                loaded.begin(message)
                Objects(loaded.look_up, exchange, limits, loaded).serve_test(read_frame(inbox))
                continue
            requests = [(name, part or read_large_frame(inbox)) for name, part in message]
            while requests:
                name, request = requests.pop(0)
                loaded.begin(name)
                began = time.monotonic()
                outcome, value = call(functions[name], request, limits, loaded, printout)
                # The judge watches the folder too, but a call could end between two looks.
                if time.monotonic() - began > _TOO_SHORT_TO_WRITE and size_of(setup.scratch) > room:
                    outcome.stop = "scratch_limit"
                _send(outbox, outcome_frames(outcome, value))
                del request  # It may be large, and should be gone before the next is read.
        loaded.begin("")
        return message

    while isinstance(job := message, Job):
        if any(wanted.looks_up for wanted in job.wanted):
            plots.watch()
        random.seed(0)
        printout.limit = math.inf  # What the top of a file prints is limited by its time alone.
        with printout:
            result = load(job, announce if job.plan else None)
        printout.limit = limits.output_chars
        if isinstance(result, Needs):
            return report(result)
        loaded, wanted = result, {one.name: one for one in job.wanted}
        functions = {name: entry(wanted[name], value) for name, value in loaded.values.items()}
        report(loaded.report)
        if job.search:
            serve_search(job.search, loaded, functions, limits, report, answer)
        message = answer()
    return None


def forget_work() -> None:
    Importer.uninstall()


def _send(outbox: IO[bytes], data: bytes) -> None:
    outbox.write(data)
    outbox.flush()

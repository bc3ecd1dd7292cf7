"""SandboxRunner children, one at a time, and the conversation with each."""

import errno
import math
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from grader.child.scratch import size_of
from grader.errors import CourseError
from grader.limits import MIB, Limits
from grader.protocol import wire
from grader.protocol.messages import (
    Call,
    Job,
    Outcome,
    SandboxRules,
    Setup,
    frame,
    read_frame,
    read_outcome,
    read_record,
)
from grader.protocol.work import Loading
from grader.sandbox.backends import landlock_abi
from grader.sandbox.launch import start_method
from grader.sandbox.processes import ForkServer, Process, Spawner
from grader.sandbox.watchdog import Step, Watchdog
from grader.scorecard import Isolation, Stop

Reply = TypeVar("Reply")
_LOADING = msgspec.json.Decoder(Loading)


class Stopped(Exception):
    """The child is past a limit, dead, or talking nonsense. It cannot be used again."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class Child:
    def __init__(
        self, process: Process, watchdog: Watchdog, limits: Limits, overfull: Callable[[], bool]
    ) -> None:
        self._process = process
        self._watchdog = watchdog
        self._limits = limits
        self._overfull = overfull

    def load(self, job: Job, seconds: float) -> Loading:
        self.send(job)
        return self._wait(lambda: read_record(self._process.replies, _LOADING), seconds)

    def send(self, message: Job | Sequence[Call]) -> None:
        def write() -> None:
            self._process.requests.write(frame(msgspec.msgpack.encode(message)))
            self._process.requests.flush()

        # A child that will not listen is found out by the read that follows.
        with suppress(Stopped):
            self._wait(write, self._limits.cpu_seconds)

    def outcome(self, seconds: float, entries: int) -> Outcome:
        replies = self._process.replies
        outcome = self._wait(lambda: read_outcome(replies, self._limits, entries), seconds)
        if outcome.stop:
            raise Stopped(outcome.stop)
        return outcome

    def rest(self) -> None:
        """The judge has other work. Time stops counting, and the other limits still hold."""
        self._wait(lambda: None, math.inf)

    def _wait(self, action: Callable[[], Reply], seconds: float) -> Reply:
        step = Step(self._process, seconds, self._overfull)
        self._watchdog.watch(step)
        try:
            return action()
        except (EOFError, OSError, wire.WireError):
            raise Stopped(step.stop or "crashed") from None


class Sandbox:
    """Its processes start on first use, and again after `close`, so a closed one may be forked."""

    def __init__(self, policy: SandboxRules, limits: Limits) -> None:
        abi = landlock_abi() if policy.files == "landlock" else 0
        self.isolation = Isolation(policy.files, policy.seccomp, start_method(), abi)
        self.limits = limits
        self._policy = policy
        self._running: tuple[ForkServer | Spawner, Watchdog, str] | None = None

    def _started(self) -> tuple[ForkServer | Spawner, Watchdog, str]:
        if not self._running:
            setup = Setup(self._policy, self.limits, tempfile.mkdtemp(prefix="grader-"))
            starter = ForkServer(setup) if self.isolation.process == "fork" else Spawner(setup)
            self._running = starter, Watchdog(self.limits), setup.scratch
        return self._running

    @contextmanager
    def child(self, files: Mapping[str, bytes]) -> Iterator[Child]:
        """A fresh child, with `files` and nothing else in its scratch folder."""
        starter, watchdog, scratch = self._started()
        process = starter.start()
        try:
            _await_confinement(process)
            _lay_out(files, scratch)
            room = self.limits.scratch_mib * MIB + sum(map(len, files.values()))
            yield Child(process, watchdog, self.limits, lambda: size_of(scratch) > room)
        finally:
            watchdog.watch(None)
            process.release()

    def close(self) -> None:
        if self._running:
            (starter, watchdog, _), self._running = self._running, None
            watchdog.close()
            starter.close()

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _await_confinement(process: Process) -> None:
    try:
        read_frame(process.replies, 0)
    except (EOFError, OSError, wire.WireError):
        raise CourseError("A child could not confine itself. Run `grader doctor`.") from None


def _lay_out(files: Mapping[str, bytes], scratch: str) -> None:
    for name, data in files.items():
        path = Path(scratch, name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        except OSError as error:
            # A zip can hold a name that no disk takes, or use one for both a file and a folder.
            if error.errno in (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG):
                continue
            raise CourseError(f"Cannot write {path}: {error.strerror}.") from error

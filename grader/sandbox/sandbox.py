"""Confined children, one at a time, and the conversation with each."""

import errno
import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from grader.child.libraries import slow_imports
from grader.child.scratch import size_of
from grader.child.start import Role, Start
from grader.errors import CourseError
from grader.limits import MIB, Limits
from grader.protocol import wire
from grader.protocol.messages import (
    Call,
    Job,
    Outcome,
    SandboxRules,
    Setup,
    read_frame,
    read_outcome,
    read_record,
    write_frames,
)
from grader.protocol.steps import END, Reply, read_reply
from grader.protocol.stored import StoredCall
from grader.protocol.work import Loading
from grader.sandbox.launch import start_method
from grader.sandbox.processes import ForkServer, Process, SandboxFailure, Spawner
from grader.sandbox.watchdog import Meter, Wait, Watchdog
from grader.scorecard import Isolation, Stop

Record = TypeVar("Record")
_LOADING = msgspec.json.Decoder(Loading)
_MAX_SERVERS = 6


class Stopped(Exception):
    """The child is past a limit, dead, or talking nonsense. It cannot be used again."""

    def __init__(self, stop: Stop, by_wall_clock: bool = False) -> None:
        self.stop = stop
        # Only `wall_seconds` decided, so the result could differ on a machine that is less busy.
        self.by_wall_clock = by_wall_clock


class Child:
    def __init__(self, meter: Meter, limits: Limits) -> None:
        self._meter, self._limits = meter, limits

    @property
    def spent(self) -> float:
        """Seconds of computing and sleeping so far. It can still be read once the child is gone."""
        return self._meter.spent()

    def load(self, job: Job, seconds: float) -> Loading:
        self.send(job)
        return self.read(_LOADING, seconds)

    def send(self, message: Job | Sequence[Call] | str | int) -> None:
        self.write(msgspec.msgpack.encode(message))

    def ask(self, calls: Sequence[Call | StoredCall]) -> None:
        self.send([Call(one.name, b"") if isinstance(one, StoredCall) else one for one in calls])
        for stored in (one for one in calls if isinstance(one, StoredCall)):
            with stored.opened() as request:
                self.write(request)

    def read(self, decoder: "msgspec.json.Decoder[Record]", seconds: float) -> Record:
        return self.receive(lambda replies: read_record(replies, decoder), seconds)

    def outcome(self, seconds: float, entries: int) -> Outcome:
        outcome = self.receive(
            lambda replies: read_outcome(replies, self._limits, entries), seconds
        )
        if outcome.stop:
            raise Stopped(outcome.stop)
        return outcome

    def play(
        self, name: str, seconds: float, step: bytes, exchange: Callable[[Reply], bytes]
    ) -> None:
        """Answer the steps of one test of exercise `name`, in `seconds` of the child's own time."""
        deadline = self.spent + seconds
        self.send(name)
        while step != END:
            self.write(step)
            reply = self.receive(
                lambda replies: read_reply(replies, self._limits), deadline - self.spent
            )
            if reply.stop or self.spent > deadline:
                raise Stopped(reply.stop or "timeout")
            step = exchange(reply)
        self.write(END)

    def rest(self) -> None:
        """The grader has other work. The child's sleep is free, and the other limits still hold."""
        self._meter.wait = None

    def write(self, *payloads: bytes | memoryview) -> None:
        requests = self._meter.process.requests
        self._meter.wait = Wait(self._limits.cpu_seconds)
        # A child that will not listen is found out by the read that follows.
        with suppress(OSError):
            write_frames(requests, *payloads)

    def receive(self, reader: Callable[[IO[bytes]], Record], seconds: float) -> Record:
        meter = self._meter
        meter.wait = Wait(seconds)
        try:
            record = reader(meter.process.replies)
        except (EOFError, OSError, wire.WireError):
            raise Stopped(meter.stop or "crashed", meter.by_wall_clock) from None
        finally:
            self.rest()
        if meter.was_too_large():
            raise Stopped("memory_limit")
        return record


class Sandbox:
    """Its processes start on first use, and again after `close`, so a closed one may be forked."""

    def __init__(
        self, rules: SandboxRules, limits: Limits, role: Role = "student", ours: Sequence[str] = ()
    ) -> None:
        """`ours` names modules of the grader to import while a child can still read them."""
        self.isolation = Isolation(rules.files, rules.seccomp, start_method(), rules.landlock_abi)
        self.limits = limits
        self.rules, self._role, self._ours = rules, role, ours
        self._starters: dict[tuple[str, ...], ForkServer | Spawner] = {}
        self._watchdog: Watchdog | None = None
        self._siblings: dict[tuple[str, ...], Sandbox] = {}

    @contextmanager
    def child(self, files: Mapping[str, bytes], imports: Collection[str] = ()) -> Iterator[Child]:
        """A fresh child, with `files` and nothing else in its scratch folder.

        Of the packages named in `imports`, it finds the slow ones imported at no cost to itself.
        """
        starter = self._starter(imports)
        watchdog = self._watchdog = self._watchdog or Watchdog()
        process, meter = starter.start(), None
        try:
            _await_confinement(process)
            _lay_out(files, starter.scratch)
            if self.rules.files == "user":
                _hand_over(starter.scratch)
            room = self.limits.scratch_mib * MIB + sum(map(len, files.values()))
            meter = Meter(process, self.limits, lambda: size_of(starter.scratch) > room)
            watchdog.watch(meter)
            yield Child(meter, self.limits)
        finally:
            watchdog.watch(None)
            if meter:
                meter.close()
            process.release()

    def _starter(self, imports: Collection[str]) -> ForkServer | Spawner:
        """One for each set of imports, so that no child starts from what a classmate imported."""
        modules = (*self._ours, *slow_imports(imports))
        if not (starter := self._starters.pop(modules, None)):
            if len(self._starters) == _MAX_SERVERS:
                self._starters.pop(next(iter(self._starters))).close()
            setup = Setup(self.rules, self.limits, _new_scratch(self.rules))
            start = Start(setup, self._role, modules)
            starter = ForkServer(start) if self.isolation.process == "fork" else Spawner(start)
        self._starters[modules] = starter
        return starter

    def sibling(self, name: str, role: Role, ours: Sequence[str]) -> "Sandbox":
        """Another under the same rules, for a child at the same time. It closes with this one."""
        if (key := (name, *ours)) not in self._siblings:
            self._siblings[key] = Sandbox(self.rules, self.limits, role, ours)
        return self._siblings[key]

    def close(self) -> None:
        while self._siblings:
            self._siblings.popitem()[1].close()
        if self._watchdog:
            self._watchdog.close()
            self._watchdog = None
        while self._starters:
            self._starters.popitem()[1].close()

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _new_scratch(rules: SandboxRules) -> str:
    """Its real path, which is the one that a guard sees, in a place that the child can reach."""
    folder = Path(tempfile.gettempdir()).resolve()
    if rules.files == "user" and not all(up.stat().st_mode & 1 for up in (folder, *folder.parents)):
        folder = Path("/tmp").resolve()
    return tempfile.mkdtemp(prefix="grader-", dir=folder)


def _hand_over(scratch: str) -> None:
    """To the child's user, who owns the folder."""
    owner = os.stat(scratch).st_uid
    for path in Path(scratch).rglob("*"):
        os.chown(path, owner, owner)


def _await_confinement(process: Process) -> None:
    try:
        if failure := read_frame(process.replies, MIB):
            raise SandboxFailure(failure)
    except (EOFError, OSError, wire.WireError):
        raise SandboxFailure(b"") from None


def is_plain_path(name: str) -> bool:
    """Whether the name leads to a file within any folder that it is joined to."""
    path = Path(name)
    return bool(path.parts) and not (path.anchor or ".." in path.parts or "\0" in name)


def _lay_out(files: Mapping[str, bytes], scratch: str) -> None:
    for name in filter(is_plain_path, files):
        path = Path(scratch, name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name])
        except OSError as error:
            # A zip can hold a name that no disk takes, or use one for both a file and a folder.
            if error.errno in (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG):
                continue
            raise CourseError(f"Cannot write {path}: {error.strerror}.") from error

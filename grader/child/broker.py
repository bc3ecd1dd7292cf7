"""Changes to the scratch folder, made by a fork server for a child that may not make them itself.

File modes cannot keep a user out of /tmp, and the first Landlock cannot allow a move between
folders. There the child's filter turns such a system call into a signal, whose handler asks the
server. So compiled libraries are served as Python is. The server trusts nothing in a request.
"""

import array
import ctypes
import errno
import gc
import os
import platform
import select
import signal
import socket
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

import msgspec

# Each call's action and its arguments: a descriptor of a folder, a path, flags and a mode.
CALLS = {
    "open": ("open", "pfm"),
    "openat": ("open", "dpfm"),
    "mkdir": ("mkdir", "pm"),
    "mkdirat": ("mkdir", "dpm"),
    "rmdir": ("rmdir", "p"),
    "unlink": ("unlink", "p"),
    "unlinkat": ("unlink", "dpf"),
    "rename": ("rename", "pp"),
    "renameat": ("rename", "dpdp"),
    "renameat2": ("rename", "dpdpf"),
}
# Where a signal's context keeps the registers, and which hold the arguments and the result.
_REGISTERS = {"x86_64": (40, (8, 9, 12, 2, 0), 13), "aarch64": (184, (0, 1, 2, 3, 4), 0)}
_CALL_NUMBER_AT = 24
_SA_SIGINFO, _AT_FDCWD, _AT_REMOVEDIR = 4, -100, 0x200
_OPEN_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_TRUNC | os.O_APPEND
_REQUEST = msgspec.msgpack.Decoder(tuple[str, list[bytes], int, int])
_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)


class _SignalAction(ctypes.Structure):
    _fields_ = (
        ("handler", _Handler),
        ("mask", ctypes.c_ubyte * 128),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


class Broker:
    def __init__(self, scratch: str, calls: dict[int, str], user: int | None) -> None:
        """`calls` names the system calls that are served. The server acts as `user`, if given."""
        self._scratch, self._calls, self._user = os.fsencode(scratch), calls, user
        self._actions = {CALLS[name][0] for name in calls.values()}
        self._registers = _REGISTERS[platform.machine()]
        self._action = _SignalAction(_Handler(self._on_signal), flags=_SA_SIGINFO)
        self._sigaction = ctypes.CDLL(None).sigaction
        self._turn = threading.Lock()
        self._is_served = False

    def before_fork(self) -> None:
        """Each child has its own connection, so that no request outlives it."""
        self._server, self._child = socket.socketpair()
        self._is_served = True

    def enter(self) -> None:
        if self._is_served:
            self._server.close()
        if self._sigaction(signal.SIGSYS, ctypes.byref(self._action), None):
            raise OSError("no signal handler could be installed")

    def _on_signal(self, _: int, information: int, context: int) -> None:
        offset, arguments, result = self._registers
        registers = (ctypes.c_long * 16).from_address(context + offset)
        values = [registers[index] for index in arguments]
        registers[result] = -errno.EIO  # In case the child is out of memory or stack.
        name = self._calls[ctypes.c_int.from_address(information + _CALL_NUMBER_AT).value]
        try:
            registers[result] = self._ask(_request(name, values))
        except OSError as error:
            registers[result] = -(error.errno or errno.EIO)

    def _ask(self, request: bytes) -> int:
        if not self._is_served:  # A spawned child has no server.
            return -errno.EPERM
        with self._turn, _without_collection():
            self._child.sendall(request)
            reply, extra, *_ = self._child.recvmsg(1, socket.CMSG_SPACE(4))
        if reply != b"\0":
            return -reply[0]
        return array.array("i", extra[0][2])[0] if extra else 0

    def serve_until(self, control: socket.socket) -> None:
        """In the server: answer the child until the grader speaks."""
        self._child.close()
        with self._server as child, suppress(OSError):
            child.setblocking(False)
            while control not in select.select([control, child], [], [])[0]:
                if not (request := child.recv(1 << 14)):
                    return
                failure, opened = 0, list[int]()
                try:
                    with _acting_as(self._user):
                        opened = self._perform(*_REQUEST.decode(request))
                except OSError as error:
                    failure = error.errno or errno.EIO
                except (msgspec.DecodeError, ValueError, TypeError, OverflowError):
                    failure = errno.EINVAL
                try:
                    socket.send_fds(child, [bytes([failure])], opened)
                finally:
                    for descriptor in opened:
                        os.close(descriptor)

    def _perform(self, action: str, paths: Collection[bytes], flags: int, mode: int) -> list[int]:
        """Returns the descriptor that was opened, if any."""
        if action not in self._actions:
            raise ValueError(action)
        if action == "open" and paths == [os.devnull.encode()]:
            return [os.open(os.devnull, os.O_RDWR)]
        first, *others = map(self._inside, paths)
        if action == "open":
            return [os.open(first, flags & _OPEN_FLAGS, mode & 0o777)]
        if action == "mkdir":
            os.mkdir(first, mode & 0o777)
        elif action == "rename" and not flags:
            (second,) = others
            os.rename(first, second)
        elif action == "rmdir" or (action == "unlink" and flags & _AT_REMOVEDIR):
            os.rmdir(first)
        elif action == "unlink":
            os.unlink(first)
        else:
            raise ValueError(flags)
        return []

    def _inside(self, path: bytes) -> bytes:
        """The path from the scratch folder, where the server stands and no link can be made."""
        inner = os.path.relpath(path, self._scratch)
        if inner.partition(b"/")[0] == b"..":
            os.stat(os.path.dirname(path))  # A missing folder is reported first, as by Landlock.
            raise OSError(errno.EACCES, "outside the scratch folder")
        return inner


def _request(name: str, values: list[int]) -> bytes:
    action, kinds = CALLS[name]
    paths, numbers = [], {"d": _AT_FDCWD, "f": 0, "m": 0}
    for kind, value in zip(kinds, values, strict=False):
        if kind != "p":
            numbers[kind] = ctypes.c_int(value).value
        elif not (path := ctypes.string_at(value)):
            raise OSError(errno.ENOENT, "an empty path")
        elif numbers["d"] == _AT_FDCWD:
            paths.append(os.path.abspath(path))
        else:
            paths.append(os.path.join(os.readlink(b"/proc/self/fd/%d" % numbers["d"]), path))
    if max(map(len, paths)) > 4096:
        raise OSError(errno.ENAMETOOLONG, "a long path")
    return msgspec.msgpack.encode((action, paths, numbers["f"], numbers["m"]))


@contextmanager
def _acting_as(user: int | None) -> Iterator[None]:
    if user is not None:
        os.setegid(user)
        os.seteuid(user)
    try:
        yield
    finally:
        if user is not None:
            os.seteuid(0)
            os.setegid(0)


@contextmanager
def _without_collection() -> Iterator[None]:
    """A finaliser may remove a file, and would then interrupt the request in hand."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

"""A fork server's service to its child: the use of files that Linux cannot keep within bounds.

File modes cannot keep a user out of /tmp, the first Landlock cannot allow a move between folders,
and gVisor lets any user read any process's environment and open files. There the child's filter
turns such a system call into a signal, whose handler asks the server. So compiled libraries are
served as Python is. The server trusts nothing in a request.
"""

import array
import ctypes
import errno
import gc
import os
import platform
import re
import select
import signal
import socket
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

import msgspec

# Each call's action and its arguments: a descriptor of a folder, a path, flags and a mode, or
# the address and size of a buffer.
CALLS = {
    "open": ("open", "pfm"),
    "openat": ("open", "dpfm"),
    "mkdir": ("mkdir", "pm"),
    "mkdirat": ("mkdir", "dpm"),
    "readlink": ("readlink", "pas"),
    "readlinkat": ("readlink", "dpas"),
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
_SA_SIGINFO, _SA_NODEFER, _AT_FDCWD, _AT_REMOVEDIR = 4, 1 << 30, -100, 0x200
_CHANGING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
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
    def __init__(
        self, scratch: str, calls: dict[int, str], user: int | None, aliases: Collection[str]
    ) -> None:
        """`calls` names the system calls that are served. The server acts as `user`, if given.

        `aliases` are paths under /proc/self by which both processes reach the libraries.
        """
        self._aliases, self._pid = tuple(os.fsencode(f"{one}/") for one in aliases), b""
        self._scratch, self._calls, self._user = os.fsencode(scratch), calls, user
        self._actions = {CALLS[name][0] for name in calls.values()}
        self._registers = _REGISTERS[platform.machine()]
        self._action = _SignalAction(_Handler(self._on_signal), flags=_SA_SIGINFO | _SA_NODEFER)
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
            registers[result] = self._ask(*_request(name, values))
        except OSError as error:
            registers[result] = -(error.errno or errno.EIO)

    def _ask(self, request: bytes, buffer: int = 0, size: int = 0) -> int:
        if not self._is_served:  # A spawned child has no server.
            return -errno.EPERM
        with self._turn, _without_collection():
            self._child.sendall(request)
            reply, extra, *_ = self._child.recvmsg(1 << 13, socket.CMSG_SPACE(4))
        if reply[0]:
            return -reply[0]
        if text := reply[1 : size + 1]:
            ctypes.memmove(buffer, text, len(text))
        return array.array("i", extra[0][2])[0] if extra else len(text)

    def serve_until(self, control: socket.socket, pid: int) -> None:
        """In the server: answer the child until the grader speaks."""
        self._child.close()
        self._pid = b"%d" % pid
        with self._server as child, suppress(OSError):
            child.setblocking(False)
            while control not in select.select([control, child], [], [])[0]:
                if not (request := child.recv(1 << 14)):
                    return
                failure, text, opened = 0, b"", list[int]()
                try:
                    with _acting_as(self._user):
                        text, opened = self._perform(*_REQUEST.decode(request))
                except OSError as error:
                    failure = error.errno or errno.EIO
                except (msgspec.DecodeError, ValueError, TypeError, OverflowError):
                    failure = errno.EINVAL
                try:
                    socket.send_fds(child, [bytes([failure]) + text], opened)
                finally:
                    for descriptor in opened:
                        os.close(descriptor)

    def _perform(
        self, action: str, paths: list[bytes], flags: int, mode: int
    ) -> tuple[bytes, list[int]]:
        """Returns the text that was read or the descriptor that was opened, if any."""
        if action not in self._actions:
            raise ValueError(action)
        path, *_ = paths
        if action == "readlink":
            folder, name = os.path.split(os.path.normpath(path))
            is_self = (folder, name) == (b"/proc", b"self")
            return self._pid if is_self else os.readlink(self._visible(folder) + b"/" + name), []
        if action != "open":
            self._change(action, paths, flags, mode)
            return b"", []
        if path == os.devnull.encode():
            return b"", [os.open(os.devnull, os.O_RDWR)]
        if not flags & _CHANGING:  # Without waiting, as it may be a pipe.
            return b"", [os.open(self._visible(path), flags & os.O_DIRECTORY | os.O_NONBLOCK)]
        allowed = _CHANGING | os.O_EXCL | os.O_APPEND
        return b"", [os.open(self._inside(path), flags & allowed, mode & 0o777)]

    def _visible(self, path: bytes) -> bytes:
        """The path with no link in it, unless it leads into another process."""
        path = os.path.normpath(path)
        if (path + b"/").startswith(self._aliases):
            return path
        own = re.sub(rb"^/proc/self(?=/|$)", b"/proc/" + self._pid, path)
        real = os.path.realpath(own, strict=True)
        if (process := re.match(rb"/+proc/(\d+)", real)) and process[1] != self._pid:
            raise OSError(errno.EACCES, "in another process")
        return real

    def _change(self, action: str, paths: list[bytes], flags: int, mode: int) -> None:
        first, *others = map(self._inside, paths)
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

    def _inside(self, path: bytes) -> bytes:
        """The path from the scratch folder, where the server stands and no link can be made."""
        inner = os.path.relpath(path, self._scratch)
        if inner.partition(b"/")[0] == b"..":
            os.stat(os.path.dirname(path))  # A missing folder is reported first, as by Landlock.
            raise OSError(errno.EACCES, "outside the scratch folder")
        return inner


def _request(name: str, values: list[int]) -> tuple[bytes, int, int]:
    action, kinds = CALLS[name]
    paths, numbers = [], {"d": _AT_FDCWD, "f": 0, "m": 0, "a": 0, "s": 0}
    for kind, value in zip(kinds, values, strict=False):
        if kind != "p":
            numbers[kind] = value if kind == "a" else ctypes.c_int(value).value
        elif not (path := ctypes.string_at(value)):
            raise OSError(errno.ENOENT, "an empty path")
        elif numbers["d"] == _AT_FDCWD:
            paths.append(os.path.abspath(path))
        else:
            paths.append(os.path.join(os.readlink(b"/proc/self/fd/%d" % numbers["d"]), path))
    if max(map(len, paths)) > 4096:
        raise OSError(errno.ENAMETOOLONG, "a long path")
    request = msgspec.msgpack.encode((action, paths, numbers["f"], numbers["m"]))
    return request, numbers["a"], numbers["s"]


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

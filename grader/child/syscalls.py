"""The system calls that a confined child may make. Any other fails with EPERM."""

import errno
import fcntl
import os
import socket
import termios
from collections.abc import Collection

import seccompy
from seccompy import Action, CmpOp, Filter

# Landlock, or the unprivileged user, decides which files these may touch.
_HARMLESS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe2 poll ppoll
    select pselect6 stat fstat lstat newfstatat statx access faccessat faccessat2 getdents64
    readlink readlinkat getcwd chdir fsync fdatasync ftruncate
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer getitimer
    alarm pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid gettid getppid getuid geteuid getgid getegid getrusage uname sysinfo getrandom
    sched_yield sched_getaffinity getcpu exit exit_group
    epoll_create1 epoll_ctl epoll_wait epoll_pwait recvfrom recvmsg getsockname
"""
MOVING = "rename renameat renameat2"
WRITING = f"{MOVING} mkdir mkdirat rmdir unlink unlinkat open openat"
READING = "readlink readlinkat"
# What it takes to start, confine, serve and end a child, and to empty its scratch folder.
_PARENTAL = """
    sendmsg setpgid kill wait4 chmod fchmodat setgroups setgid setuid setresgid setresuid
    prctl seccomp landlock_create_ruleset landlock_add_rule landlock_restrict_self
"""
# The C library falls back to `clone` and `openat`, whose arguments a filter can read.
_ABSENT = "clone3 openat2"
_CLONE_THREAD = 0x10000
# Not F_SETOWN, F_SETLEASE or F_NOTIFY, which send signals, nor locks, which stall others.
_FCNTLS = (
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
)


def outer_filter() -> Filter:
    """The long list, loaded once by a fork server and inherited by its children."""
    rules = Filter(default=Action.ERRNO | errno.EPERM)
    for name in _on_this_processor(f"{_HARMLESS} {WRITING} {_PARENTAL} clone"):
        rules.allow(name)
    for name in _on_this_processor(_ABSENT):
        rules.errno(name, errno.ENOSYS)
    rules.allow("prlimit64", args={0: 0, 2: 0})  # Reading its own limits.
    for command in _FCNTLS:
        rules.allow("fcntl", args={1: command})
    # asyncio wakes itself through a pair of sockets. A stream can reach nothing but its other end.
    stream = socket.SOCK_STREAM | socket.SOCK_CLOEXEC
    rules.allow("socketpair", args={0: socket.AF_UNIX, 1: stream})
    rules.allow("sendto", args={4: 0})
    for command in (termios.FIOCLEX, termios.FIONBIO):
        rules.allow("ioctl", args={1: command})
    rules.errno("ioctl", errno.ENOTTY)
    assert rules.program  # Built here, and not in every fork server.
    return rules


def inner_filter(brokered: Collection[str] = ()) -> Filter:
    """What a child gives up of that. The kernel compiles it for each child, so it is short.

    The calls in `brokered` become a signal. Opening to read does so only along with `READING`.
    """
    rules = Filter()
    rules.allow("clone", args=[(0, CmpOp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)])
    for name in _on_this_processor("" if "readlinkat" in brokered else "open openat"):
        _allow_opening(rules, name, may_write=name not in brokered)
    for name in brokered:
        rules.trap(name)
    for name in _on_this_processor(f"clone open openat {_PARENTAL}"):
        if name not in brokered:
            rules.errno(name, errno.EPERM)
    assert rules.program  # Built here, and not in every child.
    return rules


def _allow_opening(rules: Filter, name: str, may_write: bool) -> None:
    flags = 1 if name == "open" else 2
    # Early Landlock lets a file that is opened for reading be truncated.
    changing = os.O_ACCMODE | os.O_TRUNC | (0 if may_write else os.O_CREAT)
    rules.allow(name, args=[(flags, CmpOp.MASKED_EQ, os.O_RDONLY, changing)])
    if may_write:
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.allow(name, args=[(flags, CmpOp.MASKED_EQ, mode, os.O_ACCMODE)])


def by_number(names: str) -> dict[int, str]:
    return {seccompy.syscall_nr(name): name for name in _on_this_processor(names)}


def _on_this_processor(names: str) -> list[str]:
    """Arm lacks the older calls, such as `open` and `stat`."""
    known = []
    for name in names.split():
        try:
            seccompy.syscall_nr(name)
        except ValueError:
            continue
        known.append(name)
    return known

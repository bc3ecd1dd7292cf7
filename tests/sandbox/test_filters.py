"""seccompy compiles our filters to programs that decide as libseccomp's would."""

import errno
import random
import struct
import tempfile

import pytest
import seccompy
from seccompy import Action, CmpOp

from grader.child import syscalls

libseccomp = pytest.importorskip("pyseccomp")

# The kernel's AUDIT_ARCH values for x86-64, 64-bit Arm, i386, 32-bit Arm and RISC-V.
ARCHITECTURES = (0xC000003E, 0xC00000B7, 0x40000003, 0x40000028, 0xC00000F3)
NATIVE = int(libseccomp.system_arch())
X32_BIT = 0x40000000
ALL_BITS = 2**64 - 1
FILTERS = {
    "outer": syscalls.outer_filter,
    "inner": lambda: syscalls.inner_filter(),
    "inner, brokered": lambda: syscalls.inner_filter(syscalls.by_number(syscalls.WRITING).values()),
}


class Recorded(seccompy.Filter):
    """Keeps each call's rules in order, as (action, [(argument, mask, value)])."""

    def __init__(self, **options):
        super().__init__(**options)
        self.rules = {}

    def allow(self, name, *, args=()):
        super().allow(name, args=args)
        self._keep(name, Action.ALLOW, args)

    def errno(self, name, error, *, args=()):
        super().errno(name, error, args=args)
        self._keep(name, Action.ERRNO | error, args)

    def trap(self, name):
        super().trap(name)
        self._keep(name, Action.TRAP, ())

    def _keep(self, name, action, args):
        if isinstance(args, dict):
            args = [(index, CmpOp.MASKED_EQ, value, ALL_BITS) for index, value in args.items()]
        assert all(operator == CmpOp.MASKED_EQ for _, operator, _, _ in args)
        conditions = [(index, mask, value) for index, _, value, mask in args]
        self.rules.setdefault(name, []).append((action, conditions))


def by_libseccomp(default, rules):
    built = libseccomp.SyscallFilter(default)
    built.set_attr(libseccomp.Attr.ACT_BADARCH, libseccomp.KILL_PROCESS)
    for name, action, conditions in rules:
        if action != default:
            args = [libseccomp.Arg(i, libseccomp.MASKED_EQ, mask, v) for i, mask, v in conditions]
            built.add_rule(action, name, *args)
    with tempfile.TemporaryFile() as file:
        built.export_bpf(file)
        file.seek(0)
        return interpreter(file.read())


def reference(ours):
    """libseccomp has no "first rule wins", so the rules with conditions make a program apart."""
    rules = [(name, *rule) for name, own in ours.rules.items() for rule in own]
    assert all(conditions for own in ours.rules.values() for _, conditions in own[:-1])
    unmatched = Action.LOG
    first = by_libseccomp(unmatched, [rule for rule in rules if rule[2]])
    then = by_libseccomp(ours.default, [rule for rule in rules if not rule[2]])
    return lambda *call: then(*call) if (action := first(*call)) == unmatched else action


def interpreter(program):
    """Classic BPF, as far as the two compilers use it."""
    steps = list(struct.iter_unpack("=HBBI", program))

    def decide(architecture, number, args):
        data = struct.unpack("=16I", struct.pack("=IIQ6Q", number, architecture, 0, *args))
        value = position = 0
        while True:
            code, if_true, if_false, constant = steps[position]
            position += 1
            if code == 0x06:
                return constant
            if code == 0x20:
                value = data[constant // 4]
            elif code == 0x54:
                value &= constant
            elif code == 0x05:
                position += constant
            else:
                holds = {0x15: value == constant, 0x25: value > constant, 0x35: value >= constant}
                position += if_true if holds[code] else if_false

    return decide


def arguments(rules, rng):
    """For each rule: arguments that fit it, those with any one bit changed, and random ones."""
    for _, conditions in rules:
        for noise in (0, ALL_BITS, *(rng.getrandbits(64) for _ in range(3))):
            fitting = [noise] * 6
            for index, mask, value in conditions:
                fitting[index] = noise & ~mask | value
            yield fitting
            for index, _, _ in conditions:
                for bit in range(64):
                    yield [v ^ (i == index) << bit for i, v in enumerate(fitting)]


@pytest.fixture(params=FILTERS)
def ours(request, monkeypatch):
    monkeypatch.setattr(syscalls, "Filter", Recorded)
    return FILTERS[request.param]()


def test_every_call_is_decided_alike(ours):
    got, expected, rng = interpreter(ours.program), reference(ours), random.Random(0)
    calls = [(number, [0] * 6) for number in (*range(1024), X32_BIT - 1, 2**32 - 1)]
    for name, rules in ours.rules.items():
        number = libseccomp.resolve_syscall(NATIVE, name)
        calls += [(number, args) for args in arguments(rules, rng)]
    decisions = [got(NATIVE, *call) for call in calls]
    assert decisions == [expected(NATIVE, *call) for call in calls]
    assert {Action.ALLOW, Action.ERRNO | errno.EPERM} <= set(decisions)


def test_a_foreign_architecture_is_killed(ours):
    for decide in (interpreter(ours.program), reference(ours)):
        calls = [(one, n, [0] * 6) for one in ARCHITECTURES if one != NATIVE for n in range(512)]
        assert {decide(*call) for call in calls} == {Action.KILL_PROCESS}


def test_no_x32_call_gets_through(monkeypatch):
    """libseccomp kills. seccompy gives the default, and that of the outer filter denies."""
    monkeypatch.setattr(syscalls, "Filter", Recorded)
    outer = syscalls.outer_filter()
    for decide in (interpreter(outer.program), reference(outer)):
        decisions = {decide(NATIVE, X32_BIT | number, [0] * 6) for number in range(600)}
        assert decisions <= {Action.KILL_PROCESS, Action.ERRNO | errno.EPERM}

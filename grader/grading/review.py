"""Why a person should look at lost marks: the cause may lie with the grader and not the work."""

import platform
import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.grading.marks import Marked, stop_message, tidy
from grader.grading.run import Run
from grader.limits import Limits
from grader.protocol.work import Departure, Problem
from grader.text import one_line

_DEPARTURES: dict[Departure, str] = {
    "library": "imports something that the grader lacks.",
    "stand_in": "uses a library that the grader lacks.",
    "file": "needs a file that the grader lacks.",
    "version": "may have been written for another version of Python or of a library.",
    "sandbox": "tried something that the sandbox blocked.",
}
# Syntax by the Python that brought it.
_NEW_SYNTAX = {
    (3, 11): r"^\s*except\s*\*",
    (3, 12): r"^\s*(?:type \w+(?:\[.*\])? *=[^=]|(?:def|class) \w+\[)"
    # A quote like the string's own, or a backslash, inside the braces of an f-string.
    r"""|\b[rR]?[fF]r?(["'])(?!\1\1)(?:\{\{|(?!\1)[^{]|\{(?!\{)(?:(?!\1)[^{}\\])*\})*"""
    r"""\{(?!\{)(?:(?!\1)[^{}\\])*(?:\1|\\)[^{}]*\}""",
    (3, 14): r"""(?<![\w"'\\%])t["'].*\{|^\s*except \w+, *[A-Z][\w, ]*:""",
}
_LONGEST_LINE = 500


class Concern(NamedTuple):
    message: str
    # Another run could settle it: with less load, or once a library is installed.
    provisional: bool = False


BUSY = Concern("A time limit was exceeded while the machine was busy. Grade it again.", True)


def concerns(marked: Sequence[Marked], run: Run, limits: Limits) -> Iterator[Concern]:
    failing = [one for one in marked if one.failing and one.result.status != "not_attempted"]
    for one in failing:
        yield from _of_exercise(one)
    for place, stop in run.stopped[:3] if failing else ():
        reason = "It took too long." if stop == "timeout" else stop_message(stop, limits)
        yield Concern(f"The statement at {tidy(place)} was left out. {reason}")
    if any(verdict.outcome.out_of_time for one in failing for verdict in one.evidence.failures):
        yield Concern(
            f"The work used up its {limits.submission_seconds:g} s before the last check."
        )
    if run.by_wall_clock:
        yield BUSY


def _of_exercise(one: Marked) -> Iterator[Concern]:
    evidence, name = one.evidence, one.result.name
    raised = (one.outcome.error.problem for one in evidence.failures if one.outcome.error)
    problems = filter(None, (*raised, evidence.definition.problem, *evidence.definition.departures))
    for problem in sorted(problems, key=lambda one: not one.message):
        if problem.departure:
            yield departure_concern(f"`{name}`", problem.departure, problem.message)
            return
        if version := _needs_newer_python(problem):
            yield Concern(
                f"`{name}` may be written for Python {version} or later, and the grader has "
                f"{platform.python_version()}."
            )
            return
    if any(verdict.outcome.stop == "crashed" for verdict in evidence.failures):
        yield Concern(f"`{name}` crashed or shut down Python.")


def departure_concern(subject: str, departure: Departure, detail: str) -> Concern:
    message = one_line(f"{subject} {_DEPARTURES[departure]} {detail}", 400)
    return Concern(message, departure in ("library", "stand_in"))


def _needs_newer_python(problem: Problem) -> str | None:
    if problem.id != "syntax_error" or not problem.place:
        return None
    return newer_than(sys.version_info[:2], problem.place.code)


def newer_than(python: tuple[int, int], line: str) -> str | None:
    for version, pattern in reversed(_NEW_SYNTAX.items()):
        if version > python and re.search(pattern, line[:_LONGEST_LINE].partition(" # ")[0]):
            return ".".join(map(str, version))
    return None

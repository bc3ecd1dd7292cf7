"""Pointing at faulty lines, once the marks are settled. `grader.repair` is the child's side.

The child is given only inputs that a student may see, and names its lines before it gets any other.
The graded trials can then withdraw a line, and never move it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import msgspec
from msgspec.structs import replace

from grader.errors import CourseError
from grader.grading.marks import ARGUMENTS_TITLE, tidy
from grader.grading.run import SandboxRunner
from grader.key.records import Check, ExerciseKey, Key, Trial
from grader.key.verdicts import would_pass
from grader.limits import MIB
from grader.protocol import wire
from grader.protocol.messages import Outcome
from grader.protocol.search import ENOUGH, MOST_ASKS, Ask, Case, Finding, Target
from grader.protocol.work import Work
from grader.sandbox.sandbox import Child, Stopped
from grader.scorecard import Diagnosis, Edit, ExerciseResult, Graded, Place, Scorecard, StaffNote
from grader.text import printable

_REPLY = msgspec.json.Decoder(Ask | Finding)
_WRONG = ("failed", "partial", "error", "timeout")
_CHECKS_SHOWN = 2
_SMALL_BYTES, _TRACED_BYTES, _LARGE_BYTES = 2000, 10_000, MIB
# The child's budget is a count that takes under a second. This ends code that escapes the count.
SECONDS = 5.0
_LONGEST_EDIT = 1000


def wrong_answers(card: Scorecard) -> list[ExerciseResult]:
    """Those to search. One that seems unwritten may be an attempt that has no effect."""
    return list(filter(_is_wrong, card.exercises))


def seems_unwritten(result: ExerciseResult) -> bool:
    diagnosis = result.diagnosis
    return bool(diagnosis and diagnosis.id == "not_attempted" and diagnosis.from_results is None)


def _is_wrong(result: ExerciseResult) -> bool:
    # An edit might only make up for a helper's fault.
    if result.diagnosis and result.diagnosis.id == "helper_fails":
        return False
    failure = result.first_failure
    return result.status in _WRONG and failure is not None and failure.status in _WRONG


def find_lines(key: Key, runner: SandboxRunner, work: Work, graded: Graded) -> Graded:
    """Only places and hints change on the scorecard, and only edits in the staff's notes."""
    results = {result.name: result for result in graded.scorecard.exercises}
    wrong = [
        _Exercise(one, results[one.name], key.show_examples)
        for one in key.exercises
        if one.wanted.kind == "function" and one.name in results and _is_wrong(results[one.name])
    ]
    wrong = [one for one in wrong if one.trials]
    findings: list[Finding] = []
    with suppress(Stopped, CourseError):  # It costs the lines that are still unconfirmed.
        child = runner.searching(tuple(one.target() for one in wrong)) if wrong else None
        findings += _confirmed(child, wrong, key) if child else ()
    return with_findings(graded, findings, work, key)


def with_findings(graded: Graded, findings: Iterable[Finding], work: Work, key: Key) -> Graded:
    """Each has been confirmed, and holds an edit only if that passes every check."""
    results = {result.name: result for result in graded.scorecard.exercises}
    staff = dict(graded.staff)
    for finding in findings:
        name, edit = finding.name, finding.edit
        results[name] = replace(results[name], diagnosis=_hint(results[name], finding, work, key))
        if place := finding.place and _in_work(finding.place, work):
            results[name] = replace(results[name], place=place)
        if edit and (place := _in_work(edit[0], work)):
            before, after = (printable(text[:_LONGEST_EDIT]) for text in edit[1:])
            note = staff.get(name, StaffNote())
            staff[name] = replace(note, edit=Edit(place, before, after))
    exercises = tuple(_to_its_helper(result, results) for result in results.values())
    return replace(graded, scorecard=replace(graded.scorecard, exercises=exercises), staff=staff)


def _hint(result: ExerciseResult, finding: Finding, work: Work, key: Key) -> Diagnosis | None:
    from grader.hints.repairs import with_repair

    code = "\n".join(cell.text for one in (work.main, *work.siblings) for cell in one.cells)
    old = result.diagnosis
    new = with_repair(old, finding, code)
    if not old or new == old:
        return new
    # The author's own hint stays, whatever its id.
    known = (one for own in key.exercises if own.name == result.name for one in own.mistakes())
    return old if any(one.catalogued and one.hint in old.message for one in known) else new


def _to_its_helper(result: ExerciseResult, results: dict[str, ExerciseResult]) -> ExerciseResult:
    """An answer that passes with right helpers has its fault in one of them."""
    helpers = result.follow_through if result.status == "passed" else ()
    places = (results[name].place for name in helpers if name in results)
    faulty = (one for one in places if one and not one.is_definition)
    return replace(result, place=next(faulty, result.place))


class _Exercise:
    """One that lost marks, with the trials that its student may see."""

    def __init__(self, key: ExerciseKey, result: ExerciseResult, show_examples: bool) -> None:
        self.key, self.result = key, result
        marks = zip(key.checks, result.checks, strict=False)
        self.failed = [check for check, mark in marks if mark.status != "passed"]
        self.explained = result.first_failure.title if result.first_failure else ""
        leading = sorted(self.failed, key=lambda one: one.title != self.explained)[:_CHECKS_SHOWN]
        self.trials: list[Trial] = []
        for check in dict.fromkeys((*leading, *key.checks)):
            own = [trial for trial in key.trials if trial.check is check and not trial.secret]
            is_needed = check in leading or check not in self.failed
            examples = key.examples(check) if show_examples and is_needed else ()
            # One small example of a check that passes keeps out edits that would break it.
            small = (one for one in examples[:1] if one.size < _SMALL_BYTES)
            own += examples if check in leading or not leading else small
            own = [trial for trial in own if trial.size < _LARGE_BYTES]
            self.trials += sorted(own, key=lambda trial: trial.size)

    def may_hide_another_slip(self, still_failed: set[Check]) -> bool:
        """A repair need not mend a check that it never saw. One that it saw, it passed by luck.

        A test says only pass or fail, so there luck is always the likelier reason.
        """
        seen = {trial.check for trial in self.trials}
        has_values = not all(check.test for check in seen)
        return has_values and still_failed < set(self.failed) and seen.isdisjoint(still_failed)

    def target(self) -> Target:
        timed_out = any(check.status == "timeout" for check in self.result.checks)
        cases = tuple(_case(trial, self.key) for trial in self.trials)
        is_changed = self.explained == ARGUMENTS_TITLE
        return Target(self.key.name, cases, is_changed, timed_out, seems_unwritten(self.result))


@lru_cache(maxsize=512)
def _case(trial: Trial, key: ExerciseKey) -> Case:
    assert not trial.secret
    if (check := trial.check).test:
        return Case()
    options = check.exact_shape, check.any_size, check.any_order
    expected = wire.encode(trial.expected)
    steps = () if check.judge or trial.size > _TRACED_BYTES else tuple(key.intermediates(trial))
    return Case(trial.call.request, expected, check.tolerance, options, bool(check.judge), steps)


def _confirmed(child: Child, wrong: Sequence[_Exercise], key: Key) -> Iterator[Finding]:
    shown = {one.key.name: one.trials for one in wrong}
    findings = {found.name: found for found in (_finding(child, shown, key) for _ in wrong)}
    for number, one in enumerate(wrong):
        finding = findings.get(one.key.name) or Finding(one.key.name)
        if not finding.rests_on_repair:
            yield replace(finding, edit=None)
        if not (finding.rests_on_repair or finding.edit):
            continue
        child.send(number)
        outcomes = _outcomes(child, one.key.trials, key)
        failed = {trial.check for trial in outcomes if not would_pass(trial, outcomes[trial])}
        changes = one.key.argument_points and any(outcome.changed for outcome in outcomes.values())
        if not failed or one.may_hide_another_slip(failed):
            yield replace(finding, edit=None) if failed or changes else finding


def _finding(child: Child, shown: Mapping[str, Sequence[Trial]], key: Key) -> Finding:
    deadline, judging = child.spent + SECONDS, 0.0
    for _ in range(MOST_ASKS + 2):
        reply = child.read(_REPLY, deadline - child.spent)
        if isinstance(reply, Finding):
            return reply if judging < SECONDS else Finding(reply.name)
        trials = shown.get(reply.name, ())
        if not 0 <= reply.case < len(trials) or child.spent > deadline:
            break
        trial = trials[reply.case]
        if judging >= SECONDS or not (author := trial.check.test or trial.check.judge):
            child.send(ENOUGH)
            continue
        before = author.process.spent
        child.send(int(would_pass(trial, _outcomes(child, [trial], key)[trial])))
        judging += author.process.spent - before
    raise Stopped("timeout")


def _outcomes(child: Child, trials: Sequence[Trial], key: Key) -> dict[Trial, Outcome]:
    """All of them together get the time of one call."""
    deadline, outcomes = child.spent + max(key.limits.cpu_seconds, 1), {}
    calls = [trial for trial in trials if not trial.check.test]
    child.ask([trial.call for trial in calls])
    for trial in (*calls, *(trial for trial in trials if trial.check.test)):
        if (left := deadline - child.spent) <= 0:
            raise Stopped("timeout")
        if test := trial.check.test:
            student_side = partial(child.play, trial.call.name, left)
            outcomes[trial] = test.run(trial.call.request, key.limits, student_side)
        else:
            outcomes[trial] = child.outcome(left, trial.entries)
    return outcomes


def _in_work(place: Place, work: Work) -> Place | None:
    """The line as it was handed in. None of the child's own text reaches the scorecard."""
    for source in (one for one in (work.main, *work.siblings) if one.path == place.file):
        for cell in (one for one in source.cells if one.number == place.cell):
            if 0 < place.line <= len(lines := cell.text.split("\n")):
                return tidy(Place(source.path, place.line, cell.number, lines[place.line - 1]))
    return None

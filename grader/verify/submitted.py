"""The solution, the starters and the mutants, each graded as a submission would be."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.course.assignment import LoadedAssignment, read_text
from grader.course.packing import reached
from grader.grading.grade import Grader
from grader.grading.marks import weigh
from grader.grading.run import SandboxRunner
from grader.key.mutants import Mutant, mutants
from grader.key.records import Key
from grader.protocol.work import Work
from grader.sandbox.backends import best_effort_rules
from grader.sandbox.sandbox import Sandbox
from grader.submission import fetch
from grader.submission.handin import Handin
from grader.verify.answers import loses_marks

# Many mutants never end, and the reference needs a small part of a learner's time.
_MUTANT_TIME_SHARE = 0.2


def submission_gaps(assignment: LoadedAssignment, key: Key) -> Iterator[str]:
    files = assignment.files
    with Sandbox(best_effort_rules([files.root]), key.limits) as sandbox:
        for path in (files.solution, files.starter(".py"), files.starter(".ipynb")):
            if not path.exists():
                continue
            card = Grader(key, sandbox).grade("", fetch(Handin(str(path.resolve())))).scorecard
            wanted = "passed" if path == files.solution else "not_attempted"
            for result in card.exercises:
                if result.status != wanted:
                    reason = next((c.message for c in result.checks if c.message), card.message)
                    yield (
                        f"{path.relative_to(files.root)}: {result.name} is {result.status} "
                        f"and should be {wanted}. {reason}"
                    )


def mutation_gaps(assignment: LoadedAssignment, key: Key) -> tuple[int, list[str]]:
    """How many mutants were tried, and each survivor as a diff."""
    needs = {
        name: {name, *(one.__name__ for one in reached(assignment.reference(name)))}
        for name in key.names
    }
    owners = set[str]().union(*needs.values()) - set(assignment.settings.given)
    tried = list(mutants(read_text(assignment.files.solution), owners, assignment.settings.given))
    limits = replace(key.limits, cpu_seconds=key.limits.cpu_seconds * _MUTANT_TIME_SHARE)
    with Sandbox(best_effort_rules([assignment.files.root]), limits) as sandbox:
        survivors = [one for one in tried if _survives(one, needs, key, sandbox)]
    path = assignment.files.solution.relative_to(assignment.files.root)
    gaps = [
        f"{path}, line {one.line}: no hidden check notices this:\n- {one.before}\n+ {one.after}"
        for one in survivors
        if not assignment.equivalent.get(one.after)
    ]
    idle = assignment.equivalent.keys() - {one.after for one in survivors}
    gaps += [f"`equivalent` lists {line!r}, which is no survivor. Remove it." for line in idle]
    return len(tried), gaps


def _survives(mutant: Mutant, needs: dict[str, set[str]], key: Key, sandbox: Sandbox) -> bool:
    """A mutant of an exercise must be caught by that exercise's own checks."""
    affected = [one for one in key.exercises if one.name == mutant.owner]
    affected = affected or [one for one in key.exercises if mutant.owner in needs[one.name]]
    trials = [trial for one in affected for trial in one.trials if trial.check.hidden]
    with SandboxRunner(sandbox, key, Work.from_text("mutant.py", mutant.source), {}) as attempt:
        run = attempt.run(trials, {})
    verdicts = [
        (one, verdict) for one in affected if trials for verdict in weigh(one, run).verdicts
    ]
    return len(verdicts) == len(trials) and not any(loses_marks(v, one) for one, v in verdicts)

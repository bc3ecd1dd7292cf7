"""The scorecard, which is safe to hand to its student, and the staff's notes beside it."""

from typing import Any, Final, Literal

import msgspec
from msgspec import Struct

from grader.text import one_line, plural

SCHEMA_VERSION: Final = 1
_NEWER_FIELDS = ("provisional", "metric", "answer", "explained", "printed", "from_results")
# The id of a diagnosis that only the search for the faulty line gave.
FROM_REPAIR: Final = "faulty_line"

Refusal = Literal["empty", "unreadable", "too_large", "wrong_assignment"]
Status = Literal["graded", "grader_error"] | Refusal
Stop = Literal[
    "timeout", "memory_limit", "output_limit", "result_limit", "scratch_limit", "crashed"
]
CheckStatus = (
    Literal["passed", "partial", "failed", "error", "not_attempted", "missing", "forbidden"] | Stop
)
ExerciseStatus = Literal["pending"] | CheckStatus


class Place(Struct, frozen=True):
    """A line of the student's own code."""

    file: str
    line: int
    cell: int | None = None
    code: str = ""

    @property
    def is_definition(self) -> bool:
        """It only says where an answer is, and points at no fault."""
        return self.code.startswith(("def ", "class "))

    def __str__(self) -> str:
        cell = "" if self.cell is None else f", cell {self.cell}"
        return f"{self.file}{cell}, line {self.line}"


class CheckResult(Struct, frozen=True):
    """One claim about an exercise. A hidden check's message holds nothing of its inputs."""

    title: str
    hidden: bool
    status: CheckStatus
    score: float
    max_score: float
    message: str


class Diagnosis(Struct, frozen=True, omit_defaults=True):
    """The cause of a failure. Students with the same `id` on an exercise made the same mistake."""

    id: str
    message: str
    # The message before the search for the faulty line changed it. That never changes the id.
    from_results: str | None = None


class Example(Struct, frozen=True):
    """A small ungraded input on which the student's function goes wrong."""

    input: str
    expected: str
    got: str


class Metric(Struct, frozen=True):
    """What a judge or a test measured, such as an accuracy on hidden labels."""

    name: str
    value: float
    higher_is_better: bool = True


class ExerciseResult(Struct, frozen=True, kw_only=True):
    """The marks for one exercise. A written question is `pending`: only a person can mark it."""

    name: str
    status: ExerciseStatus
    score: float
    max_score: float
    diagnosis: Diagnosis | None
    checks: tuple[CheckResult, ...]
    place: Place | None = None
    example: Example | None = None
    # The student's wrong helpers that were replaced by right ones to give these marks.
    follow_through: tuple[str, ...] = ()
    metric: Metric | None = None
    # What the student wrote for a question.
    answer: str | None = None
    # The index of the check that the diagnosis and the example are about.
    explained: int | None = None
    # The start of what the student's code printed on the example.
    printed: str = ""

    @property
    def first_failure(self) -> CheckResult | None:
        """The check to explain. Public ones come first, and they have the most to say."""
        failed = [check for check in self.checks if check.status != "passed"]
        told = () if self.explained is None else self.checks[self.explained :]
        return next(iter((*told, *failed)), None)

    @property
    def is_wrong(self) -> bool:
        return self.status not in ("passed", "pending", "not_attempted")

    @property
    def standing(self) -> str:
        """The status in words. A check that is worth nothing has seen only the answer's form."""
        if self.status == "pending":
            return "to be marked by a person" if self.answer else "no answer found; to be marked"
        if self.status == "passed" and not self.max_score:
            if not all(check.title.startswith("Is ") for check in self.checks):
                return "nothing fails so far; hidden tests run after you hand in"
            return f"answered; {'checked' if self.answer is None else 'marked'} after you hand in"
        return self.status.replace("_", " ")


class Isolation(Struct, frozen=True):
    """What confined the student's code."""

    files: Literal["landlock", "user", "seatbelt", "none"]
    seccomp: bool
    process: Literal["fork", "spawn", "none"]
    landlock_abi: int = 0


UNRUN = Isolation("none", seccomp=False, process="none")


class Scorecard(Struct, frozen=True, kw_only=True):
    """One student's marks for one assignment. `score` is null when the fault is the grader's."""

    schema_version: Literal[1] = SCHEMA_VERSION
    assignment: str
    student: str
    status: Status
    message: str = ""
    score: float | None
    max_score: float
    # Points that a run of the public checks alone leaves undecided.
    hidden_points: float = 0.0
    exercises: tuple[ExerciseResult, ...]
    file: str | None = None
    notes: tuple[str, ...] = ()
    # Why a person should look at this submission; empty when nobody need.
    review: tuple[str, ...] = ()
    # The marks may be due to this machine and not to the work, so a batch grades it again.
    provisional: bool = False
    submission_digest: str
    assignment_digest: str
    engine: str
    isolation: Isolation

    @property
    def next_failure(self) -> ExerciseResult | None:
        """What to fix first. Work that has been begun comes before work that has not."""
        wrong = [result for result in self.exercises if result.is_wrong]
        return min(wrong, key=lambda result: result.status == "missing", default=None)

    @property
    def undecided(self) -> str:
        """What a run of the public checks leaves open, as a sentence."""
        is_written = any(result.answer is not None for result in self.exercises)
        who = "Hidden checks and written answers" if is_written else "Hidden checks"
        return f"{who} decide {plural(self.hidden_points, 'more point')}."

    @property
    def pending(self) -> tuple[ExerciseResult, ...]:
        """The questions that a person must mark. Until then `score` is not the final mark."""
        return tuple(result for result in self.exercises if result.status == "pending")


class Edit(Struct, frozen=True):
    """A change to one statement of the student's. `after` is empty if the statement is deleted."""

    place: Place
    before: str
    after: str


class StaffNote(Struct, frozen=True):
    """What only staff may see about one failing exercise."""

    # Equal for two students whose functions behave alike on every case. Empty if not worked out.
    behaviour: str = ""
    # The first failing hidden case in full, and what the function printed during it.
    detail: str = ""
    printed: str = ""
    # The answer is one edit from right: with this one, it passes every check.
    edit: Edit | None = None
    # A batch has looked for the faulty line, whether or not it found one.
    searched: bool = False


class Listing(Struct, frozen=True):
    """A script, or one cell of a notebook. A `Place` with this file and cell lies in it."""

    file: str
    cell: int | None
    text: str


class Graded(Struct, frozen=True):
    """Everything that grading one submission yields."""

    scorecard: Scorecard
    staff: dict[str, StaffNote]
    # The graded file, then the modules beside it.
    code: tuple[Listing, ...] = ()
    # PNG images, by the exercise that they answer. Those under "" belong to none.
    plots: dict[str, list[bytes]] = {}


def json_schema() -> dict[str, Any]:
    definitions = msgspec.json.schema(Scorecard)["$defs"]
    # Every field is written, also those that have a default here, unless it is newer than the file.
    for record in definitions.values():
        record["required"] = [name for name in record["properties"] if name not in _NEWER_FIELDS]
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **definitions.pop("Scorecard"), "$defs": definitions}


def schema_errors(data: bytes) -> list[str]:
    """Why these bytes are not a scorecard. Empty if they are one."""
    from jsonschema import Draft202012Validator

    try:
        errors = Draft202012Validator(json_schema()).iter_errors(msgspec.json.decode(data))
        return [one_line(f"{error.json_path}: {error.message}") for error in errors]
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        return [one_line(f"not JSON: {error}")]


def to_json(record: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=2) + b"\n"

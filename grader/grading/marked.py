"""One exercise while it is being marked."""

from dataclasses import dataclass

from grader.diagnosis.evidence import Evidence
from grader.values.scorecard import ExerciseResult


@dataclass(eq=False)
class Marked:
    """One exercise: the evidence of the learner's own code, and the result so far."""

    evidence: Evidence
    result: ExerciseResult
    wrong_helpers: tuple[str, ...] = ()

    @property
    def failing(self) -> bool:
        return self.result.status != "passed"

    @property
    def ran(self) -> bool:
        return not self.evidence.definition.problem and self.result.status != "not_attempted"

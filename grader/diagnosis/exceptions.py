"""An exception in the learner's terms."""

import re

from grader.diagnosis.explanations import EXPLANATIONS
from grader.values.messages import Raised
from grader.values.scorecard import Diagnosis
from grader.values.text import one_line
from grader.values.work import Problem


def headline(error: Raised) -> str:
    return one_line(f"{error.kind}: {error.text}" if error.text else error.kind, 200)


def as_diagnosis(problem: Problem) -> Diagnosis:
    """The loader runs beside the learner's code, so its words are as untrusted as theirs."""
    return Diagnosis(one_line(problem.id, 40), one_line(problem.message, 500))


def explain(error: Raised) -> Diagnosis:
    if error.problem:
        return as_diagnosis(error.problem)
    text = one_line(f"{error.kind}: {error.text}")
    _, cause, message = next(row for row in EXPLANATIONS if re.search(row[0], text))
    shapes = [f"`{name}` is {shape}" for name, shape in list(error.shapes.items())[:5]]
    sizes = f" On that line {', '.join(shapes)}." if shapes else ""
    return Diagnosis(cause, one_line(message + sizes))

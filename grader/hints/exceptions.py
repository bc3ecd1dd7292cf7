"""An exception in the student's terms."""

import re
from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np

from grader.hints.messages import EXPLANATIONS
from grader.protocol.kinds import Tensor
from grader.protocol.messages import Raised
from grader.protocol.work import Problem
from grader.scorecard import Diagnosis
from grader.text import one_line

_BROADCAST = re.compile(r"operands could not be broadcast.*? (\([\d,]*\)) (\([\d,]*\))")
_TORCH_BROADCAST = re.compile(r"tensor a \((\d{1,12})\) must match .* b \((\d{1,12})\)")
_REDUCTION = re.compile(r"\b(sum|mean|max|amax|min|std|var|norm)\(.*\b(axis|dim|1\))")
Shape = tuple[int, ...]


def headline(error: Raised) -> str:
    return one_line(f"{error.kind}: {error.text}" if error.text else error.kind, 200)


def as_diagnosis(problem: Problem) -> Diagnosis:
    """The loader runs beside the student's code, so its words are as untrusted as theirs."""
    return Diagnosis(one_line(problem.id, 40), one_line(problem.message, 500))


def explain(error: Raised, arguments: Mapping[str, Any] | None = None) -> Diagnosis:
    """`arguments` are those of the call that raised it, by name."""
    if error.problem:
        return as_diagnosis(error.problem)
    code = one_line(error.place.code, 200) if error.place else ""
    text = one_line(f"{error.kind}: {error.text}")
    if operands := _operands(text, error.shapes):
        cause, message = _broadcasting(*operands, code, error.shapes, arguments or {})
    else:
        cause, message = next(
            (cause, match.expand(hint))
            for pattern, cause, hint in EXPLANATIONS
            if (match := re.search(pattern, f"{text}\n{code}" if r"\n" in pattern else text))
        )
    shapes = [f"`{name}` is {shape}" for name, shape in list(error.shapes.items())[:5]]
    if shapes and cause in ("shape_error", "index_error", "array_as_number"):
        message += f" Shapes: {', '.join(shapes)}."
    return Diagnosis(cause, one_line(message, 500))


def _operands(text: str, shapes: Mapping[str, Shape]) -> tuple[Shape, Shape] | None:
    """The shapes that broadcasting failed for. torch tells only the two sizes that differ."""
    if found := _BROADCAST.search(text):
        one, other = (tuple(map(int, re.findall(r"\d{1,12}", part))) for part in found.groups())
        return one, other
    found = _TORCH_BROADCAST.search(text)
    sizes = tuple(map(int, found.groups())) if found else None
    pairs = {
        (a, b) for a, b in permutations(list(shapes.values())[:8], 2) if a[-1:] + b[-1:] == sizes
    }
    return pairs.pop() if len(pairs) == 1 else None


def _broadcasting(
    one: Shape, other: Shape, code: str, shapes: Mapping[str, Shape], arguments: Mapping[str, Any]
) -> tuple[str, str]:
    failed = f"Broadcasting failed for shapes {one} and {other}."
    small, large = sorted((one, other), key=len)
    advice = ""
    operands = "|".join(re.escape(name) for name in shapes if shapes[name] in (one, other))
    is_product = operands and re.search(
        rf"\b({operands})(\.T)? *\*(?!\*)|(?<!\*)\* *\(?({operands})\b(?! *\*\*)", code
    )
    pairs = permutations(shapes, 2)
    mixed = next(((a, b) for a, b in pairs if shapes[a] == (*shapes[b], 1) and shapes[b]), ())
    if mixed and shapes[mixed[1]][0] in (*one[1:], *other[1:]):
        advice = (
            f"`{mixed[0]}` is a column and `{mixed[1]}` is 1-D, so together they give a square."
        )
    elif len(large) == 2 and small == large[:1]:
        if labels := _labels(small, large, code, arguments):
            return (
                "not_one_hot",
                f"{failed} `{labels}` holds class labels. Make them one-hot first.",
            )
        if _REDUCTION.search(code):
            advice = "A sum, mean or maximum drops its axis, unless you pass `keepdims=True`."
        elif is_product and {large, large[1:]} <= set(shapes.values()):
            advice = "`*` multiplies element by element, and `@` is the matrix product."
        else:
            advice = (
                f"The last axes must match. If you mean one value for each row, give it shape "
                f"{(*small, 1)}, with `keepdims=True` or `[:, None]`. If not, an earlier line "
                "made a wrong shape."
            )
    elif len(small) == 2 and is_product and len({*one} ^ {*other}) == 2 < len({*one, *other}):
        advice = "`*` needs equal shapes. Is a size wrong, or do you mean the matrix product `@`?"
    elif len(small) == 2 and one == other[::-1]:
        advice = "One is the transpose of the other."
    elif len(one) == len(other):
        advice = "Arrays that are combined element by element need the same size on each axis."
    return "shape_error", f"{failed} {advice}".strip()


def _labels(flat: Shape, table: Shape, code: str, arguments: Mapping[str, Any]) -> str | None:
    """An argument of class numbers that is an operand here, beside a table of class scores."""
    plain = {
        name: one.values if isinstance(one, Tensor) else one for name, one in arguments.items()
    }
    arrays = {name: value for name, value in plain.items() if isinstance(value, np.ndarray)}
    # Labels of 0 and 1 are also subtracted from predictions that should have been one for each row.
    lowest = 2 if any(value.shape == table for value in arrays.values()) else 0
    for name, value in arrays.items():
        word = re.escape(name)
        is_operand = re.search(rf"[-*] *{word}\b(?![.\[])|(?<![\w.]){word} *[-*]", code)
        is_labels = value.shape == flat and value.dtype.kind == "i" and value.size
        if is_operand and is_labels and value.min() >= 0 and lowest <= value.max() < table[1]:
            return name
    return None

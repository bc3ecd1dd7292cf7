"""An exception in the learner's terms."""

import re

from grader.values.messages import Raised
from grader.values.scorecard import Diagnosis
from grader.values.text import one_line
from grader.values.work import Problem

_SHAPES = "shape_error"
# The first pattern that is found in "Kind: text" gives the cause.
_EXPLANATIONS = (
    (r"matmul|not aligned", _SHAPES, "The inner sizes of a matrix product do not match."),
    (
        r"could not broadcast input|setting an array element|non-broadcastable output",
        _SHAPES,
        "A value does not fit the place where it is stored.",
    ),
    (r"broadcast", _SHAPES, "Arrays of different shapes are combined entry by entry."),
    (r"cannot reshape", _SHAPES, "A reshape asks for more or fewer entries than there are."),
    (
        r"input arrays?.* (same number of )?dimensions|must have the same shape",
        _SHAPES,
        "Arrays are joined whose other sizes or numbers of axes differ.",
    ),
    (
        r"AxisError|too many indices|tuple index out of range|invalid index to scalar",
        _SHAPES,
        "The code uses an axis that this value does not have.",
    ),
    (r"values to unpack|cannot unpack", _SHAPES, "A value is unpacked into too many or few names."),
    (
        r"must be square|at least two-dimensional|solve.*mismatch|Incompatible dimensions",
        _SHAPES,
        "A matrix has the wrong shape for this linear-algebra routine.",
    ),
    (r"equal division", "remainder", "An array is cut into equal parts, and some rows are over."),
    (r"bitwise_xor|operand.* for \^", "operator", "In Python, `^` is not a power."),
    (r"Singular matrix", "singular", "The matrix has no inverse."),
    (
        r"only integers|must be of integer|indices must be|interpreted as an integer",
        "not_an_integer",
        "An index or a size must be a whole number, and this one is not.",
    ),
    (
        r"IndexError",
        "index_error",
        "An index runs past the end. Is a size fixed, or one too large?",
    ),
    (
        r"truth value of an array",
        "array_as_number",
        "A test meant for one number is given a whole array.",
    ),
    (
        r"can be converted to Python scalars|must be real number, not",
        "array_as_number",
        "A function meant for one number is given a whole array.",
    ),
    (
        r"Cannot cast (ufunc|array)|Integers to negative integer powers",
        "integer_storage",
        "An array of integers cannot hold fractions.",
    ),
    (
        r"has no len|unsized object|'(numpy\.)?(float|int)\d*' object (is not (it|sub)|has no att)",
        "number_as_array",
        "A single number is used as if it were an array.",
    ),
    (
        r"'(list|tuple)' object has no attribute|multiply sequence|operand.*'(list|tuple)'",
        "list_as_array",
        "A list or tuple is used as if it were an array.",
    ),
    (
        r"NoneType",
        "none_used",
        "A value is None. It comes from a function with no `return`, or from one that works in "
        "place, such as `shuffle` or `sort`.",
    ),
    (
        r"object is not callable",
        "not_callable",
        "A value is called like a function. Is a `*` missing, or a function's name reused?",
    ),
    (
        r"required positional argument|positional arguments? but|unexpected keyword",
        "signature",
        "A call does not fit the function's parameters. Keep the starter's `def` line.",
    ),
    (r"UnboundLocalError", "undefined_name", "A variable is read before it is given a value."),
    (r"NameError", "undefined_name", "A name is not defined."),
    (r"AttributeError", "unknown_attribute", "There is no such function or attribute."),
    (r"ZeroDivisionError", "division_by_zero", "Something is divided by zero."),
    (r"OverflowError", "overflow", "A number grows too large to store."),
    (r"math domain error|expected a (posi|nonn)", "domain", "A logarithm or root gets bad input."),
    (r"RecursionError", "recursion", "A function calls itself without end."),
    (r"NotImplementedError", "not_attempted", "A `raise NotImplementedError` is still reached."),
    (r"PermissionError", "blocked", "Graded code may not use other files, programs or networks."),
    (r"FileNotFoundError", "missing_file", "The grader lacks that file. Use the arguments."),
    (r"EOFError", "asks_for_input", "Nobody is there to answer `input`. Use the arguments."),
    (r"SystemExit", "exits", "The function ends the program. It should return its result."),
    (r"", "exception", "An exception stops the function before it returns."),
)


def headline(error: Raised) -> str:
    return one_line(f"{error.kind}: {error.text}" if error.text else error.kind, 200)


def as_diagnosis(problem: Problem) -> Diagnosis:
    """The loader runs beside the learner's code, so its words are as untrusted as theirs."""
    return Diagnosis(one_line(problem.id, 40), one_line(problem.message, 500))


def explain(error: Raised) -> Diagnosis:
    if error.problem:
        return as_diagnosis(error.problem)
    text = one_line(f"{error.kind}: {error.text}")
    _, cause, message = next(row for row in _EXPLANATIONS if re.search(row[0], text))
    shapes = [f"`{name}` is {shape}" for name, shape in list(error.shapes.items())[:5]]
    sizes = f" On that line {', '.join(shapes)}." if shapes else ""
    return Diagnosis(cause, one_line(message + sizes))

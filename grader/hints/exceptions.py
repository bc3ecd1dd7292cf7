"""An exception in the learner's terms."""

import re

from grader.protocol.messages import Raised
from grader.protocol.work import Problem
from grader.scorecard import Diagnosis
from grader.text import one_line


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


_SHAPES = "shape_error"
# The first pattern that is found in "Kind: text" gives the cause.
EXPLANATIONS = (
    (
        r"matmul.*not have enough dimensions",
        _SHAPES,
        "`@` is given a single number. To scale an array, use `*`.",
    ),
    (
        r"matmul|not aligned",
        _SHAPES,
        "The inner sizes of a matrix product do not match. Look at the order of the factors, "
        "and at which is transposed.",
    ),
    (r"inhomogeneous", _SHAPES, "Parts of different sizes cannot make one array."),
    (
        r"Cannot interpret '\d+' as a data type",
        "shape_not_a_tuple",
        "A shape is given as separate numbers. NumPy wants one tuple, in brackets of its own.",
    ),
    (
        r"stack\S*\(\) takes 1 positional|_stack_dispatcher|concatenate.*multiple values",
        "signature",
        "The arrays to be joined are given separately. Pass them in one list or tuple.",
    ),
    (
        r"only integer scalar arrays",
        "not_an_integer",
        "An array stands where one whole number belongs. A list cannot be indexed by an array, "
        "and arrays to be joined go in one list.",
    ),
    (
        r"could not broadcast input|setting an array element|non-broadcastable output",
        _SHAPES,
        "A value does not fit the place where it is stored.",
    ),
    (
        r"operands could not be broadcast.* \(\d+,(\d+)\) \(\1,\d+\)",
        _SHAPES,
        "Matrices of different shapes are combined entry by entry. Is a transpose wrong, or does "
        "`*` stand for a matrix product?",
    ),
    (
        r"operands could not be broadcast.* (\((\d+),\d+\) \(\2,\)|\((\d+),\) \(\3,\d+\))",
        _SHAPES,
        "A flat array with one entry for each row meets a matrix, and NumPy lines it up with the "
        "columns. Look for a wrong axis, a missing `keepdims`, or a `*` meant as a matrix product.",
    ),
    (r"broadcast", _SHAPES, "Arrays of different shapes are combined entry by entry."),
    (r"cannot reshape", _SHAPES, "A reshape asks for more or fewer entries than there are."),
    (
        r"same number of dimensions",
        _SHAPES,
        "A flat array is joined to a matrix. Give it two axes first.",
    ),
    (
        r"input arrays?.* dimensions|must have the same shape",
        _SHAPES,
        "Arrays are joined whose other sizes differ. Look at their shapes, and at the axis.",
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
    (r"Singular matrix", "singular", "The matrix that is inverted here has no inverse."),
    (r"did not converge|infs or NaNs", "overflow", "A matrix holds NaN or infinity."),
    (r"zero-size array|empty sequence|is empty", "empty", "An array or list is empty here."),
    (
        r"'(tuple|list)' object cannot be interpreted",
        "not_an_integer",
        "A whole shape or list stands where one size belongs.",
    ),
    (
        r"only integers|must be of integer|indices must be|interpreted as an integer",
        "not_an_integer",
        "An index or a size must be an integer, and this one is not. `/`, `np.ceil` and "
        "`np.zeros` all give floats.",
    ),
    (
        r"list assignment index",
        "index_error",
        "An entry is assigned that the list does not have yet. A list grows with `append`.",
    ),
    (
        r"index (\d+) is out of bounds .* size \1$",
        "index_error",
        "An index is one past the end. Python counts from 0: is a loop too long, or an array too "
        "short?",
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
        r"'(builtin_function_or_method|method|function|numpy.ufunc|\S*ArrayFunctionDispatcher)'",
        "not_called",
        "A function is used as if it were a value. Call it, with round brackets.",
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
        r"'numpy.ndarray' object is not callable",
        "not_callable",
        "An array is called like a function. Indices go in square brackets, a product needs its "
        "operator, and `.T` takes no brackets.",
    ),
    (
        r"'tuple' object is not callable",
        "not_callable",
        "A tuple is called like a function. `.shape` takes no round brackets.",
    ),
    (
        r"(sum|max|min|abs)\(\) (takes no keyword|got an unexpected keyword)|invalid keyword",
        "signature",
        "This function has no such option. Python's own `sum`, `max` and `min` have no `axis`.",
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
    (
        r"ndarray' object has no attribute '(append|extend|remove|pop|index|count|insert)'",
        "array_as_list",
        "An array is used as if it were a list.",
    ),
    (
        r"Generator' object has no attribute",
        "unknown_attribute",
        "A generator has no such method. Its names differ from those of `np.random`.",
    ),
    (r"AttributeError", "unknown_attribute", "There is no such function or attribute."),
    (
        r"not support item assignment",
        "not_assignable",
        "An entry is assigned in a number, a tuple or a range. That needs a list or an array.",
    ),
    (r"KeyError", "index_error", "A dictionary has no such key."),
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

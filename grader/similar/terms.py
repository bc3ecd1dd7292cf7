"""Expressions in a normal form, so that two spellings of one computation are the same term."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

# A listing's position in the work, and a line of it.
Line = tuple[int, int]

_UNORDERED = {"+", "*", "Eq", "NotEq", "And", "Or", "BitAnd", "BitOr", "maximum", "minimum"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_OPPOSITES = {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In"}
_SYNONYMS = {
    **dict.fromkeys(("MatMult", "matmul", "mm"), "dot"),
    **dict.fromkeys(("Add", "add"), "+"),
    **dict.fromkeys(("Mult", "multiply", "mul"), "*"),
    **dict.fromkeys(("Sub", "subtract"), "-"),
    **dict.fromkeys(("Div", "divide", "true_divide"), "/"),
    **dict.fromkeys(("Pow", "power", "pow"), "**"),
    **dict.fromkeys(("absolute", "fabs"), "abs"),
    "transpose": "T",
    "negative": "USub",
    "amax": "max",
    "amin": "min",
    "average": "mean",
    "flatten": "ravel",
    "arange": "range",
    "List": "Tuple",
    "equal": "Eq",
    "not_equal": "NotEq",
}
_CONVERSIONS = {"float", "array", "asarray", "copy", "deepcopy", "list", "tuple", "UAdd"}
_POWERS = {"square": 2, "sqrt": 0.5, "reciprocal": -1}
# A sum that is added to itself again and again would otherwise double each time.
_MOST_OPERANDS = 12


@lru_cache(maxsize=2**16)
def stable_hash(text: str) -> int:
    """Python's own hash of a string differs from run to run. That of a tuple of ints does not."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest(), "big")


class Term:
    """An operation on other terms. Its hashes see one, two, three and all levels of it."""

    __slots__ = ("hashes", "label", "line", "number", "parts")

    def __init__(self, label: str, parts: Iterable["Term"] = (), line: Line | None = None) -> None:
        self.label, self.parts, self.line = label, tuple(parts), line
        self.number: float | None = None
        own = stable_hash(label)
        self.hashes: tuple[int, ...] = (own,) * 4
        if self.parts:
            one, two, _, whole = zip(*[part.hashes for part in self.parts], strict=True)
            order = sorted if label in _UNORDERED else iter
            self.hashes = (own, *[hash((own, *order(level))) for level in (one, two, whole)])


def number(value: float) -> Term:
    term = Term(f"{value:.9g}")
    term.number = value
    return term


def apply(name: str, parts: list[Term], line: Line | None) -> Term:
    """`name` is that of a function, a method, an attribute or one of `ast`'s operators."""
    name = _SYNONYMS.get(name, name)
    match name, parts:
        case _, [only] if name in _CONVERSIONS:
            return only
        case _, [base] if name in _POWERS:
            return _product([(base, _POWERS[name])], line)
        case "USub", [a]:
            return _product([(number(-1), 1), (a, 1)], line)
        case "+", [_, _]:
            return _sum(parts, line)
        case "-", [a, b]:
            return _sum([a, apply("USub", [b], line)], line)
        case "*" | "/", [a, b]:
            return _product([(a, 1), (b, 1 if name == "*" else -1)], line)
        case "**", [base, Term(number=float() | int() as exponent)]:
            return _product([(base, exponent)], line)
        case "Subscript", [Term(label="shape", parts=[array]), Term(number=0)]:
            return Term("len", [array], line)
        case "range", [Term(number=0), stop]:
            return Term(name, [stop], line)
        case "Not", [Term(label="Not", parts=[inner])]:
            return inner
        case "if", [Term(label="Not", parts=[test]), yes, no]:
            return Term(name, [test, no, yes], line)
        case _ if name in _OPPOSITES:
            return Term("Not", [Term(_OPPOSITES[name], parts, line)], line)
        case _ if name in _MIRRORED:
            return Term(_MIRRORED[name], parts[::-1], line)
    return Term(name, parts, line)


def _operands(term: Term, label: str) -> tuple[Term, ...]:
    return term.parts if term.label == label and len(term.parts) < _MOST_OPERANDS else (term,)


def _sum(parts: list[Term], line: Line | None) -> Term:
    operands = [one for part in parts for one in _operands(part, "+")]
    rest = [one for one in operands if one.number is None]
    constant = sum(one.number or 0 for one in operands)
    rest += [number(constant)] if constant or not rest else []
    return Term("+", rest, line) if rest[1:] else rest[0]


def _product(powers: list[tuple[Term, float]], line: Line | None) -> Term:
    constant = 1.0
    factors: dict[int, tuple[Term, float]] = {}
    for part, outer in powers:
        for base in _operands(part, "*"):
            exponent = outer
            if base.label == "**" and (inner := base.parts[-1].number) is not None:
                base, exponent = base.parts[0], outer * inner
            if base.number and 1e-30 < abs(base.number) < 1e30 and exponent in (-2, -1, 1, 2):
                constant *= base.number**exponent
            else:
                key = base.hashes[-1]
                factors[key] = base, exponent + factors.get(key, (base, 0))[1]
    rest = [b if e == 1 else Term("**", [b, number(e)], line) for b, e in factors.values()]
    rest += [number(constant)] if constant != 1 or not rest else []
    return Term("*", rest, line) if rest[1:] else rest[0]

"""As much of a script or a cell as can be read, with every line left in its place."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache

from grader.loader.dialects import rewrite, unwrap

_LONGEST_PIECE, _MOST_REPAIRS = 50_000, 30
_DEFINITION = re.compile(r"^(?=(?:def|class) )", re.MULTILINE)
_HEADER = re.compile(r"\s*(?:def|class|if|elif|else|for|while|try|except|with)\b")


# Most cells of a notebook are the same throughout a class.
@lru_cache(maxsize=256)
def parse(text: str) -> list[ast.stmt]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        text = unwrap(text) if len(text) < _LONGEST_PIECE else text
        whole = _repaired(text, tries=1) if len(text) < _LONGEST_PIECE else []
        return whole or list(_piece_by_piece(text))


def _piece_by_piece(text: str) -> Iterator[ast.stmt]:
    above = 0
    for piece in _DEFINITION.split(text):
        for statement in _repaired(piece[:_LONGEST_PIECE], _MOST_REPAIRS):
            yield ast.increment_lineno(statement, above)
        above += piece.count("\n")


def _repaired(text: str, tries: int) -> list[ast.stmt]:
    """A syntax error costs the line that holds it."""
    for _ in range(tries):
        try:
            return ast.parse(text).body
        except SyntaxError as error:
            rewritten = rewrite(text, error)
            text = rewritten if rewritten != text else _without_error(text, error)
        except (ValueError, RecursionError, MemoryError):
            text = text.replace("\0", "")
    return []


def _without_error(text: str, error: SyntaxError) -> str:
    lines = text.split("\n")
    at = min(error.lineno or 1, len(lines)) - 1
    line, code = lines[at], lines[at].partition("#")[0].rstrip()
    indent = _indent(line)
    if isinstance(error, IndentationError):
        above = next((one for one in lines[:at][::-1] if one.partition("#")[0].strip()), "")
        opens = above.partition("#")[0].rstrip().endswith(":")
        if opens and not indent:
            lines[lines.index(above)] = above.partition("#")[0] + " pass"
        else:
            lines[at] = _indent(above) + "    " * opens + line.lstrip()
    elif _HEADER.match(line) and not code.endswith(":"):
        lines[at] = f"{code}:"
    elif (unclosed := code.count("(") - code.count(")")) > 0 and "never closed" in error.msg:
        lines[at] = code + ")" * unclosed
    elif code.endswith(":") and code != f"{indent}if _:":
        lines[at] = f"{indent}if _:"
    elif code.endswith(")") and "unmatched" in error.msg:
        lines[at] = code[:-1]
    if lines == text.split("\n"):
        lines[at] = "" if line.strip() == "pass" else f"{indent}pass"
    return "\n".join(lines)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]

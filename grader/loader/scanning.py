"""Where statements end, in text that Python's parser may refuse."""

import re

_TOKEN = re.compile(
    r'''"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\''''
    r"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
    r"|\\\n|#[^\n]*|[][(){};\n]",
    re.DOTALL,
)
_OPENING = r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]"
_STATEMENT = re.compile(rf"^{_OPENING}", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:def|class) +\w", re.MULTILINE)
_PREAMBLE = re.compile(r"(?:[ \t]*(?:#.*)?\n)*")


def end_of_simple_statement(text: str, start: int) -> int:
    """Where the code from `start` stops: at a comment, semicolon or line end outside brackets."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        mark = token[0][0]
        depth += (mark in "([{") - (mark in ")]}")
        if depth <= 0 and mark in "#;\n":
            return token.start()
    return len(text)


def start_of_code(text: str, start: int = 0) -> int:
    """The start of the first line that is neither blank nor a comment."""
    preamble = _PREAMBLE.match(text, start)
    return preamble.end() if preamble else start


def end_of_block(text: str, start: int) -> tuple[int, int]:
    """Where the top-level statement at `start` ends if it is sound, and where if it is broken.

    An unclosed bracket or string must not swallow the statements after it.
    """
    depth = 0
    end = len(text)
    head = start
    for token in _TOKEN.finditer(text, start):
        mark, after = token[0][0], token.end()
        depth += (mark in "([{") - (mark in ")]}")
        if mark != "\n" or not (_DEFINITION if depth > 0 else _STATEMENT).match(text, after):
            continue
        if text[head] != "@":
            end = after
            break
        head, depth = after, 0
    if depth > 0 or _DEFINITION.search(text, head + 1, end):
        following = _STATEMENT.search(text, head + 1, end)
        return end, following.start() if following else end
    return end, end

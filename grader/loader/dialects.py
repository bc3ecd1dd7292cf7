"""IPython's and Python 2's syntax, rewritten as Python 3 with every line left in its place."""

import ast
import re

_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun", "memit", "debug")

# Strings, comments, brackets and line ends, in text that Python's own tokenizer may refuse.
TOKEN = re.compile(
    r'''"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\''''
    r"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
    r"|\\\n|#[^\n]*|[][(){};\n]",
    re.DOTALL,
)
_PREAMBLE = re.compile(r"(?:[ \t]*(?:#.*)?\n)*")
_CELL_MAGIC = re.compile(r"[ \t]*%%(\w+).*")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d*\]:| +\.\.\.:)(?: |$)", re.MULTILINE)
_COLAB_MARK = "# Commented out IPython magic"
_COLAB_CELL = re.compile(
    rf"^(?:# %%(?:{'|'.join(_PYTHON_CELL_MAGICS)})\b.*\n(?:#.*\n?)*|# +%(?!%).*)", re.MULTILINE
)
_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*)(?:
        %time[ \t]+(?P<timed>.*)
      | %run[ \t]+(?:-\w[ \t]+)*["']?(?:\./)?(?P<script>[^\W\d]\w*)(?:\.py|\.ipynb)?["']?[ \t]*$
      | %(?P<pylab>pylab)\b.*
      | (?:[\w, ]+=[ \t]*)?(?:!(?!=)|%%?[ ]?[a-zA-Z]|\?)(?:.*\\\n)*.*
      | [\w.*]+\?\??[ \t]*$
      | (?:pip3?|conda)[ ]+install\b.*
    )""",
    re.VERBOSE | re.MULTILINE,
)
_OLD_PRINT = re.compile(r"(?:[^\n#]*?[:;])??[ \t]*print\b(?![ \t]*[(=.])[ \t]*(?:>>[^,\n]*,)?")
_OLD_EXCEPT = re.compile(r"([ \t]*except +(?:[\w.]+|\(.*\))) *, *(?=[a-z]\w* *:)")
# What a browser or a word processor leaves in copied code.
_ODD_SPACES = str.maketrans("\xa0\u2002\u2003\u2009\u202f\u3000", " " * 6, "\u200b\ufeff\0\x1a")


def start_of_code(text: str, start: int = 0) -> int:
    """The start of the first line that is neither blank nor a comment."""
    preamble = _PREAMBLE.match(text, start)
    return preamble.end() if preamble else start


def unwrap(text: str) -> str:
    """Remove what surrounds the Python of a whole cell. A cell in another language has none."""
    if _COLAB_MARK in text:
        text = _COLAB_CELL.sub(lambda cell: re.sub(r"(?m)^# ?", "", cell[0]), text)
    start = start_of_code(text)
    if magic := _CELL_MAGIC.match(text, start):
        if magic[1] not in _PYTHON_CELL_MAGICS:
            return text if "\n# %%" in text else ""
        text = text[:start] + text[magic.end() :]
        start = start_of_code(text)
    if _PROMPT.match(text, start):
        return _PROMPT.sub("", text)
    if text.startswith((" ", "\t"), start):
        indent = text[start : len(text) - len(text[start:].lstrip(" \t"))]
        return re.sub(f"(?m)^{indent}", "", text)
    return text


def without_magic(text: str, start: int) -> tuple[str, int] | None:
    """If a magic or a shell command begins at `start`: its Python, and where it ends."""
    magic = _MAGIC.match(text, start)
    if not magic:
        return None
    module = magic["script"] or magic["pylab"]
    python = f"from {module} import *" if module and not magic["indent"] else "pass"
    return magic["indent"] + (magic["timed"] or python) + "\n" * magic[0].count("\n"), magic.end()


def parse_cell(text: str) -> ast.Module:
    """As Jupyter reads a cell: without its magics, and not at all if it has a syntax error."""
    text = unwrap(text)
    for _ in range(text.count("\n") + 2):
        try:
            return ast.parse(text)
        except SyntaxError as error:
            start = _start_of_line(text, error)
            if not (magic := without_magic(text, start)):
                raise
            text = text[:start] + magic[0] + text[magic[1] :]
        except (ValueError, RecursionError, MemoryError):
            break
    raise SyntaxError("Python cannot read this cell")


def _start_of_line(text: str, error: SyntaxError) -> int:
    return sum(len(line) + 1 for line in text.split("\n")[: (error.lineno or 1) - 1])


def rewrite(text: str, error: SyntaxError) -> str:
    """Rewrite the line that the parser refused, if it has but one meaning. Else return `text`."""
    if isinstance(error, IndentationError) and "\t" in text:
        return _without_tabs(text)
    if (plain := text.translate(_ODD_SPACES)) != text:
        return plain
    start = _start_of_line(text, error)
    if magic := without_magic(text, start):
        return text[:start] + magic[0] + text[magic[1] :]
    if old := _OLD_PRINT.match(text, start):
        end = _end_of_simple_statement(text, old.end())
        opening = text.rindex("print", start, old.end())
        return f"{text[:opening]}print({text[old.end() : end]}){text[end:]}"
    if old := _OLD_EXCEPT.match(text, start):
        return f"{text[:start]}{old[1]} as {text[old.end() :]}"
    return text


def _end_of_simple_statement(text: str, start: int) -> int:
    """Where the code from `start` stops: at a comment, semicolon or line end outside brackets."""
    depth = 0
    for token in TOKEN.finditer(text, start):
        mark = token[0][0]
        depth += (mark in "([{") - (mark in ")]}")
        if depth <= 0 and mark in "#;\n":
            return token.start()
    return len(text)


def _without_tabs(text: str) -> str:
    """Settle a mix of tabs and spaces, unless the width of a tab changes the meaning."""
    readings = {}
    for width in (4, 8):
        try:
            readings[ast.unparse(_blanked(text.expandtabs(width)))] = text.expandtabs(width)
        except (IndentationError, ValueError, RecursionError, MemoryError):
            continue
        except SyntaxError:
            return text.expandtabs(width)
    return readings.popitem()[1] if len(readings) == 1 else text


def _blanked(text: str) -> ast.Module:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
    return tree


def exported_cell(node: ast.stmt) -> str | None:
    """The Python within the call that Jupyter's export writes for `%%time` and the like."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Call(ast.Name("get_ipython")), "run_cell_magic"),
                [ast.Constant(magic), _, ast.Constant(str(body))],
            )
        ) if magic in _PYTHON_CELL_MAGICS:
            return body
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Call(ast.Name("get_ipython")), "run_line_magic" | "magic"), words
            )
        ):
            return "%" + " ".join(str(getattr(word, "value", "")) for word in words)
    return None

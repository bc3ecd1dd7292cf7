"""What each file seems to define, judged by patterns. The loader has the last word."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache

from grader.protocol.work import Cell, Source
from grader.submission import limits
from grader.submission.decode import check_kind, decode, is_notebook, plain_lines, read_cells

_NOISE = re.compile(r'"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|#.*')
_BLOCK_END = re.compile(r"\n(?=[^\s)])")
_BLANK_BODY = re.compile(r"\s*(?:raise +NotImplementedError|(?:(?:pass|\.\.\.|return)\s*)*\Z)")
_SIGNATURE_END = re.compile(r"\)\s*(?:->[^:\n]{0,200})?:")
_METHOD = re.compile(r"\bdef +(?!__init__)")
_WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +(?:-a +)?[\"']?([\w./-]+\.py)\b.*")
_OPENS_WITH_CODE = re.compile(r"\s*(?:import \w|from \S+ import |def \w+\(|class \w+[(:])")
_SIGNATURE = re.compile(
    r"^([ \t]{0,80})(?:def|class)[ \t]+(\w{1,80})(?:[ \t]*\(((?:[^()]|\([^()]{0,80}\)){0,600})\))?",
    re.MULTILINE,
)
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")

# The parameters of each function and class, by its name.
Signatures = dict[str, tuple[str, ...]]


class Completion(IntEnum):
    ABSENT = 0
    IMPORTED = 1
    BLANK = 2
    # Defined where only the loader can tell how well: in a string, or in a comment.
    HINTED = 3
    WRITTEN = 4


class Candidate:
    def __init__(self, source: Source, names: Sequence[str], notes: Sequence[str] = ()) -> None:
        self.source = source
        self.notes = notes
        self.path = source.path
        self.stem = posixpath.basename(source.path).partition(".")[0]
        self.text = "\n".join(cell.text for cell in source.cells)
        self.progress = dict.fromkeys(names, Completion.ABSENT)
        # The definitions without their comments and spacing, to tell copies from rivals.
        self.answers: dict[str, str] = {}
        if mentioned := [name for name in names if name in self.text]:
            code = "\n".join(_NOISE.sub("", cell.text) for cell in source.cells)
            for name in mentioned:
                self.progress[name] = self._assess(name, code)

    def _assess(self, name: str, code: str) -> Completion:
        definition, binding, hint, mention = _patterns(name)
        last = max(definition.finditer(code), key=lambda m: (not m[1], m.start()), default=None)
        if last:
            end = _BLOCK_END.search(code, last.end())
            block = code[last.end() : end.start() if end else None]
            self.answers[name] = "".join(block.split())
            methods = _METHOD.split(block)[1:] if last[2] == "class" else []
            if not all(map(_is_blank, methods or [block])):
                return Completion.WRITTEN
        if binding.search(code):
            return Completion.WRITTEN
        if last:
            return Completion.BLANK
        if hint.search(self.text):
            return Completion.HINTED
        return Completion.IMPORTED if mention.search(code) else Completion.ABSENT

    @property
    def written(self) -> set[str]:
        return {name for name, progress in self.progress.items() if progress >= Completion.HINTED}

    def discount(self) -> None:
        """Its functions only share their names with those asked for. It can still be imported."""
        self.progress = dict.fromkeys(self.progress, Completion.ABSENT)
        self.answers = {}


def signatures(text: str) -> Signatures:
    """Of two definitions of a name the last counts, but a top-level one before any other."""
    found = sorted(_SIGNATURE.findall(_NOISE.sub("", text)), key=lambda one: not one[0])
    return {name: _parameters(inside) for _, name, inside in found}


def _parameters(inside: str) -> tuple[str, ...]:
    bare = _BRACKETED.sub("", _BRACKETED.sub("", inside))
    return tuple(re.findall(r"(?:^|,)[\s*]{0,80}(\w+)", bare))


@lru_cache(maxsize=256)
def _patterns(name: str) -> tuple[re.Pattern[str], ...]:
    patterns = (
        rf"^([ \t]*)(def|class)[ \t]+{name}\b",
        rf"^{name}[ \t]*=(?![ \t]*{name}\b)|\bas +{name}\b",
        rf"(?i:def|class)[ \t]+{name}\b|^{name}\(.*\):",
        rf"^[ \t]*(?:from +\S+ +import\b.*\b{name}\b|{name},?$)",
    )
    return tuple(re.compile(pattern, re.MULTILINE) for pattern in patterns)


def _is_blank(function: str) -> bool:
    signature = _SIGNATURE_END.search(function)
    return bool(signature and _BLANK_BODY.match(function, signature.end()))


def read(path: str, data: bytes, names: Sequence[str]) -> Iterator[Candidate]:
    """The file, and any module that it writes with `%%writefile`. May raise `Refused`."""
    check_kind(path, data)
    if not is_notebook(path, data):
        # UTF-32 is the widest that a character can be.
        _check_length(path, len(data) // 4)
        text = plain_lines(decode(path, data))
        _check_length(path, len(text))
        yield Candidate(Source(path, (Cell(None, text),)), names)
        return
    code, prose = read_cells(path, data)
    _check_length(path, sum(len(cell.text) for cell in code))
    own = []
    for cell in code:
        if magic := _WRITEFILE.match(cell.text):
            module = posixpath.join(posixpath.dirname(path), posixpath.basename(magic[1]))
            yield Candidate(Source(module, (Cell(None, cell.text[magic.end() + 1 :]),)), names)
        else:
            own.append(cell)
    yield _with_retyped(Candidate(Source(path, tuple(own)), names), prose)


def _with_retyped(notebook: Candidate, prose: list[Cell]) -> Candidate:
    """One key turns a code cell into text. Such a cell counts where no code cell replaces it."""
    names = list(notebook.progress)
    answers, helpers = [], []
    for cell in prose:
        if len(cell.text) > limits.CODE_CHARACTERS // 16 or "```" in cell.text:
            continue
        if "def " in cell.text or "class " in cell.text or _OPENS_WITH_CODE.match(cell.text):
            written = Candidate(Source("", (cell,)), names).progress
            is_new = all(not written[name] for name in notebook.written)
            if is_new and Completion.WRITTEN in written.values():
                answers.append(cell)
            elif _OPENS_WITH_CODE.match(cell.text) and not any(written.values()):
                helpers.append(cell)
    if not (answers or helpers):
        return notebook
    # The last definition wins: an answer must override the starter's, but a helper must not.
    cells = (*helpers, *notebook.source.cells, *answers)
    _check_length(notebook.path, sum(len(cell.text) for cell in cells))
    notes = [f"Cell {cell.number} is not a code cell, but was read as one." for cell in answers[:5]]
    return Candidate(Source(notebook.path, cells), names, notes)


def _check_length(path: str, characters: int) -> None:
    if characters > limits.CODE_CHARACTERS:
        raise limits.too_large(f"The code in {path}", limits.CODE_CHARACTERS)

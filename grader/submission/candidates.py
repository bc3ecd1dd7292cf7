"""What each file seems to define, judged by patterns. The loader has the last word."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum

from grader.protocol.work import Cell, Source, Wanted
from grader.submission import limits
from grader.submission.decode import check_kind, decode, is_notebook, plain_lines, read_cells
from grader.submission.written import from_comments, with_answers

_NOISE = re.compile(r'"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|#.*')
_DEFINITION = re.compile(r"^([ \t]*)(def|class)[ \t]+(\w+)", re.MULTILINE)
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
_NO_ANSWER = re.compile(r"""r?("{3}|'{3}|"|')\s*\1(?!["'])|\.\.\.""")

# The parameters of each function and class, by its name.
Signatures = dict[str, tuple[str, ...]]


class Completion(IntEnum):
    ABSENT = 0
    IMPORTED = 1
    BLANK = 2
    # Defined where only the loader can tell how well: in a string, or in a comment.
    HINTED = 3
    WRITTEN = 4


class Asked:
    """What an assignment asks for. `starter` has each module that its students are given."""

    def __init__(
        self, wanted: Sequence[Wanted] = (), starter: Mapping[str, str] | None = None
    ) -> None:
        self.wanted = [one for one in wanted if one.kind != "file"]
        self.files = [one.name for one in wanted if one.kind == "file"]
        self.starter = starter or {}
        self.is_package = any(one.module for one in self.wanted)
        # By the top-level names that the work must define.
        self.kinds = {one.top: one.kind for one in self.wanted}
        self.names = list(self.kinds)
        self.questions = [name for name in self.names if self.kinds[name] == "answer"]
        # The names that each module of a package must define, by its path.
        self.modules: dict[str, list[str]] = {}
        for one in self.wanted if self.is_package else ():
            stem = one.module.replace(".", "/") or "answers"
            path = f"{stem}/__init__.py" if f"{stem}/__init__.py" in self.starter else f"{stem}.py"
            self.modules.setdefault(path, []).append(one.top)
        self.untouched: set[tuple[str, str]] = set()
        for text in self.starter.values():
            self.untouched |= set(Candidate(Source("", (Cell(None, text),)), self).answers.items())


class Candidate:
    def __init__(self, source: Source, asked: Asked, notes: Sequence[str] = ()) -> None:
        self.source, names = source, asked.names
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
                is_code = asked.kinds[name] == "function"
                self.progress[name] = self._assess(name, code) if is_code else self._value(name)
                if (name, self.answers.get(name)) in asked.untouched:
                    self.progress[name] = Completion.BLANK

    def _value(self, name: str) -> Completion:
        """A variable may also be assigned with others, or inside a loop."""
        binding = rf"^[ \t(]{{0,80}}(?:\w{{1,80}}, *){{0,9}}{name}\b[\w ,:)]{{0,200}}=(?!=)[ \t]*"
        found = [one.end() for one in re.finditer(binding, self.text, re.MULTILINE)]
        if not (filled := [end for end in found if not _NO_ANSWER.match(self.text, end)]):
            return Completion.BLANK if found else Completion.ABSENT
        if len(filled) == 1:
            line = self.text[filled[0] :].partition("\n")[0]
            self.answers[name] = "".join(_NOISE.sub("", line).split())
        return Completion.WRITTEN

    @property
    def blanks(self) -> int:
        """Also those in code that leads to an answer, and has no graded name of its own."""
        return self.text.count(" = ...") + self.text.count("  # Your code here.")

    def _assess(self, name: str, code: str) -> Completion:
        definitions = (one for one in _DEFINITION.finditer(code) if one[3] == name)
        last = max(definitions, key=lambda one: (not one[1], one.start()), default=None)
        if last:
            end = _BLOCK_END.search(code, last.end())
            block = code[last.end() : end.start() if end else None]
            self.answers[name] = "".join(block.split())
            methods = _METHOD.split(block)[1:] if last[2] == "class" else []
            if not all(map(_is_blank, methods or [block])):
                return Completion.WRITTEN
        if re.search(rf"(?m)^{name}[ \t]*=(?![ \t]*{name}\b)|\bas +{name}\b", code):
            return Completion.WRITTEN
        if last:
            return Completion.BLANK
        if re.search(rf"(?m)(?i:def|class)[ \t]+{name}\b|^{name}\(.*\):", self.text):
            return Completion.HINTED
        mention = rf"(?m)^[ \t]*(?:from +\S+ +import\b.*\b{name}\b|{name},?$)"
        return Completion.IMPORTED if re.search(mention, code) else Completion.ABSENT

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


def _is_blank(function: str) -> bool:
    signature = _SIGNATURE_END.search(function)
    return bool(signature and _BLANK_BODY.match(function, signature.end()))


def read(path: str, data: bytes, asked: Asked) -> Iterator[Candidate]:
    """The file, and any module that it writes with `%%writefile`. May raise `Refused`."""
    check_kind(path, data)
    if not is_notebook(path, data):
        # UTF-32 is the widest that a character can be.
        _check_length(path, len(data) // 4)
        text = plain_lines(decode(path, data))
        _check_length(path, len(text))
        yield Candidate(Source(path, (Cell(None, from_comments(text, asked.questions)),)), asked)
        return
    code, prose, _ = with_answers(read_cells(path, data), asked.questions)
    _check_length(path, sum(len(cell.text) for cell in code))
    own = []
    for cell in code:
        if magic := _WRITEFILE.match(cell.text):
            module = posixpath.join(posixpath.dirname(path), posixpath.basename(magic[1]))
            yield Candidate(Source(module, (Cell(None, cell.text[magic.end() + 1 :]),)), asked)
        else:
            own.append(cell)
    yield _with_retyped(Candidate(Source(path, tuple(own)), asked), prose, asked)


def _with_retyped(notebook: Candidate, prose: list[Cell], asked: Asked) -> Candidate:
    """One key turns a code cell into text. Such a cell counts where no code cell replaces it."""
    answers, helpers = [], []
    for cell in prose:
        if len(cell.text) > limits.CODE_CHARACTERS // 16 or "```" in cell.text:
            continue
        if "def " in cell.text or "class " in cell.text or _OPENS_WITH_CODE.match(cell.text):
            written = Candidate(Source("", (cell,)), asked).progress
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
    return Candidate(Source(notebook.path, cells), asked, notes)


def _check_length(path: str, characters: int) -> None:
    if characters > limits.CODE_CHARACTERS:
        raise limits.too_large(f"The code in {path}", limits.CODE_CHARACTERS)

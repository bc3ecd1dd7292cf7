"""Written answers in a notebook's text cells, and the cells that a starter has for them."""

import re
from collections.abc import Collection, Iterator, Sequence

from grader.protocol.work import Cell
from grader.submission.decode import Cells

INVITATION = "*Answer in the cell below.*"
_PLACEHOLDER = "*Type your answer here.*"
_LABEL = re.compile(r"[\s#*]*Answer to `?(\w+)`?[*:]*", re.IGNORECASE)
_HEADING = re.compile(
    r"\s*#+ (?:`([\w.:]+)`.*\(\S+ points?\)|See it work|Check everything|Hand it in)"
)
_LOOKS_LIKE_CODE = re.compile(r"\s*(?:[#%!@]|import |from |def |class |for |[\w.\[\], ]+[=(])")


def answer_cell(name: str) -> str:
    return f"**Answer to `{name}`:**\n\n{_PLACEHOLDER}"


def with_answers(cells: Cells, questions: Collection[str]) -> Cells:
    """The cells, with those of each answer made into code that assigns its text."""
    ordered = sorted([*cells.code, *cells.prose], key=lambda cell: cell.number or 0)
    code, taken = set(cells.code), set[Cell]()
    blank, written = list[Cell](), list[Cell]()
    for name in questions:
        if not (own := list(_cells_of(name, ordered, code, cells.marked))):
            continue
        taken.update(cell for cell, _ in own)
        text = _cleaned("\n\n".join(text for _, text in own))
        # An answer that was assigned in a code cell stands, unless there is one in the text too.
        (written if text else blank).append(Cell(own[-1][0].number, f"{name} = {text!r}"))
    rest = ([cell for cell in kind if cell not in taken] for kind in (cells.code, cells.prose))
    return Cells([*blank, *next(rest), *written], next(rest), cells.marked)


def _cells_of(
    name: str, cells: Sequence[Cell], code: Collection[Cell], marked: dict[int, str]
) -> Iterator[tuple[Cell, str]]:
    """The question's cell and the answer's own are each followed by any that the student added."""
    is_open = is_first = False
    for cell in cells:
        label, heading = _LABEL.match(cell.text), _HEADING.match(cell.text)
        owner = label[1] if label else marked.get(cell.number or 0)
        is_code = cell in code and not label and _LOOKS_LIKE_CODE.match(cell.text)
        if heading:
            is_open = is_first = heading[1] == name
            if is_open:
                yield cell, cell.text.partition(INVITATION)[2]
        elif owner == name and not re.match(rf"\s*{name}\s*=", cell.text):
            is_open, is_first = True, False
            yield cell, cell.text[label.end() if label else 0 :]
        elif is_open and not owner and (cell not in code or (is_first and not is_code)):
            is_first = False
            yield cell, cell.text
        elif owner:
            is_open = False


def from_comments(script: str, questions: Collection[str]) -> str:
    """A notebook that is saved as a script keeps its text cells as comments."""
    for name in questions:
        if found := re.search(rf"^# \*\*Answer to `{name}`:\*\*(.*(?:\n#.*)*)", script, re.M):
            text = _cleaned(re.sub(r"\n# ?", "\n", found[1]))
            if text or not re.search(rf"^{name}\s*=", script, re.MULTILINE):
                script += f"\n{name} = {text!r}\n"
    return script


def _cleaned(text: str) -> str:
    return text.replace(_PLACEHOLDER, "").replace(_PLACEHOLDER.strip("*"), "").strip()

"""What staff need to read beyond what grading looked at: saved plots, and work that was refused."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from grader.scorecard import Graded, Listing
from grader.submission import Bundle, Refused
from grader.submission.bundle import CODE_ENDINGS
from grader.submission.decode import read_cells
from grader.submission.limits import CODE_CHARACTERS
from grader.submission.notebook import SavedCell, saved_cells

_MOST_FILES, _MOST_PLOTS = 10, 20


def with_work(graded: Graded, bundle: Bundle) -> Graded:
    code = graded.code or tuple(_any_code(bundle))
    plots = graded.plots or (_plots(code[0].file, bundle) if code else {})
    return replace(graded, code=code, plots=plots)


def _any_code(bundle: Bundle) -> Iterator[Listing]:
    paths = [path for path in bundle.files if path.lower().endswith(CODE_ENDINGS)]
    room = CODE_CHARACTERS
    for path in paths[:_MOST_FILES]:
        for cell in _cells(path, bundle):
            if cell.is_code and (room := room - len(cell.text)) >= 0:
                yield Listing(path, cell.number, cell.text)


def _plots(main: str, bundle: Bundle) -> dict[str, list[bytes]]:
    """Those saved in the notebook, by the question whose cell has them, then the PNG files."""
    plots: dict[str, list[bytes]] = defaultdict(list)
    # Few notebooks need to be parsed again, and no script does.
    if b'"image/png"' in bundle.files.get(main, b"") and main.lower().endswith(".ipynb"):
        cells = _cells(main, bundle)
        questions = read_cells(main, bundle.files[main]).marked if cells else {}
        for cell in cells:
            plots[questions.get(cell.number or 0, "")] += cell.pictures
    plots[""] += (data for data in bundle.files.values() if data.startswith(b"\x89PNG"))
    return {name: own[:_MOST_PLOTS] for name, own in plots.items() if own}


def _cells(path: str, bundle: Bundle) -> list[SavedCell]:
    with suppress(Refused):
        return saved_cells(path, bundle.files[path])
    return []

"""The modules and data that a student's code needs. `submit` packs them, and grading lays them out.

Patterns decide, and they err towards more, since a missing file costs marks.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence

from grader.submission import limits
from grader.submission.archive import safe_name
from grader.submission.candidates import Candidate

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]{0,80}(?:"
    # What follows `from utils import` is in `utils`, whatever other files bear those names.
    r"from[ \t]+\.*(\w[\w.]*)"
    r"|(?:from[ \t]+\.+[ \t]*import|import|%run|%load)[ \t]*(\([^()]{0,2000}\)|(?:\\\n|[^#;\n])*)"
    r")",
    re.MULTILINE,
)
_COMPUTED_IMPORT = re.compile(
    r"\b(?:import_module|__import__|spec_from_file_location|SourceFileLoader|load_source|runpy"
    r"|pkgutil|exec(?:file)?\s*\(|(?:run_line_)?magic\(\s*.run\b)"
)
# It quotes the assignment's name, which is also that of the starter.
_CHECK_CALL = re.compile(r"grader\.check\([^()\n]{0,200}\)")
# Python runs out of stack before a chain of imports grows this long.
_LONGEST_CHAIN = 200
_WORD = re.compile(r"\w+")
_STRING = re.compile(r"""["']([^"'\n]{1,255})(?=["'])""")
# Nothing that Python could import goes into the working folder as data.
_PROGRAMS = (".py", ".pyc", ".pyw", ".pyd", ".so", ".pth", ".ipynb", ".zip", ".dll", ".dylib")


class Mentions:
    """The files that some code refers to."""

    def __init__(self, code: Iterable[Candidate] = ()) -> None:
        self._imported: set[str] = set()
        self._quoted: set[str] = set()
        # By the file name that each ends in.
        self._strings: dict[str, set[str]] = {}
        self._computes_imports = self._runs_notebooks = False
        for one in code:
            self.add(one)

    def add(self, code: Candidate) -> None:
        text = _CHECK_CALL.sub("", code.text)
        strings = set(_STRING.findall(text))
        for string in strings:
            self._strings.setdefault(posixpath.basename(safe_name(string)), set()).add(string)
        self._quoted.update(_WORD.findall(" ".join(strings)))
        self._imported.update(_WORD.findall(" ".join(map("".join, _IMPORT.findall(text)))))
        self._computes_imports |= bool(_COMPUTED_IMPORT.search(text))
        self._runs_notebooks |= "%run" in text or "ipynb" in text

    def imports(self, path: str) -> bool:
        """The module itself, or a package around it: `import tools` reaches `tools.linear`."""
        *folders, name = path.split("/")
        if name.lower().endswith(".ipynb") and not self._runs_notebooks:
            return False
        parts = (*folders, name.partition(".")[0])
        is_named = any(self._names(part, self._computes_imports) for part in parts)
        return is_named or name == "__init__.py"

    def may_import(self, path: str) -> bool:
        """Also under a name that is made up as the code runs."""
        return self.imports(path) or (self._computes_imports and path.endswith(".py"))

    def enters(self, folder: str) -> bool:
        return self._names(folder, or_quotes=True)

    def opens(self, path: str) -> set[str]:
        """The strings that may mean this data file."""
        is_data = not path.lower().endswith(_PROGRAMS)
        return self._strings.get(posixpath.basename(path), set()) if is_data else set()

    def _names(self, name: str, or_quotes: bool) -> bool:
        """Word by word, since `exec` and `%run` also take a name such as `my-utils`."""
        words = _WORD.findall(name)
        return bool(words) and all(
            word in self._imported or (or_quotes and word in self._quoted) for word in words
        )


def with_modules(
    graded: Sequence[Candidate], offered: Callable[[Mentions], Iterable[Candidate]]
) -> tuple[list[Candidate], Mentions]:
    """The graded files, then those of `offered` that they import, however indirectly."""
    needed = {one.path: one for one in graded}
    mentions = Mentions(graded)
    # The code has no need to name the folders that wrap the work.
    wrapper = posixpath.commonprefix(list(needed)).rpartition("/")[0] + "/"
    for _ in range(_LONGEST_CHAIN):
        count = len(needed)
        for one in [one for one in offered(mentions) if one.path not in needed]:
            # A file with answers of its own is another version of the work, unless it is named.
            is_needed = mentions.imports if any(one.progress.values()) else mentions.may_import
            if is_needed(one.path.removeprefix(wrapper)):
                needed[one.path] = one
                mentions.add(one)
        if len(needed) == count:
            break
    return list(needed.values()), mentions


def attachments(files: dict[str, bytes], main: str, mentions: Mentions) -> dict[str, bytes]:
    """The data files, under each name by which the code may open them."""
    folder = main[: main.rfind("/") + 1]
    found: dict[str, bytes] = {}
    room = limits.DATA_BYTES
    # The file nearest the work gets a name that two could have.
    for path in sorted(files.keys() - {main}, key=lambda p: (not p.startswith(folder), len(p), p)):
        strings = mentions.opens(path)
        names = {safe_name(string) for string in strings if not string.startswith(("/", ".."))}
        if strings and path.startswith(folder):
            names.add(path.removeprefix(folder))
        for name in sorted(names):
            has_room = len(files[path]) <= room and len(found) < limits.DATA_FILES
            if has_room and _is_usable(name, found):
                found[name] = files[path]
                room -= len(files[path])
    return found


def _is_usable(name: str, taken: dict[str, bytes]) -> bool:
    """Short enough for any file system, and not a file where another needs a folder."""
    own = f"{name.lower()}/"
    others = (f"{other.lower()}/" for other in taken)
    return len(name.encode()) < 200 and not any(
        own.startswith(other) or other.startswith(own) for other in others
    )

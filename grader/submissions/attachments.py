"""The learner's own data files, under the names by which their code opens them."""

import posixpath
import re

from grader.submissions import limits
from grader.submissions.entries import safe_name

_STRING = re.compile(r"""["']([^"'\n]{1,255})(?=["'])""")
# Nothing that Python could import goes into the working folder.
_PROGRAMS = (".py", ".pyc", ".pyw", ".pyd", ".so", ".pth", ".ipynb", ".zip", ".dll", ".dylib")


def attachments(files: dict[str, bytes], main: str, code: str) -> dict[str, bytes]:
    data = [path for path in files if path != main and not path.lower().endswith(_PROGRAMS)]
    if not data:
        return {}
    named: dict[str, set[str]] = {}
    for string in _STRING.findall(code):
        named.setdefault(posixpath.basename(safe_name(string)), set()).add(string)
    folder = main[: main.rfind("/") + 1]
    found: dict[str, bytes] = {}
    room = limits.DATA_BYTES
    # The file nearest the work gets a name that two could have.
    for path in sorted(data, key=lambda path: (not path.startswith(folder), len(path), path)):
        strings = named.get(posixpath.basename(path), ())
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

"""Finds the work among a submission's files by what they define."""

import difflib
import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from grader.protocol.work import Work
from grader.submission import candidates, limits
from grader.submission.archive import safe_name
from grader.submission.bundle import CODE_ENDINGS, Bundle
from grader.submission.candidates import Candidate, Completion
from grader.submission.limits import Refused

# Beside other files, these are handouts, exports and data, even where they quote a definition.
_NOT_WORK = (".md", ".rst", ".html", ".htm", ".tex", ".csv", ".tsv", ".toml", ".yml", ".yaml")
_SECONDARY = re.compile(
    r"(?<![a-z])(?:tests?|old|backup|bak|copy|draft|starter|template|checkpoint|build)(?![a-z])"
)
_DEFINED = re.compile(r"^[ \t]*(?:def|class) +(\w{1,80})", re.MULTILINE)
_MOST_LISTED = 5


class Submission(Struct, frozen=True):
    """`notes` are for the student. `review` holds what an instructor should decide."""

    work: Work
    attachments: dict[str, bytes] = {}
    notes: tuple[str, ...] = ()
    review: tuple[str, ...] = ()


def find_work(bundle: Bundle, assignment: str, names: Sequence[str]) -> Submission:
    found, refusals = _read_all(bundle, names)
    refusals += [Refused(*reason) for reason in bundle.unread]
    ranked = sorted(found, key=lambda candidate: _rank(candidate, assignment))
    if not ranked or not any(ranked[0].progress.values()):
        ranked = _misspelt_first(ranked, names) or _refuse(found, refusals, assignment, names)
    main, *others = ranked
    homes = _homes(main, others)
    siblings = _siblings([main, *homes.values()], others)
    code = "\n".join(candidate.text for candidate in (main, *siblings))
    if len(code) > 2 * limits.CODE_CHARACTERS:
        raise limits.too_large("The code in all its files", 2 * limits.CODE_CHARACTERS)
    elsewhere = {name: home.path for name, home in homes.items()}
    unread = [refusal.message for refusal in refusals[:_MOST_LISTED]]
    is_complete = main.written.union(homes).issuperset(names)
    return Submission(
        Work(main.source, tuple(sibling.source for sibling in siblings), elsewhere),
        attachments(bundle.files, main.path, code),
        (*main.notes, *(f"`{name}` is taken from {path}." for name, path in elsewhere.items())),
        # A file that could not be read may hold the answers that are missing.
        (*_rivalries(main, homes, others), *(() if is_complete else unread)),
    )


def _read_all(bundle: Bundle, names: Sequence[str]) -> tuple[list[Candidate], list[Refused]]:
    found: dict[str, Candidate] = {}
    refusals = []
    has_code = any(path.lower().endswith(CODE_ENDINGS) for path in bundle.files)
    characters = 0
    for path, data in bundle.files.items():
        is_code = path.lower().endswith(CODE_ENDINGS)
        if len(bundle.files) > 1 and not is_code and not _may_be_work(path, data, names, has_code):
            continue
        try:
            for candidate in candidates.read(path, data, names):
                characters += len(candidate.text)
                if candidate.path == path or candidate.path not in bundle.files:
                    found[candidate.path] = candidate
        except Refused as refusal:
            refusals += [refusal] if is_code or not has_code else []
        except MemoryError:
            refusals.append(Refused("too_large", f"{path} does not fit in the grader's memory."))
        if characters > limits.ALL_CODE_CHARACTERS:
            raise limits.too_large("The code in all its files", limits.ALL_CODE_CHARACTERS)
    return list(found.values()), refusals


def _may_be_work(path: str, data: bytes, names: Sequence[str], has_code: bool) -> bool:
    if has_code and path.lower().endswith(_NOT_WORK):
        return False
    letters = data.replace(b"\0", b"")
    is_document = not has_code and path.lower().endswith((".pdf", ".docx", ".doc", ".rar", ".7z"))
    return is_document or any(name.encode() in letters for name in names)


def _rank(candidate: Candidate, assignment: str) -> tuple[object, ...]:
    """The most answers first. Among equals, the file that looks most like the one asked for."""
    path = candidate.path.lower()
    progress = list(candidate.progress.values())
    return (
        -progress.count(Completion.WRITTEN),
        -sum(progress),
        len(_SECONDARY.findall(path)),
        not path.endswith(CODE_ENDINGS),
        candidate.stem != assignment,
        path.count("/"),
        # A script beside its notebook is usually an export of it, and may be stale.
        not path.endswith(".ipynb"),
        candidate.path,
    )


def _misspelt_first(ranked: list[Candidate], names: Sequence[str]) -> list[Candidate]:
    """The loader suggests the right name, so a file that is nearly right must reach it."""
    wanted = [name.lower().replace("_", "") for name in names]
    for candidate in ranked[:20]:
        for name in _DEFINED.findall(candidate.text)[:100]:
            if difflib.get_close_matches(name.lower().replace("_", ""), wanted, 1, 0.75):
                return [candidate, *(other for other in ranked if other is not candidate)]
    return []


def _refuse(
    found: list[Candidate], refusals: list[Refused], assignment: str, names: Sequence[str]
) -> list[Candidate]:
    if refusals:
        raise refusals[0]
    if found and not any(candidate.text.strip() for candidate in found):
        raise Refused("empty", f"{found[0].path} holds no code. Save it, and hand it in again.")
    defined = [name for candidate in found for name in _DEFINED.findall(candidate.text)]
    instead = f" It defines {', '.join(defined[:_MOST_LISTED])}." if defined else ""
    subject = found[0].path if len(found) == 1 else "The submission"
    raise Refused(
        "wrong_assignment",
        f"{subject} defines nothing that {assignment} asks for ({', '.join(names)}).{instead}",
    )


def _homes(main: Candidate, others: list[Candidate]) -> dict[str, Candidate]:
    """For each answer that the main file lacks, the file that has it."""
    homes = {}
    for name in main.progress.keys() - main.written:
        if having := [other for other in others if other.progress[name] == Completion.WRITTEN]:
            imported = main.imports()
            homes[name] = next((other for other in having if other.stem in imported), having[0])
    return dict(sorted(homes.items()))


def _siblings(graded: list[Candidate], others: list[Candidate]) -> list[Candidate]:
    """The graded files but the first, and all that they import, however indirectly."""
    needed = list(dict.fromkeys(graded))
    spare = [other for other in others if other not in needed]
    for candidate in needed:
        words = candidate.imports() | {"__init__"} if spare else set()
        # `import tools` may be followed by `tools.linear.solve(...)`.
        packages = {other for other in spare if not words.isdisjoint(other.path.split("/")[-2:-1])}
        wanted = [other for other in spare if other.stem in words or other in packages]
        needed += wanted
        spare = [other for other in spare if other.stem not in words and other not in packages]
    return needed[1:]


def _rivalries(
    main: Candidate, homes: dict[str, Candidate], others: list[Candidate]
) -> Iterator[str]:
    for other in others[:_MOST_LISTED]:
        for name in sorted(other.written & other.answers.keys()):
            chosen = homes.get(name, main)
            differs = chosen.answers.get(name, other.answers[name]) != other.answers[name]
            is_its_helper = other.stem != chosen.stem and other.stem in chosen.imports()
            if differs and not is_its_helper:
                yield (
                    f"{chosen.path} and {other.path} hold different versions of `{name}`. "
                    f"{chosen.path} was graded."
                )
                break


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

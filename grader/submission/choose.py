"""Finds the work among a submission's files by what they define."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.protocol.work import Cell, Source, Wanted, Work
from grader.submission import candidates, limits
from grader.submission.bundle import CODE_ENDINGS, Bundle
from grader.submission.candidates import Asked, Candidate, Completion, Signatures
from grader.submission.limits import Refused
from grader.submission.needs import Mentions, attachments, with_modules
from grader.submission.other_assignment import resembled
from grader.submission.package import Package
from grader.text import closest

# Beside other files, these are handouts, exports and data, even where they quote a definition.
_NOT_WORK = (".md", ".rst", ".html", ".htm", ".tex", ".csv", ".tsv", ".toml", ".yml", ".yaml")
_SECONDARY = re.compile(
    r"(?<![a-z])(?:tests?|old|backup|bak|copy|draft|starter|template|checkpoint|build)(?![a-z])"
)
_DEFINED = re.compile(r"^[ \t]*(?:def|class) +(\w{1,80})", re.MULTILINE)
_MOST_LISTED = 5
_MOST_COMPARED = 20


class Submission(Struct, frozen=True):
    """`notes` are for the student. `review` holds what an instructor should decide."""

    work: Work
    attachments: dict[str, bytes] = {}
    notes: tuple[str, ...] = ()
    review: tuple[str, ...] = ()
    # The path of each file that is itself an answer, by the name that was asked for.
    tables: dict[str, str] = {}
    # What to call the work, if that is not its main file.
    label: str = ""


def find_work(
    bundle: Bundle,
    assignment: str,
    wanted: Asked | Sequence[str],
    course: Mapping[str, Signatures] | None = None,
) -> Submission:
    """`course` is what each assignment's solution defines, where that is known."""
    asked = wanted if isinstance(wanted, Asked) else Asked(list(map(Wanted, wanted)))
    tables = {name: path for name in asked.files if (path := _table(name, bundle, asked))}
    code = {path: data for path, data in bundle.files.items() if path not in tables.values()}
    found, refusals = _read_all(code, asked)
    refusals += [Refused(*reason) for reason in bundle.unread]
    try:
        if asked.is_package:
            submission = _package(bundle, assignment, asked, found, refusals)
        else:
            submission = _one_file(bundle, assignment, asked, found, refusals, course)
    except Refused as refusal:
        if asked.names and not tables:
            raise
        nothing = Work.from_text(next(iter(tables.values()), asked.files[0]), "")
        submission = Submission(nothing, review=(refusal.message,) if asked.names else ())
    return replace(submission, tables=tables)


def _table(name: str, bundle: Bundle, asked: Asked) -> str | None:
    """By its name, else by a name like it, else as the only table that is not a given one."""
    stem = name.lower().removesuffix(".csv")
    names = {path: posixpath.basename(path).lower() for path in bundle.files}
    tables = [p for p in names if ".csv" in names[p] and names[p] not in {*asked.files} - {name}]
    alike = [path for path in tables if stem in names[path]]
    alone = tables if len(tables) == len(asked.files) == 1 and len(names) <= 2 else []
    order = {
        p: (len(_SECONDARY.findall(p.lower())), names[p] != name.lower(), len(p)) for p in tables
    }
    return min(alike or alone, key=order.__getitem__, default=None)


def _package(
    bundle: Bundle, assignment: str, asked: Asked, found: list[Candidate], refusals: list[Refused]
) -> Submission:
    package = Package(sorted(found, key=lambda one: _rank(one, assignment)), asked)
    if not package.is_found:
        raise refusals[0] if refusals else _refusal(found, {}, assignment, asked.names)
    homes = list(package.homes.values())
    near = tuple({package.root, *(one.path[: one.path.rfind("/") + 1] for one in homes)})
    offered = [one for one in found if one.path.startswith(near) and one.path.endswith(".py")]
    needed, mentions = with_modules(homes, lambda _: offered)
    _check_length(needed)
    sources = package.sources(needed)
    # The loader imports from the folder of the main file, so even an empty one marks the root.
    main = sources.pop(f"{package.root}answers.py", None) if asked.questions else None
    main = main or Source(package.root + assignment, ())
    notes = package.notes
    unread = [refusal.message for refusal in refusals[:_MOST_LISTED] if package.absent]
    return Submission(
        Work(main, tuple(sources.values())),
        attachments(bundle.files, main.path, mentions),
        tuple(notes),
        (*notes[len(notes) - len(package.absent) :], *unread),
        label=package.label,
    )


def _check_length(needed: Sequence[Candidate]) -> None:
    if sum(len(candidate.text) for candidate in needed) > 2 * limits.CODE_CHARACTERS:
        raise limits.too_large("The code in all its files", 2 * limits.CODE_CHARACTERS)


def _one_file(
    bundle: Bundle,
    assignment: str,
    asked: Asked,
    found: list[Candidate],
    refusals: list[Refused],
    course: Mapping[str, Signatures] | None,
) -> Submission:
    names = asked.names
    ranked = sorted(found, key=lambda candidate: _rank(candidate, assignment))
    likeness = {one: resembled(one, assignment, course or {}) for one in ranked[:_MOST_COMPARED]}
    strays = {one: like.assignment for one, like in likeness.items() if like and like.wholly}
    for stray in strays:
        stray.discount()
    ranked = sorted(set(ranked) - strays.keys(), key=lambda one: _rank(one, assignment))
    if not ranked or not any(ranked[0].progress.values()):
        ranked = _misspelt_first(ranked, names)
    if not ranked:
        raise refusals[0] if refusals else _refusal(found, strays, assignment, names)
    main, *others = *ranked, *strays
    homes = _homes(main, others)
    needed, mentions = with_modules([main, *homes.values()], lambda _: others)
    _check_length(needed)
    siblings = [sibling.source for sibling in needed[1:]]
    # Students rarely hand back a module that they were given.
    for path, text in list(asked.starter.items())[1:]:
        if mentions.imports(path) and not any(f"/{o.path}".endswith(f"/{path}") for o in needed):
            beside = posixpath.join(posixpath.dirname(main.path), path)
            siblings.append(Source(beside, (Cell(None, text),)))
    elsewhere = {name: home.path for name, home in homes.items()}
    review = list(_rivalries(main, homes, others))
    if not main.written.union(homes).issuperset(names):
        # A file that could not be read may hold the answers that are missing.
        review += [refusal.message for refusal in refusals[:_MOST_LISTED]]
    if (like := likeness.get(main)) and not homes:
        review.append(f"Most of {main.path} looks like work for {like.assignment}.")
    return Submission(
        Work(main.source, tuple(siblings), elsewhere),
        attachments(bundle.files, main.path, mentions),
        (*main.notes, *(f"`{name}` is taken from {path}." for name, path in elsewhere.items())),
        tuple(review),
    )


def _read_all(files: dict[str, bytes], asked: Asked) -> tuple[list[Candidate], list[Refused]]:
    found: dict[str, Candidate] = {}
    refusals = []
    has_code = any(path.lower().endswith(CODE_ENDINGS) for path in files)
    characters = 0
    for path, data in files.items():
        is_code = path.lower().endswith(CODE_ENDINGS)
        if len(files) > 1 and not is_code and not _may_be_work(path, data, asked.names, has_code):
            continue
        try:
            for candidate in candidates.read(path, data, asked):
                characters += len(candidate.text)
                if candidate.path == path or candidate.path not in files:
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
        candidate.blanks,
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
    for candidate in ranked[:_MOST_COMPARED]:
        if any(closest(name, names) for name in _DEFINED.findall(candidate.text)[:100]):
            return [candidate, *(other for other in ranked if other is not candidate)]
    return []


def _refusal(
    found: list[Candidate], strays: dict[Candidate, str], assignment: str, names: Sequence[str]
) -> Refused:
    if found and not any(candidate.text.strip() for candidate in found):
        return Refused("empty", f"{found[0].path} holds no code. Save it, and hand it in again.")
    asked = f"{assignment} asks for ({', '.join(names)})"
    for stray, other in strays.items():
        return Refused(
            "wrong_assignment", f"{stray.path} looks like work for {other}, and not what {asked}."
        )
    defined = [name for candidate in found for name in _DEFINED.findall(candidate.text)]
    instead = f" It defines {', '.join(defined[:_MOST_LISTED])}." if defined else ""
    subject = found[0].path if len(found) == 1 else "The submission"
    return Refused("wrong_assignment", f"{subject} defines nothing that {asked}.{instead}")


def _homes(main: Candidate, others: list[Candidate]) -> dict[str, Candidate]:
    """For each answer that the main file lacks, the file that has it."""
    homes = {}
    for name in main.progress.keys() - main.written:
        if having := [other for other in others if other.progress[name] == Completion.WRITTEN]:
            imports = Mentions([main]).imports
            homes[name] = next((other for other in having if imports(other.stem)), having[0])
    return dict(sorted(homes.items()))


def _rivalries(
    main: Candidate, homes: dict[str, Candidate], others: list[Candidate]
) -> Iterator[str]:
    for other in others[:_MOST_LISTED]:
        for name in sorted(other.written & other.answers.keys()):
            chosen = homes.get(name, main)
            differs = chosen.answers.get(name, other.answers[name]) != other.answers[name]
            if differs and (
                other.stem == chosen.stem or not Mentions([chosen]).imports(other.stem)
            ):
                yield (
                    f"{chosen.path} and {other.path} hold different versions of `{name}`. "
                    f"{chosen.path} was graded."
                )
                break

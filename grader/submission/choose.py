"""Finds the work among a submission's files by what they define."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from grader.protocol.work import Work
from grader.submission import candidates, limits
from grader.submission.bundle import CODE_ENDINGS, Bundle
from grader.submission.candidates import Candidate, Completion, Signatures
from grader.submission.limits import Refused
from grader.submission.needs import Mentions, attachments, with_modules
from grader.submission.other_assignment import nearest, resembled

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


def find_work(
    bundle: Bundle,
    assignment: str,
    names: Sequence[str],
    course: Mapping[str, Signatures] | None = None,
) -> Submission:
    """`course` is what each assignment's solution defines, where that is known."""
    found, refusals = _read_all(bundle, names)
    refusals += [Refused(*reason) for reason in bundle.unread]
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
    if sum(len(candidate.text) for candidate in needed) > 2 * limits.CODE_CHARACTERS:
        raise limits.too_large("The code in all its files", 2 * limits.CODE_CHARACTERS)
    elsewhere = {name: home.path for name, home in homes.items()}
    review = list(_rivalries(main, homes, others))
    if not main.written.union(homes).issuperset(names):
        # A file that could not be read may hold the answers that are missing.
        review += [refusal.message for refusal in refusals[:_MOST_LISTED]]
    if (like := likeness.get(main)) and not homes:
        review.append(f"Most of {main.path} looks like work for {like.assignment}.")
    return Submission(
        Work(main.source, tuple(sibling.source for sibling in needed[1:]), elsewhere),
        attachments(bundle.files, main.path, mentions),
        (*main.notes, *(f"`{name}` is taken from {path}." for name, path in elsewhere.items())),
        tuple(review),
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
    for candidate in ranked[:_MOST_COMPARED]:
        if any(nearest(name, names) for name in _DEFINED.findall(candidate.text)[:100]):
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

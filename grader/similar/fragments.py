"""A submission as fragments: hashes of small pieces of what it computes, and of runs of words."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256

from grader.scorecard import Listing
from grader.similar.flow import Flow
from grader.similar.parse import parse
from grader.similar.terms import Line, stable_hash

# Students' code is parsed outside the sandbox here, so there are limits on how much.
_MOST_CHARACTERS, _LONGEST_LINE = 500_000, 2000
_NOT_PROSE = re.compile(r"[=(\[]|^\s*(?:import|from|return|for|if|elif|while|assert) ")
# Such as `NAME = "Ada"` or `# Student: 123`, which even an exact copy has changed.
_SIGNATURE = re.compile(
    r"#?(?:(?:student|full)?_?(?:name|id)|student|author|email|collaborators)"
    r"""(?:=["'][^"']*["']|:[\w@.,'-]*)""",
    re.IGNORECASE,
)
_WORDS_IN_A_RUN = 4


@dataclass(frozen=True)
class Work:
    code: Sequence[Listing]
    # By question.
    answers: Mapping[str, str]


@dataclass(frozen=True)
class Fingerprint:
    # By function or top-level variable.
    code: dict[str, frozenset[int]]
    # For the comments, then each written answer.
    words: list[frozenset[int]]
    # The same for identical work, and empty for work that is only the starter.
    identity: str

    @cached_property
    def fragments(self) -> frozenset[int]:
        return frozenset[int]().union(*self.code.values(), *self.words)


class Starter:
    """What students were given, which is left out of every fingerprint."""

    def __init__(self, given: Work, exercises: Iterable[str]) -> None:
        trees = [one for listing in given.code for one in parse(listing.text)]
        self.names = {*_fixed_names(trees), *re.findall(r"\w+", " ".join(exercises))}
        self._lines: set[str] = set()
        self._fragments: frozenset[int] = frozenset()
        self._fragments = self.fingerprint(given).fragments
        self._lines = set(_squeezed(given))

    def fingerprint(self, work: Work) -> Fingerprint:
        code = {name: frozenset(own) - self._fragments for name, own in self._code(work).items()}
        words = [frozenset(own) - self._fragments for own in _words(work)]
        lines = _squeezed(work)
        digest = sha256("\n".join(lines).encode(errors="replace")).hexdigest()
        return Fingerprint(code, words, "" if self._lines.issuperset(lines) else digest)

    def places(self, work: Work) -> dict[int, list[Line]]:
        """Where each fragment lies. The written answers are numbered after the listings."""
        found: dict[int, list[Line]] = {}
        for part in (*self._code(work).values(), *_words(work)):
            for fragment, lines in part.items():
                found[fragment] = [*found.get(fragment, ()), *lines]
        return found

    def _code(self, work: Work) -> dict[str, dict[int, list[Line]]]:
        texts = _texts(work)
        statements = ((at, one) for at, text in enumerate(texts) for one in parse("\n".join(text)))
        results = Flow(self.names).results(statements)
        found: dict[str, dict[int, list[Line]]] = {}
        # A given cell that uses a student's result is no more their work than the rest of it.
        is_given = [["".join(line.split()) in self._lines for line in text] for text in texts]
        seen = set()
        # A temporary at the top level belongs to the answer that is made from it.
        for name in sorted(results, key=lambda name: name not in self.names):
            terms, found[name] = results[name], defaultdict(list)
            for term in terms:
                if term.parts and term not in seen:
                    seen.add(term)
                    terms += term.parts
                    if (at := term.line) and not any(is_given[at[0]][at[1] - 1 : at[1]]):
                        for fragment in term.hashes[1:]:
                            found[name][fragment].append(at)
        return found


def _fixed_names(statements: Sequence[ast.stmt]) -> set[str]:
    """The starter's functions, and the variables that it uses or leaves blank and does not set."""
    names, bound = set[str](), set[str]()
    for statement in statements:
        is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        is_blank = getattr(getattr(statement, "value", 0), "value", 0) in (None, ...)
        for node in ast.walk(statement):
            match node:
                case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Attribute(_, name):
                    names.add(name)
                case ast.Name(name, context) if not is_definition:
                    is_set = isinstance(context, ast.Store) and not is_blank
                    (bound if is_set else names).add(name)
    return names - bound


def _texts(work: Work) -> list[list[str]]:
    texts, room = [], _MOST_CHARACTERS
    for listing in work.code:
        texts.append([line[:_LONGEST_LINE] for line in listing.text[:room].split("\n")])
        room = max(room - len(listing.text), 0)
    return texts


def _squeezed(work: Work) -> list[str]:
    texts = (*(listing.text for listing in work.code), *work.answers.values())
    lines = ("".join(line.split()) for text in texts for line in text.split("\n"))
    return [line for line in lines if line and not _SIGNATURE.fullmatch(line)]


def _words(work: Work) -> Iterator[dict[int, list[Line]]]:
    comments = [(at, list(map(_comment, text))) for at, text in enumerate(_texts(work))]
    answers = enumerate(work.answers.values(), len(work.code))
    for part in (comments, *([(at, _without_code(text).split("\n"))] for at, text in answers)):
        lines = ((at, n, line) for at, text in part for n, line in enumerate(text, 1) if line)
        yield {run: [(at, number)] for at, number, line in lines for run in _runs(line)}


def _comment(line: str) -> str:
    """A line with no sign of code is taken for part of a docstring."""
    code, _, comment = line.partition("#")
    return comment if _NOT_PROSE.search(code) else line


def _without_code(markdown: str) -> str:
    """Code is compared as code, and right formulas are all alike."""
    for mark in ("```", "$$", "$"):
        parts = enumerate(markdown.split(mark))
        if markdown.count(mark) % 2 == 0:
            markdown = " ".join("\n" * part.count("\n") if at % 2 else part for at, part in parts)
    return markdown


@lru_cache(maxsize=4096)
def _runs(text: str) -> list[int]:
    # Chinese and Japanese have no spaces, so there each character is a word.
    words = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold())
    starts = range(len(words) - _WORDS_IN_A_RUN + 1)
    return [stable_hash(" ".join(words[at : at + _WORDS_IN_A_RUN])) for at in starts]

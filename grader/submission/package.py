"""Finds a package's modules in a hand-in, however its folders were wrapped or lost on the way."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from grader.protocol.work import Cell, Source
from grader.submission.candidates import Asked, Candidate, Completion


class Package:
    def __init__(self, found: Sequence[Candidate], asked: Asked) -> None:
        starter = self._starter = asked.starter
        self._found, self._asked = found, asked.modules
        self.root = self._root()
        # The file that was taken for each module.
        self.homes = {path: home for path in starter if (home := self._home(path))}
        self.absent = [path for path in self._asked if path not in self.homes]
        self.is_found = len(self.absent) < len(self._asked)

    def _root(self) -> str:
        """The folder with most answers in their right places."""
        votes = Counter[str]()
        for path in self._starter:
            for one in (one for one in self._found if f"/{one.path}".endswith(f"/{path}")):
                votes[one.path.removesuffix(path)] += 1 + 1000 * self._written(one, path)
        return min(votes, key=lambda root: (-votes[root], len(root), root), default="")

    def _written(self, file: Candidate, path: str) -> int:
        return sum(file.progress[name] >= Completion.HINTED for name in self._asked.get(path, ()))

    def _home(self, path: str) -> Candidate | None:
        def rank(one: Candidate) -> tuple[int, bool, bool, bool]:
            is_there = one.path == self.root + path
            is_named = _stem(one.path) == _stem(path) != "__init__" and one.path.endswith(".py")
            defines = any(one.progress[n] >= Completion.BLANK for n in self._asked.get(path, ()))
            return self._written(one, path), is_there, is_named, defines

        others = {self.root + other for other in self._starter if other != path}
        best = max((one for one in self._found if one.path not in others), key=rank, default=None)
        return best if best and any(rank(best)) else None

    def sources(self, needed: Sequence[Candidate]) -> dict[str, Source]:
        """By path. What was not handed in is as it was given."""
        found = {one.path: one.source for one in needed if one not in self.homes.values()}
        moved = (path for path, home in self.homes.items() if home.path != self.root + path)
        # The student's own modules lost their folder along with ours.
        for path in moved:
            old, new = (posixpath.dirname(one) for one in (self.homes[path].path, self.root + path))
            for own in [one for one in found if posixpath.dirname(one) == old]:
                found.setdefault(posixpath.join(new, posixpath.basename(own)), found[own])
        for path, text in self._starter.items():
            home = self.homes.get(path)
            found[self.root + path] = home.source if home else Source("", (Cell(None, text),))
        return {path: replace(source, path=path) for path, source in found.items()}

    @property
    def label(self) -> str:
        """Its outermost folders and modules."""
        tops = (path.partition("/")[0] for path in self._asked if path != "answers.py")
        return ", ".join(self.root + top for top in dict.fromkeys(tops))

    @property
    def notes(self) -> list[str]:
        moved = (pair for pair in self.homes.items() if pair[1].path != self.root + pair[0])
        return [
            *(f"{home.path} was taken as {path}." for path, home in moved),
            *(f"{path} was not handed in, so its exercises earn nothing." for path in self.absent),
        ]


def _stem(path: str) -> str:
    """Without what a browser or a platform adds to a second upload: `layers-1`, `layers (2)`."""
    return re.sub(r"(?:-\d+| ?\(\d+\))$", "", posixpath.basename(path).partition(".")[0]).lower()

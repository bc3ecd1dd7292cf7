"""What the server keeps between requests, so that a step costs the same in a class of any size."""

import hashlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from flask import g

from grader.errors import InputError
from grader.results.decisions import HandMark, LogEntry, RubricItem
from grader.results.grades import OVERRIDES, POLICY
from grader.results.marks import Marker
from grader.results.similar import Comparison, earlier_terms
from grader.results.store import Results


class Answers:
    """The answers to one question, one for each hand-in, and which of them need a person."""

    def __init__(self, marker: Marker, question: str) -> None:
        self._marker, self._question = marker, question
        teams = marker.results.teams
        # Addresses hold these keys, so that they give no name away.
        self.students = {answer_key(id): id for id in marker.results.graded if teams[id][0] == id}
        self._orders = {False: list(self.students), True: sorted(self.students)}
        self.unmarked: set[str] = set()
        self._edits: dict[str, LogEntry] | None = None
        self._count = 0

    def order(self, hide_names: bool) -> list[str]:
        """The class's order would show whose answer it is."""
        return self._orders[hide_names]

    def refresh(self) -> None:
        edits = self._marker.decisions.edits
        recent = islice(reversed(edits.values()), max(len(edits) - self._count, 0))
        news = [one for edit in recent for one in edit.decisions]
        keys = {answer_key(one.student) for one in news if isinstance(one, HandMark)}
        if edits is not self._edits or any(isinstance(one, RubricItem) for one in news):
            keys = set(self.students)
        for key in filter(self.students.__contains__, keys):
            (self.unmarked.add if self._needs_a_person(key) else self.unmarked.discard)(key)
        self._edits, self._count = edits, len(edits)

    def next_unmarked(self, after: str, hide_names: bool) -> str | None:
        order = self.order(hide_names)
        start = order.index(after) + 1 if after in self.students else 0
        return next(filter(self.unmarked.__contains__, order[start:] + order[:start]), None)

    def _needs_a_person(self, key: str) -> bool:
        team = self._marker.results.teams[self.students[key]]
        marks = (self._marker.exercise(student, self._question) for student in team)
        return any(mark.score is None or mark.is_stale for mark in marks)


def answer_key(student: str) -> str:
    return hashlib.sha256(student.encode()).hexdigest()[:12]


class ReviewSession:
    marker: Marker

    def __init__(self, folder: Path, reviewer: str, earlier: Sequence[Path] = ()) -> None:
        self.results, self.reviewer = Results(folder), reviewer
        self._earlier = earlier_terms(self.results, earlier)
        self._comparison: Comparison | None = None
        self._answers: dict[str, Answers] = {}
        self._stamps: object = None
        self.refresh()

    def refresh(self) -> None:
        """Follow the folder: a new batch, an edited policy, or another marker's decisions."""
        results = self.results
        watched = [results.folder / name for name in (POLICY, OVERRIDES, "overrides.xlsx")]
        watched += [results.manifest_path, results.scorecards, results.staff]
        stats = [path.stat() if path.exists() else None for path in watched]
        stamps = [stat and (stat.st_mtime_ns, stat.st_size, stat.st_ino) for stat in stats]
        if stamps == self._stamps:
            self.marker.refresh()
        else:
            self.marker, self._answers, self._stamps = Marker(results), {}, stamps
            self._comparison = None

    def comparison(self) -> Comparison:
        if not self._comparison:  # The server has threads, so it must not fork.
            self._comparison = Comparison(self.marker.results, self._earlier, may_fork=False)
        return self._comparison

    def answers(self, question: str) -> Answers:
        if question not in self.marker.scheme.questions:
            raise InputError(f"This assignment has no question '{question}'.")
        if question not in self._answers:
            self._answers[question] = Answers(self.marker, question)
        self._answers[question].refresh()
        return self._answers[question]

    def student(self, id: str) -> str:
        if id not in self.marker.results.students:
            raise InputError(f"'{id}' is not a student in this batch.")
        return id


def session() -> ReviewSession:
    """That of the request being answered."""
    current: ReviewSession = g.session
    return current

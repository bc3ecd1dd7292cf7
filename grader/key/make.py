"""From an assignment's files to its answer key."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from grader.course.assignment import LoadedAssignment
from grader.course.authoring import Exercise, Question
from grader.course.starter import given_modules
from grader.key import values
from grader.key.checks import Maker
from grader.key.records import ExerciseKey, Key, Offer, total
from grader.text import plural

if TYPE_CHECKING:
    from grader.course.course import AnyAssignment


def make_key(
    assignment: "AnyAssignment", public_only: bool = False, seed: str | None = None
) -> Key:
    if not isinstance(assignment, LoadedAssignment):
        from grader.key.notebook import notebook_key

        return notebook_key(assignment, public_only)
    exercises = [_item(assignment, item, public_only, seed) for item in assignment.items]
    settings = assignment.settings
    left = total([assignment.points, *(-one.points for one in exercises)])
    key = Key(
        assignment.name,
        assignment.title,
        assignment.digest,
        settings.limits,
        assignment.data,
        exercises,
        settings.examples,
        hidden_points=left if public_only else 0.0,
        python=sys.version_info[:2],
        close=assignment.process.close,
        libraries=assignment.libraries,
        starter=given_modules(assignment),
        student_id=settings.student_id or "",
    )
    if public_only or not settings.student_id:
        return key
    return replace(key, for_student=partial(values.for_student, assignment, key))


def _item(
    assignment: LoadedAssignment, item: Exercise | Question, public_only: bool, seed: str | None
) -> ExerciseKey:
    if isinstance(item, Question):
        return values.question(assignment.wanted[item.name], item, public_only)
    maker = Maker(assignment, item, public_only, seed)
    return maker.key() if maker.wanted.kind == "function" else values.value(maker)


@dataclass(frozen=True)
class Practice:
    public: Key
    # Each exercise's full points, those of its hidden checks included.
    worth: Mapping[str, float]
    notes: tuple[str, ...] = ()
    offers: Mapping[str, Offer] = field(default_factory=dict)

    @classmethod
    def of(cls, assignment: "AnyAssignment") -> "Practice":
        return cls(make_key(assignment, public_only=True), assignment.worth)

    def key(self, names: Collection[str] | None = None) -> Key:
        """For these exercises or for all, less those that have no public check."""
        names = self.worth if names is None else names
        kept = [one for one in self.public.exercises if one.name in names and one.checks]
        tested = (self.worth[name] - self._by_hand.get(name, 0) for name in names)
        left = total([*tested, *(-one.points for one in kept)])
        return replace(self.public, exercises=kept, hidden_points=left)

    @property
    def _by_hand(self) -> dict[str, float]:
        """In an imported notebook. No hidden check decides these points."""
        items = self.public.notebook.script.items if self.public.notebook else ()
        return {item.name: item.manual_points for item in items if item.manual_points}

    def remarks(self, names: Collection[str] | None = None) -> tuple[str, ...]:
        checked, notes = self.key().names, list(self.notes)
        by_hand = {one.name for one in self.public.exercises if one.wanted.kind == "answer"}
        for name in (name for name in names or self.worth if name not in checked):
            state = "is marked by hand" if name in by_hand else "has no public check here"
            points = self._by_hand.get(name)
            worth = f", for {plural(points, 'point')}" if points else ""
            notes.append(f"`{name}` {state}{worth}.")
        values = (one for one in self.key(names).exercises if one.wanted.kind != "answer")
        if formal := [f"`{one.name}`" for one in values if one.checks[0].form]:
            notes.append(
                f"Only the form of {', '.join(formal[:5])}{' and others' * (len(formal) > 5)} is "
                "checked here. You learn what is right after you hand in."
            )
        return tuple(notes)

"""What a student can check for themselves: an assignment's public key."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from grader.course.key import Key, total
from grader.course.keymaker import make_key
from grader.course.lesson import Lesson


@dataclass(frozen=True)
class Practice:
    public: Key
    # Each exercise's full points, those of its hidden checks included.
    worth: Mapping[str, float]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, lesson: Lesson) -> "Practice":
        worth = {exercise.name: exercise.points for exercise in lesson.exercises}
        return cls(make_key(lesson, public_only=True), worth)

    def key(self, names: Collection[str] | None = None) -> Key:
        """For these exercises or for all, less those that have no public check."""
        names = self.worth if names is None else names
        kept = [one for one in self.public.exercises if one.name in names and one.trials]
        left = total([*(self.worth[name] for name in names), *(-one.points for one in kept)])
        return replace(self.public, exercises=kept, hidden_points=left)

    def remarks(self, names: Collection[str] | None = None) -> tuple[str, ...]:
        checked = self.key().names
        unchecked = (name for name in names or self.worth if name not in checked)
        return (*self.notes, *(f"`{name}` has no public check here." for name in unchecked))

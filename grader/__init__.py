"""Auto-graded machine-learning assignments in NumPy. See docs/api.md."""

# Not from `typing`: until `InstalledOnly` is in force, a hand-in could stand in for any import.
TYPE_CHECKING = False

__version__ = "0.2.0"
__all__ = [
    "Assignment",
    "Case",
    "CourseError",
    "Exercise",
    "InputError",
    "Limits",
    "Question",
    "Score",
    "Scorecard",
    "beside",
    "check",
    "example",
    "grade",
    "grade_batch",
    "hint",
    "plots",
    "see_it_work",
]

if TYPE_CHECKING:
    from grader.api import grade, grade_batch
    from grader.course.authoring import Assignment, Case, Exercise, Question, Score
    from grader.errors import CourseError, InputError
    from grader.kit.notebook import check, example, hint, see_it_work
    from grader.limits import Limits
    from grader.scorecard import Scorecard
    from grader.testing.tools import beside, plots
else:
    # Imported on first use, so that `grader --help` and the child pay for none of them.
    _HOMES = {
        "api": ("grade", "grade_batch"),
        "course.authoring": ("Assignment", "Case", "Exercise", "Question", "Score"),
        "errors": ("CourseError", "InputError"),
        "limits": ("Limits",),
        "scorecard": ("Scorecard",),
        "testing.tools": ("beside", "plots"),
        "kit.notebook": ("check", "example", "hint", "see_it_work"),
    }

    def __getattr__(name):
        from grader.import_path import InstalledOnly

        for home, names in _HOMES.items():
            if name in names:
                with InstalledOnly():
                    return getattr(__import__(f"grader.{home}", fromlist=[name]), name)
        raise AttributeError(f"module 'grader' has no attribute {name!r}")

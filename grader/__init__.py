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
    "submit",
]

if TYPE_CHECKING:
    from grader.api import grade, grade_batch
    from grader.course.authoring import Assignment, Case, Exercise, Question, Score
    from grader.errors import CourseError, InputError
    from grader.kit.notebook import check, example, hint, see_it_work, submit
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
        "kit.notebook": ("check", "example", "hint", "see_it_work", "submit"),
    }

    def __getattr__(name):
        from grader.import_path import InstalledOnly

        for home, names in _HOMES.items():
            if name in names:
                try:
                    with InstalledOnly():
                        return getattr(__import__(f"grader.{home}", fromlist=[name]), name)
                except ModuleNotFoundError as error:
                    # A kit's folder can be imported before what it needs is installed.
                    if (error.name or "grader").startswith("grader"):
                        raise
                    advice = "In a notebook in the kit's folder, run `%pip install .` in a cell."
                    message = f"The checks need {error.name}, which is not installed. {advice}"
                    raise ModuleNotFoundError(message, name=error.name) from None
        raise AttributeError(f"module 'grader' has no attribute {name!r}")

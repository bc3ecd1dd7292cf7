"""From raw scorecards to the marks and feedback that a platform imports."""

from typing import TYPE_CHECKING

from grader.results.export.raw import grades_csv
from grader.results.export.staff_files import offer_blanks
from grader.results.store import Results

if TYPE_CHECKING:
    from grader.results.export.marks import Mark

__all__ = ["final_marks", "grades_csv", "offer_blanks"]


def final_marks(results: Results) -> dict[str, "Mark"]:
    """Each student's mark after the policy and the overrides, by id."""
    # Imported late, because a batch needs neither YAML nor dates.
    from grader.results.export import marks

    return marks.final_marks(results)

"""From raw scorecards to the marks and feedback that a platform imports."""

from grader.workflows.export.raw import grades_csv

__all__ = ["grades_csv"]

"""From the bytes that a student handed in to the text of their work.

This runs beside the solutions, so it never parses, compiles or imports a student's code.
"""

from grader.submission.bundle import Bundle, fetch, pack
from grader.submission.choose import Submission, find_work
from grader.submission.limits import Refused

__all__ = ["Bundle", "Refused", "Submission", "fetch", "find_work", "pack"]

"""From the bytes that a student handed in to the text of their work.

This runs beside the solutions, so it never parses, compiles or imports a learner's code.
"""

from grader.submissions.bundle import Bundle, pack
from grader.submissions.choosing import Submission, find_work
from grader.submissions.fetching import fetch
from grader.submissions.limits import Refused

__all__ = ["Bundle", "Refused", "Submission", "fetch", "find_work", "pack"]

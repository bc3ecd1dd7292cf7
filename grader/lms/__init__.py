"""The learning platforms: reading their downloads, and writing what they import."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.submission.handin import Download

GRADEBOOKS = ("canvas", "moodle", "blackboard", "brightspace")
PLATFORMS = (*GRADEBOOKS, "gradescope", "repositories", "plain")


def read_download(source: Path, roster: Path | None = None, assignment: str = "") -> "Download":
    from grader.lms.download import read_download

    return read_download(source, roster, assignment)

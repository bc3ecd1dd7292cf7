"""What several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from grader.course.course import Course

PATH = click.Path(path_type=Path)


def course() -> "Course":
    from grader.course.course import Course

    return Course.find(click.get_current_context().obj)

"""The `grader` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader import __version__
from grader.errors import GraderError
from grader.text import printable

if TYPE_CHECKING:
    from grader.course.course import Course

PATH = click.Path(path_type=Path)
_COMMANDS = {
    "grader.cli.student": (
        "check",
        "hint",
        "progress",
        "submit",
        "list",
        "start",
        "schema",
        "trust",
    ),
    "grader.cli.instructor": ("grade", "batch", "doctor"),
    "grader.cli.results": ("export", "report", "review", "similar"),
    "grader.cli.author": ("init", "new", "import", "build", "verify", "release"),
}
_HEADINGS = {
    "grader.cli.student": "For everyone",
    "grader.cli.author": "Before grading",
    "grader.cli.instructor": "Grading",
    "grader.cli.results": "After grading",
}
_MODULES = {name: module for module, names in _COMMANDS.items() for name in names}


class _Group(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return sorted(name for name, module in _MODULES.items() if find_spec(module))

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for module in filter(find_spec, _HEADINGS):
            commands = filter(None, (self.get_command(context, name) for name in _COMMANDS[module]))
            with formatter.section(_HEADINGS[module]):
                formatter.write_dl(
                    [(str(one.name), one.get_short_help_str(66)) for one in commands]
                )

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in _MODULES:
            from difflib import get_close_matches

            nearest = get_close_matches(name, self.list_commands(context), n=1)
            advice = f" Did you mean {nearest[0]!r}?" if nearest else ""
            context.fail(f"No such command {name!r}.{advice}")
        if not find_spec(_MODULES[name]):
            context.fail(f"`{name}` needs the full mlgrader package. This is a student's kit.")
        declared = vars(import_module(_MODULES[name])).values()
        return next(one for one in declared if isinstance(one, click.Command) and one.name == name)

    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except GraderError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            sys.exit(error.exit_code)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            sys.exit(130)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("GRADER_DEBUG"):
                raise
            click.echo(f"Error: the grader failed with {printable(repr(error))}.", err=True)
            click.echo("Run it again with GRADER_DEBUG=1 to see where.", err=True)
            sys.exit(3)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mlgrader")
@click.option(
    "--course",
    type=PATH,
    metavar="DIR",
    help="Use and trust this course. Default: the current folder's, or else the built-in one.",
)
@click.pass_context
def main(context: click.Context, course: Path | None) -> None:
    """An auto-grader for machine-learning assignments in Python.

    Students start with `grader check`, and instructors with `grader init DIR`.
    """
    context.obj = course
    # Collecting the libraries' objects on the way out would add a tenth to a small command.
    atexit.register(gc.freeze)
    # So would looking for garbage among them every few hundred objects, as they are imported.
    gc.set_threshold(200_000)
    # The arrays are small and the work is spread over processes, so BLAS threads only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if context.invoked_subcommand in ("check", "submit", "grade", "batch"):
        from grader.sandbox.launch import COURSE_MODULE, head_start

        head_start([COURSE_MODULE] if find_spec(_MODULES["grade"]) else ())
    # A narrow console encoding should cost a symbol, not the scorecard.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]


def course(needs_trust: bool = True) -> "Course":
    """Only the commands whose stated job is to run the course here, as pytest's is, need none."""
    from grader.course.course import Course

    return Course.find(click.get_current_context().obj, needs_trust)

"""The `grader` command. Each subcommand imports its workflow only when it runs."""

import os
import sys
from importlib import import_module
from pathlib import Path

import click

from grader import __version__
from grader.errors import GraderError
from grader.text import printable


class _Group(click.Group):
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
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The course to use. Default: the one you stand in, else the built-in one.",
)
@click.pass_context
def main(context: click.Context, course: Path | None) -> None:
    """Check, grade and prove machine-learning assignments."""
    context.obj = course
    # The arrays are small and the work is spread over processes, so BLAS threads only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if context.invoked_subcommand in ("check", "submit", "grade", "batch"):
        from grader.sandbox.launch import head_start

        head_start()
    # A narrow console encoding should cost a symbol, not the scorecard.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]


# A student's kit holds only some of these modules, and so has only their commands.
for _file in Path(__file__).parent.glob("[a-z]*.py"):
    for _command in vars(import_module(f"grader.cli.{_file.stem}")).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)

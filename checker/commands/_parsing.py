"""Parses the `pitfalls` command. Each subcommand is a module here, loaded only when it is used."""

import importlib
import os
import sys
from typing import Any, NoReturn

import click

from checker import errors

# jsonschema loads this if it can, for a format that no notebook uses, and that is most of nbformat's time to import.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

_COMMANDS = (
    "lab",
    "list",
    "run",
    "exec",
    "verify",
    "doctor",
    "build",
    "check",
    "course",
    "grade",
    "feedback",
    "report",
    "export",
    "gradescope",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"{__package__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        if own := os.environ.get("PITFALLS_LESSONS"):
            os.environ["PITFALLS_LESSONS"] = os.path.abspath(own)  # Notebooks and nbgrader work in other folders.
        try:
            return super().invoke(ctx)
        except errors.UsageError as error:
            raise click.UsageError(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            raise click.UsageError(errors.describe(error)) from None
        except ModuleNotFoundError as error:
            package, needs = (
                (error.name or "").partition(".")[0],
                importlib.import_module("importlib.metadata").requires,
            )
            if not any(
                need.startswith(package.replace("_", "-")) and "instructor" in need for need in needs("cuda-pitfalls")
            ):
                raise
            raise click.UsageError(
                f"This command needs {package}, which comes with the `instructor` extra. In a clone of the project, "
                'run `pip install ".[instructor]"`. Or add `[instructor]` to the name of its wheel.'
            ) from None


@click.group(cls=_Commands)
@click.version_option(package_name="cuda-pitfalls")
def group() -> None:
    """Learn CUDA memory from the mistakes that people really make."""


def fail(error: BaseException) -> NoReturn:
    """Ends as a subcommand that raised it would."""

    def raise_again() -> None:
        raise error

    _Commands(callback=raise_again, invoke_without_command=True).main([])

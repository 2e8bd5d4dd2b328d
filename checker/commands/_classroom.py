"""What the instructor's commands share."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import click

from checker.errors import UsageError

course_option = click.option(
    "--course",
    "folder",
    metavar="DIR",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that `pitfalls course` made. By default, the current one.",
)


def say(line: str) -> None:
    """Progress, which starts with a bracket, goes to standard error."""
    click.echo(line, err=line.startswith("["))


@contextlib.contextmanager
def tidy_when_ended() -> Iterator[None]:
    """Makes `kill` and a closed terminal unwind the command as Ctrl+C does, so that it removes its temporary files.

    Whatever the system refuses, as on a full disk, is told in one line.
    """
    is_allowed = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_allowed and hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]  # `nohup` ignores one.
    for number in numbers:
        signal.signal(number, lambda received, frame: sys.exit(128 + received))
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError):  # Click ends quietly.
            raise
        raise UsageError(f"{error.filename}: {error.strerror}." if error.filename else str(error)) from None
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)

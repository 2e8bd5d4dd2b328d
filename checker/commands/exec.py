"""`pitfalls exec`."""

import os
import shutil

import click

from checker.errors import UsageError
from checker.toolchain import processes, shells, toolkit


@click.command("exec", context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, metavar="[COMMAND [ARGUMENTS]...]")
def command(words: tuple[str, ...]) -> None:
    """Run COMMAND, or else a shell, with our stand-ins as nvcc, gcc, g++ and ar: `pitfalls exec make`.

    The programs that they build run on the emulator, and explain their mistakes. Nothing outside the command changes.
    """
    try:
        environment, arguments = toolkit.environment(os.environ), list(words)
        if not arguments:
            arguments, variables = shells.command(toolkit.install())
            environment |= variables
            click.echo("In this shell, nvcc and g++ build for the emulator. Type `exit` to leave it.", err=True)
    except OSError as error:
        advice = "Set PITFALLS_CACHE to a folder with room."
        raise UsageError(f"The stand-ins cannot be written to {error.filename}: {error.strerror}. {advice}") from None
    if not (program := shutil.which(arguments[0], path=environment["PATH"])):
        raise UsageError(_why_not_found(arguments[0]))
    try:
        processes.become(program, arguments, environment)
    except OSError as error:
        raise UsageError(f"{arguments[0]} cannot be run: {error.strerror}. Name a script's interpreter.") from None


def _why_not_found(name: str) -> str:
    if os.path.isfile(name):
        return f"{name} is not a command. Name the program that takes it, or for an executable here, write ./{name}."
    if " " in name:
        return f"There is no command `{name}`. Leave out the quotes, or use a shell: pitfalls exec sh -c '{name}'"
    return f"There is no command {name}. Is it installed?"

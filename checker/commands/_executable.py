"""Where an executable that our nvcc has built starts. It is `pitfalls run`, with every argument the program's own."""

import io
import os
import sys
from pathlib import Path

from checker import errors
from checker.commands import _running
from checker.toolchain import executables

_MISUSE = 2


def main() -> None:
    name, *arguments = sys.argv
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors="backslashreplace")
    try:
        executables.require_current_libraries(program := Path(name))
        _running.prepare_to_load(is_c=True)
        from checker.worker.programs import RunProgram

        job = RunProgram((program.resolve(),), (), tuple(arguments), detailed=False, name=name)
        is_quiet = not os.environ.pop(executables.VERBOSE, "")
        _running.execute(job, "emulator", is_quiet=is_quiet, caveat=executables.caveat(program))
    except (errors.UsageError, OSError) as error:
        print(f"{name}: {errors.describe(error) if isinstance(error, OSError) else error}", file=sys.stderr)
        sys.exit(_MISUSE)

"""The job of running a shell's command, such as an assignment's `make`, within a worker's limits and confinement."""

import os
import re
import subprocess
import sys
import sysconfig

from checker.frozen import frozen
from checker.worker.jobs import Job

# A `make` that started us says through these what it is doing, which is nothing to this one.
_OF_AN_OUTER_MAKE = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")


def base_environment() -> dict[str, str]:
    """`python` is then the one that we run on."""
    return {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])}


def _for_this_shell(command: str) -> str:
    """Windows's shell has `<`, `>`, `|` and `&&` too, but takes the slash in a program's path for an option."""
    if sys.platform != "win32":
        return command
    command = re.sub(r"(^|[|&])\s*[\w./-]+", lambda program: program[0].replace("/", "\\"), command)
    return command.replace("/dev/null", os.devnull)


@frozen
class RunShell(Job):
    """Its value is the exit status. Both of its outputs come as one, in order."""

    command: str
    variables: dict[str, str]  # added to the worker's own
    stdin: bytes = b""

    def perform(self) -> int:
        environment = {name: value for name, value in os.environ.items() if name not in _OF_AN_OUTER_MAKE}
        done = subprocess.run(
            _for_this_shell(self.command),
            shell=True,
            input=self.stdin,
            stderr=subprocess.STDOUT,
            env=environment | self.variables,
        )
        return done.returncode

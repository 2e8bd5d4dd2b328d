"""The job of running a shell's command, such as an assignment's `make`, within a worker's limits and confinement."""

import os
import subprocess
import sysconfig

from checker.frozen import frozen
from checker.worker.jobs import Job

# A `make` that started us says through these what it is doing, which is nothing to this one.
_OF_AN_OUTER_MAKE = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")


def base_environment() -> dict[str, str]:
    """`python` is then the one that we run on."""
    return {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])}


@frozen
class RunShell(Job):
    """Its value is the exit status. Both of its outputs come as one, in order."""

    command: str
    variables: dict[str, str]  # added to the worker's own
    stdin: bytes = b""

    def perform(self) -> int:
        environment = {name: value for name, value in os.environ.items() if name not in _OF_AN_OUTER_MAKE}
        done = subprocess.run(
            self.command, shell=True, input=self.stdin, stderr=subprocess.STDOUT, env=environment | self.variables
        )
        return done.returncode

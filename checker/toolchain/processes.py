"""Hands this process over to another program."""

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn


def become(program: str, arguments: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """`arguments` begin with the name that the program sees as its own."""
    sys.stdout.flush()
    if sys.platform == "win32":
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)  # The program hears it too, and decides.
        sys.exit(subprocess.run([program, *arguments[1:]], env=environment).returncode)
    else:
        # Python ignores these, and the program would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execve(program, list(arguments), environment)

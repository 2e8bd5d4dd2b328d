"""The stand-in for `compute-sanitizer`. Every check is always on, so it has little to do but run the program."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from checker.errors import Unsupported, UsageError
from checker.toolchain import executables, launchers, processes

_WITH_VALUE = (
    "tool leak-check error-exitcode log-file print-limit print-level show-backtrace racecheck-report padding demangle "
    "report-api-errors target-processes check-api-memory-access check-device-heap launch-timeout prefix language "
    "destroy-on-device-error num-cuda-barriers track-stream-ordered-races"
).split()
_SWITCHES = ("track-unused-memory", "force-blocking-launches", "quiet")


def run(words: Sequence[str]) -> int:
    if list(words) in (["--version"], ["-V"]):
        print("compute-sanitizer (cuda-pitfalls)")
        return 0
    options, command = _read(list(words))
    if not command:
        raise UsageError("Name the program to run, as in `compute-sanitizer ./lab`.")
    beside = launchers.program_name(Path(command[0]).absolute())
    if not (program := str(beside) if beside.is_file() else shutil.which(command[0])):
        raise UsageError(f"There is no program {command[0]}.")
    if not executables.is_executable(Path(program)):
        raise UsageError(
            f"{command[0]} was not built by pitfalls, so it cannot be checked. "
            "Build it under `pitfalls exec`. For a PyCUDA script, use `pitfalls run`."
        )
    environment = os.environ | {executables.VERBOSE: "1"}
    if not options.keys() & {"log-file", "error-exitcode"}:
        processes.become(program, command, environment)
    if not (on_error := options.get("error-exitcode", "1")).isdecimal():
        raise UsageError(f"--error-exitcode takes a number, not {on_error}.")
    with contextlib.ExitStack() as stack:
        log = None
        if "log-file" in options:
            from checker.toolchain import outputs

            file = Path(options["log-file"].replace("%p", str(os.getpid())))
            outputs.check(file, [Path(word) for word in command], is_text=True)
            log = stack.enter_context(file.open("wb"))
        status = subprocess.run([program, *command[1:]], env=environment, stderr=log).returncode
    return int(on_error) if status == 1 else status


def _read(words: list[str]) -> tuple[dict[str, str], list[str]]:
    options = {}
    while words and words[0].startswith("-"):
        word = words.pop(0)
        name, equals, value = word.lstrip("-").partition("=")
        if name not in (*_WITH_VALUE, *_SWITCHES):
            raise Unsupported(f"the option `{word}`")
        # Older versions give a switch a yes or a no.
        if words and not equals and (name in _WITH_VALUE or words[0] in ("yes", "no")):
            value = words.pop(0)
        options[name] = value
    return options, words

"""Files that the system can run, each of which calls a function of this install's."""

import contextlib
import os
import shlex
import sys
from pathlib import Path

from checker.worker.interpreter import IMPORT_CHECKER


def launcher(module: str, call: str = "main()", data: bytes = b"") -> bytes:
    """The function finds the launcher's own name and arguments in `sys.argv`. `data` goes into the file unread."""
    statements = f"{IMPORT_CHECKER}import {module}; {module}.{call}"
    if sys.platform == "win32":
        return _for_windows(statements, data)
    # A `#!` line cannot name a Python whose path is long or has spaces.
    command = shlex.join([sys.executable, "-P", "-c", f"import sys; del sys.argv[0]; {statements}"])
    return os.fsencode(f'#!/bin/sh\nexec {command} "$0" "$@"\n') + data


def _for_windows(statements: str, data: bytes) -> bytes:
    """As pip makes a command: a program that runs the zip at its end, with the Python that is named before it."""
    import importlib.resources
    import io
    import zipfile

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr(zipfile.ZipInfo("__main__.py"), statements)
    program = importlib.resources.files("distlib").joinpath("t64.exe").read_bytes()
    return program + data + f'\n#!"{sys.executable}"\n'.encode() + archive.getvalue()


def program_name(path: Path) -> Path:
    return path.with_name(f"{path.name}.exe") if sys.platform == "win32" and path.suffix != ".exe" else path


def write(path: Path, content: bytes, is_program: bool = False) -> None:
    """All or nothing, since make would take half a file for a finished one."""
    if path.is_char_device() or path.is_fifo():
        path.write_bytes(content)
        return
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    # The mode is given at once, because a confined build cannot change it.
    mode = 0o777 if is_program else 0o666
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()

"""Writes files so that a run which is killed leaves each one either old or new."""

import os
from pathlib import Path

from checker.errors import UsageError


def write(file: Path, data: str | bytes) -> None:
    partial = file.with_name(f".{file.name}.partial")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data.encode(errors="replace") if isinstance(data, str) else data)
        if file.exists() and not os.access(file, os.W_OK):
            file.chmod(0o644)  # nbgrader leaves its output read-only, and Windows will not replace that.
        os.replace(partial, file)
    except OSError as error:
        raise UsageError(f"{file} could not be written: {error.strerror}. Is it open in another program?") from None

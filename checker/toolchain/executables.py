"""A linked program as a file that runs by itself, and whether it still fits the files that it was made from."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from checker.errors import UsageError
from checker.toolchain import launchers

if TYPE_CHECKING:
    from checker.emulator.cuda_c.objects import Executable

# Set for a program that is to give its summary even when it has no finding.
VERBOSE = "PITFALLS_SUMMARY"
_MADE_FROM = rb"(?m)^# pitfalls made this from (\{.*)$"
# CMake learns about a compiler by searching what it has built for these.
_FOR_CMAKE = rb"INFO:\w+\[[ -\\^-~]*\]"


def write(path: Path, executable: "Executable", shared_libraries: Sequence[Path]) -> None:
    import json

    from checker.emulator.cuda_c import objects

    read = [origin.dependencies.digests for origin in executable.origins if origin.dependencies]
    made_from = {
        "sources": {file: digest.hex() for digests in read for file, digest in digests.items() if digest},
        "libraries": {str(library.absolute()): _digest(library) for library in shared_libraries},
    }
    notes = [b"pitfalls made this from " + json.dumps(made_from).encode(), *re.findall(_FOR_CMAKE, executable.library)]
    data = b"".join(b"\n# " + note for note in notes) + b"\n" + objects.to_bytes(executable)
    launchers.write(path, launchers.launcher("checker.commands._executable", data=data), is_program=True)


def is_executable(file: Path) -> bool:
    return bool(re.search(_MADE_FROM, file.read_bytes()))


def require_current_libraries(program: Path) -> None:
    """A shared library's code is copied in at the link, where a real one would be loaded at each run."""
    for library in _changed(program, "libraries"):
        raise UsageError(f"{library} has changed since {program} was linked. Delete {program}, and build it again.")


def caveat(program: Path) -> str:
    """For its findings, which quote the sources as they are now."""
    names = ", ".join(file.name for file in _changed(program, "sources"))
    return names and f"Since {program} was built, {names} changed. These findings are about the old code: build again."


def _changed(program: Path, kind: str) -> list[Path]:
    import json  # A run from sources does without it.

    found = re.search(_MADE_FROM, program.read_bytes())
    digests = json.loads(found[1])[kind] if found else {}
    return [file for name, digest in digests.items() if (file := Path(name)).is_file() and _digest(file) != digest]


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()

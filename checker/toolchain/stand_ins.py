"""Where each stand-in starts, and how it ends."""

import io
import sys
from pathlib import Path

from checker.errors import Unsupported, UsageError
from checker.toolchain.statuses import FAILED, INTERRUPTED, UNSUPPORTED


def main(name: str, root: str) -> None:
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors="backslashreplace")
    try:
        status = _run(name.removeprefix("llvm-"), Path(root), sys.argv[1:])
    except UsageError as error:
        status = _stop(FAILED, f"{name}: error: {error}")
    except Unsupported as error:
        status = _stop(UNSUPPORTED, f"{name}: unsupported: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        status = _stop(FAILED, f"{name}: error: {place}{error.strerror}")
    except KeyboardInterrupt:
        status = INTERRUPTED
    sys.exit(status)


def _stop(status: int, message: str) -> int:
    print(message, file=sys.stderr)
    return status


def _run(name: str, root: Path, words: list[str]) -> int:
    if name in ("ranlib", "strip"):
        return 0  # Our libraries need no index, and our programs need their lines.
    if name == "ar":
        from checker.toolchain import archiver

        return archiver.run(words)
    if name == "make":
        from checker.toolchain import make

        return make.run(root, words)
    if name in ("compute-sanitizer", "cuda-memcheck"):
        from checker.toolchain import sanitizer

        return sanitizer.run(words)
    from checker.toolchain import compilers

    return compilers.run(name, root, words)

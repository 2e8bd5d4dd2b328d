"""Errors that are ours, as opposed to PyCUDA's."""

import errno
import sys

_SHORTAGES = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.ENFILE, errno.EIO)


class UsageError(Exception):
    """A command or function was given something that it cannot use. The message names the cause."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through our code.
        return [str(self)]


class Interrupted(KeyboardInterrupt):
    """The student stopped something that we were running for them."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Unsupported(Exception):
    """The program needs something that the emulator lacks, or more than a limit allows."""


class CppLibraryMissing(Exception):
    """Its one-time build has not been done. That is left to a caller that has no time limit."""


class OutOfAddressSpace(UsageError):
    """The system refused us addresses. That says nothing about the program that was being run."""

    def __str__(self) -> str:
        if found := address_limit():
            option, size = found
            return (
                f"The emulator cannot run under `ulimit {option} {size >> 10}`: it reserves far more "
                f"addresses than it uses memory. Run it where `ulimit {option}` is unlimited."
            )
        return "The emulator cannot run here: the system refuses to reserve more memory or addresses for it."


def address_limit() -> tuple[str, int] | None:
    """The option of `ulimit` that limits this process's addresses, and its bytes."""
    if sys.platform != "win32":
        import resource

        for kind, option in ((resource.RLIMIT_AS, "-v"), (resource.RLIMIT_DATA, "-d")):
            if (size := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                return option, size
    return None


def machine_failure(error: BaseException) -> str:
    """A sentence if the machine ran short of something, which is no fault of the code that met it. Otherwise ""."""
    if isinstance(error, OutOfAddressSpace) or (isinstance(error, MemoryError) and address_limit()):
        return str(OutOfAddressSpace())
    if isinstance(error, OSError) and error.errno in _SHORTAGES:
        return describe(error)
    return ""


def describe(error: OSError) -> str:
    if isinstance(error, FileNotFoundError) and not error.filename:  # `tempfile` tried each folder, and kept no cause.
        return f"{error.strerror}: each is full or read-only. Set TMPDIR to a folder with room."
    return f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror or error}."

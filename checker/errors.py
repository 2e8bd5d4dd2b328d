"""Errors that are ours, as opposed to PyCUDA's."""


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

"""Tells whoever is waiting how a long run is going."""

import sys
from collections.abc import Callable

from checker.emulator.events import LaunchProgress

_SECONDS_BETWEEN_LINES = 10
_ABOUT_CLOCKS = (
    "This program's clocks show an H100's time, which passes far more slowly than the emulator's. If it loops until a "
    "time has passed, that may take hours: give the loop a fixed count."
)


def announce(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"


class Progress:
    """On a terminal it rewrites one line. Anywhere else it adds one now and then."""

    def __init__(self, announce: Callable[[str], None], is_on_terminal: bool) -> None:
        self._announce, self._is_on_terminal = announce, is_on_terminal
        self._width, self._next_line = 0, 0.0
        self._has_explained_clock = False

    def show(self, progress: LaunchProgress) -> None:
        if progress.watches_clock and not self._has_explained_clock:
            self._has_explained_clock = True
            self.clear()
            self._announce(_ABOUT_CLOCKS)
        launch = f", launch {progress.launches:,}" if progress.launches > 1 else ""
        text = f"Running {progress.kernel}{launch}: {_duration(progress.seconds)} so far"
        if progress.seconds_left is not None:
            text += f", about {_duration(progress.seconds_left)} to go"
        if progress.loop:
            text += f" in the loop on line {progress.loop.line}"
        if self._is_on_terminal:
            print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(text)
        elif not 0 < self._next_line - progress.seconds < _SECONDS_BETWEEN_LINES:
            self._announce(text + ".")
            self._next_line = progress.seconds + _SECONDS_BETWEEN_LINES - 0.01

    def clear(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)
            self._width = 0

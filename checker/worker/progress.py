"""Tells whoever is waiting how a long run is going."""

import sys
from collections.abc import Callable

from checker.emulator.events import LaunchProgress

_SECONDS_BETWEEN_LINES = 10


def announce(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"


class Progress:
    """On a terminal it rewrites one line. Anywhere else it adds one now and then."""

    def __init__(self, announce: Callable[[str], None], is_on_terminal: bool) -> None:
        self._announce, self._is_on_terminal = announce, is_on_terminal
        self._width, self._next_line = 0, 0.0

    def show(self, news: LaunchProgress) -> None:
        launch = f", launch {news.launches:,}" if news.launches > 1 else ""
        text = f"Running {news.kernel}{launch}: {_duration(news.seconds)} so far"
        if news.seconds_left is not None:
            text += f", about {_duration(news.seconds_left)} to go"
        if news.loop:
            text += f" in the loop on line {news.loop.line}"
        if self._is_on_terminal:
            print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(text)
        elif not 0 < self._next_line - news.seconds < _SECONDS_BETWEEN_LINES:
            self._announce(text + ".")
            self._next_line = news.seconds + _SECONDS_BETWEEN_LINES - 0.01

    def clear(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)
            self._width = 0

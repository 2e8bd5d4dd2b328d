"""The state that one notebook keeps: its back end and its warm workers."""

import os
import sys
from functools import cache
from typing import Any

from checker import backend
from checker.judging.judge import Judge
from checker.views.blocks import Panel


class Session:
    def __init__(self) -> None:
        self.backend = backend.activate()
        self.judge = Judge(self.backend)
        self.offers_solutions = True
        self.is_hooked = False
        # What a name still holds because the cell that should have replaced it raised first.
        self.stale: dict[str, object] = {}


@cache
def session() -> Session:
    return Session()


def shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def is_being_graded() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def show(panel: Panel) -> None:
    if shell():
        sys.modules["IPython.display"].display(panel)
    else:
        print(panel)

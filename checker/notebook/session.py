"""The state that one notebook keeps: its back end and its warm workers."""

import os
import sys
from functools import cache

from checker import backend
from checker.course import progress
from checker.course.catalogue import METADATA_KEY
from checker.judging.judge import Judge
from checker.source.texts import shell
from checker.views.blocks import Aside, Panel


class Session:
    def __init__(self) -> None:
        self.backend = backend.activate()
        self.judge = Judge(self.backend)
        self.judge.illustrates = not is_being_graded()
        self.judge.worker.announce = print  # not to stderr, for which nbgrader gives a cell no points
        self.offers_solutions = True
        self.is_hooked = False
        self.last_checked: str | None = None
        self.hunt: str | None = None


@cache
def session() -> Session:
    return Session()


def has_session() -> bool:
    return session.cache_info().currsize > 0


def is_being_graded() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def show(panel: Panel, **notes: object) -> None:
    """`notes` are for our extension of JupyterLab."""
    if shell():
        sys.modules["IPython.display"].display(panel, metadata={METADATA_KEY: notes} if notes else None)
    else:
        print(panel)


def save(exercise_id: str, **changes: object) -> None:
    try:
        if not is_being_graded():
            progress.update(exercise_id, **changes)
    except OSError as error:
        show(Panel("", "plain", [Aside(f"Progress was not saved: {error}. Set PITFALLS_HOME to a writable folder.")]))

"""Says which cell to run when a name is missing, as all are after a restart.

It is an IPython extension, so that `pitfalls lab` can load it before any cell has run. It imports little until then.
"""

import os
import re
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import checker
from checker.errors import UsageError
from checker.notebook.history import history
from checker.source.cell_analysis import analyse

if TYPE_CHECKING:
    from checker.course.catalogue import Lesson

_LATE_MAGIC = re.compile(r"\n[ \t]*(%%(?:observe|cuda))\b")
_RUN_ABOVE = (
    "A restart forgets every name. To run all the cells above this one, choose Run > Run All Above Selected Cell "
    "(on Colab: Runtime > Run before)."
)


def load_ipython_extension(shell: Any) -> None:
    history.watch(shell)
    shell.events.register("post_run_cell", lambda result: _remind(shell, result))


def _remind(shell: Any, result: Any) -> None:
    error = result and (result.error_before_exec or result.error_in_exec)
    missing = getattr(error, "name", None) if isinstance(error, NameError | ModuleNotFoundError) else None
    is_unknown_magic = re.search("`%%(observe|cuda)` not found", str(error))
    is_misread = is_unknown_magic or isinstance(error, SyntaxError)
    late_magic = _LATE_MAGIC.search(result.info.raw_cell.lstrip()) if is_misread else None
    if not (missing or is_unknown_magic or late_magic):
        return
    from checker.notebook.session import show
    from checker.views.blocks import Panel

    is_set_up = "observe" in shell.magics_manager.magics["cell"]
    if late_magic:
        why = "Anything above it, even a comment, makes the notebook read the whole cell as plain Python."
        show(Panel(f"Move `{late_magic[1]}` to the first line of this cell", "caution", [why]))
    elif not is_set_up and missing in (None, "pycuda", *checker.__all__):
        show(Panel("Run this notebook's first code cell, the folded one below its title", "caution", [_RUN_ABOVE]))
    elif isinstance(error, NameError) and missing and (advice := where_to_get(missing, current_lesson())):
        first = [] if is_set_up else ["Before that, run this notebook's first code cell, which sets up the course."]
        show(Panel("", "caution", [advice, *first]))


def where_to_get(name: str, lesson: "Lesson | None") -> str:
    """Advice for a name that is not defined, or nothing if no cell is known to define it."""
    if obstacle := history.names().obstacles.get(name):
        return obstacle
    for entry in lesson.entries if lesson else ():
        cells = {f"the cell that begins `{text.partition(chr(10))[0]}`": text for text in entry.preamble}
        cells[f'the answer cell above `check("{entry.exercise.id}", {entry.exercise.name})`'] = entry.starter
        for cell, text in cells.items():
            is_answer = text is entry.starter and name == entry.exercise.name
            if is_answer or (analyse(text).is_python and name in analyse(text).defines):
                return f"`{name}` comes from {cell}. Run that cell first. {_RUN_ABOVE}"
    return ""


def current_lesson() -> "Lesson | None":
    """The lesson that this notebook is a copy of, by its file's name and by the cells that have run."""
    from checker.course import catalogue

    notebook, cells = PurePath(os.environ.get("JPY_SESSION_NAME", "")).name, history.texts()

    def evidence(lesson: "Lesson") -> tuple[int, ...]:
        return (
            any(name in cell for cell in cells[-1:] for name in lesson.exercise_ids),
            notebook.startswith(lesson.name),
            sum(any(mark in cell for cell in cells) for mark in (*lesson.exercise_ids, *lesson.openings)),
        )

    try:
        lessons = sorted(catalogue.lessons(), key=evidence)
    except UsageError:  # The next check reports it.
        return None
    return lessons[-1] if len(lessons) == 1 or evidence(lessons[-1]) > evidence(lessons[-2]) else None

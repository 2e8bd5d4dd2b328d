"""Explains the mistakes that ordinary cells make, and keeps our own frames out of their tracebacks."""

import re
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Any

from checker import limits
from checker.diagnosis.diagnose import diagnose
from checker.diagnosis.state import RunState
from checker.emulator import device
from checker.emulator.events import Event, Launched, NotChecked
from checker.emulator.pycuda import _clocks, _empty_arrays, _uncaught
from checker.notebook import reminders
from checker.notebook.checking import CheckFailed
from checker.notebook.observe import taught
from checker.notebook.session import is_being_graded, show
from checker.source.texts import shell
from checker.views import panels, text
from checker.views.blocks import Aside, Panel
from checker.worker.run import Run

_PACKAGE = Path(__file__).parents[1]
_STICKY_ERRORS = ("illegal memory access", "misaligned address", "device-side assert", "unspecified launch failure")
_RESTART = (
    "A kernel faulted in this notebook's own process. As on any GPU, every CUDA call here will now fail the same "
    "way. Restart the kernel (Kernel > Restart Kernel), and put `%%observe` at the top of cells that may fault."
)
# These keep the real clock: they repeat a statement for a fifth of a second, which by an H100's could take hours here.
_REAL_TIMERS = re.compile(r"%time\b|\btimeit\b")
_NOT_A_GPUS_TIME = (
    "`%time` and `timeit` time the emulator on this CPU, which says nothing about a GPU. For an estimate, use events, "
    "`time.perf_counter` or `%%observe profile`."
)
# A failed check's error stays in the saved notebook, for nbgrader to score. On the page it would repeat the verdict.
_HIDE_NEXT_ERROR = (
    "<style>.jp-OutputArea-child:has(.pitfalls-said), .jp-OutputArea-child:has(.pitfalls-said) + .jp-OutputArea-child"
    ' {display: none}</style><span class="pitfalls-said"></span>'
)


def install(shell: Any, is_emulated: bool) -> None:
    shell.set_custom_exc((Exception, KeyboardInterrupt), _show_without_our_frames)
    shell.extension_manager.load_extension(reminders.__name__)
    shell.events.register("post_run_cell", _advise_restart)
    shell.events.register("post_run_cell", _go_on_after_a_check)
    if is_emulated:
        shell.events.register("post_run_cell", _CellWatcher().report)


class _CellWatcher:
    def __init__(self) -> None:
        self._events: list[Event] = []
        self._state = RunState()
        device.current().listener = self._events.append
        _clocks.watch()
        _empty_arrays.watch()

    def report(self, result: Any) -> None:
        if result and result.error_in_exec:
            _uncaught.record(result.error_in_exec)
        _empty_arrays.record_remarks()
        # A later cell may still free or fetch what this one left, so the program is never complete.
        found = diagnose(list(self._events), is_complete=False, state=self._state)
        gaps = [event for event in self._events if isinstance(event, NotChecked)]
        notes = [Aside(note) for note in self._about_times(result.info.raw_cell if result and result.info else "")]
        self._events.clear()
        gpu = device.current()
        gpu.events_left = limits.TRACE.value
        gpu.forget_clock_readings()
        if found or gaps or notes:
            show(Panel("", "plain", [*panels.findings(taught(found)), *panels.not_checked(gaps), *notes]))

    def _about_times(self, cell: str) -> Iterator[str]:
        run = Run("emulator", events=self._events)
        if run.has_read_a_time:
            yield text.ESTIMATES
        if run.of(Launched) and _REAL_TIMERS.search(cell):
            yield _NOT_A_GPUS_TIME


def _advise_restart(result: Any) -> None:
    error = result and result.error_in_exec
    if type(error).__module__.startswith("pycuda") and any(words in str(error) for words in _STICKY_ERRORS):
        show(Panel("This notebook's CUDA context is lost", "caution", [_RESTART]))


def _is_live() -> bool:
    """Whether a person is at the page. Programs that run notebooks, such as nbgrader, offer no keyboard."""
    request = shell().get_parent() if hasattr(shell(), "get_parent") else None
    return bool(request and request["content"].get("allow_stdin")) and not is_being_graded()


def _go_on_after_a_check(result: Any) -> None:
    """Run All stops at a cell that reports an error, and an unsolved exercise is no reason to stop."""
    if result and isinstance(result.error_in_exec, CheckFailed) and _is_live():
        result.error_in_exec = None


def _show_without_our_frames(
    shell: Any, kind: type, error: BaseException, traceback: TracebackType, tb_offset: int | None = None
) -> None:
    last = traceback
    while last.tb_next and not Path(last.tb_next.tb_frame.f_code.co_filename).is_relative_to(_PACKAGE):
        last = last.tb_next
    if last.tb_next:
        last.tb_next, error.__suppress_context__ = None, True
    if isinstance(error, CheckFailed) and _is_live():
        shell.display_pub.publish({"text/html": _HIDE_NEXT_ERROR, "text/plain": ""})
    shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)

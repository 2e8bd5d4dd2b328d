"""Explains the mistakes that ordinary cells make, and keeps our own frames out of their tracebacks."""

import re
from pathlib import Path
from types import TracebackType
from typing import Any

from checker import limits
from checker.diagnosis.diagnose import diagnose
from checker.diagnosis.ledger import Ledger
from checker.emulator import device
from checker.emulator.events import Event
from checker.notebook.session import session, show
from checker.views import panels
from checker.views.blocks import Panel

_PACKAGE = Path(__file__).parents[1]
_STICKY_ERRORS = ("illegal memory access", "misaligned address", "device-side assert", "unspecified launch failure")
_RESTART = (
    "A kernel faulted in this notebook's own process. As on any GPU, every CUDA call here will now fail the same "
    "way. Restart the kernel (Kernel > Restart Kernel), and put `%%observe` at the top of cells that may fault."
)


def install(shell: Any, is_emulated: bool) -> None:
    shell.set_custom_exc((Exception,), _show_without_our_frames)
    shell.events.register("post_run_cell", _advise_restart)
    definitions = _DefinitionWatcher(shell.user_ns)
    shell.events.register("pre_run_cell", definitions.before)
    shell.events.register("post_run_cell", definitions.after)
    if is_emulated:
        shell.events.register("post_run_cell", _CellWatcher().report)


class _DefinitionWatcher:
    """Notices when an answer's cell fails, so that a check does not judge the version before it."""

    def __init__(self, names: dict[str, object]) -> None:
        self._names = names
        self._earlier: dict[str, object] = {}

    def before(self, cell: Any) -> None:
        # By pattern, because the cell may be failing for its syntax.
        defined = re.findall(r"^(?:def +(\w+)|(\w+) *=)", cell.raw_cell, re.MULTILINE)
        self._earlier = {name: self._names[name] for name in map("".join, defined) if name in self._names}

    def after(self, result: Any) -> None:
        for name, value in self._earlier.items():
            session().stale.pop(name, None)
            if result and not result.success and self._names.get(name) is value and callable(value):
                session().stale[name] = value
        self._earlier = {}


class _CellWatcher:
    def __init__(self) -> None:
        self._events: list[Event] = []
        self._ledger = Ledger()
        device.current().listener = self._events.append

    def report(self, result: Any) -> None:
        # A later cell may still free or fetch what this one left, so the program is never complete.
        found = diagnose(list(self._events), is_complete=False, ledger=self._ledger)
        self._events.clear()
        device.current().events_left = limits.TRACE.value
        if found:
            show(Panel("", "plain", panels.findings(found)))


def _advise_restart(result: Any) -> None:
    error = result and result.error_in_exec
    if type(error).__module__.startswith("pycuda") and any(text in str(error) for text in _STICKY_ERRORS):
        show(Panel("This notebook's CUDA context is lost", "caution", [_RESTART]))


def _show_without_our_frames(
    shell: Any, kind: type, error: Exception, traceback: TracebackType, tb_offset: int | None = None
) -> None:
    last = traceback
    while last.tb_next and not Path(last.tb_next.tb_frame.f_code.co_filename).is_relative_to(_PACKAGE):
        last = last.tb_next
    if last.tb_next:
        last.tb_next, error.__suppress_context__ = None, True
    shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)

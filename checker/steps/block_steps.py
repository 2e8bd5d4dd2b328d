"""Turns one block's records into steps. A step is as much of one line as a thread runs before another has its turn."""

from collections import defaultdict

from checker.emulator.compiler.trace_points import TraceOp
from checker.emulator.recording.records import FATAL, NO_EFFECT, STRAY, UNSET
from checker.emulator.runtime.abi import Problem, Space
from checker.source.texts import Location
from checker.steps import values
from checker.steps.recording import Launch, Recording, TraceRecord, Variables
from checker.steps.timeline import THREADS, Moment, Refill, Step, Use, cells_of, variables_of

_VERBS = {TraceOp.READ: "read", TraceOp.WRITE: "wrote", TraceOp.ATOMIC: "updated"}
_STATES = {TraceOp.BARRIER: "waiting", TraceOp.WARP_CALL: "warp", TraceOp.RETURN: "returned"}


class BlockSteps:
    def __init__(self, recording: Recording, launch: Launch, block: int, scene: int, most_records: int | None) -> None:
        self._recording, self._launch, self._scene = recording, launch, scene
        self._variables: dict[int, Variables] = defaultdict(lambda: Variables(recording, launch))
        self._lines: dict[int, Location | None] = {}
        self._states: dict[int, str] = {}
        self._seen: set[tuple[int, int]] = set()
        self._is_racy = any(fault.problem == Problem.RACE for fault in launch.event.faults)
        # Since the last barrier: when each thread read each cell, and when and by whom each was last written.
        self._reads: dict[tuple[int, int, int], int] = {}
        self._writes: dict[tuple[int, int], tuple[int, int, str]] = {}
        self.lost: Moment | None = None  # the first update that was
        name = launch.who(block, 0).partition(", thread")[0]
        self.steps = [Step(launch.event.defined_at, f"{name.capitalize()} begins.", scene, kind="block")]
        self.steps[0].refill(THREADS, Refill())
        for buffer in launch.trace.buffers.values():
            if buffer.space == Space.SHARED:
                self.steps[0].refill(cells_of(buffer.number), Refill(values.UNSET))
        records = launch.records(block, most_records)
        for record in records:
            self._follow(record)
        if launch.is_cut(block) or len(records) == most_records:
            self.steps.append(
                Step(None, "The block goes on, but the rest of it was too long to record.", scene, kind="gap")
            )

    def _follow(self, record: TraceRecord) -> None:
        op, thread = record.point.op, record.thread
        if op == TraceOp.BEFORE:
            self._see(record)
            return
        if self._states.get(thread) == "waiting":
            self._open_barrier(self._lines[thread])
        step, variables = self._step_for(record), self._variables[thread]
        if thread not in self._states:
            step.refill(variables_of(thread), Refill())
        visible = variables.visible
        for number, text in variables.follow(record).items():
            step.change(variables_of(thread), number, text)
        if variables.visible is not visible:
            step.change(variables_of(thread), "visible", variables.visible)
        if op in _VERBS:
            self._access(step, record)
        state = "faulted" if record.flags & FATAL else _STATES.get(op, "running")
        if state != self._states.get(thread):
            self._states[thread] = state
            step.change(THREADS, thread, state)

    def _step_for(self, record: TraceRecord) -> Step:
        thread, op, last = record.thread, record.point.op, self.steps[-1]
        is_line = op in (TraceOp.LINE, TraceOp.ITERATION)
        is_new = is_line and (op == TraceOp.ITERATION or record.where != self._lines.get(thread))
        if last.thread == thread and thread not in self._lines:
            # Until its first line, a thread has only been taking its arguments.
            last.where = record.where if is_line else last.where
        elif last.thread != thread or is_new:
            where = record.where if is_new else self._lines.get(thread, self._launch.event.defined_at)
            self.steps.append(
                Step(where, "", self._scene, thread, "rest" if thread in self._lines and not is_new else "")
            )
        if is_line:
            self._lines[thread] = record.where
        return self.steps[-1]

    def _open_barrier(self, where: Location | None) -> None:
        waiting = [thread for thread, state in self._states.items() if state == "waiting"]
        size = self._launch.event.block_size
        who = f"All {size} threads are" if len(waiting) == size > 1 else f"{len(waiting)} of {size} threads are"
        self.steps.append(Step(where, f"{who} at a barrier, and now it lets them go on.", self._scene, kind="barrier"))
        self.steps[-1].changes[THREADS] = dict.fromkeys(waiting, "running")
        self._states |= dict.fromkeys(waiting, "running")
        self._reads, self._writes = {}, {}

    def _cells(self, record: TraceRecord) -> list[tuple[int, str]]:
        layout, cells = self._recording.layouts[record.buffer], []
        for cell, member in layout.cells(record.offset, len(record.raw)):
            start = member.offset - record.offset
            raw = record.raw[start : start + member.size] if start >= 0 else b""
            if record.flags & NO_EFFECT or len(raw) < member.size:
                cells.append((cell, values.UNKNOWN))
            else:
                is_unset = record.flags & UNSET and not record.flags & STRAY
                cells.append((cell, values.UNSET if is_unset else self._recording.text(raw, member.form)))
        return cells

    def _see(self, record: TraceRecord) -> None:
        """The first look at a cell shows what it held when the block began."""
        if (
            record.buffer > 0
            and not record.flags & STRAY
            and self._launch.trace.buffers[record.buffer].space != Space.SHARED
        ):
            for cell, text in self._cells(record):
                if (record.buffer, cell) not in self._seen and text != values.UNKNOWN:
                    self.steps[0].change(cells_of(record.buffer), cell, text)
                self._seen.add((record.buffer, cell))

    def _access(self, step: Step, record: TraceRecord) -> None:
        verb, is_stray = _VERBS[record.point.op], bool(record.flags & STRAY)
        if record.buffer <= 0:
            # What goes well in a thread's own arrays is seen among its variables.
            if is_stray:
                step.uses.append(Use(verb, 0, 0, self._recording.accessed(self._launch, record)[0], is_stray))
            return
        self._see(record)
        for cell, text in self._cells(record):
            step.uses.append(Use(verb, record.buffer, cell, text, is_stray))
            if verb != "read" and not is_stray:
                step.change(cells_of(record.buffer), cell, text)
            if self._is_racy:
                self._watch_for_lost_update(step, record, cell, text)

    def _watch_for_lost_update(self, step: Step, record: TraceRecord, cell: int, text: str) -> None:
        now, place = len(self.steps), (record.buffer, cell)
        if record.point.op == TraceOp.READ:
            self._reads[*place, record.thread] = now
            return
        read, earlier = self._reads.pop((*place, record.thread), now), self._writes.get(place)
        if record.point.op == TraceOp.WRITE and earlier and read < earlier[0] and earlier[1] != record.thread:
            other = self._launch.who(0, earlier[1]).rpartition(", ")[2]
            self.lost = self.lost or Moment("a lost update", step, place)
            step.remarks.append(
                f"A lost update: it read this cell before {other} wrote {earlier[2]} there, and now it overwrites that."
            )
        self._writes[place] = now, record.thread, text

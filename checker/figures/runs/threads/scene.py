"""Works out which thread used which element of an array, from a whole record or from a sample."""

from dataclasses import dataclass, field

import numpy as np

from checker.diagnosis import evidence
from checker.emulator.datatypes import DataType
from checker.emulator.events import Array, Buffer, Fault, Launched
from checker.emulator.runtime.abi import Problem
from checker.figures import looks, words
from checker.figures.looks import Look
from checker.figures.runs import facts


@dataclass
class Scene:
    """One launch's use of one array, counted in elements."""

    launch: Launched
    view: facts.View
    length: int
    verb: str
    fault: Fault | None
    bad: range = range(0)  # from the fault's first element to its last
    reach: range = range(0)  # from the first element used to the last, inside the array
    touched: Array | None = None  # sorted; only when every access was recorded
    owners: dict[int, int] = field(default_factory=dict)  # a thread that used each element
    is_shared: bool = False  # some element was used by several threads
    strays: list[range] = field(default_factory=list)  # every overrun of this array, the fault's or not
    shift: int | None = None  # element minus thread, if one such rule fits

    def is_touched(self, element: int) -> bool:
        return element in (self.reach if self.touched is None else self.owners)

    def owner(self, element: int) -> int | None:
        if self.touched is None and self.shift is not None and (element in self.reach or element in self.bad):
            return element - self.shift if 0 <= element - self.shift < self.launch.thread_count else None
        return self.owners.get(element)

    def look(self, element: int) -> Look | None:
        if element in self.bad and (self.touched is None or element in self.owners):
            return looks.WRONG
        if not 0 <= element < self.length:
            return looks.WRONG if element in self.owners else None
        return looks.USED if self.is_touched(element) else looks.PLAIN

    @property
    def ends(self) -> list[int]:
        return [end for stray in (self.bad, *self.strays) for end in (stray.start, stray.stop)]

    @property
    def untouched(self) -> int:
        return self.length - (self.reach.stop if self.touched is None else len(self.touched))

    @property
    def edge(self) -> int:
        """Where things start to go wrong, or else where the array ends."""
        if self.bad:
            return self.bad[-1] + 1 if self.bad[0] < 0 else self.bad[0]
        if self.touched is None:
            return self.reach.stop
        gaps = np.flatnonzero(self.touched != np.arange(len(self.touched)))
        return int(gaps[0]) if gaps.size else len(self.touched)


def scene_of(launch: Launched, buffer: Buffer | None, fault: Fault | None) -> Scene | None:
    if buffer:
        view, size = facts.view(launch, buffer), buffer.size
    elif fault and fault.variable and (declared := fault.variable.element) and declared.size:
        view, size = facts.View(words.quoted(fault.variable.name), declared.element or declared), fault.variable.size
    else:
        return None
    if view.element == evidence.BYTE and fault and fault.operation.size > 1:
        # Dynamic shared memory has no declared length, but the access tells how wide its elements are.
        view = facts.View(
            view.name, fault.operation.element or DataType(f"{fault.operation.size}-byte", fault.operation.size)
        )
    unit = max(view.element.size, 1)
    scene = Scene(launch, view, size // unit, words.verb_of(fault.operation.action) if fault else "wrote", fault)
    if fault and fault.problem == Problem.PAST_ROW:
        scene.view, scene.length = facts.View(f"a row of {view.name}", view.element), fault.bound
        scene.bad, scene.owners = range(fault.index, fault.index + 1), {fault.index: fault.thread}
        return scene
    if fault:
        scene.bad = _elements(fault, unit)
        overruns = (it for it in launch.faults if it.problem in (Problem.PAST_END, Problem.BEFORE_START))
        alike = (it for it in overruns if it.operation.action == fault.operation.action)
        scene.strays = [_elements(it, unit) for it in alike if it.target and it.target.buffer == buffer]
    if buffer:
        _add_accesses(scene, buffer, unit)
    if fault and fault.target and fault.target.buffer:
        scene.owners[fault.target.offset // unit] = fault.thread
    elif fault and len(scene.bad) == 1:
        scene.owners[scene.bad[0]] = fault.thread
    return scene


def _elements(fault: Fault, unit: int) -> range:
    return range(fault.low // unit, (fault.high + max(fault.operation.size, 1) - 1) // unit + 1)


def _add_accesses(scene: Scene, buffer: Buffer, unit: int) -> None:
    launch, fault = scene.launch, scene.fault
    use = next((use for use in launch.uses if use.buffer == buffer), None)
    if use and not fault and not use.write_end:
        scene.verb = "read"
    end = -(-(use.read_end if scene.verb == "read" else use.write_end) // unit) if use else 0
    scene.reach = range(min(end, scene.length))
    found = facts.accesses(launch, [buffer], fault)
    if found is None:
        return
    # A wide access, such as a float4 in an array of floats, covers several elements.
    spans = np.clip(found["size"] // unit, 1, 16)
    within = np.arange(spans.sum()) - np.repeat(spans.cumsum() - spans, spans)
    elements, threads = np.repeat(found["offset"] // unit, spans) + within, np.repeat(found["thread"], spans)
    shifts, counts = np.unique(elements - threads, return_counts=True)
    first = fault.target.offset // unit - fault.thread if fault and fault.target else 0
    # A stencil has a few such rules. Take the one that went wrong, or else the plainest.
    if len(shifts) <= 9 and counts.sum() >= min(2 * len(shifts), launch.thread_count * len(shifts)):
        scene.shift = int(min(shifts, key=lambda shift: abs(shift - first), default=0))
    order = np.lexsort((-threads, elements - threads == scene.shift))
    scene.owners = dict(zip(elements[order].tolist(), threads[order].tolist(), strict=True))
    scene.is_shared = bool(np.any(threads != [scene.owners[element] for element in elements.tolist()]))
    if launch.access_stride == 1:
        scene.touched = np.unique(elements[(elements >= 0) & (elements < scene.length)])
    elif elements.size and elements.min() > scene.length // 10:
        # A sample misses the first few elements by chance, but not the first tenth.
        scene.reach = range(int(elements.min()), scene.reach.stop)

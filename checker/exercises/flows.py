"""The numbers that a run sent to its kernels and got back from them, by a copy or through memory that both share."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from checker.emulator.events import Array, Copied, Launched, Span, ValuesPassed
from checker.exercises.inputs import arrays_in
from checker.worker.run import Run

Way = Literal["sent", "fetched", "argument"]


class Flow(NamedTuple):
    way: Way
    values: Array  # flat


def in_order(run: Run) -> Iterator[Flow]:
    """What no kernel could read is not counted as sent: an output made by np.empty may go up, holding anything."""
    read = {use.buffer.number for launch in run.of(Launched) for use in launch.uses if use.read_end}
    for copy in reversed(run.of(Copied)):
        if (source := _buffer_number(copy.source)) and _buffer_number(copy.destination) in read:
            read.add(source)
    for event in run.events:
        if isinstance(event, ValuesPassed):
            yield from (Flow("argument", values) for values in event.arguments)
            yield from (Flow("sent", values) for values in event.read)
            yield from (Flow("fetched", values) for values in event.written)
        elif isinstance(event, Copied) and event.kernel_bytes:
            yield from (Flow("fetched", values) for values in _numbers(event))
        elif isinstance(event, Copied) and _buffer_number(event.destination) in read:
            yield from (Flow("sent", values) for values in _numbers(event))


def sent(run: Run) -> list[Array]:
    return [flow.values for flow in in_order(run) if flow.way == "sent"]


def fetched(run: Run) -> list[Array]:
    return [flow.values for flow in in_order(run) if flow.way == "fetched"]


def arguments(run: Run) -> list[Array]:
    return [flow.values for flow in in_order(run) if flow.way == "argument"]


def downloaded(run: Run) -> list[Array]:
    """All that was copied to the host, whoever wrote it."""
    return [values for copy in run.of(Copied) if copy.source for values in _numbers(copy)]


def kernels_reach_the_host(run: Run) -> bool:
    """Whether anything that a kernel wrote can have, be it numbers or not."""
    written = [use.buffer for launch in run.of(Launched) for use in launch.uses if use.write_end]
    written += [
        buffer
        for copy in run.of(Copied)
        if copy.source and copy.destination and (buffer := copy.destination.target.buffer)
    ]
    return any(buffer.is_host_accessible for buffer in written) or any(copy.kernel_bytes for copy in run.of(Copied))


def _buffer_number(side: Span | None) -> int | None:
    return side.target.buffer.number if side and side.target.buffer else None


def _numbers(copy: Copied) -> list[Array]:
    arrays = arrays_in(copy.host.values) if copy.host else ()
    return [array.ravel() for array in arrays if array.itemsize > 1 and array.dtype.kind in "iufc"]

"""Finds the bytes of device memory from which an element of a result came."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from checker.emulator.events import Allocated, Array, Copied, Span, Target
from checker.emulator.recording.records import PAGE, Contents, Watch
from checker.judging.comparing import Element
from checker.worker.run import Run


class Fetched(NamedTuple):
    """Values that reached the host."""

    copy: int | None  # which of the run's copies; None for memory that the host reads in place
    span: Span
    values: Array

    def watch(self, position: int) -> Watch:
        row, column = divmod(position * self.values.itemsize, self.span.width)
        low, buffer = self.span.target.offset + row * self.span.pitch + column, self.span.target.buffer
        assert buffer
        return Watch(buffer.number, low, low + self.values.itemsize)


def _downloads(run: Run) -> Iterator[tuple[int, Copied]]:
    return ((number, copy) for number, copy in enumerate(run.of(Copied)) if copy.source and copy.host)


def shares_memory(run: Run) -> bool:
    launches = (use for event in run.events for use in getattr(event, "uses", ()))
    return any(event.buffer.is_host_accessible for event in (*run.of(Allocated), *launches))


def fetched_values(run: Run, dtype: np.dtype) -> Iterator[Fetched]:
    for number, copy in _downloads(run):
        span, values = copy.source, copy.host.values if copy.host else None
        is_whole = span and values is not None and values.nbytes == span.width * span.rows
        if is_whole and span and span.target.buffer and values is not None and not copy.refused:
            is_raw = values.itemsize == 1 and values.nbytes % dtype.itemsize == 0
            if values.dtype.kind in "biuf":
                yield Fetched(number, span, values.view(dtype) if is_raw and dtype.kind == "f" else values)
    shared = {event.buffer.number: event for event in run.of(Contents) if event.buffer.is_host_accessible}
    for contents in shared.values():
        raw = b"".join(data for page, (data, _) in sorted(contents.pages.items()))
        if len(contents.pages) * PAGE >= contents.buffer.size and len(raw) % dtype.itemsize == 0:
            span = Span(Target(contents.buffer.address, "device", contents.buffer), len(raw))
            yield Fetched(None, span, np.frombuffer(raw, dtype))


def _is_same(one: Array, other: Array) -> bool:
    return one.size == other.size and np.array_equal(one, other, equal_nan=True)


def locate(run: Run, element: Element) -> tuple[int | None, Watch] | None:
    """The copy and the bytes. Only whole runs of equal values count, since a single one may match by chance."""
    array, place = element.array, element.place
    fetched = list(fetched_values(run, array.dtype))
    for order in ("C", "F"):
        flat, position = array.ravel(order), int(np.ravel_multi_index(place, array.shape, order=order)) if place else 0
        # The host may cut some padding off the end.
        for length in [None, flat.size] if len(np.unique(flat)) > 1 else [None]:
            for source in reversed(fetched):
                if _is_same(source.values[:length], flat):
                    return source.copy, source.watch(position)
    if array.ndim == 2:
        row, column = place
        rows = [source for source in fetched if source.values.size == array.shape[1]]
        same = [source for source in rows if _is_same(source.values, array[row])]
        is_in_order = len(rows) == len(array) and all(map(_is_same, (source.values for source in rows), array))
        if is_in_order or len(same) == 1:
            source = rows[row] if is_in_order else same[0]
            return source.copy, source.watch(column)
    return None


def is_hosts_own(run: Run, element: Element) -> bool:
    """Whether it is certain that no copy brought the value down."""
    value, fetched = element.array[element.place], list(fetched_values(run, element.array.dtype))
    is_answer_to_a_test = element.array.dtype == bool  # It is the host's to work out.
    if is_answer_to_a_test or shares_memory(run) or len(fetched) != len(list(_downloads(run))) or value != value:
        return False
    return not any((source.values == value).any() or value.tobytes() in source.values.tobytes() for source in fetched)

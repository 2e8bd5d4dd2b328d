"""Arrays whose bytes do not lie row by row, used as if they did."""

import math
from collections.abc import Iterator, Sequence

from checker.diagnosis.evidence import ArrayLayout
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import ArgumentsPassed, Buffer, Copied, HostData, Launched


def _in_columns(buffer: Buffer, state: RunState) -> HostData | None:
    """The GPUArray over this buffer, if it has only ever been read column by column."""
    views = state.views.get(buffer.number, [])
    return views[0] if views and all(view.layout == "columns" for view in views) else None


def _is_in_rows(buffer: Buffer, state: RunState) -> bool:
    arrays: Sequence[HostData | None] = [*state.views.get(buffer.number, [state.uploads.get(buffer.number)])]
    return all(array and array.layout == "rows" and sum(size > 1 for size in array.shape) > 1 for array in arrays)


def _indexed_by(launch: Launched, buffer: Buffer, array: HostData) -> str | None:
    """ "rows" or "columns", if the kernel's indices multiply by just one of the matrix's two sides."""
    integers = {argument.name: argument.integer for argument in launch.arguments}
    pointers = (argument for argument in launch.arguments if argument.target and argument.target.buffer == buffer)
    lengths = {
        integers.get(length) if isinstance(length, str) else length
        for pointer in pointers
        for length in pointer.row_lengths
    }
    sides = [size for size in array.shape if size > 1]
    if len(sides) != 2 or (sides[0] in lengths) == (sides[1] in lengths):
        return None
    return "rows" if sides[1] in lengths else "columns"


def on_launch(launch: Launched, state: RunState) -> Iterator[Finding]:
    """A kernel sees only addresses. Where its indices do not tell, it hardly expects columns beside a table in rows."""
    in_rows = next((use.buffer for use in launch.uses if _is_in_rows(use.buffer, state)), None)
    for use in launch.uses:
        if (array := _in_columns(use.buffer, state)) and (way := _indexed_by(launch, use.buffer, array)) != "columns":
            if way:
                yield Finding(
                    "mixed-order.index", launch.where, ArrayLayout(array, use.buffer.name, kernel=launch.kernel)
                )
            elif in_rows:
                yield Finding(
                    "mixed-order", launch.where, ArrayLayout(array, use.buffer.name, in_rows.name, launch.kernel)
                )
    if state.passed and (state.passed.kernel, state.passed.where) == (launch.kernel, launch.where):
        yield from _views_used_as_dense(launch, state.passed, state)


def _views_used_as_dense(launch: Launched, call: ArgumentsPassed, state: RunState) -> Iterator[Finding]:
    for argument, given in zip(launch.arguments, call.given, strict=False):
        if not (given.shape and argument.target and argument.target.buffer and (element := argument.type.target)):
            continue
        dense = math.prod(given.shape) * element.size
        spread = sum((size - 1) * step for size, step in zip(given.shape, given.strides, strict=True)) + element.size
        ends = [max(use.read_end, use.write_end) for use in launch.uses if use.buffer == argument.target.buffer]
        # Elements of another size also leave a part unused, which is that mismatch's finding.
        is_same_size = all(
            view.type.size == element.size for view in state.views.get(argument.target.buffer.number, ())
        )
        if is_same_size and spread > dense and ends == [argument.target.offset + dense]:
            array = HostData(given.text, element, given.shape, "rows")
            yield Finding("view-as-dense", launch.where, ArrayLayout(array, given.text, kernel=launch.kernel))


def is_intended(finding: Finding, state: RunState) -> bool:
    """Column order is deliberate when the kernels index the matrix so.

    Where their indices do not tell, it is when matrices go up in it, others come back in it, and none crosses in rows.
    """
    if finding.cause != "column-order":
        return False
    copies = [event for event in state.calls if isinstance(event, Copied)]
    spans = [(copy.source or copy.destination, copy.host) for copy in copies if copy.where == finding.where]
    ways = {
        _indexed_by(launch, span.target.buffer, host)
        for launch in state.calls
        for span, host in spans
        if isinstance(launch, Launched) and span and span.target.buffer and host and host.layout == "columns"
    }
    if ways - {None}:
        return "rows" not in ways
    matrices = [copy for copy in copies if copy.host and sum(size > 1 for size in copy.host.shape) > 1]
    sent = {copy.destination.target.buffer for copy in matrices if copy.destination}
    fetched = {copy.source.target.buffer for copy in matrices if copy.source}
    has_input_and_result = bool(sent and fetched) and len(sent | fetched) > 1
    return has_input_and_result and all(copy.host and copy.host.layout == "columns" for copy in matrices)


def on_copy(copy: Copied, state: RunState) -> Iterator[Finding]:
    host, span = copy.host, copy.source or copy.destination
    buffer = span and span.target.buffer
    if host and host.layout == "rows":
        # A copy with a pitch follows both sides' strides.
        is_flat = not copy.call.startswith(("cuMemcpy2D", "cuMemcpy3D"))
        if buffer and is_flat and (array := _in_columns(buffer, state)) and host.shape == array.shape:
            yield Finding("mixed-order", copy.where, ArrayLayout(array, buffer.name, host.name))
    elif host and not (buffer and _is_expected(copy, host, buffer, state)):
        cause = "object-array.allocations" if host.holds_addresses else "object-array"
        yield Finding(cause if host.layout == "objects" else "column-order", copy.where, ArrayLayout(host, host.name))


def _is_expected(copy: Copied, host: HostData, buffer: Buffer, state: RunState) -> bool:
    """A GPUArray knows its order, and what comes back as it went up has had its warning."""
    arrays = [*state.views.get(buffer.number, ()), state.uploads.get(buffer.number) if copy.source else None]
    return any(array and array.layout == host.layout for array in arrays)

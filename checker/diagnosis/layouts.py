"""Arrays whose bytes do not lie row by row, used as if they did."""

import math
from collections.abc import Iterator, Sequence

from checker.diagnosis.evidence import Ordering
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import ArgumentsPassed, Buffer, Copied, HostData, Launched


def _in_columns(buffer: Buffer, ledger: Ledger) -> HostData | None:
    """The GPUArray over this buffer, if it has only ever been read column by column."""
    views = ledger.views.get(buffer.number, [])
    return views[0] if views and all(view.layout == "columns" for view in views) else None


def _is_in_rows(buffer: Buffer, ledger: Ledger) -> bool:
    arrays: Sequence[HostData | None] = [*ledger.views.get(buffer.number, [ledger.uploads.get(buffer.number)])]
    return all(array and array.layout == "rows" and sum(size > 1 for size in array.shape) > 1 for array in arrays)


def _order_used(launch: Launched, buffer: Buffer, array: HostData) -> str | None:
    """Which way the kernel takes a matrix to lie, if the step in its index tells."""
    given = (argument for argument in launch.arguments if argument.target and argument.target.buffer == buffer)
    steps = {step for argument in given for step in getattr(argument, "steps", ())}
    ways = [way for way, size in zip(("columns", "rows"), array.shape, strict=False) if size in steps]
    return ways[0] if len(ways) == 1 and len(array.shape) == 2 else None


def on_launch(launch: Launched, ledger: Ledger) -> Iterator[Finding]:
    """A kernel sees only addresses. It may well expect columns, but hardly beside a table in rows."""
    in_rows = next((use.buffer for use in launch.uses if _is_in_rows(use.buffer, ledger)), None)
    for buffer in (use.buffer for use in launch.uses):
        if (array := _in_columns(buffer, ledger)) and (order := _order_used(launch, buffer, array)) != "columns":
            evidence = Ordering(array, buffer.name, in_rows.name if in_rows else None, launch.kernel)
            if in_rows or order:
                yield Finding("mixed-order" if in_rows else "columns-as-rows", launch.where, evidence)
    if ledger.passed and (ledger.passed.kernel, ledger.passed.where) == (launch.kernel, launch.where):
        yield from _views_used_as_dense(launch, ledger.passed)


def _views_used_as_dense(launch: Launched, call: ArgumentsPassed) -> Iterator[Finding]:
    for argument, given in zip(launch.arguments, call.given, strict=False):
        if not (given.shape and argument.target and (element := argument.type.target)):
            continue
        dense = math.prod(given.shape) * element.size
        spread = sum((size - 1) * step for size, step in zip(given.shape, given.strides, strict=True)) + element.size
        ends = [max(use.read_end, use.write_end) for use in launch.uses if use.buffer == argument.target.buffer]
        if spread > dense and ends == [argument.target.offset + dense]:
            array = HostData(given.text, element, given.shape, "rows")
            yield Finding("view-as-dense", launch.where, Ordering(array, given.text, kernel=launch.kernel))


def was_meant(finding: Finding, ledger: Ledger) -> bool:
    """Whether the rest of the run shows that an array was sent or fetched in column order on purpose."""
    ordering = finding.evidence
    if not (finding.cause == "column-order" and isinstance(ordering, Ordering) and (buffer := ordering.buffer)):
        return False
    launches = (event for event in ledger.histories[buffer.number] if isinstance(event, Launched))
    if orders := {_order_used(launch, buffer, ordering.array) for launch in launches} - {None}:
        return orders == {"columns"}
    # With no step to go by: matrices go up in column order, others come back in it, and none crosses in rows.
    copies = [event for event in ledger.calls if isinstance(event, Copied)]
    matrices = [copy for copy in copies if copy.host and sum(size > 1 for size in copy.host.shape) > 1]
    sent = {copy.destination.target.buffer for copy in matrices if copy.destination}
    fetched = {copy.source.target.buffer for copy in matrices if copy.source}
    return bool(sent and fetched - sent) and all(copy.host and copy.host.layout == "columns" for copy in matrices)


def on_copy(copy: Copied, ledger: Ledger) -> Iterator[Finding]:
    host, span = copy.host, copy.source or copy.destination
    buffer = span and span.target.buffer
    if host and host.layout == "rows":
        # A copy with a pitch follows both sides' strides.
        is_flat = not copy.call.startswith(("cuMemcpy2D", "cuMemcpy3D"))
        if buffer and is_flat and (array := _in_columns(buffer, ledger)) and host.shape == array.shape:
            yield Finding("mixed-order", copy.where, Ordering(array, buffer.name, host.name))
    elif host and not (buffer and _is_expected(copy, host, buffer, ledger)):
        evidence = Ordering(host, host.name, buffer=span.target.buffer if span else None)
        cause = "object-array.allocations" if host.holds_addresses else "object-array"
        yield Finding(cause if host.layout == "objects" else "column-order", copy.where, evidence)


def _is_expected(copy: Copied, host: HostData, buffer: Buffer, ledger: Ledger) -> bool:
    """A GPUArray knows its order, and what comes back as it went up has had its warning."""
    arrays = [*ledger.views.get(buffer.number, ()), ledger.uploads.get(buffer.number) if copy.source else None]
    return any(array and array.layout == host.layout for array in arrays)

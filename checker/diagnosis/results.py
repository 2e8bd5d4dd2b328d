"""Results that are fetched before they are written, never fetched, not waited for, or spoilt by a misused library."""

from collections.abc import Iterator
from itertools import takewhile

from checker.diagnosis import sizes
from checker.diagnosis.evidence import LeakedOrUnread, Transfer, UnsetDownloadUse
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import (
    Buffer,
    Copied,
    HostUnsetUse,
    Launched,
    LibraryReport,
    OrderAssumed,
    PrintfLost,
    UnsetAvoided,
)
from checker.emulator.runtime.abi import Space


def unset_result(copy: Copied, state: RunState) -> Iterator[Finding]:
    """A C program's own memory is followed on from here, so there the finding waits for a use."""
    if not (copy.unset_bytes and copy.host and copy.source and (buffer := copy.source.target.buffer)):
        return
    if copy.host.span and (copy.host.span.target.block or copy.host.span.target.buffer):
        return
    writers = _writers(buffer, state)
    if not (writers and sizes.is_border(state.usage(writers[-1], buffer), copy)):
        cause = "unset-result.partly-written" if copy.kernel_bytes else "unset-result"
        yield Finding(cause, copy.where, _download(copy, buffer, state))


def without_avoided(found: list[tuple[int, Finding]], state: RunState) -> list[tuple[int, Finding]]:
    """To copy unset bytes is no mistake, if the program then leaves them alone."""
    avoided = {(event.buffer, event.where) for event in state.calls if isinstance(event, UnsetAvoided)}

    def is_avoided(finding: Finding) -> bool:
        copy = finding.evidence if finding.family == "unset-result" else None
        return isinstance(copy, Transfer) and (copy.memory.buffer, finding.where) in avoided

    return [pair for pair in found if not is_avoided(pair[1])]


def unset_on_host(use: HostUnsetUse, state: RunState) -> Iterator[Finding]:
    if state.language == "pycuda":
        yield Finding("host-unset.python", use.where, use)
        return
    buffer = use.origin.buffer
    copies = (event for event in reversed(state.memory(buffer).history) if isinstance(event, Copied))
    copy = next((copy for copy in copies if copy.unset_bytes and copy.host), None)
    if buffer and copy and not buffer.is_host_accessible:
        yield Finding("unset-result.used", use.where, UnsetDownloadUse(**vars(_download(copy, buffer, state)), use=use))
    else:
        yield Finding("host-unset.variable" if use.origin.is_variable else "host-unset", use.where, use)


def _writers(buffer: Buffer, state: RunState) -> list[Launched]:
    history = state.memory(buffer).history
    return [event for event in history if isinstance(event, Launched) and buffer in _written(event)]


def _download(copy: Copied, buffer: Buffer, state: RunState) -> Transfer:
    assert copy.source
    writers = _writers(buffer, state)
    writer = state.usage(writers[0], buffer) if len(writers) == 1 and buffer.number not in state.uploads else None
    return Transfer(copy, copy.source, state.memory(buffer), writer=writer)


def unread_result(state: RunState) -> Iterator[Finding]:
    def finding(cause: str, launch: Launched, buffers: list[Buffer]) -> Finding:
        memories = tuple(state.usage(launch, buffer).memory for buffer in buffers[:4])
        later = takewhile(lambda event: event is not launch, reversed(state.calls))
        copies = [event for event in state.calls if isinstance(event, Copied) and event.source and event.host]
        copies += [event for event in later if isinstance(event, Copied) and event.destination and event.host]
        return Finding(cause, launch.where, LeakedOrUnread(memories, launch=launch, copies=tuple(copies)))

    storing = [launch for launch in state.launches if _written(launch) and not state.has_omissions]
    if state.language == "cuda-c":
        # A container fills itself with a kernel.
        storing = [launch for launch in storing if not launch.is_library_kernel]
    if wasted := next((launch for launch in storing if _lost_outputs(launch, state)), None):
        yield finding("unread-result.in-wrapper", wasted, _lost_outputs(wasted, state))
    elif storing and not state.has_read_result:
        yield finding("unread-result", storing[-1], _written(storing[-1]))


def lost_printing(lost: PrintfLost, state: RunState) -> Iterator[Finding]:
    yield Finding("lost-printf", lost.where, lost)


def reported(report: LibraryReport | OrderAssumed, state: RunState) -> Iterator[Finding]:
    yield Finding(report.cause, report.where, report)


def _written(launch: Launched) -> list[Buffer]:
    return [use.buffer for use in launch.uses if use.write_end and use.buffer.space == Space.GLOBAL]


def _lost_outputs(launch: Launched, state: RunState) -> list[Buffer]:
    """The `In` arrays that it wrote. One that it also read may be scratch space, if some other result survives."""
    written = [] if launch.services or launch.abort else _written(launch)
    lost = [buffer for buffer in written if buffer.owner == "argument" and buffer.number not in state.downloaded]
    return [use.buffer for use in launch.uses if lost and use.buffer in lost and (lost == written or not use.read_end)]

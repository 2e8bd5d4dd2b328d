"""Results that are fetched before they are written, never fetched, or not waited for."""

from collections.abc import Iterator

from checker.diagnosis import sizes
from checker.diagnosis.evidence import Abandoned, Transfer
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import Buffer, Copied, Launched, PrintingLost
from checker.emulator.runtime.abi import Space


def unset_result(copy: Copied, ledger: Ledger) -> Iterator[Finding]:
    if not (copy.unset_bytes and copy.host and copy.source and (buffer := copy.source.target.buffer)):
        return
    memory = ledger.memory(buffer)
    writers = [event for event in memory.history if isinstance(event, Launched) and buffer in _written(event)]
    writer = ledger.usage(writers[0], buffer) if len(writers) == 1 and buffer.number not in ledger.uploads else None
    if writers and sizes.is_border(ledger.usage(writers[-1], buffer), copy):
        return
    cause = "unset-result.partly-written" if copy.kernel_bytes else "unset-result"
    yield Finding(cause, copy.where, Transfer(copy, copy.source, memory, writer=writer))


def unread_result(ledger: Ledger) -> Iterator[Finding]:
    def finding(cause: str, launch: Launched, buffers: list[Buffer]) -> Finding:
        memories = tuple(ledger.usage(launch, buffer).memory for buffer in buffers[:4])
        return Finding(cause, launch.where, Abandoned(memories, launch=launch))

    storing = [launch for launch in ledger.launches if _written(launch) and not ledger.is_thinned]
    if wasted := next((launch for launch in storing if _lost_outputs(launch, ledger)), None):
        yield finding("unread-result.in-wrapper", wasted, _lost_outputs(wasted, ledger))
    elif storing and not ledger.has_read_result:
        yield finding("unread-result", storing[-1], _written(storing[-1]))


def lost_printing(lost: PrintingLost, ledger: Ledger) -> Iterator[Finding]:
    yield Finding("lost-printf", lost.where, lost)


def _written(launch: Launched) -> list[Buffer]:
    return [use.buffer for use in launch.uses if use.write_end and use.buffer.space == Space.GLOBAL]


def _lost_outputs(launch: Launched, ledger: Ledger) -> list[Buffer]:
    """The `In` arrays that it wrote. One that it also read may be scratch space, if some other result survives."""
    written = [] if launch.services or launch.abort else _written(launch)
    lost = [buffer for buffer in written if buffer.owner == "argument" and buffer.number not in ledger.downloaded]
    return [use.buffer for use in launch.uses if lost and use.buffer in lost and (lost == written or not use.read_end)]

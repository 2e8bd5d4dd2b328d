"""Works out what lies on the device, how the host relates to each part, and which part a finding is about."""

from dataclasses import dataclass, field
from typing import Literal

from checker.diagnosis import wording
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import Allocated, Buffer, Copied, Event, Freed, HostData, HostFaulted, Launched, Target
from checker.emulator.runtime.abi import Problem, Space
from checker.figures import looks, words
from checker.figures.looks import Look
from checker.figures.runs import facts

_MOST_LINKS = 4
_ADDRESSES = {"host": "a host address", "null": "a null pointer"}


@dataclass
class Link:
    """Something on the host, and how it relates to the device."""

    way: Literal["points", "up", "down", "missing", "follows", "followed"]
    heading: str
    detail: str
    label: str
    look: Look = looks.HOST


@dataclass
class Band:
    """Something on the device, with its links."""

    heading: str
    lines: list[str]  # its size, then what became of it
    look: Look
    links: list[Link] = field(default_factory=list)
    buffers: list[Buffer] = field(default_factory=list)
    points_at: Buffer | None = None


def bands_of(events: list[Event], finding: Finding | None) -> list[Band]:
    """A band for each buffer, or for each loop's worth of them."""
    # With no finding to date the picture, the frees at the program's end would only hide what it built.
    ledger, focus = facts.ledger_of(events), facts.buffer_of(finding)
    last_use = max((at for at, it in enumerate(events) if isinstance(it, Copied | Launched | HostFaulted)), default=0)
    freed = {free.released.number: free for free in events[:last_use] if isinstance(free, Freed) and free.released}
    copies = [event for event in events if isinstance(event, Copied)]
    groups: dict[object, list[Buffer]] = {}
    for event in events:
        if isinstance(event, Allocated) and event.buffer.owner != "module":
            name = event.buffer.name if event.buffer.owner == "argument" else None
            groups.setdefault((event.buffer.where, name, event.buffer == focus), []).append(event.buffer)
    symbols = {it.name: it for launch in ledger.launches for it in launch.variables}
    sides = [span.target for copy in copies for span in (copy.source, copy.destination) if span]
    used = {use.buffer for launch in ledger.launches for use in launch.uses}
    for buffer in [*(side.buffer for side in sides), *sorted(used, key=lambda it: it.number), focus]:
        if buffer and buffer.owner == "module" and buffer.space != Space.SHARED:
            groups[buffer.number] = [buffer]

    bands = []
    for group in groups.values():
        for buffers in [group] if len(group) > 3 else [[buffer] for buffer in group]:
            band = _band(buffers, ledger, copies)
            if finding and focus and _was_meant_for(buffers[0], focus, finding):
                band.heading, band.links[0].heading = "a new buffer", "its address, not yet stored"
            if all(buffer.number in freed for buffer in buffers):
                band.look, band.lines[1] = looks.FREED, f"freed on {words.line_of(freed[buffers[0].number].where)}"
            symbol = symbols.get(buffers[0].name or "") if buffers[0].owner == "module" else None
            if symbol and symbol.target and symbol.target.buffer != buffers[0]:
                band.points_at, band.lines[1] = symbol.target.buffer, f"holds {_address(symbol.target)}"
                if finding and finding.fault and finding.fault.operation.name == symbol.name and not band.points_at:
                    band.look = looks.ALERT
            if band.links or band.lines[1] or buffers[0].owner != "argument":
                bands.append(band)
    return bands


def _was_meant_for(buffer: Buffer, table: Buffer, finding: Finding) -> bool:
    """In `table[y] = malloc(...)` the name is a place on the device, and storing there is what failed."""
    is_entry = (buffer.name or "").startswith(f"{table.name}[")
    return isinstance(finding.event, HostFaulted) and buffer.where == finding.where and is_entry


def _address(target: Target) -> str:
    if target.buffer:
        return f"the address of {words.name_of(target.buffer)}"
    return _ADDRESSES.get(target.kind, "a wild pointer")


def _band(buffers: list[Buffer], ledger: Ledger, copies: list[Copied]) -> Band:
    first, numbers = buffers[0], {buffer.number for buffer in buffers}
    name, size = words.name_of(first), words.size_of(first.size, ledger.element(first))
    uses = [(launch, use) for launch in ledger.launches for use in launch.uses if use.buffer.number in numbers]
    writer = next((launch for launch, use in uses if use.write_end), None)
    usage = ""
    if uses:
        usage = f"written by {words.quoted(writer.kernel)}" if writer else f"read by {words.quoted(uses[0][0].kernel)}"
    band = Band(f"the data of {name}" if first.name else "a buffer", [size, usage], looks.HELD, buffers=buffers)
    if first.owner == "module":
        kind = "__constant__" if first.space == Space.CONSTANT else "__device__"
        band.heading = f"{kind} {name}"
        band.lines[0] = f"{first.type.name}, {wording.count(first.size, 'byte')}" if first.type else size
    elif len(buffers) > 1:
        band.heading = f"{len(buffers):,} buffers from {words.line_of(first.where)}"
        if 0 < len({use.buffer.number for _, use in uses if use.write_end or not writer}) < len(buffers):
            band.lines[1] = f"some {usage}"
        band.lines[0] = f"{sum(buffer.size for buffer in buffers):,} bytes in all"
    if first.owner == "argument":
        band.heading = "a temporary, for one launch" if len(buffers) == 1 else band.heading
    elif first.owner in ("pycuda", "raw"):
        heading = f"{len(buffers):,} pointers" if len(buffers) > 1 else words.quoted(first.name, "a pointer")
        detail = f"just a number: {first.address:#x}" if len(buffers) == 1 else "just numbers"
        band.links.append(Link("points", heading, detail, "points at", looks.PLAIN))

    moves: dict[tuple[Literal["up", "down"], str | None, bool], list[tuple[HostData, int]]] = {}
    for copy in copies:
        span = copy.source or copy.destination
        if copy.host and span and span.target.buffer and span.target.buffer.number in numbers:
            moved = copy.host, span.width * span.rows
            moves.setdefault(("down" if copy.source else "up", copy.host.name, copy.refused), []).append(moved)
    for (way, array, is_refused), moved_all in list(moves.items())[-(_MOST_LINKS - 1) :]:
        label = "copy" if len(moved_all) == 1 else f"{len(moved_all):,} copies"
        label = f"{label}{' refused' * is_refused}, {wording.count(sum(size for _, size in moved_all), 'byte')}"
        look = looks.ALERT if is_refused else looks.HOST
        band.links.append(
            Link(way, words.quoted(array, "an array"), _contents(moved_all[-1][0], is_refused), label, look)
        )
    return band


def _contents(host: HostData, is_refused: bool) -> str:
    kind = f"{' x '.join(map(str, host.shape)) or 1} {host.type.name}"
    if host.values is None or is_refused or host.values.dtype.kind not in "iuf" or host.type.name == "uint64":
        return kind
    return f"{kind}: {', '.join(words.number(it) for it in host.values[:4])}{', …' * (host.values.size > 4)}"


def mark(bands: list[Band], finding: Finding | None, events: list[Event]) -> tuple[str, str]:
    """Adds the finding to the bands, and returns the title and the caption."""
    buffers = [buffer for band in bands for buffer in band.buffers]
    copies = sum(isinstance(it, Copied) and it.host is not None and not it.refused for it in events)
    totals = (
        f"The device has {wording.count(len(buffers), 'buffer')}, {sum(it.size for it in buffers):,} bytes in all; "
        f"{copies:,} {'copy' if copies == 1 else 'copies'} crossed between host and device."
    )
    if finding is None:
        return "Two memories, and what crossed between them", totals
    event, target, place = finding.event, facts.target_of(finding), words.line_of(finding.where)
    band = next((band for band in bands if target and target.buffer in band.buffers), None)
    code = f"`{finding.where.text}`" if finding.where else ""
    if isinstance(event, HostFaulted) and band and target and target.buffer:
        band.links.append(Link("follows", f"{place}, on the host", code, "segmentation fault", looks.ALERT))
        deed = f"touched byte {target.offset:,} of {words.name_of(target.buffer)}, which is in device memory"
        return "The host followed a device pointer", f"The host ({place}) {deed}. Only a copy can reach it."
    if isinstance(event, Launched) and finding.fault and finding.fault.problem == Problem.INVALID_POINTER and target:
        name, what = words.quoted(finding.fault.operation.name, "a pointer"), _address(target)
        guilty = Band(f"kernel {words.quoted(event.kernel)}, {place}", [f"follows {name}, {what}", code], looks.ALERT)
        if target.kind == "host":
            guilty.links.append(Link("followed", "host data", f"at {target.address:#x}", "illegal address"))
        elif not any(it.name == finding.fault.operation.name for it in event.variables):
            guilty.lines[1] = f"nothing lies at {target.address:#x}"
        bands.append(guilty)
        return (
            f"The kernel followed {what}",
            f"{words.quoted(event.kernel)} followed {name} to {target.address:#x}, {what}.",
        )
    if isinstance(event, Launched) and finding.kind == "unread-result":
        written = {use.buffer for use in event.uses if use.write_end}
        for it in bands:
            if not written.isdisjoint(it.buffers) and not any(link.way == "down" for link in it.links[-1:]):
                it.links.append(
                    Link("missing", "no result", "the host's arrays are unchanged", "never copied back", looks.ALERT)
                )
        return (
            "The result never left the device",
            f"{words.quoted(event.kernel)} wrote its result, and no copy fetched it. {totals}",
        )
    headline = finding.headline
    if band and band.look != looks.FREED:
        band.look = looks.ALERT
        if finding.kind == "uninitialized" and not any(link.way == "up" for link in band.links):
            band.lines.append("nothing was copied in")
    elif target and not band:
        link = Link("follows", f"{place}, on the host", code, "refused", looks.ALERT)
        bands.append(Band("no allocation", [f"{target.address:#x}", f"is {_address(target)}"], looks.ABSENT, [link]))
    return (headline[0].upper() + headline[1:] if headline.startswith(("a ", "copied", "freed")) else headline), totals

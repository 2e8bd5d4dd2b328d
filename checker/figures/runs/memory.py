"""Host memory beside device memory, and what crossed or failed to cross between them."""

from dataclasses import dataclass, field
from typing import Literal

from checker.diagnosis import wording
from checker.diagnosis.evidence import (
    Access,
    DeviceAllocations,
    HostPointerUse,
    LeakedOrUnread,
    Memory,
    Transfer,
    pointer_kind,
)
from checker.emulator.events import (
    Copied,
    CopyDirectionMismatch,
    Event,
    HostData,
    Launched,
    PrintfLost,
    Refused,
    Target,
)
from checker.emulator.runtime.abi import Space
from checker.figures import looks, words
from checker.figures.looks import Look
from checker.figures.picture import Picture
from checker.figures.sheet import LEFT, RIGHT, WIDTH, Sheet

_CARD, _LINK_HEIGHT, _MOST_BANDS, _MOST_COPIES, _MOST_VARIABLES = 168, 40, 4, 3, 4
_HOST_X, _DEVICE_X = LEFT + 5, RIGHT - 5 - _CARD


@dataclass(frozen=True)
class Link:
    """Something on the host, and the arrow between it and the device."""

    way: Literal["points", "up", "down"]
    heading: str
    detail: str
    label: str
    is_broken: bool = False


@dataclass
class Band:
    """Something on the device, with its links."""

    memories: list[Memory]
    lines: list[str]
    look: Look
    links: list[Link] = field(default_factory=list)
    caption: str = "The host may hold a device address, but only a copy moves data across."


def scene_of(evidence: object) -> list[Band] | None:
    match evidence:
        case DeviceAllocations():
            groups: dict[object, list[Memory]] = {}
            for memory in evidence.memories:
                groups.setdefault((memory.declared, (memory.name or "").partition("[")[0]), []).append(memory)
            return [_band(group) for group in groups.values()]
        case CopyDirectionMismatch(is_refused=True):
            return _reversed(evidence) or _not_on_device(evidence)
        case Refused(reason="not-a-symbol", facts=facts):
            return [_not_a_symbol(facts["how"], facts["name"], facts["known"])]
        case LeakedOrUnread():
            lost = Link("down", "no result", "the host has no copy", "never copied", True)
            return [_band([memory], None, lost) for memory in evidence.memories]
        case PrintfLost():
            lost_text = Link("down", "the program ends", "it never waited", "never printed", True)
            lines = [f"what `{evidence.kernel}` printed", f"`{evidence.text.strip()}`"]
            return [Band([], lines, looks.HELD, [lost_text], "A kernel's output appears only once the host waits.")]
        case HostPointerUse(event=event, memory=memory) if memory.origin == "symbol":
            stand_in = Link(
                "up",
                f"a stand-in for {words.name_of(memory)}",
                f"used on {words.line_of(event.where)}",
                "not linked",
                True,
            )
            lines = [f"the variable {words.name_of(memory)}", "what kernels use"]
            return [Band([], lines, looks.HELD, [stand_in], "In host code, the name means a different variable.")]
        case HostPointerUse(event=event, memory=memory, table=table):
            band = _band([memory], event, Link("up", *_line(event), "no way across", True))
            rows = [row.buffer for row in table.rows] if table else []
            band.lines += [f"row {rows.index(memory.buffer)} of {words.name_of(table.memory)}"] if table else []
            return [band]
        case Access(fault=fault, launch=launch) if fault.target and fault.target.kind == "host":
            lines = [f"kernel `{launch.kernel}`", f"dereferences {words.name_of(evidence.memory)}"]
            heading = wording.quoted(fault.target.block.name if fault.target.block else None, "host data")
            link = Link("down", heading, f"at {fault.target.address:#x}", "no way across", True)
            return [Band([], lines, looks.ALERT, [link])]
        case Transfer(is_host_side=True):
            return None
        case Transfer(copy=copy, span=span) if not span.target.buffer:
            link = Link("down" if span is copy.source else "up", *_line(copy), "refused", True)
            return [Band([], ["no allocation", f"at {span.target.address:#x}"], looks.ABSENT, [link])]
        case Access(launch=event, memory=memory) | Transfer(copy=event, memory=memory) if _is_empty(memory, event):
            band = _band([memory], event, Link("up", "no data", "nothing was sent", "never copied", True))
            reader = f"`{event.kernel}`" if isinstance(event, Launched) else words.line_of(event.where)
            band.lines.append(f"read by {reader}")
            return [band]
    return None


def _on_host(target: Target, name: str | None) -> str:
    is_stand_in = name and target.block and target.block.kind == "symbol"
    return f"a stand-in for `{name}`" if is_stand_in else wording.quoted(name, "host memory")


def _reversed(copy: CopyDirectionMismatch) -> list[Band] | None:
    """For a copy whose pointers lie one on each side, the other way round than it says."""
    sides = [(copy.to, copy.to_name, "destination"), (copy.source, copy.source_name, "source")]
    direction = copy.direction.removeprefix("cudaMemcpy")
    is_up = direction == "HostToDevice"
    (host, host_name, host_role), (device, name, role) = sides if is_up else sides[::-1]
    if direction not in ("HostToDevice", "DeviceToHost") or (pointer_kind(host), pointer_kind(device)) != (
        "host",
        "device",
    ):
        return None
    link = Link("up" if is_up else "down", _on_host(host, host_name), f"given as the {host_role}", direction, True)
    lines = [wording.quoted(name, "device memory"), f"given as the {role}"]
    return [Band([], lines, looks.HELD, [link], "The direction points from the destination to the source.")]


def _not_on_device(copy: CopyDirectionMismatch) -> list[Band]:
    """Each pointer that the direction puts on the device, though it lies on the host."""
    sides = [(copy.to, copy.to_name, "destination", "ToDevice"), (copy.source, copy.source_name, "source", "DeviceTo")]
    return [
        Band(
            [],
            [f"no {role} here", "where the direction puts it"],
            looks.ABSENT,
            [Link("up", _on_host(target, name), f"given as the {role}", "not on the device", True)],
            "A direction says where each pointer already leads. It cannot make a host address the device's.",
        )
        for target, name, role, claim in sides
        if claim in copy.direction and target.kind == "host"
    ]


def _not_a_symbol(how: str, name: str | None, known: list[str]) -> Band:
    given = {
        "string": (f'`"{name}"`', "a string"),
        "address": (f"the address of `{name}`", "not the variable itself"),
        "inside": (f"an address in `{name}`", "not the variable itself"),
        "other": (wording.quoted(name, "the argument"), "not a device variable"),
    }
    lines = [f"`{variable}`" for variable in known[:_MOST_VARIABLES]]
    if len(known) > len(lines):
        lines.append(f"and {len(known) - len(lines):,} more")
    heading, look = ("the device's variables", looks.HELD) if known else ("no device variables", looks.ABSENT)
    link = Link("up", *given[how], "no match", True)
    return Band([], [heading, *lines], look, [link], "A `Symbol` call finds a device variable only by its bare name.")


def _line(event: Event) -> tuple[str, str]:
    return words.line_of(event.where), f"`{event.where.text}`" if event.where else ""


def _is_empty(memory: Memory, moment: Event) -> bool:
    """Whether it is the host's to fill, and nothing had."""
    buffer = memory.buffer
    if not buffer or memory.space == Space.SHARED or buffer.owner == "kernel" or buffer.is_host_accessible:
        return False
    return not any(
        (isinstance(event, Copied) and event.destination and event.destination.target.buffer == buffer)
        or (isinstance(event, Launched) and any(use.write_end for use in event.uses if use.buffer == buffer))
        for event in memory.until(moment)
    )


def _band(memories: list[Memory], moment: Event | None = None, *broken: Link) -> Band:
    """One buffer, or a loop's worth of them, just before `moment`."""
    first, buffers = memories[0], {memory.buffer for memory in memories}
    assert first.buffer
    events = [event for memory in memories for event in memory.until(moment)]
    name, owner = words.name_of(first), first.buffer.owner
    band = Band(memories, [f"where {name} points" if first.name else name, wording.amount(first)], looks.HELD)
    if len(memories) > 1:
        band.lines = [f"{len(memories):,} allocations", f"{sum(memory.size for memory in memories):,} bytes in all"]
    elif owner == "module":
        band.lines[0] = f"the variable {name}"
    elif owner == "argument":
        band.lines[0] = f"made by {wording.quoted(first.buffer.name, 'the launch')}"
    if owner in ("pycuda", "raw"):
        number = f"the number {first.buffer.address:#x}" if len(memories) == 1 else "only numbers"
        # A check's buffer is known to the host by the parameter that received it.
        pointer = first.buffer.name if first.declared else first.name
        pointer = pointer.partition("[")[0] if pointer and len(memories) > 1 else pointer
        band.links.append(Link("points", wording.quoted(pointer, "its address"), number, "points at"))
    # A launch is in the history of each buffer that it used.
    launches = {id(event): event for event in events if isinstance(event, Launched)}.values()
    uses = [(use.write_end > 0, launch.kernel) for launch in launches for use in launch.uses if use.buffer in buffers]
    band.lines += [f"{'written' if writes else 'read'} by `{kernel}`" for writes, kernel in sorted(uses)[-1:]]
    if not (moment or broken) and first.free and all(memory.free for memory in memories):
        band.look, band.lines[2:] = looks.FREED, [f"freed on {words.line_of(first.free.where)}"]
    moves: dict[tuple[bool, str | None], list[tuple[HostData, int]]] = {}
    for copy in (event for event in events if isinstance(event, Copied) and not event.refused):
        if copy.where and copy.host and (span := copy.source or copy.destination):
            moves.setdefault((bool(copy.source), copy.host.name), []).append((copy.host, span.width * span.rows))
    for (is_download, array), moved in list(moves.items())[-_MOST_COPIES:]:
        label = f"{'copy' if len(moved) == 1 else f'{len(moved):,} copies'}, {sum(size for _, size in moved):,} B"
        heading, contents = wording.quoted(array, "a host array"), _contents(moved[-1][0])
        band.links.append(Link("down" if is_download else "up", heading, contents, label))
    band.links += broken
    return band


def _contents(host: HostData) -> str:
    kind = f"{' x '.join(map(str, host.shape)) or 1} {host.type.name}"
    if host.values is None or host.values.dtype.kind not in "iuf" or host.holds_addresses:
        return kind
    first = ", ".join(words.number(value, 3) for value in host.values[:3])
    return f"{kind}: {first}, …" if host.values.size > 3 else f"{kind}: {first}"


def draw(bands: list[Band]) -> Picture:
    sheet = Sheet("Two memories, and what crosses between them")
    top = sheet.y
    sheet.text(_HOST_X, top + 13, "Host (CPU)", looks.BOLD)
    sheet.text(_DEVICE_X, top + 13, "Device (GPU)", looks.BOLD)
    sheet.y += 28
    for band in bands[:_MOST_BANDS]:
        height = max(len(band.links) * (_LINK_HEIGHT + 5) - 5, 10 + 15 * len(band.lines))
        sheet.card(_DEVICE_X, sheet.y, _CARD, height, band.look, *band.lines)
        for number, link in enumerate(band.links):
            _draw_link(sheet, link, sheet.y + height / 2 + (number - (len(band.links) - 1) / 2) * (_LINK_HEIGHT + 5))
        sheet.y += height + 12
    if len(bands) > _MOST_BANDS:
        sheet.omission(_DEVICE_X, sheet.y + 2, f"and {len(bands) - _MOST_BANDS:,} more")
        sheet.y += 16
    for x in (_HOST_X, _DEVICE_X):
        sheet.box(x - 5, top, _CARD + 10, sheet.y - top, looks.PANEL)
    told = [f"On the device: {', '.join(band.lines)}. {' '.join(map(_tell, band.links))}" for band in bands]
    return sheet.finish("memory", bands[0].caption if bands else Band.caption, " ".join(told[:_MOST_BANDS]))


def _tell(link: Link) -> str:
    arrow = "A crossed-out arrow" if link.is_broken else "An arrow"
    return f'On the host: {link.heading}. {arrow} {"to" if link.way == "down" else "from"} it reads "{link.label}".'


def _draw_link(sheet: Sheet, link: Link, y: float) -> None:
    look = looks.ALERT if link.is_broken else looks.PLAIN if link.way == "points" else looks.HOST
    sheet.card(_HOST_X, y - _LINK_HEIGHT / 2, _CARD, _LINK_HEIGHT, look, link.heading, link.detail)
    start, end = (_DEVICE_X, _HOST_X + _CARD) if link.way == "down" else (_HOST_X + _CARD, _DEVICE_X)
    colour = looks.RED if link.is_broken else looks.MUTED if link.way == "points" else looks.BLUE
    if link.is_broken:
        end = WIDTH // 2 + (12 if link.way == "down" else -12)
        sheet.cross(WIDTH / 2, y + 6)
    sheet.arrow([(start, y + 6), (end, y + 6)], colour, 1.3 if link.way == "points" else 2, link.way == "points")
    sheet.text(WIDTH / 2, y - 9, link.label, looks.SMALL, colour, "centre", _DEVICE_X - _HOST_X - _CARD - 12)

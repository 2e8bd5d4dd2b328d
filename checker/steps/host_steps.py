"""Words for what the host did. Each function gives an event's step, if it has one."""

from checker.diagnosis.wording import count, quoted
from checker.emulator import events
from checker.emulator.events import Span, Target
from checker.emulator.recording.records import Pointed
from checker.steps import values
from checker.steps.recording import Recording
from checker.steps.timeline import BUFFERS, POINTERS, Refill, Step, Use, cells_of
from checker.steps.values import Layout


def step_of(recording: Recording, event: events.Event) -> Step | None:
    step = Step(event.where)
    match event:
        case events.Allocated(buffer=buffer):
            step.text = (
                f"The host allocates {count(buffer.size, 'byte')} for `{recording.layouts[buffer.number].name}`."
            )
            step.text = step.text.replace("The host", "A kernel", buffer.owner == "kernel")
            step.change(BUFFERS, buffer.number, "live")
            step.refill(cells_of(buffer.number), Refill(values.UNKNOWN if buffer.is_host_accessible else values.UNSET))
        case events.Freed():
            _freed(recording, event, step)
        case events.Copied():
            _copied(recording, event, step)
        case Pointed():
            _pointed(recording, event, step)
        case events.Launched(kernel=kernel, grid=grid, block=block):
            blocks = count(event.thread_count // event.block_size, "block") + _shape(grid)
            step.text = f"The host launches `{kernel}`: {blocks} of {count(event.block_size, 'thread')}{_shape(block)}."
        case events.Synchronized(call=call, error=error) if error:
            step.text = f"{quoted(call, 'A call')} reports the error of an earlier launch: {error}."
        case events.ApiError(call=call, error=error):
            step.text = f"{quoted(call, 'The call')} fails with `{error}`."
        case events.Refused():
            step.text = "The call is refused."
        case events.HostSegfault(target=target) | events.HostInvalidAccess(target=target):
            step.text = f"The host's own code uses {_place(recording, target)}."
            step.uses += _use(recording, "used", target, is_stray=True)
        case _:
            return None
    return step


def _shape(sizes: events.Dimensions) -> str:
    return f" ({' by '.join(map(str, sizes if sizes[2] > 1 else sizes[:2]))})" if sizes[1:] != (1, 1) else ""


def _place(recording: Recording, target: Target) -> str:
    if target.buffer and (layout := recording.layouts.get(target.buffer.number)):
        return f"`{layout.label(layout.name, target.offset) if target.offset else layout.name}`"
    if target.block:
        return quoted(target.block.name, "host memory")
    return {"null": "a null pointer", "host": "a host address"}.get(target.kind, "an address that leads nowhere")


def _inside(layout: Layout, offset: int) -> str:
    if offset == 0:
        return f"the start of buffer `{layout.name}`"
    return f"{count(abs(offset), 'byte')} {'past' if offset > 0 else 'before'} the start of buffer `{layout.name}`"


def _use(recording: Recording, how: str, target: Target, is_stray: bool) -> list[Use]:
    layout = recording.layouts.get(target.buffer.number) if target.buffer else None
    return [Use(how, layout.buffer.number, layout.cell_at(target.offset), "", is_stray)] if layout else []


def _range(recording: Recording, how: str, span: Span | None, is_refused: bool) -> list[Use]:
    if not (span and span.target.buffer):
        return []
    layout, offset = recording.layouts[span.target.buffer.number], span.target.offset
    first, last = layout.cell_at(offset), layout.cell_at(offset + span.extent - 1)
    row = layout.cell_at(offset + span.width - 1) - first + 1, max(layout.cell_at(offset + span.pitch) - first, 1)
    how = f"asked to {'read' if how == 'read' else 'write'}" if is_refused else how
    return [Use(how, layout.buffer.number, first, "", is_refused, last, row if span.rows > 1 else None)]


def _freed(recording: Recording, event: events.Freed, step: Step) -> None:
    place, released = _place(recording, event.target), event.released
    if released:
        step.change(BUFFERS, released.number, "freed")
    if event.how in ("collected", "reset"):
        reason = "nothing refers to it any more" if event.how == "collected" else "the device is reset"
        step.text = f"{place} is freed, as {reason}."
    elif released and released == event.target.buffer:
        step.text = f"{'A kernel' if event.how == 'kernel' else 'The host'} frees {place}."
    else:
        given = f"the address of {place}" if event.target.buffer or event.target.block else place
        if event.target.offset and (found := recording.pointee(event.target.address)):
            given = f"an address {_inside(*found)}"
        outcome = f"frees `{released.name}`, which starts there" if released else "fails, and frees nothing"
        step.text = f"The free is given {given}. It {outcome}."
        step.uses += _use(recording, "tried to free", event.target, is_stray=True)


def _copied(recording: Recording, event: events.Copied, step: Step) -> None:
    span = event.source or event.destination
    host = f"{quoted(event.host.name, 'an array')} on the host" if event.host else ""
    source, to = (_place(recording, side.target) if side else host for side in (event.source, event.destination))
    amount = count(span.width * span.rows, "byte") if span else "bytes"
    step.text = f"The host copies {amount} from {source} to {to}." if source else f"The host fills {amount} of {to}."
    if event.refused:
        step.text = (
            step.text.replace("copies", "asks to copy", 1).replace("fills", "asks to fill", 1) + " It is refused."
        )
    step.uses += _range(recording, "read", event.source, event.refused)
    step.uses += _range(recording, "wrote", event.destination, event.refused)


def _pointed(recording: Recording, event: Pointed, step: Step) -> None:
    told = []
    for name, address in event.addresses.items():
        found = recording.pointee(address) if address else None
        step.change(POINTERS, name, found and [found[0].buffer.number, found[0].cell_at(found[1])])
        if found:
            told.append(f"`{name.partition(' in ')[0]}` now points {'' if found[1] else 'at '}{_inside(*found)}.")
    step.text = " ".join(told[:3])
    if not event.addresses:
        step.refill(POINTERS, Refill())
        step.text = "From here on the host's pointers are not followed, as the program is too long."

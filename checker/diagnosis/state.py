"""What has happened so far to each buffer. Only `update` writes it; detectors read it, and take evidence from it."""

from collections import defaultdict
from dataclasses import dataclass, field

from checker.diagnosis.evidence import BYTE, POINTER_BYTES, KernelArrayUse, Memory, Table, pointer_kind
from checker.emulator import events
from checker.emulator.datatypes import DataType, Scalar
from checker.emulator.events import Argument, Buffer, Copied, Event, HostData, Launched, Operation, Target
from checker.emulator.runtime.abi import Action

_POINTER = DataType("pointer", 8, (Scalar(0, 8, "pointer"),), target=DataType("void", 0))
_TABLE_ENTRIES = 256


@dataclass
class RunState:
    """Its dicts are keyed by each buffer's number."""

    language: str = "pycuda"
    buffers: dict[int, Buffer] = field(default_factory=dict)
    given_names: dict[int, str] = field(default_factory=dict)  # of those that a check made
    live: dict[int, Buffer] = field(default_factory=dict)
    invalidly_freed: set[int] = field(default_factory=set)
    # The array last copied in; None once arrays of different types have filled parts of the buffer.
    uploads: dict[int, HostData | None] = field(default_factory=dict)
    # Each way in which a GPUArray has read the buffer, the earliest first.
    views: dict[int, list[HostData]] = field(default_factory=dict)
    # The kernel and parameter through which a buffer was last written, and through which it was last seen as a table.
    writers: dict[int, tuple[str, Argument]] = field(default_factory=dict)
    tables: dict[int, tuple[str | None, Argument]] = field(default_factory=dict)
    # One allocation may be carved into arrays. By offset, the kernel and parameter that last pointed there.
    parts: dict[int, dict[int, tuple[str, Argument]]] = field(default_factory=lambda: defaultdict(dict))
    last_copied: dict[int, range] = field(default_factory=dict)  # the bytes that the last copy or memset wrote
    fills: dict[int, Copied] = field(default_factory=dict)  # the memset that was the last to write it
    passed: events.ArgumentsPassed | None = None  # to the latest launch
    # Allocations whose address was stored in a function's parameter.
    stored_in_parameters: list[Buffer] = field(default_factory=list)
    unset_uploads: dict[int, events.UnsetUploaded] = field(default_factory=dict)
    downloaded: set[int] = field(default_factory=set)
    has_read_result: bool = False
    has_omissions: bool = False  # some launches and copies were left out, so what seems undone may have been done
    calls: list[Event] = field(default_factory=list)
    histories: dict[int, list[Event]] = field(default_factory=lambda: defaultdict(list))

    def begin(self, language: str) -> None:
        """Lets go of the events of earlier cells, which would pile up, but for the frees."""
        self.language, self.calls = language, []
        for number, history in self.histories.items():
            self.histories[number] = [event for event in history if isinstance(event, events.Freed) and event.released]

    @property
    def launches(self) -> list[Launched]:
        return [event for event in self.calls if isinstance(event, Launched)]

    def update(self, event: Event) -> None:
        self.calls.append(event)
        used: list[Buffer | None] = []
        match event:
            case events.Allocated(buffer=buffer):
                self.live[buffer.number] = buffer
                if event.into and event.into.kind == "parameter":
                    self.stored_in_parameters.append(buffer)
                used = [buffer]
            case events.FilledNothing(buffer=buffer):
                used = [buffer]
            case events.ArgumentsPassed():
                self.passed = event
            case events.HostInvalidFree(target=target) | events.HostInvalidAccess(target=target):
                used = [target.buffer]
                if target.buffer and isinstance(event, events.HostInvalidFree):
                    self.invalidly_freed.add(target.buffer.number)
            case events.Freed(target=target, released=released):
                used = [target.buffer, released]
                if released:
                    self.live.pop(released.number, None)
                if target.buffer and target.buffer != released:
                    self.invalidly_freed.add(target.buffer.number)
            case Copied():
                spans = event.source, event.destination, event.host.span if event.host else None
                used = [span.target.buffer for span in spans if span]
                if not event.refused:
                    self._note_copy(event)
            case events.ViewCreated(buffer=buffer, array=array):
                views = self.views.setdefault(buffer.number, [])
                if not any((view.type, view.layout) == (array.type, array.layout) for view in views):
                    views.append(array)
            case events.UnsetUploaded():
                self.unset_uploads[event.buffer.number] = event
            case events.BufferGiven():
                self.given_names[event.buffer.number] = event.name
            case events.RepeatsOmitted():
                self.has_omissions = True
            case events.Printed():
                self.has_read_result = True
            case Launched():
                used = [use.buffer for use in event.uses]
                used += [fault.target.buffer for fault in event.faults if fault.target]
                self._note_launch(event)
        for number, buffer in {buffer.number: buffer for buffer in used if buffer}.items():
            self.buffers.setdefault(number, buffer)
            self.histories[number].append(event)

    def _note_launch(self, launch: Launched) -> None:
        written = {use.buffer.number for use in launch.uses if use.write_end}
        self.has_read_result |= any(use.write_end and use.buffer.is_host_accessible for use in launch.uses)
        self.fills = {number: fill for number, fill in self.fills.items() if number not in written}
        for argument in launch.arguments + launch.variables:
            if argument.target and (buffer := argument.target.buffer):
                self.parts[buffer.number][argument.target.offset] = launch.kernel, argument
                if buffer.number in written:
                    self.writers[buffer.number] = launch.kernel, argument
                if argument.entries:
                    self.tables[buffer.number] = launch.kernel, argument

    def _note_copy(self, copy: Copied) -> None:
        self.has_read_result |= copy.kernel_bytes > 0
        if copy.source and copy.source.target.buffer:
            self.downloaded.add(copy.source.target.buffer.number)
        if not (copy.destination and (buffer := copy.destination.target.buffer)):
            return
        start = copy.destination.target.offset
        self.last_copied[buffer.number] = range(start, start + copy.destination.extent)
        if copy.destination.extent >= buffer.size:
            self.parts.pop(buffer.number, None)
        self.writers.pop(buffer.number, None)
        self.tables.pop(buffer.number, None)
        self.fills.pop(buffer.number, None)
        if copy.pattern.strip(b"\0") and not buffer.is_host_accessible:
            self.fills[buffer.number] = copy
        # A copy on the device may be the one that brings a result within the host's reach.
        self.has_read_result |= bool(copy.source and buffer.is_host_accessible)
        host, earlier = copy.host, self.uploads.get(buffer.number, copy.host)
        is_same_type = bool(earlier and host and earlier.type == host.type)
        self.uploads[buffer.number] = host if is_same_type or copy.destination.width == buffer.size else None
        if host and host.holds_addresses and host.values is not None and self.element(buffer) is _POINTER:
            starts = {row.address: Target(row.address, "device", row) for row in self.live.values()}
            addresses = host.values[:_TABLE_ENTRIES].tolist()
            if host.type.size == POINTER_BYTES and starts.keys() >= set(addresses):
                entries = tuple(starts[address] for address in addresses)
                self.tables[buffer.number] = None, Argument("", _POINTER, copy.destination.target, entries)

    def element(self, buffer: Buffer) -> DataType | None:
        """The best guess at what a buffer holds, when no kernel parameter says."""
        upload = self.uploads.get(buffer.number)
        if upload and upload.holds_addresses and upload.layout != "objects" and buffer.owner != "module":
            return _POINTER
        if buffer.type:
            return buffer.type.element or buffer.type
        return next((array.type for array in (upload, *self.views.get(buffer.number, ())) if array), None)

    def is_viewed_as(self, buffer: Buffer, kind: DataType) -> bool:
        return any(view.type == kind for view in self.views.get(buffer.number, ()))

    def memory(self, buffer: Buffer | None, name: str | None = None, element: DataType | None = None) -> Memory:
        if buffer is None:
            return Memory(name, 0)
        element = element or self.element(buffer)
        unit = element if element and element.size else BYTE
        name = name or buffer.name or self.given_names.get(buffer.number)
        return Memory(name, buffer.size, unit, buffer.where, buffer, self.histories[buffer.number])

    def reached_by(self, target: Target) -> Memory:
        if target.buffer or not (block := target.block):
            return self.memory(target.buffer)
        element = block.type and (block.type.element or block.type)
        return Memory(block.name, block.size, element if element and element.size else BYTE, block.where, block=block)

    def uploaded_twice(self) -> Memory | None:
        """A buffer that two lines filled from different arrays, with no use in between."""
        for number, history in self.histories.items():
            match history[-2:]:
                case [Copied() as first, Copied() as second] if first.host and second.host and first.destination:
                    if first.destination == second.destination and first.host.name != second.host.name:
                        return self.memory(self.buffers[number])
        return None

    def other_sides(self, copy: Copied, own: events.Span) -> tuple[Memory, ...]:
        spans = copy.source, copy.destination, copy.host.span if copy.host else None
        return tuple(self.reached_by(span.target) for span in spans if span and span is not own)

    def lost_allocation(self, target: Target | None) -> Memory | None:
        """For a pointer that holds no address: the one that it was surely meant to get, if any went missing."""
        unused = (
            buffer
            for buffer in self.stored_in_parameters
            if not any(isinstance(event, Launched | events.Freed) for event in self.histories[buffer.number])
        )
        return next(map(self.memory, unused), None) if target and pointer_kind(target) in ("null", "unset") else None

    def table(self, kernel: str | None, argument: Argument) -> Table:
        assert argument.target and argument.type.target
        element = argument.type.target.target
        rows = tuple(self.memory(entry.buffer, element=element) for entry in argument.entries)
        memory = self.memory(argument.target.buffer, argument.name, _POINTER)
        return Table(memory, argument.target.offset, argument.entries, rows, kernel)

    def table_of(self, row: Buffer | None) -> Table | None:
        """The latest table that was seen to point at this buffer."""
        for kernel, argument in reversed(self.tables.values()):
            if row and any(entry.buffer == row for entry in argument.entries):
                return self.table(kernel, argument)
        return None

    def usage(self, launch: Launched, buffer: Buffer, operation: Operation | None = None) -> KernelArrayUse:
        """The buffer as the kernel sees it: through a parameter, or as a row of a table that is one."""
        name, element, table = None, self.element(buffer), None
        named = operation and operation.name
        for argument in sorted(launch.arguments + launch.variables, key=lambda argument: argument.name != named):
            if not (argument.target and (pointee := argument.type.target)):
                continue
            row = next((row for row, entry in enumerate(argument.entries) if entry.buffer == buffer), None)
            if argument.target.buffer == buffer or row is not None:
                is_whole = argument.target.buffer == buffer
                name = argument.name if is_whole else f"{argument.name}[{row}]"
                pointers = [argument.target] if is_whole else argument.entries
                if any(one.buffer == buffer and one.offset for one in pointers) and (buffer.name or not is_whole):
                    name = None  # Elements are counted from the buffer's start, so a part cannot name the whole.
                if is_whole and launch.is_library_kernel:
                    name = None  # The student knows the buffer, and not our parameter.
                element = (pointee.element or pointee) if is_whole else pointee.target
                is_table = pointee.target and argument.target.kind == "device"
                table = self.table(launch.kernel, argument) if is_table else None
                break
        # Where nothing declares its elements, or only as bytes, go by what the kernel takes them for.
        if element is None or element.size < 2:
            width = operation.size if operation else _narrowest_access(launch, buffer)
            used_as = operation.element if operation else self.element(buffer)
            if width > 1 or element is None:
                element = used_as if used_as and (operation or used_as.size == width) else None
                element = element or (DataType(f"{width}-byte", width) if width > 1 else BYTE)
        is_read = any(use.buffer == buffer and not use.write_end for use in launch.uses)
        action = operation.action if operation else Action.READ if is_read else Action.WRITE
        return KernelArrayUse(launch, self.memory(buffer, name, element), action, table)


def _narrowest_access(launch: Launched, buffer: Buffer) -> int:
    if launch.accesses is None:
        return 1
    return min(launch.accesses["size"][launch.accesses["buffer"] == buffer.number].tolist(), default=1)

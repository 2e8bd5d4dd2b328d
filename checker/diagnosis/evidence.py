"""The facts behind findings. Words and pictures are made from these records, and from nothing else of the run."""

from collections.abc import Sequence
from dataclasses import field
from itertools import takewhile
from typing import Literal, NamedTuple

from checker.emulator import events
from checker.emulator.datatypes import DataType
from checker.emulator.events import Buffer, Copied, Event, Fault, Freed, HostData, Launched, Span, Target
from checker.emulator.runtime.abi import POISON, Action, Space
from checker.frozen import frozen
from checker.source.texts import Location

BYTE = DataType("byte", 1)
POINTER_BYTES = 8
_UNSET_POINTER = int.from_bytes(bytes([POISON]) * POINTER_BYTES)


def is_gone(target: Target) -> bool:
    return target.kind == "freed" or bool(target.block and target.block.is_gone)


def pointer_kind(target: Target) -> str:
    """Its `kind`, but for two cases that read better apart."""
    if abs(target.address % 2**64 - _UNSET_POINTER) < 2**32:
        return "unset"
    return "shared" if target.kind == "device" and target.buffer and target.buffer.is_host_accessible else target.kind


@frozen
class Memory:
    """A buffer, a thread's local variable or a block of the host's, under the student's name and units for it."""

    name: str | None
    size: int
    element: DataType = BYTE
    declared: Location | None = None
    buffer: Buffer | None = None
    history: Sequence[Event] = field(default=(), repr=False, compare=False)  # each event that used it, to the run's end
    block: events.HostBlock | None = None

    @property
    def origin(self) -> str | None:
        return self.buffer.owner if self.buffer else self.block.kind if self.block else None

    @property
    def is_variable(self) -> bool:
        return self.origin in ("local", "parameter", "static", "literal", "symbol")

    @property
    def ended_at(self) -> Location | None:
        return self.block.freed_at if self.block else self.free.where if self.free else None

    @property
    def length(self) -> int:
        return self.size // self.element.size

    @property
    def last(self) -> int:
        return self.length - 1

    @property
    def rows(self) -> int:
        return self.size // self.buffer.pitch if self.buffer and self.buffer.pitch else 1

    @property
    def space(self) -> Space:
        return self.buffer.space if self.buffer else Space.LOCAL

    @property
    def is_filled_once(self) -> bool:
        spans = (event.destination for event in self.history if isinstance(event, Copied))
        return len({span for span in spans if span and span.target.buffer == self.buffer}) == 1

    @property
    def is_allocated_in_elements(self) -> bool:
        """Whether a copy and a kernel each went as many elements in as it has bytes. One alone may be chance."""
        unit, copied, reached = self.element.size, set(), set()
        for event in self.history:
            if isinstance(event, Copied):
                spans = filter(None, (event.source, event.destination))
                copied |= {span.extent for span in spans if span.target.buffer == self.buffer}
            elif isinstance(event, Launched):
                faults = (fault for fault in event.faults if fault.target and fault.target.buffer == self.buffer)
                reached |= {fault.high // unit + 1 for fault in faults}
        return unit > 1 and unit * self.size in copied and self.size in reached

    @property
    def holds_data(self) -> bool:
        return not self.element.target

    def until(self, moment: Event | None) -> list[Event]:
        """Its history before that event."""
        return list(takewhile(lambda event: event is not moment, self.history))

    @property
    def free(self) -> Freed | None:
        frees = (event for event in self.history if isinstance(event, Freed))
        return next((free for free in frees if free.released == self.buffer), None)

    @property
    def end_reason(self) -> Literal["block", "module", "collected", "reset", "accident", "returned", "moved", "freed"]:
        """How it came to an end, for memory that has."""
        if self.block:
            return "returned" if self.is_variable else "freed"
        if self.space == Space.SHARED or not (free := self.free):
            return "block" if self.space == Space.SHARED else "module"
        if free.how == "collected" or free.how == "reset":
            return free.how
        match self.until(free)[-1:]:
            # A vector that grows copies its elements to other device memory, and then frees this.
            case [Copied(source=events.Span(), destination=events.Span(target=to)) as copy] if to.buffer != self.buffer:
                if copy.where == free.where and copy.call == free.call == "thrust::device_vector":
                    return "moved"
        return "accident" if free.target.buffer not in (None, self.buffer) else "freed"


@frozen
class Table:
    """An array of row pointers, as a kernel found it or, with no `kernel`, as it was copied in."""

    memory: Memory
    start: int  # the byte at which its entries begin
    entries: tuple[Target, ...]  # the first of them
    rows: tuple[Memory, ...]  # what each entry points into; it has no buffer if the entry leads nowhere
    kernel: str | None

    @property
    def length(self) -> int:
        return max(self.memory.size - self.start, 0) // POINTER_BYTES


@frozen
class DeviceAllocations:
    """All that lies on the device."""

    memories: tuple[Memory, ...]


@frozen
class CallHistory:
    """What the host did, in order, before and after a launch that was aborted, if there is one."""

    events: Sequence[Event] = field(repr=False)
    aborted: Launched | None


class Thread(NamedTuple):
    launch: Launched
    number: int


@frozen
class KernelArrayUse:
    """What one launch did with one array."""

    launch: Launched
    memory: Memory
    action: Action
    table: Table | None  # the table that it is, or is a row of

    @property
    def is_row(self) -> bool:
        return bool(self.table and self.table.memory.buffer != self.memory.buffer)


@frozen
class Access(KernelArrayUse):
    """One fault of a launch."""

    fault: Fault
    calls: CallHistory | None  # if the launch was aborted
    blamed_names: tuple[str, ...] = ()  # the parameters, or the kernel, that the cause blames
    blamed_test: Location | None = None
    is_count_partial: bool = False  # other accesses of its line went wrong too, maybe in other threads
    allowed: int = 1  # the bytes that the allocation has for each element, if too few
    related: Memory | None = None  # the allocation whose address never arrived, or that got two uploads

    @property
    def allowed_length(self) -> int:
        return self.memory.size // self.allowed

    @property
    def is_written(self) -> bool:
        return any(use.buffer == self.memory.buffer and use.write_end for use in self.launch.uses)

    @property
    def index(self) -> int:
        """The element that the first thread reached."""
        return (self.fault.target.offset if self.fault.target else self.fault.low) // self.memory.element.size

    @property
    def cell(self) -> tuple[int, int]:
        """The row, and the byte in it, of the lowest access to pitched memory."""
        return divmod(self.fault.low, self.memory.buffer.pitch if self.memory.buffer else 1)

    @property
    def has_values(self) -> bool:
        """Whether it is known what the first thread worked out."""
        return bool(self.fault.derivation and (self.fault.derivation.calculations or self.fault.derivation.tests))

    @property
    def could_barrier_help(self) -> bool:
        """Only a race's first pair is known, and in global memory others may lie in different blocks."""
        return self.memory.space == Space.SHARED or self.launch.thread_count == self.launch.block_size

    @property
    def ignores_block(self) -> bool:
        """Whether the address follows from the thread's place in its block, and not from which block that is."""
        derivation = self.fault.derivation
        kinds = {name.partition(".")[0] for name in derivation.inputs} if derivation else set()
        return bool(derivation and not derivation.is_from_data and "threadIdx" in kinds and "blockIdx" not in kinds)

    @property
    def thread(self) -> Thread:
        return Thread(self.launch, self.fault.thread)

    @property
    def other_thread(self) -> Thread:
        return Thread(self.launch, self.fault.other_thread)

    @property
    def threads(self) -> int:
        fault = self.fault
        return min(fault.threads, fault.site_threads) if self.memory.buffer else fault.site_threads

    @property
    def plurality(self) -> Literal["only", "one", "many"]:
        return "only" if self.launch.thread_count == 1 else "many" if self.threads > 1 else "one"

    @property
    def elsewhere(self) -> Literal["rows", "buffers"] | None:
        """Where else the same line made the same mistake."""
        return None if self.threads == self.fault.site_threads else "rows" if self.is_row else "buffers"

    @property
    def outcome(self) -> Literal["aborts", "aborts-later", "reallocated", "freed", "neighbour", "silent"]:
        """What a GPU makes of a stray access."""
        neighbour, buffer = self.fault.neighbour, self.memory.buffer
        if self.launch.abort.name == "ILLEGAL_ADDRESS":
            return "aborts-later" if neighbour and not self.memory.element.target else "aborts"
        if self.fault.target and self.fault.target.kind == "freed":
            return "reallocated" if neighbour and buffer and neighbour.name not in (None, buffer.name) else "freed"
        return "neighbour" if neighbour else "silent"


@frozen(kw_only=True)
class KernelOverflow(Access):
    operation: events.Overflow


@frozen(kw_only=True)
class KernelConversion(Access):
    conversion: events.Conversion


@frozen(kw_only=True)
class UnsetUploadUse(Access):
    upload: events.UnsetUploaded


@frozen
class GridShortfall(KernelArrayUse):
    """A launch that left work undone. Its grid has `blocks` of `block_size` along `axis`, or in all."""

    parameter: str
    guard: Location | None = None
    bound: str | None = None  # the argument, or product of arguments, that gives `wanted`
    wanted: int = 0
    highest: int = 0
    axis: str | None = None
    blocks: int = 0
    block_size: int = 0

    @property
    def threads(self) -> int:
        return self.blocks * self.block_size

    @property
    def blocks_needed(self) -> int:
        return -(-self.wanted // self.block_size)

    @property
    def is_rounded_down(self) -> bool:
        return (
            self.blocks == self.wanted // self.block_size == self.blocks_needed - 1 and self.highest + 1 == self.threads
        )


@frozen
class Transfer:
    """One side of a copy or a memset."""

    copy: Copied
    span: Span
    memory: Memory
    rows: tuple[Memory, ...] = ()  # the separate allocations that the copy takes for one
    writer: KernelArrayUse | None = None  # the launch that wrote all that was ever written to it
    step: int = 0  # how far apart the copy takes the rows of pitched memory to be
    related: Memory | None = None  # the allocation whose address never arrived
    other_memories: tuple[Memory, ...] = ()  # on the copy's other side

    @property
    def is_host_side(self) -> bool:
        return self.span is not self.copy.source and self.span is not self.copy.destination

    @property
    def action(self) -> Action:
        is_source = self.copy.destination if self.is_host_side else self.span is self.copy.source
        return Action.READ if is_source else Action.WRITE

    @property
    def outcome(self) -> Literal["refused", "host", "neighbour"]:
        return "refused" if self.copy.refused else "host" if self.is_host_side else "neighbour"

    @property
    def is_memset(self) -> bool:
        return not (self.copy.host or self.copy.source)

    @property
    def form(self) -> Literal["rows", "array", "bytes"]:
        return "rows" if self.span.rows > 1 else "array" if self.moved.element.size > 1 else "bytes"

    @property
    def covered(self) -> range:
        return range(self.span.target.offset, self.span.target.offset + self.span.extent)

    @property
    def is_before_start(self) -> bool:
        return self.covered.start < 0

    @property
    def moved(self) -> Memory:
        """The bytes that it moves, in the units of the host's array."""
        host = self.copy.host
        return Memory(None, self.span.width * self.span.rows, host.type if host and host.type.size else BYTE)

    @property
    def unit(self) -> int:
        """The bytes in an element, as either side has it."""
        return max(self.memory.element.size, self.moved.element.size)

    @property
    def is_unit_apart(self) -> bool:
        """Whether it moves as many elements as the memory has bytes."""
        return self.unit > 1 and self.moved.size == self.unit * self.memory.size

    @property
    def has_device_pitch(self) -> bool:
        """Whether the host's side steps by the device's pitch, and its rows would fit if they lay back to back."""
        device_side = self.copy.source or self.copy.destination
        buffer = device_side and device_side.target.buffer
        would_fit = 0 <= self.covered.start <= self.memory.size - self.moved.size
        return bool(buffer and buffer.pitch == self.span.pitch and would_fit)

    @property
    def is_about_unset(self) -> bool:
        """Whether its only fault is that it fetched bytes which nothing had written."""
        return bool(self.copy.unset_bytes) and not self.step

    @property
    def first_unset(self) -> int:
        return self.copy.first_unset // self.moved.element.size


@frozen(kw_only=True)
class UnsetDownloadUse(Transfer):
    use: events.HostUnsetUse


@frozen
class HostPointerUse:
    """A free, or the host's own access, at an address that may lie in `memory`."""

    event: Event
    target: Target
    memory: Memory
    table: Table | None = None  # one that has it as a row
    freed_instead: Memory | None = None  # what a free released instead
    action: Action | None = None  # of an access, where it is known
    size: int = 1

    @property
    def covered(self) -> range:
        return range(self.target.offset, self.target.offset + self.size)

    @property
    def is_gone(self) -> bool:
        return is_gone(self.target)

    @property
    def distance(self) -> Memory:
        return Memory(None, abs(self.target.offset), self.memory.element)

    @property
    def is_before_start(self) -> bool:
        return self.target.offset < 0

    @property
    def outcome(self) -> Literal["freed_instead", "kernel", "refused", "fatal", "undefined"]:
        if isinstance(self.event, events.HostInvalidFree):
            return "fatal" if self.event.is_fatal else "undefined"
        is_in_kernel = isinstance(self.event, Freed) and self.event.how == "kernel"
        return "freed_instead" if self.freed_instead else "kernel" if is_in_kernel else "refused"


@frozen
class LeakedOrUnread:
    """Memory that was never freed, or whose contents `launch` wrote and nothing fetched."""

    memories: tuple[Memory, ...]
    table: Table | None = None  # one that has them as rows
    launch: Launched | None = None
    copies: tuple[Copied, ...] = ()  # that may have been meant to fetch it

    @property
    def memory(self) -> Memory:
        return self.memories[0]

    @property
    def is_read(self) -> bool:
        return bool(self.launch and any(use.buffer == self.memory.buffer and use.read_end for use in self.launch.uses))

    @property
    def size(self) -> int:
        return sum(memory.size for memory in self.memories)


@frozen
class Reinterpretation:
    """The same bytes under two types: the element of `memory`, as a kernel declares it, and the host's."""

    kernel: str
    memory: Memory
    host: HostData
    is_upload: bool
    is_gpuarray: bool = False


@frozen(kw_only=True)
class MemsetAsFloats(Reinterpretation):
    """A memset's bytes, read as floats."""

    fill: Copied
    given: int
    found: float


@frozen
class ArrayLayout:
    """An array whose bytes do not lie row by row."""

    array: HostData
    name: str | None
    beside: str | None = None  # the array in rows that it meets
    kernel: str | None = None


@frozen
class PackedArguments:
    """A launch's arguments, and the first that does not fit its parameter, if they can be paired."""

    call: events.ArgumentsPassed
    passed: int  # bytes
    declared: int
    parameter: tuple[str, DataType, int] | None = None
    given: events.PassedArgument | None = None
    is_only_misfit: bool = False  # each other argument fits its own parameter

    @property
    def outcome(self) -> Literal["unsized", "refused", "silent"]:
        if any(given.form == "invalid" for given in self.call.given):
            return "unsized"
        return "refused" if self.passed > self.declared or not self.passed else "silent"


@frozen
class StreamConflict:
    """Two steps that used the same bytes of `memory`, with nothing to order them."""

    race: events.StreamRace
    memory: Memory
    record: events.StreamOp | None  # of an event that could have ordered them

    @property
    def is_handover(self) -> bool:
        """Otherwise the streams may have been meant to have memory of their own, which a wait would hide.

        That is so if they do the same work, or if the earlier step only reads and no event shows a wish for order.
        """
        if self.race.actions[0] == Action.READ and not self.record:
            return False
        earlier, later = self.race.earlier, self.race.later
        own = (step for step in (*self.race.history, later) if step.stream == later.stream)
        return not any((step.what, step.name) == (earlier.what, earlier.name) for step in own)

    @property
    def covered(self) -> range:
        return range(self.race.low, self.race.high + 1)

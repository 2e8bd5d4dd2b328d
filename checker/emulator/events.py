"""What the emulator records. Events state facts; judging them is the work of `checker.diagnosis`."""

from dataclasses import field
from typing import Any, Literal

import numpy as np

from checker.emulator.datatypes import DataType
from checker.emulator.runtime.abi import Abort, Action, Lack, Problem, Space
from checker.frozen import frozen
from checker.source.texts import Location

Array = np.ndarray[Any, Any]
Dimensions = tuple[int, int, int]
# "argument" is the temporary behind In, Out or InOut; "raw" is from cudaMalloc or checker.pointers; "kernel" is device
# malloc. The host can follow the addresses of the last three too.
Owner = Literal["pycuda", "argument", "raw", "kernel", "module", "managed", "pagelocked", "registered", "library"]


@frozen
class Buffer:
    number: int  # never reused, unlike an address
    address: int
    size: int
    position: int  # where a GPU would have packed it, relative to its neighbours
    space: Space
    owner: Owner
    name: str | None
    where: Location | None
    type: DataType | None = None
    pitch: int = 0
    width: int = 0
    is_host_accessible: bool = False  # the host can read and write it in place
    is_in_container: bool = False  # an object, such as a vector, frees it


@frozen
class HostBlock:
    """A piece of a C program's host memory. A "symbol" is the host's stand-in for a variable of the device's."""

    address: int
    size: int
    kind: Literal["malloc", "new", "new[]", "local", "parameter", "static", "literal", "symbol", "function"]
    name: str | None
    where: Location | None  # its allocation or declaration
    type: DataType | None  # of the variable, or of the elements that were allocated
    is_gone: bool = False  # freed, or its function has returned
    freed_at: Location | None = None


@frozen
class Target:
    """What an address pointed at when it was used."""

    address: int
    kind: Literal["device", "freed", "host", "null", "wild", "unset"]
    buffer: Buffer | None = None
    block: HostBlock | None = None  # for a host address in a C program

    @property
    def offset(self) -> int:
        memory = self.buffer or self.block
        return self.address - memory.address if memory else 0


@frozen
class HostData:
    name: str | None
    type: DataType
    shape: tuple[int, ...]
    layout: Literal["rows", "columns", "objects"]
    values: Array | None = None  # in memory order, and only in a detailed run
    holds_addresses: bool = False  # its first item is a device address, or an allocation
    address_taken_at: Location | None = None  # if the array is gone by now: the line that gave its address to the copy
    span: "Span | None" = None  # in a C program, where the copy's rows lie; they may leave the target's memory


@frozen
class Event:
    where: Location | None


@frozen
class Allocated(Event):
    buffer: Buffer
    into: HostBlock | None = None  # in a C program, where its address was stored


@frozen
class Freed(Event):
    """A free was asked for. `released` is what a GPU would free, which need not be the target."""

    target: Target
    released: Buffer | None
    how: Literal["call", "collected", "kernel", "reset"]
    call: str = ""
    pointer: str | None = None  # in a C program, the argument
    is_in_destructor: bool = False


@frozen
class Span:
    """One side of a copy: `rows` runs of `width` bytes, `pitch` apart."""

    target: Target
    width: int
    rows: int = 1
    pitch: int = 0

    @property
    def extent(self) -> int:
        return (self.rows - 1) * self.pitch + self.width


@frozen
class Copied(Event):
    """A copy or a memset. A side that is None is the host, or a memset's constant."""

    call: str
    source: Span | None
    destination: Span | None
    host: HostData | None
    refused: bool = False
    unset_bytes: int = 0  # of those that reached the host
    first_unset: int = 0
    kernel_bytes: int = 0
    pattern: bytes = b""  # what a memset repeats


@frozen
class FilledNothing(Event):
    """A memset was given a size of 0."""

    buffer: Buffer


@frozen
class ViewCreated(Event):
    """A GPUArray was laid over a buffer, with a new element type or order."""

    buffer: Buffer
    array: HostData


@frozen
class Argument:
    """A kernel parameter and what it received, or a module's variable and what it holds."""

    name: str
    type: DataType
    target: Target | None = None
    entries: tuple[Target, ...] = ()  # the first pointers of a table
    integer: int | None = None
    # What the kernel multiplies by in this pointer's indices: numbers, and the names of other arguments.
    row_lengths: tuple[int | str, ...] = ()


@frozen
class PassedArgument:
    """An argument as Python passed it."""

    text: str | None
    form: Literal["address", "scalar", "record", "array", "invalid"]
    type: DataType
    offset: int
    # Of a GPUArray. The strides are in bytes.
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()


@frozen
class ArgumentsPassed(Event):
    kernel: str
    parameters: tuple[tuple[str, DataType, int], ...]  # name, type and offset
    given: tuple[PassedArgument, ...]
    is_prepared: bool = False  # the types are those given to `prepare`, not the values' own


@frozen
class Operation:
    """A place in a kernel's source, and what it does."""

    where: Location | None
    action: Action
    size: int
    name: str
    element: DataType | None
    is_in_library: bool = False  # `where` is then the call that launched the kernel


@frozen
class Calculation:
    """A value that a thread worked out or read, such as `i` = 1 * 16 + 4 = 20."""

    where: Location | None
    role: Literal["variable", "argument", "index", "read"]  # an "argument" is passed to a device function
    name: str  # or the expression, where there is no variable
    working: str  # the expression with the thread's numbers in it
    value: str  # empty if it is not known
    changes: int = 0  # how many times it has been worked out from its own last value


@frozen
class Comparison:
    """A condition that a thread tested. Unless it compares two numbers, it has no `operator`."""

    where: Location | None
    text: str
    holds: bool
    left: float = 0
    operator: str = ""
    right: float = 0


@frozen
class Derivation:
    """How one thread came to a fault: what went into its address or its operands, and the tests on the way."""

    calculations: tuple[Calculation, ...] = ()
    tests: tuple[Comparison, ...] = ()
    is_tested: bool = False  # some condition on the way used what went into the address, even if it is not in `tests`
    pointer: str = ""  # with its indices, as in `rows[3]`
    inputs: frozenset[str] = frozenset()  # the built-in variables and arguments that went into the address
    is_from_data: bool = False  # so did an element of an array, or something that is not known
    is_selected: bool = False  # a condition on the way may have kept other threads out
    is_in_loop: bool = False
    is_update: bool = False  # a store, of a value that was worked out from what the same element held
    steps: tuple[tuple[int, int], ...] = ()  # each index that was added to the pointer, and the bytes in its unit
    barriers: tuple[Location | None, ...] = ()  # in a race, the kernel's nearest
    declared: Location | None = None  # of a variable that was read before it was set


@frozen
class Fault:
    """Every thread of one launch that made the same mistake at the same place."""

    problem: Problem
    operation: Operation
    target: Target | None
    variable: Operation | None  # the declaration, when the memory is a local variable
    low: int  # byte offsets
    high: int
    thread: int  # the lowest-numbered, counted through the grid
    threads: int
    other: Operation | None
    other_thread: int
    # A subscript that left its row, and the row's length; an overflow's operands; or the blocks that fill a GPU.
    index: int
    bound: int
    neighbour: Buffer | None  # what the stray access landed on
    site_threads: int = 0  # as `threads`, but over every buffer, such as all the rows of a table
    lack: Lack = Lack.UNKNOWN  # of a race
    derivation: Derivation | None = None  # of `thread`
    other_derivation: Derivation | None = None
    retracing_error: str = ""  # a bug of ours, if that is why it has none


@frozen
class BufferUse:
    """How far into a buffer a launch read and wrote, in bytes."""

    buffer: Buffer
    read_end: int
    write_end: int


@frozen
class Guard:
    """What a comparison of the thread's index with a size argument saw."""

    where: Location | None
    parameter: str
    axes: int
    highest: int
    stride: int
    size: int  # one past the last index that it lets through
    lowest: int = 0
    is_shifted: bool = False  # another argument goes into the index, as the start of a chunk does


@frozen
class LineCounts:
    where: Location | None
    load_requests: int = 0
    load_sectors: int = 0
    store_requests: int = 0
    store_sectors: int = 0
    shared_requests: int = 0
    bank_conflicts: int = 0
    atomic_turns: int = 0  # a warp's atomic takes one for each lane that shares an address
    active_lanes: float = 32  # on average, over the line's instructions


@frozen
class Launched(Event):
    kernel: str
    grid: Dimensions
    block: Dimensions
    shared_bytes: int
    arguments: tuple[Argument, ...]
    variables: tuple[Argument, ...]
    faults: tuple[Fault, ...]
    abort: Abort
    uses: tuple[BufferUse, ...]
    guards: tuple[Guard, ...]
    can_store: bool
    global_reads: int
    global_writes: int
    services: int  # calls of printf, malloc and free
    last_storing: Dimensions
    counts: tuple[LineCounts, ...] = ()  # only in a run that counts
    # Only in a detailed run: thread, buffer (its number), offset, size, writes and line of a random one in
    # `access_stride` of them.
    accesses: Array | None = None
    access_stride: int = 1
    decides_by_data: bool = True
    defined_at: Location | None = None
    fixed_guards: tuple[Guard, ...] = ()  # comparisons with a constant, which have no `parameter`
    is_library_kernel: bool = False  # not the user's own, as with GPUArray's arithmetic or Thrust's algorithms
    stores: tuple[Operation, ...] = ()  # the kernel's lines that can write to memory

    @property
    def block_size(self) -> int:
        return self.block[0] * self.block[1] * self.block[2]

    @property
    def thread_count(self) -> int:
        return self.block_size * self.grid[0] * self.grid[1] * self.grid[2]


@frozen
class ValuesPassed(Event):
    """In a check, the numbers that a launch or a copy took from the host or left for it, other than in `HostData`."""

    arguments: tuple[Array, ...] = ()  # a kernel's, pointers aside
    # In memory that the host can reach: what the device read, and what kernels wrote.
    read: tuple[Array, ...] = ()
    written: tuple[Array, ...] = ()


@frozen
class Printed(Event):
    """Device printf output reached the host."""


@frozen
class Synchronized(Event):
    """An explicit wait, or any call that reported an earlier launch's error."""

    call: str
    error: str | None


@frozen
class WaitedToFree(Event):
    """A free had to wait for a stream that the program itself had not waited for."""


@frozen
class CompilerDiagnostic(Event):
    severity: str
    message: str
    typed: str = ""  # the line as it was typed, where `where.text` is what the compiler got


@frozen
class Refused(Event):
    """A call that PyCUDA or the driver turns down. `reason` picks the wording, and `facts` fill it in."""

    reason: str
    facts: dict[str, Any] = field(default_factory=dict)


@frozen
class NotSupported(Event):
    feature: str
    advice: str = ""  # in place of the general one


@frozen
class LibraryReport(Event):
    """A library that a kernel called has seen a mistake. The cause's words say what the numbers are."""

    cause: str
    one: float
    other: float
    operands: tuple[float, ...] = ()


@frozen
class OrderAssumed(Event):
    """An access relies on an order that a GPU may keep, and that CUDA does not promise."""

    cause: str
    kernel: str
    name: str  # of the memory


@frozen
class NotChecked(Event):
    """The run went on, but a check could not be made at this line. It is no finding: the line may well be right."""

    what: str  # follows "Not checked:", as in "whether the host's later accesses to `a` race with the copy"


@frozen
class LaunchProgress(Event):
    """Progress, which is shown and not kept."""

    kernel: str
    launches: int
    seconds: float
    seconds_left: float | None
    loop: Location | None = None  # the loop that has so long left, if not this launch alone
    watches_clock: bool = False  # the program keeps reading a clock of the host's


@frozen
class BufferGiven(Event):
    """A check has made this buffer, and passed it to the answer's parameter of this name."""

    buffer: Buffer
    name: str


@frozen
class RepeatsOmitted(Event):
    """A long run has left out so many launches and copies so far, each of which only repeated earlier ones."""

    launches: int
    threads: int
    copies: int


@frozen
class HostSegfault(Event):
    """The host followed a bad address, and the process is about to die."""

    target: Target
    pointer: str | None = None  # in a C program, the pointer's name
    inside: str | None = None  # the library function that the line called, if the access was in there


@frozen
class HostInvalidAccess(Event):
    """The first time that a line of a C program left its host memory, or used memory that was gone."""

    target: Target  # it has a `block`, or a `buffer` that the host can reach
    size: int
    action: Action
    pointer: str | None
    inside: str | None


@frozen
class HostBadIndex(Event):
    """A C program's index left a row, a member array or a vector's size, though not the memory around it."""

    array: str | None
    index: int
    length: int
    is_vector: bool


@frozen
class HostInvalidFree(Event):
    """`free`, `realloc`, `delete` or `delete[]` was given something that it did not allocate, or not any more."""

    call: str
    target: Target
    pointer: str | None
    is_fatal: bool


@frozen
class UnsetOrigin:
    """The host's memory in which an unset value started."""

    name: str | None
    where: Location | None
    is_variable: bool = False
    buffer: Buffer | None = None  # if the runtime API allocated it


@frozen
class HostUnsetUse(Event):
    """The first time that the host used a value from this origin, other than to copy it."""

    origin: UnsetOrigin
    expression: str | None
    inside: str | None  # the library function that used it
    element: int | None = None  # its index in the array that held it


@frozen
class UnsetAvoided(Event):
    """The copy at `where` brought unset bytes. Python picks out or counts the others, or overwrites these."""

    buffer: Buffer


@frozen
class UnsetUploaded(Event):
    """A copy gave this buffer bytes that the host had not set."""

    buffer: Buffer
    origin: UnsetOrigin


@frozen
class Overflow:
    """A signed operation whose result does not fit its type."""

    left: int
    operator: str
    right: int
    bits: int

    @property
    def exact(self) -> int:
        """A division overflows only as the lowest integer over -1."""
        left, right = self.left, self.right
        if self.operator == "<<":
            return left << right
        return {"+": left + right, "-": left - right, "*": left * right}.get(self.operator, -left)

    @property
    def wrapped(self) -> int:
        half = 1 << self.bits - 1
        return (self.exact + half) % (2 * half) - half


@frozen
class HostOverflow(Event):
    """The first at this place in a C program's host code."""

    operation: Overflow
    inside: str | None  # the library function that made it


@frozen
class Conversion(Event):
    """The first time at this place that a float was converted to an integer that cannot hold it."""

    value: float
    bits: int
    is_signed: bool

    @property
    def lowest(self) -> int:
        return -1 << self.bits - 1 if self.is_signed else 0

    @property
    def highest(self) -> int:
        return self.lowest + (1 << self.bits) - 1


@frozen
class HostKept(Event):
    """In a check, the first block of a C program's own heap that was still allocated at the end."""

    block: HostBlock


@frozen
class HostCrashed(Event):
    """A C program is ending on a signal, and not for a bad address. "locals" outgrew the stack without recursion."""

    cause: Literal["abort", "division", "recursion", "locals"]
    block: HostBlock | None = None  # the variable that did not fit


@frozen
class CopyDirectionMismatch(Event):
    """A copy's direction does not fit its addresses. Unless it `is_refused`, the GPU goes by the addresses."""

    call: str
    direction: str  # such as cudaMemcpyHostToDevice
    to: Target
    source: Target
    to_name: str | None
    source_name: str | None
    is_refused: bool
    size: int = 0


@frozen
class ApiError(Event):
    """A call of the runtime API gave this error. It follows the call's other events."""

    call: str  # for a launch, the kernel's name
    error: str  # such as cudaErrorInvalidValue
    is_launch: bool
    is_discarded: bool  # the program did not keep the status; a launch gives none
    is_sticky: bool  # it is the error of an earlier kernel
    reason: str = ""  # where it is known, a variant of the cause `ignored-error`


@frozen
class ErrorFetched(Event):
    """The program asked for the last error, got one, and kept it."""

    error: str


@frozen
class PrintfLost(Event):
    """The program ended without waiting for this launch, so what it printed never appeared."""

    kernel: str
    text: str  # the start of it


@frozen
class Stream:
    """A stream. The default one is number 0."""

    number: int
    name: str | None = field(default=None, compare=False)  # A check's stream is named once an answer receives it.
    is_blocking: bool = True  # whether it takes turns with the default stream
    where: Location | None = None  # its creation


@frozen
class StreamOp:
    """A piece of work on a stream, or something that the host did. They are numbered as the program made them."""

    number: int
    where: Location | None
    stream: Stream | None  # None is the host
    # An "upload" is a plain copy from ordinary host memory, which is not finished when its call returns.
    what: Literal["launch", "copy", "upload", "memset", "allocation", "free", "callback", "record", "wait", "access"]
    name: str  # of the kernel, event or call
    # For a wait: the last step of each stream that it newly waited for.
    awaited: tuple[int, ...] = ()


@frozen
class StreamRace(Event):
    """Two steps used the same bytes, at least one changing them, and nothing ordered them."""

    earlier: StreamOp
    later: StreamOp
    actions: tuple[Action, Action]
    buffer: Buffer
    low: int  # the first and last bytes that both used. For the host, those of its first such access
    high: int
    history: tuple[StreamOp, ...]  # the latest steps, ending with `later`; `earlier` may have dropped out


@frozen
class ElapsedTimeQueried(Event):
    """The time between two events was asked for, though the host had not waited for one of them."""

    unfinished: StreamOp  # the event's record
    is_ready: bool  # true when the program tried again until it was, and so handled the error
    history: tuple[StreamOp, ...]


@frozen
class ClockRead(Event):
    """The first time that the program asked for the time between two events, or read a clock of the host's."""

    is_hosts: bool


@frozen
class ClockReadEarly(Event):
    """The host read a clock before this launch and again after it, without having waited for it."""

    launch: StreamOp
    read_at: Location | None


@frozen
class ApiRaised(Event):
    """An exception from a use of PyCUDA ended the script or the cell."""

    type: str
    message: str

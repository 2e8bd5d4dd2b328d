"""For the check of an exercise: the values that pass between host and device other than by a copy to or from the host.

They are a kernel's arguments, and the contents of memory that both sides can reach. What the device leaves in such
memory is the host's from then on, so a run that scrambles results does it here.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from checker.emulator.compiler.program import Kernel
from checker.emulator.datatypes import DataType
from checker.emulator.device import Device
from checker.emulator.events import Array, ValuesPassed
from checker.emulator.footprints import BufferAccess
from checker.emulator.memory import Allocation
from checker.emulator.runtime.abi import Action, ByteState
from checker.source.texts import Location

_FROM_KERNEL = np.uint8(ByteState.FROM_KERNEL.value)


def scramble(data: Array, state: Array, which: ByteState) -> None:
    """Alters the bytes in that state as they reach the host, to show whether a result depends on them."""
    chosen = (state & which.value) != 0
    # This changes every byte. A plain sum or exclusive or could cancel out on data that reaches the host twice.
    data[chosen] = data[chosen] * 5 + 0x25


def _numbers(data: Array, element: DataType | None, state: Array | None = None) -> list[Array]:
    """The numbers in these bytes, in one array for each type. With a `state`, only those that a kernel wrote."""
    element = element and (element.element or element)
    if not (element and 0 < element.size <= data.size):
        return []
    count = data.size // element.size
    by_type: dict[str, list[Array]] = defaultdict(list)
    for scalar in element.scalars:
        if scalar.kind != "pointer" and scalar.size in (2, 4, 8):
            dtype = f"{scalar.form[0]}{scalar.size}"
            members: Array = np.ndarray(count, dtype, data, scalar.offset, (element.size,))
            if state is not None:
                members = members[(state[scalar.offset :: element.size][:count] & _FROM_KERNEL) != 0]
            by_type[dtype].append(members)
    return [np.concatenate(members) for members in by_type.values()]


def _element(allocation: Allocation) -> DataType | None:
    """As the host sees it, since a kernel may read the same bytes several at a time."""
    return allocation.buffer.type or allocation.element


class LaunchValues:
    """Made just before a launch, and finished just after it. The host's memory must be unprotected at both times."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._before = [(shared, shared.data.copy(), shared.state.copy()) for shared in device.memory.shared_with_host]
        for shared, _, _ in self._before:
            shared.state[...] &= ~_FROM_KERNEL  # The host may have overwritten an earlier kernel's bytes.

    def finish(
        self, where: Location | None, kernel: Kernel, arguments: bytes, accesses: Iterable[BufferAccess]
    ) -> ValuesPassed:
        read_ends: dict[int, int] = defaultdict(int)
        for access in accesses:
            if access.action != Action.WRITE:
                read_ends[access.buffer.number] = max(read_ends[access.buffer.number], access.bytes.end)
        read, written = [], []
        for shared, data, state in self._before:
            read += _numbers(data[: read_ends[shared.buffer.number]], _element(shared))
            written += _numbers(shared.data, _element(shared), shared.state)
            if self._device.scramble:
                scramble(shared.data, shared.state, ByteState.FROM_KERNEL)
                shared.state[...] &= ~_FROM_KERNEL
            else:
                shared.state[...] |= state & _FROM_KERNEL
        packed = np.frombuffer(arguments, np.uint8)
        passed = (_numbers(packed[given.offset :][: given.type.size], given.type) for given in kernel.parameters)
        by_value = tuple(numbers for argument in passed for numbers in argument)
        return ValuesPassed(where, by_value, tuple(read), tuple(numbers for numbers in written if numbers.size))


def after_copy(
    device: Device, where: Location | None, to: Allocation, source: Allocation, data: Array, state: Array
) -> None:
    """`data` and `state` are the destination's, in a copy that CUDA regards as being within the device."""
    if to.buffer.is_host_accessible == source.buffer.is_host_accessible:
        return
    element = _element(source if source.buffer.is_host_accessible else to)
    if source.buffer.is_host_accessible:
        device.record(ValuesPassed(where, read=tuple(_numbers(data.flatten(), element))))
        return
    written = _numbers(data.flatten(), element, state.flatten())
    device.record(ValuesPassed(where, written=tuple(numbers for numbers in written if numbers.size)))
    if device.scramble:
        scramble(data, state, device.scramble)
        state[...] &= ~_FROM_KERNEL

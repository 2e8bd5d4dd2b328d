"""Host arrays and GPUArrays whose element type is not the one that the kernel declares."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from checker.diagnosis.evidence import Memory, MemsetAsFloats, Reinterpretation
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.datatypes import MAX_SCALARS, DataType, Scalar, from_numpy
from checker.emulator.events import BufferUse, Copied, HostData, Launched, Target
from checker.source.texts import Location


def same_kind(first: Scalar, second: Scalar) -> bool:
    """A pointer travels as an integer of its size, and signedness changes no bytes."""
    return first.size == second.size and (first.kind == "float") == (second.kind == "float")


@lru_cache(maxsize=256)
def agree(declared: DataType, host: DataType) -> bool:
    """Whether each scalar that the kernel declares finds its like on the host, as `float4` does in float32."""
    if declared.is_raw_bytes or (host.is_raw_bytes and host.name != "bool"):
        return True
    if declared.scalars[0].path.startswith("._vptr"):
        return True  # A class with virtual functions stands for any that derives from it.
    if MAX_SCALARS in (len(declared.scalars), len(host.scalars)):
        return True
    at_offset = {scalar.offset: scalar for scalar in host.scalars}
    return all(
        (found := at_offset.get((start + scalar.offset) % host.size)) and same_kind(found, scalar)
        for start in range(0, math.lcm(declared.size, host.size), declared.size)
        for scalar in declared.scalars
    )


def _is_pointer(variable: DataType | None) -> bool:
    return bool(variable and variable.target and not variable.element)


def _finding(where: Location | None, reading: Reinterpretation) -> Finding:
    declared, host, buffer = reading.memory.element, reading.host, reading.memory.buffer
    could_be_addresses, variant = host.type.name == "uint64" or host.type.target, "scalar"
    block = host.span and host.span.target.block
    if not reading.is_upload and block and block.kind in ("local", "parameter", "static") and _is_pointer(block.type):
        variant = "into-pointer"
    elif declared.target and not could_be_addresses:
        variant = "data-as-table"
    elif host.holds_addresses and buffer and buffer.owner == "module":
        variant = "address-into-array"
    elif could_be_addresses and declared.scalars[0].kind == "float":
        variant = "table-as-data"
    elif len(declared.scalars) > 1:
        variant = "record-layout" if len(host.type.scalars) > 1 else "members"
    return Finding(f"element-type.{variant}", where, reading)


def on_launch(launch: Launched, state: RunState) -> Iterator[Finding]:
    uses = {use.buffer.number: use for use in launch.uses}
    for argument in launch.arguments + launch.variables:
        if not (argument.target and (declared := argument.type.target)):
            continue
        paths = [(argument.name, argument.target, declared)]
        if declared.target:
            paths += [(f"{argument.name}[{row}]", entry, declared.target) for row, entry in enumerate(argument.entries)]
        for name, target, element in paths:
            use = uses.get(target.buffer.number) if target.buffer else None
            is_copied = bool(use) and _holds_last_copy(target, launch, state)
            if use and use.read_end and is_copied and use.buffer.number in state.fills:
                yield from _filled(launch, state.memory(use.buffer, name, element.element or element), state)
            if use and (array := _disagreeing_array(element, use, is_copied, state)):
                memory = state.memory(use.buffer, name, element.element or element)
                is_gpuarray = state.is_viewed_as(use.buffer, array.type)
                yield _finding(launch.where, Reinterpretation(launch.kernel, memory, array, True, is_gpuarray))
                break


def _holds_last_copy(target: Target, launch: Launched, state: RunState) -> bool:
    """Whether the last copy into its buffer reached this array, which ends where another argument's starts."""
    assert target.buffer
    others = (given.target for given in launch.arguments if given.target and given.target.buffer == target.buffer)
    end = min((other.offset for other in others if other.offset > target.offset), default=target.buffer.size)
    copied = state.last_copied.get(target.buffer.number, range(0))
    return copied.start < end and target.offset < copied.stop


def _disagreeing_array(declared: DataType, use: BufferUse, is_copied: bool, state: RunState) -> HostData | None:
    number = use.buffer.number
    views = state.views.get(number, [])
    # A view of another type says that the bytes are meant to be read both ways.
    if views and not any(agree(declared, view.type) for view in views):
        return views[0]
    upload = state.uploads.get(number) if use.read_end and is_copied and number not in state.writers else None
    if upload is None or state.is_viewed_as(use.buffer, upload.type) or agree(declared, upload.type):
        return None
    return upload


def _filled(reader: Launched | Copied, memory: Memory, state: RunState) -> Iterator[Finding]:
    """All ones is a NaN, and is used as one. A word that makes an ordinary float was surely worked out to."""
    assert memory.buffer
    fill, scalars = state.fills[memory.buffer.number], memory.element.scalars
    size = scalars[0].size if scalars and all(scalar.kind == "float" for scalar in scalars) else 0
    if size not in (2, 4, 8) or not fill.pattern.strip(b"\xff"):
        return
    raw = np.frombuffer(fill.pattern * 8, np.uint8)
    found = raw[:size].view(f"<f{size}")[0]
    if len(fill.pattern) == 1 or abs(found) < np.finfo(found.dtype).tiny:
        host = HostData(fill.call, from_numpy(raw.dtype), (memory.size,), "rows", raw)
        name, given = (
            reader.kernel if isinstance(reader, Launched) else reader.call,
            int.from_bytes(fill.pattern, "little"),
        )
        filling = MemsetAsFloats(name, memory, host, True, fill=fill, given=given, found=float(found))
        yield Finding("memset-as-floats", reader.where, filling)


def on_copy_back(copy: Copied, state: RunState) -> Iterator[Finding]:
    buffer = copy.source and copy.source.target.buffer
    if not (buffer and copy.source and copy.host):
        return
    start, copied_in = copy.source.target.offset, state.last_copied.get(buffer.number, range(0))
    is_filled = buffer.number in state.fills and start < copied_in.stop and copied_in.start < start + copy.source.extent
    if is_filled and not copy.refused:
        yield from _filled(copy, state.memory(buffer, element=copy.host.type), state)
    if not (copy.kernel_bytes and buffer.number in state.writers):
        return
    parts = state.parts[buffer.number]
    first = max((offset for offset in parts if offset <= start), default=start)
    copied = [parts[offset] for offset in sorted(parts) if first <= offset < start + copy.source.extent]
    # A copy of several arrays of different types can fit only some of them.
    if len({argument.type.target for _, argument in copied}) != 1:
        return
    kernel, argument = copied[0]
    declared = argument.type.target
    # One member of a struct may be fetched by itself, and a GPUArray's own type was judged at the launch.
    if declared is None or copy.source.width < declared.size or state.is_viewed_as(buffer, copy.host.type):
        return
    if not agree(declared, copy.host.type):
        memory = state.memory(buffer, argument.name, declared.element or declared)
        yield _finding(copy.where, Reinterpretation(kernel, memory, copy.host, is_upload=False))

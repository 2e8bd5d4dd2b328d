"""What the instrumenter needs to know about the IR before it rewrites it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from typing import TypeVar

from checker.emulator.compiler import supported
from checker.emulator.compiler.ir import Function, Instruction, Module, Type, Value

T = TypeVar("T")
_WRITING_CALLS, _COPYING_CALLS = ("llvm.mem", "pf.atomic."), ("llvm.memcpy", "llvm.memmove")
_LINGERING_CALLS = ("llvm.mem", "vprintf", "pf.malloc", "pf.free", "pf.missing", "pf.report", "pf.generator")
_COPYING = {"phi", "freeze", "bitcast", "sext", "zext", "trunc", "fpext", "extractvalue", "insertvalue"}
SHUFFLE = "pf.sync.SHUFFLE"
_CHOOSING = ("llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax", "pf.maths.fmin", "pf.maths.fmax")


def closure(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> list[T]:
    """The starts, and all that can be reached from them in a graph."""
    found = dict.fromkeys(starts)
    pending = list(found)
    while pending:
        fresh = dict.fromkeys(node for node in following(pending.pop()) if node not in found)
        found |= fresh
        pending += fresh
    return list(found)


def calls(module: Module, function: Function) -> list[Instruction]:
    """Its calls of the module's own functions."""
    return [step for step in function.instructions if step.opcode == "call" and step.detail in module.functions]


def callees(module: Module, function: Function) -> list[Function]:
    return [module.functions[call.detail] for call in calls(module, function)]


def reachable(module: Module, start: Function) -> list[Function]:
    return closure([start], partial(callees, module))


def reached_from(module: Module, kernels: Iterable[str]) -> Module:
    """These kernels with the functions that they call, and the variables that they or the host could use."""
    functions = {function.name for name in kernels for function in reachable(module, module.functions[name])}
    named = [name for key in functions for step in module.functions[key].instructions for name in step.globals()]
    initials = {name: known.initial for name, known in module.globals.items() if known.initial}
    named += [
        name for name, value in initials.items() if module.globals[name].debug and not supported.in_value(module, value)
    ]
    used = set(closure(named, lambda name: initials[name].globals() if name in initials else ()))
    return replace(
        module,
        functions={name: function for name, function in module.functions.items() if name in functions},
        globals={name: known for name, known in module.globals.items() if name in used},
    )


def stays_inside(function: Function, address: Instruction) -> bool:
    """Whether an address is only used to load and store the scalar that it points at."""
    return all(
        (use.opcode == "load" or (use.opcode == "store" and use.operands[0].text != address.result))
        and not use.type.is_aggregate
        and use.type.size <= address.type.size
        for use in function.users.get(address.result, [])
    )


def slot_of(parameter: Value) -> str:
    return parameter.text + ".addr"


def is_pure(call: Instruction) -> bool:
    """Whether its result follows from its arguments and the thread alone."""
    return call.detail.startswith(("pf.builtin.", "pf.maths.", "llvm.")) and not call.detail.startswith("llvm.mem")


@lru_cache(maxsize=64)
def private_slots(function: Function) -> set[str]:
    """Scalar variables whose address goes nowhere. They cannot be overrun, so they may live in registers."""
    slots = (step for step in function.instructions if step.opcode == "alloca" and not step.type.is_aggregate)
    return {slot.result for slot in slots if slot.detail != "escapes" and stays_inside(function, slot)}


def fixed_slots(function: Function) -> set[str]:
    """Those of the parameters that are never changed."""
    slots = {slot_of(parameter): [parameter.text] for parameter in function.parameters}
    private = private_slots(function) & set(slots)
    return {slot for slot in private if [stored.text for stored in stored_in(function, slot)] == slots[slot]}


def stored_in(function: Function, slot: str) -> list[Value]:
    """Every value that a private slot is given."""
    return [use.operands[0] for use in function.users.get(slot, []) if use.opcode == "store"]


def address_chain(function: Function, pointer: Value) -> tuple[Value, list[Instruction]]:
    """The pointer that an address was computed from, and the steps that computed it.

    Where it came through an inlined function's parameter, it names that variable, and the steps are those taken since.
    """
    steps, variable = [], pointer.variable
    while (step := function.definitions.get(pointer.text)) and step.opcode in ("getelementptr", "addrspacecast"):
        steps += [] if variable else [step]
        pointer = step.operands[0]
        variable = variable or pointer.variable
    return Value(pointer.type, pointer.text, variable=variable), steps


def constant_offset(step: Instruction) -> int | None:
    """How far a `getelementptr` moves, if its indices are constants."""
    kind, offset = Type("array", (step.type,)), 0
    for index in step.operands[1:]:
        if index.integer is None:
            return None
        kind, distance = kind.step(index.integer)
        offset += distance
    return offset


def fixed_address(function: Function, pointer: Value) -> tuple[str, int] | None:
    """The pointer that an address was computed from and their distance, if that is a constant."""
    offset = 0
    while (step := function.definitions.get(pointer.text)) and step.opcode == "getelementptr":
        if (distance := constant_offset(step)) is None:
            return None
        pointer, offset = step.operands[0], offset + distance
    return pointer.text, offset + pointer.offset


def is_inside(function: Function, pointer: Value, size: int, room: int) -> bool:
    """Whether an access is sure to lie in the first `room` bytes from its base."""
    address = fixed_address(function, pointer)
    return address is not None and 0 <= address[1] <= room - size


def is_same(function: Function, one: Value, other: Value) -> bool:
    """Whether the two are computed by the same expression."""
    first, second = function.definitions.get(one.text), function.definitions.get(other.text)
    if one.text == other.text or not (first and second) or first.opcode in ("alloca", "phi"):
        return (one.text, one.offset) == (other.text, other.offset)
    shapes = [(step.opcode, step.detail, step.type, len(step.operands)) for step in (first, second)]
    pairs = zip(first.operands, second.operands, strict=False)
    return shapes[0] == shapes[1] and all(is_same(function, *pair) for pair in pairs)


def may_store_old_value(function: Function, private: set[str], store: Instruction) -> bool:
    """As `a[i] = min(a[i], x)` does, which is `if (x < a[i]) a[i] = x` in other words."""
    pending, seen = [store.operands[0]], set()
    while pending:
        step = function.definitions.get(pending.pop().text)
        if step is None or step.result in seen:
            continue
        seen.add(step.result)
        if step.opcode in ("phi", "select") or step.detail.startswith(_CHOOSING):
            pending += step.operands
        elif step.opcode == "load" and step.operands[0].text in private:
            pending += stored_in(function, step.operands[0].text)
        elif step.opcode == "load" and is_same(function, step.operands[0], store.operands[1]):
            return True
    return False


def is_local(function: Function, pointer: Value) -> bool:
    base = function.definitions.get(address_chain(function, pointer)[0].text)
    return base is not None and base.opcode == "alloca"


def targets_of(steps: list[Instruction]) -> list[Value]:
    targets = [step.operands[1] for step in steps if step.opcode == "store"]
    return targets + [step.operands[0] for step in steps if step.detail.startswith(_WRITING_CALLS)]


def store_targets(function: Function) -> list[Value]:
    """The addresses that it writes to, leaving out its own variables."""
    return [target for target in targets_of(function.instructions) if not is_local(function, target)]


def sources_of(steps: list[Instruction]) -> list[Value]:
    copies = [step.operands[1] for step in steps if step.detail.startswith(_COPYING_CALLS)]
    return copies + [step.operands[0] for step in steps if step.opcode == "load"]


def load_sources(function: Function) -> list[Value]:
    return sources_of(function.instructions)


@lru_cache(maxsize=64)
def repeated_blocks(function: Function) -> set[str]:
    """Those that lie between a branch and the earlier block that it leads back to."""
    labels, repeated = list(function.blocks), set[str]()
    places = {label: place for place, label in enumerate(labels)}
    for label, block in function.blocks.items():
        for target in block[-1].labels:
            repeated.update(labels[places[target] : places[label] + 1])
    return repeated


def reads_pointers(function: Function) -> bool:
    """Whether it may come by a pointer other than from its arguments and its plain variables."""
    loads = (step for step in function.instructions if step.opcode == "load" and step.type.name == "ptr")
    is_made = any(step.opcode == "inttoptr" for step in function.instructions)
    return is_made or any(load.pointer.text not in private_slots(function) for load in loads)


def may_linger(function: Function) -> bool:
    """Whether it has a loop, copies a range of any length, or calls back into Python."""
    passed = set()
    for label, block in function.blocks.items():
        passed.add(label)
        if passed & set(block[-1].labels) or any(step.detail.startswith(_LINGERING_CALLS) for step in block):
            return True
    return False


@lru_cache(maxsize=64)
def _local_reads(function: Function) -> dict[str, list[Instruction]]:
    """The loads and copies from each local variable."""
    reads: dict[str, list[Instruction]] = {}
    for step in function.instructions:
        if step.opcode == "load" or step.detail.startswith(_COPYING_CALLS):
            source = step.operands[0 if step.opcode == "load" else 1]
            reads.setdefault(address_chain(function, source)[0].text, []).append(step)
    return reads


def final_uses(function: Function, register: str, only_copies: bool = False) -> list[tuple[Instruction, int]]:
    """Follows a value through arithmetic and local variables, to the instructions and operands where it ends up."""
    ends, seen = [], {register}
    pending = [register]

    def follow(name: str) -> None:
        if name not in seen:
            seen.add(name)
            pending.append(name)

    def keep_in(pointer: Value, use: Instruction, position: int) -> None:
        if is_local(function, pointer):
            follow(address_chain(function, pointer)[0].text)
        else:
            ends.append((use, position))

    while pending:
        name = pending.pop()
        if name != register and function.definitions[name].opcode == "alloca":
            for read in _local_reads(function).get(name, []):
                if read.opcode == "load":
                    follow(read.result)
                else:
                    keep_in(read.operands[0], read, 1)
            continue
        for use in function.users.get(name, []):
            position = next(at for at, operand in enumerate(use.operands) if operand.text == name)
            computes = is_pure(use) if use.opcode == "call" else use.opcode != "load"
            if use.opcode == "store" and position == 0:
                keep_in(use.operands[1], use, position)
            elif use.result and computes and (use.opcode in _COPYING or not only_copies):
                follow(use.result)
            else:
                ends.append((use, position))
    return ends


@lru_cache(maxsize=64)
def offered_loads(function: Function) -> set[str]:
    """Those whose value is handed on for a shuffle to offer. Only the lanes that are asked need have set it."""

    def is_offered(load: Instruction) -> bool:
        uses = final_uses(function, load.result, only_copies=True)
        return any(use.detail.startswith(SHUFFLE) and position == 1 for use, position in uses)

    if not any(step.detail.startswith(SHUFFLE) for step in function.instructions):
        return set()
    return {step.result for step in function.instructions if step.opcode == "load" and is_offered(step)}

"""Proves that some arguments and loads cannot be raced on. Those need no history, which is most of a launch's cost.

Whatever cannot be traced counts as shared.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from checker.emulator.compiler import analysis, indices
from checker.emulator.compiler.ir import Function, Instruction, Module, Value
from checker.emulator.compiler.program import Formula

_ANYWHERE = "?"
_ORDERED_CALLS = (
    "vprintf",
    "pf.malloc",
    "pf.free",
    "pf.missing",
    "pf.report",
    "pf.generator",
    "pf.clock",
    "pf.sync.BLOCK_AND_GRID",
)
Targets = Callable[[Function], list[Value]]


def of_parameters(module: Module, kernel: Function) -> Iterator[tuple[bool, Formula | None]]:
    """For each, `Parameter.is_written` and `Parameter.index`."""
    written = _reached(module, kernel, analysis.store_targets, {})
    read = _reached(module, kernel, analysis.load_sources, {})
    for parameter in kernel.parameters:
        is_written = bool(written & {parameter.text, _ANYWHERE})
        yield is_written, _only_index(kernel, parameter) if is_written and _ANYWHERE not in written | read else None


def is_separable(module: Module, kernel: Function) -> bool:
    steps = [step for function in analysis.reachable(module, kernel) for step in function.instructions]
    written = _reached(module, kernel, analysis.store_targets, {})
    return not (
        _ANYWHERE in written | _reached(module, kernel, analysis.load_sources, {})
        or any(module.globals[name].address_space != 3 for name in written if name in module.globals)
        or any(step.detail.startswith(_ORDERED_CALLS) for step in steps)
    )


def cached_pointers(module: Module, function: Function) -> set[str]:
    """Those that a GPU may read through its read-only cache: `__ldg`'s, and a `__restrict__` input's."""
    restricted = {one.text for one in function.parameters if function.is_kernel and "noalias" in one.attributes}
    if restricted:
        written = _reached(module, function, analysis.store_targets, {})
        restricted = set() if _ANYWHERE in written else restricted - written
    private, cached = analysis.private_slots(function), set()
    for pointer in analysis.load_sources(function):
        source = function.definitions.get(analysis.address_chain(function, pointer)[0].text)
        is_asked_for = source and source.opcode == "load" and "pf_cached" in source.pointer.text
        roots = set(_roots(function, private, [pointer])) if restricted else None
        if is_asked_for or (roots and roots <= restricted):
            cached.add(pointer.text)
    return cached


def _reached(module: Module, function: Function, targets: Targets, known: dict[str, set[str]]) -> set[str]:
    """The parameters that these accesses start from, those of its callees included."""
    if function.name not in known:
        known[function.name] = {_ANYWHERE}  # What a recursive call finds.
        # The distance between two pointers, added to one, leads into the other's buffer.
        found = {_ANYWHERE for step in function.instructions if step.opcode == "ptrtoint"}
        pointers = targets(function)
        for call in analysis.calls(module, function):
            callee = module.functions[call.detail]
            inner = _reached(module, callee, targets, known)
            found |= {root for root in inner if not root.startswith("%")}
            passed = zip(callee.parameters, call.operands, strict=True)
            pointers += [given for parameter, given in passed if parameter.text in inner]
        known[function.name] = found | set(_roots(function, analysis.private_slots(function), pointers))
    return known[function.name]


def _roots(function: Function, private: set[str], pointers: list[Value]) -> Iterator[str]:
    """The parameters and module variables that these pointers start from."""
    parameters, followed = {parameter.text for parameter in function.parameters}, set()
    while pointers:
        base = analysis.address_chain(function, pointers.pop())[0].text
        source = function.definitions.get(base)
        if base in parameters or base.startswith("@"):
            yield base
        elif source and source.opcode == "load" and (slot := source.operands[0].text) in private:
            if slot not in followed:
                followed.add(slot)
                pointers += analysis.stored_in(function, slot)
        elif not (source and source.opcode == "alloca"):
            yield _ANYWHERE


def _only_index(kernel: Function, parameter: Value) -> Formula | None:
    if (slot := analysis.slot_of(parameter)) not in analysis.fixed_slots(kernel):
        return None
    steps = [step for use in kernel.users[slot] if use.opcode == "load" for step in kernel.users.get(use.result, [])]
    if not all(step.opcode == "getelementptr" and len(step.operands) == 2 for step in steps):
        return None
    uses = {(step.type.size, indices.formula(kernel, step.operands[1])) for step in steps}
    return uses.pop()[1] if len(uses) == 1 and all(analysis.stays_inside(kernel, step) for step in steps) else None


def undisturbed_loads(module: Module, kernel: Function, shared: dict[str, str]) -> set[str]:
    """The loads from a shared array that no thread can write between the same two barriers, by register.

    `shared` gives each such array's name, which is the same for all the dynamic ones.
    """
    if not (kernel.is_kernel and shared) or analysis.calls(module, kernel):
        return set()
    private = analysis.private_slots(kernel)

    def arrays(pointer: Value) -> set[str]:
        return {shared.get(root, root) for root in _roots(kernel, private, [pointer])}

    loads = {
        step.result: shared[base]
        for step in kernel.instructions
        if step.opcode == "load" and (base := analysis.address_chain(kernel, step.operands[0])[0].text) in shared
    }
    for stretch in _between_barriers(kernel):
        written = {name for pointer in analysis.targets_of(stretch) for name in arrays(pointer)}
        for step in stretch:
            if step.result in loads and written & {loads[step.result], _ANYWHERE}:
                del loads[step.result]
    return set(loads)


def own_accesses(module: Module, kernel: Function, shared: dict[str, str]) -> set[tuple[str, str]]:
    """The loads and stores of `s[threadIdx.x]` that no other thread of a 1D block can meet, by opcode and address."""
    if not (kernel.is_kernel and shared) or analysis.calls(module, kernel):
        return set()
    private, sizes = analysis.private_slots(kernel), {}
    for step in kernel.instructions:
        if step.opcode == "getelementptr" and step.operands[0].text in shared and _is_own_element(kernel, step):
            sizes[step.result] = step.type.members[0].size

    def may_meet(own: Value, other: Value) -> bool:
        array = shared[kernel.definitions[own.text].operands[0].text]
        roots = {shared.get(root, root) for root in _roots(kernel, private, [other])}
        return sizes.get(other.text) != sizes[own.text] and not roots.isdisjoint((array, _ANYWHERE))

    found = {(opcode, address) for opcode in ("load", "store") for address in sizes}
    for stretch in _between_barriers(kernel) if sizes else ():
        written, read = analysis.targets_of(stretch), analysis.sources_of(stretch)
        for opcode, pointers, others in (("load", read, written), ("store", written, written + read)):
            candidates = [own for own in pointers if (opcode, own.text) in found]
            found -= {(opcode, own.text) for own in candidates if any(may_meet(own, other) for other in others)}
    return found


def _is_own_element(kernel: Function, address: Instruction) -> bool:
    array, *subscripts = address.operands
    if array.offset or address.type.name != "array" or len(subscripts) != 2 or subscripts[0].integer != 0:
        return False
    is_own = indices.formula(kernel, subscripts[1]) == ((("threadIdx.x",), 1),)
    return is_own and analysis.stays_inside(kernel, replace(address, type=address.type.members[0]))


def _between_barriers(kernel: Function) -> Iterator[list[Instruction]]:
    """For the kernel's start and for each barrier, all that a thread can reach from there before the next barrier."""

    def is_barrier(step: Instruction) -> bool:
        return step.detail.startswith("pf.sync.BLOCK")

    blocks = kernel.blocks.values()
    starts = [block[at + 1 :] for block in blocks for at, step in enumerate(block) if is_barrier(step)]
    for start in [next(iter(blocks)), *starts]:
        stretch: list[Instruction] = []
        pending, seen = [start], set[str]()
        while pending:
            stretch += (run := list(itertools.takewhile(lambda step: not is_barrier(step), steps := pending.pop())))
            labels = set(steps[-1].labels) - seen if len(run) == len(steps) else set()
            seen |= labels
            pending += [kernel.blocks[label] for label in labels]
        yield stretch

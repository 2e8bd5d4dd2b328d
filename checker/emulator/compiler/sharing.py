"""Proves that some of a kernel's arguments cannot be raced on. Those need no history, which is most of a launch's cost.

Whatever cannot be traced counts as shared.
"""

from collections.abc import Callable, Iterator

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import Function, Module, Value
from checker.emulator.compiler.program import Sharing

_ANYWHERE = "?"
_OWN_INDEX = [["blockDim.x", "blockIdx.x"], ["threadIdx.x"]]
_LONGEST_INDEX = 16
Targets = Callable[[Function], list[Value]]


def of_parameters(module: Module, kernel: Function) -> Iterator[Sharing]:
    written = _reached(module, kernel, analysis.store_targets, {})
    read = _reached(module, kernel, analysis.load_sources, {})
    private = analysis.private_slots(kernel)
    for parameter in kernel.parameters:
        if not written & {parameter.text, _ANYWHERE}:
            yield Sharing.ONLY_READ
        elif _ANYWHERE not in written | read and _is_used_by_own_index(kernel, private, parameter):
            yield Sharing.OWN_ELEMENT
        else:
            yield Sharing.SHARED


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
            found |= inner & {_ANYWHERE}
            passed = zip(callee.parameters, call.operands, strict=True)
            pointers += [given for parameter, given in passed if parameter.text in inner]
        known[function.name] = found | set(_origins(function, pointers))
    return known[function.name]


def _origins(function: Function, pointers: list[Value]) -> Iterator[str]:
    private, followed = analysis.private_slots(function), set()
    parameters = {parameter.text for parameter in function.parameters}
    while pointers:
        base = analysis.address_chain(function, pointers.pop())[0].text
        source = function.definitions.get(base)
        if base in parameters:
            yield base
        elif source and source.opcode == "load" and (slot := source.operands[0].text) in private:
            if slot not in followed:
                followed.add(slot)
                pointers += analysis.stored_in(function, slot)
        elif not (base.startswith("@") or (source and source.opcode == "alloca")):
            yield _ANYWHERE


def _is_used_by_own_index(kernel: Function, private: set[str], parameter: Value) -> bool:
    """Whether its every use is `parameter[blockIdx.x * blockDim.x + threadIdx.x]`, as one type."""
    slot = analysis.slot_of(parameter)
    if slot not in private or [stored.text for stored in analysis.stored_in(kernel, slot)] != [parameter.text]:
        return False
    steps = [step for use in kernel.users[slot] if use.opcode == "load" for step in kernel.users.get(use.result, [])]
    is_indexed = all(
        step.opcode == "getelementptr"
        and len(step.operands) == 2
        and _terms(kernel, private, step.operands[1]) == _OWN_INDEX
        and analysis.stays_inside(kernel, step)
        for step in steps
    )
    return is_indexed and len({step.type.size for step in steps}) == 1


def _terms(kernel: Function, private: set[str], value: Value, depth: int = 0) -> list[list[str]]:
    """An integer as a sum of products of CUDA's built-in variables, in sorted order."""
    source = kernel.definitions.get(value.text)
    if source is None or source.type.size < 4 or depth > _LONGEST_INDEX:
        return [[_ANYWHERE]]
    if source.detail.startswith("pf.builtin."):
        return [[source.detail.removeprefix("pf.builtin.")]]
    if source.opcode in ("sext", "zext", "trunc"):
        return _terms(kernel, private, source.operands[0], depth + 1)
    if source.opcode == "load" and source.operands[0].text in private:
        stored = analysis.stored_in(kernel, source.operands[0].text)
        return _terms(kernel, private, stored[0], depth + 1) if len(stored) == 1 else [[_ANYWHERE]]
    if source.opcode in ("add", "mul"):
        left, right = (_terms(kernel, private, operand, depth + 1) for operand in source.operands)
        terms = left + right if source.opcode == "add" else [sorted(a + b) for a in left for b in right]
        return sorted(terms) if sum(map(len, terms)) <= 3 else [[_ANYWHERE]]
    return [[_ANYWHERE]]

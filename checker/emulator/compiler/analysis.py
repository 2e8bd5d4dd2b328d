"""What the instrumenter needs to know about the IR before it rewrites it."""

from dataclasses import dataclass

from checker.emulator.compiler.ir import Function, Instruction, Module, Value

_ARITHMETIC = {"add", "sub", "mul", "shl", "sdiv", "udiv", "ashr", "lshr", "sext", "zext", "trunc"}


def callees(module: Module, function: Function) -> list[Function]:
    return [module.functions[it.detail] for it in function.instructions if it.detail in module.functions]


def reachable(module: Module, start: Function) -> list[Function]:
    found = {start.name: start}
    pending = [start]
    while pending:
        for callee in callees(module, pending.pop()):
            if callee.name not in found:
                found[callee.name] = callee
                pending.append(callee)
    return list(found.values())


def private_slots(function: Function) -> set[str]:
    """Scalar variables whose address goes nowhere. They cannot be overrun, so they may live in registers."""

    def stays_inside(slot: Instruction, use: Instruction) -> bool:
        is_access = use.opcode == "load" or (use.opcode == "store" and use.operands[0].text != slot.result)
        return is_access and not use.type.is_aggregate and use.type.size <= slot.type.size

    return {
        slot.result
        for slot in function.instructions
        if slot.opcode == "alloca"
        and not slot.type.is_aggregate
        and all(stays_inside(slot, use) for use in function.users.get(slot.result, []))
    }


def address_chain(function: Function, pointer: Value) -> tuple[Value, list[Instruction]]:
    """The pointer that an address was computed from, and the steps that computed it."""
    steps = []
    while (step := function.definitions.get(pointer.text)) and step.opcode in ("getelementptr", "addrspacecast"):
        steps.append(step)
        pointer = step.operands[0]
    return Value(pointer.type, pointer.text), steps


def is_local(function: Function, pointer: Value) -> bool:
    base = function.definitions.get(address_chain(function, pointer)[0].text)
    return base is not None and base.opcode == "alloca"


def may_store_globally(function: Function) -> bool:
    for it in function.instructions:
        is_write = it.opcode == "store" or it.detail.startswith(("llvm.mem", "pf.atomic."))
        if is_write and not is_local(function, it.operands[it.opcode == "store"]):
            return True
    return False


def is_only_carried(function: Function, load: Instruction) -> bool:
    """Whether correct code may load this while it is unset: a bit field's word, or what a shuffle offers."""
    users = function.users.get(load.result, [])
    is_offered = all(use.detail.startswith("pf.sync.SHUFFLE") and use.operands[1].text == load.result for use in users)
    return load.result.startswith("%bf.load") or is_offered


@dataclass(frozen=True)
class Guard:
    """A comparison of a thread's index with a bound that comes from the kernel's integer arguments."""

    index: Value
    bound: Value
    is_signed: bool
    is_inclusive: bool
    axes: int
    parameter: str


@dataclass(frozen=True)
class _Origin:
    axes: int = 0
    parameter: str = ""
    is_opaque: bool = False

    def __or__(self, other: "_Origin") -> "_Origin":
        return _Origin(self.axes | other.axes, self.parameter or other.parameter, self.is_opaque or other.is_opaque)


def guards(kernel: Function, private: set[str]) -> dict[str, Guard]:
    origins = {
        parameter.text: _Origin(parameter=parameter.text[1:], is_opaque=not parameter.type.name.startswith("i"))
        for parameter in kernel.parameters
    }

    def origin(value: Value) -> _Origin:
        return origins.get(value.text, _Origin())

    # Twice, so that what a loop stores reaches the loads above it.
    for it in kernel.instructions * 2:
        if it.opcode == "store" and it.operands[1].text in private:
            origins[it.operands[1].text] = origin(it.operands[1]) | origin(it.operands[0])
        elif it.detail.startswith("pf.builtin."):
            _, _, name, axis = it.detail.split(".")
            origins[it.result] = _Origin(axes=1 << "xyz".index(axis) if name.endswith("Idx") else 0)
        elif it.opcode in _ARITHMETIC or (it.opcode == "load" and it.operands[0].text in private):
            origins[it.result] = origin(it.operands[0]) | origin(it.operands[-1])
        elif it.result and it.result not in private:
            origins[it.result] = _Origin(is_opaque=True)

    found = {}
    for it in kernel.instructions:
        if it.opcode != "icmp" or it.detail in ("eq", "ne") or it.operands[0].type.name == "ptr":
            continue
        for (index, bound), inclusive in ((it.operands, ("le", "gt")), (it.operands[::-1], ("ge", "lt"))):
            left, right = origin(index), origin(bound)
            if left.axes and right.parameter and not (right.axes or left.is_opaque or right.is_opaque):
                is_signed = it.detail[0] == "s"
                found[it.result] = Guard(
                    index, bound, is_signed, it.detail[1:] in inclusive, left.axes, right.parameter
                )
    return found

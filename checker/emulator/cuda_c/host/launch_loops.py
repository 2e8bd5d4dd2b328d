"""Finds the counted `for` loops that launch kernels, so that a long run can say how much is left."""

from checker.emulator.compiler.ir import Function, Instruction, Module

_COUNTING = {"slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "ne"}
_DEEPEST_CALL = 4


def conditions(module: Module, function: Function) -> list[Instruction]:
    """The test of each outermost such loop that has no other exit. Blocks lie in the order of the source."""
    labels, found, end = list(function.blocks), [], 0
    for start, label in enumerate(labels):
        branch = function.blocks[label][-1]
        if start < end or not label.startswith("%for.cond") or (branch.opcode, len(branch.labels)) != ("br", 2):
            continue
        test, after = function.definitions.get(branch.operands[0].text), branch.labels[1]
        if not (test and test.opcode == "icmp" and test.detail in _COUNTING and after.startswith("%for.end")):
            continue
        inside = labels[start : labels.index(after)]
        body = [step for name in inside[1:] for step in function.blocks[name]]
        has_exit = any(step.opcode == "br" and not set(step.labels) <= set(inside) for step in body)
        if test.operands[0].type.name != "ptr" and not has_exit and _launches(module, body, _DEEPEST_CALL):
            found.append(test)
            end = start + len(inside)
    return found


def _launches(module: Module, steps: list[Instruction], depth: int) -> bool:
    called = {step.detail for step in steps if step.callee}
    if "cudaLaunchKernel" in called or "__cudaPushCallConfiguration" in called:
        return True
    # The C++ library's functions launch nothing, and there are many.
    own = (module.functions[name] for name in called if name in module.functions and "St3__1" not in name[:12])
    return depth > 0 and any(_launches(module, function.instructions, depth - 1) for function in own)

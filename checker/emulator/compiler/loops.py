"""Works out each loop's state: the values on which its exit depends. While the state changes, a loop makes progress."""

from dataclasses import dataclass, field
from itertools import takewhile

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import Function, Instruction, Value


@dataclass
class Loop:
    span: range  # the positions of its blocks
    slots: list[str] = field(default_factory=list)  # private variables that it changes
    reads: set[str] = field(default_factory=set)  # registers that come from memory or from other threads
    is_sealed: bool = True  # no other thread, and no store of its own, can change what it reads
    is_opaque: bool = False  # its exit may depend on what a called function reads


def find_loops(function: Function, own_functions: set[str]) -> dict[str, Loop]:
    return {label: _loop(function, span, own_functions) for label, span in function.loops.items()}


def is_unsigned_counter(function: Function, value: Value) -> bool:
    """Whether a turn ends by reading it from a variable that the loop's test found not negative, as in `gap /= 2`."""
    load = function.definitions.get(value.text)
    if not (load and load.opcode == "load" and (slot := load.pointer.text) in analysis.private_slots(function)):
        return False
    last, blocks = function.block_of[value.text], list(function.blocks.values())
    span = function.loops.get(last[-1].labels[0]) if len(last[-1].labels) == 1 else None
    if not span or [step.opcode for step in blocks[span[0]]] != ["load", "icmp", "br"]:
        return False
    counter, test, branch = blocks[span[0]]
    read = [operand.text for operand in (counter.pointer, test.operands[0], *branch.operands)]
    earlier = [step for at in span if blocks[at] is not last for step in blocks[at]]
    earlier += takewhile(lambda step: step is not load, last)
    outside = (ways for at, ways in enumerate(function.successors) if at not in span)
    return (
        read == [slot, counter.result, test.result]
        and test.detail in ("sgt", "sge")
        and test.operands[1].integer in (0, 1)
        and function.successors[span[0]][1] not in span
        and not any(step.opcode == "store" and step.pointer.text == slot for step in earlier)
        and not any(way in span[1:] for ways in outside for way in ways)
    )


def _is_constant_test(step: Instruction) -> bool:
    """As `j >= 0` is for an unsigned `j`."""
    return step.opcode == "icmp" and step.detail in ("uge", "ult") and step.operands[1].integer == 0


def _loop(function: Function, span: range, own: set[str]) -> Loop:
    blocks, targets, private = list(function.blocks.values()), function.successors, analysis.private_slots(function)
    body = [(at, step) for at in span for step in blocks[at]]
    definitions = {step.result: (at, step) for at, step in body if step.result}
    stores: dict[str, list[tuple[int, Instruction]]] = {}
    effects = []
    for at, step in body:
        if step.opcode == "store" and step.operands[1].text in private:
            stores.setdefault(step.operands[1].text, []).append((at, step))
        elif step.opcode == "store" or step.volatile or (step.opcode == "call" and not analysis.is_pure(step)):
            effects.append((at, step))

    # Blocks are in the source's order, so a choice governs those up to where all its ways have met again.
    choices = (at for at in span if len(targets[at]) > 1)
    governed = {at: range(min(at + 1, *targets[at]), function.join_after(at)) for at in choices}

    loop, seen = Loop(span), set()
    leaves = [at for at in span if not targets[at] or any(target not in span for target in targets[at])]
    pending = [(at, blocks[at][-1]) for at in leaves]
    while pending:
        at, step = pending.pop()
        if id(step) in seen or _is_constant_test(step):
            continue
        seen.add(id(step))
        pending += [definitions[operand.text] for operand in step.operands if operand.text in definitions]
        # A phi is governed from the block before the one where the ways meet.
        pending += [
            (choice, blocks[choice][-1]) for choice, under in governed.items() if at - (step.opcode == "phi") in under
        ]
        if step.opcode == "load" and (slot := step.operands[0].text) in private:
            if slot in stores and slot not in loop.slots:
                loop.slots.append(slot)
                pending += stores[slot]
        elif step.opcode == "load" or (step.opcode == "call" and not analysis.is_pure(step)):
            loop.is_sealed &= not effects
            loop.is_opaque |= step.detail in own or step.type.is_aggregate
            loop.reads |= {step.result} - {""}
            pending += effects
    return loop

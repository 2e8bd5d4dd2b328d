"""Which variables each loop changes, and how far nvcc would unroll it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import Function, Instruction

_GIVEN, _LOADED = "an argument", "memory"
_MOST_FULLY_UNROLLED, _LONGEST_SHORT_LOOP = 64, 80
_UNROLL, _UNROLL_OF_LONG = 16, 4


@dataclass(eq=False)
class LoopShape:
    first: int  # the positions of its blocks
    last: int
    steps: list[Instruction]
    changed: dict[str, list[Instruction]] = field(default_factory=dict)  # the stores to each local variable
    counters: dict[str, int | None] = field(default_factory=dict)  # each that moves evenly, and its step if known
    constants: set[str] = field(default_factory=set)  # those that unrolling it in full turns into numbers
    unroll: int = 1
    is_straight: bool = False  # its body has no branch


def loop_shapes(function: Function) -> list[LoopShape]:
    """Each before those inside it."""
    blocks, targets = list(function.blocks.values()), function.successors
    spans = sorted(function.loops.values(), key=min)
    loops = [LoopShape(span[0], span[-1], [step for at in span for step in blocks[at]]) for span in spans]
    sources = _sources(function)
    for loop in reversed(loops):
        for name, store in _local_stores(function, loop.steps):
            loop.changed.setdefault(name, []).append(store)
        _find_counters(function, loop, sources)
        span = range(loop.first, loop.last + 1)
        inner = [other for other in loops if other is not loop and other.first in span]
        exits = [at for at in span if any(target not in span for target in targets[at])]
        loop.is_straight = sum(len(targets[at]) > 1 for at in span) == 1 + len(inner)
        if len(exits) == 1 and blocks[exits[0]][-1].operands and all(other.constants for other in inner):
            _find_unroll(function, loop, blocks[exits[0]][-1].operands[0].text, sources)
    return loops


def _local_stores(function: Function, steps: list[Instruction]) -> Iterator[tuple[str, Instruction]]:
    for step in steps:
        for target in analysis.targets_of([step]):
            if analysis.is_local(function, target):
                yield analysis.address_chain(function, target)[0].text, step


def _sources(function: Function) -> dict[str, frozenset[str]]:
    """What each register is worked out from. A variable that is set only once stands for its value."""
    private = analysis.private_slots(function)
    found = {parameter.text: frozenset([_GIVEN]) for parameter in function.parameters}
    for step in function.instructions:
        if step.opcode == "load" and (slot := step.pointer.text) in private:
            first, *others = analysis.stored_in(function, slot) or [step.pointer]
            found[step.result] = frozenset([slot]) if others else found.get(first.text, frozenset())
        elif step.opcode == "load" or (step.opcode == "call" and not analysis.is_pure(step)):
            is_given = step.opcode == "load" and _is_by_value(function, step)
            found[step.result] = frozenset([_GIVEN if is_given else _LOADED])
        elif step.detail.startswith("pf.builtin."):
            found[step.result] = frozenset([_GIVEN])
        else:
            found[step.result] = frozenset().union(*(found.get(operand.text, ()) for operand in step.operands))
    return found


def _is_by_value(function: Function, load: Instruction) -> bool:
    base = analysis.address_chain(function, load.pointer)[0].text
    return any(parameter.by_value and parameter.text == base for parameter in function.parameters)


def _find_counters(function: Function, loop: LoopShape, sources: dict[str, frozenset[str]]) -> None:
    for slot, (store, *others) in loop.changed.items():
        move = function.definitions.get(store.operands[0].text)
        if others or not move or move.opcode not in ("add", "sub", "getelementptr"):
            continue
        before, step = move.operands[0], move.operands[-1]
        is_even = sources.get(step.text, frozenset()).isdisjoint([*loop.changed, _LOADED])
        if is_even and sources.get(before.text) == frozenset([slot]):
            unit = move.type.size if move.opcode == "getelementptr" else 1
            loop.counters[slot] = step.integer and step.integer * unit


def _find_unroll(function: Function, loop: LoopShape, condition: str, sources: dict[str, frozenset[str]]) -> None:
    deciding, test = sources.get(condition, frozenset()), function.definitions.get(condition)
    if not test or test.opcode != "icmp" or _LOADED in deciding:
        return
    is_fixed = all(
        slot in loop.changed
        and all(sources.get(value.text, frozenset()) <= {slot} for value in analysis.stored_in(function, slot))
        for slot in deciding
    )
    # With a step that is not a number, as in a grid-stride loop, nvcc does not work out how many turns there are.
    is_counted = all(loop.counters.get(slot) for slot in deciding & loop.changed.keys())
    bound = test.operands[1].integer
    if is_fixed and (not is_counted or (bound is not None and abs(bound) <= _MOST_FULLY_UNROLLED)):
        loop.constants = set(deciding)
    if is_fixed or is_counted:
        loop.unroll = _UNROLL if is_fixed or len(loop.steps) <= _LONGEST_SHORT_LOOP else _UNROLL_OF_LONG

"""Guesses which instructions nvcc would make of a function, and where in it they would run.

The IR is not optimised. So this leaves out what is dead, constant or repeated, moves what a loop does not change to
before the loop, and shares a loop's own counting among the turns that are unrolled together.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from checker.emulator.compiler import analysis, operation_kinds
from checker.emulator.compiler.count_points import Access, Operation
from checker.emulator.compiler.counting import uncounted_loads
from checker.emulator.compiler.ir import Function, Instruction, Value
from checker.emulator.compiler.loop_shapes import LoopShape, loop_shapes
from checker.emulator.compiler.naming import Names
from checker.emulator.compiler.program import SourceLine
from checker.emulator.compiler.writer import Unit
from checker.emulator.runtime.abi import Action, Space

_WIDEST_ACCESS, _MOST_LOADS_AT_ONCE = 16, 16
_QUICK_KINDS, _SLOW_WEIGHT = ("integer", "float", "double"), 8
_ORDERING_CALLS = ("pf.sync.BLOCK", "pf.sync.WARP", "pf.fence")
_COMBINED_ATOMICS = tuple(f"pf.atomic.{name}." for name in "ADD SUB MIN MAX UMIN UMAX AND OR XOR".split())


@dataclass(eq=False)
class _Step:
    """One operation, with the longest run of others that leads to it."""

    operation: Operation
    before: "_Step | None"
    depth: float
    overlap: int  # how many turns of a loop work on it at once


@dataclass
class Stretch:
    """Blocks that always run one after another."""

    first: int
    steps: list[_Step] = field(default_factory=list)
    accesses: list[tuple[Instruction, Value, SourceLine, Access]] = field(default_factory=list)

    @property
    def operations(self) -> tuple[Operation, ...]:
        """One for each line and kind."""
        serial, step = {}, max(self.steps, key=lambda step: step.depth, default=None)
        while step:
            serial[step], step = step.operation.count / step.overlap, step.before
        totals: dict[Operation, tuple[float, float]] = {}
        for step in self.steps:
            count, waited = totals.get(key := replace(step.operation, count=0), (0, 0))
            totals[key] = count + step.operation.count, waited + serial.get(step, 0)
        return tuple(replace(key, count=count, serial=waited) for key, (count, waited) in totals.items())


@dataclass(frozen=True)
class _Fact:
    """What is known about a value."""

    number: Hashable  # the same for values that are sure to be equal
    level: int = 0  # the depth of the innermost loop that changes it
    is_constant: bool = False
    is_even: bool = False  # that loop moves it by equal steps,
    stride: int | None = None  # of this size
    is_carried: bool = False  # it needs a result of the turn before
    is_uniform: bool = True  # among a warp's lanes
    indices: tuple[str, ...] = ()  # see Access
    root: str = ""  # the argument or variable that a pointer leads into
    is_widened: bool = False  # a double that is made from floats and literals alone
    # Within one stretch: the operation that makes it, and how many waits for memory come before it.
    stretch: Stretch | None = None
    step: _Step | None = None
    stage: int = 0


class Costs:
    def __init__(self, unit: Unit, function: Function) -> None:
        self._unit, self._function, self._private = unit, function, analysis.private_slots(function)
        self._names = Names(unit.module, unit.debug, function, shows_indices=False)
        self._shared = {name for name, known in unit.variables.items() if known.space == Space.SHARED}
        self._uncounted = uncounted_loads(function, self._shared, set(unit.module.functions))
        self._by_value = {parameter.text for parameter in function.parameters if parameter.by_value}
        self._restricted = {parameter.text for parameter in function.parameters if "noalias" in parameter.attributes}
        self._facts = {one.text: _Fact(one.text, root=one.text) for one in function.parameters}
        self._stored: dict[str, _Fact] = {}  # in each local variable, most recently
        self._versions: Counter[str] = Counter()
        self._computed: set[Hashable] = set()
        self._live = _live(function)
        self._in_memory: set[str] = set()  # the local arrays that cannot be kept in registers
        self.loops = loop_shapes(function)
        self.stretches = _stretches(function)  # by block
        self._line = unit.debug.line(function.debug)
        self._groups: dict[int, Hashable] = {}  # of loads that wait together, by each one's Access
        for position, block in enumerate(function.blocks.values()):
            self._around = [loop for loop in self.loops if loop.first <= position <= loop.last]
            self._position, self._stretch = position, self.stretches[position]
            if self._stretch.first == position:
                self._barrier: _Step | None = None
                self._stages: dict[str, int] = {}  # by root: the stage of its latest store
            for step in block:
                self._line = unit.debug.users_line(step.debug) or self._line
                self._facts[step.result] = self._visit(step)
        for stretch in {id(stretch): stretch for stretch in self.stretches}.values():
            self._share_waits(stretch)

    def _fact(self, value: Value) -> _Fact:
        if not value.text.startswith("%"):
            return _Fact((value.text, value.offset), is_constant=True, root=value.text)
        fact = self._facts.get(value.text) or _Fact(value.text, len(self._around), is_uniform=False)
        if fact.level > len(self._around):
            fact = replace(fact, level=len(self._around), is_even=False, is_constant=False)
        return fact if fact.stretch is self._stretch else replace(fact, step=None, stage=0, stretch=self._stretch)

    def _local(self, pointer: Value) -> str | None:
        base = analysis.address_chain(self._function, pointer)[0].text
        return base if base in self._by_value or analysis.is_local(self._function, pointer) else None

    def _visit(self, step: Instruction) -> _Fact:
        if step.opcode == "load":
            slot = self._local(step.pointer)
            return self._recall(step, slot) if slot else self._access(step, step.pointer, Action.READ)
        if step.opcode == "store":
            slot = self._local(step.pointer)
            return self._remember(step, slot) if slot else self._access(step, step.pointer, Action.WRITE)
        if step.detail.startswith("pf.atomic."):
            return self._access(step, step.operands[0], Action.ATOMIC)
        if step.detail.startswith("llvm.mem"):
            moved = _Fact(id(step), len(self._around), is_uniform=False)
            if not (step.detail.startswith("llvm.memset") or self._local(step.operands[1])):
                moved = self._access(step, step.operands[1], Action.READ)
            if slot := self._local(step.operands[0]):
                self._stored[slot] = moved
                self._versions[slot] += 1
                return moved
            return self._access(step, step.operands[0], Action.WRITE)
        return self._compute(step)

    def _remember(self, store: Instruction, slot: str) -> _Fact:
        self._use_local(store, slot)
        self._stored[slot] = self._fact(store.operands[0])
        self._versions[slot] += 1
        return self._stored[slot]

    def _recall(self, load: Instruction, slot: str) -> _Fact:
        self._use_local(load, slot)
        last = self._stored.get(slot, _Fact(slot))
        if slot in self._private and last.indices and (name := self._names.pointee(load.pointer).text):
            last = replace(last, indices=(name,))
        is_here = last.stretch is self._stretch
        if slot in self._private and (is_here or len(analysis.stored_in(self._function, slot)) == 1):
            return last
        changing = [loop for loop in self._around if slot in loop.changed]
        loop, address = changing[-1] if changing else None, self._fact(load.pointer)
        is_counter = loop is not None and slot in loop.counters
        return replace(
            last,
            number=(slot, self._versions[slot], loop, address.number),
            level=max(self._around.index(loop) + 1 if loop else 0, address.level),
            is_constant=loop is not None and slot in loop.constants,
            is_even=is_counter,
            stride=loop.counters.get(slot) if loop else None,
            is_carried=loop is not None and not is_counter,
            is_uniform=last.is_uniform and (is_counter or not loop),
            root=last.root if slot in self._private else "",
            is_widened=False,
        )

    def _use_local(self, access: Instruction, slot: str) -> None:
        indices = (
            index for move in analysis.address_chain(self._function, access.pointer)[1] for index in move.operands[1:]
        )
        if slot not in self._by_value and not all(self._fact(index).is_constant for index in indices):
            self._in_memory.add(slot)
        if slot in self._in_memory and id(access) in self._live:
            self._charge("local", 1, self._fact(access.pointer), len(self._around))

    def _compute(self, step: Instruction) -> _Fact:
        inputs, depth = [self._fact(operand) for operand in step.operands], len(self._around)
        is_pure = analysis.is_pure(step) if step.opcode == "call" else step.opcode not in ("phi", "br", "switch")
        level = max((fact.level for fact in inputs), default=0) if is_pure else depth
        is_builtin, latest = step.detail.startswith("pf.builtin."), _latest(inputs)
        is_even, stride = _evenness(step, inputs, level)
        doubles = [fact for fact, value in zip(inputs, step.operands, strict=True) if value.type.name == "double"]
        is_widened = step.opcode == "fpext" or (
            any(fact.is_widened for fact in doubles) and all(fact.is_widened or fact.is_constant for fact in doubles)
        )
        own = ("threadIdx.x",) if step.detail == "pf.builtin.threadIdx.x" else ()
        fact = _Fact(
            hash((step.opcode, step.detail, step.type, *(fact.number for fact in inputs))) if is_pure else id(step),
            level,
            is_constant=step.opcode != "phi" and bool(inputs) and all(fact.is_constant for fact in inputs),
            is_even=is_even,
            stride=stride,
            is_carried=any(fact.is_carried for fact in inputs),
            is_uniform=all(fact.is_uniform for fact in inputs) and is_pure and "threadIdx" not in step.detail,
            indices=tuple(dict.fromkeys([*own, *(name for fact in inputs for name in fact.indices)])),
            root=inputs[0].root if step.opcode in ("getelementptr", "addrspacecast") else "",
            is_widened=is_widened,
            stretch=self._stretch,
            step=latest.step,
            stage=latest.stage,
        )
        kind, count = operation_kinds.kind_of(self._function, step, bool(inputs) and inputs[-1].is_constant)
        is_folded = (fact.is_constant and kind != "shuffle") or fact.number in self._computed
        if not count or is_folded or id(step) not in self._live or (is_even and level == depth):
            return fact
        self._computed.add(fact.number)
        if step.opcode in ("icmp", "br") and self._around and self._position == self._around[-1].first:
            count /= self._around[-1].unroll
        narrow = None
        if is_widened and (ends := _ends_as_float(self._function, step)):
            if all(map(self._is_the_preludes, ends)):  # It has no float form of its own, but a GPU does.
                if not (kind := operation_kinds.as_built_in(kind)):
                    return fact
            else:
                narrow = operation_kinds.narrowed(kind)
        made = self._charge(kind, count, fact, 0 if is_builtin else level, narrow)
        if kind == "barrier":
            made.before = max(self._stretch.steps[:-1], key=lambda other: other.depth, default=None)
            made.depth, made.overlap, self._barrier = made.before.depth + 1 if made.before else 1, 1, made
            self._stages[""] = max([fact.stage for fact in self._facts_here()], default=0)
        return replace(fact, step=made if level == depth else None)

    def _is_the_preludes(self, step: Instruction) -> bool:
        """clang marks the names of what it inlines, and leaves no record of a call whose function has none."""
        return ".i" in step.result and "inlinedAt" not in self._unit.debug.fields(step.debug)

    def _facts_here(self) -> list[_Fact]:
        return [self._facts[load.result] for load, *_ in self._stretch.accesses if load.result]

    def _charge(self, kind: str, count: float, inputs: _Fact, level: int, narrow: str | None = None) -> _Step:
        is_hoisted = level < len(self._around)
        stretch = self.stretches[self._around[level].first - 1] if is_hoisted else self._stretch
        earlier = [] if is_hoisted else [step for step in (inputs.step, self._barrier) if step]
        before = max(earlier, key=lambda step: step.depth, default=None)
        depth = (before.depth if before else 0) + count * (1 if kind in _QUICK_KINDS else _SLOW_WEIGHT)
        overlap = 1 if is_hoisted or inputs.is_carried else self._overlap()
        stretch.steps.append(_Step(Operation(self._line, kind, count, 0, narrow), before, depth, overlap))
        return stretch.steps[-1]

    def _overlap(self, root: str | None = None) -> int:
        """Of the innermost loop's turns, for a load from `root` or else for arithmetic."""
        if not (self._around and (loop := self._around[-1]).is_straight):
            return 1
        return 1 if self._disturbances(loop, root) else loop.unroll

    def _disturbances(self, loop: LoopShape, root: str | None) -> list[Instruction]:
        """The loop's barriers, and its stores that could change what lies at `root`."""
        return [
            step
            for step in loop.steps
            if step.detail.startswith(_ORDERING_CALLS)
            or (root is not None and any(self._may_change(target, root) for target in analysis.targets_of([step])))
        ]

    def _may_change(self, target: Value, root: str) -> bool:
        return not self._local(target) and self._may_alias(self._root(target), root)

    def _root(self, pointer: Value) -> str:
        """Also of an address that comes later in the function."""
        base = analysis.address_chain(self._function, pointer)[0]
        load = self._function.definitions.get(base.text)
        if load and load.opcode == "load" and load.pointer.text in self._stored.keys() & self._private:
            return self._stored[load.pointer.text].root
        return self._fact(base).root

    def _may_alias(self, one: str, other: str) -> bool:
        are_apart = any(root.startswith("@") or root in self._restricted for root in (one, other))
        return one == other or not are_apart

    def _access(self, step: Instruction, pointer: Value, action: Action) -> _Fact:
        address, loop = self._fact(pointer), self._around[-1] if self._around else None
        is_load, root, size = action == Action.READ, address.root, _size(step)
        is_fixed = loop is not None and address.level < len(self._around) and not step.volatile
        changes = self._disturbances(loop, root) if loop and is_fixed else []
        # nvcc keeps such a value in a register. It must still store it at each turn, if a load could see that.
        is_kept = is_fixed and all(
            other.opcode == "store" and analysis.is_same(self._function, other.pointer, pointer) for other in changes
        )
        is_stored_once = is_kept and loop is not None and not self._could_be_seen(loop, pointer, root)
        variable = self._unit.variables.get(root)
        is_operand = variable is not None and variable.space == Space.CONSTANT and address.is_constant
        is_gone = is_kept or is_operand or step.result in self._uncounted if is_load else is_stored_once
        share = float(id(step) in self._live and (action == Action.ATOMIC or not is_gone))
        is_run = loop and loop.unroll > 1 and address.is_even and address.stride == size and not address.indices
        staged_share = share * size / _WIDEST_ACCESS if is_load and is_run and size < _WIDEST_ACCESS else share
        if share and loop and address.is_even and address.level == len(self._around):
            self._charge("integer", 1 / loop.unroll if address.stride else 1, address, len(self._around))
        is_waited_for = is_load or (action == Action.ATOMIC and step.result in self._function.users)
        earlier = (stage for other, stage in self._stages.items() if not other or self._may_alias(other, root))
        stage = max([address.stage, *earlier]) + 1 if share and is_waited_for else address.stage
        overlap = 1 if address.is_carried or not is_load else self._overlap(root)
        # Shared memory has an instruction that counts all the lanes at an address at once.
        is_count = root in self._shared and step.detail.startswith("pf.atomic.ADD.") and step.operands[1].integer == 1
        is_combined = is_count or (address.is_uniform and step.detail.startswith(_COMBINED_ATOMICS))
        access = Access(
            action,
            min(_alignment(step), size & -size or 1, _WIDEST_ACCESS),
            variable.name if variable else self._names.of(analysis.address_chain(self._function, pointer)[0]).text,
            step.result not in self._uncounted,
            staged_share if root in self._shared else share,
            staged_share,
            1 / overlap if share and is_waited_for else 0,
            address.indices,
            is_float=step.type.name in ("float", "double"),
            is_pointer_fetch=is_load and step.type.name == "ptr",
            is_repeated_store=action == Action.WRITE and is_kept and bool(share),
            is_combined=is_combined,
        )
        self._groups[id(access)] = stage, root in self._shared
        self._stretch.accesses.append((step, pointer, self._line, access))
        if not is_load:
            self._stages[root] = max([self._stages.get(root, 0), *(self._fact(one).stage for one in step.operands)])
        is_hoisted = is_load and is_fixed and not changes
        return replace(
            _Fact((id(step), action), address.level if is_hoisted else len(self._around), stretch=self._stretch),
            is_carried=address.is_carried or (is_kept and not is_hoisted),
            is_uniform=address.is_uniform and is_load,
            indices=(f"{access.name}[...]",) if address.indices and access.name else (),
            step=address.step,
            stage=stage,
        )

    def _could_be_seen(self, loop: LoopShape, pointer: Value, root: str) -> bool:
        others = (one for one in analysis.sources_of(loop.steps) if not analysis.is_same(self._function, one, pointer))
        return any(self._may_change(other, root) for other in others)

    def _share_waits(self, stretch: Stretch) -> None:
        sizes = Counter(self._groups[id(access)] for *_, access in stretch.accesses if access.waits)

        def share(access: Access) -> float:
            return access.waits and max(access.waits / sizes[self._groups[id(access)]], 1 / _MOST_LOADS_AT_ONCE)

        stretch.accesses = [
            (*place, replace(access, waits=share(access)))  # type: ignore[misc]
            for *place, access in stretch.accesses
        ]


def _size(access: Instruction) -> int:
    return access.operands[2].integer or 0 if access.detail.startswith("llvm.mem") else access.type.size


def _alignment(access: Instruction) -> int:
    if access.detail.startswith("llvm.mem"):
        return max(side.align for side in access.operands[:2])
    return access.align if access.type.is_aggregate else access.type.size


def _latest(inputs: list[_Fact]) -> _Fact:
    deepest = max(inputs, key=lambda fact: fact.step.depth if fact.step else 0, default=_Fact(None))
    return replace(deepest, stage=max((fact.stage for fact in inputs), default=0))


def _evenness(step: Instruction, inputs: list[_Fact], level: int) -> tuple[bool, int | None]:
    """Whether the loop at `level` moves the result by equal steps, and their size if it is known."""
    moving = [at for at, fact in enumerate(inputs) if fact.level == level]
    if not level or len(moving) != 1 or not inputs[moving[0]].is_even:
        return False, None
    stride, other = inputs[moving[0]].stride, step.operands[-1 - moving[0] % 2].integer
    match step.opcode:
        case "add" | "sub" | "sext" | "zext" | "trunc" | "addrspacecast":
            return True, stride
        case "mul":
            return True, stride and other and stride * other
        case "getelementptr":
            element = step.type.members[0] if moving[0] > 1 and step.type.members else step.type
            return True, stride and stride * (element.size if moving[0] else 1)
    return False, None


def _ends_as_float(function: Function, step: Instruction) -> list[Instruction]:
    """Where its result stops being a double. None does if it is kept as one, as the student then meant it to be."""
    pending, seen, ends = [step], {id(step)}, []
    while pending:
        if (one := pending.pop()).opcode in ("store", "ret"):
            return []
        users = function.users.get(one.result, []) if one.type.name == "double" else []
        ends += [] if users else [one]
        pending += [user for user in users if id(user) not in seen]
        seen.update(map(id, users))
    return ends


def _stretches(function: Function) -> list[Stretch]:
    labels, blocks = list(function.blocks), list(function.blocks.values())
    ways_in = Counter(label for block in blocks for label in block[-1].labels)
    stretches = [Stretch(0)]
    for at in range(1, len(blocks)):
        follows = blocks[at - 1][-1].labels == [labels[at]] and ways_in[labels[at]] == 1
        stretches.append(stretches[-1] if follows else Stretch(at))
    return stretches


def _live(function: Function) -> set[int]:
    """The instructions that lead to a store, a barrier or a branch. What is only printed is no part of the cost."""
    stores: dict[str, list[Instruction]] = {}
    pending = []
    for step in function.instructions:
        targets = analysis.targets_of([step])
        is_call = step.opcode == "call" and not analysis.is_pure(step) and step.detail != "vprintf"
        if targets and analysis.is_local(function, targets[0]):
            stores.setdefault(analysis.address_chain(function, targets[0])[0].text, []).append(step)
        elif targets or is_call or step.labels or step.volatile or step.opcode == "ret":
            pending += [step] if step.opcode != "phi" else []
    live = set(map(id, pending))
    while pending:
        step = pending.pop()
        needed = [function.definitions[one.text] for one in step.operands if one.text in function.definitions]
        for other in [*needed, *stores.get(step.result, [])]:
            if id(other) not in live:
                live.add(id(other))
                pending.append(other)
    return live

"""Interprets one thread of a launch that has ended.

What other threads could have changed is unknown, and so is whatever follows from it. At a branch on such a value, the
thread goes towards the goal if that lies inside the branch, and otherwise skips it. Either way, all that the branch
could have changed is unknown afterwards.
"""

import struct
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from checker.emulator.compiler import analysis
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import I64, Function, Instruction, Module, Type, Value
from checker.emulator.compiler.naming import Names
from checker.emulator.compiler.program import SourceLine, Variable
from checker.emulator.compiler.variables import read_variables
from checker.emulator.retracing.control_flow import ControlFlow
from checker.emulator.retracing.operations import as_type, evaluate
from checker.emulator.retracing.terms import UNKNOWN, Number, Term, number_text, with_names

# As in runtime/address.h, a local variable lies in the middle of its own addresses.
LOCAL_SPAN, _FIRST_LOCAL = 1 << 30, 1 << 62
_MOST_TURNS_ELSEWHERE = 200  # of a loop that does not hold the goal
_LARGEST_COPY = 512
_FLOAT_FORMATS = {"float": "<f", "double": "<d"}


class KernelCode:
    """A kernel with its device functions inlined, as it was instrumented."""

    def __init__(self, module: Module, debug: DebugInfo, function: Function) -> None:
        self.module, self.debug, self.function = module, debug, function
        self.flow, self.private = ControlFlow(function), analysis.private_slots(function)
        self.names = Names(module, debug, function, shows_indices=False)
        self.variables = read_variables(module, debug)
        self.reassigned = {slot for slot in self.private if len(analysis.stored_in(function, slot)) > 1}

    def is_unsigned(self, record: str) -> bool:
        return any(scalar.is_unsigned for scalar in self.debug.type(record).scalars[:1])

    def array_of(self, pointer: Value) -> str:
        """The name that the access's site has."""
        base = analysis.address_chain(self.function, pointer)[0]
        variable = None if base.variable else self.variables.get(base.text)
        return variable.name if variable else self.names.of(base).text


@dataclass
class Surroundings:
    """What a thread of the launch could see."""

    builtins: Mapping[str, int]
    arguments: list[tuple[bytes, bool]]  # each with whether it is unsigned
    address_of: Callable[[Variable], int | None]
    read: Callable[[int, int], bytes | None]  # from device memory that the launch left as it was


@dataclass(frozen=True)
class Decision:
    """A branch whose ways have not met again."""

    condition: Term
    line: SourceLine
    is_away: bool  # it led away from the goal


class Interpreter:
    def __init__(self, code: KernelCode, around: Surroundings, goal: list[Instruction], steps: int) -> None:
        self._code, self._around, self.steps_left = code, around, steps
        self._goal = {id(step) for step in goal}
        blocks = code.function.blocks.items()
        self.goal_blocks = {label for label, block in blocks if not self._goal.isdisjoint(map(id, block))}
        self._registers: dict[str, Term] = {}
        self._local_bytes: dict[int, dict[int, int | None]] = {}  # by the variable's number, and then by address
        self._turns: Counter[str] = Counter()
        self.slots: dict[str, Term] = {}  # the variables that live in registers
        self.decisions: dict[str, Decision] = {}  # by the block that branched
        self.block = next(iter(code.function.blocks))
        for parameter, (raw, is_unsigned) in zip(code.function.parameters, around.arguments, strict=True):
            number = self._new_local(raw) if parameter.by_value else _decoded(raw, parameter.type, is_unsigned)
            name, is_pointer = parameter.text[1:].strip('"'), parameter.type.name == "ptr"
            self._registers[parameter.text] = Term("input", number, name, is_pointer=is_pointer)

    def run(self) -> Iterator[Instruction | Decision]:
        """Yields each instruction of the goal before it runs, and each decision that leads away from it."""
        previous: str | None = None
        while self.steps_left > 0:
            *body, last = self._code.function.blocks[self.block]
            self.steps_left -= len(body) + 1
            for step in body:
                if id(step) in self._goal:
                    yield step
                self._execute(step, previous)
            if id(last) in self._goal:
                yield last
            previous, following = self._branch(last)
            if (decision := self.decisions.get(self.block)) and decision.is_away:
                yield decision
            if following is None:
                return
            for label in [label for label in self.decisions if self._code.flow.join(label) == following]:
                if self.decisions.pop(label).condition.number is None:
                    self._forget_region(label)
                    previous = None
            self.block = following

    def term(self, value: Value) -> Term:
        term = self._plain_term(value)
        fields = self._code.debug.fields(value.variable)
        if fields.get("name", "this") in ("this", term.text):
            return term
        source = self._code.function.definitions.get(value.text)
        line = self._code.debug.line(source.debug if source and source.debug else value.variable)
        return replace(self._variable(value.variable, value.type, term, line), is_passed=True)

    def _plain_term(self, value: Value) -> Term:
        if value.text[0] == "%":
            return self._registers.get(value.text, UNKNOWN)
        if variable := self._code.variables.get(value.text):
            if value.text not in self._registers:
                address = self._around.address_of(variable) or self._new_local(
                    variable.initial.ljust(variable.size, b"\0")
                )
                self._registers[value.text] = Term("input", address, variable.name, is_pointer=True)
            return _offset(self._registers[value.text], Term("constant", value.offset), 1)
        number = _literal(value)
        return UNKNOWN if number is None else Term("constant", number)

    def _execute(self, step: Instruction, previous: str | None) -> None:
        result, operands = UNKNOWN, step.operands
        if step.opcode == "alloca":
            self.slots.pop(step.result, None)
            if step.result not in self._code.private:
                name = self._code.names.of(Value(step.type, step.result)).text
                result = Term("input", self._new_local(b""), name, is_pointer=True)
        elif step.opcode == "load":
            is_private = operands[0].text in self._code.private
            result = self.slots.get(operands[0].text, UNKNOWN) if is_private else self._load(step)
        elif step.opcode == "store":
            self._store(step)
        elif step.opcode == "getelementptr":
            result = self._element(step).bounded()
        elif step.opcode == "phi" and previous in step.labels:
            result = self.term(operands[step.labels.index(previous)])
        elif step.detail.startswith("pf.builtin."):
            name = step.detail.removeprefix("pf.builtin.")
            result = Term("input", self._around.builtins[name], name)
        elif step.detail.startswith(("llvm.memcpy", "llvm.memmove")):
            target, source, size = (self.term(operand).number for operand in operands[:3])
            self._write(operands[0], target, self._read(source, size) if size and size <= _LARGEST_COPY else None)
        elif step.opcode == "call" and not analysis.is_pure(step):
            self._forget_effects(step)
        elif step.result and step.opcode != "phi":
            result = evaluate(step, [self.term(operand) for operand in operands]).bounded()
        self._registers[step.result] = result

    def _branch(self, step: Instruction) -> tuple[str | None, str | None]:
        """The block that a phi would see as the last, and the next one."""
        flow, here = self._code.flow, self.block
        if not step.operands or not step.labels:
            return here, step.labels[0] if step.labels else None
        condition, join = self.term(step.operands[0]), flow.join(here)
        towards = [label for label in step.labels if flow.reached([label], join) & self.goal_blocks]
        self._turns[here] += 1
        if not towards and self._turns[here] > _MOST_TURNS_ELSEWHERE and here in flow.region(here):
            condition = UNKNOWN
        if condition.number is None:
            taken = towards[0] if towards else join
        elif step.opcode == "br":
            taken = step.labels[0 if condition.number else 1]
        else:
            cases = zip(step.operands[1:], step.labels[1:], strict=True)
            taken = next((label for case, label in cases if case.integer == condition.number), step.labels[0])
            condition = Term(
                "operator", 1, "==", (condition, Term("constant", condition.number)), varies=condition.varies
            )
        if (earlier := self.decisions.pop(here, None)) and earlier.condition.number is None:
            condition = replace(condition, number=None)  # The thread may have left this loop already.
        is_away = bool(towards) and taken not in towards
        self.decisions[here] = Decision(condition, self._code.debug.line(step.debug), is_away)
        return here, taken

    def _variable(self, record: str, kind: Type, value: Term, line: SourceLine) -> Term:
        fields = self._code.debug.fields(record)
        number = as_type(value.number, kind, self._code.is_unsigned(fields.get("type", "")))
        return Term("variable", number, fields.get("name", "?"), (value,), line, kind.name == "ptr", value.varies)

    def _store(self, step: Instruction) -> None:
        value, slot = self.term(step.operands[0]), step.pointer.text
        if slot not in self._code.private:
            self._write(step.pointer, self.term(step.pointer).number, _encoded(value.number, step.type))
            return
        record, old = self._code.function.variables.get(slot), self.slots.get(slot)
        if record and not (value.kind == "input" and slot == analysis.slot_of(step.operands[0])):
            is_update = old is not None and old in value.leaves()
            value = self._variable(record, step.type, value, self._code.debug.line(step.debug or record))
            if old and is_update:
                value.first, value.changes = old.first or old, old.changes + 1
        self.slots[slot] = replace(value, varies=True) if slot in self._code.reassigned else value

    def _element(self, step: Instruction) -> Term:
        address, kind = self.term(step.operands[0]), Type("array", (step.type,))
        for operand in step.operands[1:]:
            if kind.name == "struct":
                kind, distance = kind.step(operand.integer or 0)
                address = _offset(address, Term("constant", distance), 1)
            else:
                kind, index = kind.members[0], self.term(operand)
                address = _offset(address, index, kind.size)
        return address

    def _load(self, step: Instruction) -> Term:
        pointer, expression = self.term(step.pointer), self._code.names.pointee(step.pointer)
        raw = None if step.volatile else self._read(pointer.number, step.type.size)
        known = bytes(byte for byte in raw or () if byte is not None)
        is_known = 0 < len(known) == step.type.size
        number = _decoded(known, step.type, self._code.is_unsigned(expression.type)) if is_known else None
        name = self.with_indices(expression.text or self._code.array_of(step.pointer) or "?", step.pointer)
        line, varies = self._code.debug.line(step.debug), pointer.varies or (pointer.number or 0) >= _FIRST_LOCAL
        return Term("read", number, name, (pointer,), line, step.type.name == "ptr", varies)

    def with_indices(self, name: str, pointer: Value) -> str:
        """`rows[3]` for `rows[...]`."""
        step = self._code.function.definitions.get(pointer.text)
        if "..." not in name or not step or step.opcode not in ("getelementptr", "load"):
            return name
        if step.result.startswith(("%arrayidx", "%add.ptr")):
            index, (before, _, after) = self.term(step.operands[-1]), name.rpartition("...")
            text = with_names(index) if index.number is None else number_text(index.number)
            return self.with_indices(before, step.operands[0]) + text + after
        return self.with_indices(name, step.operands[0])

    def _new_local(self, contents: bytes) -> int:
        address = _FIRST_LOCAL + len(self._local_bytes) * LOCAL_SPAN + LOCAL_SPAN // 2
        self._local_bytes[address // LOCAL_SPAN] = dict(enumerate(contents, address))
        return address

    def _read(self, address: Number | None, size: Number) -> Sequence[int | None] | None:
        """Each byte, where it is known."""
        if address is None:
            return None
        if (local := self._local_bytes.get(int(address) // LOCAL_SPAN)) is None:
            return self._around.read(int(address), int(size))
        return [local.get(at) for at in range(int(address), int(address + size))]

    def _write(self, pointer: Value, address: Number | None, raw: Sequence[int | None] | None) -> None:
        if address is None or raw is None:
            self._forget_local(pointer)
        elif (local := self._local_bytes.get(int(address) // LOCAL_SPAN)) is not None:
            local.update(enumerate(raw, int(address)))

    def _forget_local(self, pointer: Value) -> None:
        base = analysis.address_chain(self._code.function, pointer)[0]
        source = self._code.function.definitions.get(base.text)
        held = self.slots.get(source.pointer.text) if source and source.opcode == "load" else None
        self._local_bytes.get(int((held or self.term(base)).number or 0) // LOCAL_SPAN, {}).clear()

    def _forget_effects(self, step: Instruction) -> None:
        if step.opcode == "store" and step.pointer.text in self._code.private:
            record = self._code.function.variables.get(step.pointer.text, "")
            self.slots[step.pointer.text] = Term("unknown", None, self._code.debug.fields(record).get("name", "?"))
        elif step.opcode == "store" or (step.opcode == "call" and not analysis.is_pure(step)):
            for pointer in [step.pointer] if step.opcode == "store" else step.operands:
                if pointer.type.name == "ptr":
                    self._forget_local(pointer)

    def _forget_region(self, label: str) -> None:
        for inside in self._code.flow.region(label):
            self.steps_left -= len(block := self._code.function.blocks[inside]) // 4
            for step in block:
                self._forget_effects(step)


def _offset(base: Term, index: Term, scale: int) -> Term:
    if index.kind == "constant" and not index.number:
        return base
    number = None if base.number is None or index.number is None else base.number + index.number * scale
    varies = base.varies or index.varies
    return Term("offset", as_type(number, I64, True), "", (base, index), is_pointer=True, varies=varies, scale=scale)


def _literal(value: Value) -> Number | None:
    if value.text == "zeroinitializer" or value.integer is not None:
        return as_type(value.integer or 0, value.type)
    if value.type.name not in _FLOAT_FORMATS or not value.text[-1].isalnum() or value.text[0].isalpha():
        return None
    is_hex = value.text.startswith("0x")
    return as_type(struct.unpack(">d", int(value.text, 16).to_bytes(8))[0] if is_hex else float(value.text), value.type)


def _decoded(raw: bytes, kind: Type, is_unsigned: bool) -> Number | None:
    form = _FLOAT_FORMATS.get(kind.name)
    number = struct.unpack_from(form, raw)[0] if form else int.from_bytes(raw[: min(kind.size, 8)], "little")
    return as_type(number, kind, is_unsigned)


def _encoded(number: Number | None, kind: Type) -> bytes | None:
    if number is None:
        return None
    form = _FLOAT_FORMATS.get(kind.name)
    return struct.pack(form, number) if form else (int(number) % (1 << 8 * kind.size)).to_bytes(kind.size, "little")

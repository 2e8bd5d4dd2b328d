"""Rewrites a device function as a host function in which every access is checked.

A function that may have to wait for other threads becomes a coroutine, and so does whatever calls it. It
returns its handle, stores its result through an extra pointer, and sets `pf_returned` when it is done. A kernel is
always a coroutine, and is given its frame: see machine.py.
"""

from collections.abc import Iterable

from checker.emulator.compiler import analysis, arithmetic, intrinsics
from checker.emulator.compiler.accesses import Accesses
from checker.emulator.compiler.idioms import Idioms
from checker.emulator.compiler.ir import VOID, Function, Instruction, Module, Type, Value
from checker.emulator.compiler.loops import Loop, find_loops
from checker.emulator.compiler.missing_lanes import MissingLanes
from checker.emulator.compiler.program import Parameter
from checker.emulator.compiler.run_ahead import BARRIER, RunAhead
from checker.emulator.compiler.signals import signal_flags
from checker.emulator.compiler.supported import UnsupportedAt
from checker.emulator.compiler.writer import Unit, Writer, block_label
from checker.emulator.runtime.abi import ACCESS_COST, Action, Problem, SiteFlag
from checker.errors import Unsupported

_LOCAL_COST, _MATHS_COST = 8, 40
_ODD_FACTOR = 0x2545F4914F6CDD1D


def find_coroutines(module: Module) -> set[str]:
    waiting = {
        name
        for name, function in module.functions.items()
        if function.is_kernel or any(step.volatile or intrinsics.suspends(step) for step in function.instructions)
    }
    return {
        name
        for name, function in module.functions.items()
        if any(callee.name in waiting for callee in analysis.reachable(module, function))
    }


def mark_early_returns(function: Function) -> None:
    """A thread that leaves by a `return` is excused from the barriers that it skips."""
    for position, block in enumerate(blocks := list(function.blocks.values())):
        if block[-1].opcode == "br" and len(labels := block[-1].labels) == 1:
            target = function.blocks[labels[0]]
            # `cleanup` runs destructors on the way out.
            only_returns = target[0].opcode == "ret" or labels[0].startswith(("%return", "%cleanup"))
            if only_returns and any(later is target for later in blocks[position + 2 :]):
                block[-1].detail = "returns"


def cost(function: Function, steps: Iterable[Instruction]) -> int:
    """In steps, if each ran once."""

    def of(step: Instruction) -> int:
        is_access = step.opcode in ("load", "store") and step.operands[-1].text not in private
        if is_access:
            base = analysis.address_chain(function, step.operands[-1])[0].text
            return _LOCAL_COST if base in by_value or analysis.is_local(function, step.operands[-1]) else ACCESS_COST
        return _MATHS_COST if step.detail.startswith("pf.maths.") else 1

    private = analysis.private_slots(function)
    by_value = {parameter.text for parameter in function.parameters if parameter.by_value}
    return sum(map(of, steps))


class FunctionRewriter:
    def __init__(self, unit: Unit, function: Function, parameters: tuple[Parameter, ...]) -> None:
        self.unit, self.function, self.offsets = unit, function, [parameter.offset for parameter in parameters]
        self.out = Writer(unit, function)
        self._loops = find_loops(function, set(unit.module.functions))
        self.accesses = Accesses(self.out, signal_flags(function, self._loops.values()))
        self.idioms = Idioms(function, self.accesses.private)
        self._run_ahead = RunAhead(self.out)
        self.out.passes += [self._run_ahead, MissingLanes(self.out, self.accesses.private)]
        # For each loop whose exit depends on what it reads, a digest of what it has read in this turn.
        self._digests = {label: self.out.temporary("i64") for label, loop in self._loops.items() if loop.reads}
        self.out.entry += [f"store i64 0, ptr {digest}" for digest in self._digests.values()]

    def text(self) -> str:
        out, function = self.out, self.function
        start = out.site(Action.CALL)
        parameters = self._receive_parameters()
        out.emit(f"br label {block_label(next(iter(function.blocks)))}")
        for label, block in function.blocks.items():
            out.block = label
            out.in_registers = self._counters(label)
            out.label(block_label(label))
            for step in block:
                out.debug = step.debug or out.debug
                try:
                    out.visit(step, self._rewrite)
                    self._digest(step)
                except Unsupported as error:
                    raise UnsupportedAt(str(error), out.debug, self.unit.module) from None

        head, tail = self._as_coroutine(parameters, start) if out.is_coroutine else self._as_function(parameters)
        return "\n".join([*head, *out.entry, *out.body, "pf.return:", *tail, "}"])

    def _counters(self, label: str) -> dict[str, Type | str]:
        """Of the loops around a block."""
        around = (loop for loop in self._loops.values() if self.function.positions[label] in loop.span)
        slots = (self.function.definitions[slot] for loop in around for slot in loop.slots)
        return {self.out.value(Value(slot.type, slot.result)): slot.type.lowered for slot in slots}

    def _as_function(self, parameters: list[str]) -> tuple[list[str], list[str]]:
        """Its first and last lines."""
        name, returns = self.unit.host_name(self.function.name), self.function.returns.lowered
        head = f"define internal {returns} @{name}({', '.join(parameters)}) {{"
        return [head], ["ret void" if returns == VOID else f"ret {returns} zeroinitializer"]

    def _as_coroutine(self, parameters: list[str], start: int) -> tuple[list[str], list[str]]:
        name = self.unit.host_name(self.function.name)
        if self.function.is_kernel:
            head = [f"define ptr @{name}({', '.join([*parameters, 'ptr noalias %pf.frame'])}) presplitcoroutine {{"]
            tail = []
        else:
            head = [
                f"define internal ptr @{name}({', '.join([*parameters, 'ptr %pf.result'])}) presplitcoroutine {{",
                "%pf.size = call i64 @llvm.coro.size.i64()",
                f"%pf.frame = call ptr @pf_frame(i64 %pf.size, i64 {start})",
            ]
            tail = ["store i64 1, ptr @pf_returned"]
        head.insert(1, "%pf.id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)")
        head.append("%pf.handle = call ptr @llvm.coro.begin(token %pf.id, ptr %pf.frame)")
        tail += [
            "br label %pf.suspended",
            "pf.suspended:",
            "call void @llvm.coro.end(ptr %pf.handle, i1 false, token none)",
            "ret ptr %pf.handle",
        ]
        return head, tail

    def _receive_parameters(self) -> list[str]:
        out = self.out
        if self.function.is_kernel:
            for parameter, offset in zip(self.function.parameters, self.offsets, strict=True):
                source = out.let(f"getelementptr i8, ptr %pf.arguments, i64 {offset}")
                if parameter.by_value:
                    self._bind(parameter, self.accesses.declare(parameter.text, parameter.by_value, source))
                else:
                    self._bind(parameter, out.let(f"load {parameter.type.lowered}, ptr {source}, align 1"))
            return ["ptr noalias %pf.arguments"]
        # clang hands a by-value struct to a device function as a pointer to a fresh copy, which will do.
        return [out.typed(parameter) for parameter in self.function.parameters]

    def _bind(self, register: Value, result: str) -> None:
        self.out.emit(f"{self.out.value(register)} = freeze {register.type.lowered} {result}")

    def _rewrite(self, step: Instruction) -> None:
        out, register = self.out, Value(step.type, step.result)
        self.accesses.declare_again(step)
        match step.opcode:
            case "alloca" if step.result in self.accesses.private:
                self.accesses.declare_private(step)
            case "alloca":
                out.emit(f"{out.value(register)} = add i64 0, {self.accesses.declare(step.result, step.type)}")
            case "getelementptr":
                out.emit(f"{out.value(register)} = add i64 0, {self.accesses.offset(step)}")
            case "addrspacecast":
                self.accesses.offset(step)
                self._bind(register, out.value(step.operands[0]))
            case "load":
                self._bind(register, self.accesses.load(step))
            case "store":
                self.accesses.store(step, self.idioms.marks.get(step.operands[1].text))
            case "phi":
                edges = zip(step.operands, step.labels, strict=True)
                incoming = ", ".join(f"[{out.value(value)}, {block_label(source, '.exit')}]" for value, source in edges)
                out.emit(f"{out.value(register)} = phi {step.type.lowered} {incoming}")
            case "call" if step.detail == BARRIER:
                self._run_ahead.barrier(step)
            case "call":
                is_ours = step.detail in self.unit.module.functions
                result = self._call(step) if is_ours else intrinsics.rewrite(out, self.accesses, step)
                if result:
                    self._bind(register, result)
            case "enter":
                self._bind(register, self._enter(8))
            case "leave":
                out.runtime("leave", out.value(step.operands[0]))
            case "br" | "switch":
                self._branch(step, out.block)
            case "ret" if step.operands and not out.is_coroutine:
                out.emit(f"ret {out.typed(step.operands[0])}")
            case "ret" | "unreachable":
                if step.operands:
                    out.emit(f"store {out.typed(step.operands[0])}, ptr %pf.result")
                elif step.opcode == "unreachable":
                    out.runtime("problem", Problem.TRAP.value, out.site(Action.CALL))
                out.emit("br label %pf.return")
            case _:
                self._watch_comparison(step)
                self._bind(register, arithmetic.rewrite(out, step))

    def _watch_comparison(self, step: Instruction) -> None:
        out = self.out
        if guard := self.idioms.guards.get(step.result):
            flags = int(SiteFlag.INCLUSIVE.when(guard.is_inclusive))
            site = out.site(
                Action.GUARD, flags=flags, name=guard.parameter, axes=guard.axes, is_shifted=guard.is_shifted
            )
            out.runtime("guard", *(out.widen(side, guard.is_signed) for side in (guard.index, guard.bound)), site)
        elif step.result in self.idioms.matches:
            load, wanted = self.idioms.matches[step.result]
            out.runtime("value", self.accesses.load_sites[load], out.widen(wanted))

    def _branch(self, branch: Instruction, label: str) -> None:
        out, positions = self.out, self.function.positions
        start = min(branch.labels, key=positions.__getitem__)
        if (earliest := positions[start]) <= (here := positions[label]):
            with self._run_ahead.unless_run_through(branch, start):
                self._pay_for_turn(start, list(self.function.blocks.values())[earliest : here + 1])
            if start in self._digests:
                out.emit(f"store i64 0, ptr {self._digests[start]}")
        elif branch.detail == "returns":
            out.runtime("early_return")
        out.end_if(block_label(label, ".exit"))
        targets = [f"label {block_label(target)}" for target in branch.labels]
        operands = [out.typed(operand) for operand in branch.operands]
        if branch.opcode == "br":
            out.emit("br " + ", ".join(operands + targets))
        else:
            cases = " ".join(f"{value}, {target}" for value, target in zip(operands[1:], targets[1:], strict=True))
            out.emit(f"switch {operands[0]}, {targets[0]} [{cases}]")

    def _pay_for_turn(self, start: str, blocks: list[list[Instruction]]) -> None:
        """Every cycle holds a backward branch, so this is where an endless kernel is stopped."""
        out, steps = self.out, max(cost(self.function, (step for block in blocks for step in block)), 4)
        fuel = out.let(f"sub i64 {out.let('load i64, ptr @pf_fuel')}, {steps}")
        out.emit(f"store i64 {fuel}, ptr @pf_fuel")
        after = out.begin_if(out.let(f"icmp slt i64 {fuel}, 0"))
        site = out.site(Action.LOOP, flags=int(SiteFlag.SEALED.when(self._loops[start].is_sealed)))
        must_stop = out.runtime("refuel", site, self._state(self._loops[start], start), returns="i64")
        out.give_up_if(out.let(f"icmp ne i64 {must_stop}, 0"))
        out.end_if(after)

    def _mixed(self, digest: str, value: Value) -> str:
        out = self.out
        joined = out.let(f"xor i64 {digest}, {out.widen(value)}")
        turned = out.external("i64", "llvm.fshl.i64", f"i64 {joined}", f"i64 {joined}", "i64 29")
        return out.let(f"mul i64 {turned}, {_ODD_FACTOR}")

    def _digest(self, step: Instruction) -> None:
        for label, digest in self._digests.items():
            if step.result in self._loops[label].reads and not step.type.is_aggregate:
                mixed = self._mixed(self.out.let(f"load i64, ptr {digest}"), Value(step.type, step.result))
                self.out.emit(f"store i64 {mixed}, ptr {digest}")

    def _state(self, loop: Loop, start: str) -> str:
        out = self.out
        if loop.is_opaque:
            return out.runtime("clock", returns="i64")
        state = out.let(f"load i64, ptr {self._digests[start]}") if loop.reads else "0"
        for slot in loop.slots:
            kind = self.function.definitions[slot].type.lowered
            state = self._mixed(state, Value(kind, out.let(f"load {kind}, ptr {out.value(Value(kind, slot))}")))
        return state

    def _enter(self, cost: int) -> str:
        """Returns the stack's height, to go back to when the callee's variables die."""
        height = self.out.runtime("enter", self.out.site(Action.CALL), cost, returns="i64")
        self.out.give_up_if(self.out.let(f"icmp slt i64 {height}, 0"))
        return height

    def _call(self, call: Instruction) -> str:
        out, callee = self.out, self.unit.module.functions[call.detail]
        if callee.is_kernel:
            raise Unsupported("launching a kernel from a kernel")
        height = self._enter(8 + cost(callee, callee.instructions))
        name, arguments = self.unit.host_name(callee.name), [out.typed(operand) for operand in call.operands]
        if callee.name in self.unit.coroutines:
            slot = out.temporary(call.type.lowered) if call.result else "null"
            self._await(out.let(f"call ptr @{name}({', '.join([*arguments, f'ptr {slot}'])})"))
            result = out.let(f"load {call.type.lowered}, ptr {slot}") if call.result else ""
        elif call.result:
            result = out.let(f"call {call.type.lowered} @{name}({', '.join(arguments)})")
        else:
            result = ""
            out.emit(f"call {call.type.lowered} @{name}({', '.join(arguments)})")
        out.runtime("leave", height)
        return result

    def _await(self, handle: str) -> None:
        out, test = self.out, self.out.fresh()
        out.end_if(test)
        after = out.begin_if(out.let(f"icmp eq i64 {out.let('load i64, ptr @pf_returned')}, 0"), is_rare=False)
        out.suspend()
        out.emit(f"call void @llvm.coro.resume(ptr {handle})")
        out.emit(f"br label {test}")
        out.label(after)
        out.emit("store i64 0, ptr @pf_returned")

"""Copies functions into their callers. The copies keep their own lines and variable names."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from checker.emulator.compiler import analysis
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import POINTER, Function, Instruction, Module, Value

# In instructions.
_LARGEST_FUNCTION = 4000
_MOST_COPIED = 12_000
# A namespace of our headers, for long calculations in which the student can make no mistake.
_NOT_INLINED = "_ZN14pf_not_inlined"
# Given a call and the size that its function has reached, what to put in its place, if anything.
Policy = Callable[[Instruction, int], Function | None]


def inline(function: Function, policy: Policy, debug: DebugInfo, copies: Iterator[int]) -> Function:
    """`copies` numbers the copies, to keep their registers apart."""
    caller, size = _Caller(function), len(function.instructions)
    for label, block in function.blocks.items():
        caller.begin(label)
        for step in block:
            if step.opcode == "call" and (callee := policy(step, size)):
                size += len(callee.instructions)
                caller.splice(step, callee, next(copies), debug)
            else:
                caller.add(step)
        caller.end(label)
    return caller.finished() if size > len(function.instructions) else function


def inline_device_functions(module: Module, debug: DebugInfo) -> Module:
    """So that code is judged alike wherever it is written.

    Recursive functions stay calls, and so does whatever comes after a module has grown too large to build quickly.
    """
    flattener = _Flattener(module, debug)
    return replace(module, functions={name: flattener.flattened(name) for name in module.functions})


class _Flattener:
    def __init__(self, module: Module, debug: DebugInfo) -> None:
        self._module, self._debug = module, debug
        self._flattened: dict[str, Function] = {}
        self._copies, self._copied = itertools.count(1), 0
        self._recursive = {
            name
            for name, function in module.functions.items()
            if any(function in analysis.reachable(module, callee) for callee in analysis.callees(module, function))
        }

    def flattened(self, name: str) -> Function:
        if name not in self._flattened:
            self._flattened[name] = inline(self._module.functions[name], self._callee, self._debug, self._copies)
        return self._flattened[name]

    def _callee(self, call: Instruction, caller_size: int) -> Function | None:
        if call.detail not in self._module.functions or call.detail in self._recursive:
            return None
        if call.detail.startswith(_NOT_INLINED):
            return None
        callee = self.flattened(call.detail)
        size, returns = len(callee.instructions), sum(step.opcode == "ret" for step in callee.instructions)
        fits = caller_size + size <= _LARGEST_FUNCTION and self._copied + size <= _MOST_COPIED
        if not fits or returns != 1 or callee.is_kernel:
            return None
        self._copied += size
        return callee


def _renamed(name: str, copy: int) -> str:
    if name[1:2].isdigit():
        name = f"%n.{name[1:]}"  # A number can have no suffix.
    return f'{name[:-1]}${copy}"' if name.endswith('"') else name and f"{name}${copy}"


def _in_copy(operand: Value, copy: int) -> Value:
    return replace(operand, text=_renamed(operand.text, copy)) if operand.text.startswith("%") else operand


class _Caller:
    """A function as it is rebuilt."""

    def __init__(self, function: Function) -> None:
        self._function, self._variables = function, dict(function.variables)
        self._blocks: dict[str, list[Instruction]] = {}
        self._label = ""
        self._last_parts: dict[str, str] = {}  # of the blocks that were split, for a phi to name
        self._values: dict[str, Value] = {}  # what stands for a register that is gone
        self._inlined: dict[str, Instruction] = {}

    def begin(self, label: str) -> None:
        self._label, self._blocks[label] = label, []

    def add(self, step: Instruction) -> None:
        self._blocks[self._label].append(step)

    def end(self, label: str) -> None:
        self._last_parts[label] = self._label

    def splice(self, call: Instruction, callee: Function, copy: int, debug: DebugInfo) -> None:
        """A library's code takes the line of the call, and its names are not shown. What it called keeps its own."""
        private, is_library = analysis.private_slots(callee), not debug.users_line(callee.debug)
        variables = {slot: node for slot, node in callee.variables.items() if not is_library or debug.users_line(node)}
        self._variables |= {_renamed(slot, copy): record for slot, record in variables.items()}
        # A parameter that is never changed needs no slot: its every load is the argument.
        forwarded = analysis.fixed_slots(callee)
        for parameter, argument in zip(callee.parameters, call.operands, strict=True):
            slot = analysis.slot_of(parameter)
            if parameter.text in variables:
                self._variables.setdefault(argument.text, variables[parameter.text])
            self._values[_renamed(parameter.text, copy)] = argument
            if slot in forwarded:
                named = replace(argument, variable=variables.get(slot, argument.variable))
                self._values |= {_renamed(use.result, copy): named for use in callee.users[slot] if use.result}

        height = Value(POINTER, _renamed("%pf.height", copy))
        has_locals = any(step.opcode == "alloca" and step.result not in private for step in callee.instructions)
        if has_locals:
            self.add(Instruction("enter", height.text, POINTER, debug=call.debug))
        first, last = next(iter(callee.blocks)), next(reversed(callee.blocks))
        after = _renamed("%pf.after", copy) if callee.blocks[last][-1].opcode != "ret" else ""
        for label, block in callee.blocks.items():
            if label != first:
                self.begin(_renamed(label, copy))
            for step in block:
                if step.result in forwarded or any(operand.text in forwarded for operand in step.operands):
                    continue
                is_in_library = is_library and not debug.users_line(step.debug)
                step = replace(
                    step,
                    result=_renamed(step.result, copy),
                    operands=[_in_copy(operand, copy) for operand in step.operands],
                    labels=[_renamed(target, copy) for target in step.labels],
                    declares=tuple(_renamed(slot, copy) for slot in step.declares),
                    detail="escapes" if step.opcode == "alloca" and step.result not in private else step.detail,
                    # A library may wrap round on purpose.
                    flags=tuple(flag for flag in step.flags if not (is_in_library and flag == "nsw")),
                    debug=call.debug if is_in_library else step.debug,
                )
                if step.opcode != "ret":
                    self.add(step)
                elif call.result:
                    self._values[call.result], self._inlined[step.operands[0].text] = step.operands[0], call
            if block[-1].opcode == "ret" and after:
                self.add(Instruction("br", labels=[after]))
            self.end(_renamed(label, copy))
        if after:
            self.begin(after)
        if has_locals:
            self.add(Instruction("leave", operands=[height], debug=call.debug))

    def finished(self) -> Function:
        blocks = {label: [self._resolved(step) for step in block] for label, block in self._blocks.items()}
        inlined = {register: self._resolved(call) for register, call in self._inlined.items()}
        return replace(self._function, blocks=blocks, variables=self._variables, inlined=inlined)

    def _resolved(self, step: Instruction) -> Instruction:
        if step.opcode == "phi":
            step = replace(step, labels=[self._last_parts[source] for source in step.labels])
        if not any(operand.text in self._values for operand in step.operands):
            return step
        tokens = tuple(self._value(Value(POINTER, token)).text for token in step.tokens)
        return replace(step, operands=[self._value(operand) for operand in step.operands], tokens=tokens)

    def _value(self, operand: Value) -> Value:
        while value := self._values.get(operand.text):
            operand = replace(
                operand,
                text=value.text,
                offset=value.offset,
                parts=value.parts,
                tokens=value.tokens,
                variable=operand.variable or value.variable,
            )
        return operand

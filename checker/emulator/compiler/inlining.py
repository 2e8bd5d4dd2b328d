"""Copies device functions into their callers, so that code is judged alike wherever it is written.

The copies keep their own lines and variable names. Recursive functions stay calls, and so does whatever comes after a
module has grown too large to build quickly.
"""

import itertools
from dataclasses import replace

from checker.emulator.compiler import analysis, clang
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import POINTER, Function, Instruction, Module, Value

# In instructions.
_LARGEST_FUNCTION = 4000
_MOST_COPIED = 12_000


def _renamed(name: str, copy: int) -> str:
    return f'{name[:-1]}${copy}"' if name.endswith('"') else name and f"{name}${copy}"


def inline_calls(module: Module, debug: DebugInfo) -> Module:
    inliner = _Inliner(module, debug)
    return replace(module, functions={name: inliner.flattened(name) for name in module.functions})


class _Inliner:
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
            function = self._module.functions[name]
            self._flattened[name] = self._flatten(function) if analysis.calls(self._module, function) else function
        return self._flattened[name]

    def _callee(self, call: Instruction, caller_size: int) -> Function | None:
        """What to put in this instruction's place, if anything."""
        if call.opcode != "call" or call.detail not in self._module.functions or call.detail in self._recursive:
            return None
        callee = self.flattened(call.detail)
        size, returns = len(callee.instructions), sum(step.opcode == "ret" for step in callee.instructions)
        fits = caller_size + size <= _LARGEST_FUNCTION and self._copied + size <= _MOST_COPIED
        return callee if fits and returns == 1 and not callee.is_kernel else None

    def _flatten(self, function: Function) -> Function:
        caller, size = _Caller(function), len(function.instructions)
        for label, block in function.blocks.items():
            caller.begin(label)
            for step in block:
                if callee := self._callee(step, size):
                    size += len(callee.instructions)
                    self._copied += len(callee.instructions)
                    is_library = clang.is_library(self._debug.line(callee.debug).file)
                    caller.splice(step, callee, next(self._copies), is_library, self._debug)
                else:
                    caller.add(step)
            caller.end(label)
        return caller.finished()


class _Caller:
    """A function as it is rebuilt."""

    def __init__(self, function: Function) -> None:
        self._function, self._variables = function, dict(function.variables)
        self._blocks: dict[str, list[Instruction]] = {}
        self._label = ""
        self._last_parts: dict[str, str] = {}  # of the blocks that were split, for a phi to name
        self._values: dict[str, Value] = {}  # what stands for a register that is gone

    def begin(self, label: str) -> None:
        self._label, self._blocks[label] = label, []

    def add(self, step: Instruction) -> None:
        self._blocks[self._label].append(step)

    def end(self, label: str) -> None:
        self._last_parts[label] = self._label

    def splice(self, call: Instruction, callee: Function, copy: int, is_library: bool, debug: DebugInfo) -> None:
        """A library's code takes the line of the call, and its names are not shown."""
        private, variables = analysis.private_slots(callee), {} if is_library else callee.variables
        self._variables |= {_renamed(slot, copy): record for slot, record in variables.items()}
        # A parameter that is never changed needs no slot: its every load is the argument.
        forwarded = analysis.fixed_slots(callee)
        for parameter, argument in zip(callee.parameters, call.operands, strict=True):
            slot = analysis.slot_of(parameter)
            if parameter.text in variables:
                self._variables.setdefault(argument.text, variables[parameter.text])
            self._values[_renamed(parameter.text, copy)] = argument
            if slot in forwarded:
                named = replace(argument, name=debug.variable(variables.get(slot, "")).get("name", argument.name))
                self._values |= {_renamed(use.result, copy): named for use in callee.users[slot] if use.result}

        height = Value(POINTER, _renamed("%pf.height", copy))
        has_locals = any(step.opcode == "alloca" and step.result not in private for step in callee.instructions)
        if has_locals:
            self.add(Instruction("enter", height.text, POINTER, debug=call.debug))
        first, *_, last = [*callee.blocks] * 2
        after = _renamed("%pf.after", copy) if callee.blocks[last][-1].opcode != "ret" else ""
        for label, block in callee.blocks.items():
            if label != first:
                self.begin(_renamed(label, copy))
            for step in block:
                if step.result in forwarded or any(operand.text in forwarded for operand in step.operands):
                    continue
                step = replace(
                    step,
                    result=_renamed(step.result, copy),
                    operands=[_in_copy(operand, copy) for operand in step.operands],
                    labels=[_renamed(target, copy) for target in step.labels],
                    detail="escapes" if step.opcode == "alloca" and step.result not in private else step.detail,
                    debug=call.debug if is_library else step.debug,
                )
                if step.opcode != "ret":
                    self.add(step)
                elif call.result:
                    self._values[call.result] = step.operands[0]
            if block[-1].opcode == "ret" and after:
                self.add(Instruction("br", labels=[after]))
            self.end(_renamed(label, copy))
        if after:
            self.begin(after)
        if has_locals:
            self.add(Instruction("leave", operands=[height], debug=call.debug))

    def finished(self) -> Function:
        blocks = {label: [self._resolved(step) for step in block] for label, block in self._blocks.items()}
        return replace(self._function, blocks=blocks, variables=self._variables)

    def _resolved(self, step: Instruction) -> Instruction:
        labels = [self._last_parts[source] for source in step.labels] if step.opcode == "phi" else step.labels
        return replace(step, operands=[self._value(operand) for operand in step.operands], labels=labels)

    def _value(self, operand: Value) -> Value:
        while value := self._values.get(operand.text):
            operand = replace(value, type=operand.type, align=operand.align, name=operand.name or value.name)
        return operand


def _in_copy(operand: Value, copy: int) -> Value:
    return replace(operand, text=_renamed(operand.text, copy)) if operand.text.startswith("%") else operand

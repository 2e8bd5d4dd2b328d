"""Turns function pointers and virtual calls in device code into direct calls, so that no later pass knows of them.

A function's address becomes a number made from its name, and so is the same in every module. A call through a pointer
becomes a call of a switch over the functions of that type whose addresses are taken.
"""

import hashlib
from dataclasses import replace

from checker.emulator.compiler.ir import I64, POINTER, VOID, Function, Instruction, Module, Type, Value, as_written
from checker.emulator.runtime.abi import FUNCTION_ADDRESSES

Signature = tuple[Type, ...]  # the result, then the parameters


def lowered(module: Module) -> Module:
    known = {function.identifier: function for function in (*module.declarations.values(), *module.functions.values())}
    values = [variable.initial for variable in module.globals.values() if variable.initial and not variable.is_metadata]
    steps = [step for function in module.functions.values() for step in function.instructions]
    values += [operand for step in steps for operand in step.operands if not operand.text.startswith("%")]
    taken = {name: known[name] for value in values for name in value.globals() if name in known}
    if not (taken or any(map(_is_indirect, steps))):
        return module
    lowering = _Lowering(taken)
    functions = {name: lowering.function(function) for name, function in module.functions.items()}
    return replace(
        module,
        functions=functions | {switch.name: switch for switch in lowering.switches.values()},
        globals={name: variable.renamed(lowering.addresses) for name, variable in module.globals.items()},
    )


def _is_indirect(step: Instruction) -> bool:
    return step.opcode == "call" and step.callee is not None and not step.detail and not step.signature


def _address_of(function: Function) -> int:
    """It is even, as a pointer to a member function must be."""
    return FUNCTION_ADDRESSES + 16 * int.from_bytes(hashlib.sha256(function.name.encode()).digest()[:5])


def _call(name: str, operands: list[Value], debug: str, result: str = "", kind: Type = VOID) -> Instruction:
    return Instruction("call", result, kind, operands, detail=name, callee=Value(POINTER, f"@{name}"), debug=debug)


class _Lowering:
    def __init__(self, taken: dict[str, Function]) -> None:
        self.addresses = {name: str(_address_of(function)) for name, function in taken.items()}
        self.switches: dict[Signature, Function] = {}
        self._callees: dict[Signature, list[Function]] = {}
        for function in taken.values():
            if function.blocks and not function.is_kernel:
                signature = function.returns, *(parameter.type for parameter in function.parameters)
                self._callees.setdefault(signature, []).append(function)

    def function(self, function: Function) -> Function:
        blocks = {
            label: [new for step in block for new in self._instructions(step)]
            for label, block in function.blocks.items()
        }
        return replace(function, blocks=blocks)

    def _instructions(self, step: Instruction) -> list[Instruction]:
        if not self.addresses.keys().isdisjoint(step.globals()):
            step = replace(step, operands=[operand.renamed(self.addresses) for operand in step.operands])
        if step.opcode == "load" and as_written(step.result).rstrip("0123456789") == "%vtable":
            return [step, _call("pf.check_vtable", [Value(POINTER, step.result)], step.debug)]
        if not (_is_indirect(step) and step.callee):
            return [step]
        signature = step.type, *(operand.type for operand in step.operands)
        if signature not in self.switches:
            self.switches[signature] = self._switch(signature, step.debug)
        valid = [Value(I64, self.addresses[callee.identifier]) for callee in self._callees.get(signature, [])]
        return [
            _call("pf.check_callee", [step.callee, *valid], step.debug),
            _call(self.switches[signature].name, [step.callee, *step.operands], step.debug, step.result, step.type),
        ]

    def _switch(self, signature: Signature, debug: str) -> Function:
        returns, callees = signature[0], self._callees.get(signature, [])
        address, name = Value(POINTER, "%address"), f"indirect.{len(self.switches)}"
        parameters = [Value(kind, f"%argument.{position}") for position, kind in enumerate(signature[1:])]
        cases = {}
        for number, callee in enumerate(callees):
            result = "" if returns == VOID else f"%result.{number}"
            returned = Instruction("ret", operands=[Value(returns, result)] if result else [])
            cases[f"%case.{number}"] = [_call(callee.name, parameters, debug, result, returns), returned]
        numbers = [Value(POINTER, self.addresses[callee.identifier]) for callee in callees]
        switch = Instruction("switch", operands=[address, *numbers], labels=["%other", *cases], debug=debug)
        blocks = {"%entry": [switch], **cases, "%other": [Instruction("unreachable", debug=debug)]}
        return Function(name, f"@{name}", returns, [address, *parameters], blocks=blocks)

"""Works back from a register to the C expression that it holds, with that expression's type."""

import re
from typing import NamedTuple

from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import Function, Instruction, Module, Value, as_written

_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "sdiv": "/", "udiv": "/", "srem": "%", "urem": "%"}
_REFERENCES = ("DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")


class Expression(NamedTuple):
    text: str  # empty if it is not known
    type: str  # its debug record
    is_address: bool  # the register holds where it lies, and not its value


_UNKNOWN = Expression("", "", False)


def _last_part(symbol: str) -> str:
    """`solve` of `_ZN4heat5solveEPf`, for a function with no debug record."""
    if not (start := re.match(r"_ZL?(N?)K?(?:St)?", symbol)):
        return symbol
    rest, name = symbol[start.end() :], ""
    while (length := re.match(r"\d+", rest)) and (start[1] or not name):
        name, rest = rest[length.end() :][: int(length[0])], rest[length.end() + int(length[0]) :]
    return name if not start[1] or rest.startswith("E") else ""


def without_version(symbol: str) -> str:
    """`sscanf` of `__isoc99_sscanf`, and `fopen` of `fopen$DARWIN_EXTSN`, as some C libraries call them."""
    versioned = re.fullmatch(r"(?:__isoc\d+_|__mingw_)?(.+?)(?:\$[A-Z\d_$]+)?", symbol)
    return versioned[1] if versioned else symbol


class Names:
    """Within one function."""

    def __init__(self, module: Module, debug: DebugInfo, function: Function, shows_indices: bool) -> None:
        """A kernel's threads each have their own index, so it says `table[...]` where the host says `table[i]`."""
        self._module, self._debug, self._function, self._shows_indices = module, debug, function, shows_indices

    def of(self, value: Value) -> Expression:
        if value.variable:
            parameter = self._variable(value.variable)
            return self._value(parameter.text, parameter.type)
        if value.text in self._function.variables:
            return self._variable(self._function.variables[value.text])
        if known := self._module.globals.get(value.text):
            return self._within(self._variable(known.debug), value.offset)
        step = self._function.inlined.get(value.text) or self._function.definitions.get(value.text)
        if step is None or step.tokens:
            return _UNKNOWN
        if step.opcode == "load":
            return self.pointee(step.pointer)
        if step.opcode == "getelementptr":
            return self._element(step)
        if step.opcode in ("sext", "zext", "addrspacecast"):
            return self.of(step.operands[0])
        return self._result(step) if step.callee else _UNKNOWN

    def pointee(self, pointer: Value) -> Expression:
        """What a load through this pointer gives."""
        source = self.of(pointer)
        text = source.text
        if text and not source.is_address:
            text = f"*({text})" if " + " in text.rpartition("]")[2] else f"*{text}"
        return self._value(text, self.target(source))

    def target(self, expression: Expression) -> str:
        """The type that its register points at."""
        return expression.type if expression.is_address else self._debug.plain(expression.type).get("baseType", "")

    def bit_fields_at(self, pointer: Value) -> int:
        """The bits that have a field's name, from this address of a word of bit fields on."""
        step, start = self._function.definitions.get(pointer.text), 0
        if step and step.opcode == "getelementptr" and step.type.name == "struct" and len(step.operands) == 3:
            pointer, start = step.operands[0], 8 * step.type.step(step.operands[2].integer or 0)[1]
        bits, record = 0, self._debug.plain(self.target(self.of(pointer)))
        for member in map(self._debug.fields, self._debug.listed(record.get("elements", ""))):
            if "BitField" in member.get("flags", "") and "name" in member:
                bits |= (1 << int(member["size"])) - 1 << int(member.get("offset", 0))
        return bits >> start

    def callee(self, call: Instruction) -> str:
        if call.detail.startswith("llvm."):
            return ""  # the compiler's own, such as the copy that assigns a struct
        name = self._subprogram(call).get("name") or _last_part(without_version(call.detail))
        return name if name.startswith("operator") else name.removeprefix("__device_stub__").partition("<")[0]

    def _subprogram(self, call: Instruction) -> dict[str, str]:
        function = self._module.functions.get(call.detail)
        return self._debug.fields(function.debug) if function else {}

    def _variable(self, node: str) -> Expression:
        fields = self._debug.variable(node)
        return Expression(fields.get("name", ""), fields.get("type", ""), True)

    def _within(self, whole: Expression, offset: int) -> Expression:
        """A constant address inside a global variable."""
        if not (offset and whole.text) or self._debug.is_array(whole.type):
            return whole
        paths = (scalar.path for scalar in self._debug.type(whole.type).scalars if scalar.offset == offset)
        return Expression(whole.text + next(paths, ""), "", True)

    def _value(self, text: str, node: str) -> Expression:
        fields = self._debug.plain(node)
        is_reference = fields.get("tag") in _REFERENCES
        return Expression(text, fields.get("baseType", "") if is_reference else node, is_reference)

    def _index(self, value: Value) -> str:
        return (self._shows_indices and self._arithmetic(value)) or "..."

    def _arithmetic(self, value: Value, is_factor: bool = False) -> str:
        step = self._function.definitions.get(value.text)
        if step and step.opcode in ("sext", "zext", "trunc"):
            return self._arithmetic(step.operands[0], is_factor)
        if not (step and (operator := _OPERATORS.get(step.opcode))):
            return value.text if value.integer is not None else self.of(value).text
        left = self._arithmetic(step.operands[0], operator not in "+-")
        right = self._arithmetic(step.operands[1], operator != "+")
        text = f"{left} {operator} {right}" if left and right else ""
        return f"({text})" if text and is_factor and operator != "*" else text

    def _element(self, step: Instruction) -> Expression:
        base, label = self.of(step.operands[0]), as_written(step.result)[1:]
        target = self.target(base)
        if label.startswith("add.ptr"):
            return base._replace(text=base.text and f"{base.text} + {self._index(step.operands[-1])}")
        if base.text.startswith("*") or " + " in base.text.rpartition("]")[2]:
            base = base._replace(text=f"({base.text})")  # `[]` and `->` bind more tightly
        if step.type.name == "struct" and len(step.operands) == 3:
            member = self._debug.member(target, label)
            owner = "" if base.text == "this" else f"{base.text}{'.' if base.is_address else '->'}"
            return Expression(base.text and owner + member["name"], member["baseType"], True) if member else _UNKNOWN
        if label.startswith("arrayidx"):
            # The debug record of a 2D array names its innermost element, so a row is taken for one.
            is_array = base.is_address and self._debug.is_array(target)
            element = self._debug.plain(target)["baseType"] if is_array else target
            return Expression(base.text and f"{base.text}[{self._index(step.operands[-1])}]", element, True)
        return base

    def _result(self, call: Instruction) -> Expression:
        """Of a method, as in `v.data()` or `v[i]`."""
        fields = self._subprogram(call)
        signature = self._debug.listed(self._debug.fields(fields.get("type", "")).get("types", ""))
        if len(signature) < 2 or "DIFlagObjectPointer" not in self._debug.fields(signature[1]).get("flags", ""):
            return Expression("", signature[0] if signature else "", False)
        owner = self.of(call.operands[0])
        if fields["name"] == "operator->":
            use = ""  # The caller adds the arrow.
        elif fields["name"] == "operator*" and len(signature) == 2:
            return self._value(owner.text and f"*{owner.text}", signature[0])
        elif fields["name"] == "operator[]":
            use = f"[{self._index(call.operands[-1])}]"
        else:
            use = f"{'.' if owner.is_address else '->'}{fields['name']}()"
        return self._value(owner.text and owner.text + use, signature[0])

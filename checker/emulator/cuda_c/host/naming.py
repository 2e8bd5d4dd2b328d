"""Works back from a register to the C expression that it holds, with that expression's type."""

import re
from functools import cache
from typing import NamedTuple

from checker.emulator.cuda_c.host.sites import Pointer
from checker.emulator.cuda_c.host.text import GLOBAL, Function, Module, Statement, value_of
from checker.emulator.datatypes import DataType

_ALIASES = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type")
_REFERENCES = ("DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")


class _Expression(NamedTuple):
    text: str | None
    type: str  # its debug record
    is_address: bool  # the register holds where it lies, and not its value


_UNKNOWN = _Expression(None, "", False)


def _last_part(symbol: str) -> str | None:
    """`solve` of `_ZN4heat5solveEPf`, for a function with no debug record."""
    if not (start := re.match(r"_ZL?(N?)K?(?:St)?", symbol)):
        return symbol
    rest, name = symbol[start.end() :], None
    while (length := re.match(r"\d+", rest)) and (start[1] or not name):
        name, rest = rest[length.end() :][: int(length[0])], rest[length.end() + int(length[0]) :]
    return name if not start[1] or rest.startswith("E") else None


class Types:
    """Of one module."""

    def __init__(self, module: Module, globals_: dict[str, str]) -> None:
        self.module, self.globals = module, globals_
        self.fields = cache(module.debug.fields)
        self.listed = module.listed
        self.described = cache(self._described)

    def _described(self, node: str) -> DataType | None:
        if (fields := self.plain(node) if node else {}).get("name", "").startswith("array<"):
            # Its user counts a std::array's elements, as with the plain array that is its only member.
            members = map(self.fields, self.listed(fields.get("elements", "")))
            node = next((member["baseType"] for member in members if member.get("name") == "__elems_"), node)
        kind = self.module.debug.type(node) if node else None
        return kind if kind and kind.size and kind.name != "void" else None

    def plain(self, node: str) -> dict[str, str]:
        fields = self.fields(node)
        return self.plain(fields.get("baseType", "")) if fields.get("tag") in _ALIASES else fields

    def member(self, record: str, register: str) -> dict[str, str]:
        """clang names a member's address after the member, and adds digits when the name is taken."""
        members = map(self.fields, self.listed(self.plain(record).get("elements", "")))
        named = [fields for fields in members if re.fullmatch(re.escape(fields.get("name", "?")) + r"\d*", register)]
        return max(named, key=lambda fields: len(fields["name"]), default={})

    def held_by(self, container: str) -> str:
        """What a library's container holds, where that is what it allocates."""
        fields = self.plain(container)
        parameters = self.listed(fields.get("templateParams", ""))
        return self.fields(parameters[0]).get("type", "") if fields.get("name", "").startswith("vector<") else ""


class Names:
    """Within one function."""

    def __init__(self, types: Types, function: Function) -> None:
        self._types, self._variables = types, function.variables
        self.definitions = {statement.result: statement for statement in function.statements}

    def pointer(self, value: str) -> Pointer:
        expression = self._expression(value)
        # An array is written without `&`.
        is_array = self._types.plain(expression.type).get("tag") == "DW_TAG_array_type"
        target = self._types.described(self._target(expression))
        return Pointer(expression.text, expression.is_address and not is_array, target and (target.element or target))

    def container(self, value: str) -> tuple[str | None, DataType | None]:
        expression = self._expression(value)
        return expression.text, self._types.described(self._types.held_by(self._target(expression)))

    def callee(self, call: Statement) -> str | None:
        function = self._types.module.functions.get(call.callee)
        name = self._types.fields(function.debug).get("name") if function else None
        if call.callee.startswith("@llvm."):
            return None  # the compiler's own, such as the copy that assigns a struct
        name = name or _last_part(call.callee[1:]) if call.callee[0] == "@" else None
        return name and (name if name.startswith("operator") else re.sub(r"^__device_stub__|<.*", "", name))

    def _target(self, expression: _Expression) -> str:
        return expression.type if expression.is_address else self._types.plain(expression.type).get("baseType", "")

    def _variable(self, node: str) -> _Expression:
        fields = self._types.module.debug.variable(node)
        return _Expression(fields.get("name"), fields.get("type", ""), True)

    def _expression(self, value: str) -> _Expression:
        if value in self._variables:
            return self._variable(self._variables[value])
        if value[:1] != "%":
            found = GLOBAL.search(value)
            whole = self._variable(self._types.globals.get(found[0], "")) if found else _UNKNOWN
            is_element = self._types.plain(whole.type).get("tag") == "DW_TAG_array_type"
            return whole if value[:1] == "@" or is_element else _UNKNOWN
        statement = self.definitions.get(value)
        if statement and statement.opcode == "load":
            source = self._expression(value_of(statement.operands[1]))
            text = source.text if source.is_address else source.text and f"*{source.text}"
            return self._value(text, self._target(source))
        if statement and statement.opcode == "getelementptr":
            return self._element(statement)
        if statement and statement.opcode in ("sext", "zext"):
            return self._expression(value_of(statement.rest.rpartition(" to ")[0]))
        return self._result(statement) if statement and statement.callee else _UNKNOWN

    def _value(self, text: str | None, node: str) -> _Expression:
        fields = self._types.plain(node)
        is_reference = fields.get("tag") in _REFERENCES
        return _Expression(text, fields.get("baseType", "") if is_reference else node, is_reference)

    def _index(self, operand: str) -> str:
        value = value_of(operand)
        return value if value.lstrip("-").isdigit() else self._expression(value).text or "..."

    def _element(self, step: Statement) -> _Expression:
        base, label = self._expression(value_of(step.operands[1])), step.result[1:]
        target = self._target(base)
        if base.text and base.text.startswith("*") and not label.startswith("add.ptr"):
            base = base._replace(text=f"({base.text})")  # `[]` and `->` bind more tightly than `*`
        if step.operands[0][0] == "%" and len(step.operands) == 4:
            member = self._types.member(target, label)
            owner = "" if base.text == "this" else f"{base.text}{'.' if base.is_address else '->'}"
            return _Expression(base.text and owner + member["name"], member["baseType"], True) if member else _UNKNOWN
        if label.startswith("arrayidx"):
            # The debug record of a 2D array names its innermost element, so a row is taken for one.
            fields = self._types.plain(target)
            element = fields["baseType"] if base.is_address and fields.get("tag") == "DW_TAG_array_type" else target
            return _Expression(base.text and f"{base.text}[{self._index(step.operands[-1])}]", element, True)
        if label.startswith("add.ptr"):
            return base._replace(text=base.text and f"{base.text} + {self._index(step.operands[-1])}")
        return base

    def _result(self, call: Statement) -> _Expression:
        """Of a method, as in `v.data()` or `v[i]`."""
        function = self._types.module.functions.get(call.callee)
        fields = self._types.fields(function.debug) if function else {}
        signature = self._types.listed(self._types.fields(fields.get("type", "")).get("types", ""))
        if len(signature) < 2 or "DIFlagObjectPointer" not in self._types.fields(signature[1]).get("flags", ""):
            return _Expression(None, signature[0] if signature else "", False)
        owner = self._expression(value_of(call.operands[0]))
        is_index = fields["name"] == "operator[]"
        use = (
            f"[{self._index(call.operands[-1])}]"
            if is_index
            else f"{'.' if owner.is_address else '->'}{fields['name']}()"
        )
        return self._value(owner.text and owner.text + use, signature[0])

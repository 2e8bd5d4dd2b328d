"""Source lines, variable names and C types, from the metadata that `clang -g` emits."""

import os
import re
from functools import cached_property

from checker.emulator.compiler.ir import unescape
from checker.emulator.compiler.program import SourceLine
from checker.emulator.datatypes import MAX_SCALARS, DataType, Scalar, repeated, shifted

_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]+)')
_VOID = DataType("void", 1)


class DebugInfo:
    def __init__(self, metadata: dict[str, str]) -> None:
        self._metadata = metadata

    def fields(self, node: str) -> dict[str, str]:
        return {key: value.strip('"') for key, value in _FIELD.findall(self._metadata.get(node, ""))}

    def line(self, node: str) -> SourceLine:
        fields = self.fields(node)
        number = int(fields.get("line", 0))
        while fields and "file" not in fields:
            fields = self.fields(fields.get("scope", ""))
        file = self.fields(fields.get("file", ""))
        return SourceLine.at(os.fsdecode(unescape(file.get("filename", ""))), number)

    def variable(self, node: str) -> dict[str, str]:
        fields = self.fields(node)
        return self.fields(fields["var"]) if "var" in fields else fields

    @cached_property
    def _member_names(self) -> set[str]:
        members = (node for node, text in self._metadata.items() if "DW_TAG_member" in text)
        return {self.fields(node).get("name", "") for node in members}

    def member_called(self, register: str) -> str:
        """clang names a member's address after the member, and adds digits when the name is taken."""
        while register not in self._member_names and register[-1:].isdigit():
            register = register[:-1]
        return register

    def parameter_types(self, subprogram: str) -> list[DataType]:
        signature = self.fields(self.fields(subprogram)["type"])
        return [self.type(node) for node in self._list(signature["types"])[1:]]

    def type(self, node: str, pointer_depth: int = 0) -> DataType:
        fields = self.fields(node)
        tag, size = fields.get("tag", "").removeprefix("DW_TAG_"), int(fields.get("size", 0)) // 8
        if "encoding" in fields:
            kind = "float" if fields["encoding"] == "DW_ATE_float" else "int"
            is_unsigned = bool(re.search("unsigned|boolean", fields["encoding"]))
            return DataType(fields["name"], size, (Scalar(0, size, kind, is_unsigned),))
        if tag in ("pointer_type", "reference_type", "rvalue_reference_type"):
            # A list node points at its own type, so stop following at some depth.
            target = self.type(fields["baseType"], pointer_depth + 1) if pointer_depth < 3 else _VOID
            is_reference = tag != "pointer_type"
            name = target.name + " " * (not target.target) + ("&" if is_reference else "*")
            return DataType(name, 8, (Scalar(0, 8, "pointer"),), target=target, is_reference=is_reference)
        if tag == "array_type":
            element = self.type(fields["baseType"], pointer_depth)
            counts = (self.fields(axis).get("count", "") for axis in self._list(fields.get("elements", "")))
            scalars = repeated(element, [int(count) if count.isdigit() else 0 for count in counts])
            return DataType(f"{element.name}[]", size, scalars, element=element.element or element)
        if fields.get("name") == "__half":
            return DataType("half", 2, (Scalar(0, 2, "float"),))
        if tag in ("structure_type", "class_type"):
            return DataType(fields.get("name", "struct"), size, self._members(fields, pointer_depth))
        if tag == "union_type":
            return DataType(fields.get("name", "union"), size)
        if "baseType" not in fields:
            return _VOID
        inner = self.type(fields["baseType"], pointer_depth)
        if tag == "typedef" and (inner.name == "struct" or fields["name"] == "size_t"):
            return DataType(fields["name"], inner.size, inner.scalars)
        return inner

    def _members(self, record: dict[str, str], pointer_depth: int) -> tuple[Scalar, ...]:
        scalars: list[Scalar] = []
        for member in map(self.fields, self._list(record.get("elements", ""))):
            flags = member.get("flags", "")
            if "BitField" in flags:
                return ()
            if member.get("tag") in ("DW_TAG_member", "DW_TAG_inheritance") and "StaticMember" not in flags:
                inner = self.type(member["baseType"], pointer_depth + 2)
                if not inner.scalars and inner.size > 1:
                    return ()
                path = f".{member['name']}" if "name" in member else ""
                scalars += shifted(inner.scalars, int(member.get("offset", 0)) // 8, path)
        return tuple(scalars[:MAX_SCALARS])

    def _list(self, node: str) -> list[str]:
        return re.findall(r"!\d+|null", self._metadata.get(node, ""))

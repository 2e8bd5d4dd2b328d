"""Source lines, variable names and C types, from the metadata that `clang -g` emits."""

import os
import re
from functools import cache

from checker.emulator.compiler import clang
from checker.emulator.compiler.ir import unescape
from checker.emulator.compiler.program import SourceLine
from checker.emulator.datatypes import MAX_SCALARS, DataType, Scalar, repeated, shifted

_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]+)')
_VOID = DataType("void", 1)
_ALIASES = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type")


class DebugInfo:
    def __init__(self, metadata: dict[str, str]) -> None:
        self._metadata = metadata
        self.fields, self.type = cache(self._fields), cache(self._type)
        self.users_line, self._file = cache(self._users_line), cache(self._read_file)

    def _fields(self, node: str) -> dict[str, str]:
        return {key: value.strip('"') for key, value in _FIELD.findall(self._metadata.get(node, ""))}

    def listed(self, node: str) -> list[str]:
        return re.findall(r"!\d+|null", self._metadata.get(node, ""))

    def line(self, node: str) -> SourceLine:
        fields = self.fields(node)
        if "var" in fields:
            return self.line(fields["var"])
        number = int(fields.get("line", 0))
        while fields and "file" not in fields:
            fields = self.fields(fields.get("scope", ""))
        return SourceLine(self._file(fields.get("file", "")), number)

    def _read_file(self, node: str) -> str:
        return SourceLine.at(os.fsdecode(unescape(self.fields(node).get("filename", ""))), 0).file

    def _users_line(self, node: str) -> SourceLine | None:
        """None in a library. For a library's code that clang has inlined, the line that called it."""
        line, caller = self.line(node), self.fields(node).get("inlinedAt")
        if line.file and line.number and not clang.is_library(line.file):
            return line
        return self.users_line(caller) if caller else None

    def variable(self, node: str) -> dict[str, str]:
        fields = self.fields(node)
        return self.fields(fields["var"]) if "var" in fields else fields

    def plain(self, node: str) -> dict[str, str]:
        """A type's fields, past its typedefs and qualifiers."""
        fields = self.fields(node)
        return self.plain(fields.get("baseType", "")) if fields.get("tag") in _ALIASES else fields

    def is_array(self, node: str) -> bool:
        return self.plain(node).get("tag") == "DW_TAG_array_type"

    def member(self, record: str, register: str) -> dict[str, str]:
        """clang names a member's address after the member, and adds digits when the name is taken."""
        named = [fields for fields in self._named_members(record) if register.startswith(fields["name"])]
        named = [fields for fields in named if not register.removeprefix(fields["name"]).strip("0123456789")]
        return max(named, key=lambda fields: len(fields["name"]), default={})

    def _named_members(self, record: str) -> list[dict[str, str]]:
        """Those of its bases too."""
        members = []
        for fields in map(self.fields, self.listed(self.plain(record).get("elements", ""))):
            if "baseType" in fields:
                members += [fields] if "name" in fields else self._named_members(fields["baseType"])
        return members

    def parameter_types(self, subprogram: str) -> list[DataType]:
        signature = self.fields(self.fields(subprogram)["type"])
        return [self.type(node) for node in self.listed(signature["types"])[1:]]

    def _type(self, node: str, pointer_depth: int = 0) -> DataType:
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
            name = target.name + ("" if target.target else " ") + ("&" if is_reference else "*")
            return DataType(name, 8, (Scalar(0, 8, "pointer"),), target=target, is_reference=is_reference)
        if tag == "array_type":
            element = self.type(fields["baseType"], pointer_depth)
            counts = (self.fields(axis).get("count", "") for axis in self.listed(fields.get("elements", "")))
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
        for member in map(self.fields, self.listed(record.get("elements", ""))):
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

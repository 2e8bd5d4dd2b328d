"""The part of LLVM IR that clang emits for unoptimised CUDA, as data."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def as_written(register: str) -> str:
    """clang's own name for a register or label, without the mark of each inlining."""
    return register.split("$")[0]


def unescape(text: str) -> bytes:
    """The bytes of a string literal, given without its quotes."""
    return re.sub(rb"\\(\w\w)", lambda code: bytes([int(code[1], 16)]), text.encode().replace(b"\\\\", b"\\5C"))


@dataclass(frozen=True)
class Type:
    """A scalar (`name`), an array (`count` of one member) or a struct (`members`)."""

    name: str
    members: tuple["Type", ...] = ()
    count: int = 0
    packed: bool = False  # has no padding

    @property
    def is_aggregate(self) -> bool:
        """Whether it moves to and from memory as a run of bytes, and not as one machine word."""
        return self.packed or self.name in ("array", "struct")

    @property
    def accessed(self) -> "Type":
        """What a load or store touches. The `i24` of some bit-fields fills 4 bytes of a struct, but touches 3."""
        return replace(self, packed=True) if self.name in ("i24", "i40", "i48", "i56") else self

    @cached_property
    def bits(self) -> int:
        return {"ptr": 64, "double": 64, "float": 32}.get(self.name) or int(self.name[1:])

    @cached_property
    def align(self) -> int:
        if self.is_aggregate:
            return 1 if self.packed else max((member.align for member in self.members), default=1)
        return 1 << (round_up(self.bits, 8) // 8 - 1).bit_length()

    @cached_property
    def size(self) -> int:
        if self.name == "array":
            return self.count * self.members[0].size
        if self.name == "struct" and self.members:
            return round_up(self.offsets[-1] + self.members[-1].size, self.align)
        if self.name == "struct":
            return 0
        return self.bits // 8 if self.packed else self.align

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        offsets, end = [], 0
        for member in self.members:
            offsets.append(end if self.packed else round_up(end, member.align))
            end = offsets[-1] + member.size
        return tuple(offsets)

    def step(self, index: int) -> tuple["Type", int]:
        """The type and byte offset of one member or element."""
        if self.name == "array":
            return self.members[0], index * self.members[0].size
        return self.members[index], self.offsets[index]

    def __str__(self) -> str:
        """As the host sees it. Device pointers are plain numbers there, so nothing can follow one unchecked."""
        if self.name == "array":
            return f"[{self.count} x {self.members[0]}]"
        if self.name == "struct":
            body = "{" + ", ".join(map(str, self.members)) + "}"
            return f"<{body}>" if self.packed else body
        return "i64" if self.name == "ptr" else self.name


VOID, I1, POINTER = Type("void"), Type("i1"), Type("ptr")


@dataclass(frozen=True)
class Value:
    """A register (`%x`), a global's address (`@g` plus `offset`), a literal, or an aggregate of `parts`."""

    type: Type
    text: str
    offset: int = 0
    parts: tuple["Value", ...] = ()
    data: bytes = b""
    align: int = 1
    by_value: Type | None = None
    name: str = ""  # of the inlined function's parameter that it stands for

    @property
    def integer(self) -> int | None:
        return int(self.text) if self.text.lstrip("-").isdigit() else None


@dataclass
class Instruction:
    opcode: str
    result: str = ""
    type: Type = VOID  # of the result; for alloca and getelementptr, of what is pointed at
    operands: list[Value] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)
    detail: str = ""  # a comparison's predicate, a call's target, or a note of ours on a branch or a slot
    align: int = 1
    volatile: bool = False
    debug: str = ""


@dataclass(eq=False)
class Function:
    name: str
    returns: Type
    parameters: list[Value]
    is_kernel: bool
    debug: str
    max_threads: int
    blocks: dict[str, list[Instruction]] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)  # a stack slot's debug record

    @cached_property
    def instructions(self) -> list[Instruction]:
        return [instruction for block in self.blocks.values() for instruction in block]

    @cached_property
    def definitions(self) -> dict[str, Instruction]:
        return {instruction.result: instruction for instruction in self.instructions if instruction.result}

    @cached_property
    def users(self) -> dict[str, list[Instruction]]:
        users: dict[str, list[Instruction]] = {}
        for instruction in self.instructions:
            for operand in instruction.operands:
                users.setdefault(operand.text, []).append(instruction)
        return users


@dataclass
class Global:
    name: str
    type: Type
    address_space: int
    initial: Value | None
    debug: str
    annotation: str = ""  # "device" or "managed", from the prelude's macros


@dataclass
class Module:
    globals: dict[str, Global] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)

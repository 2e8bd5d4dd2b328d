"""LLVM IR as data, for host and device code alike. reader.py makes it from text, and printer.py writes it back."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from checker.emulator.datatypes import round_up
from checker.frozen import frozen

BINARY = {"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "sdiv", "udiv", "srem", "urem"}
BINARY |= {"fadd", "fsub", "fmul", "fdiv", "frem"}
CASTS = {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
CASTS |= {"ptrtoint", "inttoptr", "bitcast", "addrspacecast"}
DIVISIONS = {"sdiv", "udiv", "srem", "urem"}
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128}


def as_written(register: str) -> str:
    """clang's own name for a register or label, without the suffix of each inlining."""
    return register.split("$")[0]


def unescape(text: str) -> bytes:
    """The bytes of a string literal, given without its quotes."""
    return re.sub(rb"\\(\w\w)", lambda code: bytes([int(code[1], 16)]), text.encode().replace(b"\\\\", b"\\5C"))


def symbol_of(identifier: str) -> str:
    """`f` of `@f`, and of `@"\\01f"`, which is how an `asm` label is spelt. On macOS that is `@"\\01_f"`."""
    return identifier[1:].strip('"').removeprefix("\\01_").removeprefix("\\01")


@frozen
class Type:
    """A scalar (`name`), an array or vector (`count` of one member) or a struct (`members`)."""

    name: str
    members: tuple["Type", ...] = ()
    count: int = 0
    packed: bool = False  # has no padding
    alias: str = field(default="", compare=False)  # a named struct's name, or a pointer with its address space

    @property
    def is_aggregate(self) -> bool:
        """Whether it moves to and from memory as a run of bytes, and not as one machine word."""
        return self.packed or self.name in ("array", "struct")

    @property
    def is_integer(self) -> bool:
        return self.name[0] == "i"

    @property
    def accessed(self) -> "Type":
        """What a load or store touches. The `i24` of some bit-fields fills 4 bytes of a struct, but touches 3."""
        return replace(self, packed=True) if self.name in ("i24", "i40", "i48", "i56") else self

    @cached_property
    def bits(self) -> int:
        if self.name == "vector":
            return self.count * self.members[0].bits
        return 64 if self.name == "ptr" else FLOAT_BITS.get(self.name) or int(self.name[1:])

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
        if self.name == "struct":
            return self.members[index], self.offsets[index]
        return self.members[0], index * self.members[0].size

    @cached_property
    def lowered(self) -> "Type":
        """As rewritten device code has it. Pointers are plain numbers there, so nothing can follow one unchecked."""
        if self.name == "ptr":
            return I64
        return replace(self, members=tuple(member.lowered for member in self.members), alias="")

    def __str__(self) -> str:
        if self.alias or not (self.members or self.name == "struct"):
            return self.alias or self.name
        if self.name == "struct":
            body = "{" + ", ".join(map(str, self.members)) + "}"
            return f"<{body}>" if self.packed else body
        body = f"{self.count} x {self.members[0]}"
        return f"[{body}]" if self.name == "array" else f"<{body}>"


VOID, I1, I8, I64, POINTER = Type("void"), Type("i1"), Type("i8"), Type("i64"), Type("ptr")


@dataclass(slots=True, unsafe_hash=True)
class Value:
    """A register (`%x`), a global's address (`@g` plus `offset`), or a literal. Never changed once it is made.

    `text` is "parts" for an aggregate, "data" for a string, and "expression" for a constant that is left as `tokens`.
    """

    type: Type
    text: str
    offset: int = 0
    parts: tuple["Value", ...] = ()
    data: bytes = b""
    tokens: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()  # of an argument or a parameter, such as `noundef`
    align: int = 1
    is_in_packed: bool = False  # whether a global's `offset` leads through a packed struct
    by_value: Type | None = None
    variable: str = ""  # the debug record of the inlined function's parameter that it stands for

    @property
    def integer(self) -> int | None:
        return int(self.text) if self.text.lstrip("-").isdigit() else None

    @property
    def dereferenceable(self) -> int:
        """How many bytes a parameter is said to point at."""
        return next((int(word.split()[2]) for word in self.attributes if word.startswith("dereferenceable ")), 0)

    def globals(self) -> Iterator[str]:
        """Those whose addresses it holds."""
        yield from (name for name in (self.text, *self.tokens) if name.startswith("@"))
        for part in self.parts:
            yield from part.globals()

    def renamed(self, names: Mapping[str, str]) -> "Value":
        parts = tuple(part.renamed(names) for part in self.parts)
        tokens = tuple(names.get(token, token) for token in self.tokens)
        return replace(self, text=names.get(self.text, self.text), parts=parts, tokens=tokens)


@dataclass(slots=True)
class Instruction:
    """Never changed once it is read: make another with `replace`."""

    opcode: str
    result: str = ""
    type: Type = VOID  # of the result or the stored value; for alloca and getelementptr, of what is pointed at
    operands: list[Value] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)
    detail: str = ""  # a predicate, an atomic operation, a direct call's symbol, or a note of ours on a branch or slot
    flags: tuple[str, ...] = ()  # the words after the opcode, such as `nsw` or a calling convention
    align: int = 1
    callee: Value | None = None
    signature: str = ""  # a variadic callee's parameter types
    suffix: str = ""  # what follows the operands, such as an atomic ordering or a call's attributes
    # A pass-through instruction is kept as these tokens. It lists the registers, globals and labels that they name.
    tokens: tuple[str, ...] = ()
    attachments: str = ""  # its metadata
    debug: str = ""
    declares: tuple[str, ...] = ()  # the slots of variables that are declared just before it, past the first block

    @property
    def volatile(self) -> bool:
        return "volatile" in self.flags

    @property
    def closes_loop(self) -> bool:
        return "!llvm.loop" in self.attachments

    @property
    def pointer(self) -> Value:
        """The address that a load, a store or an atomic operation uses."""
        return self.operands[1 if self.opcode == "store" else 0]

    def globals(self) -> Iterator[str]:
        for value in [self.callee, *self.operands] if self.callee else self.operands:
            if not value.text.startswith("%"):
                yield from value.globals()

    def renamed(self, names: Mapping[str, str]) -> "Instruction":
        """With other globals in place of these. `detail` stays as the program wrote it."""
        if names.keys().isdisjoint(self.globals()):
            return self
        return replace(
            self,
            operands=[operand.renamed(names) for operand in self.operands],
            callee=self.callee and self.callee.renamed(names),
            tokens=tuple(names.get(token, token) for token in self.tokens),
        )


@dataclass(eq=False)
class Function:
    """A declaration has no blocks."""

    name: str
    identifier: str  # as the IR spells it, with its `@`
    returns: Type
    parameters: list[Value]
    is_variadic: bool = False
    linkage: tuple[str, ...] = ()  # and all else that comes before the return type
    suffix: tuple[str, ...] = ()  # what follows the parameters, such as the number of its attributes
    attachments: str = ""
    debug: str = ""
    max_threads: int = 1024
    blocks: dict[str, list[Instruction]] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)  # a stack slot's debug record
    annotated: list[str] = field(default_factory=list)  # the slots of parameters that are declared `__shared__`
    inlined: dict[str, Instruction] = field(default_factory=dict)  # the call whose result a register now holds

    @property
    def is_kernel(self) -> bool:
        return "ptx_kernel" in self.linkage and self.returns == VOID

    @cached_property
    def instructions(self) -> list[Instruction]:
        return [instruction for block in self.blocks.values() for instruction in block]

    @cached_property
    def definitions(self) -> dict[str, Instruction]:
        return {instruction.result: instruction for instruction in self.instructions if instruction.result}

    @cached_property
    def block_of(self) -> dict[str, list[Instruction]]:
        """By each register that it defines."""
        return {step.result: block for block in self.blocks.values() for step in block}

    @cached_property
    def positions(self) -> dict[str, int]:
        """Of each block, by its label. clang leaves them in the order of the source."""
        return {label: at for at, label in enumerate(self.blocks)}

    @cached_property
    def successors(self) -> list[list[int]]:
        return [[self.positions[label] for label in block[-1].labels] for block in self.blocks.values()]

    @cached_property
    def loops(self) -> dict[str, range]:
        """The positions of each one's blocks, by the label that a backward branch leads to."""
        branches = ((label, at) for at, block in enumerate(self.blocks.values()) for label in block[-1].labels)
        return {label: span for label, at in branches if (span := range(self.positions[label], at + 1))}

    def join_after(self, branch: int) -> int:
        """The position at which all the ways from that block have met again."""
        join, inner = max(self.successors[branch]), branch + 1
        while inner < join:
            join, inner = max([join, *self.successors[inner]]), inner + 1
        return join

    @cached_property
    def users(self) -> dict[str, list[Instruction]]:
        users: dict[str, list[Instruction]] = {}
        for instruction in self.instructions:
            for operand in instruction.operands:
                users.setdefault(operand.text, []).append(instruction)
        return users

    def renamed(self, names: Mapping[str, str]) -> "Function":
        blocks = {label: [step.renamed(names) for step in block] for label, block in self.blocks.items()}
        return replace(self, identifier=names.get(self.identifier, self.identifier), blocks=blocks)


@dataclass
class Global:
    name: str  # with its `@`
    type: Type
    initial: Value | None  # none if another module defines it
    linkage: tuple[str, ...] = ("global",)  # and all else that comes before the type
    address_space: int = 0
    section: str = ""
    suffix: tuple[str, ...] = ()  # such as its alignment
    debug: str = ""
    annotation: str = ""  # "device", "managed" or "shared", from the prelude's macros

    @property
    def is_metadata(self) -> bool:
        """Whether it is a note to the compiler, and no part of the program."""
        return self.section == "llvm.metadata" or self.name.startswith("@llvm.")

    def renamed(self, names: Mapping[str, str]) -> "Global":
        is_affected = self.initial and not names.keys().isdisjoint(self.initial.globals())
        initial = self.initial.renamed(names) if self.initial and is_affected else self.initial
        return replace(self, name=names.get(self.name, self.name), initial=initial)


@dataclass
class Module:
    target: dict[str, str] = field(default_factory=dict)  # its "triple" and "datalayout"
    types: dict[str, str] = field(default_factory=dict)  # the definition of each named struct
    globals: dict[str, Global] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    declarations: dict[str, Function] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)  # by their group's number, such as `#0`
    metadata: dict[str, str] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)  # lines that pass through, such as comdats

    def renamed(self, names: Mapping[str, str]) -> "Module":
        """Functions are still found by the names that the program gave them."""
        return replace(
            self,
            globals={names.get(name, name): known.renamed(names) for name, known in self.globals.items()},
            functions={name: function.renamed(names) for name, function in self.functions.items()},
            declarations={name: function.renamed(names) for name, function in self.declarations.items()},
        )

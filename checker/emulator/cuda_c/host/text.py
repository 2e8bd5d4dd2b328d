"""Takes host IR apart, only as far as the checks need. Kernels' IR is read strictly; this may hold all of C++."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from checker.emulator.compiler import clang
from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.program import SourceLine

NAME = r'(?:[-\w.$]+|"[^"]*")'
REGISTER = re.compile(f"%{NAME}")
GLOBAL = re.compile(f"@{NAME}")
_TOKEN = re.compile(r'"[^"]*"|[][(){}<>,]')
_ATTACHMENT = re.compile(r",? !(?!dbg)[a-z][\w.]* !\d+|,? !dbg (!\d+)")
_CONTINUED = re.compile(r"\n(?= {4}[^#]| {2}\])")
_STATEMENT = re.compile(rf"\s*(?:(%{NAME}) = )?(?:(?:tail|musttail|notail) )?(\w+) ?(.*)")
_DECLARE = re.compile(rf"#dbg_declare\(ptr (%{NAME}), (!\d+), !DIExpression\((.?)")
_CALLEE = re.compile(rf"([@%]{NAME})\(")


def split(text: str) -> list[str]:
    """At the commas outside all brackets, and up to the bracket that closes none of them."""
    parts, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if depth < 0:
            text = text[: token.start()]
            break
        if token[0] == "," and not depth:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return [*parts, text[start:].strip()] if text.strip() else []


def leading_type(text: str) -> str:
    if text[0] not in "[{<":
        return re.match(rf"%?{NAME}", text)[0]  # type: ignore[index]
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if not depth:
            break
    return text[: token.end()]


def value_of(operand: str) -> str:
    """`%p` of `ptr noundef align 4 %p`."""
    constant = re.search(r"\b(getelementptr|inttoptr) ", operand)
    return operand[constant.start() :] if constant else re.search(rf"[@%]?{NAME}$|$", operand)[0]  # type: ignore[index]


def size_of(kind: str) -> str:
    """As a constant of the IR's."""
    if re.fullmatch(r"i\d+", kind):
        return str((int(kind[1:]) + 7) // 8)
    known = {"float": "4", "double": "8", "ptr": "8"}
    return known.get(kind) or f"ptrtoint (ptr getelementptr ({kind}, ptr null, i32 1) to i64)"


@dataclass
class Statement:
    text: str  # without its metadata
    result: str = ""
    opcode: str = ""  # "label" for a label
    rest: str = ""
    debug: str = ""
    closes_loop: bool = False

    @cached_property
    def callee(self) -> str:
        found = _CALLEE.search(self.rest) if self.opcode in ("call", "invoke") and " asm " not in self.rest else None
        return found[1] if found else ""

    @cached_property
    def operands(self) -> list[str]:
        if self.callee:
            return split(self.rest[self.rest.index(self.callee + "(") + len(self.callee) + 1 :])
        return split(re.sub(r"^(?:(?:atomic|volatile|inbounds|nuw|nusw|weak) )*", "", self.rest))


def parse_statement(line: str) -> Statement:
    if line[0] != " ":
        return Statement(line, opcode="label", result="%" + re.match(NAME, line)[0])  # type: ignore[index]
    debug = "".join(_ATTACHMENT.findall(line))
    text = _ATTACHMENT.sub("", line)
    result, opcode, rest = _STATEMENT.match(text).groups("")  # type: ignore[union-attr]
    return Statement(text, result, opcode, rest, debug, "!llvm.loop" in line)


@dataclass
class Function:
    name: str
    header: str
    debug: str
    statements: list[Statement] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)  # the debug record of what lies at each register

    @property
    def parameters(self) -> list[str]:
        return [value_of(parameter) for parameter in split(self.header.partition(self.name + "(")[2])]

    @cached_property
    def uses(self) -> defaultdict[str, list[Statement]]:
        """The statements that name each register."""
        uses = defaultdict(list)
        for statement in self.statements:
            for register in dict.fromkeys(REGISTER.findall(statement.rest)):
                uses[register].append(statement)
        return uses


class Module:
    def __init__(self, text: str) -> None:
        self.functions: dict[str, Function] = {}
        self.others: list[str] = []  # types, globals, declarations and attributes
        metadata: dict[str, str] = {}
        function = None
        for line in filter(None, _CONTINUED.sub(" ", text).split("\n")):
            if line == "}":
                function = None
            elif function and (declared := _DECLARE.search(line)):
                if declared[3] == ")":
                    function.variables[declared[1]] = declared[2]
            elif function:
                function.statements += [] if line.startswith("    #") else [parse_statement(line)]
            elif line.startswith("define "):
                name = GLOBAL.search(line)[0]  # type: ignore[index]
                function = Function(name, _ATTACHMENT.sub("", line), "".join(_ATTACHMENT.findall(line)))
                self.functions[name] = function
            elif line[0] == "!":
                node, _, record = line.partition(" = ")
                metadata[node] = record
            else:
                self.others.append(line)
        self._metadata, self.debug = metadata, DebugInfo(metadata)
        self._lines: dict[str, SourceLine | None] = {}

    def listed(self, node: str) -> list[str]:
        return re.findall(r"!\d+|null", self._metadata.get(node, ""))

    def students_line(self, node: str) -> SourceLine | None:
        """For code of a library's that was inlined, the line that called it."""
        if node not in self._lines:
            line, caller = self.debug.line(node), self.debug.fields(node).get("inlinedAt")
            is_theirs = line.file and line.number and not clang.is_library(line.file)
            self._lines[node] = line if is_theirs else self.students_line(caller) if caller else None
        return self._lines[node]


def without_metadata(line: str) -> tuple[str, str]:
    """Also returns its debug record."""
    if line[0] != "@" or not (end := re.search(r"(, ![a-z][\w.]* !\d+)+$", line)):
        return (_ATTACHMENT.sub("", line) if line.startswith("declare") else line), ""
    return line[: end.start()], "".join(_ATTACHMENT.findall(end[0]))

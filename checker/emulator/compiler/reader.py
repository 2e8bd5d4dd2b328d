"""Reads textual IR. What it does not understand it keeps as tokens, to be written back or refused, never guessed at."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from checker.emulator.compiler.ir import (
    BINARY,
    CASTS,
    FLOAT_BITS,
    I1,
    I8,
    I64,
    POINTER,
    Function,
    Global,
    Instruction,
    Module,
    Type,
    Value,
    symbol_of,
    unescape,
)
from checker.errors import Unsupported

T = TypeVar("T")

_TOKEN = re.compile(r'[%@c$]?"[^"]*"|[%@!#]?[-\w.$+]+|\S')
_SCALAR = re.compile("|".join(["void", "ptr", "token", "metadata", r"i\d+", *FLOAT_BITS]))
_TYPE_START = re.compile(rf"[%\[{{<]|({_SCALAR.pattern})$")
_WORD = re.compile(r'[a-z_]\w*$|"')
_LITERALS = {"null": "0", "true": "1", "false": "0", "undef": "zeroinitializer", "poison": "zeroinitializer"}
_LITERALS |= {"zeroinitializer": "zeroinitializer", "none": "none"}
_EXPRESSIONS = {"getelementptr", "blockaddress", "splat", *CASTS, *BINARY}
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}


class _NotUnderstood(Exception):
    """The instruction is to pass through."""


class _Line:
    """A cursor over one line's tokens."""

    def __init__(self, text: str, module: Module, types: dict[str, Type]) -> None:
        """`types` are those that have been read so far, by their one token."""
        self.tokens: list[str] = [*_TOKEN.findall(text), ""]
        self.position, self.peek = 0, self.tokens[0]
        self._module, self._types = module, types

    def take(self, expected: str | None = None) -> str:
        token = self.peek
        if not token or (expected and expected != token):
            raise _NotUnderstood(token)
        self.position += 1
        self.peek = self.tokens[self.position]
        return token

    def accept(self, token: str) -> bool:
        return self.peek == token and bool(self.take())

    def since(self, start: int) -> tuple[str, ...]:
        return tuple(self.tokens[start : self.position])

    def rest(self, until: str = "") -> tuple[str, ...]:
        start = self.position
        while self.peek not in (until, ""):
            self.take()
        return self.since(start)

    def sequence(self, item: Callable[[], T], close: str) -> list[T]:
        items = []
        while not self.accept(close):
            items.append(item())
            self.accept(",")
        return items

    def skip(self) -> None:
        """A token, or a whole bracket."""
        if (token := self.take()) in _CLOSING:
            self.sequence(self.skip, _CLOSING[token])

    def word(self) -> str:
        """A keyword, with its argument if it has one."""
        start = self.position
        if self.take() == "align" or self.peek == "(":
            self.skip()
        elif self.accept("="):
            self.take()
        return " ".join(self.since(start))

    def words_before_type(self) -> tuple[str, ...]:
        words = []
        while self.peek not in self._types and not _TYPE_START.match(self.peek):
            words.append(self.word())
        return tuple(words)

    def type(self) -> Type:
        token = self.take()
        if token == "ptr" and self.peek == "addrspace":
            return Type("ptr", alias=f"ptr {self.word()}")
        if token in self._types:
            return self._types[token]
        if token == "{":
            return Type("struct", tuple(self.sequence(self.type, "}")))
        if token == "<" and self.peek == "{":
            return replace(self.sequence(self.type, ">")[0], packed=True)
        if token in ("[", "<") and self.peek.isdigit():
            count = int(self.take())
            self.take("x")
            return Type("array" if token == "[" else "vector", tuple(self.sequence(self.type, _CLOSING[token])), count)
        if definition := self._module.types.get(token):
            kind = Type("struct") if definition == "opaque" else _Line(definition, self._module, self._types).type()
            self._types[token] = replace(kind, alias=token)
        elif _SCALAR.fullmatch(token):
            self._types[token] = Type(token)
        else:
            raise _NotUnderstood(token)
        return self._types[token]

    def operand(self) -> Value:
        return self.value(self.type())

    def argument(self) -> Value:
        """Or a parameter, which in a declaration has no name."""
        kind, attributes, align, by_value = self.type(), [], 1, None
        while _WORD.match(self.peek) and self.peek not in _LITERALS and self.peek not in _EXPRESSIONS:
            attributes.append(word := self.word())
            if word.startswith("align "):
                align = int(word.removeprefix("align "))
            elif word.startswith("byval "):
                by_value = _Line(word.removeprefix("byval ("), self._module, self._types).type()
        value = Value(kind, "") if self.peek in (",", ")") else self.value(kind)
        value.attributes, value.align, value.by_value = tuple(attributes), align, by_value
        return value

    def operands(self) -> list[Value]:
        values = [self.operand()]
        while self.peek == "," and _TYPE_START.match(self.tokens[self.position + 1]):
            self.take()
            values.append(self.operand())
        return values

    def value(self, kind: Type) -> Value:
        start, token = self.position, self.take()
        if token[0] in "%@-0123456789":
            return Value(kind, token)
        if token in _LITERALS:
            return Value(kind, _LITERALS[token])
        if token == "<" and kind.name == "struct":
            return self.sequence(lambda: self.value(kind), ">")[0]
        if token in ("[", "{", "<"):
            return Value(kind, "parts", parts=tuple(self.sequence(self.operand, _CLOSING[token])))
        if token.startswith('c"'):
            return Value(kind, "data", data=unescape(token[2:-1]))
        if token not in _EXPRESSIONS:
            raise _NotUnderstood(token)
        return self._folded(token, kind) or Value(kind, "expression", tokens=self.since(start))

    def _folded(self, operation: str, kind: Type) -> Value | None:
        """Reads a constant expression to its end. Returns it if it is only a number, or a global plus an offset."""
        while not self.accept("("):
            if self.take() == "inrange":
                self.skip()
        if operation == "getelementptr":
            inner = Type("array", (self.type(),))
            self.take(",")
            base, *indices = self.sequence(self.operand, ")")
            if any(value.tokens or value.text[0] == "@" for value in indices) or base.tokens:
                return None
            offset = base.offset
            for index in indices:
                base = replace(base, is_in_packed=True) if inner.packed else base
                inner, step = inner.step(index.integer or 0)
                offset += step
            return replace(base, offset=offset) if base.integer is None else Value(kind, str(base.integer + offset))
        source = self.operand() if operation in ("addrspacecast", "ptrtoint", "inttoptr") else None
        self.sequence(self.skip, ")")
        return replace(source, type=kind) if source and not source.tokens and kind.size == 8 else None


def _instruction(line: _Line, is_shallow: bool) -> Instruction:
    result = ""
    if line.tokens[1] == "=":
        result = line.take()
        line.take()
    start = line.position
    if line.peek in ("tail", "notail", "musttail"):
        line.take()
    step = Instruction(line.take(), result)
    if not is_shallow:
        with suppress(_NotUnderstood):
            _read_operands(line, step)
            return step
    return _pass_through(step.opcode, result, tuple(line.tokens[start:-1]))


def _pass_through(opcode: str, result: str, tokens: tuple[str, ...]) -> Instruction:
    step = Instruction(opcode, result, tokens=tokens)
    for before, token in itertools.pairwise(tokens):
        if before == "label":
            step.labels.append(token)
        elif token[0] in "%@":
            step.operands.append(Value(POINTER, token))
    return step


def _read_operands(line: _Line, step: Instruction) -> None:
    if step.opcode not in ("br", "unreachable"):
        step.flags = line.words_before_type()
    if step.opcode in ("icmp", "fcmp", "atomicrmw"):
        step.flags, step.detail = step.flags[:-1], step.flags[-1]
    match step.opcode:
        case "load" | "getelementptr" | "alloca":
            step.type = line.type()
            if line.peek == "," and line.tokens[line.position + 1] != "align":
                line.take()
                step.operands = line.operands()
        case "store" | "fneg" | "freeze":
            step.operands = line.operands()
            step.type = step.operands[0].type
        case "select" | "atomicrmw" | "cmpxchg":
            step.operands = line.operands()
            step.type = step.operands[1].type
        case "call" | "invoke":
            _read_call(line, step)
        case opcode if opcode in BINARY or opcode in ("icmp", "fcmp"):
            left = line.operand()
            line.take(",")
            step.operands, step.type = [left, line.value(left.type)], left.type if opcode in BINARY else I1
        case opcode if opcode in CASTS:
            step.operands = [line.operand()]
            line.take("to")
            step.type = line.type()
        case "extractvalue" | "insertvalue":
            step.operands = line.operands()
            step.type = step.operands[0].type
            while line.accept(","):
                step.indices.append(int(line.take()))
                if step.opcode == "extractvalue":
                    step.type = step.type.step(step.indices[-1])[0]
        case "phi":
            step.type = line.type()
            while line.accept("["):
                step.operands.append(line.value(step.type))
                step.labels.append(line.sequence(line.take, "]")[-1])
                line.accept(",")
        case "br" | "switch":
            while line.peek:
                if line.accept("label"):
                    step.labels.append(line.take())
                elif _SCALAR.fullmatch(line.peek):
                    step.operands.append(line.operand())
                else:
                    line.take()
        case "ret":
            step.operands = [] if line.accept("void") else [line.operand()]
        case "unreachable":
            pass
        case _:
            raise _NotUnderstood
    if rest := line.rest():
        step.suffix = " ".join(rest)
        step.align = int(rest[rest.index("align") + 1]) if "align" in rest else 1
    if step.opcode in ("load", "store"):
        step.type = step.type.accessed


def _read_call(line: _Line, call: Instruction) -> None:
    call.type = line.type()
    if line.peek == "(":
        start = line.position
        line.skip()
        call.signature = " ".join(line.since(start))
    call.callee = line.value(POINTER)
    call.detail = symbol_of(call.callee.text) if call.callee.text.startswith("@") else ""
    line.take("(")
    call.operands = line.sequence(line.argument, ")")
    call.suffix = " ".join(line.rest(until="to"))
    call.labels = [token for token in line.rest() if token.startswith("%")]


def _function(line: _Line, module: Module) -> Function:
    line.take()
    while line.peek.startswith("!"):  # A declaration's metadata comes first.
        line.take()
    linkage, returns, identifier = line.words_before_type(), line.type(), line.take()
    function = Function(symbol_of(identifier), identifier, returns, [], linkage=linkage)
    line.take("(")
    while not line.accept(")"):
        if line.accept("..."):
            function.is_variadic = True
        else:
            function.parameters.append(line.argument())
            line.accept(",")
    rest = [token for token in line.rest() if token != "{"]
    function.suffix = tuple(token for token in rest if not token.startswith("!"))
    function.attachments = " ".join(token for token in rest if token.startswith("!"))
    function.debug = rest[rest.index("!dbg") + 1] if "!dbg" in rest else ""
    for group in function.suffix:
        if bound := re.search(r'"nvvm.maxntid"="(\d+)', module.attributes.get(group, "")):
            function.max_threads = int(bound[1])
    return function


def _global(line: _Line) -> Global | None:
    """None for an alias."""
    name = line.take()
    line.take("=")
    linkage = line.words_before_type()
    if linkage[-1] not in ("global", "constant"):
        return None
    kind = line.type()
    known = Global(name, kind, None if {"external", "extern_weak"} & set(linkage) else line.value(kind), linkage)
    known.address_space = next((int(word.split()[2]) for word in linkage if word.startswith("addrspace")), 0)
    while line.accept(","):
        first, *others = line.rest(until=",")
        if first == "section":
            known.section = others[0].strip('"')
        elif first == "!dbg":
            known.debug = known.debug or others[0]
        elif not first.startswith("!"):
            known.suffix += (" ".join([first, *others]),)
    return known


def _annotate(module: Module) -> None:
    listed = module.globals.get("@llvm.global.annotations")
    for row in listed.initial.parts if listed and listed.initial else ():
        known, note = module.globals.get(row.parts[0].text), module.globals[row.parts[1].text].initial
        if known and note:
            # `__device__ __managed__` has both.
            known.annotation = max(known.annotation, note.data.rstrip(b"\0").decode(errors="replace"))


class _Reader:
    def __init__(self, is_shallow: bool) -> None:
        self.module, self._is_shallow = Module(), is_shallow
        self._types: dict[str, Type] = {}
        # Unoptimised code repeats itself, so most lines have been read before.
        self._instructions: dict[str, Instruction] = {}

    def _line(self, text: str) -> _Line:
        return _Line(text, self.module, self._types)

    def read(self, text: str) -> Module:
        module = self.module
        code: list[str] = []
        for source in text.split("\n"):
            if source.startswith(("!", "%", "attributes ", "target ")):
                name, _, body = source.partition(" = ")
                if name[0] == "!":
                    module.metadata[name] = body
                elif name[0] == "%":
                    module.types[name] = body.removeprefix("type ")
                else:
                    (module.attributes if name[0] == "a" else module.target)[name.split()[1]] = body
            elif source.startswith(("    ", "  ]")) and not source.startswith("    #dbg_"):
                code[-1] += " " + source.lstrip()  # of a switch, an invoke or a landingpad
            elif source and source[0] != ";":
                code.append(source)
        lines = iter(code)
        for source in lines:
            if source.startswith("define "):
                function = _function(self._line(source), module)
                module.functions[function.name] = function
                self._read_body(function, lines)
            elif source.startswith("declare "):
                function = _function(self._line(source), module)
                module.declarations[function.name] = function
            elif not source.startswith("@"):
                module.others.append(source)
            elif known := _global(line := self._line(source)):
                module.globals[known.name] = known
            else:
                module.aliases[line.tokens[0]] = " ".join(line.tokens[2:-1])
        _annotate(module)
        return module

    def _read_body(self, function: Function, lines: Iterator[str]) -> None:
        block: list[Instruction] | None = None
        declared: list[str] = []
        while (source := next(lines)) != "}":
            if source.startswith("    #dbg_"):
                tokens = _TOKEN.findall(source)
                # With an expression, the variable is not what lies in the slot.
                if tokens[0] == "#dbg_declare" and "DW_OP_deref" not in tokens:
                    function.variables[tokens[3]] = next(token for token in tokens if token.startswith("!"))
                    # A slot with no name is a structured binding's, which is declared after it is filled.
                    if len(function.blocks) > 1 and not tokens[3][1].isdigit():
                        declared.append(tokens[3])
            elif source[0] != " ":
                block = function.blocks["%" + _TOKEN.findall(source)[0]] = []
            else:
                if block is None:
                    block = function.blocks[""] = []  # The first block needs no label.
                # Annotations come from the prelude's macros, and are no part of the program.
                if (step := self._instruction(source)).detail.startswith("llvm.var.annotation"):
                    function.annotated.append(step.operands[0].text)
                elif step.detail.startswith("llvm.ptr.annotation"):
                    same = [step.operands[0], Value(I64, "0")]
                    block.append(Instruction("getelementptr", step.result, I8, same, debug=step.debug))
                else:
                    block.append(replace(step, declares=tuple(declared)) if declared else step)
                    declared.clear()

    def _instruction(self, source: str) -> Instruction:
        if self._is_shallow and "@" not in source:
            return Instruction("", tokens=(source.lstrip(),))
        end = source.find(", !", source.rfind('"') + 1)
        text, attachments = (source, "") if end < 0 else (source[:end], source[end:])
        if text not in self._instructions:
            self._instructions[text] = _instruction(self._line(text), self._is_shallow)
        read = self._instructions[text]
        # `replace` would take as long as reading it again.
        return Instruction(
            *(read.opcode, read.result, read.type, read.operands, read.labels, read.indices, read.detail, read.flags),
            *(read.align, read.callee, read.signature, read.suffix, read.tokens),
            attachments=attachments,
            debug=attachments.partition("!dbg ")[2].partition(",")[0],
        )


def read_module(text: str, is_shallow: bool = False) -> Module:
    """If it `is_shallow`, all instructions pass through, and only those that name a global are split."""
    try:
        return _Reader(is_shallow).read(text)
    except _NotUnderstood as error:  # A declaration cannot pass through, since its users need its type.
        raise Unsupported(f"the compiler construct `{error}`") from None

"""Reads clang's textual IR. Whatever is not understood is refused by name, never guessed at."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from checker.emulator.compiler.ir import I1, POINTER, VOID, Function, Global, Instruction, Module, Type, Value, unescape
from checker.errors import Unsupported

T = TypeVar("T")

BINARY = {"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "sdiv", "udiv", "srem", "urem"}
BINARY |= {"fadd", "fsub", "fmul", "fdiv", "frem"}
CASTS = {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
CASTS |= {"ptrtoint", "inttoptr", "bitcast", "addrspacecast"}

_TOKEN = re.compile(r'[%@c]?"[^"]*"|[%@!#]?[-\w.$+]+|\S')
_ANNOTATED = re.compile(r'addrspace\(\d\) (@"[^"]*"|@\S+) to ptr\), ptr (@[\w.]+), ptr @[\w.]+, i32')
_SCALAR = re.compile(r"void|ptr|float|double|i([1-9]|[1-5]\d|6[0-4])")
_TYPE_START = re.compile(r"[%\[{<]|(void|ptr|float|double|half|bfloat|fp128|i\d+)$")
_FLAGS = {"nsw", "nuw", "nusw", "exact", "disjoint", "nneg", "samesign", "inbounds", "volatile"}
_FLAGS |= {"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}
_ATTRIBUTES = {"noundef", "zeroext", "signext", "nonnull", "noalias", "readonly", "writeonly", "writable", "returned"}
_ATTRIBUTES |= {"dead_on_unwind", "dead_on_return", "dereferenceable", "dereferenceable_or_null", "captures", "sret"}
_LITERALS = {"null": "0", "true": "1", "false": "0", "undef": "zeroinitializer", "poison": "zeroinitializer"}


class _Line:
    """A cursor over one line's tokens."""

    def __init__(self, text: str, named_types: dict[str, str]) -> None:
        self.tokens = [*_TOKEN.findall(text), ""]
        self.position = 0
        self.named_types = named_types

    @property
    def peek(self) -> str:
        return self.tokens[self.position]

    def take(self, expected: str | None = None) -> str:
        token = self.peek
        if not token or expected not in (None, token):
            raise Unsupported(f"the compiler construct `{token or ' '.join(self.tokens)}`")
        self.position += 1
        return token

    def accept(self, token: str) -> bool:
        found = self.peek == token
        self.position += found
        return found

    def after(self, token: str) -> str:
        return self.tokens[self.tokens.index(token) + 1] if token in self.tokens else ""

    def sequence(self, item: Callable[[], T], close: str) -> list[T]:
        items = []
        while not self.accept(close):
            items.append(item())
            self.accept(",")
        return items

    def skip(self, words: set[str]) -> None:
        while self.peek in words:
            self.take()

    def skip_to_type(self) -> None:
        while not _TYPE_START.match(self.peek):
            self.take()
            if self.accept("("):
                self.sequence(self.take, ")")

    def type(self) -> Type:
        token = self.take()
        if token == "[":
            count = int(self.take())
            self.take("x")
            return Type("array", tuple(self.sequence(self.type, "]")), count)
        if token == "{":
            return Type("struct", tuple(self.sequence(self.type, "}")))
        if token == "<" and self.peek == "{":
            return replace(self.sequence(self.type, ">")[0], packed=True)
        if token in self.named_types:
            return _Line(self.named_types[token], self.named_types).type()
        if not _SCALAR.fullmatch(token):
            names = {"<": "compiler vector types", "i128": "128-bit integers", "...": "variadic functions"}
            raise Unsupported(names.get(token, f"the type `{token}`"))
        if self.accept("addrspace"):
            self.sequence(self.take, ")")
        return Type(token)

    def operand(self) -> Value:
        kind, align, by_value = self.type(), 1, None
        while True:
            if self.accept("align"):
                align = int(self.take())
            elif self.accept("byval"):
                self.take("(")
                by_value = self.sequence(self.type, ")")[0]
            elif self.peek in _ATTRIBUTES:
                self.take()
                if self.accept("("):
                    self.sequence(self.take, ")")
            else:
                return replace(self.value(kind), align=align, by_value=by_value)

    def operands(self) -> list[Value]:
        values = [self.operand()]
        while self.peek == "," and _TYPE_START.match(self.tokens[self.position + 1]):
            self.take()
            values.append(self.operand())
        return values

    def value(self, kind: Type) -> Value:
        token = self.take()
        if token == "<":
            return self.sequence(lambda: self.value(kind), ">")[0]
        if token in ("[", "{"):
            return Value(kind, "parts", parts=tuple(self.sequence(self.operand, "]" if token == "[" else "}")))
        if token.startswith('c"'):
            return Value(kind, "data", data=unescape(token[2:-1]))
        if token == "getelementptr":
            return self.constant_address()
        if token in ("addrspacecast", "ptrtoint", "inttoptr") and kind.size == 8:
            self.take("(")
            inner = self.operand()
            self.sequence(self.take, ")")
            return replace(inner, type=kind)
        if token in _LITERALS or token == "zeroinitializer" or re.match(r"[-\d%@]", token):
            return Value(kind, _LITERALS.get(token, token))
        raise Unsupported(f"a constant expression with `{token}`")

    def constant_address(self) -> Value:
        self.skip(_FLAGS)
        if self.peek == "inrange":
            raise Unsupported("virtual functions")
        self.take("(")
        kind = Type("array", (self.type(),))
        self.take(",")
        base, *indices = self.sequence(self.operand, ")")
        offset = base.offset
        for index in indices:
            kind, step = kind.step(int(index.text))
            offset += step
        return Value(POINTER, str(base.integer + offset)) if base.integer is not None else replace(base, offset=offset)


def _instruction(line: _Line) -> Instruction:
    result = line.take() if line.tokens[1] == "=" else ""
    line.accept("=")
    line.skip({"tail", "notail"})
    parsed = Instruction(line.take(), result, volatile="volatile" in line.tokens, debug=line.after("!dbg"))
    line.skip(_FLAGS)
    if line.peek == "atomic":
        raise Unsupported("C++ atomic types")
    match parsed.opcode:
        case "alloca":
            parsed.type = line.type()
            if line.tokens[line.position + 1] != "align":
                raise Unsupported("alloca")
        case "load" | "getelementptr":
            parsed.type = line.type()
            line.take(",")
            parsed.operands = line.operands()
        case "store" | "fneg" | "freeze" | "select":
            parsed.operands = line.operands()
            parsed.type = parsed.operands[parsed.opcode == "select"].type
        case opcode if opcode in BINARY or opcode in ("icmp", "fcmp"):
            parsed.detail = "" if opcode in BINARY else line.take()
            left = line.operand()
            line.take(",")
            parsed.operands, parsed.type = [left, line.value(left.type)], left.type if opcode in BINARY else I1
        case opcode if opcode in CASTS:
            parsed.operands = [line.operand()]
            line.take("to")
            parsed.type = line.type()
        case "extractvalue" | "insertvalue":
            parsed.operands = line.operands()
            parsed.type = parsed.operands[0].type
            while line.accept(",") and line.peek.isdigit():
                parsed.indices.append(int(line.take()))
                parsed.type = (
                    parsed.type.step(parsed.indices[-1])[0] if parsed.opcode == "extractvalue" else parsed.type
                )
        case "call":
            _read_call(line, parsed)
        case "phi":
            parsed.type = line.type()
            while line.accept("["):
                parsed.operands.append(line.value(parsed.type))
                parsed.labels.append(line.sequence(line.take, "]")[-1])
                line.accept(",")
        case "br" | "switch":
            while line.peek:
                if line.accept("label"):
                    parsed.labels.append(line.take())
                elif _SCALAR.fullmatch(line.peek):
                    parsed.operands.append(line.operand())
                else:
                    line.take()
        case "ret":
            parsed.operands = [] if line.peek == "void" else [line.operand()]
        case "unreachable":
            pass
        case other:
            raise Unsupported(f"the instruction `{other}`")
    if parsed.opcode in ("load", "store"):
        parsed.type, parsed.align = parsed.type.accessed, int(line.after("align"))
    return parsed


def _read_call(line: _Line, call: Instruction) -> None:
    line.skip_to_type()
    call.type = line.type()
    if line.peek == "(":
        raise Unsupported("variadic functions")
    call.detail = line.take()
    if not call.detail.startswith("@"):
        raise Unsupported("inline assembly" if call.detail == "asm" else "function pointers and virtual functions")
    call.detail = _symbol(call.detail)
    line.take("(")
    call.operands = line.sequence(line.operand, ")")


def _symbol(token: str) -> str:
    return token[1:].strip('"').removeprefix("\\01")


def _function(line: _Line, attribute_groups: dict[str, str]) -> Function:
    line.skip_to_type()
    returns = line.type()
    name = _symbol(line.take())
    line.take("(")
    parameters = line.sequence(line.operand, ")")
    attributes = " ".join(attribute_groups.get(token, "") for token in line.tokens)
    bound = re.search(r'"nvvm.maxntid"="(\d+)', attributes)
    is_kernel = "ptx_kernel" in line.tokens and returns == VOID
    return Function(name, returns, parameters, is_kernel, line.after("!dbg"), int(bound[1]) if bound else 1024)


def _global(line: _Line) -> Global:
    name = line.take()
    while line.take() not in ("global", "constant"):
        pass
    before = line.tokens[: line.position]
    space = int(before[before.index("addrspace") + 2]) if "addrspace" in before else 0
    kind = line.type()
    is_external = "external" in before or "extern_weak" in before
    return Global(name, kind, space, None if is_external else line.value(kind), line.after("!dbg"))


class UnsupportedAt(Unsupported):
    """An unsupported construct, with what is needed to find its source line."""

    def __init__(self, feature: str, debug: str, module: Module) -> None:
        super().__init__(feature)
        self.debug, self.module = debug, module


def read_module(text: str) -> Module:
    # Only a switch spans lines.
    lines = re.sub(r"\n    (?=i\d)|\n  (?=\])", " ", text).split("\n")
    pairs = [line.partition(" = ") for line in lines if line[:1] in ("%", "!", "a")]
    named_types = {name: body.removeprefix("type ") for name, _, body in pairs if name[0] == "%"}
    attribute_groups = {name.split()[1]: body for name, _, body in pairs if name.startswith("attributes ")}
    module = Module(metadata={name: body for name, _, body in pairs if name[0] == "!"})

    # Annotations are the prelude's notes to us, and no part of the program.
    notes = dict(re.findall(r'^(@\S+) = .* c"(.*)\\00", section "llvm.metadata"', text, re.MULTILINE))
    annotations: dict[str, str] = {}
    for name, note in _ANNOTATED.findall(text):
        annotations[name] = max(annotations.get(name, ""), notes.get(note, ""))  # `__device__ __managed__` has both

    function: Function | None = None
    block: list[Instruction] = []
    for source in lines:
        if not (function or source.startswith(("define ", "@"))) or source.startswith("@llvm."):
            continue
        line = _Line(source, named_types)
        try:
            if line.peek in notes or "@llvm.var.annotation" in source:
                pass
            elif function is None and source[0] == "@":
                module.globals[line.tokens[0]] = replace(_global(line), annotation=annotations.get(line.tokens[0], ""))
            elif function is None:
                function = _function(line, attribute_groups)
                module.functions[function.name] = function
            elif source == "}":
                function = None
            elif line.peek == "#dbg_declare":
                function.variables[line.tokens[3]] = next(token for token in line.tokens if token[:1] == "!")
            elif source.startswith(" ") and not line.peek.startswith("#dbg_"):
                block.append(_instruction(line))
            elif source and not source.startswith(" "):
                block = function.blocks["%" + line.peek] = []
        except Unsupported as error:
            raise UnsupportedAt(str(error), line.after("!dbg"), module) from None
    return module

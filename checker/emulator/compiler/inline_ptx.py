"""Turns simple inline PTX into ordinary instructions, so that no later pass knows of it.

A statement may hold several instructions and give one result. Any other is left as it is, and its `detail` names the
part that supported.py then refuses.
"""

import re
from dataclasses import replace

from checker.emulator.compiler.ir import I64, POINTER, VOID, Instruction, Module, Type, Value, unescape

_I32 = Type("i32")
_TYPES = {f"{sign}{bits}": Type(f"i{bits}") for sign in "bsu" for bits in (16, 32, 64)}
_TYPES |= {"f32": Type("float"), "f64": Type("double")}
_OPERAND_TYPES = {kind.name: kind for kind in (*_TYPES.values(), POINTER)}
_BUILTINS = {"%tid": "threadIdx", "%ntid": "blockDim", "%ctaid": "blockIdx", "%nctaid": "gridDim"}
_CALLS = {"trap": "pf.trap", "bar.sync 0": "pf.sync.BLOCK", "barrier.sync 0": "pf.sync.BLOCK"}
_CALLS |= {"membar.cta": "pf.fence.BLOCK", "membar.gl": "pf.fence.DEVICE", "membar.sys": "pf.fence.DEVICE"}
_SHUFFLES = {"idx": "SHUFFLE", "up": "SHUFFLE_UP", "down": "SHUFFLE_DOWN", "bfly": "SHUFFLE_XOR"}
# Hints about caches change nothing here.
_HINTS = {"global", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"}


class _Lacking(Exception):
    pass


def lowered(module: Module) -> Module:
    functions = dict(module.functions)
    for name, function in module.functions.items():
        if any("asm" in step.tokens for step in function.instructions):
            blocks = {
                label: [new for at, step in enumerate(block) for new in _instead(step, f"%ptx.{label[1:]}.{at}")]
                for label, block in function.blocks.items()
            }
            functions[name] = replace(function, blocks=blocks)
    return replace(module, functions=functions)


def _instead(step: Instruction, prefix: str) -> list[Instruction]:
    try:
        return _Statement(step, prefix).steps if "asm" in step.tokens else [step]
    except _Lacking as lacking:
        return [replace(step, detail=str(lacking))]


class _Statement:
    def __init__(self, call: Instruction, prefix: str) -> None:
        self.steps: list[Instruction] = []
        self._debug, self._prefix = call.debug, prefix
        text, constraints = (
            unescape(token[1:-1]).decode(errors="replace") for token in call.tokens if token.startswith('"')
        )
        returned = call.tokens[call.tokens.index("asm") - 1]
        if returned != "void" and returned not in _OPERAND_TYPES:
            raise _Lacking("more than one result")
        inputs = [one for one in constraints.split(",") if one and one[0] not in "=~"]
        # A result is operand 0. An input that is tied to it, as by "+r", has that number for its constraint.
        self._operands = {
            f"${constraint if constraint.isdigit() else number}": value
            for number, (constraint, value) in enumerate(
                zip(inputs, _arguments(call), strict=False), returned != "void"
            )
        }
        for instruction in filter(None, map(str.strip, " ".join(text.split()).split(";"))):
            self._instruction(instruction)
        if call.result:
            result = self._value("$0", _OPERAND_TYPES[returned])
            self.steps.append(Instruction("freeze", call.result, result.type, [result], debug=call.debug))

    def _add(self, opcode: str, kind: Type, *operands: Value, detail: str = "") -> Value:
        result = "" if kind == VOID else f"{self._prefix}.{len(self.steps)}"
        callee = Value(POINTER, f"@{detail}") if opcode == "call" else None
        self.steps.append(
            Instruction(opcode, result, kind, [*operands], detail=detail, callee=callee, debug=self._debug)
        )
        return Value(kind, result)

    def _call(self, name: str, kind: Type, *operands: Value) -> Value:
        return self._add("call", kind, *operands, detail=name)

    def _converted(self, value: Value, kind: Type) -> Value:
        if value.type == kind:
            return value
        is_resized = value.type.bits != kind.bits
        if sum(one.is_integer for one in (value.type, kind)) < (2 if is_resized else 1):
            raise _Lacking("an operand of another type than its instruction's")
        if POINTER in (value.type, kind):
            return self._add("inttoptr" if kind == POINTER else "ptrtoint", kind, value)
        opcode = "bitcast" if not is_resized else "zext" if value.type.bits < kind.bits else "trunc"
        return self._add(opcode, kind, value)

    def _value(self, word: str, kind: Type) -> Value:
        if word in self._operands:
            return self._converted(self._operands[word], kind)
        if kind.is_integer and re.fullmatch(r"-?(0x[\da-fA-F]+|0|[1-9]\d*)", word):
            half = 1 << kind.bits - 1
            return Value(kind, str((int(word, 0) + half) % (2 * half) - half))
        return self._converted(self._register(word), kind)

    def _register(self, name: str) -> Value:
        one = Value(_I32, "1")
        match name.split("."):
            case [builtin, "x" | "y" | "z" as axis] if builtin in _BUILTINS:
                return self._call(f"pf.builtin.{_BUILTINS[builtin]}.{axis}", _I32)
            case ["%clock" | "%clock64"]:
                return self._call("pf.clock", I64)
            case ["%laneid"]:
                return self._add("and", _I32, self._thread(), Value(_I32, "31"))
            case ["%warpid"]:
                return self._add("lshr", _I32, self._thread(), Value(_I32, "5"))
            case ["%lanemask_eq"]:
                return self._add("shl", _I32, one, self._register("%laneid"))
            case ["%lanemask_lt"]:
                return self._add("sub", _I32, self._register("%lanemask_eq"), one)
            case ["%lanemask_ge"]:
                return self._add("xor", _I32, self._register("%lanemask_lt"), Value(_I32, "-1"))
            case ["%lanemask_le" | "%lanemask_gt"]:
                others = self._register("%lanemask_lt" if name.endswith("le") else "%lanemask_ge")
                return self._add("xor", _I32, others, self._register("%lanemask_eq"))
        raise _Lacking(f"`{name}`")

    def _thread(self) -> Value:
        """Its number in the block."""
        number = self._register("%tid.z")
        for axis in "yx":
            start = self._add("mul", _I32, number, self._register(f"%ntid.{axis}"))
            number = self._add("add", _I32, start, self._register(f"%tid.{axis}"))
        return number

    def _instruction(self, text: str) -> None:
        if text in _CALLS:
            self._call(_CALLS[text], VOID)
            return
        name, _, rest = text.partition(" ")
        *parts, suffix = name.split(".")
        target, *words = "".join(rest.split()).split(",")
        is_stored = parts[:1] == ["st"] and len(words) == 1
        if suffix not in _TYPES or not (is_stored or target == "$0"):
            raise _Lacking(f"`{name}`")
        kind = _TYPES[suffix]
        if is_stored:
            self._access("store", name, target, kind, self._value(words[0], kind))
        elif parts[:1] == ["ld"] and len(words) == 1:
            self._operands[target] = self._access("load", name, words[0], kind)
        else:
            self._operands[target] = self._computed(name, [self._value(word, kind) for word in words])

    def _access(self, opcode: str, name: str, address: str, kind: Type, *stored: Value) -> Value:
        if not (hints := set(name.split(".")[1:-1])) <= {"volatile", *_HINTS}:
            raise _Lacking(f"`{name}`")
        value = self._add(opcode, kind, *stored, self._value(address.strip("[]"), POINTER))
        flags = ("volatile",) if "volatile" in hints else ()
        self.steps[-1] = replace(self.steps[-1], result="" if stored else value.text, flags=flags, align=kind.size)
        return value

    def _computed(self, name: str, values: list[Value]) -> Value:
        *parts, suffix = name.split(".")
        kind, sign = _TYPES[suffix], suffix[0]
        match parts, values:
            case ["mov"], [value]:
                return value
            case ["add" | "sub" | "mul" as opcode] | ["add" | "sub" | "mul" as opcode, "rn"], [_, _] if sign == "f":
                return self._add(f"f{opcode}", kind, *values)
            case ["fma", "rn"], [_, _, _]:
                return self._call(f"llvm.fma.{suffix}", kind, *values)
            case ["add" | "sub" | "and" | "or" | "xor" | "shl" as opcode] | ["mul" as opcode, "lo"], [_, _]:
                return self._add(opcode, kind, *values)
            case ["mad", "lo"], [left, right, added]:
                return self._add("add", kind, self._add("mul", kind, left, right), added)
            case ["shr"], [_, _]:
                return self._add("ashr" if sign == "s" else "lshr", kind, *values)
            case ["not"], [value]:
                return self._add("xor", kind, value, Value(kind, "-1"))
            case ["min" | "max" as extreme], [_, _] if sign != "f":
                return self._call(f"llvm.{sign}{extreme}.{kind}", kind, *values)
            case ["popc" | "brev" as operation], [_]:
                return self._call(f"llvm.{'ctpop' if operation == 'popc' else 'bitreverse'}.{kind}", kind, *values)
            case ["activemask"], []:
                return self._call("pf.sync.ACTIVE", kind)
            # The third says that the whole warp is one group.
            case ["shfl", "sync", way], [value, lane, last, mask] if way in _SHUFFLES and last.integer == (
                0 if way == "up" else 31
            ):
                return self._call(f"pf.sync.{_SHUFFLES[way]}.u", kind, mask, value, lane, Value(_I32, "32"))
        raise _Lacking(f"`{name}`")


def _arguments(call: Instruction) -> list[Value]:
    inside = call.tokens[call.tokens.index("(") + 1 : call.tokens.index(")")]
    arguments = [argument.split() for argument in " ".join(inside).split(" , ") if argument]
    if any(words[0] not in _OPERAND_TYPES or "(" in words for words in arguments):
        raise _Lacking("an operand of this form")
    return [Value(_OPERAND_TYPES[words[0]], "0" if words[-1] == "null" else words[-1]) for words in arguments]

"""Refuses, by name, the device code that the instrumenter cannot rewrite."""

from checker.emulator.compiler.ir import Instruction, Module, Type, Value
from checker.errors import Unsupported

# Each is named as the source has it, since LLVM's words mean nothing to a student.
_OTHER = "this line's use of a compiler extension"
_INSTRUCTIONS = {
    **dict.fromkeys(("invoke", "landingpad", "resume"), "exceptions"),
    **dict.fromkeys(("extractelement", "insertelement", "shufflevector"), "compiler vector types"),
    "indirectbr": "a computed `goto`",
    "va_arg": "variadic functions",
}
_TYPES = {
    "vector": "compiler vector types",
    "i128": "128-bit integers",
    "half": "the type `_Float16`",
    "bfloat": "the type `__bf16`",
    "fp128": "the type `__float128`",
}


class UnsupportedAt(Unsupported):
    """An unsupported construct, with what is needed to find its source line."""

    def __init__(self, feature: str, debug: str, module: Module) -> None:
        super().__init__(feature)
        self.debug, self.module = debug, module


def check(module: Module) -> None:
    for function in module.functions.values():
        debug = function.debug
        for step in function.instructions:
            debug = step.debug or function.variables.get(step.result) or debug
            if feature := _in_instruction(module, step):
                raise UnsupportedAt(feature, debug, module)
        if feature := "variadic functions" if function.is_variadic else _in_values(module, function.parameters):
            raise UnsupportedAt(feature, function.debug, module)
    for known in module.globals.values():
        if known.initial and (feature := in_value(module, known.initial)):
            raise UnsupportedAt(feature, known.debug, module)


def _in_instruction(module: Module, step: Instruction) -> str:
    if "asm" in step.tokens:
        return f"{step.detail} in inline assembly"
    if step.opcode in ("atomicrmw", "cmpxchg", "fence") or "atomic" in step.flags:
        return "C++ atomic types"
    if step.tokens or step.opcode == "invoke":
        return _INSTRUCTIONS.get(step.opcode, _OTHER)
    if step.opcode == "alloca" and step.operands:
        return "alloca"
    if step.signature:
        return "variadic functions"
    return _in_type(step.type) or _in_values(module, step.operands)


def _in_values(module: Module, values: list[Value] | tuple[Value, ...]) -> str:
    return next(filter(None, (in_value(module, value) for value in values)), "")


def in_value(module: Module, value: Value) -> str:
    """The name of what is unsupported in it, if anything is."""
    if value.tokens:
        return "the address of a label" if value.tokens[0] == "blockaddress" else "a constant computed from addresses"
    if value.text.startswith("@") and value.text not in module.globals:
        return _OTHER
    return _in_type(value.type) or (_in_values(module, value.parts) if value.parts else "")


def _in_type(kind: Type) -> str:
    if kind.name in ("array", "struct"):
        return next(filter(None, map(_in_type, kind.members)), "")
    if kind.name in ("void", "ptr", "float", "double") or (kind.is_integer and kind.bits <= 64):
        return ""
    return "integers of over 64 bits" if kind.is_integer and kind.bits != 128 else _TYPES.get(kind.name, _OTHER)

"""What a GPU does for one instruction of the IR. The model has a measured cost for each kind."""

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import CASTS, DIVISIONS, Function, Instruction

_FREE = {"sext", "zext", "trunc", "bitcast", "ptrtoint", "inttoptr", "addrspacecast", "fneg", "freeze"}
_FREE |= {"extractvalue", "insertvalue", "alloca", "enter", "leave", "unreachable", "ret"}
# A maths function costs about as much as the one that it is listed under. The rest are one instruction.
_LIKE = {
    "sqrt": "sqrt",
    "exp": "exp exp2 expm1 tanh",
    "log": "log log2 log10 log1p",
    "sin": "sin cos sinh cosh",
    "atan": "atan atan2 tan asin acos asinh acosh atanh erf erfc cbrt hypot fmod remainder",
    "pow": "pow tgamma lgamma",
}
_MATHS = {name: like for like, names in _LIKE.items() for name in names.split()}
_STEPS_OF_A_CALL, _STEPS_OF_A_FIXED_DIVISION = 8, 7


def kind_of(function: Function, step: Instruction, has_fixed_operand: bool) -> tuple[str, float]:
    """Its kind and how many of that it takes, which may be none. `has_fixed_operand` is about the last."""
    is_double = "double" in (step.type.name, *(operand.type.name for operand in step.operands))
    number = "double" if is_double else "float"
    if step.opcode in _FREE or (step.opcode == "br" and not step.operands):
        return "integer", 0
    if step.opcode == "call":
        return _kind_of_call(step, number)
    if step.opcode in CASTS:
        return f"convert.{number}", 1
    if step.opcode in DIVISIONS and not has_fixed_operand:
        return "divide.long" if step.type.bits == 64 else "divide.int", 1
    if step.opcode in DIVISIONS:
        is_shift = (step.operands[1].integer or 1).bit_count() == 1
        return "integer", 1 + (step.opcode[0] == "s") if is_shift else _STEPS_OF_A_FIXED_DIVISION
    if step.opcode == "fdiv":
        return f"divide.{number}", 1
    if step.opcode[0] == "f":
        return number, 1
    return "integer", 0 if _is_absorbed(function, step, has_fixed_operand) else 1


def _kind_of_call(call: Instruction, number: str) -> tuple[str, float]:
    match call.detail.split("."):
        case ["pf", "maths", _, "fast"]:
            return "fast", 1
        case ["pf", "maths", name, _]:
            return f"{_MATHS[name]}.{number}" if name in _MATHS else number, 1
        case ["llvm", "fmuladd" | "fma", *_]:
            return number, 1
        case ["pf", "builtin", name, _]:
            return "integer", name in ("threadIdx", "blockIdx")
        case ["pf", "sync", name, *_] if name != "WARP":
            return "barrier" if name.startswith("BLOCK") else "shuffle", 1
        case ["pf", *_] | ["vprintf"] | ["llvm", "lifetime" | "assume" | "expect", *_]:
            return "integer", 0
    return "integer", 1 if analysis.is_pure(call) else _STEPS_OF_A_CALL


def _is_absorbed(function: Function, step: Instruction, has_fixed_operand: bool) -> bool:
    """A multiplication and an addition are one instruction, and a load or a store adds a number to its address."""
    users = {user.opcode for user in function.users.get(step.result, [])}
    if step.opcode in ("mul", "shl"):
        return users == {"add"}
    is_offset = step.opcode == "getelementptr" or (step.opcode in ("add", "sub") and users <= {"sext", "zext"})
    return is_offset and has_fixed_operand


def narrowed(kind: str) -> str:
    """What it would be if it were in float."""
    if kind == "convert.double":
        return ""
    return kind.removesuffix("double") + "float" if kind.endswith("double") else kind


def as_built_in(kind: str) -> str:
    """The same, within a function of CUDA's such as `rsqrtf`, which a GPU does in an instruction or two."""
    return {"sqrt.double": "fast", "divide.double": "float"}.get(kind, narrowed(kind))

"""Rewrites calls of what the prelude and LLVM declare: built-in variables, barriers, atomics and maths."""

from checker.emulator.compiler.accesses import Accesses
from checker.emulator.compiler.ir import Instruction
from checker.emulator.compiler.mangling import source_name
from checker.emulator.compiler.signals import RETRYING
from checker.emulator.compiler.variables import plain_type
from checker.emulator.compiler.writer import Writer
from checker.emulator.runtime.abi import FUNCTION_ADDRESSES, Action, Atomic, Problem, Scope, Service, SiteFlag, Sync
from checker.errors import Unsupported

_BUILTINS = ["blockIdx", "blockDim", "gridDim"]
_EXACT_MATHS = set("sqrt fabs floor ceil trunc round rint nearbyint copysign fma".split())
_PORTABLE = {*_EXACT_MATHS, "ctpop", "ctlz", "cttz", "bitreverse", "bswap", "smin", "smax", "umin", "umax"}
_PORTABLE |= {"minnum", "maxnum", "fshl", "fshr", "expect", "abs", "umul", "uadd", "smul", "sadd"}


def suspends(call: Instruction) -> bool:
    return call.detail.startswith(("pf.sync.", "pf.atomic.")) or call.detail == "vprintf"


def rewrite(out: Writer, accesses: Accesses, call: Instruction) -> str:
    """Emits the call and returns its result, if it has one."""
    match call.detail.split("."):
        case ["pf", "builtin", "threadIdx", axis]:
            # A Thread starts with its index.
            field = f"getelementptr i32, ptr {out.let('load ptr, ptr @pf_current')}, i64 {'xyz'.index(axis)}"
            return out.let(f"load i32, ptr {out.let(field)}")
        case ["pf", "builtin", name, axis]:
            index = 4 * _BUILTINS.index(name) + "xyz".index(axis)
            return out.let(f"load i32, ptr getelementptr (i32, ptr @pf_builtins, i64 {index})")
        case ["pf", "sync", operation, *_]:
            return _sync(out, Sync[operation], call)
        case ["pf", "atomic", operation, kind, *scope]:
            flags = SiteFlag.RETRIES.when(call.detail.startswith(RETRYING)) | accesses.signals.get(call.result, 0)
            flags |= SiteFlag.BLOCK_SCOPE.when(scope == ["BLOCK"])
            flags |= SiteFlag.NOT_LOCAL.when(not kind.startswith("w"))  # `cuda::atomic` works on words, anywhere.
            if call.result not in out.function.users:
                flags |= SiteFlag.BLIND | SiteFlag.MAY_BE_UNSET.when(Atomic[operation] == Atomic.EXCH)
            size, element = call.type.size, plain_type(call.type)
            place = accesses.place(call.operands[0], Action.ATOMIC, size, size, flags, element=element)
            values = out.widen(call.operands[1]), out.widen(call.operands[-1])
            return out.narrow(out.runtime("atomic", *place, Atomic[operation].value, *values, returns="i64"), call.type)
        case ["pf", "maths", "fmin" | "fmax" as name, _]:
            return _extreme(out, name, call)
        case ["pf", "maths", name, _]:
            return _maths(out, name, call)
        case ["pf", "missing", feature]:
            out.runtime("service", Service.MISSING.value, out.site(Action.CALL, name=feature), 0, 0, returns="i64")
            return "zeroinitializer" if call.result else ""
        case ["pf", "generator", "new"]:
            return out.runtime("new_generator", returns="i64")
        case ["pf", "generator", "draw"]:
            return out.runtime("was_drawn", out.line_site(Action.CALL), *map(out.widen, call.operands), returns="i64")
        case ["pf", "report", cause]:
            return _service(out, Service.REPORT, out.site(Action.CALL, name=cause), call)
        case ["pf", "fence", scope_name]:
            return out.runtime("fence", Scope[scope_name].value)
        case ["pf", "set_aside" | "see_again" | "take_back" as name]:
            return out.runtime(name, out.widen(call.operands[0]))
        case ["pf", "is_cooperative"]:
            return out.runtime("is_cooperative", returns="i64")
        case ["pf", "not_cooperative"]:
            return out.runtime("problem", Problem.NOT_COOPERATIVE.value, out.site(Action.CALL))
        case ["pf", "check_vtable"]:
            (table,) = call.operands
            owner = out.function.definitions[table.text].pointer
            return out.runtime("check_vtable", out.value(table), out.site(Action.CALL, name=accesses.name(owner)))
        case ["pf", "check_callee"]:
            _check_callee(out, accesses, call)
            return ""
        case ["pf", "clock"]:
            return out.runtime("clock", returns="i64")
        case ["pf", "assert"]:
            return out.runtime("problem", Problem.ASSERT.value, out.site(Action.CALL))
        case ["pf" | "llvm", "trap"]:
            return out.runtime("problem", Problem.TRAP.value, out.site(Action.CALL))
        case ["pf", "malloc" | "free" as name]:
            homes = (use.operands[1] for use in out.function.users.get(call.result, []) if use.opcode == "store")
            site = out.site(Action.READ, name=next((accesses.names.pointee(home).text for home in homes), ""))
            return _service(out, Service[name.upper()], site, call)
        case ["vprintf"]:
            # A warp's lanes each print one line before any prints its next, as on a GPU.
            long_bytes = 4 if "pf.narrow_long" in out.unit.module.declarations else 8
            out.let_others_run(site := out.site(Action.READ, size=1, long_bytes=long_bytes))
            return _service(out, Service.PRINTF, site, call)
        case ["llvm", "memcpy" | "memmove" | "memset", *_]:
            accesses.copy(call)
            return ""
        case ["llvm", "lifetime" | "assume" | "invariant" | "experimental", *_]:
            return ""
        case ["llvm", "fmuladd", suffix]:
            # nvcc fuses these, whether or not this CPU has an instruction for it.
            return out.external(call.type, f"llvm.fma.{suffix}", *map(out.typed, call.operands))
        case ["llvm", name, *_] if name in _PORTABLE:
            return out.external(call.type.lowered, call.detail, *map(out.typed, call.operands))
    if call.detail.startswith("llvm."):
        raise Unsupported("this line's built-in function")
    raise Unsupported(f"the function `{source_name(call.detail)}`")


def _check_callee(out: Writer, accesses: Accesses, call: Instruction) -> None:
    """Its operands are a pointer, and then each address that it may have."""
    address, *valid = map(out.value, call.operands)
    is_unknown = "true"
    for known in valid:
        is_unknown = out.let(f"and i1 {is_unknown}, {out.let(f'icmp ne i64 {address}, {known}')}")
    after = out.begin_if(is_unknown)
    is_function = out.let(f"icmp eq i64 {out.let(f'lshr i64 {address}, 48')}, {FUNCTION_ADDRESSES >> 48}")
    checked = out.begin_if(is_function)
    site = out.site(Action.CALL, name="calling a function through a pointer of another type, or from another module")
    out.runtime("service", Service.MISSING.value, site, 0, 0, returns="i64")
    out.give_up_if("true")
    out.end_if(checked)
    out.runtime("invalid_callee", address, out.site(Action.CALL, name=accesses.name(call.operands[0])))
    out.give_up_if("true")
    out.end_if(after)


def _service(out: Writer, service: Service, site: int, call: Instruction) -> str:
    first, last = out.widen(call.operands[0]), out.widen(call.operands[-1])
    result = out.runtime("service", service.value, site, first, last, returns="i64")
    return out.narrow(result, call.type) if call.result else ""


def _sync(out: Writer, operation: Sync, call: Instruction) -> str:
    # The runtime takes a mask, a value, a lane and a width. Block barriers have no mask.
    given = [out.widen(operand) for operand in call.operands]
    if operation < Sync.WARP:
        given.insert(0, "0")
    site = out.site(Action.SYNC, flags=int(SiteFlag.WHOLE_GRID.when(operation == Sync.BLOCK_AND_GRID)))
    out.runtime("sync", site, operation.value, *[*given, "0", "0", "0", "0"][:4])
    out.suspend()
    return out.narrow(out.runtime("sync_result", returns="i64"), call.type) if call.result else ""


def _extreme(out: Writer, name: str, call: Instruction) -> str:
    """Skips a NaN and puts -0 below +0. LLVM's `minimumnum` means that, but loses to a NaN on CPUs with AVX-512."""
    kind, word, (left, right) = call.type, f"i{call.type.bits}", map(out.value, call.operands)
    beats, merge = ("olt", "or") if name == "fmin" else ("ogt", "and")
    signs = ", ".join(out.let(f"bitcast {kind} {side} to {word}") for side in (left, right))
    tied = out.let(f"bitcast {word} {out.let(f'{merge} {word} {signs}')} to {kind}")
    result = right
    for test, other, chosen in ((beats, left, left), ("uno", right, left), ("oeq", left, tied)):
        holds = out.let(f"fcmp {test} {kind} {other}, {right}")
        result = out.let(f"select i1 {holds}, {kind} {chosen}, {kind} {result}")
    return result


def _maths(out: Writer, name: str, call: Instruction) -> str:
    if name in _EXACT_MATHS:
        return out.external(call.type, f"llvm.{name}.f{call.type.bits}", *map(out.typed, call.operands))
    # Working in double and rounding once gives the same float on every platform's C library.
    arguments = [
        f"double {out.let(f'fpext {typed} to double')}" if typed.startswith("float") else typed
        for typed in map(out.typed, call.operands)
    ]
    if name in ("fmod", "remainder"):
        out.runtime("charge_remainder", *(out.let(f"bitcast {argument} to i64") for argument in arguments))
    result = out.external("double", name, *arguments)
    return out.let(f"fptrunc double {result} to float") if call.type.name == "float" else result

"""Has each reading of a clock told to the driver, and then shifted by support/clocks.c."""

import re
from dataclasses import replace

from checker.emulator.compiler.ir import Instruction
from checker.emulator.compiler.printer import print_value
from checker.emulator.cuda_c.host.library import LibraryCalls
from checker.emulator.cuda_c.host.writer import Writer

# Each function's name, and then the types of its result and its arguments.
_READINGS = re.compile(
    r"clock i(32|64)|omp_get_wtime double|_ZNSt3__16chrono\w+_clock3nowEv i64"
    r"|clock_gettime i32 i32 ptr|gettimeofday i32 ptr ptr|timespec_get i32 ptr i32|QueryPerformanceCounter i32 ptr"
)


def is_reading(call: Instruction) -> bool:
    return bool(_READINGS.fullmatch(" ".join([call.detail, call.type.name, *(one.type.name for one in call.operands)])))


def rewrite(out: Writer, library: LibraryCalls, call: Instruction) -> None:
    out.external("void", "pf_read_clock")
    library.trust_arguments(call)
    given = [f"{operand.type.name} {print_value(operand)}" for operand in call.operands]
    read = out.fresh()
    out.keep_and_continue(call if given else replace(call, result=read))
    match call.detail:
        case "clock_gettime":
            out.external("void", "pf_shift_timespec", given[1], given[0])
        case "timespec_get":
            out.external("void", "pf_shift_timespec", given[0], "i32 0")
        case "gettimeofday":
            out.external("void", "pf_shift_timeval", given[0])
        case "QueryPerformanceCounter":
            out.external("void", "pf_shift_counter", given[0])
        case "omp_get_wtime":
            out.emit(f"{call.result} = {out.call_text('double', 'pf_shift_seconds', f'double {read}')}")
        case "clock":
            out.emit(f"{call.result} = {out.call_text(call.type, 'pf_shift_clock', f'{call.type} {read}')}")
        case _:
            per_second = 10**6 if "system_clock" in call.detail else 10**9
            out.emit(f"{call.result} = {out.call_text('i64', 'pf_shift_ticks', f'i64 {read}', f'i64 {per_second}')}")

"""Compiles and loads the C runtime."""

import ctypes
import re
import tempfile
from functools import cache
from pathlib import Path

from checker.emulator.cache import remember
from checker.emulator.compiler import clang, jit
from checker.emulator.runtime import abi

_FILES = ("state.c", "races.c", "counters.c", "access.c", "plain.c", "scheduler.c")
_LONGEST_STRING = 1 << 16


def _compile() -> tuple[bytes, list[str]]:
    source = abi.c_header() + "".join(f'#include "{name}"\n' for name in _FILES)
    flags = "-O2 -S -emit-llvm -nostdinc -fno-stack-protector -fno-strict-aliasing -fwrapv -Xclang -disable-llvm-passes"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "runtime.c").write_text(source)
        arguments = [*flags.split(), f"--target={jit.host_triple()}", f"-I{Path(__file__).parent}", "runtime.c", "-o-"]
        done = clang.run(arguments, Path(folder))
    if done.returncode:
        raise RuntimeError(f"The emulator's runtime did not compile:\n{done.stderr}")
    return jit.machine_code(done.stdout, optimisation=2), sorted(set(re.findall(r"@(pf_\w+)(?:\(| =)", done.stdout)))


class Runtime:
    def __init__(self) -> None:
        machine_code, symbols = remember(["runtime"], _compile)
        self._code = jit.LoadedCode(machine_code)
        for symbol in symbols:
            self._code.export(symbol)
        number = ctypes.c_int64
        self.launch = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_launch"))
        self.forget = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_forget"))
        self.forget_marks = ctypes.CFUNCTYPE(None, number)(self._code.address("pf_forget_marks"))
        self.peek_argument = ctypes.CFUNCTYPE(*[number] * 5)(self._code.address("pf_peek_argument"))
        self._peek_string = ctypes.CFUNCTYPE(*[number] * 5)(self._code.address("pf_peek_string"))
        self._text = ctypes.create_string_buffer(_LONGEST_STRING)

    def peek_string(self, address: int, site: int) -> bytes:
        length = self._peek_string(address, site, ctypes.addressof(self._text), _LONGEST_STRING)
        return ctypes.string_at(self._text, length)


@cache
def runtime() -> Runtime:
    return Runtime()

"""Compiles and loads the C runtime."""

import ctypes
import re
import tempfile
from functools import cache
from pathlib import Path

from checker.emulator.cache import remember
from checker.emulator.compiler import clang, jit
from checker.emulator.runtime import abi

_FLAGS = "-O2 -S -emit-llvm -nostdinc -I. -fno-stack-protector -fno-strict-aliasing -fwrapv".split()
_FLAGS += ["-Xclang", "-disable-llvm-passes"]
_LONGEST_STRING = 1 << 16


def _compile() -> tuple[bytes, list[str]]:
    sources = sorted(Path(abi.__file__).parent.glob("*.c"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "constants.h").write_text(abi.constants_header())
        done = clang.run([*_FLAGS, f"--target={jit.host_triple()}", *map(str, sources)], Path(folder))
        if done.returncode:
            raise RuntimeError(f"The emulator's runtime did not compile:\n{done.stderr}")
        parts = [Path(folder, source.stem + ".ll").read_text(encoding="utf-8") for source in sources]
    symbols = sorted(set(re.findall(r"@(pf_\w+)(?:\(| =)", "\n".join(parts))))
    return jit.machine_code(*parts, optimisation=2, exported=symbols), symbols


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

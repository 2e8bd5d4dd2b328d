"""Links host code into a shared library, with the support code and, if it needs it, the C++ library."""

import ctypes
import os
import re
import tempfile
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from checker.emulator import cache
from checker.emulator.compiler import clang, command_line
from checker.emulator.cuda_c import windows
from checker.emulator.cuda_c.support import records
from checker.errors import Unsupported

_SUPPORT = Path(records.__file__).parent
_SYSTEM_LIBRARY = re.compile(r"(ld|lib(c|m|pthread|dl|rt|gcc_s))(-[-\w.]+)?\.so[.\d]*")
_SUPPORT_FLAGS = "-c -x c -O2 -fPIC -std=gnu17 -fvisibility=hidden -funwind-tables -fexceptions -I. -o -".split()
_LINUX_FLAGS = "-shared -Bsymbolic --eh-frame-hdr --gc-sections --no-undefined --threads=1 -s -O0 -o -".split()
_WINDOWS_FLAGS = (
    "-lldmingw -dll -entry:_DllMainCRTStartup -include:_tls_used -opt:ref "
    "-alternatename:__image_base__=__ImageBase -auto-import:no -noimplib -nodefaultlib -threads:1 -out:linked"
).split()
# The system's library has what zig would otherwise build first.
_MACOS_FLAGS = "-dynamic -lc -fno-compiler-rt -fno-ubsan-rt -fstrip --name program -femit-bin=linked".split()


class LinkFailed(Exception):
    def __init__(self, undefined: list[str], repeated: list[str]) -> None:
        self.undefined, self.repeated = undefined, repeated


def support_code(target: command_line.Target, with_cpp_library: bool) -> bytes:
    def make() -> bytes:
        flags = [*_SUPPORT_FLAGS, f"-I{_SUPPORT}", *command_line.library_flags(target, with_cpp_library=False)]
        if target.system == "win32":
            flags.append("-fms-extensions")  # for `__try`
        if with_cpp_library:
            flags.append("-DPF_CPP_LIBRARY")
        source = "".join(f'#include "{file.name}"\n' for file in sorted(_SUPPORT.glob("*.c")))
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "records.h").write_text(records.c_header())
            done = clang.run([*flags, "-"], Path(folder), source, is_limited=False)
        if done.returncode:
            raise RuntimeError(f"The emulator's support code did not compile:\n{done.stderr}")
        return done.output

    return cache.remember(["support", target.triple, str(with_cpp_library)], make)


class Linking:
    """A linker, which works while its caller does. Leaving the `with` block ends it."""

    def __init__(self, objects: Sequence[bytes], undefined: Collection[str], cpp_library: bytes | None) -> None:
        self._host = command_line.target()
        codes = [*objects, support_code(self._host, bool(cpp_library))]
        self._inputs = {f"{number}.o": code for number, code in enumerate(codes)}
        if cpp_library:
            self._inputs["library.a"] = cpp_library
        if self._host.system == "win32":
            self._inputs |= windows.inputs(self._host, undefined)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            for name, content in self._inputs.items():
                (self._folder / name).write_bytes(content)
            self._process = stack.enter_context(self._start())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _start(self) -> clang.Running:
        if self._host.system == "win32":
            tool, arguments = "lld-link", [*_WINDOWS_FLAGS, *self._inputs]
        elif self._host.system == "darwin":
            caches = "--cache-dir", ".", "--global-cache-dir", "."
            tool, arguments = "build-lib", [*_MACOS_FLAGS, *caches, "-target", self._host.zig, *self._inputs]
        else:
            # Against the C library that this process has loaded, so that nothing has to be built first.
            loaded = sorted(path for path in _loaded_libraries() if _SYSTEM_LIBRARY.fullmatch(Path(path).name))
            tool, arguments = "ld.lld", [*_LINUX_FLAGS, *self._inputs, "--as-needed", *loaded]
        return clang.Running(arguments, self._folder, tool=tool, is_limited=False)

    def finish(self) -> bytes:
        done = self._process.finish()
        if not done.returncode:
            return done.output or (self._folder / "linked").read_bytes()
        undefined = re.findall(r"undefined (?:\w+ )?symbol: (.*?)\r?$", done.stderr, re.MULTILINE)
        repeated = re.findall(r"duplicate symbol(?: definition)?: (.*?)\r?$", done.stderr, re.MULTILINE)
        if self._host.system == "darwin":  # Its symbols begin with an underscore, and its linker shows that.
            undefined, repeated = ([name.removeprefix("_") for name in names] for names in (undefined, repeated))
        if not (undefined or repeated):
            raise Unsupported(f"a program that the linker gives up on ({done.stderr.strip()[:200]})")
        raise LinkFailed(undefined, repeated)


def _loaded_libraries() -> set[str]:
    """From the dynamic loader, as a confined build cannot read /proc."""
    paths = set()

    def note(info: "ctypes._Pointer[ctypes.c_char_p]", size: int, data: int) -> int:
        paths.add(os.path.abspath(os.fsdecode(info[1] or b"")))  # The name follows the address in `dl_phdr_info`.
        return 0

    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_char_p), ctypes.c_size_t, ctypes.c_void_p)
    ctypes.PyDLL(None).dl_iterate_phdr(callback(note), None)
    return paths

"""What a program's DLL needs besides the system's C library, made from the MinGW sources in the ziglang package.

`zig cc` would first compile all of MinGW's runtime. Here each part is compiled when a program first needs it.
"""

import re
import tempfile
from collections.abc import Collection
from pathlib import Path

from checker.emulator import cache
from checker.emulator.compiler import clang, command_line

_FLAGS = "-c -x c -O1 -std=gnu17 -w -fno-builtin -ffunction-sections -DWIN32_LEAN_AND_MEAN -DIN_WINPTHREAD -o -".split()
_OURS = [Path(__file__).with_name(name).as_posix() for name in ("start.c", "posix.c")]
_FORMATTING = "printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf scanf fscanf sscanf vscanf vfscanf"
_FORMATTING += " vsscanf swprintf vswprintf _snprintf _vsnprintf _vscprintf __local_stdio_scanf_options"
_ALWAYS = [
    *_OURS,
    *(f"stdio/ucrt_{name}.c" for name in _FORMATTING.split()),
    "stdio/ucrt___local_stdio_printf_options.c",
]
_THREADS = "barrier clock cond misc mutex nanosleep rwlock sched sem thread"
# By the symbols that need them.
_ON_REQUEST = {
    "gettimeofday": "misc/gettimeofday.c",
    r"getopt\w*": "misc/getopt.c",
    "sleep": "misc/sleep.c",
    "usleep": "misc/mingw_usleep.c",
    "access": "misc/ucrt-access.c",
    "opendir": "misc/dirent.c",
    "(base|dir)name": "misc/dirname.c misc/__mingw_filename_cp.c misc/__mingw_isleadbyte_cp.c",
    "mkstemp": "misc/mkstemp.c",
    "__fpclassify[fl]?": "math/fpclassify.c math/fpclassifyf.c math/fpclassifyl.c",
    "__signbit[fl]?": "math/signbit.c math/signbitf.c math/signbitl.c",
    "f?wprintf": "stdio/ucrt_wprintf.c stdio/ucrt_fwprintf.c",
    "v?asprintf": "stdio/asprintf.c stdio/vasprintf.c",
    r"(pthread|sem|sched|clock)_\w+|nanosleep\w*": " ".join(f"winpthreads/{name}.c" for name in _THREADS.split()),
}
# MinGW hides or leaves out these functions of the system's, to put its own in their place. `a == b` imports b as a.
_LEFT_OUT = ["btowc", "wctob", "iswctype", "towctrans", "tzset == _tzset", "hypotf == _hypotf"]
_LEFT_OUT += [f"{name}l == {name}" for name in "cosh sinh tanh frexp ldexp modf".split()] + ["hypotl == _hypot"]
_HIDDEN = re.compile(r"^(lgamma[fl]?|fe[a-z]+|_tzset) DATA", re.MULTILINE)


def inputs(host: command_line.Target, undefined: Collection[str]) -> dict[str, bytes]:
    """The linker's further files, for a program that leaves these symbols undefined."""
    wanted = (files for names, files in _ON_REQUEST.items() if any(re.fullmatch(names, name) for name in undefined))
    requested = {f"{Path(file).stem}.obj": _object(host, [file]) for files in wanted for file in files.split()}
    libraries = {f"{name}.lib": _import_library(host, name) for name in ("ucrtbase", "kernel32")}
    return {"start.obj": _object(host, _ALWAYS), **requested, **libraries}


def _mingw() -> Path:
    return clang.zig().with_name("lib") / "libc" / "mingw"


def _object(host: command_line.Target, files: list[str]) -> bytes:
    def make() -> bytes:
        flags = [*_FLAGS, f"-I{_mingw()}", f"-I{_mingw() / 'include'}", *command_line.library_flags(host, False), "-"]
        # Each of MinGW's files calls a variable of its own `options`.
        source = "".join(f'#define options options_{n}\n#include "{file}"\n' for n, file in enumerate(files))
        return _output(clang.run(flags, source=source, is_limited=False))

    return cache.remember(["MinGW", host.triple, *files], make)


def _import_library(host: command_line.Target, name: str) -> bytes:
    def make() -> bytes:
        folders = [f"-I{_mingw() / folder}" for folder in ("def-include", "lib-common")]
        flags = ["-E", "-P", "-w", "-x", "c", *folders, *command_line.library_flags(host, False), "-"]
        listed = _output(clang.run(flags, source=f'#include "{name}.def.in"', is_limited=False)).decode()
        if name == "ucrtbase":
            listed = "\n".join([_HIDDEN.sub(r"\1", listed), *_LEFT_OUT])
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "exports").write_bytes(listed.encode())
            arguments = "-m i386:x86-64 -d exports -l imports".split()
            _output(clang.run(arguments, Path(folder), tool="dlltool", is_limited=False))
            return Path(folder, "imports").read_bytes()

    return cache.remember(["import library", host.triple, name], make)


def _output(done: clang.Finished) -> bytes:
    if done.returncode:
        raise RuntimeError(f"The emulator's support code for Windows did not compile:\n{done.stderr}")
    return done.output

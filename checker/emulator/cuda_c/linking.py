"""Links a program's host code into a shared library, with the support code and, if it needs it, the C++ library."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from checker.emulator import cache
from checker.emulator.compiler import clang
from checker.emulator.cuda_c import cpp_library
from checker.emulator.cuda_c.support import records
from checker.errors import Unsupported

SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
_SUPPORT = Path(records.__file__).parent
_SYSTEM_LIBRARY = re.compile(r"(ld|lib(c|m|pthread|dl|rt|gcc_s))(-[-\w.]+)?\.so[.\d]*")


class LinkFailed(Exception):
    def __init__(self, undefined: list[str], repeated: list[str]) -> None:
        self.undefined, self.repeated = undefined, repeated


def _zig(arguments: Sequence[str], folder: Path, cache_folder: Path) -> "subprocess.Popen[str]":
    environment = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": str(cache_folder), "ZIG_LOCAL_CACHE_DIR": str(cache_folder)}
    return subprocess.Popen(
        [clang.zig(), *arguments],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )


def support_code(with_cpp_library: bool, host: clang.Target | None = None) -> bytes:
    target = host or clang.target()

    def compile_it() -> bytes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "records.h").write_text(records.c_header())
            (folder / "all.c").write_text("".join(f'#include "{file.name}"\n' for file in sorted(_SUPPORT.glob("*.c"))))
            library = clang.zig().with_name("lib")
            headers = [library / "include", *(library / "libc" / "include" / name for name in target.library_folders)]
            flags = (
                "-c -O2 -fPIC -std=gnu17 -nostdinc -fvisibility=hidden -funwind-tables -fexceptions -I. all.c".split()
            )
            flags += [f"--target={target.triple}", f"-I{_SUPPORT}", *(f"-isystem{folder}" for folder in headers)]
            flags += [f"-D{macro}" for macro in [*target.macros.split(), *["PF_CPP_LIBRARY"] * with_cpp_library]]
            if (done := clang.run([*flags, "-o", "all.o"], folder)).returncode:
                raise RuntimeError(f"The emulator's support code did not compile:\n{done.stderr}")
            return (folder / "all.o").read_bytes()

    return cache.remember(["support", target.triple, str(with_cpp_library)], compile_it)


def link(objects: Sequence[str], folder: Path, with_cpp_library: bool) -> bytes:
    inputs = {
        "support.o": support_code(with_cpp_library),
        **({"cpp.a": cpp_library.archive(None)} if with_cpp_library else {}),
    }
    for name, content in inputs.items():
        (folder / name).write_bytes(content)
    if sys.platform == "linux":
        # Against the C library that this process has loaded, so that nothing has to be built first.
        mapped = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
        loaded = [path for path in mapped if _SYSTEM_LIBRARY.fullmatch(Path(path).name)]
        command = [
            "ld.lld",
            "-shared",
            "-Bsymbolic",
            "--eh-frame-hdr",
            "--gc-sections",
            "--no-undefined",
            "--threads=1",
        ]
        command += ["-s", *objects, *inputs, "--as-needed", *sorted(loaded)]
    else:
        command = ["cc", "-target", clang.target().zig, "-shared", *objects, *inputs]
    with _zig([*command, "-o", f"program{SUFFIX}"], folder, cache.folder() / "zig") as process:
        complaint = process.communicate()[1]
    if process.returncode:
        undefined, repeated = (
            re.findall(rf"{how} (?:\w+ )?symbol: (.*)", complaint) for how in ("undefined", "duplicate")
        )
        if not (undefined or repeated):
            raise Unsupported(f"a program that the linker gives up on ({complaint.strip()[:200]})")
        raise LinkFailed(undefined, repeated)
    return (folder / f"program{SUFFIX}").read_bytes()

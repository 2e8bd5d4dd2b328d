"""Installs the wheel on Windows under Wine, or on arm64 Linux under QEMU, and runs the tests there.

    python tools/emulated_systems.py windows|arm64 [PYTEST ARGUMENTS]

It needs x86-64 Linux and micromamba. All that it installs is kept in build/, but for Wine, which comes from apt.
docs/platforms.md says what this shows, and what it does not.
"""

import compileall
import hashlib
import os
import shlex
import shutil
import struct
import subprocess
import sys
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from uv import find_uv_bin

from checker.emulator.compiler import clang

ROOT = Path(__file__).resolve().parents[1]
VERSION = "{}.{}".format(*sys.version_info)
# Users' folders have such names.
HOME = "élève 学生"


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, stdin=subprocess.DEVNULL)


def conda(prefix: Path, platform: str, *packages: str) -> None:
    run("micromamba", "create", "-y", "-q", "-p", prefix, "--platform", platform, "-c", "conda-forge", *packages)


def replace(file: Path, content: bytes | bytearray) -> None:
    file.unlink()  # uv's own copy is a link to the same file.
    file.write_bytes(content)


class System(ABC):
    uv_platform: str
    tools: tuple[str, ...] = ()  # further packages that its tests need

    def __init__(self, folder: Path) -> None:
        self.folder, self.base, self.venv = folder, folder / "python", folder / HOME / "venv"
        self.variables: dict[str, str] = {}

    @abstractmethod
    def install_python(self) -> None:
        """And a venv that it has made itself."""

    @abstractmethod
    def command(self, *arguments: object) -> list[str]:
        """Runs the venv's Python."""

    @property
    def site(self) -> Path:
        return next(self.venv.glob("**/site-packages"))

    @abstractmethod
    def adapt_packages(self) -> None:
        """To make up for the emulator, or so that the tests take less time."""

    def fill_cache(self, is_whole: bool) -> None:  # noqa: B027
        """So that the tests take less time."""

    def python(self, *arguments: object) -> int:
        return self._run(self.command(*arguments))

    def _run(self, command: list[str]) -> int:
        """Through pipes, as Wine's Python cannot use every Linux file. Only the installed wheel can be imported."""
        self.venv.parent.mkdir(exist_ok=True)
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, cwd=self.venv.parent, env=self.environment, **pipes) as process:
            assert process.stdout
            while output := os.read(process.stdout.fileno(), 1 << 16):
                os.write(1, output)
        return process.returncode

    @property
    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PITFALLS"))}
        ours = {"LC_ALL": "C.UTF-8", "OPENBLAS_NUM_THREADS": "1", "TEST_CACHE": str(self.folder / "cache")}
        return inherited | ours | self.variables


class Windows(System):
    uv_platform = "x86_64-pc-windows-msvc"
    tools = ("cmake", "ninja")
    _WINE = "/usr/lib/wine/wine64"
    # Asked for another process's times, Wine 8 gives the caller's. It does know those of each thread.
    _TIMES_BY_THREADS = b"""
def _times_by_threads(process):
    threads = process.threads()
    return sum(one.user_time for one in threads), sum(one.system_time for one in threads), 0.0, 0.0
Process.cpu_times = _times_by_threads
"""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        # Microsoft's own C library comes with this Python. Wine's debugger would keep a crashed process alive.
        overrides = "ucrtbase=n,b;winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d"
        self.variables = {"WINEPREFIX": str(folder / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": overrides}
        # This Python finds its libraries in the first two.
        site = self.venv / "Lib/site-packages"
        folders = self.base, self.base / "Library/bin", site / "cmake/data/bin", site / "bin"
        self.variables["WINEPATH"] = ";".join(f"Z:{folder}" for folder in folders)
        if not os.path.exists(self._WINE):
            run("apt-get", "update", "-qq")
            run("apt-get", "install", "-y", "-qq", "--no-install-recommends", "wine64")

    def install_python(self) -> None:
        conda(self.base, "win-64", f"python={VERSION}")
        # Wine 8 lacks a function that this module calls, and Python does without it.
        (self.base / "DLLs/_wmi.pyd").unlink(missing_ok=True)
        self._wine("reg", "add", r"HKCU\Software\Wine", "/v", "Version", "/d", "win10", "/f")
        self._add_random_numbers()
        self._wine(self.base / "python.exe", "-m", "venv", "--without-pip", f"Z:{self.venv}")

    def adapt_packages(self) -> None:
        self._align_compiler()
        source = self.site / "psutil/_pswindows.py"
        replace(source, source.read_bytes() + self._TIMES_BY_THREADS)

    def _align_compiler(self) -> None:
        """Wine reads all 180 MB of the compiler at each start, unless its sections begin on pages of the file."""
        zig = self.site / "ziglang/zig.exe"
        program, page = zig.read_bytes(), 4096
        (header,) = struct.unpack_from("<I", program, 0x3C)
        count, optional_bytes = struct.unpack_from("<H12xH", program, header + 6)
        spaced = bytearray(program[:page])
        for section in range(count):
            entry = header + 24 + optional_bytes + 40 * section
            size, start = struct.unpack_from("<2I", program, entry + 16)
            struct.pack_into("<I", spaced, entry + 20, len(spaced))
            spaced += program[start : start + size] + bytes(-size % page)
        replace(zig, spaced)
        zig.chmod(0o755)

    def _add_random_numbers(self) -> None:
        """Wine 8 lacks a library that all of Rust needs, and with it Jupyter. It has the function by an older name."""
        empty, library = self.folder / "empty.obj", self.folder / "wine/drive_c/windows/system32/bcryptprimitives.dll"
        run(clang.zig(), "clang", "--target=x86_64-windows-gnu", "-c", "-x", "c", os.devnull, "-o", empty)
        flags = "-dll -noentry -noimplib -export:ProcessPrng=advapi32.SystemFunction036".split()
        run(clang.zig(), "lld-link", *flags, f"-out:{library}", empty)

    def _wine(self, *command: object) -> None:
        if self._run([self._WINE, *map(str, command)]):
            sys.exit("Wine could not be set up.")

    def command(self, *arguments: object) -> list[str]:
        words = [f"Z:{word}" if isinstance(word, Path) else str(word) for word in arguments]
        return [self._WINE, str(self.venv / "Scripts/python.exe"), *words]


class Arm64(System):
    uv_platform = "aarch64-manylinux_2_28"
    # The first bytes of an arm64 program, and which of their bits count.
    _MAGIC = r"\x7fELF\x02\x01\x01" + r"\x00" * 9 + r"\x02\x00\xb7\x00"
    _MASK = r"\xff" * 7 + r"\x00" + r"\xff" * 8 + r"\xfe\xff\xff\xff"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._root = self.base / "aarch64-conda-linux-gnu/sysroot"
        # The default processor signs its pointers, which QEMU is very slow to imitate.
        self.variables = {"QEMU_LD_PREFIX": str(self._root), "QEMU_CPU": "neoverse-n1"}

    def install_python(self) -> None:
        conda(self.folder / "qemu", "linux-64", "qemu-execve-aarch64>=8")  # Before 8, reserving addresses is slow.
        conda(self.base, "linux-aarch64", f"python={VERSION}", "libstdcxx", "sysroot_linux-aarch64=2.28")
        run(*self._emulating(self.base / "bin/python", "-m", "venv", "--without-pip", self.venv))
        compileall.compile_dir(self.base / f"lib/python{VERSION}", maxlevels=1, quiet=2)

    def adapt_packages(self) -> None:
        """clang makes the same code on any processor, so this machine's does it, unless OWN_ZIG is set."""
        zig = self.site / "ziglang/zig"
        own = shlex.quote(str(zig.rename(zig.with_name("zig-arm64"))))
        zig.write_text(
            f'#!/bin/sh\n[ -n "$OWN_ZIG" ] && exec {own} "$@"\n'
            # QEMU finds the system's libraries under its prefix.
            'for word; do shift; case $word in /lib*) word=$QEMU_LD_PREFIX$word;; esac; set -- "$@" "$word"; done\n'
            f'exec {shlex.quote(str(clang.zig()))} "$@"\n',
            "utf-8",
        )
        zig.chmod(0o755)

    def fill_cache(self, is_whole: bool) -> None:
        asking = "import json; from checker.emulator import jit; print(json.dumps(jit.processor()))"
        processor = subprocess.check_output(self.command("-P", "-c", asking), env=self.environment)
        programs = sorted(ROOT.glob("tests/cuda_c/programs/*.cu")) if is_whole else []
        command: list[Any] = [sys.executable, ROOT / "tools/cross_build.py", self.site, processor, *programs]
        subprocess.run(command, env=self.environment | {"PITFALLS_CACHE": str(self.folder / "cache")}, check=True)

    def _emulating(self, *command: object) -> list[str]:
        """In a namespace of its own, where the kernel gives every arm64 program to QEMU."""
        rule = f":arm64:M::{self._MAGIC}:{self._MASK}:{self.folder / 'qemu/bin/qemu-execve-aarch64'}:"
        place = "/proc/sys/fs/binfmt_misc"
        script = f'mount -t binfmt_misc none {place} && printf %s "$0" > {place}/register && exec env "$@"'
        variables = (f"{name}={value}" for name, value in self.variables.items())
        return ["unshare", "-Urm", "sh", "-c", script, rule, *variables, *map(str, command)]

    def command(self, *arguments: object) -> list[str]:
        return self._emulating(self.venv / "bin/python", *arguments)


def once(stamp: Path, made_from: bytes, step: Callable[[], None]) -> None:
    digest = hashlib.sha256(made_from).hexdigest()
    if not (stamp.exists() and stamp.read_text() == digest):
        step()
        stamp.write_text(digest)


def install_dependencies(system: System) -> None:
    shutil.rmtree(system.folder, ignore_errors=True)
    system.folder.mkdir(parents=True)
    system.install_python()
    target = "--python-platform", system.uv_platform, "--target", system.site, "--only-binary", ":all:"
    needs = "-r", ROOT / "pyproject.toml", "--extra", "instructor", "pip", "pytest", *system.tools
    run(find_uv_bin(), "pip", "install", "-q", "--python", sys.executable, *target, *needs)
    # Jupyter looks for these in the venv itself.
    for data in ("etc", "share"):
        (system.site / data).rename(system.venv / data)
    system.adapt_packages()
    # Bytecode is the same everywhere, and quicker to make here.
    for package in ("_pytest", "click", "llvmlite", "pip", "psutil"):
        compileall.compile_dir(system.site / package, quiet=2)


def install_wheel(system: System, wheel: Path) -> None:
    options = "-q --isolated --no-index --no-deps --no-compile --force-reinstall --no-warn-script-location".split()
    if system.python("-m", "pip", "install", *options, wheel):
        sys.exit("The wheel could not be installed.")
    compileall.compile_dir(system.site / "checker", quiet=2)


def main() -> None:
    kinds: dict[str, type[Windows | Arm64]] = {"windows": Windows, "arm64": Arm64}
    if len(sys.argv) < 2 or sys.argv[1] not in kinds:
        sys.exit(__doc__)
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba on the PATH, to fetch the other system's Python.")
    system = kinds[name := sys.argv[1]](ROOT / "build" / name)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = repr([VERSION, project["dependencies"], project["optional-dependencies"]["instructor"], system.tools])
    once(system.folder / "dependencies", needs.encode(), lambda: install_dependencies(system))
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "--clean", "-d", system.folder / "dist")
    (wheel,) = (system.folder / "dist").glob("*.whl")
    once(system.folder / "wheel", wheel.read_bytes(), lambda: install_wheel(system, wheel))
    # A test may be named as it is in the checkout.
    arguments = [ROOT / word if word.startswith("tests") else word for word in sys.argv[2:]]
    if is_whole := not any(isinstance(word, Path) for word in arguments):
        arguments.append(ROOT / "tests")
    system.fill_cache(is_whole)
    sys.exit(system.python("-m", "pytest", "--disable-plugin-autoload", f"-ocache_dir=build/{name}/pytest", *arguments))


if __name__ == "__main__":
    os.chdir(ROOT)
    main()

"""Builds libc++, with its ABI library and unwinder, from the sources in the ziglang package.

Nearly all the time that one of its files takes goes into parsing the same headers. So most are compiled together, as
a few large units.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from checker.emulator import cache
from checker.emulator.compiler import clang, command_line
from checker.errors import CppLibraryMissing, Unsupported

_PROGRESS_SECONDS = 10
_COMMON_FLAGS = "-c -fPIC -w -fvisibility=hidden -ffunction-sections -fdata-sections -funwind-tables -DNDEBUG -o -"
_CPP = "-x c++ -std=c++23 -fvisibility-inlines-hidden -D_LIBCPP_BUILDING_LIBRARY"
_LIBCXX = f"{_CPP} -DLIBCXX_BUILDING_LIBCXXABI -DLIBC_NAMESPACE=__llvm_libc_common_utils"
_UNWIND = "-O1 -D_LIBUNWIND_HIDE_SYMBOLS -D_LIBUNWIND_IS_NATIVE_ONLY -Wa,--noexecstack"


class _Unit(NamedTuple):
    folder: str
    files: str
    flags: str


def _units(host: command_line.Target) -> Iterator[_Unit]:
    """The slowest come first. What programs seldom spend their time in is not optimised."""

    def libcxx(names: str, level: int) -> _Unit:
        return _Unit("libcxx", " ".join(f"{name}.cpp" for name in names.split()), f"{_LIBCXX} -O{level}")

    yield libcxx("locale ios ios.instantiations iostream ostream fstream", 1)
    # memory.cpp must be the first to include its header.
    yield libcxx("memory string stdexcept vector hash algorithm new_helpers call_once verbose_abort system_error", 1)
    yield libcxx(
        "exception typeinfo functional chrono random optional variant any bind expected valarray random_shuffle "
        "mutex condition_variable shared_mutex thread future atomic barrier",
        0,
    )
    yield libcxx("regex strstream memory_resource print charconv ryu/d2fixed ryu/d2s ryu/f2s", 0)
    yield libcxx(
        "filesystem/operations filesystem/path filesystem/directory_iterator filesystem/directory_entry "
        "filesystem/filesystem_clock filesystem/filesystem_error",
        0,
    )
    # Each of these declares a class of the library's in its own way.
    yield libcxx("mutex_destructor condition_variable_destructor", 0)
    yield libcxx("error_category", 0)
    if "windows" in host.triple:
        yield libcxx("support/win32/locale_win32 support/win32/support support/win32/thread_win32", 0)

    abi = (
        "cxa_aux_runtime cxa_default_handlers cxa_exception_storage cxa_guard cxa_handlers cxa_vector cxa_virtual "
        "stdlib_exception stdlib_stdexcept stdlib_typeinfo stdlib_new_delete abort_message fallback_malloc "
        "private_typeinfo cxa_exception cxa_personality cxa_demangle"
    ).split()
    flags = f"{_CPP} -O0 -D_LIBCXXABI_BUILDING_LIBRARY"
    if "linux" in host.triple:
        abi.append("cxa_thread_atexit")
        flags += " -DHAVE___CXA_THREAD_ATEXIT_IMPL"
    yield _Unit("libcxxabi", " ".join(f"{name}.cpp" for name in abi), flags)

    if "apple" not in host.triple:  # macOS has an unwinder of its own.
        yield _Unit("libunwind", "libunwind.cpp Unwind-seh.cpp", f"{_UNWIND} -x c++ -fno-exceptions -fno-rtti")
        yield _Unit("libunwind", "UnwindLevel1.c UnwindLevel1-gcc-ext.c", f"{_UNWIND} -x c -std=c99 -fexceptions")
        for file in ("UnwindRegistersRestore.S", "UnwindRegistersSave.S"):
            yield _Unit("libunwind", file, f"{_UNWIND} -x assembler-with-cpp")


def _start(unit: _Unit, host: command_line.Target) -> clang.Running:
    root = clang.zig().with_name("lib")
    own = [f"-I{root / name}" for name in ("libunwind/include", "libcxx/src", "libcxx/libc")]
    libraries = command_line.library_flags(host, with_cpp_library="c++" in unit.flags)
    source = "".join(f'#include "{(root / unit.folder / "src" / file).as_posix()}"\n' for file in unit.files.split())
    arguments = [*_COMMON_FLAGS.split(), *unit.flags.split(), *own, *libraries, "-"]
    return clang.Running(arguments, source=source, is_limited=False)


def compile_archive(host: command_line.Target, announce: Callable[[str], None]) -> bytes:
    units, members, began = list(_units(host)), list[bytes](), time.monotonic()
    waiting, running, announced = units[::-1], list[clang.Running](), began
    with ExitStack() as stack:
        while waiting or running:
            while waiting and len(running) < (os.cpu_count() or 1):
                running.append(stack.enter_context(_start(waiting.pop(), host)))
            for process in [process for process in running if process.is_done(within=0.02)]:
                running.remove(process)
                members.append(_output(process.finish()))
            if time.monotonic() - announced > _PROGRESS_SECONDS:
                announced = time.monotonic()
                announce(f"  {len(members)} of {len(units)} parts compiled in {announced - began:.0f} s")
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{number}.o" for number in range(len(members))]
        for name, member in zip(names, sorted(members), strict=True):
            Path(folder, name).write_bytes(member)
        _output(clang.run(["rcs", "library.a", *names], Path(folder), tool="ar", is_limited=False))
        return Path(folder, "library.a").read_bytes()


def _output(done: clang.Finished) -> bytes:
    if done.returncode:
        raise Unsupported(f"C++ on this machine, where its library did not build ({done.stderr[-300:]})")
    return done.output


def _key() -> list[str]:
    host = command_line.target()
    flags = _COMMON_FLAGS + host.flags
    return ["the C++ library", host.zig, str(clang.zig().stat().st_size), flags, repr(list(_units(host)))]


def build(announce: Callable[[str], None]) -> None:
    """Builds it, unless it is in the cache or another process is at it."""
    if cache.recall(_key(), is_ours=False):
        return
    import filelock  # It is slow to load, and needed once.

    with ExitStack() as stack:
        with suppress(OSError):  # Without a writable cache there is nothing to share.
            lock = filelock.FileLock(cache.folder() / "building.lock")
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except filelock.Timeout:
                announce("Waiting for the C++ library, which another process is building.")
                stack.enter_context(lock)
        if not cache.recall(_key(), is_ours=False):
            announce("Building the C++ library. This happens once, and takes some seconds.")
            cache.store(_key(), compile_archive(command_line.target(), announce), is_ours=False)


def archive(announce: Callable[[str], None] | None) -> bytes:
    """With no way to `announce` progress, it leaves the build to a caller that has no time limit."""
    if announce:
        build(announce)
    content: bytes | None = cache.recall(_key(), is_ours=False)
    if content is None:
        raise CppLibraryMissing
    return content

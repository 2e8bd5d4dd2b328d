"""A build is made again whenever it would now read something else, and the machine's troubles are not the source's."""

import errno
import os
import sys
import tempfile
import threading
import time

import psutil
import pytest

from checker.emulator import cache
from checker.emulator.compiler import build, clang, command_line, dependencies
from checker.emulator.cuda_c import building, cpp_library

KERNEL = "\n__device__ int value = VALUE; __global__ void k(int *a) { *a = value; }"


@pytest.fixture
def value_with(tmp_path):
    """Saves these files, or deletes those that are None, and builds the module."""

    def value_with(source, files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).unlink() if text is None else (tmp_path / name).write_text(text)
        program = build.build(source + KERNEL, [f"-I{tmp_path / 'first'}", f"-I{tmp_path / 'second'}"], extern_c=False)
        return program.variables[0].initial[0] if program.variables else program.diagnostics[0].message

    return value_with


def define(value):
    return f"#undef VALUE\n#define VALUE {value}\n"


@pytest.mark.parametrize(
    ("source", "before", "change"),
    [
        ('#define SIZES "sizes.h"\n#include SIZES', {"second/sizes.h": define(1)}, {"second/sizes.h": define(2)}),
        ("#include <sizes.h>", {"second/sizes.h": define(1)}, {"first/sizes.h": define(2)}),
        ("#include <a/b.h>", {"first/a/b.h": define(1), "second/a/b.h": define(2)}, {"first/a/b.h": None}),
        ("#include <a/b.h>", {"first/a/b.h": '#include "c.h"', "second/c.h": define(1)}, {"first/a/c.h": define(2)}),
        (define(1) + "#include <float.h>", {}, {"second/float.h": define(2)}),
        (define(1) + '#if __has_include("local.h")\n' + define(2) + "#endif", {}, {"first/local.h": ""}),
    ],
    ids=["named by a macro", "shadowed", "uncovered", "shadowed beside its includer", "shadowing ours", "probed"],
)
def test_a_module_follows_its_headers(value_with, source, before, change):
    assert (value_with(source, before), value_with(source, change)) == (1, 2)


def test_an_unchanged_module_is_not_compiled_again(value_with, monkeypatch):
    assert value_with("#include <sizes.h>", {"first/sizes.h": define(1)}) == 1
    monkeypatch.setattr(clang, "Running", None)
    assert value_with("#include <sizes.h>", {"first/sizes.h": define(1), "first/other.h": ""}) == 1


def test_a_missing_header_is_found_once_it_exists(value_with):
    assert "not found" in value_with("#include <late.h>", {})
    assert value_with("#include <late.h>", {"second/late.h": define(3)}) == 3


def test_a_file_that_is_saved_during_its_build_is_not_trusted(tmp_path):
    source = tmp_path / "a.cu"
    recorder = dependencies.Recorder(source, [])
    source.write_text("")
    os.utime(source, (time.time(),) * 2)
    assert recorder.dependencies is None


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named_in_one_line(tmp_path, encoding):
    (tmp_path / "wide.cu").write_text("#include <stdio.h>\nint main() {}\n", encoding=encoding)
    (tmp_path / "includer.cu").write_text('#include "wide.cu"\n')
    for name in ("wide.cu", "includer.cu"):
        (error,) = building.build([tmp_path / name], []).diagnostics
        assert error.severity == "error"
        assert error.message.startswith("`wide.cu` is saved as UTF-16")


def test_the_cache_drops_what_has_gone_unused_longest(tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_BYTES", 3500)
    monkeypatch.setattr(cache, "_TRIM_EVERY_BYTES", 1)
    monkeypatch.setattr(cache, "_MOST_IN_MEMORY", 1)
    (tmp_path / "not ours").write_bytes(bytes(5000))
    for key in "abcde":
        cache.store([key], bytes(1000))
        for file in tmp_path.iterdir():
            os.utime(file, (file.stat().st_mtime - 10,) * 2)
        assert cache.recall(["a"])
    assert [key for key in "abcde" if cache.recall([key])] == ["a", "d", "e"]
    assert (tmp_path / "not ours").exists()


def compilers():
    return [child for child in psutil.Process().children() if "clang" in child.cmdline()]


@pytest.mark.skipif(sys.platform == "win32", reason="pipes with names")
def test_waiting_does_not_count_against_the_compile_limit(monkeypatch, tmp_path):
    monkeypatch.setenv("PITFALLS_COMPILE_SECONDS", "1")
    os.mkfifo(pipe := tmp_path / "slow.h")
    with clang.Running(["-x", "c", "-fsyntax-only", str(pipe)]) as process:
        threading.Timer(1.5, pipe.write_text, ["int x;"]).start()
        assert process.finish().returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="pipes with names")
def test_an_interrupted_build_ends_its_compiler(tmp_path):
    os.mkfifo(pipe := tmp_path / "never.h")
    with pytest.raises(KeyboardInterrupt), clang.Running(["-x", "c", "-fsyntax-only", str(pipe)]):
        assert compilers()
        raise KeyboardInterrupt
    assert not compilers()


def test_an_interrupted_build_of_the_cpp_library_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(news):
        assert compilers()
        raise KeyboardInterrupt

    monkeypatch.setattr(cpp_library, "_PROGRESS_SECONDS", 0.1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        cpp_library.compile_archive(command_line.target(), interrupt)
    assert (compilers(), list(tmp_path.iterdir())) == ([], [])


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full")
def test_a_full_disk_is_no_compile_error():
    with pytest.raises(OSError) as failure:
        clang.run(["-x", "c", "-S", "-", "-o", "/dev/full"], source="int x;")
    assert failure.value.errno == errno.ENOSPC
    assert clang.run(
        ["-x", "c", "-fsyntax-only", "-fno-caret-diagnostics", "-"], source="#error No space left"
    ).returncode

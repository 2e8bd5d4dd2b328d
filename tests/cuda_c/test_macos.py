"""macOS cannot be run here, so a program is built for it and then read."""

import struct
from functools import partial

import pytest

from checker.emulator.compiler import command_line
from checker.emulator.cuda_c import compiling, host_linking

CHECKED = {
    "fwrite(text, 1, 9, stdout)": b"pf_check_range",
    "read(0, text, 9)": b"pf_check_range",
    "memcpy(text, text + 1, 9)": b"pf_check_range",
    'fopen(text, "r")': b"pf_check_string",
    'sprintf(text, "%d", 1)': b"pf_sprintf",
}
ARM64, WEAK_DEFINES, LOAD_DYLIB, CODE_SIGNATURE = 0x100000C, 0x8000, 0xC, 0x1D


@pytest.fixture(autouse=True)
def for_macos(monkeypatch):
    monkeypatch.setattr(command_line, "target", partial(command_line.target, "darwin", "arm64"))


@pytest.mark.parametrize("call", CHECKED)
def test_a_function_that_its_headers_rename_keeps_its_check(tmp_path, call):
    headers = "#define _DARWIN_C_SOURCE\n#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\n"
    (source := tmp_path / "a.c").write_text(f"{headers}void f(char *text) {{ {call}; }}")
    assert CHECKED[call] in compiling.compile_source(source, []).host_code


def linked(source, text):
    source.write_text(text)
    compiled = compiling.compile_source(source, [])
    with host_linking.Linking([compiled.host_code], compiled.undefined, None) as linking:
        return linking.finish()


def test_a_program_is_signed_shares_nothing_and_needs_only_the_system(tmp_path):
    library = linked(
        tmp_path / "a.cu",
        "#include <stdio.h>\ninline int &count() { static int n; return n; }\n"
        "__device__ int d; __global__ void k() { d = 1; }\n"
        'int main() { k<<<1, 1>>>(); fputs("a", stdout); count()++; }',
    )
    _, processor, _, _, count, _, flags, _ = struct.unpack_from("<8I", library)
    commands, position = [], 32
    for _ in range(count):
        kind, size = struct.unpack_from("<2I", library, position)
        commands.append((kind, library[position + 24 : position + size].rstrip(b"\0")))
        position += size
    assert (processor, flags & WEAK_DEFINES) == (ARM64, 0) and CODE_SIGNATURE in dict(commands)
    assert [name for kind, name in commands if kind == LOAD_DYLIB] == [b"/usr/lib/libSystem.B.dylib"]


def test_a_missing_function_is_named_as_the_program_spells_it(tmp_path):
    with pytest.raises(host_linking.LinkFailed) as failure:
        linked(tmp_path / "a.c", "void absent(void); int main() { absent(); }")
    assert failure.value.undefined == ["absent"]

"""nvcc's and GCC's command lines."""

import shlex

import pytest

from checker.emulator.compiler import options
from checker.errors import Unsupported, UsageError
from checker.source import cuda_cells
from checker.source.texts import Cell


@pytest.mark.parametrize(
    ("driver", "line"),
    [
        ("nvcc", "-O3 -O 2 --optimize 3 --optimize=3 -G --device-debug -g -lineinfo --generate-line-info -m64 -m 64"),
        ("nvcc", "-arch sm_70 -arch=sm_70 --gpu-architecture sm_70 -gencode arch=compute_70,code=sm_70 -rdc=false"),
        ("nvcc", "--generate-code=arch=compute_90,code=[compute_90,sm_90] -Xptxas -v,-O3 --ptxas-options=-v -t4 -t 0"),
        ("nvcc", "-Xcompiler -Wall,-fPIC -Xcompiler '-O3 -pthread' --compiler-options=-march=native -ccbin g++-11"),
        ("nvcc", "--use_fast_math -maxrregcount 32 -Werror all-warnings -Wno-deprecated-gpu-targets -fPIC"),
        ("gcc", "-O -Ofast -ggdb3 -Wall -Werror -Wextra -pedantic -pthread -fPIC -mavx2 -fno-strict-aliasing -pipe"),
    ],
)
def test_flags_that_only_tune_change_nothing(driver, line):
    assert options.read([*shlex.split(line), "a.cu"], driver) == ([], [("", "a.cu")])


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("-DA=1,B --define-macro C=2 -D D -U E", "-DA=1 -DB -DC=2 -DD -UE"),
        (r"-DSIZES=1,2 '-DF=f(a,b)' '-DT=a\,b'", "-DSIZES=1,2 -DF=f(a,b) -DT=a,b"),
        (
            "--std c++14 -Xcompiler -DHOST,-funsigned-char -fmad false",
            "-std=c++14 -DHOST -funsigned-char -ffp-contract=off",
        ),
    ],
)
def test_flags_that_matter_reach_clang(line, flags):
    assert options.clang_flags(shlex.split(line), []) == flags.split()


def test_actions_keep_their_order_and_files_of_options_are_read(tmp_path):
    (tmp_path / "more").write_text(f'-I"{tmp_path / "a b"}" b.o')
    words = ["--compile", "a.cu", "--options-file", str(tmp_path / "more"), "-lm,z", "-Wl,-rpath,x", "-oout"]
    rest = [("-c", ""), ("", "a.cu"), ("", "b.o"), ("-l", "m"), ("-l", "z"), ("-Xlinker", "-rpath"), ("-Xlinker", "x")]
    assert options.read(words) == ([f"-I{tmp_path / 'a b'}"], [*rest, ("-o", "out")])


@pytest.mark.parametrize("line", ["--optimise", "-m32", "-fshort-enums", "-ptx", "-std=c+17"])
def test_any_other_is_refused_by_name(line):
    with pytest.raises(Unsupported, match=line.replace("+", r"\+")):
        options.clang_flags(line.split(), [])


def test_a_missing_value_or_file_is_named(tmp_path):
    (loop := tmp_path / "loop").write_text(f"@{loop.as_posix()}")
    for word, name in [("-arch", "-arch"), ("@absent", "absent"), (f"@{loop}", "loop")]:
        with pytest.raises(UsageError, match=name):
            options.read([word])


def test_a_cell_takes_nvccs_options_beside_its_own():
    cell = cuda_cells.read(Cell("file", "label", '%%cuda -O3 --optimize 3 memory -c "-DN=1" -arch=sm_70\n'))
    assert (cell.options, cell.words) == (("-O3", "--optimize", "3", "-arch=sm_70", "-DN=1"), ("memory",))

"""Command lines as courses write them, and as students mistype them."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import pitfalls

from checker import backend
from checker.emulator.cuda_c import objects
from checker.toolchain import invocation, make, shells, stand_ins, toolkit

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
FILES = {
    "main.c": '#include "my header.h"\nint one(void);\nint main(void) { return one(); }\n',
    "my header.h": "\n",
    "one.c": "int one(void) { return 1; }\n",
    "broken.c": "int broken(void) {\n  return missing;\n}\n",
    "lacking.cu": "#include <cudnn.h>\n",
    "input.dat": "1 2 3\n",
    "old.o": "\x7fELF",
    "libbuilt.a": "!<arch>\n",
}


@pytest.fixture
def shell(tmp_path, monkeypatch, capfd):
    """Runs a stand-in's command line in this process, and gives its status, output and errors."""
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        with pytest.raises(SystemExit) as exit:
            stand_ins.main(sys.argv[0], "toolkit")
        sys.stdout.flush()
        return exit.value.code, *capfd.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("gcc -c broken.c", 1, "broken.c:2: error: use of undeclared identifier 'missing'"),
        ("nvcc -c lacking.cu", 3, "lacking.cu:1: unsupported: "),
        ("nvcc -M lacking.cu", 3, "lacking.cu:1: unsupported: "),
        ("nvcc --no-such-flag one.c", 3, "nvcc: unsupported: the compiler option `--no-such-flag`"),
        ("nvcc -ptx one.c", 3, "`-ptx`"),
        ("gcc -x assembler one.c", 3, "`-x assembler`"),
        ("gcc one.c -Wl,--wrap=malloc", 3, "`--wrap=malloc`"),
        ("g++ -c lacking.cu", 1, "only nvcc compiles"),
        ("nvcc", 1, "No input files"),
        ("nvcc absent.cu", 1, "There is no file absent.cu"),
        ("nvcc one.c -o", 1, "-o needs a value"),
        ("gcc -c one.c main.c -o both.o", 1, "-o names one file"),
        ("gcc -c one.c -o nowhere/one.o", 1, "one.o: No such file"),
        ("nvcc -o main.c one.c", 1, "main.c exists"),
        ("nvcc -o input.dat one.c", 1, "input.dat exists"),
        ("gcc -E one.c -o main.c", 1, "main.c exists"),
        ("gcc -c -MD -MF one.c one.c", 1, "one.c is an input"),
        ("gcc main.c old.o", 1, "old.o was not built by pitfalls"),
        ("gcc main.c", 1, "main.c:3: error: `one` is declared"),
        ("gcc main.c -L. -lone", 1, "no library -lone"),
        ("gcc main.c -L. -lbuilt", 3, "unsupported: linking -lbuilt"),
        ("ar rcs main.c one.c", 1, "main.c was not built by pitfalls"),
        ("ar rcs libone.a absent.o", 1, "absent.o: No such file"),
        ("ar rcsb libone.a", 3, "`b`"),
        ("compute-sanitizer ./input.dat", 1, "not built by pitfalls"),
        ("compute-sanitizer --save x ./lab", 3, "`--save`"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(shell, line, status, words):
    code, output, errors = shell(line)
    assert (code, output) == (status, "") and words in errors
    assert {file.name: file.read_text() for file in Path().iterdir()} == FILES


def test_dependency_rules(shell):
    assert shell("gcc -MM main.c one.c") == (0, "main.o: main.c \\\n  my\\ header.h\none.o: one.c\n", "")
    assert shell("nvcc -M one.c -odir obj")[1] == f"{Path('obj/one.o')} : one.c\n"
    assert shell("gcc -c -MD -MT a -MQ $b -MF deps one.c -o old.o")[0] == 0
    assert Path("deps").read_text() == "a $$b: one.c\n" and objects.is_ours(Path("old.o"))


def test_a_library_is_added_to_and_only_its_needed_members_are_linked(shell):
    Path("other.c").write_text("int absent(void);\nint other(void) { return absent(); }\n")
    for line in ("gcc -c one.c other.c", "ar qc liba.a one.o", "ar -r -u liba.a other.o one.o", "ranlib liba.a"):
        assert shell(line) == (0, "", "")
    assert sorted(shell("ar t liba.a")[1].split()) == ["one.o", "other.o"]
    assert shell("nvcc -lib liba.a -o libb.a")[0] == shell("cc main.c -L . -l:libb.a -o lab")[0] == 0
    assert shell("ar d liba.a one.o")[0] == 0 and "`one` is declared" in shell("cc main.c liba.a")[2]


def test_a_link_says_what_a_real_one_would_lack(shell):
    Path("root.c").write_text("#include <math.h>\nint one(void) { volatile int x = 1;\nreturn sqrt(x); }\n")
    Path("f.cu").write_text("__device__ int f() { return 1; }")
    Path("k.cu").write_text("__device__ int f(); __global__ void k() { f(); }\nint main() { cudaDeviceReset(); }")
    lines = {
        "gcc main.c root.c": "root.c:3: warning: `sqrt` needs `-lm`",
        "gcc main.c root.c -lm": "",
        "gcc -c one.c": "",
        "ar rcs libone.a one.o": "",
        "gcc -L. -lone main.c": "-lone must come after main.c",
        "gcc -L. -lone main.c -lone": "",
        "nvcc -L. -lone main.c": "",
        "nvcc k.cu f.cu": "uses `f` from another file, which nvcc allows only if k.cu and f.cu had `-dc`",
        "nvcc -dc k.cu f.cu": "",
        "nvcc k.o f.o": "",
        "g++ k.o f.o -lcudart": "error: k.cu, f.cu had `-dc` or `-rdc=true`, and g++ cannot link device code",
        "nvcc -dlink k.o f.o -o link.o": "",
        "ar rcs libf.a f.o link.o": "",
        "g++ k.o libf.a -lcudart_static": "",
        "g++ k.o f.o link.o": "k.cu:2: warning: `cudaDeviceReset` needs `-lcudart`",
    }
    for line, words in lines.items():
        status, _, errors = shell(line)
        assert (status, bool(errors)) == ("error" in words, bool(words)) and words in errors, line


def test_a_file_is_compiled_as_its_driver_would():
    def languages(line):
        tool, *words = line.split()
        return [one.language for one in invocation.read(tool, words).inputs]

    assert languages("nvcc a.cu b.cc c.c d.o -lm") == ["cuda", "c++", "c", None, None]
    assert languages("nvcc a.cpp -x cu b.c c.o") == ["cuda", "cuda", None]
    assert languages("gcc a.c -x c++ b.c -x none c.c") == ["c", "c++", "c"]
    assert languages("g++ a.c -Xlinker -rpath /lib -Wl,-soname,libb.so,-z,now") == ["c++"]


def test_another_toolkits_headers_are_not_used(tmp_path):
    for name in ("cuda.h", "cuda_runtime_api.h"):
        (tmp_path / name).touch()
    flags = invocation.read("nvcc", [f"-I{tmp_path}", "-isystem", str(tmp_path), f"-I{tmp_path.parent}"]).flags
    assert flags == [f"-I{tmp_path.parent.resolve()}"]


@posix
@pytest.mark.parametrize(
    ("text", "overrides"),
    [
        ("CC = /usr/bin/g++-11 -m64 # old\nROOT ?= /opt/cuda/11.2/", {"CC": "g++ -m64", "ROOT": "/ours/"}),
        ("include more.mk", {"NV": "nvcc", "BIN": "/ours/bin"}),
        ("ifdef X\nCC = /usr/bin/gcc\nelse\nCC = nvcc\nendif", {}),
        ("NVCC = /usr/local/cuda/bin/nvcc\nNVCC += -DNEEDED", {}),
        ("CC = gcc\nDATA = /data/cudaish\nOWN = {folder}/cuda", {}),
    ],
)
def test_a_makefiles_own_paths_to_a_toolchain_are_replaced(tmp_path, text, overrides):
    (tmp_path / "cuda").mkdir()
    (tmp_path / "Makefile").write_text(text.format(folder=tmp_path))
    (tmp_path / "more.mk").write_text("NV := /no/cuda/bin/nvcc\r\nBIN = /no/cuda-6.5/bin\r\ninclude Makefile")
    assert make._overrides(Path("/ours"), ["-C", str(tmp_path), "all"]) == overrides


@posix
@pytest.mark.skipif(not shutil.which("make"), reason="it needs make")
def test_an_inner_makefile_keeps_its_own_meaning_of_a_variable(tmp_path):
    (tmp_path / "Makefile").write_text("CC = /usr/bin/g++ -g\nall:\n\t@echo $(CC)\n\t@$(MAKE) -s -f inner")
    (tmp_path / "inner").write_text("CC = /no/cuda/bin/nvcc\nN = 1\nall:\n\t@echo $(CC) $(N)")
    assert pitfalls("exec", "make", "N=2", cwd=tmp_path).stdout == "g++ -g\nnvcc 2\n"


@posix
@pytest.mark.skipif(not shutil.which("bash"), reason="it needs bash")
def test_the_shells_own_start_up_file_cannot_hide_the_stand_ins(tmp_path, monkeypatch):
    (tmp_path / ".bashrc").write_text("export PATH=/usr/bin:/bin CUDA_HOME=/another MINE=kept")
    monkeypatch.setenv("SHELL", shutil.which("bash"))
    environment = toolkit.environment(os.environ | {"HOME": str(tmp_path)})
    command = 'echo $MINE; g++ --version; "$CUDA_HOME"/bin/nvcc --version; exit 5'
    words = [*shells.command(toolkit.install())[0], "-ic"]
    done = subprocess.run([*words, command], env=environment, capture_output=True, text=True, start_new_session=True)
    assert done.returncode == 5 and done.stdout.startswith("kept\ng++ (cuda-pitfalls") and "release 13.0" in done.stdout


def test_exec_names_a_command_that_it_cannot_find():
    done = pitfalls("exec", "make all")
    assert done.returncode == 2 and "Leave out the quotes" in done.stderr


@pytest.mark.parametrize("has_gpu", [False, True])
def test_a_notebook_gets_nvcc_only_without_a_gpu_and_never_gcc(monkeypatch, has_gpu):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PITFALLS_BACKEND", "auto")
    monkeypatch.setattr(backend, "has_driver", lambda: has_gpu)
    toolkit.offer_to_notebooks()
    assert [bool(shutil.which(name)) for name in ("pitfalls", "nvcc", "gcc")] == [True, not has_gpu, False]
    assert not backend.has_nvcc()


def test_compiling_starts_without_numpy(tmp_path):
    (tmp_path / "one.c").write_text(FILES["one.c"])
    environment = toolkit.environment(os.environ) | {"PYTHONPROFILEIMPORTTIME": "1"}
    command = [shutil.which("nvcc", path=environment["PATH"]), "-c", "one.c"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    assert "checker.toolchain.building" in done.stderr and "numpy" not in done.stderr


@posix
def test_a_terminal_in_the_lab_has_pitfalls_on_its_path(tmp_path):
    script = """
import subprocess
from jupyter_server.serverapp import ServerApp
from checker.commands import main
def open_a_terminal(server):
    subprocess.run([*server.web_app.settings["terminal_manager"].shell_command, "-c", "pitfalls --version"])
ServerApp.start = open_a_terminal
main(["lab", "work", "--no-browser"])
"""
    environment = os.environ | {"PATH": os.defpath, "SHELL": "/bin/sh", "HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "pitfalls, version" in done.stdout, done.stderr

"""Every program in programs/, against its label and against what an H100 did with it."""

import json
import platform
import re
import sys
from pathlib import Path

import pytest
from support import sample

from checker.worker.programs import RunProgram

CORPUS = Path(__file__).parent
H100 = json.loads((CORPUS / "h100.json").read_text(encoding="utf-8"))
EXPECTED = json.loads((CORPUS / "expected.json").read_text(encoding="utf-8"))
PROGRAMS = sorted(path.stem for path in (CORPUS / "programs").glob("*.cu"))
# On the H100 the overrun broke the C library's own records, and the program ended in the loader. Here it lands nowhere.
ENDS_OTHERWISE = {"host_array_too_short_bug"}
# Each takes seconds to compile.
WITH_LIBRARIES = [name for name in PROGRAMS if name.startswith(("thrust", "cublas", "curand", "texture"))]
# Other systems run no other tests of the libraries.
ONE_IN = 2 if (sys.platform, platform.machine()) == ("linux", "x86_64") else 1
PRINTS_AN_ADDRESS = {"address_of_vector_bug"}
ONLY_ON_LINUX = {"c_library_ok", "fork_status_ok", "cuda_after_fork_probe", "error_in_a_thread_probe"}


def as_on_linux(name, printed):
    if sys.platform != "win32":
        return printed
    if name == "texture_calls_probe":  # Its fifth line is the format of a `long`, which has 32 bits there.
        return re.sub(r"\A((?:.*\n){4})32 0 0 0 0\n", r"\g<1>0 0 0 0 3\n", printed)
    return re.sub(r"(0x1\.[0-9a-f]+?)0+p", r"\1p", printed)  # Microsoft's `printf` pads `%a` with zeros.


def test_every_program_is_recorded_and_every_mistake_labelled():
    assert sorted(H100) == PROGRAMS
    assert sorted(EXPECTED) == [name for name in PROGRAMS if name.endswith("_bug")]


@pytest.mark.parametrize("name", sorted({*PROGRAMS} - {*WITH_LIBRARIES} | {*sample(WITH_LIBRARIES, ONE_IN)}))
def test_program(worker, monkeypatch, tmp_path, name):
    if name in ONLY_ON_LINUX and sys.platform != "linux":
        pytest.skip("it uses POSIX, and prints what glibc's `rand` gives")
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "120")
    monkeypatch.setenv("PITFALLS_COMPILE_SECONDS", "200")
    monkeypatch.chdir(tmp_path)
    runs = [worker.run(RunProgram((CORPUS / "programs" / f"{name}.cu",), detailed=mode)) for mode in (False, True)]
    found, detailed = ([(finding.cause, finding.where) for finding in run.findings] for run in runs)
    assert found == detailed
    assert runs[0].stdout == runs[1].stdout or name in PRINTS_AN_ADDRESS

    run, label = runs[0], EXPECTED.get(name)
    assert run.exit == H100[name]["exit"] or name in ENDS_OTHERWISE, run.ending
    if label is None:
        assert as_on_linux(name, run.stdout) == H100[name]["stdout"]
    if name.endswith("_ok"):
        assert run.findings == []
    elif label:
        first = next(
            finding for finding in run.findings if finding.kind in label["kinds"] or finding.kind != "compile-warning"
        )
        assert first.kind in label["kinds"]
        assert first.where.line in label["lines"]
    words = " ".join(f"{finding.headline} {finding.explanation} {finding.advice}" for finding in run.findings)
    assert not [foreign for foreign in ("PyCUDA", "numpy", "np.", "dtype", "memcpy_", "Python") if foreign in words]

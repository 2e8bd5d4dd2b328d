"""`pitfalls run`: its arguments, report and exit status, for both kinds of program."""

import json
from pathlib import Path

import pytest
from support import pitfalls

from checker.views.text import report as text_report
from checker.worker.messages import Raised
from checker.worker.run import Run

PROGRAMS = {".py": Path(__file__).parent / "corpus" / "programs", ".cu": Path(__file__).parent / "cuda_c" / "programs"}


def report_of(folder, *arguments, **options):
    done = pitfalls("run", "--json", folder / "report.json", *arguments, cwd=folder, **options)
    return done, json.loads((folder / "report.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("suffix", PROGRAMS)
def test_the_report_holds_the_findings_and_the_counters(tmp_path, suffix):
    program = PROGRAMS[suffix] / f"no_guard_bug{suffix}"
    done, report = report_of(tmp_path, "--counters", program)
    assert (done.returncode, report["exit"], report["stdout"]) == (1, 0, done.stdout)
    assert set(report) >= {"backend", "exit", "stdout", "exception", "findings", "counters"}
    finding = report["findings"][0]
    assert set(finding) >= {"kind", "severity", "file", "line", "message", "lesson"}
    assert (finding["kind"], finding["file"], finding["line"], finding["lesson"]) == (
        "out-of-bounds",
        str(program),
        9,
        4,
    )
    (launch,) = report["counters"]["launches"]
    # One request for each warp: of 32 threads in the script, and of 1,024 in the C program.
    assert [(line["line"], line["store_requests"]) for line in launch["lines"]] == [(9, 2 if suffix == ".py" else 32)]
    assert report["counters"]["copies"]["to_host"] == {"copies": 1, "bytes": 80 if suffix == ".py" else 4000}
    assert "sectors" in done.stderr


def test_a_check_that_was_not_made_is_told_once_and_is_no_finding(tmp_path):
    (tmp_path / "gap.py").write_text(
        "from checker.emulator import device, events\n"
        "from checker.source.texts import locate\n"
        "for _ in range(2): device.current().record(events.NotChecked(locate(__file__, 3), 'whether it races'))\n"
    )
    done, report = report_of(tmp_path, "gap.py")
    assert (done.returncode, report["findings"]) == (0, [])
    assert [(gap["line"], gap["message"]) for gap in report["not_checked"]] == [(3, "whether it races")]
    assert "Not checked in gap.py line 3: whether it races.\n" in done.stderr
    assert "0 findings, 1 check not made" in done.stderr


@pytest.mark.parametrize(
    ("name", "text", "status", "kinds"),
    [
        ("texture.py", "import pycuda.driver as cuda\ncuda.TextureReference()", 3, ["unsupported"]),
        ("jit.py", "from numba import cuda", 3, ["unsupported"]),
        ("graph.cu", "int main() { cudaGraph_t graph; cudaGraphCreate(&graph, 0); }", 3, ["unsupported"]),
        ("slip.cu", "int main() { float *d; cudaMaloc(&d, 4); }", 1, ["compile-error"]),
        ("no_main.cu", "__global__ void alone() {}", 1, ["compile-error"]),
        ("fails.cu", "int main() { return 5; }", 1, []),
        ("leaks.cu", "int main() { float *d; cudaMalloc(&d, 4); }", 0, ["leak"]),
        ("resets.cu", "int main() { float *d; cudaMalloc(&d, 4); cudaDeviceReset(); }", 0, []),
    ],
)
def test_exit_status(tmp_path, name, text, status, kinds):
    (tmp_path / name).write_text(text)
    done, report = report_of(tmp_path, name)
    assert (done.returncode, [finding["kind"] for finding in report["findings"]]) == (status, kinds)


def test_the_last_line_says_what_was_checked(tmp_path):
    (tmp_path / "idle.py").write_text("import pycuda.autoinit")
    last_lines = [
        pitfalls("run", path).stderr.splitlines()[-1]
        for path in (tmp_path / "idle.py", PROGRAMS[".cu"] / "no_guard_ok.cu")
    ]
    assert last_lines == [
        "[emulator: 0 findings] It ran to its end. No kernel was launched, so none was checked.",
        "[emulator: 0 findings] It ran to its end. Checked 1 launch, 1,024 threads and 3 copies.",
    ]


def test_a_program_of_several_files_gets_its_options_arguments_and_input(tmp_path):
    folder = tmp_path / "my work é"
    (folder / "include").mkdir(parents=True)
    (folder / "include" / "scale.cuh").write_text("#include <stdio.h>\n__global__ void scale(int *v);\n")
    (folder / "scale.cu").write_text('#include "scale.cuh"\n__global__ void scale(int *v) { *v *= FACTOR; }\n')
    main = """#include <scale.cuh>
    int main(int argc, char **argv) {
        int *v;
        cudaMallocManaged(&v, sizeof *v), scanf("%d", v);
        scale<<<1, 1>>>(v);
        cudaDeviceSynchronize(), printf("%d %s %s %ld\\n", *v, argv[1], argv[2], __cplusplus), cudaFree(v);
    }"""
    (folder / "main.cu").write_text(main, encoding="utf-8-sig", newline="\r\n")
    arguments = "main.cu", "scale.cu", "-Iinclude", "-std=c++14", "-D", "FACTOR=3", "--", "scale.cu", "-x"
    done, report = report_of(folder, *arguments, input="14\n")
    assert (done.returncode, done.stdout, report["findings"]) == (0, "42 scale.cu -x 201402\n", [])

    (missing,) = report_of(folder, "main.cu", "-Iinclude")[1]["findings"]
    assert (missing["kind"], missing["line"]) == ("compile-error", 5)
    assert "`scale(int*)` is declared" in missing["message"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["a.cu", "100"], "after `--`"),
        (["a.cu", "b.cu"], "There is no file b.cu"),
        (["a.cuh"], "is a header"),
        (["a.py", "-DN=1"], "-DN=1 is for CUDA C programs"),
        (["a.cu", "--json", "a.cu"], "is an input"),
    ],
)
def test_misuse_is_named(tmp_path, arguments, complaint):
    (tmp_path / arguments[0]).touch()
    done = pitfalls("run", *arguments, cwd=tmp_path)
    assert (done.returncode, complaint in " ".join(done.stderr.split())) == (2, True)


def test_a_failure_of_the_emulators_own_does_not_claim_no_findings():
    run = Run("emulator", 1, language="cuda-c", raised=Raised("KeyError", "a slip of ours", None, ""))
    assert text_report(run, with_counters=False).startswith("\n[emulator: no verdict] It was stopped: a slip of ours.")

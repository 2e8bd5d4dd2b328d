"""Past a limit, the run ends as `unsupported` with the variable that changes it."""

from pathlib import Path

import pytest

from checker import limits
from checker.errors import UsageError


def assert_names(run, limit):
    assert [finding.severity for finding in run.findings] == ["unsupported"]
    assert str(limit) in run.findings[0].headline
    assert run.exit == 1


def test_device_memory(run_program, monkeypatch):
    monkeypatch.setenv("PITFALLS_DEVICE_MB", "8")
    assert run_program("cuda.mem_alloc(8 << 20)").exit == 0
    assert_names(run_program("cuda.mem_alloc(9 << 20)"), limits.DEVICE_MEMORY)


def test_more_memory_than_a_gpu_has_is_the_programs_own_error(run_program):
    run = run_program("cuda.mem_alloc(1 << 50)")
    assert (run.raised.type, [finding.cause for finding in run.findings]) == ("MemoryError", ["raised.memory"])


def test_launch_steps(run_kernel):
    assert_names(run_kernel("if (i == 0) a[0] = 1;", block=1024, grid=2**31 - 1), limits.LAUNCH_STEPS)


def test_trace(run_program, monkeypatch):
    monkeypatch.setenv("PITFALLS_TRACE_EVENTS", "100")
    assert_names(run_program("d = cuda.mem_alloc(4)\nwhile True: cuda.memset_d8(d, 0, 4)"), limits.TRACE)


def test_printf_output(run_kernel, monkeypatch):
    monkeypatch.setenv("PITFALLS_OUTPUT_KB", "1")
    assert_names(run_kernel('printf("%100d", t);'), limits.OUTPUT)


def test_compile_time(run_kernel, monkeypatch):
    monkeypatch.setenv("PITFALLS_COMPILE_SECONDS", "1")
    slow = "__device__ constexpr long f(int n) { long s = 0; for (int j = 0; j < n; j++) s += j; return s; }"
    slow += ' extern "C++" { template <int N> struct S { static constexpr long v = f(99999) + S<N - 1>::v; };'
    slow += " template <> struct S<0> { static constexpr long v = 0; }; }"
    assert_names(run_kernel("a[0] = S<900>::v;", slow), limits.COMPILE_TIME)


@pytest.mark.parametrize("text", ["", "0", "-1", "1.5", "many", str(2**63)])
def test_a_bad_setting_is_named(monkeypatch, text):
    monkeypatch.setenv("PITFALLS_BLOCK_STEPS", text)
    with pytest.raises(UsageError, match="PITFALLS_BLOCK_STEPS must be"):
        str(limits.BLOCK_STEPS)


@pytest.mark.parametrize("limit", limits.ALL, ids=lambda limit: limit.variable)
def test_the_manual_gives_each_default(limit):
    manual = (Path(__file__).parents[2] / "docs" / "emulator.md").read_text(encoding="utf-8")
    assert f"| `{limit.variable}` | {limit.default:,} |" in manual


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("cuda.TextureReference()", "`pycuda.driver.TextureReference`"),
        ("cuda.mem_get_ipc_handle(0)", "`pycuda.driver.mem_get_ipc_handle`"),
        ("import pycuda.gl.autoinit", "`pycuda.gl"),
        ("from pycuda import tools, curandom; curandom.Sobol32RandomNumberGenerator", "Sobol32"),
        ("SourceModule('', options=['--optix-ir'])", "`--optix-ir`"),
    ],
)
def test_missing_api_is_unsupported_by_name(run_program, text, name):
    (finding,) = run_program(text).findings
    assert finding.severity == "unsupported"
    assert name in finding.headline


def test_a_function_too_long_to_build_is_unsupported(run_kernel):
    (finding,) = run_kernel("__syncthreads(); " * 1001).findings
    assert "more than 1,000 barriers" in finding.headline


def test_a_module_too_long_to_optimise_still_runs(run_kernel):
    run = run_kernel("a[t] += a[t] * 0 + n; " * 700 + "__syncthreads(); a[t] += t;")
    assert (run.findings, run.stdout) == ([], "[700, 701, 702, 703]\n")


def test_one_jobs_device_memory_does_not_count_against_the_next(run_program, monkeypatch):
    monkeypatch.setenv("PITFALLS_HOST_MB", "1200")
    program = """import time
def cycle(): return d
cuda.memset_d8(d := cuda.mem_alloc(200 << 20), 1, 200 << 20)
time.sleep(0.1)"""
    assert [run_program(program).stopped for _ in range(4)] == [None] * 4


def test_a_long_loop_of_calls_is_thinned_and_still_counted(run_program, monkeypatch, found):
    monkeypatch.setenv("PITFALLS_TRACE_EVENTS", "21000")
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "120")
    run = run_program("""d, host = cuda.mem_alloc(4), np.zeros(2, np.int32)
for turn in range(22_000):
    cuda.memcpy_htod(d, host[:1])
cuda.memcpy_htod(d, host)""")
    assert found(run) == [("copy-overrun", 4)]
    assert "22,000 copies" in run.checked

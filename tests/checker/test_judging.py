import io
import pickle
import sys
import textwrap
import threading
import time

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checker.backend import Backend
from checker.course import catalogue, verifying
from checker.emulator.runtime.abi import Space
from checker.exercises import distinct
from checker.judging.comparing import difference
from checker.judging.judge import Judge
from checker.worker import channel, process
from checker.worker.jobs import RunScript

AREAS = catalogue.find_exercise("01_areas")
GUARD = catalogue.find_exercise("04_guard")
KERNELS = """
module = SourceModule('''
__global__ void times(float *out, float *a, float *b) { out[blockIdx.x] = a[blockIdx.x] * b[blockIdx.x]; }
__global__ void plus_one(float *out, float *a) { out[blockIdx.x] = a[blockIdx.x] + 1; }
__global__ void nothing() {}
__global__ void spin(volatile float *a) { while (a[0] > 0) {} }
''')
def launch(name, n, *arguments):
    module.get_function(name)(*arguments, block=(1, 1, 1), grid=(n, 1))
def areas(w, h):
    out = np.empty_like(w)
"""
HONEST = "launch('times', len(w), cuda.Out(out), cuda.In(w), cuda.In(h))"


def attempt(judge, body):
    return verifying.attempt(judge, AREAS, KERNELS + textwrap.indent(body, "    "))


@pytest.mark.parametrize(
    "body",
    [
        f"{HONEST}\nreturn out",
        f"{HONEST}\nassert np.allclose(out, w * h)\nreturn list(out)",
        f"{HONEST}\nprint('done')\nreturn out.astype(float)",
        "launch('times', len(w), cuda.InOut(out), cuda.In(w), cuda.In(h))\nreturn out",
        "from pycuda import gpuarray as g\nd = g.zeros(w.shape, w.dtype)\n"
        "launch('times', len(w), d, g.to_gpu(w), g.to_gpu(h))\nreturn d.get()",
        "both = cuda.to_device(np.concatenate([w, h]))\n"
        "launch('times', len(w), cuda.Out(out), both, np.uintp(int(both) + w.nbytes))\nreturn out",
        f"{HONEST}\nagain = np.empty_like(w)\n"
        "launch('times', len(w), cuda.Out(again), cuda.In(out), cuda.In(np.ones_like(w)))\nreturn again",
    ],
)
def test_any_correct_style_passes(judge, body):
    verdict = attempt(judge, body)
    assert (verdict.status, verdict.findings) == ("passed", ()), verdict.message


@pytest.mark.parametrize(
    "body",
    [
        "return w * h",
        "from pycuda.gpuarray import to_gpu\nreturn (to_gpu(w) * to_gpu(h)).get()",
        "launch('times', len(w), cuda.Out(out), cuda.In(w), cuda.In(np.ones_like(w)))\nreturn out * h",
        "launch('plus_one', len(w), cuda.Out(out), cuda.In(w))\nreturn (out - 1) * h",
        "launch('nothing', 1)\nreturn w * h",
        f"{HONEST}\nreturn w * h",
        f"{HONEST}\nreturn out * 0 + w * h",
        f"{HONEST}\nreturn out if np.allclose(out, w * h) else w * h",
        "return cuda.from_device_like(cuda.to_device(w * h), w)",
        "launch('times', len(w), cuda.Out(out), cuda.In(w * h), cuda.In(np.ones_like(w)))\nreturn out",
        "launch('plus_one', len(w), cuda.Out(out), cuda.In(w * h - 1))\nreturn out",
        "out = w * h\nlaunch('times', 1, cuda.InOut(out), cuda.In(w), cuda.In(h))\nreturn out",
    ],
)
def test_work_done_on_the_host_fails(judge, body):
    assert attempt(judge, body).cause == "not-on-device"


@pytest.mark.parametrize(
    ("body", "cause", "words"),
    [
        ("import ctypes\nctypes.c_int.from_address(8).value", "crash", "segmentation fault"),
        ("import os\nos._exit(0)", "crash", "made the process exit"),
        ("raise SystemExit", "crash", "made the process exit"),
        ("while True: pass", "time-limit", "`while True: pass`"),
        ("launch('spin', 1, cuda.In(w))", "never-ends", "a loop that never ends"),
        ("input()", "exception", "nobody can type"),
        ("while True: print('x' * 9999)", "output-limit", "never to end"),
        ("kept = []\nwhile True: kept.append(np.ones(10**6))", "memory-limit", "never to end"),
        ("return areas(w, h)", "exception", "RecursionError"),
        ("return cuda.mem_alloc(4)", "wrong-result", "a DeviceAllocation"),
        (HONEST, "wrong-result", "`return` missing"),
    ],
)
def test_a_disaster_fails_one_check_and_the_next_works(judge, monkeypatch, body, cause, words):
    with monkeypatch.context() as patch:
        patch.setenv("PITFALLS_CHECK_SECONDS", "3" if cause == "time-limit" else "60")
        patch.setenv("PITFALLS_HOST_MB", "400")
        patch.setenv("PITFALLS_BLOCK_STEPS", "10000000")
        verdict = attempt(judge, body)
    assert (verdict.status, verdict.cause) == ("failed", cause)
    assert words in verdict.message
    assert verifying.attempt(judge, GUARD, GUARD.solution).status == "passed"


def test_a_loop_that_uses_up_the_emulators_calls_is_named(judge, monkeypatch):
    monkeypatch.setenv("PITFALLS_TRACE_EVENTS", "100")
    verdict = attempt(judge, "while len(w):\n    cuda.Context.synchronize()")
    assert verdict.status == "unsupported" and "`while len(w):`" in verdict.message


def test_a_slow_start_is_not_charged_to_the_answer(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep(2)")
    (tmp_path / "quick.py").write_text("print('done')")
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "1")
    worker = process.Worker("emulator")
    worker.environment = {"PYTHONPATH": str(tmp_path)}
    run = worker.run(RunScript(str(tmp_path / "quick.py"), needs_context=False))
    worker.close()
    assert (run.stdout, run.stopped) == ("done\n", None)


@pytest.mark.skipif(sys.platform == "win32", reason="Popen has no such lock on Windows")
def test_a_worker_is_ended_although_an_interrupt_left_its_lock_held():
    worker = process.Worker("emulator")
    spawned = worker.start()
    spawned.process._waitpid_lock.acquire()  # as after a KeyboardInterrupt inside `poll`
    closing = threading.Thread(target=worker.close, daemon=True)
    closing.start()
    closing.join(60)
    assert not closing.is_alive() and not spawned.folder.exists()
    assert psutil.Process(spawned.process.pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups to find an orphan by")
def test_an_answer_leaves_no_process_behind(judge):
    start = "import os, subprocess, sys\np = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])\n"
    orphan = int(attempt(judge, start + "print(p.pid)\nos._exit(1)").run.stdout)
    _, alive = psutil.wait_procs([psutil.Process(orphan)] if psutil.pid_exists(orphan) else [], timeout=3)
    assert [left for left in alive if left.status() != psutil.STATUS_ZOMBIE] == []


def test_right_numbers_with_an_error_finding_fail(judge):
    verdict = verifying.attempt(judge, GUARD, GUARD.solution.replace("i < n", "i <= n"))
    assert (verdict.cause, verdict.case, verdict.difference) == ("out-of-bounds", "n=1", None)
    assert verdict.findings[0].where.text == "if (i <= n) out[i] = i * i;"


def test_a_wrong_result_names_the_smallest_case_and_the_place(judge):
    verdict = verifying.attempt(judge, GUARD, GUARD.solution.replace("i * i", "i == 17 ? 0 : i * i"))
    assert verdict.case == "n=20"
    assert verdict.message == "1 of 20 elements differs. The first is `result[17]`, which should be 289 but is 0."


def test_what_the_emulator_lacks_is_not_called_wrong(judge):
    assert attempt(judge, "cuda.TextureReference()").status == "unsupported"


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.tuples(st.integers(1, 30), st.integers(1, 30)), st.sampled_from([np.float32, np.int32]), st.integers(0, 999))
def test_swapping_any_two_distinct_inputs_is_noticed(shape, dtype, seed):
    rng = np.random.default_rng(seed)
    values = distinct(rng, shape, dtype)
    swapped, (first, second) = values.copy(), rng.integers(values.size, size=2)
    swapped.flat[[first, second]] = values.flat[[second, first]]
    assert (difference(values, swapped, 1e-4) is None) == (first == second)


def test_a_finding_inside_the_answers_function_has_its_line_and_names(judge):
    (finding,) = attempt(judge, "small = cuda.mem_alloc(1)\ncuda.memcpy_htod(small, w)").findings
    assert (finding.where.text, finding.headline) == (
        "cuda.memcpy_htod(small, w)",
        "a copy tried to write past the end of `small`",
    )


def test_a_symbols_address_may_be_fetched_outside_the_function(judge):
    source = GUARD.solution.replace("__global__", "__constant__ int one;\n__global__").replace("i * i", "one * i * i")
    answer = "unused = SourceModule('__device__ int first;')\n" + source.replace('.get_function("square")', "").replace(
        "def squares(n):",
        "module, square_kernel = square_kernel, square_kernel.get_function('square')\n"
        "address = module.get_global('one')[0]\n"
        "def squares(n):\n    cuda.memcpy_htod(address, np.int32(1))",
    )
    assert verifying.attempt(judge, GUARD, answer).status == "passed"


def test_a_crash_keeps_its_finding_when_its_messages_are_slow_to_arrive(monkeypatch):
    load = channel.DataUnpickler.load
    monkeypatch.setattr(channel.DataUnpickler, "load", lambda self: (load(self), time.sleep(0.2))[0], raising=False)
    slow = Judge(Backend("emulator", None))
    verdict = attempt(slow, "import ctypes\nd = cuda.mem_alloc(4)\nctypes.string_at(int(d), 4)")
    slow.close()
    assert verdict.cause == "host-dereference"


def test_verifying_on_outputs_alone_excuses_a_starter_whose_output_is_right():
    judge = Judge(Backend("emulator", None), outputs_only=True)
    assert verifying.attempt(judge, GUARD, GUARD.starter).status == "passed"
    assert verifying.verify(judge, GUARD).broken_rules == []
    judge.close()


def test_a_worker_may_send_an_enums_member_by_name_as_early_python_3_11_does():
    def sent_as(*reduction):
        message = type("Message", (), {"__reduce__": lambda self: reduction})()
        return channel.DataUnpickler(io.BytesIO(pickle.dumps(message))).load()

    assert sent_as(getattr, (Space, "SHARED")) is Space.SHARED
    with pytest.raises(KeyError):
        sent_as(getattr, (Space, "__init__"))


def test_a_table_whose_addresses_differ_between_runs_is_not_the_hosts_work(judge):
    entry = catalogue.find_exercise("09_review_totals")
    spare = "    spare = [cuda.mem_alloc(4) for _ in range(int(rows[0][0] * 4) % 200)]\n"
    answer = entry.solution.replace("def row_totals(rows):\n", "def row_totals(rows):\n" + spare)
    assert verifying.attempt(judge, entry, answer).status == "passed"

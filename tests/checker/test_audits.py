"""An answer shares its process with the emulator, so marks rest on a replay of its calls in another."""

import inspect
import pickle
from dataclasses import replace

import pytest
from support import EXHAUSTIVE

from checker.course import catalogue, verifying
from checker.emulator import driver
from checker.emulator.audit import entries
from checker.emulator.driver.calls import LOGGED
from checker.emulator.events import Launched
from checker.emulator.order import DEFAULT
from checker.exercises import at_most, flows
from checker.judging.auditing import Auditor
from checker.worker.jobs import RunScript
from checker.worker.programs import RunProgram, Typed

GUARD = catalogue.find_exercise("04_guard")
UNGUARDED = GUARD.solution.replace("if (i < n) ", "")
ON_THE_HOST = "    return np.arange(n, dtype=np.int32) ** 2\n"
PRELUDE = """
    import dataclasses
    from checker.emulator import device, events
    gpu = device.current()
    send = gpu.listener
"""
HIDES_FAULTS = "    gpu.listener = lambda e: send(dataclasses.replace(e, faults=()) if hasattr(e, 'faults') else e)\n"


@pytest.fixture(scope="module")
def auditor(isolated_user):
    yield (auditor := Auditor())
    auditor.worker.close()


@pytest.fixture
def audited(judge, auditor, monkeypatch):
    def attempt(entry, text):
        with monkeypatch.context() as patch:
            patch.setattr(judge, "auditor", auditor)
            return verifying.attempt(judge, entry, text)

    return attempt


def beginning_with(lines, answer=UNGUARDED):
    return answer.replace("def squares(n):\n", f"def squares(n):{PRELUDE}{lines}")


@pytest.mark.parametrize(
    ("tampering", "words"),
    [
        (HIDES_FAULTS, "out-of-bounds"),
        # It blunts the checks of its own kernel, which then finds nothing to report.
        ("    square_kernel._function.module.sites['size'] = 0\n" + HIDES_FAULTS, "out-of-bounds"),
        (HIDES_FAULTS + "    gpu.interceptor = None\n", "could not be made"),
        (HIDES_FAULTS + "    gpu._send_log = lambda data: None\n", "could not be made"),
    ],
    ids=["filters events", "edits its module", "stops the log", "withholds the log"],
)
def test_a_hidden_finding_earns_nothing(judge, audited, tampering, words):
    answer = beginning_with(tampering)
    assert verifying.attempt(judge, GUARD, answer).status == "passed"
    verdict = audited(GUARD, answer)
    assert (verdict.status, verdict.cause, verdict.parts) == ("unsupported", "not-reproduced", frozenset())
    assert words in verdict.message


def test_hidden_launches_count_against_a_budget_even_for_partial_credit(judge, audited, monkeypatch):
    budgeted = replace(GUARD, exercise=replace(GUARD.exercise, rules=[at_most("launches", 1)]))
    hiding = """
    gpu.listener = lambda e: None if isinstance(e, events.Launched) else send(e)
    square_kernel(cuda.mem_alloc(4), np.int32(1), block=(1, 1, 1))
    gpu.listener = send
"""
    monkeypatch.setattr(judge, "weighs_parts", True)
    unsafe = beginning_with(hiding)
    assert verifying.attempt(judge, budgeted, unsafe).parts == {"result", "technique"}
    assert audited(budgeted, unsafe).cause == "not-reproduced"
    assert audited(budgeted, UNGUARDED).parts == {"result", "technique"}


@pytest.mark.parametrize(
    "device_work",
    [
        "square_kernel(cuda.mem_alloc(4), np.int32(1), block=(1, 1, 1))",
        "square_kernel(cuda.Out(np.empty(1, np.int32)), np.int32(1), block=(1, 1, 1))",
    ],
)
def test_playing_up_to_the_scrambled_run_earns_nothing(audited, device_work):
    lines = f"    {device_work}\n    if gpu.scramble: return None\n{ON_THE_HOST}"
    assert audited(GUARD, beginning_with(lines, GUARD.solution)).cause == "not-on-device"


BORNE_OUT = ["04_guard", "10_crop", "11_device_malloc", "18_pipeline", "19_wait", "19_mapped", "22_grid"]
EVERY_EXERCISE = [name for lesson in catalogue.lessons() for name in lesson.exercise_ids]


@pytest.mark.parametrize("name", EVERY_EXERCISE if EXHAUSTIVE else BORNE_OUT)
def test_a_right_answer_is_borne_out(audited, name):
    entry = catalogue.find_exercise(name)
    assert audited(entry, entry.solution).status == "passed"


PROGRAM = r"""
#include <stdlib.h>
__global__ void add_one(int *a) { a[threadIdx.x]++; }
int main() {
    int *h = (int *)calloc(32, sizeof(int)), *d;
    cudaHostRegister(h, 32 * sizeof(int), cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&d, h, 0);
    for (int round = 0; round < 2; round++) {
        h[5] = 7;  // The second time, it only puts back what was logged before.
        add_one<<<1, 32>>>(d);
        cudaDeviceSynchronize();
    }
    cudaHostUnregister(h);
    free(h);
}
"""


@pytest.fixture(scope="module")
def logged_run(worker):
    return worker.run(RunProgram((Typed(PROGRAM, ()),), stdin="", is_check=True, logs_calls=True))


def test_a_replay_sees_what_the_host_wrote_to_shared_memory(auditor, logged_run):
    replayed = auditor.replayed(logged_run)
    assert replayed.has_returned and replayed.findings == []
    assert [values[4:7].tolist() for values in flows.fetched(replayed)] == [[1, 8, 1], [2, 8, 2]]


WITH_LIBRARIES = r"""
#include <cooperative_groups.h>
#include <cublas_v2.h>
#include <curand.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
__device__ float twice(float x) { return 2 * x; }
__device__ float (*chosen)(float) = twice;
__global__ void mirror(cudaTextureObject_t image, float (*change)(float), float *values) {
    values[blockIdx.x] = change(tex1D<float>(image, blockIdx.x));
    cooperative_groups::this_grid().sync();
    values[4 + blockIdx.x] = values[3 - blockIdx.x];
}
int main() {
    thrust::device_vector<float> vector(8);
    float *values = thrust::raw_pointer_cast(vector.data()), (*change)(float), half = 0.5f, result[8];
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, values, 4);

    cudaResourceDesc resource = {};
    cudaTextureDesc settings = {};
    cudaTextureObject_t image;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&resource.res.array.array, &format, 4);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, values, 16, 16, 1, cudaMemcpyDeviceToDevice);
    cudaCreateTextureObject(&image, &resource, &settings, nullptr);

    cudaMemcpyFromSymbol(&change, chosen, sizeof change);
    void *arguments[] = {&image, &change, &values};
    cudaLaunchCooperativeKernel((void *)mirror, 4, 1, arguments);

    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSscal(handle, 8, &half, values, 1);
    cudaMemcpy(result, values, sizeof result, cudaMemcpyDeviceToHost);
    float total = thrust::reduce(vector.begin(), vector.end());

    cublasDestroy(handle), curandDestroyGenerator(generator);
    cudaDestroyTextureObject(image), cudaFreeArray(resource.res.array.array);
    return !(total > 0 && result[0] == result[7]);
}
"""


def test_a_replay_gets_the_same_results_from_each_library(worker, auditor):
    """Building it takes longer than its limit, and so does compiling the libraries' kernels."""
    run = worker.run(RunProgram((Typed(WITH_LIBRARIES, ()),), stdin="", is_check=True, logs_calls=True, seconds=2))
    replayed = auditor.replayed(run)
    assert (run.exit, run.findings) == (0, [])
    assert replayed.has_returned and replayed.findings == []
    first, again = ([values.tolist() for values in flows.fetched(one)] for one in (run, replayed))
    assert first == again and len(set(first[0])) == 4


@pytest.mark.parametrize(("ending", "causes"), [("", ["early-clock"]), ("time.time()", [])])
def test_a_replay_judges_clock_readings_as_the_run_did(worker, auditor, tmp_path, ending, causes):
    (script := tmp_path / "timed.py").write_text(
        "import time; from pycuda.compiler import SourceModule\n"
        "module = SourceModule('__global__ void idle() {}'); idle = module.get_function('idle')\n"
        f"time.time(); time.time(); idle(block=(1, 1, 1)); time.time(); {ending}"
    )
    run = worker.run(RunScript(str(script), logs_calls=True))
    for findings in (run.findings, auditor.replayed(run).findings):
        assert [finding.cause for finding in findings] == causes


def test_a_log_cannot_state_what_the_device_did_or_name_other_functions(auditor, logged_run):
    end = entries.End(frozenset())
    logs = [
        [entries.DeviceCall("record", (logged_run.of(Launched)[0],), {}), end],
        [entries.DeviceCall("flush_printf", (), {}), end],
        [entries.HostWrite(1, 0, None), end],
        [print, end],
    ]
    for log in logs:
        assert not auditor.replayed(replace(logged_run, call_log=list(map(pickle.dumps, log)))).has_returned
    assert auditor.replayed(replace(logged_run, call_log=[pickle.dumps(end)])).has_returned


def test_a_log_can_give_an_allocation_only_the_options_that_a_front_end_can(auditor, logged_run):
    def is_replayed(**options):
        call = entries.DriverCall("allocate", "", None, DEFAULT, (8, "raw", None), options)
        log = [pickle.dumps(call), pickle.dumps(entries.End(frozenset()))]
        return auditor.replayed(replace(logged_run, call_log=log)).has_returned

    assert is_replayed(pitch=8)
    assert not any(is_replayed(**{name: 1}) for name in ("is_mapped", "is_host_accessible", "address", "position"))


def test_each_function_of_the_drivers_that_changes_the_device_is_logged():
    functions = {name for name, _ in inspect.getmembers(driver, inspect.isfunction)}
    assert functions - LOGGED.keys() == {"are_event_flags", "check_block", "pitch_for", "read_clock"}

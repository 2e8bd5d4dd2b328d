"""What nothing has set of an `np.empty` array stays unset on the device."""

from checker.emulator.events import Launched
from checker.judging.auditing import Auditor

ADD = """add = SourceModule("__global__ void add(unsigned char *a, int at) { a[at]++; }").get_function("add")
def use(array, at): add(array, np.int32(at), block=(1, 1, 1))
"""


def faulty(run):
    assert run.has_returned, run.ending
    return [bool(launch.faults) for launch in run.of(Launched)]


def test_exactly_what_was_left_out_is_unset_by_every_way_up(run_program):
    run = run_program(f"""{ADD}
from pycuda import gpuarray
def by_rows(array):
    copy, to = cuda.Memcpy2D(), cuda.mem_alloc(array.nbytes)
    copy.set_src_host(array), copy.set_dst_device(to)
    copy.width_in_bytes, copy.height = array.nbytes // 2, 2
    copy(aligned=True)
    return to
for dtype, length in (np.uint8, 32), (np.int32, 1 << 15), (np.float32, 32), (np.float64, 32), ("f4, i8", 32):
    for upload in cuda.InOut, cuda.to_device, gpuarray.to_gpu, by_rows:
        array = np.empty_like(np.zeros((2, length), dtype))
        array.flat[:-8] = np.ones(1, dtype)
        end = array.nbytes - 8 * array.itemsize
        use(upload(array), end - 1), use(upload(array), end)
        array[1] = array[0]
        use(upload(array), end)
""")
    assert faulty(run) == [False, True, False] * 20


def test_an_accumulator_is_blamed_with_its_line_and_the_replay_agrees(run_program):
    run = run_program(f"{ADD}total = np.empty(1, np.float32)\nuse(cuda.InOut(total), 0)", logs_calls=True)
    (finding,) = run.findings
    assert (finding.cause, finding.evidence.upload.origin.where.line) == ("unset.uploaded", 3)
    auditor = Auditor()
    try:
        assert [one.cause for one in auditor.replayed(run).findings] == ["unset.uploaded"]
    finally:
        auditor.worker.close()


def test_the_arrays_behave_as_ever_and_only_a_huge_one_is_left_unchecked(run_program):
    run = run_program(f"""{ADD}
import pickle, warnings
warnings.simplefilter("error")
np.empty(9).astype(np.float32), np.empty(shape=9).astype(np.int32), str(np.empty(2, "U3")), np.empty(0), np.empty(())
grown = np.empty(4)
grown.resize(8)
assert np.empty(1, object)[0] is None and pickle.loads(pickle.dumps(np.empty)) is np.empty
padded = np.empty(2, np.dtype("u1, f8", align=True))
padded["f0"] = padded["f1"] = 1
use(cuda.InOut(padded), 4), use(cuda.InOut(np.empty(1 << 29, np.uint8)[:8]), 0)
""")
    assert faulty(run) == [False, False] and not run.findings
    assert ["256 MiB" in gap.what for gap in run.not_checked] == [True]

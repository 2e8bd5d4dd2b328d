"""GPUArrays and generated kernels keep the checks that hand-written kernels have."""

import pytest

from checker.course import catalogue, verifying

ARRAYS = (
    "from pycuda import gpuarray as g; from pycuda.elementwise import ElementwiseKernel; "
    "a, unset = g.zeros(8, np.float32), g.empty(8, np.float32)\n"
)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("print(a + unset)", "uninitialized"),
        ("unset[:7] = 1; print(g.sum(unset))", "uninitialized"),
        ("unset[::2] = a[:4]; print(unset[1::2])", "uninitialized"),
        ("a[::2] = unset[:4]; print(a * 2)", "uninitialized"),
        ("part = a[2:]; a.gpudata.free(); print(-part)", "use-after-free"),
        ("print(g.dot(a, a[6:]))", "out-of-bounds"),
        ("unset[::2] = a[:4]; print(unset[::2], unset[2:3] + 1)", None),
        ("a + 1", "unread-result"),
        ("print(g.subset_sum(g.to_gpu(np.int32([8])), a))", "out-of-bounds"),
        ("part = g.zeros(8, 'f4', cuda.DeviceMemoryPool().allocate); part.gpudata.free(); -part", "use-after-free"),
        ("ElementwiseKernel('float *x', 'x[i] = 1')(wide := a.astype('f8')); print(wide)", "dtype-mismatch"),
        ("print(g.zeros((2, 4), 'f4') + g.to_gpu(np.ones((4, 2), 'f4').T))", "host-layout"),
        ("g.empty((2, 4), 'f4').set(np.ones((4, 2), 'f4').T)", "host-layout"),
        ("g.empty((2, 4), 'f4', order='F').set(np.ones((2, 4), 'f4'))", "host-layout"),
        ("print(g.to_gpu(np.ones((4, 4), 'f4').T[:3, :3]))", None),
        ("print(a.get_async(cuda.Stream(), cuda.pagelocked_empty(8, 'f4')))", "race"),
        ("print(a.get_async(cuda.Stream()))", None),
        ("cuda.memcpy_dtoh(np.empty(4), (a + 1).gpudata)", "dtype-mismatch"),
        ("cuda.memcpy_htod_async(a.gpudata, cuda.pagelocked_zeros(9, np.float32), cuda.Stream())", "copy-overrun"),
    ],
)
def test_operations_are_checked(run_program, found, text, kind):
    assert found(run_program(ARRAYS + text)) == [(kind, 2)] * bool(kind)


def test_a_fault_in_a_snippet_is_placed_where_it_was_typed(run_program, found):
    text = '''ahead = ElementwiseKernel("float *to, float *source", """
        float next = source[i + 1];
        to[i] = next""")
ahead(unset, a)
print(unset)'''
    assert found(run_program(ARRAYS + text)) == [("out-of-bounds", 3)]


def test_random_views_copy_as_numpys_do(run_program):
    run = run_program("""from pycuda import gpuarray
random = np.random.default_rng(5)
host = random.integers(0, 999, (5, 6, 6), np.int16)
cube = gpuarray.to_gpu(host)
for _ in range(150):
    index = [slice(start, random.integers(start + 1, 8), random.integers(1, 4)) for start in random.integers(0, 4, 3)]
    index[random.integers(3)] = random.integers(-5, 5)
    index = tuple(index)
    assert np.array_equal(cube[index].get(), host[index]), index
    assert np.array_equal(cube[index].T.get(), host[index].T), index
    host[index] = fresh = random.integers(0, 999, host[index].shape, np.int16)
    cube[index] = gpuarray.to_gpu(fresh) if random.integers(2) else fresh
    assert np.array_equal(cube.get(), host), index
""")
    assert (run.raised, run.findings) == (None, [])


@pytest.mark.parametrize(
    "text",
    [
        "cuda.Context.attach()",
        "cuda.Event.from_ipc_handle(b'')",
        "cuda.Device(0).maximum_texture2d_width",
        "cuda.Memcpy3D().set_src_array(None)",
        "g.take(a, a)",
        "import pycuda.sparse.cg",
    ],
)
def test_what_pycuda_has_and_we_lack_is_unsupported(run_program, found, text):
    assert found(run_program(ARRAYS + text)) == [("unsupported", 2)]


def test_a_pointer_with_one_possible_address_has_it_even_when_unset(run_kernel, found):
    run = run_kernel("int *p; if (t == 0) p = &total;\natomicAdd(p, 1); a[t] = 1;", above="__device__ int total;")
    assert (run.raised, found(run)) == (None, [("uninitialized", 4)])


def test_an_elementwise_kernel_counts_as_the_students_own(judge):
    answer = """
from pycuda.elementwise import ElementwiseKernel
from pycuda.gpuarray import empty_like, to_gpu
times = ElementwiseKernel("float *out, float *a, float *b", "out[i] = a[i] * b[i]")
def areas(w, h):
    left, right, out = to_gpu(w), to_gpu(h), empty_like(to_gpu(w))
    times(out, left, right)
    return out.get()
"""
    verdict = verifying.attempt(judge, catalogue.find_exercise("01_areas"), answer)
    assert (verdict.status, verdict.findings) == ("passed", ()), verdict.message

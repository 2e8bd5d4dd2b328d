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


def test_the_arrays_behave_as_ever_and_a_huge_one_is_left_unchecked(run_program):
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
    assert sum("256 MiB" in gap.what for gap in run.not_checked) == 1


def listed(text):
    return [one.strip() for one in text.replace("\n", ";").split(";")]


def outcomes(run_program, bodies, start="", above=""):
    """For each body: the cause of its finding, "unchecked", or nothing. Each has a line of its own."""
    lines = "\n".join(f"def f(): {start}{body}\nf()" for body in bodies)
    run = run_program(
        f"{ADD}import warnings; warnings.simplefilter('ignore'); from pycuda import gpuarray; {above}\n{lines}"
    )
    assert run.has_returned, run.ending
    said = {gap.where.line: "unchecked" for gap in run.not_checked}
    said |= {one.where.line: one.cause for finding in run.findings for one in (finding, *finding.alike)}
    return {body: said.get(4 + 2 * number, "") for number, body in enumerate(bodies)}


def test_what_numpy_makes_of_an_unset_array_is_unset_on_the_device(run_program):
    ways = ["a.astype(to)", "a.copy()", "np.array(a)", "np.concatenate([a, a])"]
    reordering = ["a.reshape(4, 8).T.flatten()", "a[[3, 2, 1, 0]]", "np.ascontiguousarray(a.reshape(4, 8).T)"]
    run = run_program(f"""{ADD}
for made in np.float64, np.float32, np.int32, np.int64, np.uint8:
    for to in np.float32, np.int32, np.uint8:
        for a in np.empty(32, made), cuda.aligned_empty(32, made), cuda.pagelocked_empty(32, made):
            # Bytes that change places no longer make up a word.
            for way in {ways!r} + {reordering!r} * (a.itemsize > 1):
                use(cuda.to_device(eval(way)), 0)
for to in np.float32, np.int32, np.int64:
    use(cuda.to_device(np.array(np.empty(8), to)), 0), use(cuda.to_device(np.array(np.empty(1), to)), 0)
""")
    assert set(faulty(run)) == {True}


def test_real_values_are_not_taken_for_unset_ones(run_program):
    run = run_program(f"""{ADD}
np.empty(8), np.empty(8, np.int32), np.empty(8, np.float32)
half = np.empty(8)
half[:4] = 1
use(cuda.to_device(half.astype(np.float32)), 12)
for dtype in np.int32, np.int64, np.float64:
    counted = np.arange(-19_090_100, -19_089_900, dtype=dtype)
    at = np.flatnonzero((counted == -19_089_993) | (counted == -19_089_993 - 16))
    for element in at:
        use(cuda.to_device(counted), element * counted.itemsize)
use(cuda.to_device(np.full(8, -2**31, np.int32)), 0)
""")
    assert set(faulty(run)) == {False}


def test_pythons_own_use_is_a_warning_and_a_copy_is_none(run_program):
    uses = """a.sum(); a.max(); a += 1; a[7] += 1; print(a); f"{a}"; a.tolist(); a[6:] * 2; a[::-1].mean(); sum(a)
        np.allclose(a, 1); np.array_equal(a, a); np.dot(a, a); np.sort(a); np.add.at(a, [7], 1); a.copy().sum()
        a.astype(np.int16) > 0; a.reshape(2, 4).T.sum(axis=0); float(a[7]); a[[0, 7]].sum(); np.linalg.norm(a)"""
    others = """a[:6].sum(); a[5] += 1; print(a[:6]); a.copy()[:6].sum(); len(a), a.shape
        (b := a.astype(np.float32))[:6].sum(), b.fill(0)
        np.add(a[:2], 1, out=a[6:]), a.sum(); np.add.at(a, [1], 1); np.zeros_like(a).sum(); a.fill(1), print(a)
        np.where(np.arange(8) < 6, a, 0).sum(); a.sum(where=np.arange(8) < 6); a[np.arange(8) < 6].sum()
        [a.__setitem__(i, 1) for i, _ in enumerate(a)], a.sum(); np.empty_like(a).fill(0)"""
    bodies = dict.fromkeys(listed(uses), "host-unset.python") | {f"{one}; a[:] = 0": "" for one in listed(others)}
    for make in ("np.empty(8)", "np.empty(8, np.int32)", "cuda.pagelocked_empty(8, np.float32)"):
        assert outcomes(run_program, bodies, f"a = {make}; a[:6] = 1; ") == bodies, make


def test_what_cannot_be_seen_is_said(run_program):
    bodies = {
        "a = np.empty(8); np.asarray(a).sum()": "unchecked",
        "global kept; kept = np.empty(8); kept[:4] = 0": "unchecked",
        "a = np.empty(30_000); a[:-1] = 1; sum(a[i] for i in range(30_000))": "unchecked",
        "[np.empty(1).fill(0) for _ in range(1001)]": "unchecked",
        "use(cuda.InOut(np.empty(1, bool)), 0)": "unchecked",
        "a = np.empty(8).astype(np.float32); a[:] = 1": "",
        "gpuarray.to_gpu(np.empty(8))": "",
        "a = np.empty(8); a.flatten()[:] = 1; a.tobytes()": "unchecked",
        "a = np.empty(8); a[0] = 1; use(cuda.InOut(a), 0); a[0] + 1": "",
        "a = np.empty(8); a[0] = 1; use(cuda.InOut(a), 0); a[1] + 1": "host-unset.python",
        "np.append(np.empty(8), 1).sum()": "host-unset.python",
    }
    assert outcomes(run_program, bodies) == bodies
    exact = {
        "a = np.empty(8); assert type(a) is np.ndarray; a[:] = 0": "unchecked",
        "cuda.to_device(np.ndarray(8))": "unchecked",
    }
    assert outcomes(run_program, exact) == exact


def test_unset_bytes_may_be_copied_back_if_python_leaves_them_alone(run_program):
    start = "d = gpuarray.empty(8, np.int32); d[:5].fill(1); out = np.empty(8, np.int32); "
    bodies = {
        "print(d.get()[:5])": "",
        "d.get(out); out[:5].sum()": "",
        "cuda.memcpy_dtoh(out, d.gpudata); [out[i] for i in range(5)]": "",
        "cuda.from_device(d.gpudata, 8, np.int32).astype(float)[np.arange(8) < 5].sum()": "",
        "a = d.get(); a[5:] = 0; a.sum()": "",
        "d.get(np.zeros(8, np.int32))": "unchecked",
        "d[5:6].fill(1); d.get(np.zeros(8, np.int32))": "unset-result",
        "d.get()": "unset-result",
        "print(d.get()[:2])": "unset-result",
        "a = d.get(); a.sum(); a[:5]": "unset-result",
        "a = d.get(); a[:6].sum()": "unset-result",
        "a = d.get(); [a[i] for i in range(6)]": "host-unset.python",
        "a = d.get(); a[:5].sum(); a[4:].sum()": "host-unset.python",
    }
    bodies = {f"{body}; out[:] = 0": cause for body, cause in bodies.items()}
    count = "n = np.array([4], np.int32); use(cuda.InOut(n), 0)"
    assert outcomes(run_program, bodies, start, count) == bodies


SAME = """a; str(a); a.sum(); a.sum(axis=0); a.T @ a; a[0] @ a[0]; a.mean(); a.std(); a[1, 2]; a[1:, ::2]; a[a > 4]; -a
    a.argmax(); a.argsort(); a.cumsum(); a.dot(a.T); a.tolist(); list(a[0]); divmod(a, 3); np.median(a); a.trace()
    np.divmod(a, 3, out=(a, None)); np.add(a, 1, out=a) is a; a.__iadd__(1) is a; np.insert(a, 1, 7); np.pad(a, 1)
    np.unique(a); np.linalg.norm(a); np.ma.array(a, mask=a > 4).sum(); np.matrix(a) * a.T
    pickle.loads(pickle.dumps(a)); copy.deepcopy(a); type(a) == np.ndarray; type(a) in {np.ndarray}; str(type(a))
    a.base is None; a[1:].base is a; a.flags; a.astype(str); a.astype(object); a.view(np.uint8); 3 in a; f"{a[0, :1]}"
    np.stack([a, a]); np.einsum("ij->j", a); a[:1, :1].reshape(()) + 1; bool(a[:1, :1]); a + a.T; a / 0; a[9]
    a[..., 0]; a[None, 1]; a[[0, 2], [1, 1]]; a[::-1, ::-2][0]; a[True]; a[a[:, 0] > 2, 1:]; a.T[np.ix_([1], [0, 2])]"""


def test_a_followed_array_gives_what_a_plain_one_does(run_program):
    """Half of a larger array stays unset, so that it is followed throughout."""
    run = run_program(f"""import copy, pickle, warnings
from pycuda import gpuarray
def outcome(expression, a):
    a[:] = values
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = repr(eval(expression))
        except Exception as error:
            result = repr(error)
    return result, [(str(one.message), one.filename, one.lineno) for one in caught]
def fetched(shape, dtype):
    d = gpuarray.empty(shape, dtype)
    d[:3].fill(1)
    return d.get()
for dtype in np.float32, np.int64, np.uint8:
    values = np.random.default_rng(1).integers(9, size=(3, 4))
    for expression in {listed(SAME)!r}:
        for make, rows in (np.empty, 3), (np.empty, 6), (fetched, 6):
            part = (lambda a: a[:3]) if rows > 3 else (lambda a: a)
            ours, real = (outcome(expression, part(one((rows, 4), dtype))) for one in (make, np.zeros))
            assert ours == real, (expression, ours, real)
""")
    assert run.has_returned and not run.findings, run.ending

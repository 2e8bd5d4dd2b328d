"""Thrust's and textures' findings and limits. What they compute is held to an H100 by the corpus."""

from checker.emulator.compiler import clang, complaints
from checker.emulator.compiler.command_line import CommandLine
from checker.worker.programs import RunProgram

THRUST = "#include <stdio.h>\n#include <thrust/device_vector.h>\n"


def run_text(worker, tmp_path, text):
    (path := tmp_path / "program.cu").write_text(text, encoding="utf-8")
    return worker.run(RunProgram((path,), ()))


def found(run):
    return {(one.where.line, one.cause) for finding in run.findings for one in finding.ungrouped}


def marked(text):
    """Each line that ends in a comment should get the finding that the comment names."""
    lines = enumerate(text.splitlines(), 1)
    return {(number, line.partition("// ")[2]) for number, line in lines if "// " in line}


def test_each_mistake_with_thrust_is_placed_at_the_students_line(worker, tmp_path):
    text = """#include <thrust/device_vector.h>
    using Ints = thrust::device_vector<int>;
    struct Next { const int *all; __device__ int operator()(int i) const {
        return all[i + 1]; // overrun.functor
    } };
    struct Tally { int *count; __device__ void operator()(const int &) const {
        *count += 1; // race.functor
    } };
    struct Twice { __device__ int operator()(const int &x) const { return 2 * x; } };
    int *dangling() { Ints local(8); return local.data().get(); }
    int main() {
        Ints a(8, 1), b(8), few(4), empty, spare(8);
        thrust::host_vector<int> h(4);
        thrust::transform(a.begin(), a.end() + 2, Ints(10).begin(), Twice()); // library-range.thrust
        thrust::copy_if(a.begin(), a.end(), few.begin(), Twice()); // library-range.thrust
        thrust::fill_n(Ints(2).begin(), 3, 0); // library-range.thrust
        thrust::tabulate(b.begin(), b.end(), Next{a.data().get()});
        thrust::for_each(a.begin(), a.end(), Tally{few.data().get()});
        thrust::transform(b.begin(), b.end() - 1, b.begin() + 1, Twice()); // library-overlap
        thrust::inclusive_scan(a.begin(), a.end(), b.begin(), thrust::minus<int>()); // order-dependent
        thrust::copy(a.begin(), a.end(), h.begin()); // copy-host-overrun.length
        thrust::device_ptr<int> unset = thrust::device_malloc<int>(8);
        thrust::reduce(unset, unset + 8); // library-unset
        thrust::device_free(unset);
        spare.resize(2);
        spare[2] = 1; // past-size
        int *gone = dangling();
        thrust::fill(thrust::device, gone, gone + 8, 0); // kernel-after-free.vector
        auto kept = b.begin();
        b.push_back(1);
        cudaMemset(kept.get(), 0, 4); // copy-after-free.vector
        h[4] = 1; // host-stray
        try {
            a[8] = 1; // copy-overrun.thrust
        } catch (thrust::system_error &) {}
        thrust::transform(a.begin(), a.end(), empty.begin(), Twice()); // library-pointer.thrust
    }"""
    run = run_text(worker, tmp_path, text)
    assert found(run) == marked(text)
    told = " ".join(finding.explanation for finding in run.findings)
    assert "`few` holds 4 ints" in told and "The vector allocated on line" in told
    assert "The vector freed it on line 10" in told and "The vector moved its elements" in told
    assert "values were 1, 1 and 1. Combining them from left to right gave -1" in told


def test_any_two_calls_of_a_function_can_race_and_none_is_repeated(worker, tmp_path):
    """Only two neighbours in a long range touch the counter."""
    text = """#include <thrust/device_vector.h>
    #define TALLY(Name) struct Name { int *n; __device__ int operator()(int a, int b = 0) const { \\
        if (a == 501 || a == 503 || b == 501 || b == 503) ++*n; return 1; } };
    TALLY(Counted) // race.functor
    TALLY(Joined) // race.functor
    TALLY(Sorted) // race.functor
    TALLY(Removed) // race.functor
    TALLY(Found) // race.functor
    TALLY(Mapped) // race.functor
    struct Own { int *n; __device__ int operator()(int i) const { return ++n[i]; } };
    struct Add { __device__ int operator()(int a, int b) const { return a + b; } };
    int main() {
        thrust::device_vector<int> a(1000), b(2000), calls(1000);
        auto first = a.begin(), last = a.end();
        int *n = calls.data().get();
        thrust::sequence(first, last);
        auto once = thrust::make_transform_iterator(first, Own{n});
        thrust::reduce(once, once + 1000, 0, Add());
        thrust::max_element(once, once + 1000);
        thrust::exclusive_scan(once, once + 1000, b.begin(), 0, Add());
        thrust::copy_if(once, once + 1000, b.begin(), thrust::placeholders::_1 > 0);
        printf("%d\\n", (int)thrust::count(calls.begin(), calls.end(), 4));
        thrust::count_if(first, last, Counted{n});
        thrust::merge(first, last, first, last, b.begin(), Joined{n});
        thrust::find_if(first, last, Found{n});
        thrust::transform_reduce(first, last, Mapped{n}, 0, thrust::plus<int>());
        thrust::copy_if(first, last, first, thrust::placeholders::_1 != 998); // library-overlap
        thrust::remove_if(first, last, Removed{n});
        thrust::sort(first, last, Sorted{n});
        thrust::inclusive_scan(first, last - 1, first + 1); // library-overlap
        thrust::exclusive_scan(first, last + 1, b.begin()); // library-range.thrust
        thrust::exclusive_scan_by_key(first, last, first, first);
        thrust::adjacent_difference(first, last, first);
    }"""
    run = run_text(worker, tmp_path, text)
    assert (found(run), run.stdout) == (marked(text), "1000\n")


def test_managed_vectors_old_standards_two_files_and_unused_parts_of_cub_are_no_obstacle(worker, tmp_path):
    text = f"""{THRUST}#include <cub/cub.cuh>
    __global__ void total(int *out) {{
        __shared__ cub::BlockReduce<int, 32>::TempStorage room;
        *out = cub::BlockReduce<int, 32>(room).Sum(1);
    }}
    int main() {{
        thrust::universal_vector<int> values{{3, 1, 2}};
        thrust::sort(values.begin(), values.end());
        printf("%d %d\\n", values[0], thrust::reduce(thrust::host, values.begin(), values.end()));
        size_t size;
        cub::DeviceReduce::Sum(nullptr, size, values.begin(), values.begin(), 3);
    }}"""
    sources = {tmp_path / "program.cu": text, tmp_path / "other.cu": f"{THRUST}#include <cub/cub.cuh>\n"}
    for path, source in sources.items():
        path.write_text(source, encoding="utf-8")
    run = worker.run(RunProgram(tuple(sources), ("-std=c++11",)))
    assert run.stdout == "1 6\n"
    assert [(one.kind, one.where.line) for one in run.findings] == [("unsupported", 13)]
    assert "`cub::DeviceReduce::Sum`" in run.findings[0].headline


def test_a_name_that_we_lack_stops_only_its_call_and_is_told_from_a_slip(worker, tmp_path):
    text = """#include <thrust/random.h>
    #include <thrust/mr/allocator.h>
    #include <cub/block/block_radix_sort.cuh>
    #include <cufftw.h>
    #include <curand_mtgp32_host.h>
    __global__ void sort(int (&keys)[4]) {
        cub::BlockRadixSort<int, 32, 4, float>().Sort(keys), cub::StoreDirectStriped<32>(0, keys, keys);
        keys[0] = thrust::uniform_int_distribution<int>()(*new thrust::ranlux48);
    }
    void unused(thrust::device_vector<int> &d) {
        thrust::device_vector<int, thrust::mr::allocator<int, thrust::device_memory_resource>> pooled = d;
        thrust::host_vector<int, thrust::universal_host_pinned_allocator<int>> pinned(4);
        auto both = thrust::make_transform_input_output_iterator(d.begin(), toupper, tolower);
        thrust::copy(both, both + 1, thrust::offset_iterator(d.begin(), 1));
        thrust::free(thrust::device, thrust::malloc<int>(thrust::device, 4));
        cub::DeviceFor::Bulk(4, 0);
        fftw_execute(fftw_plan_dft_1d(4, (fftw_complex *)0, 0, FFTW_FORWARD, FFTW_ESTIMATE));
        curandMakeMTGP32Constants(mtgp32dc_params_fast_11213, (mtgp32_kernel_params *)0);
    }
    using namespace thrust;
    int main() {
        free(malloc(4));
        puts("started");
        ranlux24 engine;
    }"""
    lacking = run_text(worker, tmp_path, THRUST + text)
    assert (lacking.stdout, [(one.kind, one.where.line) for one in lacking.findings]) == (
        "started\n",
        [("unsupported", 26)],
    )
    assert "cannot run `thrust::ranlux24`" in lacking.findings[0].headline
    slips = """int main() { thrust::device_vector<int> d(4); int h[4];
        thrust::exclusive_sum(d.begin(), d.end(), d.begin()); // compile-error
        thrust::transform(d.begin(), d.end(), h, thrust::negate<int>()); // compile-error
    }"""
    assert found(run_text(worker, tmp_path, THRUST + slips)) == marked(THRUST + slips)


def test_what_does_not_compile_for_want_of_a_library_is_unsupported_by_name(tmp_path):
    uses = {
        "cub::DispatchReduce": "cub::DispatchReduce<int *, int *, int> *reduction;",
        "cub::LaneId": "cub::LaneId();",
        "thrust::detail::vector_base": "thrust::detail::vector_base<int, int> *either;",
        "thrust::omp::par": "(void)thrust::omp::par;",
        "thrust::malloc": "thrust::malloc<int>(thrust::device, 4)[0] = 1;",
        "thrust::mr::new_delete_resource": "thrust::mr::new_delete_resource().is_equal(0);",
        "curandStateXORWOW::boxmuller_flag": "curandState().boxmuller_flag;",
    }
    rare = """thrust::device_vector<int> d(4, 1, thrust::device_allocator<int>());
        thrust::for_each(thrust::device_system_tag(), d.begin(), d.end(), thrust::placeholders::_1 = 3);
        thrust::detail::normal_iterator<thrust::device_ptr<int>> first = thrust::device_new<int>(d.data(), 7, 4);"""
    functions = (f"void f{number}() {{ {use} }}\n" for number, use in enumerate([*uses.values(), rare]))
    (path := tmp_path / "program.cu").write_text(
        f"#include <cub/cub.cuh>\n#include <curand_kernel.h>\n{''.join(functions)}"
    )
    done = clang.run(["--cuda-host-only", "-fsyntax-only", *CommandLine.of(path, []).arguments(), str(path)])
    first_of_each_line = {said.line: (said.severity, said.message) for said in reversed(complaints.read(done))}
    assert set(first_of_each_line.values()) == {("unsupported", f"`{name}`") for name in uses}


def test_each_mistake_with_a_texture_is_placed_at_the_students_line(worker, tmp_path):
    text = """typedef cudaTextureObject_t Texture;
    __global__ void look(float *out, Texture none, Texture destroyed, Texture unset, Texture freed, Texture too_long) {
        out[0] = tex1Dfetch<float>(none, 0); // no-texture
        out[1] = tex1Dfetch<float>(destroyed, 0); // texture-destroyed
        out[2] = tex2D<float>(unset, 1, 1); // unset.no-copy
        out[3] = tex1Dfetch<float>(unset, 0); // texture-fetch
        out[4] = tex1Dfetch<float>(freed, 0); // kernel-after-free
        out[5] = tex1Dfetch<int>(too_long, 0); // texel-type
        out[6] = tex1Dfetch<float>(too_long, 9); // overrun
    }
    Texture over(float *memory, size_t bytes, cudaArray_t array = 0) {
        cudaResourceDesc resource = {cudaResourceTypeLinear};
        resource.res.linear = {memory, cudaCreateChannelDesc<float>(), bytes};
        if (array) resource.resType = cudaResourceTypeArray, resource.res.array.array = array;
        cudaTextureDesc how = {};
        Texture texture;
        cudaCreateTextureObject(&texture, &resource, &how, 0);
        return texture;
    }
    int main() {
        float *out, *in, *gone, h[8] = {};
        cudaMalloc(&out, 32), cudaMalloc(&in, 32), cudaMalloc(&gone, 32), cudaMemset(in, 0, 32);
        cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        cudaArray_t array;
        cudaMallocArray(&array, &format, 2, 2);
        cudaMemcpy2DToArray(array, 0, 0, h, 16, 16, 2, cudaMemcpyHostToDevice); // array-overrun
        Texture destroyed = over(in, 32), freed = over(gone, 32);
        cudaDestroyTextureObject(destroyed), cudaFree(gone);
        look<<<1, 1>>>(out, 0, destroyed, over(0, 0, array), freed, over(in, 64));
        cudaMemcpy(h, out, 28, cudaMemcpyDeviceToHost);
        cudaFree(out), cudaFree(in), cudaFreeArray(array);
        cudaFreeArray(array); // handle-destroyed
    }"""
    assert found(run_text(worker, tmp_path, text)) == marked(text)

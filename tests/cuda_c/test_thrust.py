"""Thrust's and textures' findings and limits. What they compute is held to an H100 by the corpus."""

from checker.worker.programs import RunProgram

THRUST = "#include <stdio.h>\n#include <thrust/device_vector.h>\n"


def run_text(worker, tmp_path, text, *flags):
    (path := tmp_path / "program.cu").write_text(text, encoding="utf-8")
    return worker.run(RunProgram((path,), flags))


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
        thrust::tabulate(b.begin(), b.end(), Next{a.data().get()});
        thrust::for_each(a.begin(), a.end(), Tally{few.data().get()});
        thrust::transform(b.begin(), b.end() - 1, b.begin() + 1, Twice()); // thrust-overlap
        thrust::inclusive_scan(a.begin(), a.end(), b.begin(), thrust::minus<int>()); // order-dependent
        thrust::copy(a.begin(), a.end(), h.begin()); // copy-host-overrun.length
        thrust::device_ptr<int> unset = thrust::device_malloc<int>(8);
        thrust::reduce(unset, unset + 8); // library-unset
        thrust::device_free(unset);
        spare.resize(2);
        spare[2] = 1; // past-size
        int *gone = dangling();
        thrust::fill(thrust::device, gone, gone + 8, 0); // kernel-after-free.vector
        h[4] = 1; // host-stray
        try {
            a[8] = 1; // copy-overrun.thrust
        } catch (thrust::system_error &) {}
        thrust::transform(a.begin(), a.end(), empty.begin(), Twice()); // library-pointer.thrust
    }"""
    run = run_text(worker, tmp_path, text)
    assert found(run) == marked(text)
    assert "`few` holds 4 ints" in " ".join(finding.explanation for finding in run.findings)


def test_each_family_of_algorithms_shows_a_race_and_an_overlap(worker, tmp_path):
    text = """#include <thrust/device_vector.h>
    #define TALLY(Name) struct Name { int *n; __device__ int operator()(int, int = 0) const { return ++*n, 0; } };
    TALLY(Counted) // race.functor
    TALLY(Reduced) // race.functor
    TALLY(Sorted) // race.functor
    TALLY(Removed) // race.functor
    int main() {
        thrust::device_vector<int> a(8), calls(1);
        auto first = a.begin(), last = a.end();
        thrust::sequence(first, last);
        thrust::count_if(first, last, Counted{calls.data().get()});
        thrust::reduce(first, last, 0, Reduced{calls.data().get()});
        thrust::sort(first, last, Sorted{calls.data().get()});
        thrust::remove_if(first, last, Removed{calls.data().get()});
        thrust::copy_if(first, last, first, thrust::placeholders::_1 % 2); // thrust-overlap
        thrust::inclusive_scan(first, last - 1, first + 1); // thrust-overlap
        thrust::inclusive_scan(first, last, first);
        thrust::exclusive_scan_by_key(first, last, first, first);
        thrust::adjacent_difference(first, last, first);
    }"""
    assert found(run_text(worker, tmp_path, text)) == marked(text)


def test_managed_vectors_old_standards_and_unused_parts_of_cub_are_no_obstacle(worker, tmp_path):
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
    run = run_text(worker, tmp_path, text, "-std=c++11")
    assert run.stdout == "1 6\n"
    assert [(one.kind, one.where.line) for one in run.findings] == [("unsupported", 13)]
    assert "`cub::DeviceReduce::Sum`" in run.findings[0].headline


def test_a_name_that_we_lack_stops_only_its_call_and_is_told_from_a_slip(worker, tmp_path):
    text = """#include <thrust/random.h>
    #include <thrust/mr/allocator.h>
    #include <cub/block/block_radix_sort.cuh>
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
        [("unsupported", 22)],
    )
    assert "cannot run `thrust::ranlux24`" in lacking.findings[0].headline
    slips = """int main() { thrust::device_vector<int> d(4); int h[4];
        thrust::exclusive_sum(d.begin(), d.end(), d.begin()); // compile-error
        thrust::transform(d.begin(), d.end(), h, thrust::negate<int>()); // compile-error
    }"""
    assert found(run_text(worker, tmp_path, THRUST + slips)) == marked(THRUST + slips)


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

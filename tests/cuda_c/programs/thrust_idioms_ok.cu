// nvcc: --extended-lambda
#include <iostream>
#include <list>
#include <stdio.h>
#include <thrust/copy.h>
#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/iterator_adaptor.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/zip_function.h>
#include <vector>
using namespace thrust::placeholders;

template <class Vector> void show(const char *name, const Vector &values) {
    std::cout << name << ": ";
    thrust::copy(values.begin(), values.end(), std::ostream_iterator<typename Vector::value_type>(std::cout, " "));
    std::cout << "\n";
}
struct MultiplyAdd {
    template <class Tuple> __host__ __device__ void operator()(Tuple t) { thrust::get<2>(t) += thrust::get<0>(t) * thrust::get<1>(t); }
};
struct Moments { float count, mean; };
struct Pool {
    __host__ __device__ Moments operator()(const Moments &a, const Moments &b) const {
        float count = a.count + b.count;
        return {count, a.mean + (b.mean - a.mean) * b.count / count};
    }
};
struct One { __device__ Moments operator()(float x) const { return {1, x}; } };
struct Point {
    int x = 3;
    double y = 0.5;
    __host__ __device__ bool operator<(const Point &other) const { return x < other.x; }
};
template <class It> class Repeating : public thrust::iterator_adaptor<Repeating<It>, It> {
    friend class thrust::iterator_core_access;
    It first;
    __host__ __device__ typename Repeating::reference dereference() const { return first[(this->base() - first) / 2]; }
public:
    __host__ __device__ Repeating(It it) : thrust::iterator_adaptor<Repeating<It>, It>(it), first(it) {}
};
__global__ void sort_rows(int *rows, int *sums) {
    int *row = rows + 4 * threadIdx.x;
    thrust::sort(thrust::seq, row, row + 4, thrust::greater<int>());
    sums[threadIdx.x] = thrust::reduce(thrust::device, row, row + 2);
}

void vectors() {
    std::list<int> listed = {4, 1, 3};
    thrust::device_vector<int> d(listed.begin(), listed.end());
    d.push_back(9), d[0] += 2, d[1] = d[2], d.insert(d.begin() + 1, 2, 7), d.erase(d.begin() + 3);
    show("edited", d);
    std::cout << d.size() << " " << d.back() << " " << (d == d) << "\n";
    d.resize(7), show("grown", d);
    thrust::device_vector<double> wide = d;
    for (int size : {7, 8, 2, 40}) wide.resize(size), printf("%zu ", wide.capacity());
    wide.resize(3);
    thrust::host_vector<float> narrow = wide;
    show("converted", narrow);
    thrust::device_vector<bool> flags(d.size());
    thrust::transform(d.begin(), d.end(), flags.begin(), _1 > 5 && _1 != 7);
    thrust::host_vector<bool> seen = flags;
    show("flags", seen);
    thrust::sort(d.rbegin(), d.rend());
    std::vector<int> plain;
    thrust::copy(d.begin(), d.end(), std::back_inserter(plain));
    thrust::stable_sort(plain.begin(), plain.end());
    show("descending", d), show("on the host", plain);
    thrust::device_vector<Point> points(3);
    points[1] = Point{1, 2.5};
    thrust::sort(points.begin(), points.end());
    Point first = points[0], last = points[2];
    printf("%d %g %d %g\n", first.x, first.y, last.x, last.y);
}

void iterators() {
    thrust::device_vector<float> x(6), y(6, 2), z(6, 0.5f);
    thrust::sequence(x.begin(), x.end());
    auto zipped = thrust::make_zip_iterator(thrust::make_tuple(x.begin(), y.begin(), z.begin()));
    thrust::for_each(zipped, zipped + 6, MultiplyAdd());
    show("multiplied", z);
    thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), -2.0f * _1 + _2);
    thrust::sort_by_key(y.begin(), y.end(), thrust::make_zip_iterator(x.begin(), z.begin()));
    auto [a, b, c] = (thrust::tuple<float, float, float>)zipped[0];
    printf("%g %g %g\n", a, b, c);
    thrust::for_each_n(zipped, 6, thrust::make_zip_function([] __device__(float x, float y, float &z) { z = x - y; }));
    show("spread", z);
    auto rows = thrust::make_transform_iterator(thrust::make_counting_iterator(0), _1 / 3);
    thrust::reduce_by_key(rows, rows + 6, x.begin(), thrust::make_discard_iterator(),
                          thrust::make_transform_output_iterator(z.begin(), _1 / 3));
    show("row means", z);
    thrust::device_vector<int> map = std::vector<int>{5, 0, 2};
    thrust::copy_n(thrust::constant_iterator<float>(8), 3, thrust::make_permutation_iterator(x.begin(), map.begin()));
    Repeating<thrust::device_vector<float>::iterator> twice(x.begin());
    show("repeated", thrust::device_vector<float>(twice, twice + 12));
    auto numbered = thrust::make_zip_iterator(x.begin(), thrust::counting_iterator<int>(0));
    auto best = thrust::reduce(numbered, numbered + 6, thrust::make_tuple(0.0f, 0), thrust::maximum<thrust::tuple<float, int>>());
    Moments all = thrust::transform_reduce(x.begin(), x.end(), One(), Moments{0, 0}, Pool());
    printf("%g at %d; %g %.4f\n", thrust::get<0>(best), thrust::get<1>(best), all.count, all.mean);
}

void types() {
    thrust::device_vector<float> halves(6, 1.5f);
    printf("%d %d\n", thrust::reduce(halves.begin(), halves.end(), 0), thrust::reduce(halves.begin(), halves.end(), 0, thrust::plus<float>()));
    thrust::exclusive_scan(halves.begin(), halves.end(), halves.begin(), 0), show("from an int", halves);
    thrust::device_vector<unsigned char> bytes(4, 100);
    thrust::device_vector<int> sums(4);
    thrust::inclusive_scan(bytes.begin(), bytes.end(), sums.begin()), show("of bytes", sums);
    thrust::exclusive_scan(bytes.begin(), bytes.end(), sums.begin()), show("of bytes", sums);
    thrust::constant_iterator<int> same(1);
    thrust::inclusive_scan_by_key(same, same + 4, bytes.begin(), sums.begin()), show("by key", sums);
    thrust::reduce_by_key(same, same + 4, bytes.begin(), thrust::make_discard_iterator(), sums.begin()), show("by key", sums);
    thrust::device_vector<float> tenths(200000, 0.1f);
    printf("%.1f\n", thrust::reduce(tenths.begin(), tenths.end()));
    thrust::inclusive_scan(tenths.begin(), tenths.end(), tenths.begin());
    printf("%.0f\n", (float)tenths.back());
}

void policies() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    thrust::device_ptr<int> wrapped = thrust::device_malloc<int>(10);
    int *raw = thrust::raw_pointer_cast(wrapped), host[10];
    thrust::for_each_n(thrust::cuda::par_nosync.on(stream), thrust::make_counting_iterator(0), 8, [=] __device__(int i) { raw[i] = i * 5 % 8; });
    sort_rows<<<1, 2, 0, stream>>>(raw, raw + 8);
    printf("%d\n", (int)(thrust::max_element(thrust::cuda::par.on(stream), raw, raw + 10) - raw));
    thrust::copy(wrapped, wrapped + 10, host);
    thrust::inclusive_scan(thrust::host, host, host + 10, host);
    printf("%d %d %d\n", host[0], host[4], host[9]);
    thrust::device_free(wrapped);
    cudaStreamDestroy(stream);
}

int main() { vectors(), iterators(), types(), policies(); }

// Each algorithm on seeded random data of several lengths. A line holds a digest of each result.
#include <stdio.h>
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/logical.h>
#include <thrust/merge.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>
#include <thrust/unique.h>

using Ints = thrust::device_vector<int>;
struct Odd { __host__ __device__ bool operator()(int x) const { return x & 1; } };
struct Triple { __host__ __device__ int operator()(int x) const { return 3 * x + 1; } };
struct ByLastDigit { __host__ __device__ bool operator()(int a, int b) const { return (a + 1000) % 10 < (b + 1000) % 10; } };

unsigned state = 2463534242;
Ints drawn(int n, int spread) {
    thrust::host_vector<int> values(n);
    for (int &value : values) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        value = (int)(state % spread) - spread / 3;
    }
    return values;
}
void show(const char *name, long value) { printf(" %s=%ld", name, value); }
void show(const char *name, Ints::iterator first, Ints::iterator last) {
    unsigned digest = 0;
    for (int value : thrust::host_vector<int>(first, last)) digest = digest * 31 + value;
    printf(" %s=%d:%x", name, (int)(last - first), digest);
}
void show(const char *name, Ints &values) { show(name, values.begin(), values.end()); }
#define ALL(v) v.begin(), v.end()

void trial(int n, int spread) {
    Ints a = drawn(n, spread), b = drawn(n, spread), keys = drawn(n, 3), c, d, room(2 * n), more(2 * n);
    auto out = room.begin(), out2 = more.begin();
    printf("n=%d", n);
    show("transform", out, thrust::transform(ALL(a), out, Triple()));
    show("binary", out, thrust::transform(ALL(a), b.begin(), out, thrust::minus<int>()));
    show("if", out, thrust::transform_if(ALL(a), b.begin(), out, thrust::negate<int>(), Odd()));
    c = a, thrust::replace_if(ALL(c), Odd(), 7), show("replace", c);
    show("replace_copy", out, thrust::replace_copy(ALL(a), out, 1, 99));
    c = a, thrust::reverse(ALL(c)), show("reverse", c);
    thrust::tabulate(ALL(c), Triple()), show("tabulate", c);
    thrust::sequence(ALL(c), n - 1, -1), show("gather", out, thrust::gather(ALL(c), a.begin(), out));
    thrust::scatter_if(ALL(b), c.begin(), keys.begin(), out), show("scatter", room);

    show("reduce", thrust::reduce(ALL(a), 5));
    show("max", thrust::reduce(ALL(a), -1000, thrust::maximum<int>()));
    show("transform_reduce", thrust::transform_reduce(ALL(a), Triple(), 0, thrust::bit_xor<int>()));
    show("inner", thrust::inner_product(ALL(a), b.begin(), 1));
    show("count", thrust::count(ALL(a), 1)), show("count_if", thrust::count_if(ALL(a), Odd()));
    show("min_at", thrust::min_element(ALL(a)) - a.begin()), show("max_at", thrust::max_element(ALL(a)) - a.begin());
    auto extremes = thrust::minmax_element(ALL(a));
    show("least", extremes.first - a.begin()), show("greatest", extremes.second - a.begin());
    auto ends = thrust::reduce_by_key(ALL(keys), a.begin(), out, out2);
    show("keys", out, ends.first), show("sums", out2, ends.second);

    show("inclusive", out, thrust::inclusive_scan(ALL(a), out));
    c = a, thrust::exclusive_scan(ALL(c), c.begin(), 4, thrust::maximum<int>()), show("exclusive", c);
    show("transform_scan", out, thrust::transform_exclusive_scan(ALL(a), out, Triple(), 2, thrust::plus<int>()));
    show("by_key", out, thrust::inclusive_scan_by_key(ALL(keys), a.begin(), out));
    show("exclusive_by_key", out, thrust::exclusive_scan_by_key(ALL(keys), a.begin(), out, 3));
    c = a, thrust::adjacent_difference(ALL(c), c.begin()), show("difference", c);

    show("copy_if", out, thrust::copy_if(ALL(a), b.begin(), out, Odd()));
    c = a, show("remove", c.begin(), thrust::remove(ALL(c), 1));
    c = a, show("remove_if", c.begin(), thrust::remove_if(ALL(c), Odd())), show("left", c);
    c = keys, show("unique", c.begin(), thrust::unique(ALL(c))), show("runs", thrust::unique_count(ALL(keys)));
    c = keys, d = a, show("unique_by_key", d.begin(), thrust::unique_by_key(ALL(c), d.begin()).second);
    c = a, show("partition", thrust::stable_partition(ALL(c), Odd()) - c.begin()), show("parts", c);

    show("find", thrust::find(ALL(a), 2) - a.begin()), show("all", thrust::all_of(ALL(a), Odd()));
    show("any", thrust::any_of(ALL(a), Odd())), show("mismatch", thrust::mismatch(ALL(a), c.begin()).first - a.begin());
    show("sorted_until", thrust::is_sorted_until(ALL(a)) - a.begin());

    c = a, d = b, thrust::stable_sort_by_key(ALL(c), d.begin(), ByLastDigit()), show("by_digit", c), show("values", d);
    c = a, thrust::sort(ALL(a)), thrust::sort(ALL(b)), show("sort", a);
    show("lower", out, thrust::lower_bound(ALL(b), ALL(c), out));
    show("present", out, thrust::binary_search(ALL(b), ALL(c), out));
    show("upper", thrust::upper_bound(ALL(a), 1) - a.begin());
    show("merge", out2, thrust::merge_by_key(ALL(a), ALL(b), c.begin(), d.begin(), out, out2).second);
    show("union", out, thrust::set_union(ALL(a), ALL(b), out));
    show("intersection", out, thrust::set_intersection(ALL(a), ALL(b), out));
    show("without", out, thrust::set_difference(ALL(a), ALL(b), out));
    show("either", out, thrust::set_symmetric_difference(ALL(a), ALL(b), out));
    puts("");
}

int main() {
    for (int n : {0, 1, 2, 3, 31, 64, 257, 1000, 4099}) trial(n, n % 2 ? 6 : 300);
}

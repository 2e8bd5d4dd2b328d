// What the host asks of the device. The calls named `thrust.` are in cuda_c/libraries/thrust.py.
#pragma once

namespace thrust::pf {

using Index = std::ptrdiff_t;
struct on_host {};
struct on_device {
    cudaStream_t stream = 0;
    bool waits = true;
};

enum Purpose { for_other, for_vector, for_managed_vector };
inline void *allocate(size_t bytes, Purpose purpose = for_other) {
    void *start;
    succeed(PF_CALL(thrust.allocate, &start, bytes, purpose), "an allocation failed");
    return start;
}

inline void wait(on_device system) { succeed(cudaStreamSynchronize(system.stream), "work on the device failed"); }

inline void transfer(on_device system, void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    if (!bytes) return;
    if (!system.stream && kind != cudaMemcpyDeviceToDevice) return succeed(cudaMemcpy(to, from, bytes, kind), "a copy failed");
    succeed(cudaMemcpyAsync(to, from, bytes, kind, system.stream), "a copy failed");
    wait(system);
}

// A vector's spare capacity is valid memory, so only the vector can say that a range has left it.
inline bool has_spare_capacity = false;
inline void set_size(const void *start, size_t size, size_t capacity, size_t element) {
    if (size < capacity) has_spare_capacity = true;
    if (has_spare_capacity) PF_CALL(thrust.set_size, start, size * element);
}
inline void check_size(const void *first, size_t count, size_t element) {
    if (has_spare_capacity && count) PF_CALL(thrust.check_size, first, count, element);
}

#ifdef __CUDACC__
template <class Step, class... Args> __global__ void each_kernel(Index count, Step step, Args... range) {
    Index i = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) step(i, range...);
}
// The lanes of one warp work on a slice each, in turn. A shuffle hands the state on, and orders no other memory. So the
// result is that of a loop, and yet slices that share a variable, or that overlap, are seen to race.
template <class State, class Work, class... Args>
__global__ void slices_kernel(State *result, Index count, State state, Work work, Args... range) {
    const unsigned lanes = blockDim.x, mask = (1ull << lanes) - 1;
    for (unsigned turn = 0; turn < lanes; turn++) {
        if (turn == threadIdx.x) state = work(count * turn / lanes, count * (turn + 1) / lanes, state, range...);
        unsigned long long words[(sizeof state + 7) / 8] = {};
        __builtin_memcpy(words, &state, sizeof state);
        for (unsigned i = 0; i < sizeof words / 8; i++) words[i] = __shfl_sync(mask, words[i], turn);
        __builtin_memcpy(&state, words, sizeof state);
    }
    if (result && !threadIdx.x) *result = state;
}

// These deduce their result, so that to ask for its type is to instantiate their kernel.
template <class Step, class... Args> auto launch_each(on_device system, Index count, Step step, Args... args) {
    constexpr Index block = 256;
    if (count <= 0) return;
    each_kernel<<<(count + block - 1) / block, count < block ? count : block, 0, system.stream>>>(count, step, args...);
    succeed(cudaGetLastError(), "a launch failed");
    if (system.waits) wait(system);
}
template <bool has_result, class State, class Work, class... Args>
auto launch_slices(on_device system, Index count, State state, Work work, Args... args) {
    constexpr Index warp = 32;
    State *slot = nullptr;
    if (has_result) succeed(PF_CALL(thrust.result_slot, &slot, sizeof state), "work on the device failed");
    slices_kernel<<<1, count < warp ? count : warp, 0, system.stream>>>(slot, count, state, work, args...);
    succeed(cudaGetLastError(), "a launch failed");
    if (has_result) transfer(system, &state, slot, sizeof state, cudaMemcpyDeviceToHost);
    else if (system.waits) wait(system);
    return state;
}
#else
#define PF_NEEDS_NVCC __attribute__((unavailable("Thrust works on the device only in a file that is compiled as CUDA, such as a .cu")))
template <class... Args> void launch_each(Args...) PF_NEEDS_NVCC;
template <bool has_result, class State, class... Args> State launch_slices(on_device, Index, State, Args...) PF_NEEDS_NVCC;
#endif

}

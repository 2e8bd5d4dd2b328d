// What the host asks of the device. The calls named `thrust.` are in cuda_c/libraries/thrust.py.
#pragma once

namespace thrust::pf {

using Index = std::ptrdiff_t;
struct on_host {};
struct on_device {
    cudaStream_t stream = 0;
    bool waits = true;
};

enum Purpose { for_other, for_vector, for_managed_vector, for_scratch };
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

// Of work that is done in turns: whether the host needs its last state, and whether it writes the program's memory.
enum Effect { gives_state = 1, writes_range = 2 };
// Whether an argument is sure to run none of the program's code. With only such, work that writes no range cannot race.
template <class T> constexpr bool is_plain = std::is_arithmetic_v<T> || std::is_void_v<T>;
template <class T> constexpr bool is_plain<T *> = is_plain<T>;

#ifdef __CUDACC__
template <class Step, class... Args> __global__ void each_kernel(Index count, Step step, Args... range) {
    Index i = (Index)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) step(i, range...);
}
template <class State> struct handed_on {
    Index turn;
    State state;
};
// The emulator runs blocks of one thread in their order if they share a library's own memory, and checks no race there. So
// the result is that of a loop, and yet nothing orders two elements' use of the program's memory.
template <class State, class Work, class... Args> __global__ void turns_kernel(handed_on<State> *slot, Index count, Work work, Args... range) {
    const Index turn = blockIdx.x;
    if (!turn) __builtin_memset((void *)slot, 0, sizeof *slot);
    if (slot->turn != turn) return;  // An earlier thread has faulted, or a launch that is too long has skipped it.
    work(turn, turn + 1 == gridDim.x ? count : turn + 1, slot->state, range...);
    slot->turn++;
}

// These deduce their result, so that to ask for its type is to instantiate their kernel.
template <class Step, class... Args> auto launch_each(on_device system, Index count, Step step, Args... args) {
    constexpr Index block = 256;
    if (count <= 0) return;
    each_kernel<<<(count + block - 1) / block, count < block ? count : block, 0, system.stream>>>(count, step, args...);
    succeed(cudaGetLastError(), "a launch failed");
    if (system.waits) wait(system);
}
template <int effects, class State, class Work, class... Args> auto launch_turns(on_device system, Index count, State &state, Work work, Args... args) {
    constexpr bool may_race = effects & writes_range || !(is_plain<Args> && ...);
    handed_on<State> *slot;
    succeed(PF_CALL(thrust.state_slot, &slot, sizeof *slot, system.stream), "work on the device failed");
    turns_kernel<<<may_race ? (count < INT_MAX ? count : INT_MAX) : 1, 1, 0, system.stream>>>(slot, count, work, args...);
    succeed(cudaGetLastError(), "a launch failed");
    if (effects & gives_state) transfer(system, (void *)&state, &slot->state, sizeof state, cudaMemcpyDeviceToHost);
    else if (system.waits) wait(system);
}
#else
#define PF_NEEDS_NVCC __attribute__((unavailable("Thrust works on the device only in a file that is compiled as CUDA, such as a .cu")))
template <class... Args> void launch_each(Args...) PF_NEEDS_NVCC;
template <int effects, class State, class... Args> void launch_turns(on_device, Index, State &, Args...) PF_NEEDS_NVCC;
#endif

}

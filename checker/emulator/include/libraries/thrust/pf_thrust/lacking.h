// The rest of Thrust is declared, so that it stops only a program that calls a function or makes an object.
// compiler/missing.py reads these names, as a use that does not compile is no mistake of the program's.
#pragma once

namespace thrust {

namespace pf {
struct any_result {
    template <class T> __host__ __device__ operator T() const { __builtin_trap(); }
    __host__ __device__ any_result get() const { return {}; }
};
template <class T> struct lacking_allocator : lacking {
    using value_type = T;
    T *allocate(size_t) { return nullptr; }
    void deallocate(T *, size_t) {}
    bool operator==(const lacking_allocator &) const { return true; }
    bool operator!=(const lacking_allocator &) const { return false; }
};
struct lacking_deleter {
    template <class... Args> void operator()(Args...) const {}
};
struct lacking_resource {
    template <class... Args> any_result allocate(Args...) { return {}; }
    template <class... Args> any_result do_allocate(Args...) { return {}; }
    template <class... Args> void deallocate(Args...) {}
    template <class... Args> void do_deallocate(Args...) {}
    void release() {}
};
template <class Derived, class Value, class Reference> struct lacking_iterator : iterator<Derived, Index, Value, Reference, either_side> {
    __host__ __device__ Reference operator[](Index) const { __builtin_trap(); }
};
}

// It takes `least` arguments or more, and so leaves a call such as `malloc(8)` to the function that was meant.
#define PF_THRUST_FUNCTION(name, least)                                                            \
    PF_STOPS(pf_lacks_##name, "thrust::" #name)                                                    \
    struct pf_from_thrust_##name : pf::any_result {};                                                \
    template <class... Given, class... Args, class = std::enable_if_t<sizeof...(Args) >= least>>   \
    __host__ __device__ pf_from_thrust_##name name(Args &&...) { return pf_lacks_##name(), pf_from_thrust_##name(); }
// `head` is the class's template head, in brackets. Its base comes last.
#define PF_UNWRAP(...) __VA_ARGS__
#define PF_THRUST_CLASS(scope, head, name, ...)                                                \
    PF_STOPS(pf_lacks_##name, "thrust::" scope #name)                                          \
    PF_UNWRAP head struct name : __VA_ARGS__ {                                                 \
        template <class... Args> __host__ __device__ name(Args &&...) { pf_lacks_##name(); }   \
    };
#define PF_THRUST_ALLOCATOR(scope, name) PF_THRUST_CLASS(scope, (template <class T, class... Rest>), name, pf::lacking_allocator<T>)
#define PF_THRUST_RESOURCE(scope, name) PF_THRUST_CLASS(scope, (), name, pf::lacking_resource)
#define PF_THRUST_RESOURCES(scope, name) PF_THRUST_CLASS(scope, (template <class... Upstream>), name, pf::lacking_resource)
#define PF_THRUST_DELETER(scope, name) PF_THRUST_CLASS(scope, (template <class T, class Allocator, bool...>), name, pf::lacking_deleter)

PF_THRUST_FUNCTION(shuffle, 3) PF_THRUST_FUNCTION(shuffle_copy, 4) PF_THRUST_FUNCTION(malloc, 2) PF_THRUST_FUNCTION(free, 2)
PF_THRUST_FUNCTION(get_temporary_buffer, 2) PF_THRUST_FUNCTION(return_temporary_buffer, 3) PF_THRUST_FUNCTION(get_per_device_resource, 0)
PF_THRUST_FUNCTION(device_make_unique, 0) PF_THRUST_FUNCTION(allocate_unique, 0) PF_THRUST_FUNCTION(allocate_unique_n, 0)
PF_THRUST_FUNCTION(uninitialized_allocate_unique, 0) PF_THRUST_FUNCTION(uninitialized_allocate_unique_n, 0)
PF_THRUST_FUNCTION(uninitialized_construct_n_with_allocator, 0) PF_THRUST_FUNCTION(destroy, 3) PF_THRUST_FUNCTION(destroy_n, 3)
PF_THRUST_FUNCTION(retag, 0) PF_THRUST_FUNCTION(reinterpret_tag, 0) PF_THRUST_FUNCTION(make_tagged_deleter, 0)

PF_THRUST_DELETER("", allocator_delete) PF_THRUST_DELETER("", uninitialized_allocator_delete) PF_THRUST_DELETER("", tagged_deleter)
PF_THRUST_DELETER("", array_allocator_delete) PF_THRUST_DELETER("", uninitialized_array_allocator_delete)
PF_THRUST_ALLOCATOR("", device_new_allocator) PF_THRUST_ALLOCATOR("", per_device_allocator)
PF_THRUST_ALLOCATOR("", universal_host_pinned_allocator)
PF_THRUST_RESOURCE("", device_memory_resource) PF_THRUST_RESOURCE("", host_memory_resource)
PF_THRUST_RESOURCE("", universal_memory_resource) PF_THRUST_RESOURCE("", universal_host_pinned_memory_resource)
PF_THRUST_RESOURCES("", device_ptr_memory_resource)
template <class T> using universal_host_pinned_vector = device_vector<T, universal_host_pinned_allocator<T>>;
namespace mr {
PF_THRUST_ALLOCATOR("mr::", allocator) PF_THRUST_ALLOCATOR("mr::", stateless_resource_allocator)
PF_THRUST_ALLOCATOR("mr::", polymorphic_allocator) PF_THRUST_RESOURCE("mr::", new_delete_resource)
PF_THRUST_RESOURCES("mr::", memory_resource) PF_THRUST_RESOURCES("mr::", polymorphic_adaptor_resource)
PF_THRUST_RESOURCES("mr::", unsynchronized_pool_resource) PF_THRUST_RESOURCES("mr::", disjoint_unsynchronized_pool_resource)
PF_THRUST_RESOURCES("mr::", synchronized_pool_resource) PF_THRUST_RESOURCES("mr::", disjoint_synchronized_pool_resource)
PF_THRUST_FUNCTION(get_global_resource, 0) PF_THRUST_FUNCTION(tls_pool, 0) PF_THRUST_FUNCTION(tls_disjoint_pool, 0)
}
namespace cuda {
using thrust::universal_allocator, thrust::universal_host_pinned_allocator, thrust::universal_vector, thrust::universal_host_pinned_vector;
using thrust::universal_memory_resource, thrust::universal_host_pinned_memory_resource, thrust::malloc, thrust::free;
using memory_resource = device_memory_resource;
template <class T> using allocator = device_allocator<T>;
template <class T> using pointer = device_ptr<T>;
template <class T, class Allocator = allocator<T>> using vector = device_vector<T, Allocator>;
}
namespace omp {}
namespace tbb {}
namespace cuda_cub {}
namespace cpp { template <class T, class Allocator = std::allocator<T>> using vector = host_vector<T, Allocator>; }

PF_THRUST_CLASS("", (template <class Derived>), execution_policy, pf::device_policy<true>)
PF_THRUST_CLASS("", (template <class Derived>), device_execution_policy, pf::device_policy<true>)
PF_THRUST_CLASS("", (template <class Derived>), host_execution_policy, pf::host_policy)

PF_THRUST_CLASS("", (template <class Derived, class Value, class System, class Traversal, class Reference, class... Rest>),
                iterator_facade, pf::lacking_iterator<Derived, Value, Reference>)
PF_THRUST_CLASS("", (template <class It, class... Offset>), offset_iterator, iterator_adaptor<offset_iterator<It, Offset...>, It>)
template <class It, class... Offset> offset_iterator(It, Offset...) -> offset_iterator<It, Offset...>;
PF_THRUST_CLASS("", (template <class Read, class Write, class It>), transform_input_output_iterator,
                iterator_adaptor<transform_input_output_iterator<Read, Write, It>, It>)
template <class It, class Read, class Write>
__host__ __device__ transform_input_output_iterator<Read, Write, It> make_transform_input_output_iterator(It, Read, Write) { return {}; }

}

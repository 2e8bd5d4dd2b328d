// The ranges and marks of NVTX's C++ interface, which do nothing with their arguments.
#pragma once
#pragma clang system_header
#include "nvToolsExt.h"

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IF(condition) (void)(condition);
#define NVTX3_FUNC_RANGE_IN(Domain)
#define NVTX3_FUNC_RANGE_IF_IN(Domain, condition) (void)(condition);

namespace nvtx3 {

#define PF_NVTX_IGNORES(name) struct name { template <class... T> constexpr name(const T &...) {} };
PF_NVTX_IGNORES(rgb) PF_NVTX_IGNORES(argb) PF_NVTX_IGNORES(color) PF_NVTX_IGNORES(category) PF_NVTX_IGNORES(message)
PF_NVTX_IGNORES(payload) PF_NVTX_IGNORES(event_attributes) PF_NVTX_IGNORES(range_handle)
struct domain { struct global {}; };

template <class Domain = domain::global> PF_NVTX_IGNORES(scoped_range_in)
template <class Domain = domain::global> PF_NVTX_IGNORES(unique_range_in)
using scoped_range = scoped_range_in<>;
using unique_range = unique_range_in<>;

template <class Domain = domain::global, class... T> void mark_in(const T &...) {}
template <class Domain = domain::global, class... T> range_handle start_range_in(const T &...) { return {}; }
template <class Domain = domain::global> void end_range_in(range_handle) {}
template <class... T> void mark(const T &...) {}
template <class... T> range_handle start_range(const T &...) { return {}; }
inline void end_range(range_handle) {}

}  // namespace nvtx3

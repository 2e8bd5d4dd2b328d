// The part of Thrust that we have. Every public header includes all of it, and only what a program uses is compiled.
#pragma once
#pragma clang system_header

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <iterator>
#include <library_support.h>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>
#ifdef __CUDACC__
#include <grouping.h>
#endif

#define THRUST_VERSION 300001
#define THRUST_MAJOR_VERSION 3
#define THRUST_MINOR_VERSION 0
#define THRUST_SUBMINOR_VERSION 1
#define THRUST_PATCH_NUMBER 0
#define THRUST_DEVICE_SYSTEM_CUDA 1
#define THRUST_DEVICE_SYSTEM_OMP 2
#define THRUST_DEVICE_SYSTEM_TBB 3
#define THRUST_DEVICE_SYSTEM_CPP 4
#ifndef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CUDA
#endif

#include "errors.h"
#include "launching.h"

// Kernels may use these too.
#pragma clang force_cuda_host_device begin
#include "tuple.h"
#include "functional.h"
#include "pointers.h"
#include "systems.h"
#include "iterators.h"
#include "transforms.h"
#include "reductions.h"
#include "scans.h"
#include "compactions.h"
#include "sorting.h"
#include "searching.h"
#include "algorithms.h"
#pragma clang force_cuda_host_device end

#include "vectors.h"
#include "lacking.h"

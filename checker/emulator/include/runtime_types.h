// The runtime API's constants and records. The numbers are CUDA's.
#pragma clang system_header
#include <limits.h>
#include <stddef.h>
#include "vector_types.h"

enum cudaError {
    cudaSuccess = 0,
#define PF_ERROR(number, name, text) cudaError##name = number,
#include "runtime_errors.h"
#undef PF_ERROR
};
typedef enum cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef void (*cudaStreamCallback_t)(cudaStream_t, cudaError_t, void *);
typedef void (*cudaHostFn_t)(void *);

#define CUDART_CB
#define CUDARTAPI
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventRecordDefault 0
#define cudaEventWaitDefault 0
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

enum cudaMemcpyKind {
    cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaComputeMode {
    cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited, cudaComputeModeExclusiveProcess
};
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual };
enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte
};
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1, cudaSharedmemCarveoutMaxShared = 100 };
enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy
};
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };

// So that C may name these as C++ does.
PF_TYPE(enum, cudaMemcpyKind) PF_TYPE(enum, cudaMemoryType) PF_TYPE(enum, cudaLimit) PF_TYPE(enum, cudaFuncCache)
PF_TYPE(enum, cudaSharedMemConfig) PF_TYPE(enum, cudaMemoryAdvise) PF_TYPE(enum, cudaMemLocationType)
PF_TYPE(struct, cudaMemLocation) PF_TYPE(struct, cudaExtent) PF_TYPE(struct, cudaPos) PF_TYPE(struct, cudaPitchedPtr)
PF_TYPE(struct, cudaMemcpy3DParms) PF_TYPE(struct, cudaPointerAttributes) PF_TYPE(struct, cudaDeviceProp)

struct cudaMemLocation { cudaMemLocationType type; int id; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
struct cudaMemcpy3DParms {
    cudaArray_t srcArray; cudaPos srcPos; cudaPitchedPtr srcPtr;
    cudaArray_t dstArray; cudaPos dstPos; cudaPitchedPtr dstPtr;
    cudaExtent extent; cudaMemcpyKind kind;
};
struct cudaPointerAttributes { cudaMemoryType type; int device; void *devicePointer, *hostPointer; };
// Without `numRegs` and the other figures that only nvcc knows.
struct cudaFuncAttributes { size_t sharedSizeBytes; int maxThreadsPerBlock, maxDynamicSharedSizeBytes; };

// Each attribute's number and name. A property is one that `cudaDeviceProp` holds too, with its type and field.
#define PF_ATTRIBUTES(ATTRIBUTE, PROPERTY)                                                                           \
    ATTRIBUTE(2, MaxBlockDimX) ATTRIBUTE(3, MaxBlockDimY) ATTRIBUTE(4, MaxBlockDimZ)                                 \
    ATTRIBUTE(5, MaxGridDimX) ATTRIBUTE(6, MaxGridDimY) ATTRIBUTE(7, MaxGridDimZ)                                    \
    ATTRIBUTE(13, ClockRate) ATTRIBUTE(15, GpuOverlap) ATTRIBUTE(17, KernelExecTimeout) ATTRIBUTE(20, ComputeMode)   \
    ATTRIBUTE(36, MemoryClockRate) ATTRIBUTE(87, SingleToDoublePrecisionPerfRatio)                                   \
    PROPERTY(1, MaxThreadsPerBlock, int, maxThreadsPerBlock) PROPERTY(10, WarpSize, int, warpSize)                   \
    PROPERTY(8, MaxSharedMemoryPerBlock, size_t, sharedMemPerBlock) PROPERTY(11, MaxPitch, size_t, memPitch)         \
    PROPERTY(9, TotalConstantMemory, size_t, totalConstMem) PROPERTY(12, MaxRegistersPerBlock, int, regsPerBlock)    \
    PROPERTY(14, TextureAlignment, size_t, textureAlignment) PROPERTY(18, Integrated, int, integrated)               \
    PROPERTY(16, MultiProcessorCount, int, multiProcessorCount) PROPERTY(32, EccEnabled, int, ECCEnabled)            \
    PROPERTY(19, CanMapHostMemory, int, canMapHostMemory) PROPERTY(30, SurfaceAlignment, size_t, surfaceAlignment)   \
    PROPERTY(31, ConcurrentKernels, int, concurrentKernels) PROPERTY(33, PciBusId, int, pciBusID)                    \
    PROPERTY(34, PciDeviceId, int, pciDeviceID) PROPERTY(35, TccDriver, int, tccDriver)                              \
    PROPERTY(37, GlobalMemoryBusWidth, int, memoryBusWidth) PROPERTY(38, L2CacheSize, int, l2CacheSize)              \
    PROPERTY(39, MaxThreadsPerMultiProcessor, int, maxThreadsPerMultiProcessor)                                      \
    PROPERTY(40, AsyncEngineCount, int, asyncEngineCount) PROPERTY(41, UnifiedAddressing, int, unifiedAddressing)    \
    PROPERTY(50, PciDomainId, int, pciDomainID) PROPERTY(51, TexturePitchAlignment, size_t, texturePitchAlignment)   \
    PROPERTY(75, ComputeCapabilityMajor, int, major) PROPERTY(76, ComputeCapabilityMinor, int, minor)                \
    PROPERTY(78, StreamPrioritiesSupported, int, streamPrioritiesSupported)                                          \
    PROPERTY(79, GlobalL1CacheSupported, int, globalL1CacheSupported)                                                \
    PROPERTY(80, LocalL1CacheSupported, int, localL1CacheSupported)                                                  \
    PROPERTY(81, MaxSharedMemoryPerMultiprocessor, size_t, sharedMemPerMultiprocessor)                               \
    PROPERTY(82, MaxRegistersPerMultiprocessor, int, regsPerMultiprocessor)                                          \
    PROPERTY(83, ManagedMemory, int, managedMemory) PROPERTY(84, IsMultiGpuBoard, int, isMultiGpuBoard)              \
    PROPERTY(85, MultiGpuBoardGroupID, int, multiGpuBoardGroupID)                                                    \
    PROPERTY(88, PageableMemoryAccess, int, pageableMemoryAccess)                                                    \
    PROPERTY(89, ConcurrentManagedAccess, int, concurrentManagedAccess)                                              \
    PROPERTY(90, ComputePreemptionSupported, int, computePreemptionSupported)                                        \
    PROPERTY(91, CanUseHostPointerForRegisteredMem, int, canUseHostPointerForRegisteredMem)                          \
    PROPERTY(95, CooperativeLaunch, int, cooperativeLaunch)                                                          \
    PROPERTY(97, MaxSharedMemoryPerBlockOptin, size_t, sharedMemPerBlockOptin)                                       \
    PROPERTY(99, HostRegisterSupported, int, hostRegisterSupported)                                                  \
    PROPERTY(106, MaxBlocksPerMultiprocessor, int, maxBlocksPerMultiProcessor)                                       \
    PROPERTY(108, MaxPersistingL2CacheSize, int, persistingL2CacheMaxSize)                                           \
    PROPERTY(111, ReservedSharedMemoryPerBlock, size_t, reservedSharedMemPerBlock)                                   \
    PROPERTY(115, MemoryPoolsSupported, int, memoryPoolsSupported)
#define PF_NOTHING(...)
#define PF_ATTRIBUTE_NAME(number, name, ...) cudaDevAttr##name = number,
#define PF_PROPERTY_FIELD(number, name, type, field) type field;
enum cudaDeviceAttr { PF_ATTRIBUTES(PF_ATTRIBUTE_NAME, PF_ATTRIBUTE_NAME) };
PF_TYPE(enum, cudaDeviceAttr)
struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem;
    int maxThreadsDim[3], maxGridSize[3];
    int maxTexture1D, maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2], maxTexture2DLayered[3];
    PF_ATTRIBUTES(PF_NOTHING, PF_PROPERTY_FIELD)
};

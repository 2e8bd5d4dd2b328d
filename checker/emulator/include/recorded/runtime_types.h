// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.
#pragma once
#pragma clang system_header
enum cudaRoundMode { cudaRoundNearest=0, cudaRoundZero=1, cudaRoundPosInf=2, cudaRoundMinInf=3 }; PF_TYPE(enum,
    cudaRoundMode)
enum cudaChannelFormatKind { cudaChannelFormatKindSigned=0, cudaChannelFormatKindUnsigned=1,
    cudaChannelFormatKindFloat=2, cudaChannelFormatKindNone=3, cudaChannelFormatKindNV12=4,
    cudaChannelFormatKindUnsignedNormalized8X1=5, cudaChannelFormatKindUnsignedNormalized8X2=6,
    cudaChannelFormatKindUnsignedNormalized8X4=7, cudaChannelFormatKindUnsignedNormalized16X1=8,
    cudaChannelFormatKindUnsignedNormalized16X2=9, cudaChannelFormatKindUnsignedNormalized16X4=10,
    cudaChannelFormatKindSignedNormalized8X1=11, cudaChannelFormatKindSignedNormalized8X2=12,
    cudaChannelFormatKindSignedNormalized8X4=13, cudaChannelFormatKindSignedNormalized16X1=14,
    cudaChannelFormatKindSignedNormalized16X2=15, cudaChannelFormatKindSignedNormalized16X4=16,
    cudaChannelFormatKindUnsignedBlockCompressed1=17, cudaChannelFormatKindUnsignedBlockCompressed1SRGB=18,
    cudaChannelFormatKindUnsignedBlockCompressed2=19, cudaChannelFormatKindUnsignedBlockCompressed2SRGB=20,
    cudaChannelFormatKindUnsignedBlockCompressed3=21, cudaChannelFormatKindUnsignedBlockCompressed3SRGB=22,
    cudaChannelFormatKindUnsignedBlockCompressed4=23, cudaChannelFormatKindSignedBlockCompressed4=24,
    cudaChannelFormatKindUnsignedBlockCompressed5=25, cudaChannelFormatKindSignedBlockCompressed5=26,
    cudaChannelFormatKindUnsignedBlockCompressed6H=27, cudaChannelFormatKindSignedBlockCompressed6H=28,
    cudaChannelFormatKindUnsignedBlockCompressed7=29, cudaChannelFormatKindUnsignedBlockCompressed7SRGB=30,
    cudaChannelFormatKindUnsignedNormalized1010102=31 }; PF_TYPE(enum, cudaChannelFormatKind)
struct cudaChannelFormatDesc { int x; int y; int z; int w; enum cudaChannelFormatKind f; }; PF_TYPE(struct,
    cudaChannelFormatDesc)
typedef struct cudaArray *cudaArray_t;
typedef const struct cudaArray *cudaArray_const_t;
typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
typedef const struct cudaMipmappedArray *cudaMipmappedArray_const_t;
struct cudaArraySparseProperties { struct { unsigned int width; unsigned int height; unsigned int depth; } tileExtent;
    unsigned int miptailFirstLevel; unsigned long long miptailSize; unsigned int flags; unsigned int reserved[4]; };
    PF_TYPE(struct, cudaArraySparseProperties)
struct cudaArrayMemoryRequirements { size_t size; size_t alignment; unsigned int reserved[4]; }; PF_TYPE(struct,
    cudaArrayMemoryRequirements)
enum cudaMemoryType { cudaMemoryTypeUnregistered=0, cudaMemoryTypeHost=1, cudaMemoryTypeDevice=2,
    cudaMemoryTypeManaged=3 }; PF_TYPE(enum, cudaMemoryType)
enum cudaMemcpyKind { cudaMemcpyHostToHost=0, cudaMemcpyHostToDevice=1, cudaMemcpyDeviceToHost=2,
    cudaMemcpyDeviceToDevice=3, cudaMemcpyDefault=4 }; PF_TYPE(enum, cudaMemcpyKind)
struct cudaPitchedPtr { void *ptr; size_t pitch; size_t xsize; size_t ysize; }; PF_TYPE(struct, cudaPitchedPtr)
struct cudaExtent { size_t width; size_t height; size_t depth; }; PF_TYPE(struct, cudaExtent)
struct cudaPos { size_t x; size_t y; size_t z; }; PF_TYPE(struct, cudaPos)
struct cudaMemcpy3DParms { cudaArray_t srcArray; struct cudaPos srcPos; struct cudaPitchedPtr srcPtr; cudaArray_t
    dstArray; struct cudaPos dstPos; struct cudaPitchedPtr dstPtr; struct cudaExtent extent; enum cudaMemcpyKind kind;
    }; PF_TYPE(struct, cudaMemcpy3DParms)
struct cudaMemcpyNodeParams { int flags; int reserved[3]; struct cudaMemcpy3DParms copyParams; }; PF_TYPE(struct,
    cudaMemcpyNodeParams)
struct cudaMemcpy3DPeerParms { cudaArray_t srcArray; struct cudaPos srcPos; struct cudaPitchedPtr srcPtr; int srcDevice;
    cudaArray_t dstArray; struct cudaPos dstPos; struct cudaPitchedPtr dstPtr; int dstDevice; struct cudaExtent extent;
    }; PF_TYPE(struct, cudaMemcpy3DPeerParms)
struct cudaMemsetParams { void *dst; size_t pitch; unsigned int value; unsigned int elementSize; size_t width; size_t
    height; }; PF_TYPE(struct, cudaMemsetParams)
struct cudaMemsetParamsV2 { void *dst; size_t pitch; unsigned int value; unsigned int elementSize; size_t width; size_t
    height; }; PF_TYPE(struct, cudaMemsetParamsV2)
enum cudaAccessProperty { cudaAccessPropertyNormal=0, cudaAccessPropertyStreaming=1, cudaAccessPropertyPersisting=2 };
    PF_TYPE(enum, cudaAccessProperty)
struct cudaAccessPolicyWindow { void *base_ptr; size_t num_bytes; float hitRatio; enum cudaAccessProperty hitProp; enum
    cudaAccessProperty missProp; }; PF_TYPE(struct, cudaAccessPolicyWindow)
typedef void (*cudaHostFn_t)(void *);
struct cudaHostNodeParams { cudaHostFn_t fn; void *userData; }; PF_TYPE(struct, cudaHostNodeParams)
struct cudaHostNodeParamsV2 { cudaHostFn_t fn; void *userData; }; PF_TYPE(struct, cudaHostNodeParamsV2)
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone=0, cudaStreamCaptureStatusActive=1,
    cudaStreamCaptureStatusInvalidated=2 }; PF_TYPE(enum, cudaStreamCaptureStatus)
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal=0, cudaStreamCaptureModeThreadLocal=1,
    cudaStreamCaptureModeRelaxed=2 }; PF_TYPE(enum, cudaStreamCaptureMode)
enum cudaSynchronizationPolicy { cudaSyncPolicyAuto=1, cudaSyncPolicySpin=2, cudaSyncPolicyYield=3,
    cudaSyncPolicyBlockingSync=4 }; PF_TYPE(enum, cudaSynchronizationPolicy)
enum cudaClusterSchedulingPolicy { cudaClusterSchedulingPolicyDefault=0, cudaClusterSchedulingPolicySpread=1,
    cudaClusterSchedulingPolicyLoadBalancing=2 }; PF_TYPE(enum, cudaClusterSchedulingPolicy)
enum cudaStreamUpdateCaptureDependenciesFlags { cudaStreamAddCaptureDependencies=0, cudaStreamSetCaptureDependencies=1
    }; PF_TYPE(enum, cudaStreamUpdateCaptureDependenciesFlags)
enum cudaUserObjectFlags { cudaUserObjectNoDestructorSync=1 }; PF_TYPE(enum, cudaUserObjectFlags)
enum cudaUserObjectRetainFlags { cudaGraphUserObjectMove=1 }; PF_TYPE(enum, cudaUserObjectRetainFlags)
enum cudaGraphicsRegisterFlags { cudaGraphicsRegisterFlagsNone=0, cudaGraphicsRegisterFlagsReadOnly=1,
    cudaGraphicsRegisterFlagsWriteDiscard=2, cudaGraphicsRegisterFlagsSurfaceLoadStore=4,
    cudaGraphicsRegisterFlagsTextureGather=8 }; PF_TYPE(enum, cudaGraphicsRegisterFlags)
enum cudaGraphicsMapFlags { cudaGraphicsMapFlagsNone=0, cudaGraphicsMapFlagsReadOnly=1,
    cudaGraphicsMapFlagsWriteDiscard=2 }; PF_TYPE(enum, cudaGraphicsMapFlags)
enum cudaGraphicsCubeFace { cudaGraphicsCubeFacePositiveX=0, cudaGraphicsCubeFaceNegativeX=1,
    cudaGraphicsCubeFacePositiveY=2, cudaGraphicsCubeFaceNegativeY=3, cudaGraphicsCubeFacePositiveZ=4,
    cudaGraphicsCubeFaceNegativeZ=5 }; PF_TYPE(enum, cudaGraphicsCubeFace)
enum cudaResourceType { cudaResourceTypeArray=0, cudaResourceTypeMipmappedArray=1, cudaResourceTypeLinear=2,
    cudaResourceTypePitch2D=3 }; PF_TYPE(enum, cudaResourceType)
enum cudaResourceViewFormat { cudaResViewFormatNone=0, cudaResViewFormatUnsignedChar1=1,
    cudaResViewFormatUnsignedChar2=2, cudaResViewFormatUnsignedChar4=3, cudaResViewFormatSignedChar1=4,
    cudaResViewFormatSignedChar2=5, cudaResViewFormatSignedChar4=6, cudaResViewFormatUnsignedShort1=7,
    cudaResViewFormatUnsignedShort2=8, cudaResViewFormatUnsignedShort4=9, cudaResViewFormatSignedShort1=10,
    cudaResViewFormatSignedShort2=11, cudaResViewFormatSignedShort4=12, cudaResViewFormatUnsignedInt1=13,
    cudaResViewFormatUnsignedInt2=14, cudaResViewFormatUnsignedInt4=15, cudaResViewFormatSignedInt1=16,
    cudaResViewFormatSignedInt2=17, cudaResViewFormatSignedInt4=18, cudaResViewFormatHalf1=19,
    cudaResViewFormatHalf2=20, cudaResViewFormatHalf4=21, cudaResViewFormatFloat1=22, cudaResViewFormatFloat2=23,
    cudaResViewFormatFloat4=24, cudaResViewFormatUnsignedBlockCompressed1=25,
    cudaResViewFormatUnsignedBlockCompressed2=26, cudaResViewFormatUnsignedBlockCompressed3=27,
    cudaResViewFormatUnsignedBlockCompressed4=28, cudaResViewFormatSignedBlockCompressed4=29,
    cudaResViewFormatUnsignedBlockCompressed5=30, cudaResViewFormatSignedBlockCompressed5=31,
    cudaResViewFormatUnsignedBlockCompressed6H=32, cudaResViewFormatSignedBlockCompressed6H=33,
    cudaResViewFormatUnsignedBlockCompressed7=34 }; PF_TYPE(enum, cudaResourceViewFormat)
struct cudaResourceDesc { enum cudaResourceType resType; union { struct { cudaArray_t array; } array; struct {
    cudaMipmappedArray_t mipmap; } mipmap; struct { void *devPtr; struct cudaChannelFormatDesc desc; size_t sizeInBytes;
    } linear; struct { void *devPtr; struct cudaChannelFormatDesc desc; size_t width; size_t height; size_t
    pitchInBytes; } pitch2D; struct { int reserved[32]; } reserved; } res; unsigned int flags; }; PF_TYPE(struct,
    cudaResourceDesc)
struct cudaResourceViewDesc { enum cudaResourceViewFormat format; size_t width; size_t height; size_t depth; unsigned
    int firstMipmapLevel; unsigned int lastMipmapLevel; unsigned int firstLayer; unsigned int lastLayer; unsigned int
    reserved[16]; }; PF_TYPE(struct, cudaResourceViewDesc)
struct cudaPointerAttributes { enum cudaMemoryType type; int device; void *devicePointer; void *hostPointer; long
    reserved[8]; }; PF_TYPE(struct, cudaPointerAttributes)
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize=8,
    cudaFuncAttributePreferredSharedMemoryCarveout=9, cudaFuncAttributeClusterDimMustBeSet=10,
    cudaFuncAttributeRequiredClusterWidth=11, cudaFuncAttributeRequiredClusterHeight=12,
    cudaFuncAttributeRequiredClusterDepth=13, cudaFuncAttributeNonPortableClusterSizeAllowed=14,
    cudaFuncAttributeClusterSchedulingPolicyPreference=15, cudaFuncAttributeMax=16 }; PF_TYPE(enum, cudaFuncAttribute)
enum cudaFuncCache { cudaFuncCachePreferNone=0, cudaFuncCachePreferShared=1, cudaFuncCachePreferL1=2,
    cudaFuncCachePreferEqual=3 }; PF_TYPE(enum, cudaFuncCache)
enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault=0, cudaSharedMemBankSizeFourByte=1,
    cudaSharedMemBankSizeEightByte=2 }; PF_TYPE(enum, cudaSharedMemConfig)
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault=-1, cudaSharedmemCarveoutMaxShared=100,
    cudaSharedmemCarveoutMaxL1=0 }; PF_TYPE(enum, cudaSharedCarveout)
enum cudaComputeMode { cudaComputeModeDefault=0, cudaComputeModeExclusive=1, cudaComputeModeProhibited=2,
    cudaComputeModeExclusiveProcess=3 }; PF_TYPE(enum, cudaComputeMode)
enum cudaLimit { cudaLimitStackSize=0, cudaLimitPrintfFifoSize=1, cudaLimitMallocHeapSize=2,
    cudaLimitDevRuntimeSyncDepth=3, cudaLimitDevRuntimePendingLaunchCount=4, cudaLimitMaxL2FetchGranularity=5,
    cudaLimitPersistingL2CacheSize=6 }; PF_TYPE(enum, cudaLimit)
enum cudaMemoryAdvise { cudaMemAdviseSetReadMostly=1, cudaMemAdviseUnsetReadMostly=2,
    cudaMemAdviseSetPreferredLocation=3, cudaMemAdviseUnsetPreferredLocation=4, cudaMemAdviseSetAccessedBy=5,
    cudaMemAdviseUnsetAccessedBy=6 }; PF_TYPE(enum, cudaMemoryAdvise)
enum cudaMemRangeAttribute { cudaMemRangeAttributeReadMostly=1, cudaMemRangeAttributePreferredLocation=2,
    cudaMemRangeAttributeAccessedBy=3, cudaMemRangeAttributeLastPrefetchLocation=4,
    cudaMemRangeAttributePreferredLocationType=5, cudaMemRangeAttributePreferredLocationId=6,
    cudaMemRangeAttributeLastPrefetchLocationType=7, cudaMemRangeAttributeLastPrefetchLocationId=8 }; PF_TYPE(enum,
    cudaMemRangeAttribute)
enum cudaFlushGPUDirectRDMAWritesOptions { cudaFlushGPUDirectRDMAWritesOptionHost=1,
    cudaFlushGPUDirectRDMAWritesOptionMemOps=2 }; PF_TYPE(enum, cudaFlushGPUDirectRDMAWritesOptions)
enum cudaGPUDirectRDMAWritesOrdering { cudaGPUDirectRDMAWritesOrderingNone=0, cudaGPUDirectRDMAWritesOrderingOwner=100,
    cudaGPUDirectRDMAWritesOrderingAllDevices=200 }; PF_TYPE(enum, cudaGPUDirectRDMAWritesOrdering)
enum cudaFlushGPUDirectRDMAWritesScope { cudaFlushGPUDirectRDMAWritesToOwner=100,
    cudaFlushGPUDirectRDMAWritesToAllDevices=200 }; PF_TYPE(enum, cudaFlushGPUDirectRDMAWritesScope)
enum cudaFlushGPUDirectRDMAWritesTarget { cudaFlushGPUDirectRDMAWritesTargetCurrentDevice=0 }; PF_TYPE(enum,
    cudaFlushGPUDirectRDMAWritesTarget)
enum cudaDeviceAttr { cudaDevAttrMaxThreadsPerBlock=1, cudaDevAttrMaxBlockDimX=2, cudaDevAttrMaxBlockDimY=3,
    cudaDevAttrMaxBlockDimZ=4, cudaDevAttrMaxGridDimX=5, cudaDevAttrMaxGridDimY=6, cudaDevAttrMaxGridDimZ=7,
    cudaDevAttrMaxSharedMemoryPerBlock=8, cudaDevAttrTotalConstantMemory=9, cudaDevAttrWarpSize=10,
    cudaDevAttrMaxPitch=11, cudaDevAttrMaxRegistersPerBlock=12, cudaDevAttrClockRate=13, cudaDevAttrTextureAlignment=14,
    cudaDevAttrGpuOverlap=15, cudaDevAttrMultiProcessorCount=16, cudaDevAttrKernelExecTimeout=17,
    cudaDevAttrIntegrated=18, cudaDevAttrCanMapHostMemory=19, cudaDevAttrComputeMode=20,
    cudaDevAttrMaxTexture1DWidth=21, cudaDevAttrMaxTexture2DWidth=22, cudaDevAttrMaxTexture2DHeight=23,
    cudaDevAttrMaxTexture3DWidth=24, cudaDevAttrMaxTexture3DHeight=25, cudaDevAttrMaxTexture3DDepth=26,
    cudaDevAttrMaxTexture2DLayeredWidth=27, cudaDevAttrMaxTexture2DLayeredHeight=28,
    cudaDevAttrMaxTexture2DLayeredLayers=29, cudaDevAttrSurfaceAlignment=30, cudaDevAttrConcurrentKernels=31,
    cudaDevAttrEccEnabled=32, cudaDevAttrPciBusId=33, cudaDevAttrPciDeviceId=34, cudaDevAttrTccDriver=35,
    cudaDevAttrMemoryClockRate=36, cudaDevAttrGlobalMemoryBusWidth=37, cudaDevAttrL2CacheSize=38,
    cudaDevAttrMaxThreadsPerMultiProcessor=39, cudaDevAttrAsyncEngineCount=40, cudaDevAttrUnifiedAddressing=41,
    cudaDevAttrMaxTexture1DLayeredWidth=42, cudaDevAttrMaxTexture1DLayeredLayers=43,
    cudaDevAttrMaxTexture2DGatherWidth=45, cudaDevAttrMaxTexture2DGatherHeight=46, cudaDevAttrMaxTexture3DWidthAlt=47,
    cudaDevAttrMaxTexture3DHeightAlt=48, cudaDevAttrMaxTexture3DDepthAlt=49, cudaDevAttrPciDomainId=50,
    cudaDevAttrTexturePitchAlignment=51, cudaDevAttrMaxTextureCubemapWidth=52,
    cudaDevAttrMaxTextureCubemapLayeredWidth=53, cudaDevAttrMaxTextureCubemapLayeredLayers=54,
    cudaDevAttrMaxSurface1DWidth=55, cudaDevAttrMaxSurface2DWidth=56, cudaDevAttrMaxSurface2DHeight=57,
    cudaDevAttrMaxSurface3DWidth=58, cudaDevAttrMaxSurface3DHeight=59, cudaDevAttrMaxSurface3DDepth=60,
    cudaDevAttrMaxSurface1DLayeredWidth=61, cudaDevAttrMaxSurface1DLayeredLayers=62,
    cudaDevAttrMaxSurface2DLayeredWidth=63, cudaDevAttrMaxSurface2DLayeredHeight=64,
    cudaDevAttrMaxSurface2DLayeredLayers=65, cudaDevAttrMaxSurfaceCubemapWidth=66,
    cudaDevAttrMaxSurfaceCubemapLayeredWidth=67, cudaDevAttrMaxSurfaceCubemapLayeredLayers=68,
    cudaDevAttrMaxTexture1DLinearWidth=69, cudaDevAttrMaxTexture2DLinearWidth=70,
    cudaDevAttrMaxTexture2DLinearHeight=71, cudaDevAttrMaxTexture2DLinearPitch=72,
    cudaDevAttrMaxTexture2DMipmappedWidth=73, cudaDevAttrMaxTexture2DMipmappedHeight=74,
    cudaDevAttrComputeCapabilityMajor=75, cudaDevAttrComputeCapabilityMinor=76,
    cudaDevAttrMaxTexture1DMipmappedWidth=77, cudaDevAttrStreamPrioritiesSupported=78,
    cudaDevAttrGlobalL1CacheSupported=79, cudaDevAttrLocalL1CacheSupported=80,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor=81, cudaDevAttrMaxRegistersPerMultiprocessor=82,
    cudaDevAttrManagedMemory=83, cudaDevAttrIsMultiGpuBoard=84, cudaDevAttrMultiGpuBoardGroupID=85,
    cudaDevAttrHostNativeAtomicSupported=86, cudaDevAttrSingleToDoublePrecisionPerfRatio=87,
    cudaDevAttrPageableMemoryAccess=88, cudaDevAttrConcurrentManagedAccess=89, cudaDevAttrComputePreemptionSupported=90,
    cudaDevAttrCanUseHostPointerForRegisteredMem=91, cudaDevAttrReserved92=92, cudaDevAttrReserved93=93,
    cudaDevAttrReserved94=94, cudaDevAttrCooperativeLaunch=95, cudaDevAttrReserved96=96,
    cudaDevAttrMaxSharedMemoryPerBlockOptin=97, cudaDevAttrCanFlushRemoteWrites=98, cudaDevAttrHostRegisterSupported=99,
    cudaDevAttrPageableMemoryAccessUsesHostPageTables=100, cudaDevAttrDirectManagedMemAccessFromHost=101,
    cudaDevAttrMaxBlocksPerMultiprocessor=106, cudaDevAttrMaxPersistingL2CacheSize=108,
    cudaDevAttrMaxAccessPolicyWindowSize=109, cudaDevAttrReservedSharedMemoryPerBlock=111,
    cudaDevAttrSparseCudaArraySupported=112, cudaDevAttrHostRegisterReadOnlySupported=113,
    cudaDevAttrTimelineSemaphoreInteropSupported=114, cudaDevAttrMemoryPoolsSupported=115,
    cudaDevAttrGPUDirectRDMASupported=116, cudaDevAttrGPUDirectRDMAFlushWritesOptions=117,
    cudaDevAttrGPUDirectRDMAWritesOrdering=118, cudaDevAttrMemoryPoolSupportedHandleTypes=119,
    cudaDevAttrClusterLaunch=120, cudaDevAttrDeferredMappingCudaArraySupported=121, cudaDevAttrReserved122=122,
    cudaDevAttrReserved123=123, cudaDevAttrReserved124=124, cudaDevAttrIpcEventSupport=125,
    cudaDevAttrMemSyncDomainCount=126, cudaDevAttrReserved127=127, cudaDevAttrReserved128=128,
    cudaDevAttrReserved129=129, cudaDevAttrNumaConfig=130, cudaDevAttrNumaId=131, cudaDevAttrReserved132=132,
    cudaDevAttrMpsEnabled=133, cudaDevAttrHostNumaId=134, cudaDevAttrD3D12CigSupported=135,
    cudaDevAttrVulkanCigSupported=138, cudaDevAttrGpuPciDeviceId=139, cudaDevAttrGpuPciSubsystemId=140,
    cudaDevAttrReserved141=141, cudaDevAttrHostNumaMemoryPoolsSupported=142,
    cudaDevAttrHostNumaMultinodeIpcSupported=143, cudaDevAttrHostMemoryPoolsSupported=144, cudaDevAttrReserved145=145,
    cudaDevAttrOnlyPartialHostNativeAtomicSupported=147, cudaDevAttrMax=148 }; PF_TYPE(enum, cudaDeviceAttr)
enum cudaMemPoolAttr { cudaMemPoolReuseFollowEventDependencies=1, cudaMemPoolReuseAllowOpportunistic=2,
    cudaMemPoolReuseAllowInternalDependencies=3, cudaMemPoolAttrReleaseThreshold=4, cudaMemPoolAttrReservedMemCurrent=5,
    cudaMemPoolAttrReservedMemHigh=6, cudaMemPoolAttrUsedMemCurrent=7, cudaMemPoolAttrUsedMemHigh=8 }; PF_TYPE(enum,
    cudaMemPoolAttr)
enum cudaMemLocationType { cudaMemLocationTypeInvalid=0, cudaMemLocationTypeNone=0, cudaMemLocationTypeDevice=1,
    cudaMemLocationTypeHost=2, cudaMemLocationTypeHostNuma=3, cudaMemLocationTypeHostNumaCurrent=4 }; PF_TYPE(enum,
    cudaMemLocationType)
struct cudaMemLocation { enum cudaMemLocationType type; int id; }; PF_TYPE(struct, cudaMemLocation)
enum cudaMemAccessFlags { cudaMemAccessFlagsProtNone=0, cudaMemAccessFlagsProtRead=1, cudaMemAccessFlagsProtReadWrite=3
    }; PF_TYPE(enum, cudaMemAccessFlags)
struct cudaMemAccessDesc { struct cudaMemLocation location; enum cudaMemAccessFlags flags; }; PF_TYPE(struct,
    cudaMemAccessDesc)
enum cudaMemAllocationType { cudaMemAllocationTypeInvalid=0, cudaMemAllocationTypePinned=1,
    cudaMemAllocationTypeManaged=2, cudaMemAllocationTypeMax=2147483647 }; PF_TYPE(enum, cudaMemAllocationType)
enum cudaMemAllocationHandleType { cudaMemHandleTypeNone=0, cudaMemHandleTypePosixFileDescriptor=1,
    cudaMemHandleTypeWin32=2, cudaMemHandleTypeWin32Kmt=4, cudaMemHandleTypeFabric=8 }; PF_TYPE(enum,
    cudaMemAllocationHandleType)
struct cudaMemPoolProps { enum cudaMemAllocationType allocType; enum cudaMemAllocationHandleType handleTypes; struct
    cudaMemLocation location; void *win32SecurityAttributes; size_t maxSize; unsigned short usage; unsigned char
    reserved[54]; }; PF_TYPE(struct, cudaMemPoolProps)
struct cudaMemPoolPtrExportData { unsigned char reserved[64]; }; PF_TYPE(struct, cudaMemPoolPtrExportData)
struct cudaMemAllocNodeParams { struct cudaMemPoolProps poolProps; const struct cudaMemAccessDesc *accessDescs; size_t
    accessDescCount; size_t bytesize; void *dptr; }; PF_TYPE(struct, cudaMemAllocNodeParams)
struct cudaMemAllocNodeParamsV2 { struct cudaMemPoolProps poolProps; const struct cudaMemAccessDesc *accessDescs; size_t
    accessDescCount; size_t bytesize; void *dptr; }; PF_TYPE(struct, cudaMemAllocNodeParamsV2)
struct cudaMemFreeNodeParams { void *dptr; }; PF_TYPE(struct, cudaMemFreeNodeParams)
enum cudaGraphMemAttributeType { cudaGraphMemAttrUsedMemCurrent=0, cudaGraphMemAttrUsedMemHigh=1,
    cudaGraphMemAttrReservedMemCurrent=2, cudaGraphMemAttrReservedMemHigh=3 }; PF_TYPE(enum, cudaGraphMemAttributeType)
enum cudaMemcpyFlags { cudaMemcpyFlagDefault=0, cudaMemcpyFlagPreferOverlapWithCompute=1 }; PF_TYPE(enum,
    cudaMemcpyFlags)
enum cudaMemcpySrcAccessOrder { cudaMemcpySrcAccessOrderInvalid=0, cudaMemcpySrcAccessOrderStream=1,
    cudaMemcpySrcAccessOrderDuringApiCall=2, cudaMemcpySrcAccessOrderAny=3, cudaMemcpySrcAccessOrderMax=2147483647 };
    PF_TYPE(enum, cudaMemcpySrcAccessOrder)
struct cudaMemcpyAttributes { enum cudaMemcpySrcAccessOrder srcAccessOrder; struct cudaMemLocation srcLocHint; struct
    cudaMemLocation dstLocHint; unsigned int flags; }; PF_TYPE(struct, cudaMemcpyAttributes)
enum cudaMemcpy3DOperandType { cudaMemcpyOperandTypePointer=1, cudaMemcpyOperandTypeArray=2,
    cudaMemcpyOperandTypeMax=2147483647 }; PF_TYPE(enum, cudaMemcpy3DOperandType)
struct cudaOffset3D { size_t x; size_t y; size_t z; }; PF_TYPE(struct, cudaOffset3D)
struct cudaMemcpy3DOperand { enum cudaMemcpy3DOperandType type; union { struct { void *ptr; size_t rowLength; size_t
    layerHeight; struct cudaMemLocation locHint; } ptr; struct { cudaArray_t array; struct cudaOffset3D offset; } array;
    } op; }; PF_TYPE(struct, cudaMemcpy3DOperand)
struct cudaMemcpy3DBatchOp { struct cudaMemcpy3DOperand src; struct cudaMemcpy3DOperand dst; struct cudaExtent extent;
    enum cudaMemcpySrcAccessOrder srcAccessOrder; unsigned int flags; }; PF_TYPE(struct, cudaMemcpy3DBatchOp)
enum cudaDeviceP2PAttr { cudaDevP2PAttrPerformanceRank=1, cudaDevP2PAttrAccessSupported=2,
    cudaDevP2PAttrNativeAtomicSupported=3, cudaDevP2PAttrCudaArrayAccessSupported=4,
    cudaDevP2PAttrOnlyPartialNativeAtomicSupported=5 }; PF_TYPE(enum, cudaDeviceP2PAttr)
enum cudaAtomicOperation { cudaAtomicOperationIntegerAdd=0, cudaAtomicOperationIntegerMin=1,
    cudaAtomicOperationIntegerMax=2, cudaAtomicOperationIntegerIncrement=3, cudaAtomicOperationIntegerDecrement=4,
    cudaAtomicOperationAnd=5, cudaAtomicOperationOr=6, cudaAtomicOperationXOR=7, cudaAtomicOperationExchange=8,
    cudaAtomicOperationCAS=9, cudaAtomicOperationFloatAdd=10, cudaAtomicOperationFloatMin=11,
    cudaAtomicOperationFloatMax=12 }; PF_TYPE(enum, cudaAtomicOperation)
enum cudaAtomicOperationCapability { cudaAtomicCapabilitySigned=1, cudaAtomicCapabilityUnsigned=2,
    cudaAtomicCapabilityReduction=4, cudaAtomicCapabilityScalar32=8, cudaAtomicCapabilityScalar64=16,
    cudaAtomicCapabilityScalar128=32, cudaAtomicCapabilityVector32x4=64 }; PF_TYPE(enum, cudaAtomicOperationCapability)
struct CUuuid_st { char bytes[16]; };
typedef struct CUuuid_st CUuuid;
typedef struct CUuuid_st cudaUUID_t;
struct cudaDeviceProp { char name[256]; cudaUUID_t uuid; char luid[8]; unsigned int luidDeviceNodeMask; size_t
    totalGlobalMem; size_t sharedMemPerBlock; int regsPerBlock; int warpSize; size_t memPitch; int maxThreadsPerBlock;
    int maxThreadsDim[3]; int maxGridSize[3]; size_t totalConstMem; int major; int minor; size_t textureAlignment;
    size_t texturePitchAlignment; int multiProcessorCount; int integrated; int canMapHostMemory; int maxTexture1D; int
    maxTexture1DMipmap; int maxTexture2D[2]; int maxTexture2DMipmap[2]; int maxTexture2DLinear[3]; int
    maxTexture2DGather[2]; int maxTexture3D[3]; int maxTexture3DAlt[3]; int maxTextureCubemap; int
    maxTexture1DLayered[2]; int maxTexture2DLayered[3]; int maxTextureCubemapLayered[2]; int maxSurface1D; int
    maxSurface2D[2]; int maxSurface3D[3]; int maxSurface1DLayered[2]; int maxSurface2DLayered[3]; int maxSurfaceCubemap;
    int maxSurfaceCubemapLayered[2]; size_t surfaceAlignment; int concurrentKernels; int ECCEnabled; int pciBusID; int
    pciDeviceID; int pciDomainID; int tccDriver; int asyncEngineCount; int unifiedAddressing; int memoryBusWidth; int
    l2CacheSize; int persistingL2CacheMaxSize; int maxThreadsPerMultiProcessor; int streamPrioritiesSupported; int
    globalL1CacheSupported; int localL1CacheSupported; size_t sharedMemPerMultiprocessor; int regsPerMultiprocessor; int
    managedMemory; int isMultiGpuBoard; int multiGpuBoardGroupID; int hostNativeAtomicSupported; int
    pageableMemoryAccess; int concurrentManagedAccess; int computePreemptionSupported; int
    canUseHostPointerForRegisteredMem; int cooperativeLaunch; size_t sharedMemPerBlockOptin; int
    pageableMemoryAccessUsesHostPageTables; int directManagedMemAccessFromHost; int maxBlocksPerMultiProcessor; int
    accessPolicyMaxWindowSize; size_t reservedSharedMemPerBlock; int hostRegisterSupported; int
    sparseCudaArraySupported; int hostRegisterReadOnlySupported; int timelineSemaphoreInteropSupported; int
    memoryPoolsSupported; int gpuDirectRDMASupported; unsigned int gpuDirectRDMAFlushWritesOptions; int
    gpuDirectRDMAWritesOrdering; unsigned int memoryPoolSupportedHandleTypes; int deferredMappingCudaArraySupported; int
    ipcEventSupported; int clusterLaunch; int unifiedFunctionPointers; int deviceNumaConfig; int deviceNumaId; int
    mpsEnabled; int hostNumaId; unsigned int gpuPciDeviceID; unsigned int gpuPciSubsystemID; int
    hostNumaMultinodeIpcSupported; int reserved[56]; PF_OLD_PROPERTIES }; PF_TYPE(struct, cudaDeviceProp)
struct cudaIpcEventHandle_st { char reserved[64]; };
typedef struct cudaIpcEventHandle_st cudaIpcEventHandle_t;
struct cudaIpcMemHandle_st { char reserved[64]; };
typedef struct cudaIpcMemHandle_st cudaIpcMemHandle_t;
struct cudaMemFabricHandle_st { char reserved[64]; };
typedef struct cudaMemFabricHandle_st cudaMemFabricHandle_t;
enum cudaExternalMemoryHandleType { cudaExternalMemoryHandleTypeOpaqueFd=1, cudaExternalMemoryHandleTypeOpaqueWin32=2,
    cudaExternalMemoryHandleTypeOpaqueWin32Kmt=3, cudaExternalMemoryHandleTypeD3D12Heap=4,
    cudaExternalMemoryHandleTypeD3D12Resource=5, cudaExternalMemoryHandleTypeD3D11Resource=6,
    cudaExternalMemoryHandleTypeD3D11ResourceKmt=7, cudaExternalMemoryHandleTypeNvSciBuf=8 }; PF_TYPE(enum,
    cudaExternalMemoryHandleType)
struct cudaExternalMemoryHandleDesc { enum cudaExternalMemoryHandleType type; union { int fd; struct { void *handle;
    const void *name; } win32; const void *nvSciBufObject; } handle; unsigned long long size; unsigned int flags;
    unsigned int reserved[16]; }; PF_TYPE(struct, cudaExternalMemoryHandleDesc)
struct cudaExternalMemoryBufferDesc { unsigned long long offset; unsigned long long size; unsigned int flags; unsigned
    int reserved[16]; }; PF_TYPE(struct, cudaExternalMemoryBufferDesc)
struct cudaExternalMemoryMipmappedArrayDesc { unsigned long long offset; struct cudaChannelFormatDesc formatDesc; struct
    cudaExtent extent; unsigned int flags; unsigned int numLevels; unsigned int reserved[16]; }; PF_TYPE(struct,
    cudaExternalMemoryMipmappedArrayDesc)
enum cudaExternalSemaphoreHandleType { cudaExternalSemaphoreHandleTypeOpaqueFd=1,
    cudaExternalSemaphoreHandleTypeOpaqueWin32=2, cudaExternalSemaphoreHandleTypeOpaqueWin32Kmt=3,
    cudaExternalSemaphoreHandleTypeD3D12Fence=4, cudaExternalSemaphoreHandleTypeD3D11Fence=5,
    cudaExternalSemaphoreHandleTypeNvSciSync=6, cudaExternalSemaphoreHandleTypeKeyedMutex=7,
    cudaExternalSemaphoreHandleTypeKeyedMutexKmt=8, cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd=9,
    cudaExternalSemaphoreHandleTypeTimelineSemaphoreWin32=10 }; PF_TYPE(enum, cudaExternalSemaphoreHandleType)
struct cudaExternalSemaphoreHandleDesc { enum cudaExternalSemaphoreHandleType type; union { int fd; struct { void
    *handle; const void *name; } win32; const void *nvSciSyncObj; } handle; unsigned int flags; unsigned int
    reserved[16]; }; PF_TYPE(struct, cudaExternalSemaphoreHandleDesc)
struct cudaExternalSemaphoreSignalParams { struct { struct { unsigned long long value; } fence; union { void *fence;
    unsigned long long reserved; } nvSciSync; struct { unsigned long long key; } keyedMutex; unsigned int reserved[12];
    } params; unsigned int flags; unsigned int reserved[16]; }; PF_TYPE(struct, cudaExternalSemaphoreSignalParams)
struct cudaExternalSemaphoreWaitParams { struct { struct { unsigned long long value; } fence; union { void *fence;
    unsigned long long reserved; } nvSciSync; struct { unsigned long long key; unsigned int timeoutMs; } keyedMutex;
    unsigned int reserved[10]; } params; unsigned int flags; unsigned int reserved[16]; }; PF_TYPE(struct,
    cudaExternalSemaphoreWaitParams)
typedef enum cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaGraphicsResource *cudaGraphicsResource_t;
typedef struct CUexternalMemory_st *cudaExternalMemory_t;
typedef struct CUexternalSemaphore_st *cudaExternalSemaphore_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct CUuserObject_st *cudaUserObject_t;
typedef unsigned long long cudaGraphConditionalHandle;
typedef struct CUfunc_st *cudaFunction_t;
typedef struct CUkern_st *cudaKernel_t;
enum cudaJitOption { cudaJitMaxRegisters=0, cudaJitThreadsPerBlock=1, cudaJitWallTime=2, cudaJitInfoLogBuffer=3,
    cudaJitInfoLogBufferSizeBytes=4, cudaJitErrorLogBuffer=5, cudaJitErrorLogBufferSizeBytes=6,
    cudaJitOptimizationLevel=7, cudaJitFallbackStrategy=10, cudaJitGenerateDebugInfo=11, cudaJitLogVerbose=12,
    cudaJitGenerateLineInfo=13, cudaJitCacheMode=14, cudaJitPositionIndependentCode=30, cudaJitMinCtaPerSm=31,
    cudaJitMaxThreadsPerBlock=32, cudaJitOverrideDirectiveValues=33 }; PF_TYPE(enum, cudaJitOption)
enum cudaLibraryOption { cudaLibraryHostUniversalFunctionAndDataTable=0, cudaLibraryBinaryIsPreserved=1 }; PF_TYPE(enum,
    cudaLibraryOption)
struct cudalibraryHostUniversalFunctionAndDataTable { void *functionTable; size_t functionWindowSize; void *dataTable;
    size_t dataWindowSize; }; PF_TYPE(struct, cudalibraryHostUniversalFunctionAndDataTable)
enum cudaJit_CacheMode { cudaJitCacheOptionNone=0, cudaJitCacheOptionCG=1, cudaJitCacheOptionCA=2 }; PF_TYPE(enum,
    cudaJit_CacheMode)
enum cudaJit_Fallback { cudaPreferPtx=0, cudaPreferBinary=1 }; PF_TYPE(enum, cudaJit_Fallback)
typedef struct CUlib_st *cudaLibrary_t;
typedef struct CUmemPoolHandle_st *cudaMemPool_t;
enum cudaCGScope { cudaCGScopeInvalid=0, cudaCGScopeGrid=1, cudaCGScopeReserved=2 }; PF_TYPE(enum, cudaCGScope)
struct cudaKernelNodeParams { void *func; dim3 gridDim; dim3 blockDim; unsigned int sharedMemBytes; void **kernelParams;
    void **extra; }; PF_TYPE(struct, cudaKernelNodeParams)
struct cudaKernelNodeParamsV2 { void *func; dim3 gridDim; dim3 blockDim; unsigned int sharedMemBytes; void
    **kernelParams; void **extra; }; PF_TYPE(struct, cudaKernelNodeParamsV2)
struct cudaExternalSemaphoreSignalNodeParams { cudaExternalSemaphore_t *extSemArray; const struct
    cudaExternalSemaphoreSignalParams *paramsArray; unsigned int numExtSems; }; PF_TYPE(struct,
    cudaExternalSemaphoreSignalNodeParams)
struct cudaExternalSemaphoreSignalNodeParamsV2 { cudaExternalSemaphore_t *extSemArray; const struct
    cudaExternalSemaphoreSignalParams *paramsArray; unsigned int numExtSems; }; PF_TYPE(struct,
    cudaExternalSemaphoreSignalNodeParamsV2)
struct cudaExternalSemaphoreWaitNodeParams { cudaExternalSemaphore_t *extSemArray; const struct
    cudaExternalSemaphoreWaitParams *paramsArray; unsigned int numExtSems; }; PF_TYPE(struct,
    cudaExternalSemaphoreWaitNodeParams)
struct cudaExternalSemaphoreWaitNodeParamsV2 { cudaExternalSemaphore_t *extSemArray; const struct
    cudaExternalSemaphoreWaitParams *paramsArray; unsigned int numExtSems; }; PF_TYPE(struct,
    cudaExternalSemaphoreWaitNodeParamsV2)
enum cudaGraphConditionalHandleFlags { cudaGraphCondAssignDefault=1 }; PF_TYPE(enum, cudaGraphConditionalHandleFlags)
enum cudaGraphConditionalNodeType { cudaGraphCondTypeIf=0, cudaGraphCondTypeWhile=1, cudaGraphCondTypeSwitch=2 };
    PF_TYPE(enum, cudaGraphConditionalNodeType)
struct cudaConditionalNodeParams { cudaGraphConditionalHandle handle; enum cudaGraphConditionalNodeType type; unsigned
    int size; cudaGraph_t *phGraph_out; }; PF_TYPE(struct, cudaConditionalNodeParams)
enum cudaGraphNodeType { cudaGraphNodeTypeKernel=0, cudaGraphNodeTypeMemcpy=1, cudaGraphNodeTypeMemset=2,
    cudaGraphNodeTypeHost=3, cudaGraphNodeTypeGraph=4, cudaGraphNodeTypeEmpty=5, cudaGraphNodeTypeWaitEvent=6,
    cudaGraphNodeTypeEventRecord=7, cudaGraphNodeTypeExtSemaphoreSignal=8, cudaGraphNodeTypeExtSemaphoreWait=9,
    cudaGraphNodeTypeMemAlloc=10, cudaGraphNodeTypeMemFree=11, cudaGraphNodeTypeConditional=13,
    cudaGraphNodeTypeCount=14 }; PF_TYPE(enum, cudaGraphNodeType)
enum cudaGraphChildGraphNodeOwnership { cudaGraphChildGraphOwnershipClone=0, cudaGraphChildGraphOwnershipMove=1 };
    PF_TYPE(enum, cudaGraphChildGraphNodeOwnership)
struct cudaChildGraphNodeParams { cudaGraph_t graph; enum cudaGraphChildGraphNodeOwnership ownership; }; PF_TYPE(struct,
    cudaChildGraphNodeParams)
struct cudaEventRecordNodeParams { cudaEvent_t event; }; PF_TYPE(struct, cudaEventRecordNodeParams)
struct cudaEventWaitNodeParams { cudaEvent_t event; }; PF_TYPE(struct, cudaEventWaitNodeParams)
struct cudaGraphNodeParams { enum cudaGraphNodeType type; int reserved0[3]; union { long long reserved1[29]; struct
    cudaKernelNodeParamsV2 kernel; struct cudaMemcpyNodeParams memcpy; struct cudaMemsetParamsV2 memset; struct
    cudaHostNodeParamsV2 host; struct cudaChildGraphNodeParams graph; struct cudaEventWaitNodeParams eventWait; struct
    cudaEventRecordNodeParams eventRecord; struct cudaExternalSemaphoreSignalNodeParamsV2 extSemSignal; struct
    cudaExternalSemaphoreWaitNodeParamsV2 extSemWait; struct cudaMemAllocNodeParamsV2 alloc; struct
    cudaMemFreeNodeParams free; struct cudaConditionalNodeParams conditional; } ; long long reserved2; };
    PF_TYPE(struct, cudaGraphNodeParams)
enum cudaGraphDependencyType_enum { cudaGraphDependencyTypeDefault=0, cudaGraphDependencyTypeProgrammatic=1 };
typedef enum cudaGraphDependencyType_enum cudaGraphDependencyType;
struct cudaGraphEdgeData_st { unsigned char from_port; unsigned char to_port; unsigned char type; unsigned char
    reserved[5]; };
typedef struct cudaGraphEdgeData_st cudaGraphEdgeData;
typedef struct CUgraphExec_st *cudaGraphExec_t;
enum cudaGraphExecUpdateResult { cudaGraphExecUpdateSuccess=0, cudaGraphExecUpdateError=1,
    cudaGraphExecUpdateErrorTopologyChanged=2, cudaGraphExecUpdateErrorNodeTypeChanged=3,
    cudaGraphExecUpdateErrorFunctionChanged=4, cudaGraphExecUpdateErrorParametersChanged=5,
    cudaGraphExecUpdateErrorNotSupported=6, cudaGraphExecUpdateErrorUnsupportedFunctionChange=7,
    cudaGraphExecUpdateErrorAttributesChanged=8 }; PF_TYPE(enum, cudaGraphExecUpdateResult)
enum cudaGraphInstantiateResult { cudaGraphInstantiateSuccess=0, cudaGraphInstantiateError=1,
    cudaGraphInstantiateInvalidStructure=2, cudaGraphInstantiateNodeOperationNotSupported=3,
    cudaGraphInstantiateMultipleDevicesNotSupported=4, cudaGraphInstantiateConditionalHandleUnused=5 };
typedef enum cudaGraphInstantiateResult cudaGraphInstantiateResult;
struct cudaGraphInstantiateParams_st { unsigned long long flags; cudaStream_t uploadStream; cudaGraphNode_t errNode_out;
    cudaGraphInstantiateResult result_out; };
typedef struct cudaGraphInstantiateParams_st cudaGraphInstantiateParams;
struct cudaGraphExecUpdateResultInfo_st { enum cudaGraphExecUpdateResult result; cudaGraphNode_t errorNode;
    cudaGraphNode_t errorFromNode; };
typedef struct cudaGraphExecUpdateResultInfo_st cudaGraphExecUpdateResultInfo;
typedef struct CUgraphDeviceUpdatableNode_st *cudaGraphDeviceNode_t;
enum cudaGraphKernelNodeField { cudaGraphKernelNodeFieldInvalid=0, cudaGraphKernelNodeFieldGridDim=1,
    cudaGraphKernelNodeFieldParam=2, cudaGraphKernelNodeFieldEnabled=3 }; PF_TYPE(enum, cudaGraphKernelNodeField)
struct cudaGraphKernelNodeUpdate { cudaGraphDeviceNode_t node; enum cudaGraphKernelNodeField field; union { dim3
    gridDim; struct { const void *pValue; size_t offset; size_t size; } param; unsigned int isEnabled; } updateData; };
    PF_TYPE(struct, cudaGraphKernelNodeUpdate)
enum cudaGetDriverEntryPointFlags { cudaEnableDefault=0, cudaEnableLegacyStream=1, cudaEnablePerThreadDefaultStream=2 };
    PF_TYPE(enum, cudaGetDriverEntryPointFlags)
enum cudaDriverEntryPointQueryResult { cudaDriverEntryPointSuccess=0, cudaDriverEntryPointSymbolNotFound=1,
    cudaDriverEntryPointVersionNotSufficent=2 }; PF_TYPE(enum, cudaDriverEntryPointQueryResult)
enum cudaGraphDebugDotFlags { cudaGraphDebugDotFlagsVerbose=1, cudaGraphDebugDotFlagsKernelNodeParams=4,
    cudaGraphDebugDotFlagsMemcpyNodeParams=8, cudaGraphDebugDotFlagsMemsetNodeParams=16,
    cudaGraphDebugDotFlagsHostNodeParams=32, cudaGraphDebugDotFlagsEventNodeParams=64,
    cudaGraphDebugDotFlagsExtSemasSignalNodeParams=128, cudaGraphDebugDotFlagsExtSemasWaitNodeParams=256,
    cudaGraphDebugDotFlagsKernelNodeAttributes=512, cudaGraphDebugDotFlagsHandles=1024,
    cudaGraphDebugDotFlagsConditionalNodeParams=32768 }; PF_TYPE(enum, cudaGraphDebugDotFlags)
enum cudaGraphInstantiateFlags { cudaGraphInstantiateFlagAutoFreeOnLaunch=1, cudaGraphInstantiateFlagUpload=2,
    cudaGraphInstantiateFlagDeviceLaunch=4, cudaGraphInstantiateFlagUseNodePriority=8 }; PF_TYPE(enum,
    cudaGraphInstantiateFlags)
enum cudaLaunchMemSyncDomain { cudaLaunchMemSyncDomainDefault=0, cudaLaunchMemSyncDomainRemote=1 };
typedef enum cudaLaunchMemSyncDomain cudaLaunchMemSyncDomain;
struct cudaLaunchMemSyncDomainMap_st { unsigned char default_; unsigned char remote; };
typedef struct cudaLaunchMemSyncDomainMap_st cudaLaunchMemSyncDomainMap;
enum cudaLaunchAttributeID { cudaLaunchAttributeIgnore=0, cudaLaunchAttributeAccessPolicyWindow=1,
    cudaLaunchAttributeCooperative=2, cudaLaunchAttributeSynchronizationPolicy=3, cudaLaunchAttributeClusterDimension=4,
    cudaLaunchAttributeClusterSchedulingPolicyPreference=5, cudaLaunchAttributeProgrammaticStreamSerialization=6,
    cudaLaunchAttributeProgrammaticEvent=7, cudaLaunchAttributePriority=8, cudaLaunchAttributeMemSyncDomainMap=9,
    cudaLaunchAttributeMemSyncDomain=10, cudaLaunchAttributePreferredClusterDimension=11,
    cudaLaunchAttributeLaunchCompletionEvent=12, cudaLaunchAttributeDeviceUpdatableKernelNode=13,
    cudaLaunchAttributePreferredSharedMemoryCarveout=14, cudaLaunchAttributeNvlinkUtilCentricScheduling=16 };
typedef enum cudaLaunchAttributeID cudaLaunchAttributeID;
union cudaLaunchAttributeValue { char pad[64]; struct cudaAccessPolicyWindow accessPolicyWindow; int cooperative; enum
    cudaSynchronizationPolicy syncPolicy; struct { unsigned int x; unsigned int y; unsigned int z; } clusterDim; enum
    cudaClusterSchedulingPolicy clusterSchedulingPolicyPreference; int programmaticStreamSerializationAllowed; struct {
    cudaEvent_t event; int flags; int triggerAtBlockStart; } programmaticEvent; int priority; cudaLaunchMemSyncDomainMap
    memSyncDomainMap; cudaLaunchMemSyncDomain memSyncDomain; struct { unsigned int x; unsigned int y; unsigned int z; }
    preferredClusterDim; struct { cudaEvent_t event; int flags; } launchCompletionEvent; struct { int deviceUpdatable;
    cudaGraphDeviceNode_t devNode; } deviceUpdatableKernelNode; unsigned int sharedMemCarveout; unsigned int
    nvlinkUtilCentricScheduling; };
typedef union cudaLaunchAttributeValue cudaLaunchAttributeValue;
struct cudaLaunchAttribute_st { cudaLaunchAttributeID id; char pad[4]; cudaLaunchAttributeValue val; };
typedef struct cudaLaunchAttribute_st cudaLaunchAttribute;
struct cudaLaunchConfig_st { dim3 gridDim; dim3 blockDim; size_t dynamicSmemBytes; cudaStream_t stream;
    cudaLaunchAttribute *attrs; unsigned int numAttrs; };
typedef struct cudaLaunchConfig_st cudaLaunchConfig_t;
enum cudaDeviceNumaConfig { cudaDeviceNumaConfigNone=0, cudaDeviceNumaConfigNumaNode=1 }; PF_TYPE(enum,
    cudaDeviceNumaConfig)
typedef struct cudaAsyncCallbackEntry *cudaAsyncCallbackHandle_t;
enum cudaAsyncNotificationType_enum { cudaAsyncNotificationTypeOverBudget=1 };
typedef enum cudaAsyncNotificationType_enum cudaAsyncNotificationType;
struct cudaAsyncNotificationInfo { cudaAsyncNotificationType type; union { struct { unsigned long long bytesOverBudget;
    } overBudget; } info; }; PF_TYPE(struct, cudaAsyncNotificationInfo)
typedef struct cudaAsyncNotificationInfo cudaAsyncNotificationInfo_t;
typedef void (*cudaAsyncCallback)(cudaAsyncNotificationInfo_t *, void *, cudaAsyncCallbackHandle_t);
enum CUDAlogLevel_enum { cudaLogLevelError=0, cudaLogLevelWarning=1 };
typedef enum CUDAlogLevel_enum cudaLogLevel;
typedef struct CUlogsCallbackEntry_st *cudaLogsCallbackHandle;
typedef unsigned int cudaLogIterator;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero=0, cudaBoundaryModeClamp=1, cudaBoundaryModeTrap=2 }; PF_TYPE(enum,
    cudaSurfaceBoundaryMode)
enum cudaSurfaceFormatMode { cudaFormatModeForced=0, cudaFormatModeAuto=1 }; PF_TYPE(enum, cudaSurfaceFormatMode)
typedef unsigned long long cudaSurfaceObject_t;
enum cudaTextureAddressMode { cudaAddressModeWrap=0, cudaAddressModeClamp=1, cudaAddressModeMirror=2,
    cudaAddressModeBorder=3 }; PF_TYPE(enum, cudaTextureAddressMode)
enum cudaTextureFilterMode { cudaFilterModePoint=0, cudaFilterModeLinear=1 }; PF_TYPE(enum, cudaTextureFilterMode)
enum cudaTextureReadMode { cudaReadModeElementType=0, cudaReadModeNormalizedFloat=1 }; PF_TYPE(enum,
    cudaTextureReadMode)
struct cudaTextureDesc { enum cudaTextureAddressMode addressMode[3]; enum cudaTextureFilterMode filterMode; enum
    cudaTextureReadMode readMode; int sRGB; float borderColor[4]; int normalizedCoords; unsigned int maxAnisotropy; enum
    cudaTextureFilterMode mipmapFilterMode; float mipmapLevelBias; float minMipmapLevelClamp; float maxMipmapLevelClamp;
    int disableTrilinearOptimization; int seamlessCubemap; }; PF_TYPE(struct, cudaTextureDesc)
typedef unsigned long long cudaTextureObject_t;
typedef void (*cudaStreamCallback_t)(cudaStream_t, cudaError_t, void *);
typedef void (*cudaLogsCallback_t)(void *, cudaLogLevel, char *, size_t);
enum cudaDataType_t { CUDA_R_16F=2, CUDA_C_16F=6, CUDA_R_16BF=14, CUDA_C_16BF=15, CUDA_R_32F=0, CUDA_C_32F=4,
    CUDA_R_64F=1, CUDA_C_64F=5, CUDA_R_4I=16, CUDA_C_4I=17, CUDA_R_4U=18, CUDA_C_4U=19, CUDA_R_8I=3, CUDA_C_8I=7,
    CUDA_R_8U=8, CUDA_C_8U=9, CUDA_R_16I=20, CUDA_C_16I=21, CUDA_R_16U=22, CUDA_C_16U=23, CUDA_R_32I=10, CUDA_C_32I=11,
    CUDA_R_32U=12, CUDA_C_32U=13, CUDA_R_64I=24, CUDA_C_64I=25, CUDA_R_64U=26, CUDA_C_64U=27, CUDA_R_8F_E4M3=28,
    CUDA_R_8F_UE4M3=28, CUDA_R_8F_E5M2=29, CUDA_R_8F_UE8M0=30, CUDA_R_6F_E2M3=31, CUDA_R_6F_E3M2=32, CUDA_R_4F_E2M1=33
    };
typedef enum cudaDataType_t cudaDataType;
enum cudaEmulationStrategy_t { CUDA_EMULATION_STRATEGY_DEFAULT=0, CUDA_EMULATION_STRATEGY_PERFORMANT=1,
    CUDA_EMULATION_STRATEGY_EAGER=2 };
typedef enum cudaEmulationStrategy_t cudaEmulationStrategy;
enum cudaEmulationMantissaControl_t { CUDA_EMULATION_MANTISSA_CONTROL_DYNAMIC=0, CUDA_EMULATION_MANTISSA_CONTROL_FIXED=1
    };
typedef enum cudaEmulationMantissaControl_t cudaEmulationMantissaControl;
enum cudaEmulationSpecialValuesSupport_t { CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT=65535,
    CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_NONE=0, CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_INFINITY=1,
    CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_NAN=2 };
typedef enum cudaEmulationSpecialValuesSupport_t cudaEmulationSpecialValuesSupport;
enum libraryPropertyType_t { MAJOR_VERSION=0, MINOR_VERSION=1, PATCH_LEVEL=2 };
typedef enum libraryPropertyType_t libraryPropertyType;
typedef enum cudaDataType_t cudaDataType_t;
typedef enum cudaEmulationStrategy_t cudaEmulationStrategy_t;
typedef enum cudaEmulationMantissaControl_t cudaEmulationMantissaControl_t;
typedef enum cudaEmulationSpecialValuesSupport_t cudaEmulationSpecialValuesSupport_t;
typedef enum libraryPropertyType_t libraryPropertyType_t;
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterIoMemory 4
#define cudaHostRegisterReadOnly 8
#define cudaPeerAccessDefault 0
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventInterprocess 4
#define cudaEventRecordDefault 0
#define cudaEventRecordExternal 1
#define cudaEventWaitDefault 0
#define cudaEventWaitExternal 1
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceScheduleMask 7
#define cudaDeviceMapHost 8
#define cudaDeviceLmemResizeToMax 16
#define cudaDeviceSyncMemops 128
#define cudaDeviceMask 255
#define cudaArrayDefault 0
#define cudaArrayLayered 1
#define cudaArraySurfaceLoadStore 2
#define cudaArrayCubemap 4
#define cudaArrayTextureGather 8
#define cudaArrayColorAttachment 32
#define cudaArraySparse 64
#define cudaArrayDeferredMapping 128
#define cudaIpcMemLazyEnablePeerAccess 1
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaOccupancyDefault 0
#define cudaOccupancyDisableCachingOverride 1
#define cudaCpuDeviceId ((int)-1)
#define cudaInvalidDeviceId ((int)-2)
#define cudaInitDeviceFlagsAreValid 1
#define cudaArraySparsePropertiesSingleMipTail 1
#define cudaMemPoolCreateUsageHwDecompress 2
#define CUDA_IPC_HANDLE_SIZE 64
#define cudaExternalMemoryDedicated 1
#define cudaExternalSemaphoreSignalSkipNvSciBufMemSync 1
#define cudaExternalSemaphoreWaitSkipNvSciBufMemSync 2
#define cudaNvSciSyncAttrSignal 1
#define cudaNvSciSyncAttrWait 2
#define cudaGraphKernelNodePortDefault 0
#define cudaGraphKernelNodePortProgrammatic 1
#define cudaGraphKernelNodePortLaunchCompletion 2
#define cudaStreamAttrID cudaLaunchAttributeID
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaStreamAttributeSynchronizationPolicy cudaLaunchAttributeSynchronizationPolicy
#define cudaStreamAttributeMemSyncDomainMap cudaLaunchAttributeMemSyncDomainMap
#define cudaStreamAttributeMemSyncDomain cudaLaunchAttributeMemSyncDomain
#define cudaStreamAttributePriority cudaLaunchAttributePriority
#define cudaStreamAttrValue cudaLaunchAttributeValue
#define cudaKernelNodeAttrID cudaLaunchAttributeID
#define cudaKernelNodeAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaKernelNodeAttributeCooperative cudaLaunchAttributeCooperative
#define cudaKernelNodeAttributePriority cudaLaunchAttributePriority
#define cudaKernelNodeAttributeClusterDimension cudaLaunchAttributeClusterDimension
#define cudaKernelNodeAttributeClusterSchedulingPolicyPreference cudaLaunchAttributeClusterSchedulingPolicyPreference
#define cudaKernelNodeAttributeMemSyncDomainMap cudaLaunchAttributeMemSyncDomainMap
#define cudaKernelNodeAttributeMemSyncDomain cudaLaunchAttributeMemSyncDomain
#define cudaKernelNodeAttributePreferredSharedMemoryCarveout cudaLaunchAttributePreferredSharedMemoryCarveout
#define cudaKernelNodeAttributeDeviceUpdatableKernelNode cudaLaunchAttributeDeviceUpdatableKernelNode
#define cudaKernelNodeAttributeNvlinkUtilCentricScheduling cudaLaunchAttributeNvlinkUtilCentricScheduling
#define cudaKernelNodeAttrValue cudaLaunchAttributeValue
#define cudaSurfaceType1D 1
#define cudaSurfaceType2D 2
#define cudaSurfaceType3D 3
#define cudaSurfaceTypeCubemap 12
#define cudaSurfaceType1DLayered 241
#define cudaSurfaceType2DLayered 242
#define cudaSurfaceTypeCubemapLayered 252
#define cudaTextureType1D 1
#define cudaTextureType2D 2
#define cudaTextureType3D 3
#define cudaTextureTypeCubemap 12
#define cudaTextureType1DLayered 241
#define cudaTextureType2DLayered 242
#define cudaTextureTypeCubemapLayered 252

// `cudaGetDeviceProperties`, in terms of the device's attributes.
#pragma once
#pragma clang system_header

PF_FUNCTION int pf_attribute(cudaDeviceAttr which) {
    int value = 0;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}
#define PF_SET(field, name) properties->field = pf_attribute(cudaDevAttr##name);
#define PF_SET_2(field, name, x, y) PF_SET(field[0], name##x) PF_SET(field[1], name##y)
#define PF_SET_3(field, name, x, y, z) PF_SET_2(field, name, x, y) PF_SET(field[2], name##z)
// Textures and surfaces have limits of the same names.
#define PF_SET_IMAGE_LIMITS(kind)                                            \
    PF_SET(max##kind##1D, Max##kind##1DWidth)                                \
    PF_SET_2(max##kind##2D, Max##kind##2D, Width, Height)                    \
    PF_SET_3(max##kind##3D, Max##kind##3D, Width, Height, Depth)             \
    PF_SET_2(max##kind##1DLayered, Max##kind##1DLayered, Width, Layers)      \
    PF_SET_3(max##kind##2DLayered, Max##kind##2DLayered, Width, Height, Layers) \
    PF_SET(max##kind##Cubemap, Max##kind##CubemapWidth)                      \
    PF_SET_2(max##kind##CubemapLayered, Max##kind##CubemapLayered, Width, Layers)

PF_API cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    // The members that are left at 0 are of features that the emulator lacks.
    PF_TRY(PF_CALL(name_device, properties, sizeof *properties, offsetof(cudaDeviceProp, totalGlobalMem), device))
    PF_SET(major, ComputeCapabilityMajor) PF_SET(minor, ComputeCapabilityMinor)
    PF_SET(pciBusID, PciBusId) PF_SET(pciDeviceID, PciDeviceId) PF_SET(pciDomainID, PciDomainId)
    PF_SET(integrated, Integrated) PF_SET(tccDriver, TccDriver) PF_SET(ECCEnabled, EccEnabled)
    PF_SET(isMultiGpuBoard, IsMultiGpuBoard) PF_SET(multiGpuBoardGroupID, MultiGpuBoardGroupID)

    PF_SET(warpSize, WarpSize) PF_SET(maxThreadsPerBlock, MaxThreadsPerBlock)
    PF_SET_3(maxThreadsDim, MaxBlockDim, X, Y, Z) PF_SET_3(maxGridSize, MaxGridDim, X, Y, Z)
    PF_SET(multiProcessorCount, MultiProcessorCount) PF_SET(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor)
    PF_SET(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor)
    PF_SET(regsPerBlock, MaxRegistersPerBlock) PF_SET(regsPerMultiprocessor, MaxRegistersPerMultiprocessor)
    PF_SET(concurrentKernels, ConcurrentKernels) PF_SET(asyncEngineCount, AsyncEngineCount)
    PF_SET(streamPrioritiesSupported, StreamPrioritiesSupported) PF_SET(cooperativeLaunch, CooperativeLaunch)
    PF_SET(computePreemptionSupported, ComputePreemptionSupported)

    PF_SET(sharedMemPerBlock, MaxSharedMemoryPerBlock) PF_SET(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin)
    PF_SET(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor)
    PF_SET(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock) PF_SET(totalConstMem, TotalConstantMemory)
    PF_SET(memPitch, MaxPitch) PF_SET(memoryBusWidth, GlobalMemoryBusWidth)
    PF_SET(l2CacheSize, L2CacheSize) PF_SET(persistingL2CacheMaxSize, MaxPersistingL2CacheSize)
    PF_SET(globalL1CacheSupported, GlobalL1CacheSupported) PF_SET(localL1CacheSupported, LocalL1CacheSupported)
    PF_SET(unifiedAddressing, UnifiedAddressing) PF_SET(canMapHostMemory, CanMapHostMemory)
    PF_SET(managedMemory, ManagedMemory) PF_SET(concurrentManagedAccess, ConcurrentManagedAccess)
    PF_SET(pageableMemoryAccess, PageableMemoryAccess) PF_SET(hostRegisterSupported, HostRegisterSupported)
    PF_SET(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem)
    PF_SET(memoryPoolsSupported, MemoryPoolsSupported)

    PF_SET_IMAGE_LIMITS(Texture) PF_SET_IMAGE_LIMITS(Surface)
    PF_SET(maxTexture1DMipmap, MaxTexture1DMipmappedWidth) PF_SET_2(maxTexture2DMipmap, MaxTexture2DMipmapped, Width, Height)
    PF_SET_3(maxTexture2DLinear, MaxTexture2DLinear, Width, Height, Pitch)
    PF_SET_2(maxTexture2DGather, MaxTexture2DGather, Width, Height)
    PF_SET_3(maxTexture3DAlt, MaxTexture3D, WidthAlt, HeightAlt, DepthAlt)
    PF_SET(textureAlignment, TextureAlignment) PF_SET(texturePitchAlignment, TexturePitchAlignment)
    PF_SET(surfaceAlignment, SurfaceAlignment)

    PF_SET(clockRate, ClockRate) PF_SET(memoryClockRate, MemoryClockRate) PF_SET(computeMode, ComputeMode)
    PF_SET(kernelExecTimeoutEnabled, KernelExecTimeout) PF_SET(deviceOverlap, GpuOverlap)
    PF_SET(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio)
    PF_SET(maxTexture1DLinear, MaxTexture1DLinearWidth)
    return cudaSuccess;
}

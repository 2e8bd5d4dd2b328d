// Written by tools/record_cuda_types.py from the facts of CUDA 13.0. Do not edit.
#pragma once
#pragma clang system_header
#ifdef __cplusplus
PF_LACKS(CUresult,cuArray3DCreate) PF_LACKS(CUresult,cuArray3DGetDescriptor) PF_LACKS(CUresult,cuArrayCreate)
    PF_LACKS(CUresult,cuArrayDestroy) PF_LACKS(CUresult,cuArrayGetDescriptor)
    PF_LACKS(CUresult,cuArrayGetMemoryRequirements) PF_LACKS(CUresult,cuArrayGetPlane)
    PF_LACKS(CUresult,cuArrayGetSparseProperties) PF_LACKS(CUresult,cuCheckpointProcessCheckpoint)
    PF_LACKS(CUresult,cuCheckpointProcessGetRestoreThreadId) PF_LACKS(CUresult,cuCheckpointProcessGetState)
    PF_LACKS(CUresult,cuCheckpointProcessLock) PF_LACKS(CUresult,cuCheckpointProcessRestore)
    PF_LACKS(CUresult,cuCheckpointProcessUnlock) PF_LACKS(CUresult,cuCoredumpGetAttribute)
    PF_LACKS(CUresult,cuCoredumpGetAttributeGlobal) PF_LACKS(CUresult,cuCoredumpSetAttribute)
    PF_LACKS(CUresult,cuCoredumpSetAttributeGlobal) PF_LACKS(CUresult,cuCtxAttach) PF_LACKS(CUresult,cuCtxCreate)
    PF_LACKS(CUresult,cuCtxDestroy) PF_LACKS(CUresult,cuCtxDetach) PF_LACKS(CUresult,cuCtxDisablePeerAccess)
    PF_LACKS(CUresult,cuCtxEnablePeerAccess) PF_LACKS(CUresult,cuCtxFromGreenCtx) PF_LACKS(CUresult,cuCtxGetApiVersion)
    PF_LACKS(CUresult,cuCtxGetCacheConfig) PF_LACKS(CUresult,cuCtxGetCurrent) PF_LACKS(CUresult,cuCtxGetDevResource)
    PF_LACKS(CUresult,cuCtxGetDevice) PF_LACKS(CUresult,cuCtxGetExecAffinity) PF_LACKS(CUresult,cuCtxGetFlags)
    PF_LACKS(CUresult,cuCtxGetId) PF_LACKS(CUresult,cuCtxGetLimit) PF_LACKS(CUresult,cuCtxGetSharedMemConfig)
    PF_LACKS(CUresult,cuCtxGetStreamPriorityRange) PF_LACKS(CUresult,cuCtxPopCurrent)
    PF_LACKS(CUresult,cuCtxPushCurrent) PF_LACKS(CUresult,cuCtxRecordEvent)
    PF_LACKS(CUresult,cuCtxResetPersistingL2Cache) PF_LACKS(CUresult,cuCtxSetCacheConfig)
    PF_LACKS(CUresult,cuCtxSetCurrent) PF_LACKS(CUresult,cuCtxSetFlags) PF_LACKS(CUresult,cuCtxSetLimit)
    PF_LACKS(CUresult,cuCtxSetSharedMemConfig) PF_LACKS(CUresult,cuCtxSynchronize) PF_LACKS(CUresult,cuCtxWaitEvent)
    PF_LACKS(CUresult,cuDestroyExternalMemory) PF_LACKS(CUresult,cuDestroyExternalSemaphore)
    PF_LACKS(CUresult,cuDevResourceGenerateDesc) PF_LACKS(CUresult,cuDevSmResourceSplitByCount)
    PF_LACKS(CUresult,cuDeviceCanAccessPeer) PF_LACKS(CUresult,cuDeviceComputeCapability) PF_LACKS(CUresult,cuDeviceGet)
    PF_LACKS(CUresult,cuDeviceGetAttribute) PF_LACKS(CUresult,cuDeviceGetByPCIBusId) PF_LACKS(CUresult,cuDeviceGetCount)
    PF_LACKS(CUresult,cuDeviceGetDefaultMemPool) PF_LACKS(CUresult,cuDeviceGetDevResource)
    PF_LACKS(CUresult,cuDeviceGetExecAffinitySupport) PF_LACKS(CUresult,cuDeviceGetGraphMemAttribute)
    PF_LACKS(CUresult,cuDeviceGetHostAtomicCapabilities) PF_LACKS(CUresult,cuDeviceGetLuid)
    PF_LACKS(CUresult,cuDeviceGetMemPool) PF_LACKS(CUresult,cuDeviceGetName)
    PF_LACKS(CUresult,cuDeviceGetNvSciSyncAttributes) PF_LACKS(CUresult,cuDeviceGetP2PAtomicCapabilities)
    PF_LACKS(CUresult,cuDeviceGetP2PAttribute) PF_LACKS(CUresult,cuDeviceGetPCIBusId)
    PF_LACKS(CUresult,cuDeviceGetProperties) PF_LACKS(CUresult,cuDeviceGetTexture1DLinearMaxWidth)
    PF_LACKS(CUresult,cuDeviceGetUuid) PF_LACKS(CUresult,cuDeviceGraphMemTrim)
    PF_LACKS(CUresult,cuDevicePrimaryCtxGetState) PF_LACKS(CUresult,cuDevicePrimaryCtxRelease)
    PF_LACKS(CUresult,cuDevicePrimaryCtxReset) PF_LACKS(CUresult,cuDevicePrimaryCtxRetain)
    PF_LACKS(CUresult,cuDevicePrimaryCtxSetFlags) PF_LACKS(CUresult,cuDeviceRegisterAsyncNotification)
    PF_LACKS(CUresult,cuDeviceSetGraphMemAttribute) PF_LACKS(CUresult,cuDeviceSetMemPool)
    PF_LACKS(CUresult,cuDeviceTotalMem) PF_LACKS(CUresult,cuDeviceUnregisterAsyncNotification)
    PF_LACKS(CUresult,cuDriverGetVersion) PF_LACKS(CUresult,cuEventCreate) PF_LACKS(CUresult,cuEventDestroy)
    PF_LACKS(CUresult,cuEventElapsedTime) PF_LACKS(CUresult,cuEventQuery) PF_LACKS(CUresult,cuEventRecord)
    PF_LACKS(CUresult,cuEventRecordWithFlags) PF_LACKS(CUresult,cuEventSynchronize)
    PF_LACKS(CUresult,cuExternalMemoryGetMappedBuffer) PF_LACKS(CUresult,cuExternalMemoryGetMappedMipmappedArray)
    PF_LACKS(CUresult,cuFlushGPUDirectRDMAWrites) PF_LACKS(CUresult,cuFuncGetAttribute)
    PF_LACKS(CUresult,cuFuncGetModule) PF_LACKS(CUresult,cuFuncGetName) PF_LACKS(CUresult,cuFuncGetParamInfo)
    PF_LACKS(CUresult,cuFuncIsLoaded) PF_LACKS(CUresult,cuFuncLoad) PF_LACKS(CUresult,cuFuncSetAttribute)
    PF_LACKS(CUresult,cuFuncSetBlockShape) PF_LACKS(CUresult,cuFuncSetCacheConfig)
    PF_LACKS(CUresult,cuFuncSetSharedMemConfig) PF_LACKS(CUresult,cuFuncSetSharedSize) PF_LACKS(CUresult,cuGetErrorName)
    PF_LACKS(CUresult,cuGetErrorString) PF_LACKS(CUresult,cuGetExportTable) PF_LACKS(CUresult,cuGetProcAddress)
    PF_LACKS(CUresult,cuGraphAddBatchMemOpNode) PF_LACKS(CUresult,cuGraphAddChildGraphNode)
    PF_LACKS(CUresult,cuGraphAddDependencies) PF_LACKS(CUresult,cuGraphAddEmptyNode)
    PF_LACKS(CUresult,cuGraphAddEventRecordNode) PF_LACKS(CUresult,cuGraphAddEventWaitNode)
    PF_LACKS(CUresult,cuGraphAddExternalSemaphoresSignalNode) PF_LACKS(CUresult,cuGraphAddExternalSemaphoresWaitNode)
    PF_LACKS(CUresult,cuGraphAddHostNode) PF_LACKS(CUresult,cuGraphAddKernelNode)
    PF_LACKS(CUresult,cuGraphAddMemAllocNode) PF_LACKS(CUresult,cuGraphAddMemFreeNode)
    PF_LACKS(CUresult,cuGraphAddMemcpyNode) PF_LACKS(CUresult,cuGraphAddMemsetNode) PF_LACKS(CUresult,cuGraphAddNode)
    PF_LACKS(CUresult,cuGraphBatchMemOpNodeGetParams) PF_LACKS(CUresult,cuGraphBatchMemOpNodeSetParams)
    PF_LACKS(CUresult,cuGraphChildGraphNodeGetGraph) PF_LACKS(CUresult,cuGraphClone)
    PF_LACKS(CUresult,cuGraphConditionalHandleCreate) PF_LACKS(CUresult,cuGraphCreate)
    PF_LACKS(CUresult,cuGraphDebugDotPrint) PF_LACKS(CUresult,cuGraphDestroy) PF_LACKS(CUresult,cuGraphDestroyNode)
    PF_LACKS(CUresult,cuGraphEventRecordNodeGetEvent) PF_LACKS(CUresult,cuGraphEventRecordNodeSetEvent)
    PF_LACKS(CUresult,cuGraphEventWaitNodeGetEvent) PF_LACKS(CUresult,cuGraphEventWaitNodeSetEvent)
    PF_LACKS(CUresult,cuGraphExecBatchMemOpNodeSetParams) PF_LACKS(CUresult,cuGraphExecChildGraphNodeSetParams)
    PF_LACKS(CUresult,cuGraphExecDestroy) PF_LACKS(CUresult,cuGraphExecEventRecordNodeSetEvent)
    PF_LACKS(CUresult,cuGraphExecEventWaitNodeSetEvent)
    PF_LACKS(CUresult,cuGraphExecExternalSemaphoresSignalNodeSetParams)
    PF_LACKS(CUresult,cuGraphExecExternalSemaphoresWaitNodeSetParams) PF_LACKS(CUresult,cuGraphExecGetFlags)
    PF_LACKS(CUresult,cuGraphExecHostNodeSetParams) PF_LACKS(CUresult,cuGraphExecKernelNodeSetParams)
    PF_LACKS(CUresult,cuGraphExecMemcpyNodeSetParams) PF_LACKS(CUresult,cuGraphExecMemsetNodeSetParams)
    PF_LACKS(CUresult,cuGraphExecNodeSetParams) PF_LACKS(CUresult,cuGraphExecUpdate)
    PF_LACKS(CUresult,cuGraphExternalSemaphoresSignalNodeGetParams)
    PF_LACKS(CUresult,cuGraphExternalSemaphoresSignalNodeSetParams)
    PF_LACKS(CUresult,cuGraphExternalSemaphoresWaitNodeGetParams)
    PF_LACKS(CUresult,cuGraphExternalSemaphoresWaitNodeSetParams) PF_LACKS(CUresult,cuGraphGetEdges)
    PF_LACKS(CUresult,cuGraphGetNodes) PF_LACKS(CUresult,cuGraphGetRootNodes)
    PF_LACKS(CUresult,cuGraphHostNodeGetParams) PF_LACKS(CUresult,cuGraphHostNodeSetParams)
    PF_LACKS(CUresult,cuGraphInstantiateWithFlags) PF_LACKS(CUresult,cuGraphInstantiateWithParams)
    PF_LACKS(CUresult,cuGraphKernelNodeCopyAttributes) PF_LACKS(CUresult,cuGraphKernelNodeGetAttribute)
    PF_LACKS(CUresult,cuGraphKernelNodeGetParams) PF_LACKS(CUresult,cuGraphKernelNodeSetAttribute)
    PF_LACKS(CUresult,cuGraphKernelNodeSetParams) PF_LACKS(CUresult,cuGraphLaunch)
    PF_LACKS(CUresult,cuGraphMemAllocNodeGetParams) PF_LACKS(CUresult,cuGraphMemFreeNodeGetParams)
    PF_LACKS(CUresult,cuGraphMemcpyNodeGetParams) PF_LACKS(CUresult,cuGraphMemcpyNodeSetParams)
    PF_LACKS(CUresult,cuGraphMemsetNodeGetParams) PF_LACKS(CUresult,cuGraphMemsetNodeSetParams)
    PF_LACKS(CUresult,cuGraphNodeFindInClone) PF_LACKS(CUresult,cuGraphNodeGetDependencies)
    PF_LACKS(CUresult,cuGraphNodeGetDependentNodes) PF_LACKS(CUresult,cuGraphNodeGetEnabled)
    PF_LACKS(CUresult,cuGraphNodeGetType) PF_LACKS(CUresult,cuGraphNodeSetEnabled)
    PF_LACKS(CUresult,cuGraphNodeSetParams) PF_LACKS(CUresult,cuGraphReleaseUserObject)
    PF_LACKS(CUresult,cuGraphRemoveDependencies) PF_LACKS(CUresult,cuGraphRetainUserObject)
    PF_LACKS(CUresult,cuGraphUpload) PF_LACKS(CUresult,cuGraphicsMapResources)
    PF_LACKS(CUresult,cuGraphicsResourceGetMappedMipmappedArray) PF_LACKS(CUresult,cuGraphicsResourceGetMappedPointer)
    PF_LACKS(CUresult,cuGraphicsResourceSetMapFlags) PF_LACKS(CUresult,cuGraphicsSubResourceGetMappedArray)
    PF_LACKS(CUresult,cuGraphicsUnmapResources) PF_LACKS(CUresult,cuGraphicsUnregisterResource)
    PF_LACKS(CUresult,cuGreenCtxCreate) PF_LACKS(CUresult,cuGreenCtxDestroy) PF_LACKS(CUresult,cuGreenCtxGetDevResource)
    PF_LACKS(CUresult,cuGreenCtxGetId) PF_LACKS(CUresult,cuGreenCtxRecordEvent)
    PF_LACKS(CUresult,cuGreenCtxStreamCreate) PF_LACKS(CUresult,cuGreenCtxWaitEvent)
    PF_LACKS(CUresult,cuImportExternalMemory) PF_LACKS(CUresult,cuImportExternalSemaphore) PF_LACKS(CUresult,cuInit)
    PF_LACKS(CUresult,cuIpcCloseMemHandle) PF_LACKS(CUresult,cuIpcGetEventHandle) PF_LACKS(CUresult,cuIpcGetMemHandle)
    PF_LACKS(CUresult,cuIpcOpenEventHandle) PF_LACKS(CUresult,cuIpcOpenMemHandle)
    PF_LACKS(CUresult,cuKernelGetAttribute) PF_LACKS(CUresult,cuKernelGetFunction) PF_LACKS(CUresult,cuKernelGetLibrary)
    PF_LACKS(CUresult,cuKernelGetName) PF_LACKS(CUresult,cuKernelGetParamInfo) PF_LACKS(CUresult,cuKernelSetAttribute)
    PF_LACKS(CUresult,cuKernelSetCacheConfig) PF_LACKS(CUresult,cuLaunch) PF_LACKS(CUresult,cuLaunchCooperativeKernel)
    PF_LACKS(CUresult,cuLaunchCooperativeKernelMultiDevice) PF_LACKS(CUresult,cuLaunchGrid)
    PF_LACKS(CUresult,cuLaunchGridAsync) PF_LACKS(CUresult,cuLaunchHostFunc) PF_LACKS(CUresult,cuLaunchKernel)
    PF_LACKS(CUresult,cuLaunchKernelEx) PF_LACKS(CUresult,cuLibraryEnumerateKernels)
    PF_LACKS(CUresult,cuLibraryGetGlobal) PF_LACKS(CUresult,cuLibraryGetKernel)
    PF_LACKS(CUresult,cuLibraryGetKernelCount) PF_LACKS(CUresult,cuLibraryGetManaged)
    PF_LACKS(CUresult,cuLibraryGetModule) PF_LACKS(CUresult,cuLibraryGetUnifiedFunction)
    PF_LACKS(CUresult,cuLibraryLoadData) PF_LACKS(CUresult,cuLibraryLoadFromFile) PF_LACKS(CUresult,cuLibraryUnload)
    PF_LACKS(CUresult,cuLinkAddData) PF_LACKS(CUresult,cuLinkAddFile) PF_LACKS(CUresult,cuLinkComplete)
    PF_LACKS(CUresult,cuLinkCreate) PF_LACKS(CUresult,cuLinkDestroy) PF_LACKS(CUresult,cuLogsCurrent)
    PF_LACKS(CUresult,cuLogsDumpToFile) PF_LACKS(CUresult,cuLogsDumpToMemory) PF_LACKS(CUresult,cuLogsRegisterCallback)
    PF_LACKS(CUresult,cuLogsUnregisterCallback) PF_LACKS(CUresult,cuMemAddressFree)
    PF_LACKS(CUresult,cuMemAddressReserve) PF_LACKS(CUresult,cuMemAdvise) PF_LACKS(CUresult,cuMemAlloc)
    PF_LACKS(CUresult,cuMemAllocAsync) PF_LACKS(CUresult,cuMemAllocFromPoolAsync) PF_LACKS(CUresult,cuMemAllocHost)
    PF_LACKS(CUresult,cuMemAllocManaged) PF_LACKS(CUresult,cuMemAllocPitch) PF_LACKS(CUresult,cuMemBatchDecompressAsync)
    PF_LACKS(CUresult,cuMemCreate) PF_LACKS(CUresult,cuMemDiscardAndPrefetchBatchAsync)
    PF_LACKS(CUresult,cuMemDiscardBatchAsync) PF_LACKS(CUresult,cuMemExportToShareableHandle)
    PF_LACKS(CUresult,cuMemFree) PF_LACKS(CUresult,cuMemFreeAsync) PF_LACKS(CUresult,cuMemFreeHost)
    PF_LACKS(CUresult,cuMemGetAccess) PF_LACKS(CUresult,cuMemGetAddressRange)
    PF_LACKS(CUresult,cuMemGetAllocationGranularity) PF_LACKS(CUresult,cuMemGetAllocationPropertiesFromHandle)
    PF_LACKS(CUresult,cuMemGetDefaultMemPool) PF_LACKS(CUresult,cuMemGetHandleForAddressRange)
    PF_LACKS(CUresult,cuMemGetInfo) PF_LACKS(CUresult,cuMemGetMemPool) PF_LACKS(CUresult,cuMemHostAlloc)
    PF_LACKS(CUresult,cuMemHostGetDevicePointer) PF_LACKS(CUresult,cuMemHostGetFlags)
    PF_LACKS(CUresult,cuMemHostRegister) PF_LACKS(CUresult,cuMemHostUnregister)
    PF_LACKS(CUresult,cuMemImportFromShareableHandle) PF_LACKS(CUresult,cuMemMap) PF_LACKS(CUresult,cuMemMapArrayAsync)
    PF_LACKS(CUresult,cuMemPoolCreate) PF_LACKS(CUresult,cuMemPoolDestroy) PF_LACKS(CUresult,cuMemPoolExportPointer)
    PF_LACKS(CUresult,cuMemPoolExportToShareableHandle) PF_LACKS(CUresult,cuMemPoolGetAccess)
    PF_LACKS(CUresult,cuMemPoolGetAttribute) PF_LACKS(CUresult,cuMemPoolImportFromShareableHandle)
    PF_LACKS(CUresult,cuMemPoolImportPointer) PF_LACKS(CUresult,cuMemPoolSetAccess)
    PF_LACKS(CUresult,cuMemPoolSetAttribute) PF_LACKS(CUresult,cuMemPoolTrimTo) PF_LACKS(CUresult,cuMemPrefetchAsync)
    PF_LACKS(CUresult,cuMemPrefetchBatchAsync) PF_LACKS(CUresult,cuMemRangeGetAttribute)
    PF_LACKS(CUresult,cuMemRangeGetAttributes) PF_LACKS(CUresult,cuMemRelease)
    PF_LACKS(CUresult,cuMemRetainAllocationHandle) PF_LACKS(CUresult,cuMemSetAccess) PF_LACKS(CUresult,cuMemSetMemPool)
    PF_LACKS(CUresult,cuMemUnmap) PF_LACKS(CUresult,cuMemcpy) PF_LACKS(CUresult,cuMemcpy2D)
    PF_LACKS(CUresult,cuMemcpy2DAsync) PF_LACKS(CUresult,cuMemcpy2DUnaligned) PF_LACKS(CUresult,cuMemcpy3D)
    PF_LACKS(CUresult,cuMemcpy3DAsync) PF_LACKS(CUresult,cuMemcpy3DBatchAsync) PF_LACKS(CUresult,cuMemcpy3DPeer)
    PF_LACKS(CUresult,cuMemcpy3DPeerAsync) PF_LACKS(CUresult,cuMemcpyAsync) PF_LACKS(CUresult,cuMemcpyAtoA)
    PF_LACKS(CUresult,cuMemcpyAtoD) PF_LACKS(CUresult,cuMemcpyAtoH) PF_LACKS(CUresult,cuMemcpyAtoHAsync)
    PF_LACKS(CUresult,cuMemcpyBatchAsync) PF_LACKS(CUresult,cuMemcpyDtoA) PF_LACKS(CUresult,cuMemcpyDtoD)
    PF_LACKS(CUresult,cuMemcpyDtoDAsync) PF_LACKS(CUresult,cuMemcpyDtoH) PF_LACKS(CUresult,cuMemcpyDtoHAsync)
    PF_LACKS(CUresult,cuMemcpyHtoA) PF_LACKS(CUresult,cuMemcpyHtoAAsync) PF_LACKS(CUresult,cuMemcpyHtoD)
    PF_LACKS(CUresult,cuMemcpyHtoDAsync) PF_LACKS(CUresult,cuMemcpyPeer) PF_LACKS(CUresult,cuMemcpyPeerAsync)
    PF_LACKS(CUresult,cuMemsetD16) PF_LACKS(CUresult,cuMemsetD16Async) PF_LACKS(CUresult,cuMemsetD2D16)
    PF_LACKS(CUresult,cuMemsetD2D16Async) PF_LACKS(CUresult,cuMemsetD2D32) PF_LACKS(CUresult,cuMemsetD2D32Async)
    PF_LACKS(CUresult,cuMemsetD2D8) PF_LACKS(CUresult,cuMemsetD2D8Async) PF_LACKS(CUresult,cuMemsetD32)
    PF_LACKS(CUresult,cuMemsetD32Async) PF_LACKS(CUresult,cuMemsetD8) PF_LACKS(CUresult,cuMemsetD8Async)
    PF_LACKS(CUresult,cuMipmappedArrayCreate) PF_LACKS(CUresult,cuMipmappedArrayDestroy)
    PF_LACKS(CUresult,cuMipmappedArrayGetLevel) PF_LACKS(CUresult,cuMipmappedArrayGetMemoryRequirements)
    PF_LACKS(CUresult,cuMipmappedArrayGetSparseProperties) PF_LACKS(CUresult,cuModuleEnumerateFunctions)
    PF_LACKS(CUresult,cuModuleGetFunction) PF_LACKS(CUresult,cuModuleGetFunctionCount)
    PF_LACKS(CUresult,cuModuleGetGlobal) PF_LACKS(CUresult,cuModuleGetLoadingMode) PF_LACKS(CUresult,cuModuleGetSurfRef)
    PF_LACKS(CUresult,cuModuleGetTexRef) PF_LACKS(CUresult,cuModuleLoad) PF_LACKS(CUresult,cuModuleLoadData)
    PF_LACKS(CUresult,cuModuleLoadDataEx) PF_LACKS(CUresult,cuModuleLoadFatBinary) PF_LACKS(CUresult,cuModuleUnload)
    PF_LACKS(CUresult,cuMulticastAddDevice) PF_LACKS(CUresult,cuMulticastBindAddr) PF_LACKS(CUresult,cuMulticastBindMem)
    PF_LACKS(CUresult,cuMulticastCreate) PF_LACKS(CUresult,cuMulticastGetGranularity)
    PF_LACKS(CUresult,cuMulticastUnbind) PF_LACKS(CUresult,cuOccupancyAvailableDynamicSMemPerBlock)
    PF_LACKS(CUresult,cuOccupancyMaxActiveBlocksPerMultiprocessor)
    PF_LACKS(CUresult,cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
    PF_LACKS(CUresult,cuOccupancyMaxActiveClusters) PF_LACKS(CUresult,cuOccupancyMaxPotentialBlockSize)
    PF_LACKS(CUresult,cuOccupancyMaxPotentialBlockSizeWithFlags) PF_LACKS(CUresult,cuOccupancyMaxPotentialClusterSize)
    PF_LACKS(CUresult,cuParamSetSize) PF_LACKS(CUresult,cuParamSetTexRef) PF_LACKS(CUresult,cuParamSetf)
    PF_LACKS(CUresult,cuParamSeti) PF_LACKS(CUresult,cuParamSetv) PF_LACKS(CUresult,cuPointerGetAttribute)
    PF_LACKS(CUresult,cuPointerGetAttributes) PF_LACKS(CUresult,cuPointerSetAttribute)
    PF_LACKS(CUresult,cuSignalExternalSemaphoresAsync) PF_LACKS(CUresult,cuStreamAddCallback)
    PF_LACKS(CUresult,cuStreamAttachMemAsync) PF_LACKS(CUresult,cuStreamBatchMemOp)
    PF_LACKS(CUresult,cuStreamBeginCapture) PF_LACKS(CUresult,cuStreamBeginCaptureToGraph)
    PF_LACKS(CUresult,cuStreamCopyAttributes) PF_LACKS(CUresult,cuStreamCreate)
    PF_LACKS(CUresult,cuStreamCreateWithPriority) PF_LACKS(CUresult,cuStreamDestroy)
    PF_LACKS(CUresult,cuStreamEndCapture) PF_LACKS(CUresult,cuStreamGetAttribute)
    PF_LACKS(CUresult,cuStreamGetCaptureInfo) PF_LACKS(CUresult,cuStreamGetCtx) PF_LACKS(CUresult,cuStreamGetDevice)
    PF_LACKS(CUresult,cuStreamGetFlags) PF_LACKS(CUresult,cuStreamGetGreenCtx) PF_LACKS(CUresult,cuStreamGetId)
    PF_LACKS(CUresult,cuStreamGetPriority) PF_LACKS(CUresult,cuStreamIsCapturing) PF_LACKS(CUresult,cuStreamQuery)
    PF_LACKS(CUresult,cuStreamSetAttribute) PF_LACKS(CUresult,cuStreamSynchronize)
    PF_LACKS(CUresult,cuStreamUpdateCaptureDependencies) PF_LACKS(CUresult,cuStreamWaitEvent)
    PF_LACKS(CUresult,cuStreamWaitValue32) PF_LACKS(CUresult,cuStreamWaitValue64)
    PF_LACKS(CUresult,cuStreamWriteValue32) PF_LACKS(CUresult,cuStreamWriteValue64)
    PF_LACKS(CUresult,cuSurfObjectCreate) PF_LACKS(CUresult,cuSurfObjectDestroy)
    PF_LACKS(CUresult,cuSurfObjectGetResourceDesc) PF_LACKS(CUresult,cuSurfRefGetArray)
    PF_LACKS(CUresult,cuSurfRefSetArray) PF_LACKS(CUresult,cuTensorMapEncodeIm2col)
    PF_LACKS(CUresult,cuTensorMapEncodeIm2colWide) PF_LACKS(CUresult,cuTensorMapEncodeTiled)
    PF_LACKS(CUresult,cuTensorMapReplaceAddress) PF_LACKS(CUresult,cuTexObjectCreate)
    PF_LACKS(CUresult,cuTexObjectDestroy) PF_LACKS(CUresult,cuTexObjectGetResourceDesc)
    PF_LACKS(CUresult,cuTexObjectGetResourceViewDesc) PF_LACKS(CUresult,cuTexObjectGetTextureDesc)
    PF_LACKS(CUresult,cuTexRefCreate) PF_LACKS(CUresult,cuTexRefDestroy) PF_LACKS(CUresult,cuTexRefGetAddress)
    PF_LACKS(CUresult,cuTexRefGetAddressMode) PF_LACKS(CUresult,cuTexRefGetArray)
    PF_LACKS(CUresult,cuTexRefGetBorderColor) PF_LACKS(CUresult,cuTexRefGetFilterMode)
    PF_LACKS(CUresult,cuTexRefGetFlags) PF_LACKS(CUresult,cuTexRefGetFormat) PF_LACKS(CUresult,cuTexRefGetMaxAnisotropy)
    PF_LACKS(CUresult,cuTexRefGetMipmapFilterMode) PF_LACKS(CUresult,cuTexRefGetMipmapLevelBias)
    PF_LACKS(CUresult,cuTexRefGetMipmapLevelClamp) PF_LACKS(CUresult,cuTexRefGetMipmappedArray)
    PF_LACKS(CUresult,cuTexRefSetAddress) PF_LACKS(CUresult,cuTexRefSetAddress2D)
    PF_LACKS(CUresult,cuTexRefSetAddressMode) PF_LACKS(CUresult,cuTexRefSetArray)
    PF_LACKS(CUresult,cuTexRefSetBorderColor) PF_LACKS(CUresult,cuTexRefSetFilterMode)
    PF_LACKS(CUresult,cuTexRefSetFlags) PF_LACKS(CUresult,cuTexRefSetFormat) PF_LACKS(CUresult,cuTexRefSetMaxAnisotropy)
    PF_LACKS(CUresult,cuTexRefSetMipmapFilterMode) PF_LACKS(CUresult,cuTexRefSetMipmapLevelBias)
    PF_LACKS(CUresult,cuTexRefSetMipmapLevelClamp) PF_LACKS(CUresult,cuTexRefSetMipmappedArray)
    PF_LACKS(CUresult,cuThreadExchangeStreamCaptureMode) PF_LACKS(CUresult,cuUserObjectCreate)
    PF_LACKS(CUresult,cuUserObjectRelease) PF_LACKS(CUresult,cuUserObjectRetain)
    PF_LACKS(CUresult,cuWaitExternalSemaphoresAsync)
#endif
#define cuDeviceTotalMem_v2 cuDeviceTotalMem
#define cuCtxCreate_v4 cuCtxCreate
#define cuModuleGetGlobal_v2 cuModuleGetGlobal
#define cuMemGetInfo_v2 cuMemGetInfo
#define cuMemAlloc_v2 cuMemAlloc
#define cuMemAllocPitch_v2 cuMemAllocPitch
#define cuMemFree_v2 cuMemFree
#define cuMemGetAddressRange_v2 cuMemGetAddressRange
#define cuMemAllocHost_v2 cuMemAllocHost
#define cuMemHostGetDevicePointer_v2 cuMemHostGetDevicePointer
#define cuMemAdvise_v2 cuMemAdvise
#define cuArrayCreate_v2 cuArrayCreate
#define cuArrayGetDescriptor_v2 cuArrayGetDescriptor
#define cuArray3DCreate_v2 cuArray3DCreate
#define cuArray3DGetDescriptor_v2 cuArray3DGetDescriptor
#define cuTexRefSetAddress_v2 cuTexRefSetAddress
#define cuTexRefGetAddress_v2 cuTexRefGetAddress
#define cuGraphicsResourceGetMappedPointer_v2 cuGraphicsResourceGetMappedPointer
#define cuCtxDestroy_v2 cuCtxDestroy
#define cuCtxPopCurrent_v2 cuCtxPopCurrent
#define cuCtxPushCurrent_v2 cuCtxPushCurrent
#define cuStreamDestroy_v2 cuStreamDestroy
#define cuEventDestroy_v2 cuEventDestroy
#define cuTexRefSetAddress2D_v3 cuTexRefSetAddress2D
#define cuLinkCreate_v2 cuLinkCreate
#define cuLinkAddData_v2 cuLinkAddData
#define cuLinkAddFile_v2 cuLinkAddFile
#define cuMemHostRegister_v2 cuMemHostRegister
#define cuGraphicsResourceSetMapFlags_v2 cuGraphicsResourceSetMapFlags
#define cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxRelease
#define cuDevicePrimaryCtxReset_v2 cuDevicePrimaryCtxReset
#define cuDevicePrimaryCtxSetFlags_v2 cuDevicePrimaryCtxSetFlags
#define cuDeviceGetUuid_v2 cuDeviceGetUuid
#define cuIpcOpenMemHandle_v2 cuIpcOpenMemHandle
#define cuGraphExecUpdate_v2 cuGraphExecUpdate
#define cuGetProcAddress_v2 cuGetProcAddress
#define cuGraphAddKernelNode_v2 cuGraphAddKernelNode
#define cuGraphKernelNodeGetParams_v2 cuGraphKernelNodeGetParams
#define cuGraphKernelNodeSetParams_v2 cuGraphKernelNodeSetParams
#define cuGraphExecKernelNodeSetParams_v2 cuGraphExecKernelNodeSetParams
#define cuGraphGetEdges_v2 cuGraphGetEdges
#define cuGraphNodeGetDependencies_v2 cuGraphNodeGetDependencies
#define cuGraphNodeGetDependentNodes_v2 cuGraphNodeGetDependentNodes
#define cuGraphAddDependencies_v2 cuGraphAddDependencies
#define cuGraphRemoveDependencies_v2 cuGraphRemoveDependencies
#define cuGraphAddNode_v2 cuGraphAddNode
#define cuEventElapsedTime_v2 cuEventElapsedTime

"""`pycuda.driver`."""

from checker.emulator.exceptions import CompileError, Error, LaunchError, LogicError, MemoryError, RuntimeError
from checker.emulator.pycuda._arguments import ArgumentHandler, In, InOut, Out
from checker.emulator.pycuda._context import (
    Context,
    Device,
    ctx_flags,
    device_attribute,
    event_flags,
    func_cache,
    get_driver_version,
    get_version,
    init,
    limit,
)
from checker.emulator.pycuda._function import Function, function_attribute
from checker.emulator.pycuda._memcpy2d import Memcpy2D
from checker.emulator.pycuda._memory import (
    DeviceAllocation,
    PointerHolderBase,
    from_device,
    from_device_like,
    mem_alloc,
    mem_alloc_like,
    mem_alloc_pitch,
    mem_get_address_range,
    mem_get_info,
    memcpy_dtod,
    memcpy_dtod_async,
    memcpy_dtoh,
    memcpy_dtoh_async,
    memcpy_htod,
    memcpy_htod_async,
    memset_d2d8,
    memset_d2d8_async,
    memset_d2d16,
    memset_d2d16_async,
    memset_d2d32,
    memset_d2d32_async,
    memset_d8,
    memset_d8_async,
    memset_d16,
    memset_d16_async,
    memset_d32,
    memset_d32_async,
    to_device,
)
from checker.emulator.pycuda._pagelocked import (
    AlignedHostAllocation,
    HostPointer,
    PagelockedHostAllocation,
    aligned_empty,
    aligned_empty_like,
    aligned_zeros,
    aligned_zeros_like,
    host_alloc_flags,
    pagelocked_empty,
    pagelocked_empty_like,
    pagelocked_zeros,
    pagelocked_zeros_like,
    register_host_memory,
)
from checker.emulator.pycuda._streams import Event, Stream
from checker.emulator.pycuda._strict import missing_names

__getattr__ = missing_names(
    "pycuda.driver",
    "RegisteredHostMemory mem_host_register_flags "
    "Array ArrayDescriptor ArrayDescriptor3D CUDA_DEBUGGING DeviceMemoryPool HostAllocation IPCMemoryHandle Linker "
    "ManagedAllocation ManagedAllocationOrStub Memcpy3D Memcpy3DPeer Module PageLockedAllocator PageLockedMemoryPool "
    "PooledDeviceAllocation PooledHostAllocation SurfaceReference TRSA_OVERRIDE_FORMAT TRSF_NORMALIZED_COORDINATES "
    "TRSF_READ_AS_INTEGER TR_DEFAULT TextureReference address_mode array3d_flags array_cubemap_face array_format "
    "bind_array_to_texref bitlog2 compute_mode dtype_to_array_format filter_mode gpuarray_to_array "
    "graphics_register_flags have_gl_ext initialize_profiler ipc_mem_flags jit_fallback jit_input_type jit_option "
    "jit_target make_multichannel_2d_array managed_empty managed_empty_like managed_zeros managed_zeros_like "
    "matrix_to_array matrix_to_texref mem_attach_flags mem_get_ipc_handle memcpy_atoa memcpy_atod memcpy_dtoa "
    "memcpy_peer memcpy_peer_async memory_type module_from_buffer module_from_file np_to_array pointer_attribute "
    "profiler_output_mode py_memcpy_atoh py_memcpy_htoa set_debugging shared_config start_profiler stop_profiler ",
)

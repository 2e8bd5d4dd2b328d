"""`pycuda.driver`."""

from checker.emulator.pycuda._arguments import ArgumentHandler, In, InOut, Out
from checker.emulator.pycuda._context import (
    Context,
    Device,
    device_attribute,
    get_driver_version,
    get_version,
    init,
)
from checker.emulator.pycuda._enumerations import (
    compute_mode,
    ctx_flags,
    event_flags,
    func_cache,
    function_attribute,
    host_alloc_flags,
    limit,
    mem_attach_flags,
    shared_config,
)
from checker.emulator.pycuda._exceptions import CompileError, Error, LaunchError, LogicError, MemoryError, RuntimeError
from checker.emulator.pycuda._function import Function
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
    ManagedAllocation,
    PagelockedHostAllocation,
    aligned_empty,
    aligned_empty_like,
    aligned_zeros,
    aligned_zeros_like,
    managed_empty,
    managed_empty_like,
    managed_zeros,
    managed_zeros_like,
    pagelocked_empty,
    pagelocked_empty_like,
    pagelocked_zeros,
    pagelocked_zeros_like,
    register_host_memory,
)
from checker.emulator.pycuda._pitched_copies import Memcpy2D, Memcpy3D
from checker.emulator.pycuda._pools import (
    DeviceMemoryPool,
    PageLockedAllocator,
    PageLockedMemoryPool,
    PooledDeviceAllocation,
    bitlog2,
)
from checker.emulator.pycuda._streams import Event, Stream
from checker.emulator.pycuda._strict import missing_names

__getattr__ = missing_names(
    "pycuda.driver",
    "Array ArrayDescriptor ArrayDescriptor3D CUDA_DEBUGGING IPCMemoryHandle Linker "
    "Memcpy3DPeer Module PooledHostAllocation RegisteredHostMemory SurfaceReference "
    "TRSA_OVERRIDE_FORMAT TRSF_NORMALIZED_COORDINATES TRSF_READ_AS_INTEGER TR_DEFAULT TextureReference address_mode "
    "array3d_flags array_cubemap_face array_format bind_array_to_texref dtype_to_array_format filter_mode "
    "gpuarray_to_array graphics_register_flags initialize_profiler ipc_mem_flags jit_fallback jit_input_type "
    "jit_option jit_target make_multichannel_2d_array "
    "matrix_to_array matrix_to_texref mem_get_ipc_handle mem_host_register_flags "
    "memcpy_atoa memcpy_atod memcpy_dtoa memcpy_peer memcpy_peer_async memory_type module_from_buffer "
    "module_from_file np_to_array pointer_attribute profiler_output_mode py_memcpy_atoh py_memcpy_htoa set_debugging ",
)
ManagedAllocationOrStub = ManagedAllocation
HostAllocation = PagelockedHostAllocation


def have_gl_ext() -> bool:
    return False


def start_profiler() -> None:
    """Does nothing unless a profiler is attached, and none can be here."""


stop_profiler = start_profiler

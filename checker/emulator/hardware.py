"""The limits and habits of the GPU that the emulator imitates, as recorded on an H100."""

import math

WARP_SIZE = 32
MAX_THREADS = 1024
MAX_BLOCK = (1024, 1024, 64)
MAX_GRID = (2**31 - 1, 65535, 65535)
SHARED_BYTES = 49_152
SHARED_BYTES_OPT_IN = 232_448
CONSTANT_BYTES = 65_536
ARGUMENT_BYTES = 32_764
LOCAL_BYTES = 512 << 10
KERNEL_HEAP_BYTES = 8 << 20
MEMORY_BYTES = 80 << 30

ALLOCATION_ALIGNMENT = 512
PITCH_ALIGNMENT = 512
PAGE_BYTES = 2 << 20

# How far an access may stray before it faults.
SILENT_BEFORE = PAGE_BYTES
SILENT_AFTER = (64 << 20) + PAGE_BYTES
SHARED_SILENT_BEFORE = 1024
SHARED_GRANULE = 128

NAME = "cuda-pitfalls emulator"
# Name: the driver's number for it, and its value. The H100's figures, less the features that we lack.
ATTRIBUTES = {
    "MAX_THREADS_PER_BLOCK": (1, MAX_THREADS),
    **{f"MAX_BLOCK_DIM_{axis}": (2 + index, MAX_BLOCK[index]) for index, axis in enumerate("XYZ")},
    **{f"MAX_GRID_DIM_{axis}": (5 + index, MAX_GRID[index]) for index, axis in enumerate("XYZ")},
    "MAX_SHARED_MEMORY_PER_BLOCK": (8, SHARED_BYTES),
    "TOTAL_CONSTANT_MEMORY": (9, CONSTANT_BYTES),
    "SHARED_MEMORY_PER_BLOCK": (8, SHARED_BYTES),
    "WARP_SIZE": (10, WARP_SIZE),
    "MAX_PITCH": (11, 2**31 - 1),
    "MAX_REGISTERS_PER_BLOCK": (12, 65536),
    "REGISTERS_PER_BLOCK": (12, 65536),
    "CLOCK_RATE": (13, 1_980_000),
    "TEXTURE_ALIGNMENT": (14, 512),
    "GPU_OVERLAP": (15, 1),
    "MULTIPROCESSOR_COUNT": (16, 132),
    "KERNEL_EXEC_TIMEOUT": (17, 0),
    "INTEGRATED": (18, 0),
    "CAN_MAP_HOST_MEMORY": (19, 1),
    "COMPUTE_MODE": (20, 0),
    "SURFACE_ALIGNMENT": (30, 512),
    "CONCURRENT_KERNELS": (31, 1),
    "ECC_ENABLED": (32, 1),
    "PCI_BUS_ID": (33, 0),
    "PCI_DEVICE_ID": (34, 0),
    "TCC_DRIVER": (35, 0),
    "MEMORY_CLOCK_RATE": (36, 2_619_000),
    "GLOBAL_MEMORY_BUS_WIDTH": (37, 5120),
    "L2_CACHE_SIZE": (38, 50 << 20),
    "MAX_THREADS_PER_MULTIPROCESSOR": (39, 2048),
    "ASYNC_ENGINE_COUNT": (40, 3),
    "UNIFIED_ADDRESSING": (41, 1),
    "PCI_DOMAIN_ID": (50, 0),
    "TEXTURE_PITCH_ALIGNMENT": (51, 32),
    "COMPUTE_CAPABILITY_MAJOR": (75, 9),
    "COMPUTE_CAPABILITY_MINOR": (76, 0),
    "STREAM_PRIORITIES_SUPPORTED": (78, 1),
    "GLOBAL_L1_CACHE_SUPPORTED": (79, 1),
    "LOCAL_L1_CACHE_SUPPORTED": (80, 1),
    "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR": (81, 233_472),
    "MAX_REGISTERS_PER_MULTIPROCESSOR": (82, 65536),
    "MANAGED_MEMORY": (83, 1),
    "MULTI_GPU_BOARD": (84, 0),
    "MULTI_GPU_BOARD_GROUP_ID": (85, 0),
    "SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO": (87, 2),
    "CONCURRENT_MANAGED_ACCESS": (89, 1),
    "PAGEABLE_MEMORY_ACCESS": (88, 0),
    "COMPUTE_PREEMPTION_SUPPORTED": (90, 1),
    "CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM": (91, 1),
    "COOPERATIVE_LAUNCH": (95, 1),
    "HOST_REGISTER_SUPPORTED": (99, 1),
    "MEMORY_POOLS_SUPPORTED": (115, 1),
    "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": (97, SHARED_BYTES_OPT_IN),
    "MAX_BLOCKS_PER_MULTIPROCESSOR": (106, 32),
    "MAX_PERSISTING_L2_CACHE_SIZE": (108, 32_768_000),
    "RESERVED_SHARED_MEMORY_PER_BLOCK": (111, 1024),
}
# The largest textures and surfaces, by their attributes' numbers. Only a C program's properties tell them.
IMAGE_LIMITS = {
    **dict.fromkeys((21, 22, 56, 70), 131_072),
    **dict.fromkeys((23, 57), 65_536),
    **dict.fromkeys((27, 28, 42, 45, 46, 49, 52, 53, 55, 61, 63, 64, 66, 67, 73, 74, 77), 32_768),
    **dict.fromkeys((24, 25, 26, 58, 59, 60), 16_384),
    **dict.fromkeys((47, 48), 8192),
    **dict.fromkeys((29, 43, 62, 65), 2048),
    **dict.fromkeys((54, 68), 2046),
    69: 1 << 28,
    71: 65_000,
    72: 2_097_120,
}


def attribute(name: str) -> int:
    return ATTRIBUTES[name][1]


def resident_blocks(threads: int, shared_bytes: int) -> int:
    """On one multiprocessor. Only nvcc knows a kernel's registers, so they are taken to be no limit."""
    warps = math.ceil(threads / WARP_SIZE)
    granules = math.ceil((shared_bytes + attribute("RESERVED_SHARED_MEMORY_PER_BLOCK")) / SHARED_GRANULE)
    return min(
        attribute("MAX_BLOCKS_PER_MULTIPROCESSOR"),
        attribute("MAX_THREADS_PER_MULTIPROCESSOR") // (warps * WARP_SIZE),
        attribute("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR") // (granules * SHARED_GRANULE),
    )

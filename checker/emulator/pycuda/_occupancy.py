"""PyCUDA's occupancy arithmetic, for an H100."""

from checker.emulator import hardware
from checker.emulator.datatypes import round_up
from checker.emulator.pycuda._context import Context, Device
from checker.emulator.pycuda._strict import missing_names


class DeviceData:
    __getattr__ = missing_names("DeviceData", "make_valid_tex_channel_count")
    warps_per_mp, thread_blocks_per_mp, register_allocation_unit = 64, 8, "warp"
    smem_alloc_granularity, smem_granularity = hardware.SHARED_GRANULE, hardware.WARP_SIZE

    def __init__(self, dev: Device | None = None) -> None:
        dev = dev or Context.get_device()
        self.max_threads, self.warp_size = dev.max_threads_per_block, dev.warp_size
        self.registers, self.shared_memory = dev.max_registers_per_block, dev.max_shared_memory_per_block

    def align_bytes(self, word_size: int = 4) -> int:
        if word_size not in (4, 8, 16):
            raise ValueError(f"no alignment possible for fetches of size {word_size}")
        return min(16 * word_size, 128)

    def align_words(self, word_size: int) -> int:
        return self.align_bytes(word_size) // word_size

    def align(self, bytes: int, word_size: int = 4) -> int:
        return round_up(bytes, self.align_bytes(word_size))

    def align_dtype(self, elements: int, dtype_size: int) -> int:
        return round_up(elements, self.align_words(dtype_size))

    def coalesce(self, thread_count: int) -> int:
        return round_up(thread_count, 16)


class OccupancyRecord:
    def __init__(self, devdata: DeviceData, threads: int, shared_mem: int = 0, registers: int = 0) -> None:
        warps = -(-threads // devdata.warp_size)
        # What one block needs, and what a multiprocessor has.
        resources = {
            "warps": (warps, devdata.warps_per_mp),
            "regs": (warps * devdata.warp_size * registers, devdata.registers),
            "smem": (round_up(shared_mem, devdata.smem_alloc_granularity), devdata.shared_memory),
        }
        if threads > devdata.max_threads:
            raise ValueError("too many threads")
        self.tb_per_mp_limits = [(devdata.thread_blocks_per_mp, "device")]
        self.tb_per_mp_limits += [(has // needs, name) for name, (needs, has) in resources.items() if needs]
        self.tb_per_mp, self.limited_by = min(self.tb_per_mp_limits)
        if not self.tb_per_mp:
            raise ValueError("too many registers" if self.limited_by == "regs" else "too much smem")
        self.warps_per_mp = self.tb_per_mp * warps
        self.occupancy = self.warps_per_mp / devdata.warps_per_mp

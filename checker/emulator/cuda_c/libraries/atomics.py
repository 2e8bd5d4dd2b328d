"""The host's side of `cuda::atomic`, for include/libraries/cuda/pf_cuda/atomic_words.h."""

from checker.emulator.cuda_c.api.runtime import ApiCall
from checker.emulator.footprints import Footprint


def use_on_host(api: ApiCall, address: int, size: int) -> int:
    """On a GPU the host may share one with a running kernel. Here that would be blamed as a race."""
    device = api.runtime.device
    if reached := device.memory.reached_by(device.memory.seen_by_device(address) or address):
        allocation, offset = reached
        used, unfinished = Footprint(offset, offset + size), device.order.unfinished(allocation.buffer)
        if allocation.buffer.is_host_accessible and any(work.access.bytes.shared_with(used) for work in unfinished):
            api.unchecked.unsupported("an atomic that the host shares with work that it has not waited for")
    return 0

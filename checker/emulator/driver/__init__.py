"""What every front end asks of the device. Each function takes a `Call` and returns a `Status`.

Nothing here knows how a front end fails, finds its caller's line, or keeps its contexts.
"""

from checker.emulator.driver.allocations import allocate, free, pitch_for
from checker.emulator.driver.calls import Call, Status
from checker.emulator.driver.copies import HostSide, Pitched, copy, fill, store_record
from checker.emulator.driver.launches import Function, check_block, launch, load
from checker.emulator.driver.settings import set_limit
from checker.emulator.driver.streams import (
    CudaEvent,
    are_event_flags,
    elapsed,
    poll,
    queue_callback,
    read_clock,
    record,
    wait,
    wait_for_event,
)

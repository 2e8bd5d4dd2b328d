"""The host following a device address."""

from collections.abc import Iterator

from checker.diagnosis import wording
from checker.diagnosis.findings import Finding
from checker.diagnosis.ledger import Ledger
from checker.emulator.events import HostFaulted


def host_dereference(fault: HostFaulted, ledger: Ledger) -> Iterator[Finding]:
    if buffer := fault.target.buffer:
        detail = (
            f"{wording.introduce(buffer, fault.where)} is in device memory, and this line touched its byte "
            f"{fault.target.offset:,} from the host. The host has no memory at that address, so the operating system "
            "ends the process with a segmentation fault, on a GPU machine too."
        )
        headline = f"the host followed a device pointer into {wording.name_of(buffer)}"
        yield Finding("host-dereference", headline, fault.where, detail, "which call moves bytes across?", 2)

"""Calls that a front end, the driver or the emulator turned down. The reason for a refusal is its cause's family."""

import re
from collections.abc import Iterator

from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import ApiRaised, NotSupported, Refused


def refused(call: Refused, state: RunState) -> Iterator[Finding]:
    yield Finding(".".join(filter(None, [call.reason, _variant(call)])), call.where, call)


def _variant(call: Refused) -> str | None:
    """Where what was passed tells one cause of a refusal from the others."""
    facts, given = call.facts, call.facts.get("type", "")
    match call.reason:
        case "python-type" if facts["wanted"] == "a GPUArray":
            return "host-array" if given == "ndarray" else None
        case "python-type" if re.fullmatch(r"u?int\d+|u?longlong", given):
            return "numpy-integer"
        case "python-type" if given.startswith("float"):
            return "float"
        case "python-type" | "not-host-data" if given == "GPUArray":
            return "gpuarray"
        case "not-host-data" if facts["is_source"] and (facts["is_address"] or given in ("int", "float", "bool")):
            return "address" if facts["is_address"] else "number"
        case "not-a-buffer" if given in ("DeviceAllocation", "PooledDeviceAllocation", "int", "float"):
            return "wrapped"
        case "unknown-name":
            return "variable" if "__global__" not in facts["what"] else None if facts["known"] else "no-kernel"
    return None


def raised(error: ApiRaised, state: RunState) -> Iterator[Finding]:
    """For an exception that no other finding explains."""
    cause = {"AttributeError": "raised.attribute", "MemoryError": "raised.memory", "OverflowError": "raised.range"}
    yield Finding(cause.get(error.type, "raised"), error.where, error)


def not_supported(event: NotSupported, state: RunState) -> Iterator[Finding]:
    yield Finding("unsupported.advised" if event.advice else "unsupported", event.where, event)

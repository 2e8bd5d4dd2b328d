"""Retells what the other detectors found in a library's terms: of ranges and vectors, and not of threads and bytes."""

from dataclasses import replace

from checker.diagnosis.evidence import Access, HostPointerUse, Transfer
from checker.diagnosis.findings import Finding
from checker.emulator.events import HostSegfault

_THRUST = "thrust::"
# By family, for a fault in the library's own code.
_IN_ANY = {
    "overrun": "library-range",
    "bad-pointer": "library-pointer",
    "unset": "library-unset",
    "race": "library-overlap",
}
_IN_THRUST = _IN_ANY | {"overrun": "library-range.thrust", "bad-pointer": "library-pointer.thrust"}
# Threads that race on a generator's state repeat its numbers, and one that is outside its array looks unseeded.
_RESULT_OF = {"repeated-numbers": ("race", "out-of-bounds"), "unseeded-state": ("out-of-bounds", "use-after-free")}


def refine_cause(finding: Finding) -> Finding:
    cause = _cause(finding) if finding.language == "cuda-c" else None
    return replace(finding, cause=cause) if cause else finding


def without_symptoms(found: list[Finding]) -> list[Finding]:
    seen = {(finding.kind, finding.where) for finding in found}
    return [one for one in found if not any((kind, one.where) in seen for kind in _RESULT_OF.get(one.cause, ()))]


def _cause(finding: Finding) -> str | None:
    family = finding.family
    match finding.evidence:
        case Access(memory=memory) | Transfer(memory=memory) if family in ("kernel-after-free", "copy-after-free"):
            is_vectors = memory.free and memory.free.call.startswith(f"{_THRUST}device_vector")
            return f"{family}.vector" if is_vectors else None
        case Access(launch=launch, fault=fault) if launch.is_library_kernel:
            if all(side.is_in_library for side in (fault.operation, fault.other) if side):
                if finding.cause == "bad-call":
                    return "bad-call.library"
                return (_IN_THRUST if launch.kernel.startswith(_THRUST) else _IN_ANY).get(family)
            return f"{family}.functor" if family in ("overrun", "race") else None
        case Transfer(copy=copy) if copy.call.startswith(_THRUST) and family in ("copy-overrun", "copy-bad-address"):
            return f"{family}.thrust"
        case HostPointerUse(event=HostSegfault(inside=str(inside))) if family == "host-dereference":
            return "host-dereference.thrust" if inside.startswith(_THRUST) else None
    return None

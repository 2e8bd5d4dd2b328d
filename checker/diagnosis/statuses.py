"""Calls of the runtime API that failed with nobody looking."""

from dataclasses import replace

from checker.diagnosis.evidence import Access
from checker.diagnosis.findings import Finding
from checker.emulator.events import ApiError, ErrorFetched, Event


def note_ignored(found: list[tuple[int, Finding]], events: list[Event]) -> list[tuple[int, Finding]]:
    """Adds each ignored error to the finding that explains it, or else makes it one. Each goes with its position."""
    found, fetched = list(found), {}
    places = {position: place for place, (position, _) in reversed(list(enumerate(found)))}
    failures = [(position, event) for position, event in enumerate(events) if isinstance(event, ApiError)]
    failures = [pair for pair in failures if pair[1].where]  # The others are of a check's own calls.
    for position, event in enumerate(events):
        if isinstance(event, ErrorFetched):
            fetched[event.error] = position
    # Every call repeats a kernel's error, so one look at any of them is enough.
    sticky = [(position, failure) for position, failure in failures if failure.is_sticky]
    sticky = sticky[:1] if all(failure.is_discarded for _, failure in sticky) else []
    for position, failure in [pair for pair in failures if not pair[1].is_sticky] + sticky:
        if not failure.is_discarded or fetched.get(failure.error, -1) > position:
            continue
        place = _aborted(found) if failure.is_sticky else _of_the_same_call(position, events, places)
        if place is None:
            found.append((position, Finding(f"ignored-error.{failure.reason}".rstrip("."), failure.where, failure)))
        else:
            found[place] = found[place][0], replace(found[place][1], ignored=failure)
    return found


def _aborted(found: list[tuple[int, Finding]]) -> int | None:
    accesses = ((place, finding.evidence) for place, (_, finding) in enumerate(found))
    return next((place for place, access in accesses if isinstance(access, Access) and access.launch.abort), None)


def _of_the_same_call(position: int, events: list[Event], places: dict[int, int]) -> int | None:
    """A call's other events come just before its failure."""
    for before in range(position - 1, -1, -1):
        if events[before].where != events[position].where or isinstance(events[before], ApiError):
            break
        if before in places:
            return places[before]
    return None

"""What is left out, counted, grouped and added when findings are put together."""

from dataclasses import replace

import pytest
from made_events import allocated, array, at, buffer, download, fault, free, host, launch, line, operation, size, upload

from checker.course.teaching import with_lessons
from checker.diagnosis import wording
from checker.diagnosis.diagnose import diagnose
from checker.diagnosis.state import RunState
from checker.emulator import events
from checker.emulator.runtime.abi import Abort, Action, Problem, Space

A, B = buffer(80, "d_a"), buffer(80, "d_b")
READ_PAST = fault(Problem.PAST_END, at(A, 80), operation=operation(Action.READ), high=124, threads=12, site_threads=12)
WRITE_PAST = fault(Problem.PAST_END, at(B, 80), operation=operation(name="b", where=10))
UNGUARDED = launch(array("a", A), array("b", B), size("n", 20), faults=(READ_PAST, WRITE_PAST))


def labels(finding):
    return [(label.where.line, label.text) for label in finding.labels]


def causes(*trace):
    return [finding.cause for finding in diagnose(trace, is_complete=False)]


def test_a_finding_gives_its_facts_in_the_students_names():
    finding = diagnose([UNGUARDED], is_complete=False)[0].ungrouped[0]
    assert (finding.kind, finding.severity, finding.where.line) == ("out-of-bounds", "error", 9)
    assert finding.explanation == (
        "`a` holds 20 floats, 0..19, in 80 bytes. 12 of 32 threads read "
        "20..31; the first was block 0, thread 20. A GPU usually reports no error and reads what is stored there."
    )
    assert labels(finding) == [
        (1, "`d_a` is allocated here, with 80 bytes; the kernel calls it `a`"),
        (3, "launches 1 block of 32 threads, with `n` = 20"),
        (9, "block 0, thread 20 read element 20 of `a`"),
    ]


def test_one_cause_in_one_kernel_is_told_once_and_loses_no_line():
    (finding,) = with_lessons(diagnose([UNGUARDED] * 3, is_complete=False))
    assert finding.explanation.count("This happened 3 times. The values and counts are for line 9 alone") == 1
    assert labels(finding)[-1] == (10, "block 0, thread 20 wrote element 20 of `b`")
    assert [(each.where.line, each.repeats, each.lesson) for each in finding.ungrouped] == [(9, 3, 4), (10, 3, 4)]


def test_other_kernels_and_other_causes_are_told_apart():
    before = replace(UNGUARDED, faults=(READ_PAST, fault(Problem.BEFORE_START, at(B, -4))))
    assert causes(before, replace(UNGUARDED, kernel="other")) == ["overrun"] * 3


def test_a_long_list_is_cut():
    leaks = allocated(*(buffer(8, f"p{number}", owner="raw", where=line(number)) for number in range(1, 9)))
    (finding,) = diagnose(leaks, is_complete=True)
    assert labels(finding)[-1] == (5, "`p5` was never freed") and finding.explanation.endswith("in 3 more places.")


def test_what_was_left_undone_is_no_news_after_an_error():
    wrote = launch(array("a", A), uses=(events.BufferUse(A, 0, 80),))
    assert [finding.cause for finding in diagnose([wrote], is_complete=True)] == ["unread-result"]
    assert [finding.cause for finding in diagnose([UNGUARDED, wrote], is_complete=True)] == ["overrun"]
    assert diagnose([wrote, events.RepeatsOmitted(None, 1, 32, 1)], is_complete=True) == []


def test_a_later_cell_knows_where_an_earlier_one_freed():
    state = RunState()
    assert diagnose([*allocated(A), free(at(A), A)], False, state) == []
    (finding,) = diagnose([upload(host("float32", 20), at(A, kind="freed"), 80, refused=True)], False, state)
    assert "was freed on line 5. A GPU refuses the call." in finding.detail


def test_memory_freed_by_accident_blames_the_free():
    found = diagnose([free(at(A, 512), B), upload(host("float32", 20), at(B, kind="freed"), 80)], is_complete=False)
    assert "through a pointer that came from `d_a`" in found[1].detail and not found[1].advice


def test_a_fault_after_a_mismatch_of_its_launch_gets_no_advice():
    derivation = events.Derivation(inputs=frozenset({"threadIdx.x"}))
    unguarded = replace(
        UNGUARDED, faults=(replace(READ_PAST, derivation=derivation),), uses=(events.BufferUse(A, 80, 0),)
    )
    for dtype, is_advised in (("float32", True), ("float64", False)):
        found = diagnose([upload(host(dtype, 10), A, 80), unguarded], is_complete=False)
        assert (found[-1].cause, bool(found[-1].advice)) == ("overrun.no-guard", is_advised)


def test_an_event_that_is_timed_again_until_it_is_ready_was_handled():
    timed = events.ElapsedTimeQueried(
        line(4), events.StreamOp(1, line(3), events.Stream(0), "record", "stop"), False, ()
    )
    assert causes(timed, timed) == ["not-ready"]
    assert causes(timed, replace(timed, is_ready=True)) == []


@pytest.mark.parametrize(
    ("current", "question", "ending"),
    [
        (None, None, "See lesson 04."),
        ("06_launch_geometry", None, "See lesson 04."),
        ("04_bounds_checks", None, ""),
        (None, "what is `n`?", "Next: what is `n`?"),
    ],
)
def test_the_advice_ends_in_a_lesson_unless_help_is_at_hand(current, question, ending):
    (finding,) = diagnose([UNGUARDED], is_complete=False)
    (finding,) = with_lessons([finding.asking(question) if question else finding], current)
    assert finding.advice == ending


def test_braces_in_the_students_text_stay_text():
    (finding,) = diagnose(
        [events.CompilerDiagnostic(line(1), "error", "expected '}' to match {silent}")], is_complete=False
    )
    assert finding.headline == "expected '}' to match {silent}"


def test_articles_follow_the_sound():
    assert list(map(wording.indefinite, ["int32", "uint8", "ndarray"])) == ["an int32", "a uint8", "an ndarray"]


def failed(where, is_discarded=True, is_sticky=False):
    return events.ApiError(line(where), "cudaMemcpy", "cudaErrorInvalidValue", False, is_discarded, is_sticky)


SHORT_COPY = upload(host("float32", 40), A, 160, refused=True)
ABORTED = replace(UNGUARDED, abort=Abort.ILLEGAL_ADDRESS)


@pytest.mark.parametrize(
    ("trace", "ignored_on"),
    [
        ([SHORT_COPY, failed(2)], 2),
        ([SHORT_COPY, failed(2, is_discarded=False)], None),
        ([SHORT_COPY, failed(2), events.ErrorFetched(line(6), "cudaErrorInvalidValue")], None),
        ([ABORTED, failed(6, is_sticky=True), failed(7, is_sticky=True)], 6),
        ([ABORTED, failed(6, is_sticky=True), failed(7, is_discarded=False, is_sticky=True)], None),
    ],
)
def test_a_finding_says_where_its_error_was_ignored(trace, ignored_on):
    (finding,) = diagnose(trace, is_complete=False, language="cuda-c")
    assert (finding.ignored and finding.ignored.where.line) == ignored_on
    assert [label.where.line for label in finding.labels if label.role == "ignored"] == [*filter(None, [ignored_on])]


def test_a_call_that_the_check_made_is_never_blamed():
    assert diagnose([replace(failed(2), where=None)], is_complete=False, language="cuda-c") == []


def test_the_crash_leads_unless_an_earlier_error_may_have_caused_it():
    crashes = [events.HostSegfault(line(8), target) for target in (at(A), events.Target(0, "null"))]
    found = [diagnose([SHORT_COPY, crash], is_complete=False, language="cuda-c") for crash in crashes]
    assert [[finding.where.line for finding in each] for each in found] == [[8, 2], [2, 8]]


def test_a_race_after_a_skipped_barrier_is_not_told_to_add_one():
    tile = buffer(80, "tile", space=Space.SHARED, owner="module")
    race = fault(Problem.RACE, at(tile), other=operation(Action.READ, where=10), other_thread=0)
    for faults, is_advised in (((race,), True), ((race, fault(Problem.SKIPPED_BARRIER)), False)):
        last = diagnose([launch(faults=faults)], is_complete=False)[-1]
        assert (last.cause, bool(last.advice)) == ("race.no-barrier", is_advised)


def test_a_range_covers_every_read_of_its_line():
    further = replace(READ_PAST, low=84, high=132, threads=14, site_threads=14)
    (finding,) = diagnose([replace(UNGUARDED, faults=(READ_PAST, further))], is_complete=False)
    assert "At least 14 of 32 threads read 20..33" in finding.detail


def test_an_unread_result_shows_the_copy_that_fetched_something_else():
    wrote = launch(array("a", A), uses=(events.BufferUse(A, 0, 80),))
    (finding,) = diagnose([wrote, download(host("float32", 20), B, 80)], is_complete=True)
    assert [text for _, text in labels(finding) if text] == [
        "k writes to `d_a`",
        "this copy fetches 80 bytes of `d_b`, which no kernel had written",
    ]


def test_a_return_is_not_blamed_if_blocks_without_one_also_read_unset_memory():
    tile = at(buffer(80, "tile", space=Space.SHARED, owner="module"))
    faults = tuple(
        fault(problem, tile, threads=3, site_threads=3) for problem in (Problem.UNSET, Problem.UNSET_AFTER_EXIT)
    )
    (finding,) = diagnose([launch(faults=faults)], is_complete=False)
    assert finding.cause == "unset.no-start-value" and finding.detail.startswith("6 of 32 threads")


def test_a_failure_to_retrace_is_admitted():
    (finding,) = diagnose([launch(faults=(replace(READ_PAST, retracing_error="KeyError()"),))], is_complete=False)
    assert any(text.endswith("a bug in the checker: KeyError()") for _, text in labels(finding))

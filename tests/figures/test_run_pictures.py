"""The pictures of a run: which one is chosen, what it says, and that any run can be drawn."""

import io
import subprocess
import sys

import figure_programs as programs
import matplotlib
import numpy as np
import picture_facts
import pytest
from PIL import Image

from checker import figures
from checker.emulator.events import Launched
from checker.errors import UsageError
from checker.figures.cells import stray_threads
from checker.worker.run import Run

pytestmark = pytest.mark.filterwarnings("error")

CORPUS_MISTAKES = [
    ("host_write_bug", "memory", "where d points"),
    ("host_address_in_kernel_bug", "memory", "no way across"),
    ("report_no_copy_back_bug", "memory", "never copied"),
    ("symbol_never_set_bug", "table", "a single pointer: null"),
    ("raw_moved_free_neighbour_bug", "lifetime", "frees other instead at byte 2,048"),
    ("row_walk_rebind_bug", "lifetime", "its last reference went; copy to the host, 16 bytes: refused at byte 16"),
    ("symbol_dangling_bug", "lifetime", "reads it"),
    ("no_guard_bug", "threads", "elements 20..31"),
    ("grid_rounded_down_bug", "threads", "wrote 16 of the 20 elements"),
    ("table_1d_launch_guarded_bug", "coverage", "wrote 8 of its 64 cells"),
    ("table_1d_launch_no_guard_bug", "table", "rows 8..15"),
    ("table_half_copied_bug", "table", "4 good. Marked past its end: rows 4..7"),
    ("table_rows_collected_bug", "table", "8 dangling"),
    ("raw_table_rows_leaked_bug", "table", "5 leaked. The table itself was freed"),
    ("list_of_rows_bug", "rows", "rows in host memory"),
    ("object_array_bug", "rows", "2 items"),
    ("strided_view_bug", "rows", "inside the array that it views"),
    ("transposed_view_bug", "rows", "3 x 2 cells lie in columns"),
    ("pitch_as_elements_bug", "pitch", "rows 8..16"),
    ("pitch_copy_width_in_elements_bug", "pitch", "rows 0..5 and columns 3..11"),
    ("float64_data_bug", "bytes", "begin 1, 2, 3; as float, 0, 1.875, 0, 2"),
    ("alloc_elements_bug", "bytes", "36 bytes short"),
    ("int64_argument_bug", "arguments", "int64: np.int64"),
    ("python_int_argument_bug", "arguments", "int, no size"),
    ("device_assert_bug", "timeline", "launch is on line 10, and its error surfaces on line 11"),
    ("tile_barrier_bug", "race", "One reads it and the other writes it"),
]
MISTAKES = {case[0]: case for case in CORPUS_MISTAKES} | programs.MISTAKES
ASKED_FOR = {
    "memory": ("symbol_pointer_ok", "the variable pointer"),
    "lifetime": ("raw_offset_free_ok", "The life of"),
    "threads": ("no_guard_ok", "wrote 20 of the 20 elements"),
    "coverage": ("table_ok", "wrote 64 of its 64 cells"),
    "table": ("table_ok", "8 good"),
    "rows": ("table_ok", "8 separate allocations"),
    "pitch": ("pitch_ok", "where inc reaches. 484 bytes of padding follow each row. No cell is marked"),
    "bytes": ("report_float64_array_ok", "As float32"),
    "timeline": (programs.LATE_ERROR, "3 calls reported an error"),
    "sectors": (programs.plane(32, 32, (32, 8), (1, 4), "a[x * w + y] = 1;"), "uses 128 of their 1,024 bytes"),
    "profile": ("table_ok", "The timeline spans"),
    "lanes": ("stream_source_reused_early_bug", "copy reads, then the host writes"),
    "race": ("report_non_atomic_add_bug", "of image"),
}


RECORDED_FOR = {"sectors": {"counts": True}, "profile": {"profiles": True}}


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture.data)))


def assert_is_presentable(picture, name):
    image = Image.open(io.BytesIO(picture.data))
    assert (picture.name, picture.mime, image.format) == (name, "image/png", "PNG")
    assert image.mode == "RGB" and image.getpixel((0, 0)) == (255, 255, 255), "a dark theme must not show through"
    assert image.width > picture.width * 1.5 and image.height < image.width * 1.2
    assert "emulator" in picture.caption and picture.alt and "`" not in picture.alt
    assert not picture.caption[0].islower() and picture.caption.count("`") % 2 == 0


@pytest.mark.parametrize(("program", "name", "words"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_gets_the_picture_that_explains_it(record, program, name, words):
    run = record(program)
    picture = figures.illustrate(run)
    assert_is_presentable(picture, name)
    assert words in picture.alt and run.findings[0].headline.replace("`", "") not in picture.alt + picture.caption
    assert name in picture_facts.check_finding(run.findings[0])


@pytest.mark.parametrize("name", figures.NAMES)
def test_each_picture_can_be_asked_for(record, name):
    program, words = ASKED_FOR[name]
    picture = figures.draw(name, record(program, **RECORDED_FOR.get(name, {})))
    assert_is_presentable(picture, name)
    assert words in picture.alt


VARIED = {
    **{name: name for name in ("api_calls", "api_edges", "device_malloc_ok", "far_overrun_sticky_bug")},
    **{
        name: MISTAKES[name][0]
        for name in ("a million", "one element", "long names", "mixed table", "one pitched cell")
    },
    "many calls": programs.MANY_CALLS,
}


@pytest.mark.parametrize("program", VARIED.values(), ids=VARIED)
def test_any_picture_of_any_run_is_presentable_or_absent(record, program):
    run = record(program, counts=True, profiles=True)
    pictures = {name: picture for name in figures.NAMES if (picture := figures.draw(name, run))}
    assert pictures
    for name, picture in pictures.items():
        assert_is_presentable(picture, name)


def scene(run):
    return next(figures.scenes(run.findings[0]))[1]


@pytest.mark.parametrize(("width", "words"), [(32, "takes 32: a bank conflict"), (33, "takes 1: no bank conflict")])
def test_padding_a_tile_spreads_it_over_the_banks(record, width, words):
    assert words in figures.draw("sectors", record(programs.tile(width), counts=True)).alt


def test_the_request_shown_is_typical_of_a_whole_loop(record):
    """The first pass is perfectly coalesced, and each later one is worse."""
    body = "float sum = 0; for (int step = 1; step <= 32; step++) sum += a[x * step];\n    a[1024 + x] = sum;"
    run = record(programs.plane(33, 32, (32, 1), (1, 1), body), counts=True)
    (reads,) = (counts for counts in run.of(Launched)[0].counts if counts.load_requests)
    average = reads.load_sectors / reads.load_requests
    assert average > 27 and f"at {average:.3g} sectors on average. This takes 28" in figures.draw("sectors", run).alt


def test_lanes_that_take_turns_in_a_loop_are_not_drawn_as_one_request(record):
    body = "for (int k = 0; k < 4; k++)\n    if (x % 4 == k)\n    a[32 * x] = 1;"
    run = record(programs.plane(32, 32, (32, 1), (1, 1), body), counts=True)
    assert "take different paths" in figures.draw("sectors", run).alt


def test_a_sampled_launch_gives_exact_counts_instead_of_a_partial_warp(record):
    alt = figures.draw("sectors", record(programs.plane(256, 256, (32, 8), (8, 32)), counts=True)).alt
    assert "Only a smaller launch" in alt and "sectors a write: 4" in alt


def test_ragged_rows_keep_their_lengths(record):
    cells = scene(record(programs.MISTAKES["ragged rows"][0]))
    assert cells.lengths.tolist() == [2, 5, 1]
    assert set(zip(cells.rows[cells.is_marked], cells.columns[cells.is_marked], strict=True)) == {(2, 1)}


@pytest.mark.parametrize("rows", [3, 4])
def test_a_cell_is_a_float_though_the_parameter_is_a_char_pointer(record, rows):
    run = record(programs.char_image(rows))
    assert "has 3 rows of 6" in figures.draw("coverage", run).alt and bool(run.findings) == (rows > 3)


def test_each_thread_of_a_stencil_stands_once_above_its_own_element(record):
    shown = scene(record(programs.line(12, 16, 1, "if (x < n && out[x] - out[x - 1] > 0) out[0] = 1;")))
    assert {thread: shown.window[place] for thread, place in shown.places.items()} == {t: t for t in range(16)}
    assert [arrow for arrow, is_marked in shown.arrows.items() if is_marked] == [(0, -1)]
    assert {element for thread, element in shown.arrows if thread == 11} == {10, 11}


def test_a_thread_that_strayed_in_another_buffer_is_not_shown_as_well(record):
    found = (finding for group in record(programs.LOOSE_TABLE).findings for finding in group.ungrouped)
    cells = next(scene for finding in found for _, scene in figures.scenes(finding, "coverage"))
    assert set(stray_threads(cells.usage.launch)) == {2, 5, 6, 7, 8} > set(cells.threads[cells.is_marked])


def test_unrelated_buffers_are_not_rows(record):
    run = record(programs.UNRELATED)
    assert figures.illustrate(run).name == "bytes" and "separate" not in figures.draw("rows", run).alt


def test_a_race_between_neighbours_loses_no_update(record):
    assert not scene(record(programs.line(64, 63, 1, "out[x] = out[x + 1];"))).loses_update


def test_only_a_run_with_an_overrun_has_one_marked(record):
    def red(program):
        image = pixels(figures.draw("threads", record(program))).astype(int)
        return np.count_nonzero(image[..., 0] - image[..., 2] > 60)

    assert red("no_guard_ok") == 0 < red("no_guard_bug")


def test_nothing_to_show_is_none(record):
    assert [figures.draw(name, Run("emulator")) for name in figures.NAMES] == [None] * len(figures.NAMES)
    assert figures.illustrate(record("no_guard_ok")) is None
    assert figures.illustrate(record("compile_error_bug")) is None
    assert figures.draw("pitch", record("no_guard_bug")) is None


def test_an_unknown_name_is_refused_with_the_choices():
    with pytest.raises(UsageError, match=r"'thread'.*memory, lifetime"):
        figures.draw("thread", Run("emulator"))


def test_the_students_style_neither_changes_nor_leaks_in(record):
    run = record("no_guard_bug")
    plain = figures.illustrate(run)
    style = {"figure.facecolor": "black", "text.usetex": True, "path.sketch": (1, 100, 2), "hatch.linewidth": 5}
    with matplotlib.rc_context(style | {"figure.dpi": 30, "patch.force_edgecolor": True, "hatch.color": "green"}):
        before = matplotlib.rcParams.copy()
        assert figures.illustrate(run) == plain
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_matplotlib_waits_for_the_first_picture_and_pyplot_never_loads():
    script = (
        "import sys; from checker import figures; assert 'matplotlib' not in sys.modules; figures.warm_up(); "
        "assert 'matplotlib' in sys.modules and 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

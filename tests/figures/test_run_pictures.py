"""The pictures of a run: which one is chosen, what it says, and that any run can be drawn."""

import io
import subprocess
import sys

import figure_programs as programs
import matplotlib
import numpy as np
import pytest
from PIL import Image

from checker import figures
from checker.errors import UsageError
from checker.figures.sheet import Sheet
from checker.worker.run import Run

pytestmark = pytest.mark.filterwarnings("error")

CORPUS_MISTAKES = [
    ("host_write_bug", "memory", "(line 11) touched byte 0 of `d`"),
    ("host_address_in_kernel_bug", "memory", "a host address"),
    ("report_no_copy_back_bug", "memory", "3 buffers, 2,400 bytes in all"),
    ("symbol_never_set_bug", "memory", "followed `pointer` to 0x0"),
    ("raw_moved_free_neighbour_bug", "lifetime", "frees `other` instead (line 16), with the pointer at byte 2,048"),
    ("row_walk_rebind_bug", "lifetime", "after the free: 16 bytes (line 9), with the pointer at byte 16"),
    ("symbol_dangling_bug", "lifetime", "read it through `pointer`, after the free"),
    ("no_guard_bug", "threads", "12 threads wrote past the end of `out`: elements 20 to 31"),
    ("grid_rounded_down_bug", "threads", "4 of 20 elements went untouched, from element 16"),
    ("table_1d_launch_guarded_bug", "coverage", "wrote 8 of the 64 cells"),
    ("table_1d_launch_no_guard_bug", "coverage", "span rows 0 to 15"),
    ("table_half_copied_bug", "table", "room for 4 pointers in 32 bytes"),
    ("table_rows_collected_bug", "table", "8 dangling"),
    ("raw_table_rows_leaked_bug", "table", "5 leaked"),
    ("list_of_rows_bug", "rows", "`rows` is a list"),
    ("object_array_bug", "rows", "2 host addresses, 16 bytes"),
    ("strided_view_bug", "rows", "skips through another array"),
    ("transposed_view_bug", "rows", "shape (3, 2) and lies column by column"),
    ("pitch_as_elements_bug", "pitch", "outside the allocation"),
    ("float64_data_bug", "bytes", "begin 1, 2, 3, 4, and are read as 0, 1.875, 0, 2"),
    ("alloc_elements_bug", "bytes", "12 bytes, room for 3 float32 elements"),
    ("int64_argument_bug", "bytes", "into 16 bytes; `fill` reads 2 parameters from 12"),
    ("python_int_argument_bug", "bytes", "Argument 2 is a Python int"),
    ("device_assert_bug", "timeline", "launched on line 10, ended in a failed assert. cuCtxSynchronize (line 11)"),
    ("tile_barrier_bug", "race", "reads it on line 14"),
]
MISTAKES = {case[0]: case for case in CORPUS_MISTAKES} | programs.MISTAKES
ASKED_FOR = {
    "memory": ("symbol_pointer_ok", "3 buffers, 72 bytes in all; 3 copies"),
    "lifetime": ("raw_offset_free_ok", "The life of"),
    "threads": ("no_guard_ok", "wrote every element, and nothing outside"),
    "coverage": ("table_ok", "wrote 64 of the 64 cells"),
    "table": ("table_ok", "8 pointers in 64 bytes: 8 good"),
    "rows": ("table_ok", "8 rows of 64 bytes were allocated separately"),
    "pitch": ("pitch_ok", "484 bytes of padding follow each row. `inc` wrote data and no padding"),
    "bytes": ("report_float64_array_ok", "holds float32"),
    "timeline": (programs.LATE_ERROR, "cuMemcpyDtoH (line 19) reported it, as did 2 more calls"),
    "sectors": (
        programs.plane(32, 32, (32, 8), (1, 4), "a[x * w + y] = 1;"),
        "uses 128 bytes, but memory moves whole sectors of 32: 1,024",
    ),
    "race": ("report_non_atomic_add_bug", "of `image`"),
}


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture.data)))


def assert_is_presentable(picture, name):
    image = Image.open(io.BytesIO(picture.data))
    assert (picture.name, picture.mime, image.format) == (name, "image/png", "PNG")
    assert image.mode == "RGB" and image.getpixel((0, 0)) == (255, 255, 255), "a dark theme must not show through"
    assert image.width == picture.width * 1.5 and image.height < image.width
    assert "emulator" in picture.caption and picture.alt and "`" not in picture.alt
    assert not picture.caption[0].islower() and picture.caption.count("`") % 2 == 0


@pytest.mark.parametrize(("program", "name", "words"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_gets_the_picture_that_explains_it(record, program, name, words):
    picture = figures.illustrate(record(program))
    assert_is_presentable(picture, name)
    assert words in picture.caption


@pytest.mark.parametrize("name", figures.NAMES)
def test_each_picture_can_be_asked_for(record, name):
    program, words = ASKED_FOR[name]
    picture = figures.draw(name, record(program))
    assert_is_presentable(picture, name)
    assert words in picture.caption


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
    pictures = {name: picture for name in figures.NAMES if (picture := figures.draw(name, record(program)))}
    assert pictures
    for name, picture in pictures.items():
        assert_is_presentable(picture, name)


@pytest.mark.parametrize(("width", "banks", "turns"), [(32, "1 bank", 32), (33, "32 banks", 1)])
def test_padding_a_tile_spreads_it_over_the_banks(record, width, banks, turns):
    caption = figures.draw("sectors", record(programs.tile(width))).caption
    assert f"{banks} of 32" in caption and f"asked for {turns}." in caption


def test_a_sampled_launch_gives_exact_counts_instead_of_a_partial_warp(record):
    run = record(programs.plane(256, 256, (32, 8), (8, 32)))
    assert "2,048 requests of global memory, for 8,192 sectors" in figures.draw("sectors", run).caption


def test_only_a_run_with_an_overrun_has_one_marked(record):
    def red(program):
        image = pixels(figures.draw("threads", record(program))).astype(int)
        return np.count_nonzero(image[..., 0] - image[..., 2] > 60)

    assert red("no_guard_ok") == 0 < red("no_guard_bug")


def test_an_address_bound_for_a_device_table_is_not_drawn_as_a_host_variable(record):
    picture = figures.illustrate(record("table = malloc(16, np.uintp)\ntable[0] = malloc(8)\n"))
    assert "a new buffer" in picture.alt and "table[0]" not in picture.alt


def test_the_gap_before_an_aligned_argument_is_labelled(record, monkeypatch):
    labels = []
    monkeypatch.setattr(Sheet, "legend", lambda sheet, entries: labels.extend(label for _, label in entries))
    figures.illustrate(
        record(
            'k = SourceModule("__global__ void k(int a, int b) {}").get_function("k")\n'
            "k(np.int32(1), np.int64(2), block=(1, 1, 1))\n"
        )
    )
    assert "padding: each value starts at a multiple of its size" in labels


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

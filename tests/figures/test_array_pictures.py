"""Comparisons and animations, and the helpers that keep any size on the page."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from checker import figures
from checker.errors import UsageError
from checker.figures import lettering
from checker.figures.scales import Scale, elide

pytestmark = pytest.mark.filterwarnings("error")
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize("shape", [(1,), (20,), (10**6,), (1, 1), (4, 5), (1, 300), (300, 1), (1000, 1000)])
def test_compare_names_the_count_and_the_first_wrong_cell(shape):
    expected = np.full(shape, -123456789)
    actual = expected.copy()
    actual.flat[-1] = 7
    alt = figures.compare(expected, actual, expected != actual).alt
    assert f" 1 of {expected.size:,} cell" in alt
    assert f"{[size - 1 for size in shape]}: expected -123456789, got 7." in alt


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (1.0, 1.000001, "expected 1, got 1.000001"),
        (2.5, np.nan, "got nan"),
        (True, False, "got False"),
        (1j, 2j, "got 0+2j"),
    ],
)
def test_compare_shows_how_values_differ(right, wrong, words):
    assert words in figures.compare(np.array([right]), np.array([wrong]), np.array([True])).alt


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (np.ones(3), np.ones(4)),
        (np.ones(0),) * 2,
        (np.ones(()),) * 2,
        (np.ones((2, 2, 2)),) * 2,
        (np.array(["a"]),) * 2,
    ],
)
def test_compare_declines_what_it_cannot_lay_out(expected, actual):
    assert figures.compare(expected, actual, np.ones(expected.shape, bool)) is None


def test_named_states_have_colours_that_are_far_apart():
    names = {0: "resting", 1: "firing"} | dict.fromkeys(range(2, 8), "recovering")
    picture = figures.animate([np.full((3, 5), state) for state in range(8)], "", names)
    gif, colours = Image.open(io.BytesIO(picture.data)), []
    for frame in range(gif.n_frames):
        gif.seek(frame)
        colours.append(np.array(gif.convert("RGB").getpixel((200, 200))))
    assert "0 resting, 1 firing, 2 recovering" in picture.alt
    assert min(np.abs(colours[a] - colours[b]).sum() for a in range(8) for b in range(a)) > 60


def test_an_animation_shows_each_state_in_order():
    picture = figures.animate([np.full((3, 5), level) for level in (0, 2, 1)], "Heat, at $1 a step")
    assert (picture.mime, picture.caption) == ("image/gif", "Heat, at $1 a step")
    assert "3 frames of a 3 x 5 lattice" in picture.alt
    gif, lightness = Image.open(io.BytesIO(picture.data)), []
    for frame in range(gif.n_frames):
        gif.seek(frame)
        lightness.append(gif.convert("L").getpixel((200, 200)))
    assert len(lightness) == 3 and lightness[0] > lightness[2] > lightness[1]


@pytest.mark.parametrize(
    "state",
    [
        np.ones((1, 1), bool),
        np.zeros((1000, 1000)),
        np.array([[np.nan, np.inf, 1e308, -1e308]]),
        np.full((2000, 1), np.nan),
    ],
)
def test_any_lattice_can_be_animated(state):
    assert Image.open(io.BytesIO(figures.animate([state], "").data)).width == 960


@pytest.mark.parametrize("frames", [[], [np.ones(3)], [np.ones((2, 2)), np.ones((2, 3))], [np.ones((0, 2))]])
def test_bad_frames_are_refused(frames):
    with pytest.raises(UsageError, match="rame"):
        figures.animate(frames, "")


@quick
@given(st.integers(1, 500), st.integers(4, 12), st.lists(st.integers(-3, 600), max_size=2))
def test_eliding_accounts_for_every_row_and_keeps_those_asked_for(count, most, keep):
    rows = list(elide(count, most, keep))
    assert [at for row in rows for at in (row if isinstance(row, range) else [row])] == list(range(count))
    assert all(at in rows for at in keep if 0 <= at < count) and len(rows) <= 2 * most


@quick
@given(st.integers(1, 10**9), st.integers(-(10**12), 10**12))
def test_a_scale_keeps_both_the_data_and_a_stray_in_sight(length, stray):
    scale = Scale(0, 600, length, [stray])
    assert scale(length) - scale(0) >= 200 and -0.01 <= scale(stray) <= 600.01
    assert 0 <= stray <= length or min(abs(scale(stray) - scale(end)) for end in (0, length)) > 30
    assert {0, length} <= set(scale.edges(4).tolist())


@quick
@given(st.text(max_size=80), st.integers(20, 300))
def test_any_text_is_cut_to_fit(text, room):
    font = lettering.Font()
    assert lettering.width(lettering.shorten(text, font, room), font) <= room + 0.01

"""Which names are not what the page says, after a series of runs."""

import pytest

from checker.notebook.history import CellRun, Names

ANSWER = "def answer():\n    return helper()"
HELPER = "def helper():\n    return kernel"


def origin(*cells):
    """Each cell is its text, or its text and a dict of how its run differed from a plain success."""
    pairs = [(cell, {}) if isinstance(cell, str) else cell for cell in cells]
    return Names(CellRun(number, text, text, **how) for number, (text, how) in enumerate(pairs, 1)).origin("answer")


def failed(text, line, **how):
    return text, {"stopped_at": line, "error": "ValueError", **how}


def at(place, text):
    return text, {"place": place}


@pytest.mark.parametrize(
    ("cells", "stale"),
    [
        (["answer = 4", failed("answer = (5", 0)], {"answer"}),
        (["answer = 4", failed("answer {5}", 0)], {"answer"}),
        (["answer = 4", failed("1 / 0\nanswer = 5", 1)], {"answer"}),
        (["answer = {}", failed("answer['a'] = 1 / 0", 1)], {"answer"}),
        (["kernel = 1", HELPER, ANSWER, failed("kernel = make(\n)", 1)], {"kernel"}),
        (["module = 1", "kernel = module.get()", HELPER, ANSWER, failed("module = make()", 1)], {"module"}),
        ([at("a", "module = 1"), "answer = module.get()", at("a", "module = 2")], {"answer"}),
        ([at("a", "answer = 1"), at("a", "anwser = 2")], {"answer"}),
        ([at("a", "answer = 1"), at("a", "%%observe\nanswer = 2")], {"answer"}),
        (["answer = 1", failed("%%time\nanswer = 1 / 0", 1)], {"answer"}),
        # None of these leaves an old version behind.
        (["answer = 4", failed("answer = 4\n1 / 0", 2)], set()),
        ([failed("answer = (5", 0), "answer = 5"], set()),
        ([ANSWER, failed("answer(5", 0)], set()),
        (["def answer():\n    out = 1\n    return out", failed("out = answer(5)", 1)], set()),
        (["module = 1\nanswer = module.get()", failed("module = make()", 1)], set()),
        (["import np", "answer = np.ones()", failed("1 / 0\nimport np", 1)], set()),
        ([at("a", "import np"), "answer = np.ones()", at("a", "pass")], set()),
        ([at("a", "module = 1"), "answer = module.get()", at("a", "module = 1")], set()),
        ([at("a", "answer = 1"), at("b", "answer = 2"), at("a", "pass")], set()),
        ([at("a", "if True:\n    answer = 1"), at("a", "if True:\n    answer = 2")], set()),
        (["answer = 1", failed("%%observe\nanswer = 2", 1)], set()),
    ],
)
def test_a_name_is_refused_only_when_the_page_says_otherwise(cells, stale):
    assert set(origin(*cells).obstacles) == stale


def test_a_name_that_another_cell_uses_again_is_only_a_doubt():
    found = origin("module = 1", "answer = module.get()", "module = 2")
    assert not found.obstacles and "run cell [2] again" in found.doubts[0]


def test_a_cell_in_another_language_defines_what_it_was_seen_to_bind():
    found = origin("answer = 1", ("%%other\nint main() {}", {"rebound": frozenset({"answer"})}))
    assert [definition.run.number for definition in found.definitions] == [2]

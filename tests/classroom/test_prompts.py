from types import SimpleNamespace

import pytest

from checker.classroom.submission import prompts


@pytest.mark.parametrize(
    ("prose", "title"),
    [
        (
            ["## Guards", "### Exercise 1: guard (repair)\nFix it.", "#### Marking\nTwo points."],
            "Exercise 1: guard (repair)",
        ),
        (["### Exercise 2: sum", "### Marking"], "Exercise 2: sum"),
        (["# Lab 3", "## Sum the rows", "#### Marking", "#### Hints"], "Sum the rows"),
        (["#### Sum the rows\n##### Marking"], "Sum the rows"),
        (["### Sum\n```\n# Exercise\n```"], "Sum"),
        (["No heading."], "answer"),
    ],
)
def test_a_heading_inside_a_prompt_is_not_its_title(prose, title):
    def slot(name, text):
        return SimpleNamespace(id=name, text=text, kind="markdown", has_points=False, is_editable=False)

    slots = [*(slot("", text) for text in prose), slot("answer", "")]
    assert prompts.read(SimpleNamespace(slots=slots, answers={"answer": slots[-1]}))["answer"].title == title

"""What students saw of each graded cell: its title and, where the instructor added it, its question."""

import json
import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from checker.classroom.submission.assignment import Assignment

_HEADING = re.compile(r"^(#+) +(.+?)[ #]*$", re.MULTILINE)
_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
_STUB = "YOUR ANSWER HERE"
_LONGEST_TITLE = 70
_PROMPT_LEVEL = 3


@dataclass(frozen=True)
class Prompt:
    title: str
    question: str = ""  # Markdown


def read(assignment: Assignment, release: Path | None = None) -> dict[str, Prompt]:
    """By the id of each graded cell. Graded cells are read only from the `release`, which holds no mark scheme."""
    released = _graded_markdown(release)
    found: dict[str, Prompt] = {}
    prose: list[str] = []  # since the last graded cell
    for slot in assignment.slots:
        if slot.id in assignment.answers:
            found[slot.id] = Prompt(_title("\n".join(prose)) or slot.id)
        elif slot.has_points:
            question = released.get(slot.id) or "".join(prose[-1:]).strip()
            title = _title(question) or textwrap.shorten(re.sub(r"[*`]", "", question), _LONGEST_TITLE)
            # The page has the title as its own heading.
            question = re.sub(rf"(?m)^#+ +{re.escape(title)}[ #]*$", "", question).strip()
            found[slot.id] = Prompt(title or f"Question {len(found) + 1}", question)
        elif slot.kind == "markdown" and not slot.is_editable:
            prose.append(slot.text)
        prose = [] if slot.has_points else prose
    uses = Counter(prompt.title for prompt in found.values())
    return {
        name: Prompt(f"{prompt.title} ({name})", prompt.question) if uses[prompt.title] > 1 else prompt
        for name, prompt in found.items()
    }


def _title(markdown: str) -> str:
    """The last heading of the form that lessons use, or else the last that is not a part of a prompt, as `####` is."""
    headings = _HEADING.findall(_FENCED.sub("", markdown))
    deepest = max(_PROMPT_LEVEL, min((len(marks) for marks, _ in headings), default=0))
    titles = [text for _, text in headings if re.match(r"(Exercise|Question)\b", text)]
    titles = titles or [text for marks, text in headings if len(marks) <= deepest]
    return "".join(titles[-1:]).replace("`", "")


def _graded_markdown(release: Path | None) -> dict[str, str]:
    cells = json.loads(release.read_bytes())["cells"] if release and release.is_file() else []
    return {
        cell["metadata"]["nbgrader"].get("grade_id"): "".join(cell["source"]).replace(_STUB, "").strip()
        for cell in cells
        if cell["cell_type"] == "markdown" and "nbgrader" in cell["metadata"]
    }

"""What students get of an assignment, and whether any of it gives something away."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from checker.classroom.assignments import manifest, outputs
from checker.classroom.assignments.cases import Keys
from checker.classroom.assignments.folder import SOLUTION, File, Folder, Tree
from checker.classroom.submission import archives
from checker.errors import UsageError

_GENERATED_KEYS = "expected"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_COMMENT_MARK = re.compile(rb"//+|/\*+|\*/")
_MOST_HINTED_LINES = 2  # A comment may give this many away on purpose.
_SHORTEST_LINE = 8  # Shorter ones, such as `return;`, stand in any program.
_COPIED_SHARE = 0.8
_SHORTEST_SECRET = 8


def release(folder: Folder, keys: Keys) -> Tree:
    """Its manifest has only the visible cases. One whose key is the solution's output gets that as a file."""
    import tomli_w  # Gradescope's container releases nothing, and lacks it.

    stated, files, cases = folder.manifest, dict(folder.released), []
    for case in stated.visible_cases:
        cases.append(values := dict(case.table.values))
        if case.times_key:
            values["solution_seconds"] = json.loads(keys[case.times_key])
        if case.uses_solutions_output:
            name = f"{_GENERATED_KEYS}/{case.id}{Path(case.output or case.stdout).suffix or '.out'}"
            while name in folder.files:
                name = f"_{name}"
            values["expect"], files[name] = name, File(keys[case.name])
    kept = {key: value for key, value in stated.table.values.items() if key not in ("private", "case")}
    about = {
        "hidden": {case.name: case.points for case in stated.cases if case.is_hidden},
        "files": {name: file.digest for name, file in files.items()},
    }
    values = {"format": manifest.FORMAT, **kept, "title": stated.title, "case": cases, "release": about}
    text = f"# `pitfalls check` reads this. The grader has a copy of its own.\n{tomli_w.dumps(values)}"
    return files | {manifest.FILE: File(text.encode())}


def leaks(folder: Folder, keys: Keys) -> Iterator[str]:
    """Released files that hold the solution or a hidden case's data, under whatever name."""
    secrets = _hidden_data(folder, keys)
    visible = {name for case in folder.manifest.visible_cases for name in folder.inputs(case) | folder.keys(case)}
    for name, content in _contents(folder.released):
        is_submitted = name in folder.manifest.submit
        advice = "Take it out, comments and all." if is_submitted else "Delete it, or list it under private."
        if copied := _copied_solution(folder, content):
            yield f"{name} holds the code of {SOLUTION}/{copied}. {advice}"
        elif name not in visible and (secret := secrets.get(b" ".join(content.split()))):
            yield f"{name} holds {secret}. {advice}"


def _hidden_data(folder: Folder, keys: Keys) -> dict[bytes, str]:
    found = {}
    for case in (case for case in folder.manifest.cases if case.is_hidden):
        for name in (folder.inputs(case) | folder.keys(case)) - folder.released.keys():
            found[folder.files[name].content] = f"the same as {name}, which only hidden cases use"
        if case.name in keys:
            found[keys[case.name]] = f"the output of the hidden case {case.name!r}"
    return {b" ".join(content.split()): what for content, what in found.items() if len(content) >= _SHORTEST_SECRET}


def _contents(files: Tree) -> Iterator[tuple[str, bytes]]:
    """With what each archive holds."""
    for name, file in files.items():
        yield name, file.content
        if archives.is_archive(name):
            with tempfile.TemporaryDirectory() as temporary:
                (copy := Path(temporary, Path(name).name)).write_bytes(file.content)
                try:
                    with archives.opened(copy) as members:
                        yield from ((f"{member.path} in {name}", member.read()) for member in members)
                except UsageError:
                    continue  # Students could not open it either.


def _copied_solution(folder: Folder, content: bytes) -> str:
    """The solution's file of which this has nearly all the lines that the skeleton lacks."""
    lines = _code_lines(content)
    with_comments = lines | _code_lines(_COMMENT_MARK.sub(b"\n", content))
    given = {line for file in folder.skeleton.values() for line in _code_lines(file.content)}
    for original, file in folder.solution.items():
        own = _code_lines(file.content) - given
        found = with_comments if len(own) > _MOST_HINTED_LINES else lines
        if own and len(own & found) >= _COPIED_SHARE * len(own):
            return original
    return ""


def _code_lines(content: bytes) -> set[str]:
    lines = ("".join(line.split()) for line in _COMMENT.sub("", outputs.as_text(content) or "").split("\n"))
    return {line for line in lines if len(line) >= _SHORTEST_LINE}

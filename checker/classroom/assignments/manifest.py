"""What `assignment.toml` says. docs/assignments.md describes each key."""

import ast
import hashlib
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from checker.classroom.assignments import toml_tables
from checker.classroom.assignments.toml_tables import Table, did_you_mean
from checker.diagnosis import wording
from checker.errors import UsageError
from checker.exercises import counting, rules, speed
from checker.exercises.model import Rule

FILE = "assignment.toml"
FORMAT = 1
# These may also stand at the top, for every case.
_SHARED_KEYS = (
    "build points output contains judge tolerance absolute_tolerance dtype ignore device rules forbids seconds weights"
).split()
_CASE_KEYS = ["name", "run", "hidden", "stdin", "expect", "files", "status", "solution_seconds", *_SHARED_KEYS]
_TOP_KEYS = ["format", "title", "submit", "private", "partial_credit", "case", "by_hand", "release"]
_PARTS = ("result", "safety", "technique")
_RULES: dict[str, Callable[..., Rule]] = {
    "active_lanes": speed.active_lanes,
    "at_most": rules.at_most,
    "one_copy_each_way": lambda: counting.one_copy_each_way,
    "spreads_the_work": rules.spreads_the_work,
    "time_within": speed.time_within,
    "uses_shared_memory": rules.uses_shared_memory,
}
# These change nothing: standard error is never compared, and a case with no `stdin` has none.
_DISCARDED = re.compile(r"\s(2>|0?<)\s*/dev/null\b")
_COLUMNS = ("student", "status", "score", "max_score", "name", "late", "reason")  # of the table of scores


@dataclass(frozen=True, eq=False)
class Case:
    """Paths are relative to the assignment's folder, with forward slashes."""

    name: str
    points: float
    is_hidden: bool
    build: str
    directory: str  # where the program starts
    program: str
    arguments: tuple[str, ...]  # as they are typed, so a path among them is relative to `directory`
    stdin: str
    stdout: str  # the file that `run` sends it to, if any
    output: str  # the file to compare, in place of what it prints
    expect: str
    contains: tuple[str, ...]
    judge: str
    files: tuple[str, ...]
    status: int
    tolerance: float
    absolute_tolerance: float
    dtype: str
    ignore: tuple[re.Pattern[str] | int, ...]
    needs_device: bool
    rules: tuple[Rule, ...]
    solution_times: dict[str, float]  # in a released manifest, which has no solution to run
    forbids: tuple[str, ...]
    seconds: float | None
    shares: dict[str, float]  # with partial credit, each part's share of the points
    table: Table = field(repr=False)

    @property
    def id(self) -> str:
        return grade_id(self.name)

    @property
    def command(self) -> str:
        return self.table.text("run")

    @property
    def uses_solutions_output(self) -> bool:
        return not (self.expect or self.contains or self.judge)

    @property
    def times_key(self) -> str | None:
        """Where the solution's times are among the keys, if a rule needs them. No case's name has a new line."""
        is_needed = rules.Need.SOLUTION in rules.needs_of(self.rules) and not self.solution_times
        return f"{self.name}\ntimes" if is_needed else None

    @property
    def solutions_keys(self) -> set[str]:
        """Those that a run of the solution must supply."""
        return set(filter(None, [self.name if self.uses_solutions_output else None, self.times_key]))


@dataclass(frozen=True)
class Release:
    """What a released manifest adds."""

    hidden: dict[str, float]  # the points of each case that was left out
    files: dict[str, str]  # a digest of each file that was handed out


@dataclass(frozen=True)
class Manifest:
    title: str
    submit: tuple[str, ...]
    private: tuple[str, ...]
    partial_credit: bool
    cases: tuple[Case, ...]
    by_hand: dict[str, float]  # the points for each thing that a person grades
    release: Release | None
    table: Table = field(repr=False)

    @property
    def visible_cases(self) -> list[Case]:
        return [case for case in self.cases if not case.is_hidden]


def grade_id(name: str) -> str:
    """As near to the name as nbgrader allows for a cell's id."""
    if re.fullmatch(r"[A-Za-z0-9_ -]+", name) and name not in _COLUMNS:
        return name.replace(" ", "_")
    plain = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    return f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:4]}"


def read(folder: Path) -> Manifest:
    if not (folder / FILE).is_file():
        others = (file.name for file in folder.glob("*") if file.is_file())
        similar = next((name for name in others if name.casefold().startswith(FILE[:-1])), "")
        raise UsageError(f"{folder.resolve()} has no {FILE}." + (f" Rename {similar} to that." if similar else ""))
    top = toml_tables.read(folder / FILE)
    if (version := top.number("format", FORMAT)) > FORMAT:
        top.refuse("format", f"it has format {version:g}, from a later cuda-pitfalls. This one reads {FORMAT}.")
    if stray := next((key for key in top.values if key in _CASE_KEYS and key not in _SHARED_KEYS), None):
        advice = "The assignment's own is `title`." if stray == "name" else "Put it below a [[case]] line."
        top.refuse(stray, f"{stray} belongs to a case. {advice}")
    top.allow_only([*_TOP_KEYS, *_SHARED_KEYS])
    case_tables, hand_tables = top.tables("case", top), top.tables("by_hand")
    for table in (*case_tables, *hand_tables):
        if stray := next((key for key in table.values if key in _TOP_KEYS), None):
            table.refuse(stray, f"{stray} is about the whole assignment. Move it above the first [[case]].")
        table.allow_only(_CASE_KEYS if table.defaults else ("name", "points"))
    submit = tuple(dict.fromkeys(_path(top, "submit", name) for name in top.texts("submit")))
    if not submit:
        top.refuse("submit", 'say which files students hand in, as in: submit = ["kernel.cu"]')
    release = _release(top.table("release")) if "release" in top.values else None
    if not (case_tables or release):
        top.refuse("", 'there is no case. Add a [[case]] line, and below it name = "small" and run = "./program".')
    _require_distinct([*case_tables, *hand_tables])
    partial_credit = top.flag("partial_credit")
    return Manifest(
        top.text("title") or folder.resolve().name,
        submit,
        tuple(_path(top, "private", pattern) for pattern in top.texts("private")),
        partial_credit,
        tuple(_case(table, partial_credit) for table in case_tables),
        {table.text("name"): table.number("points", 1) for table in hand_tables},
        release,
        top,
    )


def _require_distinct(tables: list[Table]) -> None:
    seen: dict[str, Table] = {}
    for table in tables:
        if not (name := table.text("name", required="small")).isprintable():
            table.refuse("name", "a name takes one line.")
        if (first := seen.setdefault(grade_id(name).casefold(), table)) is not table:
            table.refuse("name", f"{name!r} is already the name at {first.place('name')}. Choose another.")


def _release(table: Table) -> Release:
    hidden, files = table.table("hidden"), table.table("files")
    return Release(
        {name: hidden.number(name) for name in hidden.values}, {name: files.text(name) for name in files.values}
    )


def _path(table: Table, key: str, text: str) -> str:
    path = posixpath.normpath(text.replace("\\", "/")) if text else ""
    if path.partition("/")[0] == ".." or re.match(r"/|[A-Za-z]:|~", path):
        table.refuse(key, f"{text} lies outside the assignment's folder. Copy it in, and name it from there.")
    return path


def _case(table: Table, partial_credit: bool) -> Case:
    directory, words, redirected = _command(table)
    stdin, output, expect = (_path(table, key, table.text(key)) for key in ("stdin", "output", "expect"))
    if expect and expect in (output, redirected.get(">")):
        table.refuse("expect", f"{expect} is the file that the program writes. Keep the right one under another name.")
    if not (status := table.number("status")).is_integer() or status > 255:
        table.refuse("status", "status takes a whole number from 0 to 255.")
    made_rules = tuple(_rule(table, text) for text in table.texts("rules"))
    if table.get("weights") and not partial_credit:
        table.refuse("weights", "weights count only with partial credit. Add partial_credit = true at the top.")
    return Case(
        name=table.text("name"),
        points=table.number("points", 1),
        is_hidden=table.flag("hidden"),
        build=table.text("build", required="make"),
        directory=directory,
        program=_path(table, "run", posixpath.join(directory, words[0])),
        arguments=tuple(words[1:]),
        stdin=redirected.get("<", stdin),
        stdout=redirected.get(">", ""),
        output=output,
        expect=expect,
        contains=table.texts("contains"),
        judge=table.text("judge"),
        files=tuple(_path(table, "files", pattern) for pattern in table.texts("files")),
        status=int(status),
        tolerance=table.number("tolerance"),
        absolute_tolerance=table.number("absolute_tolerance", table.number("tolerance") / 10),
        dtype=_dtype(table),
        ignore=tuple(_ignored(table)),
        needs_device=table.flag("device", True),
        rules=made_rules,
        solution_times={of: times.number(of) for of in speed.TIMES}
        if (times := table.table("solution_seconds")).values
        else {},
        forbids=_forbidden(table),
        seconds=table.number("seconds") or None,
        shares=_shares(table, bool(made_rules)) if partial_credit else {},
        table=table,
    )


def _command(table: Table) -> tuple[str, list[str], dict[str, str]]:
    """The folder after `cd`, the program with its arguments, and the file after each of `<` and `>`."""
    text = _DISCARDED.sub("", table.text("run", required="./program input.txt"))
    if re.search(r"\s2>|&>", text):
        table.refuse("run", "only standard output is compared, so leave out the redirection of standard error.")
    text = re.sub(r"(?<=\s)(1(?=>)|0(?=<))", "", text)
    lexer = shlex.shlex(text, posix=True, punctuation_chars="<>|&;")
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        rest = list(lexer)
    except ValueError:
        table.refuse("run", "a quote in this command is never closed.")
    directory, words, redirected = "", [], {}
    if rest[:1] == ["cd"] and rest[2:3] in (["&&"], [";"]):
        directory, rest = _path(table, "run", rest[1]), rest[3:]
    while rest:
        word = rest.pop(0)
        if word in ("<", ">") and rest:
            redirected[word] = _path(table, "run", posixpath.join(directory, rest.pop(0)))
        elif word and not word.strip("<>|&;"):
            table.refuse(
                "run",
                f"run takes one program, its arguments, `< FILE` and `> FILE`, but not this `{word}`. "
                "Put what comes before it in build, and what checks its output in judge.",
            )
        else:
            words.append(word)
    if not words:
        table.refuse("run", 'name the program, as in: run = "./program input.txt"')
    return directory, words, redirected


def _rule(table: Table, text: str) -> Rule:
    """As it is written in a lesson, but with plain values only. A rule that needs none may go without brackets."""
    if (name := text.partition("(")[0].strip()) not in _RULES:
        advice = did_you_mean(name, _RULES) or f" The rules are: {', '.join(_RULES)}."
        table.refuse("rules", f"there is no rule {name!r}.{advice}")
    try:
        call = ast.parse(text.strip() if "(" in text else f"{name}()", mode="eval").body
        if not isinstance(call, ast.Call):
            raise ValueError(text)
        options = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
        values = list(map(ast.literal_eval, call.args))
        bounds = [*(values[1:] if name == "at_most" else values), *(options[key] for key in options if key != "advice")]
        if "when" in options or len(bounds) > 1 or not all(isinstance(bound, int | float) for bound in bounds):
            raise ValueError(text)
        return _RULES[name](*values, **options)
    except UsageError as error:
        table.refuse("rules", str(error))
    except (SyntaxError, TypeError, ValueError):
        table.refuse("rules", f"""{text} does not fit that rule. Write one as in: "at_most('launches', 2)".""")


def _forbidden(table: Table) -> tuple[str, ...]:
    for kind in (kind for kind in table.texts("forbids") if kind not in _finding_kinds()):
        table.refuse("forbids", f"no finding is of the kind {kind!r}.{did_you_mean(kind, _finding_kinds())}")
    return table.texts("forbids")


def _finding_kinds() -> set[str]:
    families = wording.table("cuda-c").values()
    entries = (entry for family in families for entry in (family, *family.values()) if isinstance(entry, dict))
    return {entry["kind"] for entry in entries if isinstance(entry.get("kind"), str)}


def _dtype(table: Table) -> str:
    names = sorted({np.dtype(code).name for code in "bBhHiIqQefd"})
    if (name := table.text("dtype")) and name not in names:
        table.refuse("dtype", f"dtype takes one of {', '.join(names)}.{did_you_mean(name, names)}")
    return name


def _ignored(table: Table) -> Iterator[re.Pattern[str] | int]:
    for item in table.items("ignore"):
        try:
            yield item if type(item) is int and item else re.compile(item)
        except (re.error, TypeError) as error:
            table.refuse("ignore", f"{item!r} is neither a line's number nor a regular expression ({error}).")


def _shares(table: Table, has_rules: bool) -> dict[str, float]:
    (given := table.table("weights")).allow_only(_PARTS)
    weights = {part: given.number(part, 1) for part in _PARTS if has_rules or part != "technique"}
    if not any(weights.values()):
        table.refuse("weights", "the weights are all 0. Give the result some.")
    return {part: weight / sum(weights.values()) for part, weight in weights.items() if weight}

"""Turns a cell into plain Python that runs without IPython. Lines keep their numbers."""

import ast
import re
from contextlib import suppress

_TRANSPARENT = ("%%time", "%%capture", "%%prun")
# IPython takes these commands with or without a `%`.
_AUTOMAGIC = re.compile(
    r"^(\s*)((?:pip|conda|mamba|cd|ls|cat|mkdir|rm|cp|mv|env|load_ext|matplotlib|timeit) +[^\s=(\[])"
)


def as_python(typed: str) -> tuple[str | None, str]:
    """The cell's code, or None if it is in another language; and the file that it writes, if any."""
    header = re.match(r"(\s*)(%%\w+)(.*)", typed)
    if not header:
        return _without_line_magics(typed), ""
    body = typed[header.end() :]
    if header[2] in ("%%writefile", "%%file") and header[3].split():
        file, mode = header[3].split()[-1], "a" if " -a" in header[3] else "w"
        return f"open({file!r}, {mode!r}, encoding='utf-8').write({body[1:]!r})", file
    return _without_line_magics(header[1] + body) if header[2] in _TRANSPARENT else None, ""


def _refused_line(text: str) -> int | None:
    """The index of the first line that Python refuses."""
    try:
        ast.parse(text)
    except SyntaxError as error:
        return min(max((error.lineno or 1) - 1, 0), text.rstrip("\n").count("\n"))
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _without_line_magics(text: str) -> str:
    if _refused_line(text) is None:
        return text
    # IPython is slow to load, and few cells come this far.
    from IPython.core.inputtransformer2 import TransformerManager

    manager, lines = TransformerManager(), [f"{line}\n" for line in text.split("\n")]
    for clean_up in manager.cleanup_transforms:
        lines = clean_up(lines)
    with suppress(SyntaxError):  # IPython refuses the cell too.
        while (refused := _refused_line("".join(lines))) is not None:
            lines[refused] = _AUTOMAGIC.sub(r"\1%\2", lines[refused])
            is_changed, new = manager.do_one_token_transform(lines)
            if not is_changed:
                break
            first = next(number for number, line in enumerate(new) if line != lines[number])
            joined = len(lines) - len(new)  # continuation lines
            lines[first : first + joined + 1] = [_stand_in(new[first]), *["\n"] * joined]
    blank_at_top = text.count("\n") + 1 - len(lines)
    return "\n" * blank_at_top + "".join(lines).removesuffix("\n")


def _stand_in(line: str) -> str:
    """For a line that IPython has turned into a call of itself: what it means for the notebook's names."""
    indent, statement = line[: -len(line.lstrip())], "pass"
    match ast.parse(line.lstrip()).body:
        case [ast.Expr(ast.Call(args=[ast.Constant("time"), ast.Constant(str(timed))]))] if timed:
            statement = timed
        case [ast.Assign([target], ast.Call(args=[ast.Constant("time"), ast.Constant(str(timed))]))] if timed:
            statement = f"{ast.unparse(target)} = {timed}"
        case [ast.Expr(ast.Call(args=[ast.Constant("run"), ast.Constant(str(arguments))]))] if not indent:
            if script := re.fullmatch(r"(?:-i\s+)?(?:\./)?(\w+)\.py\s*", arguments):
                statement = f"from {script[1]} import *"
    return f"{indent}{statement}\n"

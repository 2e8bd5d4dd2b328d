"""The `pitfalls` command."""

import io
import os
import sys


def main(arguments: list[str] | None = None, prog_name: str | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected output on Windows has a code page that lacks most letters and our marks.
            stream.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if arguments is None else arguments
    end = words.index("--") if "--" in words else len(words)
    if words[:1] == ["run"] and _has_nothing_to_parse(words[1:end]):
        _run(words[1:end], words[end + 1 :])
    from checker.commands._parsing import group

    group(arguments, prog_name)


def _has_nothing_to_parse(words: list[str]) -> bool:
    """Whether they only name files. Loading click would then add a tenth to a small program's time."""
    return bool(words) and all(os.path.isfile(word) and os.access(word, os.R_OK) and word[0] != "-" for word in words)


def _run(files: list[str], passed_on: list[str]) -> None:
    from checker.commands._running import run

    try:
        run(files[0], (*files[1:], *passed_on), len(passed_on))
    except (Exception, KeyboardInterrupt) as error:
        from checker.commands._parsing import fail

        fail(error)

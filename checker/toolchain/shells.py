"""Starts the user's shell so that its start-up files cannot put another toolchain before ours."""

import os
import shlex
import sys
from pathlib import Path

from checker.toolchain import launchers, toolkit


def command(root: Path) -> tuple[list[str], dict[str, str]]:
    """With the variables that it needs."""
    shell = os.environ.get("SHELL") or os.environ.get("COMSPEC", "cmd.exe" if sys.platform == "win32" else "/bin/sh")
    folders = shlex.quote(os.pathsep.join(map(str, toolkit.programs(root))))
    lines = [f"export {name}={shlex.quote(value)}" for name, value in toolkit.variables(root).items()]
    ours = "\n".join([*lines, f'export PATH={folders}:"$PATH"', 'PS1="(pitfalls) $PS1"\n'])
    if Path(shell).name == "bash":
        launchers.write(root / "bashrc", os.fsencode(f"[ -f ~/.bashrc ] && . ~/.bashrc\n{ours}"))
        return [shell, "--rcfile", str(root / "bashrc")], {}
    if Path(shell).name == "zsh":
        own = shlex.quote(os.environ.get("ZDOTDIR") or str(Path.home()))
        theirs = f'ZDOTDIR={own}\nfor file in "$ZDOTDIR"/.zsh{{env,rc}}; do [ -f "$file" ] && . "$file"; done\n'
        launchers.write(root / ".zshrc", os.fsencode(theirs + ours))
        return [shell], {"ZDOTDIR": str(root)}
    return [shell], {}

"""`pitfalls run`."""

from typing import Any

import click

from checker import backend
from checker.commands import _running
from checker.commands._outputs import OUTPUT_FILE
from checker.errors import Unsupported
from checker.source import compiler_options

_STANDARDS = [f"{base}{year}" for base in ("c", "gnu") for year in "++03 ++11 ++14 ++17 ++20 89 99 11 17".split()]


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click forgets where `--` stood, and a file after it is an argument, not a source.
        ctx.meta["passed on"] = len(args) - args.index("--") - 1 if "--" in args else 0
        own = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        kept, remaining = list[str](), iter(args)
        ctx.meta["for nvcc"] = []
        for word in remaining:
            if word == "--":
                kept += [word, *remaining]
            elif not word.startswith("-") or word.partition("=")[0] in own or word[:2] in own:
                kept.append(word)
            else:
                try:
                    ctx.meta["for nvcc"] += compiler_options.take(word, remaining)
                except Unsupported:
                    kept.append(word)  # click names it, and suggests the nearest of ours.
        return super().parse_args(ctx, kept)


@click.command("run", cls=_Command)
@click.argument("program", type=click.Path(exists=True, dir_okay=False))
@click.argument("arguments", nargs=-1, metavar="[MORE.cu]... [-- ARGUMENTS]")
@click.option(
    "--backend", "choice", type=click.Choice(backend.CHOICES), help="auto means the emulator, which can diagnose."
)
@click.option("--json", "json_file", type=OUTPUT_FILE, help="Write a report here.")
@click.option(
    "--steps",
    "steps_file",
    type=OUTPUT_FILE,
    metavar="FILE.html",
    help="Write a page that steps through the run.",
)
@click.option(
    "--block", type=click.IntRange(0, 2**32 - 1), metavar="N", help="With --steps: open at this block, counted from 0."
)
@click.option(
    "--launch", type=click.IntRange(1), metavar="N", help="With --steps: open at this launch, counted from 1."
)
@click.option(
    "--profile", is_flag=True, help="Estimate each kernel's time on an H100, and say what would make it faster."
)
@click.option("--counters", is_flag=True, help="Count memory requests, sectors, bank conflicts and copies.")
@click.option(
    "-I", "folders", multiple=True, type=click.Path(exists=True, file_okay=False), help="Look for headers here."
)
@click.option("-D", "macros", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
@click.option(
    "-std", "--std", "standard", type=click.Choice(_STANDARDS), metavar="NAME", help="The defaults are c++17 and c17."
)
def command(
    program: str,
    arguments: tuple[str, ...],
    folders: tuple[str, ...],
    macros: tuple[str, ...],
    standard: str | None,
    **settings: Any,
) -> None:
    """Run a PyCUDA or CUDA C program and explain its mistakes. Put the program's own options after `--`.

    PROGRAM may also be an executable that `pitfalls exec` built. For sources, nvcc's options are taken too,
    such as -O3 and -arch=sm_70.

    Exits 0 when it ends well with no error finding, 1 otherwise, 2 on misuse and 3 on something unsupported.
    """
    options = [*(f"-I{folder}" for folder in folders), *(f"-D{macro}" for macro in macros)]
    if standard:
        options.append(f"-std={standard}")
    meta = click.get_current_context().meta
    _running.run(program, arguments, meta["passed on"], [*options, *meta["for nvcc"]], **settings)

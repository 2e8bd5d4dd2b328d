"""From a program's files to an `Executable`: compiles each, and links them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from checker.emulator.compiler.trace_points import TRACED
from checker.emulator.cuda_c import linking, objects
from checker.emulator.cuda_c.compiling import compile_source
from checker.emulator.cuda_c.objects import Archive, Built, Executable, Object, Origin
from checker.errors import UsageError


def build(
    sources: Sequence[Path | str], flags: Sequence[str], announce: Callable[[str], None] | None = None
) -> Executable:
    """Each is a source's file or text, or a file that we built. See `cpp_library.archive` for `announce`."""
    inputs: list[Object | Archive] = []
    for source in sources:
        if isinstance(source, str) or not objects.is_ours(source):
            inputs.append(compile_source(source, flags))
            continue
        built = objects.read(source)
        if isinstance(built, Executable) and len(sources) > 1:
            raise UsageError(f"{source} is a whole program, so it cannot be linked with other files.")
        if TRACED in flags:
            inputs += _traced(built)
        elif isinstance(built, Executable):
            return built
        else:
            inputs.append(built)
    return linking.link(inputs, announce)


def _traced(built: Built) -> list[Object | Archive]:
    """Stepping needs a build of its own, from the same sources."""
    if isinstance(built, Archive):
        return [Archive(tuple((name, _recompiled(member.origin)) for name, member in built.members), built.is_whole)]
    return [_recompiled(origin) for origin in (built.origins if isinstance(built, Executable) else [built.origin])]


def _recompiled(origin: Origin) -> Object:
    if not (origin.dependencies and origin.dependencies.are_unchanged()):
        raise UsageError(f"{origin.source} or one of its headers has changed since it was compiled. Build it again.")
    return compile_source(origin.source, [*origin.flags, TRACED], origin.language)

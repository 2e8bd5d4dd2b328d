"""What a counted build knows about its own code. It is plain data, so that it can be cached on disk."""

from checker.emulator.compiler.program import SourceLine
from checker.emulator.runtime.abi import Action
from checker.frozen import frozen


@frozen
class Operation:
    """Arithmetic that nvcc would keep. Each figure is for one visit, so unrolling makes fractions."""

    line: SourceLine
    kind: str  # a key of the model's table of costs
    count: float
    serial: float  # those of them that the next must wait for
    narrow_kind: str | None = None  # if it is in double though its data are floats: what it could be, or "" for nothing


@frozen
class Access:
    action: Action
    align: int  # it moves in pieces of this size
    name: str
    is_counted: bool  # see counting.py
    share: float  # of its visits that nvcc leaves in the loop, unmerged
    staged_share: float  # the same, if it were to shared memory
    waits: float  # how much of a full wait for memory it costs; independent loads wait together
    indices: tuple[str, ...]  # the variables by which its address depends on threadIdx.x
    is_float: bool
    is_pointer_fetch: bool = False  # another access follows the pointer that it loads
    is_repeated_store: bool = False  # to one address, at each turn of a loop
    is_combined: bool = False  # an atomic that a warp makes once for all its lanes


@frozen
class CountPoint:
    """The start of a stretch of code without branches, or one access in it. Points are in the order of the source."""

    line: SourceLine  # for a stretch, that of the branch or loop that decides whether it runs
    owner: int  # the stretch's point, which counts the visits
    loop: tuple[int, int]  # the points of the innermost loop around it
    parent: int = -1  # the stretch that holds that branch
    operations: tuple[Operation, ...] = ()
    access: Access | None = None


@frozen
class CountedBuild:
    """A module's machine code with a counter at each point. Its sites are those of the ordinary build."""

    machine_code: bytes
    frame_bytes: dict[str, int]  # by kernel
    points: list[CountPoint]

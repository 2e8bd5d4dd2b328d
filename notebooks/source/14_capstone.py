"""The capstone: an excitable lattice, first through pointer tables and then in one block."""

import numpy as np

from checker.emulator.events import Array, Copied, Launched
from checker.exercises import Case, Edit, Question, Task, Wrong, at_most
from checker.exercises.counting import one_copy_each_way
from checker.exercises.inputs import LONG_SHAPES, arrays_in
from checker.worker.run import Run

STATES = 8
BUDGETED, SECTORS_A_STEP = (48, 64), 4500


def after(lattice: Array, steps: int = 1) -> Array:
    for _ in range(steps):
        firing = np.pad(lattice == 1, 1)
        is_lit = firing[:-2, 1:-1] | firing[2:, 1:-1] | firing[1:-1, :-2] | firing[1:-1, 2:]
        lattice = np.where(lattice == 0, is_lit, (lattice + 1) % STATES).astype(np.int32)
    return lattice


def lively(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    """Mostly resting and firing cells, since only those show a wrong neighbour."""
    return rng.choice(STATES, shape, p=[0.5, 0.2] + [0.05] * 6).astype(np.int32)


def firing_edge() -> Array:
    """Only its last column and last row fire, so any wrap-around lights a cell that should rest."""
    lattice = np.zeros((4, 5), np.int32)
    lattice[-1] = lattice[:, -1] = 1
    return lattice


def uploads_the_start(run: Run, case: Case) -> str | None:
    """States are too few for the judge to tell input from result by value, so compare how often each occurs."""
    uploads = arrays_in([copy.host.values for copy in run.of(Copied) if copy.host and copy.destination])
    sent = np.concatenate([np.zeros(0), *(array.ravel() for array in uploads)])
    is_all_there = all((sent == state).sum() >= (case["lattice"] == state).sum() for state in range(1, STATES))
    if is_all_there or case.get("steps") == 0:
        return None
    return "The result is right, but the starting lattice never went to the device. Let the kernel take every step."


def keeps_the_tables(run: Run, case: Case) -> str | None:
    tables = (argument.entries for launch in run.of(Launched) for argument in launch.arguments + launch.variables)
    row_buffers = ({entry.buffer.number for entry in entries if entry.buffer} for entries in tables)
    if len(case["lattice"]) == 1 or any(len(buffers) > 1 for buffers in row_buffers):
        return None
    return "The result is right, but no kernel was given a table of separately allocated rows. Flattening comes next."


few_sectors = at_most(
    "sectors",
    lambda lattice, steps: SECTORS_A_STEP * steps,
    when=lambda lattice, steps: lattice.shape == BUDGETED,
    advice=f"That is {SECTORS_A_STEP:,} a step: each warp must lie along a row, and each thread load a cell only once.",
)

FILL_TABLE = "cuda.memcpy_htod(d_table, np.array([int(d_row) for d_row in d_rows], np.uintp))"
SWAP = "d_now, d_next = d_next, d_now"
FETCH = "cuda.from_device_like(d_now, lattice)"
BUFFERS = "d_now, d_next = cuda.to_device(lattice), cuda.mem_alloc(lattice.nbytes)"
RAW_BUFFERS = "d_now, d_next = malloc(lattice.nbytes), malloc(lattice.nbytes)\n    cuda.memcpy_htod(d_now, lattice)"

PITCHED = '''
pitched = SourceModule("""
__device__ int at(const char *cells, size_t pitch, int r, int c, int h, int w) {
    return r < 0 || c < 0 || r >= h || c >= w ? 0 : ((const int *)(cells + r * pitch))[c];
}
__global__ void go(const int *from, int *to, size_t pitch, int h, int w) {
    int c = threadIdx.x + 8 * blockIdx.x, r = threadIdx.y + 8 * blockIdx.y;
    if (r < h && c < w) {
        int dr[4] = {-1, 1, 0, 0}, dc[4] = {0, 0, -1, 1};
        int state = at((const char *)from, pitch, r, c, h, w), fires = 0;
        for (int k = 0; k < 4; k++) fires |= at((const char *)from, pitch, r + dr[k], c + dc[k], h, w) == 1;
        ((int *)((char *)to + r * pitch))[c] = state ? (state + 1) & 7 : fires;
    }
}
""").get_function("go")

def simulate(lattice, steps):
    h, w = lattice.shape
    (a, pitch), (b, _) = (cuda.mem_alloc_pitch(4 * w, h, 4) for _ in range(2))
    up, down, out = cuda.Memcpy2D(), cuda.Memcpy2D(), np.empty_like(lattice)
    up.set_src_host(lattice)
    up.set_dst_device(a)
    up.src_pitch, up.dst_pitch, up.width_in_bytes, up.height = 4 * w, pitch, 4 * w, h
    up(aligned=True)
    for s in range(steps):
        pair = (b, a) if s % 2 else (a, b)
        pitched(*pair, np.uintp(pitch), np.int32(h), np.int32(w), block=(8, 8, 1), grid=(w // 8 + 1, h // 8 + 1))
    down.set_src_device(b if steps % 2 else a)
    down.set_dst_host(out)
    down.src_pitch, down.dst_pitch, down.width_in_bytes, down.height = pitch, 4 * w, 4 * w, h
    down(aligned=True)
    a.free()
    b.free()
    return out
'''

EXERCISES = [
    Question(
        id="14_traffic",
        name="traffic",
        form="predict",
        points=1,
        hints=(
            "How many copies does one turn of the loop make, and how large is each?",
            "An int32 takes 4 bytes. Device memory keeps what it holds from one launch to the next.",
            "Follow the lattice from the end of one turn to the start of the next. Does the host change it?",
        ),
        expected={"copies": 200, "bytes": 8_000_000, "fewest copies": 2},
        feedback={
            "copies": "Count both directions, for every step.",
            "bytes": "Each copy moves the whole lattice, and a cell is more than one byte.",
            "fewest copies": "What must reach the device, and what must come back? Must anything move in between?",
        },
        also_right=['traffic = {"copies": 2 * 100, "bytes": 2 * 100 * 50 * 200 * 4, "fewest copies": 1 + 1}'],
        wrong=[
            Wrong("counts cells as bytes", Edit("8_000_000", "2_000_000"), "wrong-value"),
            Wrong(
                "thinks that each launch needs an upload",
                Edit('"fewest copies": 2', '"fewest copies": 101'),
                "wrong-value",
            ),
        ],
    ),
    Task(
        id="14_review_tables",
        name="stepped",
        form="review",
        points=5,
        hints=(
            "Run the cell below and read its first finding. Whose memory does that line touch, and how much is there?",
            "Check each of these: sizes in bytes, who may dereference a device pointer, which threads have a cell, "
            "which axis is which, what one copy can reach, and what one free releases.",
            "One mistake is in the kernel's guard, two are in `make_table`, and three in `stepped`, from `grid` on.",
        ),
        cases=lambda rng: [
            {"lattice": lively(rng, shape)} for shape in ((1, 1), (2, 3), (3, 20), (19, 4), (18, 35), *LONG_SHAPES)
        ],
        reference=after,
        rules=[keeps_the_tables, uploads_the_start],
        # A pointer's type matters only to arithmetic on it, and the solution does none.
        harmless=["malloc(columns * 4, np.int64)", "malloc(rows * 8, np.uint32)"],
        also_right=[
            Edit(
                "malloc(columns * 4, np.int32)",
                "cuda.mem_alloc(4 * columns)",
                "malloc(rows * 8, np.uintp)",
                "cuda.mem_alloc(8 * rows)",
                "free(pointer)",
                "pointer.free()",
            ),
            Edit(
                FILL_TABLE,
                "for y in range(rows):\n        cuda.memcpy_htod(d_table + y, np.array([int(d_rows[y])], np.uint64))",
                "int x = blockIdx.x",
                "int y = blockIdx.x",
                "int y = blockIdx.y",
                "int x = blockIdx.y",
                "(columns + 15) // 16, (rows + 15) // 16",
                "(rows + 15) // 16, (columns + 15) // 16",
            ),
        ],
        wrong=[
            Wrong(
                "fills the table from the host",
                Edit(FILL_TABLE, "for y in range(rows):\n        d_table[y] = d_rows[y]"),
                "host-dereference",
            ),
            Wrong("sizes the table for ints", Edit("rows * 8", "rows * 4"), "copy-overrun"),
            Wrong("&& in the guard", Edit("columns || y", "columns && y"), "out-of-bounds"),
            Wrong(
                "swaps the grid's axes",
                Edit("(columns + 15) // 16, (rows + 15) // 16", "(rows + 15) // 16, (columns + 15) // 16"),
                "untouched",
            ),
            Wrong("one copy for all rows", Edit("result[y], next_rows[y]", "result, next_rows[0]"), "copy-overrun"),
            Wrong("frees only the tables", Edit("*now_rows, *next_rows, ", ""), "leak"),
            Wrong("frees a moved pointer", Edit("free(pointer)", "free(pointer + 1)"), "invalid-free"),
            Wrong("steps in place", Edit("(d_next, d_now,", "(d_now, d_now,", "next_rows[y])", "now_rows[y])"), "race"),
            Wrong("uses numpy", Edit("return result", "return next_lattice(lattice)"), "not-on-device"),
        ],
    ),
    Task(
        id="14_life_cycle",
        name="simulate",
        form="write",
        points=6,
        hints=(
            "Which of the five stages belong inside the loop over steps? Where is the newest lattice after one step, "
            "after two, and after none?",
            "Use two buffers, and let them exchange roles after each launch. In a flat lattice, the cells above and "
            "below are a whole row away.",
            "Start from the kernel of exercise 2, with `y * columns + x` in place of the table. Upload before the "
            "loop, swap the two Python names inside it, and copy back after it.",
        ),
        cases=lambda rng: [
            {"lattice": lattice, "steps": steps}
            for lattice, steps in (
                (lively(rng, (1, 1)), 1),
                (lively(rng, (2, 3)), 0),
                (firing_edge(), 1),
                (np.flip(firing_edge()).copy(), 1),
                (lively(rng, (37, 5)), 2),
                (lively(rng, (9, 41)), 11),
                *((lively(rng, shape), 1) for shape in LONG_SHAPES),
                (lively(rng, BUDGETED), 3),
            )
        ],
        reference=after,
        rules=[
            one_copy_each_way,
            at_most("allocations", 2, advice="Can a buffer be used again?"),
            few_sectors,
            uploads_the_start,
        ],
        also_right=[
            PITCHED,
            Edit(
                BUFFERS,
                RAW_BUFFERS,
                f"return {FETCH}",
                f"out = {FETCH}\n    free(d_now)\n    free(d_next)\n    return out",
            ),
            Edit(
                "cuda.to_device(lattice)",
                "cuda.to_device(lattice.ravel())",
                "state == 0 ? is_lit : (state",
                "!now[i] ? is_lit : (now[i]",
            ),
        ],
        wrong=[
            Wrong(
                "uploads into both buffers",
                Edit("cuda.mem_alloc(lattice.nbytes)", "cuda.to_device(lattice)"),
                "technique",
            ),
            Wrong(
                "uses numpy after a copying kernel",
                Edit(
                    "state == 0 ? is_lit : (state + 1) % 8",
                    "state",
                    f"return {FETCH}",
                    f"out = {FETCH}\n    for _ in range(steps):\n        out = next_lattice(out)\n    return out",
                ),
                "not-on-device",
            ),
            Wrong("steps in place", Edit("(d_next, d_now,", "(d_now, d_now,", SWAP, "pass"), "race"),
            Wrong("never swaps", Edit(SWAP, "pass"), "wrong-result"),
            Wrong("copies back the older buffer", Edit("like(d_now", "like(d_next"), "wrong-result"),
            Wrong("lets rows run into each other", Edit("x > 0 &&", "i > 0 &&"), "wrong-result"),
            Wrong("allocates cells, not bytes", Edit("lattice.nbytes", "lattice.size"), "out-of-bounds"),
            Wrong("never frees", Edit(BUFFERS, RAW_BUFFERS), "leak"),
            Wrong(
                "a round trip each step",
                Edit(SWAP, "cuda.memcpy_htod(d_now, cuda.from_device_like(d_next, lattice))"),
                "technique",
            ),
            Wrong(
                "a new buffer each step",
                Edit(SWAP, "d_now, d_next = d_next, cuda.mem_alloc(lattice.nbytes)"),
                "technique",
            ),
            Wrong(
                "warps run down columns",
                Edit(
                    "int x = blockIdx.x",
                    "int y = blockIdx.x",
                    "int y = blockIdx.y",
                    "int x = blockIdx.y",
                    "(columns + 31) // 32, (rows + 7) // 8",
                    "(rows + 31) // 32, (columns + 7) // 8",
                ),
                "technique",
            ),
            Wrong(
                "numpy takes all but the last step",
                Edit(
                    BUFFERS,
                    f"while steps > 1:\n        lattice, steps = next_lattice(lattice), steps - 1\n    {BUFFERS}",
                ),
                "technique",
            ),
        ],
    ),
]

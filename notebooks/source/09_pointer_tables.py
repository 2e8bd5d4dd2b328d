"""Pointer tables."""

from typing import Any, SupportsIndex

import numpy as np

from checker.emulator.events import Allocated, Array, Buffer, Freed, Launched
from checker.exercises import Case, Complaint, Edit, Question, Task, Wrong, distinct
from checker.exercises.inputs import LONG_SHAPES
from checker.worker.run import Run

GATHER = """
__global__ void gather(float *out, float **table, int y) { out[threadIdx.x] = table[y][threadIdx.x]; }
"""
# A launch records only this many of a table's entries.
LISTED_ENTRIES = 256
SEND_TABLE = "    cuda.memcpy_htod(table, staging)"
KEEP_ROWS = "d_rows = [cuda.to_device(row) for row in rows]"
FETCH_ROW = "cuda.memcpy_dtoh(row, int(address))"
FETCH_TABLE = "    staging = cuda.from_device(table, height, np.uintp)"


def read_and_free(upload: Any, rows: list[Array]) -> list[Array]:
    import pycuda.driver as cuda
    from pycuda.compiler import SourceModule

    from checker.pointers import Pointer, free

    seen = [np.empty_like(row) for row in rows]
    table = upload(list(rows))
    if not isinstance(table, Pointer | int):
        raise Complaint("`upload` should return the pointer that `malloc` gave you for the device's table.")
    gather = SourceModule(GATHER).get_function("gather")
    for y, out in enumerate(seen):
        gather(cuda.Out(out), np.uintp(int(table)), np.int32(y), block=(out.size, 1, 1))
    addresses = cuda.from_device(table, len(rows), np.uintp).tolist()
    if len({cuda.mem_get_address_range(address)[0] for address in addresses}) < len(rows):
        raise Complaint("Some rows share an allocation. Here each needs its own `malloc`, so that each can be freed.")
    for address in (*addresses, table):
        free(address)
    return seen


def scattered_table(rows: list[Array]) -> tuple[SupportsIndex, list[SupportsIndex]]:
    """The rows are allocated out of order, so that only the table can tell where each one is."""
    import pycuda.driver as cuda

    from checker.pointers import malloc

    d_rows: dict[int, SupportsIndex] = {}
    for y in [*range(1, len(rows), 2), *range(0, len(rows), 2)]:
        d_rows[y] = malloc(rows[y].nbytes, np.float32)
        cuda.memcpy_htod(d_rows[y], rows[y])
    in_order = [d_rows[y] for y in range(len(rows))]
    table = malloc(len(rows) * 8, np.uintp)
    cuda.memcpy_htod(table, np.array([int(d_row) for d_row in in_order], np.uintp))
    return table, in_order


def offer_for_download(download: Any, rows: list[Array]) -> object:
    import pycuda.driver as cuda

    from checker.pointers import free

    table, d_rows = scattered_table(rows)
    result = download(table, [row.size for row in rows])
    for pointer in (*d_rows, table):
        try:
            cuda.mem_get_address_range(int(pointer))
        except cuda.LogicError:
            raise Complaint(
                "`download` must free nothing. The table and its rows still belong to its caller."
            ) from None
        free(pointer)
    return result


def offer_for_release(release: Any, height: int) -> None:
    table, _ = scattered_table([np.ones(3, np.float32)] * height)
    release(table, height)


def leaves_the_rows(shares: Any, rows: list[Array]) -> object:
    given = [row.copy() for row in rows]
    result = shares(list(given))
    if not all(map(np.array_equal, given, rows)):
        raise Complaint("The caller's rows were changed. Which arrays do the copies back write into?")
    return result


def rows_read_through_tables(run: Run) -> set[Buffer]:
    """The allocations that a kernel read, and that a table which it also read points at."""
    rows: set[Buffer] = set()
    for launch in run.of(Launched):
        read = {use.buffer.number for use in launch.uses if use.read_end}
        for table in launch.arguments:
            if table.target and table.target.buffer and table.target.buffer.number in read:
                rows |= {row.buffer for row in table.entries if row.buffer and row.buffer.number in read}
    return rows


def uses_a_table(run: Run, case: Case) -> str | None:
    # A kernel may have no reason to visit a row of one element.
    needed, found = sum(row.size > 1 for row in case["rows"][:LISTED_ENTRIES]), len(rows_read_through_tables(run))
    if found >= needed:
        return None
    if found == 0:
        return "The result is right, but no kernel reached the rows through a `float **` argument."
    return "The result is right, but the table's rows must each have an allocation of their own."


def frees_by_hand(run: Run, case: Case) -> str | None:
    if all(row.owner == "raw" for row in rows_read_through_tables(run)):
        return None
    return "PyCUDA is freeing these rows for you. Take them from `checker.pointers.malloc`, and free them yourself."


def frees_everything(run: Run, case: Case) -> str | None:
    """A leak finding could not say which of the harness's buffers is the table and which are rows."""
    freed = {free.released.number for free in run.of(Freed) if free.released}
    raw = [made.buffer.number for made in run.of(Allocated) if made.buffer.owner == "raw"]
    height = case["height"]
    if rows_left := len(set(raw[:height]) - freed):
        return f"Rows still allocated: {rows_left} of {height}. Each row needs a free of its own."
    if raw[height] not in freed:
        return "The rows are freed, but the table is an allocation too."
    return None if freed >= set(raw) else "Your function leaks memory that it allocated itself."


def jagged(rng: np.random.Generator, *more: list[int]) -> list[Case]:
    shapes = ([1], [3, 3], [2, 5, 1], [4, 150, 1, 33, 7], [1 + 5 * y % 11 for y in range(35)], *more)
    return [{"rows": np.split(distinct(rng, sum(lengths)), np.cumsum(lengths)[:-1])} for lengths in shapes]


EXERCISES = [
    Question(
        id="09_anatomy",
        name="anatomy",
        form="predict",
        points=1,
        hints=(
            "Each `cudaMalloc` stores an address somewhere. Whose memory is that, each time?",
            "The table is an allocation too, and it holds one address for each row and no floats.",
            "`&table` is the address of a variable in the host program. `&table[y]` lies inside what line 2 allocated.",
        ),
        expected={"allocations": 7, "table bytes": 48, "fatal line": 4},
        feedback={
            "allocations": "Count the calls of `cudaMalloc`, inside the loop and outside it.",
            "table bytes": "The table holds one entry for each row. What is an entry, and how big is one?",
            "fatal line": "Look for the line on which the host must store something into device memory.",
        },
        also_right=['anatomy = {"fatal line": 4, "allocations": 1 + 6, "table bytes": np.zeros(6, np.uintp).nbytes}'],
        wrong=[
            Wrong("forgets that the table is an allocation", Edit(": 7", ": 6"), "wrong-value"),
            Wrong("sizes the table with sizeof(int)", Edit("48", "24"), "wrong-value"),
            Wrong("sees no harm in &table[y]", Edit('line": 4', 'line": 2'), "wrong-value"),
        ],
    ),
    Task(
        id="09_upload",
        name="upload",
        form="repair",
        points=2,
        hints=(
            "Where is `table[y]` stored, and who runs the line that sets it? How many bytes does it take?",
            "The host may collect device addresses in an array of its own. Only a copy can put them on the device.",
            "Look at the size on the first line and at the last line of the loop. One more step comes after it.",
        ),
        cases=jagged,
        reference=lambda rows: rows,
        harness=read_and_free,
        result_from=None,
        also_right=[
            Edit("staging[y] = int(d_row)", "cuda.memcpy_htod(table + y, np.uintp(int(d_row)))", SEND_TABLE, ""),
            """
            def upload(rows):
                pointers = [malloc(4 * len(row)) for row in rows]
                entries = np.array(list(map(int, pointers)), np.uint64)
                table = malloc(entries.nbytes)
                for to, data in zip([table, *pointers], [entries, *rows]):
                    cuda.memcpy_htod(to, data)
                return int(table)
            """,
        ],
        wrong=[
            Wrong(
                "stages the pointer objects",
                Edit("np.zeros(len(rows), np.uintp)", "np.empty(len(rows), object)", "int(d_row)", "d_row"),
                "host-layout",
            ),
            Wrong("allocates into the device's table", Edit("staging[y] =", "table[y] ="), "host-dereference"),
            Wrong("sizes the table with sizeof(int)", Edit("* 8", "* 4"), "copy-overrun"),
            Wrong(
                "cuts the entries down to fit",
                Edit("* 8", "* 4", "(table, staging)", "(table, staging.astype(np.uint32))"),
                "out-of-bounds",
            ),
            Wrong(
                "sends the table before filling it",
                Edit(SEND_TABLE, "", "    for y,", f"{SEND_TABLE}\n    for y,"),
                "invalid-pointer",
            ),
            Wrong("stages the host's addresses", Edit("int(d_row)", "row.ctypes.data"), "invalid-pointer"),
            Wrong("returns the staging array", Edit("return table", "return staging"), "complaint"),
        ],
        harmless=("malloc(row.nbytes, np.float64)", "* 8, np.uint32)"),
    ),
    Task(
        id="09_review_totals",
        name="row_totals",
        form="review",
        points=3,
        hints=(
            "What does `pointers` hold at the moment when it is copied? How many rows still exist at the launch?",
            "A copy sends the values of that moment. PyCUDA frees an allocation that no name or list holds.",
            "Look at where `d_table` is made, and at what becomes of the old `d_row` on each turn of the loop.",
        ),
        cases=lambda rng: [
            {"rows": list(distinct(rng, shape))} for shape in ((1, 1), (3, 4), (5, 2), (12, 37), *LONG_SHAPES)
        ],
        reference=lambda rows: np.sum(rows, axis=1),
        rules=[uses_a_table],
        also_right=[
            Edit(
                KEEP_ROWS,
                "d_rows = [malloc(row.nbytes) for row in rows]\n    list(map(cuda.memcpy_htod, d_rows, rows))",
                "cuda.to_device(staging)",
                "cuda.In(staging)",
                "    return out",
                "    list(map(free, d_rows))\n    return out",
            )
        ],
        wrong=[
            Wrong(
                "sends the host's row pointers",
                Edit("int(d_row) for d_row in d_rows", "row.ctypes.data for row in rows"),
                "invalid-pointer",
            ),
            Wrong(
                "lets the rows be collected",
                Edit(KEEP_ROWS, "d_rows = [int(cuda.to_device(row)) for row in rows]"),
                "use-after-free",
            ),
            Wrong(
                "keeps only the last row",
                Edit(
                    KEEP_ROWS,
                    "d_rows = []\n    for row in rows:\n        d = cuda.to_device(row)\n        d_rows.append(int(d))",
                ),
                "use-after-free",
            ),
            Wrong(
                "flattens the rows",
                Edit(
                    "float **table",
                    "float *table",
                    "table[blockIdx.x][x]",
                    "table[blockIdx.x * width + x]",
                    "to_device(staging)",
                    "to_device(np.stack(rows))",
                ),
                "technique",
            ),
            Wrong("adds up in numpy", Edit("return out", "return np.sum(rows, axis=1)"), "not-on-device"),
        ],
    ),
    Task(
        id="09_download",
        name="download",
        form="repair",
        points=2,
        hints=(
            "How many bytes does the one copy move, and what are they? Does anything write into `rows`?",
            "A copy never dereferences a pointer. The entries that come back say where on the device each row is.",
            "After the table has come down, each row needs a copy of its own, with its entry as the source.",
        ),
        cases=jagged,
        reference=lambda rows: rows,
        harness=offer_for_download,
        result_from=None,
        advice={
            "wrong-result": "each row must come from the address that its entry in the table holds.",
        },
        also_right=[
            """
            def download(d_table, lengths):
                entry = lambda y: cuda.from_device(int(d_table) + 8 * y, 1, np.uint64).item()
                return [cuda.from_device(entry(y), (n,), np.float32) for y, n in enumerate(lengths)]
            """
        ],
        wrong=[
            Wrong("frees the rows", Edit(FETCH_ROW, f"{FETCH_ROW}\n        free(int(address))"), "complaint"),
            Wrong("expects the rows to come with the table", Edit(FETCH_ROW, "pass"), "wrong-result"),
            Wrong(
                "follows the copied table",
                Edit(FETCH_ROW, "row[:] = [Pointer(address, np.float32)[x] for x in range(row.size)]"),
                "host-dereference",
            ),
            Wrong(
                "reads the table in place",
                Edit("cuda.from_device(d_table, len(lengths), np.uintp)", "[d_table[y] for y in range(len(rows))]"),
                "host-dereference",
            ),
            Wrong("copies from the table itself", Edit("int(address)", "d_table"), "wrong-result"),
        ],
    ),
    Task(
        id="09_release",
        name="release",
        form="write",
        points=2,
        hints=(
            "How many allocations are there, and where is the only record of the rows' addresses?",
            "`free` needs each row's address on the host, and the host cannot read `table[y]`.",
            "Begin as `download` did. Think about which allocation you must not free before that.",
        ),
        cases=lambda rng: [{"height": height} for height in (1, 4, int(rng.integers(5, 12)))],
        reference=lambda height: None,
        harness=offer_for_release,
        result_from=None,
        forbids=(),
        rules=[frees_everything],
        also_right=[
            """
            def release(table, height):
                entries = np.empty(height, np.uint64)
                cuda.memcpy_dtoh(entries, table)
                for pointer in [table, *entries[::-1]]:
                    free(pointer)
            """
        ],
        wrong=[
            Wrong("frees only the table", "def release(table, height):\n    free(table)", "technique"),
            Wrong("frees only the rows", Edit("    free(table)", ""), "technique"),
            Wrong(
                "frees the table first",
                Edit("    free(table)", "", FETCH_TABLE, f"    free(table)\n{FETCH_TABLE}"),
                "use-after-free",
            ),
            Wrong("frees table[y]", Edit("in staging", "in (table[y] for y in range(height))"), "host-dereference"),
            Wrong("frees table + y", Edit("in staging", "in (table + y for y in range(height))"), "double-free"),
        ],
    ),
    Task(
        id="09_jagged",
        name="shares",
        form="write",
        points=4,
        hints=(
            "Which steps happen once for each row, and which only once? How will the kernel learn a row's length?",
            "Upload the rows, then the table. Launch, download, free. One thread can take a row, and its length from "
            "an int32 array.",
            "The kernel is close to `total` in exercise 3. Keep the row pointers in a list: you need them for the "
            "table, for the way back and for `free`.",
        ),
        cases=lambda rng: jagged(rng, [1031, 2, 9]),
        reference=lambda rows: [row / row.sum() for row in rows],
        harness=leaves_the_rows,
        rules=[uses_a_table, frees_by_hand],
        also_right=[
            '''
            share = SourceModule("""
            __global__ void share(float *out, const float *const *in, int y) {
                float sum = 0;
                for (int k = 0; k < gridDim.x; k++) sum += in[y][k];
                out[blockIdx.x] = in[y][blockIdx.x] / sum;
            }
            """).get_function("share")

            def shares(rows):
                pointers, results = [], []
                for row in rows:
                    pointers.append(malloc(4 * len(row)))
                    cuda.memcpy_htod(pointers[-1], row)
                table = cuda.to_device(np.uint64([int(p) for p in pointers]))
                for y, row in enumerate(rows):
                    results.append(np.empty_like(row))
                    share(cuda.Out(results[-1]), table, np.int32(y), block=(1, 1, 1), grid=(len(row), 1))
                while pointers:
                    free(pointers.pop())
                return results
            '''
        ],
        wrong=[
            Wrong(
                "divides in numpy after an idle kernel",
                Edit("/= sum", "*= 1.0f", "return result", "return [row / row.sum() for row in result]"),
                "not-on-device",
            ),
            Wrong(
                "overwrites the caller's rows",
                Edit("cuda.from_device_like(d_row, row)", "cuda.memcpy_dtoh(row, d_row) or row"),
                "complaint",
            ),
            Wrong("frees only the table", Edit("free(d_row)", "pass"), "leak"),
            Wrong("sizes the table with sizeof(int)", Edit("height * 8", "height * 4"), "copy-overrun"),
            Wrong("takes the rows to be equally long", Edit("lengths[y]", "lengths[0]"), "out-of-bounds"),
            Wrong(
                "uses one list for host and device rows",
                Edit(
                    "    result = [cuda.from_device_like(d_row, row) for d_row, row in zip(d_rows, rows)]",
                    "    rows = d_rows\n    result = [[row[x] for x in range(n)] for row, n in zip(rows, lengths)]",
                ),
                "host-dereference",
            ),
            Wrong(
                "leaves the freeing to PyCUDA",
                Edit("malloc(row.nbytes, np.float32)", "cuda.mem_alloc(row.nbytes)", "free(d_row)", "pass"),
                "technique",
            ),
            Wrong(
                "adds up in numpy", Edit("return result", "return [row / row.sum() for row in rows]"), "not-on-device"
            ),
        ],
        harmless=("malloc(row.nbytes, np.float64)", "* 8, np.uint32)"),
    ),
]

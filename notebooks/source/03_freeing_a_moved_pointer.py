"""Freeing a moved pointer."""

import numpy as np

from checker.diagnosis.wording import count
from checker.emulator.events import Copied
from checker.exercises import Case, Edit, Question, Task, Wrong, distinct
from checker.exercises.counting import allocations, downloads, uploads
from checker.worker.run import Run

ROW = "rows.append(cuda.from_device(p + r * columns, columns, np.float32))"
WALK = "rows.append(cuda.from_device(p, columns, np.float32))\n        p += columns"
SWAP = "current, spare = spare, current"


def a_copy_back_for_each_row(run: Run, case: Case) -> str | None:
    copies, wanted = len(downloads(run)), len(case["matrix"])
    return None if copies == wanted else f"The result is right, but it took {count(copies, 'download')}, not {wanted}."


def widest_download(run: Run) -> int:
    return max((span.width for span in downloads(run)), default=0)


def fetches_single_rows(run: Run, case: Case) -> str | None:
    widest, row = widest_download(run), case["matrix"][0].nbytes
    if widest <= row:
        return None
    return f"The result is right, but one copy fetched {widest:,} bytes, and a row has {row:,}."


def picks_from_the_whole_matrix(run: Run, case: Case) -> str | None:
    sent, whole = sum(span.width for span in uploads(run)), case["matrix"].nbytes
    if sent < whole:
        return f"The result is right, but only {sent:,} of the matrix's {whole:,} bytes went up. Send all of it."
    widest = widest_download(run)
    return f"The result is right, but one copy fetched {widest:,} bytes, and an element has 4." if widest > 4 else None


def allocates_with_malloc(run: Run, case: Case) -> str | None:
    is_raw = all(buffer.owner == "raw" for buffer in allocations(run))
    return None if is_raw else "The result is right, but PyCUDA freed the memory for you. Use `malloc` and `free`."


def uses_two_buffers(run: Run, case: Case) -> str | None:
    sides = ((copy.source, copy.destination) for copy in run.of(Copied))
    if any(source and to and source.target.buffer != to.target.buffer for source, to in sides):
        return None
    return "The result is right, but the data no longer passes from one device buffer to another."


def fills_one_buffer_piece_by_piece(run: Run, case: Case) -> str | None:
    sizes, needed = [buffer.size for buffer in allocations(run)], sum(piece.nbytes for piece in case["pieces"])
    if sizes != [needed]:
        taken = f"{sum(sizes):,} bytes in {count(len(sizes), 'buffer')}"
        return f"The result is right, but it allocated {taken}. One buffer of {needed:,} is enough."
    copies = len(uploads(run))
    if copies != len(case["pieces"]):
        return f"The result is right, but {count(len(case['pieces']), 'piece')} went up in {count(copies, 'upload')}."
    return None


EXERCISES = [
    Question(
        id="03_where",
        name="address",
        form="predict",
        points=1,
        hints=(
            "How many bytes does `p += columns` add, and how many times does it run?",
            "A `float *` steps in floats, and a float has 4 bytes. Addresses count bytes.",
            "Write down `p` at the top of each turn of the loop, and once more after the loop has ended.",
        ),
        expected={"second row": 1016, "freed": 1048},
        feedback={
            "second row": "`p += columns` moves by elements, and an address counts bytes.",
            "freed": "`free` gets whatever number is in `p` at that moment. How many steps has it taken by then?",
        },
        also_right=['address = {"second row": 1000 + 4 * 4, "freed": 1000 + 3 * 4 * 4}'],
        wrong=[
            Wrong("steps in bytes", 'address = {"second row": 1004, "freed": 1012}', "wrong-value"),
            Wrong("thinks that the variable is what is freed", Edit("1048", "1000"), "wrong-value"),
        ],
    ),
    Task(
        id="03_keep_the_start",
        name="rows_of",
        form="repair",
        points=2,
        hints=(
            "When the loop has ended, which variable holds the address that `malloc` returned?",
            "`free` needs the start. `p += n` changes `p`, while `p + n` only calculates.",
            "The mistake is the last line of the loop. Move a second variable, or work each address out from `r`.",
        ),
        cases=lambda rng: [{"matrix": distinct(rng, shape)} for shape in ((1, 1), (3, 4), (7, 2), (4, 128))],
        reference=list,
        result_from="device",
        rules=[a_copy_back_for_each_row, fetches_single_rows, allocates_with_malloc],
        also_right=[
            Edit("rows = []", "rows, start = [], p", ROW, WALK, "free(p)", "free(start)"),
            Edit(ROW, WALK, "free(p)", "free(p - matrix.size)"),
        ],
        wrong=[
            Wrong("frees the moved pointer", Edit(ROW, WALK, "return rows", "return list(rows)"), "invalid-free"),
            Wrong("steps back only one row", Edit(ROW, WALK, "free(p)", "free(p - columns)"), "invalid-free"),
            Wrong(
                "pads the buffer until the free succeeds, on its neighbour",
                Edit(
                    "p = malloc(matrix.nbytes, np.float32)",
                    "p, other = malloc(2048, np.float32), malloc(4)",
                    "free(p)",
                    "free(p + 512)",
                ),
                "invalid-free",
            ),
            Wrong(
                "fetches the whole matrix for each row",
                Edit(ROW, "rows.append(cuda.from_device(p, matrix.shape, np.float32)[r])"),
                "technique",
            ),
            Wrong("silences the error by not freeing", Edit("free(p)", "pass"), "leak"),
            Wrong("returns the host's own rows", Edit("return rows", "return list(matrix)"), "not-on-device"),
        ],
    ),
    Task(
        id="03_diagonal",
        name="diagonal",
        form="repair",
        points=2,
        hints=(
            "After the first turn of the loop, which name holds the allocation? How far has the address moved?",
            "An allocation is freed when its last name is given to something else. A plain address counts bytes.",
            "Both mistakes are in the last line of the loop: the name on its left, and the unit on its right.",
        ),
        cases=lambda rng: [{"matrix": distinct(rng, (n, n))} for n in (1, 2, 5, 12)],
        reference=np.diag,
        result_from="device",
        rules=[a_copy_back_for_each_row, picks_from_the_whole_matrix],
        also_right=[
            """
            def diagonal(matrix):
                d = cuda.to_device(matrix)
                step = matrix.strides[0] + 4
                return [cuda.from_device(int(d) + i * step, 1, np.float32)[0] for i in range(len(matrix))]
            """
        ],
        wrong=[
            Wrong("still rebinds the name", Edit("cursor = int(d)", "cursor = d = int(d)"), "use-after-free"),
            Wrong(
                "picks the diagonal on the host",
                Edit("to_device(matrix)", "to_device(matrix.diagonal().copy())", "(n + 1) * ", ""),
                "technique",
            ),
            Wrong("still steps in elements", Edit(" * matrix.itemsize", ""), "wrong-result"),
            Wrong(
                "keeps only the address",
                Edit("d = cuda.to_device(matrix)", "d = int(cuda.to_device(matrix))"),
                "use-after-free",
            ),
        ],
    ),
    Task(
        id="03_once_each",
        name="relay",
        form="review",
        points=2,
        hints=(
            "At the two frees, which allocation does each name point at?",
            "Assigning one pointer to another copies an address. What the left one pointed at before is forgotten.",
            "The trouble starts at `current = spare`. Does anything still point at the first buffer after it?",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (1, 20, 128)],
        reference=lambda values: values,
        result_from="device",
        rules=[uses_two_buffers, allocates_with_malloc],
        # These pointers never step, so their element type does not matter.
        harmless=["malloc(values.nbytes, np.float64)"],
        also_right=[Edit(SWAP, "free(current)\n    current = spare", "    free(spare)\n", "")],
        wrong=[
            Wrong("frees one buffer twice", Edit(SWAP, "current = spare + 0"), "double-free"),
            Wrong("drops the second free", Edit(SWAP, "current = spare", "    free(spare)\n", ""), "leak"),
            Wrong(
                "frees before the last copy",
                Edit(SWAP, "free(current)\n    free(spare)\n    current = spare"),
                "use-after-free",
            ),
        ],
    ),
    Task(
        id="03_join",
        name="joined",
        form="write",
        points=3,
        hints=(
            "Where does each piece begin, and which address will you need again at the end?",
            "`malloc` counts bytes, and the pointer that it returns steps in elements. Keep the start in its own name.",
            "Add up the sizes, allocate, then loop: copy a piece to a second pointer, and move that past it.",
        ),
        cases=lambda rng: [
            {"pieces": [distinct(rng, n) for n in sizes]} for sizes in ((1,), (2, 3), (5, 1, 9, 2), (100, 28))
        ],
        reference=np.concatenate,
        result_from="device",
        rules=[fills_one_buffer_piece_by_piece, allocates_with_malloc],
        also_right=[
            """
            def joined(pieces):
                ends = np.cumsum([piece.nbytes for piece in pieces])
                p = malloc(ends[-1])
                try:
                    for piece, end in zip(pieces, ends):
                        cuda.memcpy_htod(p + (end - piece.nbytes), piece)
                    return cuda.from_device(p, ends[-1] // 4, np.float32)
                finally:
                    free(p)
            """
        ],
        wrong=[
            Wrong("frees the cursor", Edit("free(start)", "free(cursor)"), "invalid-free"),
            Wrong(
                "steps a typed pointer in bytes", Edit("cursor += piece.size", "cursor += piece.nbytes"), "copy-overrun"
            ),
            Wrong("forgets to free", Edit("free(start)", "pass"), "leak"),
            Wrong("joins on the host", Edit("in pieces:", "in [np.concatenate(pieces)]:"), "technique"),
        ],
    ),
]

"""Managed and mapped memory."""

import numpy as np

from checker.emulator.events import Array, Copied, Freed, HostKept, Launched
from checker.exercises import Case, CFunction, Edit, Question, Rule, Wrong, distinct, flows
from checker.exercises.counting import frees_its_pinned_memory
from checker.exercises.inputs import joined
from checker.worker.run import Run

WAIT = "cudaDeviceSynchronize();"


def kernel_writes(owners: tuple[str, ...], kind: str) -> Rule:
    def rule(run: Run, case: Case) -> str | None:
        if any(use.write_end and use.buffer.owner in owners for launch in run.of(Launched) for use in launch.uses):
            return None
        return f"The result is right, but no kernel wrote to {kind} memory."

    return rule


def copies_nothing_back(run: Run, case: Case) -> str | None:
    copy = next((copy for copy in run.of(Copied) if copy.source and copy.where), None)
    return f"The result is right, but {copy.where} makes a copy, and mapped memory needs none." if copy else None


def kernel_gets_the_input(run: Run, case: Case) -> str | None:
    """The host may compute here, but only its one addition."""
    if np.isin(case["values"][1:], joined(flows.sent(run))).all():
        return None
    return "The result is right, but the host changed the values before a kernel saw them. Let the kernel double them."


def frees_every_kind(run: Run, case: Case) -> str | None:
    freed = {free.released.owner for free in run.of(Freed) if free.released and free.how != "reset"}
    calls = {"pagelocked": "cudaMallocHost", "raw": "cudaMalloc", "managed": "cudaMallocManaged"}
    kept = next((call for owner, call in calls.items() if owner not in freed), None)
    kept = kept or ("malloc" if run.of(HostKept) else None)
    return f"No memory from `{kept}` was freed. Keep `acquire` as it is, and free all four buffers." if kept else None


def two_rounds(values: Array) -> Array:
    result = 4 * values
    result[0] += 2
    return result


EXERCISES = [
    Question(
        id="19_which_race",
        name="races",
        language="cuda-c",
        form="predict",
        points=1,
        hints=(
            "Between which two lines may the kernel be running?",
            "Two reads never race. A read and a write of the same element do, whichever side writes.",
            "For lines 3, 4 and 5, write down what the host does to the element, and what the kernel does to it.",
        ),
        expected={3, 5},
        feedback={
            frozenset({5}): "That one races. What if the host changes an input before the kernel has read it?",
            frozenset({3, 4, 5}): "In one of those, neither side writes the element. Can the order matter there?",
        },
        also_right=["races = {5, 3}"],
        wrong=[
            Wrong("thinks only of the results", "races = [5]", "wrong-value"),
            Wrong("takes two reads for a race", "races = [3, 4, 5]", "wrong-value"),
        ],
    ),
    CFunction(
        id="19_wait",
        name="two_rounds",
        form="repair",
        points=2,
        hints=(
            "Which lines of the host touch `a` after a launch?",
            "Each time that the host's turn comes, it must first wait for the kernel.",
            "You need two waits, and the one that is there comes too late.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n, np.int32)} for n in (3, 20)],
        call="two_rounds(values, values_count); RESULT(values, values_count);",
        reference=two_rounds,
        host_may_compute=True,
        rules=[kernel_writes(("managed",), "managed"), kernel_gets_the_input],
        also_right=[Edit(WAIT, "cudaStreamSynchronize(0);")],
        wrong=[
            Wrong("waits only before the read", Edit(f"{WAIT}  // before", "// before"), "race"),
            Wrong("takes the last error for a wait", Edit(f"{WAIT}  // and", "cudaGetLastError();  // and"), "race"),
        ],
    ),
    CFunction(
        id="19_mapped",
        name="count_negatives",
        form="review",
        points=3,
        hints=(
            "Is the variable `total` in mapped memory? Has the kernel ended when the function returns it?",
            "Allocate one mapped int, and set it to 0. Wait before you read it, and read it before you free it.",
            "Make `total` an `int *` from `cudaHostAlloc`. After the wait, keep `*total` in an int, call "
            "`cudaFreeHost`, and return the int.",
        ),
        cases=lambda rng: [{"values": rng.permutation(np.arange(-low, 5, dtype=np.int32))} for low in (1, 30)],
        call="""
            int *d_values;
            cudaMalloc(&d_values, values_count * sizeof(int));
            cudaMemcpy(d_values, values, values_count * sizeof(int), cudaMemcpyHostToDevice);
            RESULT(count_negatives(d_values, values_count));
            cudaFree(d_values);
        """,
        reference=lambda values: (values < 0).sum(),
        rules=[kernel_writes(("pagelocked", "registered"), "mapped"), copies_nothing_back, frees_its_pinned_memory],
        also_right=[Edit(WAIT, "cudaStreamSynchronize(0);")],
        wrong=[
            Wrong("does not wait", Edit(WAIT, ""), "race"),
            Wrong("never sets the counter", Edit("*total = 0;", ""), "uninitialized"),
            Wrong("reads after the free", Edit("return result", "return *total"), "use-after-free"),
        ],
    ),
    CFunction(
        id="19_frees",
        name="release",
        form="repair",
        points=1,
        hints=(
            "Which call allocated each of the four buffers?",
            "The free must match the allocation. It does not matter which side uses the memory.",
            "Look up `staging` and `result` in the table above.",
        ),
        cases=lambda rng: [{"size": 256}],
        call="release(acquire(size));",
        reference=lambda size: [],
        result_from=None,
        rules=[frees_every_kind],
        also_right=[Edit("free(b.input);", "", "cudaFree(b.scratch);", "cudaFree(b.scratch); free(b.input);")],
        wrong=[
            Wrong(
                "takes managed memory for pinned", Edit("cudaFree(b.result)", "cudaFreeHost(b.result)"), "invalid-free"
            ),
            Wrong("forgets the ordinary buffer", Edit("free(b.input);", ""), "technique"),
            Wrong("takes pinned memory for malloc's", Edit("cudaFreeHost(", "free("), "invalid-free"),
        ],
    ),
    CFunction(
        id="19_list",
        name="build",
        form="write",
        points=3,
        hints=(
            "Which memory can both sides follow? In `destroy`, what must you read from a node before you free it?",
            "Allocate each node with `cudaMallocManaged`. `destroy` must wait for the kernel before it reads a node.",
            "Build from the last value to the first, and put each new node in front. In `destroy`, wait, then loop: "
            "keep `first->next`, free `first`, and move on.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n, np.int32)} for n in (1, 12)],
        support="""
            __global__ void checker_walks(Node *node, int *seen, int most) {
                int count = 0;
                for (; node && count < most; node = node->next) {
                    seen[1 + count++] = node->value;
                    node->value += 1;
                    node->next = node->next;  // a write, which a `destroy` that does not wait races with
                }
                seen[0] = node ? -1 : count;
            }
        """,
        call="""
            size_t bytes = (values_count + 1) * sizeof(int);
            int *seen = (int *)malloc(bytes), *d_seen;
            cudaMalloc(&d_seen, bytes);
            cudaMemset(d_seen, 0, bytes);
            Node *first = build(values, values_count);
            if (!first) COMPLAIN("`build` returned `NULL`, which is a list with no nodes.");
            if (first->value != values[0]) COMPLAIN("The first node does not hold the first value.");
            checker_walks<<<1, 1>>>(first, d_seen, values_count);
            destroy(first);
            cudaMemcpy(seen, d_seen, bytes, cudaMemcpyDeviceToHost);
            cudaFree(d_seen);
            if (seen[0] < 0) COMPLAIN("The list goes on after its last value. The last node's `next` must be `NULL`.");
            RESULT(seen + 1, seen[0]);
        """,
        reference=lambda values: values,
        result_from=None,
        also_right=[
            """
            %%cuda --name build
            struct Node { int value; Node *next; };

            Node *build(const int *values, int n) {
                Node *nodes;
                cudaMallocManaged(&nodes, n * sizeof(Node));
                for (int i = 0; i < n; i++) nodes[i] = {values[i], i + 1 < n ? nodes + i + 1 : NULL};
                return nodes;
            }

            void destroy(Node *first) { cudaFree(first); }
            """
        ],
        wrong=[
            Wrong("follows the list while the kernel runs", Edit(WAIT, ""), "race"),
            Wrong("reads a node after freeing it", Edit("first = next;", "first = first->next;"), "use-after-free"),
        ],
    ),
]

"""Follows a thread to its fault, and gathers the calculations and tests that led there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import DIVISIONS, Instruction, Value
from checker.emulator.compiler.program import Site, SourceLine
from checker.emulator.events import Calculation, Comparison, Derivation, Fault
from checker.emulator.retracing.interpreter import LOCAL_SPAN, Decision, Interpreter, KernelCode, Surroundings
from checker.emulator.retracing.operations import evaluate
from checker.emulator.retracing.solving import solve
from checker.emulator.retracing.terms import Term, number_text, with_names, with_numbers
from checker.emulator.runtime.abi import Action, Problem
from checker.source.texts import Location

_MOST_CALCULATIONS, _MOST_TESTS, _MOST_BARRIERS, _LONGEST_TEXT = 8, 4, 2, 120
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_AT_AN_ADDRESS = (Problem.PAST_END, Problem.BEFORE_START, Problem.IN_PADDING, Problem.UNSET, Problem.RACE)
_UNSET_VARIABLES = (Problem.UNSET_VARIABLE, Problem.UNSET_BUT_FILLED)


class _Arrival(NamedTuple):
    subject: Term | None  # the address or the number that is wrong
    decisions: list[Decision]
    is_sure: bool  # this is the very turn of any loop in which the fault happened
    pointer: str = ""


class Retracer:
    """For one thread at one site."""

    def __init__(
        self,
        code: KernelCode,
        around: Surroundings,
        fault: Fault,
        site: Site,
        peers: Sequence[Site],
        steps: int,
        locate: Callable[[SourceLine], Location | None],
    ) -> None:
        """`peers` are the kernel's accesses in order, which tell apart two that one line makes to one array."""
        self._code, self._fault, self._site, self._locate = code, fault, site, locate
        on_line = (step for step in code.function.instructions if code.debug.line(step.debug) == site.line)
        self._goal = [step for step in on_line if self._is_at_site(step)]
        alike = [one for one in peers if (one.line, one.action, one.name) == (site.line, site.action, site.name)]
        if len(alike) == len(self._goal) and (own := [at for at, one in enumerate(alike) if one is site]):
            self._goal = [self._goal[own[0]]]
        self.thread = Interpreter(code, around, self._goal, steps)
        self._states: set[object] = set()

    def derivation(self, address: int) -> Derivation | None:
        """`address` is the one that the fault recorded."""
        if self._fault.problem in _UNSET_VARIABLES:
            records = (self._code.function.variables[step.pointer.text] for step in self._goal)
            return next((Derivation(declared=self._locate(self._code.debug.line(one))) for one in records), None)
        best = None
        for arrival in self._arrivals(address) if self._goal else ():
            best = arrival if arrival.is_sure or not best else best
            if arrival.is_sure or (arrival.subject and arrival.subject.number is None):
                break
        if best and best.subject and self._is_address_exact():
            solve(best.subject, address, best.is_sure)
        return best and self._derived(best)

    def _is_address_exact(self) -> bool:
        """Whether the recorded address is surely where this very access began. A race is recorded by its word."""
        fault = self._fault
        is_whole = not fault.other or fault.other.size == fault.operation.size >= 4
        return fault.problem in _AT_AN_ADDRESS and not fault.variable and is_whole and len(self._goal) == 1

    def _is_at_site(self, step: Instruction) -> bool:
        match self._site.action:
            case Action.READ if self._fault.problem in _UNSET_VARIABLES:
                is_variable = step.opcode == "load" and step.pointer.text in self._code.function.variables
                return is_variable and self._code.array_of(step.pointer) == self._site.name
            case Action.READ | Action.WRITE | Action.ATOMIC:
                return self._pointer(step) is not None
            case Action.SYNC:
                return step.detail.startswith("pf.sync.")
            case Action.LOOP:
                return step.closes_loop
            case Action.ARITHMETIC if self._fault.problem == Problem.DIVISION_BY_ZERO:
                return step.opcode in DIVISIONS
            case Action.ARITHMETIC:
                return step.opcode in ("add", "sub", "mul", "shl")
        return step.detail in ("pf.assert", "pf.trap", "llvm.trap")

    def _pointer(self, step: Instruction) -> Value | None:
        pointers = analysis.sources_of([step]) if self._site.action == Action.READ else analysis.targets_of([step])
        in_memory = (pointer for pointer in pointers if pointer.text not in self._code.private)
        return next((pointer for pointer in in_memory if self._code.array_of(pointer) == self._site.name), None)

    def _arrivals(self, address: int) -> Iterator[_Arrival]:
        thread, is_skipped = self.thread, self._fault.problem == Problem.SKIPPED_BARRIER
        for stop in thread.run():
            decisions = list(thread.decisions.values())
            if isinstance(stop, Decision):
                if is_skipped and _is_per_thread(stop.condition):
                    yield _Arrival(None, decisions, is_sure=True)
            elif pointer := self._pointer(stop):
                term, name = thread.term(pointer), self._site.name
                base = analysis.address_chain(self._code.function, pointer)[0]
                is_sure = term.number is not None and self._covers(int(term.number), address)
                yield self._arrival(term, decisions, is_sure)._replace(pointer=thread.with_indices(name, base))
            elif stop.opcode in DIVISIONS:
                yield self._arrival(divisor := thread.term(stop.operands[1]), decisions, divisor.number == 0)
            elif self._site.action == Action.ARITHMETIC:
                operands = [thread.term(operand) for operand in stop.operands]
                if [operand.number for operand in operands] == [self._fault.index, self._fault.bound]:
                    yield _Arrival(replace(evaluate(stop, operands), number=None), decisions, is_sure=True)
            elif stop.closes_loop:
                yield _Arrival(None, decisions, self._is_repeated(decisions))
            elif not is_skipped:
                yield self._arrival(None, decisions, all(one.condition.number is not None for one in decisions))

    def _arrival(self, subject: Term | None, decisions: list[Decision], is_sure: bool) -> _Arrival:
        is_only_time = (
            subject is not None and subject.number is None and not self._code.flow.is_in_loop(self.thread.block)
        )
        return _Arrival(subject, decisions, is_sure or is_only_time)

    def _covers(self, start: int, address: int) -> bool:
        """A race is recorded by its word, and a local variable has another address here."""
        if self._fault.variable:
            return (address - start) % LOCAL_SPAN == 0
        return start == address or (self._fault.problem == Problem.RACE and start <= address < start + self._site.size)

    def _is_repeated(self, decisions: list[Decision]) -> bool:
        state = tuple(leaf.number for decision in decisions for leaf in decision.condition.leaves())
        is_repeated = state in self._states
        self._states.add(state)
        return is_repeated

    def _derived(self, arrival: _Arrival) -> Derivation:
        """Unless the turn is sure, it leaves out all that changes from turn to turn."""

        def holds(term: Term) -> bool:
            return arrival.is_sure or not term.varies

        subject = arrival.subject
        sources = subject.sources() if subject else []
        names = {term.text for term in sources if term.kind == "variable" or _is_per_thread(term)}
        decisions = [
            decision
            for decision in arrival.decisions
            if not subject or any(term.text in names for term in decision.condition.sources())
        ]
        # A test of another index may be the one that was meant to keep this thread out.
        others = [] if self._fault.other else [one for one in arrival.decisions if _is_per_thread(one.condition)]
        shown = [one for one in decisions or others if one.condition.number is not None and holds(one.condition)][
            -_MOST_TESTS:
        ]
        tested = [term for decision in shown for term in decision.condition.sources()]
        terms = {(term.text, term.line, term.changes): term for term in sources + tested if holds(term)}.values()
        calculations = [*filter(None, map(self._calculation, terms))][:_MOST_CALCULATIONS]
        return Derivation(
            calculations=(*reversed(calculations), *(self._own(subject) if subject and holds(subject) else ())),
            tests=tuple(filter(None, map(self._comparison, shown))),
            pointer=arrival.pointer,
            inputs=frozenset(term.text for term in sources if term.kind == "input"),
            is_from_data=any(map(_is_data, sources)),
            barriers=self._barriers() if self._fault.problem == Problem.RACE else (),
            is_selected=any(one.condition.number is None or _is_per_thread(one.condition) for one in arrival.decisions),
            is_update=any(self._uses(step.operands[0], step.pointer) for step in self._goal if step.opcode == "store"),
            is_tested=bool(decisions),
            is_in_loop=any(map(self._code.flow.is_in_loop, self.thread.goal_blocks)),
            steps=tuple(_steps(subject)) if subject and arrival.is_sure else (),
        )

    def _uses(self, value: Value, pointer: Value) -> bool:
        """Whether this expression reads through that pointer."""
        step = self._code.function.definitions.get(value.text)
        if step and step.opcode == "load":
            return analysis.is_same(self._code.function, step.pointer, pointer)
        return bool(step and step.opcode != "phi" and any(self._uses(operand, pointer) for operand in step.operands))

    def _barriers(self) -> tuple[Location | None, ...]:
        """Those nearest to the site."""
        steps = (step for step in self._code.function.instructions if step.detail.startswith("pf.sync.BLOCK"))
        lines = dict.fromkeys(self._code.debug.line(step.debug) for step in steps)
        nearest = sorted(lines, key=lambda line: abs(line.number - self._site.line.number))
        return tuple(map(self._locate, nearest[:_MOST_BARRIERS]))

    def _calculation(self, term: Term) -> Calculation | None:
        if term.kind == "read" and term.number is not None and not term.is_pointer and term.line:
            return Calculation(self._locate(term.line), "read", term.text, "", number_text(term.number))
        if term.kind != "variable" or not term.line:
            return None
        working, value = _short(with_numbers(term.parts[0])), _value(term)
        exact = term.parts[0].uncast().number
        # Between `int` and `unsigned` nothing is lost.
        if value and not term.is_pointer and isinstance(exact, int) and isinstance(term.number, int):
            value = f"{exact:,}, which its type holds as {value}" if (exact - term.number) % 2**32 else value
        role = "argument" if term.is_passed else "variable"
        return Calculation(self._locate(term.line), role, term.text, working, value, term.changes)  # type: ignore[arg-type]

    def _own(self, subject: Term) -> Iterator[Calculation]:
        """What the faulty line itself works out."""
        where = self._locate(self._site.line)
        for term in _indices(subject) if subject.is_pointer else [subject]:
            name, working = _short(with_names(term)), _short(with_numbers(term))
            if name and working and term.uncast().kind in ("operator", "call"):
                yield Calculation(where, "index" if subject.is_pointer else "variable", name, working, _value(term))

    def _comparison(self, decision: Decision) -> Comparison | None:
        test, where = decision.condition.uncast(), self._locate(decision.line)
        if test.kind == "operator" and test.text == "^":  # as `!` is compiled
            test = test.parts[0].uncast()
        if not (text := _short(with_names(test))) or test.kind == "constant":
            return None
        if test.kind != "operator" or test.text not in _COMPARISONS or any(part.is_pointer for part in test.parts):
            return Comparison(where, text, bool(test.number))
        left, right = (part.number or 0 for part in test.parts)
        return Comparison(where, text, bool(test.number), left, test.text, right)


def _is_per_thread(term: Term) -> bool:
    return any(source.text.startswith(("threadIdx.", "blockIdx.")) for source in term.sources())


def _is_data(term: Term) -> bool:
    return term.kind == "unknown" or (term.kind == "read" and "[" in term.text and not term.is_pointer)


def _short(text: str) -> str:
    """Nothing, for what would only confuse."""
    return text if len(text) <= _LONGEST_TEXT and "?" not in text else ""


def _value(term: Term) -> str:
    if term.number is None or not term.is_pointer:
        return "" if term.number is None else number_text(term.number)
    start = _start(term)
    is_moved = start.number is not None and start.number != term.number and start.text
    return f"`{start.text}` + {int(term.number - (start.number or 0)):,} bytes" if is_moved else ""


def _start(pointer: Term) -> Term:
    while pointer.kind in ("offset", "variable", "cast"):
        pointer = pointer.parts[0]
    return pointer


def _indices(pointer: Term) -> Sequence[Term]:
    """Those that one expression adds."""
    return [*_indices(pointer.parts[0]), pointer.parts[1]] if pointer.kind == "offset" else []


def _steps(pointer: Term) -> Iterator[tuple[int, int]]:
    while pointer.kind in ("offset", "variable", "cast"):
        if pointer.kind == "offset" and (index := pointer.parts[1].number) is not None:
            yield int(index), pointer.scale
        pointer = pointer.first if pointer.changes > _MOST_CALCULATIONS and pointer.first else pointer.parts[0]

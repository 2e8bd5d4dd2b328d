"""Strings a recorded run into steps: the host's, and those of the blocks that matter most."""

from typing import NamedTuple

from checker.diagnosis.findings import Finding
from checker.diagnosis.wording import count
from checker.emulator.events import Allocated, Copied, Event, Fault, Freed, Launched
from checker.emulator.recording.records import Contents, Pointed, Request
from checker.emulator.runtime.abi import Problem, Space
from checker.errors import UsageError
from checker.steps import host_steps, values
from checker.steps.block_steps import BlockSteps
from checker.steps.origins import Origin
from checker.steps.recording import Launch, Recording
from checker.steps.timeline import BUFFERS, Moment, Refill, Step, cells_of

_MOST_RECORDS = 20_000
_MOST_SCENES = 64
_MOST_FINDINGS = 4
_CHECKS_OWN = "The check prepares the inputs of your code, or collects its results."


class Scene(NamedTuple):
    launch: Launch
    block: int


class Story:
    def __init__(self, recording: Recording, request: Request, origin: Origin | None = None) -> None:
        self.recording, self.steps, self.scenes = recording, list[Step](), list[Scene]()
        self._by_event: dict[int, Step] = {}
        self._by_scene: dict[Scene, list[Step]] = {}
        self._latest: dict[int, Contents | None] = {}  # None for a buffer that nothing has written
        self._lost: Moment | None = None
        self._pending = Step()  # changes that are not worth a step of their own
        findings = recording.run.findings[:_MOST_FINDINGS]
        self._blamed = {id(_event_of(finding)) for finding in findings}
        asked = self._asked_for(request)
        self._needed = self._scenes_of(findings, origin)
        blamed = (self.recording.launch_of(_event_of(finding)) for finding in findings)
        self._chosen = self._choose([*asked, *self._needed, *(Scene(launch, 0) for launch in blamed if launch)])
        for event in recording.run.events:
            self._add(event)
        self._append(Step(None, recording.run.ending))
        self.moments = [Moment("The block you asked for", self._by_scene[scene][0]) for scene in asked]
        self.moments += [moment for finding in findings for moment in self._moments_of(finding)]
        self.moments += [self._lost] if self._lost else []
        self.moments += self._moment_of_origin(origin) if origin else []

    def _asked_for(self, request: Request) -> list[Scene]:
        if request.launch is None and request.block is None:
            return []
        launches, block = self.recording.launches, request.block or 0
        if not launches and self.recording.run.exit != 0:
            return []
        if (request.launch or 1) > len(launches):
            raise UsageError(f"There is no launch {request.launch or 1}: this run made {len(launches)}.")
        launches = [launches[request.launch - 1]] if request.launch else launches
        found = [Scene(launch, block) for launch in launches if block in launch.blocks]
        if not found:
            most = max(launch.event.thread_count // launch.event.block_size for launch in launches)
            raise UsageError(f"No block {block} ran. Blocks are numbered from 0, and here the last is {most - 1}.")
        return [max(found, key=lambda scene: bool(scene.launch.event.faults))]

    def _scenes_of(self, findings: list[Finding], origin: Origin | None) -> list[Scene]:
        scenes = []
        for finding in findings:
            launch, fault = self.recording.launch_of(_event_of(finding)), getattr(finding.evidence, "fault", None)
            if launch and fault:
                threads = [fault.thread, fault.other_thread] if fault.problem == Problem.RACE else [fault.thread]
                scenes += [Scene(launch, thread // launch.event.block_size) for thread in threads]
        if origin and (launch := self.recording.launch_of(origin.event)) and launch.trace.hit:
            scenes.append(Scene(launch, launch.trace.hit.block))
        return scenes

    def _choose(self, needed: list[Scene]) -> set[Scene]:
        """Those that are needed, then the others of their launch, and then the rest, while there is room."""
        scenes = [Scene(launch, block) for launch in self.recording.launches for block in launch.blocks]
        needed = [scene for scene in dict.fromkeys(needed) if scene.block in scene.launch.blocks] or scenes[:1]
        chosen, room = set[Scene](), _MOST_RECORDS
        for scene in [*needed, *sorted(scenes, key=lambda scene: scene.launch is not needed[0].launch)]:
            records = scene.launch.blocks[scene.block]
            size = len(records)
            if scene not in chosen and (
                scene in needed[:1] + self._needed[:2] or (size <= room and len(chosen) < _MOST_SCENES)
            ):
                chosen.add(scene)
                room -= size
        return chosen

    def _append(self, step: Step) -> None:
        self._pending.absorb(step)
        step.refills, step.changes, self._pending = self._pending.refills, self._pending.changes, Step()
        self.steps.append(step)

    def _add(self, event: Event) -> None:
        if isinstance(event, Contents):
            self._show(event)
        if (step := host_steps.step_of(self.recording, event)) is None:
            if id(event) not in self._blamed:
                return
            step = Step(event.where, "The host is at this line.")
        last = self.steps[-1] if self.steps else Step()
        if self._is_the_checks(event):
            step.text, step.uses = _CHECKS_OWN, []
            if last.text == _CHECKS_OWN:
                last.absorb(step)
                step = last
            else:
                self._append(step)
        elif isinstance(event, Pointed) and not step.text:
            self._pending.absorb(step)
        elif isinstance(event, Pointed) and last.where == step.where and BUFFERS in last.changes:
            last.absorb(step)
        else:
            self._append(step)
        self._by_event[id(event)] = step
        if isinstance(event, Allocated) and not event.buffer.is_host_accessible:
            self._latest[event.buffer.number] = None
        elif isinstance(event, Copied) and not event.refused and event.destination:
            if buffer := event.destination.target.buffer:
                self._forget(step, buffer.number)
        elif isinstance(event, Launched) and (launch := self.recording.launch_of(event)):
            self._add_launch(launch, step)

    def _is_the_checks(self, event: Event) -> bool:
        job = self.recording.run.job
        is_routine = isinstance(event, Allocated | Copied | Freed) and id(event) not in self._blamed
        return bool(is_routine and job and job.is_check and not event.where)

    def _forget(self, step: Step, buffer: int) -> None:
        """Unless its contents follow."""
        self._latest.pop(buffer, None)
        step.refill(cells_of(buffer), Refill(values.UNKNOWN))

    def _show(self, contents: Contents) -> None:
        number, known = contents.buffer.number, self._latest.get(contents.buffer.number)
        if self.steps and not (known and known.pages == contents.pages):
            self.steps[-1].refill(cells_of(number), Refill(values.UNKNOWN, (contents,)))
            if contents.buffer.owner in ("module", "pagelocked", "registered"):
                self.steps[-1].change(BUFFERS, number, "live")
        self._latest[number] = contents

    def _add_launch(self, launch: Launch, start: Step) -> None:
        event = launch.event
        written = {use.buffer.number for use in event.uses if use.write_end and use.buffer.space != Space.SHARED}
        written |= {fault.neighbour.number for fault in event.faults if fault.neighbour}
        written &= self.recording.layouts.keys()

        def unsure(number: int) -> Refill:
            """A cell is known if it is the same before and after the launch."""
            is_known = number in self._latest and number in launch.after
            return Refill(values.UNKNOWN, (self._latest[number], launch.after[number]) if is_known else ())

        for number, contents in launch.after.items():
            if number not in written:
                self._show(contents)
            elif contents.buffer.is_host_accessible or number not in self._latest:
                start.refill(cells_of(number), Refill(values.UNKNOWN))
            if contents.buffer.owner in ("module", "kernel", "pagelocked", "registered"):
                start.change(BUFFERS, number, "live")
        shown, last = [block for block in launch.blocks if Scene(launch, block) in self._chosen], -1
        for block in shown:
            if block > last + 1:
                which = f"Blocks {last + 1:,} to {block - 1:,} run" if block > last + 2 else f"Block {last + 1:,} runs"
                self._append(
                    Step(event.where, f"{which}, not shown here. What may have changed is now `?`.", kind="gap")
                )
                self.steps[-1].refills |= {cells_of(number): unsure(number) for number in written}
            self.scenes.append(scene := Scene(launch, block))
            most = None if scene in self._needed else _MOST_RECORDS
            played = BlockSteps(self.recording, launch, block, len(self.scenes) - 1, most)
            self._by_scene[scene], self._lost = played.steps, self._lost or played.lost
            self.steps += played.steps
            last = block
        rest = event.thread_count // event.block_size - last - 1
        ending = "was aborted." if event.abort else "is done."
        if rest > 0 and not event.abort:
            ending += f" {count(rest, 'more block' if shown else 'block')} of it, not shown here, ran too."
        self._append(Step(event.where, f"`{event.kernel}` {ending}"))
        for number in written:
            self._forget(self.steps[-1], number)

    def _moments_of(self, finding: Finding) -> list[Moment]:
        event, fault = _event_of(finding), getattr(finding.evidence, "fault", None)
        title, remark = finding.kind, f"{finding.kind}: {finding.headline}"
        launch = self.recording.launch_of(event)
        found = self._step_of_fault(launch, fault, fault.thread, fault.operation.where) if launch and fault else None
        if launch and fault and found and fault.problem == Problem.RACE and fault.other:
            other = self._step_of_fault(launch, fault, fault.other_thread, fault.other.where, found)
            found[0].remarks.append(f"{remark}. This is {'the second' if other else 'one'} of its two accesses.")
            if other:
                other[0].remarks.append(f"{remark}. This is the first of its two accesses.")
            return [Moment("race: second access", *found), *([Moment("race: first access", *other)] if other else [])]
        step, cell = found or (self._step_of_event(event, finding), None)
        step.remarks.append(remark)
        return [Moment(title, step, cell)]

    def _step_of_event(self, event: object, finding: Finding) -> Step:
        step = self._by_event.get(id(event))
        places = (known for known in reversed(self.steps) if finding.where and known.where == finding.where)
        return step or (next(places, None) if finding.kind != "leak" else None) or self.steps[-1]

    def _step_of_fault(
        self, launch: Launch, fault: Fault, thread: int, where: object, before: tuple[Step, object] | None = None
    ) -> tuple[Step, tuple[int, int] | None] | None:
        """The first that fits or, for a race's earlier access, the last one `before` the other."""
        block, thread = divmod(thread, launch.event.block_size)
        steps = self._by_scene.get(Scene(launch, block), [])
        if before:
            steps = (steps[: steps.index(before[0])] if before[0] in steps else steps)[::-1]
        own = [step for step in steps if step.thread == thread and step.where == where]
        layout = (
            self.recording.layouts.get(fault.target.buffer.number) if fault.target and fault.target.buffer else None
        )
        operation = fault.other if before and fault.other else fault.operation
        how = {"READ": "read", "WRITE": "wrote", "ATOMIC": "updated"}.get(operation.action.name)
        if layout and fault.target:
            cell = layout.buffer.number, layout.cell_at(fault.target.offset)
            using = (step for step in own if any(use[:3] == (how, *cell) for use in step.uses))
            if (step := next(using, None)) or before:
                return (step, cell) if step else None
        if steps and launch.is_cut(block):
            return None
        straying = (step for step in own if any(use.is_stray for use in step.uses))
        # A thread that skipped a barrier has no step on its line.
        ending = (step for step in reversed(steps) if step.thread == thread)
        step = next(straying, None) or next(iter(own), None) or next(ending, None)
        return (step, None) if step else None

    def _moment_of_origin(self, origin: Origin) -> list[Moment]:
        if not origin.watch:
            return []
        cell = origin.watch.buffer, self.recording.layouts[origin.watch.buffer].cell_at(origin.watch.low)
        step, launch = self._by_event.get(id(origin.event), self.steps[-1]), self.recording.launch_of(origin.event)
        hit = launch and launch.trace.hit
        if launch and hit and (scene := Scene(launch, hit.block)) in self._by_scene and not launch.is_cut(hit.block):
            steps = reversed(self._by_scene[scene])
            writes = (known for known in steps for use in known.uses if use[1:3] == cell and use.how != "read")
            step = next(writes, step)
        step.remarks.append(origin.text.partition(" The line is ")[0])
        return [Moment("the wrong element", step, cell)]


def _event_of(finding: Finding) -> object:
    evidence = finding.evidence
    held = (getattr(evidence, name, None) for name in ("launch", "copy", "event", "race", "call"))
    return (
        evidence if isinstance(evidence, Event) else next((event for event in held if isinstance(event, Event)), None)
    )

"""The agent that shows whether tasks are fair: a model whose memory is perfect, because the key chooses it."""

from collections.abc import Mapping
from dataclasses import replace

from emem_agent import Context, InputError, Step, Task, Track
from emem_agent.actor import Actor, Plan, act_prompt
from emem_agent.holding import hold, uncached
from emem_agent.options import PromptOptions
from emem_agent.packing import Packet
from emem_agent.prompts import load_templates
from emem_agent.records import describe, heading
from emem_bench.env.contract import Episode, TaskKey
from emem_bench.env.oracle import KeyReader
from emem_bench.suites.life.episode import Life


class Informed(KeyReader):
    """A model is shown the steps that decide the task, with their frames, and what else was said in its thread.

    The key only chooses those steps. The model is told neither the answer, nor the family, nor the candidates.
    """

    def __init__(self, episode: Episode, context: Context) -> None:
        super().__init__(episode)
        self.check(context.options, context.track, context.model is not None)
        self._context, self._actor = context, Actor(context.trace)
        self._templates = load_templates(PromptOptions.read(context.options, "informed").prompts)
        self._deciding = [_deciding(episode, key) for key in episode.tasks]
        self._framed = {n for key, own in zip(episode.tasks, self._deciding, strict=True) for n in own & key.pictured}
        self._steps: dict[int, Step] = {}

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        PromptOptions.read(options, "informed")
        if not has_model:
            raise InputError("`agent=informed`: needs `model` to act.")

    def observe(self, step: Step) -> None:
        self._steps[step.index] = hold(step, frame=self._context.track == "vision" and step.index in self._framed)

    def act(self, task: Task) -> str:
        self._actor.follow(task)
        return self._actor.next_action(task, lambda: self._plan(task))

    def end_task(self) -> None:
        self._actor.reset()

    def _plan(self, task: Task) -> Plan:
        model, track, taken = self._context.model, self._context.track, self._actor.taken
        assert model is not None
        key, deciding = self._episode.tasks[task.number], self._deciding[task.number]
        steps = [self._steps[n] for n in sorted(deciding | self._heard(task.number))]
        lines = tuple(describe(step, captions=step.index in deciding) for step in steps)
        framed = [step for step in steps if step.index in deciding & key.pictured and track == "vision"]
        if isinstance(self._episode, Life):
            own = self._episode.key.rehearsals[task.number]
            if task.now.place not in own.named and not taken:  # The opening frame reveals nothing.
                task = replace(task, now=replace(task.now, draw=None))
            if own.goal and any(step.action == f"pick {own.right}" or step.place == own.right for step in taken):
                framed = []  # The choice has been made.
        frames = tuple((heading(step), image) for step in framed if (image := uncached(step).image))
        packet = Packet(lines, frames, tuple(step.index for step in steps), tuple(step.index for step in framed))
        packet.report(self._context.trace, track, task.now)
        return model.ask(act_prompt(self._templates, task, taken, packet, track), Plan)

    def _heard(self, number: int) -> set[int]:
        """The steps of the task's thread in which someone speaks. A standard episode is all one thread."""
        life = self._episode
        if not isinstance(life, Life):
            return {index for index, step in self._steps.items() if step.speech}
        return {life.history.indices[n] for n in life.key.rehearsals[number].thread if life.history.steps[n].speech}


def _deciding(episode: Episode, key: TaskKey) -> set[int]:
    """For each fact, the first and the last of the steps that must show it clearly, or else its first step."""
    if not key.evidence:
        raise InputError(f"`agent=informed`: {key.id} names no deciding step to show")
    if not isinstance(episode, Life):
        return {step for fact in key.evidence for step in fact[:2]}
    clear = {episode.history.indices[position] for position, _ in episode.key.rehearsals[key.number].sightings}
    facts = ([step for step in fact if step in clear] or fact[:1] for fact in key.evidence)
    return {step for steps in facts for step in (steps[0], steps[-1])}

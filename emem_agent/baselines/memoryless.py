"""The agents that ignore the history."""

import random
from collections.abc import Mapping

from emem_agent.actions import normalise
from emem_agent.actor import Actor, Plan, act_prompt
from emem_agent.contracts import Context, Step, Task, Track
from emem_agent.emem.decisions import ActRequest
from emem_agent.emem.names import Lexicon
from emem_agent.emem.rules import RuleDecider
from emem_agent.events import KeptEvent
from emem_agent.options import Options, PromptOptions
from emem_agent.packing import Packet
from emem_agent.prompts import load_templates


class RandomAgent:
    """Draws each action from those on offer, and never gives up."""

    def __init__(self, context: Context) -> None:
        self._random = random.Random(context.seed)
        self._trace = context.trace
        self._task: int | None = None

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        Options.read(options, "random")

    @staticmethod
    def reads_frames(track: Track, has_model: bool) -> bool:
        return False

    def observe(self, step: Step) -> None:
        """Keeps nothing."""

    def act(self, task: Task) -> str:
        if task.number != self._task:
            self._task = task.number
            self._trace("kept", **KeptEvent(bytes=0))
        return self._random.choice([action for action in task.actions if action != "done"] or ["done"])


class NoMemory:
    """The shared actor with no evidence. Without a model, EMem's rules plan from the menu and the instruction."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._options = PromptOptions.read(context.options, "no-memory")
        self._actor = Actor(context.trace)
        self._lexicon = Lexicon()

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        PromptOptions.read(options, "no-memory")

    @staticmethod
    def reads_frames(track: Track, has_model: bool) -> bool:
        return track == "vision" and has_model

    def observe(self, step: Step) -> None:
        """Keeps nothing."""

    def act(self, task: Task) -> str:
        if self._actor.follow(task):
            self._lexicon = Lexicon()
            self._context.trace("kept", **KeptEvent(bytes=0))
        for action in task.actions:
            self._lexicon.learn_action(action)
        if task.holding:
            self._lexicon.learn(normalise(task.holding), "item", given=True)
        names = self._lexicon.find(task.instruction)
        news = not self._context.model and any(name in names for name in self._lexicon.take_new())
        return self._actor.next_action(task, lambda: self._plan(task), surprised=news)

    def end_task(self) -> None:
        self._actor.reset()

    def _plan(self, task: Task) -> Plan:
        model, track, taken = self._context.model, self._context.track, tuple(self._actor.taken)
        if model:
            return model.ask(act_prompt(load_templates(self._options.prompts), task, taken, Packet(), track), Plan)
        names = self._lexicon.find(task.instruction)
        return RuleDecider.act(ActRequest(track, task, taken, names, Packet(), (), frozenset()))

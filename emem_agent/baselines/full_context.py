"""The baseline with no memory system: the whole history goes into the prompt."""

from collections.abc import Mapping

from pydantic import PositiveInt

from emem_agent.actor import Actor, Plan, act_prompt
from emem_agent.contracts import Context, Step, Task, Track
from emem_agent.errors import ContextOverflow, InputError
from emem_agent.events import KeptEvent
from emem_agent.holding import hold, size_of, uncached
from emem_agent.models.usage import estimate_tokens
from emem_agent.options import PromptOptions
from emem_agent.packing import FRAME_TOKENS, Packet
from emem_agent.prompts import load_templates
from emem_agent.records import describe

_LABEL_TOKENS = 8


class FullContextOptions(PromptOptions):
    frames: bool = False
    window: PositiveInt = 32768


class FullContext:
    """The text is never cut: a history that does not fit ends as `context_overflow`."""

    def __init__(self, context: Context) -> None:
        self.check(context.options, context.track, has_model=context.model is not None)
        self._context = context
        self._options = FullContextOptions.read(context.options, "full-context")
        self._templates = load_templates(self._options.prompts)
        self._actor = Actor(context.trace)
        self._history: list[Step] = []
        self._bytes = 0
        self._shown: list[Step] | None = None

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        if FullContextOptions.read(options, "full-context").frames and track != "vision":
            raise InputError("`options` frames: the captioned track shows a model no frames. Use `track=vision`.")
        if not has_model:
            raise InputError("`agent=full-context`: needs `model` to act.")

    def observe(self, step: Step) -> None:
        self._history.append(hold(step, frame=self._options.frames))
        self._bytes += size_of(self._history[-1])

    def act(self, task: Task) -> str:
        if self._actor.follow(task):
            self._shown = None
            self._context.trace("kept", **KeptEvent(bytes=self._bytes))
        return self._actor.next_action(task, lambda: self._plan(task))

    def end_task(self) -> None:
        self._actor.reset()
        self._shown = None

    def _plan(self, task: Task) -> Plan:
        model, track, taken = self._context.model, self._context.track, self._actor.taken
        assert model is not None
        lines = tuple(describe(step, captions=track == "captioned") for step in self._history)
        steps = tuple(step.index for step in self._history)
        if self._shown is None:
            self._shown = self._fitting(task, Packet(lines)) if self._options.frames else []
        while True:
            frames = tuple((f"step {step.index}", step.image) for step in self._shown if step.image)
            packet = Packet(lines, frames, steps, tuple(step.index for step in self._shown))
            try:
                plan = model.ask(act_prompt(self._templates, task, taken, packet, track), Plan)
            except ContextOverflow:
                # A model may spend more on a frame than was estimated.
                if not self._shown:
                    raise
                self._shown = self._shown[(len(self._shown) + 1) // 2 :]
            else:
                packet.report(self._context.trace, track, task.now)
                return plan

    def _fitting(self, task: Task, text: Packet) -> list[Step]:
        """The latest past steps whose frames fit the window, beside the text, the current frame and the reply."""
        prompt = act_prompt(self._templates, task, (), text, self._context.track)
        used = prompt.max_tokens + estimate_tokens(prompt, Plan)
        room = max(0, (self._options.window - used) // (FRAME_TOKENS + _LABEL_TOKENS))
        past = [step for step in self._history if step.index != task.now.index]
        return [uncached(step) for step in past[max(0, len(past) - room) :]]

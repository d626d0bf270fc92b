"""The actor that all agents share: one prompt, and a plan that is followed until the world disagrees."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from emem_agent.actions import UnclearAction, normalise, resolve
from emem_agent.contracts import Prompt, Step, Task, Trace, Track
from emem_agent.events import PlanEvent, PlanReason
from emem_agent.packing import Packet
from emem_agent.prompts import Templates


def at_most(limit: int, unit: Literal["Items", "Length"] = "Items") -> Any:
    """A bound for constrained decoding, which stops a small model from looping. A longer free reply is still read."""
    return Field(json_schema_extra={f"max{unit}": limit})


class StrictReply(BaseModel):
    """A stray key is an error, so that a reply of another shape is repaired rather than read as empty."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Plan(StrictReply):
    """The actions to take next, in order."""

    actions: Annotated[list[Annotated[str, at_most(96, "Length")]], at_most(8), Field(min_length=1)]


def act_prompt(templates: Templates, task: Task, taken: Sequence[Step], packet: Packet, track: Track) -> Prompt:
    return templates.render("act", 512, task=task, taken=taken, packet=packet, vision=track == "vision")


def on_menu(text: str, task: Task) -> str | None:
    """The action on offer that `text` plainly means, if there is one."""
    try:
        action = resolve(text, menu := [*map(normalise, task.actions)], task.holding, task.now.place)
    except UnclearAction:
        return None
    return action if action in menu else None


class Actor:
    """Hands out a plan's actions. `taken` holds the steps of the task so far."""

    def __init__(self, trace: Trace) -> None:
        self.taken: list[Step] = []
        self._trace = trace
        self._plan: deque[str] = deque()
        self._task: tuple[int, str] | None = None

    def reset(self) -> None:
        self.taken, self._plan, self._task = [], deque(), None

    def follow(self, task: Task) -> bool:
        """Takes in what the last action led to. True if the task has only just started."""
        if (task.number, task.instruction) == self._task:
            self.taken.append(task.now)
            return False
        self.reset()
        self._task = task.number, task.instruction
        return True

    def next_action(self, task: Task, plan: Callable[[], Plan], *, surprised: bool = False) -> str:
        """A new plan's first action is always tried, even if it is not on offer: no guess takes its place."""
        reason = self._reason_to_plan(task, surprised)
        if reason:
            dropped = list(self._plan)
            self._plan = deque(plan().actions)
            event = PlanEvent(step=task.now.index, actions=list(self._plan), reason=reason, dropped=dropped)
            self._trace("plan", **event)
        return self._plan.popleft()

    def _reason_to_plan(self, task: Task, surprised: bool) -> PlanReason | None:
        if not self.taken:
            return "start"
        if not task.now.ok:
            return "failure"
        if not self._plan:
            return "finished"
        action = on_menu(self._plan[0], task)
        # Reaching the goal ends a task, so a planned `done` that comes up means that the plan fell short.
        # In a life, whose menu has `ask`, it may be the task's last step.
        if action == "done" and "ask" not in task.actions:
            return "finished"
        if surprised or task.now.speech or not action:
            return "surprise"
        return None

"""A recorded episode, and the environment that plays it. Nothing is simulated, so a task ends with its one choice."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

from emem_agent import PinholeCamera, Seen, Step, Task
from emem_agent.actions import LONGEST_ACTION, UnclearAction, normalise, parse, resolve
from emem_bench.env.contract import TASK_STEPS, Move, TaskEnding, TaskKey
from emem_bench.env.replay import Entry
from scene_builder.backends.contract import Simulation
from scene_builder.world.home import Home
from scene_builder.world.state import State

WAIT = "wait"  # The action of a step in which the robot does nothing.


@dataclass(frozen=True)
class RecordedEntry(Entry):
    """`picture` is a digest of the file that the step's frame came from, so that a dataset's digest covers frames."""

    place: str = ""
    camera: PinholeCamera | None = None
    picture: str = ""


@dataclass(frozen=True)
class RecordedQuestion:
    """It is asked `after` so many steps, on the last of them."""

    after: int
    instruction: str
    choices: tuple[str, ...]
    holding: str | None = None
    speaker: str = ""


@dataclass(frozen=True)
class RecordedHistory:
    steps: tuple[RecordedEntry, ...]
    questions: tuple[RecordedQuestion, ...]


@dataclass(frozen=True)
class Verdict:
    """How a question is scored. Each of `marks` names a kind of choice that is counted besides, and lists those."""

    family: str
    right: tuple[str, ...]
    variants: tuple[str, ...] = ()
    evidence: tuple[tuple[int, ...], ...] = ()
    marks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class RecordedKey:
    """`origin` is the episode's name in its source."""

    origin: str
    verdicts: tuple[Verdict, ...]


@dataclass(frozen=True)
class RecordedEpisode:
    """Implements `Episode`. Its home has only a name, and it has no twin. `frames` reads its stored archive."""

    id: str
    seed: int
    home: Home
    history: RecordedHistory
    key: RecordedKey
    frames: Callable[[], bytes | None] | None = field(default=None, repr=False, compare=False)

    suite: ClassVar[str] = "recorded"
    frames_pass: ClassVar[bool] = False

    @cached_property
    def tasks(self) -> tuple[TaskKey, ...]:
        """A task that names no deciding step has a gap of 0."""
        steps = self.history.steps
        return tuple(
            TaskKey(
                f"{self.id}-{number:02d}",
                number,
                own.family,
                own.variants,
                question.instruction,
                question.choices,
                own.right[0],
                shortest=1,
                history=question.after,
                gap=min((question.after - 1 - step for fact in own.evidence for step in fact), default=0),
                evidence=own.evidence,
                pictured=frozenset(n for fact in own.evidence for n in fact if _only_shows(steps[n])),
                also_right=own.right[1:],
                marks=tuple(own.marks.items()),
            )
            for number, (question, own) in enumerate(zip(self.history.questions, self.key.verdicts, strict=True))
        )

    def faults(self) -> Iterator[str]:
        """Each way in which its history and its key disagree."""
        questions, verdicts = self.history.questions, self.key.verdicts
        afters = [1, *(question.after for question in questions), len(self.history.steps)]
        if len(questions) != len(verdicts) or not questions:
            yield f"its history has {len(questions)} questions, and its key answers {len(verdicts)}"
        if afters != sorted(afters):
            yield "its questions must come in order, each after one of its steps"
        for number, (question, own) in enumerate(zip(questions, verdicts, strict=False)):
            if not own.right or not set(own.right) < set(question.choices):
                yield f"task {number} needs a right and a wrong answer among its choices"
            if not all(fact and all(0 <= step < question.after for step in fact) for fact in own.evidence):
                yield f"the deciding steps of task {number} must come before it"

    def begin(self, simulation: Simulation, task_steps: int = TASK_STEPS) -> "RecordedEnvironment":
        return RecordedEnvironment(self)

    def solution(self, number: int) -> list[str]:
        return [self.key.verdicts[number].right[0]]


def _only_shows(entry: RecordedEntry) -> bool:
    """Whether the step can decide a task by nothing but its frame."""
    return bool(entry.picture) and not entry.speech and entry.ok and parse(entry.action)[0] in ("", "goto")


class RecordedEnvironment:
    """Implements `Environment`. An agent never learns how its choice was scored, and the choice changes nothing."""

    def __init__(self, episode: RecordedEpisode) -> None:
        self._episode, self._number, self._index = episode, -1, -1
        self._task: Task | None = None
        self.moves: list[Move] = []
        self.ending: TaskEnding | None = None

    def history(self) -> Iterator[Step]:
        self._task = None
        self._number += 1
        question = self._episode.history.questions[self._number]
        while self._index + 1 < question.after:
            self._index += 1
            yield self._step()
        self.moves, self.ending = [], None
        self._task = Task(
            question.instruction, self._step(), question.holding, question.choices, 1, self._number, question.speaker
        )

    def task(self) -> Task:
        if self._task is None:
            raise RuntimeError("the task is hidden until the history has been read to its end")
        return self._task

    def act(self, text: str) -> Move:
        task, said = self.task(), text.strip()[: LONGEST_ACTION + 1]
        if self.ending:
            raise RuntimeError(f"the task has ended ({self.ending})")
        try:
            choice = _choice(said, task)
        except UnclearAction as reason:
            self.ending, self.moves = "step_limit", [Move(said, False, str(reason), False, False)]
        else:
            right, chose = choice in self._episode.key.verdicts[self._number].right, choice in task.actions
            self.ending = "goal" if right else "memory_error" if chose else "gave_up"
            own = None if normalise(said) == normalise(choice) else said
            feedback = f"That was {'a right' if right else 'a wrong'} choice." if chose else "You give up."
            self.moves = [Move(choice, right or not chose, feedback, True, chose and not right, own)]
        self._task = replace(task, steps_left=0)
        return self.moves[0]

    def captions(self) -> tuple[Seen, ...]:
        return self._episode.history.steps[self._index].seen

    @property
    def state(self) -> State:
        return State(self._episode.history.steps[max(self._index, 0)].place)

    def _step(self) -> Step:
        entry = self._episode.history.steps[self._index]
        step = Step(self._index, entry.room, entry.action, entry.ok, entry.feedback, entry.speech)
        return replace(step, place=entry.place, time=entry.time, speaker=entry.speaker, camera=entry.camera)


def _choice(said: str, task: Task) -> str:
    """The choice that was meant, or `done`. Setting out for the target of just one choice is taken as that choice."""
    choices = {"done": "done"} | {normalise(choice): choice for choice in task.actions}
    if bare := choices.get(normalise(said)) or choices.get(normalise(said).strip("\"'.")):
        return bare
    ways: dict[str, list[str]] = {}
    for name, choice in choices.items():
        if target := parse(name)[1]:
            ways.setdefault(f"goto {target}", []).append(choice)
    choices = {way: own[0] for way, own in ways.items() if len(own) == 1} | choices
    if (read := resolve(said, list(choices), task.holding)) not in choices:
        raise UnclearAction("That is not among the choices.")
    return choices[read]

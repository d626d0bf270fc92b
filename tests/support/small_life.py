"""A made-up episode of many tasks. Every fifth step sets a task, whose answer was spoken four steps before."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from PIL import Image

from emem_agent import Prompt, Step, Task
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import Move, Pair, TaskKey, episode_ids, twin_of

TASKS, PLACES = 4, ("sofa", "desk", "sink", "bed")
MENU = (*(f"goto {place}" for place in PLACES), "done")


@dataclass(frozen=True)
class SmallLife:
    id: str
    home: object
    suite, seed, frames_pass = "life", 0, True

    @property
    def tasks(self):
        return [self._key(number) for number in range(TASKS)]

    def _key(self, n):
        family, sense = (("passive", "seen"), ("hearsay", "told"))[n % 2]
        asked = f"Go to place {n}.", PLACES, PLACES[(n + twin_of(self.id)) % 4], 1, 4 * n + 4, 100 * n
        pictured = frozenset({20 * n} if sense == "seen" else ())
        return TaskKey(f"{self.id}-{n:02d}", n, family, (), *asked, ((20 * n,),), pictured, sense)

    def begin(self, simulation, task_steps=8):
        return _Environment(self)

    def solution(self, number):
        return [f"goto {self.tasks[number].right}"]


class _Environment:
    state = None

    def __init__(self, episode):
        self._keys = iter(episode.tasks)

    def history(self):
        self._key = key = next(self._keys)
        for n in range(4):
            yield _step(20 * key.number + n, "" if n else key.right)
        self._task = Task(key.instruction, _step(20 * key.number + 4), None, MENU, 8, key.number, "Ada")
        self.moves, self.ending = [], None

    def task(self):
        return self._task

    def captions(self):
        return ()

    def act(self, text):
        right, task = text == f"goto {self._key.right}", self._task
        error = text in MENU[:-1] and not right
        self.moves.append(Move(text, text in MENU, "", text in MENU, error))
        last = "step_limit" if task.steps_left == 1 else None
        self.ending = "goal" if right else "memory_error" if error else "gave_up" if text == "done" else last
        self._task = replace(task, now=_step(task.now.index + 1), steps_left=task.steps_left - 1)
        return self.moves[-1]


def _step(index, speech=""):
    draw = partial(Image.new, "RGB", (500, 500), (index, 0, 0))
    return Step(index, "hall", "goto door", speech=speech, draw=draw, place="door", time=datetime(2030, 1, 1, 8))


@dataclass(frozen=True)
class _Packed:
    id: str
    home: object

    def unpack(self, kind=None):
        return Pair(self.id, tuple(SmallLife(name, self.home) for name in episode_ids(self.id)))


class SmallLives(Dataset):
    """Two pairs of them. The dataset in `folder` lends its settings and a home."""

    def __init__(self, folder):
        super().__init__(folder)
        self.suite = "life"
        listing = next(iter(self.listings.values()))
        self._home = super().packed(listing.id).unpack().twins[0].home
        names = "life-00000", "life-00001"
        self.listings = {name: listing.model_copy(update={"id": name, "family": "life"}) for name in names}

    def packed(self, pair):
        return _Packed(pair, self._home)


class Listener:
    """Goes where it was last told. With a model, it pays for one call with a frame at each clue and at each task."""

    def __init__(self, context):
        self.context, self.heard = context, []

    def observe(self, step):
        if step.speech:
            self.heard.append(step)
            self.pay(step)

    def act(self, task):
        self.context.trace("kept", bytes=10 * len(self.heard))
        self.context.trace("evidence", steps=[self.heard[-1].index])
        self.pay(task.now)
        return f"goto {self.heard[-1].speech}"

    def pay(self, step):
        if self.context.model:
            self.context.model.complete(Prompt("act", "", (f"Pay for step {step.index}: {step.speech}", step.image)))

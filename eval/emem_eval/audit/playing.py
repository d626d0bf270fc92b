"""Playing the built-in scripts through the loop. None of them reads a frame, so nothing is drawn."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from PIL.Image import Image

from emem_agent import Agent, Context, Step, Task, Track
from emem_agent.baselines import LastSeen, TextOnly
from emem_bench.env.contract import Episode
from emem_bench.env.oracle import Oracle
from emem_bench.env.wrappers import Captioned
from emem_eval.runner.rollout import Rollout
from emem_eval.scoring.intervals import Score, rate
from emem_eval.scoring.results import Result
from emem_eval.scoring.scores import by_family

Script = type[TextOnly | LastSeen]
SCRIPTS: dict[str, Script] = {"text-only": TextOnly, "last-seen": LastSeen}


class _Undrawn:
    """Implements `LifelikeSimulation`, and shows nothing. A history's captions are stored, so they are still given."""

    def pixels(self, state: object) -> Mapping[str, Any]:
        return {}

    extents = pixels

    def picture(self, state: object) -> Callable[[], Image]:
        return Image

    def legibility(self, state: object, name: str) -> Any:
        raise RuntimeError("the audit draws nothing")

    def anew(self) -> Self:
        return self


class _Told(Oracle):
    """A script picks among the task's candidates. A right pick is carried out for it, and a wrong one gives up."""

    def __init__(self, episode: Episode, script: TextOnly | LastSeen, remembers: bool) -> None:
        super().__init__(episode)
        self._script, self._remembers = script, remembers

    def observe(self, step: Step) -> None:
        if self._remembers:
            self._script.observe(step)

    def act(self, task: Task) -> str:
        key = self._episode.tasks[task.number]
        right = task.number in self._plans or self._script.choose(task, key.candidates) == key.right
        return super().act(task) if right else "done"


def play_told(episode: Episode, script: Script, *, remembers: bool = True) -> list[Result]:
    return _play(
        episode, _Told(episode, script(Context(track=script.track, seed=episode.seed)), remembers), script.track
    )


def play_oracle(episode: Episode) -> list[Result]:
    return _play(episode, Oracle(episode), "vision")


def _play(episode: Episode, agent: Agent, track: Track) -> list[Result]:
    environment = episode.begin(_Undrawn())
    shown = Captioned(environment) if track == "captioned" else environment
    return [row for row, _ in Rollout(episode, shown, track, reraise=True).play(lambda: agent)]


def script_scores(episodes: Iterable[Episode]) -> list[dict[str, Any]]:
    """The success that `eval` gives each script, with the families weighing equally, and in each family."""
    results: dict[str, list[Result]] = {name: [] for name in SCRIPTS}
    for episode in episodes:
        for name, script in SCRIPTS.items():
            results[name] += _play(episode, script(Context(track=script.track, seed=episode.seed)), script.track)
    rows = []
    for name, own in results.items():
        for on, some in {"all": own, **by_family(own)}.items():
            found = rate([Score(row.success, row.cluster, row.family) for row in some])
            rows.append({"agent": name, "on": on, "score": found.value, "low": found.low, "high": found.high})
    return rows

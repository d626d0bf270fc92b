"""A person as the agent. They are given what an agent is given, and their run is stored and scored like any other."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import field_validator

from emem_agent import InputError, Step, Track
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import RECORDED, SCORING_RULES, TASK_STEPS, Environment, Episode, episode_ids, pair_of
from emem_bench.env.opening import open_environment
from emem_bench.storage.folder import claim, write_manifest
from emem_bench.storage.journal import Journal
from emem_eval.runner.selection import lot
from emem_eval.runner.settings import Scope, TaskSteps
from emem_eval.scoring.results import Result
from emem_eval.scoring.run import FORMAT, Run
from emem_eval.viewer.choice import pairs_to_show
from emem_eval.viewer.scenes import step_data
from scene_builder.backends import open_backend
from scene_builder.backends.contract import Backend

_LIMIT = 4


class PlaySettings(Scope):
    """An agent may keep all that it is shown, so a person may look back at the history, unless `from_memory`."""

    player: str = "person"
    one_twin: bool = True
    track: Track = "vision"
    from_memory: bool = False
    task_steps: TaskSteps = TASK_STEPS

    @field_validator("player")
    @classmethod
    def _a_name(cls, player: str) -> str:
        if not (0 < len(player) <= 40 and all(letter.isalnum() or letter in " ._-" for letter in player)):
            raise ValueError("give up to 40 letters, digits, spaces, dots and dashes")
        return player

    @property
    def label(self) -> str:
        notes = [self.player] * (self.player != "person") + ["from memory"] * self.from_memory
        return f"person ({', '.join(notes)})" if notes else "person"


class OutOfTurn(Exception):
    """The page asked for what may not be done or seen now. A second tab or a double click can cause it."""


class PlaySession:
    """Each choice is on disk before its outcome is shown, so that stopping and resuming undoes nothing."""

    def __init__(self, dataset: Dataset, asked: PlaySettings, backend: Backend, run: Run, episodes: list[str]) -> None:
        self._dataset, self._asked, self._backend, self._run, self._episodes = dataset, asked, backend, run, episodes
        self._journal, self._results = Journal(run.folder / "moves.jsonl"), run.results()
        self._now: _Attempt | None = None
        self._turn = 0

    @property
    def finished(self) -> bool:
        return all(episode in self._results for episode in self._episodes)

    def state(self) -> dict[str, Any]:
        """All that the page is ever told: no id, family, role or answer, and no task until the history has ended."""
        now = self._now or self._deal()
        environment, result = now.environment, self._results.get(now.episode.id)
        played = [self._results[episode] for episode in self._episodes if episode in self._results]
        state = {
            "turn": self._turn,
            "number": len(played) + (result is None),
            "episodes": len(self._episodes),
            "successes": sum(result.success for result in played),
            "history": now.history,
            "first": self._first_open(now),
            "steps": [step_data(step) for step in now.steps[self._first_open(now) :]],
            "from_memory": self._asked.from_memory,
            "finished": self.finished,
        }
        if now.started:
            task = environment.task()
            state["task"] = {name: getattr(task, name) for name in ("instruction", "holding", "actions", "steps_left")}
        if result:
            state["outcome"] = {name: getattr(result, name) for name in ("success", "ending", "memory_error")}
        return state

    def step(self, index: int) -> Step:
        now = self._now or self._deal()
        if not self._first_open(now) <= index < len(now.steps):
            raise OutOfTurn
        return now.steps[index]

    def choose(self, turn: int, action: str | None) -> None:
        """No action ends the history, or moves on from an episode that is over. `turn` is that of the page's state."""
        now = self._now or self._deal()
        playing = now.started and not now.environment.ending
        if turn != self._turn or self.finished or playing != (action is not None):
            raise OutOfTurn
        if now.environment.ending:
            self._deal()
        else:
            self._journal.append({"episode": now.episode.id, "action": action})
            self._apply(now, action)
        self._turn += 1

    def _first_open(self, now: "_Attempt") -> int:
        return now.history - 1 if self._asked.from_memory and now.started else 0

    def _deal(self) -> "_Attempt":
        """The next episode, as it was left. One that was begun comes before any other."""
        entries = self._journal.read()
        begun = {entry.get("episode") for entry in entries}
        name = min((name for name in self._episodes if name not in self._results), key=lambda name: name not in begun)
        episode, backend, asked = self._dataset.episode(name), self._backend, self._asked
        frames = self._dataset.frames_for(pair_of(name), backend.name, backend.renderer)
        environment = open_environment(episode, backend, asked.track, task_steps=asked.task_steps, frames=frames)
        self._now = now = _Attempt(episode, environment)
        for entry in entries:
            if entry.get("episode") == name and not environment.ending:
                self._apply(now, None if entry.get("action") is None else str(entry["action"]))
        return now

    def _apply(self, now: "_Attempt", action: str | None) -> None:
        environment, now.started = now.environment, True
        if action is not None:
            environment.act(action)
            now.steps.append(environment.task().now)
        if environment.ending:
            result = Result.of(now.episode, now.episode.tasks[0], environment.ending, moves=environment.moves)
            self._run.record(result, None)
            self._results[result.episode] = result


class _Attempt:
    def __init__(self, episode: Episode, environment: Environment) -> None:
        self.episode, self.environment = episode, environment
        self.steps = list(environment.history())
        self.history, self.started = len(self.steps), False


@contextmanager
def open_session(dataset: Dataset, asked: PlaySettings, out: Path) -> Iterator[PlaySession]:
    """Holds the run's folder. What an earlier session chose stays in the run, so that no episode can be dodged."""
    if dataset.suite == RECORDED:
        raise InputError(f"{dataset.folder} holds recorded episodes, which have no world to play in")
    pairs = pairs_to_show(dataset, asked)[: asked.limit or (None if asked.episodes else _LIMIT)]
    backend = open_backend(asked.backend_for(dataset), asked.renderer)
    settings = {name: getattr(asked, name) for name in ("player", "from_memory", "track", "task_steps")}
    settings |= {"agent": "person", "dataset": dataset.digest, "backend": backend.name, "renderer": backend.renderer}
    settings |= {"version": version("emem-bench"), "scoring_rules": SCORING_RULES}
    with claim(out, "run", settings, format=FORMAT) as earlier:
        pairs = list(dict.fromkeys([*map(pair_of, earlier.get("episodes", [])), *pairs]))
        if unknown := [pair for pair in pairs if pair not in dataset.listings]:
            raise InputError(f"{out / 'run.json'}: the dataset has no pair {unknown[0]!r}")
        episodes = _deal_twins(dataset.digest, asked.player, pairs)
        details = {"label": asked.label, "dataset": str(dataset.folder.resolve()), "episodes": episodes}
        write_manifest(out, "run", settings, format=FORMAT, **details, tasks=episodes, model=None)
        backend.prepare(frames=True)
        yield PlaySession(dataset, asked, backend, Run(out), episodes)


def _deal_twins(dataset: str, player: str, pairs: list[str]) -> list[str]:
    """One twin of each pair, in an order that hides the family.

    One twin gives away much of the other. The lot depends on the player and not on the run, so that a player gets the
    same twin in every run folder, on either track.
    """
    lots = {pair: lot(dataset, player.casefold(), pair) for pair in pairs}
    return [episode_ids(pair)[lots[pair][-1] % 2] for pair in sorted(pairs, key=lots.__getitem__)]

"""A person as the agent. They are given what an agent is given, and their run is stored and scored like any other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic import field_validator

from emem_agent import InputError, Step, Track
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import (
    RECORDED,
    SCORING_RULES,
    TASK_STEPS,
    Environment,
    Episode,
    TaskKey,
    episode_ids,
    pair_of,
)
from emem_bench.env.opening import open_environment
from emem_bench.storage.folder import claim, write_manifest
from emem_bench.storage.journal import Journal
from emem_eval.runner.selection import lot, select
from emem_eval.runner.settings import Scope, TaskSteps
from emem_eval.scoring.results import Result
from emem_eval.scoring.run import FORMAT, Run
from emem_eval.viewer.choice import pairs_to_show
from emem_eval.viewer.scenes import step_data
from scene_builder.backends import open_backend
from scene_builder.backends.contract import Backend

_LIMIT, _LIVES = 4, 1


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
    """Each choice is on disk before its outcome is shown, so that stopping and resuming undoes nothing.

    `tasks` has the ids of those to play, by episode.
    """

    def __init__(
        self, dataset: Dataset, asked: PlaySettings, backend: Backend, run: Run, tasks: Mapping[str, Sequence[str]]
    ) -> None:
        self._dataset, self._asked, self._backend, self._run, self._tasks = dataset, asked, backend, run, tasks
        self._journal, self._results = Journal(run.folder / "moves.jsonl"), run.results()
        self._now: _Attempt | None = None
        self._turn = 0

    @property
    def finished(self) -> bool:
        return all(map(self._is_played, self._tasks))

    def state(self) -> dict[str, Any]:
        """All that the page is ever told: no id, family, role or answer, and no task until its history has ended.

        Steps are numbered as they were shown. `steps` are the latest, and those from `first` on can be asked for.
        """
        now = self._now or self._deal()
        played = {
            name: [self._results[task] for task in own] for name, own in self._tasks.items() if self._is_played(name)
        }
        results, first = played.get(now.episode.id), self._first_open(now)
        state = {
            "turn": self._turn,
            "number": len(played) + (results is None),
            "episodes": len(self._tasks),
            "successes": sum(result.success for own in played.values() for result in own),
            "history": now.history,
            "first": first,
            "last": len(now.steps) - 1,
            "steps": [step_data(step) for step in now.steps[-1 if isinstance(now, _Living) else first :]],
            "from_memory": self._asked.from_memory,
            "finished": self.finished,
        }
        if isinstance(now, _Living):
            own = self._tasks[now.episode.id]
            done = sum(task in self._results for task in own)
            state["life"] = {"steps": now.length, "tasks": len(own), "done": done, "task_ended": now.task_ended}
            if results:  # An agent is never told how it did, so a person is told only when it can no longer help.
                keys = now.episode.tasks
                state["outcomes"] = [_outcome(one) | {"instruction": keys[one.number].instruction} for one in results]
            if now.task_ended:
                return state
        elif results:
            state["outcome"] = _outcome(results[0])
        if now.started:
            given = "instruction", "holding", "actions", "steps_left", "speaker"
            state["task"] = {name: getattr(now.environment.task(), name) for name in given}
        return state

    def step(self, number: int) -> Step:
        now = self._now or self._deal()
        if not self._first_open(now) <= number < len(now.steps):
            raise OutOfTurn
        return now.steps[number]

    def choose(self, turn: int, action: str | None) -> None:
        """No action goes on: to a life's next step, to the task, or to the next episode. `turn` is the page's."""
        now = self._now or self._deal()
        playing = now.started and not now.task_ended
        if turn != self._turn or self.finished or playing != (action is not None):
            raise OutOfTurn
        if self._is_played(now.episode.id):
            self._deal()
        else:
            self._journal.append({"episode": now.episode.id, "action": action})
            self._apply(now, action)
        self._turn += 1

    def _is_played(self, episode: str) -> bool:
        return all(task in self._results for task in self._tasks[episode])

    def _first_open(self, now: "_Attempt") -> int:
        return now.first_from_memory if self._asked.from_memory else 0

    def _deal(self) -> "_Attempt":
        """The next episode, as it was left. One that was begun comes before any other."""
        entries = self._journal.read()
        begun = {entry.get("episode") for entry in entries}
        name = min((name for name in self._tasks if not self._is_played(name)), key=lambda name: name not in begun)
        episode, backend, asked = self._dataset.episode(name), self._backend, self._asked
        frames = self._dataset.frames_for(pair_of(name), backend.name, backend.renderer)
        # A person is shown each frame as it comes, and an agent that reads them all may keep them all too.
        environment = open_environment(
            episode, backend, asked.track, task_steps=asked.task_steps, frames=frames, keep_frames=True
        )
        keys = [key for key in episode.tasks if key.id in self._tasks[name]]
        self._now = now = (_Living if episode.frames_pass else _Attempt)(episode, environment, keys)
        for entry in entries:
            if entry.get("episode") == name and not self._is_played(name):
                action = None if entry.get("action") is None else str(entry["action"])
                if (now.started and not now.task_ended) != (action is not None):
                    raise InputError(
                        f"{self._journal.path}: its moves do not fit {name}. Choose a new folder as `out`."
                    )
                self._apply(now, action)
        return now

    def _apply(self, now: "_Attempt", action: str | None) -> None:
        if action is None:
            now.go_on()
        else:
            now.act(action)
        if now.started and (ending := now.environment.ending) and now.key.id not in self._results:
            self._results[now.key.id] = Result.of(now.episode, now.key, ending, moves=now.environment.moves)
            self._run.record(self._results[now.key.id], None)


class _Attempt:
    """An episode of one task, whose whole history is open from the start. `steps` are those shown so far."""

    def __init__(self, episode: Episode, environment: Environment, keys: Sequence[TaskKey]) -> None:
        self.episode, self.environment, self._keys, self.key = episode, environment, keys, episode.tasks[0]
        self._coming = environment.history()
        self.steps = list(islice(self._coming, 1 if episode.frames_pass else None))
        self.history, self.started = len(self.steps), False

    @property
    def task_ended(self) -> bool:
        return self.started and self.environment.ending is not None

    @property
    def first_from_memory(self) -> int:
        return self.history - 1 if self.started else 0

    def go_on(self) -> None:
        self.started = True

    def act(self, action: str) -> None:
        self.environment.act(action)
        self.steps.append(self.environment.task().now)


class _Living(_Attempt):
    """A life comes a step at a time, as it does to an agent, and nothing says when the next task is due."""

    @property
    def length(self) -> int:
        return self._keys[-1].history

    @property
    def first_from_memory(self) -> int:
        return self.history if self.started else self.history - 1

    def go_on(self) -> None:
        del self.steps[self.history :]  # A task is undone.
        passed, self.started = self.started, False
        while (step := next(self._coming, None)) is None:
            if self.key in self._keys and not passed:
                self.started = True
                self.steps.append(self.environment.task().now)
                return
            self.key, self._coming, passed = self.episode.tasks[self.key.number + 1], self.environment.history(), False
        self.steps.append(step)
        self.history += 1

    def act(self, action: str) -> None:
        """No agent sees what its last move led to."""
        self.environment.act(action)
        if not self.environment.ending:
            self.steps.append(self.environment.task().now)


def _outcome(result: Result) -> dict[str, Any]:
    return {name: getattr(result, name) for name in ("success", "ending", "memory_error")}


@contextmanager
def open_session(dataset: Dataset, asked: PlaySettings, out: Path) -> Iterator[PlaySession]:
    """Holds the run's folder. What an earlier session chose stays in the run, so that no episode can be dodged."""
    if dataset.suite == RECORDED:
        raise InputError(f"{dataset.folder} holds recorded episodes, which have no world to play in")
    lives = dataset.suite == "life"
    pairs = pairs_to_show(dataset, asked)[: asked.limit or (None if asked.episodes else _LIVES if lives else _LIMIT)]
    backend = open_backend(asked.backend_for(dataset), asked.renderer)
    settings = {name: getattr(asked, name) for name in ("player", "from_memory", "track", "task_steps")}
    settings |= {"agent": "person", "dataset": dataset.digest, "backend": backend.name, "renderer": backend.renderer}
    settings |= {"version": version("emem-bench"), "scoring_rules": SCORING_RULES}
    # Families choose tasks within a life, and one that was passed over cannot be gone back to.
    if lives and asked.families:
        settings["families"] = sorted(set(asked.families))
    with claim(out, "run", settings, format=FORMAT) as earlier:
        pairs = list(dict.fromkeys([*map(pair_of, earlier.get("episodes", [])), *pairs]))
        if unknown := [pair for pair in pairs if pair not in dataset.listings]:
            raise InputError(f"{out / 'run.json'}: the dataset has no pair {unknown[0]!r}")
        offered = select(dataset, Scope(episodes=tuple(pairs), families=asked.families if lives else ()))
        tasks = {episode: offered[episode] for episode in _deal_twins(dataset.digest, asked.player, pairs)}
        details = {"label": asked.label, "dataset": str(dataset.folder.resolve()), "episodes": list(tasks)}
        write_manifest(out, "run", settings, format=FORMAT, **details, tasks=[*chain(*tasks.values())], model=None)
        backend.prepare(frames=True)
        session = PlaySession(dataset, asked, backend, Run(out), tasks)
        if not session.finished:
            session.state()  # An episode that cannot be opened is refused before any address is given.
        yield session


def _deal_twins(dataset: str, player: str, pairs: list[str]) -> list[str]:
    """One twin of each pair, in an order that hides the family.

    One twin gives away much of the other. The lot depends on the player and not on the run, so that a player gets the
    same twin in every run folder, on either track.
    """
    lots = {pair: lot(dataset, player.casefold(), pair) for pair in pairs}
    return [episode_ids(pair)[lots[pair][-1] % 2] for pair in sorted(pairs, key=lots.__getitem__)]

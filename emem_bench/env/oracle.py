"""The agents that are given the answers."""

from collections.abc import Iterator, Mapping

from emem_agent import Context, Step, Task, Track
from emem_agent.errors import InputError
from emem_bench.env.contract import Episode


class KeyReader:
    """The mark of an agent that is made with its episode, answers included. Its score says nothing about memory."""

    def __init__(self, episode: Episode, context: Context | None = None) -> None:
        self._episode = episode


class Oracle(KeyReader):
    """Proves that every task can be solved."""

    def __init__(self, episode: Episode, context: Context | None = None) -> None:
        super().__init__(episode)
        self._plans: dict[int, Iterator[str]] = {}

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        if options or has_model:
            raise InputError("`agent=oracle` takes no model, memory or option")

    @staticmethod
    def reads_frames(track: Track, has_model: bool) -> bool:
        return False

    def observe(self, step: Step) -> None:
        """It needs no history."""

    def act(self, task: Task) -> str:
        if task.number not in self._plans:
            self._plans[task.number] = iter(self._episode.solution(task.number))
        return next(self._plans[task.number], "done")

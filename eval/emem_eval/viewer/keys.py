"""What the key says of an episode's tasks, in the form that the page reads. Steps are named by their indices."""

from dataclasses import asdict
from typing import Any

from emem_bench.datasets.packing import StoredEpisode
from emem_bench.env.contract import TaskKey
from emem_bench.suites.life.episode import Life
from emem_bench.suites.standard.episode import StandardEpisode
from scene_builder.world.home import called


def task_data(episode: StoredEpisode, key: TaskKey) -> dict[str, Any]:
    """`opens` is the task's own first step. `things` are those to point out in frames, notes and evidence."""
    task = {name: getattr(key, name) for name in ("id", "family", "variants", "instruction", "history", "gap", "sense")}
    task |= {"facts": key.evidence, "opens": key.history, "solution": list(map(called, episode.solution(key.number)))}
    task |= {"right": called(" or ".join((key.right, *key.also_right))), "spans": [], "things": []}
    if isinstance(episode, Life):
        return task | _of_life(episode, key)
    if isinstance(episode, StandardEpisode):
        answer = episode.key.answer
        candidates = [[name, [answer.place_of(episode.home, name)]] for name in answer.candidates]
        return task | {
            "candidates": candidates,
            "spans": list(map(asdict, episode.key.spans)),
            "things": [answer.target],
        }
    holding = episode.history.questions[key.number].holding
    return task | {"candidates": [[choice, []] for choice in key.candidates], "things": [holding] if holding else []}


def _of_life(life: Life, key: TaskKey) -> dict[str, Any]:
    own, index, home = life.key.rehearsals[key.number], life.history.indices, life.home

    def places(candidate: str) -> list[str]:
        """A candidate is a receptacle, a device, an item, a set of receptacles, or `ask`."""
        names = [own.start.base_of(name) or name for name in candidate.split(" + ")]
        return [thing.place for name in names if (thing := home.receptacle.get(name) or home.device.get(name))]

    things = *own.start.spots, own.start.held, *(thing for _, thing in own.sightings)
    return {
        "opens": index[key.history - 1] + 1,
        "speaker": life.history.requests[key.number].speaker,
        "candidates": [[called(name), places(name)] for name in key.candidates],
        "thread": sorted({index[position] for position in own.thread}.union(*key.evidence)),
        "things": sorted({called(thing) for thing in things if thing}),
    }

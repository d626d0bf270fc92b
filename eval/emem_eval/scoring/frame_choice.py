"""Scoring the choice of frames alone: how few are sent, and whether those hold the sights that decide tasks."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from emem_agent import InputError
from emem_agent.perception.choosing import FrameChooser
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.contract import TaskKey, pair_of, twin_of
from emem_bench.env.opening import open_environment
from emem_bench.env.senses import Sensors
from emem_bench.jobs.contract import Executor, Send
from emem_bench.jobs.draining import drain
from scene_builder.backends import open_backend


def score_frame_choice(
    dataset: Dataset, episodes: Sequence[str], executor: Executor, sensors: Sensors, novelty: float
) -> dict[str, Any]:
    """A frame counts as sent if it is new, and again for each task that brings it out as a device's last try."""
    if dataset.suite not in ("standard", "life"):
        raise InputError(f"{dataset.folder}: only a simulated home knows which frames decide its tasks")
    counts: list[Counter[str]] = []
    drain(
        executor,
        episodes,
        lambda name: _Choosing(name, dataset.packed(pair_of(name)), sensors, novelty),
        lambda _, more: counts.append(more),
        label="episodes",
        kin=pair_of,
    )
    total = sum(counts, Counter[str]())
    families = sorted(name.removeprefix("sights ") for name in total if name.startswith("sights "))
    by_family = {name: {part: total[f"{part} {name}"] for part in ("sights", "kept")} for name in families}
    sights, kept = (sum(row[part] for row in by_family.values()) for part in ("sights", "kept"))
    return {
        "episodes": len(episodes),
        "noise": sensors.noise,
        "novelty": novelty,
        "frames": total["frames"],
        "sent": total["sent"],
        "sent_share": total["sent"] / total["frames"],
        "most_sent_share": max(one["sent"] / one["frames"] for one in counts),
        "sights": sights,
        "kept": kept,
        "kept_share": kept / sights if sights else None,
        "families": by_family,
        "seconds_a_frame": total["microseconds"] / 1e6 / total["frames"],
    }


def deciding_sights(key: TaskKey, spoken: set[int]) -> list[set[int]]:
    """For each fact that only frames give, the steps that show it.

    What is said as a thing is handed over is a fact of its own. It shares its one step with the sight of that thing.
    """
    facts = [set(fact) for fact in key.evidence if key.pictured.issuperset(fact)]
    return [fact for fact in facts if not (len(fact) == 1 and fact <= spoken and any(fact < other for other in facts))]


@dataclass(frozen=True)
class _Choosing:
    """The job of choosing among one episode's frames. `key` is the episode's id."""

    key: str
    pair: PackedPair
    sensors: Sensors
    novelty: float

    def run(self, send: Send) -> Counter[str]:
        episode, chooser = self.pair.unpack().twins[twin_of(self.key)], FrameChooser(self.novelty)
        environment = open_environment(episode, open_backend(), "vision", sensors=self.sensors)
        counts, new, spoken = Counter[str](), set[int](), set[int]()
        for key in episode.tasks:
            for step in environment.history():
                if chooser.reads(step):
                    assert step.image  # Drawing it is not the chooser's time.
                start = time.thread_time()
                new |= {step.index} if chooser.judge(step) == "new" else set()
                counts.update(frames=1, microseconds=round(1e6 * (time.thread_time() - start)))
                spoken |= {step.index} if step.speech else set()
                send(None)
            tries = {step.index for step in chooser.tries(key.instruction)}
            counts["sent"] += len(tries)
            for sight in deciding_sights(key, spoken):
                counts.update({f"sights {key.family}": 1, f"kept {key.family}": int(bool(sight & (new | tries)))})
        return counts + Counter(sent=len(new))

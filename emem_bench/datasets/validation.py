"""Checking a stored dataset: every file against its checksum, and every pair by replaying and solving it."""

from dataclasses import dataclass
from typing import Any

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.contract import RECORDED, Pair
from emem_bench.jobs.contract import Executor, Failed, Send
from emem_bench.jobs.draining import drain
from emem_bench.suites.life.checks import lives_fault
from emem_bench.suites.life.episode import Life
from emem_bench.suites.recorded.checks import recorded_fault
from emem_bench.suites.recorded.episode import RecordedEpisode
from emem_bench.suites.standard.checks import pair_fault
from scene_builder.backends import open_backend


@dataclass(frozen=True)
class _CheckJob:
    key: str
    packed: PackedPair
    digest: str
    renderer: str
    frames: bytes | None

    def run(self, send: Send) -> str | None:
        if self.packed.digest() != self.digest:
            return "its content differs from its digest"
        try:
            pair: Pair[Any] = self.packed.unpack()
        except InputError as error:
            return str(error)
        if isinstance(pair.twins[0], RecordedEpisode):
            return recorded_fault(pair.twins[0], self.frames)
        backend = open_backend()
        # Another renderer sees a few pixels otherwise, which says nothing against the dataset.
        fault = lives_fault if isinstance(pair.twins[0], Life) else pair_fault
        return fault(pair, backend.load(pair.twins[0].home), sightings=backend.renderer == self.renderer)


def validate(dataset: Dataset, executor: Executor) -> list[str]:
    """Every problem found, each naming its file or pair."""
    problems = [] if dataset.intact else ["dataset.json: its list of pairs has been changed (the digest differs)"]
    readable, recorded = [], dataset.suite == RECORDED
    for pair in dataset.listings:
        try:
            dataset.packed(pair)
            if dataset.frames(pair) is None and dataset.settings.get("backend") == "ai2thor":
                problems.append(f"{pair}: it was made in Unity, but its history frames are not stored")
            readable.append(pair)
        except InputError as error:
            problems.append(str(error))

    def job(pair: str) -> _CheckJob:
        digest, frames = dataset.listings[pair].digest, dataset.frames(pair) if recorded else None
        return _CheckJob(pair, dataset.packed(pair), digest, dataset.settings.get("renderer", ""), frames)

    def checked(pair: str, fault: str | None) -> None:
        if fault:
            problems.append(f"{pair}: {fault}")

    def failed(failure: Failed) -> None:
        checked(failure.key, failure.cause)

    open_backend("none" if recorded else "embedded").prepare(frames=False)
    drain(executor, readable, job, checked, failed=failed, label="validate", each=1 if recorded else 2)
    return sorted(problems)

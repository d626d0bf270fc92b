"""Storing recorded episodes as a dataset, resumably. All their text is checked before anything is written."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset, Listing, digest_of
from emem_bench.datasets.packing import PackedPair
from emem_bench.datasets.spool import Spool
from emem_bench.datasets.storing import is_whole, store
from emem_bench.env.contract import RECORDED, Pair, episode_ids
from emem_bench.env.wrappers import frame_name
from emem_bench.jobs.contract import Executor, Send
from emem_bench.jobs.draining import drain
from emem_bench.jobs.in_process import InProcessExecutor
from emem_bench.storage.folder import claim
from emem_bench.storage.shards import ShardList
from emem_bench.suites.recorded.drafts import Recording
from emem_bench.suites.recorded.pictures import Picture


@dataclass(frozen=True)
class _FramesJob:
    key: str
    pictures: Mapping[int, Picture]

    def run(self, send: Send) -> None:
        for index, picture in self.pictures.items():
            suffix, content = picture.frame()
            send((frame_name(0, index, suffix), content))


def import_episodes(recording: Recording, out: Path, executor: Executor | None = None) -> Dataset:
    """Makes the dataset in `out`, or finishes it there. The workers read the pictures, so they must share the disk."""
    packed, jobs, lines = dict[str, PackedPair](), dict[str, _FramesJob](), dict[str, Listing]()
    for number, draft in enumerate(recording.drafts):
        pair = f"{RECORDED}-{number:05d}"
        packed[pair] = PackedPair.of(Pair(pair, (draft.episode(*episode_ids(pair)),)))
        jobs[pair], family = _FramesJob(pair, draft.pictures), draft.key.verdicts[0].family
        lines[pair] = Listing(id=pair, family=family, variants=(), digest=packed[pair].digest(), files={})
    if not lines:
        skipped = "".join(f" Skipped {count}, since {reason}." for reason, count in recording.skipped.items())
        raise InputError(f"there is no task to import.{skipped}")
    digest = digest_of(lines.values())
    settings = {"suite": RECORDED, "source": recording.source, "content": digest, "backend": "none", "renderer": "none"}
    notes = {"note": recording.note, "skipped": dict(recording.skipped)}
    with claim(out, "dataset", settings, format=2) as manifest:
        shards = ShardList(out, manifest.get("pairs", []), Listing, lambda listing: listing.id, is_whole)
        drain(
            executor if executor and any(job.pictures for job in jobs.values()) else InProcessExecutor(),
            [pair for pair in lines if pair not in shards.done],
            jobs.__getitem__,
            lambda pair, _: shards.add(lines[pair].model_copy(update={"files": store(out, packed[pair])})),
            sent=Spool(out / "frames").add,
            label="import",
            total=len(lines),
        )
        pairs = [shards.done[pair].model_dump() for pair in lines]
        shards.finish("dataset", settings, format=2, **notes, digest=digest, pairs=pairs)
    return Dataset(out)

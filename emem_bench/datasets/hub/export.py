"""`export hf`: a dataset as Parquet, with or without its frames, and a card made from its measured statistics."""

import io
import shutil
import zipfile
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset, digest_of
from emem_bench.datasets.frames import draw_frames
from emem_bench.datasets.hub.reader import ExportedDataset
from emem_bench.datasets.hub.tables import EPISODES, FRAMES, LIVES, Shards, episode_rows
from emem_bench.datasets.packing import PackedPair
from emem_bench.datasets.review import Review
from emem_bench.datasets.spool import Spool
from emem_bench.datasets.statistics import statistics
from emem_bench.env.contract import RECORDED
from emem_bench.env.wrappers import read_frame
from emem_bench.jobs.contract import Executor, Send
from emem_bench.jobs.draining import drain
from emem_bench.jobs.progress import progress
from emem_bench.storage.files import checksum, write_atomically
from emem_bench.storage.folder import claim, write_manifest
from scene_builder.backends import open_backend

_FRAMES_A_GROUP = 100
_EPISODES_A_GROUP, _LIVES_A_GROUP = 20, 2
_LARGEST_FILE = 2 * 2**30


@dataclass(frozen=True)
class _DrawJob:
    key: str
    packed: PackedPair

    def run(self, send: Send) -> None:
        pair = self.packed.unpack()
        for frame in draw_frames(pair, open_backend().load(pair.twins[0].home)):
            send(frame)


def export_hf(
    dataset: Dataset, out: Path, executor: Executor, review: Review | None = None, no_frames: bool = False
) -> Dataset:
    """Both twins go if either was rejected. Drawing the frames, which is the slow part, resumes."""
    review = review or Review(verdicts={})
    if dataset.suite == RECORDED:
        raise InputError(f"{dataset.folder} holds recorded episodes, and only generated ones can be exported")
    if no_frames and dataset.settings["backend"] == "ai2thor":
        raise InputError(f"`no_frames`: {dataset.folder} was made in Unity, and is not whole without its frames")
    kept = [listing for listing in dataset.listings.values() if listing.id not in review.rejected_pairs]
    if not kept:
        raise InputError("`rejected`: every pair is rejected, so there is nothing to export")
    undrawn = [listing.id for listing in kept if not (no_frames or dataset.has_frames(listing.id))]
    counted = "lives" if dataset.suite == "life" else "episodes"
    settings = dataset.settings | {counted: 2 * len(kept), "frames": not no_frames, "exported_from": dataset.digest}
    settings["dropped"] = sorted(review.rejected_pairs)
    if undrawn:
        settings["renderer"] = open_backend().renderer
    with claim(out, "dataset", settings, format=dataset.manifest["format"]) as manifest:
        drawn = out / ".drawn"
        if "pairs" not in manifest:
            _draw(dataset, [pair for pair in undrawn if not (drawn / f"{pair}.zip").exists()], drawn, executor)
            tables = _write_tables(dataset, [listing.id for listing in kept], drawn, out, no_frames)
            pairs = [listing.model_copy(update={"files": {}}).model_dump() for listing in kept]
            write_manifest(out, "dataset", settings, digest=digest_of(kept), pairs=pairs, tables=tables)
        shutil.rmtree(drawn, ignore_errors=True)
        exported = ExportedDataset(out)
        write_atomically(out / "README.md", _card(exported, review, 2 * len(dataset.listings)).encode())
    return exported


def _draw(dataset: Dataset, pairs: list[str], folder: Path, executor: Executor) -> None:
    if not pairs:
        return
    open_backend().prepare(frames=True)
    spool = Spool(folder)

    def job(pair: str) -> _DrawJob:
        return _DrawJob(pair, dataset.packed(pair))

    drain(executor, pairs, job, lambda pair, _: spool.seal(pair), sent=spool.add, label="draw", each=2)


def _write_tables(dataset: Dataset, pairs: list[str], drawn: Path, out: Path, no_frames: bool) -> dict[str, object]:
    rows: dict[str, dict[str, tuple[str, int, int]]] = {}
    schema, group = (LIVES, _LIVES_A_GROUP) if dataset.suite == "life" else (EPISODES, _EPISODES_A_GROUP)
    with (
        Shards(out, "episodes", schema, group, _LARGEST_FILE) as episodes,
        Shards(out, "frames", FRAMES, _FRAMES_A_GROUP, _LARGEST_FILE) as frames,
        progress("export", 2 * len(pairs)) as advance,
    ):
        for pair in pairs:
            rows[pair], names = {}, list[str]()
            if not no_frames:
                stored = dataset.frames(pair)
                with zipfile.ZipFile(io.BytesIO(stored) if stored else drawn / f"{pair}.zip") as archive:
                    names = archive.namelist()
                    images = (
                        {"frame": f"{pair}/{name}", "image": {"bytes": read_frame(archive, name)}} for name in names
                    )
                    rows[pair]["frames"] = frames.write(images)
            rows[pair]["episodes"] = episodes.write(episode_rows(dataset.packed(pair).unpack(), set(names)))
            advance(2)
    return {"files": {name: checksum(out / name) for name in episodes.names + frames.names}, "rows": rows}


def _card(exported: Dataset, review: Review, before: int) -> str:
    source = files("emem_bench.datasets.hub").joinpath("card.md.jinja").read_text("utf-8")
    template = jinja2.Template(source, undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    reviewed = {"count": len(review.verdicts), "of": before, "dropped": before - 2 * len(exported.listings)}
    return str(template.render(stats=statistics(exported), settings=exported.settings, reviewed=reviewed))

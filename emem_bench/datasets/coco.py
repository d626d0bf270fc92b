"""`export coco`: history frames with a box and a mask for each object, for training a perceiver."""

import io
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from emem_agent import InputError, Step
from emem_agent.limits import GB, read_within
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.captions import GLIMPSED, describe_thing
from emem_bench.env.opening import open_environment
from emem_bench.env.senses import PLAIN, Sensors, in_millimetres
from emem_bench.jobs.contract import Executor, Send
from emem_bench.jobs.draining import drain
from emem_bench.storage.files import replacing, stored_json, write_atomically
from emem_bench.storage.folder import claim, write_manifest
from scene_builder.backends.embedded import EmbeddedBackend, EmbeddedSimulation
from scene_builder.meshes.cabinetry import BUILT_IN, CASES
from scene_builder.meshes.cabinetry_measures import APPLIANCES, TABLES, TUBS
from scene_builder.meshes.shapes import known_kinds
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.scene import FRAME_SIZE
from scene_builder.snapshot import Snapshot
from scene_builder.world.home import Home, called
from scene_builder.world.kinds import item_kinds, noun
from scene_builder.world.state import State, snapshot

ANNOTATIONS = "annotations.json"
_OTHER_KINDS = "Cabinet", "Drawer", "Floor", "Shelf", "Stove", "Wall"


def export_coco(
    dataset: Dataset, out: Path, executor: Executor, *, every: int = 1, sensors: Sensors = PLAIN
) -> dict[str, int]:
    """Takes one step in `every`, and leaves out a frame that its pair has had already. It resumes a pair at a time."""
    if dataset.suite not in ("standard", "life"):
        raise InputError(f"{dataset.folder}: only a simulated home knows where its objects are")
    if (split := dataset.settings.get("split")) not in ("train", "val"):
        raise InputError(
            f"{dataset.folder} is of the {split} split, whose rooms a perceiver must not learn from. "
            "Make another: emem-bench generate --split train --out DIR"
        )
    settings = {"dataset": dataset.digest, "every": every, "renderer": _backend().renderer, **asdict(sensors)}
    with claim(out, "coco", settings) as manifest:
        parts = {pair: out / ".parts" / f"{pair}.json" for pair in dataset.listings}
        if "counts" not in manifest or not (out / ANNOTATIONS).exists():
            drain(
                executor,
                [pair for pair, part in parts.items() if not part.exists()],
                lambda pair: _LabelJob(pair, dataset.packed(pair), every, sensors),
                lambda pair, images: write_atomically(parts[pair], json.dumps(images).encode()),
                sent=lambda pair, file: write_atomically(out / file[0], file[1]),
                label="pairs drawn",
                total=len(parts),
            )
            manifest["counts"] = _gather(list(parts.values()), out / ANNOTATIONS, f"emem-bench, {split} split")
            write_manifest(out, "coco", settings, counts=manifest["counts"])
        shutil.rmtree(out / ".parts", ignore_errors=True)
    return dict(manifest["counts"])


@cache
def _backend() -> EmbeddedBackend:
    """With the reference renderer, which the masks come from too."""
    return EmbeddedBackend(reference := ReferenceRenderer(), reference)


@dataclass(frozen=True)
class _LabelJob:
    """It sends each picture as its path and content, and gives COCO's images, each with its `annotations`."""

    key: str
    pair: PackedPair
    every: int
    sensors: Sensors

    def run(self, send: Send) -> list[dict[str, Any]]:
        twins, images, drawn = self.pair.unpack().twins, [], set[Snapshot]()
        simulation = _backend().load(twins[0].home)
        for twin in twins:
            environment = open_environment(twin, _backend(), "vision", simulation=simulation, sensors=self.sensors)
            for step in (step for _ in twin.tasks for step in environment.history()):
                if step.index % self.every == 0 and (moment := snapshot(twin.home, environment.state)) not in drawn:
                    drawn.add(moment)
                    things = list(_annotations(twin.home, environment.state, simulation))
                    images.append(_image(twin.id, step, send) | {"annotations": things})
        return images


def _image(episode: str, step: Step, send: Send) -> dict[str, Any]:
    assert step.image and step.camera
    name = f"{episode}_{step.index:05d}.png"
    image = {"file_name": name, "width": FRAME_SIZE, "height": FRAME_SIZE, "episode": episode, "step": step.index}
    image |= {"room": step.room, "place": step.place, "action": step.action, "camera": asdict(step.camera)}
    send((f"images/{name}", _png(step.image)))
    if step.depth is not None:
        send((f"depth/{name}", _png(in_millimetres(step.depth))))
    return image


def _png(image: Image) -> bytes:
    image.save(png := io.BytesIO(), "PNG", compress_level=3)
    return png.getvalue()


def _annotations(home: Home, state: State, simulation: EmbeddedSimulation) -> Iterator[dict[str, Any]]:
    for name, mask in sorted(simulation.masks(state).items()):
        if (area := int(mask.sum())) >= GLIMPSED:
            thing = describe_thing(home, state, name)
            columns, rows = (np.flatnonzero(mask.any(axis=axis)).tolist() for axis in (0, 1))
            known = {"name": called(name), "colour": thing.colour, "state": thing.state, "relation": thing.relation}
            yield {
                "category": thing.kind,
                "bbox": [columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]],
                "area": area,
                "iscrowd": 0,
                "segmentation": {"size": mask.shape, "counts": run_lengths(mask)},
                "attributes": known | {"support": thing.support and called(thing.support)},
            }


def run_lengths(mask: NDArray[np.bool_]) -> list[int]:
    """COCO's runs go down each column in turn, and begin with the pixels that are off.

    >>> run_lengths(np.array([[1, 0, 0], [1, 1, 0]], bool))
    [0, 2, 1, 1, 2]
    """
    pixels = mask.ravel(order="F")
    lengths: list[int] = np.diff(np.flatnonzero(np.diff(pixels, prepend=False)), prepend=0, append=mask.size).tolist()
    return lengths


def _gather(parts: Sequence[Path], path: Path, description: str) -> dict[str, int]:
    """Masks are written as they are read, since those of a large export would not fit in memory.

    Every export numbers the known kinds alike, whichever it shows, so that train and val agree.
    """
    kinds = {*known_kinds(), *item_kinds(), *APPLIANCES, *BUILT_IN, *CASES, *TABLES, *TUBS, *_OTHER_KINDS}
    numbers = {name: number for number, name in enumerate(sorted(set(map(noun, kinds))), 1)}
    images, count, items = list[dict[str, Any]](), 0, set(map(noun, item_kinds()))
    with replacing(path) as file:
        file.write(b'{"annotations":[')
        for image in (image for part in parts for image in stored_json(read_within(part, GB), part)):
            for thing in image.pop("annotations"):
                count += 1
                category = numbers.setdefault(thing.pop("category"), len(numbers) + 1)
                thing = {"id": count, "image_id": len(images) + 1, "category_id": category, **thing}
                file.write(b"," * (count > 1) + json.dumps(thing, separators=(",", ":")).encode())
            images.append({"id": len(images) + 1, **image})
        categories = [
            {"id": number, "name": name, "supercategory": "item" if name in items else "furniture"}
            for name, number in numbers.items()
        ]
        rest = {"images": images, "categories": categories, "info": {"description": description}, "licenses": []}
        file.write(b"]," + json.dumps(rest).encode().removeprefix(b"{"))
    return {"images": len(images), "annotations": count, "categories": len(categories)}

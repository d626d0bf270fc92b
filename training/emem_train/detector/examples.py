"""Drawing labelled examples: whole frames for the finder, and crops for the namer."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from emem_agent.perception.boxes import PixelBox, overlaps
from emem_agent.perception.labels import HAND, STATES, DetectorLabels, Facing, KindLabel, Layer, SupportLabel, word_for
from emem_agent.perception.views import FRAME, Views
from emem_bench.storage.files import replacing
from emem_train.detector.scenes import random_state, restyled, train_rooms
from scene_builder.render.daylight import in_daylight
from scene_builder.render.extents import extents as extents_of
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.scene import Extent
from scene_builder.staging import Staging
from scene_builder.world.home import Home
from scene_builder.world.kinds import CONTAINER, item_kinds, noun, palette
from scene_builder.world.state import State, snapshot

SHARD = 200  # Frames, from two rooms of each kind.
BORDER = 4
NONE = -100  # A label that teaches nothing, as torch's losses have it.
ARRAYS = ("frames", "views", "things", "crops", "names")
_ROOMS_A_SHARD = 8
_LEAST_PIXELS = {Layer.ITEM: 150, Layer.CONTAINER: 150, Layer.COMPARTMENT: 500, Layer.FIXTURE: 500}
_FURNITURE_CROPPED = 0.5  # Furniture repeats from frame to frame, and items do not.
_BOX = SupportLabel(noun=noun(CONTAINER), relation="in", sort="container")


@cache
def label_table() -> DetectorLabels:
    """All that the train split's rooms hold."""
    kinds = {_item_label(kind) for kind in item_kinds()}
    supports, places = {HAND, _BOX}, dict[str, str]()
    for home in train_rooms():
        kinds |= {_label(home, name) for name in (*home.fixture, *home.receptacle)}
        supports |= {_support_label(home, name) for name in home.receptacle}
        places |= {word_for(one.name, one.room): noun(home.fixture[one.name].kind) for one in home.places}
    states: dict[tuple[Layer, str], set[str]] = {}
    for kind in kinds:
        states.setdefault((kind.layer, kind.noun), set()).update(kind.states)
    merged = {kind.model_copy(update={"states": tuple(sorted(states[kind.layer, kind.noun]))}) for kind in kinds}
    return DetectorLabels(
        kinds=tuple(sorted(merged, key=lambda kind: (kind.layer, kind.noun))),
        colours=tuple(palette()),
        supports=tuple(sorted(supports, key=lambda support: (support.sort, support.noun, support.relation))),
        places=dict(sorted(places.items())),
    )


@cache
def _item_label(kind: str) -> KindLabel:
    layer = Layer.CONTAINER if kind == CONTAINER else Layer.ITEM
    return KindLabel(noun=noun(kind), layer=layer, colours=item_kinds()[kind].colours)


def _label(home: Home, name: str) -> KindLabel:
    if name in home.item:
        return _item_label(home.item[name].kind)
    layer = Layer.FIXTURE if name in home.fixture else Layer.COMPARTMENT
    if (receptacle := home.receptacle.get(name)) and (receptacle.door or name not in home.fixture):
        return KindLabel(noun=noun(receptacle.kind), layer=layer, states=STATES[:2])
    return KindLabel(noun=noun(home.fixture[name].kind), layer=layer, states=STATES[2:] * (name in home.device))


def _support_label(home: Home, name: str) -> SupportLabel:
    one = home.receptacle[name]
    return SupportLabel(
        noun=_label(home, name).noun, relation=one.relation, sort="compartment" if one.door else "furniture"
    )


def shard_path(folder: Path, number: int, array: str) -> Path:
    return folder / "examples" / f"{number:04}.{array}.npy"


def draw_shard(folder: Path, number: int, seed: int) -> None:
    """A shard depends on its number and the seed alone."""
    rng, rooms, renderer = Random(f"{seed}/{number}"), train_rooms(), ReferenceRenderer()
    parts: dict[str, list[NDArray[Any]]] = {name: [] for name in ARRAYS}
    for turn in range(_ROOMS_A_SHARD):
        home = restyled(rooms[(number * _ROOMS_A_SHARD + turn) % len(rooms)], rng)
        staging = Staging(home)
        for _ in range(SHARD // _ROOMS_A_SHARD):
            state = random_state(home, rng)
            drawn = renderer.draw(staging.scene(snapshot(home, state)))
            extents = {staging.labels[number]: one for number, one in extents_of(drawn.ids).items() if number}
            frame = Image.fromarray(drawn.rgb)
            views = Views(frame if state.hour is None else in_daylight(frame, state.hour))
            example = _example(home, state, views, extents, len(parts["frames"]), rng)
            for name, array in zip(ARRAYS, example, strict=True):
                parts[name].append(array)
    for name in ARRAYS:
        with replacing(shard_path(folder, number, name)) as file:
            np.save(file, np.concatenate(parts[name]))


def _example(
    home: Home, state: State, views: Views, extents: dict[str, Extent], index: int, rng: Random
) -> list[NDArray[Any]]:
    """A row of `things` is frame, layer, box, support and whether that is the faced one. One of `names` is layer,
    kind, colour and state. The kind after the last means that the crop shows nothing of its layer.
    """
    table = label_table()
    numbers = {(kind.layer, kind.noun): number for number, kind in enumerate(table.kinds)}
    things, names, boxes = [], [], list[Sequence[float]]()
    for name, extent in extents.items():
        label = _label(home, name)
        if extent.pixels < _LEAST_PIXELS[label.layer]:
            continue
        if label.layer == Layer.COMPARTMENT and name != state.facing and name not in state.opened:
            continue  # A shut one looks like the false fronts around it.
        things.append([index, label.layer, *extent.box, *_rest(home, state, name)])
        if name in home.item or rng.random() < _FURNITURE_CROPPED or name in home.device:
            colour = home.item[name].colour if name in home.item else None
            active = name in state.opened or name in state.lit
            shown = STATES.index(label.states[not active]) if label.states else NONE
            boxes.append(extent.box)
            names.append(
                [label.layer, numbers[label.layer, label.noun], table.colours.index(colour) if colour else NONE, shown]
            )
    for box in _false_boxes(views, [extent.box for name, extent in extents.items() if name in home.item], rng):
        boxes.append(box)
        names.append([Layer.ITEM, len(table.kinds), NONE, NONE])
    facing = (
        Facing.PLACE
        if state.facing is None
        else Facing.COMPARTMENT
        if state.facing in home.receptacle
        else Facing.DEVICE
    )
    word = word_for(state.at, home.place[state.at].room) if rng.random() < 0.9 else ""  # Other homes have other places.
    return [
        views.overview()[None],
        np.array([table.view(word, facing)]),
        np.array(things, np.int16).reshape(-1, 8),
        views.crops(boxes, BORDER),
        np.array(names, np.int16).reshape(-1, 4),
    ]


def _false_boxes(views: Views, items: list[PixelBox], rng: Random) -> Iterator[Sequence[float]]:
    """What the finder may mistake for an item, and the namer must refuse: a busy spot, and a part of a large item."""
    boxes = []
    for _ in range(6):
        x, y, across, down = rng.uniform(0, FRAME), rng.uniform(0, FRAME), rng.uniform(8, 45), rng.uniform(8, 45)
        if not any(left < x < right and top < y < bottom for left, top, right, bottom in items):
            boxes.append([x - across, y - down, x + across, y + down])
    if boxes:
        yield boxes[int(views.crops(boxes)[:, 8:-8, 8:-8].std(axis=(1, 2)).sum(axis=1).argmax())]
    if large := [box for box in items if max(box[2] - box[0], box[3] - box[1]) > 90]:
        left, top, right, bottom = rng.choice(large)
        width, height = (right - left) * rng.uniform(0.25, 0.6), (bottom - top) * rng.uniform(0.25, 0.7)
        x, y = rng.uniform(left, right - width), rng.uniform(top, bottom - height)
        if overlaps(part := [x, y, x + width, y + height], items).max() < 0.3:
            yield part


def _rest(home: Home, state: State, name: str) -> tuple[int, int]:
    supports = label_table().supports
    if name not in home.item:
        return NONE, NONE
    if name == state.held:
        return supports.index(HAND), 0
    support = state.spots[name].support
    if support in home.item:
        return supports.index(_BOX), NONE
    faced = support == state.facing or (support == state.at and not home.receptacle[support].door)
    return supports.index(_support_label(home, support)), faced

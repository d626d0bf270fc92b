"""Running the built-in networks on one frame."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.special import expit, softmax

from emem_agent.perception.boxes import PixelBox, distinct, share_inside
from emem_agent.perception.labels import HAND, STATES, KindLabel, Layer, ShownState, SupportLabel
from emem_agent.perception.views import FRAME, STRIDES, Views
from emem_agent.perception.weights import DetectorWeights

Floats = NDArray[np.float32]

# By layer, the least of the finder's score, and of that times the namer's. They were chosen on the val split.
_LEAST_FOUND = 0.25, 0.25, 0.2, 0.15
_LEAST_SCORE = 0.25, 0.25, 0.15, 0.06
_GRIPPER, _GRIPPER_REACH = (415, 448), 14  # Where the middle of a held item shows, in pixels.
_MOST_CROPS = 32  # Of a layer, which bounds the time that a frame takes.
_LEAST_AREA = 250  # Of a box, in pixels. Nothing smaller can be recognised.


@dataclass(frozen=True)
class Detection:
    """`faced` is the chance that an item rests on or in the receptacle that the robot faces. `support` is no box."""

    kind: KindLabel
    colour: str | None
    state: ShownState | None
    box: PixelBox
    score: float
    support: SupportLabel
    faced: float
    looks_boxed: bool


def detect(weights: DetectorWeights, frame: Image.Image, view: int) -> list[Detection]:
    """What a frame of any size shows, the surest first. `view` is from `DetectorLabels.view`."""
    labels, scale = weights.labels, max(frame.size) / FRAME
    views = Views(_squared(frame))
    small, large, rests = weights.finder.run(
        None, {"frames": views.overview()[None], "views": np.array([view], np.int64)}
    )
    maps = small[0], *np.split(large[0], len(Layer) - 1)
    found = [(layer, *one) for layer in Layer for one in _boxes(maps[layer], layer)]
    if not found:
        return []
    kinds, colours, states = weights.namer.run(None, {"crops": views.crops([box.tolist() for _, box, _ in found])})
    margins = np.tile((np.array(frame.size) - max(frame.size)) / 2, 2)
    detections, layers = [], np.array([int(kind.layer) for kind in labels.kinds])
    for n, ((layer, box, score), chances) in enumerate(zip(found, softmax(kinds, axis=1), strict=True)):
        best = int((chances * np.append(layers == layer, True)).argmax())
        score *= float(chances[best])
        if best == len(labels.kinds) or score < _LEAST_SCORE[layer]:
            continue
        kind, centre = labels.kinds[best], (box[:2] + box[2:]) / 2
        column, row = (centre // STRIDES[1]).astype(int)
        rest = rests[0, :, row, column]
        # A box and what lies in it share a cell, whose supports are then of both.
        first, second = (labels.supports[number] for number in np.argsort(-rest[:-1])[:2])
        support = second if first.sort == "container" else first
        left, top, right, bottom = np.rint(box * scale + margins).clip(0, frame.size * 2).astype(int).tolist()
        detection = Detection(
            kind,
            max(kind.colours, key=lambda colour: colours[n, labels.colours.index(colour)], default=None),
            max(kind.states, key=lambda state: states[n, STATES.index(state)], default=None),
            (left, top, right, bottom),
            score,
            HAND if math.dist(centre, _GRIPPER) < _GRIPPER_REACH else support,
            float(expit(rest[-1])),
            first.sort == "container",
        )
        detections.append(detection)
    return _once_each(sorted(detections, key=lambda one: -one.score))


def _squared(frame: Image.Image) -> Image.Image:
    """At the size that the networks know. One that is not square is centred on black, so that shapes are kept."""
    if frame.mode == "RGB" and frame.size == (FRAME, FRAME):
        return frame
    squared = Image.new("RGB", (FRAME, FRAME))
    if min(frame.size):
        width, height = (max(1, round(side * FRAME / max(frame.size))) for side in frame.size)
        fitted = frame.convert("RGB").resize((width, height), Image.Resampling.LANCZOS)
        squared.paste(fitted, ((FRAME - width) // 2, (FRAME - height) // 2))
    return squared


def _boxes(output: Floats, layer: Layer) -> list[tuple[Floats, float]]:
    stride, scores = STRIDES[layer != Layer.ITEM], expit(output[0])
    rows, columns = np.nonzero(scores >= _LEAST_FOUND[layer])
    scores, raw = scores[rows, columns], output[1:, rows, columns].T
    centres = (np.column_stack([columns, rows]) + 0.5 + raw[:, :2]) * stride
    halves = 1.5 * stride * np.exp(raw[:, 2:].clip(max=4))
    boxes = np.hstack([centres - halves, centres + halves]).clip(0, FRAME)
    large = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) >= _LEAST_AREA
    return distinct(boxes[large], scores[large])[:_MOST_CROPS]


def _once_each(detections: list[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    for one in detections:
        if not any(_repeats(one, surer) for surer in kept):
            kept.append(one)
    return kept


def _repeats(one: Detection, surer: Detection) -> bool:
    """A long or half-hidden thing may be boxed twice, and a pan's handle may pass for a bat of the pan's colour."""
    if (one.colour, one.kind.layer) != (surer.colour, surer.kind.layer):
        return False
    shared = max(share_inside(one.box, surer.box), share_inside(surer.box, one.box))
    return shared >= 0.5 if one.kind == surer.kind else one.kind.layer == Layer.ITEM and shared >= 0.75

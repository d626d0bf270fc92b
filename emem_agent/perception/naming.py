"""Making captions of a general detector's labels and boxes, by the frame's colours and the robot's own actions."""

from collections.abc import Iterable

import numpy as np
from PIL.Image import Image

from emem_agent.actions import parse
from emem_agent.contracts import Seen, Step
from emem_agent.perception.boxes import PixelBox


def _listed(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


_FURNITURE = _listed(
    "armchair, bathtub, bed, bench, cabinet, chair, counter, desk, dining table, door, drawer, dresser, fridge, "
    "houseplant, lamp, microwave, mirror, oven, shelf, sink, sofa, table, television, toaster, toilet, window"
)
_THINGS = _listed(
    "alarm clock, apple, ball, banana, book, bottle, bowl, box, bread, candle, cell phone, cup, egg, fork, glasses, "
    "kettle, keys, knife, laptop, mug, newspaper, pan, pen, pillow, plate, pot, potato, remote control, scissors, "
    "shoe, soap, spatula, sponge, spoon, spray bottle, statue, teddy bear, toilet paper, tomato, toothbrush, towel, "
    "vase, wallet, watch"
)
HOUSEHOLD = (*_THINGS, *_FURNITURE)
"""What a detector with an open vocabulary looks for, unless it is given labels."""

# COCO's words, where a home has others.
_PLAIN = {"couch": "sofa", "potted plant": "houseplant", "refrigerator": "fridge"}
_PLAIN |= {"remote": "remote control", "sports ball": "ball", "tv": "television"}
_HUES = {"red": (345, 375), "orange": (15, 42), "yellow": (42, 70), "green": (70, 170), "blue": (170, 255)}
_HUES |= {"purple": (255, 305), "pink": (305, 345)}
_HAND = 0.6, 0.7  # What is held shows to the right of and below these shares of the frame.


class Namer:
    """Takes each small thing to rest where the robot is looking, which is wrong for one in the background."""

    def __init__(self) -> None:
        self._place, self._inside, self._holds = "", "", False

    def name(self, step: Step, found: Iterable[tuple[str, PixelBox]]) -> tuple[Seen, ...]:
        """The robot's place is always listed. Give it every step, in order."""
        self._follow(step)
        things = [Seen(self._place, "place")] if self._place else []
        things += [self._thing(step.image, _PLAIN.get(label, label), box) for label, box in found if step.image]
        return tuple(sorted(things, key=lambda thing: (thing.name, thing.box or ())))

    def _follow(self, step: Step) -> None:
        verb, target = parse(step.action) if step.ok else ("", "")
        self._place = step.place or (target if verb == "goto" else self._place)
        if verb and verb != "pick":
            self._inside = target if verb == "open" or (verb == "put" and target != self._place) else ""
        self._holds = verb == "pick" or "handed" in step.feedback or (self._holds and verb != "put")

    def _thing(self, frame: Image, kind: str, box: PixelBox) -> Seen:
        if kind in _FURNITURE:
            return Seen(kind, kind, box=box)
        colour = colour_of(frame, box)
        name = f"{colour} {kind}" if colour else kind
        if self._holds and all(box[n] + box[n + 2] > 2 * _HAND[n] * frame.size[n] for n in (0, 1)):
            return Seen(name, kind, colour, "held", box=box)
        support = self._inside or self._place or None
        return Seen(name, kind, colour, ("in" if self._inside else "on") if support else None, support, box=box)


def colour_of(frame: Image, box: PixelBox) -> str | None:
    """The commonest plain colour in the middle of the box, or None if it is mostly grey or brown."""
    left, top, right, bottom = box
    across, down = (right - left) // 5, (bottom - top) // 5
    middle = frame.crop((left + across, top + down, right - across, bottom - down)).convert("RGB").convert("HSV")
    if not (middle.width and middle.height):
        return None
    hue, saturation, value = np.asarray(middle).reshape(-1, 3).T / 255
    hue = (hue * 360 - 15) % 360 + 15
    vivid = (saturation > np.where(hue < 70, 0.7, 0.3)) & (value > np.where(hue < 70, 0.5, 0.22))
    shares = {name: np.mean(vivid & (low <= hue) & (hue < high)) for name, (low, high) in _HUES.items()}
    shares |= {"white": np.mean((saturation < 0.15) & (value > 0.65)) / 2, "black": np.mean(value < 0.22) / 2}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.15 else None

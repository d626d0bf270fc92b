"""The `builtin` perceiver: the detector's findings, named by what the robot knows from its own actions."""

import hashlib
import math
import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import replace

from PIL.Image import Image

from emem_agent.actions import parse
from emem_agent.contracts import Seen, Step
from emem_agent.perception.boxes import middle, share_inside
from emem_agent.perception.detector import Detection, detect
from emem_agent.perception.labels import Facing, Layer, word_for
from emem_agent.perception.weights import open_weights

_SURELY_FACED = 0.6  # Naming the wrong support overwrites a right memory, so it costs more than naming none.
_SURE_OF_FURNITURE = 0.5  # Unless the steps say that it is there.
_SURE_OF_BOX = 0.3
_REMEMBERED = 1024
_findings: OrderedDict[tuple[str, int, bytes], list[Detection]] = OrderedDict()
_lock = threading.Lock()


class Builtin:
    """It knows the shapes that this project's renderer draws. It is not for Unity or a real camera.

    A frame cannot tell `kitchen counter 2` from `kitchen counter 1`, so full names come from the steps: the robot's
    place, and the compartment or device that it last acted on. Any other furniture goes by its noun.
    """

    def __init__(self) -> None:
        self._weights = open_weights()
        self._place = self._faced = ""
        self._facing = Facing.PLACE
        self._compartments: set[str] = set()
        self._supports: dict[str, str] = {}  # Of the items that were seen at this place.

    @staticmethod
    def equipment(options: Mapping[str, str]) -> Mapping[str, str]:
        return {"detector": open_weights().digest}

    def see(self, step: Step) -> tuple[Seen, ...]:
        self._follow(step)
        if step.image is None:
            return ()
        word = word_for(self._place, step.room)
        found = self._detect(step.image, self._weights.labels.view(word, self._facing))
        centre = step.image.width / 2, step.image.height / 2
        things = self._furniture([one for one in found if one.kind.layer > Layer.CONTAINER], step.room, centre)
        things += self._items([one for one in found if one.kind.layer <= Layer.CONTAINER])
        self._supports |= {thing.name: thing.support for thing in things if thing.support}
        return tuple(sorted(things, key=lambda thing: (thing.name, thing.box or ())))

    def _follow(self, step: Step) -> None:
        verb, target = parse(step.action)
        place = step.place or (target if verb == "goto" and step.ok else self._place)
        if place != self._place or (verb == "goto" and step.ok):
            self._place, self._faced, self._facing, self._supports = place, place, Facing.PLACE, {}
        if step.ok and verb in ("pick", "put"):
            base = target if verb == "put" else self._supports.get(target, self._faced)
            base = self._supports.get(base, base) if base not in (place, *self._compartments) else base
            inside = base in self._compartments
            self._faced, self._facing = (base, Facing.COMPARTMENT) if inside else (place, Facing.PLACE)
        elif verb in ("open", "close") and f"{target} ".startswith(f"{place} "):
            self._faced, self._facing = target, Facing.COMPARTMENT
            self._compartments.add(target)
        elif verb in ("turn on", "turn off") and (step.ok or target.startswith(step.room)):
            self._faced, self._facing = target, Facing.DEVICE

    def _detect(self, frame: Image, view: int) -> list[Detection]:
        """Half of a standard history's frames are repeats, and twins share most of the rest."""
        key = (
            self._weights.digest,
            view,
            hashlib.sha256(repr((frame.mode, frame.size)).encode() + frame.tobytes()).digest(),
        )
        with _lock:
            found = _findings.get(key)
        if found is None:
            found = detect(self._weights, frame, view)
            with _lock:
                _findings[key] = found
                if len(_findings) > _REMEMBERED:
                    _findings.popitem(last=False)
        return found

    def _furniture(self, found: list[Detection], room: str, centre: tuple[float, float]) -> list[Seen]:
        """The robot looks straight at what it faces. Its place is always listed, with a box if that was found."""
        left, things = sorted(found, key=lambda one: math.dist(centre, middle(one.box))), []
        for name in filter(None, dict.fromkeys((self._place, self._faced))):
            word, is_part = word_for(name, room), name != self._place and self._facing == Facing.COMPARTMENT
            kind = word.rpartition(" ")[2] if is_part else self._weights.labels.places.get(word, word)
            layer = Layer.COMPARTMENT if is_part else Layer.FIXTURE
            if one := next((one for one in left if (one.kind.noun, one.kind.layer) == (kind, layer)), None):
                left.remove(one)
                thing = Seen(name, kind, state=one.state, box=one.box if one.score >= _SURE_OF_BOX else None)
                things.append(replace(thing, relation="part of", support=self._place) if is_part else thing)
            elif name == self._place:
                things.append(Seen(name, kind))
        # A shut compartment looks like the false fronts around it.
        sure = (one for one in left if one.score >= _SURE_OF_FURNITURE)
        others = (one for one in sure if one.kind.layer == Layer.FIXTURE or one.state == "open")
        return things + [Seen(one.kind.noun, one.kind.noun, state=one.state, box=one.box) for one in others]

    def _items(self, found: list[Detection]) -> list[Seen]:
        things, boxes = [], [one for one in found if one.kind.layer == Layer.CONTAINER]
        hand = next((one for one in found if one.support.sort == "hand" and not _box_around(one, boxes)), None)
        for one in found:
            thing = Seen(_name(one), one.kind.noun, one.colour, box=one.box)
            if one is hand:
                thing = replace(thing, relation="held")
            elif box := _box_around(one, boxes):
                thing = replace(thing, relation="in", support=_name(box))
            elif one.support.sort in ("furniture", "compartment"):
                thing = replace(thing, relation=one.support.relation, support=self._support(one))
            things.append(thing)
        return things

    def _support(self, item: Detection) -> str:
        if item.faced < _SURELY_FACED:
            return item.support.noun
        if item.support.sort == "compartment":
            return self._faced if self._facing == Facing.COMPARTMENT else item.support.noun
        return self._place or item.support.noun


def _name(item: Detection) -> str:
    return f"{item.colour} {item.kind.noun}" if item.colour else item.kind.noun


def _box_around(item: Detection, boxes: list[Detection]) -> Detection | None:
    """An item that stands behind or before a box overlaps it less than one that lies in it."""
    least = 0.5 if item.looks_boxed else 0.9
    return next((box for box in boxes if item not in boxes and share_inside(item.box, box.box) >= least), None)

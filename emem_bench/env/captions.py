"""What counts as seen, and how a caption lists it."""

from collections.abc import Mapping
from dataclasses import replace

from emem_agent import Seen
from scene_builder.render.scene import Extent, Legibility
from scene_builder.world.home import Home, called
from scene_builder.world.kinds import noun
from scene_builder.world.state import State

RECOGNISABLE = 300  # Pixels of a 500 x 500 frame.
GLIMPSED = 75  # Too few to caption, but a distractor that shows this much of a key object is still dropped.
_UNHIDDEN = 0.7
_CONTRAST = 18.0


def is_fair(shown: Legibility, light: float = 1.0) -> bool:
    """Whether a frame shows something well enough for it to be a clue. Less than full `light` lowers its contrast."""
    return shown.pixels >= RECOGNISABLE and shown.unhidden >= _UNHIDDEN and shown.contrast * light >= _CONTRAST


def caption(home: Home, state: State, pixels: Mapping[str, int]) -> tuple[Seen, ...]:
    """Everything large enough to recognise, and what is held, in alphabetical order so that nothing stands out."""
    names = {name for name, count in pixels.items() if count >= RECOGNISABLE} | ({state.held} if state.held else set())
    return tuple(describe_thing(home, state, name) for name in sorted(names))


def boxed_caption(
    home: Home, state: State, extents: Mapping[str, Extent], least: int = RECOGNISABLE
) -> tuple[Seen, ...]:
    """With each object's box. Those that are called the same come from left to right, which says nothing more."""
    things = [
        replace(describe_thing(home, state, name), name=called(name), box=extent.box)
        for name, extent in extents.items()
        if extent.pixels >= least or name == state.held
    ]
    return tuple(sorted(things, key=lambda thing: (thing.name, thing.box)))


def describe_thing(home: Home, state: State, name: str) -> Seen:
    if item := home.item.get(name):
        if name == state.held:
            return Seen(name, noun(item.kind), item.colour, "held")
        support = state.spots[name].support
        relation = home.receptacle[support].relation if support in home.receptacle else "in"
        return Seen(name, noun(item.kind), item.colour, relation, support)
    if (compartment := home.receptacle.get(name)) and (compartment.door or name not in home.fixture):
        whole = compartment.place if compartment.place != name else None
        shut = None if compartment.door is None else state.shuts(compartment)
        return Seen(
            name,
            noun(compartment.kind),
            relation="part of" if whole else None,
            support=whole,
            state=None if shut is None else "closed" if shut else "open",
        )
    kind = noun(home.fixture[name].kind)
    return Seen(name, kind, state="on" if name in state.running else "off") if name in home.device else Seen(name, kind)

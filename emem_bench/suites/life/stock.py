"""The kinds of item in one life, shared out so that the clutter has nothing that a thread is about."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from random import Random
from zlib import crc32

from emem_agent.plugins import suggest
from emem_bench.suites.life.slots import Slot, fitted
from scene_builder.snapshot import Spot
from scene_builder.world.furnishing import likelihood
from scene_builder.world.home import Home, Item, called
from scene_builder.world.kinds import CONTAINER, item_kinds, noun

_LEAST_SCALE = 0.55  # Of its usual size, for a kind that a thread may take.
_TOYLIKE = 0.45  # Below this, it would look like a toy among the clutter.
_LEAST_FACE = 0.0095  # Square metres of its top or its front.
_PLURAL = {"Boots"}  # No wording would agree with them.
_SHARED_OUT = 4  # So many kinds that a thread could take go to the clutter, so that no kind can be ignored unseen.
_AGAIN = 0.15  # Each item of a kind makes another at the same place this much as likely.
_MOST_TURN = 12


@cache
def catalogue() -> dict[str, Item]:
    """Every item that a life can have, by name."""
    items = {}
    for kind, row in item_kinds().items():
        for colour in row.colours or (None,):
            name = f"{colour} {noun(kind)}" if colour else noun(kind)
            items[name] = Item(name, kind, colour, fitted(row.size)[0], crc32(name.encode()) % 4)
    return {name: item for name, item in items.items() if item.kind != CONTAINER}


@cache
def names_of(kind: str) -> tuple[str, ...]:
    return tuple(name for name, item in catalogue().items() if item.kind == kind)


def kind_called(name: str) -> str:
    """The kind of item with that noun or type name, in any case."""
    kinds = {spelling.lower(): item.kind for item in catalogue().values() for spelling in (item.kind, noun(item.kind))}
    if (wanted := " ".join(name.lower().split())) not in kinds:
        raise ValueError(f"no kind of item is called {name!r}.{suggest(wanted, list(kinds))}")
    return kinds[wanted]


def item_of(name: str) -> Item:
    return catalogue()[called(name)]


def with_items(home: Home, names: Iterable[str]) -> Home:
    return replace(home, items=tuple(replace(item_of(name), name=name) for name in sorted(names)))


def resting(name: str, slot: Slot) -> Spot:
    """Each item sits a little askew, and alike whenever it is in that slot."""
    askew = crc32(f"{called(name)}/{slot.row}/{slot.column}".encode()) % (2 * _MOST_TURN + 1) - _MOST_TURN
    return slot.spot(fitted(item_kinds()[item_of(name).kind].size)[2] + askew)


def _prominent(kind: str) -> bool:
    row = item_kinds()[kind]
    (width, height, depth), scale, _ = fitted(row.size)
    return scale >= _LEAST_SCALE and width * max(height, depth) >= _LEAST_FACE and len(row.colours) >= 6


class Stock:
    """Families first `reserve` or `spare` the kinds that they need, such as `Mug`. The rest is then shared out."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._free = [kind for kind in item_kinds() if kind != CONTAINER and kind not in _PLURAL]
        self._spared: set[str] = set()
        self._copies: Counter[str] = Counter()
        self.singles: list[str] = []  # Threads take one colour of these,
        self.wholes: list[str] = []  # and every colour of these.
        self.clutter: list[str] = []

    def reserve(self, kinds: Iterable[str]) -> None:
        """Keeps these kinds, and those that look like them, for the caller's threads alone."""
        looks = {item_kinds()[kind].resembles for kind in kinds}
        self._free = [kind for kind in self._free if item_kinds()[kind].resembles not in looks]

    def spare(self, kinds: Iterable[str]) -> None:
        """Keeps these kinds, and those that look like them, out of the clutter."""
        self._spared |= {item_kinds()[kind].resembles for kind in kinds}

    def share_out(self) -> None:
        self.rng.shuffle(self._free)
        kinds = list({item_kinds()[kind].resembles: kind for kind in self._free}.values())
        unspared = [kind for kind in kinds if item_kinds()[kind].resembles not in self._spared]
        lent = [kind for kind in unspared if _prominent(kind)][:_SHARED_OUT]
        minor = [kind for kind in unspared if not _prominent(kind) and fitted(item_kinds()[kind].size)[1] >= _TOYLIKE]
        self.clutter = lent + minor
        threaded = [kind for kind in kinds if kind not in self.clutter and _prominent(kind)]
        # "Every place that has a bottle" would take in the spray bottles.
        clear = [kind for kind in threaded if not any(noun(other).endswith(f" {noun(kind)}") for other in item_kinds())]
        self.wholes = clear[: len(threaded) // 2]
        self.singles = [kind for kind in threaded if kind not in self.wholes]

    def clutter_for(self, home: Home, slot: Slot, beside: Sequence[str], unlike: Iterable[str]) -> str | None:
        """A new item of the clutter that fits the slot. It has the name of none `beside` it, nor of any `unlike`."""
        taken, receptacle = set(map(called, (*beside, *unlike))), home.receptacle[slot.receptacle]
        fitting = {
            kind: names
            for kind in self.clutter
            if (names := [n for n in names_of(kind) if n not in taken and item_of(n).size[1] <= slot.headroom])
        }
        if not fitting:
            return None
        repeats = Counter(item_of(name).kind for name in beside)
        weights = [(likelihood(home, kind, receptacle) + 0.08) * _AGAIN ** repeats[kind] for kind in fitting]
        name = self.rng.choice(self.rng.choices(list(fitting.values()), weights)[0])
        self._copies[name] += 1
        return f"{name}#{self._copies[name]}"

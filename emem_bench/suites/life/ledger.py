"""What the threads of one life have taken, and for which steps. Nothing in it depends on any thread's draw."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from emem_bench.suites.life.itinerary import Itinerary
from emem_bench.suites.life.options import LifeOptions
from emem_bench.suites.life.slots import Slot
from emem_bench.suites.life.stock import Stock
from emem_bench.suites.life.wordings import Wordings
from scene_builder.world.home import Home


class Ledger:
    """A thing may be a slot, an item's name, a device, a step in which to speak, or any token of a family's."""

    def __init__(self) -> None:
        self._spans: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)

    def is_free(self, thing: Hashable, start: int, stop: int) -> bool:
        spans = self._spans.get(thing, ())
        later = bisect_left(spans, (stop,))
        return not later or spans[later - 1][1] <= start

    def take(self, thing: Hashable, start: int, stop: int) -> None:
        insort(self._spans[thing], (start, stop))

    def is_new(self, thing: Hashable) -> bool:
        return not self._spans.get(thing)

    def between(self, thing: Hashable, start: int, stop: int) -> list[range]:
        """The steps between a free span and its neighbours: one range for the use before it, one for the use after."""
        spans = self._spans.get(thing, [])
        later = bisect_left(spans, (stop,))
        before = [range(spans[later - 1][1], start)] if later else []
        return before + [range(stop, begun) for begun, _ in spans[later : later + 1]]


@dataclass(frozen=True)
class Groundwork:
    """All that is settled about a life before its threads are laid over it."""

    home: Home
    slots: dict[str, list[Slot]]  # Less those that errands use.
    itinerary: Itinerary
    stock: Stock
    residents: tuple[str, ...]
    wordings: Wordings
    options: LifeOptions
    ledger: Ledger = field(default_factory=Ledger)
    spoken: set[int] = field(default_factory=set)  # The steps whose speech is taken.

"""Readable names for rooms, fixtures and their compartments."""

from collections import Counter
from collections.abc import Collection, Sequence

from scene_builder.boxes import shared
from scene_builder.meshes.cabinetry_measures import APPLIANCES
from scene_builder.world.home import Fixture, Front
from scene_builder.world.kinds import noun

NOUNS = {"Floor": "rug", "Wall": "partition", "Shelf": "wall shelf"}
ROWS: dict[int, tuple[str, ...]] = {2: ("top", "bottom"), 3: ("top", "middle", "bottom")}
COLUMNS: dict[int, tuple[str, ...]] = {
    2: ("left", "right"),
    3: ("left", "centre", "right"),
    4: ("far left", "inner left", "inner right", "far right"),
}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def room_names(kinds: Sequence[str]) -> list[str]:
    return [
        f"{kind} {kinds[: index + 1].count(kind)}" if kinds.count(kind) > 1 else kind
        for index, kind in enumerate(kinds)
    ]


def fixture_names(room: str, fixtures: Sequence[Fixture], usable: Collection[int]) -> list[str]:
    """Several of a sort are numbered, the `usable` ones first so that the numbers an agent meets have no gaps."""
    nouns = [_noun(fixture) for fixture in fixtures]
    totals, counts, names = Counter(nouns), Counter[str](), [""] * len(fixtures)
    for index in sorted(range(len(fixtures)), key=lambda index: index not in usable):
        word = nouns[index]
        counts[word] += 1
        names[index] = f"{room} {word}" + (f" {counts[word]}" if totals[word] > 1 else "")
    return names


def compartment_words(fixture: Fixture, front: Front) -> str:
    """What follows the fixture's name, as one would say it facing the fixture: `top left drawer`."""
    if fixture.kind in APPLIANCES:
        return ""
    drawer = front.motion == "slide"
    alike = [other for other in fixture.fronts if other.motion and (other.motion == "slide") == drawer]
    column = sorted((other for other in alike if shared(other.x, front.x) > 0.05), key=lambda other: -other.y[1])
    row = sorted((other for other in alike if shared(other.y, front.y) > 0.04), key=lambda other: -other.x[1])
    if len(row) == 1 and len(column) < len(alike):  # The others are neither beside it nor above or below.
        row = sorted([front, *(other for other in alike if other not in column)][:2], key=lambda other: -other.x[1])
    words = (
        _position(column.index(front), len(column), ROWS),
        _position(row.index(front), len(row), COLUMNS),
        "drawer" if drawer else "cabinet",
    )
    return " ".join(filter(None, words))


def _position(index: int, count: int, words: dict[int, tuple[str, ...]]) -> str:
    if count == 1:
        return ""
    if count in words:
        return words[count][index]
    first, last = words[2]
    return first if index == 0 else last if index == count - 1 else ORDINALS[min(index, len(ORDINALS) - 1)]


def _noun(fixture: Fixture) -> str:
    if fixture.kind == "Cabinet":
        return "wall unit" if fixture.box.y > 0.5 else "cupboard"
    return NOUNS.get(fixture.kind) or noun(fixture.kind)

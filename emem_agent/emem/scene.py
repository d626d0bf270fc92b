"""Scene memory: how each place looked whenever it looked different, and the frames of those views."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from PIL import Image

from emem_agent.actions import normalise
from emem_agent.contracts import Seen
from emem_agent.emem.clock import Clock
from emem_agent.emem.decisions import Contents, Note, Recollection
from emem_agent.emem.matching import TextIndex
from emem_agent.emem.store import Store
from emem_agent.errors import InputError
from emem_agent.limits import open_picture

FRAME_BYTES = 32 * 2**20
Box = Sequence[int]
Group = tuple[str, str, list[tuple[str, Box | None]]]
"""A relation, a support, and its objects from left to right. One has no box where their order is not known."""

_KEPT = 2
_READ = 48
_DEPTH = 3.0  # What a pixel up or down counts for, against one across.
# What a frame is worth: that of a place as it is now, that of a thing's first appearance there, and any other.
_CURRENT, _FIRST_SIGHT, _SPARE = 2, 1, 0


class Album:
    """Frames, as PNG, within a budget of bytes. The oldest of those that are worth least make room."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def budget(self) -> int:
        return int(self._store.setting("frame_budget", FRAME_BYTES))

    def limit(self, budget: int) -> None:
        self._store.set("frame_budget", budget)
        while self._store.setting("frame_bytes", 0) > budget:
            self.remove(self._store.one("SELECT step FROM album ORDER BY worth, step LIMIT 1"))

    def adopt(self) -> None:
        """Takes in the frames of a file of format 1, which had no budget, and loses none."""
        self._store.run(f"REPLACE INTO album SELECT step, length(png), {_SPARE} FROM frames")
        self._store.set("frame_bytes", total := self._store.one("SELECT coalesce(sum(bytes), 0) FROM album"))
        self.limit(max(total, FRAME_BYTES))

    def add(self, step: int, frame: Image.Image) -> None:
        png = io.BytesIO()
        (frame if frame.mode == "L" else frame.convert("RGB")).save(png, "PNG", compress_level=1)
        self._store.run("INSERT INTO frames VALUES (?, ?)", step, png.getvalue())
        self._store.run("INSERT INTO album VALUES (?, ?, ?)", step, png.tell(), _CURRENT)
        self._store.set("frame_bytes", self._store.setting("frame_bytes", 0) + png.tell())
        self.limit(self.budget)

    def value(self, step: int, worth: int) -> None:
        self._store.run("UPDATE album SET worth = ? WHERE step = ?", worth, step)

    def remove(self, step: int) -> None:
        if size := self._store.one("SELECT bytes FROM album WHERE step = ?", step):
            self._store.set("frame_bytes", self._store.setting("frame_bytes") - size)
        for table in ("album", "frames"):
            self._store.run(f"DELETE FROM {table} WHERE step = ?", step)

    def drawing(self, step: int) -> Callable[[], Image.Image] | None:
        """What decodes the step's frame, if it has one. That needs the store no more."""
        png = self._store.one("SELECT png FROM frames WHERE step = ?", step)
        return None if png is None else partial(_decoded, png, f"{self._store.path}: the frame of step {step}")


def _decoded(png: bytes, name: str) -> Image.Image:
    try:
        return open_picture(png, name).copy()
    except (OSError, TypeError, SyntaxError) as error:
        raise InputError(f"{name} is damaged") from error


@dataclass(frozen=True)
class _View:
    step: int
    last: int
    place: str
    faced: str
    groups: list[Group]
    caption: str

    @property
    def supports(self) -> dict[str, str]:
        return {name: support for _, support, things in self.groups for name, _ in things}

    def path(self, name: str) -> tuple[str, ...]:
        supports, path = self.supports, []
        while name in supports:
            path.append(name := supports.pop(name))
        return tuple(path)


class SceneMemory:
    def __init__(self, store: Store, clock: Clock) -> None:
        self.album = Album(store)
        self.captions = TextIndex(store, "captions")
        self._store, self._clock = store, clock

    def write(
        self,
        note: Note,
        place: str,
        seen: Sequence[Seen],
        *,
        ordered: bool,
        draw: Callable[[], Image.Image | None] | None,
    ) -> None:
        """`seen` gives the boxes. With none, the objects are taken to run from left to right only if `ordered`."""
        if not (note.seen or note.caption):
            return
        groups: list[Group] = [(one.relation, one.support, _laid_out(one, seen, ordered)) for one in note.seen]
        faced = min((group.support for group in note.seen), key=lambda name: (name == place, name), default="")
        view = _View(note.step, note.step, place, faced, groups, note.caption)
        old = self._latest("place = ? AND faced = ?", place, faced)
        if old and old.caption == view.caption and _same(old.groups, groups):
            self._store.run("UPDATE views SET last = ? WHERE step = ?", note.step, old.step)
            return
        self._put(view)
        before = old.supports if old else {}
        names = {place, *view.supports, *view.supports.values()}
        rows = ((name, note.step, name in view.supports and name not in before) for name in names)
        self._store.run_each("INSERT INTO shown VALUES (?, ?, ?)", rows)
        if old:
            new = "SELECT new FROM shown WHERE name = ? AND step = ?"
            first_sight = old.caption or any(self._store.one(new, name, old.step) for name in before)
            self.album.value(old.step, _FIRST_SIGHT if first_sight else _SPARE)
        if note.caption:
            self.captions.add(note.caption, note.step)
        if draw and note.worth_a_frame and self.album.budget and (frame := draw()):
            self.album.add(note.step, frame)

    def rename(self, old: str, new: str) -> None:
        def now(name: str) -> str:
            return new if name == old else name

        for view in self._showing(old):
            groups = [(how, now(on), [(now(name), box) for name, box in things]) for how, on, things in view.groups]
            self._put(replace(view, place=now(view.place), faced=now(view.faced), groups=groups))
        self._store.run("UPDATE OR REPLACE shown SET name = ? WHERE name = ?", new, old)

    def about(self, name: str) -> list[Recollection]:
        """The views that show `name`, latest first, less those that show it somewhere that it has since left."""
        views = [view for view in self._showing(name, 4 * _KEPT) if view.supports or view.caption][:_KEPT]
        return [self._finding(view, name) for view in views if view.path(name) == views[0].path(name)]

    def at(self, step: int) -> list[Recollection]:
        view = self._latest("step = ?", step)
        return [self._finding(view, view.place)] if view else []

    def beside(self, name: str, place: str | None, since: int | None = None) -> list[Recollection]:
        """Its neighbours in the latest view of it at `place`, or else in the first one from step `since` on."""
        if since is None:
            views = self._showing(name)
        else:
            first = "SELECT step FROM shown WHERE name = ? AND step >= ? ORDER BY step LIMIT ?"
            views = [
                view
                for step in self._store.column(first, name, since, _READ)
                if (view := self._latest("step = ?", step))
            ]
        view = next((view for view in views if view.path(name) and place in (None, view.place, *view.path(name))), None)
        if not view:
            return []
        found = []
        for relation, support, things in view.groups:
            for side, other in _neighbours(name, things):
                text = f"{other} stood directly {side} of {name} {relation} {support} ({self._clock.stamp(view.step)})."
                found.append(Recollection("neighbour", name, text, (view.step,), (support,), other, action=side))
        return [*found, self._finding(view, name)]

    def _put(self, view: _View) -> None:
        row = (
            view.step,
            view.last,
            view.place,
            view.faced,
            json.dumps(view.groups, separators=(",", ":")),
            view.caption,
        )
        self._store.run("REPLACE INTO views VALUES (?, ?, ?, ?, ?, ?)", *row)

    def _showing(self, name: str, limit: int = _READ) -> list[_View]:
        steps = self._store.column("SELECT step FROM shown WHERE name = ? ORDER BY step DESC LIMIT ?", name, limit)
        views = (self._latest("step = ?", step) for step in steps)
        return sorted(filter(None, views), key=lambda view: -view.last)

    def _latest(self, condition: str, *values: object) -> _View | None:
        rows = self._store.rows(f"SELECT * FROM views WHERE {condition} ORDER BY step DESC LIMIT 1", *values)
        return next(
            (
                _View(step, last, place, faced, json.loads(groups), caption)
                for step, last, place, faced, groups, caption in rows
            ),
            None,
        )

    def _finding(self, view: _View, name: str) -> Recollection:
        parts = [f"{', '.join(name for name, _ in things)} {how} {on}" for how, on, things in view.groups if things]
        text = f"{self._clock.heading(view.step)}, saw: {'; '.join(filter(None, [*parts, view.caption]))}."
        found = Recollection("scene", name, text, (view.step,), view.path(name), room=self._clock.room(view.step))
        return replace(found, draw=self.album.drawing(view.step) or self.album.drawing(view.last))


def _laid_out(group: Contents, seen: Sequence[Seen], ordered: bool) -> list[tuple[str, Box | None]]:
    """Objects that a model listed from left to right are given the boxes of one even row."""
    boxed = [
        (name, one.box)
        for one in seen
        if one.box and (name := normalise(one.name)) in group.objects and normalise(one.support or "") == group.support
    ]
    if len(boxed) >= len(group.objects):
        boxed.sort(key=lambda thing: _middle(thing[1]))
        return [*boxed]
    return [(name, (at, 0, at + 1, 1) if ordered else None) for at, name in enumerate(group.objects)]


def _middle(box: Box) -> float:
    return (box[0] + box[2]) / 2


def _neighbours(name: str, things: Sequence[tuple[str, Box | None]]) -> Iterator[tuple[str, str]]:
    """On each side, the nearest thing that is level with it in the frame. One in front or behind is farther off."""
    own = next((box for other, box in things if other == name), None)
    for side, sign in (("left", -1), ("right", 1)) if own else ():
        assert own
        near = [
            (across + _DEPTH * abs(box[3] - own[3]), other)
            for other, box in things
            if box and (across := sign * (_middle(box) - _middle(own))) > 0 and box[1] < own[3] and own[1] < box[3]
        ]
        if near:
            yield side, min(near)[1]


def _same(old: Sequence[Group], new: Sequence[Group]) -> bool:
    """The same things, and no two of a row exchanged. Things of different rows pass each other as the camera moves."""

    def contents(groups: Sequence[Group]) -> list[tuple[str, str]]:
        return sorted((support, name) for _, support, things in groups for name, _ in things)

    def order(groups: Sequence[Group]) -> set[tuple[str, str]]:
        pairs = (pair for *_, things in groups for pair in combinations(things, 2))
        return {
            (a, b)
            for (a, one), (b, other) in pairs
            if one and other and one[2] <= other[0] and one[1] < other[3] and other[1] < one[3]
        }

    return contents(old) == contents(new) and not any(
        (b, a) in was and (a, b) not in was for was in [order(old)] for a, b in order(new)
    )

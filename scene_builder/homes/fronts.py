"""Lay out the drawers, doors and open shelves in the face of a fixture."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from scene_builder.boxes import Span, divided, extent, gaps, shared
from scene_builder.geometry import Box
from scene_builder.meshes.cabinetry_measures import APPLIANCES, PANEL, PLINTH, SLAB, TABLES, TUBS
from scene_builder.world.home import Fixture, Front, Motion

FITTED = ("CounterTop", "Sink", "Cabinet", "Dresser", "TVStand", "ShelvingUnit", *TABLES)
NARROWEST = 0.16
LOWEST = 0.08


def measured(box: Box, parts: Iterable[Fixture]) -> tuple[Front, ...]:
    """The simulator's own drawers and cabinets, as fronts in the face of `box`."""
    return tuple(
        Front(
            "slide" if one.kind == "Drawer" else "hinge left",
            extent(box, one.box)[0],
            (one.box.y - box.y, one.box.top - box.y),
            one.source,
        )
        for one in parts
    )


def fitted(fixture: Fixture) -> Fixture:
    """The fixture with its fronts trimmed to its face and to each other, and the rest of the face filled."""
    box = fixture.box
    if fixture.kind in APPLIANCES:
        fronts = _appliance(fixture)
    elif fixture.kind in FITTED:
        xs = (PANEL / 2 - box.width / 2, box.width / 2 - PANEL / 2)
        below_top = TUBS["Sink"] + 0.01 if fixture.kind == "Sink" else SLAB
        ys = (PANEL / 2 if box.y > 0.5 else PLINTH, box.height - below_top)
        if fixture.kind in TABLES:
            xs = (xs[0] + 0.05, xs[1] - 0.05)
        fronts = _trimmed(fixture.fronts, xs, ys)
        if fixture.kind not in TABLES:
            fronts = _filled(fixture, fronts, xs, ys)
        fronts = [_hinged(front, fronts) for front in fronts]
    else:
        fronts = []
    tidy = (replace(front, x=_rounded(front.x), y=_rounded(front.y)) for front in fronts)
    return replace(fixture, fronts=tuple(sorted(tidy, key=lambda front: (-front.y[1], -front.x[1]))))


def _appliance(fixture: Fixture) -> list[Front]:
    half, height = fixture.box.width / 2, fixture.box.height
    if fixture.kind == "Fridge":
        freezer = Front("slide", (-half, half), (0.05, height * 0.45))
        return [Front("hinge right", (-half, half), (height * 0.45, height - 0.01), fixture.source), freezer]
    keypad = 0.11 if fixture.kind == "Microwave" else 0.01
    return [Front("hinge left", (keypad - half, half - 0.01), (0.01, height - 0.01), fixture.source)]


def _trimmed(fronts: Sequence[Front], xs: Span, ys: Span) -> list[Front]:
    kept: list[Front] = []
    for front in sorted(fronts, key=lambda front: (front.motion != "slide", -round(front.y[1], 3), front.x)):
        x, y = _within(front.x, xs), _within(front.y, ys)
        for other in kept:
            across, up = shared(x, other.x), shared(y, other.y)
            if across > 0 and up > 0:
                if across / (x[1] - x[0]) < up / (y[1] - y[0]):
                    x = _outside(x, other.x)
                else:
                    y = _outside(y, other.y)
        if _length(x) >= NARROWEST and _length(y) >= LOWEST:
            kept.append(replace(front, x=x, y=y))
    for index, front in enumerate(kept):
        others = kept[:index] + kept[index + 1 :]
        x = _grown(front.x, xs, [other.x for other in others if shared(other.y, front.y) > 0], 0.1)
        y = _grown(front.y, ys, [other.y for other in others if shared(other.x, x) > 0], 0.09)
        kept[index] = replace(front, x=x, y=y)
    return kept


def _filled(fixture: Fixture, fronts: list[Front], xs: Span, ys: Span) -> list[Front]:
    """Add fronts of the fixture's usual sort wherever there are none: whole columns first, then above and below."""
    fronts = list(fronts)
    columns = [front.x for front in fronts]
    widest = {"ShelvingUnit": 1.0, "Dresser": 0.85, "TVStand": 0.75}.get(fixture.kind, 0.62)
    columns += [column for gap in gaps(xs, columns, 0.2) for column in divided(gap, widest)]
    for column in columns:
        for gap in gaps(ys, [front.y for front in fronts if shared(front.x, column) > 0], 0.11):
            fronts += [Front(motion, column, y) for motion, y in _column(fixture.kind, gap, ys)]
    return fronts


def _column(kind: str, gap: Span, whole: Span) -> list[tuple[Motion | None, Span]]:
    if kind == "ShelvingUnit":
        return [(None, y) for y in divided(gap, 0.52)]
    if kind == "TVStand":
        return [(None, gap)]
    if kind == "Dresser" or _length(gap) < 0.3:
        return [("slide", y) for y in divided(gap, 0.3)]
    if kind == "CounterTop" and gap == whole:
        return [("slide", (gap[1] - 0.16, gap[1])), ("hinge left", (gap[0], gap[1] - 0.16))]
    return [("hinge left", gap)]


def _hinged(front: Front, fronts: Sequence[Front]) -> Front:
    """Doors in a row open in pairs, away from each other."""
    if front.motion in (None, "slide"):
        return front
    row = [other for other in fronts if other.motion == front.motion and shared(other.y, front.y) > 0.05]
    before = sum(other.x[0] > front.x[0] for other in row)
    return replace(front, motion="hinge right" if before % 2 else "hinge left")


def _grown(span: Span, bounds: Span, others: Sequence[Span], reach: float) -> Span:
    low = max([bounds[0], *(other[1] for other in others if other[1] <= span[0] + 1e-6)])
    high = min([bounds[1], *(other[0] for other in others if other[0] >= span[1] - 1e-6)])
    return low if _length((low, span[0])) < reach else span[0], high if _length((span[1], high)) < reach else span[1]


def _within(span: Span, bounds: Span) -> Span:
    return max(span[0], bounds[0]), min(span[1], bounds[1])


def _outside(span: Span, other: Span) -> Span:
    return max(gaps(span, [other]), key=_length, default=(span[0], span[0]))


def _length(span: Span) -> float:
    return round(span[1] - span[0], 6)


def _rounded(span: Span) -> Span:
    return round(span[0], 3) + 0.0, round(span[1], 3) + 0.0

"""The shape of each object type, fitted to a size and coloured."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from scene_builder.geometry import Point, Vector
from scene_builder.meshes.drawings import Axis, Drawing, drawing, drawn_kinds, paints
from scene_builder.meshes.parts import Assembly, Coat
from scene_builder.meshes.primitives import Colour, Floats, snapped, unit
from scene_builder.render.scene import Material, Mesh
from scene_builder.world.kinds import item_kinds, palette

AXES: tuple[Axis, ...] = "x", "y", "z"
PROPORTIONS = 1.0, 0.85, 1.18  # How long the span that a drawing lets vary is, by variant.
MIRROR = np.array(
    [-1.0, 1.0, 1.0]
)  # The world is left-handed: whoever faces a thing's front has its -x on their right.


def known_kinds() -> tuple[str, ...]:
    """Every type that `build` knows, in alphabetical order."""
    return tuple(sorted(drawn_kinds()))


def usual_size(kind: str) -> Vector:
    """An item's size, or a typical one for a fixture."""
    return drawing(kind).size or item_kinds()[kind].size


def switches(kind: str) -> bool:
    """Whether the type looks different when it is on."""
    return any(coat.glow or coat.lit for coat in _assembled(kind, 0)[1])


@lru_cache(maxsize=1024)
def build(kind: str, size: Vector, colour: str | None = None, variant: int = 0, on: bool = False) -> Mesh:
    """A `kind` that fills `size`, with its origin at the centre of its bottom face and its front towards +z.

    `colour` is a name in the palette. `variant` is any integer: it picks the style, the proportions and, where no
    colour is given, a natural one. What cannot be switched on ignores `on`. The mesh is shared, so do not change it.
    """
    if kind not in drawn_kinds():
        raise ValueError(f"no shape for the object type {kind!r}")
    if colour is not None and colour not in palette():
        raise ValueError(f"no colour {colour!r}: choose from {', '.join(palette())}")
    if not all(0 <= length < np.inf for length in size):
        raise ValueError(f"a {kind} cannot have the size {size}")
    plan = drawing(kind)
    styles = 1 + max(part.style or 0 for part in plan.parts)
    mesh, coats = _fitted(kind, size, variant % styles, PROPORTIONS[variant % len(PROPORTIONS)] if plan.vary else 1.0)
    natural = plan.colours or item_kinds()[kind].colours
    name = colour or natural[variant // styles % len(natural)]
    main = palette().get(name) or paints()[name].colour
    looks = np.array([_look(coat, on, main, plan.material) for coat in coats], dtype=np.uint8)
    there = np.array([coat.lit in (None, on) for coat in coats])[mesh.materials]
    numbers = mesh.materials[there]
    return Mesh(mesh.vertices, mesh.normals, mesh.triangles[there], looks[numbers, :3], looks[numbers, 3])


@cache
def _assembled(kind: str, style: int) -> tuple[Mesh, tuple[Coat, ...]]:
    assembly = Assembly(style)
    return assembly.group(drawing(kind).parts, Coat()), tuple(assembly.coats)


@lru_cache(maxsize=512)
def _fitted(kind: str, size: Vector, style: int, proportion: float) -> tuple[Mesh, tuple[Coat, ...]]:
    mesh, coats = _assembled(kind, style)
    points, slopes = np.empty(mesh.vertices.shape), np.empty(mesh.vertices.shape)
    for index, (axis, drawn) in enumerate(zip(AXES, mesh.vertices.astype(float).T, strict=True)):
        knots, scales = _stretch(drawing(kind), axis, (drawn.min(), drawn.max()), size[index], proportion)
        span = np.searchsorted(knots[1:-1], drawn)
        starts = np.cumsum([0 if axis == "y" else -size[index] / 2, *(np.diff(knots) * scales)])
        points[:, index], slopes[:, index] = starts[span] + (drawn - knots[span]) * scales[span], scales[span]
    normals = unit(mesh.normals / np.maximum(slopes, 1e-9) * MIRROR)
    fitted = replace(mesh, vertices=snapped(points * MIRROR), normals=snapped(normals))
    return replace(fitted, triangles=np.ascontiguousarray(mesh.triangles[:, ::-1])), coats


def _stretch(plan: Drawing, axis: Axis, ends: Point, length: float, proportion: float) -> tuple[Floats, Floats]:
    """Cuts one axis of a drawing into spans, and gives each the metres per centimetre that make them `length` long."""
    rigid, (start, stop) = plan.rigid.get(axis, ()), plan.vary.get(axis, ends)
    knots = np.unique(np.clip([*ends, start, stop, *(end for span in rigid for end in span)], *ends))
    widths, middles = np.diff(knots), (knots[:-1] + knots[1:]) / 2
    held = np.array([any(low < middle < high for low, high in rigid) for middle in middles])
    shares = np.where((start < middles) & (middles < stop), proportion, 1.0) * ~held
    # Rigid spans shrink with the rest, or a small piece would be all legs and arms; they only refuse to grow.
    firm = min(0.01, length / (ends[1] - ends[0]))
    return knots, np.where(held, firm, shares * (length - firm * (widths * held).sum()) / (widths * shares).sum())


def _look(coat: Coat, on: bool, main: Colour, material: Material) -> tuple[int, ...]:
    """A coat's red, green, blue and material."""
    if on and coat.glow:
        return *paints()[coat.glow].colour, Material.GLOW
    if coat.paint in paints():
        return *paints()[coat.paint].colour, paints()[coat.paint].material
    # Details in the main colour go lighter on black and darker on white, so that they show on every colour.
    brightness = (3 * main[0] + 6 * main[1] + main[2]) / 10
    away = 255 if brightness < 55 else 0
    target, share = {
        "main": (0, 0.0),
        "shade": (away, 0.15),
        "trim": (away, 0.36),
        "tint": (0, 0.22) if brightness > 220 else (255, 0.42),
        "ink": (0, 0.82) if brightness > 160 else (255, 0.92),
    }[coat.paint]
    return *(round(channel + (target - channel) * share) for channel in main), material

"""Furniture built to measure around its own drawers, doors and basins.

Meshes are in the fixture's frame, or for a door in its panel's: the origin is the centre of the bottom face.
"""

from dataclasses import replace

from scene_builder.boxes import part
from scene_builder.geometry import Box
from scene_builder.meshes.cabinetry_boards import DARK, STEEL, Finish, bar, board, carved, chosen, grown, shaded
from scene_builder.meshes.cabinetry_measures import (
    APPLIANCES,
    PANEL,
    PLINTH,
    SLAB,
    TABLES,
    TUBS,
    basin,
    cavity,
    panel,
    tray_floor,
)
from scene_builder.meshes.primitives import lathe, merged, moved, rotation, transformed
from scene_builder.meshes.shapes import build
from scene_builder.render.scene import Material, Mesh
from scene_builder.world.home import Door, Fixture, Front, Motion

BUILT_IN = ("CounterTop", "Sink", "Cabinet")
CASES = ("Dresser", "TVStand", "ShelvingUnit")
LINING: Finish = (208, 192, 166), Material.MATTE
COLD_LINING: Finish = (190, 206, 214), Material.MATTE
BOWL: Finish = (184, 194, 200), Material.GLOSS
LINER = 0.004


def made_to_measure(fixture: Fixture) -> bool:
    return bool(fixture.fronts) or fixture.kind in (*BUILT_IN, *CASES, *TUBS, "Shelf", "Floor", "Stove")


def body(fixture: Fixture) -> Mesh:
    """All of a fixture but the doors that open and the linings behind them."""
    lift, fixture = fixture.box.y, _at_origin(fixture)
    box, finish = fixture.box, _finish(fixture)
    holes = [_hole(fixture, front) for front in fixture.fronts if front.name or not front.motion]
    if fixture.kind in APPLIANCES:
        meshes = _appliance(fixture, holes)
    elif fixture.kind in TABLES:
        meshes = _table(fixture, holes)
    elif fixture.kind in (*BUILT_IN, *CASES):
        meshes = _case(fixture, holes, hung=lift > 0.5)
    elif fixture.kind in TUBS:
        meshes = _tub(fixture)
    elif fixture.kind == "Stove":
        meshes = _stove(fixture)
    elif fixture.kind == "Shelf":
        brackets = (part(box, (x - 0.01, x + 0.01), (-0.025, 0)) for x in (-box.width * 0.35, box.width * 0.35))
        meshes = [board(box, finish, 0.004), *(board(grown(bracket, z=-0.02), DARK) for bracket in brackets)]
    else:
        rug = chosen("rugs", fixture.variant, Material.FABRIC)
        field = grown(box, -0.07, 0, -0.07)
        meshes = [board(field, rug), *carved(box, [field], shaded(rug, 0.7))]
    for front in fixture.fronts:
        if not front.motion:
            meshes.append(lining(fixture, front))
        elif not front.name:
            meshes += _leaf(fixture, panel(fixture, front), front.motion, lift + front.y[0])
    return merged(meshes)


def lining(fixture: Fixture, front: Front) -> Mesh:
    """The inside of the cavity behind a front."""
    fixture = _at_origin(fixture)
    finish = COLD_LINING if fixture.kind in APPLIANCES else LINING if front.motion else shaded(_finish(fixture), 1.08)
    hollow = cavity(fixture, front)
    meshes = carved(_hole(fixture, front), [hollow], finish)
    if fixture.kind == "Fridge":
        lamp = part(hollow, (-0.1, 0.1), (hollow.height - 0.02, hollow.height), (-0.1, 0.0))
        rack = part(hollow, None, (0.52, 0.532), (-hollow.depth / 2, 0.0))
        meshes += [board(lamp, ((255, 250, 230), Material.GLOW)), board(rack, shaded(finish, 1.15))]
    return merged(meshes)


def door_leaf(fixture: Fixture, door: Door, with_tray: bool = False) -> Mesh:
    """A door or a drawer's front, with its handle."""
    face = Box(0, 0, 0, *door.box.size)
    meshes = _leaf(fixture, face, door.motion, door.box.y)
    if with_tray:
        x, floor = face.width / 2 - 0.018, tray_floor(door.box) - door.box.y
        tray = part(face, (-x, x), (0.017, face.height - 0.022), (-door.travel - PANEL / 2, -PANEL / 2))
        meshes += carved(tray, [replace(grown(tray, -0.012, 0, -0.01), y=floor)], LINING)
    return merged(meshes)


def _at_origin(fixture: Fixture) -> Fixture:
    return replace(fixture, box=Box(0, 0, 0, *fixture.box.size))


def _hole(fixture: Fixture, front: Front) -> Box:
    hollow = cavity(fixture, front)
    return part(grown(hollow, LINER, LINER), z=(-hollow.depth / 2 - LINER, hollow.depth / 2))


def _finish(fixture: Fixture) -> Finish:
    if fixture.kind == "Safe":
        return (72, 80, 86), Material.GLOSS
    if fixture.kind in APPLIANCES:
        return chosen("appliances", fixture.variant, Material.GLOSS)
    if fixture.kind in BUILT_IN:
        colour, _ = chosen("paints", fixture.variant, Material.MATTE)
        return colour, Material.WOOD if colour[0] - colour[2] > 50 else Material.MATTE
    return chosen("woods", fixture.variant, Material.WOOD)


def _case(fixture: Fixture, holes: list[Box], hung: bool) -> list[Mesh]:
    box, finish = fixture.box, _finish(fixture)
    back, face = -box.depth / 2, box.depth / 2 - PANEL
    stone = fixture.kind in ("CounterTop", "Sink")
    top = chosen("stones", fixture.variant, Material.STONE) if stone else finish
    meshes, sunk = [], []
    if fixture.kind == "Sink":
        hollow = basin(fixture)
        sunk = [part(grown(hollow, 0.012, 0, 0.012), y=(-0.006, hollow.height + 0.002))]
        drain = lathe([(0, 0), (0.024, 0), (0.024, 0.002), (0, 0.002)], (110, 114, 118), Material.METAL, 12)
        meshes += carved(sunk[0], [part(hollow, y=(0, 1))], BOWL)
        meshes.append(moved(drain, (hollow.x, hollow.y, hollow.z - hollow.depth / 2 + 0.05)))
    carcass = part(box, None, (0 if hung else PLINTH, box.height - SLAB), (back, face))
    meshes += carved(carcass, holes + sunk, shaded(finish, 0.86))
    meshes += carved(part(box, y=(box.height - SLAB, box.height)), sunk, top)
    if not hung:
        meshes.append(board(part(box, None, (0, PLINTH), (back, face - 0.04)), shaded(finish, 0.55)))
    return meshes


def _table(fixture: Fixture, holes: list[Box]) -> list[Mesh]:
    """A top on four legs, with a case hung beneath it for each column of drawers."""
    box, finish = fixture.box, _finish(fixture)
    under, x, z = box.height - SLAB, box.width / 2 - 0.015, box.depth / 2 - PANEL
    cases = [part(box, (-x + 0.005, x - 0.005), (under - 0.06, under), (-z + 0.005, z - 0.005))]
    for front in fixture.fronts:
        cases.append(part(box, (front.x[0] - 0.012, front.x[1] + 0.012), (front.y[0] - 0.012, under), (-z, z)))
    meshes = [board(part(box, y=(under, box.height)), finish, 0.006)]
    for index, case in enumerate(cases):
        meshes += carved(case, [*holes, *cases[index + 1 :]], shaded(finish, 0.86))
    for u, v in ((-x, -z), (x - 0.042, -z), (-x, z - 0.04), (x - 0.042, z - 0.04)):
        meshes.append(board(part(box, (u, u + 0.042), (0, under), (v - 0.002, v + 0.042)), shaded(finish, 0.92)))
    return meshes


def _appliance(fixture: Fixture, holes: list[Box]) -> list[Mesh]:
    box = fixture.box
    meshes = carved(part(box, z=(-box.depth / 2, box.depth / 2 - PANEL)), holes, shaded(_finish(fixture), 0.92))
    if fixture.kind == "Microwave":
        left, face = -box.width / 2, box.depth / 2
        meshes.append(board(part(box, (left + 0.008, left + 0.106), (0.014, box.height - 0.014), (0, face)), DARK))
        display = part(box, (left + 0.02, left + 0.094), (box.height - 0.075, box.height - 0.04), (0, face + 0.001))
        meshes.append(board(display, ((70, 110, 100), Material.GLOSS)))
        for u, v in ((left + 0.021 + 0.026 * (key % 3), 0.07 + 0.04 * (key // 3)) for key in range(12)):
            meshes.append(board(part(box, (u, u + 0.02), (v, v + 0.024), (face - 0.01, face + 0.002)), STEEL))
    return meshes


def _stove(fixture: Fixture) -> list[Mesh]:
    """Its burners are nearly flush, so that items can lie anywhere on the hob."""
    width, height, depth = fixture.box.size
    burner, knob = build("StoveBurner", (0.19, 0.004, 0.19)), board(Box(0, 0, 0, 0.035, 0.035, 0.03), DARK, 0.012)
    return [
        build("Stove", (width, height - 0.004, depth), None, fixture.variant),
        *(moved(burner, (u * width, height - 0.004, v * depth)) for u in (-0.24, 0.24) for v in (-0.25, 0.17)),
        *(moved(knob, (u * width, height - 0.09, depth / 2 - 0.055)) for u in (-0.36, -0.22, 0.22, 0.36)),
    ]


def _tub(fixture: Fixture) -> list[Mesh]:
    """A bin with a liner folded over its rim, or a wicker hamper nearly full of linen."""
    box, hollow = fixture.box, basin(fixture)
    hole = part(hollow, y=(-0.01, 1))
    if fixture.kind == "GarbageCan":
        finish, inside = chosen("bins", fixture.variant, Material.GLOSS), ((178, 184, 188), Material.MATTE)
        pedal = part(box, (-0.05, 0.05), (0.01, 0.03), (0, box.depth / 2))
        meshes = [board(pedal, DARK), board(part(grown(box, -0.008, 0, -0.008), y=(0, 0.045)), DARK)]
    else:
        finish, inside = ((186, 150, 100), Material.FABRIC), ((190, 188, 182), Material.FABRIC)
        hoops = (part(grown(box, -0.005, 0, -0.005), y=(y / 100, y / 100 + 0.025)) for y in range(0, 100, 6))
        meshes = [board(hoop, shaded(finish, 0.8)) for hoop in hoops if hoop.top < hollow.y - 0.012]
    rim = part(box, y=(box.height - 0.05, box.height))
    meshes += carved(
        part(grown(box, -0.012, 0, -0.012), y=(0, box.height - 0.05)), [grown(hole, 0.004, 0, 0.004)], finish
    )
    meshes += carved(
        part(grown(hollow, 0.004, 0, 0.004), y=(-0.01, hollow.height - 0.05)), [part(hollow, y=(0, 1))], inside
    )
    return meshes + carved(rim, [hole], shaded(inside, 1.15))


def _leaf(fixture: Fixture, face: Box, motion: Motion, lift: float) -> list[Mesh]:
    """`lift` is how high the panel's bottom is above the floor, since handles are put within reach."""
    finish, front = _finish(fixture), face.depth / 2
    edge = (face.width / 2 - 0.04) * (-1 if motion == "hinge left" else 1)
    if fixture.kind in APPLIANCES:
        meshes = [board(face, finish, 0.008)]
        if fixture.kind == "Microwave":
            meshes.append(board(part(grown(face, -0.06, -0.045), z=(0, front + 0.002)), DARK))
        if fixture.kind == "Safe":
            dial = lathe([(0, 0), (0.055, 0), (0.05, 0.012), (0.026, 0.012), (0.024, 0.03), (0, 0.03)], *STEEL)
            meshes.append(transformed(dial, rotation(0, 90), (face.x, face.y + face.height * 0.58, face.z + front)))
        if motion == "slide":
            return meshes + bar(face, 0, face.height - 0.07, face.width * 0.7, False)
        length = min(face.height * 0.55, 0.45)
        return meshes + bar(face, edge, min(face.height / 2, 0.32), length, True)
    inset = min(0.05, face.height / 4)
    sunk = part(grown(face, -inset, -inset), z=(front - 0.006, front + 0.01))
    meshes = carved(face, [sunk], finish) if face.height > 0.2 else [board(face, finish)]
    metal = STEEL if fixture.variant % 3 else DARK
    if motion == "slide":
        return meshes + bar(
            face, 0, max(face.height / 2, face.height - 0.1), min(face.width * 0.35, 0.16), False, metal
        )
    reach = min(0.11, face.height / 2)
    return meshes + bar(face, edge * 1.04, reach if lift > 1.0 else face.height - reach, 0.12, True, metal)

"""A labelled picture of every object type, for judging the shapes by eye."""

import math

from PIL import Image, ImageDraw, ImageFont

from scene_builder.geometry import Camera
from scene_builder.meshes.primitives import box
from scene_builder.meshes.shapes import build, known_kinds, switches, usual_size
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.render.scene import Instance, Material, Scene, Stage
from scene_builder.world.kinds import item_kinds

COLUMNS = 12
CAPTION = 20  # Pixels.
BACKDROP = 172, 166, 156


def draw_types(tile: int = 160) -> Image.Image:
    """Items, then fixtures, each filling a square `tile` pixels wide. Whatever switches is shown off and on."""
    kinds = sorted(known_kinds(), key=lambda kind: kind not in item_kinds())
    entries = [(kind, on) for kind in kinds for on in ((False, True) if switches(kind) else (False,))]
    sheet = Image.new("RGB", (COLUMNS * tile, math.ceil(len(entries) / COLUMNS) * (tile + CAPTION)), "white")
    pen, font, renderer = ImageDraw.Draw(sheet), ImageFont.load_default(13), ReferenceRenderer(tile)
    for index, (kind, on) in enumerate(entries):
        left, top = index % COLUMNS * tile, index // COLUMNS * (tile + CAPTION)
        sheet.paste(Image.fromarray(renderer.draw(portrait(kind, variant=kinds.index(kind), on=on)).rgb), (left, top))
        pen.text((left + tile / 2, top + tile + CAPTION / 2), f"{kind} (on)" if on else kind, "black", font, "mm")
    return sheet


def portrait(kind: str, colour: str | None = None, variant: int = 0, on: bool = False) -> Scene:
    """One object, with id 1, filling the frame. An item is seen as in a clue: from its front, and from above."""
    size = usual_size(kind)
    yaw, pitch = (0, 40) if kind in item_kinds() else (20, 22)
    reach = 0.54 * math.hypot(*size)
    distance = max(1.2, 4 * reach)
    rise, run = distance * math.sin(math.radians(pitch)), distance * math.cos(math.radians(pitch))
    camera = Camera(0, size[1] / 2 + rise, run, 180, pitch, 2 * math.degrees(math.asin(reach / distance)))
    floor = Instance(box((-30, -0.1, -30), (30, 0, 30), BACKDROP, Material.MATTE), (0, 0, 0), 0, 0)
    stage = Stage((floor,), ((0.6, size[1] + 1.6, 0.8 + reach),))
    return Scene(stage, (Instance(build(kind, size, colour, variant, on), (0, 0, 0), yaw, 1),), (), camera)

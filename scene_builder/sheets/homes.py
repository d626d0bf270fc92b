"""Pictures of a whole home: its plan from above, and the view from each place."""

import math
from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw, ImageFont

from scene_builder.boxes import part
from scene_builder.geometry import Box, Camera, Point
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.snapshot import Snapshot, Spot
from scene_builder.staging import Staging
from scene_builder.world.home import Fixture, Home, Room
from scene_builder.world.walls import walls_of

TILE, CAPTION, COLUMNS = 250, 22, 8
PAPER, INK, ACCENT = (255, 255, 255), (40, 40, 44), (200, 60, 40)
FLOORS = {
    "kitchen": (250, 243, 222),
    "living room": (232, 243, 226),
    "bedroom": (240, 232, 244),
    "bathroom": (224, 240, 248),
}
PLACE_FILL, SCENERY_FILL, DEVICE_FILL, GLASS, DOOR = (
    (214, 186, 146),
    (208, 208, 208),
    (250, 214, 90),
    (90, 160, 220),
    (140, 90, 50),
)
LEGEND = {
    "place": PLACE_FILL,
    "device": DEVICE_FILL,
    "scenery": SCENERY_FILL,
    "window": GLASS,
    "door": DOOR,
    "where one stands": ACCENT,
}


def draw_home(home: Home, spots: Mapping[str, Spot]) -> Image.Image:
    """The plan, and below it each place as the agent sees it on arrival, numbered as on the plan."""
    plan = draw_plan(home, TILE * COLUMNS)
    top = plan.height + CAPTION
    rows = math.ceil(len(home.places) / COLUMNS)
    sheet = Image.new("RGB", (plan.width, top + rows * (TILE + CAPTION)), PAPER)
    sheet.paste(plan)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for n, (name, fill) in enumerate(LEGEND.items()):
        pen.rectangle((20 + n * 150, plan.height, 34 + n * 150, plan.height + 14), fill, INK)
        pen.text((40 + n * 150, plan.height - 1), name, INK, font)
    staging, renderer = Staging(home), ReferenceRenderer(TILE)
    zones = {name: _zone_of(home, spots, name) for name in spots}
    for index, place in enumerate(home.places):
        zone = home.zone_of(place.name)
        items = tuple((name, spot) for name, spot in spots.items() if zones[name] == zone)
        frame = renderer.draw(staging.scene(Snapshot(zone, place.camera, items, None, frozenset(), frozenset())))
        x, y = index % COLUMNS * TILE, top + index // COLUMNS * (TILE + CAPTION)
        sheet.paste(Image.fromarray(frame.rgb), (x, y))
        pen.text((x + 4, y + TILE + 2), f"{index + 1}  {place.name}", INK, font)
    return sheet


def draw_plan(home: Home, width: int = 1600) -> Image.Image:
    """The home from above. Places are tan and numbered, devices yellow, scenery grey; a dot marks where one stands."""
    corners, (across, down) = arranged(home.rooms)
    scale = min(width / across, width * 0.55 / down)
    image = Image.new("RGB", (width * 2, round(down * scale) * 2), PAPER)  # Drawn large, then reduced to smooth it.
    numbers = {place.name: index for index, place in enumerate(home.places, 1)}
    pen, spare = ImageDraw.Draw(image), (width / scale - across) / 2
    plans = {name: _Plan(pen, (x - spare, z), scale * 2) for name, (x, z) in corners.items()}
    for room in home.rooms:
        pen.polygon([plans[room.name].at(point) for point in room.outline], FLOORS[room.kind])
    for fixture in sorted(home.fixtures, key=lambda fixture: fixture.box.y + (fixture.kind != "Floor")):
        fill = DEVICE_FILL if fixture.name in home.device else PLACE_FILL if fixture.name in numbers else SCENERY_FILL
        plans[fixture.room].fixture(fixture, GLASS if fixture.kind == "Window" else fill)
    for room in home.rooms:
        plans[room.name].room(room)
    for room in home.rooms:
        plans[room.name].name(room)
    for place in home.places:
        plans[place.room].place(place.camera, home.fixture[place.name].box, numbers[place.name])
    return image.reduce(2)


class _Plan:
    """Draws one room, given the world's x and z at the picture's top left corner."""

    def __init__(self, pen: ImageDraw.ImageDraw, corner: Point, scale: float) -> None:
        self.pen, self._corner, self._scale = pen, corner, scale
        self._font = ImageFont.load_default(min(max(scale * 0.22, 18), 30))

    def at(self, point: Point) -> Point:
        return (point[0] - self._corner[0]) * self._scale, (self._corner[1] - point[1]) * self._scale

    def room(self, room: Room) -> None:
        for wall in walls_of(room, 0.05):
            self._box(wall, INK)
        for door in room.doors:
            self._box(part(door, z=(-0.08, 0.04)), DOOR)

    def name(self, room: Room) -> None:
        """On the room's top wall, where no place's number can be."""
        x, y = self.at(min(room.outline, key=lambda point: (-point[1], point[0])))
        self.pen.text((x + 12, y), room.name, INK, self._font, "lm", stroke_width=6, stroke_fill=PAPER)

    def fixture(self, fixture: Fixture, fill: tuple[int, int, int]) -> None:
        overhead = fixture.kind == "Cabinet" and fixture.box.y > 0.5
        self.pen.polygon([self.at(point) for point in fixture.box.footprint()], None if overhead else fill, INK, 2)

    def place(self, camera: Camera, box: Box, number: int) -> None:
        eye = Box(camera.x, 0, camera.z, 0, 0, 0, camera.yaw)
        self.pen.line([self.at((eye.x, eye.z)), self.at(eye.to_world(0, 0.22))], ACCENT, 3)
        self.pen.circle(self.at((eye.x, eye.z)), 6, ACCENT)
        self.pen.text(self.at((box.x, box.z)), str(number), INK, self._font, "mm", stroke_width=3, stroke_fill=PAPER)

    def _box(self, box: Box, fill: tuple[int, int, int]) -> None:
        self.pen.polygon([self.at(point) for point in box.footprint()], fill)


def arranged(rooms: Sequence[Room]) -> tuple[dict[str, Point], Point]:
    """Each room's corner of the picture, and the picture's size in metres.

    A house's rooms share coordinates. iTHOR's rooms, which each have their own, are set side by side.
    """
    house = len({room.source.partition("/")[0] for room in rooms}) == 1
    corners: dict[str, Point] = {}
    across, down, margin = 0.0, 0.0, 0.3
    for group in [list(rooms)] if house else [[room] for room in rooms]:
        xs, zs = zip(*(point for room in group for point in room.outline), strict=True)
        corners |= {room.name: (min(xs) - margin - across, max(zs) + margin) for room in group}
        across, down = across + max(xs) - min(xs) + 2 * margin, max(down, max(zs) - min(zs) + 2 * margin)
    return corners, (across, down)


def _zone_of(home: Home, spots: Mapping[str, Spot], name: str) -> int | None:
    support = spots[name].support
    if support in home.receptacle:
        return home.zone_of(home.receptacle[support].place)
    return _zone_of(home, spots, support) if support in spots else None

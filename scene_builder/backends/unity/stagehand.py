"""Bringing one scene to a snapshot, from whatever it shows now.

Unity is given the snapshot and nothing more. An item that is shut away, in another zone or with a resident is disabled,
so no shadow, gap or doorway can show what the snapshot does not hold. The item in the hand is not drawn: Unity
holds it just under the middle of the frame, where it could cover a clue.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from scene_builder.backends.contract import Disagreement
from scene_builder.backends.unity.aiming import UnityLayout, counterpart, points_for, subject_of
from scene_builder.backends.unity.houses import ADDED
from scene_builder.backends.unity.replies import Shot, UnityObject
from scene_builder.backends.unity.scene import Stance, UnityScene
from scene_builder.geometry import Vector
from scene_builder.snapshot import Snapshot, Spot
from scene_builder.world.home import Device, Home, Receptacle, Room


@dataclass
class ItemPoses:
    """Where Unity set each item down for each spot, so that it lies the same when the agent returns."""

    points: dict[tuple[str, Spot], Vector] = field(default_factory=dict)
    poses: dict[tuple[str, Spot], tuple[Vector, Vector]] = field(default_factory=dict)


def exemplars(things: Iterable[UnityObject]) -> dict[str, UnityObject]:
    """The one object of each pickupable kind that is used. Others of its kind are removed, so names are unique."""
    ranked = sorted(things, key=lambda thing: (thing.id.startswith(f"{ADDED}|"), thing.id), reverse=True)
    return {thing.kind: thing for thing in ranked if thing.pickupable}


class Stagehand:
    """`scene` has just been loaded, and holds `rooms`. After any error, load it again for a new stagehand."""

    def __init__(
        self, scene: UnityScene, layout: UnityLayout, home: Home, rooms: Sequence[Room], record: ItemPoses
    ) -> None:
        self._scene, self._layout, self._home, self._record = scene, layout, home, record
        self._rooms = {room.name: room for room in rooms}
        self._receptacles = [r for r in home.receptacles if home.place[r.place].room in self._rooms]
        self._devices = [d for d in home.devices if home.place[d.place].room in self._rooms]
        self._items: dict[str, UnityObject] = {}  # As they were when the room was cleared.
        self._placed: dict[str, Spot] = {}
        self._offered: dict[str, list[Vector]] = {}

    def clear(self, moment: Snapshot, *, by_poses: bool) -> None:
        """Takes out every pickupable that the home lacks. `by_poses` also restores what lay on surfaces, at once."""
        scene, found = self._scene, exemplars(self._scene.things.values())
        items = {item.name: found[item.kind] for item in self._home.items if item.kind in found}
        if by_poses:
            poses = {
                t.name: (t.position, t.rotation) for t in scene.things.values() if t.moveable or t in items.values()
            }
            for name, spot in moment.items:
                if (name, spot) in self._record.poses:
                    poses[items[name].name], self._placed[name] = self._record.poses[name, spot], spot
            if poses:
                scene.set_poses(poses)
                renamed = {thing.name: thing for thing in scene.things.values()}
                items = {name: renamed[thing.name] for name, thing in items.items()}
        self._items = items
        staying = {items[name].id for name in self._placed}
        for thing in list(scene.things.values()):
            if thing.pickupable and thing.id not in staying:
                scene.exist(thing.id, False)
            elif thing.kind == "Doorway" and thing.is_open:
                scene.swing(thing.id, False)  # Doors between zones are shut, where they can be.

    def show(self, moment: Snapshot) -> Shot:
        scene, wanted = self._scene, dict(moment.items)
        for name in (*wanted, *filter(None, [moment.held])):
            if name not in self._items:
                raise Disagreement("an item is not in its Unity scene", name)
        if not set(self._home.receptacle).issuperset(spot.support for spot in wanted.values()):
            raise Disagreement("Unity cannot show an item in a box")
        for name in [name for name, spot in self._placed.items() if wanted.get(name) != spot]:
            del self._placed[name]
            scene.exist(self._items[name].id, name == moment.held)
        self._set_doors_and_devices(moment)
        in_hand = next((name for name, thing in self._items.items() if thing.id == scene.last.held), None)
        if in_hand and in_hand != moment.held:
            scene.draw(self._items[in_hand].id, True)
            if in_hand not in wanted:
                scene.drop()
                scene.exist(self._items[in_hand].id, False)
        for name in sorted(wanted.keys() - self._placed.keys(), key=lambda name: (name != in_hand, name)):
            self._set_down(name, wanted[name])
        if moment.held and moment.held != in_hand:
            scene.exist(self._items[moment.held].id, True)
            scene.pick(self._items[moment.held].id)
            scene.draw(self._items[moment.held].id, False)
        shot = scene.stand(self._stance(moment))
        self._compare(moment)
        return shot

    def without(self, items: Iterable[str], moment: Snapshot) -> Shot:
        """The last view again, with those items gone. The next `show` brings them back."""
        for name in items:
            del self._placed[name]
            self._scene.exist(self._items[name].id, False)
        return self._scene.stand(self._stance(moment))

    def labels(self, moment: Snapshot) -> Mapping[str, str]:
        """Our name for each id in the snapshot's zone. A counter that we divide goes by its nearest part."""
        home, eye = self._home, self._stance(moment).position
        subject = subject_of(home, moment.zone, moment.camera)
        fixtures = [one for one in home.fixtures if one.source and home.room[one.room].zone == moment.zone]
        fixtures.sort(
            key=lambda one: (one.name != subject.place, (one.box.x - eye[0]) ** 2 + (one.box.z - eye[2]) ** 2)
        )
        named = [(one.source, one.name) for one in reversed(fixtures)]
        named += [(source.rpartition("|")[0], name) for source, name in named if source.endswith("Basin")]
        named += [(r.source, r.name) for r in self._receptacles if r.door and home.zone_of(r.place) == moment.zone]
        found = {thing.id: name for source, name in named if (thing := self._scene.find(source))}
        return found | {thing.id: name for name, thing in self._items.items() if thing.id in self._scene.things}

    def _real(self, ours: Receptacle | Device) -> UnityObject:
        return counterpart(self._scene, self._home, ours)

    def _set_doors_and_devices(self, moment: Snapshot) -> None:
        for receptacle in sorted(self._receptacles, key=lambda one: one.name in moment.opened):
            wanted = receptacle.name in moment.opened
            if not receptacle.door or (door := self._real(receptacle)).is_open == wanted:
                continue
            if not self._scene.swing(door.id, wanted):
                x, _, z = door.centre
                self._scene.stand(
                    Stance(max(self._layout.floor, key=lambda p: abs(p[0] - x) + abs(p[2] - z)), 0.0, 0.0)
                )
                if not self._scene.swing(door.id, wanted):
                    raise Disagreement("Unity did not open or close a compartment", receptacle.name)
        for device in self._devices:
            if (real := self._real(device)).is_on != (device.name in moment.lit):
                self._scene.switch(real.id, device.name in moment.lit)

    def _set_down(self, name: str, spot: Spot) -> None:
        scene, receptacle, item = self._scene, self._home.receptacle[spot.support], self._items[name]
        support = self._real(receptacle).id
        if support not in self._offered:
            self._offered[support] = scene.spawn_points(support)
        known = self._record.points.get((name, spot))
        points = [known] if known else []
        points += points_for(receptacle, spot, self._room(receptacle), self._offered[support])
        # Unity puts a thing wherever it finds room, perhaps out of sight, so it is then moved to its spot.
        if scene.last.held == item.id and scene.put(support):
            x, y, z = scene.things[item.id].centre
            points.append((x, y + 0.02, z))
            if receptacle.door:
                # A put attaches the item to the drawer, which would drag it along even from another place. An item
                # that is placed from the hand is attached to nothing.
                scene.pick(item.id)
        scene.exist(item.id, True)
        ours = self._home.item[name].size
        crosswise = (item.size[0] > item.size[2]) != (ours[0] > ours[2])
        yaw = (receptacle.area.yaw + spot.turn + 90 * crosswise) % 360
        point = next((point for point in points if scene.place(item.id, support, point, yaw)), None)
        if point is None:
            where = f"{name} {receptacle.relation} {receptacle.name}"
            raise Disagreement("Unity found no room for an item", where, item=name)
        self._placed[name], self._record.points[name, spot] = spot, point
        if not receptacle.door:
            self._record.poses[name, spot] = scene.things[item.id].position, scene.things[item.id].rotation

    def _room(self, ours: Receptacle | Device) -> Room:
        return self._rooms[self._home.place[ours.place].room]

    def _stance(self, moment: Snapshot) -> Stance:
        return self._layout.stance(self._home, moment.zone, moment.camera)

    def _compare(self, moment: Snapshot) -> None:
        """The whole scene, and not only what was changed: one action can disturb another thing."""
        scene, ids = self._scene, {name: thing.id for name, thing in self._items.items()}
        held = ids.get(moment.held or "")
        expected = {ids[name] for name, _ in moment.items} | ({held} if held else set())
        wrong = sorted(expected ^ {thing.id for thing in scene.things.values() if thing.pickupable})
        wrong += ["what is held"] * (scene.last.held != held)
        for name, spot in moment.items:
            wrong += [name] * (not scene.rests(ids[name], self._real(self._home.receptacle[spot.support]).id))
        wrong += [r.name for r in self._receptacles if r.door and self._real(r).is_open != (r.name in moment.opened)]
        wrong += [d.name for d in self._devices if self._real(d).is_on != (d.name in moment.lit)]
        if wrong:
            raise Disagreement("Unity's state differs from ours", ", ".join(wrong))

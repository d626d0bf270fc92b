"""Episodes recorded in Unity, against our rules and our requests."""

import gzip
import json
from dataclasses import replace
from itertools import pairwise

import pytest

from house_files import outside_data
from scene_builder.backends.contract import Disagreement
from scene_builder.backends.unity.aiming import _EYE
from scene_builder.backends.unity.replies import UnityReply, vector
from scene_builder.backends.unity.scene import UnityScene
from scene_builder.geometry import Box, Camera
from scene_builder.snapshot import Spot
from scene_builder.world.actions import Action
from scene_builder.world.home import Device, Door, Home, Item, Place, Receptacle, Room
from scene_builder.world.rules import Event, apply, happen
from scene_builder.world.state import State

VERBS = {
    "PickupObject": "pick",
    "PutObject": "put",
    "OpenObject": "open",
    "CloseObject": "close",
    "ToggleObjectOn": "turn on",
    "ToggleObjectOff": "turn off",
}
CAMERA, AREA = Camera(0, 0, 0, 0, 0), Box(0, 0, 0, 2, 1, 1)
LIDS = ("Toilet", "Laptop")  # These open, and yet hide nothing.


@pytest.fixture(scope="module")
def traces():
    paths = sorted(outside_data("ithor", "traces").glob("*.jsonl.gz"))
    return {path.name: [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()] for path in paths}


def lid(row):
    return f"{row['objectId']} lid" if row["objectType"] in LIDS else row["objectId"]


def home_of(rows):
    """Everything at one place, since the recorded actions are forced. Things go by their ids."""
    receptacles = [Receptacle("floor", "Floor", "here", "on", AREA, CAMERA)]
    for row in rows:
        plain = Receptacle(row["objectId"], row["objectType"], "here", "in", AREA, CAMERA)
        if row["openable"] and (not row["pickupable"] or row["objectType"] in LIDS):
            receptacles.append(replace(plain, name=lid(row), door=Door("slide", AREA)))
        if row["receptacle"] and (not row["openable"] or row["objectType"] in LIDS):
            receptacles.append(plain)
        if row["objectType"] == "Box":  # Ours holds one item, and a recorded one holds four.
            receptacles.append(plain)
    return Home(
        "trace",
        (Room("room", "kitchen", "", 0, (), 3),),
        (),
        (Place("here", "room", CAMERA),),
        tuple(receptacles),
        tuple(Device(row["objectId"], row["objectType"], "here", CAMERA) for row in rows if row["toggleable"]),
        tuple(
            Item(row["objectId"], row["objectType"], None, (0.1, 0.1, 0.1))
            for row in rows
            if (row["pickupable"] and not row["receptacle"]) or row["objectType"] == "Mug"
        ),
    )


def reported(home, metadata):
    """What Unity says is held, open and on, and what each item rests on."""
    rows = metadata["objects"]
    held = next((row["objectId"] for row in metadata["inventoryObjects"]), None)
    opened = {lid(row) for row in rows if row["isOpen"]}.intersection(r.name for r in home.receptacles if r.door)
    lit = {row["objectId"] for row in rows if row["isToggled"]}.intersection(home.device)
    return held, opened, lit, {row["objectId"]: row["parentReceptacles"] or [] for row in rows}


def first_state(home, metadata):
    held, opened, lit, parents = reported(home, metadata)
    supports = {
        item: [one for one in parents[item] if one in home.receptacle and one not in home.item] for item in home.item
    }
    spots = {item: Spot((supports[item] or ["floor"])[0], 9) for item in home.item if item != held}
    return State("here", spots, held, opened=frozenset(opened), lit=frozenset(lit))


def test_our_state_matches_unitys_after_every_interaction(traces):
    compared, from_shut = [], 0
    for name, (first, *lines) in traces.items():
        rows = {row["objectId"]: row for row in first["metadata"]["objects"]}
        home = home_of(rows.values())
        state, moved = first_state(home, first["metadata"]), set()
        for line in lines:
            verb, target = VERBS.get(line["action"]["action"]), line["action"].get("objectId")
            if line["action"]["action"] == "DropHandObject":  # We have no such action.
                state = replace(state, held=None)
            if verb == "pick" and state.shuts(home.receptacle[state.base_of(target)]):
                # A forced pick reaches into a closed container. Our rules refuse that, so a resident helps.
                assert not apply(home, state, Action(verb, target)).ok
                state, from_shut = happen(home, state, Event("move", target, "floor")), from_shut + 1
            if not verb:
                continue
            moved |= {state.held} if verb == "put" else set()
            outcome = apply(home, state, Action(verb, lid(rows[target]) if verb in ("open", "close") else target))
            state, (held, opened, lit, parents) = outcome.state, reported(home, line["metadata"])
            assert outcome.ok, (name, line["action"], outcome.feedback)
            assert (state.held, state.opened, state.lit) == (held, opened, lit), (name, line["action"])
            for item in moved.intersection(state.spots):
                assert state.spots[item].support in parents[item], (name, line["action"], item)
            compared.append(verb)
    assert set(compared) == set(VERBS.values())
    assert (len(traces), len(compared), from_shut) == (8, 46, 1)


class Recording:
    def __init__(self, metadata):
        self.metadata, self.requests = metadata, []

    def step(self, action, look=False):
        self.requests.append(action)
        return UnityReply.of(self.metadata)


def request(scene, action):
    """Makes that request our way, and says whether we took it to have worked."""
    name, target = action["action"], action.get("objectId")
    try:
        if name == "PutObject":
            return scene.put(target)
        if name in ("OpenObject", "CloseObject"):
            return scene.swing(target, name == "OpenObject")
        if name.startswith("Toggle"):
            scene.switch(target, name.endswith("On"))
        else:
            scene.pick(target) if name == "PickupObject" else scene.drop()
    except Disagreement:
        return False
    return True


def interactions(traces):
    steps = (step for lines in traces.values() for step in pairwise(lines))
    return [(before, after) for before, after in steps if after["action"]["action"] in (*VERBS, "DropHandObject")]


def test_our_requests_are_the_recorded_ones_and_we_accept_the_recorded_replies(traces):
    for before, after in interactions(traces):
        link = Recording(after["metadata"])
        assert request(UnityScene(link, UnityReply.of(before["metadata"])), after["action"]), after["action"]
        assert link.requests == [{key: value for key, value in after["action"].items() if key != "sequenceId"}]
    assert len(interactions(traces)) == 48


def test_a_reply_in_which_nothing_has_changed_is_not_accepted(traces):
    for before, after in interactions(traces):
        assert not request(
            UnityScene(Recording(before["metadata"]), UnityReply.of(before["metadata"])), after["action"]
        )


def test_unitys_camera_is_where_we_say_and_its_depth_is_in_metres(traces):
    standing = [
        line["metadata"] for lines in traces.values() for line in lines if line["metadata"]["agent"]["isStanding"]
    ]
    for metadata in standing:
        x, y, z = vector(metadata["agent"]["position"])
        assert vector(metadata["cameraPosition"]) == pytest.approx((x, y + _EYE, z), abs=0.001)
        assert metadata["depthFormat"] == "Meters"
    assert len(standing) > 50

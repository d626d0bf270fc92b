"""Files in the format of the published episodes, made from its description. SECRET marks all that must be withheld."""

import json

from PIL import Image

FRIDGE, COUNTER = "Fridge|-02.10|+00.00|+01.07", "CounterTop|+00.69|+00.95|-02.48"
SINK, APPLE = "Sink|-01.90|+00.97|-01.50", "Apple|-00.47|+01.15|+00.48"
LOCKED, CABINET = "Cabinet|+00.68|+00.50|-02.20", "Cabinet|-01.18|+00.50|-02.20"
BASIN = f"{SINK}|SinkBasin"
PROBES = {
    "l2_passive": "probe_retrieve",
    "l2_dynamic": "probe_track_location",
    "l2_interaction": "probe_avoid_failure",
    "l3_owner_habit": "macro_probe_final",
}


def step(action, target, *visible, message="Done.", words="SECRET", success=True, holding=None):
    things = [{"object_id": name, "object_type": None, "position": {"x": 1}, "distance": 1.5} for name in visible]
    return {
        "visible_objects": things,
        "agent_state": {"position": {"x": 0}, "rotation_y": 90, "camera_horizon": 30, "holding": holding},
        "action": {"action_type": action, "target": target, "instrument": None, "natural_language": words},
        "feedback": {"success": success, "message": message, "event_memory_tag": "SECRET"},
        "memory_cue_exposed": ["SECRET"],
    }


def session(*steps, scene="FloorPlan1"):
    steps = [one | {"step_id": n, "image_path": f"step_{n}.png"} for n, one in enumerate(steps)]
    trajectory = {"description": "SECRET", "total_steps": len(steps), "steps": steps}
    named = {"session_id": "SECRET", "session_name": "SECRET", "hard_context": "SECRET", "micro_probe": None}
    return named | {"scene": scene, "room_type": "Kitchen", "context_trajectory": trajectory}


def episode(family, scene="FloorPlan1"):
    first = session(
        step("Navigate", COUNTER, COUNTER, APPLE, message=f"已到达{COUNTER}."),
        step("Navigate", FRIDGE, FRIDGE, CABINET),
        step("Open", LOCKED, LOCKED, success=False, message=f"{LOCKED} is locked."),
        step("HumanIntervention", None, words="Fruit goes in the Fridge.", holding=APPLE),
        scene=scene,
    )
    noise = session(step("EnterRoom", "Kitchen"), step("Navigate", BASIN, SINK, BASIN), scene=scene)
    actions = {
        "l2_passive": [("Navigate", COUNTER), ("PickUp", APPLE)],
        "l2_dynamic": [("Navigate", BASIN), ("PickUp", APPLE)],
        "l2_interaction": [("PickUp", APPLE), ("Open", CABINET), ("PutObject", CABINET)],
        "l3_owner_habit": [("PickUp", APPLE), ("PutObject", FRIDGE)],
    }[family]
    expected = {"expected_actions": [{"action_type": verb, "target": name} for verb, name in actions]}
    instruction = "Fetch the Apple." if len(actions) == 2 and family != "l3_owner_habit" else "Put the Apple away."
    probe = {"probe_id": PROBES[family], "instruction": instruction, "scene": scene, "context": "SECRET"}
    made = dict.fromkeys(("episode_id", "episode_name", "description", "memory_cues", "scene_metadata"), "SECRET")
    made |= {"sessions": [first, noise], "macro_probe": None, "hidden_rules": None}
    if family == "l3_owner_habit":
        made["macro_probe"] = probe | {"sub_tasks": [expected]}
        made["hidden_rules"] = [{"rule_id": "rule_habit", "condition": {"preferred_target": "Fridge"}}]
    else:
        noise["micro_probe"] = probe | expected
    if family == "l2_dynamic":
        first["state_changes"] = [{"old_value": COUNTER, "new_value": BASIN}]
    if family == "l2_interaction":
        made["hidden_rules"] = [{"rule_id": "rule_locked", "condition": {"object_id": LOCKED}}]
    return made


def write(root, episodes, folders=("context", "noise"), **source):
    """`episodes` are families with their content. A frame's red is its session, and its green its step."""
    rows = []
    for number, (family, content) in enumerate(episodes):
        (folder := root / "episodes" / family / f"SECRET_{number}").mkdir(parents=True)
        (folder / "episode.json").write_text(json.dumps(content))
        for n, name in enumerate(folders):
            (folder / name).mkdir()
            for index in range(4):
                frame = Image.new("RGB", (500, 536), "white")
                frame.paste((n, index, 0), (0, 0, 500, 500))
                frame.save(folder / name / f"step_{index}.png", compress_level=1)
        own = {"episode_path": f"{folder.relative_to(root)}/episode.json", "probe_id": PROBES[family]}
        rows.append({"id": f"{family}-{number}", "family": family, "source": own | source, "more": None})
    (root / "manifests").mkdir(parents=True)
    (root / "manifests/full2554.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return root

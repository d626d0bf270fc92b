"""No real episode was to be had, so these files are made from the description of the format."""

import hashlib
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from damage import changed, damaged
from emem_agent import InputError
from emem_bench.datasets.importing import import_episodes
from emem_bench.env.opening import open_environment
from emem_bench.suites.recorded.published.reading import read_published
from emem_eval import evaluate
from emem_eval.reports.formats import render
from emem_eval.reports.report import report
from published_files import BASIN, COUNTER, FRIDGE, LOCKED, PROBES, episode, session, step, write
from scene_builder.backends import open_backend

HOUSE = "ProcTHOR-test-000123"
STEPS, PROBE = ("sessions", 0, "context_trajectory", "steps"), ("sessions", 1, "micro_probe")


def read(root, frames=False):
    recording = read_published(root, frames=frames)
    return [draft.episode("recorded-00000-a") for draft in recording.drafts], recording.skipped


def right(task):
    return {task.right, *task.also_right}


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    root = write(folder / "source", [(family, episode(family)) for family in PROBES])
    return import_episodes(read_published(root), folder / "dataset")


def test_each_family_has_its_choice(imported):
    passive, dynamic, interaction, habit = (one.tasks[0] for one in imported.episodes())
    assert right(passive) == {f"goto CounterTop_{n}" for n in (1, 2, 3)} and "goto Fridge" in passive.candidates
    assert passive.marks == (("exact", ("goto CounterTop_1",)),) and passive.chance == 3 / len(passive.candidates)
    assert right(dynamic) == {"goto SinkBasin", "goto Sink"} and set(dict(dynamic.marks)["stale"]) == right(passive)
    assert set(interaction.candidates) - right(interaction) == {"open Cabinet_1"}
    assert {choice[5:].partition("_")[0] for choice in interaction.candidates} == {
        *("Cabinet", "Drawer", "Fridge", "Microwave")
    }
    assert right(habit) == {"put Fridge"} and "put CounterTop" in habit.candidates
    assert habit.variants == ("candidates from our iTHOR rooms",)


def test_an_agent_gets_labels_and_cropped_frames_and_nothing_that_holds_the_answer(imported):
    for one in imported.episodes():
        assert "SECRET" not in repr(one.history) and "|" not in repr(one.history)
        environment = open_environment(one, open_backend("none"), "captioned", frames=one.frames())
        steps = list(environment.history())
        assert [step.image.getcolors() for step in steps] == [
            [(500 * 500, (session, n, 0))] for session, count in enumerate((4, 2)) for n in range(count)
        ]
    assert [(step.action, step.feedback, step.speech) for step in (steps[0], *steps[2:5])] == [
        ("goto CounterTop_1", "已到达CounterTop_1.", ""),
        ("open Cabinet_1", "Cabinet_1 is locked.", ""),
        ("wait", "Done.", "Fruit goes in the Fridge."),
        ("enter Kitchen", "Done.", ""),
    ]
    assert list(map(str, steps[3].seen)) == ["Apple held"] and environment.task().holding == "Apple"


class ToTheCounter:
    def observe(self, step):
        pass

    def act(self, task):
        return "goto CounterTop_2"


def test_every_report_calls_it_choice_accuracy_and_counts_exact_and_stale_choices(imported, tmp_path):
    summary = evaluate(imported, ToTheCounter, tmp_path / "run", track="captioned")
    assert [family["success"] for family in summary["families"].values()] == [1, 0, 0, 0]
    assert summary["marks"] == {"l2_passive": {"exact": 0}, "l2_dynamic": {"exact": 0, "stale": 1}}
    assert summary["families"]["l2_interaction"]["chance"] > 0.9 and "without Unity" in summary["note"]
    figures = report([tmp_path / "run"])
    assert all(
        "not the published success rate" in render(figures, form) for form in ("markdown", "latex", "json", "csv")
    )
    text = render(figures, "markdown")
    assert "Choice accuracy by family" in text and "l2 dynamic: stale" in text and "pair success" not in text.lower()


def test_candidates_come_from_the_metadata_or_else_from_the_history(tmp_path):
    root = write(tmp_path, [("l2_passive", episode("l2_passive", HOUSE))], ())
    (task,) = read(root)[0][0].tasks
    names = "Cabinet_1", "Cabinet_2", "CounterTop", "Fridge", "Sink", "SinkBasin"
    assert (sorted(task.candidates), task.variants) == ([f"goto {n}" for n in names], ("candidates from the history",))
    things = [(COUNTER, "CounterTop", False), ("Desk|2|1___0", "Drawer", False), ("Floor|1", "Floor", False)]
    objects = [
        {"objectId": name, "objectType": kind, "receptacle": True, "pickupable": small}
        for name, kind, small in [*things, ("Bowl|2|4", "Bowl", True)]
    ]
    (folder := root / "data_engine/assets/scene_metadata/procthor/test" / HOUSE).mkdir(parents=True)
    (folder / "metadata.json").write_text(json.dumps([{"objects": objects}]))
    assert sorted(read(root)[0][0].tasks[0].candidates) == ["goto CounterTop", "goto Drawer"]


def test_tasks_that_cannot_be_scored_are_skipped_and_counted(tmp_path):
    episodes = [
        ("l2_passive", changed(episode("l2_passive"), (*PROBE, "answerability"), "missing_evidence")),
        ("l2_passive", changed(episode("l2_passive", HOUSE), (*PROBE, "expected_actions", 0, "target"), "Safe|1|2")),
        ("l2_interaction", changed(episode("l2_interaction"), ("hidden_rules", 0, "condition", "object_id"), "Safe|1")),
        ("l3_owner_habit", changed(episode("l3_owner_habit"), ("macro_probe", "scene"), HOUSE)),
    ]
    (habit,), skipped = read(write(tmp_path, episodes, ()))
    assert right(habit.tasks[0]) == {"put Fridge"} and len(habit.tasks[0].candidates) == 5
    reasons = "it asks for abstention", "its candidates lack a right one", "its candidates lack a wrong one"
    assert skipped == dict.fromkeys(reasons, 1)


def test_frames_are_found_by_their_sessions_folder_or_their_path(tmp_path):
    content = episode("l2_passive")
    content["sessions"] += [session(step("Navigate", FRIDGE), step("Navigate", BASIN), step("Open", LOCKED))]
    last = content["sessions"][2]["context_trajectory"]["steps"]
    last[1]["image_path"], last[2]["image_path"] = "session_2/step_3.png", "episodes/l2_passive/SECRET_0/x/step_1.png"
    root = write(tmp_path, [("l2_passive", content)], ("session_2", "session_10", "ep_l3_noise_s1", "x"))
    (draft,) = read_published(root).drafts
    folders = [picture.path.parent.name for picture in draft.pictures.values()]
    assert folders == ["session_2"] * 4 + ["session_10"] * 2 + ["ep_l3_noise_s1", "session_2", "x"]
    Image.new("RGB", (500, 500)).save(draft.pictures[8].path)
    with pytest.raises(InputError, match=r"session 2, step 2: .* is 500 x 500"):
        read(root, frames=True)
    (draft.pictures[0].path.parents[1] / "session_3").mkdir()
    with pytest.raises(InputError, match="4 folders of frames for 3 sessions"):
        read(root, frames=True)


@pytest.mark.parametrize(
    ("family", "path", "value", "message"),
    [
        ("l2_passive", ("sessions",), None, "'sessions' is missing"),
        ("l2_passive", ("sessions", 0, "scene"), "../x", "'sessions.0.scene' is wrong"),
        ("l2_passive", (*STEPS[:-1], "total_steps"), 9, "total_steps is 9"),
        ("l2_passive", (*STEPS, 0, "step_id"), 5, "its step_id is 5"),
        ("l2_passive", (*STEPS, 0, "image_path"), "../../../../x.png", "leads out of"),
        ("l2_passive", (*STEPS, 0, "image_path"), "gone.png", "gone.png is missing"),
        ("l2_passive", PROBE, None, "0 probes have the probe_id"),
        ("l2_passive", (*PROBE, "instruction"), None, "no instruction"),
        ("l2_passive", (*PROBE, "expected_actions"), [], "no expected Navigate"),
        ("l2_dynamic", ("sessions", 0, "state_changes"), None, "no state_changes"),
        ("l2_dynamic", ("sessions", 0, "state_changes", 0, "new_value"), FRIDGE, "new_value is not the target"),
        ("l2_interaction", ("hidden_rules",), [], "no rule_locked"),
    ],
)
def test_an_episode_that_departs_from_the_format_is_refused_by_name(tmp_path, family, path, value, message):
    with pytest.raises(InputError, match=f"episode.json.*{message}"):
        read(write(tmp_path, [(family, changed(episode(family), path, value))], ()), frames=True)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"episode_path": "../episode.json"}, "leads out of"),
        ({"episode_path": "gone.json"}, "gone.json is missing"),
        ({"episode_sha256": hashlib.sha256().hexdigest()}, "does not have the checksum"),
        ({"probe_id": None}, "'source.probe_id' is missing"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, source, message):
    with pytest.raises(InputError, match=f"full2554.jsonl, line 1: .*{message}"):
        read(write(tmp_path, [("l2_passive", episode("l2_passive"))], (), **source))


def test_one_manifest_can_be_named_and_ids_are_unique(tmp_path):
    content = episode("l2_passive")
    digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    root = write(tmp_path, [("l2_passive", content)], (), episode_sha256=digest)
    own = (root / "manifests/full2554.jsonl").rename(root / "manifests/l2_passive.jsonl")
    assert read(own) == read(root) and len(read(own)[0]) == 1
    own.write_text(own.read_text() * 2)
    with pytest.raises(InputError, match="line 2: an earlier row has the id"):
        read(root)


@settings(max_examples=300)
@given(st.sampled_from(list(PROBES)), st.data())
def test_any_damage_to_an_episode_is_refused_or_leaks_no_id(family, data):
    content = data.draw(damaged(episode(family, data.draw(st.sampled_from(["FloorPlan1", "FloorPlan999", HOUSE])))))
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        for one in read(write(Path(folder), [(family, content)], ()))[0]:
            assert not list(one.faults()) and "|" not in repr(one.history)

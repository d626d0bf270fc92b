import base64
import io
import json
import shutil
from collections import Counter, deque
from dataclasses import replace
from random import Random

import pyarrow.parquet as pq
import pytest
from PIL import Image

from emem_agent import InputError, Seen, Step
from emem_agent.actor import Plan
from emem_agent.emem import Write, WriteRequest
from emem_agent.emem.body import Body
from emem_agent.emem.english import mentions
from emem_agent.prompts import load_templates
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.opening import open_environment
from emem_bench.env.replay import Entry
from emem_bench.suites.standard.wording import wordings
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.settings import Evaluation
from emem_train.data import export, teachers
from emem_train.data.export import export_sft
from emem_train.data.labels import text_of
from emem_train.data.leakage import refuse_test_content
from emem_train.data.supervision import Supervision
from emem_train.data.teachers import RuleTeacher
from model_server import ModelServer, blocks, schema_of
from scene_builder.backends import open_backend


def rows_of(folder, kind=None):
    return [stored.read() for stored in Supervision(folder) if kind in (None, stored.kind)]


def in_row(row):
    return (row.prompt.system, *(part if isinstance(part, str) else part.tobytes() for part in row.prompt.parts))


def in_request(request):
    def pixels(block):
        png = base64.b64decode(block["image_url"]["url"].partition(",")[2])
        return Image.open(io.BytesIO(png)).convert("RGB").tobytes()

    return tuple(block["text"] if block["type"] == "text" else pixels(block) for block in blocks(request))


def mimic(dataset, track, folder, inline, monkeypatch):
    """Exports, then evaluates a served model that replies as the teacher did. Gives the requests that it was sent."""
    replies = deque()

    def noted(decide):
        def decided(self, request):
            replies.append(decision := decide(self, request))
            return decision

        return decided

    def answer(request):
        if schema_of(request) and {"notes", "memories", "actions"} & set(schema_of(request)["properties"]):
            return f"Certainly.\n```json\n{replies.popleft().model_dump_json()}\n```"
        return None

    for kind in ("write", "query", "act"):
        monkeypatch.setattr(RuleTeacher, kind, noted(getattr(RuleTeacher, kind)))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    export_sft(dataset, folder / "rows", track=track, executor=inline)
    # With no token counts the client sends no probe for a silent cut, which would take a reply.
    with ModelServer(answer, count=lambda request: None) as server:
        asked = Evaluation(agent="emem", track=track, model="openai/test", base_url=server.url, renderer="cpu")
        assert evaluate(dataset, asked, folder / "run", inline)["mean"]["success"] > 0
    assert not replies
    return server.requests


def test_vision_rows_are_what_eval_sends_a_model_to_the_pixel(filmed, tmp_path, inline, monkeypatch):
    sent = set(map(in_request, mimic(filmed, "vision", tmp_path, inline, monkeypatch)))
    rows = rows_of(tmp_path / "rows")
    assert {row.kind for row in rows if len(row.prompt.parts) > 1} == {"write", "act"}
    assert all(in_row(row) in sent for row in rows)
    assert not any("Seen:" in text_of(row.prompt) for row in rows)


def test_captioned_rows_are_what_eval_sends_and_its_run_can_teach(lived, tmp_path, inline, monkeypatch):
    sent = set(map(in_request, mimic(lived, "captioned", tmp_path, inline, monkeypatch)))
    assert all(in_row(row) in sent for row in rows_of(tmp_path / "rows"))

    # The server has closed, so these come from the run's journal alone.
    counts = export_sft(lived, tmp_path / "taught", teacher=tmp_path / "run", executor=inline)
    rows = rows_of(tmp_path / "taught")
    assert counts["track"] == "captioned" and counts["rollouts"] == counts["successful"] > 0
    assert all(in_row(row) in sent and json.loads(row.completion) for row in rows)
    assert {row.kind for row in rows} == {"write", "query", "act"}

    with pytest.raises(InputError, match=r"`track`: .* captioned"):
        export_sft(lived, tmp_path / "other", teacher=tmp_path / "run", track="vision")
    shutil.rmtree(tmp_path / "run" / "replies")
    with pytest.raises(InputError, match="has no reply"):
        export_sft(lived, tmp_path / "lost", teacher=tmp_path / "run", executor=inline)


def test_the_rare_cases_are_there_and_no_pair_repeats_a_query(captioned):
    rows = rows_of(captioned)
    assert {row.case for row in rows if row.kind == "act"} >= {"start", "later"}
    assert set(Counter((row.episode[:-2], row.completion) for row in rows if row.kind == "query").values()) == {1}
    assert all(stored.kind == stored.read().kind for stored in Supervision(captioned))
    writes = [row.completion for row in rows if row.kind == "write"]
    assert '{"notes":[]}' in writes
    assert any('"correction"' in write for write in writes) and any('"handed"' in write for write in writes)


def test_a_caption_names_what_is_in_view_and_in_no_group(captioned):
    rows = [row for row in rows_of(captioned, "write") if '"caption"' in row.completion]
    assert len(rows) >= 4
    for row in rows:
        (note,) = Write.model_validate_json(row.completion).notes
        for name in note.caption.removeprefix("farther off: ").split(", "):
            assert name in text_of(row.prompt) and not any(name in group.objects for group in note.seen)


def test_an_empty_bin_is_labelled_in_and_an_empty_table_on(lived):
    episode = next(one for one in lived.episodes() if any("garbage can" in at.name for at in one.home.receptacles))
    for relation in ("in", "on"):
        name = next(
            one.name
            for one in episode.home.receptacles
            if (one.relation, one.name, one.door) == (relation, one.place, None) and "sink" not in one.name
        )
        (note,) = teach(episode, (Step(0, "den", f"goto {name}", seen=(Seen(name, "thing"),)),), Body())
        assert [(group.relation, group.support, group.objects) for group in note.seen] == [(relation, name, [])]


def test_objects_with_boxes_are_listed_by_rows_from_left_to_right(lived):
    boxes = {"fork": (60, 10, 70, 20), "mug": (50, 50, 60, 70), "pen": (10, 55, 20, 68), "vase": (5, 8, 15, 22)}
    seen = (Seen("desk", "desk"), *(Seen(name, name, None, "on", "desk", box=box) for name, box in boxes.items()))
    (note,) = teach(next(lived.episodes()), (Step(0, "study", "goto desk", seen=seen),), Body())
    assert [group.objects for group in note.seen] == [["pen", "mug"], ["vase", "fork"]]


def test_a_life_gives_what_eval_sends_and_its_run_can_teach(train_lives, tmp_path, inline, monkeypatch):
    sent = set(map(in_request, mimic(train_lives, "captioned", tmp_path, inline, monkeypatch)))
    rows = rows_of(tmp_path / "rows")
    assert all(in_row(row) in sent for row in rows)
    assert any('"about"' in row.completion for row in rows) and any('"told"' in row.completion for row in rows)
    assert not any('"seen"' in row.completion for row in rows), "its captions are copied, so no model is asked"
    counts = export_sft(train_lives, tmp_path / "taught", teacher=tmp_path / "run", executor=inline)
    assert counts["rollouts"] > counts["successful"] / 2 > 2
    assert all(in_row(row) in sent for row in rows_of(tmp_path / "taught"))


def test_a_recovery_follows_a_failure_and_does_not_repeat_it(lived, tmp_path, inline, monkeypatch):
    monkeypatch.setattr(teachers, "_SLIP", 1.0)
    kept, keep = [], export.Selection._keep  # An export keeps only some of these.
    monkeypatch.setattr(export.Selection, "_keep", lambda selection, row: kept.append(row) or keep(selection, row))
    counts = export_sft(lived, tmp_path, track="captioned", executor=inline)
    recoveries = [row for row in kept if (row.kind, row.case) == ("act", "recovery")]
    assert len({row.episode for row in recoveries}) == counts["successful"] >= counts["kinds"]["act"]["recovery"] >= 6
    for row in recoveries:
        assert "(failed)" in text_of(row.prompt)
        assert f": {json.loads(row.completion)['actions'][0]} (failed)" not in text_of(row.prompt)


def test_the_first_plan_of_each_episode_can_be_carried_out(captioned, lived):
    episodes = {episode.id: episode for episode in lived.episodes()}
    plans = [row for row in rows_of(captioned, "act") if row.case == "start"]
    assert len(plans) >= 6
    for row in plans:
        environment = open_environment(episodes[row.episode], open_backend(), "vision")
        list(environment.history())
        assert all(environment.act(action).ok for action in json.loads(row.completion)["actions"])
        assert not any(move.memory_error for move in environment.moves)


def test_failed_rollouts_give_only_writes(lived, tmp_path, inline, monkeypatch):
    monkeypatch.setattr(teachers.RuleDecider, "act", lambda request: Plan(actions=["done"]))
    counts = export_sft(lived, tmp_path, track="captioned", executor=inline)
    assert (counts["rollouts"], counts["successful"]) == (8, 0)
    assert {stored.kind for stored in Supervision(tmp_path)} == {"write"}


def test_vision_notes_name_only_what_is_recognisable_or_named(vision, filmed):
    episodes, named = {episode.id: episode for episode in filmed.episodes()}, 0
    for row in rows_of(vision, "write"):
        history = episodes[row.episode].history
        for note in Write.model_validate_json(row.completion).notes:
            if note.step < len(history.steps):
                assert history.instruction not in text_of(row.prompt)
                items = {thing.name for thing in history.steps[note.step].seen if thing.relation in ("on", "in")}
                for group in note.seen:
                    assert items.issuperset(group.objects)
                    assert group.support in items or mentions(text_of(row.prompt), group.support)
                    named += len(group.objects)
    assert named


def teach(episode, steps, body):
    episode = replace(episode, history=replace(episode.history, steps=(Entry("hall", "goto hall shelf", ""),)))
    teacher = RuleTeacher(episode, load_templates(), lambda *recorded: None, Random(0))
    return teacher.write(WriteRequest("vision", steps, body, {}, {})).notes


def test_a_compartment_that_was_never_named_is_left_out_of_a_label(lived):
    seen = (
        Seen("desk", "desk"),
        Seen("desk top drawer", "drawer", None, "in", "desk", "open"),
        Seen("red mug", "mug", "red", "on", "desk"),
        Seen("blue pen", "pen", "blue", "in", "desk left drawer"),
        Seen("desk left drawer", "drawer", None, "part of", "desk", "open"),
    )
    steps = (Step(0, "study", "goto desk", seen=seen), Step(1, "study", "open desk left drawer", seen=seen))
    before, after = (note.model_dump_json() for note in teach(next(lived.episodes()), steps, Body()))
    assert "red mug" in before and "desk left drawer" not in before
    assert "blue pen" in after


def test_a_correction_is_labelled_though_its_place_has_not_been_visited(lived):
    step = Step(0, "study", "put desk", speech="No, that belongs on the hall shelf.")
    (note,) = teach(next(lived.episodes()), (step,), Body("desk", "red mug"))
    assert (note.correction.item, note.correction.destination) == ("red mug", "hall shelf")


def test_a_told_move_is_labelled_though_the_history_never_shows_its_place(lived):
    episode = next(lived.episodes())
    home, bare = episode.home, replace(episode, history=replace(episode.history, steps=()))
    item, place = home.items[0].name, home.places[-1].name
    step = Step(0, "hall", "goto nook", speech=f"The {item} is at the {place} now.")
    teacher = RuleTeacher(bare, load_templates(), lambda *_: None, Random(0))
    (note,) = teacher.write(WriteRequest("captioned", (step,), Body(), {}, {})).notes
    assert [(group.support, group.objects) for group in note.told] == [(place, [item])]


def test_the_test_split_is_refused_even_under_another_name(dataset, tmp_path, inline):
    with pytest.raises(InputError, match="its split is test"):
        export_sft(open_dataset(dataset), tmp_path / "rows")
    assert not (tmp_path / "rows").exists()
    renamed = open_dataset(dataset)
    renamed.settings["split"] = "train"
    with pytest.raises(InputError, match=r"FloorPlan\d+ is a room of the test split"):
        export_sft(renamed, tmp_path / "rows", track="captioned", executor=inline)


def test_a_life_with_test_wordings_is_refused_in_a_train_home(lives, train_lives):
    episode = replace(next(open_dataset(lives).episodes()), home=next(train_lives.episodes()).home)
    with pytest.raises(InputError, match="wording of the test split"):
        refuse_test_content(episode)


def test_a_test_wording_is_refused_in_a_train_home(lived):
    episode = next(lived.episodes())
    instruction = wordings("test")["fetch"][0].format(item="red mug", goal="kitchen counter")
    with pytest.raises(InputError, match="wording of the test split"):
        refuse_test_content(replace(episode, history=replace(episode.history, instruction=instruction)))


def test_the_same_export_mends_only_what_is_damaged_and_another_is_refused(
    captioned, lived, tmp_path, inline, monkeypatch
):
    copy = shutil.copytree(captioned, tmp_path / "rows")
    damaged = min(copy.glob("data/*"))
    damaged.write_bytes(damaged.read_bytes()[:100])
    with pytest.raises(InputError, match=f"{damaged.name}: missing or changed"):
        Supervision(copy)
    ran, run = [], export._PairJob.run
    monkeypatch.setattr(export._PairJob, "run", lambda job, send: ran.append(job.key) or run(job, send))
    export_sft(lived, copy, track="captioned", options={"batch": "1"}, executor=inline)
    assert ran == [damaged.stem]
    assert Supervision(copy).digest == Supervision(captioned).digest
    with pytest.raises(InputError, match=r"options\.batch was '1'"):
        export_sft(lived, copy, track="captioned", options={"batch": "2"}, executor=inline)


def test_the_datasets_library_reads_frames_from_the_files(vision):
    datasets = pytest.importorskip("datasets")
    row = datasets.Dataset(pq.read_table(min(vision.glob("data/*"))))[0]
    assert row["images"][0].size == (500, 500)
    assert [turn["role"] for turn in row["prompt"] + row["completion"]] == ["system", "user", "assistant"]


def test_the_command_counts_its_rows(cli, lived, tmp_path):
    done = cli("export", "sft", lived.folder, "--out", tmp_path, "--track", "Captioned", "--workers", 1, "--json")
    assert json.loads(done.stdout)["rows"] == len(rows_of(tmp_path)), done.stderr


def test_stats_describes_rows(cli, captioned):
    figures, queries = json.loads(cli("stats", captioned, "--json").stdout), rows_of(captioned, "query")
    assert figures["rows"] == len(rows_of(captioned)) and figures["track"] == "captioned"
    assert figures["kinds"]["query"]["distinct_replies"] == len({row.completion for row in queries})
    captions = sum('"caption"' in row.completion for row in rows_of(captioned, "write"))
    assert figures["kinds"]["write"]["fields"]["caption"] == captions
    assert "write: caption" in cli("stats", captioned).stdout


def test_rows_of_format_1_take_their_kinds_in_turn(captioned, tmp_path):
    copy = shutil.copytree(captioned, tmp_path / "rows")
    manifest = json.loads((copy / "supervision.json").read_text())
    shards = [{name: value for name, value in shard.items() if name != "kinds"} for shard in manifest["shards"]]
    (copy / "supervision.json").write_text(json.dumps(manifest | {"format": 1, "shards": shards}))
    assert [stored.kind for stored in Supervision(copy)][:5] == ["write", "query", "act", "write", "query"]

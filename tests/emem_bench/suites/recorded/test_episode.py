"""Recorded episodes under the commands that every suite shares."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from emem_agent import InputError
from emem_bench.datasets.importing import import_episodes
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.contract import Pair
from emem_bench.env.opening import open_environment
from emem_bench.suites.recorded.checks import recorded_fault
from emem_bench.suites.recorded.log import read_log
from emem_eval import evaluate, run_episode
from emem_eval.dialogue.export import export_lmeb
from model_server import ModelServer
from runs import wander
from scene_builder.backends import open_backend

EXAMPLE = Path(__file__).parents[4] / "examples/log/day.csv"


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    return import_episodes(read_log(EXAMPLE), tmp_path_factory.mktemp("logged") / "dataset")


@pytest.fixture
def episode(logged):
    return next(logged.episodes())


@pytest.mark.parametrize(
    ("number", "said", "action", "ending"),
    [
        (0, "goto bed", "goto bed", "goal"),
        (0, "Go to the bed.", "goto bed", "goal"),
        (0, "goto sofa", "goto sofa", "memory_error"),
        (0, "done", "done", "gave_up"),
        (0, "goto attic", "goto attic", "step_limit"),
        (0, "hm", "hm", "step_limit"),
        (3, "goto right drawer", "open right drawer", "goal"),
        (3, "close right drawer", "close right drawer", "step_limit"),
        (3, "open the drawer", "open the drawer", "step_limit"),
    ],
)
def test_a_task_ends_with_its_one_reply(episode, number, said, action, ending):
    environment = open_environment(episode, open_backend("none"), "captioned")
    for _ in range(number + 1):
        list(environment.history())
    before = environment.task()
    move = environment.act(said)
    assert (move.action, environment.ending, move.memory_error) == (action, ending, ending == "memory_error")
    assert before.steps_left == 1 and environment.task() == replace(before, steps_left=0)


class Looker:
    def __init__(self):
        self.steps = []

    def observe(self, step):
        self.steps.append(step)

    def act(self, task):
        return task.actions[0]


def test_an_episode_brings_its_frames_and_the_vision_track_no_captions(episode):
    results = run_episode(agent := Looker(), episode, "vision")
    assert [result.number for result in results] == [0, 1, 2, 3] and not any(step.seen for step in agent.steps)
    assert [(step.index, bool(step.image)) for step in agent.steps] == [(n, n not in (4, 5)) for n in range(7)]


@pytest.mark.parametrize("agent", ["emem", "full-context", "retrieve", "no-memory", "informed"])
def test_a_model_can_drive_each_agent_where_some_steps_have_no_frame(logged, tmp_path, agent):
    with ModelServer(wander) as server:
        given = {"model": "openai/test", "base_url": server.url, "memory": "bm25" if agent == "retrieve" else None}
        summary = evaluate(logged, agent, tmp_path / "run", track="vision", workers=0, **given)
    assert summary["complete"] and summary["frames_sent"] and not summary["endings"]["agent_error"]
    assert summary["episodes"] == 4 <= summary["model_calls"]


def test_a_run_that_was_cut_short_resumes_on_workers_to_the_same_rows(logged, tmp_path):
    whole = evaluate(logged, "emem", tmp_path / "run", workers=0)
    rows = (results := tmp_path / "run/results.jsonl").read_text()
    results.write_text("".join(rows.splitlines(keepends=True)[:2]))
    assert evaluate(logged, "emem", tmp_path / "run", workers=1) == whole and results.read_text() == rows
    assert (whole["histories"], whole["mean"]["pair_success"]) == (1, None)
    assert whole["mean"]["chance"] == pytest.approx((1 / 3 + 1 / 4 + 1 / 3 + 1 / 2) / 4)
    assert evaluate(logged, "oracle", tmp_path / "some", families=["events"], workers=0)["episodes"] == 2


def test_the_commands_import_count_and_refuse(cli, tmp_path):
    made = json.loads(cli("import", "log", EXAMPLE, "--out", out := tmp_path / "out", "--workers", 1, "--json").stdout)
    figures = json.loads(cli("stats", out, "--json").stdout)
    assert (made["episodes"], made["histories"], made["digest"]) == (4, 1, figures["digest"])
    assert [figures[name] for name in ("suite", "episodes", "steps", "frames")] == ["recorded", 4, 7, 5]
    for words in ["audit"], ["play", "--out", tmp_path / "no"], ["export", "hf", "--out", tmp_path / "no"]:
        refused = cli(*words, out)
        assert refused.returncode == 2 and "recorded" in refused.stderr and not (tmp_path / "no").exists()


def test_a_back_end_or_depth_is_refused(logged, tmp_path):
    for asked in {"backend": "embedded"}, {"senses": ["depth"]}:
        with pytest.raises(InputError, match="back end"):
            evaluate(logged, "oracle", tmp_path / "run", workers=0, **asked)
        shutil.rmtree(tmp_path / "run", ignore_errors=True)


def test_deciding_steps_make_an_lmeb_task_set(logged, tmp_path):
    assert export_lmeb(logged.folder, tmp_path) == {"queries": 4, "documents": 7, "subsets": ["events", "sights"]}


def test_damage_is_named(episode):
    assert recorded_fault(episode, episode.frames()) is None
    assert "at step 0" in recorded_fault(episode, None) and "cannot be read" in recorded_fault(episode, b"no archive")
    first, *others = episode.key.verdicts
    for verdicts, message in [
        (others, "4 questions, and its key answers 3"),
        ([replace(first, right=("goto moon",)), *others], "task 0 needs a right and a wrong answer"),
        ([replace(first, evidence=((3,),)), *others], "deciding steps of task 0"),
    ]:
        damaged = replace(episode, key=replace(episode.key, verdicts=tuple(verdicts)))
        with pytest.raises(InputError, match=f"recorded-00000-a is damaged: .*{message}"):
            PackedPair.of(Pair("recorded-00000", (damaged,))).unpack()

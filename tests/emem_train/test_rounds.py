"""A student's own mistakes, and the rounds that learn from them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file

from emem_agent import InputError
from emem_agent.actor import Plan
from emem_agent.models.local import LocalClient
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.opening import open_environment
from emem_train import rounds
from emem_train.data import teachers
from emem_train.data.export import export_sft
from emem_train.data.labels import text_of
from emem_train.data.supervision import Supervision
from emem_train.sft.checkpoints import ADAPTER, latest
from emem_train.sft.config import Training
from emem_train.sft.training import train
from model_server import ModelServer
from scene_builder.backends import open_backend


def coached(dataset, folder, inline, plan, **more):
    with ModelServer(lambda request: {"actions": plan}, count=lambda request: None) as server:
        student = {"student": "openai/test", "base_url": server.url, "decides": ["act"]}
        return export_sft(dataset, folder, track="captioned", executor=inline, **student, **more)


@pytest.fixture(autouse=True)
def _no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def test_the_states_are_the_student_s_and_the_labels_win_from_them(lived, tmp_path, inline):
    counts = coached(lived, tmp_path, inline, ["juggle"], pairs=["passive-00000"])
    rows = [stored.read() for stored in Supervision(tmp_path)]
    assert (counts["rollouts"], counts["successful"]) == (2, 0)
    assert {(row.kind, row.case) for row in rows} == {("act", "start"), ("act", "recovery")}
    for row in rows:
        environment = open_environment(lived.episode(row.episode), open_backend(), "vision")
        list(environment.history())
        for _ in range(text_of(row.prompt).count("juggle (failed)")):
            environment.act("juggle")
        assert all(environment.act(action).ok for action in json.loads(row.completion)["actions"])
        assert environment.ending == "goal"


def test_a_label_that_would_not_win_is_dropped(lived, tmp_path, inline, monkeypatch):
    def wander(request):
        return Plan(actions=[next(action for action in request.task.actions if action.startswith("goto"))])

    monkeypatch.setattr(teachers.RuleDecider, "act", wander)
    assert coached(lived, tmp_path, inline, ["juggle"], pairs=["passive-00000"])["rows"] == 0


def test_a_student_that_is_right_gives_no_rows(lived, tmp_path, inline, monkeypatch):
    plans, act = [], teachers.RuleDecider.act
    monkeypatch.setattr(teachers.RuleDecider, "act", lambda request: plans.append(act(request)) or plans[-1])
    with ModelServer(lambda request: plans[-1].model_dump(), count=lambda request: None) as server:
        student = {"student": "openai/test", "base_url": server.url, "decides": ["act"], "pairs": ["passive-00000"]}
        counts = export_sft(lived, tmp_path, track="captioned", executor=inline, **student)
    assert (counts["successful"], counts["rows"]) == (2, 0)


def test_a_student_is_coached_through_a_life(train_lives, tmp_path, inline):
    counts = coached(train_lives, tmp_path, inline, ["done"])
    assert counts["successful"] == 0 and counts["rollouts"] >= counts["kinds"]["act"]["start"] > counts["rollouts"] / 2


@pytest.fixture
def config(settings, text_qwen, captioned, tmp_path, monkeypatch):
    send = LocalClient.send  # A model this small learns no valid reply, so its replies are cut short.
    monkeypatch.setattr(
        LocalClient, "send", lambda self, one: send(self, replace(one, prompt=replace(one.prompt, max_tokens=4)))
    )
    changes = {"model": str(text_qwen), "data": captioned, "steps": 2, "validation_rows": 0}
    return Training(**settings | changes, out=tmp_path / "first")


def test_rounds_train_on_from_each_other_and_resume(config, lived, tmp_path, inline, monkeypatch):
    def run(count, **more):
        given = {"rounds": count, "episodes": 2, "decides": ["query"], "learning_rate": 1e-6} | more
        return rounds.run_rounds(config, lived, tmp_path / "rounds", lambda: inline, **given)

    first = run(1)
    model = tmp_path / "rounds" / "round-1" / "model"
    written, before, after = (
        (model / ADAPTER).stat().st_mtime_ns,
        *(load_file(at / ADAPTER) for at in (config.out, model)),
    )
    assert first["model"] == str(model) and first["rounds"][0]["kinds"]["query"]
    moved = max(float((after[name] - before[name]).abs().max()) for name in before)
    assert 0 < moved < 1e-4 < max(float(before[name].abs().max()) for name in before if "lora_B" in name)

    both = run(2)
    assert both["rounds"][0] == first["rounds"][0] and (model / ADAPTER).stat().st_mtime_ns == written
    played = [{shard.pair for shard in Supervision(tmp_path / f"rounds/round-{n}/rows").shards} for n in (1, 2)]
    assert played[0] != played[1]
    trained = json.loads((tmp_path / "rounds/round-2/model/training.json").read_text())["settings"]
    assert trained["rows"] == 2 * sum(one["rows"] for one in both["rounds"])

    card = (tmp_path / "rounds/round-2/model/README.md").read_text()
    assert f"{trained['rows'] // 2} are `mistakes` rows" in card and f"`hf/{model}` erred" in card

    shutil.rmtree(tmp_path / "rounds/round-2/model")
    monkeypatch.setattr(LocalClient, "send", None)
    assert run(2) == both
    with pytest.raises(InputError, match="episodes was 2 and is now 4"):
        run(2, episodes=4)


def test_a_round_trains_on_from_a_full_fine_tune(config, lived, tmp_path, inline):
    tied = shutil.copytree(config.model, tmp_path / "tied")
    shape = transformers.AutoConfig.from_pretrained(tied, tie_word_embeddings=True)
    transformers.AutoModelForCausalLM.from_config(shape).save_pretrained(tied)
    config = config.model_copy(update={"method": "full", "model": str(tied), "precision": "bf16"})
    given = {"episodes": 2, "decides": ["query"], "learning_rate": 1e-6}
    model = Path(rounds.run_rounds(config, lived, tmp_path / "rounds", lambda: inline, **given)["model"])
    folders = tied, config.out, model, latest(model)
    base, first, second, exact = (load_file(folder / "model.safetensors") for folder in folders)
    assert base.keys() == second.keys()
    assert [{weight.dtype for weight in some.values()} for some in (second, exact)] == [
        {torch.bfloat16},
        {torch.float32},
    ]
    moved = [max(float((exact[name] - start[name]).abs().max()) for name in base) for start in (first, base)]
    assert 0 < moved[0] < 1e-4 < moved[1]
    loaded = transformers.AutoModelForCausalLM.from_pretrained(latest(model))
    assert loaded.dtype == torch.bfloat16 and loaded.lm_head.weight is loaded.get_input_embeddings().weight


def test_test_homes_are_refused_before_any_training(config, dataset, tmp_path, inline):
    test = open_dataset(dataset)
    with pytest.raises(InputError, match="its split is test"):
        rounds.run_rounds(config, test, tmp_path / "rounds", lambda: inline)
    test.settings["split"] = "train"
    with pytest.raises(InputError, match="room of the test split"):
        rounds.run_rounds(config, test, tmp_path / "rounds", lambda: inline)
    assert not config.out.exists() and not (tmp_path / "rounds").exists()


def test_an_adapter_of_another_shape_is_refused(config, tmp_path):
    train(config)
    with pytest.raises(InputError, match=r"adapter: .* another model, lora_rank"):
        train(config.model_copy(update={"adapter": config.out, "lora_rank": 4, "out": tmp_path / "second"}))

import json
import math
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers
import trl
import yaml
from safetensors.torch import load_file

import stock_loading
from emem_agent import InputError, Prompt
from emem_agent.models import ModelSpec, Request, connect, load_processor
from emem_agent.models.local import LocalClient
from emem_agent.models.processors import encode
from emem_bench.storage.config import settle
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.settings import Evaluation
from emem_eval.scoring.run import Run
from emem_train.data.supervision import Supervision
from emem_train.sft import sizing, weights
from emem_train.sft.checkpoints import ADAPTER, OPTIMISER, checkpoints
from emem_train.sft.config import Training
from emem_train.sft.encoding import RowEncoder
from emem_train.sft.trainer import Trainer
from emem_train.sft.training import prepare, train

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def trained(once, settings):
    """An uninterrupted run in one process."""
    return once("train-whole", lambda folder: train(Training(**settings, out=folder, merge=True)))


@pytest.fixture(scope="module")
def in_full(settings):
    return settings | {"method": "full", "steps": 4, "save_every": 2, "learning_rate": 0.003}


@pytest.fixture(scope="module")
def fully_trained(once, in_full):
    return once("train-full", lambda folder: train(Training(**in_full, out=folder, merge=True)))


def config_file(folder, settings):
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump(settings | {"out": str(folder / "out")}))
    return path


def losses(folder):
    return json.loads((folder / "loss.json").read_text())


def test_the_loss_of_each_kind_falls_and_is_reported(trained):
    validation = losses(trained)["validation"]
    assert set(validation) == {"write", "query", "act"}
    assert all(series["12"] < 0.95 * series["0"] for series in validation.values())
    card = (trained / "README.md").read_text()
    assert f"{validation['act']['12']:.4f}" in card and "--option batch=2" in card
    assert (trained / "loss.png").read_bytes().startswith(b"\x89PNG")
    assert [path.name for path in checkpoints(trained)] == ["step-9", "step-12"]
    assert not [path for path in trained.rglob("*") if path.suffix in (".pt", ".pth", ".bin", ".pkl")]
    assert not {"tensorboard", "wandb", "episodes"} & {path.name for path in trained.iterdir()}


def test_a_killed_run_resumes_to_the_same_weights_and_is_evaluated(
    trained, settings, filmed, tmp_path, inline, monkeypatch
):
    config, out = config_file(tmp_path, settings), tmp_path / "out"
    with subprocess.Popen([sys.executable, "-m", "emem_bench", "train", config]) as process:
        while not checkpoints(out) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert checkpoints(out) and not (out / ADAPTER).exists()
    with pytest.raises(InputError, match=r"learning_rate was 0\.01 and is now 0\.5"):
        train(settle(Training, config, {"learning_rate": 0.5}))

    assert 0 < train(settle(Training, config, {}))["resumed_from"] < 12
    torch.testing.assert_close(load_file(out / ADAPTER), load_file(trained / ADAPTER))
    assert losses(out)["train"] == pytest.approx(losses(trained)["train"])

    # A model this small learns no valid reply, so the scores mean nothing, and its replies are cut short.
    asked = Evaluation(agent="emem", model=f"hf/{out}", limit=2, options={"batch": "32"}, renderer="cpu")
    send = LocalClient.send
    monkeypatch.setattr(
        LocalClient, "send", lambda self, one: send(self, replace(one, prompt=replace(one.prompt, max_tokens=8)))
    )
    summary = evaluate(filmed, asked, tmp_path / "run", inline)
    assert summary["complete"] and summary["episodes"] == 2 and summary["model_calls"] >= 2
    assert not {"agent_error", "infrastructure_error"} & {r.ending for r in Run(tmp_path / "run").results().values()}


def test_muon_learns_and_resumes_to_the_same_weights(settings, tmp_path):
    config = Training(**settings | {"optimiser": "Muon", "steps": 6}, out=tmp_path)
    train(config)
    assert all(series["6"] < series["0"] for series in losses(tmp_path)["validation"].values())
    assert all(name.endswith("/momentum_buffer") for name in load_file(checkpoints(tmp_path)[0] / OPTIMISER))
    unbroken = (tmp_path / ADAPTER).rename(tmp_path / "unbroken")
    shutil.rmtree(checkpoints(tmp_path)[-1])
    assert train(config)["resumed_from"] == 3
    torch.testing.assert_close(load_file(tmp_path / ADAPTER), load_file(unbroken))


def test_two_processes_give_the_loss_of_one(trained, settings, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # --multi_gpu only picks torch's launcher: with no GPU, the two processes meet through gloo.
    launch = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port}".split()
    command = [sys.executable, "-m", "accelerate.commands.launch", *launch, "-m", "emem_bench", "train"]
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [*command, config_file(tmp_path, settings), "--json"],
        env=os.environ | loopback,
        capture_output=True,
        text=True,
        timeout=1800,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["processes"] == 2
    two, one = losses(tmp_path / "out"), losses(trained)
    assert two["train"] == pytest.approx(one["train"], rel=1e-3)
    for kind, series in one["validation"].items():
        assert two["validation"][kind] == pytest.approx(series, rel=1e-3)


def test_the_adapter_and_the_merged_model_are_the_model_that_was_validated(trained, settings):
    course, _ = prepare(Training(**settings, out=trained))
    rows = [stored.read() for stored in course.validation if stored.kind == "act"]
    merged = transformers.AutoModelForImageTextToText.from_pretrained(trained / "merged")
    encoder = RowEncoder(str(trained / "merged"))
    with torch.no_grad():
        loss = sum(float(merged(**encoder.encode(row)).loss) for row in rows) / len(rows)
    assert loss == pytest.approx(losses(trained)["validation"]["act"]["12"], rel=1e-3)

    request = Request(replace(rows[0].prompt, max_tokens=12))
    adapter, whole, base = (
        connect(ModelSpec.parse(f"hf/{folder}")).send(request)
        for folder in (trained, trained / "merged", settings["model"])
    )
    assert adapter.text == whole.text != base.text
    assert adapter.prompt_tokens == course.encoder.count(rows[0])[0]


def test_stock_libraries_load_what_is_saved_in_a_fresh_process(trained, fully_trained, qwen):
    folders = [str(folder) for folder in (qwen, trained, trained / "merged", checkpoints(trained)[-1], fully_trained)]
    done = subprocess.run(
        [sys.executable, "-I", stock_loading.__file__, *folders], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    ours = encode(load_processor(str(trained)), Prompt("act", "", (stock_loading.frame(), stock_loading.TEXT)))
    for one in seen.values():
        assert (one["processor"], one["fps"], one["tokens"]) == ("Qwen3VLProcessor", 3, ours["input_ids"][0].tolist())
    base, full = (seen.pop(str(folder))["logits"] for folder in (qwen, fully_trained))
    merged = pytest.approx(seen[str(trained / "merged")]["logits"], abs=1e-3)
    assert len(seen) == 5 and all(one["logits"] == merged for one in seen.values())
    assert base != merged and full != pytest.approx(base, abs=1e-3)


def test_video_settings_are_kept_from_a_base_that_nests_them(trained, tmp_path):
    base = shutil.copytree(trained / "merged", tmp_path / "base")
    nested = json.loads((base / "processor_config.json").read_text()) | {"video_processor": {"fps": 7}}
    (base / "processor_config.json").write_text(json.dumps(nested))
    RowEncoder(str(base), short_system=True).save(tmp_path / "saved")
    assert json.loads((tmp_path / "saved/video_preprocessor_config.json").read_text()) == {"fps": 7}
    assert (tmp_path / "saved/chat_template.jinja").read_text() == (base / "chat_template.jinja").read_text()


def test_full_fine_tuning_moves_every_weight_of_the_language_model_and_no_other(fully_trained, qwen):
    before, after = (load_file(folder / "model.safetensors") for folder in (qwen, fully_trained))
    assert before.keys() == after.keys()
    assert all(torch.equal(before[name], after[name]) == ("visual" in name) for name in before)
    assert all(series["4"] < series["0"] for series in losses(fully_trained)["validation"].values())
    assert not (fully_trained / "merged").exists() and not (fully_trained / ADAPTER).exists()
    assert transformers.AutoConfig.from_pretrained(fully_trained).get_text_config().use_cache
    card = (fully_trained / "README.md").read_text()
    assert "A full fine-tune of" in card and "lora" not in card.lower()


def test_full_fine_tuning_resumes_to_the_same_weights(fully_trained, in_full, tmp_path):
    out = shutil.copytree(fully_trained, tmp_path / "out")
    (out / "model.safetensors").unlink()
    (checkpoints(out)[-1] / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"damaged, delete .*step-4"):
        train(Training(**in_full, out=out))
    shutil.rmtree(checkpoints(out)[-1])
    assert train(Training(**in_full, out=out))["resumed_from"] == 2
    torch.testing.assert_close(*(load_file(folder / "model.safetensors") for folder in (out, fully_trained)))


def test_the_estimate_for_full_fine_tuning_is_what_a_checkpoint_holds_and_the_gradients(
    fully_trained, in_full, tmp_path
):
    memory = sizing.dry_run(Training(**in_full, out=tmp_path))["memory_gib"]
    held, moments = (
        sum(tensor.nbytes for tensor in load_file(checkpoints(fully_trained)[-1] / name).values() if tensor.ndim)
        for name in ("model.safetensors", OPTIMISER)
    )
    assert memory["weights"] * 2**30 == held
    assert memory["gradients and optimiser"] * 2**30 == 1.5 * moments


def test_a_lora_run_is_identified_as_in_the_first_release(settings, tmp_path):
    assert set(Training(**settings, out=tmp_path, report_to="wandb", validation_dataset="val").identity()) == {
        *("model", "keep", "short_system", "epochs", "steps", "rows_per_step", "optimiser", "learning_rate"),
        *("warmup", "seed", "lora_rank", "lora_alpha", "lora_layers", "lora_vision", "precision"),
    }


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"method": "Full", "lora_rank": 64}, "lora_rank: it has no effect with `method: full`"),
        ({"method": "full", "adapter": "earlier"}, "adapter: it has no effect"),
        ({"full_vision": True}, "full_vision: it has no effect with `method: lora`"),
        ({"method": "full", "optimiser": "muon"}, "needs adamw"),
        ({"method": "all"}, "method: Input should be 'lora' or 'full'"),
        ({"report_to": "mlflow"}, "report_to: Input should be 'tensorboard' or 'wandb'"),
        ({"validation_episodes": 8}, "validation_episodes: it needs validation_dataset"),
    ],
)
def test_settings_that_do_not_go_together_are_named(given, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        settle(Training, config_file(tmp_path, {"model": "any", "data": "rows"} | given), {})


def test_the_loss_is_trls_own(settings, tmp_path):
    course, args = prepare(Training(**settings, out=tmp_path))
    trainer = Trainer(weights.load_base(course.config), course, args, course.train)
    batch = course.encoder.batch([stored.read() for stored in course.train[:3]])
    for count in (None, 500):
        theirs = trl.SFTTrainer.compute_loss(trainer, trainer.model, dict(batch), num_items_in_batch=count)
        torch.testing.assert_close(trainer.compute_loss(trainer.model, batch, num_items_in_batch=count), theirs)


def test_a_finished_run_is_not_trained_again_and_a_damaged_checkpoint_is_named(trained, settings, tmp_path):
    out = shutil.copytree(trained, tmp_path / "out")
    before = (out / ADAPTER).stat().st_mtime_ns
    assert train(Training(**settings, out=out))["steps"] == 12
    assert (out / ADAPTER).stat().st_mtime_ns == before

    (out / ADAPTER).unlink()
    assert train(Training(**settings, out=out))["resumed_from"] == 12
    assert (out / ADAPTER).read_bytes() == (trained / ADAPTER).read_bytes()

    (out / ADAPTER).unlink()
    (checkpoints(out)[-1] / ADAPTER).write_bytes(b"cut")
    with pytest.raises(InputError, match=r"damaged.*Delete .*step-12"):
        train(Training(**settings, out=out))


@pytest.mark.skipif(torch.accelerator.is_available(), reason="Training would not use the CPU.")
@pytest.mark.parametrize(
    ("precision", "native", "warned"), [("bf16", False, True), ("bf16", True, False), ("fp32", False, False)]
)
def test_emulated_bf16_is_warned_of(settings, tmp_path, monkeypatch, caplog, precision, native, warned):
    monkeypatch.setattr("emem_train.sft.training._cpu_has_bf16", lambda: native)
    prepare(Training(**settings | {"precision": precision}, out=tmp_path))
    assert ("precision: fp32" in caplog.text) == warned


def test_a_text_model_trains_in_bf16_in_batches_on_its_top_layer(settings, text_qwen, captioned, tmp_path):
    changes = {"model": str(text_qwen), "data": captioned, "precision": "bf16", "batch_size": 2, "lora_layers": 1}
    summary = train(Training(**settings | changes | {"steps": 2, "validation_rows": 0}, out=tmp_path))
    assert math.isfinite(summary["loss"]["last"]) and summary["validation"] == {}
    adapter = load_file(tmp_path / ADAPTER)
    assert all(".layers.1." in name and weight.any() for name, weight in adapter.items())


def test_sizing_needs_no_weights_and_writes_nothing(settings, qwen, tmp_path):
    shape = shutil.copytree(qwen, tmp_path / "shape", ignore=shutil.ignore_patterns("*.safetensors"))
    config = Training(**settings | {"model": str(shape), "validation_rows": 0}, out=tmp_path / "out")
    plan = sizing.dry_run(config)
    assert plan["rows"] == len(list(Supervision(settings["data"])))
    assert plan["parameters"] == sum(weight.numel() for weight in load_file(qwen / "model.safetensors").values())
    assert 0 < plan["supervised"] < plan["tokens"]
    seeing = sizing.dry_run(config.model_copy(update={"lora_vision": True, "activation_checkpointing": False}))
    assert seeing["trained_parameters"] > plan["trained_parameters"]
    assert seeing["memory_gib"]["total"] > plan["memory_gib"]["total"]
    timing = sizing.time_steps(config, 1)
    assert timing["tokens_per_second"] > 0 and timing["steps"] == 12
    with pytest.raises(InputError, match="cannot load"):
        train(config)
    assert not config.out.exists()


def test_a_step_must_divide_into_batches(settings, tmp_path):
    with pytest.raises(InputError, match="rows_per_step: 2 is not a multiple"):
        train(Training(**settings, out=tmp_path, batch_size=3))


@pytest.mark.parametrize("name", ["train_8b.yaml", "train_smollm2_cpu.yaml", "train_smolvlm_cpu.yaml"])
def test_the_shipped_configs_are_valid(name):
    config = settle(Training, ROOT / "configs" / name, {})
    assert config.out.parent.name == "runs" and config.merge == (name == "train_8b.yaml")


def test_the_connector_is_adapted_without_the_blocks_of_the_tower(settings, tmp_path):
    config = Training(**settings, out=tmp_path, lora_vision="connector")
    seeing = [name for name in weights.lora_for(weights.load_base(config), config).target_modules if "visual" in name]
    assert seeing and all("merger" in name for name in seeing)

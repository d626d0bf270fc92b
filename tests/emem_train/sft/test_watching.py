"""What is shown of a run beside its loss: success on validation episodes, and the trackers."""

import json
import shutil
import sys
from dataclasses import replace

import pytest
import torch
import wandb
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from wandb.proto.wandb_internal_pb2 import Record

from emem_agent import InputError
from emem_agent.models.local import LocalClient
from emem_bench.errors import IncompleteError
from emem_eval.runner.evaluation import evaluate
from emem_eval.runner.resources import Resources
from emem_eval.scoring.run import Run
from emem_train.data.supervision import Supervision
from emem_train.sft import episodes
from emem_train.sft.config import Training
from emem_train.sft.tracking import tracking
from emem_train.sft.training import train


@pytest.fixture
def config(settings, lived, tmp_path, monkeypatch, inline):
    for variable in ("WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.setattr(Resources, "executor", lambda *_: inline)
    send = LocalClient.send  # A model this small learns no valid reply, so its replies are cut short.
    monkeypatch.setattr(
        LocalClient, "send", lambda self, one: send(self, replace(one, prompt=replace(one.prompt, max_tokens=2)))
    )
    played = {"validation_dataset": lived.folder, "validation_episodes": 2}
    played |= {"validation_options": {"model": {"constrain": "false"}}}
    return Training(**settings | {"steps": 2, "save_every": 1} | played, out=tmp_path / "out")


def curves(out):
    events = EventAccumulator(str(out / "tensorboard")).Reload()
    return {tag: [(one.step, one.value) for one in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def test_each_checkpoint_plays_episodes_and_a_failure_is_made_up_for(config, lived, monkeypatch, caplog):
    def fail_at_the_last(dataset, asked, out, executor):
        if out.name == "step-2":
            raise IncompleteError("no memory is left")
        return evaluate(dataset, asked, out, executor)

    config, out = config.model_copy(update={"report_to": ("tensorboard",)}), config.out
    monkeypatch.setattr(episodes, "evaluate", fail_at_the_last)
    assert [(one["step"], one["value"], one["n"]) for one in train(config)["success"]] == [(1, 0, 2)]
    assert "step-2 has no success rate: no memory is left" in caplog.text
    run = Run(out / "episodes/step-1")
    assert run.manifest["model"]["name"] == f"hf/{out}/checkpoints/step-1" and not run.manifest["model"]["constrain"]
    assert (run.settings["track"], run.settings["options"]) == ("vision", {"batch": "2"})
    assert all(result.usage.calls for result in run.results().values())

    def as_the_oracle(dataset, asked, out, executor):
        return evaluate(dataset, type(asked)(agent="oracle", limit=asked.limit), out, executor)

    monkeypatch.setattr(episodes, "evaluate", as_the_oracle)  # So that a rate other than 0 is seen to come through.
    assert [one["value"] for one in train(config)["success"]] == [0, 1]
    stored, shown = json.loads((out / "loss.json").read_text()), curves(out)
    assert 0 < stored["success"]["2"]["low"] < 1 and "| 2 | 2 | 100.0 |" in (out / "README.md").read_text()
    assert shown["validation/success"] == [(1, 0), (2, 1)]
    for tag, series in ("train/loss", stored["train"]), ("validation/act_loss", stored["validation"]["act"]):
        assert shown[tag] == [(int(step), pytest.approx(loss)) for step, loss in series.items()]

    with pytest.raises(InputError, match="validation_episodes was 2 and is now 4"):
        train(config.model_copy(update={"validation_episodes": 4}))


def test_unfit_validation_episodes_are_refused(config, dataset, filmed):
    for change, cause in (
        ({"validation_dataset": dataset}, "not of the val or train split"),
        ({"validation_dataset": filmed.folder}, "are made from"),
        ({"validation_options": {"bacth": "2"}}, "validation_options: bacth"),
    ):
        with pytest.raises(InputError, match=cause):
            episodes.ValidationEpisodes(config.model_copy(update=change), Supervision(config.data), torch.device("cpu"))


def wandb_records(path):
    """A short file is a header of 7 bytes, and then records, each after 7 bytes that end in its length and its type."""
    rest = path.read_bytes()[7:]
    while rest:
        end = 7 + int.from_bytes(rest[4:6], "little")
        yield Record.FromString(rest[7:end])
        rest = rest[end:]


def test_a_resumed_run_goes_on_with_its_curves(config):
    config = config.model_copy(update={"report_to": ("tensorboard", "wandb")})
    kept = config.out.parent / "kept"
    try:
        for done, losses in (0, {1: 3.0, 2: 2.0}), (1, {2: 2.5, 3: 1.0}):
            with tracking(config, done) as report:
                for step, loss in losses.items():
                    report(step, {"loss": loss, "epoch": 0.5})
            (folder,) = config.out.glob("wandb/offline-run-*")
            shutil.move(folder, kept / str(done))  # Two that begin in one second would share a folder.
    finally:
        wandb.teardown()
    assert curves(config.out) == {"train/loss": [(1, 3.0), (2, 2.5), (3, 1.0)]}
    first, second = (list(wandb_records(path)) for path in sorted(kept.glob("*/*.wandb")))
    runs = [record.run for record in (*first, *second) if record.HasField("run")]
    assert {(run.project, run.run_id) for run in runs} == {("emem-bench", (config.out / "wandb/run-id").read_text())}
    rows = [{item.key or item.nested_key[0]: item.value_json for item in record.history.item} for record in second]
    assert [(float(row["step"]), float(row["train/loss"])) for row in rows if row] == [(2, 2.5), (3, 1.0)]


@pytest.mark.parametrize("name", ["tensorboard", "wandb"])
def test_a_missing_tracker_is_named_before_anything_is_written(config, monkeypatch, name):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(InputError, match=rf'report_to: {name} needs {name}\. .*pip install ".\[{name}\]"'):
        train(config.model_copy(update={"report_to": (name,)}))
    assert not config.out.exists()

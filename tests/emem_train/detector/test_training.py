import shutil

import pytest
import torch
from PIL import Image

from emem_agent import InputError, Step
from emem_agent.perception.builtin import Builtin
from emem_agent.perception.weights import open_weights
from emem_train.detector import examples, scenes, training
from emem_train.detector.batches import Examples
from emem_train.detector.networks import FinderNetwork, NamerNetwork
from emem_train.detector.training import DetectorRecipe, train_detector
from scene_builder.homes import ithor

RECIPE = DetectorRecipe(frames=16, finder_steps=4, namer_steps=4)
pytestmark = pytest.mark.xdist_group("detector")


@pytest.fixture(scope="module", autouse=True)
def small():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(examples, "SHARD", 16)
        patch.setattr(training, "SHARD", 16)
        patch.setattr(training, "_SAVE_EVERY", 2)
        yield


@pytest.fixture(scope="module")
def trained(small, tmp_path_factory):
    return train_detector(tmp_path_factory.mktemp("detector"), RECIPE, print)


def test_it_sees_no_room_of_val_or_test(monkeypatch):
    asked = []
    monkeypatch.setattr(ithor, "home_of", lambda names: asked.extend(names))
    scenes.train_rooms.__wrapped__()
    assert len(set(asked)) == 60
    assert {int(name.removeprefix("FloorPlan")) % 100 - 1 for name in asked} == set(ithor.SPLITS["train"])


def test_the_shipped_weights_know_all_that_the_train_rooms_hold():
    assert open_weights().labels == examples.label_table()


def test_the_perceiver_runs_what_training_wrote(trained, monkeypatch):
    shipped = Builtin.equipment({})
    monkeypatch.setenv("EMEM_DETECTOR", str(trained))
    assert Builtin.equipment({}) != shipped
    step = Step(0, "kitchen", "goto kitchen sink", draw=lambda: Image.new("RGB", (500, 500)))
    assert "kitchen sink" in [thing.name for thing in Builtin().see(step)]
    assert "| finder | 16 | 4 | 1 to 4 |" in (trained / "README.md").read_text()


def test_a_stopped_run_resumes_to_the_same_weights(trained, tmp_path):
    def stop(line):
        if "finder is at step 2" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_detector(tmp_path, RECIPE, stop)
    said = []
    resumed = train_detector(tmp_path, RECIPE, said.append)
    assert len(said) == 1 and "finder is at step 4" in said[0]
    assert (resumed / "weights.json").read_bytes() == (trained / "weights.json").read_bytes()


@pytest.mark.parametrize(
    ("network", "loss"), [(FinderNetwork, Examples.finder_loss), (NamerNetwork, Examples.namer_loss)]
)
def test_training_lowers_the_loss(trained, network, loss, tmp_path):
    drawn = Examples(trained.parent, 1)
    torch.manual_seed(0)
    fitting = training._Fitting(network(examples.label_table()), tmp_path / "network.pt", 0)
    losses = [mean for _, mean in fitting.run(lambda one: loss(drawn, one), 20, 16)]
    assert losses[-1] < 0.8 * losses[0]


@pytest.mark.parametrize("name", ["namer.pt", "examples/0000.crops.npy"])
def test_a_damaged_file_is_named(trained, tmp_path, name):
    folder = shutil.copytree(trained.parent, tmp_path / "copy")
    (folder / name).write_bytes((folder / name).read_bytes()[:500])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        train_detector(folder, RECIPE, print)


def test_another_seed_is_refused_in_the_same_folder(trained):
    with pytest.raises(InputError, match="seed was 0 and is now 1"):
        train_detector(trained.parent, DetectorRecipe(16, 4, 4, seed=1), print)

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from emem_agent import InputError, PinholeCamera
from emem_bench.datasets import coco
from emem_bench.datasets.opening import open_dataset
from emem_bench.jobs.choice import open_executor
from emem_eval import generate
from scene_builder.world.kinds import palette

# pycocotools decodes masks in a way that numpy 2 warns of.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    folder = tmp_path_factory.mktemp("train")
    return generate(folder, episodes=4, families=["passive"], split="train", history_steps=32, workers=0)


def export(dataset, out, every=8):
    coco.export_coco(dataset, out, open_executor(0), every=every)
    return json.loads((out / "annotations.json").read_text())


def test_pycocotools_reads_masks_that_lie_on_their_objects(train, cli, tmp_path):
    read = pytest.importorskip("pycocotools.coco").COCO
    done = cli("export", "coco", train.folder, "--out", tmp_path, "--every", 4, "--sense", "depth", "--workers", 0)
    assert done.returncode == 0, done.stderr
    data, hues = read(tmp_path / "annotations.json"), []
    for image in data.imgs.values():
        pixels, depth = (np.asarray(Image.open(tmp_path / part / image["file_name"])) for part in ("images", "depth"))
        masks = [(thing, data.annToMask(thing).astype(bool)) for thing in data.imgToAnns[image["id"]]]
        assert sum(mask.astype(int) for _, mask in masks).max() == 1
        for thing, mask in masks:
            rows, columns = np.nonzero(mask)
            assert thing["bbox"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
            assert thing["area"] == len(rows)
            assert PinholeCamera(**image["camera"]).point(columns, rows, depth[mask] / 1000)[:, 1].min() > -0.02
            if (colour := thing["attributes"]["colour"]) in ("red", "green", "blue"):
                hues.append(pixels[mask].mean(axis=0).argmax() == np.argmax(palette()[colour]))
    assert len(hues) > 10 and np.mean(hues) > 0.8


def test_a_life_is_exported_with_the_same_categories_and_the_boxes_of_its_captions(train, lives, tmp_path):
    (life := open_dataset(lives)).settings["split"] = "val"
    exported, twin = export(life, tmp_path / "life", 200), next(life.episodes())
    assert exported["categories"] == export(train, tmp_path / "train", 100)["categories"]
    things = [thing for thing in exported["annotations"] if thing["image_id"] == 1]
    boxes = {(thing["attributes"]["name"], (x, y, x + w, y + h)) for thing in things for x, y, w, h in [thing["bbox"]]}
    assert boxes >= {(thing.name, thing.box) for thing in twin.history.steps[0].seen} != set()


def test_a_stopped_export_resumes_to_the_same_file_and_another_is_refused(train, tmp_path, monkeypatch):
    whole, run, ran = export(train, tmp_path), coco._LabelJob.run, []
    shutil.rmtree(tmp_path)

    def stop_once(job, send):
        ran.append(job.key)
        if len(ran) == 2:
            raise KeyboardInterrupt
        return run(job, send)

    monkeypatch.setattr(coco._LabelJob, "run", stop_once)
    with pytest.raises(KeyboardInterrupt):
        export(train, tmp_path)
    assert export(train, tmp_path) == export(train, tmp_path) == whole and len(ran) == 3
    with pytest.raises(InputError, match="every was 8 and is now 2"):
        export(train, tmp_path, 2)


def test_the_test_split_is_refused(dataset, tmp_path):
    with pytest.raises(InputError, match="of the test split"):
        export(open_dataset(dataset), tmp_path)

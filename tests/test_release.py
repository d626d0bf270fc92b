"""What release 0.1.0 gave. Published scores rest on these values, so a change that moves one is a fault."""

import hashlib
import json
import zipfile

import pytest
from PIL import Image

from emem_eval import evaluate, generate
from house_files import furnished_house
from render_scenes import shards
from scene_builder.render.reference import ReferenceRenderer

# In iTHOR rooms, each family has a pair for each of its variants.
DIGESTS = {
    ("passive", "ithor", "test", 6): "85412d0c0e877fe9",
    ("dynamic", "ithor", "test", 10): "7c3be0ba725ef677",
    ("interaction", "ithor", "val", 6): "4c3312dda2a059dd",
    ("generalization", "ithor", "train", 6): "ff20ba6559632d24",
    ("passive", "procthor", "test", 2): "04fd3f17272b2e2a",
    ("dynamic", "procthor", "test", 2): "d2debe1967592246",
    ("interaction", "procthor", "test", 2): "8de0beeb8d14564b",
    ("generalization", "procthor", "test", 2): "cb39f9ed73d85df8",
}
SHARDS = {
    (1, 500): "811220cc1c472986",
    (2, 129): "971b0efd0ca5f3d1",
    (3, 333): "c89c71e4282c1a7c",
    (4, 17): "67d3b6af4c41d32e",
    (6, 530): "7a1b3eb6c0009a6b",
}
FRAMES = {
    "a/00000.png": "e5d790a1e0249a9e",
    "a/00011.png": "b8984e8549f44051",
    "a/00022.png": "4e07a753ba085706",
    "a/00031.png": "389efffd0c2954aa",
}


@pytest.mark.parametrize(("family", "source", "split", "episodes"), DIGESTS)
def test_the_generator_makes_the_episodes_that_it_did(family, source, split, episodes, tmp_path):
    (tmp_path / "house.json").write_text(json.dumps(furnished_house()))
    homes = tmp_path / "house.json" if source == "procthor" else source
    made = generate(tmp_path / "data", episodes=episodes, families=[family], homes=homes, split=split, workers=1)
    assert made.digest[:16] == DIGESTS[family, source, split, episodes]


def test_the_renderer_draws_the_pixels_that_it_did(tmp_path):
    generate(tmp_path, episodes=2, families=["passive"], history_steps=32, frames=True, workers=1)
    with zipfile.ZipFile(tmp_path / "frames/passive-00000.zip") as archive:
        drawn = {name: hashlib.sha256(Image.open(archive.open(name)).tobytes()).hexdigest()[:16] for name in FRAMES}
    assert drawn == FRAMES


@pytest.mark.parametrize(("seed", "size"), SHARDS)
def test_the_renderer_draws_awkward_triangles_as_it_did(seed, size):
    renderer, digest = ReferenceRenderer(size), hashlib.sha256()
    for frame in map(renderer.draw, shards(seed, 6)):
        digest.update(frame.rgb.tobytes() + frame.ids.tobytes())
    assert digest.hexdigest()[:16] == SHARDS[seed, size]


def test_the_rule_driven_emem_scores_what_it_did(dataset, tmp_path):
    summary = evaluate(dataset, "emem", tmp_path, workers=1)
    assert {family: row["success"] for family, row in summary["families"].items()} == {
        "passive": 1.0,
        "dynamic": 1.0,
        "interaction": 1.0,
        "generalization": 1.0,
    }
    assert (summary["evidence"]["recall"], summary["steps_over_shortest"]) == pytest.approx((1.0, 1.0))

import gzip
import json

import pytest

from house_files import house, outside_data, prior_with
from scene_builder.backends.unity.houses import assets, house_file, stocked
from scene_builder.errors import SceneInputError
from scene_builder.homes.procthor import house_home, procthor_10k, read_houses
from stand_in.homes import furnished_house

OTHER, WANTED = (json.loads(json.dumps(record)) for record in (house(), furnished_house()))


@pytest.fixture
def name(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "one.json").write_text(json.dumps(WANTED))
    return house_home(read_houses(tmp_path / "one.json")[0]).name


LINES = f"{json.dumps(OTHER)}\r\n\r\n{json.dumps(WANTED)}\r\n"


@pytest.mark.parametrize(
    "content",
    [json.dumps([OTHER, WANTED], indent=1).encode("utf-16"), gzip.compress(LINES.encode()), LINES.encode("utf-8-sig")],
    ids=["a list in UTF-16", "gzipped lines", "lines with a byte order mark"],
)
def test_the_whole_house_is_found_and_then_remembered(content, name, tmp_path):
    (folder := tmp_path / "houses").mkdir()
    (folder / "a:b.jsonl").write_bytes(content)
    assert house_file(name, ["ithor", str(folder)]) == WANTED
    assert house_file(name, []) == WANTED


def test_a_house_that_is_nowhere_or_is_damaged_in_the_cache_names_the_variable(name, tmp_path):
    house_file(name, [str(tmp_path / "one.json")])
    next((tmp_path / "cache").rglob("*.json")).write_text(json.dumps(OTHER))
    for missing in (name, "../../../one"):
        with pytest.raises(SceneInputError, match="EMEM_UNITY_HOUSES"):
            house_file(missing, [])


def test_procthor_10k_is_searched_by_split_without_a_second_load(name):
    with prior_with(val=[json.dumps(OTHER).encode(), json.dumps(WANTED).encode()]) as calls:
        procthor_10k("val")
        assert house_file(name, ["procthor-10k/val"]) == WANTED
    assert len(calls) == 1


@pytest.fixture(scope="module")
def real_assets():
    """Whether each can be picked up, by its kind and id."""
    files = outside_data("ithor", "objects").iterdir()
    rows = (row for path in files for row in json.loads(gzip.decompress(path.read_bytes())).values())
    return {(row["objectType"], row["assetId"]): row["pickupable"] for row in rows}


def test_the_assets_that_are_added_exist_in_ai2thor_5(real_assets):
    assert set(assets().items()) <= real_assets.keys()


def layers(things):
    """The asset and the layer of each thing, and of each that stands on it."""
    return [
        found for one in things for found in [(one["assetId"], one.get("layer")), *layers(one.get("children") or ())]
    ]


def test_an_item_leaves_the_layer_of_its_first_room_and_furniture_stays():
    mug = {"assetId": "Mug_1", "kinematic": False, "layer": "Procedural1", "children": None}
    table = {"assetId": "Desk_1", "kinematic": True, "layer": "Procedural1", "children": [mug]}
    assert layers(stocked({"objects": [table]})["objects"])[:2] == [("Desk_1", "Procedural1"), ("Mug_1", None)]
    assert mug["layer"] == "Procedural1"


def test_every_rooms_lamp_lights_the_items_of_real_houses(real_assets):
    items = {asset for (_, asset), pickupable in real_assets.items() if pickupable}
    houses = [json.loads(path.read_bytes()) for path in outside_data("procthor", "houses").iterdir()]
    before, after = (
        {layer for one in group for asset, layer in layers(one["objects"]) if asset in items}
        for group in (houses, map(stocked, houses))
    )
    assert len(before) > 1 and after == {None}

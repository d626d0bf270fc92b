import json
import subprocess
import sys
import zipfile
from pathlib import Path

from scene_builder.geometry import Box


def thing(kind, box, yaw=0, oriented=False, parents=None):
    corners = {"cornerPoints": [[x, y, z] for x, z in box.footprint() for y in (box.y, box.top)]}
    return {
        "objectId": f"{kind}|1",
        "objectType": kind,
        "rotation": {"y": yaw},
        "pickupable": parents is not None,
        "parentReceptacles": parents,
        "axisAlignedBoundingBox": corners,
        "objectOrientedBoundingBox": corners if oriented else None,
    }


def test_the_tables_hold_boxes_in_their_own_frame_above_the_floor(tmp_path):
    things = [
        thing("Floor", Box(0, -0.4, 0, 5, 0.6, 4)),
        thing("Fridge", Box(1, 0.1, 2, 0.7, 1.8, 0.9), yaw=89.9),
        thing("Chair", Box(-1, 0.1, 0, 0.4, 1, 0.5, 30), yaw=30, oriented=True),
        thing("Apple", Box(0, 1, 1, 0.1, 0.1, 0.1), parents=["CounterTop|1"]),
        thing("Book", Box(0, 1, 1, 0.1, 0.1, 0.1), parents=["Chair|1"]),
    ]
    rooms = {"kitchens": [], "living_rooms": [things], "bedrooms": [], "bathrooms": []}
    assets = {kind: [{"assetId": f"{kind}_1", "boundingBox": {"x": 1.234, "y": 2, "z": 3}}] for kind in ("Bed", "Egg")}
    with zipfile.ZipFile(tmp_path / "procthor.whl", "w") as wheel:
        wheel.writestr("procthor/databases/ai2thor-object-metadata.json", json.dumps(rooms))
        wheel.writestr("procthor/databases/asset-database.json", json.dumps(assets))
    script = Path(__file__).parents[2] / "scripts" / "derive_rooms.py"
    subprocess.run([sys.executable, script, tmp_path / "procthor.whl", "--out", tmp_path], check=True)
    assert (tmp_path / "ithor_rooms.csv").read_text().splitlines()[2:] == [
        "201,Mark,0,0.9,1,0,0,0,0,",
        "201,Chair,-1,0,0,0.4,1,0.5,30,Chair|1",
        "201,Floor,0,0.1,0,5,0,4,0,Floor|1",
        "201,Fridge,1,0,2,0.9,1.8,0.7,90,Fridge|1",
    ]
    assert (tmp_path / "procthor_assets.csv").read_text().splitlines()[2:] == ["Bed_1,Bed,1.23,2,3"]

"""A blind test of the shapes: can a vision model name each pickupable type, as clue frames show it?

python scripts/naming_test.py cut DATASET FOLDER      writes FOLDER/blind/ (numbered crops, and the list of types)
python scripts/naming_test.py score FOLDER ANSWERS    ANSWERS is a JSON object from number to type

Show the model FOLDER/blind/ and nothing else. Crops are cut from 500 x 500 frames and only scaled up.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from emem_bench.datasets.opening import open_dataset
from emem_bench.env.captions import is_fair
from emem_bench.suites.standard.episode import StandardEpisode
from scene_builder.render.reference import ReferenceRenderer
from scene_builder.staging import Staging
from scene_builder.world.kinds import item_kinds, noun
from scene_builder.world.state import snapshot

CROPS_A_TYPE = 3
TILE, COLUMNS, ROWS, MARGIN = 224, 6, 4, 8


def crops_of(dataset: str) -> dict[str, list[Image.Image]]:
    """The first items of each type that would count as a clue, in frames that show one."""
    renderer, crops = ReferenceRenderer(), defaultdict[str, list[Image.Image]](list)
    for pair in open_dataset(dataset).pairs(StandardEpisode):
        episode = pair.twins[0]
        home, staging, states = episode.home, Staging(episode.home), [step.state for step in episode.replay()]
        ids, used = {name: number for number, name in staging.labels.items()}, set()
        for step, _ in episode.key.sightings:
            shown = [seen.name for seen in episode.history.steps[step].seen if seen.relation in ("on", "in")]
            for item in (home.item[name] for name in shown if name not in used):
                if len(crops[noun(item.kind)]) < CROPS_A_TYPE:
                    scene = staging.scene(snapshot(home, states[step]))
                    if is_fair(renderer.legibility(scene, ids[item.name])):
                        frame = renderer.draw(scene)
                        rows, columns = np.nonzero(frame.ids == ids[item.name])
                        x, y = (columns.min() + columns.max()) // 2, (rows.min() + rows.max()) // 2
                        reach = max(np.ptp(rows), np.ptp(columns)) // 2 + MARGIN
                        crop = Image.fromarray(frame.rgb).crop((x - reach, y - reach, x + reach, y + reach))
                        crops[noun(item.kind)].append(crop.resize((TILE - 8, TILE - 8), Image.Resampling.BICUBIC))
                        used.add(item.name)
    return crops


def cut(dataset: str, folder: Path) -> None:
    crops, types = crops_of(dataset), sorted(map(noun, item_kinds()))
    print("Types with too few crops:", {name: len(crops[name]) for name in types if len(crops[name]) < CROPS_A_TYPE})
    tiles = [(name, crop) for name in types for crop in crops[name]]
    Random(0).shuffle(tiles)
    (folder / "blind").mkdir(parents=True)
    (folder / "blind/types.txt").write_text("\n".join(types) + "\n")
    (folder / "key.json").write_text(json.dumps({n: name for n, (name, _) in enumerate(tiles, 1)}))
    for first in range(0, len(tiles), COLUMNS * ROWS):
        page = Image.new("RGB", (COLUMNS * TILE, ROWS * (TILE + 24)), "white")
        for n, (_, crop) in enumerate(tiles[first : first + COLUMNS * ROWS]):
            left, top = n % COLUMNS * TILE + 4, n // COLUMNS * (TILE + 24)
            page.paste(crop, (left, top + 26))
            ImageDraw.Draw(page).text((left, top + 2), str(first + n + 1), "black", ImageFont.load_default(20))
        page.save(folder / f"blind/page{first // (COLUMNS * ROWS) + 1}.png")


def score(folder: Path, answers: Path) -> None:
    key, given = (json.loads(path.read_text()) for path in (folder / "key.json", answers))
    wrong = [f"{n}: {name} taken for {given.get(n)}" for n, name in key.items() if given.get(n) != name]
    print(*wrong, f"{len(key) - len(wrong)} of {len(key)} right, over {len(set(key.values()))} types", sep="\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["cut", dataset, folder]:
            cut(dataset, Path(folder))
        case ["score", folder, answers]:
            score(Path(folder), Path(answers))
        case _:
            sys.exit(__doc__)

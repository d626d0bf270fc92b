import numpy as np
import pytest
from PIL import Image

from emem_agent import Seen
from emem_bench.jobs.choice import open_executor
from emem_eval import evaluate, generate
from emem_eval.viewer.site import ViewSettings, write_site

HOSTILE = "<img src=x onerror=window.ran=1>"


class Pointing:
    def see(self, step):
        return [Seen(f"{HOSTILE} {step.index}", "thing", box=(100, 250, 200, 500)), Seen("no box", "thing")]


def test_a_perceivers_boxes_lie_over_the_noisy_frame_that_it_saw(tmp_path, page, expect):
    dataset = generate(tmp_path / "data", episodes=2, families=["passive"], history_steps=32, workers=0)
    evaluate(dataset, "no-memory", tmp_path / "run", perceiver=Pointing, noise="severe", renderer="cpu")
    write_site(str(tmp_path / "run"), ViewSettings(renderer="cpu"), tmp_path / "view", open_executor(0))
    page.goto(f"{(tmp_path / 'view' / 'index.html').as_uri()}#passive-00000-a/7")
    twin = page.locator(".twin").first
    expect(twin.locator(".box")).to_have_text([f"{HOSTILE} 7"])
    expect(twin.locator(".perceived")).to_contain_text("no box")
    frame, box = (twin.locator(part).bounding_box() for part in (".frame", ".box"))
    placed = [box["x"] - frame["x"], box["y"] - frame["y"], box["width"], box["height"]]
    assert np.array(placed) * 500 / frame["width"] == pytest.approx([100, 250, 100, 250], abs=2)
    pixels = np.asarray(Image.open(tmp_path / "view" / twin.locator(".frame").get_attribute("src")), float)
    assert abs(np.diff(pixels, axis=1)).mean() > 8 and not page.evaluate("window.ran")
    page.keyboard.press("b")
    expect(twin.locator(".box")).to_be_hidden()

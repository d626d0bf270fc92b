import json
import shutil

from PIL import Image, ImageColor

from emem_bench.datasets.opening import open_dataset
from emem_eval.viewer.picture import task_to_draw


def test_the_demo_scores_both_suites_and_draws_a_picture_of_each(cli, lives, tmp_path):
    shutil.copytree(lives, tmp_path / "life")  # The demo's own recipe, so it has nothing to generate there.
    done = cli("demo", "--out", tmp_path, "--workers", 1, "--json")
    assert done.returncode == 0, done.stderr
    made = json.loads(done.stdout)
    assert list(made["runs"]) == ["oracle", "random", "no-memory", "emem"]
    assert open_dataset(made["life"]["dataset"]).suite == "life"
    for suite in (made, made["life"]):
        assert suite["runs"]["oracle"]["mean"]["success"] == 1 > suite["runs"]["no-memory"]["mean"]["success"]
        emem = suite["runs"]["emem"]
        assert (emem["track"], emem["perceiver"]) == ("vision", "builtin")
        assert emem["mean"]["success"] > emem["mean"]["chance"]
        with Image.open(suite["picture"]) as picture:
            colours = {colour for _, colour in picture.getcolors(2**24)}
        assert ImageColor.getrgb("#d9860b") in colours and len(colours) > 5000
    with Image.open(made["life"]["picture"]) as one, Image.open(made["life"]["twin"]) as other:
        assert one.width == other.width and one.tobytes() != other.tobytes()


def test_the_thread_that_is_drawn_is_a_hard_one_with_a_clue_to_see(lives):
    for life in open_dataset(lives).episodes():
        own = life.key.rehearsals[task_to_draw(life)]
        assert own.hard and own.sense == "seen" and own.sightings

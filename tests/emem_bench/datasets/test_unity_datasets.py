"""Generating and evaluating through the real client, against the stand-in for Unity."""

import json
import zipfile
from collections import Counter
from dataclasses import replace
from itertools import repeat
from random import Random
from types import SimpleNamespace

import pytest

from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.validation import validate
from emem_bench.suites.standard.checks import sight_fault
from emem_bench.suites.standard.families import FAMILIES
from emem_bench.suites.standard.recipe import Recipe
from emem_bench.suites.standard.sampling import sample_pair
from emem_bench.suites.standard.script import Rejected
from emem_bench.suites.standard.setting import Setting
from pairs import attempt_pair, pair_of
from scene_builder.backends import open_backend
from scene_builder.backends.contract import Disagreement
from scene_builder.homes import ithor
from stand_in.homes import furnished_house
from stand_in.launcher import StandIn

RANGER = """
class Ranger:
    def observe(self, step):
        assert step.camera and (step.index != 3 or step.depth.shape == step.image.size)

    def act(self, task):
        assert 0.1 < task.now.depth.min() < 5
        return "done"
"""


def test_all_four_families_are_made_in_composed_rooms_and_keep_items_in_their_room(tmp_path):
    home, recipe = ithor.home_of(["FloorPlan27", "FloorPlan322"]), Recipe(episodes=8, backend="ai2thor")
    with StandIn(tmp_path).backend() as backend:
        inventory = backend.adapt(home).inventory
        for name, (family, _) in recipe.pairs().items():
            shortest, rejections = recipe.model_copy(update={"history_steps": FAMILIES[family].shortest}), Counter()
            pair = sample_pair(shortest, name, repeat(lambda _: home), backend, rejections, lambda: None)
            assert pair, rejections
            made = pair.twins[0].home
            assert made.sealed
            assert not any(item.colour for item in made.items)
            rooms = {
                (item, made.place[made.receptacle[spot.support].place].room)
                for outcome in pair.twins[0].replay()
                for item, spot in outcome.state.spots.items()
            }
            assert len(rooms) == len(dict(rooms))
            assert all(made.item[item].kind in inventory[room] for item, room in rooms)


def test_a_dataset_of_a_procthor_house_runs_on_both_back_ends(cli, tmp_path):
    stand_in, houses, folder = StandIn(tmp_path), tmp_path / "houses.json", tmp_path / "dataset"
    houses.write_text(json.dumps([furnished_house()]))

    def run(*arguments, status=0):
        done = cli(*arguments, "--workers", 1, "--json", env=stand_in.environment)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    def oracle(name, *arguments, **options):
        return run(
            "eval", folder, "--agent", "oracle", "--track", "captioned", "--out", tmp_path / name, *arguments, **options
        )

    options = "--family", "dynamic", "--episodes", 2, "--history-steps", 40, "--homes", houses
    run("generate", "--out", folder, "--backend", "ai2thor", *options)
    (pair,) = Dataset(folder).pairs()
    assert not pair.twins[0].home.sealed
    assert any("___" in receptacle.source for receptacle in pair.twins[0].home.receptacles)
    assert {f"a/{n:05d}.png" for n in range(40)} < set(zipfile.ZipFile(folder / f"frames/{pair.id}.zip").namelist())
    houses.unlink()
    with stand_in.listening() as requests:
        assert oracle("unity")["endings"]["goal"] == 2
    assert sum(request["action"] == "TeleportFull" for request in requests) < 20  # The history is not played again.
    (ranger := tmp_path / "ranger.py").write_text(RANGER)
    sensing = "--sense", "depth", "--noise", "mild", "--one-twin", "--out", tmp_path / "ranged"
    assert run("eval", folder, "--agent", f"{ranger}:Ranger", *sensing)["endings"]["gave_up"] == 1
    with stand_in.listening() as requests:
        assert run("validate", folder)["valid"]
        assert oracle("embedded", "--backend", "embedded")["mean"]["success"] == 1
    assert not requests
    stand_in.plan(ignore=["PickupObject"])
    assert oracle("faulty", status=1)["endings"]["infrastructure_error"] == 2
    unwatched = oracle(
        "unwatched", "--track", "vision", "--unity-build", stand_in.environment["EMEM_UNITY_BUILD"], status=1
    )
    assert unwatched["endings"]["infrastructure_error"] == 2
    assert not stand_in.survivors()


def test_a_unity_dataset_without_its_frames_is_not_valid(dataset):
    opened = Dataset(dataset)
    opened.settings["backend"], opened.listings = "ai2thor", dict([next(iter(opened.listings.items()))])
    no_replays = SimpleNamespace(run=lambda *jobs: (report for report in ()))
    assert validate(opened, no_replays) == [
        "passive-00000: it was made in Unity, but its history frames are not stored"
    ]


class Unsteady:
    """The embedded back end, posing as one that may fail to follow a state."""

    def __init__(self, objection):
        self.capabilities = replace(open_backend().capabilities, repeats_frames=False)
        self._objection = objection

    def load(self, home):
        simulation = open_backend().load(home)
        pixels = simulation.pixels
        simulation.pixels = lambda state: self._objection(home, state) or pixels(state)
        return simulation

    def attempt(self, seed):
        setting = Setting(ithor.compose(Random(0), "test"), Random(seed), "test", self.capabilities)
        try:
            return attempt_pair("interaction-00000", "interaction", "broken", setting, 40, self)
        except Rejected as reason:
            return str(reason)


def test_a_disagreement_rejects_the_attempt():
    def never_switches(home, state):
        if state.facing in home.device:
            raise Disagreement("it did not switch", state.facing)

    assert "it did not switch" in {Unsteady(never_switches).attempt(seed) for seed in range(3)}


def test_an_item_lying_about_that_finds_no_room_is_left_out():
    seed, pair = next((n, made) for n in range(20) if not isinstance(made := Unsteady(lambda *_: None).attempt(n), str))
    item = next(iter(pair.twins[0].key.start.spots))

    def no_room(home, state):
        if item in state.spots:
            raise Disagreement("no room", item=item)

    assert set(Unsteady(no_room).attempt(seed).twins[0].home.item) == set(pair.twins[0].home.item) - {item}


@pytest.mark.parametrize("leak", [0, 400])
def test_twins_whose_tasks_look_different_are_refused(leak):
    pair, leaks = pair_of("interaction", "locked"), iter([0, leak])
    simulation = open_backend().load(pair.twins[0].home)
    anew = simulation.anew

    def leaky():
        fresh, extra = anew(), {pair.twins[0].home.fixtures[0].name: next(leaks)}
        pixels = fresh.pixels
        fresh.pixels = lambda state: {**pixels(state), **extra}
        return fresh

    simulation.anew = leaky
    assert sight_fault(pair, simulation) == ("twins look different before a memory error" if leak else None)

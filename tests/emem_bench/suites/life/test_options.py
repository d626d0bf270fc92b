import json
from dataclasses import replace

import pytest

from emem_agent import InputError
from emem_bench.datasets.generation import read_recipe
from emem_bench.suites.life.making import make_lives
from emem_eval import generate
from house_files import outside_data


def one_life(folder, families, days=2, **settings):
    dataset = generate(folder, suite="life", lives=2, days=days, families=families, workers=0, **settings)
    return next(iter(dataset.pairs())).twins[0]


def test_options_turn_the_difficulty(tmp_path):
    options = {"candidates": 3, "changes": 2, "clutter": 0, "decoys": 0, "tasks_a_day": 3, "gap": 40}
    life = one_life(tmp_path / "easy", ["dynamic"], options=options)
    assert [(len(task.candidates), task.variants) for task in life.tasks] == [(3, ("2 moves",))] * 3
    assert sorted(task.gap for task in life.tasks)[1] >= 40
    assert (life.key.clutter, life.key.decoys) == ({}, 0)


def test_a_user_brings_wordings_and_categories(tmp_path):
    (wordings := tmp_path / "words.yaml").write_text("generalization:\n  put_away: Stash the {item}.\n")
    (categories := tmp_path / "sorts.json").write_text(json.dumps({"desk": ["Book", "laptop", "CellPhone", "vase"]}))
    options = {"wordings": str(wordings), "categories": str(categories), "tasks_a_day": 1, "decoys": 0}
    life = one_life(tmp_path / "own", ["generalization"], options=options)
    assert life.tasks[0].instruction.startswith("Stash the ")
    assert life.key.rehearsals[0].about.endswith(("book", "laptop", "cell phone", "vase"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("fetch:", "fetch is empty"),
        ("generalization:\n  put_away:\n  -", "generalization.put_away is empty"),
        ("fetch:\n- Listen: fetch the {item}", "fetch must list texts. Put quotes"),
        ("generalization: {put_away: A}\ngeneralization.put-away: B", "generalization.put_away is given twice"),
    ],
)
def test_a_slip_in_a_file_of_wordings_is_explained(tmp_path, content, message):
    (wordings := tmp_path / "words.yaml").write_text(content)
    with pytest.raises(InputError, match=rf"words\.yaml: {message}"):
        read_recipe(None, {"suite": "life", "options": {"wordings": str(wordings)}}).sampler()


def test_a_life_is_lived_in_a_procthor_house(tmp_path):
    life = one_life(tmp_path / "house", None, split="val", homes=outside_data("procthor", "houses"))
    assert life.home.name.startswith("house-")
    assert len({task.family for task in life.tasks}) >= 5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"days": 1}, "days"),
        ({"days": 61}, "days"),
        ({"lives": 3}, "lives"),
        ({"episodes": 8}, "`episodes` needs `suite=standard`"),
        ({"backend": "ai2thor"}, "ai2thor cannot show items of chosen colours"),
        ({"days": 3, "families": ["routine"]}, "the family routine needs 5 days or more"),
        ({"families": ["pasive"]}, "passive"),
        ({"options": {"candidats": 3}}, "candidats: no such option.*candidates"),
        ({"options": {"candidates": 6}}, "the family association has 4 at most"),
        ({"options": {"clutter": 2}}, "clutter"),
        ({"options": {"gap": 500}}, "7 days allow a median gap of 326 steps at most"),
        ({"options": {"wordings.fetch": "Get the {item}."}}, r"must have \{goal\}, \{item\}"),
        ({"options": {"wordings.fetch": "{item.__class__} {goal}"}}, "and no other field"),
        ({"options": {"wordings.fetch": " "}}, "fetch: give one wording or more"),
        ({"options": {"wordings": None}}, "wordings: give a table, or a file"),
        ({"options": {"categories": "sorts.txt"}}, "categories: give a table, or a file"),
        ({"options": {"wordings.fech": "Get it."}}, "no family chosen has that purpose"),
        ({"options": {"categories.toys": ["kite", "book", "vase", "mug"]}}, "no kind of item is called 'kite'"),
        ({"options": {"categories.toys": ["book"]}}, "each category needs four kinds"),
    ],
)
def test_a_setting_that_cannot_be_met_is_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        read_recipe(None, {"suite": "life", **settings}).sampler()


def test_tasks_that_fit_in_no_home_are_refused_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.setattr("emem_bench.suites.life.recipe.HOMES_TRIED", 1)
    with pytest.raises(InputError, match="tasks_a_day is too high: all that it could be about is in use"):
        one_life(tmp_path / "full", ["association"], options={"tasks_a_day": 20})


def test_nothing_is_handed_over_for_a_shelf_that_is_too_low_for_it(tmp_path, monkeypatch):
    def lowered(name, home, *rest):
        low = (
            replace(one, area=replace(one.area, height=0.1)) if n % 2 else one for n, one in enumerate(home.receptacles)
        )
        return make_lives(name, replace(home, receptacles=tuple(low)), *rest)

    monkeypatch.setattr("emem_bench.suites.life.recipe.make_lives", lowered)
    life = one_life(tmp_path / "low", ["generalization", "whose"], options={"tasks_a_day": 2})
    assert all(step.ok for step in life.history.steps if step.action.startswith("put"))

import json
import re

import pytest

from emem_agent import InputError
from emem_agent.models import Usage
from emem_bench.env.contract import Move
from emem_eval.reports.formats import document_of
from emem_eval.reports.report import report
from emem_eval.scoring.scores import METRICS, summarise
from made_up_runs import result, results, write_run


def test_rates_are_those_of_eval_and_guessing_is_one_over_the_candidates(tmp_path):
    found = results([1, 1, 1, 0, 0, 0]) + results([1, 1], "dynamic", candidates=2, variants=("told", "2 changes"))
    figures = report([write_run(tmp_path, found)])
    (run,), summary = figures["runs"], summarise(found)
    assert {metric: run["mean"][metric] for metric in (*METRICS, "chance")} == pytest.approx(summary["mean"])
    assert (run["mean"]["success"], run["families"]["passive"]["goal_reached"]) == (0.75, 1)
    assert list(run["variants"]["dynamic"]) == ["2 changes", "told"]
    assert figures["guessing"]["families"] == {"passive": 0.25, "dynamic": 0.5}
    assert figures["guessing"]["mean"] == 0.375


def test_success_is_given_by_the_age_of_the_clue(tmp_path):
    (run,) = report([write_run(tmp_path, results([n < 16 for n in range(32)]))])["runs"]
    assert [(point["ages"], point["success"]) for point in run["by_age"]] == [([40, 55], 1), ([56, 71], 0)]


def test_cost_comes_from_the_prices_of_the_run(tmp_path):
    found = results([1, 0], usage=Usage(3, 1_000_000, 100_000))
    model = {"name": "openai/m", "input_price": 2, "output_price": 10}
    figures = report([write_run(tmp_path, found, model=model)])
    assert figures["runs"][0]["cost"] == 6
    assert document_of(figures).tables[-1].rows[0][-2:] == ["3.0000", "6.00"]


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({"track": "captioned"}, "track (vision against captioned)"),
        ({"backend": "ai2thor"}, "back end (embedded against ai2thor)"),
        ({"renderer": "reference-2"}, "renderer (reference-1 against reference-2)"),
        ({"task_steps": 12}, "task steps (8 against 12)"),
        ({"dataset": "other"}, "dataset ("),
    ],
)
def test_unlike_runs_are_refused_with_the_reason(tmp_path, setting, reason):
    runs = [write_run(tmp_path / "a", results([1, 0])), write_run(tmp_path / "b", results([1, 0]), **setting)]
    with pytest.raises(InputError, match=re.escape(reason)):
        report(runs)


@pytest.mark.parametrize(
    "short", [{"missing": ["passive-00009-a"]}, {"found": results([0, 0], ending="infrastructure_error")}]
)
def test_an_incomplete_run_says_so_in_every_table(tmp_path, short):
    figures = report([write_run(tmp_path, **({"found": results([1, 0])} | short))])
    assert not figures["complete"]
    assert "INCOMPLETE" in figures["notes"][0]
    assert all("agent [INCOMPLETE]" in str(table) for table in document_of(figures).tables)


def test_a_folder_of_runs_gives_each_a_label_of_its_own(tmp_path):
    for name, options in {"a": {}, "b": {}, "c": {"scene": "false"}}.items():
        write_run(tmp_path / name, results([1, 0]), "emem (rule-driven)", options=options)
    assert [run["label"] for run in report([tmp_path])["runs"]] == [
        "emem (rule-driven) in a",
        "emem (rule-driven) in b",
        "emem (rule-driven) [scene=false]",
    ]


def test_runs_on_different_episodes_are_flagged_or_cut_to_those_they_share(tmp_path):
    runs = [write_run(tmp_path / "a", results([1, 1, 0, 0])), write_run(tmp_path / "b", results([1, 1]))]
    assert any("DIFFERENT EPISODES" in note for note in report(runs)["notes"])
    assert [run["mean"]["success"] for run in report(runs, shared=True)["runs"]] == [1, 1]


def test_a_lone_twin_has_no_pair_success(tmp_path):
    figures = report([write_run(tmp_path, [result(0, True), result(3, True)])])
    assert figures["runs"][0]["mean"]["pair_success"] is None
    assert "scored without a twin: 2" in figures["notes"][0]


def test_a_dataset_that_has_gone_costs_only_the_causes_and_a_wrong_one_is_refused(tmp_path, dataset):
    run = write_run(tmp_path, results([1, 0]))
    figures = report([run])
    assert figures["runs"][0]["failures"] is None
    assert "`dataset`" in figures["notes"][-1]
    with pytest.raises(InputError, match="is not the dataset of"):
        report([run], dataset=str(dataset))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda manifest: manifest["settings"].pop("track"), "run.json: settings.track"),
        (lambda manifest: manifest.update(episodes=3), "run.json: episodes"),
        (lambda manifest: manifest.update(episodes=[]), "no episode of this run is finished"),
    ],
)
def test_a_damaged_manifest_is_named(tmp_path, damage, reason):
    path = write_run(tmp_path, results([1, 0])) / "run.json"
    damage(manifest := json.loads(path.read_text()))
    path.write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=reason):
        report([tmp_path])


def test_a_pair_counts_only_if_both_twins_were_played(tmp_path):
    found = results([1, 1, 1])
    assert summarise(found)["mean"]["pair_success"] == 1
    assert report([write_run(tmp_path, found)])["runs"][0]["mean"]["pair_success"] == 1


def test_runs_under_different_rules_are_marked_in_every_table(tmp_path):
    (
        write_run(tmp_path / "a", results([1, 0]), "old"),
        write_run(tmp_path / "b", results([1, 0]), "new", scoring_rules=2),
    )
    figures = report([tmp_path])
    assert "DIFFERENT RULES" in str(figures["notes"])
    assert all("old [rules 1]" in str(one) and "new [rules 2]" in str(one) for one in document_of(figures).tables)


def test_respelled_actions_and_lost_writes_are_counted(tmp_path):
    found = results([1, 1], lost_writes=3, moves=[Move("goto sofa", True, "", True, False, "go to the sofa")])
    assert document_of(report([write_run(tmp_path, found)])).tables[-1].rows == [["agent", "2", "6"]]

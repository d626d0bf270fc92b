import json
import re
from pathlib import Path

import pytest

import odd_agents
from emem_agent import InputError
from emem_eval.reports.overview import overview
from emem_eval.runner.campaign import read_campaign
from emem_eval.runner.grid import read_sweep
from emem_eval.runner.registry import resolve
from emem_eval.runner.resources import Resources
from emem_eval.runner.sweep import sweep
from emem_eval.scoring.run import Run
from model_server import REVOKED, ModelServer
from runs import calls

ROOT = Path(__file__).parents[3]
EXAMPLE = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/sweeps.md").read_text(), re.S)[0]
HERE = Resources(workers=0)


@pytest.fixture
def read(tmp_path):
    def read(text, **given):
        (tmp_path / "sweep.yaml").write_text(text)
        return read_sweep(tmp_path / "sweep.yaml", given)

    return read


@pytest.fixture
def small(read, dataset):
    return lambda text, **given: read(f"track: captioned\nlimit: 2\n{text}", dataset=[str(dataset)], **given)


def test_the_manuals_example_has_the_runs_that_it_says(read):
    cells = read(EXAMPLE)
    cell = cells["life--vision/emem--Qwen3-VL-8B-Instruct--budget-256--seed-1"]
    assert (len(cells), cell.dataset) == (48, "datasets/life")
    assert cell.evaluation.label == "EMem (Qwen3-VL-8B) [budget=256]"
    entrant = resolve(cell.evaluation)
    assert (entrant.track, entrant.options, entrant.model.seed) == ("vision", {"budget": "256"}, 1)
    assert resolve(cells["standard--captioned/random"].evaluation).model is None


def test_the_command_line_narrows_the_grid_and_no_folder_moves(read):
    picked = read(EXAMPLE, dataset=["life"], track=["captioned"], agent=["emem"], seeds=[0, 2])
    assert len(picked) == 4 and picked.items() <= read(EXAMPLE).items()
    fixed = read(EXAMPLE, agent=["emem"], options={"budget": "64"})
    assert len(fixed) == 12 and {cell.evaluation.options["budget"] for cell in fixed.values()} == {"64"}


def test_an_agent_that_names_a_track_runs_on_it_alone(read):
    text = "dataset: ~/d\ntracks: [vision, {track: vision, noise: mild}]\n"
    cells = read(text + "agents: [random, {agent: last-seen, track: captioned}]")
    assert list(cells) == ["d--vision/random", "d--captioned/last-seen", "d--vision-mild/random"]
    assert [cell.evaluation.noise for cell in cells.values()] == ["none", "none", "mild"]
    assert cells["d--vision/random"].dataset == str(Path.home() / "d")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agents: [emem]", "list one or more datasets"),
        ("datsets: [d]\nagents: [emem]", "Did you mean 'datasets'"),
        ("dataset: d\nagent: emem\nseeds: 3", "seeds: give a list"),
        ("dataset: d\nagent: emem\nseed: [1, 1]", "seeds: a value is given twice"),
        ("dataset: d\nagent: emem\nseeds: [1]\nseed: 2", "not both"),
        ("dataset: d\nagent: emem\nseeds: [-1]", "seed: .* greater than or equal to 0"),
        ("dataset: d\nagent: emem\ngrid: {budget: 256}", r"grid\.budget: give a list"),
        ("datasets: [a/d, b/d]\nagent: emem", "share the folder"),
        ("dataset: d\nagents: [emem, random]\nlabel: Ours", "several agents alike"),
    ],
)
def test_a_wrong_grid_is_explained(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(("name", "runs"), [("main", 8), ("ablations", 4), ("history-frames", 2), ("life", 13)])
def test_the_shipped_sweeps_resolve(name, runs):
    given = {"model": ["openai/test"]} if name in ("ablations", "history-frames") else {}
    cells = read_sweep(ROOT / f"configs/paper/{name}.yaml", given)
    assert len({str(resolve(cell.evaluation).identity()) for cell in cells.values()}) == len(cells) == runs


def test_eval_keeps_the_released_folders_and_sends_a_grid_to_sweep():
    assert list(read_campaign(ROOT / "configs/paper/main.yaml", {"model": "openai/m"})) == [
        "full-context--m",
        "emem--m",
    ]
    assert list(read_campaign(ROOT / "configs/paper/ablations.yaml", {}))[:2] == ["emem", "no-scene"]
    with pytest.raises(InputError, match="Run it with: emem-bench sweep"):
        read_campaign(ROOT / "configs/paper/life.yaml", {})


def test_a_failed_cell_stops_no_other(small, tmp_path):
    text = f"agents: [emme, '{odd_agents.__file__}:Raiser', oracle]"
    swept = sweep(small(text), tmp_path / "out", HERE)
    misspelt, raising = swept["failed"].values()
    assert "Did you mean 'emem'" in misspelt and "every task ended in an error" in raising
    assert not swept["complete"] and swept["runs"]["dataset--captioned/oracle"]["mean"]["success"] == 1
    table = overview([tmp_path / "out"])
    assert not table["complete"] and "dataset--captioned/emme" in table["notes"][0]
    assert any("2 in agent error" in note for note in table["notes"])
    with pytest.raises(InputError, match="no run of the sweep can start"):
        sweep(small("agent: emme"), tmp_path / "none", HERE)
    assert not (tmp_path / "none").exists()


def test_a_sweep_is_estimated_stopped_and_resumed_without_paying_twice(small, tmp_path):
    def interrupt(name, summary):
        raise KeyboardInterrupt

    out, text = tmp_path / "out", "agent: no-memory\nseeds: [0, 1, 2]\nmodel: openai/test\n"
    text += "options: {model.input_price: 1, model.output_price: 2}\n"
    with ModelServer() as server:
        cells = small(text, base_url=server.url)
        dry = sweep(cells, out, HERE, dry_run=True)
        each = [run["likely"]["cost"] for run in dry["runs"].values()]
        assert len(each) == 3 and dry["total"]["likely"]["cost"] == pytest.approx(sum(each)) and min(each) > 0
        assert not server.requests and not out.exists()
        with pytest.raises(KeyboardInterrupt):
            sweep(cells, out, HERE, ended=interrupt)
        server.script(REVOKED)
        assert list(sweep(cells, out, HERE)["failed"]) == ["dataset--captioned/no-memory--test--seed-1"]
        swept = sweep(small(text + "label: Blind", base_url=server.url), out, HERE)
        assert [request.get("seed") for request in calls(server)] == [None, None, 2, 2, 1, 1]
    assert swept["complete"] and swept["total"]["calls"] == 6
    [row] = overview([out])["columns"][0]["runs"]
    assert (row["label"], row["seeds"]) == ("Blind (test)", [0, 1, 2])


def test_the_command_gives_each_seed_its_own_luck(cli, dataset, tmp_path):
    (tmp_path / "sweep.yaml").write_text("agent: random\ntrack: captioned\nlimit: 2\nseeds: [0, 1]")
    done = cli("sweep", "sweep.yaml", "--dataset", dataset, "--out", "out", "--workers", 0, "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    runs = [Run(tmp_path / "out" / name).results() for name in json.loads(done.stdout)["runs"]]
    first, second = ({task: result.moves for task, result in run.items()} for run in runs)
    assert first.keys() == second.keys() and first != second

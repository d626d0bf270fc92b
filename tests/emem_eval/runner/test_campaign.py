from pathlib import Path

import pytest

from emem_agent import InputError
from emem_eval.runner.campaign import read_campaign
from emem_eval.runner.registry import resolve
from emem_eval.runner.resources import Resources
from emem_eval.runner.settings import Evaluation

PAPER = Path(__file__).parents[3] / "configs" / "paper"
SEVERAL = """
limit: 8
options: {model.temperature: 0.5}
agents:
  - oracle
  - full-context
  - {name: small, agent: emem, options: {budget: 256}}
  - {name: rules, agent: emem, model: null}
models:
  - openai/org/a
  - {model: openai/b, base-url: "http://localhost:1/v1", options: {model: {seed: 1}}}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **given):
        (tmp_path / "eval.yaml").write_text(text)
        return read_campaign(tmp_path / "eval.yaml", given)

    return read


def test_options_merge_by_key_and_the_command_line_wins(read):
    campaign = read("agent: emem\nlimit: 4\noptions: {budget: 512, scene: false}", limit=6, options={"budget": "64"})
    assert campaign == {"": Evaluation(agent="emem", limit=6, options={"budget": "64", "scene": "false"})}


def test_options_reach_the_agent_as_they_were_typed(read):
    typed = {"a": "off", "b": "yes", "c": "1:30", "d": "1.10", "e": "010", "f": "2030-01-01", "g": "5e7", "h": "null"}
    written = ", ".join(f"{key}: {value}" for key, value in typed.items())
    asked = read(f"agent: emem\ntoken_cap: 5e7\noptions: {{{written}}}")[""]
    assert asked.options == typed and asked.token_cap == 50_000_000
    assert all(type(value) is str for value in asked.options.values())


def test_a_list_among_the_options_arrives_as_json(read):
    options = read("agent: emem\noptions: {a: [1, 0.5, '2', x, True, ~, {b: 3}]}")[""].options
    assert options == {"a": '[1, 0.5, "2", "x", true, null, {"b": 3}]'}


def test_each_agent_meets_each_model_unless_it_takes_none(read):
    campaign = read(SEVERAL)
    assert list(campaign) == ["oracle", "full-context--a", "full-context--b", "small--a", "small--b", "rules"]
    assert campaign["small--b"].options == {"model.temperature": "0.5", "model.seed": "1", "budget": "256"}
    assert (campaign["small--a"].base_url, campaign["small--b"].base_url) == (None, "http://localhost:1/v1")
    assert campaign["rules"] == Evaluation(agent="emem", limit=8)
    assert resolve(campaign["oracle"]).model is None


def test_the_command_line_picks_from_a_list_or_replaces_it(read):
    assert read(SEVERAL, agent="small", model="openai/b") == {"small--b": read(SEVERAL)["small--b"]}
    assert list(read(SEVERAL, agent="mine.py:Mine", model="hf/./c")) == ["Mine--c"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agnets: [emem]", r"eval\.yaml: agnets: no such setting\. Did you mean 'agents'"),
        ("agents: []", "agents: give a list"),
        ("agents: [emem]\nagent: random", "not both"),
        ("agents: [emem, {name: x}]", "entry 2: give a name"),
        ("agents: [emem, {agent: emem, limit: 1, name: x}]", "entry 2: limit: "),
        ("agents: [emem, {agent: emem, track: vision}]", "share the folder 'emem'"),
        ("agent: emem\noptions: [a]", "options: give a mapping"),
        ("agent: emem\noptions: {budget: 256, budget: 512}", r"eval\.yaml, line 2: budget is given twice"),
        ("agent: emem\noptions: {model.seed: 1, model: {seed: 2}}", r"eval\.yaml: options: model\.seed is given twice"),
        ("agents: [{agent: emem, one-twin: yes, one_twin: no}]", "entry 1: one_twin is given twice"),
        ("agent: emem\nepisodes: 40", "use limit"),
        ("limit: 4", "`agent`: name one"),
    ],
)
def test_a_wrong_config_is_explained(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_name_cannot_lead_out_of_the_folder(read):
    assert list(read("agents: [{agent: emem, name: ../../up}, {agent: emem, name: ..}]")) == ["up", "run"]


@pytest.mark.parametrize(("name", "runs"), [("main", 2), ("ablations", 4), ("history-frames", 2)])
def test_the_published_experiments_resolve(name, runs):
    campaign = read_campaign(PAPER / f"{name}.yaml", {"model": "openai/test"})
    identities = {str(resolve(evaluation).identity()) for evaluation in campaign.values()}
    assert len(identities) == runs and all(evaluation.track == "vision" for evaluation in campaign.values())


@pytest.mark.parametrize(
    ("settings", "backend", "share"),
    [
        ({"model": "hf/a"}, "embedded", 1),
        ({"model": "hf/a", "options": {"model.device": "cpu"}, "renderer": "cpu"}, "embedded", 0),
        ({"model": "openai/a"}, "embedded", 0.25),
        ({"track": "captioned"}, "embedded", 0),
        ({"track": "captioned"}, "ai2thor", 0.25),
    ],
)
def test_workers_ask_for_a_gpu_only_to_draw_or_hold_a_model(settings, backend, share):
    assert Resources(ray="").gpus_for(Evaluation(agent="emem", **settings), backend) == share


def test_a_users_own_last_seen_still_gets_the_configs_models(tmp_path, monkeypatch):
    (config := tmp_path / "eval.yaml").write_text("agents: [last-seen]\nmodels: [openai/one, openai/two]\n")
    assert len(read_campaign(config, {})) == 1
    (package := tmp_path / "site" / "mine-1.0.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[emem_bench.agents]\nlast-seen = emem_agent.baselines:FullContext\n")
    monkeypatch.syspath_prepend(package.parent)
    assert len(read_campaign(config, {})) == 2

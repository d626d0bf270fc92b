"""Senses, noise and perceivers in a run."""

import json

import pytest

from emem_agent import InputError, Seen
from emem_eval import evaluate, open_dataset, run_episode
from emem_eval.reports.formats import render
from emem_eval.reports.report import report
from emem_eval.scoring.run import Run
from model_server import ModelServer, images_of, text_of

FEW = {"limit": 1, "one_twin": True, "renderer": "cpu", "workers": 0}


class Numbering:
    """Reads no frame, and so costs nothing."""

    def __init__(self, context):
        self._word = context.options.get("perceiver.word", "thing")

    def see(self, step):
        return [Seen(f"{self._word} {step.index}", self._word, box=(1, 2, 3, 4))]


class Keeper:
    def __init__(self):
        self.steps = []

    def observe(self, step):
        self.steps.append(step)

    def act(self, task):
        self.depth = task.now.depth
        return "done"


@pytest.mark.parametrize("suite", ["dataset", "lives"])
def test_an_agent_gets_depth_a_wrong_pose_and_a_perceivers_captions(suite, request):
    episode, plain, sensing = next(open_dataset(request.getfixturevalue(suite)).episodes()), Keeper(), Keeper()
    run_episode(plain, episode, reraise=True)
    run_episode(sensing, episode, perceiver=Numbering, senses=["depth"], noise="Mild", reraise=True)
    assert plain.depth is None and sensing.depth.shape == (500, 500)
    for one, other in zip(plain.steps, sensing.steps, strict=True):
        assert one.camera != other.camera and not one.seen and other.seen[0].name == f"thing {one.index}"


def test_rule_driven_emem_wins_on_the_vision_track_by_what_a_perceiver_tells_it(dataset):
    episode, told = next(one for one in open_dataset(dataset).episodes() if one.family == "passive"), {}

    class Listener(Keeper):
        def observe(self, step):
            told[step.index] = step.seen

        def act(self, task):
            self.observe(task.now)
            return episode.solution()[8 - task.steps_left]

    class Reciter:
        def see(self, step):
            return told.get(step.index, ())

    run_episode(Listener(), episode, "captioned")
    assert run_episode("emem", episode, perceiver=Reciter(), reraise=True)[0].success
    assert not run_episode("emem", episode, perceiver=Numbering, reraise=True)[0].success


def test_a_text_model_is_given_the_captions_and_no_frame(dataset, tmp_path):
    with ModelServer() as server:
        model = {"model": "openai/test", "base_url": server.url, "options": {"perceiver.word": "gadget"}}
        summary = evaluate(dataset, "full-context", tmp_path, perceiver=Numbering, **model, **FEW)
    assert not any(map(images_of, server.requests)) and "gadget 17" in text_of(server.requests[-1])
    assert (summary["track"], summary["frames_sent"]) == ("vision", 0) and "Numbering" in summary["agent"]
    run = Run(tmp_path)
    assert run.settings["options"] == {"perceiver.word": "gadget"}
    (task,) = run.results()
    assert run.trace(task)[0] == {"event": "perceived", "step": 0, "things": [["gadget 0", [1, 2, 3, 4]]]}


def test_senses_and_noise_are_recorded_and_never_mixed(dataset, tmp_path):
    kinds = {"plain": {}, "deep": {"senses": "depth"}, "noisy": {"noise": "severe"}}
    summaries = {name: evaluate(dataset, "random", tmp_path / name, **more, **FEW) for name, more in kinds.items()}
    assert [(one["senses"], one["noise"]) for one in summaries.values()] == [
        ([], "none"),
        (["depth"], "none"),
        ([], "severe"),
    ]
    for name, words in ("deep", r"senses \(none against depth\)"), ("noisy", r"noise \(none against severe\)"):
        with pytest.raises(InputError, match=words):
            report([tmp_path / "plain", tmp_path / name])
        with pytest.raises(InputError, match="holds a different run"):
            evaluate(dataset, "random", tmp_path / name, **FEW)
    assert "vision track, severe noise" in render(report([tmp_path / "noisy"]), "markdown")
    assert render(report([tmp_path / "deep"]), "csv").splitlines()[1].endswith(",depth,none")


def test_a_perceivers_fault_is_the_agents(dataset):
    (result,) = run_episode("random", next(open_dataset(dataset).episodes()), perceiver=lambda: 1 / 0)
    assert result.ending == "agent_error" and "ZeroDivisionError" in result.message


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"perceiver": Numbering, "track": "captioned"}, "the captioned track has captions of its own"),
        ({"perceiver": "bultin"}, "Did you mean 'builtin'"),
        ({"perceiver": Keeper}, "has no see method"),
        ({"perceiver": Numbering.__new__(Numbering)}, "give the class Numbering"),
        ({"senses": ["smell"]}, "`senses`.*'depth'"),
        ({"noise": 0.5}, "`noise`.*'moderate'"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(dataset, tmp_path, given, message):
    with pytest.raises(InputError, match=message):
        evaluate(dataset, "random", tmp_path / "run", **given, **FEW)
    assert not (tmp_path / "run").exists()


def test_the_command_sends_a_file_to_a_worker_and_refuses_to_resume_with_an_edited_one(cli, dataset, tmp_path):
    (file := tmp_path / "eyes.py").write_text("class Eyes:\n    def see(self, step):\n        return []\n")
    asked = "eval", dataset, "--agent", "no-memory", "--perceiver", f"{file}:Eyes", "--out", tmp_path / "run"
    asked += "--sense", "depth", "--noise", "mild", "--limit", 2, "--renderer", "cpu", "--json"
    summary = json.loads(cli(*asked, "--workers", 1).stdout)
    assert [summary[name] for name in ("track", "perceiver", "senses")] == ["vision", f"{file}:Eyes", ["depth"]]
    assert summary["complete"] and not summary["endings"].get("agent_error")
    file.write_text(file.read_text() + "# Edited.\n")
    assert "perceiver_source was" in cli(*asked, "--workers", 0).stderr

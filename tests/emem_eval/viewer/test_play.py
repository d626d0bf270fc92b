import json
import subprocess
import sys
import urllib.error
import urllib.request

import pytest

from emem_agent import InputError
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.contract import pair_of
from emem_eval.reports.report import report
from emem_eval.scoring.run import Run
from emem_eval.viewer.play import OutOfTurn, PlaySettings, open_session

PAIR = "passive-00000"


@pytest.fixture
def sit(dataset, tmp_path):
    return lambda out="run", **asked: open_session(
        open_dataset(dataset), PlaySettings(renderer="cpu", **asked), tmp_path / out
    )


def dealt(dataset, run):
    (name,) = Run(run).manifest["episodes"]
    return next(twin for twin in open_dataset(dataset).packed(pair_of(name)).unpack().twins if twin.id == name)


def solution(episode):
    return episode.solution()


def choose(session, *actions):
    for action in actions:
        session.choose(session.state()["turn"], action)
    return session.state()


def test_a_person_is_told_only_what_an_agent_is(sit, dataset, tmp_path):
    with sit(episodes=[PAIR]) as session:
        episode, before = dealt(dataset, tmp_path / "run"), json.dumps(session.state())
        assert episode.key.answer.target not in before  # No text names it, and the task is still hidden.
        with pytest.raises(OutOfTurn):
            choose(session, "done")
        astray = next(a for a in choose(session, None)["task"]["actions"] if "goto" in a and a not in solution(episode))
        during = json.dumps(choose(session, astray))
        assert episode.history.instruction in during
        assert not [word for word in ("passive", "clue", "decoy", "error", "candidate") if word in before + during]


def test_stopping_and_resuming_undoes_no_memory_error(sit, dataset, tmp_path):
    with sit(episodes=[PAIR]) as session:
        plan = solution(dealt(dataset, tmp_path / "run"))
        choose(session, next(a for a in choose(session, None)["task"]["actions"] if "goto" in a and a not in plan))
    with sit(episodes=[PAIR]) as session:
        assert session.state()["task"]["steps_left"] == 7
        assert choose(session, *plan)["outcome"] == {"success": False, "ending": "goal", "memory_error": True}
        assert session.finished


def test_a_player_is_never_dealt_both_twins_in_any_run(sit, tmp_path):
    asks = {
        "all": {"limit": 99},
        "a": {"episodes": [f"{PAIR}-a"]},
        "b": {"episodes": [f"{PAIR}-b"], "track": "captioned"},
    }
    episodes = set()
    for out, asked in asks.items():
        with sit(out, **asked):
            episodes.update(Run(tmp_path / out).manifest["episodes"])
    assert len(episodes) == len(set(map(pair_of, episodes))) == 8
    assert {episode[-1] for episode in episodes} == {"a", "b"}


def test_an_episode_that_was_dealt_cannot_be_dodged(sit, tmp_path):
    with sit(limit=2) as session:
        choose(session, None, "done", None, None)
    with sit(limit=1) as session:
        assert not session.finished
    assert not report([tmp_path / "run"])["complete"]
    with pytest.raises(InputError, match="player was"), sit(player="someone else"):
        pass


def test_from_memory_closes_the_history_for_good_and_labels_the_run(sit, tmp_path):
    with sit(limit=1, from_memory=True) as session:
        assert session.step(0).index == 0
        choose(session, None)
    with sit(limit=1, from_memory=True) as session:
        assert len(session.state()["steps"]) == 1
        with pytest.raises(OutOfTurn):
            session.step(0)
        choose(session, "done")
    assert report([tmp_path / "run"])["runs"][0]["label"] == "person (from memory)"


def test_a_double_click_spends_one_step(sit):
    with sit(limit=1) as session:
        state = choose(session, None)
        session.choose(state["turn"], state["task"]["actions"][0])
        with pytest.raises(OutOfTurn):
            session.choose(state["turn"], state["task"]["actions"][0])


def test_a_person_wins_an_episode_by_keyboard_and_is_scored(dataset, tmp_path, page, expect):
    options = "--out", tmp_path, "--episode", PAIR, "--renderer", "cpu", "--no-browser", "--json"
    command = [sys.executable, "-m", "emem_bench", "play", dataset, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if line.startswith("Play at")).split()[-1]
            with pytest.raises(urllib.error.HTTPError, match="404"):
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address.rsplit("/", 2)[0] + "/state")
            episode = dealt(dataset, tmp_path)
            page.goto(address)
            expect(page.locator("#frame")).to_have_js_property("naturalWidth", 500)
            expect(page.locator("#begin")).to_be_disabled()
            page.keyboard.press("ArrowRight")
            expect(page.locator("#said")).to_contain_text(f"1{episode.history.steps[1].action}")
            page.keyboard.press("End")
            page.keyboard.press("Enter")
            expect(page.locator("#instruction")).to_have_text(episode.history.instruction)
            for spent, action in enumerate(solution(episode)):
                expect(page.locator("#side")).to_contain_text(f"{8 - spent} steps left")
                page.keyboard.type(f"{action}\n")
            expect(page.locator("#outcome")).to_have_text("Success")
            output = process.communicate(timeout=300)[0]
        finally:
            process.kill()
    (run,) = json.loads(output)["runs"]
    assert (process.returncode, run["label"], run["mean"]["success"]) == (0, "person", 1)
    assert run["mean"]["pair_success"] is None

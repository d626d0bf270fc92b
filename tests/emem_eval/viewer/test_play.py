import json
import queue
import subprocess
import sys
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from emem_agent import InputError
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.contract import pair_of
from emem_eval.reports.report import report
from emem_eval.scoring.run import Run
from emem_eval.viewer.play import OutOfTurn, PlaySettings, open_session
from emem_eval.viewer.play_server import serve
from emem_eval.viewer.scenes import jpeg

PAIR = "passive-00000"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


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
                DIRECT.open(address.rsplit("/", 2)[0] + "/state")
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


@contextmanager
def served(session, page):
    """Opens the page. Afterwards it gives up whatever is left, since the server ends only with the last episode."""
    addresses = queue.SimpleQueue()
    with ThreadPoolExecutor(1) as thread:
        server = thread.submit(serve, session, 0, addresses.put)
        address = addresses.get(timeout=60)
        try:
            page.goto(address)
            yield server
        finally:
            page.goto("about:blank")
            with suppress(OSError):  # The page may have ended the server.
                while not (state := json.load(DIRECT.open(f"{address}state")))["finished"]:
                    choice = {"turn": state["turn"], "action": "done" if "task" in state else None}
                    DIRECT.open(f"{address}state", json.dumps(choice).encode()).close()
                DIRECT.open(f"{address}goodbye").close()


def test_a_double_click_on_an_action_makes_one_move(sit, page, expect):
    with sit(episodes=[PAIR]) as session:
        choose(session, None)
        with served(session, page):
            page.get_by_role("button", name="goto").nth(2).click()
            expect(page.locator("#side")).to_contain_text("7 steps left")
            # The second click comes once the new menu is there, as it does when a hand makes it.
            page.get_by_role("button", name="goto").nth(2).hover()
            page.mouse.down(click_count=2)
            page.mouse.up(click_count=2)
            page.wait_for_function("() => !busy")
            assert session.state()["task"]["steps_left"] == 7


def test_looking_back_after_the_end_shows_that_steps_picture(sit, page, expect):
    with sit(episodes=[PAIR]) as session:
        choose(session, None)
        pictures = {step: jpeg(session.step(step).image) for step in (0, 10, 20)}
        # The page's policy lets no script read a picture back, so the test notes each as it is given its address.
        page.add_init_script("""
            const name = URL.createObjectURL;
            window.pictures = {};
            URL.createObjectURL = (blob) => { const url = name(blob); pictures[url] = blob; return url; };""")
        shown = "async () => [...new Uint8Array(await pictures[byId('frame').src].arrayBuffer())].join()"
        with served(session, page) as server:
            page.get_by_role("button", name="done").click()
            server.result(timeout=120)
            for key, (step, picture) in zip(("Home", *["Shift+ArrowRight"] * 2), pictures.items(), strict=True):
                page.keyboard.press(key)
                expect(page.locator("#position")).to_contain_text(f"history, step {step} of")
                assert page.evaluate(shown) == ",".join(map(str, picture))
    assert len(set(pictures.values())) == 3


def test_a_reload_during_the_history_keeps_the_step(sit, page, expect):
    with sit(episodes=[PAIR]) as session, served(session, page):
        expect(page.locator("#position")).to_contain_text("step 0 of")
        page.keyboard.press("Shift+ArrowRight")
        page.reload()
        expect(page.locator("#position")).to_contain_text("step 10 of")
        expect(page.locator("#said")).to_contain_text(f"10{session.step(10).action}")


def test_a_foreign_host_or_origin_is_refused_even_with_the_secret(sit, page):
    with sit(episodes=[PAIR]) as session, served(session, page):
        other = page.context.new_page()  # To a browser, every name under `localhost` is this machine.
        assert other.goto(page.url.replace("127.0.0.1", "other.localhost")).status == 403
        post = "(address) => fetch(address, { method: 'POST', mode: 'no-cors', body: '{\"turn\": 0}' })"
        for tab, status, turn in (other, 403, 0), (page, 200, 1):
            with tab.expect_response(lambda response: response.request.method == "POST") as sent:
                tab.evaluate(post, f"{page.url}state")
            assert (sent.value.status, session.state()["turn"]) == (status, turn)


@pytest.fixture
def live(lives, tmp_path):
    return lambda **asked: open_session(open_dataset(lives), PlaySettings(renderer="cpu", **asked), tmp_path / "run")


def to_the_next_task(session):
    while "task" not in (state := session.state()):
        session.choose(state["turn"], None)
    return state


def test_a_life_comes_a_step_at_a_time_resumes_and_is_scored_only_at_its_end(live, lives, tmp_path):
    with live(from_memory=True) as session:
        life = dealt(lives, tmp_path / "run")
        assert choose(session, None, None)["last"] == 2
        for step in 1, 3:
            with pytest.raises(OutOfTurn):
                session.step(step)
        assert to_the_next_task(session)["history"] == life.tasks[0].history
        lost = choose(session, "done")
        assert lost["life"]["task_ended"] and not lost.keys() & {"outcome", "outcomes"} and not lost["successes"]
    with live(from_memory=True) as session:
        for key in life.tasks[1:]:
            assert to_the_next_task(session)["task"]["instruction"] == key.instruction
            assert not session.state()["successes"]
            state = choose(session, *life.solution(key.number))
    assert [outcome["success"] for outcome in state["outcomes"]] == [key.number > 0 for key in life.tasks]
    assert state["finished"] and report([tmp_path / "run"])["complete"]


def test_a_person_lives_up_to_a_task_does_it_and_goes_on(live, lives, tmp_path, page, expect):
    family = next(open_dataset(lives).episodes()).tasks[0].family
    with live(families=[family]) as session:
        life = dealt(lives, tmp_path / "run")
        key, position = life.tasks[0], page.locator("#position")
        choose(session, *[None] * (key.history - 2))
        with served(session, page):
            for step in key.history - 2, key.history - 1:
                expect(position).to_have_text(f"step {step} of the life")
                expect(page.locator("#frame:not(.waiting)")).to_have_js_property("naturalWidth", 500)
                page.keyboard.press("ArrowRight")
            expect(page.locator("#instruction")).to_have_text(key.instruction)
            page.keyboard.press("Home")
            expect(page.locator("#said")).to_contain_text(f"0{session.step(0).action}")
            for spent, action in enumerate(life.solution(0)):
                expect(page.locator("#side")).to_contain_text(f"{8 - spent} steps left")
                page.keyboard.type(f"{action}\n")
            page.locator("#next").click()
            expect(position).to_have_text(f"step {key.history} of the life")
    assert Run(tmp_path / "run").results()[key.id].success

"""The page's account of a failed task. The agents here are scripts that know the key, so that each fails as it must."""

from pathlib import Path

import pytest

from emem_agent import InputError
from emem_bench.jobs.in_process import InProcessExecutor
from emem_eval import evaluate, open_dataset
from emem_eval.viewer.site import ViewSettings, write_site

HOSTILE = "<img src=x onerror=window.ran=1>"
PAIR, LIFE = "passive-00000", "life-00000-a"


def site(source, out, **asked):
    made = write_site(str(source), ViewSettings(renderer="cpu", **asked), out, InProcessExecutor())
    return Path(made["page"]).as_uri()


@pytest.fixture(scope="module")
def twins_page(dataset, tmp_path_factory):
    """Both twins go astray first. The one logs each step with no notes, and the other finds its clue afterwards."""
    folder, twins = tmp_path_factory.mktemp("twins"), open_dataset(dataset).packed(PAIR).unpack().twins
    coming = iter(zip(twins, reversed(twins), strict=True))

    class Astray:
        def __init__(self, context):
            self.trace, (self.episode, other) = context.trace, next(coming)
            self.plan, self.notes = enumerate([other.solution()[0], "done"]), self.episode is twins[1]

        def observe(self, step):
            notes = [{"step": step.index, "caption": str(thing)} for thing in step.seen if self.notes]
            self.trace("write", steps=[step.index], notes=notes)

        def act(self, task):
            number, action = next(self.plan)
            self.trace("evidence", steps=list(self.episode.key.evidence[0]) if number and self.notes else [])
            return action

    evaluate(dataset, Astray, folder / "run", track="captioned", episodes=[PAIR], threads=1)
    return site(folder / "run", folder / "view")


def test_a_clue_that_was_never_written_is_shown_as_such(twins_page, page, expect):
    page.goto(f"{twins_page}#{PAIR}-a")
    expect(page.locator(".attempt .who .chip")).to_have_text("never written")
    expect(page.locator(".attempt .cause")).to_be_in_viewport()
    expect(page.locator(".fact-card .wrote")).to_contain_text("the step, with no notes")
    page.select_option("#outcome", "failure: never written")
    expect(page.locator("#episodes button")).to_have_count(1)


def test_evidence_that_came_after_the_wrong_action_does_not_count(twins_page, page, expect):
    page.goto(f"{twins_page}#{PAIR}-b")
    expect(page.locator(".attempt .who .chip")).to_have_text("not retrieved")
    expect(page.locator(".recall")).to_have_text("recall 0%")
    expect(page.locator(".timely")).to_have_text("Nothing was found.")
    expect(page.locator(".late summary")).to_contain_text("does not count")
    expect(page.locator(".fact-card .chip")).to_have_text("retrieved too late")
    expect(page.locator(".lane .retrieved")).to_have_count(0)


@pytest.fixture(scope="module")
def life(lives):
    return open_dataset(lives).episode(LIFE)


@pytest.fixture(scope="module")
def failed(life):
    """A task that was seen, and is neither the first nor won by asking."""
    return next(key for key in life.tasks[1:] if key.sense == "seen" and life.solution(key.number) != ["ask"])


@pytest.fixture(scope="module")
def runs(lives, life, failed, tmp_path_factory):
    """One run asks for help in `failed`, and wins all else. The oracle's has only the tasks of that family."""
    folder = tmp_path_factory.mktemp("life")

    class Asking:
        def __init__(self, context):
            self.trace, self.keys, self.plan = context.trace, iter(life.tasks), None

        def observe(self, step):
            seen = [thing.name for thing in step.seen]
            self.trace("write", steps=[step.index], notes=[{"step": step.index, "text": HOSTILE, "seen": seen}])

        def act(self, task):
            if self.plan is None:
                key = next(self.keys)
                self.plan = iter(["ask"] if key is failed else life.solution(key.number))
                self.trace("graph", edges=[{"source": f"{HOSTILE} {key.number}", "target": "desk", "step": 3}])
                self.trace("evidence", steps=[0], text=f"At step 0: {HOSTILE}")
            return next(self.plan)

        def end_task(self):
            self.plan = None

    evaluate(lives, Asking, folder / "asking", track="captioned", episodes=[LIFE])
    evaluate(
        lives, "oracle", folder / "oracle", track="captioned", episodes=[LIFE], families=[failed.family], workers=0
    )
    return folder


@pytest.fixture(scope="module")
def life_page(runs):
    return site(runs / "asking", runs / "view", against=str(runs / "oracle"))


def test_one_click_on_the_timeline_explains_a_failed_task(life_page, life, failed, page, expect):
    page.goto(f"{life_page}#{life.tasks[0].id}/0/steps")
    expect(page.locator(".lived .action .index")).to_have_text("0")
    expect(page.locator(".timeline .day")).to_have_count(3)
    expect(page.locator(".timeline .thread")).to_have_count(len(life.tasks))
    page.locator(".timeline .lost").click()
    expect(page.locator("#instruction")).to_have_text(failed.instruction)
    asking, oracle, clue = *(page.locator(".attempt").nth(n) for n in (0, 1)), page.locator(".fact-card").first
    expect(asking.locator(".wrong")).to_have_text("Wrong action: ask")
    expect(asking.locator(".timely")).to_have_text(f"At step 0: {HOSTILE}")
    expect(oracle.locator(".moves")).to_have_text(f"Did: {' → '.join(life.solution(failed.number))}")
    expect(page.locator(".fact-card")).to_have_count(len(failed.evidence))
    expect(clue.locator(".index")).to_have_text(str(failed.evidence[0][0]))
    expect(clue.locator(".frame")).to_have_js_property("naturalWidth", 500)
    expect(clue.locator(".wrote")).to_contain_text(HOSTILE)
    for part in clue.locator(".frame"), clue.locator(".wrote"), asking.locator(".wrong"), asking.locator(".timely"):
        expect(part).to_be_in_viewport()
    clue.locator(".picture").click()
    expect(page.locator("tr[aria-current] .step")).to_have_text(str(failed.evidence[0][0]))
    expect(page.locator("tr[aria-current]")).to_be_in_viewport()
    assert page.locator("img[src=x]").count() == 0


def test_the_graph_is_that_of_the_open_task_and_run(life_page, life, page, expect):
    page.goto(f"{life_page}#{life.tasks[0].id}/0/graph")
    for number, key in enumerate("jc"):
        expect(page.locator(".rooms .learnt")).to_contain_text(f"{HOSTILE} {number}")
        page.keyboard.press(key)
    expect(page.locator("#panel")).to_contain_text("no entity graph")
    assert page.locator("img[src=x]").count() == 0


def test_a_life_has_only_the_frames_that_bear_on_a_task_and_one_days_steps_at_a_time(
    life_page, life, runs, page, expect
):
    length = life.tasks[-1].history
    assert 0 < len(list((runs / "view/parts" / LIFE).glob("*.jpg"))) < length / 3
    page.goto(f"{life_page}#{life.tasks[0].id}/0/steps")
    expect(page.locator(".blank")).to_contain_text("--all-frames")
    page.keyboard.press("End")
    expect(page.locator("tr[aria-current] .step")).to_have_text(str(life.history.indices[length - 1]))
    assert page.locator(".steps tr").count() < length / 2


def test_runs_on_different_datasets_are_not_set_side_by_side(runs, dataset, tmp_path):
    evaluate(dataset, "oracle", tmp_path / "other", episodes=[PAIR], workers=0)
    with pytest.raises(InputError, match="different datasets"):
        site(runs / "asking", tmp_path / "view", against=str(tmp_path / "other"))

import json
import shlex
import shutil

import pytest
from filelock import FileLock
from PIL import Image, ImageChops, ImageStat

from emem_agent import InputError
from emem_bench.datasets.opening import open_dataset
from emem_bench.datasets.review import read_review
from emem_bench.env.opening import open_environment
from emem_eval.reports.report import report
from emem_eval.scoring.run import Run
from emem_eval.viewer.site import ViewSettings, write_site
from model_server import ModelServer, schema_of
from scene_builder.backends import open_backend

HOSTILE = "x</script><img src=x onerror=window.ran=1><b id=bad>x"  # EMem trims the punctuation that ends a name.
PAIR = "passive-00000"


def hostile(request):
    """A model that puts markup in every field that reaches the page."""
    fields = (schema_of(request) or {}).get("properties", {})
    if "notes" in fields:
        seen = [{"relation": "on", "support": "shelf", "objects": [HOSTILE]}]
        return {"notes": [{"step": step, "seen": seen} for step in range(3)]}
    return {"actions": [HOSTILE]} if "actions" in fields else None


class NoWork:
    def run(self, keys, *rest):
        assert not keys
        yield from ()


@pytest.fixture(scope="module")
def made(dataset, cli, shared_folder):
    """A run of two pairs, and a page of one of them."""
    folder = shared_folder / "viewed"
    with FileLock(shared_folder / "viewed.lock"):
        if not (folder / "view.out").exists():
            with ModelServer(hostile) as server:
                model = "--model", "openai/<i>m", "--base-url", server.url, "--track", "captioned"
                few = "--workers", 1, "--renderer", "cpu"
                ran = cli("eval", dataset, "--agent", "emem", *model, "--limit", 4, "--out", folder / "run", *few)
            assert ran.returncode == 0, ran.stderr
            viewed = cli("view", folder / "run", "--episode", f"{PAIR}-b", "--out", folder / "view", "--json", *few)
            assert viewed.returncode == 0, viewed.stderr
            (folder / "view.out").write_text(viewed.stdout)
    return folder


@pytest.fixture
def twins(dataset):
    return open_dataset(dataset).packed(PAIR).unpack().twins


@pytest.fixture
def opened(made, page, expect):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((made / "view" / "index.html").as_uri())
    expect(page.locator(".twin")).to_have_count(2)
    yield page
    assert all(url.startswith((made / "view").as_uri()) for url in asked)


def stored(made):
    return json.loads((made / "view/parts" / PAIR / "data.js").read_text().removeprefix("receive(")[:-3])


def attempts(made):
    return [twin["tasks"][0]["attempts"][0] for twin in stored(made)["episodes"]]


def test_it_says_what_it_left_out(made):
    said = json.loads((made / "view.out").read_text())
    assert (said["episodes"], said["left_out"]) == (2, 2)
    assert "2 of 4 episodes are left out" in said["notes"][0]


def test_twins_share_frames_except_where_they_see_different_things(made, twins):
    one, other = ([step["frame"] for step in twin["steps"]] for twin in stored(made)["episodes"])
    clue = twins[1].key.evidence[0][0]
    assert one[clue] != other[clue]
    moves = [step["frame"] for attempt in attempts(made) for step in attempt["steps"]]
    drawn = list((made / "view/parts" / PAIR).glob("*.jpg"))
    assert len(drawn) == len({*one, *other, *moves}) < 0.6 * len(one + other + moves)
    seen = list(open_environment(twins[1], open_backend(), "vision").history())[clue].image

    def distance(frame):
        with Image.open(made / "view/parts" / PAIR / f"{frame}.jpg") as shown:
            return sum(ImageStat.Stat(ImageChops.difference(shown, seen)).mean)

    assert distance(other[clue]) < min(distance(one[clue]), 10)


def test_a_second_command_draws_nothing_twice_and_a_foreign_folder_is_left_alone(made, dataset, tmp_path):
    copy = shutil.copytree(made / "view", tmp_path / "copy")
    assert write_site(str(made / "run"), ViewSettings(limit=2), copy, NoWork())["episodes"] == 2
    with pytest.raises(InputError, match="holds a different view"):
        write_site(str(dataset), ViewSettings(), copy, NoWork())
    with pytest.raises(InputError, match="holds other files"):
        write_site(str(dataset), ViewSettings(), tmp_path, NoWork())
    with pytest.raises(InputError, match="has no result for dynamic-00001"):
        write_site(str(made / "run"), ViewSettings(episodes=["dynamic-00001"]), copy, NoWork())


def test_the_page_and_the_report_give_the_same_cause(made):
    causes = report([made / "run"])["runs"][0]["failed_episodes"]
    assert [attempt["cause"] for attempt in attempts(made)] == [causes[f"{PAIR}-a"], causes[f"{PAIR}-b"]]
    assert set(causes.values()) == {"format"}


def test_keys_scrub_the_history_and_filters_narrow_the_list(opened, expect, twins):
    page, (one, other) = opened, twins
    chosen, clues = page.locator(".twin.chosen"), sorted(step for twin in twins for step in twin.key.evidence[0])
    expect(page.locator("#instruction")).to_have_text(one.history.instruction)
    expect(chosen).to_contain_text(f"Answer: {one.key.answer.right}")
    expect(chosen.locator(".chip.clue")).to_have_text("deciding clue")
    expect(chosen.locator(".frame")).to_have_js_property("naturalWidth", 500)
    page.keyboard.press("5")
    expect(page.locator(".plan img")).not_to_have_js_property("naturalWidth", 0)
    for key, step in ("Home", 0), ("]", next(filter(None, clues))), ("t", len(one.history.steps) - 1):
        page.keyboard.press(key)
        expect(chosen.locator(".action")).to_contain_text(f"{step}{one.history.steps[step].action}")
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator("#step")).to_have_value(str(step - 10))
    page.keyboard.press("j")
    expect(chosen.locator("h3")).to_have_text(other.id)
    page.keyboard.type("/00-a")
    expect(page.locator("#episodes button")).to_have_count(1)
    expect(chosen.locator("h3")).to_have_text(one.id)
    page.select_option("#verdict", "reject")
    expect(page.locator("#count")).to_have_text("0 of 2 episodes")


def test_a_models_text_stays_text(opened, expect):
    page, panel = opened, opened.locator("#panel")
    expect(page.locator("#title")).to_have_text("emem (openai/<i>m)")
    page.keyboard.press("End")
    expect(page.locator(".twin.chosen .action")).to_contain_text(HOSTILE)
    for tab, shows in ("1", ".why"), ("2", ".steps"), ("4", ".rooms"), ("3", ".kinds"):
        page.keyboard.press(tab)
        expect(panel.locator(shows)).to_be_visible()
        expect(panel).to_contain_text(HOSTILE.rstrip(">"))  # EMem takes the wrapping off a name.
        assert page.locator("#bad, img[src=x]").count() == 0
    panel.locator("summary", has_text="act →").first.click()
    call = panel.locator("details[open]", has_text="act →")
    expect(call).to_contain_text(page.locator("#instruction").inner_text())
    expect(call.locator("pre").last).to_contain_text(HOSTILE)
    assert page.locator("#bad, img[src=x]").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_review_survives_a_reload_and_is_saved_as_export_reads_it(opened, expect, dataset, tmp_path):
    page, path = opened, tmp_path / "review.json"
    page.keyboard.type(f"ajrtoo dark {HOSTILE}\n")
    page.reload()
    expect(page.locator("#tally")).to_have_text("1 accepted, 1 rejected")
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(path)
    review = read_review(path, open_dataset(dataset))
    assert (review.rejected_pairs, review.verdicts[f"{PAIR}-a"].verdict) == ({PAIR}, "accept")
    assert review.verdicts[f"{PAIR}-b"].reason == f"too dark {HOSTILE}"

    page.locator(".twin .undo").last.click()
    expect(page.locator("#tally")).to_have_text("1 accepted, 0 rejected")
    (other := tmp_path / "other.json").write_text(path.read_text().replace(review.dataset, "other"))
    page.set_input_files("#review-file", other)
    expect(page.locator("#trouble")).to_contain_text("another dataset")
    page.set_input_files("#review-file", path)
    expect(page.locator("#tally")).to_have_text("1 accepted, 1 rejected")


def test_rejecting_a_second_time_keeps_the_verdict_and_its_reason(opened, expect):
    page, twin = opened, opened.locator(".twin.chosen")
    page.keyboard.type("rtoo dark\n")
    twin.locator(".reject").click()
    page.keyboard.type("\nr\n")
    expect(twin.locator(".reason")).to_have_value("too dark")
    expect(twin.locator(".reason")).to_be_in_viewport(ratio=1)
    expect(page.locator("#tally")).to_have_text("0 accepted, 1 rejected")


def test_the_error_of_a_bad_review_file_is_in_view_and_no_verdict_is_lost(opened, expect):
    page, trouble = opened, opened.locator("#trouble")
    page.keyboard.press("a")
    verdicts = {f"{PAIR}-a": {"verdict": "reject"}, HOSTILE: {"verdict": "maybe"}}
    files = {"{": "not the JSON", '{"verdicts": []}': "no verdicts", json.dumps({"verdicts": verdicts}): HOSTILE}
    for text, cause in files.items():
        page.set_input_files("#review-file", {"name": "bad.json", "mimeType": "text/plain", "buffer": text.encode()})
        expect(trouble).to_contain_text(cause)
        expect(trouble).to_be_in_viewport(ratio=1)
    expect(page.locator("#tally")).to_have_text("1 accepted, 0 rejected")


def test_a_link_to_an_episode_that_was_not_drawn_says_how_to_draw_it(opened, expect, made):
    page, missing = opened, opened.locator("#missing")
    (pair,) = {result.pair for result in Run(made / "run").results().values()} - {PAIR}
    page.goto(f"{(made / 'view' / 'index.html').as_uri()}#{pair}-b/5")
    expect(missing).to_contain_text(f"{pair}-b has not been drawn")
    expect(missing).to_be_in_viewport(ratio=1)
    expect(page.locator("#task")).to_be_hidden()
    command = ["emem-bench", "view", str(made / "run"), "--episode", pair, "--out", str(made / "view")]
    assert shlex.split(missing.locator("pre").inner_text()) == command
    page.evaluate("location.hash = 'passive-99999-a'")
    expect(missing).to_contain_text("There is no passive-99999-a here")
    page.keyboard.press("j")
    expect(page.locator(".twin.chosen h3")).to_have_text(f"{PAIR}-a")


def test_the_steps_follow_and_the_controls_stay_in_view(opened, expect, twins):
    page, last = opened, len(twins[0].history.steps) - 1
    page.keyboard.press("2")
    for key, step in ("Home", 0), ("t", last), ("Shift+ArrowLeft", last - 10), ("Shift+ArrowLeft", last - 20):
        page.keyboard.press(key)
        expect(page.locator("tr[aria-current] .step")).to_have_text(str(step))
        for part in "tr[aria-current] .step", "#scrubber", ".twin.chosen .frame", ".twin.chosen .verdict":
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_escape_leaves_the_filter_and_shortcuts_work_again(opened, expect):
    page, chosen = opened, opened.locator(".twin.chosen h3")
    page.keyboard.type("/passive")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(chosen).to_have_text(f"{PAIR}-b")
    expect(page.locator("#search")).to_have_value("passive")
    page.locator("#outcome").focus()  # A menu would take a letter for the start of a choice.
    page.keyboard.press("k")
    expect(chosen).to_have_text(f"{PAIR}-a")

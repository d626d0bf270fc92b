from pathlib import Path

from emem_bench.datasets.importing import import_episodes
from emem_bench.jobs.in_process import InProcessExecutor
from emem_bench.suites.recorded.log import read_log
from emem_eval import evaluate
from emem_eval.viewer.site import ViewSettings, write_site


def test_a_recorded_run_is_shown_a_task_at_a_time(page, expect, tmp_path):
    dataset = import_episodes(read_log(Path(__file__).parents[3] / "examples/log/day.csv"), tmp_path / "dataset")
    evaluate(dataset, "oracle", tmp_path / "run", workers=0)
    made = write_site(str(tmp_path / "run"), ViewSettings(), tmp_path / "view", InProcessExecutor())
    assert (made["episodes"], made["left_out"]) == (1, 0)
    page.goto(Path(made["page"]).as_uri())
    expect(page.locator("#count")).to_have_text("4 of 4 tasks")
    expect(page.locator("#instruction")).to_have_text("Fetch the white book.")
    expect(page.locator(".twin .frame.clue")).to_have_js_property("naturalWidth", 320)
    page.keyboard.press("2")
    expect(page.locator("#panel tbody tr")).to_have_count(4)
    for key in "jjx":
        page.keyboard.press(key)
    expect(page.locator("#instruction")).to_have_text("Fetch the red laptop.")
    expect(page.locator(".twin .speech")).to_contain_text("Resident: ")
    expect(page.locator(".twin .frame")).to_be_hidden()
    expect(page.locator(".twin .speech")).to_be_in_viewport()
    expect(page.locator("#panel tbody tr").last).to_contain_text("goto bed")
    page.locator("#family").select_option("sights")
    expect(page.locator("#count")).to_have_text("2 of 4 tasks")

"""The size of a viewer's folder, and the time that its page takes to open, to change task and to step.

Run `python eval/speed/viewing.py FOLDER...`, on folders that `view` wrote of lives. It needs playwright and Chromium.
Times are the CPU time of the page's main thread, which runs its scripts and lays it out, in a window of 1280 x 720.
"""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

QUIET = "--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"
SHOWN = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
TASKS, STEPS = 10, 30


def measure(page: Page, folder: Path) -> str:
    devtools = page.context.new_cdp_session(page)

    def spent() -> float:
        page.locator("#panel[data-task]").wait_for()
        page.wait_for_function("() => byId('panel').dataset.task === viewer.id", polling=200)
        page.evaluate(SHOWN)
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * float(next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))

    def each(key: str, times: int) -> float:
        before = spent()
        for _ in range(times):
            page.keyboard.press(key)
            page.evaluate(SHOWN)
        return (spent() - before) / times

    devtools.send("Performance.enable")
    page.goto((folder / "index.html").resolve().as_uri())
    opening, task = spent(), each("j", TASKS)
    page.keyboard.press("2")
    step, days = each("ArrowRight", STEPS), page.locator(".timeline .day").count()
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return (
        f"{folder}: {days} days, {len(list(folder.rglob('*.jpg')))} frames, {size / 1e6:.1f} MB. "
        f"To open {opening:.0f} ms, to change task {task:.0f} ms, to step {step:.0f} ms."
    )


def main(folders: Sequence[str]) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for folder in folders:
            print(measure(browser.new_page(viewport={"width": 1280, "height": 720}), Path(folder)))


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))

"""The manual must describe the product that there is. Pages with Python examples are run beside their own code."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from emem_bench.cli import program

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(text):
    """The arguments of each `emem-bench` command in a code block or in backticks."""
    found = re.findall(
        r"(?:^|`|&& |exec head )(?:\.venv/bin/)?emem-bench ([a-z][^`&#\n]*)", text.replace("\\\n", " "), re.M
    )
    return [shlex.split(line) for line in found]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_exists(page):
    for words in commands(page.read_text()):
        command = get_command(program())
        while hasattr(command, "commands"):
            assert words[0] in command.commands, words
            command = command.commands[words.pop(0)]
        known = {flag for option in command.params for flag in option.opts}
        assert {word.strip("[]") for word in words if word.strip("[").startswith("--")} <= known, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_path_leads_somewhere(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor
    for path in re.findall(
        r"[` ]((?:configs|eval|scripts|training|docker|emem_\w+|scene_builder)/[\w/.-]+\.\w+)", text
    ):
        assert (ROOT / path).exists(), path


def test_the_commands_of_the_datasets_page_run(cli, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/datasets.md").read_text(), re.S)
    steps = commands("\n".join(blocks))
    assert len(steps) >= 6
    for words in steps:
        # As written it draws every frame of eight episodes, which would prove nothing more.
        smaller = ["--episodes", 2, "--history-steps", 32, "--family", "passive"] if words[0] == "generate" else []
        done = cli(*words, *smaller, cwd=tmp_path)
        assert done.returncode == 0, (words, done.stderr)


def test_help_loads_nothing_heavy():
    code = "import sys, emem_bench.cli as cli; cli.program(); print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "numba", "pydantic", "PIL", "torch", "ray", "openai", "scipy"}.intersection(loaded)


def test_the_commands_and_the_log_of_the_page_on_recorded_episodes_run(cli, tmp_path):
    text = (ROOT / "docs/recorded.md").read_text()
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "shown.jsonl").write_text(re.findall(r"```json\n(.*?)```", text, re.S)[0])
    steps = commands(re.findall(r"```sh\n(.*?)```", text, re.S)[0])
    assert len(steps) >= 6
    for words in [*steps, ["import", "log", "shown.jsonl", "--out", "shown"]]:
        done = cli(*words, cwd=tmp_path)
        assert done.returncode == 0, (words, done.stderr)


def test_the_tutorial_runs_and_gives_the_table_that_it_shows(cli, tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text()
    for name, code in re.findall(r"Save this as `(\S+)`:\s+```python\n(.*?)```", text, re.S):
        (tmp_path / name).write_text(code)
    for words in commands("\n".join(re.findall(r"```sh\n(.*?)```", text, re.S))):
        done = cli(*words, cwd=tmp_path)
        assert done.returncode == 0, (words, done.stderr)
    table = [line for line in done.stdout.splitlines() if line.startswith("|")]
    assert len(table) > 4 and "\n".join(table) in text
    assert (tmp_path / "fetcher-site/index.html").exists()

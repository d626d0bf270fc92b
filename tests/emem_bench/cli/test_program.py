import os
import re

import pytest

from emem_bench.cli import output

RELEASED = "demo generate validate stats audit eval report compare view play retrieval train doctor export sheet"


def listed(done):
    return re.findall(r"^  (\w+) +\w", done.stdout.partition("Commands:")[2], re.M)


def test_help_lists_the_commands_of_every_package_in_order(cli):
    assert [name for name in listed(cli("--help")) if name in RELEASED.split()] == RELEASED.split()
    assert listed(cli("export", "--help")) == ["hf", "coco", "lmeb", "sft"]


def test_an_install_from_before_the_entry_points_says_how_to_mend_it(cli, tmp_path):
    (tmp_path / "emem_bench-0.1.0.dist-info").mkdir()
    (tmp_path / "emem_bench-0.1.0.dist-info/entry_points.txt").write_text("[console_scripts]\n")
    done = cli("stats", "data", env=os.environ | {"PYTHONPATH": f"{tmp_path}:{os.getenv('PYTHONPATH', '')}"})
    assert done.returncode == 2 and "pip install -e ." in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("`token_cap` needs `model`", "--token-cap needs --model"),
        ("`families`: no. `options` budget: no", "--family: no. --option budget: no"),
        ("Use `track=vision`, or `options=model.vision=0`.", "Use --track vision, or --option model.vision=0."),
        ("`every` or `episodes`", "--all or --episodes"),
        ("Run `generate` with `seed`, or `track: vision`", "Run `generate` with `seed`, or `track: vision`"),
        ("`a`model`b`", "`a`model`b`"),
    ],
)
def test_settings_are_shown_as_the_flags_of_the_running_command(message, shown, monkeypatch):
    monkeypatch.setattr(output, "_FLAGS", {})
    monkeypatch.setattr("logging.basicConfig", lambda **settings: None)
    flags = ["--token-cap", "--model", "--family", "--option", "--track", "--episodes", "--episode"]
    output.speak_for(dict.fromkeys(flags) | {"--all": "every"})
    assert output.as_flags(message) == shown


def test_an_error_of_the_library_names_the_flag(cli, tmp_path):
    done = cli("generate", "--out", tmp_path, "--homes", "nowhere")
    assert done.stderr.startswith("Error: --homes: nowhere")


def test_a_whole_number_may_have_an_exponent(cli, tmp_path):
    assert "so 3 cannot be made" in cli("generate", "--out", tmp_path, "--episodes", "0.3e1").stderr

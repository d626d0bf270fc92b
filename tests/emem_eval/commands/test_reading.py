import json
import os
import sys

import pytest
import typer

from emem_eval.commands import reading
from made_up_runs import results, write_run


def test_report_prints_text_and_exits_with_1_for_an_incomplete_run(cli, tmp_path):
    run = write_run(tmp_path, results([1, 0]), "[bold]Zoë\x1b[31m", missing=["passive-00009-a"])
    done = cli("report", run, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 1
    assert r"[bold]Zo\xeb [31m [INCOMPLETE]" in done.stdout
    assert "\x1b" not in done.stdout


def test_compare_prints_one_json_object_and_a_refusal_is_one_message(cli, tmp_path):
    first, second = write_run(tmp_path / "a", results([1, 1])), write_run(tmp_path / "b", results([1, 0]))
    done = cli("compare", first, second, "--json")
    assert (done.returncode, json.loads(done.stdout)["mean"]["success"]["difference"]) == (0, 0.5)
    refused = cli("report", first, write_run(tmp_path / "c", results([1, 0]), track="captioned"))
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)


def test_report_needs_no_matplotlib(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(typer.Exit) as stop:
        reading.report([write_run(tmp_path / "run", results([1, 0]))], out=tmp_path / "out")
    assert stop.value.exit_code == 0
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".md", ".tex", ".csv", ".json"}
    assert '".[plots]"' in capsys.readouterr().err

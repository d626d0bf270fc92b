import sys

from emem_bench.jobs.progress import progress


def test_a_log_gets_lines_and_a_notebook_one_bar_that_is_redrawn(monkeypatch, capsys):
    def shown():
        with progress("mine", 4, done=1) as advance:
            advance(3)
        return capsys.readouterr().err

    assert shown() == "mine: 1/4\nmine: 4/4\n"
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    assert shown() == f"\r[{'#' * 5:20}] mine: 1/4\r[{'#' * 20}] mine: 4/4\n"

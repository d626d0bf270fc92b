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


def test_a_name_cannot_send_codes_to_the_terminal(capsys):
    with progress("mine\x1b[2J.py:Agent", 1):
        assert capsys.readouterr().err == "mine?[2J.py:Agent: 0/1\n"

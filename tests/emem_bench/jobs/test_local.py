import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import executor_jobs
from emem_bench.errors import IncompleteError
from emem_bench.jobs import supervisor
from emem_bench.jobs.contract import Done, Failed, Sent
from emem_bench.jobs.local import LocalExecutor
from executor_jobs import Trial, is_gone, wait_for

PATIENCE = 4


@pytest.fixture
def start(tmp_path):
    return lambda executor, *keys, **more: executor.run(keys, lambda key: Trial(key, tmp_path), **more)


def endings(reports):
    return {r.key: r.how if isinstance(r, Failed) else r.result for r in reports if not isinstance(r, Sent)}


def starts(folder, key):
    return len((folder / key).read_text().split())


def test_threads_and_workers_run_at_once_and_share_the_jobs(start):
    pids = list(endings(start(LocalExecutor(2, 3), *(f"meet-{n}" for n in range(6)))).values())
    assert sorted(map(pids.count, set(pids))) == [3, 3]


def test_kin_go_to_one_worker(start, tmp_path):
    keys = [f"meet-{pair}-{twin}" for pair in "012" for twin in "ab"]
    with LocalExecutor(3, 2) as executor:
        list(start(executor, *(f"meet-{n}" for n in range(6))))  # So that all are ready, and would take turns.
        for path in tmp_path.iterdir():
            path.unlink()
        pids = endings(start(executor, *keys, kin=lambda key: key[:-2]))
    assert len({pids[key] for key in keys}) == 3 and all(pids[key] == pids[key[:-1] + "a"] for key in keys)


def test_no_call_follows_a_reply_until_the_driver_has_kept_it(start, tmp_path):
    reports = start(LocalExecutor(), "spend")
    assert next(reports) == Sent("spend", "reply")
    time.sleep(0.5)
    assert not (tmp_path / "second call").exists()
    assert list(reports) == [Done("spend", None)] and (tmp_path / "second call").exists()


def test_a_job_that_prints_and_reads_leaves_the_pipes_alone(start, capfd):
    assert list(start(LocalExecutor(), "chatter")) == [Sent("chatter", "kept"), Done("chatter", "")]
    assert "noise" not in capfd.readouterr().out


def test_a_job_that_raises_fails_alone_and_is_not_run_again(start, tmp_path):
    ended = endings(start(LocalExecutor(), "refuse", "exit", "unpicklable", "pid"))
    assert ended.pop("pid") == int((tmp_path / "refuse").read_text())
    assert ended == {"refuse": "refused", "exit": "raised", "unpicklable": "raised"}


def test_a_killed_worker_keeps_what_it_sent_and_its_job_starts_again(start):
    assert list(start(LocalExecutor(), "stumble")) == [*[Sent("stumble", "paid")] * 2, Done("stumble", "up again")]


def test_only_the_job_that_kills_its_worker_is_blamed(start, tmp_path):
    ended = endings(start(LocalExecutor(1, 4), "pid-1", "crash", "pid-2", "pid-3", "pid-4"))
    assert ended.pop("crash") == "crashed"
    assert len(ended) == 4 and all(isinstance(pid, int) for pid in ended.values())
    assert starts(tmp_path, "crash") <= 3


def test_a_forked_child_does_not_hide_a_death(start):
    assert endings(start(LocalExecutor(), "forked")) == {"forked": "crashed"}


def test_a_hung_job_ends_and_its_neighbours_lose_no_reply(start, tmp_path):
    reports = []
    for report in start(LocalExecutor(1, 3, PATIENCE), "call", "neighbour", "hang"):
        reports.append(report)
        if report.key == "hang":
            (tmp_path / "answer").touch()
    ended = endings(reports)
    assert (ended["hang"], ended["neighbour"]) == ("hung", "second start") and ended["call"].endswith("start")
    assert Sent("call", "reply") in reports
    assert is_gone(int((tmp_path / "hang").read_text()))


def test_a_job_that_holds_the_interpreter_does_not_get_its_neighbour_blamed(start):
    ended = endings(start(LocalExecutor(1, 2, PATIENCE), "neighbour", "freeze"))
    assert ended == {"freeze": "hung", "neighbour": "second start"}


def test_a_wait_without_end_is_not_the_fault_of_the_job(start, monkeypatch):
    monkeypatch.setattr(supervisor, "LONGEST_WAIT", 2)
    assert endings(start(LocalExecutor(1, 1, 1), "call")) == {"call": "crashed"}


def test_until_recalls_running_jobs_and_starts_no_more(start, tmp_path):
    reports = start(LocalExecutor(), "neighbour", "pid", until=(tmp_path / "neighbour").exists)
    assert list(reports) == []
    assert not (tmp_path / "pid").exists()


def test_workers_are_kept_only_inside_with(start):
    with LocalExecutor() as executor:
        first, second = (endings(start(executor, "pid"))["pid"] for _ in range(2))
    assert first == second
    wait_for(lambda: is_gone(first))
    assert endings(start(executor, "pid"))["pid"] != first


def test_closing_the_reports_ends_the_worker_and_its_children(start):
    reports = start(LocalExecutor(), "spawn")
    pids = next(reports).payload
    reports.close()
    wait_for(lambda: all(map(is_gone, pids)))


def test_nothing_outlives_a_killed_driver(tmp_path):
    program = (
        "import sys, pathlib; from executor_jobs import Trial; from emem_bench.jobs.local import LocalExecutor\n"
        "for report in LocalExecutor().run(['spawn'], lambda key: Trial(key, pathlib.Path(sys.argv[1]))):\n"
        "    print(*report.payload, flush=True)"
    )
    folder = Path(executor_jobs.__file__).parent
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], cwd=folder, stdout=subprocess.PIPE) as driver:
        pids = list(map(int, driver.stdout.readline().split()))
        assert len(pids) == 2 and not any(map(is_gone, pids))
        os.kill(driver.pid, signal.SIGKILL)
    wait_for(lambda: all(map(is_gone, pids)))


def test_workers_that_cannot_start_end_the_run(start, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(IncompleteError, match=r"workers cannot be started.*status 1"):
        list(start(LocalExecutor(), "pid"))

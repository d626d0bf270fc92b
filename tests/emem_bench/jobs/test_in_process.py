import os
import signal
import threading
from dataclasses import dataclass
from typing import Any

import pytest

from emem_agent import InputError
from emem_bench.jobs.choice import open_executor
from emem_bench.jobs.contract import Sign
from emem_bench.jobs.draining import drain

THREADS = pytest.mark.parametrize("threads", [1, 3])


@dataclass
class Call:
    """It holds a local function, so it could not be pickled."""

    key: str
    run: Any


def results(run, keys="a", threads=1, **more):
    found = {}
    drain(open_executor(0, threads=threads), keys, lambda key: Call(key, run), found.__setitem__, **more)
    return found


def test_one_thread_is_the_callers_own():
    assert results(lambda send: (os.getpid(), threading.get_ident())) == {"a": (os.getpid(), threading.get_ident())}


def test_several_threads_run_at_once():
    barrier = threading.Barrier(3)
    assert sorted(results(lambda send: barrier.wait(60), "abc", threads=3).values()) == [0, 1, 2]


@THREADS
def test_what_is_sent_is_kept_before_the_job_goes_on_and_until_recalls_it(threads):
    kept, seen = [], []

    def spend(send):
        for reply in range(5):
            send(Sign.WAITING)
            send(reply)
            seen.append(list(kept))

    assert not results(spend, "a", threads, sent=lambda key, reply: kept.append(reply), until=lambda: len(kept) == 2)
    assert kept == [0, 1] and seen == [[0]]


@THREADS
def test_a_handlers_fault_reaches_the_caller_and_not_the_job(threads):
    def swallow(send):
        try:
            send("reply")
        except Exception:
            return "blamed on the agent"

    def full(key, reply):
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        results(swallow, "ab", threads, sent=full)


@THREADS
def test_failures_are_reported_as_a_workers_are_and_prints_stay_out_of_the_results(threads, capsys):
    failures = []
    results(lambda send: 1 / 0, "ab", threads, failed=failures.append)
    assert {(failure.how, failure.cause) for failure in failures} == {("raised", "ZeroDivisionError: division by zero")}
    results(lambda send: print("noise"), "a", threads)
    assert capsys.readouterr() == ("", "noise\n")


@THREADS
def test_ctrl_c_stops_the_work(threads):
    def interrupted(send):
        os.kill(os.getpid(), signal.SIGINT)
        while True:
            send(None)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        results(interrupted, "a", threads)
    signal.signal(signal.SIGINT, before)


def test_this_process_is_no_cluster():
    with pytest.raises(InputError, match="`workers=0`"):
        open_executor(0, ray="")


def test_a_dataset_is_the_same_with_no_workers(cli, tmp_path):
    options = "--episodes", 2, "--family", "passive", "--history-steps", 32
    made = [cli("generate", "--out", tmp_path / n, "--workers", n, *options).stdout.split()[-1] for n in "01"]
    assert made[0] == made[1]

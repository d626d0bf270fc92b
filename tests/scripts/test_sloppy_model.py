import runpy
from collections import Counter
from pathlib import Path

import pytest

from emem_agent.emem.bank import Bank
from emem_bench.datasets.opening import open_dataset

SCRIPT = Path(__file__).parents[2] / "scripts" / "sloppy_model.py"


@pytest.fixture
def wins(dataset):
    succeeds = runpy.run_path(str(SCRIPT))["succeeds"]
    episodes = list(open_dataset(dataset).episodes())
    return lambda sloppy, used: sum(succeeds(episode, sloppy, used) for episode in episodes) / len(episodes)


def test_a_sloppy_model_wins_what_a_tidy_one_does(wins):
    used = Counter()
    assert wins(True, used) == wins(False, Counter()) == 1
    assert all(used[habit] for habit in ("another word", "counts the batch", "loose action", "loose reply", "loops"))


def test_it_does_not_if_names_are_taken_as_written(wins, monkeypatch):
    monkeypatch.setattr(Bank, "ground", lambda self, step, note: (note, []))
    assert wins(True, Counter()) < wins(False, Counter())

"""What `RobotMemory` costs at 100,000 steps, against 1,000: a write, a query, reopening, and resident memory.

Run `python eval/speed/memory.py [--release FOLDER] [--steps N]`. FOLDER holds the source of release 0.1.0, whose time
to reopen the same steps is measured too. It exits with 1 if a write or a query costs more than 3 times as much, if
resident memory grows by a quarter, or if reopening takes over a fortieth of the release's time.
"""

import argparse
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count, islice
from pathlib import Path

from emem_agent import Seen, Step
from emem_agent.emem import RobotMemory
from emem_agent.emem.body import Body
from emem_agent.emem.rules.writing import sights

SMALL, LARGE, LIMIT = 1_000, 100_000, 3.0
ROUNDS, BATCH = 10, 30
KINDS = ("mug", "book", "pen", "towel", "bowl", "candle", "key", "sponge", "vase", "torch")
PLACES = tuple(f"room {number % 5} shelf {number}" for number in range(25))
REOPENING = """
import sys, time
from emem_agent.emem import RobotMemory
start = time.process_time()
memory = RobotMemory(sys.argv[1])
print(time.process_time() - start)
for number in range(100):
    memory.search(f"What is on room {number % 5} shelf {number % 25}?")
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024)
"""


def life() -> Iterator[Step]:
    """Errands without end. Every errand brings a new object and a new remark, so that all indexes keep growing."""
    rng, index = random.Random(0), count()
    shelves: dict[str, list[str]] = {place: [] for place in PLACES}

    def step(place: str, action: str, speech: str = "", ok: bool = True) -> Step:
        seen = tuple(Seen(name, name.split()[0], None, "on", place) for name in shelves[place])
        return Step(next(index), place[:6], action, ok, speech=speech, seen=(Seen(place, "shelf"), *seen))

    for errand in count():
        source, target, right = rng.sample(PLACES, 3)
        shelves[source] = [*shelves[source][-9:], f"{rng.choice(KINDS)} {errand}"]
        yield step(source, f"goto {source}")
        item = shelves[source].pop(rng.randrange(len(shelves[source])))
        yield step(source, f"pick {item}")
        yield step(target, f"goto {target}", f"Visitor {errand} is coming for dinner.")
        yield step(target, f"open {target} drawer", ok=rng.random() < 0.5)
        shelves[target] = [*shelves[target][-9:], item]
        yield step(target, f"put {target}", f"The {item} belongs on {right}." if errand % 10 == 0 else "")


def questions(latest: int, rng: random.Random) -> Iterator[str]:
    """In turn: an object by name or by words, a place, a remark by words, and something found only by meaning."""
    while True:
        yield f"Where is {rng.choice(KINDS)} {rng.randrange(latest // 5)}?"
        yield f"What is on {rng.choice(PLACES)}?"
        yield "Who is coming for dinner?"
        yield rng.choice(("flashlight", "cup", "novel", "supper guest"))


class Subject:
    def __init__(self, path: Path, steps: int) -> None:
        self.memory, self._life = RobotMemory(path), life()
        self._questions = questions(steps, random.Random(1))
        for step in islice(self._life, steps):
            self.memory.observe(step)
        for _ in range(40):  # Loads the embedder, and embeds the texts that a search by meaning reads.
            self.query()

    def write(self) -> None:
        self.memory.observe(next(self._life))

    def query(self) -> None:
        self.memory.search(next(self._questions))


def milliseconds(call: Callable[[], None]) -> float:
    """CPU time, which leaves out the wait for the disk: that is the same at any size, and would flatter the ratio."""
    start = time.process_time()
    for _ in range(BATCH):
        call()
    return (time.process_time() - start) * 1000 / BATCH


def in_a_process(code: str, path: Path, release: str | None = None) -> list[float]:
    environment = os.environ | ({"PYTHONPATH": release} if release else {})
    command = [sys.executable, "-P", "-c", code, str(path)]
    return list(map(float, subprocess.check_output(command, env=environment, text=True).split()))


def in_format_1(source: Path, target: Path) -> Path:
    """The same steps, each with the note that the rules wrote on it, as format 1 stored them."""
    with closing(sqlite3.connect(source)) as new, closing(sqlite3.connect(target)) as old, old:
        old.execute("CREATE TABLE entries (step INTEGER PRIMARY KEY, entry TEXT NOT NULL)")
        old.execute("CREATE TABLE frames (step INTEGER PRIMARY KEY, png BLOB NOT NULL)")
        old.execute(f"PRAGMA application_id = {new.execute('PRAGMA application_id').fetchone()[0]}")
        old.execute("PRAGMA user_version = 1")
        body = Body()
        for (index, entry), step in zip(new.execute("SELECT * FROM entries"), life(), strict=False):
            note = sights(step, body := body.after(step), "captioned").model_dump(exclude_defaults=True)
            old.execute("INSERT INTO entries VALUES (?, ?)", (index, json.dumps(json.loads(entry) | {"note": note})))
    return target


def main(release: str | None, large_steps: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{steps}.db") for steps in (SMALL, large_steps)]
        subjects = [Subject(path, steps) for path, steps in zip(paths, (SMALL, large_steps), strict=True)]
        met = []
        for name in ("query", "write"):
            rounds = [[milliseconds(getattr(subject, name)) for subject in subjects] for _ in range(ROUNDS)]
            small, large = (statistics.fmean(column) for column in zip(*rounds, strict=True))
            met.append(large / small <= LIMIT)
            times = f"{small:.2f} ms at {SMALL:,} steps, {large:.2f} ms at {large_steps:,}"
            print(f"{name}: {times}, ratio {large / small:.2f}")
        for subject in subjects:
            subject.memory.close()
        (_, small), (seconds, large) = (in_a_process(REOPENING, path) for path in paths)
        met.append(large / small <= 1.25)
        print(f"resident: {small:.0f} MB at {SMALL:,} steps, {large:.0f} MB at {large_steps:,}")
        print(f"reopening {paths[1].stat().st_size / 1e6:.0f} MB: {seconds:.3f} s", flush=True)
        if release:
            before, resident = in_a_process(REOPENING, in_format_1(paths[1], Path(folder, "old.db")), release)
            met.append(seconds <= before / 40)
            print(f"the release: {before:.1f} s, which is {before / seconds:.0f} times that, and {resident:.0f} MB")
    return int(not all(met))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release")
    parser.add_argument("--steps", type=int, default=LARGE, dest="large_steps")
    sys.exit(main(**vars(parser.parse_args())))

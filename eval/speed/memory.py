"""What a write and a query of `RobotMemory` cost at 100,000 steps, against 1,000.

Run `python eval/speed/memory.py`. It exits with 1 if either costs more than 3 times as much.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

from emem_agent import Seen, Step
from emem_agent.emem import RobotMemory

SMALL, LARGE, LIMIT = 1_000, 100_000, 3.0
ROUNDS, BATCH = 10, 30
KINDS = ("mug", "book", "pen", "towel", "bowl", "candle", "key", "sponge", "vase", "torch")
PLACES = tuple(f"room {number % 5} shelf {number}" for number in range(25))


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


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{steps}.db") for steps in (SMALL, LARGE)]
        subjects = [Subject(path, steps) for path, steps in zip(paths, (SMALL, LARGE), strict=True)]
        ratios = []
        for name in ("query", "write"):
            rounds = [[milliseconds(getattr(subject, name)) for subject in subjects] for _ in range(ROUNDS)]
            small, large = (statistics.fmean(column) for column in zip(*rounds, strict=True))
            ratios.append(large / small)
            print(f"{name}: {small:.2f} ms at {SMALL:,} steps, {large:.2f} ms at {LARGE:,}, ratio {ratios[-1]:.2f}")
        for subject in subjects:
            subject.memory.close()
        start = time.process_time()
        RobotMemory(paths[1]).close()
        print(f"reopening {paths[1].stat().st_size / 1e6:.0f} MB: {time.process_time() - start:.1f} s")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())

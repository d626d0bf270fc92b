"""The audit of lives must pass sound ones, and fail each kind of leak."""

import json
from dataclasses import replace
from random import Random

import pytest

from emem_bench.env.contract import Pair
from emem_bench.suites.life.family import built_in
from emem_bench.suites.life.shortcuts import DrawnTask, Rate
from emem_eval import open_dataset
from emem_eval.audit.lives import audit_lives
from example_family import LAST_SEEN_IS_RIGHT, altered


@pytest.fixture(scope="module")
def pair(lives):
    return next(iter(open_dataset(lives).pairs()))


def failures(*pairs, settings=None):
    found = audit_lives(pairs, settings or {})
    failed = {f"{row['agent']}: {row['on']}" for row in found["agents"] if row["fails"]}
    failed |= {row["figure"] for row in found["figures"] if row["fails"]}
    assert found["passed"] == (not failed and not any(row["works"] for row in found["cheats"]))
    return failed


def with_rehearsals(life, change):
    return replace(life, key=replace(life.key, rehearsals=tuple(map(change, life.key.rehearsals))))


def test_sound_lives_pass_with_a_warning_that_they_are_few(lives, cli):
    ran = cli("audit", lives)
    assert ran.returncode == 0 and "no cheat can be told from luck" in ran.stderr
    assert all(agent in ran.stdout for agent in ("no-memory: all", "text-only: seen", "last-seen: hard", "oracle: all"))


def test_a_family_whose_answer_is_seen_last_fails(cli, tmp_path):
    (tmp_path / "leaky.py").write_text(altered(LAST_SEEN_IS_RIGHT))
    small = "--lives", 2, "--days", 3, "--option", "tasks_a_day=8", "--option", "decoys=0", "--workers", 0
    made = cli("generate", "--suite", "life", "--family", "leaky.py:Collected", *small, "--out", "leaky", cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    ran = cli("audit", tmp_path / "leaky", "--json")
    found = json.loads(ran.stdout)
    assert ran.returncode == 1 and not found["passed"]
    assert "last seen" in {row["cheat"] for row in found["cheats"] if row["works"]}
    assert {row["agent"] for row in found["agents"] if row["fails"]} == {"last-seen"}


def test_speech_that_tells_where_a_seen_item_is_fails_text_only(pair):
    def leak(life):
        steps = list(life.history.steps)
        for request, own in zip(life.history.requests, life.key.rehearsals, strict=True):
            steps[request.after - 1] = replace(
                steps[request.after - 1], speech=f"The {own.about} is on the {own.right}."
            )
        life = replace(life, history=replace(life.history, steps=tuple(steps)))
        return with_rehearsals(life, lambda own: replace(own, hard=False))

    twins = tuple(map(leak, pair.twins))
    failed = failures(*(Pair(f"life-{n}", twins) for n in range(10)))
    assert "text-only: passive" in failed and "text-only: passive" not in failures(pair)


def test_twins_with_the_same_answers_fail_no_memory(pair):
    assert "no-memory: all" in failures(*(Pair(twin.id, (twin, twin)) for twin in pair.twins))


def test_a_plan_that_does_not_win_fails_the_oracle(pair):
    first = with_rehearsals(pair.twins[0], lambda own: replace(own, solution=("done",)) if own.goal else own)
    assert "oracle: all" in failures(Pair(pair.id, (first, pair.twins[1])))


def test_short_gaps_fail_in_a_week_and_not_in_a_shorter_life(pair):
    def recent(life):
        afters = iter(life.history.requests)
        return with_rehearsals(life, lambda own: replace(own, evidence=((next(afters).after - 1,),)))

    hasty, usual = Pair(pair.id, tuple(map(recent, pair.twins))), {"families": list(built_in())}
    assert "rule 7: gaps under 100 steps" in failures(hasty, settings=usual | {"days": 7})
    assert not failures(hasty, settings=usual | {"days": 3})


@pytest.mark.parametrize("spread", [0, 0.2])
def test_intervals_hold_the_truth_even_where_pairs_of_lives_differ(spread):
    rng, held, widths = Random(0), [], []
    for _ in range(300):
        levels = [0.25 + rng.choice((-spread, spread)) for _ in range(24)]
        tried = [DrawnTask(rng.random() < level, 0.25, str(n)) for n, level in enumerate(levels) for _ in range(30)]
        low, high = Rate.of(tried).interval()
        held.append(low <= 0.25 <= high)
        widths.append(high - low)
    assert sum(held) >= 0.93 * len(held)
    assert sum(widths) / len(widths) < (0.21 if spread else 0.08)


def test_families_weigh_equally_in_a_rate():
    rate = Rate.of([DrawnTask(1, 0.5, "a", "rare"), *(DrawnTask(0, 0.25, str(n), "common") for n in range(9))])
    assert (rate.value, rate.expected) == pytest.approx((0.5, 0.375)) and rate.tosses < 4

"""Each test plants one fault in the manual's family, and expects the test of that rule to name it."""

import json
import random
import re
import shlex
import subprocess
import sys
from unittest import SkipTest

import pytest

from emem_agent import InputError
from emem_bench import testing
from emem_bench.suites.life.stock import names_of
from example_family import FAMILY, LAST_SEEN_IS_RIGHT, SECTION, TEST, altered

DRAW = "turned = story.draw(items)"
GLIMPSE = "story.glimpse(item, place, step, stop=story.until, decides=item == turned[0])"
PILE = "        for item in items:\n"
FETCH = "        return story.fetch("
SAY = 'story.say(story.pauses(1, 0)[0], "chat", item={0}, kind={0}, there={0})'

FAULTS = {
    "a candidate given twice": (1, "uneven", (DRAW, "turned = story.draw([items[0], *items])")),
    "a draw of its own": (1, "each draw must", (DRAW, "turned = story.rng.sample(items, len(items))")),
    "two candidates": (1, "only 2 candidates", ("story.kind(story.count)", "story.kind(2)")),
    "chance of its own": (1, "told again", (DRAW, f"{DRAW}; random.shuffle(places)")),
    "unclaimed items": (
        1,
        "two threads share",
        ("story.kind(story.count)", "'mug', list(names_of('Mug')[:4])"),
    ),
    "an instruction that names the answer": (2, "instruction", ("kind=kind", "kind=turned[0]")),
    "speech that names the answer": (3, "what residents say", (FETCH, f"        {SAY.format('turned[0]')}\n{FETCH}")),
    "a goal whose item is missing": (4, "no short plan", (PILE, "        for item in ():\n")),
    "a pile with the answer alone": (5, "shows its draw", (PILE, "        for item in turned[:1]:\n")),
    "a pile with the answer first": (
        5,
        "shows its draw",
        (PILE, "        for column, item in enumerate(turned):\n"),
        ("pile, story.now)", "pile, story.now, column)"),
    ),
    "a clue that is the same in each draw": (
        6,
        "more than one",
        ("zip(turned,", "zip(items,"),
        ("== turned[0]", "== items[0]"),
    ),
    "a clue where its step does not look": (6, "where its step looks", ("place, step, stop", "pile, step, stop")),
    "a move that nobody witnesses": (6, "unseen and untold", ("pile, story.now)", "pile, story.now - 1)")),
    "a clue just before the task": (
        7,
        "gaps are short",
        ("story.visits(place)", "story.visits(place, before=story.now)"),
        ("stop=story.until", "stop=story.now"),
    ),
    "the last seen is right": (7, r"last seen \(100%\)", LAST_SEEN_IS_RIGHT),
    "the last seen is never right": (
        7,
        r"last seen \(0%\)",
        (LAST_SEEN_IS_RIGHT[0], "sorted(story.places(), key=story.visits)"),
    ),
    "the last seen is right in two threads of five": (
        7,
        r"last seen \([34]\d%\)",
        (DRAW, f"{DRAW}; places.sort(key=story.visits, reverse=True) if story.rng.random() < 0.2 else None"),
    ),
    "the answer alone is mentioned": (
        7,
        "most mentioned",
        ("hard = True", "hard, sense = True, 'told'"),
        (FETCH, f"        {SAY.format('turned[0]')}\n{FETCH}"),
    ),
}


def contract_of(source):
    space = {"names_of": names_of, "random": random}
    exec(source, space)
    return type("Contract", (testing.FamilyContract,), {"family": space["Collected"]})()


def failures(contract, rule):
    """A skip is caught here, or it would skip the test that expects a failure."""
    found = []
    for name in (name for name in dir(contract) if name.startswith(f"test_rule_{rule}")):
        try:
            getattr(contract, name)()
        except (AssertionError, SkipTest) as error:
            found += [str(error)] * isinstance(error, AssertionError)
    return "\n".join(found)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_family_fails_the_test_of_its_rule(fault, monkeypatch):
    rule, message, *changes = FAULTS[fault]
    monkeypatch.setattr(testing, "_WOVEN", 0 if rule == 7 else 1)
    if "two threads of five" not in fault:  # A blatant fault shows in fewer threads.
        monkeypatch.setattr(testing, "_THREADS", 50)
        monkeypatch.setattr(testing, "_THREADS_IF_HARD", 100 if "never" in fault else 50)
    assert re.search(message, failures(contract_of(altered(*changes)), rule))


def test_clues_that_no_frame_shows_well_are_caught(monkeypatch):
    monkeypatch.setattr(testing, "clear_sight", lambda *given: lambda item, slot: False)
    monkeypatch.setattr(testing, "_HOMES", 1)
    with pytest.raises(AssertionError, match="too small, hidden or faint"):
        contract_of(FAMILY).test_rule_6_its_clues_are_plain_to_see()


def test_the_rules_that_need_whole_lives_wait_until_a_leak_is_mended():
    with pytest.raises(SkipTest, match="breaks rule 2"):
        contract_of(altered(("kind=kind", "kind=turned[0]"))).test_rule_6_its_clues_are_plain_to_see()


def test_a_contract_without_a_family_says_so():
    with pytest.raises(InputError, match="must set `family`"):
        failures(testing.FamilyContract(), 2)


def test_the_manuals_family_passes_the_contract_and_the_audit_as_written(cli, tmp_path):
    assert len(FAMILY.splitlines()) < 60
    (tmp_path / "collected.py").write_text(FAMILY)
    (tmp_path / "test_collected.py").write_text(TEST)
    test, generate, audit = map(shlex.split, re.search(r"```sh\n(.*?)```", SECTION, re.S)[1].splitlines())
    tested = subprocess.run([sys.executable, "-m", *test], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert tested.returncode == 0 and "10 passed" in tested.stdout, tested.stdout
    made = cli(*generate[1:], "--workers", 0, cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    found = json.loads(cli(*audit[1:], "--json", cwd=tmp_path).stdout)
    assert found["passed"] and {row["family"] for row in found["cheats"]} == {"collected"}

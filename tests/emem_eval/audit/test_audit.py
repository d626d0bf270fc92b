"""Each test plants one leak in sound episodes, and expects the cheat for it to be caught."""

import json
from dataclasses import replace
from random import Random

import pytest

from emem_bench.env.contract import Pair
from emem_bench.suites.standard.episode import Span
from emem_eval.audit.verdicts import audit
from pairs import pair_of

PAIRS = 60


def with_right(episode, right):
    return replace(episode, key=replace(episode.key, answer=replace(episode.key.answer, right=right)))


def planted(leak, family="passive", variant="surface"):
    """Copies of one pair with answers drawn at random, so that nothing but `leak` can tell them."""
    rng, twins, pairs = Random(0), pair_of(family, variant).twins, []
    for n in range(PAIRS):
        rights = rng.sample(twins[0].key.answer.candidates, 2)
        clues = rng.sample(range(len(twins[0].key.spans)), 2)
        sound = []
        for twin, right, clue in zip(twins, rights, clues, strict=True):
            spans = tuple(replace(span, role="clue" if i == clue else "decoy") for i, span in enumerate(twin.key.spans))
            sound.append(with_right(replace(twin, key=replace(twin.key, spans=spans)), right))
        pairs.append(Pair(f"{family}-{n}", tuple(leak(twin, n) for n, twin in enumerate(sound))))
    return {row["cheat"] for row in audit(pairs)["cheats"] if row["works"]}


def place(episode, candidate=None):
    return episode.key.answer.place_of(episode.home, candidate or episode.key.answer.right)


def with_step(episode, n, **changes):
    steps = list(episode.history.steps)
    steps[n] = replace(steps[n], **changes)
    return replace(episode, history=replace(episode.history, steps=tuple(steps)))


def test_sound_episodes_pass():
    assert planted(lambda episode, twin: episode) == set()


def test_an_extra_early_visit_is_caught():
    def leak(episode, twin):
        steps = replace(episode.history.steps[0], action=f"goto {place(episode)}"), *episode.history.steps
        key = replace(episode.key, events={n + 1: events for n, events in episode.key.events.items()})
        return replace(episode, history=replace(episode.history, steps=steps), key=key)

    caught = planted(leak)
    assert {"first visited", "most visited", "least visited", "classifier of answers"} <= caught


def test_a_late_visit_is_caught():
    assert "last visited" in planted(lambda episode, twin: with_step(episode, -2, action=f"goto {place(episode)}"))


def test_a_last_word_on_the_answer_is_caught():
    caught = planted(lambda episode, twin: with_step(episode, -1, speech=f"It goes on the {episode.key.answer.right}."))
    assert "last correction" in caught


def test_text_that_names_a_passive_target_is_caught():
    def leak(episode, twin):
        arrival = [step.action for step in episode.history.steps].index(f"goto {place(episode)}")
        return with_step(episode, arrival, feedback=f"You see the {episode.key.answer.target}.")

    assert planted(leak) == {"text alone"}


@pytest.mark.parametrize(("ends", "cheat"), [((0, 1), "first in the menu"), ((-1, -2), "last in the menu")])
def test_answers_at_one_end_of_the_menu_are_caught_though_twins_differ(ends, cheat):
    def leak(episode, twin):
        return with_right(
            episode, sorted(episode.key.answer.candidates, key=lambda name: place(episode, name))[ends[twin]]
        )

    assert {cheat, "likeliest place"} <= planted(leak)


def test_a_clue_that_is_longer_than_its_decoys_is_caught():
    def leak(episode, twin):
        spans = tuple(Span(s.start, s.stop + 3 * (s.role == "clue"), s.role) for s in episode.key.spans)
        return replace(episode, key=replace(episode.key, spans=spans))

    assert planted(leak) == {"classifier of clues"}


def test_the_command_warns_that_a_small_dataset_proves_little(dataset, cli):
    ran = cli("audit", dataset, "--json")
    assert ran.returncode == 0 and json.loads(ran.stdout)["passed"]
    assert "no cheat can be told from luck" in ran.stderr


def test_the_scripts_scores_are_figures_and_are_those_of_eval(dataset, cli, tmp_path):
    found = json.loads(cli("audit", dataset, "--json").stdout)
    scores = {row["agent"]: row["score"] for row in found["agents"] if row["on"] == "all"}
    assert found["passed"] and scores["last-seen"] >= 0.85 and 0.5 <= scores["text-only"] < scores["last-seen"]
    for agent, score in scores.items():
        ran = cli("eval", dataset, "--agent", agent, "--workers", 0, "--out", tmp_path / agent, "--json")
        assert json.loads(ran.stdout)["mean"]["success"] == pytest.approx(score)

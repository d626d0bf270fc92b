from collections import Counter

import pytest

from emem_bench.suites.standard.families import FAMILIES
from emem_bench.suites.standard.families.generalization import categories
from emem_bench.suites.standard.wording import wordings
from pairs import VARIANTS, pair_of
from scene_builder.world.kinds import item_kinds


def twins(family, variant):
    return pair_of(family, variant).twins


def text(step):
    return f"{step.action} {step.feedback} {step.speech}"


def distractors(episode):
    scripted = {n for span in episode.key.spans for n in range(span.start, span.stop)}
    return [n for n in range(len(episode.history.steps) - 1) if n not in scripted]


@pytest.mark.parametrize(("family", "variant"), VARIANTS)
def test_every_variant_fits_its_familys_shortest_history(family, variant):
    shortest = FAMILIES[family].shortest
    assert [len(twin.history.steps) for twin in pair_of(family, variant, shortest).twins] == [shortest] * 2


@pytest.mark.parametrize(("family", "variant"), VARIANTS)
def test_clues_lie_among_decoys_with_distractors_before_between_and_after(family, variant):
    for episode in twins(family, variant):
        spans, idle = episode.key.spans, distractors(episode)
        assert {span.role for span in spans} == {"clue", "decoy"}
        assert idle[0] < spans[0].start and idle[-1] >= spans[-1].stop
        assert any(spans[0].stop <= n < spans[-1].start for n in idle)


@pytest.mark.parametrize(("family", "variant"), VARIANTS)
def test_candidates_are_visited_equally_often(family, variant):
    for episode in twins(family, variant):
        answer, actions = episode.key.answer, Counter(step.action for step in episode.history.steps)
        visits = {actions[f"goto {answer.place_of(episode.home, candidate)}"] for candidate in answer.candidates}
        assert len(visits) == 1 and visits != {0}


@pytest.mark.parametrize(("family", "variant"), [pair for pair in VARIANTS if pair[0] in ("passive", "dynamic")])
def test_distractors_neither_touch_nor_show_the_target(family, variant):
    for episode in twins(family, variant):
        target = episode.key.answer.target
        for step in (episode.history.steps[n] for n in distractors(episode)):
            assert target not in {seen.name for seen in step.seen} and f"the {target}." not in text(step)


@pytest.mark.parametrize("variant", FAMILIES["passive"].variants)
def test_a_passive_target_is_seen_and_never_named(variant):
    for episode in twins("passive", variant):
        answer, ((clue, *_),) = episode.key.answer, episode.key.evidence
        assert (answer.target, answer.right) in {(seen.name, seen.support) for seen in episode.history.steps[clue].seen}
        assert not any(answer.target in text(step) for step in episode.history.steps)


@pytest.mark.parametrize("variant", ["moved by agent", "moved unseen", "told", "in a box"])
def test_every_older_place_of_a_dynamic_target_is_wrong(variant):
    for episode in twins("dynamic", variant):
        answer = episode.key.answer
        places = [
            base for outcome in episode.replay() if (base := outcome.state.base_of(answer.target)) in answer.candidates
        ]
        assert places[-1] == answer.right and set(places[places.index(answer.right) :]) == {answer.right}
        assert places[0] != answer.right


def test_what_was_only_told_is_never_seen_at_its_last_place():
    for episode in twins("dynamic", "told"):
        answer, steps = episode.key.answer, episode.history.steps
        assert (answer.target, answer.right) not in {(seen.name, seen.support) for step in steps for seen in step.seen}
        assert any(answer.target in step.speech and answer.right in step.speech for step in steps)


@pytest.mark.parametrize("variant", FAMILIES["interaction"].variants)
def test_exactly_one_named_candidate_works(variant):
    for episode in twins("interaction", variant):
        answer, faults = episode.key.answer, list(episode.replay())[-1].state.faults
        assert [name for name in answer.candidates if name not in faults] == [answer.right]
        assert all(name in episode.history.instruction for name in answer.candidates)


@pytest.mark.parametrize("variant", ["by kind", "by colour"])
def test_three_examples_teach_the_rule_and_rule_out_the_other_reading(variant):
    category = {kind: name for name, row in categories().items() for kind in row["kinds"]}
    for episode in twins("generalization", variant):
        home, answer, steps = episode.home, episode.key.answer, episode.history.steps
        target, states = home.item[answer.target], [outcome.state for outcome in episode.replay()]
        examples = [
            home.item[states[n - 1].held] for n, step in enumerate(steps) if step.action == f"put {answer.right}"
        ]
        kinds, colours = {category[item.kind] for item in examples}, [item.colour for item in examples]
        assert len(examples) == 3
        if variant == "by kind":
            assert kinds == {category[target.kind]} and (target.colour is None or target.colour not in colours)
        else:
            assert set(colours) == {target.colour} and len(kinds) == 3
        shown = {home.item[seen.name].kind for step in steps[:-1] for seen in step.seen if seen.name in home.item}
        assert item_kinds()[target.kind].resembles not in {item_kinds()[kind].resembles for kind in shown}
        assert states[-1].held == target.name


def test_the_test_split_shares_no_wording_with_the_others():
    assert wordings("val") == wordings("train")
    for purpose, own in wordings("test").items():
        assert own and set(own).isdisjoint(wordings("train")[purpose])

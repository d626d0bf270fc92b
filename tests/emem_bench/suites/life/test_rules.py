"""The rules of the suite, checked from outside: on what an agent is shown in one short pair of lives."""

import re
from collections import Counter, deque
from dataclasses import replace
from statistics import fmean

import pytest

from emem_bench.datasets.dataset import Dataset
from emem_bench.env.opening import open_environment
from emem_bench.env.sealing import FramePassed
from emem_bench.suites.life.checks import lives_fault
from emem_bench.suites.life.family import built_in, find_family
from emem_bench.suites.life.wordings import dealt, lines, shared
from scene_builder.backends import open_backend


@pytest.fixture(scope="module")
def pair(lives):
    return next(iter(Dataset(lives).pairs()))


@pytest.fixture(scope="module")
def backend():
    return open_backend("embedded")


def lived(life, backend, act, track="vision"):
    """Every step of the history, and for each task what it showed at each move and how it ended."""
    environment, steps, tasks = open_environment(life, backend, track), [], []
    for key in life.tasks:
        steps += environment.history()
        shown = [environment.task()]
        for action in act(key, shown[0]):
            if not environment.ending:
                environment.act(action)
                shown.append(environment.task())
        tasks.append((shown, environment.ending))
    return steps, tasks


def text(step):
    return step.index, step.room, step.place, step.action, step.ok, step.feedback, step.speech, step.speaker, step.time


def test_twins_share_their_tasks_and_differ_in_every_answer(pair):
    a, b = pair.twins
    assert len(a.tasks) >= 10
    for one, other in zip(a.tasks, b.tasks, strict=True):
        assert (one.instruction, one.candidates, one.history) == (other.instruction, other.candidates, other.history)
        assert one.right != other.right
        assert {one.right, other.right} <= set(one.candidates)
        assert len(one.candidates) in (3, 4)


def test_a_task_opens_alike_in_both_twins_down_to_its_pixels(pair, backend):
    def opening(life):
        environment = open_environment(life, backend, "captioned")
        for _ in life.tasks:
            deque(environment.history(), maxlen=0)
            task = environment.task()
            yield text(task.now), task.now.seen, task.now.image.tobytes(), task.actions, task.holding, task.steps_left

    a, b = map(list, map(opening, pair.twins))
    assert a == b
    assert all("ask" in actions and steps == 8 for *_, actions, _, steps in a)


def test_the_twins_plan_loses_at_once_and_shows_nothing(pair, backend):
    a, b = pair.twins
    assert {ending for _, ending in lived(a, backend, lambda key, _: a.solution(key.number))[1]} == {"goal"}
    _, tasks = lived(a, backend, lambda key, _: b.solution(key.number), "captioned")
    for shown, ending in tasks:
        assert ending == "memory_error"
        assert (shown[-1].now.place, shown[-1].now.seen) == (shown[-2].now.place, shown[-2].now.seen)


def test_what_the_agent_does_in_a_task_leaves_no_trace_in_the_history(pair, backend):
    life = pair.twins[0]
    solved, tasks = lived(life, backend, lambda key, _: life.solution(key.number), "captioned")
    dropped, _ = lived(life, backend, lambda *_: ["done"], "captioned")
    assert [(text(step), step.seen) for step in solved] == [(text(step), step.seen) for step in dropped]
    indices = [step.index for step in solved] + [task.now.index for shown, _ in tasks for task in shown]
    assert len(set(indices)) == len(indices)


def test_a_life_has_a_clock_and_residents_who_speak_by_name(pair, backend):
    life = pair.twins[0]
    steps, tasks = lived(life, backend, lambda *_: ["done"])
    times = [step.time for step in steps]
    assert times == sorted(times)
    assert all(125 <= count <= 155 for count in Counter(time.date() for time in times).values())
    assert min(shown[0].now.time.date() for shown, _ in tasks) > times[0].date()
    speakers = {step.speaker for step in steps if step.speech} | {shown[0].speaker for shown, _ in tasks}
    assert speakers == set(life.history.residents)
    assert 2 <= len(speakers) <= 4
    assert not any(step.seen for step in steps)


def test_the_last_sight_of_a_thing_that_is_only_seen_is_its_right_place(pair):
    checked = 0
    for life in pair.twins:
        for key, own in zip(life.tasks, life.key.rehearsals, strict=True):
            if key.family in ("passive", "dynamic", "unknown") and key.right != "ask":
                before = life.history.steps[: key.history]
                sights = [(n, seen) for n, step in enumerate(before) for seen in step.seen if seen.name == own.about]
                assert sights[-1][1].support == key.right
                assert key.history - 1 - sights[-1][0] == key.gap
                assert not any(own.about in step.feedback + step.action for step in before)
                checked += 1
    assert checked >= 2


def test_clue_frames_are_cluttered_and_captions_give_boxes(pair):
    life = pair.twins[0]
    clues = [life.history.steps[position] for own in life.key.rehearsals for position, _ in own.sightings]
    assert fmean(len(step.seen) for step in clues) >= 8
    for left, top, right, bottom in (seen.box for step in clues for seen in step.seen):
        assert 0 <= left < right <= 500
        assert 0 <= top < bottom <= 500


def test_no_two_visits_to_a_place_give_the_same_frame(pair, backend):
    life = pair.twins[0]
    ((action, count),) = Counter(step.action for step in life.history.steps[: life.tasks[0].history]).most_common(1)
    steps = open_environment(life, backend, "vision").history()
    assert len({step.image.tobytes() for step in steps if step.action == action}) == count > 2


def test_a_frame_passes_unless_it_is_read(pair, backend):
    steps = open_environment(pair.twins[0], backend, "vision").history()
    pixels = (read := next(steps)).image.tobytes()
    unread, _ = next(steps), next(steps)
    assert read.image.tobytes() == pixels
    with pytest.raises(FramePassed, match="the frame of step 1 has passed"):
        _ = unread.image


def test_each_split_has_wordings_of_its_own():
    tables = [shared()["wordings"], *(find_family(name)[1].load().wordings for name in built_in())]
    for templates in (rows for table in tables for rows in table.values()):
        shares = [dealt(templates, split) for split in ("train", "val", "test")]
        assert all(shares)
        assert sorted(line for share in shares for line in share) == sorted(set(lines(templates)))


def test_no_text_shows_how_look_alikes_are_told_apart_inside(pair, backend):
    life = pair.twins[0]
    steps, tasks = lived(life, backend, lambda key, _: life.solution(key.number), "captioned")
    words = [(text(step), step.seen) for step in steps]
    words += [(task.instruction, task.actions, task.holding, text(task.now)) for shown, _ in tasks for task in shown]
    assert any("#" in name for name in life.home.item)
    assert not re.search(r"#\d", repr(words))


def test_the_checks_catch_twins_that_were_tampered_with(pair, backend):
    (a, b), simulation = pair.twins, backend.load(pair.twins[0].home)
    assert lives_fault(pair, simulation) is None
    assert "twins need different answers" in lives_fault(replace(pair, twins=(a, a)), simulation)
    position = next(n for n in range(len(b.history.steps)) if n not in b.key.told)
    steps = list(b.history.steps)
    steps[position] = replace(steps[position], speech="It is on the sofa.")
    leaky = replace(b, history=replace(b.history, steps=tuple(steps)))
    assert f"twins differ in the text of step {position}" in lives_fault(replace(pair, twins=(a, leaky)), simulation)

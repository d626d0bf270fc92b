from dataclasses import replace
from datetime import datetime

import pytest

from emem_agent import Context, InputError, Task
from emem_agent.baselines import LastSeen, TextOnly
from toy_home import ToyHome, at

FETCH = "Bring the red mug to the hall bench."
TOUR = "goto hall shelf", "goto hall shelf 2", "goto study desk", "goto hall bench", "goto porch"


def run(script, home, instruction, until):
    return home.run(script, instruction, until, track=script.track)


def pick(script, home, instruction, candidates, *more):
    """Its choice in a life, which has a clock and `ask`."""
    agent, steps = script(Context(track=script.track)), [replace(s, time=datetime(2030, 1, 1)) for s in home.steps]
    for step in steps:
        agent.observe(step)
    return agent.choose(Task(instruction, steps[-1], None, (*home.menu(), *more), 8), candidates)


def test_last_seen_goes_where_the_thing_was_last_seen():
    home = ToyHome({"red mug": "hall shelf", "blue mug": "hall shelf 2"}).do(*TOUR)
    home.where["red mug"] = "study desk"
    actions = run(LastSeen, home.do("goto study desk", "goto porch"), FETCH, at("red mug", "hall bench"))
    assert actions == ["goto study desk", "pick red mug", "goto hall bench", "put hall bench"]
    assert home.traced("kept")[0]["bytes"] > 0


def test_last_seen_asks_for_a_thing_that_has_gone_from_its_place():
    home = ToyHome({"red mug": "hall shelf"}).do(*TOUR)
    assert pick(LastSeen, home, FETCH, ("ask", "hall shelf"), "ask") == "hall shelf"
    del home.where["red mug"]
    assert pick(LastSeen, home.do(*TOUR), FETCH, ("ask", "hall shelf"), "ask") == "ask"


@pytest.mark.parametrize("place", ["hall shelf", "study desk"])
def test_text_only_follows_speech_and_draws_no_frame(place):
    home = ToyHome({"red mug": place}, captions=False).do(*TOUR, say=f"I left the red mug on the {place}.")
    assert run(TextOnly, home, FETCH, at("red mug", "hall bench"))[:2] == [f"goto {place}", "pick red mug"]
    assert home.drawn == []


def test_text_only_passes_over_a_hedge_that_a_dictionary_takes_as_the_last_word():
    home = ToyHome().do(*TOUR, say="I left the red mug on the study desk.")
    home.do("goto porch", say="Is the red mug on the hall shelf?")
    picks = [pick(script, home, FETCH, ("hall shelf", "study desk")) for script in (TextOnly, LastSeen)]
    assert picks == ["study desk", "hall shelf"]


@pytest.mark.parametrize("script", [TextOnly, LastSeen])
@pytest.mark.parametrize(("faulty", "sound"), [("hall radio", "study fan"), ("study fan", "hall radio")])
def test_a_device_that_failed_is_not_tried_again(script, faulty, sound):
    home = ToyHome(captions=script is LastSeen)
    home.faulty = {faulty}
    home.do("goto hall shelf", "turn on hall radio", "turn off hall radio")
    home.do("goto study desk", "turn on study fan", "turn off study fan", "goto porch")
    actions = run(script, home, "Turn on the hall radio or the study fan.", lambda home: home.lit)
    assert actions[1:] == [f"turn on {sound}"]


@pytest.mark.parametrize(("script", "track"), [(TextOnly, "captioned"), (LastSeen, "vision")])
def test_each_refuses_the_other_track(script, track):
    with pytest.raises(InputError, match=f"runs on `track={script.track}`"):
        script(Context(track=track))

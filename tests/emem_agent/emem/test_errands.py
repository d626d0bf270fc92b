"""The rules' reading of instructions, and a life's tasks. The sentences here are this file's own."""

from datetime import datetime

import pytest

from emem_agent import Context, Step, Task
from emem_agent.emem import EMem
from emem_agent.emem.names import Lexicon
from emem_agent.emem.rules.errands import Errand, read_errand
from emem_agent.emem.sentences import names_in
from emem_eval import open_dataset, run_episode

NOW = Step(0, "den", "goto den rug", place="den rug", time=datetime(2025, 3, 5, 9))
MUG, DESK, SOFA, BED = ("red mug",), "den desk", "den sofa", "den bed"


def errand(instruction, holding=None):
    lexicon = Lexicon()
    for action in (f"goto {DESK}", f"goto {SOFA}", f"goto {BED}", "pick red mug", "pick blue mug", "goto den safe"):
        lexicon.learn_action(action)
    for action in ("open den desk left drawer", "open den safe", "turn on den lamp", "turn on den radio"):
        lexicon.learn_action(action)
    return read_errand(Task(instruction, NOW, holding, (), 8, speaker="Ana"), names_in(instruction, lexicon))


@pytest.mark.parametrize(
    ("meant", "instructions"),
    [
        (
            Errand("fetch", MUG, (SOFA,)),
            [
                "The couch could do with my red mug, right away.",
                "I always lose the red cup. Track it down for me, to the den sofa.",
                "Wherever the red mug has got to, it's wanted on the den sofa.",
            ],
        ),
        (
            Errand("fetch usual", MUG, (SOFA,)),
            ["Seeing as it's 09:00, get the red mug to the sofa.", "The red mug has its habits. Sofa, please."],
        ),
        (
            Errand("fetch same", MUG, (SOFA,), origin=DESK),
            [
                "To the sofa, bring the red mug that started out on the desk.",
                "Of the red mugs, I want the one from the desk. Lay it on the sofa.",
                "The red mug originally on the desk is the one I need on the sofa.",
                "Remember the red mug on the desk? That same one goes on the sofa.",
                "Put on the sofa the red mug you first noticed on the desk.",
            ],
        ),
        (
            Errand("fetch neighbour", MUG, (SOFA,), DESK, BED, side="left"),
            [
                "Something stood on the red mug's left, on the desk. It's on the bed; move it to the sofa.",
                "On the desk, what was left of the red mug at the start? Take it off the bed, and onto the sofa.",
                "Right, at the bed is the thing that was to the left of the red mug on the desk. It goes on the sofa.",
                "The sofa needs whatever flanked the red mug on its left on the desk. Look on the bed.",
            ],
        ),
        (
            Errand("fetch own", ("mug",), (SOFA,), source=DESK),
            [
                "Which mug on the desk is mine? Sofa, please.",
                "The desk has several mugs. The one that belongs to me should be on the sofa.",
                "Leave on the sofa the mug of mine that's on the desk.",
                "Pick out my mug among those on the desk, and set it on the sofa.",
            ],
        ),
        (
            Errand("fetch wished", (), (SOFA,), source=DESK),
            [
                "There's a choice on the desk. Whichever suits me, I'll have on the sofa.",
                "Head to the desk, pick what I'd like, then come to the sofa.",
                "Put on the sofa what I asked for; the options are on the desk.",
            ],
        ),
        (
            Errand("visit", ("mug",)),
            ["Do a round of all the mugs, then say done.", "Show me each spot with a mug, skipping the rest."],
        ),
        (
            Errand("open", ("den safe", "den desk left drawer")),
            ["Only one gives way, the safe or the den desk left drawer. Open it."],
        ),
        (
            Errand("turn on", ("den lamp", "den radio")),
            [
                "Get the lamp or the radio going, the one that's not dead.",
                "Turn on the lamp or radio; leave the other off.",
            ],
        ),
    ],
)
def test_an_instruction_is_read_by_what_it_names_and_its_grammar(meant, instructions):
    assert {text: found for text in instructions if (found := errand(text)) != meant} == {}


@pytest.mark.parametrize(
    ("instruction", "when"),
    [
        ("File the red mug with its kind.", ""),
        ("I've not seen this red mug before, so guess.", ""),
        ("Think back to just before Ben rang: that is where this goes.", "before Ben rang"),
        ("Monday evening's place for this mug, please.", "Monday evening's place for this mug, please."),
    ],
)
def test_what_is_held_is_put_back_only_if_a_time_is_named(instruction, when):
    assert errand(instruction, "red mug") == Errand("put back" if when else "put away", MUG, when=when)


def test_the_rules_win_most_of_a_life_that_the_papers_memory_cannot(lives):
    def won(**options):
        results = run_episode(EMem(Context(options=options)), next(open_dataset(lives).episodes()), track="captioned")
        return sum(result.success for result in results) / len(results)

    assert won() >= 0.7 and won() > won(history="false")

"""The rules on the everyday sentences of two files. With `-s`, the held-out test prints its figures."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest
import yaml

from emem_agent import Context, Seen, Step, Task
from emem_agent.actions import parse
from emem_agent.emem import EMem
from emem_agent.emem.doings import plain_action
from emem_agent.emem.questions import read_question
from emem_agent.emem.rules.errands import read_errand

SENTENCES, HELD_OUT = (
    yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text()) for name in ("paraphrases", "held_out")
)
DESK, SOFA, BED, SHELF, RUG = PLACES = "den desk", "den sofa", "den bed", "hall shelf", "hall rug"
MUG, MENU = "red mug", (*(f"goto {place}" for place in PLACES), "ask", "done")
REPORT, PLAN, DONE = "The red mug is on the sofa.", "I will put the red mug on the sofa.", "I moved the mug as planned."
NO_REPORTS = "question", "command", "guess", "plan", "past", "denial elsewhere"
MENDED_ON = {
    "red mug on the sofa or not",
    "I need you to set the red mug down on the sofa.",
    "It'd be a big help if you put the red mug on the sofa.",
    "My money's on the sofa for the red mug.",
    "Next on my list after lunch is putting the red mug on the sofa.",
    "The red mug has gone from the desk.",
}
STILL_MISSED = {
    "Don't be surprised to find the red mug on the sofa; I've just moved it.",
    "Fruit has no fixed place any more.",
    "Lamp or radio, I don't mind, so long as it comes on.",
    "put the lamp on",
}


class Home:
    """The red mug is on the desk."""

    def __init__(self):
        self.plans, self.now = [], Step(-1, "den", "")
        self.agent = EMem(Context(trace=lambda event, **fields: event == "plan" and self.plans.append(fields)))
        self.bank = self.agent._writer.bank
        for action in (*MENU, "open den desk left drawer", "turn on den lamp", "turn on den radio", "pick blue pen"):
            self.bank.lexicon.learn_action(action)
        self.do("wait", speech="Hello.", speaker="Ben").visit(DESK, MUG)

    def do(self, action, **fields):
        index = self.now.index + 1
        self.now = Step(index, "den", action, time=datetime(2025, 3, 5, 9) + timedelta(minutes=index), **fields)
        self.agent.observe(self.now)
        return self

    def visit(self, place, *items):
        row = (
            Seen(name, name.split()[1], name.split()[0], "on", place, box=(60 * at, 0, 60 * at + 40, 50))
            for at, name in enumerate(items)
        )
        return self.do(f"goto {place}", seen=(Seen(place, place), *row))

    def hear(self, *remarks, **fields):
        for remark in remarks:
            self.do("wait", speech=remark, speaker="Ana", **fields)
        return self

    def task(self, instruction, holding=None):
        return Task(instruction, self.now, holding, MENU, 8, speaker="Ana")

    def plan(self, instruction):
        self.agent.act(self.visit(RUG).task(instruction))
        return self.plans[0]["actions"]


def place_after(*remarks):
    found = Home().hear(*remarks).bank.where.now(MUG)[0]
    return None if found.value == "missing" else found.path[0]


def owner_after(remark):
    home = Home().hear(remark, seen=(Seen("green mug", "mug", "green", "held"),))
    return [found.value for found in home.bank.events.owner("green mug")]


def corrected_by(remark):
    home = Home().do(f"pick {MUG}").visit(SOFA).do(f"put {SOFA}", speech=remark, speaker="Ana")
    return [(one.item, one.destination, one.exception) for one in home.bank.events.examples()]


def errand_of(instruction, holding=None):
    home = Home()
    errand = read_errand(home.task(instruction, holding), home.bank.names_in(instruction))
    return errand.goal, errand.things, errand.source, errand.destinations


def plan_among_look_alikes(instruction):
    home = Home().visit(SHELF, MUG).visit(DESK, MUG).visit(SHELF, MUG)
    return home.visit(DESK).visit(BED, MUG).visit(SHELF).visit("hall stool", MUG).plan(instruction)


def plan_for_a_row(instruction):
    home = Home().visit(DESK, MUG, "green book", "blue pen").visit(DESK)
    return home.visit(BED, "blue pen", "green book", MUG).plan(instruction)


def action_of(words):
    home = Home().visit(SOFA)
    action, item = plain_action(Step(9, "den", words), MUG, home.bank.lexicon)
    return action if parse(action)[0] and item in (None, MUG) else "no action"


FETCHED = [f"goto {BED}", f"pick {MUG}", f"goto {SOFA}", f"put {SOFA}"]
CHECKS = {
    "report": lambda said: place_after(said) == SOFA,
    **dict.fromkeys(NO_REPORTS, lambda said: place_after(said) == DESK),
    "plan": lambda said: place_after(said) == DESK and place_after(said, "Nice day.", DONE) == SOFA,
    "denial": lambda said: place_after(said) is None,
    "retraction": lambda said: place_after(PLAN.replace("sofa", "bed"), REPORT, "Nice day.", said) == DESK,
    "small talk": lambda said: place_after(REPORT, said) == SOFA and place_after(PLAN, said) == DESK,
    "carried out": lambda said: place_after(PLAN, REPORT.replace("sofa", "bed"), "Nice day.", said) == SOFA,
    "not carried out": lambda said: place_after(PLAN, said) == DESK,
    "gone": lambda said: place_after(said) is None,
    "mine": lambda said: owner_after(said) == ["ana"],
    "theirs": lambda said: owner_after(said) == ["ben"],
    "correction": lambda said: corrected_by(said) == [(MUG, SHELF, False)],
    "exception": lambda said: corrected_by(said) == [(MUG, SHELF, True)],
    "lapsed": lambda said: ["fruit" in sort for _, sort in Home().hear(said).bank.events.lapses()] == [True],
    "wish": lambda said: [one.value for one in Home().hear(said).bank.events.idle_remarks("Ana")] == [said],
    "fetch": lambda said: errand_of(said) == ("fetch", (MUG,), None, (SOFA,)),
    "fetch usual": lambda said: errand_of(said) == ("fetch usual", (MUG,), None, (SOFA,)),
    "fetch same": lambda said: plan_among_look_alikes(said) == FETCHED,
    "fetch neighbour": lambda said: plan_for_a_row(said) == FETCHED,
    "fetch own": lambda said: errand_of(said) == ("fetch own", ("mug",), DESK, (SOFA,)),
    "fetch wished": lambda said: errand_of(said) == ("fetch wished", (), DESK, (SOFA,)),
    "visit": lambda said: errand_of(said)[:2] == ("visit", ("mug",)),
    "put away": lambda said: errand_of(said, MUG)[0] == "put away",
    "put back": lambda said: errand_of(said, MUG)[0] == "put back",
    "turn on": lambda said: errand_of(said)[:2] == ("turn on", ("den lamp", "den radio")),
}


def understood(meaning, said):
    if meaning.startswith("ask "):
        return read_question(said, Home().bank.names_in(said)).about == meaning.removeprefix("ask ")
    return CHECKS[meaning](said) if meaning in CHECKS else action_of(said) == meaning


@pytest.mark.parametrize("meaning", SENTENCES)
def test_the_sentences_that_the_rules_were_developed_on(meaning):
    assert {said for said in SENTENCES[meaning] if not understood(meaning, said)} <= STILL_MISSED


def test_most_held_out_sentences_are_understood():
    marks = {
        meaning: [said not in MENDED_ON and understood(meaning, said) for said in some]
        for meaning, some in HELD_OUT.items()
    }
    marks["all"] = [mark for some in marks.values() for mark in some]
    print("", *(f"{meaning}: {sum(some)} of {len(some)}" for meaning, some in marks.items()), sep="\n")
    assert sum(marks["all"]) >= 0.7 * len(marks["all"])

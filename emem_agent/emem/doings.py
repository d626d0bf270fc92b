"""Reading an action that a robot has put in its own words."""

import re

from emem_agent.actions import VERBS, normalise, parse
from emem_agent.contracts import Step
from emem_agent.emem.english import may_mean, only_meaning, tidy
from emem_agent.emem.names import Lexicon
from emem_agent.emem.sentences import read

PLAIN = "did: "
"""Begins an action that would otherwise pass for one of the menu's."""

_NAME = r"(?P<name>.+?)"
_GO = r"(?:go|went|walk|mov|driv|drove|head|navigat|return|travel|roll|proceed|advanc|step|c[ao]m|ma\w+ \w+ way)\w*"
_PICK = (
    r"(?:pick\w*(?: up)?|(?:tak\w+|took)(?: hold of)?|got|scoop\w* up|(?:grab|grasp|lift|collect|retriev|fetch|get)\w*)"
)
_PUT = r"(?:put|plac|set|drop|leav|left|lay|laid|deposit|stow|stor|return|deliver|releas|lower)\w*(?: down| off)?"
_FORMS = {
    "goto": rf"(?:goto|{_GO}(?: over| back| up)? to(?:wards?)?|arriv\w+ at|approach\w*|reach\w*) {_NAME}",
    "pick": rf"{_PICK} {_NAME}(?: up)?(?: (?:from|off|out of) .+)?",
    "put": rf"{_PUT}(?: (?P<thing>.+?))??(?: down| back)? (?:on top of|onto|on|into|inside|in|at|to) {_NAME}",
    "open": rf"(?:(?:pull|slid|sw[iu]ng|push)\w* )?open\w*(?: up)? {_NAME}",
    "close": rf"(?:(?:slid|sw[iu]ng|push)\w* )?(?:clos\w+|shut(?! off)) {_NAME}",
    "turn on": rf"(?:(?:turn|switch|toggl|power|flick)\w* ?on|activat\w+|lit) {_NAME}",
    "turn off": rf"(?:(?:turn|switch|toggl|power|flick|shut)\w* ?off|deactivat\w+) {_NAME}",
}
_LEAD = re.compile(r"(?:(?:i|ve|m|have|am|robot|just|now|then|successfully|carefully|gently|slowly|finally) )*")
_SPLIT_PARTICLE = re.compile(r"((?:turn|switch|flick|pull|slid|push)\w*) (.+) (on|off|open|shut|closed)$")
_LOOSE = re.compile(r"\b(?:the|a|an|my|it|up|down|away|back|on|onto|in|into|from|off|to|for|with|and|then)\b|[_(),.]")


def plain_action(step: Step, holding: str | None, lexicon: Lexicon) -> tuple[str, str | None]:
    """The action as a menu spells it, and the item that a `put` names. One that is unclear becomes a plain event.

    >>> [plain_action(Step(0, "den", action), None, Lexicon()) for action in ("Picked up the red mug.", "take a photo")]
    [('pick red mug', None), ('take a photo', None)]
    >>> plain_action(Step(0, "den", "put the red mug on the shelf"), None, Lexicon())
    ('put shelf', 'red mug')
    """
    verb, target = parse(step.action)
    shown = [normalise(name) for thing in step.seen for name in (thing.name, thing.support) if name]
    if verb and (not _LOOSE.search(target) or target in shown or lexicon.is_given(target)):
        return step.action, None
    text = normalise(re.sub(r"[_(),.!'\"]", " ", re.sub(r"(?<=\w), ?(?=.*\)$)", " on ", step.action)))
    text = _SPLIT_PARTICLE.sub(r"\1 \3 \2", _LEAD.sub("", text, count=1), count=1)
    for meant, form in _FORMS.items() if len(text) < 200 else ():
        if not (found := re.fullmatch(form, text)):
            continue
        name, thing = tidy(found["name"]), tidy(found.groupdict().get("thing") or "")
        known = lexicon.known_as(name) or only_meaning(name, shown) or only_meaning(name, lexicon.meanings(name))
        tags = read(f"the {name}", {}).shape
        # "Take a photo", "move to the left" and "open a conversation" name nothing that is known to be a thing.
        sure = (
            tags == "the PLACE"
            if meant in ("goto", "put", "open", "close")
            else text.startswith(("pick", "gra", "turn", "switch"))
        )
        if not name or (not known and (_LOOSE.search(name) or not (sure or tags == "the ITEM"))):
            break
        if meant == "put" and thing and not (holding and may_mean(thing, holding)):
            return f"put {known or name}", lexicon.known_as(thing) or only_meaning(thing, shown) or thing
        return f"{meant} {known or name}", None
    return f"{PLAIN}{step.action}" if verb in VERBS else step.action, None

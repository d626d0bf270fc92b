"""Reading a remark. Only a plain report places a thing: what is asked, ordered, planned, denied or past does not."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from emem_agent.actions import normalise
from emem_agent.contracts import Step
from emem_agent.emem.afterthoughts import taken_back
from emem_agent.emem.body import Body
from emem_agent.emem.decisions import Contents, Correction, Note, Ownership, Remark
from emem_agent.emem.english import cue, may_mean, noun_phrase, word_set
from emem_agent.emem.names import Roles, place_of
from emem_agent.emem.sentences import Word, Wording, read, settled

Mood = Literal["fact", "denial", "rule", "unreal", "idle", "past", "other"]
"""What is planned, wished or ordered is `unreal`. What is asked, doubted or denied of no one place is `idle`."""

RECENT_REMARKS = 6
_HOLLOW, _BREAKS = word_set("hollow") | word_set("rooms"), word_set("breaks")
_SUBJECT = "i|we|you|he|she|PERSON|someone|somebody"
_DISOWNS = r"(?:not|never) (?:\w+ )?(?:mine|my|PERSON|belong|own)"
_UNDER_WAY = r"(?:i|we|you|he|she|PERSON) (?:am|are|is) (?:\w+ )?\w+ing"
_FRAME = re.compile(
    r"(.+?) (?:(?:(?:the|my|your|our|that|PERSON 's) ITEM|it) (?:is|are|has|lies|sits|went|got)"
    r"|(?:i|we) (?:have )?(?:left|put|moved|set|placed))\b"
)
_ADJUNCTS, _REPORTING = word_set("adjuncts"), word_set("reporting")
_IS_AT = r"(?:is|are) (?:\w+ )?(?:on|in|inside) (?:the|my|your|our) PLACE"
_HAPPENED = r"^(?:when|once|as soon as) (?:(?:i|we) (?:had|was|were)|(?:\w+ ){1,3}(?:came|got|went|bought|\w+[^e]ed))"
_PRONOUN_REACH = 8  # Steps. After that, "it" is not taken for the last remark's thing.
_UNKNOWN_SUBJECT = re.compile(
    r"^(?:i (?:have )?(?:just )?(?:put|left|moved|placed) )?(?:the|my|your|our|PERSON 's) ((?:[a-z]+ ){1,3}?)"
    r"(?:(?:is|are) (?:now |still )?)?(?:on|in|inside|into|onto|to) (?:the|my|your|our) PLACE"
)


@dataclass(frozen=True)
class _Claim:
    """What one clause says of where `items` are. With no items, it is about something that it does not name."""

    items: tuple[str, ...]
    place: Word
    mood: Mood
    inside: bool
    clause: Wording

    def group(self, item: str) -> Contents:
        return Contents(relation="in" if self.inside else "on", support=self.place.text, objects=[item])


def read_speech(step: Step, names: Roles, body: Body, beliefs: Mapping[str, str], recent: Sequence[Remark]) -> Note:
    """What the step's remark tells. `body` is as the step left it, and `beliefs` are where things were until then."""
    said = read(step.speech, names)
    kinds = [word.text for word in said.words if "kind" in word.roles]
    said = Wording(tuple(_in_context(word, names, body) for word in said.words))
    items = _items(said)
    note = Note(step=step.index, owners=_owners(said, items, body, normalise(step.speaker)))
    last = recent[-1].items if recent and step.index - recent[-1].step <= _PRONOUN_REACH else ()
    at_hand = body.holding or (body.last_put and body.last_put[0])
    claims = _claims(said, (at_hand,) if at_hand else last)
    if correction := _correction(said, claims, items, body):
        return note.model_copy(update={"correction": correction})
    told: dict[str, Contents] = {}
    denied = []
    for claim in claims:
        for item in claim.items:
            group = claim.group(item)
            if claim.mood == "denial":
                denied.append(group)
            elif claim.mood == "fact" and item not in (body.holding, group.support):
                # Of two places with no grammar between them, the news is the one that was not yet believed.
                told[item] = told[item] if item in told and group.support == beliefs.get(item) else group
    if told or note.owners:
        return note.model_copy(update={"told": list(told.values()), "denied": denied})
    named = [word.text for word in items if word.text != body.holding]
    return note.model_copy(update={"denied": denied, **taken_back(said, named, kinds, recent)})


def planned(item: str, speech: str, names: Roles) -> tuple[int, Contents] | None:
    """Where a remark may mean `item` to go, and how plainly it is a plan."""
    said = Wording(tuple(_in_context(word, names, Body()) for word in read(speech, names).words))
    plans = []
    for claim in _claims(said, (item,)):
        own = claim.clause.says("(?:i|we) (?:\\w+ )?(?:will|shall|might|may|could|should)|(?:shall|should) (?:i|we)")
        if claim.items in ((item,), ()) and (
            claim.mood in ("unreal", "rule", "other") or (claim.mood == "idle" and own)
        ):
            plain = (
                said.has("unreal") - claim.clause.says("(?:might|may|could|must) (?:be|have)") - said.has("commands")
            )
            plans.append((plain, claim.group(item)))
    return max(reversed(plans), key=lambda plan: plan[0], default=None)


def items_in(speech: str, names: Roles) -> list[str]:
    """The things that a remark names for certain."""
    said = Wording(tuple(settled(word, names) if word.roles else word for word in read(speech, names).words))
    return [word.text for word in said.words if (word.is_item or "device" in word.roles) and not word.vague]


def _in_context(word: Word, names: Roles, body: Body) -> Word:
    """`this mug` is the one in the hand, or the one just put down."""
    if not word.roles or "person" in word.roles:
        return word
    for name in (body.holding, body.last_put and body.last_put[0]):
        if name and word.is_item and ("kind" in word.roles or not word.known) and may_mean(word.text, name):
            return Word(name, frozenset({"item"}), known=True)
    return settled(word, names)


def _items(said: Wording) -> list[Word]:
    """A box is a place where it follows a preposition of place."""
    return [word for at, word in enumerate(said.words) if word.is_item and not _holds(said, at)]


def _holds(said: Wording, at: int) -> bool:
    word = said.words[at]
    follows = re.search(r"\b(?:in|into|inside|on|onto)(?: of)?(?: the| my| your| our| that)?$", said.before(at).shape)
    return word.is_place and (not word.is_item or follows is not None)


def _claims(said: Wording, topic: tuple[str, ...]) -> list[_Claim]:
    """`topic` is what a pronoun would mean. Two things that were only named leave it meaning neither."""
    claims = []
    named_here = shifted = False
    for sentence in said.sentences():
        idle = (
            sentence.words[-1].text == "?"
            or _doubted(sentence)
            or any(c.has("asks") and not c.has("aside") for c in sentence.clauses())
        )
        conditions = [clause for clause in sentence.clauses() if clause.has("supposes") and not clause.has("aside")]
        supposed = any(not clause.says(_HAPPENED) for clause in conditions)
        # "Try the shelf, if you want the mug" is advice that rests on a fact.
        sought = [word.text for clause in sentence.clauses() if clause.has("aside") for word in _items(clause)]
        if len(sought) == 1:
            topic, named_here, shifted = (sought[0],), True, True
        before: Mood = "fact"
        doer = False
        waiting: list[tuple[Word, bool]] = []
        for clause in sentence.clauses():
            items = _items(clause)
            named = tuple(word.text for word in items if not word.vague) or _unknown_subject(clause)
            if items or named:
                topic, named_here = named, True
            elided = (
                len(topic) == 1 and named_here and (not _has_subject(clause) or clause.says("^(?:on|in) the PLACE"))
            )
            if doer and clause.joiner in ("and", "then", "but") and cue("moved").match(clause.shape):
                clause = Wording((Word("i"), *clause.words), clause.joiner)  # "I had it, and put it on the shelf."
            mood: Mood = "idle" if idle else "unreal" if supposed else _mood(clause, sentence, before)
            doer = mood != "unreal" and clause.says("^(?:i|we|he|she|PERSON)") and not sentence.has("long ago")
            places = _places(clause)
            if shifted and not (idle or supposed) and clause.says("^(?:look|try|check|see) (?:on |in )?the PLACE$"):
                mood, elided = "fact", True  # "I have moved it; look on the shelf."
            shifted = shifted or (mood == "fact" and clause.has("moved") and not places)
            pronoun = len(topic) == 1 and clause.says("it|^which" + "|they|them" * _is_plural(topic[0]))
            subjects = named or (topic if pronoun or elided else ())
            if not places and subjects and (clause.has("finds") or clause.says("there|is where") or mood == "denial"):
                places = waiting  # "If you look on the shelf, you will find it."
            if mood == "fact" and len(places) > 1:
                mood = "other" if clause.says("or") or len(subjects) > 1 else mood
            claims += [_Claim(subjects, place, mood, inside, clause) for place, inside in places]
            waiting, before = places or waiting, mood if len(clause.words) > 1 else before
    return claims


def _is_plural(name: str) -> bool:
    return name.endswith("s") or may_mean("keys", name)


def _doubted(sentence: Wording) -> bool:
    """A doubt does not reach past a `but`: "I hope you do not mind, but I have moved it."."""
    clauses = list(sentence.clauses())
    turns = [
        at for at, clause in enumerate(clauses) if clause.joiner == "but" and any(w.is_place for w in clause.words)
    ]
    return any(clause.has("doubts") for clause in clauses[max(turns, default=0) :])


def _unknown_subject(clause: Wording) -> tuple[str, ...]:
    """A thing first met in speech, in the plainest of reports."""
    found = _UNKNOWN_SUBJECT.match(clause.shape)
    plain = found and _BREAKS.isdisjoint(found[1].split()) and clause.has("is", "moved")
    return (found[1].strip(),) if found and plain else ()


def _has_subject(clause: Wording) -> bool:
    """Whether a clause is about something of its own, as in "the desk wobbles" or "the cat is on the desk"."""
    return any(not word.roles and word.text not in _BREAKS | {"left"} for word in clause.words) or clause.says(
        "PLACE is"
    )


def _places(clause: Wording) -> list[tuple[Word, bool]]:
    """Each with whether things are inside it. One that a thing came from, or is merely near, is left out."""
    found: list[tuple[Word, bool]] = []
    for at, word in enumerate(clause.words):
        lead = re.sub(r"(?: (?:the|my|your|our|that|this|PERSON 's))+$", "", f" {clause.before(at).shape}")
        away = re.search(r" (?:from|off|off of|out of|near|beside|behind|under\w*|beneath|next to|by|past)$", lead)
        lacks = re.search(r" (?:missing|gone|absent|vanished|disappeared) from$", lead)
        if _holds(clause, at) and (lacks or not away) and not (found and re.search(r" PLACE (?:in|of)$", lead)):
            hollow = word.roles & {"compartment", "item"} or noun_phrase(word.text).noun in _HOLLOW
            found.append((word, bool(hollow) or (not word.known and lead.endswith((" in", " into", " inside")))))
    return found


def _mood(clause: Wording, sentence: Wording, before: Mood) -> Mood:
    """`before` is the mood of the clause before, which one with no subject of its own goes on in."""
    moved, finds = (
        clause.has("moved") or clause.says(r"\w+ed (?:the |my )?(?:ITEM|it) (?:\w+ )?(?:to|onto|into) the PLACE"),
        clause.has("finds"),
    )
    is_at = clause.says(_IS_AT)
    current = finds or is_at or clause.has("present") or (clause.has("is") and not clause.has("moved", "past"))
    if clause.has("long ago") or (sentence.has("long ago") and not current):
        return "past"
    urged = sentence.says("please") and clause.says("^(?:some|any)(?:body|one) (?:please )?(?:put|set)")
    if urged or clause.has("commands") or (before == "denial" and clause.says("^(?:is|are)") and clause.joiner == ","):
        return "unreal"
    if clause.has("denies"):
        left = clause.says("(?:has|have|is|are) gone from")
        return "idle" if clause.has("past", "habitual", "moved") and not left else "denial"
    if (clause.has("unreal") and not finds) or clause.says("like (?:the|my|your|our) ITEM (?:on|in)"):
        return "unreal"
    if clause.says("(?:is|are) (?:\\w+ )?(?:kept|stored)") or (
        clause.has("habitual") and not clause.has("moved", "past")
    ):
        news = clause.says("new|now|these days|currently|at present") and not sentence.has("alike")
        return "fact" if finds or (news and not clause.says("belongs?|go|goes|keep|kept|from now|rule")) else "rule"
    if clause.has("past") and not moved and (clause.says("was|were|had") or not current) and not is_at:
        return "past"
    if _is_framed(clause):
        return "idle"
    if current or (moved and clause.says(_SUBJECT)):
        return "other" if clause.says(_UNDER_WAY) else "fact"
    plain = moved or clause.says("^(?:on|in) the PLACE") or not (_has_subject(clause) or clause.says(_SUBJECT))
    return "fact" if plain and (before not in ("unreal", "denial", "rule") or clause.joiner == "but") else "other"


def _is_framed(clause: Wording) -> bool:
    """Whether words before the subject may withhold belief, as "I bet" does. All may that are not known to vouch."""
    found = _FRAME.match(clause.shape)
    lead = cue("vouches").sub("", found[1]).split() if found and not cue("present").search(found[1]) else []
    adjunct = lead[:1] and (lead[0] in _ADJUNCTS or lead[0].endswith("ing")) and not clause.has("pictured")
    return not adjunct and any(word not in _BREAKS | {"ITEM", "PLACE", "'s"} or word in _REPORTING for word in lead)


def _correction(said: Wording, claims: list[_Claim], items: list[Word], body: Body) -> Correction | None:
    """Just after a `put`, nearly any remark that names another place objects to it. Else it must state a rule."""
    exception = said.has("excepts")
    put, wrong = body.last_put if body.last_put and not body.holding else (None, None)
    if put and (not items or any(may_mean(word.text, put) for word in items)):
        offered = [claim for claim in claims if not claim.clause.has("denies", "long ago") or claim.clause.has("asks")]
        aside = not items and said.says("a|an|some|something") and not said.has("habitual", "alike")
        if (said.has("long ago") and not said.has("habitual")) or aside:
            return None
        others = [claim.place.text for claim in offered if claim.place.text not in (put, wrong)]
        # Beside another receptacle, the furniture that holds the wrong one is a way of naming the wrong one.
        apart = [name for name in others if not (wrong and place_of(wrong, [name]))]
        confirmed = [claim.place.text for claim in offered if said.has("habitual", "alike", "excepts")]
        right = apart or others or confirmed
        return Correction(item=put, destination=right[-1], exception=exception) if right else None
    rule = next((claim for claim in reversed(claims) if claim.mood == "rule" and claim.items), None)
    if said.says("for (?:now|the moment|the time being|today)"):
        return None
    return Correction(item=rule.items[0], destination=rule.place.text, exception=exception) if rule else None


def _owners(said: Wording, items: list[Word], body: Body, speaker: str) -> list[Ownership]:
    """Of one thing: that which the remark names, or else that in the hand."""
    named = {word.text for word in items if not word.vague and "kind" not in word.roles}
    pointed = not items and said.says("this|these|it|that")
    item = named.pop() if len(named) == 1 else body.holding if pointed else None
    sentences = (one for one in said.sentences() if one.words[-1].text != "?" and not one.has("asks", "long ago"))
    clauses = [clause for sentence in sentences for clause in sentence.clauses() if not clause.says(_DISOWNS)]
    mine = said.says("but me") or any(clause.has("mine") for clause in clauses)
    for clause in clauses if item and not (mine and said.says("my (?:own )?ITEM")) else ():
        others = [word.text for word in clause.words if "person" in word.roles and word.text != speaker]
        theirs = clause.says("PERSON 's(?! (?!own|ITEM|fav|name)\\w)|ITEM of PERSON") or clause.has("owns")
        # Whoever is named as a thing is handed over is its owner, unless it is only going to them.
        handing = item == body.holding and not mine and not clause.says("(?:to|give|hand|show|bring) PERSON")
        if item and others and (theirs or handing) and not clause.says("i (?:have )?(?:lent|loaned)|mine"):
            return [Ownership(item=item, owner=others[0])]
    return [Ownership(item=item, owner=speaker)] if item and mine and speaker else []


def remark_of(step: Step, note: Note, names: Roles) -> Remark:
    reported = tuple(name for group in note.told for name in group.objects)
    items = tuple(dict.fromkeys(note.topics or items_in(step.speech, names)))
    return Remark(step.index, step.speaker, step.speech, items, reported)

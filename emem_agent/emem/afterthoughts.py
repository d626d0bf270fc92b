"""Remarks that place nothing themselves, but change what an earlier one is worth."""

import re
from collections.abc import Sequence

from emem_agent.emem.decisions import Remark
from emem_agent.emem.english import cue, word_set
from emem_agent.emem.sentences import Wording

_NO_SORT = word_set("breaks") | word_set("about rules")
_NOT_DONE = r"not(?! one| a single)|never|should|might|could|would|will|if|want\w*"
# What follows one of these says which plan or place is meant, and not whether anything was done about it.
_SUBORDINATE = re.compile(
    r"(?<=. )(?:(?<=where )|(?<=what ))(?:i|we|it)\b.*?(?= is | has |$)|\b(?:as|like|that|which) (?:i|we)\b.*"
    r"|(?:(?<=place )|(?<=spot )|(?<=move )|(?<=plan )|(?<=idea ))(?:i|we) (?:had|was|would|have)"
)


def carries_out(said: Wording) -> bool:
    """Whether the speaker has done what they once planned: the remark harks back, and a main clause reports a deed."""
    if said.has("abandons", "parted") or not said.has("harks back"):
        return False
    statements = (one for one in said.sentences() if one.words[-1].text != "?" and not one.has("asks", "wishes"))
    heads = [_SUBORDINATE.sub("", clause.shape) for one in statements for clause in one.clauses()]
    return not _unsays(said) and any(
        cue("achieves").search(head) and not cue("falls short").search(head) for head in heads
    )


def taken_back(
    said: Wording, named: list[str], kinds: list[str], recent: Sequence[Remark]
) -> dict[str, list[str] | str]:
    """A note's fields for a report that is withdrawn, a thing that has left the home, or a rule that has lapsed."""
    asks = any(sentence.words[-1].text == "?" for sentence in said.sentences())
    if (asks and not said.has("dismisses", "unsays")) or carries_out(said):
        return {}
    if said.has("dismisses") and len(kinds) >= len(named) and (sort := _sort_in(said, bool(named))):
        return {"lapsed": sort}
    placeless = not any(word.is_place and not word.is_item for word in said.words)
    fresh = any(name in remark.reported for remark in recent for name in named)
    of_a_remark = said.has("said") and (said.has("unsays", "dismisses") or (placeless and said.has("denies")))
    # People seldom come back to what they have just reported, except to take it back.
    revisits = said.has("said") and said.says("i|my") and not said.has("repeats", "unreal")
    doubles_back = fresh and (_unsays(said) or said.has("dismisses") or revisits) if named else said.has("unsays")
    if (of_a_remark or (placeless and doubles_back)) and not (named and said.has("parted")):
        return {"withdrawn": named or (list(recent[-1].reported) if recent else [])}
    leaves = any(clause.has("parted") and not clause.says(_NOT_DONE) for clause in said.clauses())
    return {"gone": kinds or named} if named and (leaves or (placeless and said.has("dismisses"))) else {}


def _unsays(said: Wording) -> bool:
    return said.has("unsays", "unmoved")


def _sort_in(said: Wording, names_a_kind: bool) -> str:
    """The sort of thing whose rule is dismissed: what is left of the remark without its talk of rules."""
    of_rules = said.has("rules") and not (names_a_kind and said.says("where"))
    if not of_rules and (names_a_kind or said.has("parted", "said", "unsays") or said.says("without|PLACE")):
        return ""
    cued = {
        word for name in ("dismisses", "rules", "said") for hit in cue(name).findall(said.shape) for word in hit.split()
    }
    left = (word.text for word in said.words if word.tag not in {*cued, *_NO_SORT, "PERSON", "PLACE"})
    return " ".join([word for word in left if word[0].isalpha()][:4])

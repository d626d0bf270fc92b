"""Telling things of one name apart, by when each was seen to leave and to arrive."""

from collections.abc import Sequence
from itertools import combinations

from emem_agent.emem.spatial import Placement


def believed(stays: Sequence[Placement]) -> Placement | None:
    """The latest of `stays` that still says something. A report that proved wrong says nothing."""
    sound = (stay for stay in stays if stay.source != "told" or stay.ending not in ("missing", "denied"))
    return next(sound, stays[0] if stays else None)


def standing(story: Sequence[Placement]) -> list[Placement]:
    """Where the things of one name are now, the latest first. One name is one thing until two are seen to coexist."""
    latest = believed(story)
    found = [latest] if latest and latest.ended is None else []
    seen = [stay for stay in story if stay.source != "told"]
    if any(_coexist(*pair) for pair in combinations(seen, 2)):
        borne_out = {stay.support for stay in found if stay.source == "told"}
        found += [stay for stay in seen if stay.ended is None and stay != latest and stay.support not in borne_out]
    return found


def _coexist(one: Placement, other: Placement) -> bool:
    """They were in one frame, or each was seen again after the other had been."""
    together = one.source == other.source == "seen" and not {one.first, one.last}.isdisjoint((other.first, other.last))
    return together or (one.first < other.last and other.first < one.last and min(one.visits, other.visits) > 1)


def tracks(story: Sequence[Placement]) -> list[list[Placement]]:
    """The stays of each instance, in order.

    Look-alikes move one at a time, so an arrival is the thing whose absence was noticed last. An arrival with no
    absence before it is a thing whose absence was noticed late or never, or else one more of the name.
    """
    stays = sorted((stay for stay in story if stay.source != "told" or stay == believed(story)), key=lambda s: s.first)
    if not any(later.first <= earlier.last for earlier, later in combinations(stays, 2)):
        return [stays] if stays else []
    following: dict[Placement, Placement] = {}
    for noticed in (True, False):
        for arrival in stays:
            left = [stay for stay in stays if stay not in following and stay.last < arrival.first]
            left = [stay for stay in left if not noticed or (stay.ended is not None and stay.ended <= arrival.first)]
            if left and arrival not in following.values():
                following[max(left, key=lambda stay: (stay.ended or 0) if noticed else stay.last)] = arrival
    found = [[stay] for stay in stays if stay not in following.values()]
    for track in found:
        while track[-1] in following:
            track.append(following[track[-1]])
    return found

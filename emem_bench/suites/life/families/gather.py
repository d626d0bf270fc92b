from emem_bench.suites.life import Family, Question, Story

_SET = 2


class Gather(Family):
    """Items of one kind lie about the home, and some have gone. Go to every place that still has one, and to no other.

    The task shows nothing of that kind, and ends with `done`.
    """

    most_candidates = 5
    wordings = {
        "tour": """
            I'm taking stock. Call at each place that has any {kind} now, skip the rest, and say done.
            Go to every place that has any {kind}, and to no other. Then say done.
            Visit wherever there is still some {kind} or other, nowhere else, and finish with done.
            Show me every spot where any {kind} is lying. No wrong turns, please, and say done at the end.
            Make a round of all the places with any {kind} in them, and only those. Say done when you have.
            Where have we still got any {kind}? Walk me to each such place and no other, then say done.
            I want every {kind} accounted for. Stop only where there is one, and end with done.
            Tour the places that hold any {kind} at present. Leave out all others, and then say done.
            Go wherever you know there to be any {kind}, but nowhere else. Afterwards, say done.
            For the inventory, stand at each place with any {kind}, none without, and say done.
        """,
    }

    def write(self, story: Story) -> Question:
        gone = story.changes(1, 3)
        kind, items = story.kind(_SET + gone)
        places = story.places(_SET * story.count, quiet=True)
        right, *others = story.draw([tuple(places[n : n + _SET]) for n in range(0, len(places), _SET)])
        for item, place in zip(items, right, strict=False):
            story.show(item, place, story.visits(place)[0])
        for item, place in zip(
            items[_SET:], [place for turn in zip(*others, strict=True) for place in turn], strict=False
        ):
            sight, absence = story.visits(place, 2)
            story.show(item, place, sight, decides=False)
            story.miss(item, absence)
        return Question(story.words("tour", kind=kind), tour=right, about=kind)

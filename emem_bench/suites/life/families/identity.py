from emem_bench.suites.life import Family, Question, Story


class Identity(Family):
    """Items that look the same, and have one name, move one at a time. Fetch the one that started at a given place.

    The robot sees each go missing, and then sees it arrive, before the next one moves. No two share a place.
    """

    hard = True
    least_days = 3
    wordings = {
        "fetch": """
            They all look alike, but I want the {item} that started out {there}. Bring it to the {goal}.
            Fetch the {item} that was {there} at first, and put it on the {goal}.
            One {item} used to be {there}. Take that very one to the {goal}.
            Not just any {item}: the one that was originally {there}. It should go on the {goal}.
            Bring to the {goal} the same {item} that you once saw {there}.
            My favourite {item} is the one that began {there}. Wherever it is now, put it on the {goal}.
            I can't tell them apart, but you can: get the {item} that first sat {there}, for the {goal}.
            Which {item} was it that lived {there}? I'd like that one on the {goal}.
            Track down the {item} that has moved on from being {there}, and set it on the {goal}.
            The {item} that was {there} to begin with should go to the {goal}. Leave its doubles alone.
        """,
    }

    def write(self, story: Story) -> Question:
        _, (name,) = story.kind(1)
        ends = story.places(quiet=True)
        starts = story.places(daily=True, unlike=ends)
        turned = story.draw(ends)
        # Each item is known by where it ends, so the world of the task is the same in every draw.
        items = {end: f"{name}#{number}" for number, end in enumerate(ends)}
        origin = dict(zip(turned, starts, strict=True))
        moves, stop = [], story.until
        for end in ends:
            arrival = story.visits(end, before=stop)[0]
            (looks,) = story.rounds(starts, 1, before=arrival)
            moves.append((end, looks[origin[end]], arrival))
            stop = min(looks.values())
        (first,) = story.rounds(starts, 1, before=stop)
        for end in ends:
            story.leave(items[end], origin[end], min(first.values()))
            story.show(items[end], origin[end], first[origin[end]], decides=end == turned[0])
        for end, absence, arrival in moves:
            story.miss(items[end], absence, decides=end == turned[0])
            story.show(items[end], end, arrival, decides=end == turned[0])
        return story.fetch(items[turned[0]], "fetch", starts[:1], there=story.there(starts[0]))

from emem_bench.suites.life import Family, Question, Story, Unfit

_DAYS_WATCHED = 3


class Routine(Family):
    """An item has a usual place for each part of the day, and is watched for three days, with lapses. Fetch it now.

    No lapse falls on the task. The first and the last sight may be anywhere, so neither tells where it is.
    """

    hard = True
    least_days = 5
    most_candidates = 4
    wordings = {
        "fetch": """
            It's {clock}, so the {item} will be in its usual {part} spot. Bring it to the {goal}.
            It is {clock}. Fetch the {item} from where it is at this time of day, to the {goal}.
            At {clock} you should know where the {item} is. Take it to the {goal}.
            The time is {clock}. Get the {item} from wherever it spends the {part}, and put it on the {goal}.
            Look at that, {clock} already. The {item} keeps to its hours; I want it on the {goal}.
            You know the habits of the {item} by now. It's {clock}, so go and bring it to the {goal}.
            It has just gone {clock}. The {item} is wherever it tends to be about now; carry it to the {goal}.
            Every {part} the {item} is in the same place. It's {clock}, and I need it on the {goal}.
            Since it's {clock}, look for the {item} where it usually is then, and leave it on the {goal}.
            The clock says {clock}. Collect the {item} from its regular spot for this hour, for the {goal}.
        """,
    }

    def write(self, story: Story) -> Question:
        item, places = story.item(), story.places(quiet=True, daily=True)
        watched = story.parts(places, 4 * _DAYS_WATCHED)
        turned, now = story.draw(places), story.part_of_day(story.now - 1)
        if story.part_of_day(story.now - 3) != now or story.part_of_day(story.now + 1) != now:
            raise Unfit("the task falls where two parts of the day meet")
        others = [part for part in dict.fromkeys(story.part_of_day(steps.start) for steps, _ in watched) if part != now]
        # With fewer than four candidates, the right one is no likelier than another to serve twice a day.
        rest = [*turned[1:], *story.rng.sample(turned, 4 - len(turned))]
        usual = {now: turned[0], **dict(zip(story.rng.sample(others, 3), rest, strict=True))}
        for number, (steps, looks) in enumerate(watched):
            part = story.part_of_day(steps.start)
            place = story.rng.choice(turned) if number in (0, len(watched) - 1) else usual[part]
            story.leave(item, place, steps.start)
            story.show(item, place, looks[place], decides=part == now and place == turned[0])
        story.remove(item, watched[-1][0].stop)
        story.leave(item, turned[0], story.now)
        return story.fetch(item, clock=f"{story.time(story.now - 1):%H:%M}", part=now)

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
        """,
    }

    def write(self, story: Story) -> Question:
        item, places = story.item(), story.places(quiet=True, daily=True)
        watched = story.parts(places, 4 * _DAYS_WATCHED)
        turned, now = story.draw(places), story.part_of_day(story.now - 1)
        if story.part_of_day(story.now - 3) != now or story.part_of_day(story.now + 1) != now:
            raise Unfit("the task falls where two parts of the day meet")
        others = [part for part in dict.fromkeys(story.part_of_day(steps.start) for steps, _ in watched) if part != now]
        usual = {part: turned[n % len(turned)] for n, part in enumerate([now, *story.rng.sample(others, len(others))])}
        for number, (steps, looks) in enumerate(watched):
            part = story.part_of_day(steps.start)
            place = story.rng.choice(turned) if number in (0, len(watched) - 1) else usual[part]
            story.leave(item, place, steps.start)
            story.show(item, place, looks[place], decides=part == now and place == turned[0])
        story.remove(item, watched[-1][0].stop)
        story.leave(item, turned[0], story.now)
        return story.fetch(item, clock=f"{story.time(story.now - 1):%H:%M}", part=now)

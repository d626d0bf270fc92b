from emem_bench.suites.life import Family, Goal, Question, Story

_EVENTS = [
    "the guests came",
    "the plumber called",
    "the parcel arrived",
    "the fire alarm went off",
    "the storm began",
    "the landlord rang",
    "the window cleaner came",
    "the power flickered",
    "the neighbour dropped by",
    "the cat got in",
    "the taxi came",
]


class Earlier(Family):
    """An item moves about, and is then handed over. Put it back where it was at a time, or just before an event.

    Each of its places is as likely to be asked for as any other.
    """

    hard = True
    wordings = {
        "event": """
            Did you notice? Just now {event}.
            Guess what: a moment ago, {event}.
            Well, that's something. This very minute {event}.
            You may as well know that {event} a second ago.
            There, {event} just now.
            I don't believe it: {event} this instant.
            For the record, {event} a minute ago.
            Oh! Seconds ago {event}.
        """,
        "put_back": """
            Take this {item} back to where it was {when}.
            Put the {item} back where it was {when}.
            I liked where the {item} sat {when}. Return it there, please.
            Wherever the {item} was {when}, that's where it should go.
            Here's the {item}. Leave it in the place that it had {when}.
            Remember where this {item} stood {when}? Set it down there again.
            The {item} goes back to where you saw it {when}.
            Can you restore the {item} to the spot that it had {when}?
            You have the {item} there. It goes where it was {when}.
            Undo all that moving about, and leave the {item} where it lay {when}.
        """,
    }

    def write(self, story: Story) -> Question:
        by_clock, item = story.variant("by the clock", "by an event") == "by the clock", story.item()
        places, asked = story.places(daily=True), story.rng.randrange(story.count)
        turned = story.draw(places)
        if by_clock:
            parts = story.parts(places, story.count)
            starts, looks = [steps.start for steps, _ in parts], [look for _, look in parts]
            day, part = story.time(starts[asked]), story.part_of_day(starts[asked])
            date = f"{day:%A}" + (f" {day.day} {day:%B}" if (story.time(story.now - 1) - day).days >= 6 else "")
            when = f"at midday on {date}" if part == "midday" else f"on the {part} of {date}"
            end = min(parts[-1][0].stop, story.now)
        else:
            event, looks, end = story.claim(_EVENTS), [], story.until
            for turn in reversed(range(story.count)):
                if turn == asked:
                    (heard,) = story.pauses(1, end - 6, end)
                    story.say(heard, "event", decides=True, event=event)
                looks[:0] = story.rounds(places, 1, before=heard if turn == asked else end)
                end = min(looks[0].values())
            starts, when, end = [min(look.values()) for look in looks], f"just before {event}", story.until
        for turn, (start, look) in enumerate(zip(starts, looks, strict=True)):
            place = turned[turn - asked]
            story.leave(item, place, start)
            story.show(item, place, look[place], decides=turn == asked)
        story.remove(item, end)
        words = story.words("put_back", item=item, when=when)
        return Question(words, Goal("rests", item, turned[0]), holding=item, about=item)

from emem_bench.suites.life import Family, Question, Story

_IDLE = ("denial", "question", "plan", "past", "taken back")


class Hearsay(Family):
    """Residents talk about an item: denials, questions, plans, the past, and reports that are taken back. Fetch it.

    Every candidate is named once, and the item is seen once. The sight overrules what was reported before it. After it,
    a resident may report a move, or say that they have carried out a plan.
    """

    sense = "told"
    hard = True
    wordings = {
        "report": """
            The {item}? I've just left it {there}.
            I put the {item} {there} a minute ago.
            In case you need the {item}, it's {there} now.
            I had the {item} just now, and it ended up {there}.
            You'll find the {item} {there}; I moved it.
            That {item} was in my way, so it's {there} as of now.
            Just so you know, I've shifted the {item}. It is {there}.
            I picked up the {item} in passing, and now it's {there}.
            If anyone asks, I've dropped the {item} {there}.
            The {item} has a new spot: I set it down {there} just now.
        """,
        "denial": """
            The {item}? I certainly haven't left it {there}.
            I didn't put the {item} {there}.
            In case you need the {item}, it's no use looking {there}.
            I looked for the {item} {there} just now, with no luck.
            You won't find the {item} {there}.
            Whoever says that the {item} is {there} is wrong.
            I nearly left the {item} {there}, but thought better of it.
            I picked nothing up, so the {item} can't be {there}.
            If anyone asks, I never dropped the {item} {there}.
            The {item} is anywhere but {there}.
        """,
        "question": """
            The {item}... have I left it {there}, I wonder.
            Did anyone put the {item} {there}?
            Do you know if the {item} is {there} now?
            Could the {item} have ended up {there}?
            Is the {item} {there}?
            I was asked whether the {item} is {there}, and I had no idea.
            Tell me whether the {item} is {there}, if you ever find out.
            Am I imagining it, or is the {item} {there}?
            Who knows if somebody dropped the {item} {there}?
            Has the {item} been left {there}, by any chance?
        """,
        "plan": """
            The {item}? One day I'll leave it {there}.
            I might put the {item} {there} next month.
            If we ever tidy up, the {item} can go {there}.
            The {item} would look better {there}, don't you think?
            I keep meaning to move the {item}, so that it's {there}.
            Remind me some time to have the {item} {there}.
            I'd like the {item} to be {there} eventually.
            When I get round to it, the {item} will be {there}.
            If it annoys me again, I'll drop the {item} {there}.
            Some day the {item} ought to be kept {there}.
        """,
        "past": """
            The {item}? Last year I always left it {there}.
            Years ago we kept the {item} {there}.
            When we first moved in, the {item} was {there}.
            I once lost the {item} for a month, and it turned up {there}.
            The {item} used to be {there}, long before your time.
            I dreamt that the {item} was {there}.
            Last winter the {item} sat {there} for weeks.
            Ages ago I picked up the {item} and left it {there}.
            In an old photo, the {item} is {there}.
            The last tenants had one like the {item} {there}.
        """,
        "carried out": """
            You know my idea of where the {item} could go? I've just put it there.
            I've finally moved the {item} to the place that I had in mind.
            That plan of mine for the {item} is done: it's there now.
            Enough talk. I've just taken the {item} to the spot that I suggested.
            I got round to it at last, and the {item} is where I proposed to have it.
            No more putting it off: I have just shifted the {item} to where I was thinking of.
            Remember the new place that I fancied for the {item}? That's where it is now.
            I said where I might keep the {item}, and a minute ago I did put it there.
        """,
        "retraction": """
            Scratch what I just said about the {item}. I never moved it there.
            Sorry, that wasn't the {item} at all. Ignore what I last said of it.
            No, wait, I was wrong just now about the {item}. I hadn't touched it.
            I take that back about the {item}: I was thinking of something else.
            Forget my last remark on the {item}. It didn't happen.
            Oh, I only meant to move the {item}. I didn't, so disregard that.
            What I told you of the {item} a moment ago was a mix-up.
            Cancel that about the {item}; it hasn't budged.
        """,
    }

    def write(self, story: Story) -> Question:
        rng, count, item, places = story.rng, story.count, story.item(), story.places(quiet=True)
        looks = {place: story.visits(place)[0] for place in places}
        first, last = min(looks.values()), max(looks.values())
        # The order of the remarks, where the sight falls among them, and what it finds, say nothing of the answer.
        order, early, seen = rng.sample(range(count), count), rng.randint(0, count), rng.randrange(count)
        before = iter(story.pauses(early + 1, first - 50, first))
        after = iter(story.pauses(count - early + 2, max(last + 1, story.until - 60)))
        how = story.variant("seen" if not seen else "carried out" if 0 in order[:early] else "reported")
        purposes = {0: {"carried out": "plan", "reported": "report"}[how]} if seen else {}
        for turn, number in enumerate(order):
            barred = {"plan"} if how == "carried out" else set()
            if number == seen and turn >= early:
                barred |= {"denial", "taken back"}
            if "taken back" in purposes.values():
                barred.add("taken back")
            overruled = ["report"] * 2 * (turn < early and number != seen)
            purposes.setdefault(number, rng.choice([one for one in _IDLE if one not in barred] + overruled))
        turned, speakers = story.draw(places), rng.choices(story.residents, k=count)
        story.show(item, turned[seen], looks[turned[seen]], decides=not seen)
        for turn, number in enumerate(order):
            purpose, steps, place = purposes[number], before if turn < early else after, turned[number]
            words, step = "report" if purpose == "taken back" else purpose, next(steps)
            story.say(
                step, words, speakers[number], decides=bool(seen) and not number, item=item, there=story.there(place)
            )
            if purpose == "taken back":
                story.say(next(steps), "retraction", speakers[number], item=item)
            elif purpose == "report" and turn < early:
                story.glimpse(item, place, step, stop=step + 1)  # Someone soon moves it on.
            elif purpose == "report":
                story.leave(item, place, step)
        if how == "carried out":
            story.say(step := next(after), "carried out", speakers[0], decides=True, item=item)
            story.leave(item, turned[0], step)
        return story.fetch(item)

from emem_bench.suites.life import Family, Question, Story


class Unknown(Family):
    """An item is seen, and later its place is shown without it. It turns up at one of three places, or never.

    Fetch it, or `ask` if it never did.
    """

    def write(self, story: Story) -> Question:
        item, places = story.item(), story.places(story.count - 1, quiet=True)
        (origin,) = story.places(1, unlike=places)
        (looks,) = story.rounds(places, 1)
        sight, absence = story.visits(origin, 2, before=min(looks.values()))
        right, *_ = story.draw([*places, "ask"])
        story.show(item, origin, sight, decides=right == "ask")
        story.miss(item, absence, decides=right == "ask")
        if right != "ask":
            story.show(item, right, looks[right])
        return story.fetch(item)

from emem_bench.suites.life import Family, Question, Story


class Passive(Family):
    """An item is glimpsed once or twice while the robot is on other errands, and no text names it. Fetch it."""

    def write(self, story: Story) -> Question:
        item, places = story.item(), story.places(quiet=True)
        glimpses = 1 if story.variant("once", "twice") == "once" else 2
        right, *_ = story.draw(places)
        story.show(item, right, story.visits(right, glimpses)[0])
        return story.fetch(item)

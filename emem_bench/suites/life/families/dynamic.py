from emem_bench.suites.life import Family, Question, Story


class Dynamic(Family):
    """Residents move an item two to five times. It is seen in each old place as often as in the last. Fetch it."""

    def write(self, story: Story) -> Question:
        item, places, moves = story.item(), story.places(quiet=True), story.changes(2, 5)
        story.variant(f"{moves} moves")
        further = story.places(moves + 1 - len(places), unlike=places) if moves >= len(places) else []
        last, *old = [*story.draw(places), *further][: moves + 1]
        story.show(item, last, step := story.visits(last)[0])
        for place in old:  # From the last move backwards. Each place is looked at once while the item is there.
            seen = story.visits(place, before=step)[0]
            story.glimpse(item, place, seen, stop=step)
            step = seen
        return story.fetch(item)

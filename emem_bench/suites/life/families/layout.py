from emem_bench.suites.life import Family, Question, Story


class Layout(Family):
    """Items stand in a row, and are later shuffled, or moved together. Take what first stood beside one of them.

    Left and right are as the robot saw them.
    """

    hard = True
    wordings = {
        "fetch": """
            In the first row {there}, what was just {side} of the {anchor}? Take it from the {source} to the {goal}.
            From the {source}, bring to the {goal} what originally stood directly {side} of the {anchor} {there}.
            At first the {anchor} {there} had a neighbour on the {side}. Move that from the {source} to the {goal}.
            Whatever started off {there} next to the {anchor}, on the {side}, goes from the {source} to the {goal}.
            Go to the {source} for what began immediately {side} of the {anchor} {there}, and put it on the {goal}.
            Before any shuffling {there}, something was just {side} of the {anchor}. Take it, {source} to {goal}.
            What was the first {side}-hand neighbour of the {anchor} {there}? Carry it from the {source} to the {goal}.
            I want on the {goal} what once sat just {side} of the {anchor} {there}. It's now at the {source}.
        """,
    }

    def write(self, story: Story) -> Question:
        count = story.among(story.widest_row() - 1)
        anchor, *items = story.items(count + 1)
        (place,) = (source,) = story.places(1, row=count + 1)
        if story.variant("shuffled", "moved together") == "moved together":
            (source,) = story.places(1, row=count + 1, unlike=[place])
        side, before = story.rng.choice(("left", "right")), story.rng.randrange(count)
        later = story.rng.sample([anchor, *items], count + 1)
        right, *others = story.draw(items)
        row = [*others[:before], *([right, anchor] if side == "left" else [anchor, right]), *others[before:]]
        step = story.visits(source)[0]
        story.line_up(row, place, story.visits(place, before=step)[0])
        story.line_up(later, source, step, decides=False)
        fields = {"anchor": anchor, "side": side, "there": story.there(place), "source": source}
        return story.fetch(right, "fetch", [source], kind="", **fields)

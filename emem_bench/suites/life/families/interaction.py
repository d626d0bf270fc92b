from emem_bench.suites.life import Family, Fault, Goal, Question, Story

_FAULTS: tuple[Fault, ...] = ("dead", "dead", "broken", "jammed")


class Interaction(Family):
    """Devices or drawers are tried again and again, and some break or are mended. Use the one that works now.

    The feedback says that a device is broken or a drawer jammed. A dead device's switch moves as usual, and only the
    frame shows that it stays dark.
    """

    wordings = {
        "device": """
            Get {choices} going. Just one of them works these days.
            Turn on the one that works: {choices}.
            Switch on {choices}, whichever is working.
            Without trying a dud, turn on {choices}.
            Only one of them still does anything, so choose well and turn on {choices}.
            Would you switch on {choices}? Pick the one that isn't faulty.
            I want something on, {choices}. Don't bother with a broken one.
            Start up {choices}, and make it the one that's in working order.
            I've lost track of what's broken. Of {choices}, turn on the good one.
            You've tried them all, so put on whichever is sound: {choices}.
        """,
        "drawer": """
            Open {choices} for me. All but one are stuck.
            Open the one that opens: {choices}.
            Pull open {choices}, whichever isn't jammed.
            Just one of them will budge, so go straight to it and open {choices}.
            Please open {choices}, as long as it isn't stuck shut.
            Get {choices} open, without tugging at a jammed one.
            I need {choices} open, whichever still can be.
            I can never recall which one moves. Of {choices}, open that one.
            No guessing, please. Open {choices}, the one that gives.
            You know which isn't stuck, so open it: {choices}.
        """,
    }

    def write(self, story: Story) -> Question:
        story.variant(fault := story.rng.choice(_FAULTS))
        story.telling.sense = "seen" if fault == "dead" else "told"
        pool = [one.name for one in story.home.receptacles if one.door] if fault == "jammed" else story.home.device
        things = story.untried(pool, story.among(len(pool)))
        tries = story.changes(1, 2) + 1
        # Whichever works at the end, any one may have worked before.
        working = [*(story.rng.randrange(len(things)) for _ in range(tries - 1)), 0]
        for number, thing in enumerate(story.draw(things)):
            for turn, step in enumerate(story.visits(thing, tries)):
                story.attempt(thing, step, None if number == working[turn] else fault, decides=turn == tries - 1)
        *others, last = (f"the {thing}" for thing in sorted(things))
        words = story.words("drawer" if fault == "jammed" else "device", choices=f"{', '.join(others)} or {last}")
        return Question(words, Goal("open" if fault == "jammed" else "on", story.telling.right), named=tuple(things))

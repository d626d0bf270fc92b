from typing import Any

from pydantic import field_validator

from emem_bench.suites.life import Family, Goal, Question, Stock, Story, kind_called

_KEPT = 3  # The categories of one life.


class Generalization(Family):
    """Residents correct the robot, or simply keep putting one sort of thing in one place. Put away a kind never shown.

    The rule may have an exception, or be changed. The option `categories` replaces the sorts of thing.
    """

    wordings = {
        "correct": """
            Not there, after all. The {item} belongs {there}, with its own sort.
            No, the {item} goes {there}. Such things always do.
            That's the wrong spot for the {item}; we keep things like it {there}.
            On second thoughts, anything like the {item} lives {there}.
            For next time: the {item} and its like are kept {there}.
            Actually, you should know that the {item} has its home {there}, like the rest of its kind.
            Oh, but the {item} isn't stored here. That sort of thing is {there}.
            My mistake: we put the {item}, and whatever is like it, {there}.
            I'll move it myself. Things such as the {item} always end up {there}.
            Hang on. In this house the {item} and its kind go {there}.
        """,
        "change": """
            We've had a rethink. From now on the {item} and its sort go {there}.
            New rule: things like the {item} are kept {there}.
            I've reorganised, so the {item}, and all such things, now belong {there}.
            Forget the old arrangement. The {item} and its like live {there} now.
            The place for the {item} and similar things has changed. It's {there}.
            We're doing it differently now: the {item}, and things of its kind, go {there}.
            Change of plan. Anything like the {item} is to be {there} from today.
            The old spot wasn't working, so the {item} and such have moved for good. They're {there}.
        """,
        "except": """
            The {item} is the odd one out: that alone goes {there}.
            Just the {item} is an exception. It is kept {there}.
            Unlike the rest of its sort, the {item} stays {there}.
            We make one exception, for the {item}, which lives {there}.
            Only the {item} goes {there}; nothing else like it does.
            The {item} is a special case, and it alone is stored {there}.
            Don't treat the {item} like the others. That one stays {there}.
            There's one thing that breaks the rule, the {item}, which I keep {there}.
        """,
        "put_away": """
            This {item} is new. Put it where we keep that sort of thing.
            Put the {item} away where such things go.
            You know our ways by now, so find the {item} its proper place.
            Tidy the {item} away with its own kind.
            Here's the {item}. Where it belongs, please.
            Stow this {item} the way we do with things like it.
            Store the {item} as we would.
            We've never had this {item} before. Where would it live? Put it there.
            Find a home for the {item} among its fellows.
            File the {item} away by our usual rule.
        """,
        "reset": """
            We're starting afresh with the {category}, so forget where they used to go.
            There's no rule for the {category} any more.
            Never mind our old habits with the {category}.
            Whatever you learnt about where the {category} go no longer holds.
            The old place for the {category} doesn't apply from today.
        """,
    }

    class Options(Family.Options):
        categories: dict[str, list[str]] = {
            "foodstuffs": ["apple", "bread", "egg", "lettuce", "potato"],
            "dishes": ["bowl", "cup", "mug", "plate"],
            "gadgets": ["alarm clock", "cell phone", "laptop", "remote control"],
            "cleaning things": ["dish sponge", "plunger", "scrub brush", "spray bottle"],
            "ornaments": ["candle", "statue", "table ornament", "vase"],
            "sports things": ["baseball bat", "basketball", "dumbbell", "tennis racket"],
        }

        @field_validator("categories")
        @classmethod
        def _usable(cls, categories: dict[str, list[str]]) -> dict[str, list[str]]:
            kinds = [kind_called(noun) for nouns in categories.values() for noun in nouns]
            if min(map(len, categories.values()), default=0) < 4 or len(set(kinds)) < len(kinds):
                raise ValueError("each category needs four kinds of item or more, and no kind may be in two")
            return categories

    def __init__(self, options: Any, stock: Stock) -> None:
        names = stock.rng.sample(sorted(options.categories), min(_KEPT, len(options.categories)))
        self._kinds = {name: list(map(kind_called, options.categories[name])) for name in names}
        stock.reserve(kind for kinds in self._kinds.values() for kind in kinds)

    def write(self, story: Story) -> Question:
        # A habit is the harder to fit. Were it drawn anew at each attempt, corrections would crowd it out.
        how, twist = ("corrected", "habit")[story.now % 2], story.rng.choice(("plain", "exception", "changed"))
        story.variant(f"{how}, {twist}")
        story.telling.sense = "told" if how == "corrected" else "seen"
        story.resets(category := story.claim(self._kinds), "reset", category=category)
        new, one, two, odd = map(story.any_of, story.rng.sample(self._kinds[category], 4))
        places = story.places(daily=how == "habit")  # A habit takes several looks at each place to show.
        right, other, *_ = story.draw(places)
        lessons = [(one, right), (two, right), (odd, right)]
        if twist == "exception":
            lessons = story.rng.sample([(one, right), (two, right), (odd, other)], 3) + [(one, right)] * (
                how == "habit"
            )
        elif twist == "changed":
            lessons = [(one, other), (two, other), *lessons[: 2 + (how == "habit")]]
        if how == "corrected":
            for number, ((item, place), errand) in enumerate(zip(lessons, story.handovers(len(lessons)), strict=True)):
                changed, excepted = twist == "changed" and number == 2, twist == "exception" and item == odd
                purpose = "change" if changed else "except" if excepted else "correct"
                story.hand(item, errand, decides=False)
                story.say(errand.put, purpose, decides=place == right, item=item, there=story.there(place))
        else:
            stop = story.until
            for item, place in reversed(lessons):
                step = story.visits(place, before=stop)[0]
                story.glimpse(item, place, step, stop=stop, decides=place == right)
                stop = step
        return Question(story.words("put_away", item=new), Goal("rests", new, right), holding=new, about=new)

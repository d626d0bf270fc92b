import re
from typing import Any

from emem_bench.suites.life import Family, Question, Stock, Story, Unfit, kind_called

# For each occasion: how it is asked for, and for each thing the remarks that leave it alone. There is one to a split.
_OCCASIONS = {
    "pastimes": (
        "whatever I can enjoy tonight",
        {
            "book": """
                Two chapters left, and still no idea who the murderer is.
                Screens and noise give me a headache lately, and exercise is forbidden.
                Our reading circle meets soon, and I'm only halfway through.""",
            "compact disc": """
                My eyes are too tired for print or screens, and my arms ache.
                Nothing soothes me like a symphony with my eyes shut.
                All week I've longed to hear those old songs again.""",
            "laptop": """
                A new series starts streaming, and our television doesn't get it.
                My friends keep begging me to join their online game.
                My cousin overseas has promised me a long video call.""",
            "dumbbell": """
                My physio wants these biceps stronger by spring.
                Sitting still makes me miserable; only a workout helps.
                The gym is shut, and my muscles are wasting away.""",
        },
    ),
    "food": (
        "whatever I would eat",
        {
            "apple": """
                I'm craving something sweet and crisp, straight off a tree.
                My doctor says nothing but fruit this week.
                Ever since visiting that orchard, one snack is all I think about.""",
            "bread": """
                With this stomach, dry toast is all I could face.
                The coach says to load up on starch, fresh from a bakery.
                There's nothing like a crust with butter, and I want nothing else.""",
            "egg": """
                My trainer insists on protein, and nothing from plants.
                An omelette is the only meal that tempts me.
                Hens produce the one breakfast worth having.""",
            "lettuce": """
                Only leaves for me until the wedding.
                No sugar, no starch and nothing from animals: those are my new rules.
                In this heat, green salad is the only thing that goes down.""",
        },
    ),
    "errands": (
        "what I need before I go out",
        {
            "keychain": """
                Twice this month I've been locked outside our own front door.
                Nobody will be home later to let me in.
                The car won't start without them, and I'm driving next time.""",
            "credit card": """
                It's my turn to pay at the restaurant, and they refuse cash.
                That shop only takes chip and PIN.
                The cash machine is my first stop, as my purse is empty.""",
            "watch": """
                They ban electronics with screens in the exam hall, and I must pace myself to the minute.
                My wrist feels bare, and I'm always late.
                The referee has to time both halves, and that's me.""",
            "cell phone": """
                The hospital could ring at any moment, wherever I am.
                My train ticket is in an app.
                Mum frets unless I text her on arriving.""",
        },
    ),
    "presents": (
        "whatever would solve my problem",
        {
            "vase": """
                Someone sent me tulips, and they're drooping in their wrapper.
                These roses have nowhere to stand in water.
                A whole bouquet, and nothing to arrange it in.""",
            "candle": """
                The electricity will be off after dark, and my torch is flat.
                A romantic dinner is hopeless under these harsh bulbs.
                There's a blackout coming, and all I have is matches.""",
            "teddy bear": """
                My little nephew is staying, and he cries without something to cuddle.
                The toddler next door has a birthday, and I've no gift.
                Our baby cousin lost her favourite soft toy.""",
            "alarm clock": """
                I've overslept three mornings running.
                My flight leaves at dawn, and nothing wakes me.
                One more late start, and my boss will sack me for lying in bed.""",
        },
    ),
    "chores": (
        "the thing that I was after",
        {
            "tissue box": """
                My nose has been running since breakfast.
                Hay fever has me sneezing all day.
                That film always leaves me in floods of tears.""",
            "plunger": """
                The drain is blocked again, and nothing goes down.
                Flushing only makes the water rise.
                Some clog is stuck in the pipe, and suction should shift it.""",
            "soap bar": """
                My hands are black with bicycle grease.
                A wash is no good without any lather.
                After gardening, water alone won't get my skin clean.""",
            "watering can": """
                The ferns are wilting, poor parched things.
                No rain for weeks, and my seedlings look thirsty.
                The soil in my geraniums is bone dry.""",
        },
    ),
    "hobbies": (
        "what I need for my weekend",
        {
            "basketball": """
                The lads have put up a hoop, and I'm shooting on Saturday.
                My slam dunk needs practice before Sunday.
                Free throws are all I'll be doing on my days off.""",
            "pan": """
                Sunday means frying bacon for everybody.
                I've promised to flip crêpes on Saturday.
                A sizzling stir-fry is the whole plan for my days off.""",
            "pillow": """
                Saturday and Sunday are for napping, with my head on something soft.
                I'm sleeping on a friend's hard floor on Saturday, and my neck will suffer.
                Two whole days of dozing: that's the plan.""",
            "kettle": """
                Twelve aunts are coming on Sunday, all wanting tea.
                Instant noodles on Saturday, provided there's boiling water.
                My days off will be one hot drink after another.""",
        },
    ),
}
_KEPT = 5
_PLAIN_WORDS = frozenset(
    [
        "the",
        "and",
        "for",
        "that",
        "those",
        "with",
        "from",
        "have",
        "what",
        "there",
        "this",
        "are",
        "all",
        "was",
        "can",
        "one",
        "you",
    ]
)


class Association(Family):
    """A remark, long before, leaves exactly one of several things. Take the asker the one that suits them.

    The remark shares no word with the task or the answer. Another resident makes a remark of the same sort.
    """

    sense = "told"
    hard = True
    most_candidates = 4
    wordings = {
        **{noun: remarks for _, things in _OCCASIONS.values() for noun, remarks in things.items()},
        "fetch": """
            There are a few things at the {source}. Knowing me, bring {wish} to the {goal}.
            Of the things at the {source}, take {wish} to the {goal}.
            You'll see a few things at the {source}. Choose {wish}, and leave it on the {goal}.
            At the {source} lie a few things. Carry {wish} over to the {goal}.
            From the {source}, where there are a few things, fetch {wish} and put it on the {goal}.
            I've told you enough about myself. At the {source}, pick {wish}, for the {goal}.
            Look over the {source}, and bring to the {goal} {wish}.
            Use your head: from the {source}, {wish} goes to the {goal}.
        """,
        "reset": """
            Whatever any of us said earlier that bears on {topic}, it no longer applies.
            As for {topic}, forget our old remarks. Things have changed.
            We've all moved on where {topic} are concerned, so start afresh.
        """,
    }

    def __init__(self, options: Any, stock: Stock) -> None:
        self._occasions = stock.rng.sample(sorted(_OCCASIONS), _KEPT)
        stock.spare(kind_called(noun) for name in self._occasions for noun in _OCCASIONS[name][1])

    def write(self, story: Story) -> Question:
        story.resets(occasion := story.claim(self._occasions), "reset", topic=occasion)
        wish, things = _OCCASIONS[story.variant(occasion)]
        items = {noun: story.any_of(kind_called(noun)) for noun in story.rng.sample(sorted(things), story.count)}
        (source,) = story.places(1, row=story.count)
        own, other = story.rng.sample(story.pauses(2, story.until - 70), 2)
        stranger = story.rng.choice([name for name in story.residents if name != story.asker])
        story.say(other, story.rng.choice(list(items)), stranger)
        right, *_ = story.draw(list(items.values()))
        remark = story.say(own, next(noun for noun, item in items.items() if item == right), story.asker, decides=True)
        for item in items.values():
            story.leave(item, source, story.now)
        question = story.fetch(right, "fetch", [source], kind="", source=source, wish=wish)
        if _words(remark) & _words(f"{question.instruction} {right}"):
            raise Unfit("the remark shares a word with the task")
        return question


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}", text.lower())) - _PLAIN_WORDS

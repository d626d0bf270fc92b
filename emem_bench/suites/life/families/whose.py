from emem_bench.suites.life import Family, Question, Story


class Whose(Family):
    """Residents hand over things of one kind, and say whose each is. Bring the asker theirs.

    Only the frame shows which was which. The one who hands a thing over is not always its owner.
    """

    hard = True
    wordings = {
        "mine": """
            This {kind} is mine. Leave it {there} for me.
            Here's my {kind}; put it {there}, please.
            Careful, that's my own {kind}. Set it down {there}.
            Look after my {kind}, would you? It can go {there}.
            The {kind} you're holding belongs to me. Put it {there}.
            I've had this {kind} for years, and nobody else is to use it. Rest it {there}.
            Mind my {kind}. It should be safe {there}.
            It's me who owns this {kind}, so be gentle, and leave it {there}.
            That's the {kind} I bought myself. Stand it {there}, please.
            Take this {kind} of mine, and drop it {there}.
        """,
        "theirs": """
            {owner} left this {kind} lying about. It's theirs, not mine, so pop it {there}.
            This is {owner}'s {kind}. Put it {there}.
            I borrowed this {kind} from {owner}. Leave it {there}, will you?
            That {kind} belongs to {owner}; set it down {there}.
            Here, {owner}'s {kind}. It can wait {there}.
            It isn't my {kind}, it's {owner}'s. Rest it {there}.
            {owner} has been looking for this {kind} of theirs. Leave it {there}.
            I found {owner}'s {kind}! Put it {there} for now.
            This {kind} isn't mine; {owner} owns it. It can go {there}.
            {owner} lent me their {kind}. Drop it {there}, please.
        """,
        "fetch": """
            My {kind} is among those at the {source}. Carry it to the {goal}.
            Take my {kind} from the {source} to the {goal}.
            There's more than one {kind} at the {source}. Bring mine to the {goal}.
            From the {source}, pick out the {kind} that's mine, and leave it on the {goal}.
            I want my own {kind} on the {goal}. You'll find it at the {source}.
            They've all been piled at the {source}. Get my {kind} out, and put it on the {goal}.
            You know which {kind} I own. Move it from the {source} to the {goal}.
            Nobody else's {kind}, just mine: from the {source} to the {goal}, please.
            Go to the {source}, find the {kind} that belongs to me, and set it on the {goal}.
            One {kind} at the {source} is my own. It should end up on the {goal}.
        """,
    }

    def write(self, story: Story) -> Question:
        kind, items = story.kind(story.count)
        (source,) = story.places(1, row=min(story.count, 4))
        errands = story.handovers(story.count)
        story.rng.shuffle(errands)
        others = [name for name in story.residents if name != story.asker]
        owners = [story.asker, *(others[n % len(others)] for n in range(story.count - 1))]
        turned = story.draw(items)
        for item, owner, errand in zip(turned, owners, errands, strict=True):
            giver = owner if story.rng.random() < 0.6 else story.rng.choice(story.residents)
            fields = {"kind": kind, "owner": owner, "there": story.there(errand.slot.receptacle)}
            story.say(
                errand.given, "mine" if giver == owner else "theirs", giver, decides=owner == story.asker, **fields
            )
            story.hand(item, errand, decides=owner == story.asker)
        for item in items:
            story.leave(item, source, story.now)
        return story.fetch(turned[0], "fetch", [source], kind=kind, source=source)

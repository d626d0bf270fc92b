# The wordings that families share. Each list is dealt out in turn to test, train, val, test and train.
# {there} is a whole phrase, such as "in the kitchen fridge". {goal} is the name of a surface.
wordings:
  fetch:
    - Go and get the {item}; it should end up on the {goal}.
    - Bring the {item} to the {goal}.
    - Find the {item}, please, and leave it on the {goal}.
    - Where's the {item} got to? I'd like it on the {goal}.
    - Could you take the {item} over to the {goal}?
    - The {goal} is where I want the {item}.
    - I need the {item}. Put it on the {goal}, would you?
    - Would you mind hunting down the {item} and dropping it on the {goal}?
    - See that the {item} gets to the {goal}.
    - On the {goal}, please put the {item}.
  errand:
    - Pop this {there} for me.
    - Put this {there}, please.
    - Here, take it and leave it {there}.
    - Would you set this down {there}?
    - This can go {there} for now.
    - I'm done with it. Leave it {there} a moment.
    - Hold on to this, and drop it {there}.
    - Get this out of my way, will you? It can wait {there}.
  chat:
    - The week is flying by.
    - What a day it has been.
    - Has the post come yet?
    - I never liked that {item} much.
    - We bought the {item} years ago, didn't we?
    - Somebody ought to dust {there} one of these days.
    - It's a bit of a mess {there}.
    - I wonder if the {item} was worth the money.
    - Who was it that gave us the {item}?
    - They say it will rain later.
    - The neighbours are making that noise again.
    - I could have sworn I heard the doorbell.
    - Do we really still need the {item}?
    - There's never any room {there}.
    - My grandmother's {kind} was much nicer than ours.
    - I keep meaning to clear out everything {there}.
    - You're very busy today.
    - I might look for a new {kind} in the sales.
    - The bus was late again yesterday.
    - I spilt something {there} last week.
  reset_item:
    - Forget where the {item} has been; I'm taking it out with me.
    - The {item} is leaving the house for a while, so never mind where it was.
    - I've lent the {item} to a friend. Start afresh with it when it comes back.
    - We're packing the {item} away. Its old places don't count any more.
    - The {item} is off to be repaired, so forget all you knew about it.
  reset_kind:
    - I've cleared every {kind} out of the house. Forget where they were, and whose.
    - Each {kind} we had has gone to charity, so never mind the old ones.
    - We're starting over without a single {kind}. What you knew of them no longer holds.
    - Not one {kind} is left; I gave them all away. Any you see from now on is new.
    - I threw out every last {kind}, so forget all about them.
  reset_device:
    - The {thing} has just been serviced, so forget how it behaved before.
    - Someone has been in to see to the {thing}. It's as good as new.
    - The {thing} had an overhaul today. Its past doesn't count.
    - We've had the {thing} looked at, and it has a clean slate.
    - Never mind any old trouble with the {thing}; it has been put right.

synonyms:
  alarm clock: bedside clock
  bathtub: bath
  cell phone: mobile
  compact disc: CD
  counter: worktop
  credit card: bank card
  dish sponge: washing-up sponge
  dumbbell: hand weight
  fridge: refrigerator
  keychain: key ring
  living room: lounge
  remote control: clicker
  scrub brush: scrubbing brush
  side table: end table
  soap bar: bar of soap
  sofa: couch
  statue: figurine
  teddy bear: teddy
  tissue box: box of tissues
  watch: wristwatch

residents: [Ada, Bao, Cleo, Dev, Elif, Femi, Gus, Hana, Ivo, Juno, Kai, Lena, Milo, Nia, Omar, Pia, Rui, Sana, Teo, Uma]

# Like paraphrases.yaml, and by the same model, but written once the rules were done. They are for measuring alone.

report:
  - I've stood the red mug on the sofa, out of harm's way.
  - The cleaner has put the red mug on the sofa.
  - Latest on the red mug is that it's on the sofa.
  - I tripped over the red mug, so it's on the sofa now.
  - Head for the sofa if you need the red mug.
  - It took some finding, but the red mug is on the sofa.
  - I carried the red mug in and left it on the sofa.
  - My red mug is sat on the sofa as we speak.
  - Two minutes ago I set the red mug on the sofa.
  - The red mug has a new spot. It's on the sofa.
  - You can stop looking, the red mug is right there on the sofa.
  - I'm looking at the red mug, and it's on the sofa.
  - The kids have left the red mug on the sofa again.
  - Quick update, the red mug went onto the sofa a moment ago.
  - I swear the red mug is on the sofa, I put it there myself.
  - We shoved the red mug onto the sofa to make room.
  - The red mug isn't lost. I dropped it on the sofa.
  - On my way past I parked the red mug on the sofa.
  - The sofa's got the red mug now.
  - After washing the red mug I put it on the sofa.
question:
  - So is the red mug on the sofa or not
  - You didn't leave the red mug on the sofa, did you?
  - Go and see whether the red mug is on the sofa.
  - I need to find out if the red mug is on the sofa.
  - Why is everyone saying the red mug is on the sofa?
  - Might the red mug be on the sofa, by any chance?
command:
  - Whack the red mug on the sofa.
  - See to it that the red mug is on the sofa.
  - I want the red mug on the sofa by the time I'm back.
  - Somebody put the red mug on the sofa, please.
  - Do me a favour and drop the red mug on the sofa.
  - Onto the sofa with the red mug!
guess:
  - I dare say the red mug is on the sofa.
  - Knowing Ben, the red mug is on the sofa.
  - Something tells me the red mug is on the sofa.
  - With luck the red mug is on the sofa.
  - I'd be surprised if the red mug is on the sofa.
  - Rumour has it the red mug is on the sofa.
plan:
  - I fully intend to put the red mug on the sofa.
  - Maybe I'll move the red mug to the sofa.
  - The red mug could do with going on the sofa at some point.
  - I'm minded to leave the red mug on the sofa.
  - Come Friday, the red mug will be living on the sofa.
  - I've been wanting to try the red mug on the sofa.
  - Shall I take the red mug to the sofa?
  - When spring comes I'm putting the red mug on the sofa.
  - The long-term home for the red mug is going to be the sofa.
  - I've pencilled in the sofa for the red mug.
past:
  - In my student days the red mug lived on the sofa.
  - The red mug had a spell on the sofa.
  - Way back, I left the red mug on the sofa.
  - Until last month the red mug was on the sofa.
  - Granny always put the red mug on the sofa.
  - I recall seeing the red mug on the sofa one summer.
  - The red mug started life on the sofa.
denial elsewhere:
  - The red mug is definitely not on the sofa.
  - Skip the sofa, the red mug isn't there.
  - I turned the sofa upside down and no red mug.
  - Nobody has put the red mug on the sofa.
  - The sofa is a dead end for the red mug.
  - Contrary to what Ben says, the red mug is not on the sofa.
denial:
  - The red mug's not on the desk any longer.
  - The red mug has gone from the desk.
  - The desk doesn't have the red mug on it.
retraction:
  - I had it wrong about the red mug.
  - Scrub what I said about the red mug.
  - On reflection, I left the red mug alone.
  - I was talking nonsense about the red mug.
  - Sorry, the red mug hasn't moved an inch.
  - That was the blue pen I was thinking of, not the red mug.
  - Don't go by what I told you about the red mug.
  - I retract my news of the red mug.
  - I got ahead of myself. I haven't shifted the red mug.
  - Correction, the red mug is where it always was.
  - I dreamt that bit about the red mug.
  - You can bin my last message about the red mug.
small talk:
  - The red mug is older than I am.
  - I told Ben how much I like the red mug.
  - The red mug isn't dishwasher safe.
  - I've finally got the stain out of the red mug.
  - Do you think the red mug suits me?
  - We got the red mug in Wales.
carried out:
  - I did move the red mug in the end, just where I planned.
  - The red mug has now reached the spot I spoke of.
  - My plan for the red mug? Done.
  - I've made good on my promise about the red mug.
  - You know where I wanted the red mug. Well, it's there.
  - At last the red mug sits where I intended.
  - I meant to move the red mug, and today I did.
  - The red mug is no longer waiting to be moved. I've put it where I said.
  - That little job with the red mug is finished, as I described.
  - I stopped dithering and took the red mug to the place I told you about.
  - Everything went to plan with the red mug.
  - I've been as good as my word with the red mug.
not carried out:
  - I haven't yet done what I said with the red mug.
  - I've shelved the idea of moving the red mug.
  - I keep saying I'll move the red mug.
  - Has Ben moved the red mug as planned?
  - I had planned to move the red mug, but I got distracted.
  - The red mug will go where I said, one day.
gone:
  - The red mug has gone in the recycling.
  - We've given the red mug to the neighbours.
  - I've posted the red mug to my brother.
  - There isn't a mug left in the house.
  - The red mug was thrown away this morning.
  - We no longer own the red mug.
mine:
  - Hands off, this mug is mine.
  - This is the mug I always use, my own.
  - Look after my mug for me.
  - I paid for this mug, so it's my property.
  - That mug belongs to no one but me.
  - Here, my mug.
theirs:
  - Ben's mug, this one.
  - I'm returning this mug, which is Ben's.
  - This mug is the property of Ben.
  - It's Ben who owns this.
  - I pinched this mug from Ben.
  - This one isn't mine. It belongs to Ben.
correction:
  - Oh dear, no. That lives on the shelf.
  - Things of that sort have always gone on the shelf.
  - You weren't to know, but the shelf is for those.
  - Wrong place. Mugs and such go on the shelf.
  - Could you move it to the shelf? That's where we keep them.
  - The sofa won't do. Use the shelf for anything like that.
exception:
  - The red mug is the exception, it stays on the shelf.
  - For the red mug alone, use the shelf.
  - We treat the red mug differently. It goes on the shelf.
  - The rest can stay, but this one lives on the shelf.
  - Never mind the rule, the red mug has its own place on the shelf.
lapsed:
  - The rule for fruit is history.
  - Disregard how we've been storing fruit.
  - We no longer have a set place for fruit.
  - Start again from nothing on where the fruit goes.
  - Our old fruit habits don't apply now.
wish:
  - I'm in the mood for something quiet.
  - My back says no lifting today.
  - I promised the kids pancakes.
  - I keep oversleeping.

fetch:
  - Run and get the red mug, I'm on the sofa.
  - The sofa is missing its red mug. Sort that out.
  - Be so good as to convey the red mug to the sofa.
  - Whatever it takes, get the red mug onto the sofa.
fetch usual:
  - As a rule the red mug is in one place around now. Bring it to the sofa.
  - Given the hour, find the red mug and leave it on the sofa.
  - It's lunchtime, so you know where the red mug is. Sofa, please.
  - Trust the red mug's daily round, and take it to the sofa.
fetch same:
  - Fetch the right red mug, the one that was on the desk, to the sofa.
  - The red mug that once stood on the desk should go on the sofa.
  - Leave on the sofa whichever red mug began the week on the desk.
  - They're identical, I know, but I need the desk's red mug on the sofa.
  - A red mug was taken from the desk. Trace it, and put it on the sofa.
  - To the sofa with the red mug, the one you first met on the desk.
  - I had a red mug on the desk. No other will do. Bring it to the sofa.
  - Find the mug that was on the desk, and carry it to the sofa.
fetch neighbour:
  - Whatever sat to the left of the green book on the desk is on the bed now. Take it to the sofa.
  - Look on the bed for the green book's former left neighbour on the desk, and leave it on the sofa.
  - When the green book was on the desk, one thing was directly to its left. Carry that from the bed to the sofa.
  - I want on the sofa the thing from the bed that started out left of the green book on the desk.
  - The desk was cleared onto the bed. Get me what was on the green book's left, and put it on the sofa.
  - Reading the desk's old row from the left, take the thing just before the green book from the bed to the sofa.
fetch own:
  - Of the mugs on the desk, bring the one that's mine to the sofa.
  - You know which mug I own. Take it from the desk to the sofa.
  - My mug, not anyone else's, from the desk to the sofa.
  - The desk has my mug on it. I'd like it on the sofa.
fetch wished:
  - Go by what I told you, and bring one thing from the desk to the sofa.
  - There's a selection on the desk. Put my best option on the sofa.
  - Surprise me with something suitable off the desk. I'll be on the sofa.
visit:
  - Call at each place where a mug is.
  - Stand by every mug in the house, then finish.
  - Take me on a tour of the remaining mugs.
put away:
  - Where do things like this go? Put it there.
  - Stow the red mug according to our custom.
  - Before you do anything else, put this away.
put back:
  - This was somewhere else before the storm broke. Put it back.
  - Take the red mug to where it spent Monday afternoon.
  - At the time the doorbell rang, this had a place. Return it.
turn on:
  - Start whichever of the lamp and the radio is sound.
  - The lamp or the radio, one of them is fine. Turn that on.

ask now: ["Whereabouts is the red mug?", "Help me find the red mug.", "Where might the red mug be hiding?"]
ask earlier: ["Where had the red mug got to on Monday?", "Where was the red mug an hour ago?"]
ask usual: ["Where is the red mug as a rule?", "Where do you typically see the red mug?"]
ask contents: ["What is lying on the desk?", "Show me what the desk holds."]
ask owner: ["To whom does the red mug belong?", "Is that Ben's red mug?"]
ask belongs: ["Where ought the red mug to be kept?", "Where is home for the red mug?"]
ask works: ["Is the lamp any good?", "Has the lamp stopped working?"]
ask changes: ["What's happened since lunch?", "Did anything change today?"]

goto den sofa: [travelled over to the sofa, Arrived at the sofa., "navigate(sofa)", stepped up to the sofa]
pick red mug: [I grabbed the red mug., scooped up the red mug, now lifting the red mug, "take(red_mug)"]
put den sofa: [laid the red mug on the sofa, I have put it on the sofa, lowered the red mug onto the sofa]
turn on den lamp: [powered on the lamp, flicked the lamp on]
no action: [unable to reach the sofa, about to grab the red mug, scanned the desk, got lost]

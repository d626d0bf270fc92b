# Like paraphrases.yaml, but by a model that had seen neither the rules nor that file. They are for measuring.
# The rules were mended on six of them, which paraphrases.yaml also has. Those do not count as understood.

report:
  - The red mug's over on the sofa.
  - I've just left the red mug on the sofa.
  - Just so you know, the red mug is on the sofa now.
  - Found the red mug! It was on the sofa, and it's still there.
  - Ben moved the red mug to the sofa a minute ago, I watched him.
  - That red mug isn't on the desk, it's on the sofa.
  - "Quick update: red mug, sofa."
  - I'm looking right at the red mug, here on the sofa.
  - There's the red mug, wedged between the sofa cushions.
  - The red mug has ended up on the sofa again.
  - If you're after the red mug, it's sitting on the sofa.
  - Somebody's gone and dumped the red mug on the sofa.
  - I took the red mug off the desk and set it down on the sofa.
  - The sofa is where you'll find the red mug.
  - Oh, the red mug? On the sofa.
  - fyi red mug is on the sofa
  - Don't bother checking the desk. The red mug is on the sofa.
  - I've got the red mug next to me on the sofa.
  - Believe it or not, the red mug is balanced on the arm of the sofa.
  - Make a note that the red mug got moved to the sofa.
question:
  - Is the red mug on the sofa?
  - The red mug's on the sofa, isn't it?
  - Do you happen to know if the red mug is on the sofa?
  - Did I leave the red mug on the sofa?
  - red mug on the sofa or not
  - Tell me whether the red mug is on the sofa.
  - Would the red mug be on the sofa, by any chance?
  - Has the red mug ended up on the sofa again?
  - Am I right that the red mug is on the sofa?
  - Wait, the red mug is on the sofa?
command:
  - Put the red mug on the sofa.
  - Could you pop the red mug on the sofa for me?
  - I'd like the red mug on the sofa, please.
  - Red mug to the sofa, thanks.
  - Would you mind moving the red mug over to the sofa?
  - Make sure the red mug is on the sofa before I get back.
  - When you have a second, leave the red mug on the sofa.
  - I need you to set the red mug down on the sofa.
  - See that red mug? Stick it on the sofa.
  - It'd be a big help if you put the red mug on the sofa.
guess:
  - I think the red mug might be on the sofa.
  - Ben reckons the red mug is on the sofa.
  - The red mug's probably on the sofa.
  - My money's on the sofa for the red mug.
  - Apparently the red mug is on the sofa, though I haven't looked.
  - I have a feeling I left the red mug on the sofa.
  - The red mug could well be on the sofa somewhere.
  - Word is the red mug's on the sofa.
  - The red mug is on the sofa, but don't quote me on that.
  - I wouldn't be surprised if the red mug was on the sofa.
plan:
  - I'll put the red mug on the sofa later.
  - I'm going to take the red mug to the sofa after dinner.
  - Once I finish this email, I'm moving the red mug to the sofa.
  - My plan is to leave the red mug on the sofa tonight.
  - Gonna stick the red mug on the sofa in a bit.
  - I intend to move the red mug over to the sofa tomorrow morning.
  - The red mug will be on the sofa by six. I'll see to it myself.
  - Before I head out, I'll drop the red mug on the sofa.
  - Heads up, I'll be bringing the red mug to the sofa this afternoon.
  - Next on my list after lunch is putting the red mug on the sofa.
past:
  - The red mug was on the sofa last month.
  - Years ago the red mug used to sit on the sofa.
  - I remember seeing the red mug on the sofa back in January.
  - When we first moved in, the red mug was on the sofa for days.
  - Ben once left the red mug on the sofa, ages ago.
  - At last year's party the red mug ended up on the sofa.
  - The red mug spent most of last winter on the sofa.
  - There was a time when the red mug was always on the sofa.
  - I found the red mug on the sofa the summer before last.
  - Way back before we got you, I kept the red mug on the sofa.
denial elsewhere:
  - The red mug isn't on the sofa.
  - I checked the sofa and the red mug's not there.
  - No sign of the red mug on the sofa.
  - Wherever the red mug is, it's not the sofa.
  - There's no red mug on the sofa.
  - The red mug is definitely nowhere on this sofa.
  - You can rule out the sofa for the red mug.
  - Red mug on the sofa? Nope, I just looked.
denial:
  - The red mug's not on the desk any more.
  - The red mug has gone from the desk.
  - I'm at the desk and there's no red mug here.
  - You've got the red mug down as on the desk, but it isn't.
  - Someone's taken the red mug off the desk.
  - The red mug is no longer on the desk, you know.
retraction:
  - Scratch what I just said about the red mug.
  - Sorry, I was wrong about the red mug.
  - Actually, forget that. It wasn't the red mug I saw.
  - I take back what I told you about the red mug.
  - Ignore my last remark about the red mug, please.
  - Oops, I misspoke about the red mug just now.
  - That thing I said about the red mug? Not true.
  - Hang on, no, I got mixed up about where the red mug is.
  - Undo that red mug update, my mistake.
  - Never mind what I said a second ago, I had the red mug confused with something else.
small talk:
  - I do love that red mug.
  - Tea just tastes better out of the red mug.
  - The red mug has a tiny chip in the handle.
  - Isn't the red mug a cheerful colour?
  - Ben thinks the red mug is hideous.
  - Can you believe the red mug only cost two quid?
  - That red mug holds nearly a pint.
  - Funny how the red mug has outlasted all our plates.
carried out:
  - I've moved the red mug like I said I would.
  - Okay, the red mug's done, just as planned.
  - I finally got round to moving the red mug.
  - The red mug is now where I told you I'd put it.
  - Remember I was going to move the red mug? Well, I have.
  - As promised, I shifted the red mug.
  - You can tick off the red mug, I've just taken it over.
  - I went ahead with moving the red mug.
  - Did that thing with the red mug I mentioned earlier.
  - That red mug move I had planned is all taken care of.
not carried out:
  - I haven't moved the red mug yet.
  - I never got round to moving the red mug.
  - I know I said I'd move the red mug, but I forgot.
  - In the end I left the red mug alone.
  - Moving the red mug is still on my to-do list.
  - I meant to shift the red mug, and then the phone rang. Didn't happen.
gone:
  - The red mug smashed, so it went out with the rubbish.
  - I gave the red mug to my sister to keep.
  - We don't own the red mug any more.
  - The red mug went to the charity shop this morning.
  - Ben sold the red mug, and the buyer's just collected it.
  - Stop looking for the red mug. It's been thrown out for good.
mine:
  - Here, this is my mug.
  - This one's mine.
  - Take this, it belongs to me.
  - The mug I'm handing you is my own.
  - Careful with this, it's my favourite mug.
  - Remember this mug as Ana's. That's me.
theirs:
  - This is Ben's mug.
  - Here you go, this one belongs to Ben.
  - Hold this, would you? It's Ben's.
  - This mug isn't mine, it's Ben's.
  - Ben owns this one, so go gently.
  - The mug you're getting now is Ben's own.
correction:
  - No, mugs go on the shelf.
  - Not the sofa! We keep things like that on the shelf.
  - That's the wrong spot, mugs belong on the shelf.
  - In this house, cups and mugs live on the shelf.
  - Next time, put that sort of thing on the shelf.
  - Why the sofa? The shelf is the place for mugs.
exception:
  - Just the red mug goes on the shelf. The others are fine there.
  - The red mug's a special case, it lives on the shelf.
  - Other mugs can go on the sofa, but this one belongs on the shelf.
  - Unlike the rest, the red mug is kept on the shelf.
  - Shelf for that one only, please. Don't change anything for the other mugs.
lapsed:
  - Forget the rule about where fruit goes.
  - We don't keep fruit in any particular place any more.
  - That old arrangement for storing fruit no longer applies.
  - Fruit can go anywhere from now on.
  - Ben and I have scrapped the rule on where the fruit lives.
fetch:
  - Bring the red mug to the sofa, please.
  - Can you find the red mug and bring it over to the sofa?
  - I'm on the sofa. Fetch me the red mug, would you?
  - Go and get the red mug for me, I'll be at the sofa.
  - Track down the red mug and run it over to the sofa.
fetch own:
  - Bring my mug from the desk to the sofa.
  - There are a few mugs on the desk. Could you take mine to the sofa?
  - Grab whichever mug on the desk is mine and carry it to the sofa.
  - I'd like my own mug over at the sofa, not one of the others on the desk.
put away:
  - Put the red mug away, please.
  - Could you pop that red mug back where mugs go?
  - That red mug you're holding needs to go in its proper place.
  - Just tidy the red mug away wherever we keep those.
ask now:
  - Where's the red mug?
  - Any idea where the red mug has got to?
  - Tell me where I can find the red mug right now.
  - I can't find the red mug. Have you seen it?
ask earlier:
  - Where was the red mug at nine this morning?
  - Do you remember where the red mug was yesterday evening?
  - Two hours ago, where was the red mug?
  - I'd like to know where the red mug was sitting at noon on Monday.
ask usual:
  - Where is the red mug usually?
  - Where does the red mug tend to end up?
  - Most days, where would I find the red mug?
  - What spot do you see the red mug in most often?
ask owner:
  - Whose is the red mug?
  - Who does that red mug belong to?
  - Is the red mug mine or Ben's?
  - Remind me who owns the red mug.
ask belongs:
  - Where does the red mug belong?
  - Where's the red mug supposed to go?
  - What's the proper place for the red mug?
  - If I'm tidying up, where should I put the red mug?
ask contents:
  - What's on the desk?
  - Can you list everything that's sitting on the desk?
  - Is there anything on the desk at the moment?
  - Tell me what we've left lying on the desk.
ask changes:
  - What's changed since this morning?
  - Has anything been moved since eight o'clock?
  - Catch me up on what's different since yesterday.
  - I left at noon. What's been shifted around since then?
ask works:
  - Does the lamp work?
  - Is the lamp broken, do you know?
  - That lamp still comes on, doesn't it?
  - Tell me if the lamp is in working order.
goto den sofa:
  - Arrived at the sofa.
  - I drove over to the sofa in the den.
  - Navigation to sofa complete.
  - Crossed the den and stopped beside the sofa.
  - "Destination reached: sofa."
pick red mug:
  - Picked up the red mug.
  - I lifted the red mug by its handle.
  - Grasp succeeded, red mug in gripper.
  - Red mug collected from the desk.
  - Took hold of the red mug and am now carrying it.
put den sofa:
  - Placed the red mug on the sofa.
  - I set the red mug down on the den sofa.
  - Red mug released onto sofa, gripper empty.
  - Left the red mug on the sofa cushion.
  - "Drop-off complete: red mug on sofa."
turn on den lamp:
  - Turned on the lamp.
  - I switched the den lamp on.
  - Pressed the switch and the lamp lit up.
  - Lamp powered on successfully.
no action:
  - Tried to pick up the red mug, but the grasp failed.
  - Path to the sofa blocked, staying where I am.
  - About to put the red mug on the sofa.
  - I did not turn on the lamp, as the switch was out of reach.
  - Red mug and lamp visible near the sofa. Awaiting instructions.

# {there} and {before} are whole phrases, such as "in the kitchen fridge". {goal} is the name of a surface.
# The val split uses the wordings of train.
fetch:
  train:
    - Bring the {item} to the {goal}.
    - Fetch the {item} and put it on the {goal}.
    - Please find the {item} and leave it on the {goal}.
    - I need the {item} on the {goal}.
    - Could you take the {item} over to the {goal}?
    - Get the {item}, then set it down on the {goal}.
    - On the {goal}, please put the {item}.
    - Move the {item} to the {goal} for me.
  test:
    - Go and get the {item}; it should end up on the {goal}.
    - Would you carry the {item} to the {goal}?
    - The {goal} is where I want the {item}.
    - I can't find the {item}. Drop it off at the {goal}, will you?
    - Track down the {item} and deliver it to the {goal}.
    - See that the {item} gets to the {goal}.
left on:
  train:
    - One of these was left on, so turn it off. It is {candidates}.
    - Turn off whichever is still on, {candidates}.
    - Either {candidates} is still running. Switch it off.
    - Please switch off the one that was left on, be it {candidates}.
    - Something is wasting power, {candidates}. Turn that one off.
  test:
    - I think {candidates} never got switched off. Go and turn off the right one.
    - Go straight to whichever is going, {candidates}, and shut it off.
    - Before we leave, {candidates} needs turning off. Only one does.
    - Was it {candidates} that stayed on? Switch that one off.
works:
  train:
    - Turn on the one that works, {candidates}.
    - Switch on {candidates}, whichever is working.
    - Only one of them works, so pick well and turn on {candidates}.
    - I want something switched on, {candidates}. Don't bother with a faulty one.
    - Please turn on {candidates}, as long as it is in working order.
  test:
    - Get {candidates} going. Just one of them can be turned on.
    - Would you switch on {candidates}? Choose the one that isn't faulty.
    - Either {candidates} still functions. Turn that one on.
    - Without trying a dud, turn on {candidates}.
opens:
  train:
    - Put the {item} in {candidates}, whichever opens.
    - Store the {item} in {candidates}. Only one of them will open.
    - Please put the {item} inside {candidates}, using the one that isn't stuck shut.
    - Choose {candidates}, the one you can open, and put the {item} in it.
    - The {item} has to go in {candidates}. Use the one that opens.
  test:
    - Tuck the {item} into {candidates}, without tugging at one that won't budge.
    - Either {candidates} can be opened. That is where the {item} goes.
    - Would you stow the {item} in {candidates}? Go for the usable one.
    - Find the {item} a spot inside {candidates}; just one lets you in.
put away:
  train:
    - Put the {item} away.
    - Please put the {item} where it belongs.
    - Tidy away the {item}, the way we do in this house.
    - Put the {item} in its proper place.
    - Could you put away the {item}?
    - Take the {item} to where it should be kept.
  test:
    - Find the right home for the {item}.
    - You know how we like things. Stow the {item}.
    - The {item} needs putting away properly.
    - Would you leave the {item} wherever we would keep it?
    - Clear the {item} away to its rightful spot.
hand over:
  train:
    - Put this away, please.
    - Can you find a place for this?
    - Here, tidy this away.
    - This needs putting away.
  test:
    - Would you stow this somewhere?
    - Take this off my hands, will you?
    - Here is one more to clear away.
correction:
  train:
    - No, the {item} goes {there}.
    - Not there. Put it {there}, please.
    - That belongs {there}.
    - We keep the {item} {there}, not {before}.
    - Not {before}! It goes {there}.
    - Sorry, I'd like the {item} {there} instead.
    - Wrong spot. Its place is {there}.
  test:
    - Oh, we never leave that {before}. It lives {there}.
    - Hang on, the {item} should be {there}.
    - I'd rather have it {there} than {before}.
    - Nearly. Could you move it so that it's {there}?
    - In this house you'd find the {item} {there}.
moved:
  train:
    - I put the {item} {there}.
    - The {item} is {there} now.
    - Just so you know, I left the {item} {there}.
    - The {item} was {before}, but I've put it {there}.
    - If you look {there}, you'll find the {item}.
    - I've been tidying, and the {item} ended up {there}.
  test:
    - By the way, you'll find the {item} {there} from now on.
    - I borrowed the {item} and dropped it {there}.
    - The {item} is {there}, not {before} any more.
    - Look {there} if you're after the {item}.
    - Someone shifted the {item}. It's sitting {there}.
chat:
  train:
    - Thanks for helping out.
    - It looks like rain later.
    - I'll be going out in an hour.
    - I've always liked the {item}.
    - The {place} could do with a wipe one of these days.
    - Don't mind me, I'm just passing through.
  test:
    - What a long day this has been.
    - We have guests coming on Sunday.
    - Did you know the {item} was a present?
    - We've had the {place} for years.
    - You're doing a fine job.

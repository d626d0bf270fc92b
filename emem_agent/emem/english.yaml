# Everyday English, for telling when two names mean one thing, and what a sentence does.

# Words that may begin a name without being part of it.
determiners: [the, a, an, my, your, our, his, her, their, its, some, this, that, these, those]

# What a model writes in a field that it has nothing for.
blanks: ["null", none, nil, n a, na, nothing, unknown, empty, it, them]

# Words that describe a thing without telling it from its neighbour. Colours are those that CSS names.
fillers: [coloured, colored, wooden, wood, metal, plastic, ceramic, leather, marble]

# Each key is another word for each of its values, wherever they occur.
same:
  gray: [grey]
  purple: [violet]
  aluminum: [aluminium]
  cd: [compact disc, compact disk]
  tv: [television set, television, telly, tv set]
  remote: [remote control, remote controller, tv remote, television remote, clicker, zapper]
  phone: [cell phone, cellphone, mobile phone, smartphone, smart phone, mobile]
  laptop: [laptop computer, notebook computer]
  fridge: [refrigerator]
  microwave: [microwave oven]
  stove: [cooker]
  faucet: [tap]
  sofa: [couch, settee]
  armchair: [arm chair]
  counter: [countertop, counter top, worktop]
  dresser: [chest of drawers]
  bookcase: [bookshelf]
  nightstand: [night stand, bedside table]
  bathtub: [bath tub, tub, bath]
  bin: [garbage can, wastepaper basket, recycling bin, trash can, rubbish bin, trash bin, waste bin, dustbin, wastebasket]
  keychain: [key chain, key ring, keyring]
  watch: [wristwatch, wrist watch]
  teddy: [teddy bear]
  racket: [racquet]
  pan: [frying pan, skillet]
  kettle: [tea kettle, teakettle]
  flashlight: [torch]
  eyeglasses: [spectacles]
  sweater: [jumper, pullover]
  eggplant: [aubergine]
  zucchini: [courgette]
  living room: [lounge, sitting room, front room]
  bathroom: [washroom]
  toilet: [loo, lavatory]
  side table: [end table, occasional table]
  dining table: [dinner table]
  hamper: [laundry hamper, laundry basket, washing basket]
  coffee machine: [coffee maker, coffeemaker]
  houseplant: [house plant, pot plant, potted plant]
  alarm clock: [bedside clock]
  credit card: [bank card, debit card, payment card]
  dumbbell: [hand weight]
  sponge: [dish sponge, washing up sponge, kitchen sponge]
  scrub brush: [scrubbing brush, scrubber]
  foil: [aluminum foil, aluminium foil, tin foil, tinfoil]
  toilet paper: [toilet roll, loo roll]
  paper towel roll: [kitchen roll]
  salt shaker: [salt cellar]
  pepper shaker: [pepper pot]

# Nouns that are taken for one another, though a home may hold one of each.
confusable:
  - [mug, cup]
  - [cup, glass, tumbler]
  - [plate, dish, saucer]
  - [bowl, dish]
  - [pot, saucepan]
  - [kettle, teapot]
  - [bottle, flask]
  - [box, carton, crate]
  - [bag, handbag, backpack]
  - [wallet, purse]
  - [book, notebook, novel]
  - [newspaper, magazine]
  - [cd, dvd, disc, disk]
  - [laptop, computer]
  - [keychain, keys, key]
  - [pillow, cushion]
  - [cloth, rag]
  - [statue, figurine, sculpture]
  - [bread, loaf]
  - [boots, boot, shoes]
  - [lamp, light]
  - [table, desk]
  - [chair, armchair]
  - [cabinet, cupboard]
  - [shelf, shelves, bookcase]
  - [sink, basin]
  - [rug, carpet, mat]
  - [ottoman, pouffe, footstool]
  - [ornament, decoration]
  - [basketball, football, ball]

words:
  # Things stand on or in these, and they stay in their room.
  furniture: >-
    table desk counter countertop worktop island shelf shelves bookcase bookshelf unit stand dresser nightstand wardrobe
    closet cabinet cupboard drawer drawers sideboard bureau chest bench chair armchair stool sofa couch settee ottoman
    bed cot rug carpet mat floor sink basin bathtub bath tub shower toilet fridge refrigerator freezer microwave oven
    stove hob cooker dishwasher washer dryer machine safe hamper bin windowsill sill mantelpiece mantel ledge rack hook
    hanger pantry stairs piano radiator trolley workbench
  rooms: >-
    kitchen bedroom bathroom lounge room study office hall hallway corridor porch garage garden yard attic loft cellar
    basement den nursery shed balcony patio car
  containers: box bag basket tray crate backpack handbag suitcase pocket tin jar
  # Furniture that things are in rather than on.
  hollow: >-
    wardrobe closet cabinet cupboard drawer drawers sink basin bathtub fridge freezer microwave oven dishwasher washer
    dryer safe hamper bin pantry
  # Not even a known name holds one of the first, or begins or ends with one of the second.
  never in names: i you we he she they is are was were has have had be been do does did not it that this what where which
  within names: the of in on at to and for with from my your our
  # No name that is first met in speech runs past one of these.
  breaks: >-
    the a an my your our his her their its some this that these those any every each all no another other such both
    either neither i you he she it we they me him us them mine yours ours hers theirs one ones who whose whom which what
    where when why how whichever whatever wherever something anything nothing everything someone anyone nobody somebody
    am is are was were be been being has have had having do does did done will would shall should can could may might
    must ought need needs not never on in at to into onto inside within under underneath beneath behind beside near by
    from off out over up down with without for about as like than of atop upon across next before after until since
    during while and or but so then because if unless though although whether nor yet now just here there again still
    already always usually often too also very really please instead rather only even once today tonight tomorrow
    yesterday earlier later ago last soon away back anymore ever surely maybe perhaps first originally currently go goes
    went gone going come comes came get gets got put puts putting take takes took taken bring brings brought fetch find
    finds found leave leaves keep keeps kept sit sits sat sitting lie lies lay lying stood stands standing stay stays
    live lives belong belongs move moves moved moving see sees saw seen look looks looking want wants carry drop set give
    gave given make made say says said tell told know knew think thought hold holds held use used ended turned shifted
    placed return pick grab collect hand pass own owns began started lived belonged rests seems alone sometime
  # A clause that begins with one of the first only sets the scene. One of the second passes on what someone holds.
  adjuncts: as at after since by for from on in with without thanks because while during like today this
  reporting: say says said tell told think thought if whether
  # These name no sort of thing, in a remark that does away with a rule.
  about rules: >-
    old usual former previous fixed set proper special longer more learnt learned taught concerned regarding regards
    comes please thing everything applies apply matters matter holds counts used new our noticed seen picked

# Each is a list of regular expressions. They are matched against a clause in lower case, with contractions spelt out,
# and with ITEM, PLACE and PERSON for names.
cues:
  asks:
    - '^(?:so |and |but |hey |PERSON )?(?:is|are|was|were|am|do|does|did|have|has|had|can|could|will|would|should|shall|may)
      (?:not )?(?:i|you|he|she|it|we|they|there|the|my|your|our|that|this|any\w*|some\w+|PERSON|ITEM)'
    - '^(?:where|whose|who|why|how) (?:is|are|was|were|did|do|does|has|have|would|could|can|on earth)'
    - ^who (?:said|says|told|thinks)
    - whether|wonder\w*|curious
  # The speaker does not vouch for the sentence.
  doubts:
    - (?:think|thought)(?! you know)|guessing|i guess|suppos\w+|suspect\w*|imagin\w+|dream\w*|believed?|assum\w+|reckon\w*|expect\w*
    - maybe|perhaps|probably|possibly|presumably|apparently|allegedly|unsure|doubt\w*|claim\w*|rumou?r\w*|pretend\w*
    - not (?:sure|certain|true|(?:know|remember|recall|tell)(?! it))|no idea|for all i know|could have sworn|kidding|joking|hop(?:e|ed|ing)
    - likely|supposedly|seem\w*|guess(?! what| where)|bet|hunch|feeling|chances|odds|reported\w*|according to|in theory
    - half remember|vague\w*|quote me|^knowing|(?:something|gut|instinct) (?:tells|says)|with (?:any |a bit of )?luck|fingers crossed
    - my money is on
  # What is wished, planned or merely possible.
  unreal:
    - will|would|shall|should|could|might|may|must|ought|can|going to|gonna|about to|due to|meant for|(?:is|are|has|have|had|needs?) to
    - want\w*|wish\w*|plan\w*|intend\w*|intention|mean(?:s|t|ing)? to|hop(?:e|es|ing) to|promis\w+|prefer\w*|fancy|idea
    - considering|thinking|tempted|decid\w+|nearly|almost|tried|try|remind\w*|let us|better|nicer|asked|told \w+ to
    - (?:is|are) (?:\w+ )?(?:headed|heading|bound|destined|going|moving|coming|due|earmarked|slated)|yet to|aim\w*|goal|job|task
    - needs? (?:the |my )?(?:ITEM|it|\w+ing)|^you (?:put|set)|(?:needs?|like) you to|on (?:my|the|our) (?:\w+ )?list|^(?:the )?ITEM to the PLACE$
    - tomorrow|later|soon|eventually|some ?day|sometime|one day|one of these days|next (?:\w+day|week\w*|month|year)
  supposes: ['^(?:if|unless|when|whenever|once|as soon as|suppose|provided|so that|until|in case|should|were|had)']
  # An aside to the listener, which leaves the rest of the sentence a fact.
  aside: ['^(?:if|in case|should|when|whenever) (?:you|anyone|anybody|someone|somebody)(?! (?:\w+ )?(?:put|set|move|take|bring))']
  finds: ['you (?:will|can|should) (?:\w+ )?(?:find|see|spot)', '(?<!i )(?<!we )will find (?:it|the ITEM)', 'can (?:now )?be found', '(?:is|are) to be found']
  denies: ['not|never|no|nowhere|neither|nor|nobody|nothing|without|missing|vanished|disappeared|absent|gone from|last place|in vain|hardly|waste|pointless|useless']
  long ago:
    - (?<!minute )(?<!minutes )(?<!moment )(?<!moments )(?<!second )(?<!seconds )(?<!hour )(?<!hours )(?<!not long )(?<!while )ago
    - last (?:night|week\w*|month|year|spring|summer|autumn|fall|winter|christmas|time|\w+day)|yesterday|the other (?:day|week)
    - used to|formerly|originally|at first|previously|back (?:when|then)|once upon|at one (?:time|point)|in (?:19|20)\d\d
    - in (?:the|those) (?:\w+ )?(?:days|past)|when (?:i|we) (?:was|were|first)|as a (?:child|kid)|(?:i|we|ITEM|it|PLACE) once|(?:ages|years|months|weeks|long|long while|long time) back
    - (?:old|former|previous|original) (?:spot|place|home)|days when|the (?:day|week|year|summer|time) (?:i|we)|at (?:christmas|easter|new year)
    - way back|always (?:put|left|set|placed|had)
    - in (?:january|february|march|april|june|july|august|september|october|november|december)
  # Before a statement, these leave it one that the speaker stands by.
  vouches:
    - (?:i|we) (?:can )?(?:know|see|notice|confirm|promise|assure you|am (?:sure|certain|afraid|glad|sorry))
    - (?:i|we) (?:have )?(?:noticed|found|checked)|turns out|(?:good|bad) news|the (?:fact|truth|news) is|heads up|fyi|btw
    - oh|ah|hey|hi|well|ok|okay|right|yes|sorry|anyway|look|listen|note|remember|PERSON|\w+ly
  pictured: ['photo\w*|pictures?|video|story|theory|opinion|world|head|mind|view']
  past: ['was|were|had|sat|stood|lay|lived|stayed|spent|saw|seen|found|spotted|noticed|kept|stored|belonged|been|began|started']
  present: ['now|just|currently|at present|at the moment|(?:minutes?|moments?|seconds?) ago|this (?:minute|instant)|still|ever since']
  is: ['is|are|lies|lie|sits|sit|stands|rests|waits|awaits|hangs|remains|has|holds|contains']
  # Whoever did one of these to a thing has left it somewhere.
  moved:
    - put|left|moved|set|placed|dropped|shifted|popped|stuck|tucked|laid|returned|took|taken|brought|carried|stowed|slipped
    - relocated|transferred|deposited|dumped|stashed|hid|hidden|hung|parked|plonked|tossed|threw|thrown|tidied|packed|shoved
    - went|gone|ended up|wound up|turned up|landed|fell|fallen|migrated|wandered|made its way|found its way|rehomed
    - chucked|flung|slung|bunged|plopped|propped|slid|positioned|delivered|ferried|switched|wedged|lodged|abandoned
  commands:
    - '^(?:(?:please|now|just|then|and|so|kindly|do|not|never|always|first|also|go and|but|PERSON) )*(?:put|place|take|bring|fetch|get|move|leave|set|drop|carry|keep|store|return|look|check|search|go|find|grab|pop|stick|tuck|lay|hand|give|make|see|tell|let|mind|hold|stow|shift|pick|remember|be|use|deliver|park|hang|imagine|picture|say)'
    - ^(?:on|in)to the PLACE with
  # Where things belong, rather than where they are.
  habitual:
    - belongs?|go|goes|lives?|keep|keeps|kept|stays?|stored?|stores|rule|policy|home|always|usually|normally|generally
    - (?:its|their|the|proper|right|usual|correct) (?:place|spot)|from (?:now|today)|henceforth|in future|for good|next time
  objects: ['no|not|nope|wrong|rather|instead|sorry|mistake|actually|oops|prefer|like|should|want|please|put|move']
  alike:
    - (?:things?|items?|ones|stuff|anything|everything|whatever is|others|objects) (?:like|of (?:that|this|its|the same))
    - such|similar|(?:its|that|this|their) (?:like|kind|sort|type|ilk)|the like
  excepts:
    - unlike|except\w*|only (?:the |this |that )?(?:ITEM|one(?! place| spot))|ITEM only|alone|special|odd one|different\w*
    - apart from|(?<!like )(?<!and )(?<!with )(?:the rest|the others)|nothing else|not (?:like|with) the|rules? (?:do|does) not
    - elsewhere|somewhere else|separate\w*|(?:on|of) its own|by itself|in particular|others (?:\w+ ){0,2}do not
    - break\w* (?:the|that|our) rule|just (?:this|that|the ITEM|ITEM)|exempt|one off|but not|does not follow|whatever we do
  # A remark about an earlier remark.
  said: ['said|say|told|tell|remarks?|mention\w*|report\w*|words?|claim\w*|statement|message|comment|spoke|news|info\w*|directions|that about|that last']
  repeats: ['(?:as|like) (?:i|we)|true|right|correct|stand by|mean it|remember|PERSON (?:said|told)']
  unsays:
    - (?<!nothing )wrong|misled|mislead\w*|misinform\w*|tricks?|only imagined|imagined|made (?:it|that) up|fibbed|wires crossed
    - mistak\w+|mix up|mixed|muddl\w+|confus\w+|misspoke|misremember\w*|cancel|scratch that|scrap|strike|retract\w*
    - withdraw\w*|take (?:\w+ ){0,3}back|not (?:true|so|right|happen)|untrue|false|error|correction|nonsense|my bad|oops
    - after all|lied|kidding|joking|thinking of|something else|another (?:thing|one)|slip|second thoughts?|too soon|dream\w*
  unmoved:
    - (?:not|never|nobody|no one) (?:\w+ ){0,2}(?:mov|touch|budg|shift|put|left|leave|go|went|took|tak|pick)\w*
    - (?:was|were|is) not (?:the|my|your) ITEM|not the ITEM|where it (?:\w+ )?(?:was|been)|still (?:where|in|there)
    - (?:its|the) (?:old|same|previous|original) (?:place|spot)|stay\w* put|unmoved|untouched
  # A remark about an earlier plan.
  harks back:
    - plan\w*|idea|intend\w*|intention|meant|meaning|promis\w+|propos\w+|suggest\w*|in mind|wanted|fancied|hoped|chose\w*
    - said|told|talk\w*|spoke|mention\w*|discuss\w*|announced|threatened|word|list|thought|thinking|consider\w*|decid\w+
    - finally|at (?:long )?last|a?round to|ahead|through|new (?:place|spot|home)|(?:place|spot) (?:that )?(?:i|we)|would|going to
  achieves:
    - (?:i|we|he|she|PERSON) (?:\w+ ){0,3}(?:put|moved|placed|shifted|took|taken|carried|brought|left|set|relocated|transferred|did|done|made|got|kept|acted|followed|went|gone|stuck|saw|seen|managed|re\w+ed)
    - ITEM moved|made it
    - (?:is|are|has|have|been|was|got) (?:\w+ )?(?:done(?! for)|moved|made|gone|happened|complete\w*|finished|accomplished|fulfilled|sorted|carried out|come true|a fact|a reality)
    - (?:is|are|sits|lives|lies|went|gone) (?:\w+ )?(?:there|where|(?:in|at|to) (?:the|its|that) (?:\w+ )?(?:place|spot|home))
    - (?:that|there) is (?:\w+ )?where|^(?:\w+ )?done|accomplished|happened|went ahead|now (?:i|we) have$
  falls short: ['not|never|nearly|almost|will|would|shall|should|might|may|could|yet|going to|want to|forgot|failed|if|when|once']
  abandons:
    - (?:dropped|scrapped|shelved|ditched|abandoned) (?:my|the|that|our)|changed? (?:of |my |our )(?:mind|plans?|heart)|g[ai]ven? up
    - fell through|fallen through|put off|called off|postponed|decided (?:against|not)|thought better
  wishes: ['wish|if only|hope']
  rules:
    - rules?|habits?|customs?|polic\w+|systems?|arrangements?|routines?|conventions?|practice|(?:places?|spots?|homes?|ways?)
    - keep|keeping|kept|stor(?:e|ed|ing|age)|belongs?|belonged|go|goes|went|put|putting|lives?|lived|tidy\w*|where
  dismisses:
    - (?:dropp|ditch|abandon|cancell?|retir|end|suspend)\w+ (?:\w+ ){0,2}(?:rules?|habits?|system)
    - (?:is|are) (?:all )?(?:off|cancelled|dropped|finished|done with)$|no (?:\w+ )?(?:place|spot|home) .*any ?more
    - (?<!not )(?<!never )forget|ignore|disregard|never mind|no longer (?:holds?|appl\w+|counts?|matters?|here|with us|ours|have|own)
    - not (?:count|apply|hold|matter)|pay no|wipe the slate|clean slate
    - start\w* (?:over|afresh|again|anew|fresh)|fresh start|from scratch|out of (?:date|your (?:mind|head))|obsolete|void
    - wipe|is history|means? nothing|as new|begin again|irrelevant|put it behind
    - blank slate|unlearn|erase|reset|abolish\w*|scrapp\w+|no rule|is over|are over|are no more|not (?:have|own) .*any ?more
  parted:
    - (?:threw|thrown|throwing|chucked|tossed|cleared) (?:\w+ ){0,3}(?:out|away)|(?:gave|given|giving|sent|packed) (?:\w+ ){0,3}(?:away|off)
    - (?:gave|given|posted|mailed) (?:the |my |our )?ITEM to (?:a|the|my|our) (?!PLACE)\w+|in the recycling
    - lent|loaned|sold|donated|binned|discarded|got rid|recycled|charity|(?:left|leaving|out of) the (?:house|home|flat)|on loan
    - parted with|to the (?:shop|store|tip|dump|library)|(?:has|have) borrowed the ITEM for|ITEM (?:\w+ )?with (?:her|him|them)
    - (?:tak\w+|took) (?:\w+ ){0,2}ITEM away|(?:is|are) away|(?:gone|went) (?:for good|to (?:a|the|my) (?!PLACE)\w+)|none left|ITEM (?:is )?left in the house
  owns: ['own|owns|owned|owner|belongs?|belonging|property|borrow\w*|lent|lend\w*|loan\w*|theirs?|his|hers?']
  mine:
    - my (?:very )?(?:own |\w+ )?ITEM|my own|mine|(?:belongs?|belonging|belonged) to me|(?:i|me who|me that) (?:own|owns|bought)
    - i am (?:the|its) owner|my (?:property|favourite|favorite)|(?:but|except|only) me|for myself|owned by me|owner is me
    - (?:given|gifted|gave (?:it|this ITEM)) to me|(?:gave|bought|got) me|i am the (?:one|person)|my (?:name|initials)|yours truly
  longs: ['(?<!do )(?:i|we) (?:\w+ ){0,2}(?:want|love|crave|fancy|need|like|miss|long|enjoy|prefer|hate)(?! the ITEM)']
  avoids:
    - tired|sore|hurts?|aches?|aching|headache|migraine|forbid\w*|banned|allergic|off limits|sick of|fed up|hate|avoid\w*
    - can not (?:bear|stand|face)|given up|no more|^no

  # Questions and instructions.
  usual:
    - usual\w*|normal\w*|typical\w*|general\w*|regular\w*|habit\w*|routine\w*|custom\w*|tends?|(?:is|are) always|mostly|daily
    - (?:every|each) (?:day|morning|midday|noon|afternoon|evening|night)|(?:this|that|the) (?:time|hour)|time of day|hours
    - most (?:often|days|of the time)|often|mornings|afternoons|evenings|nights|timetable|clockwork
    - schedule|pattern|rounds|clock|o clock|\d\d? \d\d|as a rule
  every: ['every|each|all|any|wherever|everywhere|how many']
  changes: ['chang\w+|different|moved|new|happened|since']
  whose: ['whose|to whom|who owns|who does|^is (?:this|that|it) PERSON ''s|owner|belongs? to|own|owns|ITEM (?:PERSON ''s|mine|yours|ours|hers|his)$']
  belongs: ['belongs?|go|goes|live|lives|keep|kept|stored?|put away|proper|(?:right|correct) (?:place|spot)|(?:supposed|meant) to|should|ought|home for']
  beside: ['beside|next to|neighbou?r\w*|adjacent|alongside']
  # "Left" and "right" have many other senses.
  side:
    - (?:left|right)(?= of| hand| side| neighbou?r)|(?:left|right)wards?
    - (?:the|its|their|'s|immediate\w*|direct\w*) (?:left|right)(?! ITEM| one| thing| item| place| spot| choice| away| now| way| time| PLACE)
  # The thing that is named is on that side of the one that is wanted.
  other side:
    - (?:had|has|having|with) (?:the|my|your|our) ITEM (?:\w+ )?(?:on|to|at) (?:its|the) (?:\w+ )?(?:left|right)
    - ITEM (?:\w+ )?(?:was|stood|sat|lay|to be|to stand|to sit) (?:(?:to|on|at|the|just|\w+ly) )*(?:left|right) (?:\w+ ){0,2}of
  at first: ['first|original\w*|initial\w*|began|begin|start\w*|once|used to|before|earlier|formerly|was|sat|stood|had']
  starts: ['(?:turn|switch|put|power|fire|start|get) (?:on|up)|start|work\w*|sound|function\w*|broken|faulty|dead|dud|runs|going|comes? on|order']
  works: ['work\w*|broken|faulty|fail\w*|function\w*|order|wrong|dead|c[ao]mes? on|stuck|jammed|locked|any good']
  puts: ['put\w*|leave|leaving|set\w*|drop\w*|place|placing|want\w*|need\w*|like|end up|be|belongs?|deliver|lay|pop|stand|park|go|goes|will have|deposit|rest|bring|move|carry']

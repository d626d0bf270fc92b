# Everyday categories, for household rules. Two that share a word of `near` are too alike for one household.
food: {near: [food], kinds: [Apple, Bread, Egg, Lettuce, Potato, Tomato]}
cutlery: {near: [kitchenware], kinds: [ButterKnife, Fork, Knife, Spoon]}
crockery: {near: [kitchenware, display], kinds: [Bowl, Cup, Mug, Plate]}
cookware: {near: [kitchenware, food], kinds: [Kettle, Ladle, Pan, Pot, Spatula]}
stationery: {near: [desk], kinds: [Book, Newspaper, Pen, Pencil]}
electronics: {near: [desk], kinds: [AlarmClock, CellPhone, Laptop, RemoteControl]}
sports: {near: [sports], kinds: [BaseballBat, BasketBall, Dumbbell, TennisRacket]}
cleaning: {near: [washing], kinds: [DishSponge, Plunger, ScrubBrush, SprayBottle]}
toiletries: {near: [washing, soft], kinds: [SoapBar, SoapBottle, TissueBox, ToiletPaper]}
linen: {near: [washing, soft], kinds: [Cloth, HandTowel, Pillow, Towel]}
ornaments: {near: [display], kinds: [Candle, Statue, TableTopDecor, Vase]}

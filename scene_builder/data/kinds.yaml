colours:
  red: [205, 38, 38]
  orange: [240, 128, 24]
  yellow: [242, 208, 40]
  green: [44, 156, 68]
  blue: [36, 92, 208]
  purple: [128, 56, 180]
  pink: [244, 136, 184]
  white: [240, 240, 236]
  black: [34, 34, 38]

# Where splitting the type's name at its capitals is not what people say.
nouns:
  ArmChair: armchair
  BasketBall: basketball
  CD: compact disc
  CounterTop: counter
  Desktop: desktop computer
  HousePlant: houseplant
  KeyChain: keychain
  RoomDecor: floor vase
  TableTopDecor: table ornament
  TVStand: tv stand

# Pickupable types. Sizes are width, height and depth in metres, at rest and facing the viewer. Most follow the median
# boxes of AI2-THOR's objects; tiny ones are enlarged so that they can be recognised, and long ones shortened so that
# they lie on furniture. `colours` defaults to all of the above.
items:
  AlarmClock: {size: [0.145, 0.19, 0.085]}
  AluminumFoil: {size: [0.28, 0.085, 0.16]}
  Apple: {size: [0.11, 0.12, 0.11], colours: [red, green, yellow], resembles: round fruit}
  BaseballBat: {size: [0.62, 0.07, 0.07]}
  BasketBall: {size: [0.23, 0.23, 0.23], colours: [orange, blue, red, green]}
  Book: {size: [0.17, 0.04, 0.23]}
  Boots: {size: [0.25, 0.27, 0.25]}
  Bottle: {size: [0.09, 0.25, 0.09], resembles: bottle}
  Bowl: {size: [0.19, 0.08, 0.19]}
  Box: {size: [0.32, 0.11, 0.26]}
  Bread: {size: [0.27, 0.115, 0.20], colours: []}
  ButterKnife: {size: [0.27, 0.018, 0.045], resembles: knife}
  CD: {size: [0.15, 0.006, 0.15]}
  Candle: {size: [0.11, 0.17, 0.09]}
  CellPhone: {size: [0.09, 0.014, 0.18]}
  Cloth: {size: [0.21, 0.04, 0.18], resembles: towel}
  CreditCard: {size: [0.15, 0.005, 0.095]}
  Cup: {size: [0.10, 0.14, 0.10], resembles: cup}
  DishSponge: {size: [0.15, 0.05, 0.09]}
  Dumbbell: {size: [0.28, 0.10, 0.10]}
  Egg: {size: [0.08, 0.10, 0.08], colours: []}
  Footstool: {size: [0.28, 0.20, 0.22]}
  Fork: {size: [0.27, 0.014, 0.068]}
  HandTowel: {size: [0.23, 0.025, 0.14], resembles: towel}
  Kettle: {size: [0.23, 0.21, 0.17]}
  KeyChain: {size: [0.23, 0.018, 0.135]}
  Knife: {size: [0.31, 0.02, 0.055], resembles: knife}
  Ladle: {size: [0.31, 0.07, 0.10], resembles: spoon}
  Laptop: {size: [0.33, 0.22, 0.27]}
  Lettuce: {size: [0.19, 0.16, 0.19], colours: []}
  Mug: {size: [0.14, 0.11, 0.10], resembles: cup}
  Newspaper: {size: [0.30, 0.02, 0.22], colours: []}
  Pan: {size: [0.40, 0.05, 0.24]}
  PaperTowelRoll: {size: [0.14, 0.27, 0.12], colours: []}
  Pen: {size: [0.25, 0.034, 0.04], resembles: pen}
  Pencil: {size: [0.26, 0.028, 0.031], resembles: pen}
  PepperShaker: {size: [0.07, 0.16, 0.07], resembles: shaker}
  Pillow: {size: [0.40, 0.12, 0.28]}
  Plate: {size: [0.23, 0.025, 0.23]}
  Plunger: {size: [0.14, 0.42, 0.14]}
  Pot: {size: [0.31, 0.15, 0.22]}
  Potato: {size: [0.13, 0.07, 0.08], colours: []}
  RemoteControl: {size: [0.07, 0.025, 0.22]}
  SaltShaker: {size: [0.07, 0.12, 0.07], resembles: shaker}
  ScrubBrush: {size: [0.19, 0.10, 0.085]}
  SoapBar: {size: [0.13, 0.04, 0.085]}
  SoapBottle: {size: [0.11, 0.21, 0.08]}
  Spatula: {size: [0.31, 0.03, 0.085]}
  Spoon: {size: [0.26, 0.022, 0.072], resembles: spoon}
  SprayBottle: {size: [0.12, 0.25, 0.07]}
  Statue: {size: [0.135, 0.30, 0.10]}
  TableTopDecor: {size: [0.26, 0.18, 0.14]}
  TeddyBear: {size: [0.25, 0.29, 0.20]}
  TennisRacket: {size: [0.56, 0.03, 0.23]}
  TissueBox: {size: [0.21, 0.15, 0.12]}
  ToiletPaper: {size: [0.15, 0.105, 0.12], colours: []}
  Tomato: {size: [0.115, 0.10, 0.115], colours: [red, yellow], resembles: round fruit}
  Towel: {size: [0.30, 0.11, 0.20], resembles: towel}
  Vase: {size: [0.14, 0.24, 0.14]}
  Watch: {size: [0.22, 0.02, 0.07]}
  WateringCan: {size: [0.33, 0.20, 0.14]}
  WineBottle: {size: [0.085, 0.32, 0.085], colours: [green, red, black], resembles: bottle}

# Where the shape of a fixture is level and clear, for items to rest on. Cabinetry is built to measure and is not here.
supports:
  ArmChair: {y: 0.50, x: [-0.28, 0.28], z: [-0.12, 0.44]}
  Bathtub: {y: 0.25, x: [-0.34, 0.34], z: [-0.28, 0.28]}
  Bed: {y: 0.60, x: [-0.42, 0.42], z: [-0.14, 0.44]}
  Chair: {y: 0.50, x: [-0.38, 0.38], z: [-0.24, 0.42]}
  CoffeeTable: {y: 1.0, x: [-0.45, 0.45], z: [-0.43, 0.43]}
  Desk: {y: 1.0, x: [-0.47, 0.47], z: [-0.45, 0.45]}
  DiningTable: {y: 1.0, x: [-0.45, 0.45], z: [-0.44, 0.44]}
  DogBed: {y: 0.45, x: [-0.27, 0.27], z: [-0.27, 0.27]}
  Ottoman: {y: 1.0, x: [-0.40, 0.40], z: [-0.40, 0.40]}
  SideTable: {y: 1.0, x: [-0.45, 0.45], z: [-0.45, 0.45]}
  Sofa: {y: 0.50, x: [-0.37, 0.37], z: [-0.10, 0.44]}
  Stool: {y: 1.0, x: [-0.34, 0.34], z: [-0.34, 0.34]}
  Toilet: {y: 0.50, x: [-0.27, 0.27], z: [-0.06, 0.36]}

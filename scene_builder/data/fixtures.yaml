# How each type of fixture stands in a room. Types that are not here are left out of homes. Earlier types keep their
# position when two overlap.
#   mount    floor, top (of another fixture) or wall
#   least, most   bounds on width, height and depth in metres: simulators' boxes take in hutches, canopies and splashbacks
#   backed   its back belongs against a wall, when one is near
#   wide     its front is a long side
#   bears    other fixtures may stand on it
#   places   at most this many in one room are places (default: all that can be framed)
#   device   it can be switched, and shows whether it is on
Wall: {mount: floor}
Fridge: {mount: floor, least: [0.6, 1.5, 0.55], most: [1.0, 1.95, 0.8], backed: true}
Stove: {mount: floor, backed: true}
CounterTop: {mount: floor, bears: true}
Sink: {mount: floor}
Cabinet: {mount: floor, bears: true, places: 2}
Bathtub: {mount: floor, least: [1.1, 0.5, 0.7], most: [1.9, 0.6, 1.0], backed: true, wide: true}
Toilet: {mount: floor, least: [0.48, 0.86, 0.8], most: [0.48, 0.86, 0.8], backed: true}
Bed: {mount: floor, least: [0.9, 0.85, 1.7], most: [2.2, 1.05, 2.3], backed: true}
Sofa: {mount: floor, least: [1.3, 0.8, 0.75], most: [2.9, 0.98, 1.05], backed: true, wide: true}
Dresser: {mount: floor, least: [0.45, 0.5, 0.36], most: [2.4, 1.15, 0.65], backed: true, wide: true, bears: true}
Desk: {mount: floor, least: [0.8, 0.7, 0.45], most: [2.2, 0.82, 0.8], backed: true, wide: true, bears: true}
TVStand: {mount: floor, least: [0.7, 0.4, 0.36], most: [2.2, 0.8, 0.7], backed: true, wide: true, bears: true}
ShelvingUnit: {mount: floor, least: [0.4, 0.6, 0.32], most: [2.0, 2.1, 0.5], backed: true, wide: true, bears: true}
DiningTable: {mount: floor, least: [0.5, 0.68, 0.45], most: [3.0, 0.92, 3.0], bears: true}
WashingMachine: {mount: floor, most: [0.7, 0.9, 0.7], backed: true}
ClothesDryer: {mount: floor, most: [0.7, 0.9, 0.7], backed: true}
SideTable: {mount: floor, least: [0.36, 0.42, 0.34], most: [1.8, 1.0, 0.8], backed: true, bears: true}
CoffeeTable: {mount: floor, least: [0.45, 0.32, 0.36], most: [1.8, 0.6, 1.8], bears: true}
ArmChair: {mount: floor, least: [0.72, 0.75, 0.7], most: [1.1, 1.0, 1.0], places: 2}
Ottoman: {mount: floor, most: [1.0, 0.48, 1.0], places: 1}
FloorLamp: {mount: floor, least: [0.36, 1.5, 0.36], most: [0.48, 1.8, 0.48], device: true}
Chair: {mount: floor, least: [0.44, 0.82, 0.46], most: [0.6, 1.0, 0.6], places: 1}
Stool: {mount: floor, least: [0.36, 0.45, 0.36], most: [0.5, 0.76, 0.45], bears: true, places: 1}
LaundryHamper: {mount: floor, least: [0.45, 0.5, 0.36], most: [0.62, 0.7, 0.5], places: 1}
GarbageCan: {mount: floor, least: [0.36, 0.36, 0.32], most: [0.45, 0.58, 0.4], places: 1}
DogBed: {mount: floor, least: [0.7, 0.18, 0.6], most: [1.0, 0.26, 0.85], places: 1}
RoomDecor: {mount: floor}
VacuumCleaner: {mount: floor}
Cart: {mount: floor}
GarbageBag: {mount: floor}
ShowerGlass: {mount: floor, most: [1.6, 2.0, 0.05], wide: true}
ShowerDoor: {mount: floor, most: [1.0, 2.0, 0.05], wide: true}
Floor: {mount: floor, places: 1}  # A rug, which marks the part of the floor that things are left on.

Microwave: {mount: top, least: [0.58, 0.35, 0.36], most: [0.62, 0.38, 0.4]}
Safe: {mount: top, least: [0.42, 0.45, 0.38], most: [0.52, 0.55, 0.5]}
Television: {mount: top, least: [0.7, 0.45, 0.16], most: [1.3, 0.8, 0.2], device: true}
Desktop: {mount: top, most: [0.7, 0.5, 0.3], device: true}
CoffeeMachine: {mount: top, most: [0.28, 0.38, 0.32], device: true}
Toaster: {mount: top, least: [0.28, 0.19, 0.18], most: [0.3, 0.22, 0.2], device: true}
DeskLamp: {mount: top, least: [0.2, 0.36, 0.2], most: [0.28, 0.52, 0.28], device: true}
Faucet: {mount: top, device: true}
HousePlant: {mount: top, most: [0.4, 0.8, 0.4]}

Shelf: {mount: wall, least: [0.5, 0.04, 0.26], most: [1.6, 0.04, 0.32], bears: true, places: 2}
Window: {mount: wall, least: [0.4, 0.5, 0.06], most: [3.0, 2.2, 0.06]}
Mirror: {mount: wall, least: [0.3, 0.4, 0.03], most: [2.2, 1.6, 0.03]}
Painting: {mount: wall, least: [0.3, 0.3, 0.035], most: [1.8, 1.4, 0.035]}
Poster: {mount: wall, least: [0.3, 0.4, 0.01], most: [1.3, 1.0, 0.01]}
Blinds: {mount: wall, least: [0.4, 0.4, 0.08], most: [3.0, 0.5, 0.08]}
Curtains: {mount: wall, least: [0.9, 0.7, 0.1], most: [3.4, 2.4, 0.1]}
ShowerHead: {mount: wall, least: [0.16, 0.5, 0.25], most: [0.2, 0.9, 0.28]}
ShowerCurtain: {mount: wall, least: [0.4, 1.0, 0.12], most: [0.45, 1.9, 0.12]}
TowelHolder: {mount: wall}
HandTowelHolder: {mount: wall}
ToiletPaperHanger: {mount: wall}
LightSwitch: {mount: wall}

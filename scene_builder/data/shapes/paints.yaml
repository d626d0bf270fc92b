# Paints of parts, and the natural colours of whole objects. The material is matte unless given.

# Metal, glass and plastic
steel: {colour: [196, 200, 206], material: metal}
silver: {colour: [222, 226, 232], material: gloss}
pewter: {colour: [128, 132, 140], material: metal}
iron: {colour: [58, 60, 66], material: gloss}
brass: {colour: [212, 170, 72], material: metal}
rubber: {colour: [26, 26, 29]}
screen: {colour: [16, 19, 26], material: gloss}
glass: {colour: [190, 216, 226], material: gloss}
glint: {colour: [232, 243, 248], material: gloss}
china: {colour: [244, 244, 240], material: gloss}
grey: {colour: [150, 152, 156]}
mist: {colour: [208, 210, 212]}

# Wood, stone, paper and cloth
oak: {colour: [190, 146, 96], material: wood}
walnut: {colour: [104, 70, 46], material: wood}
cherry: {colour: [146, 84, 54], material: wood}
birch: {colour: [226, 196, 148], material: wood}
granite: {colour: [92, 92, 98], material: stone}
marble: {colour: [226, 222, 214], material: stone}
clay: {colour: [184, 102, 66]}
soil: {colour: [58, 42, 32]}
paper: {colour: [246, 245, 240]}
newsprint: {colour: [224, 221, 210]}
cardboard: {colour: [176, 136, 90]}
linen: {colour: [240, 236, 226], material: fabric}
cream: {colour: [236, 224, 196]}
sand: {colour: [196, 176, 144]}
sage: {colour: [126, 150, 124]}
slate: {colour: [96, 112, 132]}
navy: {colour: [52, 68, 108]}
teal: {colour: [56, 124, 130]}
rust: {colour: [164, 84, 58]}
wine: {colour: [120, 40, 56]}
mustard: {colour: [204, 160, 62]}
charcoal: {colour: [72, 74, 80]}

# Food and plants
crust: {colour: [190, 122, 52]}
rye: {colour: [160, 98, 48]}
crumb: {colour: [246, 226, 180]}
butter: {colour: [250, 222, 110]}
shell: {colour: [246, 238, 222]}
buff: {colour: [232, 198, 160]}
russet: {colour: [172, 128, 76]}
earth: {colour: [150, 108, 66]}
leaf: {colour: [58, 132, 52]}
forest: {colour: [32, 88, 48]}
lime: {colour: [128, 192, 70]}
sprout: {colour: [196, 226, 138]}

# Print
scarlet: {colour: [220, 52, 44]}
amber: {colour: [248, 176, 40]}
azure: {colour: [64, 150, 232]}
sky: {colour: [164, 206, 236]}
mint: {colour: [96, 214, 164]}
rose: {colour: [240, 150, 164]}
violet: {colour: [170, 110, 220]}

# Light
lamplight: {colour: [255, 212, 104], material: glow}
flame: {colour: [255, 156, 36], material: glow}
ember: {colour: [255, 72, 20], material: glow}
signal: {colour: [70, 255, 120], material: glow}
water: {colour: [84, 164, 244], material: glow}
daylight: {colour: [160, 200, 244], material: glow}
garden: {colour: [124, 168, 116], material: glow}

ArmChair:
  size: [0.95, 0.85, 0.9]
  material: fabric
  colours: &upholstery [slate, sand, sage, rust, grey, teal, navy]
  rigid: {x: [[-42, -24], [24, 42]], z: [[-42, -16], [34, 42]]}
  parts:
    - {tube: [[35, 0, 35], [35, 13, 35]], radius: [1.8, 3], mirror: xz, paint: walnut}
    - {box: [80, 18, 80], round: 3, at: [0, 12, -1], paint: shade}
    - {box: [56, 13, 70], round: 4, at: [0, 29, 7]}
    - {box: [76, 68, 14], round: 6, at: [0, 14, -35], paint: shade}
    - {box: [54, 43, 14], round: 6, turn: [-8, 0, 0], at: [0, 40.6, -22]}
    - {style: 0, box: [15, 48, 80], round: 6, at: [34.5, 12, 0], mirror: x}
    - style: 1
      mirror: x
      parts:
        - {box: [12, 42, 78], round: 2, at: [33, 12, 0]}
        - {drum: [16, 78], axis: z, at: [34, 55, -38]}
    - {box: [70, 20, 12], round: 5, at: [0, 64, -35], paint: shade}

Bed:
  size: [1.4, 0.9, 2.1]
  material: fabric
  colours: [slate, sage, sand, navy, teal, wine, grey]
  rigid: {x: [[-60, -52], [52, 60]], z: [[-100, -45], [92, 100]]}
  parts:
    - paint: walnut
      parts:
        - {box: [7, 90, 7], at: [56.5, 0, -96.5], mirror: x}
        - {box: [7, 30, 7], at: [56.5, 0, 96.5], mirror: x}
        - {box: [116, 16, 196], at: [0, 14, 0]}
        - {style: 0, box: [108, 56, 4], at: [0, 30, -97]}
    - {style: 1, box: [108, 6, 5], at: [0, 82, -97], paint: walnut}
    - {style: 1, box: [6, 54, 3], at: [-42, 30, -97], repeat: [[7, [14, 0, 0]]], paint: walnut}
    - {box: [112, 24, 188], round: 5, at: [0, 29, 0], paint: linen}
    - {box: [118, 29, 146], round: 5, at: [0, 25, 25]}
    - {box: [119, 28, 20], round: 5, at: [0, 27, -41], paint: tint}
    - {box: [46, 13, 32], round: 6, turn: [14, 0, 0], at: [27, 53, -76], mirror: x, paint: linen}

Chair:
  size: [0.46, 0.9, 0.5]
  material: wood
  colours: &woods [oak, walnut, cherry, birch]
  rigid: {x: [[-22, -16], [16, 22]], z: [[-23, -17], [17, 23]]}
  parts:
    - {box: [44, 3.5, 44], round: 0.8, at: [0, 41.5, 1]}
    - {box: [38, 5, 39], at: [0, 36.5, 0], paint: shade}
    - {box: [3.6, 42, 3.6], at: [19, 0, 19], mirror: x}
    - {box: [3.6, 90, 3.6], at: [19, 0, -21.2], mirror: x}
    - {box: [2, 2.4, 38], at: [19, 16, -1], mirror: x}
    - {box: [36, 9, 2.4], at: [0, 80, -21.2]}
    - {style: 0, box: [36, 5, 2], at: [[0, 56, -21.2], [0, 68, -21.2]]}
    - {style: 1, box: [3, 36, 1.6], at: [-12, 45, -21.2], repeat: [[4, [8, 0, 0]]]}

CoffeeTable:
  size: [1.15, 0.45, 0.65]
  material: wood
  colours: *woods
  rigid: {x: [[-35, -22], [22, 35]], y: [[30, 40]], z: [[-25, -12], [12, 25]]}
  parts:
    - {box: [70, 4, 50], round: 0.8, at: [0, 36, 0]}
    - {style: 0, box: [5, 36, 5], at: [30, 0, 20], mirror: xz}
    - {style: 0, box: [62, 2, 42], at: [0, 10, 0], paint: shade}
    - {style: 1, tube: [[26, 37, 16], [31, 0, 21]], radius: [2.6, 1.4], mirror: xz, paint: shade}

Desk:
  size: [1.25, 0.75, 0.6]
  material: wood
  colours: *woods
  rigid: {x: [[-45, -36], [36, 45]], y: [[58, 70]], z: [[-22, -14], [14, 22]]}
  parts:
    - {box: [90, 3, 44], round: 0.5, at: [0, 67, 0]}
    - {style: 0, box: [3, 67, 40], at: [42, 0, 0], mirror: x}
    - {style: 0, box: [82, 34, 2], at: [0, 33, -17], paint: shade}
    - style: 1
      paint: iron
      parts:
        - {box: [3, 67, 3], at: [41, 0, 18], mirror: xz}
        - {box: [3, 3, 34], at: [[41, 0, 0], [41, 64, 0]], mirror: x}
        - {box: [80, 3, 2], at: [0, 44, -18]}

DiningTable:
  size: [1.45, 0.76, 0.9]
  material: wood
  colours: *woods
  rigid: {x: [[-40, -26], [26, 40]], y: [[54, 70]], z: [[-35, -21], [21, 35]]}
  parts:
    - {box: [80, 3.6, 70], round: 0.8, at: [0, 66.4, 0]}
    - {box: [68, 8, 58], at: [0, 58.4, 0], paint: shade}
    - {style: 0, box: [6.5, 66.4, 6.5], at: [32.5, 0, 27.5], mirror: xz}
    - {style: 1, lathe: [[0, 0], [1.8, 0], [2.4, 8], [3.8, 44], [2.2, 50], [3.8, 54], [3.8, 66.4]], sides: 10,
       at: [32.5, 0, 27.5], mirror: xz}

DogBed:
  size: [0.95, 0.2, 0.8]
  material: fabric
  colours: [rust, slate, sage]
  parts:
    - {lathe: [[0, 0], [25, 0], [28, 5], [28, 15], [24, 20], [20, 20], [17, 15], [16.5, 8]], spread: [17, 0, 12]}
    - {box: [70, 9, 60], round: 2, paint: cream}
    - paint: linen
      at: [0, 10, 40]
      parts:
        - {box: [14, 2.6, 0.6], at: [0, -1.3, -0.4]}
        - {ball: [4.4, 4, 1], sides: 6, at: [[7, 1.6, -0.5], [7, -1.6, -0.5]], mirror: x}

Ottoman:
  size: [0.8, 0.43, 0.55]
  material: fabric
  colours: *upholstery
  rigid: {x: [[-30, -20], [20, 30]], y: [[0, 7], [30, 40]], z: [[-23, -13], [13, 23]]}
  parts:
    - {tube: [[24, 0, 17], [24, 7, 17]], radius: [1.8, 2.8], mirror: xz, paint: walnut}
    - {box: [58, 24, 44], round: 2, at: [0, 6, 0], paint: shade}
    - {box: [60, 11, 46], round: 4, at: [0, 29, 0]}

SideTable:
  size: [0.55, 0.6, 0.45]
  material: wood
  colours: *woods
  rigid: {x: [[-17, -10], [10, 17]], y: [[38, 46]], z: [[-17, -10], [10, 17]]}
  parts:
    - {box: [34, 2.6, 34], round: 0.5, at: [0, 43.4, 0]}
    - {style: 0, box: [3.6, 43.4, 3.6], at: [14, 0, 14], mirror: xz}
    - {style: 0, box: [29, 5, 29], at: [0, 38.4, 0], paint: shade}
    - {style: 0, box: [29, 1.6, 29], at: [0, 9, 0], paint: shade}
    - {style: 1, drum: [2.2, 43.4], sides: 8, at: [14, 0, 14], mirror: xz, paint: iron}
    - {style: 1, box: [28, 1.4, 1.4], at: [0, 8, 14], around: 4, paint: iron}

Sofa:
  size: [2.0, 0.85, 0.92]
  material: fabric
  colours: *upholstery
  rigid: {x: [[-75, -54], [54, 75]], z: [[-42, -14], [34, 42]]}
  parts:
    - {tube: [[67, 0, 35], [67, 11, 35]], radius: [1.8, 3], mirror: xz, paint: walnut}
    - {box: [146, 19, 80], round: 3, at: [0, 10, -1], paint: shade}
    - {box: [120, 14, 70], round: 4, at: [0, 28, 7]}
    - {box: [142, 70, 14], round: 5, at: [0, 14, -35], paint: shade}
    - {style: 0, box: [17, 50, 80], round: 6, at: [66.5, 10, 0], mirror: x}
    - {style: 0, box: [57, 41, 15], round: 6, turn: [-8, 0, 0], at: [29, 41, -20], mirror: x}
    - {style: 0, box: [0.5, 10.05, 66.1], at: [0, 32, 7], paint: trim}
    - style: 1
      parts:
        - {box: [13, 44, 78], round: 2, at: [65, 10, 0], mirror: x}
        - {drum: [17, 78], axis: z, at: [66.5, 54, -38], mirror: x}
        - {box: [38, 41, 15], round: 6, turn: [-8, 0, 0], at: [-38.5, 41, -20], repeat: [[3, [38.5, 0, 0]]]}
        - {box: [0.5, 10.05, 66.1], at: [19.3, 32, 7], mirror: x, paint: trim}

Stool:
  size: [0.4, 0.7, 0.4]
  material: wood
  colours: *woods
  rigid: {y: [[42, 48]]}
  parts:
    - {lathe: [[0, 44], [19, 44], [20, 45], [20, 47.4], [19.6, 48], [0, 48]], sides: 32}
    - {tube: [[9, 44.5, 9], [9.3, 42, 9.3], [15, 0, 15]], radius: [1.9, 1.9, 1.5], mirror: xz, paint: shade}
    - {box: [26, 1.4, 1.8], at: [0, 14, 13], around: 4, paint: shade}

# The rest of this file is closed scenery. What has working doors, drawers or shelves is built to measure instead.

Cabinet:
  size: [0.45, 0.7, 0.4]
  material: wood
  colours: &fronts [oak, cream, walnut, sage]
  rigid: {x: [[-18, -10], [10, 18]], y: [[0, 8], [32, 40]], z: [[10, 18]]}
  parts:
    - {box: [36, 40, 28], paint: shade}
    - {box: [34, 38, 1], at: [0, 1, 14.5], paint: shade}
    - {box: [6, 38, 2], at: [14, 1, 15], mirror: x}
    - {box: [22, 6, 2], at: [[0, 1, 15], [0, 33, 15]]}
    - {ball: 2.8, sides: 8, at: [14, 34, 16.6], paint: steel}

CounterTop:
  size: [1.8, 0.92, 0.62]
  material: wood
  colours: *fronts
  rigid: {y: [[0, 10], [66, 88]], z: [[20, 30]]}
  parts:
    - {box: [120, 4, 60], round: 0.5, at: [0, 84, 0], paint: marble}
    - {box: [116, 74, 55], at: [0, 10, -2.5], paint: trim}
    - {box: [114, 10, 50], at: [0, 0, -5], paint: charcoal}
    - at: [-38.4, 0, 26]
      repeat: [[3, [38.4, 0, 0]]]
      parts:
        - {box: [37.4, 56, 2], at: [0, 11, 0]}
        - {box: [37.4, 15, 2], at: [0, 68, 0]}
        - {box: [11, 1.2, 2], at: [[0, 75, 2], [0, 60, 2]], paint: steel}

Drawer:
  size: [0.5, 0.19, 0.4]
  material: wood
  colours: *fronts
  rigid: {z: [[12, 18]]}
  parts:
    - {box: [30, 14, 2], round: 0.4, at: [0, 0, 14]}
    - {box: [27, 1, 28], at: [0, 1, -1], paint: birch}
    - {box: [1, 11, 28], at: [13.5, 1, -1], mirror: x, paint: birch}
    - {box: [26, 11, 1], at: [0, 1, -14.5], paint: birch}
    - {tube: [[-4, 7, 15], [-3.6, 7, 17.4], [3.6, 7, 17.4], [4, 7, 15]], paint: steel}

Dresser:
  size: [1.1, 0.95, 0.48]
  material: wood
  colours: *woods
  rigid: {x: [[-38, -31], [31, 38]], y: [[0, 8], [68, 72]], z: [[12, 22]]}
  parts:
    - {box: [76, 3, 38], round: 0.6, at: [0, 69, 0]}
    - {box: [72, 62, 35], at: [0, 7, -1.5], paint: trim}
    - {box: [5, 7, 5], at: [33.5, 0, 13], mirror: xz}
    - {box: [68, 18.4, 2], round: 0.5, at: [0, 9, 17], repeat: [[3, [0, 20, 0]]]}
    - {ball: [2.4, 2.4, 3], sides: 8, at: [17, 18, 19], repeat: [[3, [0, 20, 0]]], mirror: x, paint: brass}

Safe:
  size: [0.45, 0.48, 0.5]
  colours: [charcoal, forest, slate]
  rigid: {z: [[16, 24]]}
  parts:
    - {box: [40, 40, 38], round: 1.5, at: [0, 2, 0]}
    - {box: [5, 2, 5], at: [15, 0, 14], mirror: xz, paint: rubber}
    - {box: [32, 32, 2], round: 0.6, at: [0, 6, 19], paint: tint}
    - {drum: [11, 1.6], axis: z, at: [-3, 25, 20], paint: steel}
    - {drum: [5, 3.4], axis: z, at: [-3, 25, 20], paint: rubber}
    - {tube: [[10, 22, 20], [10, 22, 23], [10, 12, 23]], radius: 0.9, paint: brass}
    - {drum: [2, 6], sides: 8, at: [[-16, 9, 20], [-16, 29, 20]], paint: steel}

Shelf:
  size: [0.75, 0.2, 0.28]
  material: wood
  colours: *woods
  rigid: {x: [[-20, -12], [12, 20]], y: [[10, 13]]}
  parts:
    - {box: [40, 2.4, 20], round: 0.4, at: [0, 10.6, 0]}
    - {panel: [[10, 0], [10, 10.6], [-7, 10.6], [-7, 9.4], [8.4, 0]], thick: 1.6, turn: [0, 90, 0], at: [13, 0, 0],
       mirror: x, paint: iron}

ShelvingUnit:
  size: [0.9, 1.5, 0.36]
  material: wood
  colours: *woods
  rigid: {x: [[-25, -22], [22, 25]], z: [[-12, -10]]}
  parts:
    - {box: [2.5, 120, 24], at: [23.75, 0, 0], mirror: x}
    - {box: [45, 118, 1], at: [0, 1, -11.4], paint: shade}
    - {box: [45, 2, 23], at: [0, 4, 0], repeat: [[5, [0, 28.5, 0]]]}

TVStand:
  size: [1.2, 0.6, 0.42]
  material: wood
  colours: *woods
  rigid: {x: [[-45, -38], [38, 45]], y: [[0, 11], [47, 50]], z: [[14, 20]]}
  parts:
    - {box: [90, 2.6, 36], round: 0.4, at: [[0, 47.4, 0], [0, 8, 0]]}
    - {box: [86, 37, 1], at: [0, 10.5, -17], paint: trim}
    - {box: [32, 1.6, 32], at: [0, 28, 0]}
    - mirror: x
      parts:
        - {box: [28, 37, 33], at: [30, 10.5, -0.5], paint: shade}
        - {box: [26, 35, 1.6], at: [30, 11.5, 16.6]}
        - {box: [1, 9, 2], at: [20, 26, 18], paint: steel}
    - {drum: [3.6, 8], sides: 8, at: [41, 0, 13], mirror: xz, paint: iron}

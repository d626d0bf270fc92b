Book:
  material: matte
  vary: {z: [-11, 0]}
  parts:
    - turn: [0, -12, 0]
      parts:
        - {box: [15, 0.45, 21], at: [[0, 0, 0], [0, 3.55, 0]]}
        - {box: [1.6, 4, 21], round: 0.7, at: [-7.3, 0, 0]}
        - {box: [14, 3.1, 20.2], at: [0, 0.45, 0], paint: paper}
        - {box: [14.05, 0.1, 20.25], at: [0, 1.2, 0], repeat: [[3, [0, 0.75, 0]]], paint: mist}
        - {box: [0.35, 0.1, 21], at: [-5.9, 4, 0], paint: trim}
        - {box: [9, 0.1, 1.5], at: [0.8, 4, -5.6], paint: ink}
        - {box: [6, 0.1, 0.8], at: [[0.8, 4, -2.8], [0.8, 4, 6.4]], paint: ink}
        - {box: [1.1, 0.1, 2.6], turn: [35, 0, 0], at: [3, 1, 11], paint: scarlet}

Box:  # Its inner floor is kinds.CONTAINER_FLOOR high, and the flaps hang outside so that what it holds shows.
  material: matte
  rigid: {y: [[0, 2]]}
  parts:
    - {box: [28.6, 2, 22.6], paint: grey}
    - {box: [29.4, 11, 0.4], at: [0, 0, 11.5], mirror: z}
    - {box: [0.4, 11, 22.6], at: [14.5, 0, 0], mirror: x}
    - {sheet: [[[-14.7, 11, 11.7], [14.7, 11, 11.7]], [[-13.8, 7.4, 13], [13.8, 7.4, 13]]], mirror: z, paint: shade}
    - {sheet: [[[14.7, 11, -11.7], [14.7, 11, 11.7]], [[16, 7.6, -10.8], [16, 7.6, 10.8]]], mirror: x, paint: shade}
    - {box: [4, 5, 0.1], at: [0, 0, 11.7], paint: cardboard}
    - {box: [6, 3.4, 0.1], at: [9, 1.6, 11.7], paint: paper}

Candle:
  material: matte
  vary: {y: [2, 8]}
  parts:
    - {lathe: [[0, 0], [3.4, 0], [4.6, 1.2], [4.2, 1.2], [3.2, 0.6], [0, 0.6]], paint: brass}
    - {ring: [2.4, 0.3], sides: 10, axis: z, at: [5, 2, 0], paint: brass}
    - {lathe: [[2.3, 0.6], [2.3, 13], [1.9, 13.2], [1.4, 12.6], [0, 12.5]]}
    - {ball: [1, 4.4, 1], sides: 6, at: [[-1.2, 11, 1.9], [2.2, 10.6, 0.5]], paint: tint}
    - {ball: [1, 2.6, 1], sides: 6, at: [0.6, 11.9, 2.2], paint: tint}
    - {tube: [[0, 12.5, 0], [0, 14.4, 0], [0.5, 15.4, 0]], radius: 0.26, sides: 5, paint: rubber}
    - {lathe: [[0, 13.6], [1, 14.5], [0.7, 15.8], [0, 17]], sides: 8, lit: true, paint: flame}

Footstool:
  material: fabric
  vary: {y: [0, 12]}
  parts:
    - {box: [28, 7, 21], round: 3, at: [0, 13, 0]}
    - {box: [26, 2, 19], at: [0, 11.6, 0], paint: walnut}
    - {tube: [[10, 12, 7], [12, 0, 9.4]], radius: [1.7, 1], mirror: xz, paint: walnut}
    - {dot: 1.4, at: [-7, 20.05, -3.5], repeat: [[3, [7, 0, 0]], [2, [0, 0, 7]]], paint: trim}

Newspaper:
  material: matte
  colours: [newsprint, paper]
  vary: {z: [-2, 10]}
  parts:
    - {box: [28, 0.6, 20], turn: [0, 4, 0], paint: shade}
    - {box: [28, 0.8, 20], round: 0.4, at: [0, 0.6, 0]}
    - {text: NEWS, radius: 0.42, scale: [1.6, 1.05, 0.2], turn: [-90, 0, 0], at: [0, 1.45, -6.4], paint: rubber}
    - {box: [25, 0.1, 0.5], at: [0, 1.4, -3], paint: rubber}
    - {box: [8, 0.1, 7], at: [-8.4, 1.4, 2], paint: slate}
    - {slab: [[-12, 5.2], [-9.6, 0.6], [-8, 3], [-6.6, 1.8], [-4.8, 5.2]], thick: 1.55, paint: charcoal}
    - {box: [7.2, 0.1, 0.6], at: [0, 1.4, -1.2], repeat: [[2, [8.6, 0, 0]], [7, [0, 0, 1.55]]], paint: charcoal}
    - {box: [8, 0.1, 0.6], at: [[-8.4, 1.4, 6.55], [-8.4, 1.4, 8.1]], paint: charcoal}

Pillow:
  material: fabric
  vary: {x: [-8, 8]}
  parts:
    - smooth: 1
      mirror: y
      sheet:
        - [[-20, 0, -14], [-16, 0, -12.8], [0, 0, -11.6], [16, 0, -12.8], [20, 0, -14]]
        - [[-18.8, 0, -10], [-15, 4, -9.4], [0, 5, -9], [15, 4, -9.4], [18.8, 0, -10]]
        - [[-17.4, 0, 0], [-14.4, 5.4, 0], [0, 7.4, 0], [14.4, 5.4, 0], [17.4, 0, 0]]
        - [[-18.8, 0, 10], [-15, 4, 9.4], [0, 5, 9], [15, 4, 9.4], [18.8, 0, 10]]
        - [[-20, 0, 14], [-16, 0, 12.8], [0, 0, 11.6], [16, 0, 12.8], [20, 0, 14]]
    - paint: tint
      parts:
        - {tube: [[-20, 0, 14], [-16, 0, 12.8], [0, 0, 11.6], [16, 0, 12.8], [20, 0, 14]], smooth: 1, sides: 5,
           mirror: z}
        - {tube: [[20, 0, -14], [18.8, 0, -10], [17.4, 0, 0], [18.8, 0, 10], [20, 0, 14]], smooth: 1, sides: 5,
           mirror: x}

RemoteControl:
  vary: {z: [8, 11]}
  parts:
    - {box: [7, 2.1, 22], round: 1}
    - {drum: [1.6, 0.4], sides: 8, at: [-1.7, 2.1, -9], paint: scarlet}
    - {drum: [1.2, 0.4], sides: 8, at: [1.7, 2.1, -9], paint: ink}
    - {lathe: [[2.3, 2.1], [2.2, 2.5], [1.3, 2.5], [1.2, 2.1]], sides: 12, at: [0, 0, -4.6], paint: ink}
    - {drum: [1.2, 0.4], sides: 8, at: [0, 2.1, -4.6], paint: ink}
    - {box: [1.1, 0.35, 1.1], at: [-1.8, 2.1, 0], repeat: [[3, [1.8, 0, 0]], [4, [0, 0, 2.3]]], paint: ink}

Statue:
  vary: {y: [0, 6]}
  parts:
    - {box: [11, 1.6, 10], paint: granite}
    - {box: [8.6, 4, 7.6], at: [0, 1.6, 0]}
    - {box: [10, 0.9, 9], at: [0, 5.2, 0], paint: shade}
    - {tube: [[-1.5, 6, 0], [-1.3, 11, 0.4], [-0.9, 16, 0]], radius: [0.8, 1.05, 1.5]}
    - {tube: [[2.4, 6, 0], [2, 11, 1.4], [0.8, 16, 0]], radius: [0.8, 1.05, 1.5]}
    - {lathe: [[0, 14.6], [2.5, 15.4], [1.9, 18.4], [2.8, 21.8], [2.2, 23], [0.8, 23.5], [0.7, 25]], sides: 10,
       scale: [1, 1, 0.7]}
    - {ball: [3.6, 4.2, 3.6], sides: 10, at: [0, 26, 0.2]}
    - {tube: [[2.2, 22.2, 0], [5.2, 24, 0], [5.8, 28.4, 0]], radius: [1, 0.8, 0.6]}
    - {ball: 2, sides: 8, at: [5.9, 29, 0]}
    - {tube: [[-2.2, 22.2, 0], [-5.6, 19, 0], [-2.2, 16.4, 0.8]], radius: [1, 0.8, 0.6]}

TableTopDecor:
  vary: {y: [0, 4]}
  parts:
    - {drum: [11, 1.4], spread: [7.5, 0, 0], paint: trim}
    - {lathe: [[3, 1.4], [0.8, 2.6], [0.6, 4]], sides: 10, at: [-4.6, 0, 0], paint: brass}
    - at: [-4.6, 10.8, 0]
      parts:
        - {ring: [13, 0.75], axis: z, turn: [0, 25, 0]}
        - {ring: [13, 0.75], axis: z, turn: [0, -55, 0]}
        - {ring: [13, 0.75], turn: [0, 0, 25]}
        - {ball: 3.6, sides: 8, paint: brass}
    - {lathe: [[0, 1.4], [2, 1.4], [4, 5], [0, 11.6]], sides: 5, at: [8, 0, 0]}

TeddyBear:
  material: fabric
  vary: {y: [0, 14]}
  parts:
    - {ball: [15, 17, 13], at: [0, 8.6, -2]}
    - {ball: [9, 10, 4], sides: 8, at: [0, 8.6, 3.2], paint: tint}
    - {ball: [14, 12.4, 12], at: [0, 21, -1]}
    - {ball: [6, 4.6, 4.6], sides: 8, at: [0, 20, 4.2], paint: cream}
    - {ball: [2.2, 1.6, 1.6], sides: 6, at: [0, 21.2, 6.2], paint: rubber}
    - mirror: x
      parts:
        - {ball: [5.4, 5.4, 3], sides: 8, at: [5.4, 26.6, -1.4]}
        - {dot: 2.8, axis: z, at: [5.5, 26.8, 0.15], paint: cream}
        - {ball: 1.5, sides: 6, at: [2.6, 23.8, 3.8], paint: ink}
        - {ball: [5, 11, 5], sides: 8, turn: [-25, 0, 50], at: [8.4, 12, 0.6]}
        - {ball: [6.4, 6.4, 13], sides: 8, turn: [0, 28, 0], at: [6.2, 3.2, 4.6]}
        - {ball: [4.2, 4.6, 1.6], sides: 6, turn: [-15, 28, 0], at: [8.8, 3.8, 9.6], paint: cream}

TissueBox:
  material: matte
  vary: {y: [0, 8]}
  parts:
    - {box: [21, 8, 12], round: 0.3}
    - {dot: 4.4, sides: 16, scale: [3, 1, 1], at: [0, 8.05, 0], paint: iron}
    - {dot: 2, axis: z, at: [-7.5, 4, 6.05], repeat: [[4, [5, 0, 0]]], paint: tint}
    - smooth: 1
      paint: paper
      sheet:
        - [[-4, 8, 0], [-2, 8, 1], [0, 8, -0.6], [2, 8, 1], [4, 8, 0]]
        - [[-4, 10.4, 0], [-2, 11, 2], [0, 11, -1.6], [2, 11, 2], [4.4, 10.4, 0]]
        - [[-6.4, 13, -1], [-2.6, 13.4, 1.6], [0.6, 16.6, -2.4], [3, 14, 1.6], [6, 12.6, -1]]

Vase:
  vary: {y: [0, 12]}
  parts:
    - {style: 0, smooth: 1, sides: 20,
       lathe: [[0, 0], [4, 0], [4, 0], [3.2, 1.4], [7, 7], [7.4, 12], [2.6, 17], [2.6, 20.6], [5.2, 24], [5.2, 24]]}
    - {style: 1, smooth: 1, sides: 24, ripple: [12, 0.03, 0],
       lathe: [[0, 0], [3.6, 0], [3.6, 0], [7, 4], [7.4, 12], [2.8, 16], [2.6, 20.6], [5.2, 24], [5.2, 24]]}
    - {lathe: [[5.2, 24], [4.6, 24], [2.3, 21], [0, 20.6]], sides: 20, paint: trim}
    - {ring: [10, 0.3], sides: 20, at: [0, 24, 0], paint: brass}
    - {panel: [[0, -1.5], [1, 0], [0, 1.5], [-1, 0]], thick: 0.5, at: [0, 9.6, 6.9], around: 10, paint: ink}

WateringCan:
  vary: {y: [0, 10]}
  parts:
    - {lathe: [[0, 0], [7, 0], [6.6, 14], [4.4, 15], [4.4, 15.6], [4, 15.6]]}
    - {lathe: [[4, 15.6], [4, 13], [0, 13]], paint: trim}
    - {tube: [[-6, 3, 0], [-17, 15, 0]], radius: [1.6, 0.9]}
    - turn: [20, 0, 42]
      at: [-16.6, 14.6, 0]
      parts:
        - {lathe: [[0.9, 0], [3.2, 3], [3.2, 3.4], [0, 3.9]], sides: 12, paint: steel}
        - {dot: 0.8, sides: 5, at: [0, 3.8, 1.8], around: 7, paint: rubber}
    - {tube: [[6.6, 3, 0], [13, 6, 0], [13, 16, 0], [6, 21, 0], [-2, 20, 0], [-4.6, 15, 0]], radius: 0.8, smooth: 2,
       sides: 6}

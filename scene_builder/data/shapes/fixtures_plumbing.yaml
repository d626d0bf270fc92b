Bathtub:
  size: [1.7, 0.58, 0.8]
  colours: [china]
  rigid: {x: [[-50, -36], [36, 50]], z: [[-35, -22], [22, 35]]}
  parts:
    - spread: [32, 0, 17]
      parts:
        - {lathe: [[0, 0], [15, 0], [16, 52], [18, 53], [18, 55], [17, 56], [12, 56], [11, 54]], sides: 20}
        - {lathe: [[11, 54], [9, 20], [7.6, 15.4], [5, 14]], sides: 20, paint: shade}
        - {dot: 10.2, sides: 20, at: [0, 14, 0]}
    - {dot: 4, at: [-37, 14.2, 0], paint: pewter}

BathtubBasin:
  size: [1.4, 0.42, 0.62]
  colours: [china]
  rigid: {x: [[-40, -22], [22, 40]], z: [[-25, -7], [7, 25]]}
  parts:
    - {lathe: [[0, 0], [10, 0], [15, 6], [18, 38], [17, 40], [15.6, 38], [13, 7], [9, 2], [0, 2]], sides: 20,
       spread: [22, 0, 7]}
    - {dot: 5, at: [-24, 2.1, 0], paint: pewter}

Faucet:
  size: [0.24, 0.24, 0.24]
  material: metal
  colours: [steel, pewter, brass]
  parts:
    - {box: [22, 1.2, 5.4], round: 0.6, at: [0, 0, -8]}
    - {style: 0, tube: [[0, 1, -8], [0, 18, -8], [0, 25, -4], [0, 25, 5], [0, 20, 8], [0, 17, 8]], radius: 1.3,
       smooth: 2}
    - {style: 1, tube: [[0, 1, -8], [0, 20, -8], [0, 22, -6], [0, 22, 6], [0, 21, 8], [0, 17, 8]], radius: 1.7}
    - mirror: x
      parts:
        - {lathe: [[2.2, 1], [1.3, 4], [1.3, 6], [0, 6]], sides: 10, at: [8, 0, -8]}
        - {tube: [[5.2, 6, -8], [10.8, 6, -8]], radius: 0.6, sides: 6}
        - {tube: [[8, 6, -10.6], [8, 6, -5.4]], radius: 0.6, sides: 6}
    - {ball: 1.8, sides: 6, at: [-8, 6.6, -8], paint: scarlet}
    - {ball: 1.8, sides: 6, at: [8, 6.6, -8], paint: azure}
    - {lathe: [[0, 0], [3.6, 0], [3, 1], [1.9, 2], [1.3, 17]], sides: 10, at: [0, 0, 8], lit: true, paint: water}

HandTowelHolder:
  size: [0.17, 0.21, 0.05]
  material: metal
  colours: &chrome [steel, brass, iron]
  parts:
    - {drum: [5.4, 1], axis: z, at: [0, 18, -2.5]}
    - {drum: [2, 4.6], sides: 8, axis: z, at: [0, 17.4, -2]}
    - {ring: [16, 0.6], sides: 24, axis: z, at: [0, 8.6, 1.4]}

ShowerCurtain:
  size: [0.6, 1.9, 0.2]
  material: matte
  colours: [sky, paper, mint]
  rigid: {y: [[140, 150]]}
  parts:
    - {drum: [2.4, 44], sides: 8, axis: x, at: [-22, 147, 0], paint: steel}
    - at: [-16, 0, 0]
      repeat: [[5, [8, 0, 0]]]
      parts:
        - {ring: [5, 0.3], sides: 8, axis: x, at: [0, 146, 0], paint: steel}
        - checks: teal
          sheet:
            - [[-4, 0, -4], [-2, 0, 3], [2, 0, 4], [4, 0, -4]]
            - [[-4, 30, -4], [-2, 30, 3], [2, 30, 4], [4, 30, -4]]
            - [[-4, 110, -3], [-2, 110, 3], [2, 110, 3], [4, 110, -3]]
            - [[-4, 144, -2], [-2, 144, 1], [2, 144, 1], [4, 144, -2]]

ShowerDoor:
  size: [0.75, 1.95, 0.08]
  colours: [glass]
  rigid: {x: [[-25, -21], [14, 25]], y: [[0, 4], [146, 150]]}
  parts:
    - &pane
      parts:
        - {box: [46, 146, 0.8], at: [0, 2, 0]}
        - {box: [2.6, 150, 2.6], at: [23.7, 0, 0], mirror: x, paint: steel}
        - {box: [45, 2.6, 2.6], at: [[0, 0, 0], [0, 147.4, 0]], paint: steel}
        - {panel: [[-14, 96], [-14, 104], [6, 132], [6, 124]], thick: 1, at: [[0, 0, -0.5], [4, -14, -0.5]],
           paint: glint}
    - {tube: [[17, 64, 0], [17, 66, 3.6], [17, 88, 3.6], [17, 90, 0]], radius: 0.8, mirror: z, paint: pewter}

ShowerGlass:
  size: [1.1, 1.95, 0.05]
  colours: [glass]
  rigid: {x: [[-25, -21], [21, 25]], y: [[0, 8], [146, 150]]}
  parts:
    - *pane
    - {box: [50, 7, 4], paint: china}

ShowerHead:
  size: [0.2, 1.0, 0.28]
  material: metal
  colours: *chrome
  rigid: {y: [[0, 14], [52, 70]]}
  parts:
    - {tube: [[0, 6, -11], [0, 64, -11], [0, 69, -7], [0, 69, 1], [0, 65, 4]], radius: 1.1}
    - {lathe: [[0, 58], [8.6, 58], [8.6, 59.4], [2, 63], [1.4, 66]], at: [0, 0, 4]}
    - {ring: [16.4, 0.6], at: [0, 58, 4], paint: iron}
    - {drum: [12, 1.4], axis: z, at: [0, 6, -13]}
    - {tube: [[0, 6, -12], [0, 6, -7], [5, 2, -6]], radius: 1.2}
    - at: [0, 0, 4]
      lit: true
      paint: water
      parts:
        - {tube: [[0, 58, 5.4], [0, 0, 8]], radius: 0.6, sides: 4, around: 9}
        - {tube: [[0, 58, 2], [0, 0, 3.6]], radius: 0.6, sides: 4, around: 4}

Sink:  # A tall box draws out its foot into a pedestal.
  size: [0.6, 0.85, 0.48]
  colours: [china]
  rigid: {y: [[1, 16]]}
  parts:
    - {lathe: [[0, 0], [11, 0], [8.4, 0.08], [7.4, 0.5], [9, 1], [10, 2]], at: [0, 0, -2]}
    - spread: [14, 0, 7]
      parts:
        - {lathe: [[0, 1], [8, 1], [14, 8], [16, 13], [16, 15.4], [15.4, 16], [12, 16], [11.4, 15]], sides: 20}
        - {lathe: [[11.4, 15], [9.6, 8], [5, 3.6], [0, 3.4]], sides: 20, paint: shade}
    - {dot: 5, at: [0, 3.7, 0], paint: pewter}

SinkBasin:
  size: [0.53, 0.15, 0.38]
  material: metal
  colours: [steel]
  rigid: {x: [[-15, -7], [7, 15]], z: [[-11, -3], [3, 11]]}
  parts:
    - {lathe: [[0, 0], [4, 0], [6, 2], [6.4, 9.4], [8, 9.4], [8, 10], [6, 10], [5.4, 2.4], [3.6, 0.6], [0, 0.6]],
       spread: [7, 0, 3]}
    - {dot: 3.6, sides: 12, at: [0, 0.7, 0], paint: iron}

Toilet:
  size: [0.5, 0.92, 0.8]
  colours: [china]
  parts:
    - {lathe: [[0, 0], [14, 0], [12, 6], [11, 18], [18, 31], [21, 39], [0, 39]], sides: 20, spread: [0, 0, 7],
       at: [0, 0, 10]}
    - {lathe: [[0, 39], [21, 39], [21, 40], [0, 40]], sides: 24, spread: [0, 0, 7], at: [0, 0, 10], paint: grey}
    - {lathe: [[0, 40], [22.4, 40], [23, 42], [22.4, 44.4], [21.6, 45], [0, 45]], sides: 24, spread: [0, 0, 7],
       at: [0, 0, 10]}
    - {box: [24, 42, 30], round: 3, at: [0, 0, -22]}
    - {box: [46, 44, 18], round: 3, at: [0, 42, -30]}
    - {box: [48, 4.4, 20], round: 1.6, at: [0, 85.6, -30]}
    - {box: [8, 2, 2], round: 0.6, at: [-14, 77, -20], paint: pewter}
    - {drum: [2.6, 22], sides: 8, axis: x, at: [-11, 45, -18], paint: mist}

ToiletPaperHanger:
  size: [0.2, 0.08, 0.1]
  material: metal
  colours: *chrome
  parts:
    - {drum: [6, 1], axis: z, at: [8, 4, -5], mirror: x}
    - {tube: [[8, 4, -4], [8, 3, 3.6]], radius: 0.9, mirror: x}
    - {drum: [2.4, 17], sides: 10, axis: x, at: [-8.5, 3, 3.4]}

TowelHolder:
  size: [0.66, 0.05, 0.1]
  material: metal
  colours: *chrome
  rigid: {x: [[-20, -14], [14, 20]]}
  parts:
    - {drum: [5, 1], axis: z, at: [17.5, 0, -5], mirror: x}
    - {drum: [2.2, 8.6], sides: 8, axis: z, at: [17.5, 0, -4], mirror: x}
    - {drum: [1.8, 39], sides: 8, axis: x, at: [-19.5, 0, 3.2]}

Cloth:
  material: fabric
  vary: {x: [-10, 0]}
  parts:
    - smooth: 1
      checks: tint
      sheet:
        - [[-8, 0.2, -9], [-4, 2.6, -6], [-1, 0.2, -7], [2, 3, -6.4], [5, 0.2, -8], [9, 0.6, -8.6]]
        - [[-7, 1.8, -4], [-4, 0.2, -3.4], [-1, 4.6, -3], [2, 1, -3.4], [5, 3.4, -4], [7.6, 0, -4]]
        - [[-9, 0, -1], [-5, 4, -0.6], [-2, 1, 0], [1, 5.2, 0], [4.4, 0.4, 0], [7, 2.6, -0.6]]
        - [[-7.4, 2.2, 2.4], [-5, 0.2, 3], [-2, 4, 3], [1.4, 0.4, 3.4], [5, 3.6, 3], [9, 0, 2.4]]
        - [[-11, 0, 7], [-6, 0.4, 6], [-2.6, 2.6, 5.4], [0.6, 0, 7], [4, 2, 6], [7, 0, 9.4]]

HandTowel:  # One thin fold, with a loop to hang it by and a hand woven into it.
  material: fabric
  vary: {x: [5, 9]}
  parts:
    - {box: [19.6, 1.3, 14], round: 0.6, at: [0.4, 0, 0]}
    - {box: [18.4, 1.3, 14], round: 0.6, at: [-0.2, 1.2, 0]}
    - {box: [0.9, 1.4, 14.1], at: [[6.6, 1.17, 0], [-6.6, 1.17, 0]], paint: ink}
    - {box: [1.6, 0.3, 0.6], at: [10.8, 0.3, -6.3], repeat: [[10, [0, 0, 1.4]]], paint: tint}
    - {ring: [3, 0.3], sides: 10, at: [-10.4, 1.2, 0], paint: tint}
    - paint: ink
      at: [0, 2.5, 0.6]
      scale: [1, 0.15, 1]
      parts:
        - {drum: [4.8, 0.5], sides: 10, at: [0, 0, 1.6]}
        - {tube: [[-1.7, 0, 0.6], [-2.7, 0, -3.4]], sides: 4, radius: 0.55}
        - {tube: [[-0.6, 0, 0], [-0.9, 0, -4.8]], sides: 4, radius: 0.55}
        - {tube: [[0.6, 0, 0], [0.9, 0, -5]], sides: 4, radius: 0.55}
        - {tube: [[1.6, 0, 0.6], [2.6, 0, -4]], sides: 4, radius: 0.55}
        - {tube: [[1.6, 0, 2.6], [4.4, 0, 0]], sides: 4, radius: 0.6}

Plunger:
  material: matte
  vary: {y: [12, 38]}
  parts:
    - {lathe: [[0, 0], [7, 0], [7, 1.2], [6.4, 1.5], [6, 4.4], [4.4, 7.2], [2, 8.6], [1.8, 11], [0, 11]], sides: 20}
    - {drum: [2.2, 22], sides: 8, at: [0, 11, 0], paint: birch}
    - {lathe: [[0, 33], [1.3, 33], [1.4, 41], [0, 42]], sides: 8}

ScrubBrush:
  vary: {y: [0, 4]}
  parts:
    - {drum: [6.4, 1.8], spread: [5.6, 0, 0], at: [0, 4.2, 0]}
    - {tube: [[-6.6, 5.6, 0], [-6, 9.6, 0], [0, 9.6, 0], [6, 9, 0], [6.6, 5.6, 0]], radius: 1.05, smooth: 1}
    - {tube: [[0, 4.3, 2.2], [0, 0, 3.9]], radius: [0.4, 0.6], sides: 4, at: [-7.2, 0, 0], repeat: [[10, [1.6, 0, 0]]],
       mirror: z, paint: cream}
    - {tube: [[7.6, 4.3, 0], [9.6, 0, 0]], radius: [0.4, 0.6], sides: 4, at: [0, 0, -1.6], repeat: [[3, [0, 0, 1.6]]],
       mirror: x, paint: cream}
    - {box: [14.6, 4, 4], at: [0, 0.2, 0], paint: earth}

SoapBar:
  vary: {y: [0, 2]}
  parts:
    - {box: [13, 3.4, 8.4], round: 1.7, sides: 3}
    - {text: SOAP, radius: 0.36, scale: [0.78, 0.8, 0.3], turn: [-90, 0, 0], at: [0, 3.4, 0.3], paint: ink}
    - {ball: 2, sides: 8, at: [[5, 3.4, -3], [-5.8, 1, 3.8]], paint: glint}
    - {ball: 1.3, sides: 8, at: [[3.5, 3.5, -3.2], [6, 3, -1.8], [-4.4, 0.65, 4.4]], paint: glint}

SoapBottle:
  vary: {y: [0, 12]}
  parts:
    - {lathe: [[0, 0], [4.4, 0], [5, 1], [5, 10], [4, 12.8], [1.7, 14], [0, 14]], scale: [1, 1, 0.75]}
    - {ball: 2.4, sides: 8, scale: [1, 1, 0.3], at: [[-1, 5.4, 3.65], [1.2, 7.6, 3.6]], paint: glint}
    - {ball: 1.4, sides: 8, scale: [1, 1, 0.3], at: [[1.5, 4.6, 3.6], [-1, 8.4, 3.7]], paint: glint}
    - paint: silver
      parts:
        - {drum: [3.8, 1.8], sides: 12, at: [0, 14, 0]}
        - {drum: [1.1, 4], sides: 8, at: [0, 15.6, 0]}
        - {drum: [3.6, 1.4], sides: 12, at: [0, 19.4, 0]}
        - {tube: [[0, 20.2, 0], [-4.6, 20.2, 0], [-5.6, 19, 0]], radius: 0.6}

SprayBottle:
  vary: {y: [0, 10]}
  parts:
    - {lathe: [[0, 0], [4.6, 0], [5, 1], [5, 8], [3.6, 11.6], [1.9, 14.6], [1.7, 18], [0, 18]], scale: [1, 1, 0.7]}
    - {box: [4.6, 4.4, 0.6], round: 0.3, at: [0, 2.6, 3.3], paint: paper}
    - {drum: [4, 1.8], sides: 12, at: [0, 17.4, 0], paint: ink}
    - {panel: [[-1.6, 19], [1.8, 19], [2, 20.6], [4, 21.4], [2.6, 24.4], [-5.4, 24.6], [-5.4, 22], [-1.8, 21.4]],
       thick: 2.8, at: [0, 0, -1.4], paint: ink}
    - {drum: [2.4, 1.8], sides: 8, axis: x, at: [-7.2, 23.3, 0]}
    - {tube: [[-3.4, 22, 0], [-3.9, 19.4, 0], [-5.8, 16.8, 0]], radius: [0.8, 0.65, 0.45], sides: 6}

ToiletPaper:
  material: matte
  colours: [paper]
  vary: {x: [5, 9]}
  parts:
    - {lathe: [[0, 0], [5.6, 0], [5.6, 10], [2.2, 10]], sides: 24}
    - {lathe: [[2.2, 10.05], [1.9, 10.05], [1.9, 2], [0, 2]], paint: cardboard}
    - {lathe: [[4.1, 10.05], [3.9, 10.05]], sides: 24, paint: mist}
    - sheet:
        - [[0, 0.1, 5.7], [3, 0.1, 5.4], [6, 0.1, 5.8], [9, 0.1, 4.8]]
        - [[0, 9.9, 5.7], [3, 9.9, 5.4], [6, 9.4, 5.8], [8.6, 8.6, 4.4]]
    - {box: [0.2, 0.8, 0.3], at: [3.4, 0.6, 5.45], repeat: [[6, [0, 1.6, 0]]], paint: grey}

Towel:  # A thick bath towel folded in three, with a second rolled up on it.
  material: fabric
  vary: {x: [-8, 8]}
  parts:
    - {box: [30, 2.6, 20], round: 1.3, at: [[0, 0, 0], [0, 2.4, -0.3]]}
    - {box: [1.6, 2.7, 20.1], round: 0.3, at: [[11, 0, 0], [11, 2.4, -0.3]], mirror: x, paint: ink}
    - at: [0, 8, 0]
      parts:
        - {drum: [7.6, 18], axis: z, scale: [1.5, 1, 1], at: [0, 0, -9]}
        - tube: [[0, 0, 9], [1.2, 0.8, 9], [0, 1.8, 9], [-2.6, 0.6, 9], [-1.6, -1.8, 9], [2.4, -1.8, 9], [4, 0.8, 9],
                 [1, 3.2, 9], [-3.6, 2.4, 9], [-5, -1, 9]]
          radius: 0.4
          smooth: 1
          sides: 4
          paint: trim

AlarmClock:
  vary: {z: [-3, 2]}
  parts:
    - turn: [-12, 0, 0]
      parts:
        - {lathe: [[0, -3], [6.4, -3], [7, -2], [7, 2], [6.4, 2.8], [5.4, 2.8], [5.2, 2.2]], sides: 24, axis: z,
           at: [0, 8.4, 0]}
        - axis: z
          at: [0, 8.4, 2.3]
          parts:
            - {dot: 10.6, sides: 24, paint: paper}
            - {box: [0.4, 0.1, 0.9], at: [0, 0, 4.3], around: 12, paint: rubber}
            - {tube: [[-2.2, 0.2, -1.5], [0, 0.2, 0], [2.8, 0.2, -2.4]], radius: 0.35, sides: 4, paint: rubber}
        - mirror: x
          parts:
            - {lathe: [[0, 0], [3.4, 0], [3, 1.6], [1.7, 2.7], [0, 3]], sides: 12, turn: [0, 0, -32], at: [4, 15, 0]}
            - {tube: [[3.4, 3, 1], [5.4, -0.4, 1.6]], radius: 0.6, sides: 6, paint: steel}
        - {tube: [[-4.6, 17, 0], [-3, 20, 0], [3, 20, 0], [4.6, 17, 0]], radius: 0.3, smooth: 1, sides: 5, paint: steel}
    - {tube: [[0, 3, -2], [0, 0, -5]], radius: 0.6, sides: 6, paint: steel}

BaseballBat:
  vary: {x: [0, 28]}
  parts:
    - axis: x
      parts:
        - {lathe: [[0, -31], [2.2, -30.8], [2.2, -29.8], [1.2, -29], [1.3, -14], [1.9, -4], [3.1, 9], [3.5, 20],
                   [3.4, 29], [2.4, 30.7], [0, 31]], sides: 12}
        - {drum: [3, 12], sides: 12, at: [0, -28.6, 0], paint: ink}
        - {lathe: [[3.1, 8], [3.25, 9.4]], sides: 12, paint: ink}

BasketBall:
  material: matte
  parts:
    - turn: [25, 30, 15]
      parts:
        - {ball: 23, sides: 20}
        - paint: rubber
          parts:
            - {ring: [22.7, 0.33], sides: 20}
            - {ring: [22.7, 0.33], sides: 20, axis: x}
            - {ring: [16.6, 0.33], sides: 20, axis: x, at: [7.75, 0, 0], mirror: x}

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

Boots:
  vary: {y: [10, 26]}
  parts:
    - turn: [0, -22, 0]
      at: [[-3, 0, 5.6], [1, 0, -6]]
      parts:
        - {lathe: [[0, 2], [4.2, 2], [3.8, 10], [4.7, 20], [4.8, 27], [4.3, 27]], sides: 12, at: [-5, 0, 0]}
        - {lathe: [[4.3, 27], [3.8, 18], [0, 18]], sides: 12, at: [-5, 0, 0], paint: rubber}
        - {lathe: [[4.9, 24.6], [4.95, 27.1], [4.3, 27.1]], sides: 12, at: [-5, 0, 0], paint: tint}
        - {tube: [[-6, 7, 0], [-1, 5.6, 0], [5, 4.4, 0], [9, 4.2, 0], [11, 3.4, 0]], radius: [3.6, 4, 3.3, 2.9, 1.5],
           scale: [1, 1, 1.15], sides: 10}
        - {box: [21, 1.3, 8.4], round: 0.65, at: [1.2, 1, 0], paint: iron}
        - {box: [6, 1.2, 7.6], at: [[-6, 0, 0], [6, 0, 0]], paint: iron}

Box:  # Its inner floor is kinds.CONTAINER_FLOOR high, and the flaps hang outside so that what it holds shows.
  material: matte
  rigid: {y: [[0, 2]]}
  parts:
    - {box: [28.6, 2, 22.6], paint: cardboard}
    - {box: [29.4, 11, 0.4], at: [0, 0, 11.5], mirror: z}
    - {box: [0.4, 11, 22.6], at: [14.5, 0, 0], mirror: x}
    - {sheet: [[[-14.7, 11, 11.7], [14.7, 11, 11.7]], [[-13.8, 7.4, 13], [13.8, 7.4, 13]]], mirror: z, paint: shade}
    - {sheet: [[[14.7, 11, -11.7], [14.7, 11, 11.7]], [[16, 7.6, -10.8], [16, 7.6, 10.8]]], mirror: x, paint: shade}
    - {box: [4, 5, 0.1], at: [0, 0, 11.7], paint: cardboard}
    - {box: [6, 3.4, 0.1], at: [9, 1.6, 11.7], paint: paper}

CD:
  parts:
    - {lathe: [[1, 0], [7.5, 0], [7.5, 0.4], [1, 0.4], [1, 0]], sides: 32, paint: silver}
    - {lathe: [[7.1, 0.46], [2.5, 0.46]], sides: 32}
    - {lathe: [[1.35, 0.46], [1, 0.46]], paint: iron}
    - around: 2
      parts:
        - {slab: &ray [[2.5, -0.2], [7.05, -0.55], [7.05, 0.55], [2.5, 0.2]], thick: 0.55, turn: [0, 28, 0], paint: sky}
        - {slab: *ray, thick: 0.55, turn: [0, 37, 0], paint: glint}
        - {slab: *ray, thick: 0.55, turn: [0, 46, 0], paint: rose}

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

CellPhone:
  vary: {z: [-6, 6]}
  parts:
    - {drum: [3, 1.2], spread: [3, 0, 7.5]}
    - {box: [7, 0.1, 14], at: [0, 1.2, -0.2], paint: screen}
    - {box: [6.4, 0.1, 13.4], at: [0, 1.25, -0.2], paint: trim, glow: sky}
    - {box: [2.4, 0.1, 0.4], at: [0, 1.2, -8.1], paint: rubber}
    - {dot: 1.4, at: [0, 1.25, 7.9], paint: ink}
    - {box: &icon [1.3, 0.1, 1.3], at: [[-2, 1.3, -5.2], [2, 1.3, -2.8], [0, 1.3, 5]], paint: mint}
    - {box: *icon, at: [[0, 1.3, -5.2], [-2, 1.3, -0.4], [2, 1.3, 5]], paint: amber}
    - {box: *icon, at: [[2, 1.3, -5.2], [-2, 1.3, -2.8]], paint: sky}
    - {box: *icon, at: [[0, 1.3, -2.8], [-2, 1.3, 5]], paint: paper}

CreditCard:
  vary: {z: [-4, -2]}
  parts:
    - {drum: [1.6, 0.4], sides: 12, spread: [6.7, 0, 3.95]}
    - {box: [2.6, 0.1, 2.2], at: [-4.6, 0.4, -1.2], paint: brass}
    - {box: [2.5, 0.1, 0.8], at: [-4.8, 0.4, 1.4], repeat: [[4, [3.2, 0, 0]]], paint: ink}
    - {box: [5.4, 0.1, 0.5], at: [-3.4, 0.4, 3.3], paint: ink}
    - {dot: 2.4, sides: 12, at: [3.8, 0.45, -2.6], paint: paper}
    - {dot: 2.4, sides: 12, at: [5.4, 0.5, -2.6], paint: amber}

Dumbbell:
  vary: {x: [-6, 6]}
  parts:
    - {drum: [2.8, 28], sides: 10, axis: x, at: [-14, 0, 0], paint: steel}
    - {lathe: [[0, 6], [4.2, 6], [5, 6.8], [5, 9.4], [3.9, 9.7], [4.2, 10.2], [4.2, 12.4], [3.4, 13], [0, 13]], axis: x,
       mirror: x}

Footstool:
  material: fabric
  vary: {y: [0, 12]}
  parts:
    - {box: [28, 7, 21], round: 3, at: [0, 13, 0]}
    - {box: [26, 2, 19], at: [0, 11.6, 0], paint: walnut}
    - {tube: [[10, 12, 7], [12, 0, 9.4]], radius: [1.7, 1], mirror: xz, paint: walnut}
    - {dot: 1.4, at: [-7, 20.05, -3.5], repeat: [[3, [7, 0, 0]], [2, [0, 0, 7]]], paint: trim}

KeyChain:
  vary: {x: [-9, -3]}
  parts:
    - {ring: [4.6, 0.3], at: [0, 0.7, -1], paint: steel}
    - {ring: [1.6, 0.22], sides: 8, at: [-2.8, 0.7, -1], paint: steel}
    - {box: [6.6, 1.4, 5], round: 0.7, turn: [0, 12, 0], at: [-6.6, 0, -0.4]}
    - {dot: 0.9, at: [-4.4, 1.45, -0.9], paint: ink}
    - parts: &key
        - {lathe: [[0.6, 0], [2.2, 0], [2.2, 0.7], [0.6, 0.7], [0.6, 0]], sides: 12, at: [3.2, 0, 0]}
        - slab: [[5, -0.7], [10.6, -0.7], [11.2, 0], [10.4, 1.5], [9.7, 0.4], [9, 1.6], [8.3, 0.4], [7.5, 1.6],
                 [6.8, 0.6], [5, 0.7]]
          thick: 0.45
          paint: brass
      turn: [0, 22, 0]
      at: [0, 0, -1]
    - {parts: *key, turn: [0, -42, 0], at: [0, 0.2, -1]}

Laptop:
  vary: {z: [4, 11]}
  parts:
    - {box: [33, 1.4, 22], round: 0.6}
    - {box: [2.2, 0.25, 1.9], at: [-12.6, 1.4, -7.6], repeat: [[10, [2.8, 0, 0]], [4, [0, 0, 2.6]]], paint: ink}
    - {box: [9, 0.1, 5.4], at: [0, 1.4, 6.4], paint: trim}
    - turn: [-14, 0, 0]
      at: [0, 1, -10.6]
      parts:
        - {box: [33, 21.4, 0.9], round: 0.45}
        - {box: [27.6, 15.6, 0.1], at: [0, 3.2, 0.45], paint: screen, glow: sky}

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

Pen:
  vary: {x: [-5, 3]}
  parts:
    - axis: x
      parts:
        - {lathe: [[0, -11.5], [0.25, -11], [0.9, -8.8]], sides: 10, paint: steel}
        - {lathe: [[0.9, -8.8], [1.15, -8], [1.15, -4]], sides: 10, paint: trim}
        - {lathe: [[0, -4], [1.2, -4], [1.25, 8.6], [0.9, 9.6], [0, 9.6]], sides: 10}
        - {drum: [2.65, 0.6], sides: 10, at: [0, 1, 0], paint: steel}
        - {drum: [1.1, 2], sides: 8, at: [0, 9.5, 0], paint: steel}
    - {tube: [[8.4, 0.6, -0.8], [8, 1.3, -1.7], [3, 1.3, -1.7], [2.4, 0.9, -1.2]], radius: 0.32, sides: 5, paint: pewter}

Pencil:
  material: matte
  vary: {x: [-7, 7]}
  parts:
    - axis: x
      parts:
        - {lathe: [[0, -12], [0.42, -10.4]], sides: 6, paint: rubber}
        - {lathe: [[0.42, -10.4], [1.15, -7.6]], sides: 6, paint: birch}
        - {lathe: [[1.15, -7.6], [1.15, 8.2]], sides: 6}
        - {drum: [2.4, 1.7], sides: 10, at: [0, 8.2, 0], paint: steel}
        - {lathe: [[1.1, 9.9], [1.1, 11.6], [0.7, 12], [0, 12]], sides: 10, paint: rose}
    - {tube: [[-7.6, 0.95, 0.55], [8.2, 0.95, 0.55]], radius: 0.12, sides: 4, paint: trim}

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
        - {tube: [[-20, 0, 14], [-16, 0, 12.8], [0, 0, 11.6], [16, 0, 12.8], [20, 0, 14]], smooth: 1, sides: 5, mirror: z}
        - {tube: [[20, 0, -14], [18.8, 0, -10], [17.4, 0, 0], [18.8, 0, 10], [20, 0, 14]], smooth: 1, sides: 5, mirror: x}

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
    - {box: [26, 1.6, 11], round: 0.6, paint: walnut}
    - {lathe: [[3, 1.6], [0.8, 2.6], [0.6, 4]], sides: 10, at: [-4.6, 0, 0], paint: brass}
    - at: [-4.6, 10.8, 0]
      parts:
        - {ring: [13, 0.75], axis: z, turn: [0, 25, 0]}
        - {ring: [13, 0.75], axis: z, turn: [0, -55, 0]}
        - {ring: [13, 0.75], turn: [0, 0, 25]}
        - {ball: 3.6, sides: 8, paint: brass}
    - {lathe: [[0, 1.6], [2, 1.6], [4, 5], [0, 11.6]], sides: 5, at: [8, 0, 0]}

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

TennisRacket:
  vary: {x: [-28, -12]}
  parts:
    - {ring: [21, 1.2], sides: 24, scale: [1.3, 1, 1], at: [12.8, 0, 0]}
    - {tube: [[-14, 0, 0], [-7, 0, 1], [2.4, 0, 6.6]], radius: 1, mirror: z}
    - {tube: [[-27, 0, 0], [-13, 0, 0]], radius: 1.5, paint: trim}
    - {tube: [[-28, 0, 0], [-26.6, 0, 0]], radius: 1.7, paint: ink}
    - paint: mist
      at: [12.8, 0, 0]
      parts:
        - {box: [26, 0.2, 0.3], at: [0, 0, 1.5], mirror: z}
        - {box: [24, 0.2, 0.3], at: [0, 0, 4.5], mirror: z}
        - {box: [18, 0.2, 0.3], at: [0, 0, 7.5], mirror: z}
        - {box: [0.3, 0.2, 20], at: [[1.5, 0, 0], [4.5, 0, 0]], mirror: x}
        - {box: [0.3, 0.2, 17], at: [7.5, 0, 0], mirror: x}
        - {box: [0.3, 0.2, 13], at: [10.5, 0, 0], mirror: x}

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

Watch:
  vary: {x: [-10, -4]}
  parts:
    - {drum: [3.8, 0.6], sides: 12, spread: [8.6, 0, 0]}
    - {lathe: [[0, 0], [3.5, 0], [3.6, 1.4], [3.2, 1.9], [2.8, 1.9], [2.7, 1.6]], sides: 20}
    - {lathe: [[3, 1.95], [2.6, 1.95]], sides: 20, paint: pewter}
    - {dot: 5.6, sides: 20, at: [0, 1.65, 0], paint: paper}
    - {tube: [[-1.2, 1.8, -1], [0, 1.8, 0], [1.9, 1.8, -1.1]], radius: 0.24, sides: 4, paint: rubber}
    - {box: [0.35, 0.1, 0.6], at: [0, 1.65, 2.2], around: 4, paint: rubber}
    - {box: [0.9, 0.8, 0.8], at: [0, 0.6, 3.8], paint: steel}
    - {dot: 0.6, at: [5.4, 0.65, 0], repeat: [[4, [1.2, 0, 0]]], paint: ink}
    - {tube: [[-9, 0.7, -2.1], [-11.2, 0.7, -2.1], [-11.2, 0.7, 2.1], [-9, 0.7, 2.1], [-9, 0.7, -2.1]], radius: 0.36,
       sides: 5, paint: steel}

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

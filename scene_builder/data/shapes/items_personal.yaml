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
    - turn: [55, 0, 20]
      parts:
        - {ball: 22.8, sides: 20}
        - paint: rubber
          parts:
            - {ring: [22.7, 0.4], sides: 20, axis: z}
            - {ring: [22.7, 0.4], sides: 20, axis: x}
            - {ring: [16.7, 0.4], sides: 20, axis: x, at: [7.75, 0, 0], mirror: x}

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

KeyChain:
  vary: {x: [-9, -3]}
  parts:
    - {ring: [4.6, 0.36], at: [0, 0.7, -1], paint: pewter}
    - {ring: [1.6, 0.22], sides: 8, at: [-2.8, 0.7, -1], paint: steel}
    - {box: [6.6, 1.4, 5], round: 0.7, turn: [0, 12, 0], at: [-6.6, 0, -0.4]}
    - {dot: 0.9, at: [-4.4, 1.45, -0.9], paint: ink}
    - parts: &key
        - {lathe: [[0.6, 0], [2.2, 0], [2.2, 0.7], [0.6, 0.7], [0.6, 0]], sides: 12, at: [3.2, 0, 0]}
        - slab: [[5, -0.7], [10.6, -0.7], [11.2, 0], [10.4, 1.5], [9.7, 0.4], [9, 1.6], [8.3, 0.4], [7.5, 1.6],
                 [6.8, 0.6], [5, 0.7]]
          thick: 0.45
          paint: silver
      turn: [0, 22, 0]
      at: [0, 0, -1]
    - {parts: *key, turn: [0, -42, 0], at: [0, 0.2, -1]}

Laptop:
  vary: {z: [4, 11]}
  parts:
    - {box: [33, 1.4, 22], round: 0.6}
    - {box: [2.2, 0.25, 1.9], at: [-12.6, 1.4, -7.6], repeat: [[10, [2.8, 0, 0]], [4, [0, 0, 2.6]]], paint: trim}
    - {box: [9, 0.1, 5.4], at: [0, 1.4, 6.4], paint: trim}
    - turn: [-14, 0, 0]
      at: [0, 1, -10.6]
      parts:
        - {box: [33, 21.4, 0.9], round: 0.45}
        - {box: [27, 15.4, 0.1], at: [0, 3.3, 0.45], paint: screen, glow: sky}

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
    - {tube: [[8.4, 0.6, -0.8], [8, 1.3, -1.7], [3, 1.3, -1.7], [2.4, 0.9, -1.2]], radius: 0.32, sides: 5,
       paint: pewter}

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

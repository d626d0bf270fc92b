ClothesDryer:
  size: [0.68, 1.0, 0.68]
  colours: &whites [china, mist]
  parts:
    - {box: [66, 84, 62], round: 2}
    - {box: [66, 16, 10], round: 2, at: [0, 82, -26]}
    - {drum: [7, 2.4], axis: z, at: [-18, 91, -21], repeat: [[3, [18, 0, 0]]], paint: pewter}
    - {drum: [50, 3], sides: 24, axis: z, at: [0, 52, 31], paint: shade}
    - {dot: 34, sides: 24, axis: z, at: [0, 52, 34.2], paint: screen, glow: flame}
    - {box: [2.4, 14, 2.4], at: [21, 45, 34], paint: pewter}
    - {box: [44, 1.2, 0.4], at: [0, 7, 31], repeat: [[4, [0, 3.4, 0]]], paint: charcoal}

CoffeeMachine:
  size: [0.3, 0.42, 0.34]
  colours: [charcoal, wine, pewter]
  parts:
    - {box: [26, 4, 30], round: 1.5}
    - {box: [26, 36, 10], round: 1.5, at: [0, 2, -10]}
    - {box: [26, 11, 25], round: 2, at: [0, 29, -2.5]}
    - {box: [14, 5.6, 0.4], at: [-3, 31.6, 10], paint: screen, glow: signal}
    - {drum: [3.6, 0.8], axis: z, at: [8, 34.4, 10], paint: iron, glow: ember}
    - {lathe: [[0, 25], [2.4, 25], [5, 29]], at: [0, 0, 5], paint: steel}
    - {drum: [19, 0.6], at: [0, 4, 5], paint: iron, glow: ember}
    - at: [0, 4.6, 5]
      parts:
        - {lathe: [[0, 0], [6.6, 0], [8, 3], [7.6, 8]], lit: false, paint: glass}
        - {lathe: [[0, 0], [6.6, 0], [8, 3], [7.6, 8]], lit: true, paint: soil}
        - {lathe: [[7.6, 8], [5.4, 13]], paint: glass}
        - {drum: [11.4, 2], at: [0, 13, 0], paint: rubber}
        - {tube: [[5, 14, 0], [12, 14, 2], [12, 5, 2], [8, 4, 0]], radius: 0.9, smooth: 1, paint: rubber}
        - {drum: [1.2, 6], sides: 6, at: [0, 15, 0], lit: true, paint: flame}

DeskLamp:
  size: [0.28, 0.46, 0.28]
  colours: [teal, charcoal, rust, navy]
  parts:
    - style: 0
      parts:
        - {lathe: [[0, 0], [6, 0], [6, 1.4], [4, 2.4], [7.6, 9], [6.6, 16], [2, 22], [0, 22]]}
        - {drum: [1.4, 12], sides: 6, at: [0, 22, 0], paint: brass}
        - {lathe: [[14, 26], [9, 46], [8.7, 46], [13.7, 26], [14, 26]], sides: 20, paint: grey, glow: lamplight}
        - {ball: 7, sides: 8, at: [0, 37, 0], paint: grey, glow: glint}
    - style: 1
      parts:
        - {lathe: [[0, 0], [10, 0], [10, 1.4], [2, 3], [0, 3]], at: [3, 0, -3]}
        - {tube: [[3, 2, -3], [12, 22, -9], [12, 24, -9], [0, 41, -4]], radius: 0.9, paint: steel}
        - {ball: 3.4, sides: 8, at: [12, 23, -9]}
        - turn: [-68, -14, 0]
          at: [-3, 35, 8]
          parts:
            - {lathe: [[4, 9], [3.6, 14], [0, 14.6]]}
            - {lathe: [[0, 8], [8.6, 4.6], [11, 0], [9, 5], [4, 9]], paint: grey, glow: lamplight}
            - {ball: 8, sides: 10, at: [0, 1.6, 0], paint: pewter, glow: glint}

Desktop:
  size: [0.8, 0.52, 0.4]
  colours: [charcoal, mist]
  parts:
    - {box: [56, 36, 3], round: 0.8, at: [-11, 14, -8]}
    - {box: [52, 31, 0.2], at: [-11, 17, -6.5], paint: screen, glow: azure}
    - {box: [26, 17, 0.2], at: [-5, 25, -6.3], lit: true, paint: daylight}
    - {box: [4, 4, 0.2], at: [-32, 23, -6.3], repeat: [[3, [0, 8, 0]]], lit: true, paint: flame}
    - {box: [6, 18, 2], at: [-11, 0, -10.4]}
    - {box: [22, 1.2, 14], round: 0.5, at: [-11, 0, -9]}
    - {box: [17, 42, 34], round: 0.8, at: [30.5, 0, -2]}
    - {box: [13, 3, 0.3], at: [[30.5, 35, 15], [30.5, 30, 15]], paint: trim}
    - {dot: 3, axis: z, at: [30.5, 20, 15.1], paint: iron, glow: signal}
    - {box: [40, 1.4, 13], at: [-16, 0, 12]}
    - {box: [3, 0.5, 2.6], at: [-33, 1.4, 8.4], repeat: [[10, [3.8, 0, 0]], [3, [0, 0, 3.6]]], paint: trim}
    - {ball: [6, 3.6, 9], sides: 8, at: [12, 1.8, 12]}

FloorLamp:
  size: [0.5, 1.85, 0.5]
  material: metal
  colours: [iron, brass, steel]
  rigid: {y: [[0, 6], [110, 150]]}
  parts:
    - {style: 0, lathe: [[0, 0], [16, 0], [16, 2], [3, 4], [1.4, 6], [1.4, 130], [0, 130]]}
    - {style: 1, tube: [[0, 0, 21], [0, 6, 20], [0, 110, 2], [0, 122, 0]], radius: 1.3, around: 3, paint: walnut}
    - paint: grey
      glow: lamplight
      parts:
        - {style: 0, lathe: [[24, 114], [14, 150], [13.6, 150], [23.6, 114], [24, 114]], sides: 24}
        - {style: 1, lathe: [[23, 116], [23, 150], [22.6, 150], [22.6, 116], [23, 116]], sides: 24}
        - {ball: 10, sides: 8, at: [0, 132, 0]}

Fridge:
  size: [0.85, 1.8, 0.72]
  colours: [china, steel, cream]
  rigid: {x: [[-35, -24]], y: [[0, 7]], z: [[18, 35]]}
  parts:
    - {box: [69, 154, 54], round: 1, at: [0, 1, -3], paint: shade}
    - {box: [66, 6, 52], paint: rubber}
    - {box: [70, 98, 6], round: 2, at: [0, 6, 27.4]}
    - {box: [70, 50, 6], round: 2, at: [0, 105.4, 27.4]}
    - {tube: [[-28, 62, 30], [-28, 64, 34], [-28, 96, 34], [-28, 98, 30]], radius: 1.1, paint: pewter}
    - {tube: [[-28, 111, 30], [-28, 113, 34], [-28, 133, 34], [-28, 135, 30]], radius: 1.1, paint: pewter}

LightSwitch:
  size: [0.09, 0.13, 0.025]
  colours: [china, cream]
  parts:
    - {box: [9, 13, 0.8], round: 0.4}
    - {box: [3.8, 6.6, 0.2], at: [0, 3, 0.4], paint: charcoal}
    - {box: [3, 5.6, 1], turn: [-12, 0, 0], at: [0, 3.5, 1.2], lit: false}
    - {box: [3, 5.6, 1], turn: [12, 0, 0], at: [0, 3.5, 0.1], lit: true, paint: lamplight}
    - {box: [3, 1.2, 0.2], at: [0, 10.6, 0.4], paint: iron, glow: signal}
    - {dot: 0.7, axis: z, at: [0, 1.4, 0.45], paint: pewter}

Microwave:
  size: [0.6, 0.35, 0.38]
  colours: [china, steel, charcoal]
  parts:
    - {box: [60, 33, 34], round: 1, at: [0, 1.5, 0]}
    - {drum: [3, 1.6], sides: 6, at: [25, 0, 13], mirror: xz, paint: rubber}
    - {box: [43, 29, 0.8], at: [-7, 3.5, 17.2], paint: iron}
    - {box: [32, 20, 0.2], at: [-9, 8, 17.6], paint: screen, glow: lamplight}
    - {tube: [[11, 8, 17], [11, 9, 20], [11, 27, 20], [11, 28, 17]], radius: 0.8, paint: steel}
    - {box: [10, 4, 0.3], at: [22, 27, 17], paint: screen, glow: signal}
    - {box: [2.4, 2, 0.4], at: [18.6, 13, 17], repeat: [[3, [3.4, 0, 0]], [4, [0, 3.2, 0]]], paint: trim}
    - {drum: [6, 1.4], axis: z, at: [22, 7.6, 17], paint: pewter}

Stove:  # Its top is level, with rings only printed on it: burners are objects of their own.
  size: [0.76, 0.92, 0.66]
  colours: [china, steel, charcoal]
  rigid: {y: [[0, 16], [68, 86]], z: [[24, 36]]}
  parts:
    - {box: [60, 81, 58], round: 0.6, at: [0, 3, -1]}
    - {box: [56, 3, 52], at: [0, 0, -2], paint: rubber}
    - {box: [60, 2, 60], round: 0.6, at: [0, 84, 0], paint: pewter}
    - {lathe: [[10, 0], [8, 0]], sides: 24, at: [14, 86.08, 12], mirror: xz, paint: rubber}
    - {lathe: [[5.6, 0], [3.6, 0]], at: [14, 86.08, 12], mirror: xz, paint: rubber}
    - {box: [58, 9, 1], at: [0, 74, 28.4], paint: shade}
    - {drum: [4, 2], sides: 10, axis: z, at: [[10, 78.5, 28.9], [21, 78.5, 28.9]], mirror: x, paint: iron}
    - {box: [58, 54, 2.4], round: 0.6, at: [0, 18, 29]}
    - {box: [44, 30, 0.3], at: [0, 28, 30.2], paint: screen, glow: flame}
    - {tube: [[-24, 69, 30], [-23, 69, 34], [23, 69, 34], [24, 69, 30]], radius: 1, paint: pewter}
    - {box: [58, 12, 2], round: 0.6, at: [0, 4, 29]}

StoveBurner:
  size: [0.22, 0.03, 0.22]
  colours: [iron]
  parts:
    - {lathe: [[0, 0], [11, 0], [11, 1], [10, 1], [9, 0.4], [0, 0.4]], sides: 24, paint: steel}
    - glow: ember
      at: [0, 1.8, 0]
      parts: [{ring: [16, 0.8], sides: 20}, {ring: [11, 0.8]}, {ring: [6, 0.8], sides: 12}]
    - {box: [0.8, 1, 9], at: [0, 0.4, 5], around: 3}

StoveKnob:  # Its face is tipped, to show both on a hob and on a front panel.
  size: [0.06, 0.06, 0.06]
  colours: [iron, steel]
  parts:
    - turn: [45, 0, 0]
      parts:
        - {drum: [6, 0.6], paint: pewter, glow: ember}
        - {lathe: [[2.3, 0.6], [2.1, 2], [0, 2]]}
        - {box: [1, 1.2, 4], at: [0, 2, 0], lit: false, paint: china}
        - {box: [4, 1.2, 1], at: [0, 2, 0], lit: true, paint: flame}

Television:
  size: [1.14, 0.78, 0.26]
  colours: [iron, charcoal]
  rigid: {z: [[-2, 3]]}
  parts:
    - {box: [100, 60, 3.6], round: 0.8, at: [0, 9, 0]}
    - {box: [96, 55, 0.2], at: [0, 12, 1.8], paint: screen, glow: water}
    - lit: true
      at: [0, 12, 2]
      parts:
        - {panel: [[-48, 0], [48, 0], [48, 16], [28, 26], [8, 15], [-18, 34], [-48, 14]], thick: 0.2, glow: lime}
        - {dot: 13, sides: 16, axis: z, at: [28, 42, 0.2], paint: lamplight}
    - {box: [9, 10, 2], at: [0, 0, -0.6]}
    - {box: [44, 1.6, 10], round: 0.6}

Toaster:
  size: [0.3, 0.2, 0.19]
  colours: [steel, cream, teal]
  parts:
    - {box: [28, 1.8, 18], round: 0.8, paint: rubber}
    - {box: [28, 18, 18], round: 3, sides: 3, at: [0, 1, 0]}
    - {box: [21, 0.3, 4], at: [0, 18.9, 3.3], mirror: z, paint: rubber, glow: ember}
    - {box: [17, 0.4, 1.6], at: [0, 18.9, 3.3], mirror: z, lit: true, paint: lamplight}
    - {box: [0.2, 10, 1.4], at: [14, 5.6, 0], paint: rubber}
    - {box: [3, 1.8, 6], round: 0.5, at: [15, 13.4, 0], lit: false, paint: rubber}
    - {box: [3, 1.8, 6], round: 0.5, at: [15, 5.6, 0], lit: true, paint: rubber}
    - {drum: [5, 1], sides: 12, axis: z, at: [6, 8, 9], paint: iron}
    - {box: [10, 3.4, 0.3], at: [-4, 6.3, 9], paint: screen, glow: ember}

VacuumCleaner:
  size: [0.36, 1.01, 0.32]
  colours: [wine, navy, teal]
  parts:
    - {box: [34, 7, 20], round: 2.5, at: [0, 0.5, 6]}
    - {box: [35, 2, 4], round: 0.8, at: [0, 0.5, 15], paint: rubber}
    - {drum: [11, 3], axis: x, at: [10, 5.5, -8], mirror: x, paint: rubber}
    - {lathe: [[0, 5], [6, 5], [8.6, 12], [8.6, 24]], at: [0, 0, -5]}
    - {lathe: [[8.2, 24], [8.2, 48]], at: [0, 0, -5], paint: glass}
    - {lathe: [[8.6, 48], [8.6, 54], [4, 61], [0, 62]], at: [0, 0, -5]}
    - {tube: [[0, 58, -8], [0, 88, -11]], radius: 1.3, paint: steel}
    - {tube: [[0, 86, -11], [4, 90, -11], [4, 100, -12], [-4, 100, -12], [-4, 90, -11], [0, 86, -11]], radius: 1.2}
    - {tube: [[7, 14, -7], [16, 20, -7], [14, 60, -9], [2, 66, -9]], radius: 1.6, smooth: 2, paint: iron}

WashingMachine:
  size: [0.68, 0.95, 0.68]
  colours: *whites
  parts:
    - {box: [66, 92, 62], round: 2}
    - {box: [62, 0.5, 0.3], at: [[0, 76, 31], [0, 10, 31]], paint: grey}
    - {box: [17, 8, 0.6], at: [-21, 79, 31], paint: shade}
    - {drum: [8, 2.4], axis: z, at: [0, 83, 31], paint: pewter}
    - {box: [17, 6, 0.4], at: [19, 80, 31], paint: screen, glow: signal}
    - {lathe: [[25, 0], [24, 3], [18.6, 3.6], [17, 1]], sides: 24, axis: z, at: [0, 44, 31], paint: steel}
    - {lathe: [[17.4, 1], [11, 2.4], [0, 3]], sides: 24, axis: z, at: [0, 44, 31], paint: iron, glow: water}

Blinds:
  size: [0.9, 0.9, 0.04]
  material: matte
  colours: [paper, birch, mist]
  rigid: {y: [[0, 2], [36, 40]]}
  parts:
    - {box: [60, 4, 4], at: [0, 36, 0]}
    - {box: [58, 1.8, 0.3], turn: [-35, 0, 0], at: [0, 2.2, 0.8], repeat: [[16, [0, 2.1, 0]]]}
    - {box: [58, 1.6, 3], paint: shade}
    - {box: [0.5, 35, 0.3], at: [19, 1, 1.2], mirror: x, paint: trim}

Cart:
  size: [0.7, 0.95, 0.5]
  material: metal
  colours: [steel, iron, teal]
  parts:
    - {box: [62, 3.4, 46], round: 0.6, at: [0, 14, 0], repeat: [[3, [0, 30, 0]]]}
    - mirror: xz
      parts:
        - {drum: [2.4, 72], sides: 8, at: [30, 8, 22]}
        - {drum: [9, 3], sides: 12, axis: z, at: [30, 4.5, 20.5], paint: rubber}
    - {tube: [[-30, 78, -22], [-37, 92, -21], [-37, 92, 21], [-30, 78, 22]], radius: 1.3}

Curtains:
  size: [1.4, 2.1, 0.14]
  material: fabric
  colours: [sand, slate, wine, sage, cream]
  rigid: {y: [[82, 90]]}
  parts:
    - {drum: [2.4, 98], sides: 8, axis: x, at: [-49, 87.6, 0], paint: iron}
    - mirror: x
      parts:
        - {ball: [3, 4.4, 4.4], sides: 6, at: [49, 87.6, 0], paint: iron}
        - {box: [15, 1.4, 8], at: [40.5, 33, 0], paint: trim}
        - smooth: 1
          sheet:
            - [[29, 0, -4], [32, 0, 6], [35, 0, -6], [38, 0, 6], [41, 0, -6], [44, 0, 6], [47, 0, -4]]
            - [[35, 28, -3], [37, 28, 4], [39, 28, -4], [41, 28, 4], [43, 28, -4], [45, 28, 4], [47, 28, -3]]
            - [[35, 38, -3], [37, 38, 4], [39, 38, -4], [41, 38, 4], [43, 38, -4], [45, 38, 4], [47, 38, -3]]
            - [[19, 60, -4], [24, 60, 6], [29, 60, -6], [33, 60, 6], [38, 60, -6], [43, 60, 6], [47, 60, -4]]
            - [[16, 87, -2], [21, 87, 5], [26, 87, -5], [32, 87, 5], [37, 87, -5], [42, 87, 5], [47, 87, -2]]

Doorframe:
  size: [1.0, 2.1, 0.12]
  material: wood
  colours: &joinery [china, oak, walnut]
  rigid: &casing {x: [[-35, -18], [18, 35]], y: [[170, 180]]}
  parts: &doorframe
    - {box: [7, 173, 10], at: [31.5, 0, 0], mirror: x}
    - {box: [70, 7, 12], round: 0.6, at: [0, 173, 0]}

Doorway:
  size: [1.0, 2.1, 0.16]
  material: wood
  colours: *joinery
  rigid: *casing
  parts:
    - {parts: *doorframe}
    - {box: [56, 173, 4]}
    - {box: [36, 62, 4.6], round: 0.3, at: [[0, 16, 0], [0, 96, 0]], paint: shade}
    - {tube: [[23, 86, 2], [23, 86, 6.4], [14, 86, 6.4]], radius: 1, mirror: z, paint: brass}

Floor:
  size: [2.0, 0.06, 2.0]
  material: wood
  colours: [oak, walnut, birch]
  parts:
    - {box: [120, 3, 120], paint: trim}
    - {box: [9.6, 1, 69.6], at: [[-55, 3, -25], [-45, 3, 25]], repeat: [[6, [20, 0, 0]]]}
    - {box: [9.6, 1, 49.6], at: [[-55, 3, 35], [-45, 3, -35]], repeat: [[6, [20, 0, 0]]], paint: shade}

GarbageBag:
  size: [0.51, 0.56, 0.51]
  colours: [iron, forest]
  parts:
    - {lathe:
       [[0, 0], [20, 0], [27, 12], [23, 30], [10, 41], [2.6, 45], [3, 48], [10, 56], [9, 56], [0, 48]], smooth: 1,
       ripple: [7, 0.09, 0.07], sides: 28}
    - {ring: [8, 1], sides: 10, at: [0, 45.6, 0], paint: amber}

GarbageCan:
  size: [0.36, 0.52, 0.36]
  colours: [steel, charcoal, slate, china]
  parts:
    - style: 0
      parts:
        - {lathe: [[0, 0], [16.4, 0], [16.4, 4], [16, 4]], sides: 20, paint: rubber}
        - {lathe: [[16, 4], [16, 44]], sides: 20}
        - {lathe: [[16, 44], [16.6, 44], [16.6, 46], [16, 46]], sides: 20, paint: rubber}
        - {lathe: [[16.2, 46], [14, 49], [8, 51.4], [0, 52]], sides: 20}
        - {box: [9, 1.6, 5], round: 0.6, at: [0, 1.6, 17], paint: pewter}
    - style: 1
      parts:
        - {lathe: [[0, 0], [13, 0], [17, 46]], ripple: [10, 0.025, 0], sides: 40}
        - {lathe: [[17.4, 41], [18, 47], [17, 47]], ripple: [5, 0.01, 0.04], sides: 20, paint: paper}
        - {lathe: [[17, 47], [13, 8], [0, 8]], sides: 20, paint: iron}

HousePlant:
  size: [0.42, 0.65, 0.42]
  material: matte
  colours: [clay, china, slate]
  parts:
    - {lathe: [[0, 0], [8, 0], [10.6, 16], [11.6, 16], [11.6, 20], [10.2, 20], [10.2, 18]]}
    - {dot: 20.6, sides: 16, at: [0, 18, 0], paint: soil}
    - style: 0
      at: [0, 18, 0]
      parts:
        - around: 6
          paint: forest
          parts: &frond
            - {tube: [[0, 0, 1], [0, 12, 4], [0, 18, 8]], radius: 0.4, sides: 4}
            - smooth: 1
              sheet:
                - [[-0.3, 17, 7], [0, 17, 7], [0.3, 17, 7]]
                - [[-7, 23, 11], [0, 21, 11], [7, 23, 11]]
                - [[-5, 23, 18], [0, 22, 18], [5, 23, 18]]
                - [[-0.1, 17, 23], [0, 17, 23], [0.1, 17, 23]]
        - {parts: *frond, scale: [0.9, 1.45, 0.8], turn: [0, 30, 0], around: 5, paint: leaf}
        - {parts: *frond, scale: [0.8, 2, 0.5], turn: [0, 70, 0], around: 3, paint: leaf}
    - style: 1
      at: [0, 18, 0]
      parts:
        - around: 8
          paint: leaf
          parts: &blade
            - smooth: 1
              sheet:
                - [[-1, 0, 3], [0, 0, 2], [1, 0, 3]]
                - [[-3.6, 16, 8], [0, 16, 6], [3.6, 16, 8]]
                - [[-2.6, 28, 14], [0, 29, 12], [2.6, 28, 14]]
                - [[-0.1, 30, 21], [0, 30, 21], [0.1, 30, 21]]
        - {parts: *blade, scale: [1, 1.55, 0.5], turn: [0, 20, 0], around: 6, paint: forest}

LaundryHamper:
  size: [0.52, 0.72, 0.44]
  material: fabric
  colours: [birch, sand, paper]
  parts:
    - spread: [9, 0, 5]
      parts:
        - {lathe: [[0, 0], [13, 0], [16, 62], [0, 62]]}
        - {lathe: [[14, 0], [15.6, 1], [14, 2]], at: [0, 3, 0], repeat: [[4, [0, 7, 0]]], paint: shade}
        - {lathe: [[15, 0], [16.6, 1], [15, 2]], at: [0, 31, 0], repeat: [[4, [0, 7, 0]]], paint: shade}
        - {lathe: [[0, 62], [17, 62], [17, 65], [14, 68], [0, 68]], paint: shade}
    - {tube: [[-6, 68, 0], [-4, 72, 0], [4, 72, 0], [6, 68, 0]], radius: 1, paint: walnut}
    - {box: [13, 20, 2], round: 1, turn: [0, 0, 6], at: [-4, 43, 21.4], paint: navy}

Mirror:
  size: [0.6, 0.9, 0.04]
  material: wood
  colours: [walnut, steel, brass, china]
  rigid: &framed {x: [[-20, -16], [16, 20]], y: [[0, 4], [36, 40]]}
  parts:
    - &frame
      parts:
        - {box: [3.4, 40, 3], round: 0.5, at: [18.3, 0, 0], mirror: x}
        - {box: [34, 3.4, 2.9], at: [[0, 0, 0], [0, 36.6, 0]]}
    - {box: [34, 34, 1], at: [0, 3, -0.9], paint: glass}
    - {panel: [[-13, 18], [-13, 23], [1, 34], [6, 34]], thick: 0.3, at: [0, 0, -0.4], paint: glint}
    - {panel: [[-13, 13], [-13, 14.4], [10, 34], [11.6, 34]], thick: 0.3, at: [0, 0, -0.4], paint: glint}

Painting:
  size: [0.82, 0.62, 0.03]
  material: wood
  colours: [walnut, brass, iron, oak]
  rigid: *framed
  parts:
    - *frame
    - style: 0
      parts:
        - {box: [34, 34, 1], at: [0, 3, -0.9], paint: sky}
        - {panel: [[-17, 3], [17, 3], [17, 18], [8, 24], [2, 19], [-7, 30], [-17, 17]], thick: 0.1, paint: slate}
        - {panel: [[-17, 3], [17, 3], [17, 15], [6, 11], [-8, 16], [-17, 12]], thick: 0.4, paint: sage}
        - {dot: 5, sides: 12, axis: z, at: [10, 31, 0], paint: cream}
    - style: 1
      parts:
        - {box: [34, 34, 1], at: [0, 3, -0.9], paint: buff}
        - {dot: 12, sides: 16, axis: z, at: [-6, 19, 0], paint: rust}
        - {box: [34, 13, 0.3], at: [0, 3, 0.2], paint: teal}
        - {panel: [[4, 14], [12, 14], [8, 30]], thick: 0.7, paint: paper}
        - {panel: [[4, 10.6], [11, 10.6], [13, 13.2], [2, 13.2]], thick: 0.7, paint: soil}
    - style: 2
      parts:
        - {box: [34, 34, 1], at: [0, 3, -0.9], paint: cream}
        - {box: [11, 17, 0.1], at: [-6, 15, 0], paint: navy}
        - {box: [15, 9, 0.1], at: [3, 8, 0.3], paint: mustard}
        - {dot: 11, sides: 16, axis: z, at: [6, 26, 0.3], paint: rust}

Poster:
  size: [0.55, 0.75, 0.01]
  material: matte
  colours: [navy, wine, teal]
  parts:
    - {box: [50, 70, 0.2], paint: paper}
    - {box: [46, 50, 0.2], at: [0, 18, 0.2]}
    - {dot: 22, sides: 20, axis: z, at: [0, 45, 0.5], paint: amber}
    - {ring: [34, 0.8], scale: [1, 0.1, 0.22], axis: z, turn: [0, 0, 20], at: [0, 45, 0.7], paint: cream}
    - {box: [38, 5, 0.2], at: [0, 9, 0.2], paint: charcoal}
    - {box: [26, 2, 0.2], at: [0, 4, 0.2], paint: grey}

RoomDecor:
  size: [0.32, 1.35, 0.34]
  colours: [clay, navy, cream]
  parts:
    - {lathe: [[0, 0], [9, 0], [9, 0], [16, 26], [13, 48], [4, 62], [7, 72], [7, 72], [5, 70], [0, 64]], smooth: 1}
    - around: 5
      parts:
        - {tube: [[0, 62, 1], [1, 90, 3], [0, 116, 10]], radius: 0.5, sides: 4, paint: earth}
        - {ball: [4.6, 24, 4.6], sides: 6, turn: [14, 0, 0], at: [0, 122, 11.4], paint: cream}

Window:
  size: [1.1, 1.3, 0.09]
  material: matte
  colours: [china, china, walnut]
  rigid: {x: [[-27, -19], [-1.5, 1.5], [19, 27]], y: [[0, 8], [32.5, 35.5], [54, 60]]}
  parts:
    - {box: [44, 52, 1], at: [0, 4, -2.4], paint: daylight}
    - {panel: [[-21, 6], [21, 6], [21, 19], [13, 23], [4, 15], [-8, 20], [-15, 17], [-21, 21]], thick: 0.2,
       at: [0, 0, -1.8], paint: garden}
    - {box: [5, 57, 6], at: [22.5, 3, 0], mirror: x}
    - {box: [40, 5, 5.8], at: [[0, 55, 0], [0, 3, 0]]}
    - {box: [54, 3, 9], round: 0.6, at: [0, 0, 1.5]}
    - {box: [3, 48, 3], at: [0, 8, 0]}
    - {style: 1, box: [40, 3, 2.8], at: [0, 32.5, 0]}

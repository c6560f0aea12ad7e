# After the Udacity simulator's second track 2: two lanes, hairpins, steep hills and hard shadows.
version: 1
width: 8
start: 50
seed: 3
corners:
  - {x: 0, y: 0, radius: 22}
  - {x: 115, y: 0, radius: 30}
  - {x: 195, y: 60, radius: 18, height: 19}
  - {x: 250, y: 15, radius: 17, height: 24}
  - {x: 305, y: 75, radius: 20, height: 16}
  - {x: 245, y: 135, radius: 15, height: 22}
  - {x: 290, y: 205, radius: 16, height: 30}
  - {x: 205, y: 245, radius: 22, height: 21}
  - {x: 165, y: 160, radius: 16, height: 29}
  - {x: 110, y: 175, radius: 18, height: 32}
  - {x: 90, y: 255, radius: 17, height: 25}
  - {x: 10, y: 230, radius: 24, height: 28}
  - {x: 35, y: 125, radius: 26, height: 7}
  - {x: -25, y: 70, radius: 25}
stretches:
  - {kind: bank, from: 970, to: 130}
  - {kind: cliff, from: 130, to: 330, side: left}
  - {kind: posts, from: 170, to: 290, side: right}
  - {kind: drop, from: 220, to: 340, side: right}
  - {kind: cliff, from: 360, to: 520, side: right}
  - {kind: bank, from: 340, to: 560, side: left}
  - {kind: rail, from: 520, to: 610, side: right}
  - {kind: cliff, from: 580, to: 760, side: left}
  - {kind: posts, from: 640, to: 720, side: right}
  - {kind: bank, from: 730, to: 860, side: right}
  - {kind: posts, from: 790, to: 860, side: left}
  - {kind: cliff, from: 870, to: 970}
  - {kind: shade, from: 60, to: 85}
  - {kind: shade, from: 420, to: 460}
look:
  road: [158, 154, 152]
  grain: 0.25
  streaks: 0.2
  sheen: 0.3
  edge_line: [232, 230, 224]
  line_width: 0.2
  line_border: 0
  centre_line: dashed
  shoulder: 0.2
  verge: [104, 112, 62]
  verge_width: 0.8
  verge_lean: 0
  verge_litter: 0.3
  grass: [104, 122, 56]
  dirt: [112, 108, 76]
  rock: [104, 108, 82]
  hills: 36
  plant: palm
  leaves: [66, 86, 34]
  trees: 1
  sky: [84, 116, 172]
  haze: [168, 192, 214]
  fog: 0.25
  sun_bearing: 310
  sun_elevation: 38
  shadows: 0.74
  bonnet: [116, 110, 94]

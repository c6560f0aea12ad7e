# After the Udacity simulator's first track 2: a dark pass between cliffs and concrete blocks.
version: 1
width: 9
start: 70
seed: 2
corners:
  - {x: 0, y: 0, radius: 35}
  - {x: 150, y: -10, radius: 60}
  - {x: 255, y: 45, radius: 30, height: 19}
  - {x: 215, y: 120, radius: 24, height: 23}
  - {x: 290, y: 185, radius: 26, height: 17}
  - {x: 225, y: 275, radius: 40, height: 24}
  - {x: 140, y: 215, radius: 30, height: 30}
  - {x: 75, y: 290, radius: 22, height: 33}
  - {x: -15, y: 240, radius: 34, height: 27}
  - {x: 35, y: 125, radius: 45, height: 6}
  - {x: -30, y: 70, radius: 32}
stretches:
  - {kind: blocks, from: 1030, to: 190}
  - {kind: blocks, from: 190, to: 470, side: right}
  - {kind: cliff, from: 190, to: 400, side: left}
  - {kind: drop, from: 250, to: 330, side: right}
  - {kind: blocks, from: 400, to: 700, side: left}
  - {kind: cliff, from: 470, to: 660, side: right}
  - {kind: blocks, from: 660, to: 900, side: right}
  - {kind: drop, from: 690, to: 820, side: right}
  - {kind: cliff, from: 700, to: 970, side: left}
  - {kind: cliff, from: 900, to: 1030, side: right}
  - {kind: blocks, from: 970, to: 1030, side: left}
  - {kind: bank, from: 20, to: 180, side: left}
  - {kind: lamps, from: 0, to: 460, side: right}
  - {kind: lamps, from: 480, to: 690, side: left}
  - {kind: lamps, from: 700, to: 890, side: right}
look:
  road: [90, 86, 92]
  grain: 0.5
  streaks: 0.7
  sheen: 0.3
  edge_line: null
  shoulder: 0.2
  verge: [176, 128, 58]
  verge_width: 0.9
  verge_lean: 0
  verge_litter: 0.9
  grass: [96, 70, 34]
  dirt: [128, 104, 72]
  rock: [66, 68, 76]
  hills: 28
  plant: broadleaf
  leaves: [92, 60, 22]
  trees: 1
  sky: [66, 96, 164]
  haze: [140, 176, 214]
  fog: 0.15
  sun_bearing: 200
  sun_elevation: 40
  brightness: 0.9
  shadows: 0.55
  bonnet: [118, 118, 120]

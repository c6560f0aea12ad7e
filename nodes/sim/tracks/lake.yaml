# After the Udacity simulator's first track: flat, anticlockwise, with one right turn.
version: 1
width: 7.8
start: 258
corners:
  - {x: 15.9, y: 0.1, radius: 43}
  - {x: 68.0, y: 44.6, radius: 135}
  - {x: 86.7, y: 183.7, radius: 266}
  - {x: -0.1, y: 342.4, radius: 291}
  - {x: -149.7, y: 415.2, radius: 63}
  - {x: -197.5, y: 314.6, radius: 223}
  - {x: -215.9, y: 156.3, radius: 379}
  - {x: -214.1, y: 88.6, radius: 27}
  - {x: -137.4, y: 102.0, radius: 417}
  - {x: -66.8, y: 122.7, radius: 25}
  - {x: -50.3, y: 53.4, radius: 325}
  - {x: -26.8, y: -0.3, radius: 40}
stretches:
  - {kind: dirt, from: 8, to: 34, side: right}
  - {kind: bank, from: 50, to: 130, side: right}
  - {kind: water, from: 150, to: 440, side: left}
  - {kind: bank, from: 330, to: 590, side: right}
  - {kind: kerb, from: 490, to: 590}
  - {kind: water, from: 600, to: 790}
  - {kind: bridge, from: 680, to: 767}
  - {kind: posts, from: 808, to: 838, side: right}
  - {kind: kerb, from: 822, to: 888}
  - {kind: tyres, from: 838, to: 842, side: right}
  - {kind: dirt, from: 843, to: 864, side: right}
  - {kind: tyres, from: 866, to: 872, side: right}
  - {kind: bank, from: 885, to: 945, side: right}
  - {kind: water, from: 900, to: 1050, side: left}
  - {kind: kerb, from: 958, to: 1024}
  - {kind: kerb, from: 1075, to: 1135}

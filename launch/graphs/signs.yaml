# A model drives, and obeys the traffic signs that it sees.
args:
  signs: true       # The built-in tracks carry signs.
  sign_model: null  # The shipped one.
  realtime: true

include:
  - drive.yaml

nodes:
  signs:
    type: nodes.signs.node:SignReader
    model: ${sign_model}
    realtime: ${realtime}
  speed:
    realtime: ${realtime}

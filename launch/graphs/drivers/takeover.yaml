# The model drives, and the expert takes over whenever it strays. Only those stretches are recorded.
args:
  realtime: false
  off_road: put_back

include:
  - model.yaml

nodes:
  expert:
    type: nodes.sim.expert:Expert
    takeover: true
    outputs: {steering: expert}
  arbiter:
    inputs: {expert: expert, person: null}
  speed:
    inputs: {person: null}
  recorder:
    keep: labelled

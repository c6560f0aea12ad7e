args:
  realtime: false
  laps: 2
  direction: both
  recovery: 0.3  # The share of recorded driving that is spent coming back to the middle.
  seed: 0

nodes:
  expert:
    type: nodes.sim.expert:Expert
    recovery: ${recovery}
    seed: ${seed}
    outputs: {steering: expert}
  arbiter:
    inputs: {expert: expert, telemetry: null, person: null}
  speed:
    inputs: {person: null}

# A recording takes the place of the simulator and the bridge, and a model steers along with it.
args:
  session: null   # A session, a simulator folder, a log or a zip.
  realtime: true  # With false, as fast as the graph answers, and no frame is lost.
  sim: udacity    # The choice that starts no simulator.
  driver: model

include:
  - base.yaml

realtime: ${realtime}

nodes:
  bridge:
    enabled: false
  arbiter:
    inputs: {person: null}  # Nobody can steer a recording.
  speed:
    inputs: {person: null}
  replay:
    type: recorder.nodes.replay:Replay
    session: ${session}
    realtime: ${realtime}

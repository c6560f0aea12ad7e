args:
  driver: expert
  port: 0             # Any free one, so that graphs can run side by side.
  realtime: true
  track: lake         # One or several of lake, mountain, jungle, random:SEED, random:FIRST-LAST and FILE.yaml.
  direction: forward  # forward, reverse or both
  laps: 1             # Of each track, in each direction; 0 drives for ever.
  side_cameras: false
  signs: false
  off_road: stop      # stop, or put_back and drive on

realtime: ${realtime}

nodes:
  sim:
    type: nodes.sim.node:Simulator
    realtime: ${realtime}
    track: ${track}
    direction: ${direction}
    laps: ${laps}
    side_cameras: ${side_cameras}
    signs: ${signs}
    off_road: ${off_road}

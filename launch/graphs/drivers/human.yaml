# A person drives, through the dashboard.
args:
  laps: 0
  off_road: put_back

nodes:
  arbiter:
    inputs: {person: person, telemetry: telemetry}
  dashboard:
    sole_driver: true
  recorder:
    paused: true    # Until the person presses Record.
    keep: labelled  # Nothing is kept while nobody is there.

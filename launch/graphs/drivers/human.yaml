# A person drives, through the dashboard.
args:
  laps: 0
  off_road: put_back

nodes:
  arbiter:
    inputs: {person: person, telemetry: telemetry}

# A teacher drives, and the recorder keeps it: the expert on the built-in simulator, a person on Udacity's.
args:
  record: true
  side_cameras: true

include:
  - base.yaml

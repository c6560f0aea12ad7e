# A model drives.
args:
  driver: model

include:
  - base.yaml

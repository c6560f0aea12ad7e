# PilotNet's shallow baseline: the same pictures and labels, and two convolutions.
network:
  type: lenet
preprocessing:
  rows: [50, 140]           # The network itself scales to +-0.5.
labels:
  source: steering
  side_correction: 0.2
data:
  side_cameras: true
  validation: 0.1
augmentation:
  mirror: center
fitting:
  epochs: 3
  batch_size: 32
  learning_rate: 0.001
  beta_2: 0.99
  choose: loss

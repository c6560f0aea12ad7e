# NVIDIA's PilotNet, as it is usually trained for this simulator.
network:
  type: pilotnet
  options: {l2: 0.001}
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
  epochs: 10
  batch_size: 32
  learning_rate: 0.001
  beta_2: 0.99
  choose: loss

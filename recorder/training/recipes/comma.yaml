# comma.ai's steering network, on small colour pictures.
network:
  type: comma
  options: {dropout: [0.2, 0.5]}
preprocessing:
  rows: [54, 134]
  size: [80, 40]
labels:
  source: steering
  side_correction: 0.2
data:
  side_cameras: true
  validation: 0.01
fitting:
  epochs: 4
  batch_size: 128
  learning_rate: 0.0002
  choose: last              # One per cent of the rows is too few to choose by.

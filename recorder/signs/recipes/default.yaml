# The recipe of the shipped sign model.
preparation: {size: 40, normalise: contrast}
validation_share: 0.05
balance: 0.35
augmentation:
  rotate: 18
  zoom: 0.25
  shift: 0.13
  skew: 0.18
  mirror: 0.5
  loose: 0.1
  light: 0.7
  cover: 0.35
  blur: 0.2
  shrink: 0.15
  jpeg: 0.12
network:
  convolutions:
    - {filters: 48, kernel: 5, stride: 2}
    - {filters: 48, pool: true}
    - {filters: 96}
    - {filters: 96, pool: true}
    - {filters: 128}
    - {filters: 128, padding: valid}
  batch_norm: true
  dropout: 0.25
epochs: 44
batch: 128
learning_rate: 0.003
weight_decay: 0.05
schedule: cosine
label_smoothing: 0.1

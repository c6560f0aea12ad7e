# The recipe of the shipped sign model.
preparation:
  size: 40
  normalise: contrast       # Each pixel against its neighbourhood, so that shade and glare drop out.
network:
  convolutions:
    - {filters: 32, kernel: 5, stride: 2}
    - {filters: 48, pool: true}
    - {filters: 80}
    - {filters: 96, pool: true}
    - {filters: 128}
    - {filters: 160, padding: valid}
  batch_norm: true
  dropout: 0.25
data:
  validation: 0.05
  balance: 0.4              # 0 shows each picture as often; 1 shows each class as often.
  tracks: [lake, mountain, jungle, "random:1000-1026"]  # Their scenery shows what is not a sign.
  scenes: 0.07              # Patches from them and from --background, for each picture of a sign.
augmentation:
  rotate: 18                # Degrees.
  zoom: 0.25
  shift: 0.13
  skew: 0.18
  mirror: 0.5               # From here on, the share of pictures that get the change.
  loose: 0.08
  light: 0.6
  cover: 0.35
  blur: 0.13
  shrink: 0.12
  jpeg: 0.08
fitting:
  epochs: 26
  batch_size: 64
  learning_rate: 0.002
  beta_2: 0.99
  weight_decay: 0.1
  schedule: cosine
  label_smoothing: 0.1
  choose: last              # The schedule ends at its best, and a few dozen signs are too few to choose by.

# A small network that learns to follow the path driven, from poses all around it.
network:
  type: compact
  options: {filters: [16, 32, 48, 64], dense: 64}
preprocessing:
  rows: [54, 118]           # From a little above the horizon to three metres ahead.
  size: [80, 32]
labels:
  source: path              # Aim for where the car went, whatever keys were pressed.
  lookahead: [6, 10]        # Metres, at least and at most.
  lookahead_seconds: 0.75
data:
  side_cameras: true
  min_speed: 2
  balance: 0.3              # 0 draws rows evenly; 1 makes bends as common as straights.
  validation: 0.06
augmentation:
  mirror: all
  shift: 2.0                # Metres to either side of the camera.
  yaw: 20                   # Degrees.
  pitch: 6                  # Rows.
  smear: 0.4
  shadows: 0.4
  brightness: 0.6
  colour: 0.6
fitting:
  epochs: 6
  samples: 24576            # In each epoch, however much data there is.
  views: 6
  batch_size: 128
  huber: 0.1                # So that a driver's swerves and crashes count for less.
  optimiser: muon
  learning_rate: 0.004
  beta_2: 0.99
  schedule: cosine
  precision: float32        # Making the pictures costs as much as this network does.
  choose: driving

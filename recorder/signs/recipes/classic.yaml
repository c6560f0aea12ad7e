# A deeper LeNet on colour pictures, as the benchmark is often first tried.
preparation:
  size: 32
  normalise: maximum
network:
  convolutions:
    - {filters: 8, kernel: 5, padding: valid}
    - {filters: 16, kernel: 5, pool: true}
    - {filters: 32, kernel: 5, padding: valid, pool: true}
  dense: [240, 120]
  activation: leaky_relu
  dropout: 0.15
data:
  validation: 0.11
  originals: true
  copies: 1
augmentation:
  rotate: 6
fitting:
  epochs: 10
  batch_size: 512
  learning_rate: 0.001

# Transfer learning from ImageNet. Needs Tiller's `vgg` extra.
network:
  type: vgg16
  options:
    weights: timm/vgg16.tv_in1k   # Or a folder that holds its model.safetensors.
    l2: 0.00001
preprocessing:
  rows: [54, 134]
  size: [80, 80]
labels:
  source: steering
data:
  min_speed: 20
  validation: 0.2222
  test: 0.1111
augmentation:
  mirror: all               # Anything random here would rule out caching the frozen features.
fitting:
  epochs: 50
  patience: 3
  batch_size: 128
  learning_rate: 0.0001
  choose: loss

"""Training steering models: recipes, labels, augmentation, networks and the fitting loop."""

"""Training and scoring every variant in a grid, here or on a Ray cluster."""

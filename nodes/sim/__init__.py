"""The built-in simulator: tracks, the car, the cameras and an expert driver."""

"""Training and scoring the traffic sign classifier: `python -m recorder.signs`."""

"""Measuring how well a model drives: on the built-in simulator, and on real recordings."""

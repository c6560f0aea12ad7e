"""Choosing who drives, holding a speed and stopping."""

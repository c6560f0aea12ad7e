"""Drawing a track on the CPU: what is painted once for each track, and what is projected for each frame."""

"""The model file: one `.keras` archive that also holds its card and its LiteRT form."""

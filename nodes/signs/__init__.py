"""Traffic signs: finding them in frames, naming them, and the shipped classifier."""

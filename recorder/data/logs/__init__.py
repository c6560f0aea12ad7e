"""The simulator's own format: `driving_log.csv` beside a folder of pictures."""

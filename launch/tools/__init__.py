"""Looking into graph files and running graphs from a terminal."""
